"""`catalog` and `schema`: looking at classes without running them."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from textwrap import shorten
from typing import Annotated

import typer

from compmath.cli.help import about, say
from compmath.cli.options import ClassArgument, ClassesOption, JsonOption, LangOption, PartOption
from compmath.cli.output import print_json, print_switch
from compmath.course.catalog import CourseClass, discover
from compmath.course.selection import select, select_one
from compmath.errors import InputError, nearest
from compmath.language import LANGUAGES, Lang, Text
from compmath.streams import literal

_TAGS = {"quick": Text("", ""), "training": Text("entrena", "trains")}
_TAGS["capstone"] = Text("proyecto", "capstone")
_PLACES = (  # by `search.Place`
    Text("", ""),
    Text("glosario: {}", "glossary: {}"),
    Text("glosario: {}", "glossary: {}"),
    Text("apartado: {}", "section: {}"),
    Text("en la lección {}", "in the lesson {}"),
)


@about(
    "Muestra las clases, o busca las que tratan un tema.",
    "List the classes, or find those on a topic.",
)
def catalog(
    topic: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TOPIC]",
            help=say(
                "Un tema, en español o en inglés: sobreajuste, top-p.",
                "A topic, in English or Spanish: overfitting, top-p.",
            ),
            show_default=False,
        ),
    ] = None,
    part: PartOption = None,
    as_json: JsonOption = False,
    lang: LangOption = "es",
    classes: ClassesOption = None,
) -> None:
    chosen, matches = select(discover(classes), None, part), {}
    if topic:
        matches = _find(chosen, " ".join(topic), lang)
        chosen = list(matches)
    if as_json:
        rows = [
            {"id": c.id, "part": c.part, "title": c.title(lang), "slug": c.slug}
            | {"requires": c.requires, "budget": c.budget}
            for c in chosen
        ]
        return print_json(rows, indent=2)
    typer.echo(_found(matches, lang) if topic else _listing(chosen, lang))
    print_switch(lang)


def _find(course: Sequence[CourseClass], topic: str, lang: Lang) -> dict[CourseClass, str]:
    """The classes on a topic, best first, each with what matched unless that is its title."""
    from compmath.course.search import search

    if re.fullmatch(r"\d+([-–]\d+)?", topic):
        return dict.fromkeys(select(course, [topic]), "")
    if hits := search(course, topic, lang):
        return {
            hit.course_class: _PLACES[hit.place].format(hit.words).of(lang).strip() for hit in hits
        }
    words = [w for c in course for side in LANGUAGES for w in re.findall(r"\w+", c.title(side))]
    nothing = Text(
        "Ninguna clase trata '{}'.{} Prueba con otra palabra; `compmath catalog` las muestra "
        "todas.",
        "No class covers '{}'.{} Try another word; `compmath catalog` lists them all.",
    )
    raise InputError(nothing.format(topic, nearest(topic, words, 0.75)))


def _found(matches: Mapping[CourseClass, str], lang: Lang) -> str:
    lines = []
    for c, match in matches.items():
        lines.append(f"{typer.style(c.id, fg='cyan')}  {literal(c.title(lang))}")
        if match:
            lines.append(
                " " * (len(c.id) + 2)
                + typer.style(shorten(literal(match), 72, placeholder="…"), dim=True)
            )
    read = Text("Para leerla: compmath show {}", "To read it: compmath show {}")
    return "\n".join([*lines, "", read.format(next(iter(matches)).id).of(lang)])


def _listing(chosen: Sequence[CourseClass], lang: Lang) -> str:
    titles = {c: literal(c.title(lang)) for c in chosen}
    width = max(map(len, titles.values()))
    blocks = []
    for _, group in groupby(chosen, key=lambda c: c.part):
        members = list(group)
        lines = [typer.style(literal(members[0].part_title(lang)), bold=True)]
        for c in members:
            tag = _TAGS[c.budget].of(lang)
            title = f"{titles[c]:{width}}  {typer.style(tag, dim=True)}" if tag else titles[c]
            lines.append(f"  {typer.style(c.id, fg='cyan')}  {title}")
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


@about(
    "Escribe el JSON Schema de la salida de un laboratorio.",
    "Print the JSON Schema of a lab's output.",
)
def schema(
    name: ClassArgument,
    inputs: Annotated[
        bool,
        typer.Option("--input", help=say("Describe los parámetros.", "Describe the parameters.")),
    ] = False,
    classes: ClassesOption = None,
) -> None:
    from compmath.course.running import load_lab
    from compmath.course.schema import input_schema, output_schema

    lab = load_lab(select_one(discover(classes), name))
    print_json(input_schema(lab) if inputs else output_schema(lab), indent=2)
