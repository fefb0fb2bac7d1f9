"""A verdict in words, for a terminal or a feedback file, and as JSON."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from compmath.course.catalog import CourseClass
from compmath.lab.encoding import rounded
from compmath.language import Lang, Text
from compmath.practice.compare import part_name
from compmath.practice.judge import Case, Pointer, Verdict
from compmath.practice.lines import WIDTH, Line, clipped, fitted, height
from compmath.practice.outcomes import Failure
from compmath.practice.patterns import Diagnosis

_LOOK = Text("Mira esta línea. {}", "Look at this line. {}")
_OVERWRITES = Text(
    "Ojo: tu función sobrescribe {}, y quien la llama pierde sus datos. Trabaja sobre una copia.",
    "Note: your function overwrites {}, so its caller loses that data. Work on a copy.",
)


def verdict_lines(
    course_class: CourseClass, verdict: Verdict, lang: Lang, rows: int | None = None
) -> Iterator[Line]:
    """The result, the diagnosis, its line, and the smallest case that fails.

    With `rows`, the case and what was printed are cut so that all fits that many rows of a screen.
    """
    case = verdict.shown
    head = list(_head(course_class, verdict, case, lang))
    always = case.outcome.failure and len({c.outcome.failure for c in verdict.cases}) == 1
    for most in (12, 8, 6, 4, 3, 2, 1):
        lines = list(head)
        if not verdict.passed and not always:
            lines += [Line(), *_case_lines(case, verdict, lang, most)]
        if printed := case.outcome.printed.rstrip().splitlines():
            lines += [
                Line(),
                Line(Text("Tu código imprimió:", "Your code printed:").of(lang), "dim"),
            ]
            lines += _labelled("", printed, 2 * most)
        if not rows or height(lines) <= rows:
            break
    else:
        lines = [*head, *(line for line in lines[len(head) :] if line.text)]
    yield from fitted(lines, rows) if rows else lines


def _head(course_class: CourseClass, verdict: Verdict, case: Case, lang: Lang) -> Iterator[Line]:
    count = f"{sum(case.passed for case in verdict.cases)}/{len(verdict.cases)}"
    title = (
        f"{course_class.id} {course_class.title(lang)}: {count} {Text('casos', 'cases').of(lang)}"
    )
    yield Line(f"✓ {title}", "good") if verdict.passed else Line(f"✗ {title}", "bad")
    yield from (Line(note.of(lang), "dim") for note in verdict.notes)
    cause, pointer, failure = verdict.diagnosis, verdict.pointer, case.outcome.failure
    if cause or pointer or failure:
        yield Line()
    if cause:
        yield Line(cause.message.of(lang), "key")
    if failure:
        yield Line(failure.message.of(lang), "plain" if cause else "key")
        if failure.code and not (pointer and pointer.code == failure.code):
            yield Line(clipped(f"  {_place(failure, lang)}: {failure.code}"))
    if pointer:
        yield Line(_LOOK.format(pointer.message).of(lang), "key")
        yield Line(clipped(f"  {_place(pointer, lang)}: {pointer.code}", 2 * WIDTH))
    if note := overwriting(verdict):
        yield Line(note.of(lang))


def _place(where: Failure | Pointer, lang: Lang) -> str:
    cell = f"{Text('celda', 'cell').of(lang)} {where.cell}, " * bool(where.cell)
    return f"{cell}{Text('línea', 'line').of(lang)} {where.line}"


def overwriting(verdict: Verdict) -> Text | None:
    places = {place for case in verdict.cases for place in case.outcome.overwritten}
    names = [name for place, name in enumerate(verdict.cases[0].arguments) if place in places]
    return _OVERWRITES.format(", ".join(names)) if names else None


def diagnosis_json(verdict: Verdict, lang: Lang) -> dict[str, Any] | None:
    """The cause if it is known, or else what to look for; and the line, if it is known."""
    pointer = verdict.pointer
    found = verdict.diagnosis or (pointer and Diagnosis("wrong-line", pointer.message))
    return found and {
        "id": found.id,
        "message": found.message.of(lang),
        "line": pointer and pointer.line,
    }


def verdict_json(course_class: CourseClass, verdict: Verdict, lang: Lang) -> dict[str, Any]:
    return {
        "lab": course_class.id,
        "passed": verdict.passed,
        "score": rounded(verdict.score),
        "cases": [rounded(_case_json(case, lang)) for case in verdict.cases],
        "diagnosis": diagnosis_json(verdict, lang),
    }


def _case_json(case: Case, lang: Lang) -> dict[str, Any]:
    failure = case.outcome.failure
    return {
        "passed": case.passed,
        "input": _listed(case.arguments),
        "expected": _listed(case.expected),
        "actual": _listed(case.outcome.value),
        "error": failure
        and {"id": failure.kind, "message": failure.message.of(lang), "line": failure.line or None},
        "printed": case.outcome.printed,
    }


def _listed(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, dict):
        return {str(key): _listed(item) for key, item in value.items()}
    return [_listed(item) for item in value] if isinstance(value, list | tuple) else value


def _case_lines(case: Case, verdict: Verdict, lang: Lang, most: int) -> Iterator[Line]:
    """With at most `most` rows for each value. At the fewest, short ones share a row."""
    yield Line(Text("El caso más pequeño que falla:", "The smallest failing case:").of(lang), "dim")
    given = [
        line for name, value in case.arguments.items() for line in _value(f"{name} = ", value, most)
    ]
    yield from given if most > 2 else _side_by_side(given)
    pair = verdict.tolerance.first_difference(case.expected, case.outcome.value)
    if case.outcome.failure or not pair:
        return
    yield Line()
    for label, value in [
        (Text("esperado", "expected"), pair.expected),
        (Text("obtenido", "actual  "), pair.actual),
    ]:
        shape = "" if pair.aligned else _shape(value, lang)
        part = part_name(pair.path, verdict.parts).of(lang)
        space = " " * (part[:1] not in "[")
        yield from _value(f"{label.of(lang)}{space}{part}{shape}: ", value, most)
    if pair.aligned and pair.expected.size > 6:
        at = tuple(np.argwhere(~verdict.tolerance.close(pair.expected, pair.actual))[0].tolist())
        first = Text(
            "primera diferencia, en {}: {} frente a {}", "first difference, at {}: {} against {}"
        )
        values = (_shown(side[at].item()) for side in (pair.expected, pair.actual))
        yield Line("  " + first.of(lang).format(list(at), *values), "dim")


def _shape(value: Any, lang: Lang) -> str:
    if isinstance(value, np.ndarray):
        return f", {Text('forma', 'shape').of(lang)} {value.shape}"
    return (
        f", {type(value).__name__} ({len(value)})" if isinstance(value, list | tuple | dict) else ""
    )


def _value(label: str, value: Any, most: int) -> Iterator[Line]:
    rows = [row for row in _shown(value).split("\n") if row.strip()]
    if most <= 2 or (len(rows) > most and len(label) + sum(map(len, rows)) < WIDTH):
        rows = [" ".join(" ".join(rows).split())]
    return _labelled(label, rows, most)


def _labelled(label: str, rows: list[str], most: int) -> Iterator[Line]:
    for number, row in enumerate(rows if len(rows) <= most else [*rows[: most - 1], "…"]):
        text = f"  {' ' * len(label) if number else label}{row}"
        yield Line(clipped(text, 300 if most >= 12 else WIDTH))


def _side_by_side(lines: list[Line]) -> list[Line]:
    rows: list[str] = []
    for text, _ in lines:
        if rows and len(rows[-1]) + len(text) < WIDTH:
            rows[-1] += f" {text}"
        else:
            rows.append(text)
    return list(map(Line, rows))


def _shown(value: Any) -> str:
    if isinstance(value, np.ndarray):
        formatter: Any = {"float_kind": "{:.6g}".format}
        return np.array2string(value, 72, separator=", ", formatter=formatter, threshold=100)
    if isinstance(value, list | tuple | dict):
        if isinstance(value, dict):
            items, ends = [f"{key!r}: {_shown(item)}" for key, item in value.items()], "{}"
        else:
            items, ends = list(map(_shown, value)), "[]" if isinstance(value, list) else "()"
        inside = ", ".join(items)
        if "\n" in inside:
            inside = ",\n".join(items).replace("\n", "\n ")
        return f"{ends[0]}{inside}{ends[1]}"
    return f"{value:.6g}" if isinstance(value, float) else repr(value)
