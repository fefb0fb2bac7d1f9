"""Data parallelism: each device differentiates its own rows, and a ring adds the gradients up."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from compmath.dl import nn
from compmath.lab import (
    Check,
    Matrix,
    Output,
    Params,
    Record,
    Seed,
    Texts,
    agree,
    limit,
    main,
    require,
)
from compmath.lab.figures import Bars, Figure, Line, Plot

from . import idea
from .experiment import error, gradients, network
from .ring_figure import ring_figure

T = Texts(__file__)
BYTES = 4  # a gradient travels as float32


class Inputs(Params):
    vectores: Matrix = [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]]
    fragmentos: list[Annotated[int, Field(ge=1, le=1024)]] = Field(
        default=[12, 10, 6, 4], min_length=1, max_length=64
    )
    ancho: int = Field(default=16, ge=2, le=512)
    semilla: Seed = 0

    def constraints(self) -> None:
        require(len(self.vectores) <= 32, T("devices_limit"))
        limit(T("size"), np.size(self.vectores), 1024)


class Step(Record):
    paso: int
    fase: Literal["inicio", "sumar", "repartir"]
    dispositivos: list[list[float]]


class Results(Output):
    anillo: list[Step]
    norma_del_gradiente: float
    error_ponderando: float
    error_sin_ponderar: float
    error_con_layer_norm: float
    error_con_batch_norm: float | None
    parametros: int
    bytes_por_dispositivo: float
    bytes_de_un_servidor: int
    el_anillo_suma: Check
    igual_al_lote_completo: Check
    bytes_segun_la_formula: Check


def run(p: Inputs) -> Results:
    vectors, trace = np.array(p.vectores), []
    for step in range(2 * len(vectors) - 1):
        phase = "inicio" if step == 0 else "sumar" if step < len(vectors) else "repartir"
        held, _ = idea.all_reduce(vectors, step)
        trace.append(Step(paso=step, fase=phase, dispositivos=held.tolist()))
    total = np.tile(vectors.sum(axis=0), (len(vectors), 1))

    rows, K = p.fragmentos, len(p.fragmentos)
    local, whole = gradients(network(p.ancho, p.semilla), rows, p.semilla)
    held, sent = idea.all_reduce(idea.weighted(local, rows))

    def error_with(norm: type[nn.LayerNorm | nn.BatchNorm1d]) -> float:
        return error(*gradients(network(p.ancho, p.semilla, norm), rows, p.semilla), rows)

    return Results(
        anillo=trace,
        norma_del_gradiente=float(np.linalg.norm(whole)),
        error_ponderando=error(local, whole, rows),
        error_sin_ponderar=error(local, whole, [1] * K),
        error_con_layer_norm=error_with(nn.LayerNorm),
        error_con_batch_norm=error_with(nn.BatchNorm1d) if min(rows) > 1 else None,
        parametros=whole.size,
        bytes_por_dispositivo=BYTES * sent / K,
        bytes_de_un_servidor=BYTES * whole.size * (K - 1),
        el_anillo_suma=agree(trace[-1].dispositivos, total, scale=abs(vectors).sum()),
        igual_al_lote_completo=agree(held, np.tile(whole, (K, 1))),
        bytes_segun_la_formula=agree(sent / K, idea.traffic(K, whole.size)),
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    k = [2, 3, 4, 6, 8, 12, 16]
    traffic = [
        Line(T("by_ring"), k, [idea.traffic(n, 1) for n in k]),
        Line(T("by_server"), k, [n - 1 for n in k], dashed=True),
    ]
    errors = {
        T("weighted"): out.error_ponderando,
        T("unweighted"): out.error_sin_ponderar,
        T("layer_norm"): out.error_con_layer_norm,
        T("batch_norm"): out.error_con_batch_norm,
    }
    known = {name: value for name, value in errors.items() if value is not None}
    held = np.array([step.dispositivos for step in out.anillo])
    return {
        "steps": ring_figure(held, [step.fase for step in out.anillo]),
        "errors": Bars(T("errors"), T("error"), list(known), {T("error"): list(known.values())}),
        "traffic": Plot(T("traffic"), T("devices"), T("sent"), traffic),
    }


if __name__ == "__main__":
    main(run)
