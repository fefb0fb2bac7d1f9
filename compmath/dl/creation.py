"""New tensors. Python's floats take the default float type, and its integers are int64."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from compmath.dl.defaults import get_default_dtype
from compmath.dl.devices import check_device
from compmath.dl.methods import Size
from compmath.dl.numpy_bridge import Array, numbers
from compmath.dl.ops.arrays import copied
from compmath.dl.ops.mutation import overwrite
from compmath.dl.recording import no_grad
from compmath.dl.tensor import RealTensor, Tensor, TensorLike, sharing
from compmath.dl.tensor import as_tensor as _wrapped


def sizes_of(size: Any) -> tuple[int, ...]:
    """Both f(2, 3) and f((2, 3)) mean (2, 3)."""
    packed = len(size) == 1 and isinstance(size[0], Sequence)
    return tuple(map(operator.index, size[0] if packed else size))


def leaf(
    values: Any, default: Any, *, dtype: Any = None, device: Any = None, requires_grad: bool = False
) -> Tensor:
    """The options that every function here takes. `default` is the type if none is given."""
    check_device(device)
    dtype = np.dtype(default if dtype is None else dtype)
    return sharing(np.asarray(values).astype(dtype, copy=False)).requires_grad_(requires_grad)


def _float_types(data: Any) -> set[np.dtype]:
    """Those of the floats in nested lists. A float of Python's counts as the default type."""
    if isinstance(data, Sequence):
        one_of_each = dict(zip(map(type, data), data, strict=True)).values()
        if len(data) and all(isinstance(item, Sequence) for item in one_of_each):
            return _float_types(list(chain.from_iterable(data)))
        items = one_of_each if all(map(np.isscalar, one_of_each)) else data
        return set().union(*map(_float_types, items))
    if (dtype := _wrapped(data).dtype).kind != "f":
        return set()
    return {dtype if hasattr(data, "dtype") else get_default_dtype()}


def _natural(data: Any, array: np.ndarray) -> np.dtype:
    """The type of `data` as a tensor: the widest float type in it, if it has any."""
    if array.dtype.kind != "f":
        return array.dtype
    return np.result_type(*_float_types(data) or {get_default_dtype()})


def tensor(data: Any, dtype: Any = None, **options: Any) -> Tensor:
    """A new leaf, with a copy of `data`."""
    with no_grad():
        array = numbers(data)
    if dtype is not None and array.dtype.kind == "i" and not hasattr(data, "dtype"):
        array = np.array(array.tolist(), dtype)  # refuses Python's integers that do not fit
    return leaf(copied(array), _natural(data, array), dtype=dtype, **options)


def as_tensor(data: Any, dtype: Any = None, device: Any = None) -> Tensor:
    """`data` itself if it is a tensor, or a tensor on the same memory if it is an array."""
    if isinstance(data, Tensor | np.ndarray):
        return (data.tensor if isinstance(data, Array) else _wrapped(data)).to(device, dtype)
    return tensor(data, dtype, device=device)


def from_numpy(array: np.ndarray) -> Tensor:
    """A tensor on the same memory: changing one changes the other."""
    if not isinstance(array, np.ndarray):
        raise TypeError(f"from_numpy takes an array, not {type(array).__name__}. Use dl.tensor.")
    return sharing(numbers(array))


def is_tensor(value: Any) -> bool:
    return isinstance(value, Tensor)


def full(size: Sequence[int], fill_value: Any, **options: Any) -> Tensor:
    value = fill_value.item() if hasattr(fill_value, "item") else fill_value
    return leaf(np.full(sizes_of(size), value), _natural(value, np.asarray(value)), **options)


def zeros(*sizes: Any, size: Any = None, **options: Any) -> Tensor:
    return full(sizes if size is None else size, 0.0, **options)


def ones(*sizes: Any, size: Any = None, **options: Any) -> Tensor:
    return full(sizes if size is None else size, 1.0, **options)


def empty(*sizes: Any, **options: Any) -> Tensor:
    """Meant to be filled. It holds zeros."""
    return zeros(*sizes, **options)


def eye(n: int, m: int | None = None, **options: Any) -> Tensor:
    return leaf(np.eye(n, m), get_default_dtype(), **options)


def arange(start: Any = 0, end: Any = None, step: Any = 1, **options: Any) -> Tensor:
    """start, start + step, … up to `end`, which is left out. One argument alone is `end`."""
    bounds: Any = (0, start, step) if end is None else (start, end, step)
    start, end, step = (b.item() if hasattr(b, "item") else b for b in bounds)
    if step == 0 or (end - start) * step < 0:
        raise RuntimeError(f"arange cannot go from {start} to {end} in steps of {step}.")
    values = start + step * np.arange(math.ceil((end - start) / step))
    whole = all(isinstance(bound, int) for bound in (start, end, step))
    return leaf(values, np.int64 if whole else get_default_dtype(), **options)


def linspace(start: Any, end: Any, steps: int, **options: Any) -> Tensor:
    return leaf(np.linspace(float(start), float(end), steps), get_default_dtype(), **options)


def logspace(start: Any, end: Any, steps: int, base: float = 10, **options: Any) -> Tensor:
    values = np.logspace(float(start), float(end), steps, base=base)
    return leaf(values, get_default_dtype(), **options)


def full_like(input: TensorLike, fill_value: Any, **options: Any) -> Tensor:
    x = _wrapped(input).memory()
    value = _wrapped(fill_value).item()
    order = "C" if 0 in x.strides else "K"  # it lies in memory as x does, unless x is expanded
    return leaf(np.full_like(x, value, type(value), order), x.dtype, **options)


def zeros_like(input: TensorLike, **options: Any) -> Tensor:
    return full_like(input, 0, **options)


def ones_like(input: TensorLike, **options: Any) -> Tensor:
    return full_like(input, 1, **options)


def empty_like(input: TensorLike, **options: Any) -> Tensor:
    return zeros_like(input, **options)


class Typed:
    """`FloatTensor` and its kin: called with sizes or with values, they make that type."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = np.dtype(dtype)

    def __call__(self, *arguments: Any) -> Tensor:
        if all(isinstance(size, int | np.integer | Size) for size in arguments):
            return zeros(*arguments or (0,), dtype=self.dtype)
        (data,) = arguments
        shared = isinstance(data, RealTensor) or getattr(data, "dtype", None) == self.dtype
        return (as_tensor if shared else tensor)(data, self.dtype)


def _new(make: Callable[..., Tensor]) -> Callable[..., Tensor]:
    return lambda x, *args, **options: make(*args, **{"dtype": x.dtype, **options})


METHODS: dict[str, Callable[..., Tensor]] = {
    "new": lambda x, *arguments: Typed(x.dtype)(*arguments),
    "zero_": lambda x: overwrite(x, 0),
    "fill_": lambda x, value: overwrite(x, value),
    "copy_": lambda x, src, non_blocking=False: overwrite(x, src),
    "fill_diagonal_": lambda x, value: x.masked_fill_(np.eye(*x.shape, dtype=bool), value),
    **{f"new_{make.__name__}": _new(make) for make in (zeros, ones, empty, full, tensor)},
}
