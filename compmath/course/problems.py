"""A class's problems, drawn with a seed and put into words."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from traceback import extract_tb
from typing import Any, NamedTuple

import numpy as np

from compmath.course.catalog import CourseClass
from compmath.errors import CompmathError, InputError, LabError, nearest
from compmath.lab.models import Params
from compmath.lab.problems import Draw, Problem, Step, written
from compmath.lab.texts import Texts, filled
from compmath.lab.types import Array
from compmath.language import LANGUAGES, Lang, Text, speaking

_PLACE = re.compile(r"(?<![_^])\{[^\W\d]\w*(?::[^{}]*)?\}")
_WHOLE_POWER = re.compile(r"\^\((−?\d+)\)")
_RAISED = str.maketrans("−0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_NONE = Text(
    "La clase {0} no tiene problemas. Irían en {1}.",
    "Class {0} has no problems. They would go in {1}.",
)
_BROKEN = Text("{} no funciona: {}: {}", "{} is broken: {}: {}")
_NOT_FINITE = Text("{} no da números finitos", "{} does not give finite numbers")
_EXTREME = Text(
    "Con esos valores, {}. Usa otros menos extremos.", "With those values, {}. Use milder ones."
)
_TAKES_NONE = Text(
    "Los problemas de la clase {} eligen sus números. Quita --set y --params, o cambia --seed.",
    "The problems of class {} draw their own numbers. Drop --set and --params, or change --seed.",
)
_NOT_TAKEN = Text(
    "Los problemas de la clase {} no admiten '{}'.{} Admiten: {}.",
    "The problems of class {} do not take '{}'.{} They take: {}.",
)
_NO_PARAMETER = Text(
    "TAKES nombra '{}', que no es un parámetro de lab.py", "TAKES names '{}', which lab.py lacks"
)
_UNFILLED = Text("«{}» cita {}, que no tiene valor", "'{}' quotes {}, which has no value")
_UNSTEADY = Text(
    "las respuestas cambian con la misma semilla; saca los números solo de `draw`",
    "the answers change for one seed; take the numbers only from `draw`",
)


class Asked(NamedTuple):
    """One step."""

    ask: str
    answer: Array
    working: str
    slips: list[tuple[Array, str]]


class Question(NamedTuple):
    title: str
    statement: str
    steps: list[Asked]
    lesson: str
    """The class that teaches it: its own, unless its table in `text.toml` says `lesson = 302`."""


def has_problems(course_class: CourseClass) -> bool:
    return (course_class.folder / "problems.py").is_file()


def questions(
    course_class: CourseClass,
    seed: int,
    lang: Lang,
    given: Mapping[str, Any] | None = None,
    *,
    unsolved: bool = False,
    brief: bool = False,
) -> list[Question]:
    """With `unsolved`, as on paper, wording that quotes the answer to a step has a blank there.

    `brief` leaves out the working and the slips, which are most of the words.
    """
    with _running(course_class), speaking(lang):
        texts, draw = Texts(course_class.folder / "problems.py"), Draw(seed, given)
        if not (makers := course_class.load("problems").PROBLEMS):
            raise ValueError("PROBLEMS = []")
        drawn = [(make.__name__, make(draw)) for make in makers]
        for name, problem in drawn:
            if step := _not_finite(name, problem):
                reason = _NOT_FINITE.format(step)
                raise InputError(_EXTREME.format(reason)) if given else ValueError(reason)
            if unsolved:
                problem.values |= {step.name: "____" for step in problem.steps}
        return [_worded(problem, texts, name, course_class.id, brief) for name, problem in drawn]


def taken(course_class: CourseClass, typed: Mapping[str, Any], lang: Lang) -> dict[str, Any]:
    """The values in `typed`, validated by the lab among its defaults, if the problems take them."""
    if not typed:
        return {}
    from compmath.lab.inputs import find_key, validate

    with _running(course_class):
        if not (takes := list(getattr(course_class.load("problems"), "TAKES", ()))):
            raise InputError(_TAKES_NONE.format(course_class.id))
        model = _parameters(course_class)
        for key in typed:
            if find_key(key, model) not in takes:
                hint, names = nearest(key, takes), ", ".join(takes)
                raise InputError(_NOT_TAKEN.format(course_class.id, key, hint, names))
        with speaking(lang):
            valid, named = validate(model, typed), {find_key(key, model) for key in typed}
        return {name: getattr(valid, name) for name in takes if name in named}


def flaws(course_class: CourseClass, seeds: Sequence[int] = range(5)) -> list[str]:
    """What is wrong with the problems, each thing once. A class with none has nothing."""
    if not has_problems(course_class):
        return []
    found: list[Text] = []
    try:
        for seed in seeds:
            es, en = (questions(course_class, seed, lang) for lang in LANGUAGES)
            found += [_UNSTEADY] * (_answers(es) != _answers(en))
            found += [
                _UNFILLED.format(question.title, place)
                for question in es + en
                for place in _PLACE.findall("\n".join(wording(question)))
            ]
        with _running(course_class):
            for name in getattr(course_class.load("problems"), "TAKES", ()):
                if name not in _parameters(course_class).model_fields:
                    found.append(_NO_PARAMETER.format(name))
    except CompmathError as error:
        return [str(error)]
    return [f"problems.py: {flaw}" for flaw in dict.fromkeys(found)]


def wording(question: Question) -> Iterator[str]:
    """Everything that a question may put on the screen."""
    yield from (question.title, question.statement)
    for step in question.steps:
        yield from (step.ask, step.working, *(why for _, why in step.slips))


def _answers(drawn: list[Question]) -> list[Any]:
    return [step.answer.tolist() for question in drawn for step in question.steps]


def _parameters(course_class: CourseClass) -> type[Params]:
    from compmath.lab.execution import Lab

    return Lab.of(course_class.load("lab").run).params


def _not_finite(name: str, problem: Problem) -> str:
    """The first step whose answer is not made of finite numbers."""
    for step in problem.steps:
        answer = np.asarray(step.answer)
        if answer.dtype.kind not in "fiub" or not answer.size or not np.isfinite(answer).all():
            return f"{name}.{step.name}"
    return "" if problem.steps else name


@contextmanager
def _running(course_class: CourseClass) -> Iterator[None]:
    """Around the class's own code, whose failure becomes one line that says where it was."""
    where = course_class.folder / "problems.py"
    if not has_problems(course_class):
        raise InputError(_NONE.format(course_class.id, where))
    try:
        with redirect_stdout(sys.stderr), np.errstate(all="ignore"):
            yield
    except CompmathError:
        raise
    except (Exception, SystemExit) as error:
        own = [
            f for f in extract_tb(error.__traceback__) if Path(f.filename).parent == where.parent
        ]
        place = f"{own[-1].filename}:{own[-1].lineno}" if own else where
        raise LabError(_BROKEN.format(place, type(error).__name__, error)) from error


def _worded(problem: Problem, texts: Texts, name: str, number: str, brief: bool) -> Question:
    def say(*keys: str) -> str:
        text = filled(str(texts.text("problems", name, *keys)), problem.values, written)
        return _WHOLE_POWER.sub(lambda m: m[1].translate(_RAISED), text).strip("\n")

    def asked(step: Step) -> Asked:
        ask, answer = say(step.name, "ask"), np.asarray(step.answer)
        if brief:
            return Asked(ask, answer, "", [])
        slips = [(np.asarray(value), say(step.name, key)) for key, value in step.slips.items()]
        slips = [slip for slip in slips if np.isfinite(slip[0]).all()]
        return Asked(ask, answer, say(step.name, "working"), slips)

    lesson = texts.entry("problems", name, "lesson", default=number)
    return Question(say("title"), say("statement"), list(map(asked, problem.steps)), str(lesson))
