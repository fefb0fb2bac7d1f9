"""`compmath init`, `reset` and `progress`: a learner's folder of exercises."""

from pathlib import Path
from typing import Annotated

import typer

from compmath.cli.help import about, say
from compmath.cli.learner import DirOption, Learner
from compmath.cli.options import (
    ClassArgument,
    ClassesArgument,
    ClassesOption,
    EditionOption,
    JsonOption,
    PartOption,
)
from compmath.cli.output import print_json, print_switch
from compmath.course.catalog import discover, named_folders
from compmath.course.selection import select
from compmath.errors import InputError, quoted
from compmath.language import Text
from compmath.practice import guidance
from compmath.practice.lines import Line
from compmath.practice.names import with_exercise
from compmath.practice.settings import Settings, class_folders, read_settings, write_settings
from compmath.practice.workspace import Workspace
from compmath.render.practice import note, show


@about(
    "Escribe los archivos de partida. No toca los que ya existan.",
    "Write the starter files. Files already there are left alone.",
)
def init(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help=say("Dónde escribirlos.", "Where to write them."))
    ],
    names: ClassesArgument = None,
    part: PartOption = None,
    notebook: Annotated[
        bool,
        typer.Option(
            "--notebook",
            "--notebooks",
            help=say(
                "Escribe cuadernos en vez de archivos .py.", "Write notebooks, not .py files."
            ),
        ),
    ] = False,
    lang: EditionOption = None,
    classes: ClassesOption = None,
) -> None:
    settings = read_settings(folder)
    lang = lang or settings.lang
    course = discover(classes, class_folders(folder))
    if not (chosen := with_exercise(select(course, names, part))):
        raise InputError(
            Text(
                f"No hay ningún ejercicio en: {' '.join(names or [f'la parte {part}'])}.",
                f"There is no exercise in: {' '.join(names or [f'part {part}'])}.",
            )
        )
    workspace = Workspace(folder, course, note)
    written, complete = workspace.add_missing(chosen, lang, ".ipynb" if notebook else ".py")
    kept = len(workspace.files().keys() & chosen) - len(written)
    write_settings(folder, Settings(lang, tuple(named_folders(classes)) or settings.classes))
    done = Text("Ejercicios nuevos en {}: {}.", "New exercises in {}: {}.")
    left = Text(" Ya estaban, y no se tocan: {}.", " Already there, and left alone: {}.")
    text = done.of(lang) + left.of(lang) * bool(kept)
    go = ["compmath watch"]
    if notebook:
        go = [Text("abre uno en Jupyter o en Colab.", "open one in Jupyter or Colab.").of(lang)]
    elif folder != Path():
        go.insert(0, f"cd {quoted(folder)}")  # on a line of its own: PowerShell 5 has no &&
    start = Line(Text("Para empezar:", "To begin:").of(lang))
    steps = [Line(f"  {step}") for step in go]
    show([Line(text.format(folder, len(written), kept), "good"), start, *steps])
    print_switch(lang)
    raise typer.Exit(int(not complete))


@about(
    "Reinicia un ejercicio y guarda una copia de tu archivo.",
    "Start an exercise again, keeping a backup of your file.",
)
def reset(
    name: ClassArgument,
    folder: DirOption = Path(),
    lang: EditionOption = None,
    classes: ClassesOption = None,
) -> None:
    learner = Learner(folder, classes, lang)
    lang = learner.lang
    path, backup = learner.workspace.reset(learner.exercise(name), lang)
    lines = [
        Line(Text("{} vuelve a estar sin empezar.", "{} is a starter again.").of(lang).format(path))
    ]
    if backup:
        lines.append(Line(f"{Text('Tu versión está en', 'Your version is in').of(lang)} {backup}"))
    show(lines)


@about(
    "Muestra lo que has resuelto y lo que sigue.", "Show what you have solved, and what comes next."
)
def progress(
    every: Annotated[
        bool,
        typer.Option(
            "--all",
            help=say("Incluye los ejercicios sin empezar.", "List the exercises not begun too."),
        ),
    ] = False,
    as_json: JsonOption = False,
    folder: DirOption = Path(),
    lang: EditionOption = None,
    classes: ClassesOption = None,
) -> None:
    from compmath.cli import project

    built, stages = project.progress(folder, lang)
    learner = Learner(folder, classes, lang)
    if stages and not learner.found:
        return print_json(stages) if as_json else show(built)
    workspace, lang = learner.workspace, learner.lang
    states = workspace.states()
    upcoming = None if set(states.values()) == {"passed"} else workspace.current()
    if as_json:
        return print_json(guidance.progress_json(states, upcoming) | stages)
    lines = guidance.progress_lines(states, lang, every=every)
    show([*lines, guidance.next_line(workspace, upcoming, lang), *[Line()] * bool(built), *built])
    print_switch(lang)
