"""Attention and a feed-forward network, each with a residual and a LayerNorm, before or after."""

from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field

from compmath.dl import nn
from compmath.lab import (
    Array,
    Check,
    Label,
    Number,
    Output,
    Params,
    Seed,
    Texts,
    agree,
    limit,
    main,
)
from compmath.lab.figures import Bars, Figure, HLine, Line, Plot
from compmath.tasks.curves import stretch_means

from . import idea, stacks

T = Texts(__file__)


class Inputs(Params):
    vector: list[Number] = Field(default=[1, 2, 3, 6], min_length=1, max_length=1024)
    ancho: int = Field(default=16, ge=4, le=512, multiple_of=stacks.HEADS)
    capas: list[Annotated[int, Field(ge=1, le=120)]] = Field(
        default=[1, 4, 12], min_length=1, max_length=8
    )
    pasos: int = Field(default=80, ge=1, le=2000)
    eta: float = Field(default=0.01, gt=0, le=1)
    calentamiento: int = Field(default=0, ge=0, le=2000)
    semilla: Seed = 0

    def constraints(self) -> None:
        limit(T("work"), (self.pasos + 20) * sum(self.capas) * (self.ancho + 48) ** 2, 142_000_000)
        limit(T("memory"), sum(self.capas) * self.ancho**2, 2_000_000)


class Results(Output):
    normalizado: list[float]
    parametros: dict[Label, int]
    pilas: list[stacks.Stack]
    perdida_al_azar: float
    coincide_con_la_capa: Check
    parametros_coinciden: Check


def by_the_formulas(X: Array, layer: nn.TransformerEncoderLayer) -> Array:
    """With the weights of `layer`, which stores its matrices transposed."""
    w = layer.state_dict()
    dense = [w[f"linear{i}.{part}"].T for i in (1, 2) for part in ("weight", "bias")]
    LN1, LN2 = (
        partial(idea.layer_norm, gamma=w[f"norm{i}.weight"], beta=w[f"norm{i}.bias"])
        for i in (1, 2)
    )
    block = idea.pre_norm if layer.norm_first else idea.post_norm
    return block(
        X,
        lambda x: layer.self_attn(x, x, x)[0].data,
        lambda x: idea.feed_forward(x, *dense),
        LN1,
        LN2,
    )


def run(p: Inputs) -> Results:
    recipe = p.pasos, p.eta, p.calentamiento, p.semilla
    trained = [stacks.train(p.ancho, n, pre, *recipe) for n in p.capas for pre in (False, True)]
    results, layers = zip(*trained, strict=True)
    X = np.random.RandomState(p.semilla).randn(stacks.TOKENS, p.ancho)
    counts = {
        part: sum(w.size for name, w in layers[0].state_dict().items() if name.startswith(prefix))
        for part, prefix in (("atencion", "self_attn"), ("ffn", "linear"), ("normas", "norm"))
    }
    return Results(
        normalizado=idea.layer_norm(np.array(p.vector)).tolist(),
        parametros=counts,
        pilas=list(results),
        perdida_al_azar=np.log(stacks.SYMBOLS),
        coincide_con_la_capa=all(agree(by_the_formulas(X, f), f(X).data, 1e-7) for f in layers),
        parametros_coinciden=tuple(counts.values()) == idea.parameters(p.ancho),
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    rows = sorted(out.pilas, key=lambda s: s.capas)
    by_place = {T.value(place): [s for s in rows if s.norma == place] for place in ("post", "pre")}
    depths = [f"N = {n}" for n in sorted(p.capas)]
    final = {name: [s.perdida for s in own] for name, own in by_place.items()}
    steps = stretch_means(np.arange(1, p.pasos + 1), stacks.DRAWN)
    curves = [Line(name, steps, own[-1].curva) for name, own in by_place.items()]
    chance = HLine(T("chance"), out.perdida_al_azar)
    return {
        "depths": Bars(T("depths"), T("final"), depths, final),
        "curves": Plot(T("curves"), T("step"), T("loss"), [*curves, chance]),
    }


if __name__ == "__main__":
    main(run)
