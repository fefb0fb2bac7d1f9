"""Backward passes written by hand, held against autograd, and the Jacobians that they avoid."""

from typing import Annotated

import numpy as np
from pydantic import Field

from compmath.lab import (
    Array,
    Check,
    Label,
    Output,
    Params,
    Plotted,
    Record,
    Residual,
    Seed,
    Texts,
    agree,
    limit,
    main,
    require,
)
from compmath.lab.figures import Figure, Gallery, Heatmap

from . import idea
from .against_autograd import comparisons

T = Texts(__file__)
Value = Annotated[float, Field(ge=-1000, le=1000)]
LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Inputs(Params):
    z: list[Value] = Field(default=[2, 1, 0], min_length=1, max_length=64)
    g: list[Value] = Field(default=[1, 0, -1], min_length=1, max_length=64)
    filtro: list[Value] = Field(default=[1, 2, -1], min_length=1, max_length=64)
    lote: int = Field(default=4, ge=2, le=64)
    canales: int = Field(default=6, ge=1, le=64)
    grupos: int = Field(default=2, ge=1, le=64)
    semilla: Seed = 0

    def constraints(self) -> None:
        require(len(self.z) == len(self.g), T("lengths", z=len(self.z), g=len(self.g)))
        require(self.canales % self.grupos == 0, T("uneven", c=self.canales, g=self.grupos))
        limit("lote × canales", self.lote * self.canales, 512)


class Function(Record):
    funcion: Label
    entradas: int
    salidas: int
    jacobiano: int
    diferencia: Residual


class Normalisation(Record):
    funcion: Label
    m: int
    ejemplos_alcanzados: int
    pasa: float
    dependencias: Plotted[list[list[int]]]


class Results(Output):
    p: list[float]
    jacobiano: list[list[float]]
    dz: list[float]
    dx_de_la_convolucion: list[float]
    funciones: list[Function]
    normalizaciones: list[Normalisation]
    atajo_es_g_por_el_jacobiano: Check
    coinciden_con_autograd: Check


def normalisation(name: str, J: Array, s: Array, batch: int, m: int) -> Normalisation:
    """`s` holds each input's deviation. Undoing the 1/s shows what the subtractions remove."""
    reached = J[0].reshape(batch, -1).any(axis=1)
    return Normalisation(
        funcion=name,
        m=m,
        ejemplos_alcanzados=int(reached.sum()),
        pasa=float(np.sum((J * s.ravel()) ** 2) / len(J)),
        dependencias=(J != 0).astype(int).tolist(),
    )


def run(p: Inputs) -> Results:
    z, g, w, rng = (
        np.array(p.z),
        np.array(p.g),
        np.array(p.filtro),
        np.random.RandomState(p.semilla),
    )
    probabilities = idea.softmax(z)
    J = np.diag(probabilities) - np.outer(probabilities, probabilities)
    dz = idea.softmax_backward(g, probabilities)
    dx, _ = idea.convolve_backward(g, np.zeros(len(g) + len(w) - 1), w)  # dx does not depend on x

    X = rng.randn(p.lote, p.canales)
    compared = comparisons(X, p.grupos, z, g, rng)
    by_columns = idea.jacobian(lambda G: idea.standardise_backward(G, X, 0), X.shape)
    by_groups = idea.jacobian(lambda G: idea.group_norm_backward(G, X, p.grupos), X.shape)
    s_columns = np.repeat(idea.standardise(X, 0)[1], p.lote, axis=0)
    m = p.canales // p.grupos
    s_groups = np.repeat(idea.standardise(X.reshape(-1, m), 1)[1], m)
    return Results(
        p=probabilities.tolist(),
        jacobiano=J.tolist(),
        dz=np.round(dz, 14).tolist(),
        dx_de_la_convolucion=dx.tolist(),
        funciones=[
            Function(funcion=name, entradas=n, salidas=k, jacobiano=n * k, diferencia=gap)
            for name, (n, k, gap) in compared.items()
        ],
        normalizaciones=[
            normalisation("BatchNorm", by_columns, s_columns, p.lote, p.lote),
            normalisation("GroupNorm", by_groups, s_groups, p.lote, m),
        ],
        atajo_es_g_por_el_jacobiano=agree(dz, g @ J, scale=abs(g).max()),
        coinciden_con_autograd=all(row.gap < 1e-9 for row in compared.values()),
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    w, x = np.array(p.filtro), np.zeros(len(p.g) + len(p.filtro) - 1)
    J = idea.jacobian(lambda g: idea.convolve_backward(g, x, w)[0], (len(p.g),))
    band = Heatmap(
        T("band"),
        T("input"),
        T("output"),
        J,
        columns=[f"x{j}".translate(LOWERED) for j in range(len(x))],
        rows=[f"y{i}".translate(LOWERED) for i in range(len(J))],
        text=[[f"{value:g}" for value in row] for row in J],
    )
    patterns = {row.funcion: row.dependencias for row in out.normalizaciones}
    return {"band": band, "patterns": Gallery(T("patterns"), patterns, x=T("input"), y=T("output"))}


if __name__ == "__main__":
    main(run)
