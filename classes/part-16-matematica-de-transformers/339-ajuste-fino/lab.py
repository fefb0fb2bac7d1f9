"""A new head on a pre-trained encoder, against random weights and against memorising the labels."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from compmath import dl
from compmath.dl.models import BERT
from compmath.lab import Check, Output, Params, Record, Seed, Texts, main
from compmath.lab.figures import Figure, HLine, Line, Plot
from compmath.tasks import small_transformers as small
from compmath.tasks.masked_words import grammar_tokenizer

from . import experiment, idea
from .experiment import Tagger, masked_test

T = Texts(__file__)


class Inputs(Params):
    tarea: Literal["funcion", "tema"] = "funcion"
    etiquetas: list[Annotated[int, Field(ge=1, le=640)]] = Field(
        default=[1, 2, 4, 16, 64], min_length=1, max_length=8
    )
    preentrenamiento: int = Field(default=300, ge=1, le=4000)
    pasos: int = Field(default=25, ge=1, le=300)
    tasa: small.Rate = 0.005
    de_golpe: bool = False
    semilla: Seed = 0


class Trial(Record):
    etiquetas: int
    desde_cero: float
    solo_cabeza: float
    ajuste_fino: float
    mlm_despues: float
    memorizar: float


class AtOnce(Record):
    etiquetas: int
    desde_cero: float
    preentrenado: float
    mlm_despues: float


class Results(Output):
    aciertos: list[Trial]
    de_golpe: list[AtOnce] | None
    mayoritaria: float
    mlm_antes: float
    preentrenar_ayuda: bool
    parametros_de_la_cabeza: int
    congelar_no_mueve_nada: Check
    gradiente_de_la_cabeza: Check


def run(p: Inputs) -> Results:
    tokenizer = grammar_tokenizer()
    pool, test = experiment.sentences(p.tarea, tokenizer, p.semilla)
    v, classes, (test_words, truth) = tokenizer.vocab_size, pool.tags.max() + 1, test.labelled()
    untrained, bert = experiment.encoders(pool.ids, v, p.preentrenamiento, p.semilla)
    trials, at_once, frozen, gradients = [], [], [], []

    def in_two_stages(encoder: BERT, n: int) -> tuple[float, Tagger]:
        with dl.reproducible(p.semilla):
            model = Tagger(encoder, classes)
            train = model.trainer(pool.first(n))
            idea.head_only(model.encoder, train, p.pasos)
            frozen.append(experiment.same_weights(encoder, model.encoder))
            halfway = model.accuracy(*test)
            idea.everything(model.encoder, train, p.pasos, p.tasa)
        gradients.append(experiment.gradients_agree(model, test.first(8)))
        return halfway, model

    def in_one(encoder: BERT, n: int) -> Tagger:
        with dl.reproducible(p.semilla):
            model = Tagger(encoder, classes)
            idea.everything(model.encoder, model.trainer(pool.first(n)), 2 * p.pasos, p.tasa)
        return model

    for n in sorted(set(p.etiquetas)):
        (_, scratch), (head_only, tuned) = in_two_stages(untrained, n), in_two_stages(bert, n)
        remembered = idea.memorise(*pool.first(n).labelled(), v)
        trial = Trial(
            etiquetas=n,
            desde_cero=scratch.accuracy(*test),
            solo_cabeza=head_only,
            ajuste_fino=tuned.accuracy(*test),
            mlm_despues=masked_test(tuned.encoder, test),
            memorizar=np.mean(remembered[test_words] == truth),
        )
        trials.append(trial)
        if p.de_golpe:
            scratch, tuned = in_one(untrained, n), in_one(bert, n)
            a, b = scratch.accuracy(*test), tuned.accuracy(*test)
            mlm = masked_test(tuned.encoder, test)
            at_once.append(AtOnce(etiquetas=n, desde_cero=a, preentrenado=b, mlm_despues=mlm))
    return Results(
        aciertos=trials,
        de_golpe=at_once or None,
        mayoritaria=np.bincount(truth).max() / len(truth),
        mlm_antes=masked_test(bert, test),
        preentrenar_ayuda=trials[0].ajuste_fino >= trials[0].desde_cero + 0.1,
        parametros_de_la_cabeza=Tagger(bert, classes).head.count_parameters(),
        congelar_no_mueve_nada=all(frozen),
        gradiente_de_la_cabeza=all(gradients),
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    n = [t.etiquetas for t in out.aciertos]
    series = [
        Line(T("tuned"), n, [t.ajuste_fino for t in out.aciertos]),
        Line(T("head"), n, [t.solo_cabeza for t in out.aciertos], dashed=True),
        Line(T("scratch"), n, [t.desde_cero for t in out.aciertos]),
        Line(T("memorised"), n, [t.memorizar for t in out.aciertos], dashed=True),
        HLine(T("commonest"), out.mayoritaria),
    ]
    return {"labels": Plot(T("title"), T("labelled"), T("accuracy"), series, log_x=True)}


if __name__ == "__main__":
    main(run)
