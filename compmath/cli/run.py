"""`run`: one lab, several, or a sweep."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from compmath.cli.help import about, say
from compmath.cli.options import (
    ClassesArgument,
    ClassesOption,
    JobsOption,
    JsonOption,
    LangOption,
    PartOption,
)
from compmath.cli.output import print_error, print_json, print_note, print_switch
from compmath.cli.startup import use_one_blas_thread
from compmath.course.catalog import discover
from compmath.course.selection import select
from compmath.errors import InputError
from compmath.language import NOTE, SWITCH, Lang, Text, preferred, speaking

if TYPE_CHECKING:
    from compmath.course.running import Job
    from compmath.course.sweep import Sweep
    from compmath.lab.figures import Figure

PLOT_FORMATS = (".png", ".svg", ".pdf")
_NOT_A_CLASS = Text(
    "'{}' no es una clase. Cada parámetro lleva su propio --set, y comillas si tiene espacios: "
    '--set "x=[1, 2]" --set y=3',
    "'{}' is not a class. Each parameter takes its own --set, and quotes if it has spaces: "
    '--set "x=[1, 2]" --set y=3',
)
_NO_FIGURES = Text("la clase {} no tiene figuras que guardar.", "class {} has no figures to save.")


@about("Ejecuta laboratorios y muestra lo que calculan.", "Run labs and show what they compute.")
def run(
    names: ClassesArgument = None,
    part: PartOption = None,
    everything: Annotated[
        bool, typer.Option("--all", help=say("Ejecuta todas las clases.", "Run every class."))
    ] = False,
    assignments: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="KEY=VALUE",
            help=say("Cambia un parámetro; se puede repetir.", "Change a parameter; repeatable."),
        ),
    ] = None,
    params: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help=say(
                "Lee los parámetros de un archivo JSON o TOML.",
                "Read parameters from JSON or TOML.",
            ),
        ),
    ] = None,
    sweep: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=VALUES",
            help=say(
                "Una ejecución por valor: a:b:n, a:b:n:log o una lista.",
                "One run per value: a:b:n, a:b:n:log, or a list.",
            ),
        ),
    ] = None,
    show: Annotated[
        list[str] | None,
        typer.Option(
            metavar="OUTPUT",
            help=say(
                "Una salida que seguir durante el barrido; se puede repetir.",
                "An output to follow along a sweep; repeatable.",
            ),
        ),
    ] = None,
    as_json: JsonOption = False,
    plot: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help=say(
                "Guarda las figuras en PNG, SVG o PDF.", "Save the figures as PNG, SVG or PDF."
            ),
        ),
    ] = None,
    jobs: JobsOption = None,
    lang: LangOption = "es",
    classes: ClassesOption = None,
) -> None:
    if not (names or everything or part is not None):
        raise InputError(
            Text(
                "Indica una clase (compmath run 313), o usa --part N o --all.",
                "Name a class (compmath run 313), or use --part N or --all.",
            )
        )
    if everything and (names or part is not None):
        raise InputError(
            Text(
                "--all ejecuta todas las clases. Quítalo, o quita la otra selección.",
                "--all runs every class. Drop it, or drop the other selection.",
            )
        )
    if plot and plot.suffix.lower() not in PLOT_FORMATS:
        raise InputError(
            Text(
                f"--plot necesita un nombre de archivo que termine en {', '.join(PLOT_FORMATS)}.",
                f"--plot needs a file name that ends in {', '.join(PLOT_FORMATS)}.",
            )
        )
    if show and not sweep:
        raise InputError(
            Text(
                "--show elige las salidas de un barrido. Añade --sweep CLAVE=a:b:n.",
                "--show chooses the outputs of a sweep. Add --sweep KEY=a:b:n.",
            )
        )
    if stray := next((name for name in names or () if set(name) & set("=[];")), None):
        raise InputError(_NOT_A_CLASS.format(stray))
    chosen = select(discover(classes), names, part)
    if len(chosen) == 1 and chosen[0].budget == "quick":
        use_one_blas_thread()
    from compmath.course.running import plan
    from compmath.lab.inputs import gather

    given = gather(assignments or (), params)
    if sweep:
        from compmath.course.sweep import plan_sweep

        if len(chosen) > 1 or len(sweep) > 1:
            raise InputError(
                Text(
                    "Un barrido lleva una sola clase y un solo --sweep.",
                    "A sweep takes one class and one --sweep.",
                )
            )
        with _in_edition(lang):
            planned = plan_sweep(chosen[0], sweep[0], given, show or (), lang)
            raise typer.Exit(_run_sweep(planned, as_json, plot, jobs, lang))
    with _in_edition(lang):
        work = plan(chosen, given, draw=bool(plot) or not as_json, lang=lang)
    for key in given if len(work) > 1 else ():
        if len(takers := [job.course_class.id for job in work if key in job.given]) < len(work):
            only = Text("'{}' solo se aplica a {}.", "'{}' applies only to {}.")
            print_note(NOTE.format(only.format(key, ", ".join(takers))))
    several = len(chosen) > 1 or not names
    with speaking(lang):
        raise typer.Exit(_run_classes(work, several, as_json, plot, jobs, lang))


@contextmanager
def _in_edition(lang: Lang) -> Iterator[None]:
    try:
        with speaking(lang):
            yield
    except InputError as error:
        raise InputError(f"{error}{_way_out(lang)}") from None


def _way_out(lang: Lang) -> str:
    """For a refusal that is all there is on screen, in a language that nobody asked for."""
    return "" if lang == preferred() else f" ({SWITCH.of(lang)})"


def _run_classes(
    work: Sequence["Job"],
    several: bool,
    as_json: bool,
    plot: Path | None,
    jobs: int | None,
    lang: Lang,
) -> int:
    from compmath.course.running import IN_CLASS, run_jobs
    from compmath.lab.encoding import dumps
    from compmath.render.console import progress_bars, stdout
    from compmath.streams import stdout_is_unicode

    failed = []
    with progress_bars() as bars:
        for result in run_jobs(work, jobs):
            bars.hide()
            if as_json and several:
                print_json(result.as_line())
            elif as_json and not result.error:
                print(dumps(result.output, ascii_only=not stdout_is_unicode()), flush=True)
            elif not result.error:
                from compmath.render.screen import result_screen

                stdout().print(result_screen(result, lang))
            if plot and result.figures:
                path = plot.with_stem(f"{plot.stem}-{result.course_class.id}") if several else plot
                _save([*result.figures.values()], path)
            elif plot and not result.error:
                print_note(NOTE.format(_NO_FIGURES.format(result.course_class.id)))
            if result.problem:
                failed.append(result)
                message = str(IN_CLASS.format(result.course_class.id, result.problem))
                is_all = len(work) == 1 and result.error and not as_json
                print_error(message + _way_out(lang) if is_all else message)
    if several and not as_json:
        ids = f" ({', '.join(result.course_class.id for result in failed)})" if failed else ""
        typer.echo(
            Text(
                f"correctas: {len(work) - len(failed)}, con fallos: {len(failed)}{ids}",
                f"{len(work) - len(failed)} passed, {len(failed)} failed{ids}",
            )
        )
    if not as_json and len(failed) < len(work):
        print_switch(lang)
    return max((result.exit_code for result in failed), default=0)


def _run_sweep(
    planned: "Sweep", as_json: bool, plot: Path | None, jobs: int | None, lang: Lang
) -> int:
    from compmath.course import sweep
    from compmath.course.running import run_jobs
    from compmath.render.console import progress_bars, stdout
    from compmath.render.screen import sweep_screen

    results = []
    with progress_bars() as bars:
        for result, value in zip(run_jobs(planned.jobs, jobs), planned.values, strict=True):
            if as_json or result.problem:
                bars.hide()
            if as_json:
                print_json(result.as_line())
            if result.problem:
                print_error(f"{planned.key}={value}: {result.problem}")
            results.append(sweep.scalars_only(result))
    rows, layout = sweep.table(planned, results)
    figures = sweep.figures(planned, rows, layout)
    if rows and not as_json:
        course_class = results[0].course_class
        stdout().print(sweep_screen(course_class, rows, layout, figures, lang))
    if plot and figures:
        _save(figures, plot)
    elif plot and rows:
        print_note(NOTE.format(_NO_FIGURES.format(results[0].course_class.id)))
    if rows and not as_json:
        print_switch(lang)
    return int(any(result.problem for result in results))


def _save(figures: Sequence["Figure"], path: Path) -> None:
    from compmath.render.pictures import save_figures

    save_figures(figures, path)
    print_note(Text(f"Guardado en {path}", f"Wrote {path}"))
