"""An MLP against gradient-boosted trees, on the same rows of a table, as the rows grow."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from compmath import holdout
from compmath.data.preprocess import Task
from compmath.lab import Check, Label, Output, Params, Plotted, Record, Seed, Texts, Verbatim, main
from compmath.lab.figures import Bars, Figure, HLine, Line, Plot
from compmath.tasks.table_tasks import ENGLISH, MIN_ROWS, Names, lab_terms, load_source

from . import experiment

T = Texts(__file__)
GENERATED_ROWS, USUAL_ROWS = 6400, 20_000
TASKS: dict[str, Task] = {"clasificacion": "classification", "regresion": "regression"}


class Inputs(Params):
    datos: Path | None = None
    objetivo: str | None = Field(default=None, min_length=1, max_length=500)
    tarea: Literal["auto", "clasificacion", "regresion"] = "auto"
    usar: Names = []
    descartar: Names = []
    columnas: Names = []
    decimal: Literal["auto", "punto", "coma"] = "auto"
    orden_fecha: Literal["auto", "dia", "mes"] = "auto"
    particion: Literal["auto", "azar"] = "auto"
    filas: list[Annotated[int, Field(ge=MIN_ROWS, le=500_000)]] | None = Field(
        default=None, min_length=1, max_length=8
    )
    arboles: int = Field(default=60, ge=1, le=1000)
    profundidad: int = Field(default=4, ge=1, le=8)
    tasa: float = Field(default=0.2, gt=0, le=1)
    pasos: int = Field(default=500, ge=1, le=5000)
    rotar: bool = False
    semilla: Seed = 0


class Size(Record):
    filas: int
    error_boosting: float
    error_red: float
    arboles: int
    pasos: int


class Results(Output):
    avisos: Label | None
    objetivo: Verbatim
    medida: Literal["tasa de fallos", "RMSE"]
    filas_de_prueba: int
    error_base: float
    por_tamano: list[Size]
    error_boosting: float
    error_red: float
    gana_boosting: bool
    por_clase: list[experiment.PerClass] | None
    importancia: Plotted[dict[Verbatim, float]]
    corte_optimo: Check


@lab_terms()
def run(p: Inputs) -> Results:
    decimal, order, split = (ENGLISH.get(v) for v in (p.decimal, p.orden_fecha, p.particion))
    options = holdout.Options.typed(p.columnas, decimal, order, p.usar, p.descartar, split)
    size = max(GENERATED_ROWS, *(p.filas or [0]))
    source = load_source(p.datos, p.objetivo, options, size, p.semilla)
    most = min(len(source.pool), USUAL_ROWS)
    sizes = sorted(set(p.filas or [most // k for k in (64, 16, 4) if most // k >= 30] + [most]))
    compared = []
    for n in reversed(sizes):  # the largest first, so that it is refused before any training
        d = source.prepare(n, TASKS.get(p.tarea))
        if n == sizes[-1]:
            experiment.refuse_too_much(d, sizes, p.arboles, p.profundidad, p.pasos)
        read = d.rotated(p.semilla) if p.rotar else d
        trees, rounds, splits = experiment.boosted(read, p.arboles, p.profundidad, p.tasa)
        net, step = experiment.network(read, p.pasos, p.semilla)
        ours, rival = experiment.error(trees, d), experiment.error(net, d)
        row = Size(filas=n, error_boosting=ours, error_red=rival, arboles=rounds, pasos=step)
        compared.append((row, d, splits, trees, net))
    largest, d, splits, trees, net = compared[0]
    return Results(
        avisos="\n".join(source.notes(sizes[-1], d.encoder)) or None,
        objetivo=d.encoder.target,
        medida="tasa de fallos" if d.classes else "RMSE",
        filas_de_prueba=len(d.test.y),
        error_base=experiment.constant_error(d),
        por_tamano=[row for row, *_ in reversed(compared)],
        error_boosting=largest.error_boosting,
        error_red=largest.error_red,
        gana_boosting=largest.error_boosting < largest.error_red,
        por_clase=experiment.per_class(trees, net, d),
        importancia=experiment.importance(splits, d, p.rotar),
        corte_optimo=experiment.split_is_best(d.train.x[:200, :30], d.train.y[:200], d.classes),
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    rows = [size.filas for size in out.por_tamano]
    series = [
        Line(T("trees"), rows, [size.error_boosting for size in out.por_tamano]),
        Line(T("network"), rows, [size.error_red for size in out.por_tamano]),
        HLine(T("constant"), out.error_base),
    ]
    curves = Plot(T("errors"), T("rows"), T.value(out.medida), series, log_x=True)
    names = [name if p.datos and not p.rotar else T.value(name) for name in out.importancia]
    used = Bars(T("columns"), T("share"), names, {"": list(out.importancia.values())})
    return {"errors": curves, "columns": used} if names else {"errors": curves}


if __name__ == "__main__":
    main(run)
