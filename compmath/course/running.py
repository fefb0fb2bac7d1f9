"""Running labs, and turning whatever happens into a `Result`."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from compmath.course.catalog import CourseClass
from compmath.course.workers import parallel_map
from compmath.errors import InputError, LabError
from compmath.lab.encoding import rounded
from compmath.lab.execution import FALSE_CHECK, Lab, false_checks
from compmath.lab.figures import Figure
from compmath.lab.inputs import find_key, unknown_key, validate
from compmath.lab.layout import Layout, layout_of
from compmath.lab.models import Output, Params
from compmath.language import NOTES, Lang, Text, speaking

IN_CLASS = Text("clase {}: {}", "class {}: {}")


class Job(NamedTuple):
    course_class: CourseClass
    given: Mapping[str, Any] = {}
    """The learner's values, as typed."""
    draw: bool = False
    lang: Lang = "es"
    """That of the figures and of a refusal."""


@dataclass
class Result:
    """One run, as plain data that can leave a worker process."""

    course_class: CourseClass
    params: dict[str, Any] = field(default_factory=dict)
    changed: frozenset[str] = frozenset()
    output: dict[str, Any] = field(default_factory=dict)
    params_layout: Layout = field(default_factory=lambda: Layout("record"))
    output_layout: Layout = field(default_factory=lambda: Layout("record"))
    false_checks: list[str] = field(default_factory=list)
    figures: dict[str, Figure] = field(default_factory=dict)
    """By name, or by their place from 1 if the lab gives a list."""
    error: str | None = None
    bad_input: bool = False

    @property
    def problem(self) -> str | None:
        if self.error or not self.false_checks:
            return self.error
        return str(FALSE_CHECK.format(", ".join(self.false_checks)))

    @property
    def exit_code(self) -> int:
        return 2 if self.bad_input else 1 if self.problem else 0

    def shown(self) -> dict[str, Any]:
        """The output, with each `Label` in the language being spoken."""
        return self.output_layout.shown(self.output)

    def as_line(self) -> dict[str, Any]:
        """The object that stands for this run in JSON Lines."""
        head = {"lab": self.course_class.id, "ok": not self.problem, "params": self.params}
        return head | ({"error": self.error} if self.error else {"output": self.output})


def load_lab(course_class: CourseClass) -> Lab:
    course_class.title()  # a malformed folder is named before any of its code runs
    try:
        with redirect_stdout(sys.stderr):
            return Lab.of(course_class.load("lab").run)
    except (Exception, SystemExit) as error:
        raise LabError(_crash(error, course_class)) from error


def plan(
    classes: Sequence[CourseClass], given: Mapping[str, Any], *, draw: bool, lang: Lang = "es"
) -> list[Job]:
    """One job per class, each with the values that its lab takes. Bad input is refused here."""
    models: dict[CourseClass, type[Params]] = {}
    for course_class in classes if given else ():
        with suppress(LabError, InputError):  # reported when its turn comes
            models[course_class] = load_lab(course_class).params
    for key in given if models else ():
        if not any(find_key(key, model) for model in models.values()):
            raise unknown_key(key, (name for m in models.values() for name in m.model_fields))
    shares = {c: {k: v for k, v in given.items() if find_key(k, m)} for c, m in models.items()}
    for course_class, share in shares.items() if len(classes) > 1 else ():
        try:
            validate(models[course_class], share)
        except InputError as error:
            raise InputError(IN_CLASS.format(course_class.id, error)) from None
    return [Job(c, shares.get(c, {}), draw, lang) for c in classes]


def run_jobs(jobs: Sequence[Job], workers: int | None = None) -> Iterator[Result]:
    """The result of each job, in order; several run in parallel."""
    return parallel_map(
        run_job,
        jobs,
        died=lambda job, reason: Result(job.course_class, error=reason),
        label=Text("laboratorios", "labs"),
        workers=workers,
        start_early=lambda job: is_capstone(job.course_class),
    )


def run_job(job: Job) -> Result:
    """Run one lab. Never raises: a refusal or a crash is part of the result."""
    with speaking(job.lang):
        return _run(job)


def _run(job: Job) -> Result:
    course_class, shown = job.course_class, dict(job.given)
    try:
        lab = load_lab(course_class)
        params = validate(lab.params, job.given)
        shown = params.model_dump(mode="json")
        return result_of(course_class, params, lab.execute(params), draw=job.draw)
    except InputError as error:
        return Result(course_class, shown, error=str(error), bad_input=True)
    except LabError as error:
        return Result(course_class, shown, error=str(error))
    except (Exception, SystemExit) as error:
        return Result(course_class, shown, error=_crash(error, course_class))


def result_of(course_class: CourseClass, params: Params, output: Output, *, draw: bool) -> Result:
    describe = getattr(course_class.load("lab"), "figures", None) if draw else None
    figures = describe(params, output) if describe else {}
    if not isinstance(figures, Mapping):
        figures = {str(place): figure for place, figure in enumerate(figures, start=1)}
    layout = layout_of(type(output))
    return Result(
        course_class,
        params=params.model_dump(mode="json"),
        changed=frozenset(params.model_fields_set),
        output=rounded(output.model_dump()),
        params_layout=layout_of(type(params)),
        output_layout=replace(layout, labels={**layout.labels, **NOTES}),
        false_checks=false_checks(output),
        figures=dict(figures),
    )


def is_capstone(course_class: CourseClass) -> bool:
    with suppress(InputError):
        return course_class.budget == "capstone"
    return False


def _crash(error: BaseException, course_class: CourseClass) -> str:
    """One line that says what went wrong, and where in the lab."""
    from traceback import extract_tb

    if isinstance(error, LabError):  # such as a fault in text.toml, which names its own place
        return str(error)
    frames = extract_tb(error.__traceback__)
    own = [f for f in frames if Path(f.filename).parent == course_class.folder]
    where = (
        Text(
            f" ({Path(own[-1].filename).name}, línea {own[-1].lineno})",
            f" ({Path(own[-1].filename).name}, line {own[-1].lineno})",
        )
        if own
        else ""
    )
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        path = ".".join([error.title, *map(str, first["loc"])])
        return str(
            Text(
                f"la salida no cumple su esquema en {path}: {first['msg']}{where}",
                f"the output breaks its schema at {path}: {first['msg']}{where}",
            )
        )
    return str(
        Text(
            f"el laboratorio falló: {type(error).__name__}: {error}{where}",
            f"the lab crashed: {type(error).__name__}: {error}{where}",
        )
    )
