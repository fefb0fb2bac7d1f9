"""Fine-tuning through two thin matrices: what each rank learns, and what it costs."""

from copy import deepcopy
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from compmath.dl import models
from compmath.lab import Check, Output, Params, Seed, Texts, Verbatim, main, require
from compmath.lab.figures import Bars, Figure, HLine, Line, Plot
from compmath.tasks import small_transformers as small

from . import adapters, idea, tuning

T = Texts(__file__)

Rank = Annotated[int, Field(ge=1, le=64)]


class Inputs(Params):
    tarea: Literal["orden", "tema"] = "orden"
    rangos: list[Rank] | None = Field(default=None, min_length=1, max_length=7)
    alfa: float = Field(default=4.0, ge=0.01, le=128)
    pasos: int = Field(default=50, ge=1, le=1000)
    tasa: float | None = Field(default=None, gt=0, le=0.3)
    tasa_todo: small.Rate = 0.015
    texto: str = Field(default=".", min_length=1, max_length=100_000)
    nuevos: int = Field(default=16, ge=1, le=200)
    modelo: small.ModelName | None = None
    corpus: Path | None = None
    guardar: Path | None = None
    semilla: Seed = 0

    def constraints(self) -> None:
        require(self.modelo or not self.corpus, T("no_model"))
        small.refuse_with(self, "modelo", "tarea", "tasa_todo", why="unused")
        if self.guardar is not None:
            models.check_destination(self.guardar)

    def ranks(self) -> list[int]:
        return sorted(set(self.rangos or ([4] if self.modelo else [1, 2, 4, 8])))


class Results(Output):
    ajustes: list[tuning.Arm]
    memoria_de_todo: int
    antes: Verbatim
    despues: Verbatim
    empieza_igual: Check
    cuenta_de_pesos: Check
    gradientes_coinciden: Check
    fusionar_no_cambia: Check


def run(p: Inputs) -> Results:
    if p.modelo:
        setup = tuning.published(p.modelo, p.corpus, p.texto, p.nuevos, p.pasos, p.semilla)
    else:
        setup = tuning.tiny(p.tarea, p.texto, p.pasos, p.semilla)
    base = model = setup.model.requires_grad_(False)
    arms, probe, checks = [tuning.examined("ninguno", base, setup)], setup.new[:1], []
    before = tuning.continuation(base, setup, p.nuevos, p.semilla)
    original = adapters.logits(base, probe)
    shapes = [layer.weight.shape for layer in adapters.feed_forward_layers(base)]
    for r in p.ranks():
        model = base if p.modelo and r == p.ranks()[-1] else deepcopy(base)  # a copy is large
        hooks = adapters.attach(model, r, p.alfa, p.semilla)
        starts_alike = small.same(adapters.logits(model, probe), original)
        tuning.train(model, setup, p.tasa or (0.01 if p.modelo else 0.07))
        arms.append(tuning.examined(f"r = {r}", model, setup))
        counted = arms[-1].entrena == sum(idea.adapter_size(m, n, r) for m, n in shapes)
        checks.append(
            (starts_alike, counted, *adapters.merge_and_check(model, hooks, p.alfa, probe))
        )
    if not p.modelo:
        tuning.train(base.requires_grad_(True), setup, p.tasa_todo)
        arms.append(tuning.examined("todo", base, setup))
    if p.guardar is not None:
        model.save_pretrained(p.guardar, setup.tokenizer)
    starts_alike, counted, merges, gradients = map(all, zip(*checks, strict=True))
    return Results(
        ajustes=arms,
        memoria_de_todo=idea.training_bytes(0, sum(w.data.size for w in model.parameters())),
        antes=before,
        despues=tuning.continuation(model, setup, p.nuevos, p.semilla),
        empieza_igual=starts_alike,
        cuenta_de_pesos=counted,
        gradientes_coinciden=gradients,
        fusionar_no_cambia=merges,
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    ranks = p.ranks()
    frozen, low, full = (
        out.ajustes[0],
        out.ajustes[1 : len(ranks) + 1],
        out.ajustes[len(ranks) + 1 :],
    )
    series = [
        Line("LoRA", [0, *ranks], [arm.nuevo for arm in (frozen, *low)]),
        *(HLine(T("everything"), arm.nuevo) for arm in full),
    ]
    names = [T.value(label) for label in (*(arm.ajuste for arm in (frozen, *low)), "todo")]
    sizes = [*(arm.memoria for arm in (frozen, *low)), out.memoria_de_todo]
    times = {T("times"): [round(size / frozen.memoria, 2) for size in sizes]}
    return {
        "quality": Plot(T("quality"), T("rank"), T("nats"), series),
        "memory": Bars(T("memory"), T("times"), names, times),
    }


if __name__ == "__main__":
    main(run)
