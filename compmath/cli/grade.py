"""`grade`: submissions in; a gradebook, feedback and what the platform imports out."""

from fractions import Fraction
from pathlib import Path
from typing import Annotated, Literal

import typer

from compmath.cli.help import about, say
from compmath.cli.options import ClassesOption, EditionOption, JobsOption, PartOption
from compmath.cli.startup import use_one_blas_thread
from compmath.errors import InputError
from compmath.language import Text
from compmath.practice.runner import SECONDS


@about(
    "Califica las entregas de un grupo, en un entorno aislado.",
    "Grade a group's submissions, in a sandbox.",
)
def grade(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="SOURCE",
            help=say(
                "La descarga de una plataforma, o una carpeta con una entrada por estudiante.",
                "A platform's download, or a folder with an entry per student.",
            ),
        ),
    ],
    more_labs: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help=say(
                "El libro de notas, .csv o .xlsx (notas.csv o marks.csv).",
                "The gradebook, .csv or .xlsx (notas.csv or marks.csv).",
            ),
        ),
    ] = None,
    assignment: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help=say(
                "Los ejercicios, los puntos, la escala y otras reglas, en TOML.",
                "The exercises, points, scale and other rules, in TOML.",
            ),
        ),
    ] = None,
    roster: Annotated[
        Path | None,
        typer.Option(
            "--roster",
            "--worksheet",
            metavar="FILE",
            help=say(
                "La hoja de calificaciones de Moodle, la que exporta Canvas o una lista de "
                "estudiantes.",
                "Moodle's grading worksheet, Canvas's gradebook export, or a list of students.",
            ),
        ),
    ] = None,
    labs: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CLASS...",
            help=say(
                "Las clases que calificar: 301 305 310-316. Por defecto, las que tengan respuesta.",
                "The classes to grade: 301 305 310-316. By default, those answered.",
            ),
        ),
    ] = None,
    part: PartOption = None,
    seed: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=2**32 - 1,
            metavar="S",
            help=say("La semilla de los casos ocultos (1).", "Draws the unseen cases (1)."),
        ),
    ] = None,
    timeout: Annotated[
        float,
        typer.Option(
            metavar="SECONDS",
            help=say(
                "El tiempo de CPU permitido por ejercicio.", "The CPU time allowed per exercise."
            ),
        ),
    ] = SECONDS,
    delimiter: Annotated[
        Literal[",", ";"] | None,
        typer.Option(
            help=say(
                "El separador del CSV. Por defecto, el que esperan las hojas de cálculo de este "
                "equipo.",
                "For the CSV. By default, what this machine's spreadsheets expect.",
            )
        ),
    ] = None,
    gradescope: Annotated[
        bool,
        typer.Option(
            "--gradescope",
            help=say(
                "Escribe además un results.json por estudiante.",
                "Also write a results.json per student.",
            ),
        ),
    ] = False,
    overwrite: Annotated[
        bool,
        typer.Option(
            "--overwrite",
            help=say(
                "Sustituye los archivos de una ejecución anterior.",
                "Replace the files of an earlier run.",
            ),
        ),
    ] = False,
    trust: Annotated[
        bool,
        typer.Option(
            "--trust",
            help=say(
                "Ejecuta el código entregado sin aislarlo.",
                "Run the submitted code with no sandbox.",
            ),
        ),
    ] = False,
    jobs: JobsOption = None,
    lang: EditionOption = None,
    classes: ClassesOption = None,
) -> None:
    if more_labs and not labs:
        raise InputError(
            f"grade takes one folder or zip. To choose classes: --labs {' '.join(more_labs)}"
        )
    if not 0.1 <= timeout <= 600:
        raise InputError("--timeout must be between 0.1 and 600 seconds.")
    if assignment and (labs or part is not None):
        raise InputError("The assignment's [points] choose the classes. Drop --labs and --part.")
    use_one_blas_thread()
    from compmath.course.catalog import discover
    from compmath.course.selection import select
    from compmath.practice.lines import Line
    from compmath.practice.marking.assignment import Assignment, read_assignment
    from compmath.practice.marking.batch import Batch
    from compmath.practice.marking.destination import Destination
    from compmath.practice.names import with_exercise
    from compmath.render.console import progress_bars
    from compmath.render.practice import note, show

    rules = (
        read_assignment(assignment, classes) if assignment else Assignment(discover(classes), {})
    )
    if labs or part is not None:
        names = " ".join([*(labs or ()), *(more_labs or ())]).replace(",", " ").split()
        selected = select(rules.course, names, part)
        rules.points = dict.fromkeys(with_exercise(selected), Fraction(1))
        if not rules.points:
            raise InputError(f"There is no exercise in: {', '.join(c.id for c in selected)}.")
    rules.seed = rules.seed if seed is None else seed
    lang = lang or rules.lang
    destination = Destination(out or Path(Text("notas.csv", "marks.csv").of(lang)))
    destination.require_free(overwrite, [path for path in (source, assignment, roster) if path])
    batch = Batch(
        source=source,
        assignment=rules,
        roster=roster,
        destination=destination,
        lang=lang,
        seconds=timeout,
        trust=trust,
        workers=jobs,
        delimiter=delimiter,
        gradescope=gradescope,
    )
    with progress_bars():
        summary, written = batch.run()
    show([*summary.lines(brief=True), Line(), *(Line(f"→ {path}", "dim") for path in written)])
    if summary.ungraded:
        note("Some students could not be graded; their cells are empty.")
    raise typer.Exit(int(bool(summary.ungraded)))
