"""`assign`: an assignment file in, the students' folder out."""

from pathlib import Path
from typing import Annotated

import typer

from compmath.cli.help import about, say
from compmath.cli.options import ClassesOption, EditionOption
from compmath.errors import InputError
from compmath.language import Text


@about(
    "Escribe lo que reciben los estudiantes: archivos y un cuaderno.",
    "Write what students receive: starter files and a notebook.",
)
def assign(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help=say("La tarea, en TOML.", "The assignment, in TOML.")),
    ],
    out: Annotated[
        Path,
        typer.Option(
            metavar="DIR",
            help=say(
                "La carpeta que recibirán los estudiantes.", "The folder to give to students."
            ),
        ),
    ],
    overwrite: Annotated[
        bool,
        typer.Option(
            "--overwrite",
            help=say(
                "Sustituye los archivos que ya existan.", "Replace files that are there already."
            ),
        ),
    ] = False,
    lang: EditionOption = None,
    classes: ClassesOption = None,
) -> None:
    from compmath.practice.lines import Line
    from compmath.practice.marking.assignment import read_assignment
    from compmath.practice.marking.handing_out import hand_out
    from compmath.render.practice import show

    assignment = read_assignment(file, classes)
    if assignment.is_private and out.resolve() in file.resolve().parents:
        raise InputError(f"{out} holds {file}, with your seed or marks. Choose another --out.")
    lang = lang or assignment.lang
    written = hand_out(assignment, out, lang, overwrite=overwrite)
    done = Text(
        "{}: reparte la carpeta entera, o solo el cuaderno.",
        "{}: hand out the whole folder, or the notebook alone.",
    )
    if assignment.stages:
        done = Text("{}: reparte la carpeta entera.", "{}: hand out the whole folder.")
    head = Line(done.format(assignment.title).of(lang), "good")
    show([head, *(Line(f"→ {path}", "dim") for path in written)])
