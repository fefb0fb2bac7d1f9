"""`compmath train table|images|text|gpt`."""

import inspect
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated, Any

import typer

from compmath.cli.help import say
from compmath.cli.output import print_json, print_note
from compmath.cli.train_help import OPTIONS, TASKS
from compmath.errors import InputError, quoted
from compmath.scale.config import JOBS, Job, make_job, option
from compmath.scale.result import Stopped, Summary

app = typer.Typer(
    help=say(
        "Entrena un modelo con PyTorch, aquí o en varias GPU.",
        "Train a model with PyTorch, here or on several GPUs.",
    ),
    no_args_is_help=True,
)


def _parameters(task: str, without: Collection[str]) -> list[inspect.Parameter]:
    """One argument for the data and one option for every other field of a job."""
    parameters = []
    for name, field in JOBS[task].model_fields.items():
        if name in {"version", "task", *without}:
            continue
        annotation: Any = field.annotation
        meaning = str(OPTIONS.get(f"{task}.{name}") or OPTIONS[name])
        default = inspect.Parameter.empty if field.is_required() else field.default
        if name == "data":
            metavar = "DIR" if task == "images" else "FILE"
            info = typer.Argument(help=meaning, metavar=metavar)
            if task != "table":
                annotation, default = Path, inspect.Parameter.empty
        else:
            names = [option(name)] if default is False and name != "flip" else []
            info = typer.Option(*names, help=meaning)
        parameters.append(
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=default,
                annotation=Annotated[annotation, info],
            )
        )
    return parameters


def add_tasks(
    group: typer.Typer, action: Callable[..., None], without: Collection[str] = ()
) -> None:
    """Give `group` the commands table, images, text and gpt.

    Each takes its job's options, less the fields named in `without`, plus the Typer options that
    `action` declares after its first parameter. It then calls `action(job, **those_options)`.
    """
    _, *declared = inspect.signature(action, eval_str=True).parameters.values()
    own = [parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY) for parameter in declared]

    def add(task: str) -> None:
        def command(**values: Any) -> None:
            options = {parameter.name: values.pop(parameter.name) for parameter in own}
            action(make_job({"task": task, **values}), **options)

        parameters = [*_parameters(task, without), *own]
        vars(command)["__signature__"] = inspect.Signature(parameters)
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        group.command(task, help=str(TASKS[task]))(command)

    for task in JOBS:
        add(task)


def train(
    job: Job,
    nproc: Annotated[
        int,
        typer.Option(
            min=1, max=64, help=say("Cuántos procesos iniciar aquí.", "Ranks to start here.")
        ),
    ] = 1,
    as_json: Annotated[
        bool,
        typer.Option(
            "--json", help=say("Escribe el resumen en JSON.", "Print the summary as JSON.")
        ),
    ] = False,
) -> None:
    from compmath.render.console import progress_bars
    from compmath.scale.launch import launch, leave

    try:
        with progress_bars() as bars:

            def tell(message: str) -> None:
                bars.hide()
                print_note(message)

            summary = launch(job, nproc, tell)
    except Stopped as error:
        typer.echo(str(error), err=True)
        raise typer.Exit(error.exit_code) from None
    if summary is None:  # a launcher started this command, and not as rank 0
        leave(0)
    if as_json:
        print_json(summary.model_dump(exclude_none=True))
    _show(summary, job.folder, in_terminal=not as_json)


def _show(summary: Summary, folder: Path, in_terminal: bool) -> None:
    """Save the loss plot, and print it with the scores."""
    from compmath.lab.figures import HLine, Line, Plot
    from compmath.render.charts import Chart
    from compmath.render.console import stdout
    from compmath.render.pictures import save_figures
    from compmath.scale.folder import PLOT
    from compmath.streams import literal

    epochs = [row.epoch for row in summary.history]
    series = [
        Line("training", epochs, [row.train_loss for row in summary.history]),
        Line("validation", epochs, [row.val_loss for row in summary.history]),
        HLine("baseline", summary.baseline_loss),
    ]
    plot = Plot("Loss", "epoch", "loss", series)
    try:
        save_figures([plot], folder / PLOT)
    except InputError as error:
        print_note(f"Warning: the model is saved, but not its plot. {error}")
    if in_terminal:
        stdout().print(Chart(plot))
        scores = summary.model_dump(exclude_none=True)
        for name in ("loss", "accuracy", "rmse"):
            if (value := scores.get(f"val_{name}")) is not None:
                typer.echo(f"val_{name:9}{value:<10.4g}baseline {scores[f'baseline_{name}']:.4g}")
        _show_classes(summary)
        hint = f"compmath predict {quoted(folder)} FILE"
        kept = f"Epoch {summary.best_epoch or summary.epochs} of {summary.epochs}"
        typer.echo(literal(f"{kept} is saved in {folder}. Apply it with: {hint}"))
    if summary.val_loss >= summary.baseline_loss:
        typer.echo("Warning: the validation loss is no better than ignoring the input.", err=True)


def _show_classes(summary: Summary, most: int = 20) -> None:
    """Accuracy can be high while a rare class is never found, so each class has its own figures."""
    from compmath.streams import literal

    if not summary.classes:
        return
    found = [row for row in summary.classes if row.recall is not None]
    typer.echo(f"val_balanced {summary.val_balanced_accuracy:<10.4g}baseline {1 / len(found):.4g}")
    rows = found if len(found) <= most else sorted(found, key=lambda row: row.recall or 0)[:most]
    typer.echo(f"{'rows':>8}  recall  precision  class")
    for row in rows:
        precision = "-" if row.precision is None else f"{row.precision:.3f}"
        typer.echo(f"{row.rows:8,}  {row.recall:6.3f}  {precision:>9}  {literal(row.name)}")
    if len(rows) < len(found):
        typer.echo(f"These are the {most} worst of {len(found)}; summary.json has them all.")


add_tasks(app, train)
