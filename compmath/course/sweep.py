"""`--sweep`: one run of a lab for each value of one parameter."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from compmath.course.catalog import CourseClass
from compmath.course.running import Job, Result, load_lab
from compmath.errors import InputError, nearest
from compmath.lab.encoding import rounded
from compmath.lab.figures import Bars, Figure, Line, Plot
from compmath.lab.inputs import find_key, require_key, split_assignment, validate
from compmath.lab.layout import Layout, join, layout_of
from compmath.lab.types import Role
from compmath.lab.values import number, parse
from compmath.language import Lang, Text

MAX_POINTS = 10_000
MAX_PLOTS = 3


@dataclass(frozen=True)
class Sweep:
    key: str
    values: list[Any]
    log: bool
    columns: dict[str, Layout]
    """The scalar outputs to show, by path."""
    chosen: bool
    """Whether the user chose the columns. If not, those that never change are left out."""
    jobs: list[Job]


def plan_sweep(
    course_class: CourseClass,
    spec: str,
    given: Mapping[str, Any],
    show: Sequence[str] = (),
    lang: Lang = "es",
) -> Sweep:
    """Read KEY=a:b:n, KEY=a:b:n:log or KEY=a list of values."""
    lab = load_lab(course_class)
    typed, text = split_assignment(spec)
    key = require_key(typed, lab.params)
    layout = layout_of(lab.params).child(key)
    spaced = layout.kind in ("float", "int") and ":" in text
    try:
        values = _spaced(text, layout) if spaced else parse(text, Layout("list", items=layout))
        if not isinstance(values, list) or not 1 <= len(values) <= MAX_POINTS:
            raise InputError(
                Text(
                    f"un barrido lleva de 1 a {MAX_POINTS} valores",
                    f"a sweep takes from 1 to {MAX_POINTS} values",
                )
            )
    except InputError as error:
        raise InputError(f"--sweep {key}: {error}.") from None
    others = {name: value for name, value in given.items() if find_key(name, lab.params) != key}
    jobs = [Job(course_class, others | {key: value}, lang=lang) for value in values]
    _refuse_if_all_bad(jobs, lab.params)
    columns = _scalars(layout_of(lab.output))
    for name in show:
        if name not in columns:
            raise InputError(
                Text(
                    f"No existe la salida escalar '{name}'.{nearest(name, columns)} Son estas: "
                    f"{', '.join(columns)}.",
                    f"There is no scalar output '{name}'.{nearest(name, columns)} They are: "
                    f"{', '.join(columns)}.",
                )
            )
    columns = {name: columns[name] for name in show} or columns
    return Sweep(key, values, text.lower().endswith(":log"), columns, bool(show), jobs)


def scalars_only(result: Result) -> Result:
    """`result` without its lists, so that a long sweep holds only what its table needs."""
    output = {key: value for key, value in result.output.items() if not isinstance(value, list)}
    return replace(result, params={}, output=result.output_layout.shown(output))


def table(sweep: Sweep, results: Sequence[Result]) -> tuple[list[dict[str, Any]], Layout]:
    """A row for each point that ran, with the outputs that changed along the sweep."""
    rows = [
        {path: _lookup(result.output, path) for path in sweep.columns} | {sweep.key: value}
        for value, result in zip(sweep.values, results, strict=True)
        if not result.error
    ]
    swept = next((r.params_layout.child(sweep.key) for r in results if not r.error), Layout("text"))
    changing = {
        path: layout
        for path, layout in sweep.columns.items()
        if sweep.chosen or _tells_something(path, sweep.key, rows)
    }
    fields = {sweep.key: swept} | (changing or sweep.columns) | {sweep.key: swept}
    rows = [{path: row[path] for path in fields} for row in rows]
    return rows, Layout("list", items=Layout("record", fields=fields))


def figures(sweep: Sweep, rows: list[dict[str, Any]], layout: Layout) -> list[Figure]:
    """One figure for each of the first numeric columns."""
    fields = layout.child().fields
    numeric = [p for p, f in fields.items() if p != sweep.key and f.kind in ("float", "int")]
    drawn: list[Figure] = []
    for path in numeric[: None if sweep.chosen else MAX_PLOTS] if rows else ():
        x = [row[sweep.key] for row in rows]
        y = [math.nan if row[path] is None else float(row[path]) for row in rows]
        log = min(y) > 0 and max(y) > 1000 * min(y)
        title = f"{path} ({sweep.key})"
        if fields[sweep.key].kind in ("float", "int"):
            drawn.append(Plot(title, sweep.key, path, [Line("", x, y)], log_x=sweep.log, log_y=log))
        else:
            drawn.append(Bars(title, path, [str(value) for value in x], {"": y}, log=log))
    return drawn


def _tells_something(path: str, key: str, rows: Sequence[Mapping[str, Any]]) -> bool:
    """Whether an output changes, other than by repeating the parameter that is swept."""
    repeats = path.endswith(f".{key}") and all(row[path] == rounded(row[key]) for row in rows)
    return not repeats and any(row[path] != rows[0][path] for row in rows)


def _spaced(text: str, layout: Layout) -> list[Any]:
    words = [word.strip() for word in text.lower().split(":")]
    if len(words) < 3 or words[3:] not in ([], ["log"]):
        raise InputError(
            Text(
                "escribe INICIO:FIN:PUNTOS, INICIO:FIN:PUNTOS:log o una lista como [1, 2]",
                "write START:STOP:COUNT, START:STOP:COUNT:log or a list such as [1, 2]",
            )
        )
    start, stop = (number(word, whole=layout.kind == "int") for word in words[:2])
    count = number(words[2], whole=True)
    if not isinstance(count, int) or not 2 <= count <= MAX_POINTS:
        raise InputError(
            Text(
                f"PUNTOS es el número de puntos, de 2 a {MAX_POINTS}",
                f"COUNT is the number of points, from 2 to {MAX_POINTS}",
            )
        )
    if not math.isfinite(float(stop) - float(start)):
        raise InputError(Text("INICIO y FIN deben ser finitos", "START and STOP must be finite"))
    if words[3:] and min(start, stop) <= 0:
        raise InputError(
            Text(
                "la escala logarítmica necesita INICIO y FIN mayores que cero",
                "log spacing needs START and STOP above zero",
            )
        )
    points = (np.geomspace if words[3:] else np.linspace)(float(start), float(stop), count).tolist()
    if layout.kind == "int":
        return list(dict.fromkeys(round(point) for point in points))
    return [float(f"{point:.12g}") for point in points]


def _refuse_if_all_bad(jobs: Sequence[Job], model: Any) -> None:
    """A fault shared by every point is the command's, not a point's."""
    errors = []
    for job in jobs:
        try:
            validate(model, job.given)
            return
        except InputError as error:
            errors.append(error)
    raise errors[0]


def _scalars(layout: Layout, path: str = "") -> dict[str, Layout]:
    """The scalars of a record and of the records inside it, except checks and residuals."""
    if layout.is_scalar:
        return {} if layout.role is Role.CHECK or layout.bound is not None else {path: layout}
    found = {}
    for name, child in layout.fields.items():
        found |= _scalars(child, join(path, name))
    return found


def _lookup(output: Any, path: str) -> Any:
    for name in path.split("."):
        output = None if output is None else output[name]
    return output
