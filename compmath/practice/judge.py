"""From what a learner's function returned to a verdict. Expected values never leave here."""

import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from compmath.course.catalog import CourseClass
from compmath.errors import InputError, LabError
from compmath.lab.exercise import Exercise
from compmath.language import Text
from compmath.practice.compare import Tolerance
from compmath.practice.handout import read_handout
from compmath.practice.isolated.plain import pack, unpack
from compmath.practice.outcomes import Failure, Outcome
from compmath.practice.patterns import ALSO_OVERFLOWS, Diagnosis, general_pattern, overflowed
from compmath.practice.runner import Runner

if TYPE_CHECKING:
    from compmath.practice.program import Program

_NO_EXERCISE = Text("La clase {} no tiene ejercicio.", "Class {} has no exercise.")
_BROKEN = Text("{} está mal: {}: {}", "{} is broken: {}: {}")


class Case(NamedTuple):
    arguments: dict[str, Any]
    expected: Any
    outcome: Outcome
    passed: bool

    @property
    def wrong_value(self) -> bool:
        return not self.passed and not self.outcome.failure


class Pointer(NamedTuple):
    """The learner's line to look at, and what to look for there."""

    line: int
    code: str
    message: Text
    cell: int = 0


@dataclass(frozen=True)
class Verdict:
    cases: Sequence[Case]
    diagnosis: Diagnosis | None
    tolerance: Tolerance
    notes: Sequence[Text] = ()
    pointer: Pointer | None = None
    parts: Sequence[Text] = ()
    """What the statement calls each part of the result, if it is a tuple."""

    @property
    def passed(self) -> bool:
        return all(case.passed for case in self.cases)

    @property
    def score(self) -> float:
        """The share of the cases that passed."""
        return sum(case.passed for case in self.cases) / len(self.cases)

    @property
    def state(self) -> str:
        """One of "passed", "failing", or "todo" for a function that is not written yet."""
        if all(c.outcome.failure and c.outcome.failure.kind == "not-written" for c in self.cases):
            return "todo"
        return "passed" if self.passed else "failing"

    @property
    def shown(self) -> Case:
        """The smallest failing case. With a diagnosis, one whose value bears it out."""
        failing = [case for case in self.cases if not case.passed]
        if self.diagnosis and (wrong := [case for case in failing if case.wrong_value]):
            finite = [c for c in wrong if not overflowed(c.expected, c.outcome)]
            failing = failing if self.diagnosis.id == "exception" else finite or wrong
        stopped = (c for c in failing if c.outcome.failure and c.outcome.failure.kind == "timeout")
        if not failing and not any(case.outcome.printed for case in self.cases):
            return self.cases[0]  # nothing of it is shown
        # After a timeout, the later ones never ran.
        return next(stopped, None) or min(failing or self.cases, key=lambda c: _size(c.arguments))


def _size(value: Any) -> int:
    if isinstance(value, dict | list | tuple):
        return sum(map(_size, value.values() if isinstance(value, dict) else value))
    return len(value) if isinstance(value, str) else np.size(value)


class Judge:
    """One exercise's cases for one seed, and the right and wrong answers to them."""

    def __init__(self, exercise: Exercise, seed: int = 0) -> None:
        self.exercise = exercise
        self.tolerance = Tolerance(exercise.rtol, exercise.atol)
        self.inputs = list(exercise.cases(np.random.RandomState(seed)))
        if not self.inputs or not all(isinstance(case, tuple) for case in self.inputs):
            raise LabError("cases must yield tuples of arguments; for one argument, `yield (x,)`.")
        self.packed = [pack(case) for case in self.inputs]
        with np.errstate(all="ignore"):
            self.expected = [unpack(pack(exercise.solution(*unpack(c)))) for c in self.packed]

    def check(self, program: "Program", runner: Runner, unseen: "Judge | None" = None) -> Verdict:
        """Judge a learner's code, which runs in `runner`'s process.

        Code that passes these cases must then pass the `unseen` judge's.
        """
        count = len(self.packed)
        more = [case for case in unseen.packed if case not in self.packed] if unseen else []
        cases = self.packed + more
        outcomes = runner.run(program, self.exercise.name, cases, count if more else 0)
        verdict = self.verdict(outcomes[:count])
        if unseen and more and verdict.passed:
            second = unseen.verdict([outcomes[cases.index(case)] for case in unseen.packed])
            return verdict if second.passed else second
        return verdict

    def call(self, function: Callable[..., Any]) -> list[Outcome]:
        """Run a trusted function on the cases, in this process."""
        return [self.outcome(function, case) for case in self.packed]

    def outcome(self, function: Callable[..., Any], case: Any) -> Outcome:
        try:
            with np.errstate(all="ignore"):
                return Outcome(unpack(pack(function(*unpack(case)))))
        except Exception as error:
            return Outcome(failure=Failure("exception", repr(error)))

    def verdict(self, outcomes: Sequence[Outcome]) -> Verdict:
        names = self.exercise.parameters
        cases = [
            Case(
                dict(zip(names, arguments, strict=False)),
                expected,
                outcome,
                not outcome.failure and self.tolerance.same(expected, outcome.value),
            )
            for arguments, expected, outcome in zip(
                self.inputs, self.expected, outcomes, strict=True
            )
        ]
        if not any(case.wrong_value for case in cases):
            return Verdict(cases, None, self.tolerance)
        return Verdict(cases, self._diagnose(cases), self.tolerance, parts=self._parts)

    @cached_property
    def _parts(self) -> Sequence[Text]:
        first = self.expected[0]
        return self.exercise.part_names(len(first)) if isinstance(first, tuple) else ()

    @cached_property
    def mistaken(self) -> list[list[Outcome]]:
        return [self.call(mistake.wrong) for mistake in self.exercise.mistakes]

    def _diagnose(self, cases: Sequence[Case]) -> Diagnosis | None:
        if exact := self._named_mistake(cases, ignoring=()):
            return exact
        # An overflow on a few extreme cases should not hide the mistake that all the others show.
        spoilt = [i for i, case in enumerate(cases) if overflowed(case.expected, case.outcome)]
        if 0 < len(spoilt) <= len(cases) / 3 and (found := self._named_mistake(cases, spoilt)):
            both = (f"{a} {b}" for a, b in zip(found.message, ALSO_OVERFLOWS, strict=True))
            return Diagnosis(found.id, Text(*both))
        results = [(c.expected, c.outcome.value) for c in cases if not c.outcome.failure]
        return general_pattern(results, self.tolerance, self._parts)

    def _named_mistake(self, cases: Sequence[Case], ignoring: Sequence[int]) -> Diagnosis | None:
        kept = [i for i in range(len(cases)) if i not in ignoring]
        if any(cases[i].wrong_value for i in kept):
            for mistake, outcomes in zip(self.exercise.mistakes, self.mistaken, strict=True):
                if all(self.matches(outcomes[i], cases[i].outcome) for i in kept):
                    return Diagnosis(mistake.id, mistake.message)
        return None

    def matches(self, mistaken: Outcome, actual: Outcome) -> bool:
        if mistaken.failure or actual.failure:
            return all(o.failure and o.failure.kind == "exception" for o in (mistaken, actual))
        return self.tolerance.same(mistaken.value, actual.value)


@cache
def judge_of(course_class: CourseClass, seed: int = 0) -> Judge:
    """The judge of a class's exercise. A broken exercise.py is named in one line."""
    path = course_class.exercise_file
    if not path.is_file():
        raise InputError(_NO_EXERCISE.format(course_class.id))
    try:
        with redirect_stdout(sys.stderr):
            if course_class.is_handout:
                return Judge(read_handout(path))
            return Judge(course_class.load("exercise").EXERCISE, seed)
    except (Exception, SystemExit) as error:
        raise LabError(_BROKEN.format(path, type(error).__name__, error)) from error
