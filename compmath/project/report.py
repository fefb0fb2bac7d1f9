"""A verdict as lines that fit 80 × 24, and as JSON."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from compmath.language import Lang, Text
from compmath.practice.lines import Line, clipped
from compmath.practice.outcomes import FAILURES
from compmath.project import symptoms
from compmath.project.judge import Place, Verdict
from compmath.project.observing import Seen, close, numbers, same

_FAILURES = FAILURES | {
    "no-file": Text(
        "Falta {}. Lo repone: compmath project init .",
        "{} is missing. To get it back: compmath project init .",
    ),
    "no-function": Text("Falta la definición de {}.", "The definition of {} is missing."),
}
_STATES = {
    "passed": Text("superada", "passed"),
    "failing": Text("aún no", "not yet"),
    "todo": Text("por escribir", "to write"),
    "taken": Text("tomada de la referencia; no da puntos", "taken from the reference; no marks"),
}
_EARLIER = Text(
    "El fallo viene de la etapa {}: con su versión de referencia, esto funciona.",
    "The fault comes from stage {}: with the reference's version of it, this works.",
)
_HELPERS = {
    "randn": Text("randn: un Tensor al azar", "randn: a random Tensor"),
    "filled": Text("filled: pone pesos al azar", "filled: sets random weights"),
    "backprop": Text("backprop: backward con un g al azar", "backprop: backward from a random g"),
}
_WIDTH = 78


def heading(verdict: Verdict, lang: Lang) -> Line:
    stage, is_supplied = verdict.stage, verdict.taken and verdict.passed
    sign = {"passed": "✓", "failing": "✗", "todo": "·"}[verdict.state]
    state = _STATES["taken" if is_supplied else verdict.state].of(lang)
    if verdict.solved and not verdict.passed:
        state += f" ({verdict.solved}/{len(stage.checks)})"
    style = "good" if verdict.passed else "bad" if verdict.state == "failing" else "title"
    return Line(f"{sign} {stage.number} {stage.title(lang)}: {state}", style)


def verdict_lines(verdict: Verdict, lang: Lang) -> Iterator[Line]:
    yield heading(verdict, lang)
    place, got = verdict.place, verdict.got
    if verdict.state == "todo" and place:
        yield Line(Text("Ahora escribe {}.", "Now write {}.").format(_where(place)).of(lang), "key")
    elif verdict.state == "todo":
        yield Line(failure_text(got).of(lang), "key")
    if verdict.state != "failing" or not place or not (check := verdict.check):
        return
    if place.stage != verdict.stage and got.failure != "timeout":
        yield Line(_EARLIER.format(place.stage.number).of(lang), "key")
    if remark := verdict.mistake.message if verdict.mistake else _symptom(verdict):
        yield Line(remark.of(lang), "key")
    yield Line(Text("Mira {}.", "Look at {}.").format(_where(place)).of(lang))
    if place.code:
        yield Line(_cut(f"    {place.code}"))
    yield Line()
    yield Line(Text("Se probó:", "What was tried:").of(lang), "title")
    yield from (Line(f"    {line}") for line in check.run.split("\n"))
    if used := [text.of(lang) for name, text in _HELPERS.items() if f"{name}(" in check.run]:
        yield Line(f"({'; '.join(used)})", "dim")
    if got.failure:
        yield from [Line(got.during, "title")] * bool(got.during)
        yield Line(_cut(failure_text(got).of(lang), 2 * _WIDTH - 16), "bad")
    else:
        expression, wanted, came = difference(verdict)
        yield Line(expression, "title")
        yield Line(_cut(f"    {Text('esperado:', 'expected:').of(lang)} {wanted}"))
        yield Line(_cut(f"    {Text('obtenido:', 'got:     ').of(lang)} {came}"))
    for line in got.printed.splitlines()[-2:]:
        yield Line(_cut(f"    print: {line}"), "dim")


def _symptom(verdict: Verdict) -> Text | None:
    """What can be said of a mistake that has no name."""
    check, place = verdict.check, verdict.place
    assert check and place
    if verdict.got.failure:
        return symptoms.of_error(verdict.got.detail, place.stage.number)
    expression, _, came = difference(verdict)
    if remark := symptoms.of_value(expression, came):
        return remark
    if check.says and place.function == check.of:
        return Text(*check.says)
    is_gradient = "grad" in expression and ".data" in check.see[0]
    return symptoms.GRADIENT if is_gradient and verdict.stage.name != "training" else None


def failure_text(got: Seen) -> Text:
    return _FAILURES.get(got.failure, Text("{}", "{}")).format(got.detail or got.failure)


def difference(verdict: Verdict) -> tuple[str, str, str]:
    """The first expression that differs, what it should be and what it is, each briefly."""
    assert verdict.check
    within = verdict.check.within
    shown = zip(verdict.check.see, verdict.expected.values, verdict.got.values, strict=True)
    expression, wanted, came = next(item for item in shown if not same(item[2], item[1], within))
    texts, a, b = (_brief(wanted), _brief(came)), numbers(wanted), numbers(came)
    if a is None or b is None:
        return expression, *texts
    is_long = max(map(len, texts)) > _WIDTH - 14
    if a.shape != b.shape:
        if is_long or a.ndim != b.ndim:
            texts = (f"shape {a.shape}: {texts[0]}", f"shape {b.shape}: {texts[1]}")
    elif is_long or texts[0] == texts[1]:
        at = tuple(int(i) for i in np.argwhere(~close(b, a, within))[0])
        return f"{expression}{list(at) or ''}", f"{a[at]:.9g}", f"{b[at]:.9g}"
    return expression, *texts


def _brief(value: Any) -> str:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list):
        return f"[{', '.join(map(_brief, value[:40]))}]"
    if isinstance(value, str) and value.startswith("<") and value.endswith(">"):
        return value  # the harness's name for a type
    return f"{value + 0.0:.5g}" if isinstance(value, float) else repr(value)


def _where(place: Place) -> Text:
    file = f"{place.stage.file}:{place.line}" if place.line else place.stage.file
    return (
        Text("{}, en {}", "{}, in {}").format(place.function, file)
        if place.function
        else Text(file, file)
    )


def _cut(text: str, width: int = _WIDTH) -> str:
    return clipped(text.replace("\n", " "), width)


def verdict_json(verdict: Verdict, lang: Lang) -> dict[str, Any]:
    stage, place, got = verdict.stage, verdict.place, verdict.got
    facts = {"stage": stage.name, "number": stage.number, "passed": verdict.passed}
    facts |= {"state": verdict.state, "taken": verdict.taken, "diagnosis": None}
    if not verdict.passed:
        told = verdict.mistake.message if verdict.mistake else got.failure and failure_text(got)
        facts["diagnosis"] = {
            "id": cause(verdict),
            "message": told.of(lang) if told and got.failure != "not-written" else None,
            "stage": (place.stage if place else stage).name,
            "function": (place and place.function) or None,
            "line": (place and place.line) or None,
        }
    if verdict.state == "failing" and verdict.check:
        facts["tried"] = verdict.check.run
        if not got.failure:
            facts |= dict(zip(("expression", "expected", "got"), difference(verdict), strict=True))
    return facts


def cause(verdict: Verdict) -> str:
    """The id of the mistake or of the failure; empty for a pass."""
    if verdict.mistake:
        return verdict.mistake.id
    return "" if verdict.passed else verdict.got.failure or "wrong-values"
