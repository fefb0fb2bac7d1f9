"""`compmath quiz`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from compmath.cli.help import about, say
from compmath.cli.options import ClassesOption, LangOption, complete_class
from compmath.cli.output import print_switch
from compmath.language import speaking


@about(
    "Resuelve a mano los problemas de una clase, con números nuevos.\n\n"
    "Escribe una respuesta por paso, o pásalas desde un archivo, una por línea. "
    "Termina con código 0 solo si todas son correctas.",
    "Work a class's problems by hand, with fresh numbers.\n\n"
    "Type one answer per step, or pipe in one per line. Exits 0 only if all are right.",
)
def quiz(
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="[CLASS]",
            help=say(
                "Un número (313) o una palabra (rnn). Por defecto, las siete preguntas finales.",
                "A number (313) or a word (rnn). Default: the seven closing questions.",
            ),
            autocompletion=complete_class,
            show_default=False,
        ),
    ] = None,
    seed: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=2**31 - 1,
            metavar="N",
            help=say(
                "Con qué números preguntar; 0 da los de la lección. Por defecto, unos nuevos.",
                "Which numbers to ask with; 0 gives the lesson's. Default: a new seed.",
            ),
        ),
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="KEY=VALUE",
            help=say(
                "Usa un valor tuyo, si la clase lo admite; se puede repetir.",
                "Use a value of your own, if the class takes it; repeatable.",
            ),
        ),
    ] = None,
    params: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help=say(
                "Lee esos valores de un JSON o un TOML.", "Read such values from JSON or TOML."
            ),
        ),
    ] = None,
    lang: LangOption = "es",
    classes: ClassesOption = None,
) -> None:
    import random

    from compmath.course.catalog import discover
    from compmath.course.problems import questions, taken
    from compmath.course.selection import select_one
    from compmath.lab.inputs import gather
    from compmath.practice.quiz import Quiz, closing_class, replay
    from compmath.render.practice import show

    named = None if name is None else select_one(discover(classes), name)
    course_class = named or closing_class()
    given = taken(course_class, gather(assignments or (), params), lang)
    seed = random.randint(1, 9999) if seed is None else seed
    title = f"{course_class.id}. {course_class.title(lang)}"
    sitting = Quiz(title, seed, questions(course_class, seed, lang, given))
    with speaking(lang):
        try:
            sitting.ask(_read, show, retry=sys.stdin.isatty())
        except KeyboardInterrupt:
            typer.echo()
            raise typer.Exit(130) from None
        finally:
            show(sitting.summary(replay(named, seed, given)))
            print_switch(lang)
    raise typer.Exit(int(not sitting.passed))


def _read(prompt: str) -> str | None:
    typer.echo(prompt, nl=False)
    raw = sys.stdin.buffer.readline(1 << 20)
    line = raw[:1000].decode("utf-8-sig", "replace")
    if not (sys.stdin.isatty() and sys.stdout.isatty() and raw.endswith(b"\n")):
        typer.echo("".join(filter(str.isprintable, line)))  # the terminal has not shown it
    return line if raw else None
