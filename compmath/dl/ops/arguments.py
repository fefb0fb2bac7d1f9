"""Checks and conversions of arguments that several ops share."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from compmath.dl.defaults import get_default_dtype
from compmath.dl.tensor import RealTensor, ShapeError, Tensor, TensorLike, as_tensor, sharing
from compmath.errors import InputError

Pair = int | Sequence[int]
Dims = int | Sequence[int] | None


def rank(dtype: np.dtype) -> int:
    """Booleans fit in integers, and integers in floats."""
    return {"b": 0, "f": 2}.get(dtype.kind, 1)


def operands(a: TensorLike, b: TensorLike) -> tuple[Tensor, Tensor]:
    """Both as tensors of one kind, by PyTorch's rules: the lower rank follows the higher.

    A constant takes the float type of the other one, and a single integer its integer type.
    """
    if isinstance(a, RealTensor):
        x, y = a, as_tensor(b, a)
    else:
        y = as_tensor(b)
        x = as_tensor(a, y)
    first, second = x.array.dtype, y.array.dtype
    if first == second or first.kind == second.kind == "f":
        return x, y
    if rank(first) != rank(second):
        higher, dtype = (a, first) if rank(first) > rank(second) else (b, second)
        dtype = get_default_dtype() if type(higher) is float else dtype
    elif (x.ndim == 0) != (y.ndim == 0):
        dtype = first if x.ndim else second
    elif type(b) is int:
        dtype = first
    elif type(a) is int:
        dtype = second
    else:
        dtype = np.promote_types(first, second)
    return x.to(dtype), y.to(dtype)


def floats(value: TensorLike) -> Tensor:
    """`value` as a tensor of floats. A tensor of integers takes the default float type."""
    x = value if isinstance(value, RealTensor) else as_tensor(value)
    if x.array.dtype.kind == "f":
        return x
    return sharing(x.array.astype(get_default_dtype() if x is value else np.float64))


def factors(a: Tensor, b: Tensor) -> tuple[Tensor | None, Tensor | None]:
    """What the derivative of a product reads: the gradient of each factor needs the other."""
    return None if b.source() is None else a, None if a.source() is None else b


def axes(x: Tensor, dim: Dims) -> tuple[int, ...]:
    """The dimensions that a reduction covers: all of them if `dim` is None or empty."""
    chosen = () if dim is None else normalize_axis_tuple(dim, x.ndim or 1)
    return chosen if chosen and x.ndim else tuple(range(x.ndim))


def optional(
    op: str, name: str, value: "TensorLike | None", shape: tuple[int, ...], like: Tensor
) -> Tensor | None:
    """An argument, such as a bias, that is either None or of the given shape."""
    if value is None:
        return None
    tensor = as_tensor(value, like)
    if tensor.array.shape != shape:
        raise ShapeError(f"{op}: {name} has shape {tensor.shape}, but it must be {shape}.")
    return tensor


def indices(op: str, value: TensorLike) -> np.ndarray:
    """`value` as an array of integers."""
    array = as_tensor(value).array
    if array.dtype.kind not in "iu":
        raise InputError(f"{op}: indices must be integers, not {array.dtype}. Use .long().")
    return array.astype(np.intp, copy=False)


def check_range(op: str, array: np.ndarray, count: int) -> None:
    """Every index must be in 0 … count − 1. NumPy would silently wrap a negative one."""
    unsigned = array.view(np.uintp)  # read this way, a negative index is huge
    if array.size and unsigned.item(unsigned.argmax()) >= count:
        bad = array[(array < 0) | (array >= count)][0]
        raise InputError(f"{op}: index {bad} is outside the range 0 to {count - 1}.")


def pair(name: str, value: Pair, least: int) -> tuple[int, int]:
    """One integer for both sides, or (height, width)."""
    sides: Any = value if isinstance(value, (tuple, list)) else (value, value)
    try:
        height, width = map(operator.index, sides)
        if height >= least and width >= least:
            return height, width
    except (TypeError, ValueError):
        pass
    raise InputError(f"{name} must be one or two integers of at least {least}, not {value!r}.")


def single(value: Pair) -> int:
    """One integer, alone or in a tuple."""
    (side,) = value if isinstance(value, Sequence) else (value,)
    return side
