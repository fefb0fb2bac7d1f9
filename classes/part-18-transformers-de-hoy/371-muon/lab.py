"""Newton–Schulz on one matrix, the steepest step in three norms, and a race on the digits."""

import numpy as np
from pydantic import Field

from compmath.lab import (
    Array,
    Check,
    Label,
    Matrix,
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
from compmath.lab.figures import Figure, HLine, Line, Plot

from . import idea
from .race import RATES, Race, Rule, gradients, score

T = Texts(__file__)
SHOWN = 0, 1, 2, 3, 4, 5, 6, 10


class Inputs(Params):
    G: Matrix = Field(default=[[2.4, -0.4], [3.2, 0.3]])
    iteraciones: int = Field(default=5, ge=0, le=50)
    mu: float = Field(default=0.9, ge=0, le=0.99)
    pasos: int = Field(default=50, ge=1, le=500)
    centrar: bool = False
    semilla: Seed = 0

    def constraints(self) -> None:
        require(max(np.shape(self.G)) <= 32, T("large"))
        require(np.abs(self.G).max() >= 1e-6, T("zero"))
        limit("pasos × iteraciones", self.pasos * self.iteraciones, 6000)


class Iteration(Record):
    iteracion: int
    cubica: list[float]
    quintica: list[float]


class Direction(Record):
    direccion: Label
    frobenius: float
    maximo: float
    espectral: float


class Tuned(Record):
    regla: Label
    mejor_eta: float
    perdida: float
    perdida_de_prueba: float
    exactitud: float
    perdidas: Plotted[list[float]]


class Results(Output):
    valores_singulares: list[float]
    polar: list[list[float]]
    newton_schulz: list[Iteration]
    descensos: list[Direction]
    carrera: list[Tuned]
    espectros: Plotted[list[list[float]]]
    solo_cambian_los_valores_singulares: Check
    tiende_a_uvt: Check
    desciende_la_suma_de_valores_singulares: Check


def spectrum(X: Array) -> Array:
    return np.linalg.svd(X, compute_uv=False)


def scalar(sigma: Array, steps: int, polynomial: idea.Polynomial) -> Array:
    """What Newton–Schulz should do to each singular value, with no matrix in sight."""
    a, b, c = polynomial
    for _ in range(steps):
        sigma = a * sigma + b * sigma**3 + c * sigma**5
    return sigma


def keeps_directions(G: Array) -> bool:
    U, sigma, Vt = np.linalg.svd(G, full_matrices=False)
    sigma = scalar(sigma / (np.linalg.norm(sigma) + 1e-7), 5, idea.QUINTIC)
    return agree(idea.newton_schulz(G, 5, idea.QUINTIC), U * sigma @ Vt)


def direction(name: str, G: Array, D: Array) -> Direction:
    fall = np.sum(G * D)
    return Direction(
        direccion=name,
        frobenius=fall / np.linalg.norm(D),
        maximo=fall / np.abs(D).max(),
        espectral=fall / spectrum(D)[0],
    )


def tuned(p: Inputs, race: Race, rule: Rule) -> Tuned:
    trained = [race.train(rule, eta, p.mu, p.iteraciones) for eta in RATES[rule]]
    losses = [score(W, race.x, race.y)[0] for W in trained]
    best = int(np.argmin(losses))
    test, accuracy = score(trained[best], race.x_test, race.y_test)
    return Tuned(
        regla=rule.value,
        mejor_eta=RATES[rule][best],
        perdida=losses[best],
        perdida_de_prueba=test,
        exactitud=accuracy,
        perdidas=np.minimum(losses, np.log(10)).tolist(),  # a run that blows up is drawn at chance
    )


def run(p: Inputs) -> Results:
    G, race = np.array(p.G), Race(p.semilla, p.pasos, p.centrar)
    U, sigma, Vt = np.linalg.svd(G, full_matrices=False)
    Q = idea.polar(G)
    clear = Vt[sigma > 1e-6 * sigma[0]].T  # a σ of zero has no direction to keep

    def values(steps: int, polynomial: idea.Polynomial) -> list[float]:
        return np.diag(U.T @ idea.newton_schulz(G, steps, polynomial) @ Vt.T).round(4).tolist()

    first = gradients(race.start, race.x, race.y)[1]
    spectra = [spectrum(idea.newton_schulz(first, n, idea.QUINTIC)) for n in (0, p.iteraciones)]
    steps = {"G": G, "signo(G)": np.sign(G), "UVᵀ": Q}
    falls = [direction(name, G, D) for name, D in steps.items()]
    return Results(
        valores_singulares=sigma.tolist(),
        polar=Q.tolist(),
        newton_schulz=[
            Iteration(iteracion=n, cubica=values(n, idea.CUBIC), quintica=values(n, idea.QUINTIC))
            for n in SHOWN
        ],
        descensos=falls,
        carrera=[tuned(p, race, rule) for rule in Rule],
        espectros=[s.tolist() for s in spectra],
        solo_cambian_los_valores_singulares=keeps_directions(G) and keeps_directions(first),
        tiende_a_uvt=agree(idea.newton_schulz(G, 45, idea.CUBIC) @ clear, Q @ clear, 1e-6),
        desciende_la_suma_de_valores_singulares=agree(falls[2].espectral, sigma.sum(), scale=0),
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    s, (before, after) = np.logspace(-3.5, 0, 200), out.espectros
    curves = [
        Line(T("cubic"), s, scalar(s, p.iteraciones, idea.CUBIC)),
        Line(T("quintic"), s, scalar(s, p.iteraciones, idea.QUINTIC)),
        HLine("UVᵀ", 1),
    ]
    rank = np.arange(1, len(before) + 1)
    spectra = [Line(T("gradient"), rank, before), Line(T("step"), rank, after)]
    race = [Line(T.value(r.regla), RATES[Rule(r.regla)], r.perdidas) for r in out.carrera]
    return {
        "spectra": Plot(T("spectra"), T("rank"), T("sigma"), spectra, log_y=True),
        "curves": Plot(T("curves", n=p.iteraciones), T("before"), T("after"), curves, log_x=True),
        "race": Plot(T("race", n=p.pasos), T("rate"), T("loss"), race, log_x=True, log_y=True),
    }


if __name__ == "__main__":
    main(run)
