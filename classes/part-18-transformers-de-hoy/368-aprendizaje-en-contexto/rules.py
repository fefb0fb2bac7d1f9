"""Texts that each follow a rule of their own, and a network of attention alone that reads them."""

import numpy as np

from compmath import dl
from compmath.dl import Tensor, nn, ops
from compmath.lab import Array, Record
from compmath.tasks import language_models as lm
from compmath.tasks import small_transformers as small

from . import idea

V, LENGTH, WIDTH, BATCH = 8, 24, 16, 24
MOST_EXAMPLES = 4


class Shots(Record):
    ejemplos: int
    casos: int
    una_capa: float
    dos_capas: float
    contar: float


def texts(count: int, noise: float, rng: np.random.RandomState) -> tuple[Array, Array]:
    """Ids (count, LENGTH + 1), and what each text's rule, a permutation, puts after each one."""
    rules, rows = np.argsort(rng.rand(count, V)), np.arange(count)
    ids, jumps = rng.randint(V, size=(count, LENGTH + 1)), rng.rand(count, LENGTH) < noise
    for t in range(LENGTH):
        ids[:, t + 1] = np.where(jumps[:, t], ids[:, t + 1], rules[rows, ids[:, t]])
    return ids, rules[rows[:, None], ids[:, :-1]]


class Head(nn.Module):
    """A score is a query times a key, plus a learned number for each distance."""

    def __init__(self) -> None:
        super().__init__()
        self.qkv = nn.Linear(WIDTH, 3 * WIDTH, bias=False)
        self.by_distance = nn.Parameter(np.zeros(LENGTH))

    def forward(self, h: Tensor) -> Tensor:
        q, k, v = self.qkv(h).chunk(3, -1)
        distance = np.subtract.outer(np.arange(LENGTH), np.arange(LENGTH))
        bias = 4 * self.by_distance[np.abs(distance)] + np.where(distance < 0, -np.inf, 0)
        weights = ops.attention_weights(q, k, bias)
        self.seen = weights.data
        return h + weights @ v


def trained(layers: int, batches: Array, seed: int) -> tuple[nn.Sequential, Array]:
    with dl.reproducible(seed):
        heads = [Head() for _ in range(layers)]
        network = nn.Sequential(nn.Embedding(V, WIDTH), *heads, nn.Linear(WIDTH, V))

    return network, small.fit(
        network, lambda ids: lm.loss(network, ids), batches, len(batches), 0.02
    )


def by_examples(one: nn.Module, two: nn.Module, ids: Array, answers: Array) -> list[Shots]:
    """How often each reader names the rule's token, by the times the current one came before."""
    earlier = np.tril(ids[:, :, None] == ids[:, None, :], -1).sum(axis=-1)
    examples = np.minimum(earlier, MOST_EXAMPLES)
    with dl.no_grad():
        scores = (
            one(ids).data,
            two(ids).data,
            np.array([idea.count_followers(row, V) for row in ids]),
        )
    right = np.argmax(scores, axis=-1) == answers
    rows = []
    for k in np.unique(examples):
        here = examples == k
        a, b, c = right[:, here].mean(axis=1)
        rows.append(Shots(ejemplos=k, casos=here.sum(), una_capa=a, dos_capas=b, contar=c))
    return rows


def attention(network: nn.Sequential, ids: Array) -> Array:
    """(layers, B, T, T)."""
    with dl.no_grad():
        network(ids)
    return np.array([head.seen for head in network if isinstance(head, Head)])


def repeated(count: int, n: int, rng: np.random.RandomState) -> Array:
    """Phrases of n different tokens, each said again and again."""
    return np.argsort(rng.rand(count, V))[:, np.arange(LENGTH) % n]
