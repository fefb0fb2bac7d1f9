"""The networks that `training_step` times. PyTorch and `dl` train them by the same code."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Case:
    name: str
    build: Callable[[Any, Any], Any]  # from a library's `nn` and GPT to a model that gives logits
    kind: str  # the same network, as a function of `step_jax`
    options: tuple[Any, ...]  # and its other arguments
    x: np.ndarray
    y: np.ndarray
    dtype: str = "float32"

    def batch(self) -> tuple[np.ndarray, np.ndarray]:
        return self.x.astype(self.dtype) if self.x.dtype.kind == "f" else self.x, self.y


def stepper(
    torch: Any, model: Any, case: Case, start: dict[str, Any], lr: float, **options: bool
) -> Callable[[], float]:
    """A function that takes one AdamW step and returns the loss before it."""
    model.to(getattr(torch, case.dtype))
    model.load_state_dict({key: torch.from_numpy(value) for key, value in start.items()})
    optimizer = torch.optim.AdamW(model.parameters(), lr, **options)
    x, y = map(torch.from_numpy, case.batch())

    def step() -> float:
        optimizer.zero_grad()
        logits = model(x)
        loss = torch.nn.functional.cross_entropy(
            logits.flatten(0, 1) if logits.ndim > 2 else logits, y
        )
        loss.backward()
        optimizer.step()
        return loss.item()

    return step


def _data(shape: tuple[int, ...], classes: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.RandomState(0)
    return rng.standard_normal(shape), rng.randint(0, classes, shape[0])


def _dense(nn: Any, widths: list[int]) -> list[Any]:
    return [layer for a, b in pairwise(widths) for layer in (nn.Linear(a, b), nn.ReLU())][:-1]


def mlp(widths: list[int], batch: int) -> Case:
    return Case(
        f"MLP {'-'.join(map(str, widths))}, batch {batch}",
        lambda nn, _: nn.Sequential(*_dense(nn, widths)),
        "feed_forward",
        (),
        *_data((batch, widths[0]), widths[-1]),
    )


def cnn(
    side: int, channels: list[int], kernel: int, paddings: list[int], dense: list[int], batch: int
) -> Case:
    """Blocks of convolution, ReLU and 2×2 max pooling, then dense layers."""

    def build(nn: Any, _: Any) -> Any:
        layers, size = [], side
        for (a, b), padding in zip(pairwise(channels), paddings, strict=True):
            layers += [nn.Conv2d(a, b, kernel, padding=padding), nn.ReLU(), nn.MaxPool2d(2)]
            size = (size + 2 * padding - kernel + 1) // 2
        return nn.Sequential(*layers, nn.Flatten(), *_dense(nn, [channels[-1] * size**2, *dense]))

    return Case(
        f"CNN {'-'.join(map(str, channels + dense))} on {side}×{side}, batch {batch}",
        build,
        "feed_forward",
        (paddings,),
        *_data((batch, channels[0], side, side), dense[-1]),
    )


def recurrent(kind: str, n_in: int, hidden: int, steps: int, batch: int) -> Case:
    """An LSTM or a GRU whose last output is classified."""

    def build(nn: Any, _: Any) -> Any:
        class Classifier(nn.Module):
            def __init__(self) -> None:
                super().__init__()
                self.rnn = getattr(nn, kind)(n_in, hidden, batch_first=True)
                self.head = nn.Linear(hidden, 10)

            def forward(self, x: Any) -> Any:
                return self.head(self.rnn(x)[0][:, -1])

        return Classifier()

    return Case(
        f"{kind} {n_in}-{hidden}, {steps} steps, batch {batch}",
        build,
        kind.lower(),
        (),
        *_data((batch, steps, n_in), 10),
    )


def gpt(
    layers: int, width: int, length: int, batch: int, heads: int = 4, vocabulary: int = 64
) -> Case:
    ids = np.random.RandomState(0).randint(0, vocabulary, (batch, length + 1))
    return Case(
        f"GPT {layers}×{width}, {length} tokens, batch {batch}",
        lambda _, model: model(vocabulary, length, width, heads, layers),
        "gpt",
        (heads, layers),
        ids[:, :-1].copy(),
        ids[:, 1:].ravel(),
    )


def large_sizes() -> list[Case]:
    return [
        mlp([784, 512, 512, 10], 256),
        cnn(28, [1, 6, 16], 5, [2, 0], [120, 84, 10], 128),  # LeNet-5
        recurrent("LSTM", 64, 256, 50, 64),
        recurrent("GRU", 64, 256, 50, 64),
        gpt(4, 128, 64, 16),
    ]


def random_sizes(seed: int) -> list[Case]:
    """One network of each kind, near the labs' sizes, with shapes that nobody tuned for."""
    n: Any = np.random.RandomState(seed).randint
    return [
        mlp([n(2, 65), n(8, 129), n(8, 129), n(2, 11)], n(8, 129)),
        cnn(n(8, 15), [n(1, 4), n(4, 17), n(8, 33)], 3, [1, 1], [n(2, 11)], n(8, 65)),
        recurrent("LSTM", n(1, 17), n(8, 49), n(10, 61), n(8, 65)),
        recurrent("GRU", n(1, 17), n(8, 49), n(10, 61), n(8, 65)),
        gpt(n(1, 4), 4 * n(4, 17), n(8, 41), n(4, 25), vocabulary=n(20, 200)),
    ]
