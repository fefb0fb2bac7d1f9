"""What the labs that train a whole Transformer share: its sizes, its recipe, saving and loading."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from compmath import dl
from compmath.dl import Tensor, models, nn, optim
from compmath.dl.formulas import softmax
from compmath.dl.tokenizer import Tokenizer
from compmath.lab.checks import agree
from compmath.lab.models import Params, Record, require
from compmath.lab.texts import Texts
from compmath.lab.types import Array, Verbatim
from compmath.tasks.curves import stretch_means

T = Texts(__file__)

HEADS = 4
MOST_WORK = 150e9

Width = Annotated[int, Field(ge=8, le=320, multiple_of=2 * HEADS)]
Layers = Annotated[int, Field(ge=1, le=10)]
Steps = Annotated[int, Field(ge=1, le=10_000)]
Rate = Annotated[float, Field(gt=0, le=0.1)]
ModelName = Annotated[
    str, Field(min_length=1, max_length=4096, json_schema_extra={"format": "model"})
]


def refuse_with(p: Params, mode: str, *names: str, why: str = "only_for_training") -> None:
    """With the parameter `mode` set, `names` would be ignored, so they must keep their defaults."""
    for name in names if getattr(p, mode) is not None else ():
        unchanged = getattr(p, name) == type(p).model_fields[name].default
        require(unchanged, T(why, name=name, mode=mode))


class TrainOrLoad(Params):
    """A lab trains a model and may save it, or else runs one that exists."""

    modelo: ModelName | None = None
    guardar: Path | None = None

    def check_source(self, *training_only: str) -> None:
        """Refuse, before any work, a parameter that would be ignored or a folder that is in use."""
        refuse_with(self, "modelo", "guardar", *training_only)
        if self.guardar is not None:
            models.check_destination(self.guardar)


class Candidate(Record):
    token: Verbatim
    probabilidad: float


class Curve(Record):
    pasos: list[float]
    perdida: list[float]


def load(name: str, kind: type | tuple[type, ...]) -> tuple[Any, Tokenizer]:
    """A model of this kind, or of one of these, and its tokenizer."""
    model, tokenizer = models.from_pretrained(name, expect=kind), models.load_tokenizer(name)
    has, knows = tokenizer.vocab_size, model.config.vocab_size
    require(has <= knows, T("other_tokenizer", name=name, has=has, knows=knows))
    return model, tokenizer


def same(a: Tensor, b: Tensor) -> bool:
    """Whether two passes through a model agree, to the rounding of its float type."""
    return agree(a.data, b.data, 1e-3 if a.data.dtype == np.float32 else 1e-8)


def limit_training(
    steps: int, tokens: int, length: int, width: int, layers: int, v: int, most: float = MOST_WORK
) -> None:
    """Refuse a training past `most`, about half a minute: `tokens` per step, `v` in the vocabulary.

    The terms stand for a block's matrices, its element-wise work, its attention and the head.
    """
    per_token = layers * (12 * width**2 + 600 * width + 200 * length) + v * (width + 50)
    work = (steps + 30) * (tokens + 100) * per_token  # testing costs about 30 steps
    require(work <= most, T("too_much_work", times=work / most))


def fit(
    model: nn.Module,
    loss: Callable[..., Tensor],
    batches: Iterable[Any],
    steps: int,
    rate: float,
    after_step: Callable[[int], object] | None = None,
) -> Array:
    """Adam with clipping. The rate climbs for a tenth of the steps, then falls in a line to 0."""
    learning = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = optim.Adam(learning, lr=rate, betas=(0.9, 0.98))
    schedule = optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min(1, (step + 1) / (0.1 * steps), (1 - step / steps) / 0.9)
    )
    return dl.train(
        loss,
        batches,
        optimizer,
        steps=steps,
        scheduler=schedule,
        max_norm=1.0,
        after_step=after_step,
    )


def likeliest(logits: Array, tokenizer: Tokenizer, count: int = 5) -> list[Candidate]:
    """The top of the distribution that one row of logits gives."""
    p = softmax(logits.astype(np.float64))
    top = np.argsort(-p, kind="stable")[:count]
    return [
        Candidate(token=token, probabilidad=float(p[i]))
        for i, token in zip(top, tokenizer.tokens(top), strict=True)
    ]


def curve(losses: Array) -> Curve:
    """The mean loss over at most 30 stretches of steps, each drawn at its middle."""
    return Curve(pasos=stretch_means(np.arange(1, len(losses) + 1)), perdida=stretch_means(losses))
