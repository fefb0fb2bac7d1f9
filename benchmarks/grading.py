"""How long an instructor waits for a gradebook, and nbgrader beside it on the same notebooks.

python -m benchmarks.grading [--students 50] [--rival 30]

Each kind of download is timed with so many students, and the zip with ten times as many too.
The first run installs nbgrader, which brings all of Jupyter, in an environment of its own.
"""

import argparse
import csv
import json
import os
import pickle
import re
import subprocess
import sys
import time
import venv
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.harness import duration, machine, ratio, table
from benchmarks.practice import COMPMATH, answer
from compmath.course.catalog import CourseClass, discover
from compmath.course.workers import cores
from compmath.practice.judge import judge_of
from compmath.practice.names import starter_name, with_exercise
from compmath.practice.starters import notebook

CLASSES = with_exercise(discover())[:20]
RIVAL = Path(sys.prefix, "nbgrader")
COMPARE = """import numpy as np, pickle
CASES = pickle.load(open("cases.pickle", "rb"))
def same(a, b):
    if isinstance(a, tuple | list):
        return len(a) == len(b) and all(map(same, a, b))
    return np.shape(a) == np.shape(b) and np.allclose(b, a, 1e-4, 1e-5)"""


def answers(student: int) -> dict[CourseClass, str]:
    """A third are wrong."""
    return {c: answer(c, (student + place) % 3 > 0) for place, c in enumerate(CLASSES)}


def files(student: int) -> dict[str, str]:
    return {starter_name(c): source for c, source in answers(student).items()}


def filled_notebook(student: int) -> dict[str, str]:
    book = json.loads(notebook("Tarea", CLASSES, "es"))
    blanks = [c for c in book["cells"] if "NotImplementedError" in "".join(c["source"])]
    for cell, source in zip(blanks, answers(student).values(), strict=True):
        cell["source"] = source
    return {"tarea.ipynb": json.dumps(book)}


def grade(source: Path, *options: str) -> tuple[float, float]:
    """The seconds that it takes, and the peak megabytes of the main process."""
    command = [*COMPMATH, "grade", str(source), "--out", f"{source}.csv", *options]
    start, peak = time.perf_counter(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as grader:
        while grader.poll() is None:  # from /proc: ru_maxrss would start from our own peak
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{grader.pid}/status").read_text())
            peak = max(peak, int(found[1]) / 1024 if found else 0)
            time.sleep(0.05)
    if grader.returncode:
        raise SystemExit("grade failed")
    return time.perf_counter() - start, peak


def batch(root: Path, kind: str, students: int) -> list[str]:
    kinds = [(filled_notebook if kind == "notebooks" else files)(turn) for turn in range(3)]
    handed = {
        f"Student {n}_{n}_assignsubmission_file/{name}": text
        for n in range(students)
        for name, text in kinds[n % 3].items()
    }
    source = root / f"{kind}-{students}"
    if kind == "files in a zip":
        with zipfile.ZipFile(
            source := source.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED
        ) as out:
            for name, text in handed.items():
                out.writestr(name, text)
    else:
        for name, text in handed.items():
            write(source / name, text)
    seconds, peak = grade(source)
    return [f"{students} students × {len(CLASSES)}, {kind}", f"{duration(seconds)}, {peak:.0f} MB"]


def nbgrader_notebook(sources: dict[CourseClass, str]) -> str:
    """Each answer, then a test cell with the cases that `grade` runs."""

    def cell(name: str, source: str, **kind: Any) -> dict[str, Any]:
        flags = {"grade": False, "solution": False, "locked": True, "schema_version": 3}
        metadata = {"nbgrader": flags | {"grade_id": name} | kind}
        empty = {"outputs": [], "execution_count": None}
        return {"cell_type": "code", "id": name, "metadata": metadata, "source": source, **empty}

    cells = [cell("compare", COMPARE)]
    for c, source in sources.items():
        test = f"for case, expected in CASES['{c.id}']:\n"
        test += f"    assert same(expected, {judge_of(c).exercise.name}(*case))"
        cells += [cell(f"a{c.id}", source, solution=True, locked=False)]
        cells += [cell(f"t{c.id}", test, grade=True, points=5)]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    return json.dumps({"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 5})


def against_nbgrader(root: Path, students: int) -> list[list[str]]:
    """Each as it comes; then compmath in one process, because nbgrader uses no more."""
    if not (RIVAL / "bin/nbgrader").exists():
        venv.create(RIVAL, with_pip=True)
        subprocess.run([RIVAL / "bin/pip", "install", "--quiet", "nbgrader", "numpy"], check=True)

    def nbgrader(*arguments: str) -> None:
        command = [RIVAL / "bin/nbgrader", *arguments, "--CourseDirectory.course_id=c"]
        activated = os.environ | {"PATH": f"{RIVAL / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        done = subprocess.run(command, cwd=root, env=activated, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"nbgrader failed: {done.stderr[-2000:]}")

    write(root / "source/t/t.ipynb", nbgrader_notebook({c: answer(c, True) for c in CLASSES}))
    cases = {c.id: [] for c in CLASSES}
    for c, judge in ((c, judge_of(c, seed)) for c in CLASSES for seed in (0, 1)):
        cases[c.id] += zip(judge.inputs, judge.expected, strict=True)
    (root / "source/t/cases.pickle").write_bytes(pickle.dumps(cases))
    for n in range(students):
        write(root / f"submitted/s{n}/t/t.ipynb", nbgrader_notebook(answers(n)))
    nbgrader("generate_assignment", "t")
    start = time.perf_counter()
    nbgrader("autograde", "t")
    theirs = time.perf_counter() - start
    ours = {
        how: grade(root / "submitted", *options, "--overwrite", "--delimiter", ",")[0]
        for how, options in {"": [], ", in one process": ["--jobs", "1"]}.items()
    }
    nbgrader("export")
    if marks(root / "grades.csv", "student_id", "score") != marks(
        root / "submitted.csv", "estudiante", "total"
    ):
        raise SystemExit("the two graders disagree")
    return [
        [
            f"{students} notebooks against nbgrader{how}",
            f"{ratio(theirs / seconds)} ({duration(seconds)} against {duration(theirs)})",
        ]
        for how, seconds in ours.items()
    ]


def marks(path: Path, name: str, total: str) -> dict[str, float]:
    rows = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())
    return {row[name]: float(row[total]) for row in rows}


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=50)
    parser.add_argument("--rival", type=int, default=30, help="students for nbgrader; 0 skips it")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        kinds = ("files", "notebooks", "files in a zip")
        rows = [batch(Path(scratch), kind, options.students) for kind in kinds]
        rows.append(batch(Path(scratch), kinds[-1], 10 * options.students))
        rows += against_nbgrader(Path(scratch, "rival"), options.rival) if options.rival else []
    print(table([f"`grade` on {cores()} cores", "Measured"], rows), machine(), sep="\n\n")


if __name__ == "__main__":
    main()
