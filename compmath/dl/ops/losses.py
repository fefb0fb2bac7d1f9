"""Losses, element by element. `reduction` is "mean", "sum", or "none" to keep them apart."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from compmath.dl import formulas
from compmath.dl.ops.activations import logsigmoid
from compmath.dl.ops.arguments import floats
from compmath.dl.ops.mutation import also_reads
from compmath.dl.tensor import Backward, ShapeError, Tensor, TensorLike, as_tensor, record
from compmath.errors import InputError

__all__ = [
    "binary_cross_entropy", "binary_cross_entropy_with_logits", "huber_loss", "kl_div", "l1_loss",
    "mse_loss", "smooth_l1_loss",
]  # fmt: skip


def record_loss(
    losses: np.ndarray,
    inputs: Sequence[Tensor],
    backward: Backward,
    saved: Sequence[Any],
    reduction: str,
    count: float | None = None,
) -> Tensor:
    """`record` for the losses, their sum, or their sum over `count` (by default, their number).

    `backward` gets each loss's gradient or, after a reduction, the one number that all share.
    """
    if reduction == "none":
        return record(losses, inputs, backward, saved)
    if reduction not in ("mean", "sum"):
        raise InputError(f"reduction must be 'mean', 'sum' or 'none', not {reduction!r}.")
    divisor = 1 if reduction == "sum" else losses.size if count is None else count
    if divisor == 0:  # the mean of nothing, as when every target is ignored
        return record(
            np.array(np.nan, losses.dtype), inputs, lambda grad: backward(0 * grad), saved
        )
    half = losses.dtype == np.float16  # its sum would overflow
    total = np.float16(losses.sum(dtype=np.float32) / divisor) if half else losses.sum() / divisor

    def shared(grad: np.ndarray) -> Sequence[Any]:
        return backward(grad[()] / divisor)

    shared.__qualname__ = backward.__qualname__  # the loss's name, for messages
    return record(total, inputs, shared, saved)


def reduce_loss(losses: Tensor, reduction: str, count: float | None = None) -> Tensor:
    """The same, for losses that other ops have already recorded."""
    shape = losses.shape
    return record_loss(
        losses.array, (losses,), lambda grad: (np.full(shape, grad),), (), reduction, count
    )


def _same_shape(op: str, input: TensorLike, target: TensorLike) -> tuple[Tensor, Tensor]:
    """Broadcasting (n, 1) against (n,) would compare every pair, so shapes must be equal."""
    x = floats(input)
    t = as_tensor(target, x)
    if x.array.shape != t.array.shape:
        raise ShapeError(
            f"{op}: the input has shape {x.shape}, but the target has {t.shape}. "
            "If they hold the same examples, pass target.reshape(input.shape)."
        )
    return x, t if t.array.dtype.kind == "f" else as_tensor(t.array, x)


def mse_loss(input: TensorLike, target: TensorLike, *, reduction: str = "mean") -> Tensor:
    """ℓ = (x − t)², so ∂ℓ/∂x = 2(x − t)."""
    x, t = _same_shape("mse_loss", input, target)
    error = x.array - t.array

    def backward(grad: np.ndarray) -> tuple[np.ndarray | None, ...]:
        to_x = 2 * error * grad
        return to_x, -to_x if t.requires_grad else None

    return record_loss(error * error, (x, t), backward, (x, t), reduction)


def l1_loss(input: TensorLike, target: TensorLike, *, reduction: str = "mean") -> Tensor:
    """ℓ = |x − t|."""
    x, t = _same_shape("l1_loss", input, target)
    return reduce_loss(abs(x - t), reduction)


def huber_loss(
    input: TensorLike, target: TensorLike, reduction: str = "mean", delta: float = 1.0
) -> Tensor:
    """ℓ = e²/2 for an error |e| < δ, and δ(|e| − δ/2) beyond."""
    x, t = _same_shape("huber_loss", input, target)
    error = abs(x - t)
    losses = (error * error / 2).where(error < delta, delta * (error - delta / 2))
    return also_reads(reduce_loss(losses, reduction), x, t)


def smooth_l1_loss(
    input: TensorLike, target: TensorLike, *, reduction: str = "mean", beta: float = 1.0
) -> Tensor:
    """Huber's loss with δ = β, divided by β."""
    if beta == 0:
        return l1_loss(input, target, reduction=reduction)
    return huber_loss(input, target, reduction, beta) / beta


def kl_div(
    input: TensorLike, target: TensorLike, *, reduction: str = "mean", log_target: bool = False
) -> Tensor:
    """ℓ = t·(log t − x) for log-probabilities x. "batchmean" gives the mean KL of the rows."""
    x, t = _same_shape("kl_div", input, target)
    losses = t.exp() * (t - x) if log_target else t * ((t + (t == 0)).log() - x)
    if reduction == "batchmean":
        return reduce_loss(losses, "mean", len(x) if x.ndim else 1)
    return reduce_loss(losses, reduction)


def binary_cross_entropy(
    input: TensorLike,
    target: TensorLike,
    weight: TensorLike | None = None,
    *,
    reduction: str = "mean",
) -> Tensor:
    """ℓ = −t log p − (1 − t) log(1 − p), so ∂ℓ/∂p = (p − t) / (p(1 − p)).

    As in PyTorch, the logarithms stop at −100 and the denominator at 1e-12.
    """
    p, t = _same_shape("binary_cross_entropy", input, target)
    if not all(np.all((x.array >= 0) & (x.array <= 1)) for x in (p, t)):
        raise InputError(
            "binary_cross_entropy takes probabilities and targets between 0 and 1. "
            "For logits, use binary_cross_entropy_with_logits."
        )
    with np.errstate(divide="ignore"):
        log_yes, log_no = np.maximum(np.log(p.array), -100), np.maximum(np.log1p(-p.array), -100)

    def backward(grad: np.ndarray) -> tuple[np.ndarray, ...]:
        to_p = grad * (p.array - t.array) / np.maximum(p.array * (1 - p.array), 1e-12)
        return to_p, grad * (log_no - log_yes)

    losses = record(-t.array * log_yes - (1 - t.array) * log_no, (p, t), backward, (p, t))
    return reduce_loss(_weighted(losses, weight), reduction)


def binary_cross_entropy_with_logits(
    input: TensorLike,
    target: TensorLike,
    weight: TensorLike | None = None,
    *,
    reduction: str = "mean",
    pos_weight: TensorLike | None = None,
) -> Tensor:
    """The same loss for p = σ(x): ℓ = log(1 + eˣ) − t·x, so ∂ℓ/∂x = σ(x) − t.

    `pos_weight` multiplies the term of the positive class, −t log σ(x).
    """
    x, t = _same_shape("binary_cross_entropy_with_logits", input, target)

    def backward(grad: np.ndarray) -> tuple[np.ndarray, ...]:
        return grad * (formulas.sigmoid(x.array) - t.array), -grad * x.array

    if pos_weight is None:
        losses = record(formulas.softplus(x.array) - t.array * x.array, (x, t), backward, (x, t))
    else:
        losses = _weighted(-t * logsigmoid(x), pos_weight) - (1 - t) * logsigmoid(-x)
    return reduce_loss(_weighted(losses, weight), reduction)


def _weighted(losses: Tensor, weight: TensorLike | None) -> Tensor:
    return losses if weight is None else losses * as_tensor(weight, losses).expand(losses.shape)
