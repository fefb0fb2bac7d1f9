"""`refresh`: for whoever writes a class."""

from typing import Annotated

import typer

from compmath.cli.help import about, say
from compmath.cli.options import ClassesArgument, ClassesOption
from compmath.cli.output import print_note
from compmath.course.catalog import discover
from compmath.course.selection import select
from compmath.language import Text

_WRITTEN = Text("Archivos puestos al día: {}.", "Files brought up to date: {}.")
_STALE = Text("Archivos anticuados: {}.", "Files out of date: {}.")


@about(
    "Pon al día las figuras, el código, los problemas y los enlaces de una lección.",
    "Bring a lesson's figures, code, problems and links up to date.",
)
def refresh(
    names: ClassesArgument = None,
    check: Annotated[
        bool,
        typer.Option(
            "--check",
            help=say(
                "No escribas nada; sal con 1 si algo está anticuado.",
                "Write nothing; exit 1 if anything is out of date.",
            ),
        ),
    ] = False,
    redraw: Annotated[
        bool,
        typer.Option("--redraw", help=say("Dibuja todas las figuras.", "Draw every figure again.")),
    ] = False,
    classes: ClassesOption = None,
) -> None:
    from compmath.render.refresh import refresh as refresh_class

    course = discover(classes)
    chosen = select(course, names) if names else [c for c in course if c.is_own] or course
    files = [f for c in chosen for f in refresh_class(course, c, write=not check, redraw=redraw)]
    for file in files if check else ():
        print_note(str(file))
    typer.echo((_STALE if check else _WRITTEN).format(len(files)))
    raise typer.Exit(int(check and bool(files)))
