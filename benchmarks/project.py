"""How long the project's checks and milestones take, on the reference's code.

python -m benchmarks.project
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import duration, machine, process, race, table
from compmath.files import write_text
from compmath.project import sources
from compmath.project.folder import Project
from compmath.project.milestones import MILESTONES
from compmath.project.stage import STAGES

PROJECT = (sys.executable, "-m", "compmath", "project")


def command(folder: Path, *words: str) -> list[str]:
    return [*PROJECT, *words, "--dir", str(folder)]


def once(words: list[str], status: int = 0) -> str:
    start = time.perf_counter()
    assert subprocess.run(words, capture_output=True, check=False).returncode == status
    return duration(time.perf_counter() - start)


def checks(folder: Path) -> list[list[str]]:
    times = race({s.name: process(*command(folder, "check", s.name)) for s in STAGES}, rounds=1)
    slowest = max(times, key=times.__getitem__)
    rows = [[f"the slowest stage to check, `{slowest}`", duration(times[slowest]), "2 s"]]
    everything = {"": process(*command(folder, "check"))}
    rows.append(["all twelve", duration(race(everything, rounds=3)[""]), ""])
    for stage in STAGES:
        source = sources.reference(stage.name)
        again = source.replace("from __future__ import annotations", "")
        write_text(folder / stage.file, source + 9 * again)
    longer = duration(race(everything, rounds=3)[""])
    return [*rows, ["all twelve, in files ten times as long", longer, ""]]


def faults(folder: Path) -> list[list[str]]:
    planted = sources.planted("tensor", "Tensor.mean", "self.shape[axis]", "self.data.size")
    write_text(folder / "tensor.py", planted)

    def blame() -> None:
        words = command(folder, "check", "cache", "--json")
        said = subprocess.run(words, capture_output=True, check=False).stdout
        assert b'"function": "Tensor.mean"' in said

    rows = [["stage 12 blaming stage 2", duration(race({"": blame}, rounds=3)[""]), "2 s"]]
    endless = sources.planted("tensor", "unbroadcast", "g = g.sum(axis=0)", "pass")
    write_text(folder / "tensor.py", endless)
    waited = once(command(folder, "check", "--json"), status=1)
    return [*rows, ["all twelve, with an endless loop in stage 2", waited, "10 s"]]


def milestones(folder: Path) -> list[list[str]]:
    """One run each, and `xor` at ten times its steps. GPT-2's first includes its download."""
    runs = [*(milestone.name for milestone in MILESTONES), "xor --steps 3000"]
    return [[f"`run {run}`", once(command(folder, "run", *run.split())), "60 s"] for run in runs]


def main() -> None:
    rows = []
    for measure in (checks, faults, milestones):
        with TemporaryDirectory() as scratch:
            for stage in STAGES:
                Project(Path(scratch)).take(stage)
            rows += measure(Path(scratch))
    print(table(["What", "Measured", "Target"], rows), machine(), sep="\n\n")


if __name__ == "__main__":
    main()
