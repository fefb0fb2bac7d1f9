"""The judge's side of the tutor: what it is told of an exercise, and its advice in words."""

import ast
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import permutations
from types import FrameType, FunctionType
from typing import TYPE_CHECKING, Any

import numpy as np

from compmath.errors import CompmathError
from compmath.lab.exercise import Mistake
from compmath.lab.rewriting import Rewritten
from compmath.language import Text
from compmath.practice.isolated.plain import unpack
from compmath.practice.judge import Judge, Pointer, Verdict
from compmath.practice.lines import line_of
from compmath.practice.patterns import Diagnosis
from compmath.practice.runner import Runner
from compmath.practice.source import shown_solution
from compmath.practice.tutor.wording import ALSO, HAS_MORE, LOOK_AT, explained

if TYPE_CHECKING:
    from compmath.practice.answers import Answer

Ask = Callable[[dict[str, Any]], Any]
"""Runs `advice.advise` on a brief, wherever the learner's code may run. None if that fails."""

_MOST_VALUES = 4000


def tutored_answer(judge: Judge, answer: "Answer", runner: Runner) -> Verdict:
    """The verdict on a file, whose code runs in `runner`'s process."""
    ask = partial(runner.consult, answer.program, judge.exercise.name)
    verdict = _tutored(judge, answer.verdict, answer.program.source, ask)
    if not (pointer := verdict.pointer):
        return verdict
    cell, line = answer.version.script.place(pointer.line)
    return replace(verdict, pointer=pointer._replace(cell=cell, line=line))


def tutored_function(judge: Judge, verdict: Verdict, function: Callable[..., Any]) -> Verdict:
    """The verdict on a function of a notebook, which runs in this process."""
    from compmath.practice.tutor.advice import advise
    from compmath.practice.tutor.live import recovered

    source, lines, scope = recovered(function)

    def ask(brief: dict[str, Any]) -> Any:
        with suppress(Exception):  # as in another process: a verdict never depends on its tutor
            return advise(source, function.__name__, scope, brief)

    verdict = _tutored(judge, verdict, source, ask)
    pointer = verdict.pointer
    return replace(verdict, pointer=pointer and pointer._replace(line=lines[pointer.line - 1]))


def _tutored(judge: Judge, verdict: Verdict, source: str, ask: Ask) -> Verdict:
    """A failing verdict, with the line of `source` to look at and whatever else can be said."""
    failures = [case.outcome.failure for case in verdict.cases]
    failing = [
        i
        for i, (case, failure) in enumerate(zip(verdict.cases, failures, strict=True))
        if case.wrong_value or (failure and failure.kind == "exception")
    ]
    if stopped := next((f for f in failures if f and f.kind == "timeout"), None):
        return replace(verdict, pointer=_endless(source, stopped.code))
    if not failing:
        return verdict
    mistakes = judge.exercise.mistakes
    cause = verdict.diagnosis
    is_named = bool(cause and cause.id in {mistake.id for mistake in mistakes})
    if not is_named and (both := _two_mistakes(judge, verdict)):
        cause, is_named = both, True
    shown = replace(verdict, diagnosis=cause).shown
    failure = shown.outcome.failure
    raising = next(i for i, case in enumerate(verdict.cases) if case is shown) if failure else None
    brief = _about(judge) | {"failing": failing, "raising": raising, "is_named": is_named}
    advice = ask(brief) if source else None
    line, kind, has_more, remaining, shapes = advice or (0, "", False, None, ())
    if failure and not cause and (why := explained(failure.detail, shapes)):
        cause = Diagnosis("exception", why)
    pointer = None
    if line and kind in LOOK_AT:
        message = LOOK_AT[kind]
        if remaining is not None:
            message = ALSO.format(message, mistakes[remaining].message)
        elif has_more:
            message = Text("{} {}", "{} {}").format(message, HAS_MORE)
        pointer = Pointer(line, line_of(source, line), message)
    return replace(verdict, diagnosis=cause, pointer=pointer)


def _endless(source: str, code: str) -> Pointer | None:
    """The `while` in which time ran out, if there is no doubt which."""
    with suppress(SyntaxError):
        loops = [n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.While)]
        loops = [n for n in loops if code in (ast.get_source_segment(source, n) or "")]
        if code and len(loops) == 1:
            return Pointer(loops[0].lineno, line_of(source, loops[0].lineno), LOOK_AT["endless"])
    return None


@cache
def _about(judge: Judge) -> dict[str, Any]:
    try:
        solution = shown_solution(judge.exercise)
    except (CompmathError, OSError):  # a handout has none
        solution = ""
    return {
        "solution": solution,
        "name": judge.exercise.name,
        "cases": [unpack(case) for case in judge.packed],
        "expected": judge.expected,
        "second": [
            _computed_by(judge.exercise.second, c) if solution else [] for c in judge.packed
        ],
        "mistakes": [[[] if o.failure else [o.value] for o in each] for each in judge.mistaken],
        "tolerance": tuple(judge.tolerance),
    }


def _computed_by(function: Callable[..., Any], case: Any) -> np.ndarray:
    """The numbers that a function, and all that it calls, hold as they return."""
    found: dict[int, Any] = {}

    def note(frame: FrameType, event: str, result: Any) -> None:
        if event == "return" and len(found) < 200:
            for value in (result, *frame.f_locals.values()):
                if isinstance(value, np.ndarray | np.floating) and value.dtype.kind == "f":
                    found[id(value)] = value

    arguments = unpack(case)
    with np.errstate(all="ignore"), suppress(Exception):
        if sys.getprofile():  # somebody's profiler, which could not be put back
            return np.zeros(0)
        sys.setprofile(note)
        try:
            function(*arguments)
        finally:
            sys.setprofile(None)
    return np.concatenate([np.zeros(0), *found.values()], axis=None)[:_MOST_VALUES]


def _two_mistakes(judge: Judge, verdict: Verdict) -> Diagnosis | None:
    """Two known mistakes that, made together, give the learner's results."""
    cases = sorted(
        zip(verdict.cases, judge.packed, strict=True), key=lambda c: not c[0].wrong_value
    )
    for first, second, both in _composed(judge) if cases[0][0].wrong_value else ():
        if all(judge.matches(judge.outcome(both, packed), case.outcome) for case, packed in cases):
            return Diagnosis(f"{first.id}+{second.id}", ALSO.format(first.message, second.message))
    return None


def _composed(judge: Judge) -> Iterator[tuple[Mistake, Mistake, Callable[..., Any]]]:
    """Most mistakes misuse the solution. Made to misuse another mistake, one commits both.

    Two that rewrite it are made one after the other.
    """
    exercise = judge.exercise
    for outer, inner in permutations(exercise.mistakes, 2):
        wrong = outer.wrong
        if isinstance(wrong, Rewritten) and isinstance(inner.wrong, Rewritten):
            if outer.id < inner.id and not wrong.changes.keys() & inner.wrong.changes.keys():
                yield outer, inner, replace(wrong, changes={**wrong.changes, **inner.wrong.changes})
        elif isinstance(wrong, FunctionType) and exercise.name in wrong.__code__.co_names:
            scope = wrong.__globals__ | {exercise.name: inner.wrong}
            yield (
                outer,
                inner,
                FunctionType(wrong.__code__, scope, None, wrong.__defaults__, wrong.__closure__),
            )
