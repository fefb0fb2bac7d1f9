"""A model too large for one device: split its layers (a pipeline) or split its matrices."""

from typing import Literal

import numpy as np
from pydantic import Field

from compmath.lab import Check, Output, Params, Record, Seed, Texts, agree, limit, main
from compmath.lab.figures import Figure, Heatmap, Line, Plot, Points

from . import idea, routes

T = Texts(__file__)
BYTES_PER_PARAMETER = 16  # weight, gradient and Adam's state, as in class 348


class Inputs(Params):
    etapas: int = Field(default=4, ge=1, le=64)
    microlotes: int = Field(default=6, ge=1, le=512)
    orden: Literal["gpipe", "1f1b"] = "gpipe"
    lentitud: int = Field(default=1, ge=1, le=10)
    parametros: float = Field(default=7e9, ge=1, le=1e15)
    semilla: Seed = 0

    def constraints(self) -> None:
        limit("etapas × microlotes", self.etapas * self.microlotes, 2048)


class Stage(Record):
    etapa: int
    ocupada: int
    microlotes_guardados: int


class Results(Output):
    duracion: int
    burbuja: float
    aceleracion: float
    por_etapa: list[Stage]
    norma_del_gradiente: float
    gb_con_replicas: float
    gb_repartiendo: float
    pipeline_da_el_mismo_gradiente: Check
    matrices_dan_el_mismo_gradiente: Check
    duracion_segun_la_formula: Check


def schedule(p: Inputs) -> list[idea.Task]:
    return idea.schedule([1] * (p.etapas - 1) + [p.lentitud], p.microlotes, p.orden == "1f1b")


def run(p: Inputs) -> Results:
    K, tasks = p.etapas, schedule(p)
    blocks, x, y = routes.problem(K, p.microlotes, p.semilla)
    undivided = routes.undivided(blocks, x, y)
    by_layers, peak = routes.by_stages(blocks, x, y, tasks)
    duration = max(task.end for task in tasks)
    busy = [sum(t.end - t.start for t in tasks if t.stage == stage) for stage in range(K)]
    gigabytes = BYTES_PER_PARAMETER * p.parametros / 1e9
    return Results(
        duracion=duration,
        burbuja=1 - sum(busy) / (K * duration),
        aceleracion=sum(busy) / duration,
        por_etapa=[
            Stage(etapa=s + 1, ocupada=busy[s], microlotes_guardados=peak[s]) for s in range(K)
        ],
        norma_del_gradiente=float(np.linalg.norm(undivided)),
        gb_con_replicas=gigabytes,
        gb_repartiendo=gigabytes / K,
        pipeline_da_el_mismo_gradiente=agree(by_layers, undivided),
        matrices_dan_el_mismo_gradiente=agree(routes.by_matrices(blocks, x, y, K), undivided),
        duracion_segun_la_formula=duration == 3 * (K - 1 + p.microlotes * p.lentitud),
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    shade = np.full((p.etapas, out.duracion), np.nan)
    text = np.full(shade.shape, "", dtype=object)
    for start, end, stage, m, backward in schedule(p):
        shade[stage, start:end], text[stage, start:end] = backward, str(m + 1)
    m = np.geomspace(1, max(64, p.microlotes), 40)
    series = [
        Line(T("equal"), m, [idea.bubble(p.etapas, M) for M in m]),
        Points(T("this"), [p.microlotes], [out.burbuja]),
    ]
    stages = [str(stage.etapa) for stage in out.por_etapa]
    kinds, cells = [T("forwards"), T("backwards")], text.tolist()
    return {
        "schedule": Heatmap(
            T("schedule"), T("time"), T("stage"), shade, rows=stages, text=cells, kinds=kinds
        ),
        "bubble": Plot(T("shrinks"), T("batches"), T("bubble"), series, log_x=True),
    }


if __name__ == "__main__":
    main(run)
