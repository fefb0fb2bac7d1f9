"""`show`: a class's lesson in the terminal."""

import os
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from compmath.cli.help import about, say
from compmath.cli.options import ClassArgument, ClassesOption, LangOption
from compmath.course.catalog import discover
from compmath.course.selection import select_one
from compmath.language import Text

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

_MORE = Text("-- cualquier tecla sigue, q sale --", "-- any key goes on, q quits --")


@about(
    "Lee la lección de una clase, y mira qué admite su laboratorio.",
    "Read a class's lesson, and see what its lab takes.",
)
def show(
    name: ClassArgument,
    answers: Annotated[
        bool,
        typer.Option("--answers", help=say("Abre lo que está plegado.", "Open what is folded.")),
    ] = False,
    no_pager: Annotated[
        bool,
        typer.Option("--no-pager", help=say("Escríbela de una vez.", "Print it all at once.")),
    ] = False,
    lang: LangOption = "es",
    classes: ClassesOption = None,
) -> None:
    from compmath.render.console import stdout
    from compmath.render.lesson import lesson_screen

    course, console = discover(classes), stdout()
    screen = lesson_screen(course, select_one(course, name), lang, answers=answers)
    if no_pager or not (sys.stdin.isatty() and sys.stdout.isatty()):
        console.print(screen, crop=False)
    elif sys.platform == "win32":
        _by_screenfuls(console, screen, _MORE.of(lang))
    else:
        os.environ.setdefault("LESS", "FRX")  # keep the colours, and the text after quitting
        with console.pager(styles=True):
            console.print(screen, crop=False)


def _by_screenfuls(console: "Console", screen: "RenderableType", prompt: str) -> None:
    """Windows's own pager, `more`, garbles mathematical symbols."""
    from rich.segment import Segment, SegmentLines

    lines, height = list(Segment.split_lines(console.render(screen))), max(console.height - 2, 1)
    for first in range(0, len(lines), height):
        if first:
            typer.echo(prompt, nl=False)
            key = typer.getchar()
            typer.echo(f"\r{' ' * len(prompt)}\r", nl=False)
            if key.lower() == "q":
                return
        console.print(SegmentLines(lines[first : first + height], new_lines=True), crop=False)
