"""What a check shows, on the reference here and on a learner's code in the runner's process."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from compmath.practice.isolated.plain import pack
from compmath.practice.outcomes import Outcome
from compmath.practice.program import Program
from compmath.practice.runner import Runner
from compmath.project import harness, sources
from compmath.project.stage import STAGES, Check, Stage

Files = Mapping[str, str]
"""Source code, by the name that imports it."""

RELATIVE_TOLERANCE = 1e-6


class Seen(NamedTuple):
    """The values of a check's expressions, or else the `failure` that came instead."""

    values: Sequence[Any] = ()
    failure: str = ""
    detail: str = ""
    lines: Mapping[str, int] = {}
    """The last line run in each of the learner's files, from the innermost."""
    printed: str = ""
    during: str = ""
    """The expression that failed, if the snippet itself ran to its end."""


class Trial(NamedTuple):
    check: Check
    seed: int
    swaps: Files = {}
    """What stands in for some of the library's files."""


def reference_files(stages: Sequence[Stage] = STAGES) -> dict[str, str]:
    return {stage.name: sources.reference(stage.name) for stage in stages}


@cache
def _homes(stage: Stage) -> dict[str, str]:
    return {name: s.name for s in (*stage.earlier, stage) for name in sources.defined(s.name)}


def on_reference(stage: Stage, trial: Trial) -> Seen:
    """Only for code of our own: it runs in this process."""
    library = harness.Library({**reference_files(), **trial.swaps})
    return _read(harness.observe(library, _homes(stage), [*trial.check[:3]], trial.seed), trial)


def on_learner(stage: Stage, trials: Sequence[Trial], files: Files, runner: Runner) -> list[Seen]:
    library = {s.name: "" for s in stage.earlier} | dict(files)
    stub = f"from _harness import observer\nobserve = observer({library!r}, {_homes(stage)!r})\n"
    program = Program(stub, "<project>", {"_harness": _harness()})
    cases = [pack([[*check[:3]], seed, dict(swaps)]) for check, seed, swaps in trials]
    outcomes = runner.run(program, "observe", cases)
    return [_of(outcome, files, trial) for outcome, trial in zip(outcomes, trials, strict=True)]


@cache
def _harness() -> str:
    return Path(harness.__file__).read_text(encoding="utf-8")


def _of(outcome: Outcome, files: Files, trial: Trial) -> Seen:
    if lost := outcome.failure:
        modules = {f"{name}.py": name for name in files}
        lines = {modules[file]: line for file, line in outcome.stuck.items() if file in modules}
        return Seen((), lost.kind, lost.detail, lines, outcome.printed)
    return _read(outcome.value, trial)._replace(printed=outcome.printed)


def _read(reply: Any, trial: Trial) -> Seen:
    match reply:
        case [str("seen"), *values] if len(values) == len(trial.check.see):
            return Seen(values)
        case [str("failed"), str(kind), str(detail), dict(lines), int(begun)] if kind:
            sound = {k: n for k, n in lines.items() if isinstance(k, str) and isinstance(n, int)}
            return Seen((), kind, detail, sound, during="".join(trial.check.see[begun - 1 : begun]))
    return Seen(failure="crash")


def numbers(value: Any) -> np.ndarray | None:
    """`value` as one array, if it is a number or a regular nest of them."""
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array if array.dtype.kind in "biuf" else None


def close(a: np.ndarray, b: np.ndarray, within: float) -> np.ndarray:
    with np.errstate(all="ignore"):
        return np.isclose(1.0 * a, 1.0 * b, RELATIVE_TOLERANCE, within, equal_nan=True)


def same(got: Any, wanted: Any, within: float) -> bool:
    a, b = numbers(got), numbers(wanted)
    if a is not None and b is not None:
        return a.shape == b.shape and bool(close(a, b, within).all())
    if isinstance(got, list) and isinstance(wanted, list):
        return len(got) == len(wanted) and all(map(same, got, wanted, [within] * len(got)))
    return a is None and b is None and type(got) is type(wanted) and got == wanted


def alike(a: Seen, b: Seen, check: Check) -> bool:
    """Whether both show the same values, or fail with the same type of exception."""
    if a.failure or b.failure:
        return (a.failure, a.detail.partition(":")[0]) == (b.failure, b.detail.partition(":")[0])
    return all(same(x, y, check.within) for x, y in zip(a.values, b.values, strict=True))
