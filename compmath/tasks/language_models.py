"""A language model that is already trained: a published one, or a tiny GPT made on the spot."""

import unicodedata

import numpy as np

from compmath import dl
from compmath.dl import models, nn, ops
from compmath.dl.tokenizer import Tokenizer
from compmath.lab.models import require
from compmath.lab.texts import Texts
from compmath.lab.types import Array
from compmath.tasks import small_transformers as small

T = Texts(__file__)

Model = models.GPT  # a Llama is one too

KINDS = models.GPT, models.Llama
CONTEXT = 16


class Source:
    """A model's small files, which are enough to refuse an input before its weights are fetched."""

    def __init__(self, name: str) -> None:
        self.name, self.config = name, models.load_config(name, KINDS)
        self.context: int = self.config.context_length
        self.tokenizer = models.load_tokenizer(name)

    def check_room(self, length: int, more: int = 0) -> None:
        why = "no_room" if more else "too_long"
        words = T(why, n=length, more=more, name=self.name, context=self.context)
        require(length + more <= self.context, words)

    def load(self) -> Model:
        return small.load(self.name, KINDS)[0]


def encoded(text: str, tokenizer: Tokenizer, fewest: int = 1) -> list[int]:
    ids = tokenizer.encode(unicodedata.normalize("NFC", text))
    require(len(ids) >= fewest, T("too_short", n=len(ids), fewest=fewest))
    return ids


def windows(ids: Array, starts: Array, length: int = CONTEXT) -> Array:
    """The `length` + 1 tokens from each start on, along a new last axis."""
    return ids[starts[..., None] + np.arange(length + 1)]


def loss(model: nn.Module, batch: Array) -> dl.Tensor:
    """The mean of −ln p(x_{t+1} | x_1 … x_t) over every position of the windows (B, T + 1)."""
    return ops.cross_entropy(model(batch[:, :-1]).flatten(0, 1), batch[:, 1:].ravel())


def tiny_gpt(ids: Array, vocab_size: int, steps: int, seed: int) -> Model:
    with dl.reproducible(seed) as rng:
        gpt = models.GPT(vocab_size, CONTEXT, 32, small.HEADS, 1)
    batches = windows(ids, rng.randint(len(ids) - CONTEXT, size=(steps, 12)))
    small.fit(gpt, lambda batch: loss(gpt, batch), batches, steps, 0.015)
    return gpt.eval()
