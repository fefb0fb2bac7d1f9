"""Picking elements. Each derivative puts the gradient back where they came from."""

from __future__ import annotations

from collections.abc import Callable
from types import EllipsisType, NoneType
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from compmath.dl.graph import Patch
from compmath.dl.ops import mutation
from compmath.dl.ops.arguments import check_range, indices
from compmath.dl.ops.arrays import scatter_sum
from compmath.dl.tensor import ShapeError, Tensor, TensorLike, as_tensor, record
from compmath.errors import InputError

__all__ = [
    "gather", "index", "index_add", "index_select", "masked_select", "narrow", "scatter",
    "scatter_add", "select", "take_along_dim",
]  # fmt: skip

_SLICING = {int, slice, EllipsisType, NoneType}  # these give a view


def moved(
    x: Tensor, move: Callable[[np.ndarray], np.ndarray], saved: Any = (), y: Any = None
) -> Tensor:
    """y = move(x), for any `move` that only copies elements. One used twice gets both gradients.

    Moving the numbers 0, 1, 2, … the same way tells where each element of y came from.
    """
    shape, size, y = x.shape, x.array.size, np.asarray(move(x.array) if y is None else y, order="C")
    if np.may_share_memory(y, x.array):
        y = y.copy()

    def backward(grad: np.ndarray) -> tuple[np.ndarray]:
        return (scatter_sum(np.asarray(move(np.arange(size).reshape(shape))), grad, shape),)

    return record(y, (x,), backward, saved)


def sliced(x: Tensor, key: tuple[Any, ...], locked: bool = False) -> Tensor:
    key, shape = key if ... in key else (*key, ...), x.array.shape  # `...` keeps a 0-d view
    return mutation.record_view(
        x, lambda array: array[key], lambda grad: (Patch(shape, key, grad),), locked
    )


def _part(part: Any) -> Any:
    """One part of a key, as something that slices or as an array that picks."""
    if type(part) in _SLICING:
        return part
    array = as_tensor(part).array
    if array.dtype.kind == "f" and array.size:
        raise IndexError(f"Indices are integers or booleans, not {array.dtype}. Use .long().")
    if array.dtype == np.uint8:
        raise IndexError("An index of uint8 is ambiguous. Use .bool() for a mask, or .long().")
    if array.dtype.kind == "b":
        return array
    return array.astype(np.intp, copy=False) if array.ndim else int(array)


def _stages(x: Tensor, key: Any) -> tuple[Tensor, tuple[Any, ...] | None]:
    """A view of x with the integers and slices of `key`, and the arrays left to apply, if any.

    PyTorch applies the integers first. NumPy would count them as arrays, and order the result's
    dimensions in another way.
    """
    if type(key) is list and any(np.ndim(part) or isinstance(part, Tensor) for part in key):
        raise IndexError(
            "A list of lists or tensors is ambiguous. Write x[rows, columns] or x[dl.tensor(…)]."
        )
    parts = key if type(key) is tuple else (key,)
    if not _SLICING.issuperset(map(type, parts)):
        parts = tuple(map(_part, parts))
    if np.ndarray not in map(type, parts):
        return sliced(x, parts), None
    slices, picks = [], []
    for part in parts:
        if type(part) is np.ndarray:
            slices += [slice(None)] * (part.ndim if part.dtype.kind == "b" else 1)
            picks.append(part)
        else:
            slices.append(part)
            picks += [] if type(part) is int else [part if part is ... else slice(None)]
    whole = all(part is ... or part == slice(None) for part in slices)
    return x if whole else sliced(x, tuple(slices)), tuple(picks)


def index(input: TensorLike, key: Any) -> Tensor:
    """x[key]. Integers and slices give a view; arrays of positions or booleans, a copy."""
    x, picks = _stages(as_tensor(input), key)
    if picks is None:
        return x
    y, shape = np.asarray(x.array[picks], order="C"), x.shape
    if 16 * y.size < x.array.size:  # a few rows: their gradient should not cost the whole of x
        return record(y, (x,), lambda grad: (Patch(shape, picks, grad, repeats=True),), picks)
    return moved(x, lambda array: array[picks], picks, y)


def assign(x: Tensor, key: Any, value: TensorLike) -> None:
    """x[key] = value."""
    x, picks = _stages(x, key)
    if picks is None:
        mutation.overwrite(x, value)
    else:
        mutation.write(x, picks, mutation.fitting(x, value), picks)


def along(x: Tensor, dim: int, part: Any) -> tuple[Any, ...]:
    """The key that applies `part` to dimension `dim`."""
    return (*[slice(None)] * normalize_axis_index(dim, x.ndim), part)


def select(input: TensorLike, dim: int, index: int) -> Tensor:
    """x[:, index] for dim = 1."""
    x = as_tensor(input)
    return sliced(x, along(x, dim, int(index)))


def narrow(input: TensorLike, dim: int, start: int, length: int) -> Tensor:
    """x[:, start : start + length] for dim = 1."""
    x = as_tensor(input)
    start = start + x.shape[dim] if start < 0 else start
    if not 0 <= start <= start + length <= x.shape[dim]:
        raise ShapeError(f"narrow: {length} from {start} do not fit dimension {dim} of {x.shape}.")
    return sliced(x, along(x, dim, slice(start, start + length)))


def index_select(input: TensorLike, dim: int, index: TensorLike) -> Tensor:
    """x[:, index] for dim = 1."""
    x, at = as_tensor(input), indices("index_select", index).ravel()
    check_range("index_select", at, x.shape[dim])
    return x[along(x, dim, at)]


def masked_select(input: TensorLike, mask: TensorLike) -> Tensor:
    x, chosen = as_tensor(input), as_tensor(mask)
    shape = np.broadcast_shapes(x.shape, chosen.shape)
    return x.expand(shape)[chosen.bool().expand(shape)]


def _grid(op: str, x: Tensor, dim: int, index: TensorLike) -> tuple[np.ndarray, ...]:
    """The key that picks x[i, index[i, j]], for dim = 1, at every (i, j) of `index`."""
    at, axis = indices(op, index), normalize_axis_index(dim, x.ndim)
    if at.ndim != x.ndim or any(at.shape[d] > x.shape[d] for d in range(x.ndim) if d != axis):
        raise ShapeError(f"{op}: an index of shape {at.shape} does not fit {x.shape}.")
    check_range(op, at, x.shape[axis])
    grid = np.indices(at.shape, sparse=True)
    return (*grid[:axis], at, *grid[axis + 1 :])


def gather(input: TensorLike, dim: int, index: TensorLike) -> Tensor:
    """y[i, j] = x[i, index[i, j]] for dim = 1."""
    x = as_tensor(input)
    return mutation.also_reads(x[_grid("gather", x, dim, index)], x)


def take_along_dim(input: TensorLike, indices: TensorLike, dim: int) -> Tensor:
    """`gather`, with the other dimensions broadcast."""
    at = as_tensor(indices).array
    return moved(as_tensor(input), lambda array: np.take_along_axis(array, at, dim), (at,))


def _corner(src: TensorLike, index: TensorLike) -> TensorLike:
    """The part of `src` that `index` covers."""
    return as_tensor(src)[tuple(map(slice, np.shape(index)))] if np.ndim(src) else src


def scatter(
    input: TensorLike, dim: int, index: TensorLike, src: Any = None, *, value: Any = None
) -> Tensor:
    """A copy of x with y[i, index[i, j]] = src[i, j] for dim = 1. `src` may be a number."""
    y = as_tensor(input).clone()
    y[_grid("scatter", y, dim, index)] = _corner(value if src is None else src, index)
    return y


def _added_at(x: Tensor, key: tuple[Any, ...], values: Tensor) -> Tensor:
    if x.array[key].shape != values.shape:
        raise InputError(f"Values of shape {values.shape} do not fit {x.array[key].shape}.")
    y = x.array.copy()
    np.add.at(y, key, values.array)
    return record(y, (x, values), lambda grad: (grad, grad[key]), key)


def scatter_add(input: TensorLike, dim: int, index: TensorLike, src: TensorLike) -> Tensor:
    """Like `scatter`, but the values are added, so repeated positions add up."""
    x = as_tensor(input)
    return _added_at(x, _grid("scatter_add", x, dim, index), as_tensor(_corner(src, index)))


def index_add(input: TensorLike, dim: int, index: TensorLike, source: TensorLike) -> Tensor:
    """A copy of x with source[:, j] added to y[:, index[j]] for dim = 1."""
    x, at = as_tensor(input), indices("index_add", index)
    check_range("index_add", at, x.shape[dim])
    return _added_at(x, along(x, dim, at), as_tensor(source))
