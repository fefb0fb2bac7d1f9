"""The part of compmath that a notebook carries: all that `compmath.check` imports."""

import ast
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from posixpath import dirname

_ROOT = Path(__file__).resolve().parents[2]


@cache
def checker_files() -> dict[str, str]:
    """Source by path. A package that nothing names is left empty, since `lab` loads pydantic."""
    files: dict[str, str] = {}
    modules = ["compmath", "compmath.practice.in_notebook"]
    for module in modules:
        stem = module.replace(".", "/")
        for path in (f"{stem}.py", f"{stem}/__init__.py"):
            if path not in files and (_ROOT / path).is_file():
                files[path] = (_ROOT / path).read_text(encoding="utf-8")
                modules += _imported(ast.parse(files[path]), dirname(path).replace("/", "."))
    return {f"{dirname(path)}/__init__.py": "" for path in files} | files


def _imported(node: ast.AST, package: str) -> Iterator[str]:
    """The names that may be modules of compmath. Imports that are only for types do not count."""
    match node:
        case ast.If(test=ast.Name("TYPE_CHECKING")) | ast.expr():
            return
        case ast.ImportFrom(module, names, level):
            home = resolve_name("." * level + (module or ""), package)
            if home.partition(".")[0] == "compmath":
                yield from (home, *(f"{home}.{alias.name}" for alias in names))
    for child in ast.iter_child_nodes(node):
        yield from _imported(child, package)
