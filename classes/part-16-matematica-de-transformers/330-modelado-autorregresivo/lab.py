"""p(x_1 … x_T) = ∏ p(x_t | x_1 … x_{t−1}): the chain rule, and perplexity as its score."""

import unicodedata
from pathlib import Path

import numpy as np
from pydantic import Field

from compmath import data
from compmath.dl.tokenizer import Vocabulary
from compmath.lab import (
    Check,
    Output,
    Params,
    Record,
    Seed,
    Texts,
    Tiny,
    Verbatim,
    agree,
    limit,
    main,
    require,
)
from compmath.lab.figures import Bars, Figure, Line, Plot
from compmath.tasks.ngrams import NGrams

from . import idea
from .enumeration import totals

T = Texts(__file__)

MOST_WORDS, MOST_SCORED = 5000, 1000


class Inputs(Params):
    texto: str = Field(
        default="las gatas del bosque están muy contentas.", min_length=1, max_length=2000
    )
    orden: int = Field(default=3, ge=1, le=30)
    corpus: Path | None = None
    documentos: int = Field(default=800, ge=2, le=10_000)
    simbolos: int = Field(default=3, ge=2, le=50)
    longitud: int = Field(default=4, ge=1, le=12)
    semilla: Seed = 0

    def constraints(self) -> None:
        require(data.words(self.texto), T("blank"))
        limit("simbolos^longitud", self.simbolos**self.longitud, 20_000)


class Factor(Record):
    token: Verbatim
    probabilidad: float
    sorpresa: float


class Score(Record):
    n: int
    entrenamiento: float
    prueba: float


class Results(Output):
    factores: list[Factor]
    probabilidad: Tiny
    perplejidad: float
    modelos: list[Score]
    desconocidas: float
    secuencias: int
    suma: float
    suma_sin_desplazar: float
    suman_uno: Check
    cada_paso_suma_uno: Check
    coincide_con_la_tabla: Check
    es_la_media_geometrica: Check


def run(p: Inputs) -> Results:
    text = (
        data.read_corpus(p.corpus, max_bytes=2_000_000)
        if p.corpus
        else data.default_corpus(p.documentos, p.semilla)
    )
    words = data.words(text)
    require(len(words) >= 20, T("too_short", n=len(words)))
    limit(T("corpus_size"), len(words), 500_000)
    limit(T("ngrams"), len(words) * p.orden**2, 30_000_000)
    cut = len(words) - len(words) // 10
    vocabulary = Vocabulary.train(" ".join(words[:cut]), max_size=MOST_WORDS)
    train, test = (vocabulary.encode(" ".join(part)) for part in (words[:cut], words[cut:]))
    highest, test = max(p.orden, 5), test[:MOST_SCORED]
    model = NGrams(train, vocabulary.vocab_size, highest)
    table = model.followers, vocabulary.vocab_size
    scores = [
        Score(
            n=n,
            entrenamiento=idea.perplexity(idea.factors(train[: len(test)], n, *table)),
            prueba=idea.perplexity(idea.factors(test, n, *table)),
        )
        for n in range(highest + 1)
    ]

    sentence = data.words(unicodedata.normalize("NFC", p.texto))
    ids = vocabulary.encode(" ".join([".", *sentence]))  # a sentence starts after a full stop
    factors = idea.factors(ids, p.orden, *table)
    rows = np.array([model.distribution(ids[:t], p.orden) for t in range(1, len(ids))])
    total, unshifted = totals(p.simbolos, p.longitud, p.semilla)
    return Results(
        factores=[
            Factor(token=token, probabilidad=q, sorpresa=-np.log(q))
            for token, q in zip(vocabulary.tokens(ids[1:]), factors, strict=True)
        ],
        probabilidad=factors.prod(),
        perplejidad=idea.perplexity(factors),
        modelos=scores,
        desconocidas=test.count(vocabulary.token_id("[UNK]")) / len(test),
        secuencias=p.simbolos**p.longitud,
        suma=total,
        suma_sin_desplazar=unshifted,
        suman_uno=agree(total, 1),
        cada_paso_suma_uno=agree(rows.sum(axis=1), 1),
        coincide_con_la_tabla=agree(factors / rows[np.arange(len(rows)), ids[1:]], 1),
        es_la_media_geometrica=agree(
            idea.perplexity(factors), np.prod(factors ** (-1 / len(factors)))
        ),
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    shown, n = out.factores, [score.n for score in out.modelos]
    surprise = {"": [factor.sorpresa for factor in shown]}
    curves = [
        Line(T("training"), n, [score.entrenamiento for score in out.modelos]),
        Line(T("test"), n, [score.prueba for score in out.modelos]),
    ]
    return {
        "surprise": Bars(T("surprise"), "nats", [factor.token for factor in shown], surprise),
        "orders": Plot(T("orders"), T("order"), T("perplexity"), curves, log_y=True),
    }


if __name__ == "__main__":
    main(run)
