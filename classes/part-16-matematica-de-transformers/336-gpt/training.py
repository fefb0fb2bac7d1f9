"""Pre-training a small GPT on a text, and examining it beside models made of counts."""

from copy import deepcopy
from functools import cache

import numpy as np

from compmath import data, dl
from compmath.dl import models
from compmath.dl.tokenizer import Tokenizer
from compmath.lab import Array, Record, Texts, require
from compmath.tasks import language_models as lm
from compmath.tasks import small_transformers as small
from compmath.tasks.ngrams import NGrams

T = Texts(__file__)


class Exam(Record):
    tokens_de_entrenamiento: int
    vocabulario: int
    mejor_paso: int
    perdida_gpt: float
    perdida_bigrama: float
    mejor_n: int
    perdida_ngrama: float
    perplejidad_gpt: float
    perplejidad_bigrama: float
    supera_al_bigrama: bool
    frases_gramaticales: float | None


def spread_windows(ids: Array, context: int, most_tokens: int) -> Array:
    """Windows of context + 1 tokens that do not overlap in their targets, from all over `ids`."""
    require(len(ids) > context, T("short_corpus", tenth=len(ids), window=context + 1))
    windows = np.lib.stride_tricks.sliding_window_view(ids, context + 1)[::context]
    return windows[:: -(-len(windows) * context // most_tokens)]


def held_out_loss(gpt: models.GPT, windows: Array) -> float:
    with dl.evaluating(gpt):
        return lm.loss(gpt, windows).item()


def ngram_loss(counts: NGrams, windows: Array, n: int) -> float:
    """The same measure for counts that see the last n − 1 tokens of the same windows."""

    @cache
    def probability(*gram: int) -> float:
        return counts.distribution(gram[:-1], n)[gram[-1]]

    rows, ends = windows.tolist(), range(2, windows.shape[1] + 1)
    return -np.log([probability(*row[max(0, t - n) : t]) for row in rows for t in ends]).mean()


def pretrain(
    gpt: models.GPT, ids: Array, validation: Array, starts: Array, rate: float
) -> tuple[Array, dict[int, float]]:
    """Train on the windows at `starts`, and keep the best weights: a short text is soon memorised.

    Gives the loss of every step, and the validation loss of ten of them.
    """
    steps, scores, best = len(starts), {}, {}

    def validate(step: int) -> None:
        if step * 10 // steps > (step - 1) * 10 // steps:
            scores[step] = held_out_loss(gpt, validation)
            if scores[step] == min(scores.values()):
                best.update(deepcopy(gpt.state_dict()))

    batches = (lm.windows(ids, start, gpt.config.context_length) for start in starts)
    losses = small.fit(gpt, lambda w: lm.loss(gpt, w), batches, steps, rate, validate)
    gpt.load_state_dict(best)
    return losses, scores


def grammatical_share(gpt: models.GPT, tokenizer: Tokenizer, rng: np.random.RandomState) -> float:
    """Of 100 sampled openings of a document, those whose first sentence follows the grammar."""
    samples = gpt.generate([tokenizer.encode("\n")] * 100, 20, 1.0, rng=rng, slide=True)
    return float(np.mean([data.is_grammatical(tokenizer.decode(s).split(".")[0]) for s in samples]))


def examine(
    gpt: models.GPT,
    train: Array,
    validation: Array,
    test: Array,
    scores: dict[int, float],
    grammatical: float | None,
) -> Exam:
    """The validation text chose the GPT's step, so it also chooses the n-gram's n."""
    longest = 6 if len(train) < 1e6 else 4  # the counts of a long text must fit in memory
    counts = NGrams(train.tolist(), gpt.config.vocab_size, longest)
    n = min(range(2, longest + 1), key=lambda n: ngram_loss(counts, validation, n))
    ours, bigram = held_out_loss(gpt, test), ngram_loss(counts, test, 2)
    return Exam(
        tokens_de_entrenamiento=len(train),
        vocabulario=gpt.config.vocab_size,
        mejor_paso=min(scores, key=scores.__getitem__),
        perdida_gpt=ours,
        perdida_bigrama=bigram,
        mejor_n=n,
        perdida_ngrama=ngram_loss(counts, test, n),
        perplejidad_gpt=np.exp(ours),
        perplejidad_bigrama=np.exp(bigram),
        supera_al_bigrama=ours < bigram,
        frases_gramaticales=grammatical,
    )
