"""`compmath sheet`."""

from pathlib import Path
from typing import Annotated

import typer

from compmath.cli.help import about, say
from compmath.cli.options import ClassesOption, LangOption, complete_class
from compmath.cli.output import print_note
from compmath.errors import InputError, quoted
from compmath.language import Text, speaking
from compmath.streams import literal

MAX_STUDENTS = 2000

_TITLE = Text("Problemas", "Problems")
_BOTH = Text("Usa --students o --roster, no los dos.", "Give --students or --roster, not both.")
_TOO_MANY = Text(
    "{} tiene más de {} estudiantes. Divídelo en grupos.",
    "{} has more than {} students. Split it into groups.",
)
_LEFT_OUT = Text("nota: sin problemas, quedan fuera: {}.", "note: left out, with no problems: {}.")
_SHARED = Text(
    "nota: hay menos versiones que estudiantes de: {}.",
    "note: fewer versions than students of: {}.",
)
_SHEETS = Text("Para repartir: {} (variantes: {})", "To hand out: {} (variants: {})")
_KEY = Text("Soluciones, para ti: {}", "The key, for you: {}")


@about(
    "Prepara problemas para imprimir, con una variante por estudiante.\n\n"
    "Las soluciones van aparte: las de hoja.html, en hoja-key.html.",
    "Make problems to print, with one variant per student.\n\n"
    "The key is a separate file: sheet-key.html for sheet.html.",
)
def sheet(
    names: Annotated[
        list[str],
        typer.Argument(
            metavar="CLASSES...",
            help=say(
                "Números (313), intervalos (310-316) o palabras (rnn).",
                "Numbers (313), ranges (310-316) or words (rnn).",
            ),
            autocompletion=complete_class,
        ),
    ],
    out: Annotated[
        Path,
        typer.Option(
            metavar="FILE", help=say("Las hojas: .html o .pdf.", "The sheets: .html or .pdf.")
        ),
    ],
    students: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=MAX_STUDENTS,
            metavar="N",
            help=say(
                "Cuántas variantes, con el nombre en blanco. Por defecto, una.",
                "How many variants, with a blank for the name. Default: one.",
            ),
        ),
    ] = None,
    roster: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help=say(
                "La lista de tu plataforma, o un nombre por línea.",
                "Your platform's roster, or one name per line.",
            ),
        ),
    ] = None,
    seed: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=2**31 - 1,
            metavar="N",
            help=say(
                "Repite unas hojas anteriores. Por defecto, números nuevos.",
                "Make earlier sheets again. Default: fresh numbers.",
            ),
        ),
    ] = None,
    title: Annotated[
        str | None,
        typer.Option(
            "--title", metavar="TITLE", help=say("Encabeza cada página.", "Heads every page.")
        ),
    ] = None,
    overwrite: Annotated[
        bool,
        typer.Option(
            "--overwrite",
            help=say(
                "Reemplaza los dos archivos si ya existen.", "Replace the two files if they exist."
            ),
        ),
    ] = False,
    lang: LangOption = "es",
    classes: ClassesOption = None,
) -> None:
    import secrets

    from compmath.course.catalog import discover
    from compmath.course.problems import has_problems
    from compmath.course.selection import select
    from compmath.practice import sheets
    from compmath.practice.lines import printable
    from compmath.practice.marking.students import tidy
    from compmath.practice.name_list import read_names
    from compmath.render.paper.saving import Destination

    if students and roster:
        raise InputError(_BOTH)
    destination = Destination(out, overwrite=overwrite)
    people = read_names(roster) if roster else [""] * (students or 1)
    if len(people) > MAX_STUDENTS:
        raise InputError(_TOO_MANY.format(roster, MAX_STUDENTS))
    named = select(
        discover(classes), [part for name in names for part in name.split(",") if part] or names
    )
    chosen = [c for c in named if has_problems(c)] or named  # with none, drawing says so
    seed = secrets.randbelow(2**31) if seed is None else seed
    drawn = sheets.variants(chosen, people, seed)

    again = ["compmath", "sheet", *(c.id for c in chosen), "--out", out, "--seed", seed]
    again += ["--roster", roster] if roster else ["--students", len(people)]
    again += ["--title", tidy(title)] if title else []
    for folder in dict.fromkeys(c.folder.parent for c in chosen if c.is_own):
        again += ["--classes", folder]
    command = printable(" ".join(map(quoted, [*again, "--lang", lang])))
    with speaking(lang):
        heading = tidy(title) if title else str(_TITLE)
        pages = [sheets.sheet(heading, variant) for variant in drawn]
        key, shared = sheets.key(heading, drawn, command), sheets.shared_problems(drawn)
    destination.save(pages, key, lang)

    if left_out := [c.id for c in named if c not in chosen]:
        print_note(str(_LEFT_OUT.format(", ".join(left_out))))
    if shared:
        print_note(str(_SHARED.format("; ".join(shared))))
    typer.echo(literal(str(_SHEETS.format(out, len(drawn)))))
    typer.echo(literal(str(_KEY.format(destination.key))))
