"""Running a lab from Python or a notebook."""

from collections.abc import Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from compmath.course.catalog import CourseClass, discover
from compmath.course.running import IN_CLASS, load_lab, result_of
from compmath.course.selection import select_one
from compmath.errors import LabError
from compmath.lab.execution import FALSE_CHECK, false_checks
from compmath.lab.inputs import validate
from compmath.lab.models import Output, Params
from compmath.language import Lang, chosen, speaking
from compmath.practice.settings import read_settings, workspace_root


def run(
    lab: int | str,
    /,
    *,
    lang: Lang | None = None,
    classes: Sequence[str | PathLike[str]] = (),
    **params: Any,
) -> Any:
    """Run a class's lab and return its typed output, at full precision.

    `compmath.run(313, Whh=1.5).estado_final`. In a notebook the output displays with its figures.
    Raises `InputError` for a bad parameter and `LabError` for a false check.
    """
    folders = [classes] if isinstance(classes, str | PathLike) else classes
    settings = read_settings(workspace_root(Path()))
    remembered = [folder for folder in settings.classes if folder.is_dir()]
    course_class = select_one(discover(list(map(Path, folders)), remembered), str(lab))
    loaded = load_lab(course_class)
    edition = chosen() or settings.lang
    if lang is not None and "lang" in loaded.params.model_fields:  # an own lab's parameter wins
        params["lang"] = lang
    elif lang:
        edition = "en" if lang.lower() == "en" else "es"
    with speaking(edition):
        given = validate(loaded.params, params)
        output = loaded.execute(given)
    if false := false_checks(output):
        raise LabError(
            IN_CLASS.format(course_class.id, FALSE_CHECK.format(", ".join(false))).of(edition)
        )
    object.__setattr__(output, "_html", partial(_html, course_class, given, output, edition))
    return output


def _html(course_class: CourseClass, params: Params, output: Output, lang: Lang) -> str:
    from compmath.render.notebook import result_html

    with speaking(lang):
        return result_html(result_of(course_class, params, output, draw=True), lang)
