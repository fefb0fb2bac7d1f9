"""A few distributions, as in `torch.distributions`. Their log-probabilities are differentiable."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from compmath.dl import creation, ops, random
from compmath.dl.names import suggesting
from compmath.dl.recording import no_grad
from compmath.dl.tensor import Tensor
from compmath.errors import InputError


def _require(holds: Tensor, what: str) -> None:
    if not holds.all():
        raise InputError(f"{what}.")


def _one_of(probs: Any, logits: Any) -> Tensor:
    if (probs is None) == (logits is None):
        raise InputError("Give either probs or logits.")
    return ops.arguments.floats(creation.as_tensor(logits if probs is None else probs))


def _inside(probs: Tensor) -> Tensor:
    """Probabilities kept off 0 and 1, so that their logarithms are finite."""
    margin = float(np.finfo(probs.dtype).eps)
    return probs.clamp(margin, 1 - margin)


def _check_outcomes(value: Tensor, count: int) -> None:
    if not np.isin(value.data, np.arange(count)).all():
        raise InputError(f"log_prob takes whole numbers from 0 to {count - 1}, the outcomes.")


class Categorical:
    """One of the classes along the last dimension."""

    def __init__(self, probs: Any = None, logits: Any = None) -> None:
        given = _one_of(probs, logits)
        if probs is None:
            self.logits = given.log_softmax(-1)
            self.probs = self.logits.softmax(-1)
        else:
            self.probs = given / given.sum(-1, keepdim=True)
            self.logits = _inside(self.probs).log()
        _require(self.probs >= 0, "Probabilities must be 0 or more. For scores, pass logits=")

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        rows = self.probs.reshape(-1, self.probs.shape[-1])
        drawn = random.multinomial(rows, math.prod(sample_shape), replacement=True)
        return drawn.T.reshape((*sample_shape, *self.probs.shape[:-1]))

    def log_prob(self, value: Tensor) -> Tensor:
        _check_outcomes(value, self.logits.shape[-1])
        shape = np.broadcast_shapes(value.shape, self.logits.shape[:-1])
        at = value.long().expand(shape).unsqueeze(-1)
        return self.logits.expand((*shape, -1)).gather(-1, at).squeeze(-1)

    def entropy(self) -> Tensor:
        return -(self.probs * self.logits.clamp(min=np.finfo(self.logits.dtype).min)).sum(-1)


class Bernoulli:
    """1 with probability p, and otherwise 0."""

    def __init__(self, probs: Any = None, logits: Any = None) -> None:
        given = _one_of(probs, logits)
        self.probs = given.sigmoid() if probs is None else given
        self.logits = given if probs is None else _inside(given).log() - (-_inside(given)).log1p()
        _require((self.probs >= 0) & (self.probs <= 1), "Probabilities go from 0 to 1")

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        return random.bernoulli(self.probs.detach().expand((*sample_shape, *self.probs.shape)))

    def log_prob(self, value: Tensor) -> Tensor:
        _check_outcomes(value, 2)
        return -self._cross_entropy(value)

    def entropy(self) -> Tensor:
        return self._cross_entropy(self.probs)

    def _cross_entropy(self, q: Tensor) -> Tensor:
        return -(q * ops.logsigmoid(self.logits) + (1 - q) * ops.logsigmoid(-self.logits))


class Normal:
    """The Gaussian of mean `loc` and standard deviation `scale`."""

    def __init__(self, loc: Any, scale: Any) -> None:
        if isinstance(scale, int | float):  # a number takes the other one's float type
            loc = creation.as_tensor(loc)
        else:
            scale = creation.as_tensor(scale)
        mean, spread = map(ops.arguments.floats, ops.arguments.operands(loc, scale))
        shape = np.broadcast_shapes(mean.shape, spread.shape)
        self.loc = self.mean = mean.expand(shape)
        self.scale = self.stddev = spread.expand(shape)
        _require(self.scale > 0, "scale must be above 0")

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        """μ + σ·ε, so the gradient reaches μ and σ."""
        noise = random.randn((*sample_shape, *self.loc.shape), dtype=self.loc.dtype)
        return self.loc + self.scale * noise

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        with no_grad():
            return self.rsample(sample_shape)

    def log_prob(self, value: Tensor) -> Tensor:
        z = (value - self.loc) / self.scale
        return -z * z / 2 - self.scale.log() - math.log(2 * math.pi) / 2

    def entropy(self) -> Tensor:
        return self.scale.log() + math.log(2 * math.pi * math.e) / 2


__getattr__ = suggesting(globals())
