"""What a 2 × 2 matrix does to the plane, and the main directions of a table of digits."""

from typing import Annotated

import numpy as np
from pydantic import Field

from compmath.data.sets.uci import all_digits
from compmath.lab import Check, Output, Params, Plotted, Record, Seed, Texts, agree, main, require
from compmath.lab.figures import Figure, Gallery, Line, Plot
from compmath.tasks.curves import marks

from . import idea
from .baseline import errors_keeping_pixels
from .neuron import Learned, image, learned

T = Texts(__file__)
Row = Annotated[list[Annotated[float, Field(ge=-1e3, le=1e3)]], Field(min_length=2, max_length=2)]
Digit = Annotated[int, Field(ge=0, le=9)]
RANKS = 1, 2, 4, 8, 16
ANGLES = np.radians(np.arange(0, 361, 5))
CIRCLE = np.array([np.cos(ANGLES), np.sin(ANGLES)])


class Inputs(Params):
    A: list[Row] = Field(default=[[3, 0], [4, 5]], min_length=2, max_length=2)
    B: list[Row] = Field(default=[[1, 2], [0, 1]], min_length=2, max_length=2)
    digitos: list[Digit] = Field(default=[0, 1], min_length=1, max_length=10)
    centrar: bool = True
    eta: float = Field(default=0.005, ge=1e-6, le=0.02)
    pasos: int = Field(default=1000, ge=1, le=20_000)
    semilla: Seed = 0


class Fit(Record):
    rango: int
    numeros: int
    svd: float
    pixeles: float
    imagen: Plotted[list[list[float]]]


class Results(Output):
    AB: list[list[float]]
    BA: list[list[float]]
    autovalores: list[float]
    valores_singulares: list[float]
    forma: list[int]
    autovalores_de_C: list[float]
    aproximaciones: list[Fit]
    reglas: list[Learned]
    imagen: Plotted[list[list[float]]]
    componente: Plotted[list[list[float]]]
    productos_coinciden: Check
    autovalores_anulan_el_determinante: Check
    error_es_lo_descartado: Check
    paso_medio_de_oja_se_anula_en_v1: Check


def run(p: Inputs) -> Results:
    A, B, rng = np.array(p.A), np.array(p.B), np.random.RandomState(p.semilla)
    lambdas, size = idea.eigenvalues(A), 1 + np.sum(A**2) + np.sum(B**2)
    left = [A - lam * np.eye(2) for lam in lambdas]

    images, labels = all_digits()
    raw = images[np.isin(labels, p.digitos)].reshape(-1, 64)
    removed = raw.mean(axis=0) * p.centrar
    X = raw - removed
    _, s, Vt = np.linalg.svd(X, full_matrices=False)
    v1 = Vt[0] * np.sign(Vt[0, abs(Vt[0]).argmax()])  # the SVD may return either sign
    fits, total = {k: idea.best_rank_k(X, k) for k in RANKS}, np.sum(X**2)
    errors = {k: np.sum((X - fit) ** 2) for k, fit in fits.items()}
    odd = np.sum((X - fits[1]) ** 2, axis=1).argmax()  # the image that rank 1 fits worst
    rival = errors_keeping_pixels(X, max(RANKS))

    exponent = p.eta * p.pasos * s[0] ** 2 / len(X)  # Hebb's weights grow like e to this power
    require(exponent <= 300, T("overflows", product=exponent))
    w, examples = rng.randn(64) / 8, X[rng.randint(len(X), size=p.pasos)]
    rules = {"Hebb": idea.hebb, "Oja": idea.oja}
    paths = {name: idea.learn(rule, w, examples, p.eta) for name, rule in rules.items()}
    return Results(
        AB=idea.by_entries(A, B).tolist(),
        BA=idea.by_entries(B, A).tolist(),
        autovalores=[float(lam) for lam in lambdas],
        valores_singulares=np.linalg.svd(A)[1].tolist(),
        forma=list(X.shape),
        autovalores_de_C=(s[:3] ** 2 / len(X)).tolist(),
        aproximaciones=[
            Fit(
                rango=k,
                numeros=k * sum(X.shape),
                svd=errors[k] / total,
                pixeles=rival[k - 1] / total,
                imagen=image(fit[odd] + removed),
            )
            for k, fit in fits.items()
        ],
        reglas=[learned(name, path, v1, raw.mean(axis=0)) for name, path in paths.items()],
        imagen=image(raw[odd]),
        componente=image(v1),
        productos_coinciden=all(
            agree(way(A, B), A @ B, scale=size) for way in (idea.by_entries, idea.by_outer_products)
        ),
        autovalores_anulan_el_determinante=all(
            agree(M[0, 0] * M[1, 1], M[0, 1] * M[1, 0], scale=size) for M in left
        ),
        error_es_lo_descartado=all(agree(errors[k], np.sum(s[k:] ** 2)) for k in RANKS),
        paso_medio_de_oja_se_anula_en_v1=agree(np.mean([idea.oja(v1, x, 1) for x in X], 0), v1),
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    A = np.array(p.A)
    U, s, _ = np.linalg.svd(A)
    ellipse = [Line(T("circle"), *CIRCLE, dashed=True), Line(T("ellipse"), *(A @ CIRCLE))]
    for name, (x, y) in zip(("s₁u₁", "s₂u₂"), (U * s * np.copysign(1, U[1])).T, strict=True):
        ellipse.append(Line(name, [0, x], [0, y]))
    r = 1.1 * max(s[0], 1)
    ranks = {f"k = {fit.rango}": np.clip(fit.imagen, 0, 1) for fit in out.aproximaciones}
    steps = [0, *marks(p.pasos, 40)]
    turning = [Line(row.regla, steps, row.cosenos, row.regla == "Oja") for row in out.reglas]
    weights = {"v₁": out.componente} | {row.regla: row.pesos for row in out.reglas}
    return {
        "ellipse": Plot(
            T("stretch"), "x₁", "x₂", ellipse, x_span=(-1.75 * r, 1.75 * r), y_span=(-r, r)
        ),
        "ranks": Gallery(T("ranks"), ranks | {T("original"): out.imagen}),
        "turning": Plot(T("turning"), T("step"), T("cosine"), turning),
        "weights": Gallery(T("weights"), weights),
    }


if __name__ == "__main__":
    main(run)
