"""Three forms of one layer, and how much a state of fixed size can give back."""

from typing import Annotated

import numpy as np
from pydantic import Field

from compmath.lab import (
    Check,
    Matrix,
    Output,
    Params,
    Plotted,
    Record,
    Seed,
    Texts,
    agree,
    main,
    require,
)
from compmath.lab.figures import Figure, Line, Plot, VLine

from . import idea
from .memories import Memory, errors, pairs

T = Texts(__file__)
Gate = Annotated[float, Field(ge=0, le=1)]
LENGTH, TRIALS = 100, 16  # of the drawn sequence; repeats of each recall test


class Inputs(Params):
    Q: Matrix = Field(default=[[1, 0], [1, 1], [1, 0], [0, 1]])
    K: Matrix = Field(default=[[1, 0], [0, 1], [1, 0], [1, 1]])
    V: Matrix = Field(default=[[4], [2], [6], [1]])
    a: list[Gate] = Field(default=[1, 0.5, 1, 0.5], min_length=1, max_length=64)
    bloque: int = Field(default=2, ge=1, le=LENGTH)
    d: int = Field(default=16, ge=4, le=160)
    retencion: Gate = 1
    semilla: Seed = 0

    def constraints(self) -> None:
        require(len(self.Q) == len(self.K) == len(self.V) == len(self.a), T("rows"))
        require(len(self.Q[0]) == len(self.K[0]), T("columns"))


class Recall(Record):
    pares: int
    softmax: float
    ventana: float
    suma: float
    delta: float
    mejor_estado: float


class Results(Output):
    pesos: list[list[float]]
    salidas: list[list[float]]
    errores: list[Recall]
    por_edad: Plotted[list[list[float]]]
    paralela_es_la_recurrente: Check
    por_bloques_es_la_recurrente: Check
    delta_recuerda_el_ultimo: Check


def run(p: Inputs) -> Results:
    rng = np.random.RandomState(p.semilla)
    Q, K, V, a = given = [np.array(X, dtype=float) for X in (p.Q, p.K, p.V, p.a)]
    drawn = [*rng.randn(3, LENGTH, p.d), rng.rand(LENGTH) ** 0.1]
    by_steps = [idea.recurrent(*case) for case in (given, drawn)]
    size = max(1, idea.recurrent(np.abs(Q), np.abs(K), np.abs(V), a).max())  # terms may cancel

    def same(first: np.ndarray, second: np.ndarray) -> bool:
        return agree(first, by_steps[0], scale=size) and agree(second, by_steps[1])

    tests = {n: errors(n, p.d, p.retencion, TRIALS, rng) for n in (4, 8, 16, 32, 64, 128)}
    keys, values = pairs(3 * p.d, p.d, rng)
    return Results(
        pesos=(Q @ K.T * idea.decays(a)).tolist(),
        salidas=by_steps[0].tolist(),
        errores=[
            Recall(
                pares=n,
                **{m.value.replace(" ", "_"): round(e.mean(), 4) for m, e in found.items()},
            )
            for n, found in tests.items()
        ],
        por_edad=[e[::-1].reshape(-1, 4).mean(axis=1).tolist() for e in tests[64].values()],
        paralela_es_la_recurrente=same(idea.parallel(Q, K, V, a), idea.parallel(*drawn)),
        por_bloques_es_la_recurrente=same(
            *(idea.chunked(q, k, v, gates, p.bloque) for q, k, v, gates in (given, drawn))
        ),
        delta_recuerda_el_ultimo=agree(keys[-1] @ idea.delta_rule(keys, values, 1), values[-1]),
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    n, ages = [row.pares for row in out.errores], np.arange(1.5, 64, 4)
    columns = np.transpose(
        [[r.softmax, r.ventana, r.suma, r.delta, r.mejor_estado] for r in out.errores]
    )
    names = [T.value(memory.value) for memory in Memory]
    full = [Line(name, n, e) for name, e in zip(names, columns, strict=True)]
    aged = [Line(name, ages, e) for name, e in zip(names, out.por_edad, strict=True)]
    return {
        "capacity": Plot(
            T("capacity"), T("pairs"), T("error"), [*full, VLine("d", p.d)], log_x=True
        ),
        "ages": Plot(T("ages"), T("age"), T("error"), aged),
    }


if __name__ == "__main__":
    main(run)
