"""Whole processes, as users start them. Usage: python -m benchmarks.commands [SECTION ...]"""

import json
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.harness import duration, machine, once, process, race, ratio, table

COMPMATH = str(Path(sys.executable).with_name("compmath"))

Row = tuple[str, str, str, str, str, str]

IMPORTS = """
import numpy, typer
from pydantic import BaseModel
from rich.console import Console
from rich.table import Table
table = Table("t", "h")
table.add_row("1", "0.691069")
Console().print(table)
"""
A_MODEL = """
class Inputs(BaseModel):
    Whh: float = 0.9
"""
TORCH_RNN = """
import torch
weights = torch.tensor([0.8, 0.9, 0.05], dtype=torch.float64, requires_grad=True)
h = 0
for x in [1.0, 0.5, -0.3, 0.2, 0.9]:
    h = torch.tanh(weights[0] * x + weights[1] * h + weights[2])
h.backward()
print(round(h.item(), 6), round(weights.grad[1].item(), 6))
"""


def versus(work: str, ours: float, beside: str, theirs: float, target: str) -> Row:
    return work, duration(ours), beside, duration(theirs), ratio(theirs / ours), target


def start_up() -> Iterator[Row]:
    sides = {
        "run": process(COMPMATH, "run", "313"),
        "imports": process(sys.executable, "-c", IMPORTS),
        "model": process(sys.executable, "-c", IMPORTS + A_MODEL),
        "catalog": process(COMPMATH, "catalog"),
    }
    torch = process(sys.executable, "-c", TORCH_RNN)
    assert all(number in str(sides["run"]()) for number in str(torch()).split())
    t = race(sides, rounds=15, seconds=0) | race({"torch": torch}, rounds=3, seconds=0)
    yield versus("`run 313`", t["run"], "importing the four libraries", t["imports"], "0.91×")
    yield versus("`run 313`", t["run"], "that, and defining one model", t["model"], "")
    yield versus("`run 313`", t["run"], "the RNN as a PyTorch script", t["torch"], "about 5×")
    yield versus("`catalog`", t["catalog"], "`run 313`", t["run"], "2×")

    child = subprocess.Popen([COMPMATH, "run", "313"], stdout=subprocess.DEVNULL)
    megabytes = os.wait4(child.pid, 0)[2].ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    yield "peak memory of `run 313`", f"{megabytes:.0f} MB", "", "", "", "under 60 MB"

    with TemporaryDirectory() as folder:
        seconds = []
        for steps in (100_000, 1_000_000):
            file = Path(folder, "p.json")
            file.write_text(json.dumps({"secuencia": [random.gauss() for _ in range(steps)]}))
            seconds.append(once(process(COMPMATH, "run", "313", "--params", str(file)))[0])
    yield versus("313, 100,000 steps", seconds[0], "1,000,000 steps", seconds[1], "10× at most")


def capstones() -> Iterator[Row]:
    scripts = (("320", "capstone_digits", "accuracy"), ("340", "capstone_spelling", "exact_match"))
    for number, script, score in scripts:
        ours = process(COMPMATH, "run", number, "--json")
        theirs = process(sys.executable, "-m", f"benchmarks.{script}")
        turns = [(once(ours), once(theirs)) for _ in range(3)]
        output, their_output = (json.loads(text) for _, text in turns[0])
        a, b = output.get("prueba", output)["exactitud"], their_output[score]
        assert abs(a - b) < 0.03, f"{number}: accuracies {a} and {b} are not comparable"
        t = [median(seconds for seconds, _ in side) for side in zip(*turns, strict=True)]
        names = f"`run {number}` ({a:.1%})", f"a PyTorch script ({b:.1%})"
        yield versus(names[0], t[0], names[1], t[1], "2×")


def whole_course() -> Iterator[Row]:
    together, _ = once(process(COMPMATH, "run", "--all"))
    alone, _ = once(process(COMPMATH, "run", "--all", "--jobs", "1"))
    yield versus("`run --all`", together, "one class at a time", alone, "1.7×")


SECTIONS = {"start-up": start_up, "capstones": capstones, "course": whole_course}

if __name__ == "__main__":
    rows = [row for name in sys.argv[1:] or SECTIONS for row in SECTIONS[name]()]
    print(table(["Work", "Time", "Beside", "Its time", "Speed-up", "Target"], rows))
    print(f"\n{machine()}\n")
