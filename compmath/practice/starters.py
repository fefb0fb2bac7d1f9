"""What a learner starts from: a file for one exercise, or a notebook for any number."""

import json
from base64 import b64encode
from collections.abc import Sequence
from html import escape
from typing import Any

from compmath.course.catalog import CourseClass
from compmath.files import zipped
from compmath.language import Lang, Text
from compmath.practice.carried import checker_files
from compmath.practice.handout import handout_json
from compmath.practice.judge import judge_of
from compmath.practice.source import starter

_SET_UP = """#@title {title}
import base64, io, os, sys, tempfile, zipfile

_kit = tempfile.mkdtemp()
zipfile.ZipFile(io.BytesIO(base64.b64decode("{kit}"))).extractall(_kit)
sys.path.append(_kit)  # {why}
os.environ["COMPMATH_LANG"] = "{lang}"{own}
import compmath"""
_OWN = '\nos.environ["COMPMATH_CLASSES"] = os.path.join(_kit, "own")'
_RUN_FIRST = Text(
    "Ejecuta primero esta celda: prepara el corrector",
    "Run this cell first: it sets up the checker",
)
_WHY = Text("por si compmath no está instalado", "in case compmath is not installed")
_HOW = Text(
    "Ejecuta la celda siguiente. Luego escribe cada función, sin cambiarle el nombre, y ejecuta la "
    "celda que la comprueba. Solo puede usar NumPy y la biblioteca estándar. Añade las celdas que "
    "quieras para experimentar: no cuentan.",
    "Run the next cell. Then write each function, keeping its name, and run the cell that checks "
    "it. It may use only NumPy and the standard library. Add any cells that you like for "
    "experiments: they do not count.",
)


def starter_file(course_class: CourseClass, lang: Lang, *, has_lesson: bool = True) -> str:
    verbs = ["show"] * (has_lesson and not course_class.is_handout) + ["check", "hint"]
    commands = " | ".join(f"compmath {verb} {course_class.id}" for verb in verbs)
    head = f"# {course_class.id} {' '.join(course_class.title(lang).split())}\n# {commands}\n\n"
    return head + starter(judge_of(course_class).exercise, lang)


def handout_files(course_class: CourseClass) -> dict[str, str]:
    """A class folder that can check the exercise and does not hold its solution."""
    judge, name = judge_of(course_class), course_class.folder.name
    es, en = (json.dumps(course_class.title(lang), ensure_ascii=False) for lang in ("es", "en"))
    starters = Text(starter(judge.exercise, "es"), starter(judge.exercise, "en"))
    return {
        f"{name}/class.toml": f"title = {es}\ntitle_en = {en}\n",
        f"{name}/exercise.json": handout_json(judge, starters),
    }


def notebook(title: str, classes: Sequence[CourseClass], lang: Lang) -> str:
    """It carries its own checker, so it runs wherever there is NumPy, with nothing to install."""
    own = _OWN if any(c.is_own for c in classes) else ""
    set_up = _SET_UP.format(
        title=_RUN_FIRST.of(lang),
        kit=_kit(classes),
        why=_WHY.of(lang),
        lang=lang,
        own=own,
    )
    folded = {"cellView": "form", "jupyter": {"source_hidden": True}}  # in Colab; in Jupyter
    cells = [_prose(f"# {_plain(title)}\n\n{_HOW.of(lang)}"), _code(set_up, folded)]
    for c in classes:
        exercise = judge_of(c).exercise
        hints = (
            f"<details><summary>{Text('Pista', 'Hint').of(lang)} {number}</summary>"
            f"{escape(hint.of(lang)).replace('*', '&#42;').replace('_', '&#95;')}</details>"
            for number, hint in enumerate(exercise.hints, 1)
        )
        cells += [
            _prose(f"## {c.id}. {_plain(c.title(lang))}"),
            _code(starter(exercise, lang).rstrip(), {}),
            _code(f"compmath.check({c.id}, {exercise.name})", {}),
            _prose("\n".join(hints)),
        ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    whole = {
        "cells": [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells, 1)],
        "metadata": {"kernelspec": kernel, "language_info": {"name": "python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(whole, indent=1, ensure_ascii=False) + "\n"


def _kit(classes: Sequence[CourseClass]) -> str:
    files = {**checker_files(), "compmath/classes/.keep": ""}
    for c in classes:
        folder = "own" if c.is_own else "compmath/classes"
        files |= {f"{folder}/{name}": text for name, text in handout_files(c).items()}
    return b64encode(zipped(files)).decode()


def _plain(text: str) -> str:
    return "".join(f"&#{ord(c)};" if c in "\\`*_[]<>$&" else c for c in " ".join(text.split()))


def _prose(text: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "metadata": {}, "source": text.splitlines(True)}


def _code(text: str, metadata: dict[str, Any]) -> dict[str, Any]:
    idle = {"execution_count": None, "outputs": []}
    return {"cell_type": "code", "metadata": metadata, "source": text.splitlines(True), **idle}
