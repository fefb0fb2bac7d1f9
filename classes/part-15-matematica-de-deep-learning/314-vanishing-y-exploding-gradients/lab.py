"""A gradient is a product of Jacobians, so it shrinks or grows exponentially with distance."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from compmath.dl import Tensor, nn, ops
from compmath.lab import (
    Array,
    Check,
    Label,
    Output,
    Params,
    Record,
    Seed,
    Texts,
    Tiny,
    Vector,
    agree,
    limit,
    main,
    require,
)
from compmath.lab.figures import Figure, Line, Plot
from compmath.tasks.curves import marks

from . import idea
from .experiment import Recurrence, orthogonal, recurrence, stack

T = Texts(__file__)
Norm = Annotated[float, Field(ge=0.01, le=4)]


class Inputs(Params):
    capas: int = Field(default=20, ge=1, le=200)
    ganancia: float = Field(default=1.0, ge=0.01, le=20)
    normas: list[Norm] = Field(default=[0.5, 1.0, 1.5], min_length=1, max_length=6)
    pasos: int = Field(default=50, ge=1, le=500)
    entrada: float = Field(default=2.0, ge=0.01, le=10)
    truncado: int = Field(default=5, ge=1, le=500)
    gradiente: Vector = [12, -4, 3]
    umbral: float = Field(default=2.0, ge=0.01, le=1e6)
    ancho: int = Field(default=32, ge=2, le=320)
    semilla: Seed = 0

    def constraints(self) -> None:
        require(math.hypot(*self.gradiente) > 1e-100, T("zero"))
        limit("pasos × ancho²", self.pasos * self.ancho**2, 10_000_000)
        limit("capas × ancho²", self.capas * self.ancho**2, 10_000_000)


class Depth(Record):
    capas: int
    cota: Tiny
    sigmoide: Tiny
    relu: Tiny


class Clipped(Record):
    por: Label
    gradiente: list[float]
    norma: float
    coseno: float


class Results(Output):
    pila: list[Depth]
    recurrencia: list[Recurrence]
    recorte: list[Clipped]
    respeta_las_cotas: Check
    producto_coincide: Check
    truncado_coincide: Check
    recorte_coincide: Check


def clipped(how: str, g: Array, original: Array) -> Clipped:
    norm = math.hypot(*g)
    cosine = float(g @ original) / (norm * math.hypot(*original))
    return Clipped(por=how, gradiente=g.tolist(), norma=norm, coseno=cosine)


def run(p: Inputs) -> Results:
    rng = np.random.RandomState(p.semilla)
    q, (x, v) = orthogonal(p.ancho, rng), rng.randn(2, p.ancho)
    v /= np.linalg.norm(v)
    inputs = p.entrada * rng.randn(p.pasos, p.ancho)
    trials = [recurrence(norm, q, inputs, v, min(p.truncado, p.pasos)) for norm in p.normas]
    rows, same_product, same_truncation = zip(*trials, strict=True)

    weights = [p.ganancia * orthogonal(p.ancho, rng) for _ in range(p.capas)]
    sigmoid, relu = stack(ops.sigmoid, weights, x, v), stack(ops.relu, weights, x, v)
    depths = [
        Depth(capas=n, cota=idea.bound(0.25, p.ganancia, n), sigmoide=sigmoid[n], relu=relu[n])
        for n in marks(p.capas, 4)
    ]
    bounded = [(d.sigmoide, d.cota) for d in depths]
    bounded += [(max(r.en_reposo, r.con_entrada), idea.bound(1, r.norma, p.pasos)) for r in rows]

    g = np.array(p.gradiente, dtype=float)
    by_norm = idea.clip(g, p.umbral)
    holder = Tensor(g)
    holder.grad = g.copy()
    nn.utils.clip_grad_norm_(holder, p.umbral)  # divides by ‖g‖ + 1e-6, as PyTorch does
    return Results(
        pila=depths,
        recurrencia=list(rows),
        recorte=[
            clipped("nada", g, g),
            clipped("norma", by_norm, g),
            clipped("valor", g.clip(-p.umbral, p.umbral), g),
        ],
        respeta_las_cotas=all(size <= bound * (1 + 1e-9) + 1e-300 for size, bound in bounded),
        producto_coincide=all(same_product),
        truncado_coincide=all(same_truncation),
        recorte_coincide=agree(by_norm, holder.grad, 2e-6),
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    layers, steps = [0] + [d.capas for d in out.pila], [0, *marks(p.pasos, 10)]
    depth = [
        Line("ReLU", layers, [1] + [d.relu for d in out.pila]),
        Line(T("sigmoid"), layers, [1] + [d.sigmoide for d in out.pila]),
        Line(T("bound"), layers, [1] + [d.cota for d in out.pila], dashed=True),
    ]
    resting = [Line(f"‖W‖ = {r.norma:g}", steps, [1, *r.curva_en_reposo]) for r in out.recurrencia]
    driven = [Line(f"‖W‖ = {r.norma:g}", steps, [1, *r.curva_con_entrada]) for r in out.recurrencia]
    return {
        "stack": Plot(T("stack"), T("layers"), T("norm"), depth, log_y=True),
        "resting": Plot(T("resting"), T("steps"), T("jacobian"), resting, log_y=True),
        "driven": Plot(T("driven"), T("steps"), T("jacobian"), driven, log_y=True),
    }


if __name__ == "__main__":
    main(run)
