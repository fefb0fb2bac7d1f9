"""A decoder reads its own past and the whole source. It learns to sort digits and drop repeats."""

from typing import Annotated

import numpy as np
from pydantic import Field

from compmath import dl
from compmath.dl import nn
from compmath.lab import Check, Label, Output, Params, Plotted, Seed, Texts, agree, limit, main
from compmath.lab.figures import Bars, Figure, Grid, Heatmap
from compmath.tasks.attention_maps import cell_texts, only_past

from .sorting import Trial, spelled, teacher_forcing, train

T = Texts(__file__)


class Inputs(Params):
    origen: list[Annotated[int, Field(ge=0, le=9)]] = Field(
        default=[7, 2, 9, 2, 4, 7], min_length=1, max_length=64
    )
    pasos: int = Field(default=150, ge=1, le=2000)
    semilla: Seed = 0

    def constraints(self) -> None:
        limit(T("work"), self.pasos * len(self.origen), 12_000)


class Results(Output):
    entrada: Label
    objetivo: Label
    probabilidad_de_una_vez: list[float]
    probabilidad_paso_a_paso: list[float]
    modelos: list[Trial]
    atencion_propia: Plotted[list[list[float]]]
    atencion_cruzada: Plotted[list[list[float]]]
    forzado_igual_que_paso_a_paso: Check
    coincide_con_la_capa: Check


def run(p: Inputs) -> Results:
    model, masked = train(p.origen, True, p.pasos, p.semilla)
    _, unmasked = train(p.origen, False, p.pasos, p.semilla)
    source, given, target = teacher_forcing(np.array([p.origen]))
    steps = np.arange(given.shape[1])
    with dl.evaluating(model):
        with nn.recording_attention() as maps:
            at_once = model(source, given).data[0]
        stepwise = np.array([model(source, given[:, : t + 1]).data[0, -1] for t in steps])
        library = model.head(model.decoder(*model.embed(source, given), tgt_is_causal=True))
    _, own, cross = (weights[0].mean(axis=0).tolist() for weights in maps)
    return Results(
        entrada=spelled(given[0]),
        objetivo=spelled(target[0]),
        probabilidad_de_una_vez=dl.formulas.softmax(at_once)[steps, target[0]].tolist(),
        probabilidad_paso_a_paso=dl.formulas.softmax(stepwise)[steps, target[0]].tolist(),
        modelos=[masked, unmasked],
        atencion_propia=own,
        atencion_cruzada=cross,
        forzado_igual_que_paso_a_paso=agree(at_once, stepwise),
        coincide_con_la_capa=agree(at_once, library.data[0]),
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    given, target = (T.value(tokens).split() for tokens in (out.entrada, out.objetivo))
    rows = [f"{a} → {b}" for a, b in zip(given, target, strict=True)]

    def heatmap(title: str, x: str, weights: Grid, columns: list[str]) -> Heatmap:
        text = cell_texts(weights)
        return Heatmap(title, x, T("rows"), weights, columns=columns, rows=rows, text=text)

    labels = [T("mask", name=T.value(m.mascara)) for m in out.modelos]
    forced, free = [m.forzado for m in out.modelos], [m.generando for m in out.modelos]
    return {
        "own": heatmap(T("own"), T("input"), only_past(out.atencion_propia), given),
        "cross": heatmap(T("cross"), T("source"), out.atencion_cruzada, [*map(str, p.origen)]),
        "exact": Bars(T("both_ways"), T("exact"), labels, {T("forced"): forced, T("free"): free}),
    }


if __name__ == "__main__":
    main(run)
