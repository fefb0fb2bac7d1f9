"""Which mutants there are, and a random sample of them. Cosmic Ray makes each one.

Every arithmetic operator counts in compmath/dl, in compmath/tasks, and in a class's lab.py with
whatever it imports from its folder. Only what holds no formula is left out: the functions that
describe figures or limit sizes, and the sign of a bare number, as in `axis=-1` or in a default.
"""

import ast
import random
import re
from pathlib import Path
from typing import NamedTuple

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator

ROOT = Path(__file__).resolve().parents[2]
SWAPS = ["Add_Sub", "Sub_Add", "Mul_Div", "Div_Mul", "Pow_Mul", "FloorDiv_Mul", "Mod_FloorDiv"]
NAMES = [*(f"BinaryOperator_{swap}" for swap in SWAPS), "UnaryOperator_Delete_USub"]
OPERATORS = {name: get_operator(f"core/Replace{name}")() for name in NAMES}
ARITHMETIC = ("arith_expr", "term", "power", "factor")  # not the * of a signature or of unpacking
FIGURE = re.compile(r"\b(Figure|Plot|Bars|Heatmap|Gallery|Graph)\b")


class Mutant(NamedTuple):
    file: Path
    line: int
    operator: str
    occurrence: int

    def source(self):
        original = (ROOT / self.file).read_text("utf-8")
        return mutate_code(original, OPERATORS[self.operator], self.occurrence)

    def statement(self):
        """The lines of its statement; None if that is in no function, and so runs on import."""
        nodes = ast.walk(ast.parse((ROOT / self.file).read_text("utf-8")))
        *outer, inner = (n for n in nodes if isinstance(n, ast.stmt) and self.line in _lines(n))
        return set(_lines(inner)) if any(isinstance(n, ast.FunctionDef) for n in outer) else None


def _lines(node):
    decorators = getattr(node, "decorator_list", [])
    return range(min(n.lineno for n in [node, *decorators]), node.end_lineno + 1)


def _holds_no_formula(node):
    if isinstance(node, ast.FunctionDef):
        limits = node.name.startswith(("constraints", "limit_"))
        return limits or FIGURE.search(ast.unparse(node.returns or ast.Pass()))
    return isinstance(node, ast.Expr) and ast.unparse(node).startswith("limit(")


def _is_arithmetic(node):
    negation = node.type == "factor" and node.children[1].type != "number"
    return negation or node.parent.type in ARITHMETIC


def mutants_of(path):
    source = path.read_text("utf-8")
    skipped = {n for f in ast.walk(ast.parse(source)) if _holds_no_formula(f) for n in _lines(f)}
    nodes = [node for node in ast_nodes(get_ast(source)) if node.type in ("operator", "factor")]
    for name, operator in OPERATORS.items():
        sites = [(node, at[0]) for node in nodes for at, _ in operator.mutation_positions(node)]
        for occurrence, (node, line) in enumerate(sites):
            if line not in skipped and _is_arithmetic(node):
                yield Mutant(path.relative_to(ROOT), line, name, occurrence)


def modules_of(lab):
    """A lab.py, and the files of its folder that it imports, directly or not."""
    found = [lab]
    for file in found:
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                names = [node.module] if node.module else [alias.name for alias in node.names]
                found += [f for name in names if (f := lab.with_stem(name)) not in found]
    return found


def sample(library, per_lab, seed, only):
    """`library` mutants of compmath/dl, and `per_lab` of each class and of each shared task."""
    groups = [(ROOT.glob("compmath/dl/**/*.py"), library)]
    groups += [(modules_of(lab), per_lab) for lab in sorted(ROOT.glob("classes/*/*/lab.py"))]
    groups += [([task], per_lab) for task in sorted(ROOT.glob("compmath/tasks/*.py"))]
    for place, (files, count) in enumerate(groups):
        chosen = sorted(f for f in files if count and re.search(only, str(f.relative_to(ROOT))))
        found = [mutant for file in chosen for mutant in mutants_of(file)]
        yield from sorted(random.Random(f"{seed} {place}").sample(found, min(count, len(found))))
