"""Following a wrong value back to the statements that may have made it wrong."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import cycle
from typing import Any

import numpy as np

from compmath.practice.tutor.edits import is_number
from compmath.practice.tutor.evidence import Match, flat
from compmath.practice.tutor.probing import Run, fresh
from compmath.practice.tutor.reading import FUNCTIONS, Reading, Site, called
from compmath.practice.tutor.search import Bench, Edit

_PLUMBING = {"array", "asarray", "append", "float", "int", "len", "range", "zip", "enumerate"}
_PLUMBING |= {"list", "zeros", "zeros_like", "empty", "empty_like", "copy", "tolist", "stack"}
_PLUMBING |= {"item"}
_CLEARED = 0.1
FIRST, LATER = 3, 0.4
"""The weight of an operation that makes a strange value from right ones, and from strange ones."""


def suspects(bench: Bench, sites: Iterable[Site]) -> dict[Any, float]:
    """The statements behind `sites`, as far back as values that are right, each with a weight.

    The weight is how much it computes that the solution does not bear out.
    """
    code, match = bench.code, bench.match
    shares: dict[Any, dict[Any, float]] = defaultdict(dict)
    queue, doubts = [(site, 1.0) for site in sites], {}
    for site, doubt in queue:
        if doubts.get(site, 0) >= doubt:
            continue
        doubts[site] = doubt
        shares[site.statement][site] = doubt * _weight(bench, site)
        behind = [*site.children, *_arguments(code, site)]
        # Whatever led to right numbers is only another route to them.
        doubt = min(doubt, _CLEARED if match[site.index] is Match.KNOWN else 1)
        for statement in _sources(code, site):
            behind += (roots := _roots(code, statement))
            shares[statement][None] = max(
                shares[statement].get(None, 0), _weight_of_update(bench, site, statement, roots)
            )
        for header in code.around(site.statement):
            behind += [] if isinstance(header, ast.FunctionDef) else _roots(code, header)
        for earlier in behind:
            if match[earlier.index] < Match.EXACT:
                is_strange = match[earlier.index] is Match.UNKNOWN
                queue.append((earlier, doubt if is_strange else doubts[site]))
    return {
        statement: (0.03 + sum(parts.values())) * (_CLEARED if _is_proved(bench, statement) else 1)
        for statement, parts in shares.items()
    }


def _roots(code: Reading, statement: Any) -> list[Site]:
    return [site for site in code.own_sites[statement] if not site.parent]


def _weight(bench: Bench, site: Site) -> float:
    node, match = site.node, bench.match[site.index]
    if site.is_leaf or isinstance(node, ast.Tuple | ast.List | ast.ListComp | ast.GeneratorExp):
        return 0
    if called(node) in _PLUMBING or "shape" in bench.code.text(node).split(".")[-1]:
        return 0.02
    if called(node) in bench.code.functions or called(node) in bench.code.lambdas:
        return 0.3
    if match is not Match.UNKNOWN:
        is_once = len(bench.runs[0].seen.get(site.index, ())) == 1
        return 0.5 if is_once or match is Match.SILENT else 0.15
    onset, *before = (bench.reference.onset(s, bench.runs[0]) for s in (site, *site.children))
    # What was right on a loop's first turn is, as likely as not, only handed a wrong value later.
    if onset < min(before, default=np.inf):
        return FIRST / 3 if onset else FIRST
    return 0.1 if onset or isinstance(node, ast.Subscript | ast.Attribute) else LATER


def _weight_of_update(bench: Bench, read: Site, statement: Any, roots: list[Site]) -> float:
    """What a statement does in place has no site of its own: it is first seen where it is read."""
    target = getattr(statement, "targets", [getattr(statement, "target", None)])[0]
    if isinstance(statement, ast.AugAssign) and bench.match[read.index] is Match.UNKNOWN:
        is_first = all(bench.match[site.index] is not Match.UNKNOWN for site in roots)
        return 0.7 * FIRST if is_first else LATER
    if isinstance(target, ast.Subscript):
        return 0.8  # right numbers can be stored in wrong places
    is_carried = statement.lineno > read.statement.lineno and bench.code.loops(statement)
    return 0.5 * bool(is_carried)


def _is_proved(bench: Bench, statement: Any) -> bool:
    """Whether it is in a helper that gives a right result somewhere."""
    helpers = {getattr(outer, "name", None) for outer in bench.code.around(statement)}
    calls = (site for site in bench.code.sites if called(site.node) in helpers)
    return any(bench.match[site.index] >= Match.KNOWN for site in calls)


def _arguments(code: Reading, site: Site) -> Iterator[Site]:
    """What the callers of a helper give for the parameter that `site` reads."""
    for function in site.scopes if isinstance(site.node, ast.Name) else ():
        names = [a.arg for a in function.args.args] if isinstance(function, FUNCTIONS) else []
        for call in code.sites if site.node.id in names else ():
            if function is code.functions.get(called(call.node)) or (
                isinstance(function, ast.Lambda) and called(call.node) in code.lambdas
            ):
                yield from call.children[names.index(site.node.id) :][:1]


def _sources(code: Reading, site: Site) -> Iterator[Any]:
    """The statements that give a variable its value, or a helper its result."""
    if function := code.functions.get(called(site.node)):
        yield from (node for node in ast.walk(function) if isinstance(node, ast.Return))
    if statement := code.lambdas.get(called(site.node)):
        yield statement
    if not isinstance(site.node, ast.Name):
        return
    name, loops, here = site.node.id, code.loops(site.statement), site.statement
    setters = [
        s for n, s, scopes in code.stores if n == name and scopes == site.scopes[: len(scopes)]
    ]
    setters = [s for s in setters if not isinstance(s, ast.FunctionDef)]
    changers = [s.statement for s in code.sites if _is_changed(s, name)]
    start = max(
        (
            s.lineno
            for s in setters
            if isinstance(s, ast.Assign) and s.lineno < here.lineno
            if code.above[s] in code.around(here)
        ),
        default=0,
    )
    for statement in (*setters, *changers):
        is_before = start <= statement.lineno < here.lineno
        if is_before or loops & code.loops(statement) or not code.above[statement]:
            yield statement


def _is_changed(site: Site, name: str) -> bool:
    """As `a` is by `a[i] = 0`, by `a[i][j] = 0` and by `a.append(0)`."""
    if getattr(site.node, "id", "") != name:
        return False
    while site.parent and isinstance(site.parent.node, ast.Subscript) and site.holder[1] == "value":
        site = site.parent
    holder, place, _ = site.holder
    is_stored = place == "value" and isinstance(getattr(holder, "ctx", None), ast.Store)
    return is_stored or (
        isinstance(site.statement, ast.Expr)
        and site.parent is not None
        and site is site.parent.children[0]
        and not site.parent.parent
    )


def results(bench: Bench) -> list[Site]:
    """The sites of what the function returns."""
    function = bench.code.functions.get(bench.code.name)
    return [
        site
        for site in bench.code.sites
        if isinstance(site.statement, ast.Return) and not site.parent and site.scopes == (function,)
        if any(site.index in run.seen for run in bench.runs)
    ]


def meant_otherwise(bench: Bench, work: int) -> Iterator[Site]:
    """The sites where a value of the solution, put in place of the learner's, does good later on.

    So the fault is there or before.
    """
    theirs = bench.reference.runs[0].seen
    streams = {flat(values).tobytes(): values for values in theirs.values()}
    for site in bench.code.sites:
        ours = bench.runs[0].seen.get(site.index)
        is_worth_it = site.is_whole or isinstance(site.node, ast.Name | ast.Call)
        if not ours or not is_worth_it or bench.match[site.index] is not Match.UNKNOWN:
            continue
        for values in streams.values():
            if bench.has_spent(work) or not (given := _dealt(values, ours)):
                continue
            supply = cycle(given)
            edit = Edit(site.statement, 0, "", 0, {site.index: lambda s=supply: fresh(next(s))})
            run = bench.run(edit)
            own = bench.reference.reach(Run(numbers=[*bench.runs[0].numbers, *given]))
            if bench.is_right(run) or bench.reference.reach(run) > own + 1.9:
                yield site
                break


def _dealt(values: list[Any], like: list[Any]) -> list[Any] | None:
    """The solution's `values`, cut up as the learner's loop would take them."""
    if not all(is_number(v) or isinstance(v, np.ndarray) for v in (values[0], like[0], like[-1])):
        return None
    if np.asarray(values[0]).dtype.kind != np.asarray(like[0]).dtype.kind:
        return None
    numbers, sizes = flat(values), [np.size(value) for value in like]
    if len(values) == len(like) and np.shape(values[0]) == np.shape(like[0]):
        return values
    if numbers.size != sum(sizes):
        return None
    pieces = np.split(numbers.astype(np.asarray(like[0]).dtype), np.cumsum(sizes)[:-1])
    return [piece.reshape(np.shape(value))[()] for piece, value in zip(pieces, like, strict=True)]
