"""Why a GPT prefers one word: its residual stream, the lens, patching and Shapley values."""

from typing import Literal

import numpy as np
from pydantic import Field

from compmath import dl
from compmath.dl import models
from compmath.lab import (
    Check,
    Label,
    Output,
    Params,
    Plotted,
    Record,
    Seed,
    Texts,
    Verbatim,
    agree,
    limit,
    main,
    require,
)
from compmath.lab.figures import Bars, Figure, Heatmap
from compmath.tasks import language_models as lm
from compmath.tasks import small_transformers as small
from compmath.tasks.attention_maps import cell_texts

from . import agreement, idea, question
from .probe import Probe

T = Texts(__file__)


class Inputs(Params):
    texto: question.Words | None = None
    contraste: question.Words | None = None
    respuesta: question.Words | None = None
    rival: question.Words | None = None
    ausente: Literal["contraste", "media"] = "contraste"
    modelo: small.ModelName | None = None
    capas: int = Field(default=2, ge=1, le=20)
    pasos: int = Field(default=200, ge=1, le=2000)
    semilla: Seed = 0

    def constraints(self) -> None:
        small.refuse_with(self, "modelo", "capas", "pasos")
        limit("capas × pasos", self.capas * self.pasos, 8000)


class Write(Record):
    parte: Label
    aporte: float
    lente: float


class Player(Record):
    token: Verbatim
    solo: float
    al_quitarlo: float
    shapley: float


class Results(Output):
    pregunta: question.Question
    diferencia: float
    diferencia_en_el_contraste: float
    flujo: list[Write]
    sesgo_final: float
    tokens: Plotted[list[Verbatim]]
    parches: Plotted[list[list[float]]]
    sin_nadie: float
    jugadores: list[Player]
    los_aportes_suman: Check
    la_lente_acaba_en_la_salida: Check
    el_ultimo_parche_lo_recupera: Check
    shapley_suma: Check


def explain(p: Inputs, gpt: models.GPT, q: question.Question, read: question.Read) -> Results:
    probe = Probe(gpt, read.answer, read.rival)
    clean, contrast = probe.trace(read.clean), probe.trace(read.contrast)
    tolerance = 1e-3 if clean.parts.dtype == np.float32 else 1e-8
    require(abs(clean.D - contrast.D) > 10 * tolerance, T("no_effect"))

    parts = clean.parts.astype(float)
    parts = parts if gpt.config.rms_norm else idea.centred(parts)
    shares = idea.contributions(parts, probe.u, probe.eps)
    lens = idea.lens(parts, probe.u, probe.eps) + probe.b
    blocks = range(1, gpt.config.num_layers + 1)
    names = ["embedding", *(f"{kind} {n}" for n in blocks for kind in ("atención", "FFN"))]
    patches = probe.patch(clean, contrast)

    first, n = clean.states[0], len(read.players)
    absent = contrast.states[0] if p.ausente == "contraste" else probe.blanked(read.clean, first)
    v = probe.game(first, absent, read.players)
    phi = idea.shapley_values(v, n)
    return Results(
        pregunta=q,
        diferencia=clean.D,
        diferencia_en_el_contraste=contrast.D,
        flujo=[
            Write(parte=a, aporte=b, lente=c) for a, b, c in zip(names, shares, lens, strict=True)
        ],
        sesgo_final=probe.b,
        tokens=read.tokens,
        parches=idea.recovered(patches, clean.D, contrast.D).tolist(),
        sin_nadie=v[0],
        jugadores=[
            Player(
                token=read.tokens[t],
                solo=v[2**i] - v[0],
                al_quitarlo=v[-1] - v[-1 - 2**i],
                shapley=phi[i],
            )
            for i, t in enumerate(read.players)
        ],
        los_aportes_suman=agree(shares.sum() + probe.b, clean.D, tolerance),
        la_lente_acaba_en_la_salida=agree(lens[-1], clean.D, tolerance),
        el_ultimo_parche_lo_recupera=agree(patches[-1, -1], clean.D, tolerance),
        shapley_suma=agree(v[0] + phi.sum(), clean.D, tolerance),
    )


def run(p: Inputs) -> Results:
    q = question.asked(p.texto, p.contraste, p.respuesta, p.rival, published=bool(p.modelo))
    source = lm.Source(p.modelo) if p.modelo else None
    if source:
        c = source.config
        require(c.norm_first and c.positions != "sinusoidal", T("other_design"))
    words = source.tokenizer if source else agreement.vocabulary()
    read = question.read(q, words, everyone_plays=p.ausente == "media")
    gpt = source.load() if source else agreement.trained(p.capas, p.pasos, p.semilla)
    with dl.evaluating(gpt):
        return explain(p, gpt, q, read)


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    parts = [T.value(w.parte) for w in out.flujo]
    stream = {T("share"): [w.aporte for w in out.flujo], T("lens"): [w.lente for w in out.flujo]}
    columns = [token.strip() or repr(token)[1:-1] for token in out.tokens]
    rows, R = [str(n) for n in range(len(out.parches))], out.parches
    return {
        "stream": Bars(T("stream"), "D", parts, stream),
        "patches": Heatmap(
            T("patches"),
            T("position"),
            T("blocks"),
            R,
            columns=columns,
            rows=rows,
            text=cell_texts(np.round(R, 2) + 0),
        ),
    }


if __name__ == "__main__":
    main(run)
