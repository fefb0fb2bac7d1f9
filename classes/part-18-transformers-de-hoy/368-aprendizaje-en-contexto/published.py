"""Looking for the circuit's two heads in a published model, and letting it read a prompt."""

import numpy as np

from compmath import dl
from compmath.dl import nn
from compmath.dl.formulas import log_softmax
from compmath.lab import Plotted, Record, Texts, Verbatim, require
from compmath.tasks import language_models as lm
from compmath.tasks import small_transformers as small

from . import idea

T = Texts(__file__)

PHRASE, MOST_TOKENS = 24, 1024


class Found(Record):
    capa: int
    cabeza: int
    puntuacion: float


class Published(Record):
    perdida_primera_vez: float
    perdida_segunda_vez: float
    cabezas_de_induccion: list[Found]
    cabezas_del_token_anterior: list[Found]
    puntuaciones: Plotted[list[list[float]]]
    texto: Verbatim | None
    siguiente: list[small.Candidate] | None


def best(scores: np.ndarray, count: int) -> list[Found]:
    order = np.argsort(-scores, axis=None, kind="stable")[:count]
    places = (divmod(int(k), scores.shape[1]) for k in order)
    return [Found(capa=i + 1, cabeza=j + 1, puntuacion=scores[i, j]) for i, j in places]


def examine(name: str, text: str | None, seed: int) -> Published:
    source = lm.Source(name)
    context, tokenizer = min(source.context, MOST_TOKENS), source.tokenizer
    prompt = [] if text is None else lm.encoded(text, tokenizer)
    require(len(prompt) <= context, T("long_prompt", n=len(prompt), most=context))
    n = min(PHRASE, (context - 1) // 2, tokenizer.vocab_size - 1)
    require(n >= 2, T("tiny_model"))
    gpt = source.load()
    candidates = None
    if text is not None:
        with dl.evaluating(gpt):
            last = gpt.hidden_states([prompt])[0, -1]
            candidates = small.likeliest(gpt.logits(last).data, tokenizer)

    # One more token goes first, since heads with nothing to do rest on it.
    first, *phrase = np.random.RandomState(seed).permutation(tokenizer.vocab_size)[: n + 1]
    ids = np.array([first, *phrase, *phrase])
    with dl.evaluating(gpt), nn.recording_attention() as maps:
        log_p = log_softmax(gpt(ids[None]).data[0])
    A = np.stack(maps)[:, 0, :, 1:, 1:]
    surprise = -log_p[np.arange(2 * n), ids[1:]]
    scores = idea.induction_score(A, n)
    return Published(
        perdida_primera_vez=surprise[1:n].mean(),
        perdida_segunda_vez=surprise[n + 1 :].mean(),
        cabezas_de_induccion=best(scores, 5),
        cabezas_del_token_anterior=best(idea.previous_score(A), 2),
        puntuaciones=scores.tolist(),
        texto=text,
        siguiente=candidates,
    )
