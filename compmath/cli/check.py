"""`compmath check` and `watch`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from compmath.cli.help import about, say
from compmath.cli.learner import CurrentArgument, DirOption, Learner
from compmath.cli.options import ClassesOption, EditionOption, JsonOption
from compmath.cli.output import print_json, print_switch
from compmath.cli.startup import use_one_blas_thread
from compmath.course.catalog import CourseClass
from compmath.language import Lang, Text
from compmath.practice import guidance
from compmath.practice.checking import check_file, check_zip, class_of
from compmath.practice.lines import VERDICT_ROWS, Line
from compmath.practice.names import with_exercise
from compmath.practice.runner import Runner
from compmath.render.practice import show

if TYPE_CHECKING:
    from compmath.practice.judge import Verdict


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
        learner = Learner(file.parent if file and folder == Path() else folder, classes, lang)
        lang, exercises = learner.lang, with_exercise(learner.course)
        if file and file.suffix.lower() == ".zip":
            verdicts = check_zip(learner.exercise(name) if name else None, exercises, file, runner)
            _show_all(verdicts, lang, as_json=as_json)
            raise typer.Exit(int(not all(verdict.passed for verdict in verdicts.values())))
        if file:
            chosen = learner.exercise(name) if name else class_of(file, exercises)
            verdict = check_file(chosen, exercises, file, runner)
        else:
            chosen = learner.exercise(name)
            verdict = learner.workspace.check(chosen, runner)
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
    elif not file:
        upcoming = learner.workspace.upcoming(chosen)
        lines += [Line(), guidance.next_line(learner.workspace, upcoming, lang)]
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
    learner = Learner(folder, classes, lang)
    workspace, first = learner.workspace, learner.exercise(name)
    with Runner(fenced=True) as runner, suppress(KeyboardInterrupt):
        from compmath.practice.watching import screens

        for screen in screens(workspace, first, runner, learner.lang):
            show(screen, clear=True)


def _show_all(verdicts: "dict[CourseClass, Verdict]", lang: Lang, *, as_json: bool) -> None:
    """One after another; as JSON, a line each."""
    from compmath.practice.report import verdict_json, verdict_lines

    for course_class, verdict in verdicts.items():
        if as_json:
            print_json(verdict_json(course_class, verdict, lang))
        else:
            show([*verdict_lines(course_class, verdict, lang, VERDICT_ROWS), Line()])
