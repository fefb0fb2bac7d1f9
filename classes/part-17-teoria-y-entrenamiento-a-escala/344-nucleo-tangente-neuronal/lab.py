"""f(x) = Σ a_j·relu(w_j·x)/√m trains, as m grows, like regression with one fixed kernel."""

from typing import Annotated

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
from compmath.lab.figures import Figure, Line, Plot, Points

from . import idea
from .experiment import PROBES, between, gradient, integrated, on_circle, trial

T = Texts(__file__)


class Inputs(Params):
    angulos: list[Annotated[float, Field(ge=0, le=359)]] = Field(
        default=[0.0, 60.0, 120.0, 180.0, 240.0, 300.0], min_length=1, max_length=64
    )
    objetivos: list[Annotated[float, Field(ge=-100, le=100)]] = Field(
        default=[1.0, -0.5, 0.5, 1.0, -1.0, 0.0], min_length=1, max_length=64
    )
    anchos: list[Annotated[int, Field(ge=1, le=65_536)]] = Field(
        default=[16, 64, 256, 1024, 4096], min_length=1, max_length=12
    )
    redes: int = Field(default=5, ge=1, le=100)
    pasos: int = Field(default=400, ge=1, le=50_000)
    tasa: float = Field(default=0.5, ge=1e-6, le=1)
    semilla: Seed = 0

    def constraints(self) -> None:
        n = len(self.angulos)
        require(n == len(self.objetivos), T("as_many", n=n))
        require(all(np.diff(sorted(self.angulos)) >= 1), T("apart"))
        work = self.redes * (self.pasos + 50) * sum((n + 4) * m + 4000 for m in self.anchos)
        limit(T("work"), work, 5 * 10**9)


class Trial(Record):
    ancho: int
    error_nucleo: float
    movimiento: float
    cambio_nucleo: float
    distancia: float


class Results(Output):
    nucleo_analitico: list[float]
    nucleo_empirico: list[float]
    autovalores: list[float]
    por_ancho: list[Trial]
    pendiente: float | None
    falta_por_converger: float
    curvas: Plotted[dict[Label, list[float]]]
    es_producto_de_gradientes: Check
    coincide_con_la_integral: Check


def run(p: Inputs) -> Results:
    x, y = on_circle(np.array(p.angulos)), np.array(p.objetivos)
    K, k = idea.limit_kernel(between(x, x)), idea.limit_kernel(between(on_circle(PROBES), x))
    eigenvalues = np.linalg.eigvalsh(K)[::-1]
    eta = p.tasa / eigenvalues[0]
    predicted = idea.prediction(k, K, y, eta, p.pasos)

    rng, widths = np.random.RandomState(p.semilla), sorted(set(p.anchos))
    starts = {m: [(rng.randn(m, 3), rng.randn(m)) for _ in range(p.redes)] for m in widths}
    rows, curves = [], {"núcleo": predicted.tolist()}
    for m in widths:
        gaps, fs = zip(*(trial(x, y, w, a, eta, p.pasos) for w, a in starts[m]), strict=True)
        error, moved, changed = np.mean(gaps, axis=0)
        far = abs(np.array(fs) - predicted).max(axis=1).mean()
        rows.append(
            Trial(
                ancho=m, error_nucleo=error, movimiento=moved, cambio_nucleo=changed, distancia=far
            )
        )
        if m in (widths[0], widths[-1]):
            curves[f"ancho {m}"] = fs[0].tolist()

    w, a = starts[widths[-1]][0]
    empirical, J = idea.tangent_kernel(x, w, a), np.array([gradient(w, a, point) for point in x])
    errors = [row.error_nucleo for row in rows]
    return Results(
        nucleo_analitico=K[0].tolist(),
        nucleo_empirico=empirical[0].tolist(),
        autovalores=eigenvalues.tolist(),
        por_ancho=rows,
        pendiente=np.polyfit(np.log(widths), np.log(errors), 1)[0] if len(widths) > 1 else None,
        falta_por_converger=abs(predicted - k @ np.linalg.solve(K, y)).max(),
        curvas=curves,
        es_producto_de_gradientes=agree(empirical, J @ J.T),
        coincide_con_la_integral=agree(K[0], [integrated(t) for t in between(x, x)[0]], 1e-3),
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    m = [row.ancho for row in out.por_ancho]
    gaps = [
        Line(T("error"), m, [row.error_nucleo for row in out.por_ancho]),
        Line(T("moved"), m, [row.movimiento for row in out.por_ancho]),
        Line(T("changed"), m, [row.cambio_nucleo for row in out.por_ancho]),
    ]
    curves = enumerate(out.curvas.items())
    fits = [Line(T.value(name), PROBES, f, dashed=not i) for i, (name, f) in curves]
    return {
        "limit": Plot(T("limit"), T("width"), T("gap"), gaps, log_x=True, log_y=True),
        "fits": Plot(
            T("fits"), T("angle"), "f", [*fits, Points(T("data"), p.angulos, p.objetivos)]
        ),
    }


if __name__ == "__main__":
    main(run)
