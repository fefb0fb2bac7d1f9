"""The screen of a run or a sweep: title, parameters, results, figures and checks."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.segment import Segment
from rich.text import Text

from compmath import language
from compmath.course.catalog import CourseClass
from compmath.course.running import Result
from compmath.lab.figures import Figure
from compmath.lab.layout import Layout
from compmath.lab.types import Role
from compmath.language import Lang, speaking
from compmath.render.charts import Chart
from compmath.render.fields import Fields, glossed
from compmath.render.tables import table
from compmath.render.values import scalar
from compmath.streams import literal

PARAMETERS = language.Text("Parámetros", "Parameters")
RESULTS = language.Text("Resultados", "Results")
CHECKS = language.Text("Comprobaciones", "Checks")
MAX_SWEEP_ROWS = 60


class Indented(NamedTuple):
    """Two columns in from the left, with no trailing spaces."""

    body: RenderableType

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        inner = options.update_width(options.max_width - 2)
        for line in console.render_lines(self.body, inner, pad=False):
            yield from [Segment("  "), *line] if any(segment.text for segment in line) else []
            yield Segment.line()


class Spoken(NamedTuple):
    """A screen whose texts print in one language."""

    lang: Lang
    body: RenderableType

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        with speaking(self.lang):
            segments = list(console.render(self.body, options))
        yield from segments


class _Checks(NamedTuple):
    values: dict[str, Any]
    layout: Layout

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        widest = max(map(len, self.values))
        for key, value in self.values.items():
            field = self.layout.child(key)
            head = Text.assemble(scalar(value, field), f" {key:{widest}}")
            yield from glossed(head, str(field.gloss), console, options.max_width)


class _Table(NamedTuple):
    rows: Sequence[dict[str, Any]]
    layout: Layout

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield from table(
            self.rows, self.layout, console, options.max_width, MAX_SWEEP_ROWS, keys=True
        )


def title(course_class: CourseClass, lang: Lang) -> Text:
    name = literal(course_class.title(lang))
    return Text.assemble((f" {course_class.id} ", "bold #ffffff on #2a7fd4"), (f" {name}", "bold"))


def section(name: str, body: RenderableType) -> Group:
    return Group(Text(), Text(name, "bold"), Indented(body))


def result_screen(result: Result, lang: Lang) -> Spoken:
    layout = result.output_layout
    with speaking(lang):
        present = {k: v for k, v in result.shown().items() if v is not None}
    checks = {k: v for k, v in present.items() if layout.child(k).role is Role.CHECK}
    results = {k: v for k, v in present.items() if k not in checks}
    parts: list[RenderableType] = [title(result.course_class, lang)]
    if result.params:
        given = Fields(result.params, result.params_layout, result.changed, brief=True)
        parts.append(section(PARAMETERS.of(lang), given))
    if results:
        parts.append(section(RESULTS.of(lang), Fields(results, layout)))
    parts += _charts([*result.figures.values()])
    if checks:
        parts.append(section(CHECKS.of(lang), _Checks(checks, layout)))
    return Spoken(lang, Group(*parts, Text()))


def sweep_screen(
    course_class: CourseClass,
    rows: Sequence[dict[str, Any]],
    layout: Layout,
    figures: Sequence[Figure],
    lang: Lang,
) -> Spoken:
    results = section(RESULTS.of(lang), _Table(rows, layout.child()))
    return Spoken(lang, Group(title(course_class, lang), results, *_charts(figures), Text()))


def _charts(figures: Sequence[Figure]) -> Iterator[RenderableType]:
    for figure in figures:
        yield from (Text(), Chart(figure))
