"""How often a wrong answer is told its cause or its line, and how often a wrong line.

python -m benchmarks.diagnosis FOLDER [--list]

FOLDER holds files named `NNN_anything.py`, for class NNN. Each wrong line ends in `# WRONG`; for an
omission, so does each line at which a tutor could fairly point. The comment is taken out before
checking. A file with none is a right answer, and must pass. An attempt has two mistakes if `two` is
a word of its file's name (`313_two_loop.py`).
"""

import argparse
import re
import statistics
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.harness import duration, machine, table
from compmath.course.catalog import discover
from compmath.course.selection import select_one
from compmath.practice.checking import check_file
from compmath.practice.judge import judge_of
from compmath.practice.names import with_exercise
from compmath.practice.report import diagnosis_json
from compmath.practice.runner import Runner

_LABEL = re.compile(r"\s*#\s*WRONG\s*$")


class Result(NamedTuple):
    name: str
    wrong_lines: set[int]
    passed: bool
    id: str
    is_named: bool
    """The diagnosis is one of the exercise's own mistakes, or two of them."""
    line: int | None
    seconds: float

    @property
    def is_misled(self) -> bool:
        return self.line is not None and self.line not in self.wrong_lines

    @property
    def is_helped(self) -> bool:
        """A pattern such as `wrong-shape` is no cause, and a cause with a wrong line is no help."""
        return not self.is_misled and (self.is_named or self.line is not None)

    @property
    def has_two(self) -> bool:
        return "two" in re.split(r"[\W_]", self.name)


def results(paths: Sequence[Path]) -> Iterator[Result]:
    """Each attempt, through the same steps as `compmath check --file`."""
    classes = with_exercise(discover())
    with Runner(fenced=True) as runner, TemporaryDirectory() as scratch:
        for path in paths:
            rows = path.read_text(encoding="utf-8").split("\n")
            chosen = select_one(classes, re.split(r"\D", path.name)[0])
            file = Path(scratch, "answer.py")
            file.write_text("\n".join(_LABEL.sub("", row) for row in rows), encoding="utf-8")
            mistakes = {mistake.id for mistake in judge_of(chosen).exercise.mistakes}
            start = time.perf_counter()
            verdict = check_file(chosen, classes, file, runner)
            seconds = time.perf_counter() - start
            found = diagnosis_json(verdict, "en") or {"id": "", "line": None}
            wrong = {number for number, row in enumerate(rows, 1) if _LABEL.search(row)}
            is_named = set(found["id"].split("+")) <= mistakes
            yield Result(
                path.name, wrong, verdict.passed, found["id"], is_named, found["line"], seconds
            )


def report(every: Sequence[Result]) -> str:
    wrong = [r for r in every if r.wrong_lines]
    groups = {"all": wrong, "one mistake": [r for r in wrong if not r.has_two]}
    groups["two mistakes"] = [r for r in wrong if r.has_two]
    for kind, _ in Counter(map(_kind, wrong)).most_common():
        groups[kind] = [r for r in wrong if _kind(r) == kind]
    rows = [
        [
            name,
            len(group),
            _share([r.is_helped for r in group]),
            _share([r.is_named for r in group]),
            _share([r.line in r.wrong_lines for r in group]),
            _share([r.is_misled for r in group]),
        ]
        for name, group in groups.items()
        if group
    ]
    header = ["Wrong attempts", "Count", "Cause or right line", "Cause", "Right line", "Wrong line"]
    right = [r for r in every if not r.wrong_lines]
    lines = [
        table(header, rows),
        "",
        f"Right answers that pass: {sum(r.passed for r in right)} of {len(right)}.",
    ]
    for name, group in (("right", right), ("wrong", wrong)):
        if times := sorted(r.seconds for r in group):
            marks = (statistics.median(times), times[int(0.95 * (len(times) - 1))], times[-1])
            lines.append(
                "Time for a {} one: median {}, 95th percentile {}, slowest {}.".format(
                    name, *map(duration, marks)
                )
            )
    return "\n".join(lines)


def _kind(result: Result) -> str:
    if result.passed:
        return "passed, though wrong"
    if result.is_named:
        return "a known mistake"
    kinds = {"exception": "an exception", "wrong-line": "a line alone", "": "no diagnosis"}
    return kinds.get(result.id, "a pattern")


def _share(facts: Sequence[bool]) -> str:
    return f"{sum(facts)} ({sum(facts) / len(facts):.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--list", action="store_true", help="name the attempts that were not helped"
    )
    options = parser.parse_args()
    if not (paths := sorted(options.folder.glob("[0-9]*.py"))):
        parser.error(f"{options.folder} has no file named NNN_anything.py")
    every = list(results(paths))
    for r in every if options.list else ():
        if not (r.is_helped if r.wrong_lines else r.passed):
            print(f"{r.name}: {r.id or _kind(r)}, line {r.line}; labelled {sorted(r.wrong_lines)}")
    print(report(every), machine(), sep="\n\n")
    raise SystemExit(any(not r.passed for r in every if not r.wrong_lines))


if __name__ == "__main__":
    main()
