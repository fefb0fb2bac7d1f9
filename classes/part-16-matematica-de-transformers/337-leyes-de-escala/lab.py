"""L = E + A/N^α + B/D^β: how to split a compute budget, and how to fit the law to real runs."""

from pathlib import Path
from typing import Literal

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
    main,
)
from compmath.lab.figures import Figure, Line, Plot, Points
from compmath.tasks.table_tasks import Names

from . import idea
from .laws import PUBLISHED, Law, fit
from .runs import from_file, sweep

T = Texts(__file__)


class Inputs(Params):
    computo: float = Field(default=5.76e23, ge=1e6, le=1e32)
    ejecuciones: Path | None = None
    columnas: Names = []
    decimal: Literal["auto", "punto", "coma"] = "auto"
    semilla: Seed = 0


class Optimum(Record):
    ley: Label
    N_millones: float
    D_millones: float
    D_entre_N: float
    perdida: float


class Forecast(Record):
    predicha: float
    medida: float
    sin_ley: float


class Results(Output):
    optimos: list[Optimum]
    ajuste: Law
    error_del_ajuste: float
    mayor_ejecucion: Forecast
    entropia: float | None
    avisos: list[Label] | None
    puntos: Plotted[list[list[float]]]
    formula_coincide_con_buscar: Check
    nadie_baja_de_la_entropia: Check | None
    el_mayor_aprende: Check | None


def optimum(name: str, law: Law, compute: float) -> Optimum:
    n, d = idea.best_split(compute, *law.terms())
    loss = law.loss(n, d)
    return Optimum(ley=name, N_millones=n / 1e6, D_millones=d / 1e6, D_entre_N=d / n, perdida=loss)


def run(p: Inputs) -> Results:
    entropy, no_context, notes = None, 0.0, []
    if p.ejecuciones is None:
        runs, entropy, no_context = sweep(p.semilla)
    else:
        runs, notes = from_file(p.ejecuciones, p.decimal, p.columnas)
    n, d, loss = runs.T
    law, largest = fit(runs), (n * d).argmax()
    others, last = np.delete(runs, largest, axis=0), loss[largest]
    predicted = fit(others).loss(n[largest], d[largest])
    laws = PUBLISHED | ({"tu ajuste": law} if p.ejecuciones else {})
    best = [optimum(name, each, p.computo) for name, each in laws.items()]
    searched = [idea.search(p.computo, *each.terms()) for each in laws.values()]
    return Results(
        optimos=best,
        ajuste=law,
        error_del_ajuste=np.sqrt(((law.loss(n, d) / loss - 1) ** 2).mean()),
        mayor_ejecucion=Forecast(predicha=predicted, medida=last, sin_ley=others[:, 2].min()),
        entropia=entropy,
        avisos=notes or None,
        puntos=runs.tolist(),
        formula_coincide_con_buscar=agree(
            np.log([o.N_millones * 1e6 for o in best]), searched, 1e-5
        ),
        nadie_baja_de_la_entropia=None if entropy is None else loss.min() >= entropy,
        el_mayor_aprende=None if entropy is None else last < (entropy + no_context) / 2,
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    n, best = out.optimos[1].N_millones * 1e6 * np.logspace(-1.5, 1.5, 60), out.optimos[:2]
    valleys = [Line(name, n, law.loss(n, p.computo / (6 * n))) for name, law in PUBLISHED.items()]
    bottom = Points(T("optimum"), [o.N_millones * 1e6 for o in best], [o.perdida for o in best])

    sizes, tokens, losses = np.transpose(out.puntos)
    d, distinct = np.geomspace(tokens.min(), tokens.max(), 30), np.unique(sizes)
    three = distinct[[0, (len(distinct) - 1) // 3 or 1, -1]]
    drawn = np.isin(sizes, distinct if p.ejecuciones else three)
    fitted = [Line(f"N = {size:.4g}", d, out.ajuste.loss(size, d)) for size in three]
    measured = Points(T("runs"), tokens[drawn], losses[drawn])
    return {
        "valley": Plot(T("valley"), T("size"), T("loss"), [*valleys, bottom], log_x=True),
        "fit": Plot(T("fit"), "tokens D", T("loss"), [*fitted, measured], log_x=True),
    }


if __name__ == "__main__":
    main(run)
