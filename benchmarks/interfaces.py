"""The same work through each interface that users call, at the usual size and at ten times it.

Usage: python -m benchmarks.interfaces [--seed N] [--cpu] [WORK ...]

Each side is a whole process, except the notebook: that is one cell in a running Jupyter kernel,
until all that it displays has arrived. Every side must show the numbers that the lab computes.
"""

import json
import math
import random
import shlex
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import psutil
from jupyter_client.manager import KernelManager

import compmath
from benchmarks.harness import Work, duration, machine, process, table
from compmath.lab.encoding import rounded

ROOT = Path(__file__).resolve().parents[1]
COMPMATH = str(Path(sys.executable).with_name("compmath"))
INTERFACES = ("`compmath run`", "`make run`", "`python lab.py`", "`compmath.run`", "Notebook")


class Case(NamedTuple):
    lab: int
    params: dict[str, Any]
    key: str
    """The output that every side must show."""
    options: tuple[str, ...] = ()
    call: str = "compmath.run({lab}, **p)"
    """The same in Python, as a cell's last line."""
    printed: str | None = "{call}.{key}"
    """What a program prints of it; None if a program has no way to do this work."""
    has_script: bool = True


def sequence(size: int, rng: random.Random) -> Case:
    return Case(313, {"secuencia": [rng.gauss() for _ in range(size)]}, "estado_final")


def training(size: int, rng: random.Random) -> Case:
    return Case(317, {"pasos": size, "semilla": rng.randrange(1000)}, "perdida.despues")


def sweep(size: int, rng: random.Random) -> Case:
    point = f"compmath.run(313, **p | dict(Whh=i / {size - 1})).estado_final"
    call = f"[{point} for i in range({size})]"
    case = sequence(20, rng)
    options = ("--sweep", f"Whh=0:1:{size}")
    return Case(313, case.params | {"Whh": 1}, case.key, options, call, "{call}", has_script=False)


def plot(size: int, rng: random.Random) -> Case:
    options = ("--plot", "{folder}/figure.png")
    return sequence(size, rng)._replace(options=options, printed=None, has_script=False)


def as_json(size: int, rng: random.Random) -> Case:
    call = "print(compmath.run({lab}, **p).model_dump_json())"
    return sequence(size, rng)._replace(options=("--json",), call=call, printed="{call}")


WORKS = {  # what makes a case, what its size counts, and the range of usual sizes
    "quick": (sequence, "inputs", (200, 600)),
    "training": (training, "steps", (100, 300)),
    "sweep": (sweep, "points", (20, 60)),
    "plot": (plot, "inputs", (200, 600)),
    "json": (as_json, "inputs", (2000, 6000)),
}


@contextmanager
def notebook(folder: str) -> Iterator[Callable[[str], str]]:
    """A function that runs a cell and returns all that it displayed."""
    manager = KernelManager(transport="ipc", ip=f"{folder}/kernel")
    manager.start_kernel()
    client = manager.blocking_client()
    client.start_channels()

    def cell(code: str) -> str:
        shown: list[Any] = []
        reply = client.execute_interactive(code, output_hook=shown.append, store_history=False)
        assert reply["content"]["status"] == "ok", reply["content"]
        return json.dumps([m["content"] for m in shown if m["msg_type"] != "execute_input"])

    try:
        client.wait_for_ready()
        yield cell
    finally:
        client.stop_channels()
        manager.shutdown_kernel()


def sides(case: Case, folder: str, cell: Callable[[str], str]) -> list[Work | None]:
    """One for each of INTERFACES."""
    (file := Path(folder, "p.json")).write_text(json.dumps(case.params))
    given = ["--params", str(file)]
    words = [str(case.lab), *given, *(option.format(folder=folder) for option in case.options)]
    script = str(next(ROOT.glob(f"classes/*/{case.lab}-*/lab.py")))
    load = f"import json, compmath; p = json.load(open({str(file)!r}))\n"
    call = case.call.format(lab=case.lab)
    program = f"{load}print({(case.printed or '').format(call=call, key=case.key)})"
    return [
        process(COMPMATH, "run", *words),
        process("make", "-C", str(ROOT), "run", f"VENV={sys.prefix}", f"CLASS={shlex.join(words)}"),
        process(sys.executable, script, *given) if case.has_script else None,
        process(sys.executable, "-c", program) if case.printed else None,
        lambda: cell(load + call),
    ]


def processor_time() -> float:
    """Of this process and all that it has started, whether they have ended or not."""
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(member.cpu_times()[:4]) for member in family)


def timed(work: Work, clock: Callable[[], float], expected: float) -> float:
    """The best of three calls, or of fewer once they have taken a second."""
    seconds: list[float] = []
    while len(seconds) < 3 and sum(seconds) < 1:
        start, shown = clock(), str(work())
        seconds.append(clock() - start)
        assert any(str(number) in shown for number in (expected, rounded(expected))), shown[-500:]
    return min(seconds)


def rows(names: list[str], seed: int, clock: Callable[[], float]) -> Iterator[list[str]]:
    with TemporaryDirectory() as folder, notebook(folder) as cell:
        start = clock()
        cell("import compmath; compmath.run(313)")
        yield ["a kernel's first cell", "5 inputs", *["—"] * 4, duration(clock() - start), ""]
        for name in names:
            rng, (make, unit, usual) = random.Random(f"{seed} {name}"), WORKS[name]
            size, before = rng.randint(*usual), {}
            for times in (1, 10):
                case = make(times * size, rng)
                expected = attrgetter(case.key)(compmath.run(case.lab, **case.params))
                work = dict(zip(INTERFACES, sides(case, folder, cell), strict=True))
                t = {side: timed(call, clock, expected) for side, call in work.items() if call}
                growth = max((t[side] / before[side] for side in before), default=math.nan)
                cells = [duration(t[side]) if side in t else "—" for side in INTERFACES]
                label = f"{name}, class {case.lab}", f"{times * size:,} {unit}"
                yield [*label, *cells, f"{growth:.1f}×" if before else ""]
                before = t


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("works", nargs="*", metavar="WORK", help=f"some of: {', '.join(WORKS)}")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    arguments = parser.parse_args()
    clock = processor_time if arguments.cpu else time.perf_counter
    measured = rows(arguments.works or list(WORKS), arguments.seed, clock)
    print(table(["Work", "Size", *INTERFACES, "Worst growth"], measured))
    print(f"\nSeed {arguments.seed}; {machine()}\n")
