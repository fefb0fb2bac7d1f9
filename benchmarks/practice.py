"""How long a learner waits for a verdict.

python -m benchmarks.practice
"""

import statistics
import subprocess
import sys
import time
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import duration, machine, process, race, ratio, table
from compmath.course.catalog import CourseClass, discover
from compmath.course.selection import select_one
from compmath.files import write_text
from compmath.practice.judge import judge_of
from compmath.practice.names import starter_name, with_exercise
from compmath.practice.source import shown_solution

COMPMATH = (sys.executable, "-m", "compmath")


def answer(course_class: CourseClass, right: bool) -> str:
    """The solution, or one that computes it and returns something else, to be diagnosed."""
    exercise = judge_of(course_class).exercise
    name = exercise.name
    spoil = f"right_{name} = {name}\n{name} = lambda *args: [right_{name}(*args)]\n"
    return shown_solution(exercise) + ("" if right else spoil)


def check_against_run(folder: Path, rnn: CourseClass) -> list[list[str]]:
    (folder / starter_name(rnn)).write_text(answer(rnn, right=True), encoding="utf-8")
    check = process(*COMPMATH, "check", rnn.id, "--dir", str(folder))
    times = race({"run": process(*COMPMATH, "run", rnn.id), "check": check}, rounds=11)
    measured = f"{ratio(times['check'] / times['run'])} ({duration(times['check'])})"
    return [[f"`check 313` against `run 313` ({duration(times['run'])})", measured, "1.3×"]]


def wrong_line(folder: Path, rnn: CourseClass) -> list[list[str]]:
    """An answer that no edit mends, so that the whole search runs."""
    source = answer(rnn, right=True).replace("np.tanh(", "np.arctan(np.pi / 3 * ")
    (folder / starter_name(rnn)).write_text(source, encoding="utf-8")
    command = [*COMPMATH, "check", rnn.id, "--dir", str(folder)]
    times = race({"check": lambda: subprocess.run(command, capture_output=True)}, rounds=5)
    return [["`check 313` on a wrong answer, with its line", duration(times["check"]), "1 s"]]


def save_to_verdict(folder: Path, rnn: CourseClass) -> list[list[str]]:
    command = [*COMPMATH, "watch", rnn.id, "--dir", str(folder), "--lang", "en"]
    waits = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as watch:
        assert watch.stdout
        for turn in range(16):
            source = answer(rnn, right=bool(turn % 2))
            start = time.perf_counter()
            if turn:  # the first screen needs no save
                (folder / starter_name(rnn)).write_text(source, encoding="utf-8")
            next(line for line in watch.stdout if b"q quit" in line)
            waits.append(time.perf_counter() - start)
            time.sleep(0.2)
        watch.communicate(b"q")
    measured = f"{duration(statistics.median(waits[1:]))} (slowest: {duration(max(waits[1:]))})"
    return [["save to verdict in `watch`", measured, "300 ms"]]


def whole_course(folder: Path, rnn: CourseClass) -> list[list[str]]:
    """Every exercise solved; then with nine more drafts of each, in folders of their own."""
    solved = {starter_name(c): answer(c, right=True) for c in with_exercise(discover())}
    rows = []
    for places in (["."], [f"draft-{n}" for n in range(9)]):
        for place, (name, source) in product(places, solved.items()):
            write_text(folder / place / name, source)
        commands = {"progress": ["progress"], "check 313": ["check", rnn.id]}
        sides = {k: process(*COMPMATH, *c, "--dir", str(folder)) for k, c in commands.items()}
        files = len(list(folder.rglob("*.py")))
        for name, seconds in race(sides, rounds=3).items():
            rows.append([f"`{name}` among {files} right answers", duration(seconds), ""])
    return rows


def main() -> None:
    rnn = select_one(discover(), "313")
    with TemporaryDirectory() as scratch:
        work = Path(scratch, "work")
        process(*COMPMATH, "init", str(work))()
        rows = check_against_run(work, rnn) + wrong_line(work, rnn) + save_to_verdict(work, rnn)
        rows += whole_course(work, rnn)
    print(table(["What", "Measured", "Target"], rows), machine(), sep="\n\n")


if __name__ == "__main__":
    main()
