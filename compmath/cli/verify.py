"""`verify`: compare labs with their goldens, and prove their exercises."""

from pathlib import Path
from typing import Annotated

import typer

from compmath.cli.help import about, say
from compmath.cli.options import ClassesArgument, ClassesOption, JobsOption, PartOption


@about(
    "Compara cada clase con su golden.json y prueba su ejercicio.",
    "Compare labs with their goldens, and prove their exercises.",
)
def verify(
    names: ClassesArgument = None,
    part: PartOption = None,
    update: Annotated[
        bool,
        typer.Option(
            "--update", help=say("Reescribe lo que haya cambiado.", "Rewrite what moved.")
        ),
    ] = False,
    junit: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help=say("Escribe además un informe JUnit.", "Also write a JUnit report."),
        ),
    ] = None,
    jobs: JobsOption = None,
    classes: ClassesOption = None,
) -> None:
    from compmath.course.catalog import discover
    from compmath.course.selection import select
    from compmath.practice.verifying import verify_all
    from compmath.render.console import progress_bars, stdout
    from compmath.render.verdicts import verdict_lines, verdicts_summary

    chosen = select(discover(classes), names, part)
    console, verdicts = stdout(), []
    with progress_bars() as bars:
        for verdict in verify_all(chosen, update=update, workers=jobs):
            verdicts.append(verdict)
            bars.hide()
            console.print(verdict_lines(verdict), soft_wrap=True)
    console.print(verdicts_summary(verdicts))
    if junit:
        from compmath.course.junit import write_junit

        write_junit(verdicts, junit)
    raise typer.Exit(int(any(verdict.status == "failed" for verdict in verdicts)))
