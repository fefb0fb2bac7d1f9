"""Convolution, as a matrix product over unrolled windows."""

from __future__ import annotations

from functools import reduce

import numpy as np

from compmath.dl.ops.arguments import Pair, floats, operands, optional, pair, single
from compmath.dl.ops.arrays import product, row_sums
from compmath.dl.ops.mutation import also_reads, fresh
from compmath.dl.ops.resizing import pad
from compmath.dl.ops.windows import batch_first, batch_last, windows_of
from compmath.dl.tensor import ShapeError, Tensor, TensorLike, as_tensor, record
from compmath.errors import InputError

__all__ = ["conv1d", "conv2d", "conv_transpose2d"]

_BAND = 2**17  # how many numbers to unroll at a time, so that they stay in the processor's cache
_MIN_COLUMNS = 1024  # a narrower matrix product is inefficient


def conv2d(
    input: TensorLike,
    weight: TensorLike,
    bias: TensorLike | None = None,
    stride: Pair = 1,
    padding: Pair | str = 0,
    dilation: Pair = 1,
    groups: int = 1,
) -> Tensor:
    """y[n, o, i, j] = b[o] + Σ w[o, c, u, v] · x[n, c, i·s + u·d − p, j·s + v·d − p].

    x is (N, C, H, W), w is (O, C / groups, kH, kW) and y is (N, O, H′, W′). With each window
    unrolled into a column of X, this is Y = W X. So ∂L/∂W = G Xᵀ, and each column of Wᵀ G is
    added back onto the window it came from. Class 310 has the plain sum.
    """
    x, w = map(floats, operands(input, weight))
    shape, kernel = x.array.shape, w.array.shape
    if len(shape) == 3:
        return fresh(conv2d(x[None], w, bias, stride, padding, dilation, groups)[0])
    if len(shape) != 4 or len(kernel) != 4 or shape[1] != kernel[1] * groups or kernel[0] % groups:
        raise ShapeError(
            f"conv2d: images (N, C, H, W) of shape {shape} do not fit a weight "
            f"(O, C / groups, kH, kW) of shape {kernel} with groups={groups}."
        )
    if isinstance(padding, str):
        padding = _named_padding(padding, kernel[2:], stride, dilation)
    windows = windows_of("conv2d", shape, kernel[2:], stride, padding, dilation)
    b = optional("conv2d", "bias", bias, kernel[:1], w)
    patches = windows.view(windows.pad(x.array))  # (C, kH, kW, H′, W′, N)
    filters = w.array.reshape(groups, kernel[0] // groups, -1)
    per_row = windows.width * shape[0]
    if patches.flags.c_contiguous or patches.size <= 2 * _BAND:  # small, or under a 1×1 kernel
        bands, patches = [(slice(None), slice(None))], np.ascontiguousarray(patches)
    else:
        bands = _bands(windows.height, per_row, groups * filters.shape[2])

    def unrolled(rows: slice) -> np.ndarray:
        return np.ascontiguousarray(patches[:, :, :, rows]).reshape(groups, filters.shape[2], -1)

    y = np.empty((*filters.shape[:2], windows.height * per_row), np.result_type(x.array, w.array))
    for rows, columns in bands:
        product(filters, unrolled(rows), out=y[..., columns])
    if b is not None:
        y += b.array.reshape(groups, -1, 1)

    def backward(grad: np.ndarray) -> tuple[np.ndarray | None, ...]:
        g = batch_last(grad).reshape(*filters.shape[:2], -1)
        to_x = to_w = None
        if w.requires_grad:
            terms = (product(unrolled(rows), g[..., columns].mT) for rows, columns in bands)
            to_w = reduce(np.add, terms).mT.reshape(kernel)
        if x.requires_grad:
            padded = np.zeros(windows.padded_shape, g.dtype)
            for rows, columns in bands:
                targets = windows.view(padded)[:, :, :, rows]
                pieces = product(filters.mT, g[..., columns])
                windows.add_back(targets, pieces.reshape(targets.shape))
            to_x = windows.unpad(padded)
        return to_x, to_w, None if b is None else row_sums(g.reshape(kernel[0], -1))

    images = y.reshape(kernel[0], windows.height, windows.width, shape[0])
    return record(batch_first(images), (x, w, b), backward, saved=(x, w))


def conv1d(
    input: TensorLike,
    weight: TensorLike,
    bias: TensorLike | None = None,
    stride: Pair = 1,
    padding: Pair | str = 0,
    dilation: Pair = 1,
    groups: int = 1,
) -> Tensor:
    """`conv2d` on images of one row: x is (N, C, L) and w is (O, C / groups, k)."""
    x, w = as_tensor(input), as_tensor(weight)
    margin = padding if isinstance(padding, str) else (0, single(padding))
    steps, gaps = (1, single(stride)), (1, single(dilation))
    y = conv2d(x.unsqueeze(-2), w.unsqueeze(-2), bias, steps, margin, gaps, groups)
    return fresh(y.squeeze(-2))


def conv_transpose2d(
    input: TensorLike,
    weight: TensorLike,
    bias: TensorLike | None = None,
    stride: Pair = 1,
    padding: Pair = 0,
    output_padding: Pair = 0,
) -> Tensor:
    """The transpose of `conv2d`, with w (C, O, kH, kW): it enlarges the images.

    Spread the pixels `stride` apart, then convolve with the kernel turned round.
    """
    x, w = map(floats, operands(input, weight))
    (down, across), (height, width) = pair("stride", stride, 1), x.shape[-2:]
    spread = x.new_zeros(*x.shape[:-2], (height - 1) * down + 1, (width - 1) * across + 1)
    spread[..., ::down, ::across] = x
    sides = zip(
        w.shape[2:],
        pair("padding", padding, 0),
        pair("output_padding", output_padding, 0),
        strict=True,
    )
    rows, columns = ((k - 1 - p, k - 1 - p + extra) for k, p, extra in sides)
    y = conv2d(pad(spread, (*columns, *rows)), w.flip(2, 3).transpose(0, 1), bias)
    return also_reads(y, x, w)


def _bands(height: int, per_row: int, depth: int) -> list[tuple[slice, slice]]:
    """Groups of output rows, each with the columns that it takes in the unrolled matrix."""
    step = max(1, max(_BAND // depth, _MIN_COLUMNS) // max(per_row, 1))
    return [
        (slice(top, top + step), slice(top * per_row, (top + step) * per_row))
        for top in range(0, height, step)
    ]


def _named_padding(name: str, kernel: tuple[int, ...], stride: Pair, dilation: Pair) -> Pair:
    if name == "valid":
        return 0
    spans = [d * (k - 1) for d, k in zip(pair("dilation", dilation, 1), kernel, strict=True)]
    if name != "same" or pair("stride", stride, 1) != (1, 1) or any(span % 2 for span in spans):
        raise InputError(
            "padding must be a number, 'valid', or 'same' with stride 1 and an odd kernel; "
            f"got {name!r} with stride {stride} and kernel {kernel}."
        )
    return [span // 2 for span in spans]
