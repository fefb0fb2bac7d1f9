"""Mutation testing: swaps one arithmetic operator at a time, and counts the swaps that get caught.

Cosmic Ray makes the mutants. Each is tried in a scratch copy of the project, in a process forked
from one that has already imported PyTorch. A mutant of the library meets the library's tests and
then the goldens of the quick labs; a mutant of a lab meets its golden and its reference test.
Functions that only draw figures or limit sizes hold no formula and are not mutated.

Usage: python -m tests.mutation.run [--library N] [--per-lab N] [--seed S] [--only TEXT]
"""

import argparse
import ast
import compileall
import os
import random
import re
import shutil
import signal
import sys
import tempfile
import tomllib
from collections import Counter
from difflib import ndiff
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

import pytest
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator

ROOT = Path(__file__).resolve().parents[2]
SWAPS = ["Add_Sub", "Sub_Add", "Mul_Div", "Div_Mul", "Pow_Mul", "FloorDiv_Mul", "Mod_FloorDiv"]
OPERATORS = [f"ReplaceBinaryOperator_{swap}" for swap in SWAPS] + [
    "ReplaceUnaryOperator_Delete_USub"
]
NO_FORMULA = ("figures", "constraints")
ARITHMETIC = ("arith_expr", "term", "power", "factor")  # not the * of a signature or of unpacking
TARGET = 0.9
SECONDS = 120


class Mutant(NamedTuple):
    file: Path
    line: int
    operator: str
    occurrence: int


def mutants_of(path):
    source = path.read_text(encoding="utf-8")
    skipped = {
        line
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.FunctionDef) and node.name in NO_FORMULA
        for line in range(node.lineno, node.end_lineno + 1)
    }
    nodes = list(ast_nodes(get_ast(source)))
    for name in OPERATORS:
        operator = get_operator(f"core/{name}")()
        sites = [
            (node, start[0]) for node in nodes for start, _ in operator.mutation_positions(node)
        ]
        for occurrence, (node, line) in enumerate(sites):
            if line not in skipped and node.parent.type in ARITHMETIC:
                yield Mutant(path.relative_to(ROOT), line, name, occurrence)


def trials(file):
    """The pytest and `verify` arguments that a mutant of `file` must get past, cheapest first."""
    if file.name == "lab.py":
        number = file.parent.name[:3]
        return [("verify", [number]), ("pytest", [f"tests/reference/classes/test_{number}.py"])]
    facts = {f.parent.name[:3]: f.read_text("utf-8") for f in ROOT.glob("classes/*/*/class.toml")}
    quick = [
        n for n, text in facts.items() if tomllib.loads(text).get("budget", "quick") == "quick"
    ]
    reference = ["tests/reference/dl", "--ignore=tests/reference/dl/test_real_weights.py"]
    reference += ["tests/reference/programs"]
    return [("pytest", ["tests/dl", *reference]), ("verify", sorted(quick))]


class KillersFirst:
    """A pytest plugin. Neighbouring mutants fall to the same tests, so those run first."""

    def __init__(self, log):
        log.touch()
        self.log = log

    def pytest_collection_modifyitems(self, items):
        rank = {}
        for age, test in enumerate(self.log.read_text("utf-8").splitlines(), start=1):
            rank |= {test: 10**6 + age, test.partition("::")[0]: age}
        items.sort(key=lambda item: -rank.get(item.nodeid, rank.get(item.location[0], 0)))

    def pytest_runtest_logreport(self, report):
        if report.failed:
            with self.log.open("a", encoding="utf-8") as log:
                print(report.nodeid, file=log)


def passes(copy, kind, arguments):
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    try:
        signal.setitimer(
            signal.ITIMER_PROF, SECONDS
        )  # processor time: a busy machine kills nothing
        os.chdir(copy)
        sys.path.insert(0, str(copy))
        sys.dont_write_bytecode = True
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        for name in [name for name in sys.modules if name.partition(".")[0] == "tests"]:
            del sys.modules[name]
        if kind == "pytest":
            quiet = ["-xq", "--tb=no", "--assert=plain", "-p", "no:cacheprovider"]
            os._exit(pytest.main([*quiet, *arguments], [KillersFirst(copy / "killers.txt")]))
        from compmath.course import catalog, golden, running, selection

        chosen = selection.select(catalog.discover(), arguments)
        verdicts = (golden.verify(running.run_job(running.Job(c))) for c in chosen)
        os._exit(any(verdict.status != "ok" for verdict in verdicts))
    finally:
        os._exit(1)


def judge(job):
    """The changed line if the mutant survives; None if it is caught."""
    scratch, mutant = job
    copy = scratch / str(os.getpid())
    if not copy.exists():
        shutil.copytree(scratch / "original", copy)
    source = (copy / mutant.file).read_text(encoding="utf-8")
    mutated = mutate_code(source, get_operator(f"core/{mutant.operator}")(), mutant.occurrence)
    (copy / mutant.file).write_text(mutated, encoding="utf-8")
    survives = all(passes(copy, *trial) for trial in trials(mutant.file))
    (copy / mutant.file).write_text(source, encoding="utf-8")
    changed = (line for line in ndiff(source.split("\n"), mutated.split("\n")) if line[0] == "+")
    return next(changed)[1:].strip() if survives else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", type=int, default=200, help="mutants drawn from compmath/dl")
    parser.add_argument("--per-lab", type=int, default=5, help="mutants drawn from each lab")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="mutate only the paths that match this pattern")
    options = parser.parse_args()

    def drawn(files, count):
        found = [
            m for f in files if count and re.search(options.only, str(f)) for m in mutants_of(f)
        ]
        return sorted(random.Random(options.seed).sample(found, min(count, len(found))))

    with tempfile.TemporaryDirectory() as folder:
        scratch, ignore = Path(folder), shutil.ignore_patterns("__pycache__")
        for name in ("compmath", "classes", "tests", "benchmarks", "docs"):
            shutil.copytree(ROOT / name, scratch / "original" / name, ignore=ignore)
        shutil.copy(ROOT / "pyproject.toml", scratch / "original")
        compileall.compile_dir(scratch / "original", quiet=1)
        mutants = drawn(sorted(ROOT.glob("compmath/dl/**/*.py")), options.library)
        for lab in sorted(ROOT.glob("classes/*/*/lab.py")):
            mutants += drawn([lab], options.per_lab)

        import scipy.special, sklearn.ensemble, torch._dynamo, transformers.modeling_utils  # noqa: E401, F401, I001

        counts = Counter()
        with get_context("fork").Pool() as pool:
            needed = {str(t): (scratch / "original", *t) for m in mutants for t in trials(m.file)}
            for name, passed in zip(needed, pool.starmap(passes, needed.values(), 1), strict=True):
                if not passed:
                    sys.exit(f"{name} fails with no mutation, so it proves nothing.")
            results = pool.imap(judge, [(scratch, mutant) for mutant in mutants])
            for mutant, survivor in zip(mutants, results, strict=True):
                counts[mutant.file.parts[0], survivor is None] += 1
                if survivor:
                    print(f"survived {mutant.file}:{mutant.line}: {survivor}", flush=True)
    scores = []
    for area in dict.fromkeys(area for area, _ in counts):
        killed, total = counts[area, True], counts[area, True] + counts[area, False]
        scores.append(killed / total)
        print(f"{area}: {killed} of {total} mutants killed ({scores[-1]:.1%})")
    return min(scores) < TARGET


if __name__ == "__main__":
    sys.exit(main())
