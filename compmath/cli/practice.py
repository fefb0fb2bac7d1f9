"""The learner's loop: `init`, `check`, `watch`, `hint`, `solution`, `reset` and `progress`."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from compmath.cli.help import about, say
from compmath.cli.options import (
    ClassArgument,
    ClassesArgument,
    ClassesOption,
    EditionOption,
    JsonOption,
    PartOption,
    complete_class,
)
from compmath.cli.output import print_json, print_switch
from compmath.cli.startup import use_one_blas_thread
from compmath.course.catalog import CourseClass, discover, named_folders
from compmath.course.selection import select, select_one
from compmath.errors import InputError, quoted
from compmath.language import Lang, Text, fold
from compmath.practice import guidance
from compmath.practice.answers import find_versions
from compmath.practice.lines import VERDICT_ROWS, Line
from compmath.practice.names import named_in, with_exercise
from compmath.practice.runner import Runner
from compmath.practice.settings import (
    Settings,
    class_folders,
    read_settings,
    workspace_root,
    write_settings,
)
from compmath.practice.workspace import Workspace, check_file, check_zip, judge, open_file
from compmath.project import STATE as PROJECT
from compmath.render.practice import note, show

if TYPE_CHECKING:
    from compmath.practice.judge import Verdict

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
    "Corrige tu respuesta a un ejercicio y señala el error.",
    "Check your answer to an exercise, and name the mistake.",
)
def check(
    name: CurrentArgument = None,
    file: Annotated[
        Path | None,
        typer.Option(
            metavar="F",
            help=say(
                "Corrige este archivo o zip; no hace falta una carpeta de ejercicios.",
                "Check this file or zip; no workspace is needed.",
            ),
        ),
    ] = None,
    as_json: JsonOption = False,
    folder: DirOption = Path(),
    lang: EditionOption = None,
    classes: ClassesOption = None,
) -> None:
    use_one_blas_thread()
    if name and not file and name.lower().endswith((".py", ".ipynb", ".txt", ".zip")):
        name, file = None, Path(name)
    with Runner(fenced=True) as runner:  # first, so that its NumPy loads while ours does
        course, lang = _course(file.parent if file and folder == Path() else folder, classes, lang)
        if file and file.suffix.lower() == ".zip":
            only = _named(course, name) if name else None
            verdicts = check_zip(only, with_exercise(course), file, runner)
            _show_all(verdicts, lang, as_json=as_json)
            raise typer.Exit(int(not all(verdict.passed for verdict in verdicts.values())))
        if file:
            workspace = None
            chosen = _named(course, name) if name else _class_of(file, course)
            verdict = check_file(chosen, with_exercise(course), file, runner)
        else:
            named = _named(course, name) if name else None
            workspace = _workspace(folder, course)
            chosen = named or workspace.current()
            verdict = workspace.check(chosen, runner)
    from compmath.practice.report import verdict_json, verdict_lines

    if as_json:
        print_json(verdict_json(chosen, verdict, lang))
        raise typer.Exit(int(not verdict.passed))
    lines = [*verdict_lines(chosen, verdict, lang, VERDICT_ROWS)]
    if verdict.state == "todo":
        lines += [Line(), *guidance.statement_lines(chosen, lang)]
    if not verdict.passed:
        offer = Text("Para una pista:", "For a hint:").of(lang)
        lines += [Line(), Line(f"{offer} compmath hint {chosen.id}", "dim")]
    elif workspace:
        upcoming = workspace.upcoming(chosen)
        lines += [Line(), guidance.next_line(workspace, upcoming, lang)]
    show(lines)
    print_switch(lang)
    raise typer.Exit(int(not verdict.passed))


@about("Corrige cada ejercicio en cuanto lo guardas.", "Check each exercise as you save it.")
def watch(
    name: CurrentArgument = None,
    folder: DirOption = Path(),
    lang: EditionOption = None,
    classes: ClassesOption = None,
) -> None:
    from compmath.cli import project

    if project.Project.find(folder) and not (name and name.isdigit() and len(name) == 3):
        return project.watch(name, folder, lang)
    course, lang = _course(folder, classes, lang)
    workspace = _workspace(folder, course)
    first = _named(course, name) if name else workspace.current()
    with Runner(fenced=True) as runner, suppress(KeyboardInterrupt):
        from compmath.practice.watching import screens

        for screen in screens(workspace, first, runner, lang):
            show(screen, clear=True)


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
    course, lang = _course(folder, classes, lang)
    chosen = _named(course, name) if name else _workspace(folder, course).current()
    workspace = Workspace.find(folder, course, note)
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

    course, lang = _course(folder, classes, lang)
    chosen, workspace = _named(course, name), Workspace.find(folder, course, note)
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
    course, lang = _course(folder, classes, lang)
    path, backup = _workspace(folder, course).reset(_named(course, name), lang)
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
    course, lang = _course(folder, classes, lang)
    if stages and not Workspace.find(folder, course, note):
        return print_json(stages) if as_json else show(built)
    workspace = _workspace(folder, course)
    states = workspace.states()
    upcoming = None if set(states.values()) == {"passed"} else workspace.current()
    if as_json:
        return print_json(guidance.progress_json(states, upcoming) | stages)
    lines = guidance.progress_lines(states, lang, every=every)
    show([*lines, guidance.next_line(workspace, upcoming, lang), *[Line()][: len(built)], *built])
    print_switch(lang)


def _show_all(verdicts: "dict[CourseClass, Verdict]", lang: Lang, *, as_json: bool) -> None:
    """One after another; as JSON, a line each."""
    from compmath.practice.report import verdict_json, verdict_lines

    for course_class, verdict in verdicts.items():
        if as_json:
            print_json(verdict_json(course_class, verdict, lang))
        else:
            show([*verdict_lines(course_class, verdict, lang, VERDICT_ROWS), Line()])


def _course(
    folder: Path, classes: Sequence[Path] | None, lang: Lang | None
) -> tuple[list[CourseClass], Lang]:
    """The classes and the language: those asked for, and those that the workspace remembers."""
    settings = read_settings(root := workspace_root(folder))
    for lost in (path for path in settings.classes if not path.is_dir()):
        note(
            Text(
                f"Las clases de {lost} ya no están. Indica dónde están: compmath init "
                f"{quoted(root)} --classes CARPETA",
                f"The classes in {lost} are gone. Say where: compmath init {quoted(root)} "
                "--classes DIR",
            )
        )
    return discover(classes, class_folders(root)), lang or settings.lang


def _workspace(folder: Path, course: Sequence[CourseClass]) -> Workspace:
    if workspace := Workspace.find(folder, course, note):
        return workspace
    if (folder / PROJECT).is_file():
        raise InputError(
            Text(
                "Esta carpeta es un proyecto. Usa: compmath project check",
                "This folder is a project. Use: compmath project check",
            )
        )
    raise InputError(
        Text(
            f"No hay ejercicios en {folder.resolve()}. Ve a la carpeta de tus ejercicios, "
            "indícala con --dir o crea una con: compmath init CARPETA",
            f"There are no exercises in {folder.resolve()}. Go to your exercises' folder, name it "
            "with --dir, or create one with: compmath init DIR",
        )
    )


def _named(course: Sequence[CourseClass], name: str) -> CourseClass:
    if not with_exercise([chosen := select_one(course, name)]):
        raise InputError(
            Text(f"La clase {chosen.id} no tiene ejercicio.", f"Class {chosen.id} has no exercise.")
        )
    return chosen


def _class_of(file: Path, course: Sequence[CourseClass]) -> CourseClass:
    classes = with_exercise(course)
    named = named_in(file.name, classes)
    if named or file.is_file():
        defined = find_versions([open_file(file)[1]], classes)
        meant = [c for c, versions in defined.items() if any(v.is_meant for v in versions)]
        if len(found := [c for c in meant if c in named] or meant or named) == 1:
            return found[0]
    raise InputError(
        Text(
            f"Indica a qué ejercicio responde {file}: compmath check CLASE --file {quoted(file)}",
            f"Say which exercise {file} answers: compmath check CLASS --file {quoted(file)}",
        )
    )
