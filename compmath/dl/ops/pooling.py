"""Pooling: one number for each window of each channel of images (N, C, H, W)."""

import math
from collections.abc import Callable

import numpy as np

from compmath.dl.ops.arguments import Pair, floats, pair, single
from compmath.dl.ops.arrays import kept
from compmath.dl.ops.copies import cat
from compmath.dl.ops.windows import Windows, batch_first, batch_last, windows_of
from compmath.dl.tensor import ShapeError, Tensor, TensorLike, record
from compmath.errors import InputError

__all__ = [
    "adaptive_avg_pool1d", "adaptive_avg_pool2d", "adaptive_max_pool1d", "adaptive_max_pool2d",
    "avg_pool1d", "avg_pool2d", "max_pool1d", "max_pool2d",
]  # fmt: skip


def _windows(
    op: str, x: Tensor, kernel: Pair, stride: Pair | None, padding: Pair, dilation: Pair = 1
) -> Windows:
    windows = windows_of(
        op, x.array.shape, kernel, kernel if stride is None else stride, padding, dilation
    )
    if any(2 * p > k for p, k in zip(windows.padding, windows.kernel, strict=True)):
        raise InputError(f"{op}: padding {padding} is more than half of the kernel {kernel}.")
    return windows


def max_pool2d(
    input: TensorLike,
    kernel_size: Pair,
    stride: Pair | None = None,
    padding: Pair = 0,
    dilation: Pair = 1,
) -> Tensor:
    """The largest value of each window. The first element that reaches it takes the gradient."""
    x = floats(input)
    if x.ndim == 3:
        return max_pool2d(x[None], kernel_size, stride, padding, dilation)[0]
    windows = _windows("max_pool2d", x, kernel_size, stride, padding, dilation)
    patches = windows.view(windows.pad(x.array, -np.inf))
    by_offset = np.ascontiguousarray(patches.transpose(1, 2, 0, 3, 4, 5))  # (kH, kW, C, H′, W′, N)
    candidates = by_offset.reshape(math.prod(windows.kernel), *by_offset.shape[2:])

    def backward(grad: np.ndarray) -> tuple[np.ndarray]:
        wins = candidates == best
        unclaimed = ~wins[0]
        for later in wins[1:]:
            later &= unclaimed
            unclaimed ^= later
        pieces = kept(batch_last(grad), wins).reshape(by_offset.shape)
        padded = np.zeros(windows.padded_shape, grad.dtype)
        windows.add_back(windows.view(padded), pieces.transpose(2, 0, 1, 3, 4, 5))
        return (windows.unpad(padded),)

    best = np.maximum.reduce(candidates)
    return record(batch_first(best.copy()), (x,), backward, saved=(x,))


def avg_pool2d(
    input: TensorLike, kernel_size: Pair, stride: Pair | None = None, padding: Pair = 0
) -> Tensor:
    """The mean of each window, padding included. Its elements share the gradient equally."""
    x = floats(input)
    if x.ndim == 3:
        return avg_pool2d(x[None], kernel_size, stride, padding)[0]
    windows = _windows("avg_pool2d", x, kernel_size, stride, padding)
    area = math.prod(windows.kernel)
    y = windows.view(windows.pad(x.array)).sum((1, 2)) / area

    def backward(grad: np.ndarray) -> tuple[np.ndarray]:
        padded = np.zeros(windows.padded_shape, grad.dtype)
        targets, share = windows.view(padded), batch_last(grad) / area
        windows.add_back(targets, np.broadcast_to(share[:, None, None], targets.shape))
        return (windows.unpad(padded),)

    return record(batch_first(y), (x,), backward, saved=(x,))


def _on_one_row(
    pool: Callable[..., Tensor], input: TensorLike, kernel: Pair, stride: Pair | None, padding: Pair
) -> Tensor:
    steps = 1, single(kernel if stride is None else stride)
    return pool(
        floats(input).unsqueeze(-2), (1, single(kernel)), steps, (0, single(padding))
    ).squeeze(-2)


def max_pool1d(
    input: TensorLike, kernel_size: Pair, stride: Pair | None = None, padding: Pair = 0
) -> Tensor:
    return _on_one_row(max_pool2d, input, kernel_size, stride, padding)


def avg_pool1d(
    input: TensorLike, kernel_size: Pair, stride: Pair | None = None, padding: Pair = 0
) -> Tensor:
    return _on_one_row(avg_pool2d, input, kernel_size, stride, padding)


def adaptive_avg_pool1d(input: TensorLike, output_size: Pair) -> Tensor:
    return adaptive_avg_pool2d(floats(input).unsqueeze(-2), (1, single(output_size))).squeeze(-2)


def adaptive_max_pool1d(input: TensorLike, output_size: Pair) -> Tensor:
    return adaptive_max_pool2d(floats(input).unsqueeze(-2), (1, single(output_size))).squeeze(-2)


def _bins(op: str, x: Tensor, output_size: Pair) -> list[list[slice]]:
    """For rows and for columns, the stretches that cover the image in `output_size` steps."""
    if x.ndim not in (3, 4):
        raise ShapeError(f"{op}: images have shape (N, C, H, W) or (C, H, W), not {x.shape}.")
    return [
        [slice(i * size // count, math.ceil((i + 1) * size / count)) for i in range(count)]
        for size, count in zip(x.shape[-2:], pair("output_size", output_size, 1), strict=True)
    ]


def adaptive_avg_pool2d(input: TensorLike, output_size: Pair) -> Tensor:
    """Averages down to a fixed size, whatever the input's. Size 1 is global average pooling."""
    x = floats(input)
    rows, columns = _bins("adaptive_avg_pool2d", x, output_size)
    strips = cat([x[..., r, :].mean(-2, keepdim=True) for r in rows], -2)
    return cat([strips[..., c].mean(-1, keepdim=True) for c in columns], -1)


def adaptive_max_pool2d(input: TensorLike, output_size: Pair) -> Tensor:
    """Maxima down to a fixed size, whatever the input's. Size 1 is global max pooling."""
    x = floats(input)
    rows, columns = _bins("adaptive_max_pool2d", x, output_size)
    cells = [[x[..., r, c] for c in columns] for r in rows]
    return cat([cat([max_pool2d(cell, cell.shape[-2:]) for cell in row], -1) for row in cells], -2)
