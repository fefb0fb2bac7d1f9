"""One training step (forward, backward, AdamW) in float32 and float64, beside PyTorch and JAX.

    python -m benchmarks.training_step [--only LSTM] [--seed N] [--draws N]

A ratio above 1 means that compmath is faster. Every library has the machine's default threads.
"""

import argparse
import secrets
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from benchmarks import harness, step_cases, step_compmath
from benchmarks.step_cases import Case

SIDES = ("compmath", "torch", "jax")
DTYPES = ("float32", "float64")
CHECK_RATE = 1e-2  # large, so that a wrong gradient shows in the next loss
TIMING_RATE = 1e-6  # small, so that the fastest side does not end up timing a saturated network
COLD_START = """
import dataclasses, numpy
from benchmarks import step_cases, step_{side} as side
case = dataclasses.replace(step_cases.random_sizes({seed})[{number}], dtype={dtype!r})
step = side.trainer(case, dict(numpy.load({weights!r})), {rate})
print([step() for _ in range(1000)][-1])
"""


def trainers(case: Case, lr: float) -> dict[str, Callable[[], float]]:
    """The three libraries' steps, from the same weights and on the same batch."""
    start = step_compmath.first_weights(case)
    return {s: import_module(f"benchmarks.step_{s}").trainer(case, start, lr) for s in SIDES}


def warm(case: Case) -> dict[str, float]:
    losses = {name: [step(), step(), step()] for name, step in trainers(case, CHECK_RATE).items()}
    for name, values in losses.items():
        np.testing.assert_allclose(values, losses["torch"], 2e-3, err_msg=f"{case.name}: {name}")
    return harness.race(trainers(case, TIMING_RATE), rounds=5, seconds=0.15, warm_up=0.25)


def cold(case: Case, seed: int, number: int) -> dict[str, float]:
    """Whole processes, timed once: imports, compiling and 1,000 steps."""
    with tempfile.TemporaryDirectory() as folder:
        weights = str(Path(folder, "weights.npz"))
        np.savez(weights, **step_compmath.first_weights(case))
        values = {"seed": seed, "number": number, "dtype": case.dtype, "weights": weights}
        programs = {s: COLD_START.format(side=s, rate=TIMING_RATE, **values) for s in SIDES}
        runs = {
            s: harness.once(harness.process(sys.executable, "-c", p)) for s, p in programs.items()
        }
    losses = [float(output) for _, output in runs.values()]
    np.testing.assert_allclose(losses, losses[0], 2e-3, err_msg=case.name)
    return {side: seconds for side, (seconds, _) in runs.items()}


def report(title: str, timed: list[tuple[Case, dict[str, float]]]) -> None:
    if not timed:
        return
    ratios = [[times[other] / times["compmath"] for other in SIDES[1:]] for _, times in timed]
    rows = [
        [case.name, *map(harness.duration, times.values()), *map(harness.ratio, pair)]
        for (case, times), pair in zip(timed, ratios, strict=True)
    ]
    for name, summary in ("**Geometric mean**", geometric_mean), ("**Lowest**", min):
        rows.append(
            [name, "", "", "", *(harness.ratio(summary(c)) for c in zip(*ratios, strict=True))]
        )
    header = [title, "compmath", "PyTorch", "JAX", "vs PyTorch", "vs JAX"]
    print("\n" + harness.table(header, rows), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="time only the cases whose name has this text")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="of the shapes")
    parser.add_argument("--draws", type=int, default=4, help="how many shapes of each kind")
    arguments = parser.parse_args()
    seed, only = arguments.seed, arguments.only.lower()
    versions = ", ".join(f"{side} {import_module(side).__version__}" for side in SIDES[1:])
    print(f"{harness.machine()}; {versions}; seed {seed}")

    def chosen(cases: list[Case], dtype: str) -> list[tuple[int, Case]]:
        return [(i, replace(c, dtype=dtype)) for i, c in enumerate(cases) if only in c.name.lower()]

    draws = [step_cases.random_sizes(seed + draw) for draw in range(arguments.draws)]
    drawn = [case for kind in zip(*draws, strict=True) for case in kind]
    for dtype in DTYPES:
        for title, cases in ("Random shapes", drawn), ("Large", step_cases.large_sizes()):
            report(f"{title}, {dtype}", [(case, warm(case)) for _, case in chosen(cases, dtype)])
        starts = [(case, cold(case, seed, i)) for i, case in chosen(draws[0], dtype)]
        report(f"1,000 steps from a cold start, {dtype}", starts)


if __name__ == "__main__":
    main()
