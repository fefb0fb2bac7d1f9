"""The figures that a lesson can show: its lab's, drawn from the golden, and its diagrams."""

from typing import Any

from compmath.course.catalog import CourseClass
from compmath.course.diagrams import diagrams_of
from compmath.course.golden import read_golden
from compmath.course.lessons import FIGURE
from compmath.course.running import load_lab, result_of
from compmath.errors import LabError
from compmath.lab.encoding import dumps
from compmath.lab.figures import Figure
from compmath.language import Lang, Text, speaking

_UNKNOWN = Text(
    "La lección {} pide la figura '{}', pero las que hay son: {}.",
    "Lesson {} asks for the figure '{}', but the figures are: {}.",
)


def illustrations(
    course_class: CourseClass, lang: Lang, default: dict[str, Any] | None = None
) -> dict[str, Figure]:
    """All of them by name. Nothing is trained: the `default` output is the golden's."""
    lab = load_lab(course_class)
    output = lab.output.model_validate_json(dumps(default or read_golden(course_class)))
    with speaking(lang):
        result = result_of(course_class, lab.params(), output, draw=True)
        return result.figures | diagrams_of(course_class)


def shown_in(lesson: str, course_class: CourseClass, lang: Lang) -> dict[str, Figure]:
    """Those that `lesson` asks for."""
    names = FIGURE.findall(lesson)
    known = illustrations(course_class, lang) if names else {}
    if unknown := [name for name in names if name not in known]:
        raise LabError(_UNKNOWN.format(course_class.id, unknown[0], ", ".join(known)))
    return {name: known[name] for name in names}
