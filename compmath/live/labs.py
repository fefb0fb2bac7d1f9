"""Running a lab on the values of a page's controls."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from compmath.course.catalog import CourseClass
from compmath.course.running import Job, run_job
from compmath.course.selection import select_one
from compmath.lab.figures import Figure
from compmath.language import spoken
from compmath.live import course
from compmath.progress import track
from compmath.render.html.figures import page_spec
from compmath.render.html.markup import joined, tag
from compmath.render.html.results import result_html, table_html


def run(
    number: str, values: Mapping[str, str], width: int, sweep: str = "", show: Sequence[str] = ()
) -> dict[str, Any]:
    """The output as HTML and the figures as Vega-Lite; or the refusal, and whose it is."""
    course_class = select_one(course(), number)
    if sweep:
        return _sweep(course_class, values, width, sweep, show)
    result = run_job(Job(course_class, values, draw=True, lang=spoken()))
    if result.error:
        return {"error": result.error, "field": _blamed(result.error, values)}
    return _shown(result_html(result), [*result.figures.values()], width)


def _blamed(refusal: str, values: Mapping[str, str]) -> str | None:
    """The first of the given parameters that a refusal names, or else the only one given."""
    named = [word for word in re.findall(r"\w+", refusal) if word in values]
    return next(iter(named or (values if len(values) == 1 else ())), None)


def _sweep(
    course_class: CourseClass, values: Mapping[str, str], width: int, text: str, show: Sequence[str]
) -> dict[str, Any]:
    from compmath.course import sweep

    planned = sweep.plan_sweep(course_class, text, values, show, spoken())
    jobs = track(planned.jobs, planned.key, len(planned.jobs))
    results = [sweep.scalars_only(run_job(job)) for job in jobs]
    rows, layout = sweep.table(planned, results)
    problems = (
        tag("p.bad", f"{planned.key}={value}: {result.problem}")
        for value, result in zip(planned.values, results, strict=True)
        if result.problem
    )
    html = joined([table_html(rows, layout.child()), *problems])
    return _shown(html, sweep.figures(planned, rows, layout), width)


def _shown(html: str, figures: Sequence[Figure], width: int) -> dict[str, Any]:
    return {"html": html, "figures": [page_spec(figure, width) for figure in figures]}
