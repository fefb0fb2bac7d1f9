"""Each lab's real output and figures, kept between builds until the code behind them changes."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict

import compmath
from compmath.course.catalog import CourseClass
from compmath.course.illustrations import illustrations
from compmath.course.running import IN_CLASS, Job, is_capstone, load_lab, run_job
from compmath.course.workers import parallel_map
from compmath.errors import CompmathError, LabError
from compmath.files import write_text
from compmath.lab.diagrams import Diagram
from compmath.lab.figures import Figure
from compmath.language import LANGUAGES, Text, speaking
from compmath.render.html.controls import controls
from compmath.render.html.figures import is_shaded, page_spec
from compmath.render.html.results import result_html
from compmath.render.pictures import picture
from compmath.render.vega.diagram import least_width

WIDTHS = {"narrow": 330, "wide": 600}
PHONE = 360

_NO_PART_OF_A_RUN = {"classes", "cli", "live", "practice", "project", "scale", "site"}
_NOT_BUILT = Text("El sitio no se ha generado.\n{}", "The site was not built.\n{}")


class Drawn(TypedDict):
    title: str
    is_diagram: bool
    is_shaded: bool
    svg: dict[str, str]
    """For each of `WIDTHS`, as is the next."""
    spec: dict[str, Any]


class Run(TypedDict):
    """A default run, in one language."""

    controls: str
    output: str
    figures: dict[str, Drawn]


def runs_of(
    classes: Sequence[CourseClass], cache: Path, workers: int | None
) -> tuple[dict[CourseClass, dict[str, Run]], int]:
    """Every class's run in each language, and how many labs had to be executed for it."""
    package = Path(compmath.__file__).parent
    code = (
        f for f in package.rglob("*") if _NO_PART_OF_A_RUN.isdisjoint(f.relative_to(package).parts)
    )
    shared = digest([*code, Path(__file__)])
    files = {c: cache / f"{c.id}-{digest(_lab_files(c), shared)}.json" for c in classes}
    runs: dict[CourseClass, dict[str, Run]] = {}
    for course_class, file in files.items():
        with suppress(OSError, ValueError):
            runs[course_class] = json.loads(file.read_bytes())
    stale = [c for c in classes if c not in runs]
    results = parallel_map(
        _run,
        stale,
        died=lambda _, why: why,
        label=Text("laboratorios", "labs"),
        workers=workers,
        start_early=is_capstone,
    )
    problems = []
    for course_class, run in zip(stale, results, strict=True):
        if isinstance(run, str):
            problems.append(str(IN_CLASS.format(course_class.id, run)))
        else:
            runs[course_class] = run
            write_text(files[course_class], json.dumps(run))
    if problems:
        raise LabError(_NOT_BUILT.format("\n".join(problems)))
    for outdated in set(cache.glob("*.json")) - set(files.values()):
        outdated.unlink()
    return runs, len(stale)


def _run(course_class: CourseClass) -> dict[str, Run] | str:
    result = run_job(Job(course_class))
    if result.problem:
        return result.problem
    runs = {}
    for lang in LANGUAGES:
        try:
            figures = illustrations(course_class, lang, result.output)
        except CompmathError as error:
            return str(error)
        with speaking(lang):
            runs[lang] = Run(
                controls=controls(load_lab(course_class)),
                output=result_html(result),
                figures={name: _drawn(figure) for name, figure in figures.items()},
            )
    return runs


def _drawn(figure: Figure) -> Drawn:
    is_diagram = isinstance(figure, Diagram)
    widths = WIDTHS | {"narrow": _on_a_phone(figure)} if isinstance(figure, Diagram) else WIDTHS
    return Drawn(
        title=figure.title,
        is_diagram=is_diagram,
        is_shaded=is_shaded(figure),
        svg={size: picture([figure], "svg", width).decode() for size, width in widths.items()},
        spec={size: page_spec(figure, width) for size, width in widths.items() if not is_diagram},
    )


def _on_a_phone(diagram: Diagram) -> int:
    """The width of the screen, if its letters can still be read. If not, it scrolls sideways."""
    return PHONE if least_width(diagram, 10) <= PHONE else least_width(diagram, 11.5)


def _lab_files(course_class: CourseClass) -> list[Path]:
    """All that a lab may read from its own folder."""
    unread = ("README.md", "README.en.md", "golden.json")
    return [file for file in course_class.folder.rglob("*") if file.name not in unread]


def digest(files: Iterable[Path], start: str = "") -> str:
    hashed = hashlib.sha256(start.encode())
    for file in sorted(files):
        if file.is_file() and "__pycache__" not in file.parts:
            hashed.update(file.read_bytes())
    return hashed.hexdigest()[:16]
