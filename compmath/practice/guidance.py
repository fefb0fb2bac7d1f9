"""What a learner is told between verdicts: hints, progress, and what to do next."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from compmath.course.catalog import CourseClass
from compmath.language import Lang, Text
from compmath.practice.checking import judge
from compmath.practice.lines import Line, Style, first_hints
from compmath.practice.workspace import Workspace

ALL_DONE = Text("Has resuelto todos los ejercicios.", "You have solved every exercise.")
_MARKS: dict[str, tuple[str, Style]] = {
    "passed": ("✓", "good"),
    "failing": ("✗", "bad"),
    "todo": ("○", "dim"),
}


def statement_lines(course_class: CourseClass, lang: Lang) -> Iterator[Line]:
    yield from map(Line, judge(course_class).exercise.statement.of(lang).split("\n"))


def hint_lines(course_class: CourseClass, count: int, lang: Lang) -> Iterator[Line]:
    way_out = Text(
        "No hay más pistas. La solución: compmath solution {}",
        "There are no more hints. The solution: compmath solution {}",
    )
    hints = judge(course_class).exercise.hints
    return first_hints(hints, count, way_out.format(course_class.id), lang)


def next_line(workspace: Workspace, course_class: CourseClass | None, lang: Lang) -> Line:
    if course_class is None:
        return Line(ALL_DONE.of(lang), "good")
    text = Text(
        "Siguiente: edita {} y ejecuta `compmath check {}`.",
        "Next: edit {} and run `compmath check {}`.",
    )
    return Line(text.of(lang).format(workspace.file(course_class), course_class.id))


def progress_lines(states: dict[CourseClass, str], lang: Lang, *, every: bool) -> Iterator[Line]:
    """A bar per part. Below it go all its exercises, or only those that were begun."""
    for title, group in groupby(states, key=lambda c: c.part_title(lang)):
        part = list(group)
        bar = "".join({"passed": "█", "failing": "▒", "todo": "░"}[states[c]] for c in part)
        yield Line(title, "title")
        yield Line(f"  {bar} {sum(states[c] == 'passed' for c in part)}/{len(part)}")
        for c in (c for c in part if every or states[c] != "todo"):
            mark, style = _MARKS[states[c]]
            yield Line(f"  {mark} {c.id} {c.title(lang)}", style)
        yield Line()
    done = Text("Resueltos: {} de {}.", "Solved: {} of {}.").of(lang)
    yield Line(done.format(list(states.values()).count("passed"), len(states)), "title")


def progress_json(states: dict[CourseClass, str], upcoming: CourseClass | None) -> dict[str, Any]:
    return {
        "passed": list(states.values()).count("passed"),
        "total": len(states),
        "next": upcoming and upcoming.id,
        "exercises": [{"lab": c.id, "part": c.part, "state": state} for c, state in states.items()],
    }
