"""The same blocks F stacked as h ← F(h) and as h ← h + F(h): their gradients and their training."""

from typing import Annotated

import numpy as np
from pydantic import Field

from compmath import data, dl
from compmath.dl import models, nn
from compmath.lab import (
    Array,
    Check,
    Output,
    Params,
    Plotted,
    Record,
    Seed,
    Texts,
    Tiny,
    Verbatim,
    agree,
    limit,
    main,
)
from compmath.lab.figures import Figure, HLine, Line, Plot

from . import idea, resnets
from .stack import Stack

T = Texts(__file__)
EXAMPLES = 200


class Inputs(Params):
    bloques: list[Annotated[int, Field(ge=1, le=200)]] = Field(
        default=[1, 4, 8, 16], min_length=1, max_length=8
    )
    ancho: int = Field(default=32, ge=2, le=320)
    ganancia: float = Field(default=2.0, ge=0, le=4)
    pasos: int = Field(default=60, ge=1, le=5000)
    tasa: float = Field(default=0.05, gt=0, le=1)
    semilla: Seed = 0

    def constraints(self) -> None:
        work = (self.pasos + 10) * sum(b + 1 for b in self.bloques) * (self.ancho + 40) ** 2
        limit(T("work"), work, 300_000_000)
        limit(T("size"), max(self.bloques) * self.ancho**2, 10**7)


class Pair(Record):
    bloques: int
    plana: Tiny
    residual: Tiny


class Results(Output):
    gradiente: list[Pair]
    gradiente_previsto: list[Pair]
    perdida: list[Pair]
    la_plana_se_degrada: bool
    gana_la_residual: bool
    caminos: Plotted[list[Tiny]]
    ramas_tipicas: int
    parametros: dict[Verbatim, int]
    los_caminos_suman_el_gradiente: Check
    cuenta_de_parametros: Check


def experiment(p: Inputs, N: int, skip: bool, x: Array, y: Array) -> tuple[float, float, float]:
    """The gradient's factor at the start, measured and predicted; and the loss after training."""
    with dl.reproducible(p.semilla) as rng:
        net, upstream = Stack(p.ancho, p.ganancia, N, skip), rng.randn(len(x), p.ancho)
    arrives = idea.backward(upstream, *net.by_hand(x), skip)
    factor = float(np.linalg.norm(arrives) / np.linalg.norm(upstream))
    return factor, idea.growth(p.ganancia, N, skip), net.trained_loss(x, y, p.tasa, p.pasos)


def run(p: Inputs) -> Results:
    digits, depths = data.digits(), sorted(set(p.bloques))
    x, y = digits.x_train[:EXAMPLES].reshape(EXAMPLES, 64), digits.y_train[:EXAMPLES]
    x = (x - x.mean(axis=0)) / x.std()
    tables = measured, predicted, losses = [], [], []
    for N in depths:
        arms = (experiment(p, N, skip, x, y) for skip in (False, True))
        for table, plain, residual in zip(tables, *arms, strict=True):
            table.append(Pair(bloques=N, plana=plain, residual=residual))

    with dl.reproducible(p.semilla) as rng:
        net, upstream = Stack(p.ancho, p.ganancia, depths[-1], skip=True), rng.randn(8, p.ancho)
    paths, gradient = idea.paths(upstream, *net.by_hand(x[:8])), net.by_autograd(x[:8], upstream)
    sizes = np.linalg.norm(paths, axis=(1, 2))
    counts = {name: resnets.parameters(*shape) for name, shape in resnets.RESNETS.items()}
    with nn.init.skipped():
        built = [models.resnet18().count_parameters(), models.resnet50().count_parameters()]
    return Results(
        gradiente=measured,
        gradiente_previsto=predicted,
        perdida=losses,
        la_plana_se_degrada=losses[-1].plana > losses[0].plana,
        gana_la_residual=losses[-1].residual < losses[-1].plana,
        caminos=(sizes / sizes[0]).tolist(),
        ramas_tipicas=int(sizes.argmax()),
        parametros=counts,
        los_caminos_suman_el_gradiente=agree(paths.sum(axis=0), gradient, scale=sizes.sum()),
        cuenta_de_parametros=built == [counts["ResNet-18"], counts["ResNet-50"]],
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    def lines(pairs: list[Pair], plain: str, residual: str, dashed: bool = False) -> list[Line]:
        depths = [pair.bloques for pair in pairs]
        return [
            Line(T(plain), depths, [pair.plana for pair in pairs], dashed),
            Line(T(residual), depths, [pair.residual for pair in pairs], dashed),
        ]

    factors = lines(out.gradiente, "plain", "residual")
    factors += lines(out.gradiente_previsto, "plain_formula", "residual_formula", dashed=True)
    losses = [*lines(out.perdida, "plain", "residual"), HLine(T("chance"), np.log(10))]
    k, formula = range(len(out.caminos)), idea.path_sizes(p.ganancia, max(p.bloques))
    paths = [Line(T("measured"), k, out.caminos), Line(T("formula"), k, formula, dashed=True)]
    return {
        "gradient": Plot(T("gradient"), T("blocks"), T("factor"), factors, log_y=True),
        "losses": Plot(T("losses"), T("blocks"), T("entropy"), losses),
        "paths": Plot(T("paths", n=max(p.bloques)), T("branches"), T("norm"), paths),
    }


if __name__ == "__main__":
    main(run)
