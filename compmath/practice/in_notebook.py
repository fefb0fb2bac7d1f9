"""`compmath.check`: the verdict on a function that lives in this process. It needs only NumPy."""

import dis
import io
import linecache
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from html import escape
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from compmath.course.catalog import CourseClass, discover
from compmath.course.selection import select_one
from compmath.errors import InputError
from compmath.language import Lang, Text
from compmath.practice.isolated.attempt import MAX_PRINTED_BYTES, called, failure_of
from compmath.practice.isolated.loading import ALLOWED_MODULES
from compmath.practice.isolated.plain import unpack
from compmath.practice.judge import Verdict, judge_of
from compmath.practice.lines import as_text, printable
from compmath.practice.outcomes import Failure, Outcome
from compmath.practice.report import diagnosis_json, verdict_json, verdict_lines
from compmath.practice.runner import SECONDS
from compmath.practice.settings import class_folders, read_settings, workspace_root

_STYLES = {
    "good": "color:#2e9e4f;font-weight:bold",
    "bad": "color:#e5484d;font-weight:bold",
    "key": "font-weight:bold",
    "dim": "opacity:.7",
}


@dataclass(frozen=True, repr=False)
class Checked:
    """A verdict that displays itself. It is true if the function passed."""

    course_class: CourseClass
    verdict: Verdict
    lang: Lang

    @property
    def passed(self) -> bool:
        return self.verdict.passed

    @property
    def score(self) -> float:
        """The share of the cases that passed."""
        return self.verdict.score

    @property
    def diagnosis(self) -> dict[str, Any] | None:
        """The mistake's `id`, `message` and `line`, as far as they are known."""
        return diagnosis_json(self.verdict, self.lang)

    def as_json(self) -> dict[str, Any]:
        """What `compmath check --json` prints."""
        return verdict_json(self.course_class, self.verdict, self.lang)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return as_text(verdict_lines(self.course_class, self.verdict, self.lang)).rstrip()

    def _repr_html_(self) -> str:
        rows = (
            f'<span style="{_STYLES.get(line.style, "")}">{escape(printable(line.text))}</span>'
            for line in verdict_lines(self.course_class, self.verdict, self.lang)
        )
        return '<pre style="white-space:pre-wrap">' + "\n".join(rows) + "</pre>"


def check(
    exercise: int | str,
    function: Callable[..., Any],
    /,
    *,
    lang: Lang | None = None,
    classes: Sequence[str | os.PathLike[str]] = (),
) -> Checked:
    """Check your function as `compmath check` would: `compmath.check(321, softmax)`."""
    if callable(exercise):
        raise InputError(
            Text(
                "La clase va primero, y luego la función: compmath.check(321, softmax)",
                "The class goes first, then the function: compmath.check(321, softmax)",
            )
        )
    if not callable(function):
        raise InputError(
            Text(
                f"Pasa la función misma, no su resultado: compmath.check({exercise}, f)",
                f"Give the function itself, not its result: compmath.check({exercise}, f)",
            )
        )
    root = workspace_root(Path())
    edition = (lang or os.environ.get("COMPMATH_LANG") or read_settings(root).lang).lower()
    folders = [classes] if isinstance(classes, str | os.PathLike) else classes
    chosen = select_one(discover(list(map(Path, folders)), class_folders(root)), str(exercise))
    judge, outcomes = judge_of(chosen), []
    try:
        if module := next(_foreign_modules(function, set()), None):
            rest = Failure("forbidden-import", module)
        else:
            with _time_limit():
                for case in judge.packed:
                    outcomes.append(_call(function, case))
            rest = None
    except _TimeIsUp as error:
        rest = _failure(["timeout", f"{SECONDS:g}"], function, error)
    outcomes += [Outcome(failure=rest)] * (len(judge.packed) - len(outcomes))
    if (verdict := judge.verdict(outcomes)).state == "failing":
        from compmath.practice.tutor.consulting import tutored_function

        with suppress(_TimeIsUp), _time_limit():
            verdict = tutored_function(judge, verdict, function)
    return Checked(chosen, verdict, "en" if edition == "en" else "es")


class _TimeIsUp(BaseException):
    pass


class _Printed(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(MAX_PRINTED_BYTES - self.tell(), 0)])
        return len(text)


def _call(function: Callable[..., Any], case: Any) -> Outcome:
    with redirect_stdout(printed := _Printed()), np.errstate(all="ignore"):
        try:
            value, overwritten = called(function, case).values()
            return Outcome(unpack(value), None, printed.getvalue(), tuple(overwritten))
        except (Exception, SystemExit) as error:
            failure = _failure(failure_of(error, 1), function, error)
            return Outcome(None, failure, printed.getvalue())


def _failure(what: list[Any], function: Callable[..., Any], error: BaseException) -> Failure:
    """With the innermost of the learner's own lines, unless `what` says that none helps."""
    scope = getattr(function, "__globals__", None)
    own = [(f, n) for f, n in traceback.walk_tb(error.__traceback__) if f.f_globals is scope]
    if not own or what[2:] == [0]:
        return Failure(*what[:2])
    frame, line = own[-1]
    return Failure(
        what[0], what[1], line, linecache.getline(frame.f_code.co_filename, line).strip()
    )


@contextmanager
def _time_limit() -> Iterator[None]:
    """Where there are timers. Elsewhere the notebook's own stop button ends an endless loop."""

    def stop(*_: object) -> None:
        raise _TimeIsUp

    try:
        before = signal.signal(signal.SIGPROF, stop)
    except (AttributeError, ValueError):
        yield
        return
    signal.setitimer(signal.ITIMER_PROF, SECONDS, 0.1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


def _foreign_modules(value: Any, seen: set[int]) -> Iterator[str]:
    """The installed packages that `value` leans on, other than NumPy: `grade` has none."""
    home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
    package = str(home).partition(".")[0]
    if id(value) in seen or package in ALLOWED_MODULES:
        return
    seen.add(id(value))
    if _is_installed(package):
        yield str(home)
    elif isinstance(value, FunctionType):
        codes = [value.__code__]
        for code in codes:
            codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        steps = [step for code in codes for step in dis.get_instructions(code)]
        loaded = {str(step.argval) for step in steps if step.opname.startswith("LOAD_")}
        imported = ""
        for step in steps:
            if step.opname == "LOAD_GLOBAL":
                yield from _foreign_modules(value.__globals__.get(step.argval), seen)
            elif step.opname == "IMPORT_NAME":
                imported = step.argval
            elif imported and step.opname.startswith("STORE_"):
                if step.argval in loaded and _is_installed(imported.partition(".")[0]):
                    yield imported
                imported = ""


def _is_installed(package: str) -> bool:
    from importlib.util import find_spec

    if package in ALLOWED_MODULES or package in ("", "__main__", "None"):
        return False
    loaded = sys.modules.get(package)
    spec = loaded.__spec__ if loaded else find_spec(package)
    return package == "compmath" or "-packages" in str(getattr(spec, "origin", ""))
