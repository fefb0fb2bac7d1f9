"""A mixture with and without the balancing loss, against dense layers of its cost and its size."""

import numpy as np
from pydantic import Field

from compmath.lab import (
    Check,
    Label,
    Output,
    Params,
    Plotted,
    Record,
    Seed,
    Texts,
    agree,
    limit,
    main,
    require,
)
from compmath.lab.figures import Bars, Figure, Gallery

from . import idea
from .training import RATES, D, Tokens, Weights, draw, error, initial, router_slopes, train

T = Texts(__file__)


class Inputs(Params):
    expertos: int = Field(default=8, ge=2, le=80)
    k: int = Field(default=1, ge=1, le=80)
    ancho: int = Field(default=16, ge=1, le=160)
    alfa: float = Field(default=0.1, ge=0, le=100)
    temas: int = Field(default=8, ge=1, le=80)
    pasos: int = Field(default=250, ge=1, le=3000)
    semilla: Seed = 0

    def constraints(self) -> None:
        require(self.k <= self.expertos, T("too_many", k=self.k, n=self.expertos))
        limit("expertos × ancho × pasos", self.expertos * self.ancho * self.pasos, 1_000_000)
        limit("expertos × ancho", self.expertos * self.ancho, 4096)


class Layer(Record):
    capa: Label
    parametros: int
    activos: int
    mejor_eta: float
    error: float


class Routing(Record):
    capa: Label
    efectivos: float
    mayor_carga: float
    sin_tokens: int
    equilibrio: float
    cargas: Plotted[list[float]]
    por_tema: Plotted[list[list[float]]]


class Results(Output):
    capas: list[Layer]
    reparto: list[Routing]
    dispersa_es_la_densa: Check
    gradiente_del_enrutador_coincide: Check


def routing(p: Inputs, name: str, weights: Weights, tokens: Tokens) -> Routing:
    chances, m = idea.route(tokens.x, weights[0], p.k)
    f = idea.load(m)
    return Routing(
        capa=name,
        efectivos=1 / float(f @ f),
        mayor_carga=f.max(),
        sin_tokens=int((f == 0).sum()),
        equilibrio=idea.balance(chances, m),
        cargas=f.tolist(),
        por_tema=[m[tokens.topic == c].mean(axis=0).tolist() for c in range(p.temas)],
    )


def run(p: Inputs) -> Results:
    held_out, *batches = draw(p.temas, p.pasos, np.random.RandomState(p.semilla))
    arms = {  # E, h, k and α. A dense layer is one expert, whose gate is always 1
        "densa estrecha": (1, p.k * p.ancho, 1, 0),
        "densa ancha": (1, p.expertos * p.ancho, 1, 0),
        "sin equilibrar": (p.expertos, p.ancho, p.k, 0),
        "equilibrada": (p.expertos, p.ancho, p.k, p.alfa),
    }
    layers, trained = [], {}
    for name, (E, h, k, alpha) in arms.items():
        tried = [train(initial(E, h, p.semilla), k, alpha, eta, batches) for eta in RATES]
        errors = [error(weights, k, held_out) for weights in tried]
        best = int(np.argmin(errors))
        stored, used = idea.parameters(D, h, E, k) if E > 1 else (2 * D * h, 2 * D * h)
        layers.append(
            Layer(
                capa=name,
                parametros=stored,
                activos=used,
                mejor_eta=RATES[best],
                error=errors[best],
            )
        )
        trained[name] = tried[best]

    start = initial(p.expertos, p.ancho, p.semilla)
    routers = {"al empezar": start} | dict(list(trained.items())[2:])
    R, W1, W2 = trained["equilibrada"]
    given = held_out.x, *idea.route(held_out.x, R, p.k), W1, W2
    return Results(
        capas=layers,
        reparto=[routing(p, name, weights, held_out) for name, weights in routers.items()],
        dispersa_es_la_densa=agree(idea.sparse(*given), idea.dense(*given)),
        gradiente_del_enrutador_coincide=agree(*router_slopes(start, p.k, p.alfa, held_out), 1e-6),
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    experts, topics = ([str(i + 1) for i in range(n)] for n in (p.expertos, p.temas))
    loads = {T.value(row.capa): row.cargas for row in out.reparto[1:]}
    maps = {T.value(row.capa): row.por_tema for row in out.reparto}
    return {
        "loads": Bars(T("loads"), T("share"), [f"{T('expert')} {e}" for e in experts], loads),
        "topics": Gallery(
            T("topics"), maps, x=T("expert"), y=T("topic"), columns=experts, rows=topics
        ),
    }


if __name__ == "__main__":
    main(run)
