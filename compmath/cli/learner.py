"""What the commands on exercises share: two parameters, and the learner whom they describe."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated

import typer

from compmath.cli.help import say
from compmath.cli.options import complete_class
from compmath.course.catalog import CourseClass, discover
from compmath.course.selection import select_one
from compmath.errors import InputError, quoted
from compmath.language import Lang, Text
from compmath.practice.names import with_exercise
from compmath.practice.settings import class_folders, read_settings, workspace_root
from compmath.practice.workspace import Workspace
from compmath.project import STATE as PROJECT
from compmath.render.practice import note

CurrentArgument = Annotated[
    str | None,
    typer.Argument(
        metavar="[CLASS]",
        help=say(
            "Un número (313) o una palabra (rnn). Por defecto, el ejercicio en el que estás.",
            "A number (313) or a word (rnn). By default, the exercise you are on.",
        ),
        autocompletion=complete_class,
        show_default=False,
    ),
]
DirOption = Annotated[
    Path,
    typer.Option(
        "--dir", metavar="DIR", help=say("La carpeta de tus ejercicios.", "Your exercises' folder.")
    ),
]
_GONE = Text(
    "Las clases de {} ya no están. Indica dónde están: compmath init {} --classes CARPETA",
    "The classes in {} are gone. Say where: compmath init {} --classes DIR",
)
_IS_PROJECT = Text(
    "Esta carpeta es un proyecto. Usa: compmath project guide, check o hint",
    "This folder is a project. Use: compmath project guide, check or hint",
)
_NO_EXERCISES = Text(
    "No hay ejercicios en {}. Ve a la carpeta de tus ejercicios, indícala con --dir o crea una "
    "con: compmath init CARPETA",
    "There are no exercises in {}. Go to your exercises' folder, name it with --dir, or create one "
    "with: compmath init DIR",
)
_NO_EXERCISE = Text("La clase {} no tiene ejercicio.", "Class {} has no exercise.")


class Learner:
    """Their classes and their language: those asked for, and those that their folder remembers."""

    def __init__(self, folder: Path, classes: Sequence[Path] | None, lang: Lang | None) -> None:
        settings = read_settings(root := workspace_root(folder))
        for lost in (path for path in settings.classes if not path.is_dir()):
            note(_GONE.format(lost, quoted(root)))
        self.folder, self.course = folder, discover(classes, class_folders(root))
        self.lang: Lang = lang or settings.lang

    @cached_property
    def found(self) -> Workspace | None:
        """Their workspace, for a command that can do without one."""
        return Workspace.find(self.folder, self.course, note)

    @property
    def workspace(self) -> Workspace:
        if self.found:
            return self.found
        if (self.folder / PROJECT).is_file():
            raise InputError(_IS_PROJECT)
        raise InputError(_NO_EXERCISES.format(self.folder.resolve()))

    def exercise(self, name: str | None) -> CourseClass:
        """The one named, or else the one that they are on."""
        if not name:
            return self.workspace.current()
        if not with_exercise([chosen := select_one(self.course, name)]):
            raise InputError(_NO_EXERCISE.format(chosen.id))
        return chosen
