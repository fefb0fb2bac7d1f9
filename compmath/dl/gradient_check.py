"""Derivatives by finite differences, to check those found by backpropagation."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from compmath import dl
from compmath.dl.recording import no_grad
from compmath.dl.tensor import Tensor, TensorLike
from compmath.errors import InputError


class GradcheckError(AssertionError):
    """Backpropagation and finite differences disagree."""


def _nudged(f: Callable[[], float], x: np.ndarray, step: float) -> np.ndarray:
    """f with each element of x in turn moved by `step`. x ends as it began."""
    values = np.empty(x.shape)
    for position in np.ndindex(x.shape):
        original = x[position]
        x[position] = original + step
        try:
            values[position] = f()
        finally:
            x[position] = original
    return values


def numerical_gradient(
    f: Callable[[np.ndarray], Any], array: TensorLike, eps: float = 1e-6
) -> np.ndarray:
    """∂f/∂xᵢ ≈ (f(x + ε eᵢ) − f(x − ε eᵢ)) / 2ε for an f that gives one number.

    f receives a float64 copy of `array`, with one element moved.
    """
    x = np.array(array.array if isinstance(array, Tensor) else array, np.float64)

    def value() -> float:
        result = f(x)
        return (result if isinstance(result, Tensor) else np.asarray(result)).item()

    return np.asarray((_nudged(value, x, eps) - _nudged(value, x, -eps)) / (2 * eps))


def gradcheck(
    func: Callable[..., Any],
    inputs: Tensor | Sequence[Any],
    *,
    eps: float = 1e-6,
    atol: float = 1e-5,
    rtol: float = 1e-3,
    raise_exception: bool = True,
) -> bool:
    """Whether backpropagation through func(*inputs) agrees with finite differences.

    Every input with `requires_grad` is checked. The output is weighted at random, because equal
    weights would hide errors: softmax always sums to 1. At a kink, such as ReLU at 0, any value
    between the slopes of the two sides is accepted.
    """
    arguments = (inputs,) if isinstance(inputs, Tensor) else tuple(inputs)
    checked = {i: x for i, x in enumerate(arguments) if isinstance(x, Tensor) and x.requires_grad}
    if not checked or any(x.dtype != np.float64 for x in checked.values()):
        raise InputError("gradcheck needs float64 tensors with requires_grad=True.")

    def outputs() -> Sequence[Tensor]:
        result = func(*arguments)
        return [result] if isinstance(result, Tensor) else result

    rng = np.random.RandomState(0)
    weights = [rng.standard_normal(y.shape) for y in outputs()]

    def loss() -> Tensor:
        terms = ((y * w).sum() for y, w in zip(outputs(), weights, strict=True))
        return sum(terms, Tensor(0.0))

    @no_grad()
    def value() -> float:
        return loss().item()

    total, found = loss(), [None] * len(checked)
    if total.requires_grad:  # no `grad` changes, and no graph that `func` reaches is freed
        found = dl.autograd.grad(total, checked.values(), retain_graph=True, allow_unused=True)
    centre = total.item()
    for (i, x), gradient in zip(checked.items(), found, strict=True):
        analytic = np.zeros(x.shape) if gradient is None else gradient.array
        right = (_nudged(value, x.array, eps) - centre) / eps
        left = (centre - _nudged(value, x.array, -eps)) / eps
        central = (left + right) / 2
        allowed = atol + rtol * np.abs(central) + np.abs(right - left) / 2
        wrong = ~(np.abs(analytic - central) <= allowed)
        if wrong.any():
            if not raise_exception:
                return False
            at = tuple(np.argwhere(wrong)[0].tolist())
            raise GradcheckError(
                f"Input {i}, element {at}: backpropagation gives {analytic[at]:.9g}, "
                f"finite differences give {central[at]:.9g}."
            )
    return True
