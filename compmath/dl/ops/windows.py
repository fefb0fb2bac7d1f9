"""The sliding windows that convolution and pooling share.

Images have shape (N, C, H, W) outside. Inside they are held as (C, H, W, N): with the batch last
in memory, the same pixel of every image is one long run, which NumPy copies and compares fast.
"""

from __future__ import annotations

from functools import lru_cache
from itertools import product
from operator import gt

import numpy as np

from compmath.dl.formulas import conv_output_size
from compmath.dl.ops.arguments import Pair, pair
from compmath.dl.tensor import ShapeError


def batch_last(images: np.ndarray) -> np.ndarray:
    """(N, C, H, W) → (C, H, W, N), with no copy if it already lies that way in memory."""
    return np.ascontiguousarray(images.transpose(1, 2, 3, 0))


def batch_first(images: np.ndarray) -> np.ndarray:
    """(C, H, W, N) → (N, C, H, W), as a view."""
    return images.transpose(3, 0, 1, 2)


def windows_of(op: str, shape: tuple[int, ...], *options: Pair) -> Windows:
    """`Windows`, worked out once for each layer and size of input."""
    return _known(op, shape, *[tuple(x) if isinstance(x, list) else x for x in options])


class Windows:
    """Where a kernel falls on images of a given (N, C, H, W) shape."""

    def __init__(
        self,
        op: str,
        shape: tuple[int, ...],
        kernel: Pair,
        stride: Pair,
        padding: Pair,
        dilation: Pair,
    ) -> None:
        if len(shape) != 4:
            raise ShapeError(f"{op}: images have shape (N, C, H, W) or (C, H, W), not {shape}.")
        self.kernel, self.stride = pair("kernel_size", kernel, 1), pair("stride", stride, 1)
        self.padding, self.dilation = pair("padding", padding, 0), pair("dilation", dilation, 1)
        self.height, self.width = map(
            conv_output_size, shape[2:], self.kernel, self.stride, self.padding, self.dilation
        )
        if self.height < 1 or self.width < 1:
            raise ShapeError(
                f"{op}: a kernel of shape {self.kernel} (dilation {self.dilation}) does not fit "
                f"in images of shape {shape} with padding {self.padding}."
            )
        (n, channels, h, w), (top, left) = shape, self.padding
        self.padded_shape = (channels, h + 2 * top, w + 2 * left, n)
        self._inside = (slice(None), slice(top, top + h), slice(left, left + w))
        self.overlap = self.dilation != (1, 1) or any(map(gt, self.kernel, self.stride))

    def pad(self, images: np.ndarray, fill: float = 0) -> np.ndarray:
        """(N, C, H, W) → (C, H + 2p, W + 2p, N)."""
        if self.padding == (0, 0):
            return batch_last(images)
        padded = np.full(self.padded_shape, fill, images.dtype)
        padded[self._inside] = images.transpose(1, 2, 3, 0)
        return padded

    def unpad(self, padded: np.ndarray) -> np.ndarray:
        """The inverse of `pad`."""
        return batch_first(padded[self._inside])

    def view(self, padded: np.ndarray) -> np.ndarray:
        """view[c, u, v, i, j, n] is padded[c, i·s + u·d, j·s + v·d, n]. Nothing is copied."""
        channel, row, column, image = padded.strides
        (s_row, s_column), (d_row, d_column) = self.stride, self.dilation
        shape = (len(padded), *self.kernel, self.height, self.width, padded.shape[3])
        strides = (channel, row * d_row, column * d_column, row * s_row, column * s_column, image)
        return np.ndarray(shape, padded.dtype, padded, 0, strides)

    def add_back(self, targets: np.ndarray, pieces: np.ndarray) -> None:
        """targets += pieces, for a `view` of zeros. A plain `+=` loses terms that overlap."""
        if not self.overlap:
            targets[...] = pieces
            return
        for u, v in product(*map(range, self.kernel)):
            target = targets[:, u, v]
            target += pieces[:, u, v]


_known = lru_cache(maxsize=256, typed=True)(Windows)
