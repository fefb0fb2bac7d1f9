"""`compmath hint` and `solution`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from compmath.cli.help import about, say
from compmath.cli.learner import CurrentArgument, DirOption, Learner
from compmath.cli.options import ClassArgument, ClassesOption, EditionOption
from compmath.cli.output import print_switch
from compmath.errors import InputError
from compmath.language import Text, fold
from compmath.practice import guidance
from compmath.practice.checking import judge
from compmath.practice.lines import Line
from compmath.render.practice import show


@about(
    "Muestra la siguiente de las tres pistas de un ejercicio.",
    "Show the next of an exercise's three hints.",
)
def hint(
    name: CurrentArgument = None,
    level: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=3,
            metavar="N",
            help=say("Muestra las N primeras pistas.", "Show the first N hints."),
        ),
    ] = None,
    folder: DirOption = Path(),
    lang: EditionOption = None,
    classes: ClassesOption = None,
) -> None:
    learner = Learner(folder, classes, lang)
    chosen, workspace, lang = learner.exercise(name), learner.found, learner.lang
    count = level or (workspace.take_hint(chosen) if workspace else 1)
    lines = [Line(f"{chosen.id} {chosen.title(lang)}", "title")]
    lines += guidance.hint_lines(chosen, count, lang)
    if not workspace and count < len(judge(chosen).exercise.hints):
        more = Text("Otra más:", "One more:").of(lang)
        lines.append(Line(f"{more} compmath hint {chosen.id} --level {count + 1}", "dim"))
    show(lines)
    print_switch(lang)


@about(
    "Muestra una solución; si aún no lo resolviste, pregunta antes.",
    "Show a solution: freely once you pass, and before that on request.",
)
def solution(
    name: ClassArgument,
    yes: Annotated[
        bool,
        typer.Option(
            "--yes", "-y", help=say("Muéstrala sin preguntar.", "Show it without asking.")
        ),
    ] = False,
    folder: DirOption = Path(),
    lang: EditionOption = None,
    classes: ClassesOption = None,
) -> None:
    from compmath.practice.source import shown_solution

    learner = Learner(folder, classes, lang)
    chosen, workspace, lang = learner.exercise(name), learner.found, learner.lang
    if not yes and not (workspace and workspace.states(chosen).get(chosen) == "passed"):
        question = Text(
            "Aún no has resuelto el ejercicio {}. ¿Ver la solución de todos modos? [s/N] ",
            "You have not solved exercise {} yet. See the solution anyway? [y/N] ",
        )
        print(question.of(lang).format(chosen.id), end="", file=sys.stderr, flush=True)
        if not (reply := sys.stdin.readline()):
            print(file=sys.stderr)
            raise InputError(
                Text(
                    "No hubo respuesta. Para ver la solución sin que se te pregunte, añade --yes.",
                    "There was no answer. To see the solution without asking, add --yes.",
                )
            )
        if fold(reply.strip()) not in ("s", "si", "y", "yes"):
            raise typer.Exit(1)
    print(shown_solution(judge(chosen).exercise), end="")
