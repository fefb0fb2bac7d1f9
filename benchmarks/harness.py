"""Timing and tables that all the benchmarks share."""

import os
import platform
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping, Sequence

Work = Callable[[], object]


def race(
    sides: Mapping[str, Work],
    rounds: int = 7,
    seconds: float = 0.1,
    clock: Callable[[], float] = time.perf_counter,
    warm_up: float = 0.0,
) -> dict[str, float]:
    """The median seconds per call of each side.

    The sides take turns, so a change in the machine's load hits them alike. A turn repeats the
    call for about `seconds`. One call per side is made first and not counted, and nor are the
    first `warm_up` seconds of a turn: the previous side's threads are still spinning then, and
    PyTorch's small steps take up to three times as long as they do later.
    """
    samples: dict[str, list[float]] = {name: [] for name in sides}
    for work in sides.values():
        work()
    for _ in range(rounds):
        for name, work in sides.items():
            warm = time.perf_counter() + warm_up
            while time.perf_counter() < warm:
                work()
            calls, start = 0, clock()
            while calls == 0 or clock() - start < seconds:
                work()
                calls += 1
            samples[name].append((clock() - start) / calls)
    return {name: statistics.median(times) for name, times in samples.items()}


def once(work: Work) -> tuple[float, str]:
    """The seconds that one call takes, and its output: for work too long to repeat."""
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, str(result)


def process(*command: str) -> Work:
    """A whole process, as a side for `race`. It must exit with 0; the call returns its output."""
    return lambda: subprocess.run(command, check=True, capture_output=True, text=True).stdout


def duration(seconds: float) -> str:
    """Three digits, in µs, ms or s."""
    for unit, size in (("µs", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.3g} s"


def ratio(value: float) -> str:
    return f"{value:.2f}×"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def machine() -> str:
    """The hardware, the versions and the BLAS kernel behind a measurement."""
    import numpy as np
    from threadpoolctl import threadpool_info

    blas = {
        f"{pool['internal_api']} {pool['version']} "
        f"({pool.get('architecture')} kernel, threads: {pool['num_threads']})"
        for pool in threadpool_info()
        if pool["user_api"] == "blas"
    }
    return (
        f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, "
        f"NumPy {np.__version__}, {', '.join(sorted(blas)) or 'unknown BLAS'}"
    )
