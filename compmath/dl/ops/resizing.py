"""Making a tensor larger or smaller along its last dimensions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from compmath.dl.ops.indexing import moved
from compmath.dl.tensor import ShapeError, Tensor, TensorLike, as_tensor, record
from compmath.errors import InputError

__all__ = ["interpolate", "pad"]

_MODES: dict[str, Any] = {"reflect": "reflect", "replicate": "edge"}


def pad(
    input: TensorLike, pad: Sequence[int], mode: str = "constant", value: float | None = None
) -> Tensor:
    """Add (left, right, top, bottom, …) elements, from the last dimension back. Negative cuts."""
    x = as_tensor(input)
    if len(pad) % 2 or len(pad) > 2 * x.ndim:
        raise ShapeError(
            f"pad: {tuple(pad)} is not two sizes for each last dimension of {x.shape}."
        )
    sides = [(0, 0)] * (x.ndim - len(pad) // 2) + list(zip(pad[-2::-2], pad[::-2], strict=True))
    added = [(max(before, 0), max(after, 0)) for before, after in sides]
    left = tuple(slice(max(-a, 0), b if b < 0 else None) for a, b in sides)
    if mode == "constant":
        inside = tuple(slice(a, a + n) for (a, _), n in zip(added, x.shape, strict=True))
        y = np.ascontiguousarray(np.pad(x.array, added, constant_values=value or 0))
        padded = record(y, (x,), lambda grad: (grad[inside],), saved=())
    elif mode == "circular":  # unlike the others, it wraps what the cut leaves
        return moved(x, lambda array: np.pad(array[left], added, "wrap"))
    elif mode in _MODES:
        padded = moved(x, lambda array: np.pad(array, added, _MODES[mode]))
    else:
        raise InputError(f"pad: mode is constant, circular, {', '.join(_MODES)}, not {mode!r}.")
    return padded if min(pad, default=0) >= 0 else padded[left].clone()


def interpolate(
    input: TensorLike,
    size: Any = None,
    scale_factor: Any = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
) -> Tensor:
    """Resize x (N, C, …): each new element copies an old one, or mixes its two neighbours."""
    x = as_tensor(input)
    if mode not in ("nearest", "linear", "bilinear") or (size is None) == (scale_factor is None):
        raise InputError("interpolate takes size or scale_factor; nearest, linear or bilinear.")
    wanted = np.broadcast_to(scale_factor if size is None else size, x.ndim - 2).tolist()
    for dim, goal in enumerate(wanted, start=2):
        old = x.shape[dim]
        new, step = (math.floor(old * goal), 1 / goal) if size is None else (goal, old / goal)
        if new == old:
            x = x.clone()
        elif mode == "nearest":
            step = 0.5 if new == 2 * old else step
            positions = np.arange(new, dtype=np.float32) * np.float32(step)  # rounded as in PyTorch
            x = x.index_select(dim, np.minimum(positions.astype(np.intp), old - 1))
        else:
            centres = (np.arange(new) + 0.5) * step - 0.5
            positions = np.linspace(0, old - 1, new) if align_corners else centres.clip(0, old - 1)
            weights = np.maximum(1 - np.abs(np.arange(old)[:, None] - positions), 0)  # (old, new)
            x = (x.movedim(dim, -1) @ weights).movedim(-1, dim).contiguous()
    return x
