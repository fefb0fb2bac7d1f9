"""A model of two weights: its gradient, the noise of a mini-batch, and where descent ends."""

from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field

from compmath.lab import Check, Output, Params, Plotted, Record, Seed, Texts, agree, main, require
from compmath.lab.figures import Figure, Line, Plot, Points, Surface, VLine

from . import idea
from .descents import Descent, descent

T = Texts(__file__)
Value = Annotated[float, Field(ge=-100, le=100)]
DEGREES = np.arange(360)
DIRECTIONS = np.array([np.cos(np.radians(DEGREES)), np.sin(np.radians(DEGREES))]).T


class Inputs(Params):
    x: list[Value] = Field(default=[-2, -1, 1, 2], min_length=1, max_length=40)
    y: list[Value] = Field(default=[-3, 0, 2, 1], min_length=1, max_length=40)
    inicio: list[Value] = Field(default=[3, 1], min_length=2, max_length=2)
    eta: float = Field(default=0.02, ge=1e-6, le=10)
    lote: int = Field(default=1, ge=1, le=256)
    pasos: int = Field(default=2000, ge=1, le=50_000)
    semilla: Seed = 0

    def constraints(self) -> None:
        require(len(self.x) == len(self.y), T("lengths", x=len(self.x), y=len(self.y)))


class Difference(Record):
    eps: float
    hacia_adelante: list[float]
    centrada: list[float]


class Noise(Record):
    B: int
    lotes: int
    media: list[float]
    varianza: float


class Results(Output):
    perdida: float
    gradiente: list[float]
    diferencias: list[Difference]
    norma: float
    mejor_angulo: int
    mejor_pendiente: float
    hessiana: list[list[float]]
    minilotes: list[Noise]
    descensos: list[Descent]
    pendientes: Plotted[list[float]]
    pendiente_es_gradiente_por_direccion: Check
    hessiana_coincide: Check
    minilote_es_insesgado: Check
    varianza_cae_como_1_entre_B: Check


def run(p: Inputs) -> Results:
    theta, x, y, n = np.array(p.inicio), np.array(p.x), np.array(p.y), len(p.x)
    L, grad = partial(idea.loss, x=x, y=y), partial(idea.gradient, x=x, y=y)
    g, H, axes = grad(theta), idea.hessian(theta, x, y), np.eye(2)
    slopes = np.array([idea.slope(L, theta, u) for u in DIRECTIONS])
    size = ((abs(x) * np.prod(1 + abs(theta)) + abs(y)) ** 2).mean()  # of the terms that cancel
    every = {B: idea.every_batch_gradient(theta, x, y, B) for B in (1, 2, 3, 4)}
    noise = [
        Noise(B=B, lotes=len(gs), media=gs.mean(axis=0).tolist(), varianza=gs.var(axis=0).sum())
        for B, gs in every.items()
    ]
    spread = idea.example_gradients(theta, x, y).var(axis=0).sum()
    drawn = np.random.RandomState(p.semilla).randint(n, size=(p.pasos, p.lote))
    return Results(
        perdida=L(theta),
        gradiente=g.tolist(),
        diferencias=[
            Difference(
                eps=eps,
                hacia_adelante=[float(L(theta + eps * u) - L(theta)) / eps for u in axes],
                centrada=[float(idea.slope(L, theta, u, eps)) for u in axes],
            )
            for eps in (1.0, 0.1, 0.01)
        ],
        norma=float(np.linalg.norm(g)),
        mejor_angulo=int(slopes.argmin()),
        mejor_pendiente=slopes.min(),
        hessiana=H.tolist(),
        minilotes=noise,
        descensos=[
            descent("completo", theta, x, y, p.eta, np.tile(np.arange(n), (p.pasos, 1))),
            descent("minilote", theta, x, y, p.eta, drawn),
        ],
        pendientes=slopes[::5].tolist(),
        pendiente_es_gradiente_por_direccion=agree(slopes, DIRECTIONS @ g, 1e-8, scale=size),
        hessiana_coincide=agree(H, [idea.slope(grad, theta, u) for u in axes], 1e-8, scale=size),
        minilote_es_insesgado=all(agree(row.media, g, scale=size) for row in noise),
        varianza_cae_como_1_entre_B=agree(
            [row.varianza * row.B for row in noise], spread, scale=size**2
        ),
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    slopes = [Line(T("measured"), DEGREES[::5], out.pendientes)]
    against = np.degrees(np.arctan2(-out.gradiente[1], -out.gradiente[0])) % 360
    paths = [np.array(row.camino) for row in out.descensos]
    low, high = np.hstack(paths).min(axis=1) - 0.3, np.hstack(paths).max(axis=1) + 0.3
    (a, b), (across, up) = np.linspace(low, high, 41).T, zip(low, high, strict=True)
    ground = Surface(np.outer(b, a), across, up, "contours")  # L depends only on a·b
    with np.errstate(all="ignore"):
        best_b = np.dot(p.x, p.y) / np.dot(p.x, p.x) / a
    walks = [
        Line(T.value("completo"), *paths[0]),
        Points(T.value("minilote"), *paths[1]),
        Line(
            T("minima"), a, np.where((low[1] < best_b) & (best_b < high[1]), best_b, np.nan), True
        ),
    ]
    return {
        "slopes": Plot(T("slopes"), T("angle"), T("slope"), [*slopes, VLine("−∇L", against)]),
        "valley": Plot(T("valley"), "a", "b", walks, x_span=across, y_span=up, surface=ground),
    }


if __name__ == "__main__":
    main(run)
