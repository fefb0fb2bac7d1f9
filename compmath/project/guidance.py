"""What a learner reads besides a verdict: guides, hints, progress and the next step."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from compmath.course.catalog import discover
from compmath.language import Lang, Text
from compmath.practice.lines import Line, first_hints
from compmath.project.milestones import MILESTONES
from compmath.project.stage import STAGES, Stage

if TYPE_CHECKING:
    from compmath.project.judge import Verdict

GUIDE = Text("GUIA.md", "GUIDE.md")
_INTRODUCTION = Text(
    "# Construye tu GPT\n\nCada etapa es un archivo, que importa los que ya escribiste. Sustituye "
    "cada `raise NotImplementedError` por tu código; lo demás ya está hecho. Puedes usar NumPy y "
    "la biblioteca estándar, y añadir funciones tuyas. Deja `compmath watch` abierto en esta "
    "carpeta, y comprobará cada archivo cuando lo guardes.",
    "# Build your GPT\n\nEach stage is a file, which imports those that you have written. Replace "
    "each `raise NotImplementedError` with your code; the rest is done. You may use NumPy and the "
    "standard library, and add functions of your own. Leave `compmath watch` open in this folder, "
    "and it checks each file as you save it.",
)


def guide_lines(stage: Stage, lang: Lang) -> Iterator[Line]:
    yield Line(f"{stage.number} {stage.title(lang)} ({stage.file})", "title")
    for paragraph in stage.texts("guide"):
        yield from (Line(), Line(paragraph.of(lang)))
    yield from (Line(), Line(Text("La teoría:", "The theory:").of(lang)), Line())
    for c in (c for c in discover() if int(c.id) in stage.classes):
        yield Line(f"    compmath show {c.id}   # {c.title(lang)}")
    for milestone in (m for m in MILESTONES if m.stage == stage):
        reward = Text("Al terminar, {}:", "When you finish, {}:").format(milestone.promise)
        yield from (Line(), Line(reward.of(lang)), Line())
        yield Line(f"    compmath project run {milestone.name}")


def guide_file(lang: Lang) -> dict[str, str]:
    """All the guides as one Markdown file, by its name."""
    guides = ("## " + "\n".join(line.text for line in guide_lines(s, lang)) for s in STAGES)
    return {GUIDE.of(lang): "\n\n".join([_INTRODUCTION.of(lang), *guides]) + "\n"}


def hint_lines(stage: Stage, count: int, lang: Lang) -> Iterator[Line]:
    way_out = Text(
        "Para seguir sin esta etapa: compmath project take {}",
        "To go on without this stage: compmath project take {}",
    )
    return first_hints(stage.texts("hints"), count, way_out.format(stage.number), lang)


def next_lines(verdict: "Verdict", lang: Lang) -> Iterator[Line]:
    """What to do after this verdict."""
    stage = verdict.place.stage if verdict.place else verdict.stage
    if not verdict.passed:
        commands = f"compmath project guide {stage.number} · compmath project hint {stage.number}"
        yield Line(f"{Text('Ayuda:', 'Help:').of(lang)} {commands}", "dim")
        return
    for milestone in (m for m in MILESTONES if m.stage == stage):
        now = Text("Ahora {}:", "Now {}:").format(milestone.promise).of(lang)
        yield Line(f"{now} compmath project run {milestone.name}", "key")
    for following in STAGES[stage.number : stage.number + 1]:
        then = Text("Sigue {}:", "Next is {}:").format(following.file).of(lang)
        yield Line(f"{then} compmath project guide {following.number}")


def progress_lines(verdicts: Sequence["Verdict"], lang: Lang) -> Iterator[Line]:
    own = sum(v.passed and not v.taken for v in verdicts)
    count = Text("Proyecto: {} de {} etapas superadas.", "Project: {} of {} stages passed.")
    yield Line(count.format(own, len(verdicts)).of(lang), "title")
    for v in verdicts:
        sign = {"passed": "✓", "failing": "✗", "todo": "·"}[v.state]
        notes = [Text("(tomada)", "(taken)").of(lang)] * v.taken
        notes += [f"→ run {m.name}" for m in MILESTONES if m.stage == v.stage]
        row = f"  {sign} {v.stage.number:2} {v.stage.name:10} {v.stage.title(lang):30}"
        style = "bad" if v.state == "failing" else "good" if v.passed and not v.taken else "plain"
        yield Line(f"{row} {' '.join(notes)}".rstrip(), style)
