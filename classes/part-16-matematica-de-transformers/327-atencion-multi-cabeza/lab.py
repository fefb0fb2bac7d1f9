"""Several narrow attentions side by side: the same parameters, and more places to look at once."""

from typing import Annotated

import numpy as np
from pydantic import Field

from compmath import dl
from compmath.dl import nn
from compmath.lab import (
    Check,
    Label,
    Output,
    Params,
    Plotted,
    Seed,
    Texts,
    Verbatim,
    agree,
    main,
    require,
)
from compmath.lab.figures import Bars, Figure, Gallery

from . import idea, ring

T = Texts(__file__)

TASK_HEADS = (1, 2, 3, 4)


class Inputs(Params):
    ancho: int = Field(default=512, ge=1, le=5120)
    cabezas: int = Field(default=8, ge=1, le=256)
    saltos: list[Annotated[int, Field(ge=-5, le=5)]] = Field(
        default=[-1, 1], min_length=1, max_length=6
    )
    pasos: int = Field(default=200, ge=1, le=3000)
    semilla: Seed = 0

    def constraints(self) -> None:
        require(self.ancho % self.cabezas == 0, T("split", d=self.ancho, h=self.cabezas))


class Results(Output):
    d_k: int
    formas: dict[Label, Verbatim]
    parametros: int
    tarea: list[ring.Trial]
    mejor: int
    mapas: Plotted[list[list[list[float]]]]
    por_cabeza_igual_que_en_lote: Check
    concatenar_es_sumar: Check
    mismos_parametros: Check


def run(p: Inputs) -> Results:
    with dl.reproducible(p.semilla) as rng:
        layer = nn.MultiheadAttention(p.ancho, p.cabezas, bias=False)
        X = rng.randn(ring.TOKENS, p.ancho)
    Wq, Wk, Wv = np.hsplit(layer.in_proj_weight.data.T, 3)  # the library stores transposes
    Wo = layer.out_proj.weight.data.T
    heads = idea.heads(X, Wq, Wk, Wv, p.cabezas)
    output = idea.concatenated(heads, Wo)

    at_once = idea.multi_head(X, Wq, Wk, Wv, Wo, p.cabezas)
    batched, weights = layer(X, X, X, average_attn_weights=False)
    stages = {"entrada": X, "pesos": weights.data, "cabezas": np.array(heads), "salida": output}
    trials, maps = zip(
        *(ring.trial(h, p.saltos, p.pasos, p.semilla) for h in TASK_HEADS), strict=True
    )
    lowest = min(t.error for t in trials)
    best = next(i for i, t in enumerate(trials) if t.error <= lowest + 0.01)
    return Results(
        d_k=heads[0].shape[1],
        formas={name: " × ".join(map(str, array.shape)) for name, array in stages.items()},
        parametros=layer.count_parameters(),
        tarea=list(trials),
        mejor=trials[best].cabezas,
        mapas=maps[best].tolist(),
        por_cabeza_igual_que_en_lote=agree(output, at_once) and agree(output, batched.data),
        concatenar_es_sumar=agree(output, np.sum(idea.contributions(heads, Wo), axis=0)),
        mismos_parametros=layer.count_parameters() == 4 * p.ancho**2
        and all(t.parametros == 4 * ring.WIDTH**2 for t in trials),
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    labels, errors = [f"h = {t.cabezas}" for t in out.tarea], [t.error for t in out.tarea]
    maps = {T("head", i=i): weights for i, weights in enumerate(out.mapas, 1)}
    places = [str(t) for t in range(1, ring.TOKENS + 1)]
    return {
        "errors": Bars(T("errors"), T("error"), labels, {"": errors}),
        "maps": Gallery(T("maps"), maps, x=T("key"), y=T("query"), columns=places, rows=places),
    }


if __name__ == "__main__":
    main(run)
