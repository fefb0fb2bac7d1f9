"""Five small language models: a GPT, each of Llama's parts swapped in alone, and all together."""

from functools import partial
from typing import NamedTuple

import numpy as np

from compmath import data, dl
from compmath.dl import models
from compmath.dl.tokenizer import Vocabulary
from compmath.lab import Array, Label, Record
from compmath.tasks import language_models as lm
from compmath.tasks import small_transformers as small
from compmath.tasks.ngrams import NGrams

from .reading import anatomy

CONTEXT, BATCH, TEST_WINDOWS = 12, 10, 100


class Variant(Record):
    bloque: Label
    parametros: int
    cache_por_token: int
    perdida: float


class Comparison(NamedTuple):
    variants: list[Variant]
    bigram: float
    llama: models.Llama


def corpus() -> tuple[str, Vocabulary]:
    text = data.default_corpus(500)
    return text, Vocabulary.train(text)


def compare(ids: Array, V: int, d: int, G: int, steps: int, rate: float, seed: int) -> Comparison:
    """All read the same batches, and start from the same values in every matrix that they share."""
    train, test = np.split(ids, [-TEST_WINDOWS * (CONTEXT + 1)])
    test, sizes = test.reshape(TEST_WINDOWS, -1), (V, CONTEXT, d, small.HEADS, 1)

    def gpt(**part: object) -> models.GPT:
        return models.GPT(*sizes, positions="rotary", bias=False, **part)  # type: ignore[arg-type]

    with dl.reproducible(seed) as rng:
        starts = rng.randint(len(train) - CONTEXT, size=(steps, BATCH))
        arms = {
            "GPT": gpt(),
            "GPT + RMSNorm": gpt(rms_norm=True),
            "GPT + SwiGLU": gpt(activation="swiglu", dim_feedforward=8 * d // 3),
            "GPT + GQA": gpt(num_kv_heads=G),
            "Llama": (llama := models.Llama(*sizes, num_kv_heads=G)),
        }
    first: dict[tuple[str, tuple[int, ...]], Array] = {}
    for model in arms.values():
        for name, w in model.named_parameters():
            w.data[...] = first.setdefault((name, w.shape), w.array.copy())

    variants, batches = [], lm.windows(train, starts, CONTEXT)
    for name, model in arms.items():
        small.fit(model, partial(lm.loss, model), batches, steps, rate)
        with dl.evaluating(model):
            size, held_out = anatomy(model), lm.loss(model, test).item()
        costs = {"parametros": size.parametros, "cache_por_token": size.cache_por_token}
        variants.append(Variant(bloque=name, perdida=held_out, **costs))
    counts = NGrams(train.tolist(), V, 2)
    follows = np.array([counts.distribution((token,), 2) for token in range(V)])
    return Comparison(variants, -np.log(follows[test[:, :-1], test[:, 1:]]).mean(), llama)
