"""Two attention heads learn a rule from the prompt: built by hand, trained, and found in GPT-2."""

import numpy as np
from pydantic import Field

from compmath.lab import (
    Check,
    Output,
    Params,
    Plotted,
    Record,
    Seed,
    Texts,
    Verbatim,
    agree,
    main,
    require,
)
from compmath.lab.figures import Figure, Gallery, Heatmap, HLine, Line, Plot
from compmath.tasks import small_transformers as small
from compmath.tasks.attention_maps import only_past

from . import idea, published, rules, scratchpad

T = Texts(__file__)

MOST_LETTERS, PHRASE, DRAWN = 64, 6, 12


class Inputs(Params):
    texto: str | None = Field(default=None, min_length=1, max_length=10_000)
    beta: float = Field(default=20.0, ge=0, le=200)
    ruido: float = Field(default=0.3, ge=0, le=1)
    pasos: int = Field(default=300, ge=1, le=3000)
    bits: int | None = Field(default=None, ge=1, le=24)
    modelo: small.ModelName | None = None
    semilla: Seed = 0

    def constraints(self) -> None:
        if self.modelo is None:
            require(len(self.texto or "") <= MOST_LETTERS, T("long_text", most=MOST_LETTERS))
        small.refuse_with(self, "modelo", "beta", "ruido", "pasos", "bits", why="unused")
        small.refuse_with(self, "bits", "texto", "beta", "ruido", why="unused")


class ByHand(Record):
    texto: Verbatim
    circuito: dict[Verbatim, float]
    recuento: dict[Verbatim, float]
    atencion: Plotted[list[list[float]]]


class Trained(Record):
    exactitud: list[rules.Shots]
    mira_al_anterior: list[float]
    induccion: list[float]
    una_capa: Plotted[small.Curve]
    dos_capas: Plotted[small.Curve]
    mapas: Plotted[list[list[list[float]]]]


class Results(Output):
    a_mano: ByHand | None = None
    entrenado: Trained | None = None
    paridad: scratchpad.Parity | None = None
    publicado: published.Published | None = None
    el_circuito_cuenta: Check


def by_hand(text: str, beta: float) -> ByHand:
    letters, ids = np.unique(list(text), return_inverse=True)
    p, A = idea.circuit(ids, len(letters), beta)
    counted = idea.count_followers(ids, len(letters))
    circuit, count = (dict(zip(letters.tolist(), q[-1], strict=True)) for q in (p, counted))
    return ByHand(texto=text, circuito=circuit, recuento=count, atencion=A.tolist())


def train(p: Inputs, rng: np.random.RandomState) -> Trained:
    batches = rules.texts(p.pasos * rules.BATCH, p.ruido, rng)[0].reshape(p.pasos, rules.BATCH, -1)
    (one, slow), (two, fast) = (rules.trained(layers, batches, p.semilla) for layers in (1, 2))
    exam, answers = rules.texts(300, p.ruido, rng)
    A = rules.attention(two, rules.repeated(50, PHRASE, rng))
    return Trained(
        exactitud=rules.by_examples(one, two, exam[:, :-1], answers),
        mira_al_anterior=idea.previous_score(A).mean(axis=1).tolist(),
        induccion=idea.induction_score(A, PHRASE).mean(axis=1).tolist(),
        una_capa=small.curve(slow),
        dos_capas=small.curve(fast),
        mapas=A.mean(axis=1)[:, :DRAWN, :DRAWN].tolist(),
    )


def run(p: Inputs) -> Results:
    rng = np.random.RandomState(p.semilla)
    ids = rng.randint(rules.V, size=40)
    counts = agree(idea.circuit(ids, rules.V, 80)[0], idea.count_followers(ids, rules.V))
    if p.modelo is not None:
        found = published.examine(p.modelo, p.texto, p.semilla)
        return Results(publicado=found, el_circuito_cuenta=counts)
    if p.bits is not None:
        parity = scratchpad.compare(p.bits, p.pasos, p.semilla)
        return Results(paridad=parity, el_circuito_cuenta=counts)
    hand = by_hand(p.texto or "abracadabra", p.beta)
    return Results(a_mano=hand, entrenado=train(p, rng), el_circuito_cuenta=counts)


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    shown: dict[str, Figure] = {}
    x, y = T("seen"), T("seeing")
    if hand := out.a_mano:
        names = ["^", *(c if c.isprintable() and c != " " else "␣" for c in hand.texto)]
        A = only_past(hand.atencion)
        shown["by_hand"] = Heatmap(T("by_hand"), x, y, A, columns=names, rows=names)
    if net := out.entrenado:
        curves = {"one": net.una_capa, "two": net.dos_capas}
        lines = [Line(T(name), c.pasos, c.perdida) for name, c in curves.items()]
        chance = HLine(T("chance"), np.log(rules.V))
        shown["learning"] = Plot(T("learning"), T("step"), T("nats"), [*lines, chance])
        names = ["abcdef"[t % PHRASE] for t in range(DRAWN)]
        maps = {T("layer", n=n): only_past(A) for n, A in enumerate(net.mapas, start=1)}
        shown["heads"] = Gallery(T("heads"), maps, x=x, y=y, columns=names, rows=names)
    if out.publicado:
        S = out.publicado.puntuaciones
        layers, heads = ([str(i + 1) for i in range(n)] for n in np.shape(S))
        shown["scores"] = Heatmap(
            T("scores"), T("head"), T("layers"), S, columns=heads, rows=layers
        )
    return shown


if __name__ == "__main__":
    main(run)
