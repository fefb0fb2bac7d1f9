"""Mutation testing: changes one arithmetic operator at a time, and counts the changes caught.

Mutants meet their suites in rounds, cheapest first. A suite runs unmutated once, and only if some
mutant gets as far as it. That run notes the lines of each test, so that a mutant meets only the
tests that reach it. The costly tests, which run published models, are kept for the mutants that
no other test reaches. What is not run can only lower the score.

Usage: python -m tests.mutation.run [--library N] [--per-lab N] [--seed S] [--only TEXT]
"""

import argparse
import compileall
import gc
import importlib
import os
import re
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"

from tests.mutation.mutants import ROOT, modules_of, sample
from tests.mutation.trials import Test, baseline, survives

TARGET = 0.9
ROUNDS = ["not costly", "not costly", "not costly", "costly"]  # the marks of each
GOLDEN = "tests/classes/test_labs.py::test_default_run_matches_its_golden_and_can_be_shown[{}]"
# Imported once, before any fork. Nothing of compmath is: each trial takes that from its own copy.
SLOW_IMPORTS = """hypothesis pydantic.main rich.console rich.table scipy.stats sklearn.ensemble
    torch._dynamo transformers.modeling_utils transformers.models.auto.modeling_auto"""


def _files(pattern):
    return sorted(str(file.relative_to(ROOT)) for file in ROOT.glob(pattern))


def _mentions(files, word):
    return any(re.search(rf"\b{word}\b", (ROOT / file).read_text("utf-8")) for file in files)


@cache
def suites(file):
    """For each round, the suites that a mutant of `file` must get past."""
    labs = {lab.parent.name[:3]: lab for lab in sorted(ROOT.glob("classes/*/*/lab.py"))}
    if file.parts[1] == "dl":
        reference = [f for f in _files("tests/reference/dl/test_*.py") if "real_weights" not in f]
        programs = _files("tests/reference/programs/test_*.py")
        return _files("tests/dl/test_*.py"), reference, programs, []
    numbers = [file.parent.name[:3]]
    if file.parts[1] == "tasks":
        numbers = [n for n, lab in labs.items() if _mentions(modules_of(lab), file.stem)]
    others = _files("tests/classes/test_*.py") + _files("tests/lab/test_*.py")
    others = [f for f in others if not _mentions([f], "every_class")]
    reference = [f"tests/reference/classes/test_{number}.py" for number in numbers]
    return (
        [GOLDEN.format(number) for number in numbers],
        reference,
        [f for f in others if any(_mentions([f], number) for number in numbers)],
        [f for f in reference if _mentions([f], "costly")],
    )


def play(turn, mutants, scratch, pool):
    """Those of `mutants` that this round catches, and those that it reaches."""
    files = defaultdict(set)
    for mutant in mutants:
        for suite in suites(mutant.file)[turn]:
            files[suite].add(str(mutant.file))
    jobs = [(scratch, suite, ROUNDS[turn], sorted(files[suite])) for suite in files]
    tests = dict(zip(files, pool.map(baseline, jobs), strict=True))
    if failing := [suite for suite in tests if tests[suite] is None]:
        sys.exit(f"These fail with no mutation, so they prove nothing: {' '.join(failing)}")

    def reaching(mutant):
        lines, file = mutant.statement(), str(mutant.file)
        met = (Test(*test) for suite in suites(mutant.file)[turn] for test in tests[suite])
        reach = (test for test in met if not lines or lines & test.reaches.get(file, set()))
        return sorted(test._replace(reaches={}) for test in reach)

    met = {mutant: found for mutant in mutants if (found := reaching(mutant))}
    alive = pool.map(survives, [(scratch, *pair) for pair in met.items()])
    return {mutant for mutant, lives in zip(met, alive, strict=True) if not lives}, set(met)


def area(mutant):
    return "library" if mutant.file.parts[1] == "dl" else "classes"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", type=int, default=200, help="mutants drawn from compmath/dl")
    parser.add_argument("--per-lab", type=int, default=5, help="from each class and shared task")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="mutate only the paths that match this pattern")
    parser.add_argument("--jobs", type=int, help="processes; by default, one per core")
    options = parser.parse_args()
    alive = drawn = list(sample(options.library, options.per_lab, options.seed, options.only))
    for name in SLOW_IMPORTS.split():
        importlib.import_module(name)
    gc.freeze()

    # Not multiprocessing's Pool: its workers are daemons, in which a test may start no process.
    pool = ProcessPoolExecutor(options.jobs, get_context("fork"))
    with tempfile.TemporaryDirectory() as folder, pool:
        original, ignore = Path(folder, "original"), shutil.ignore_patterns("__pycache__")
        for name in ("compmath", "classes", "tests", "benchmarks", "docs"):
            shutil.copytree(ROOT / name, original / name, ignore=ignore)
        shutil.copy(ROOT / "pyproject.toml", original)
        compileall.compile_dir(original, quiet=1)
        reached = set()
        for turn, marks in enumerate(ROUNDS):
            players = [m for m in alive if marks != "costly" or m not in reached]
            caught, met = play(turn, players, Path(folder), pool)
            alive, reached = [m for m in alive if m not in caught], reached | met
            print(f"round {turn + 1}: {len(alive)} of {len(drawn)} alive", flush=True)

    for mutant in alive:
        line = mutant.source().split("\n")[mutant.line - 1].strip()
        fate = "survived" if mutant in reached else "unreached"
        print(f"{fate} {mutant.file}:{mutant.line}: {line}")
    totals, left = Counter(map(area, drawn)), Counter(map(area, alive))
    for name, total in totals.items():
        killed = total - left[name]
        print(f"{name}: {killed} of {total} mutants killed ({killed / total:.1%})")
    return any((total - left[name]) / total < TARGET for name, total in totals.items())


if __name__ == "__main__":
    sys.exit(main())
