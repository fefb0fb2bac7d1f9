"""`compmath azure plan|submit|status|cancel|download`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from compmath.cli.help import about, say
from compmath.cli.output import print_json, print_note
from compmath.cli.train import add_tasks
from compmath.errors import InputError
from compmath.scale.azure.cluster import DEFAULT_IMAGE, DEFAULT_SIZE, make_cluster
from compmath.scale.config import Job

if TYPE_CHECKING:
    from compmath.scale.azure.jobs import Status

app = typer.Typer(
    help=say(
        "Ejecuta un entrenamiento en un clúster de Azure ML.",
        "Run a training job on an Azure ML cluster.",
    ),
    no_args_is_help=True,
)

Size = Annotated[
    str,
    typer.Option(
        "--vm-size", help=say("El tamaño de cada nodo en Azure.", "The Azure size of each node.")
    ),
]
Nodes = Annotated[
    int,
    typer.Option(help=say("Cuántas máquinas entrenan juntas.", "Machines that train together.")),
]
Ranks = Annotated[
    int | None,
    typer.Option(
        help=say(
            "Procesos en cada nodo. Por defecto, uno por GPU.",
            "Ranks on each node. Default: one per GPU.",
        )
    ),
]
ClusterName = Annotated[
    str | None,
    typer.Option(
        help=say(
            "El clúster que usar o crear. Por defecto, se llama como su tamaño.",
            "The cluster to use or create. Default: named after its size.",
        )
    ),
]
Hours = Annotated[
    float,
    typer.Option(
        help=say(
            "Azure detiene el trabajo pasado este tiempo.", "Azure stops the job after this long."
        )
    ),
]
Image = Annotated[
    str,
    typer.Option(
        help=say(
            "La imagen de Docker sobre la que va el entorno de Python.",
            "The Docker image under the Python environment.",
        )
    ),
]
Where = Annotated[
    str | None,
    typer.Option(
        envvar="COMPMATH_AZURE_WORKSPACE",
        help=say(
            "SUSCRIPCIÓN/GRUPO_DE_RECURSOS/NOMBRE, o un config.json. Por defecto, ./config.json.",
            "SUBSCRIPTION_ID/RESOURCE_GROUP/NAME, or a config.json. Default: ./config.json.",
        ),
    ),
]
Name = Annotated[
    str,
    typer.Argument(
        metavar="JOB", help=say("El nombre que mostró submit.", "The name that submit printed.")
    ),
]
AsJson = Annotated[
    bool,
    typer.Option(
        "--json",
        help=say(
            "Escribe el nombre, el estado y la dirección en JSON.",
            "Print name, status and url as JSON.",
        ),
    ),
]


def _say(message: str) -> None:
    for line in message.split("\n"):
        print_note(line)


def _print(job: "Status", as_json: bool) -> None:
    if as_json:
        print_json(asdict(job))
    else:
        typer.echo(f"{job.name}  {job.status}  {job.url or ''}".rstrip())


def _ask() -> bool:
    try:
        return typer.confirm("Azure bills these machines while they run. Submit?", err=True)
    except typer.Abort:
        if sys.stdin.isatty():
            raise
        raise InputError("There is no terminal to ask in. Add --yes to submit.") from None


def plan(
    job: Job,
    out: Annotated[
        Path,
        typer.Option(help=say("Una carpeta nueva para el plan.", "A new folder for the plan.")),
    ] = Path("azure-plan"),
    vm_size: Size = DEFAULT_SIZE,
    nodes: Nodes = 1,
    nproc: Ranks = None,
    cluster: ClusterName = None,
    max_hours: Hours = 12,
    image: Image = DEFAULT_IMAGE,
) -> None:
    from compmath.scale.azure.plan import write_plan

    machines = make_cluster(vm_size, nodes, nproc, cluster, max_hours, image)
    _say(write_plan(job, machines, out, _say).describe())
    typer.echo(out)


def submit(
    job: Job,
    workspace: Where = None,
    vm_size: Size = DEFAULT_SIZE,
    nodes: Nodes = 1,
    nproc: Ranks = None,
    cluster: ClusterName = None,
    max_hours: Hours = 12,
    image: Image = DEFAULT_IMAGE,
    yes: Annotated[
        bool,
        typer.Option("--yes", "-y", help=say("Envíalo sin preguntar.", "Submit without asking.")),
    ] = False,
    follow: Annotated[
        bool,
        typer.Option(
            help=say(
                "Muestra el registro hasta que acabe el trabajo.",
                "Stream the log until the job ends.",
            )
        ),
    ] = True,
    as_json: AsJson = False,
) -> None:
    from compmath.scale.azure import jobs
    from compmath.scale.azure.workspace import find_workspace

    machines = make_cluster(vm_size, nodes, nproc, cluster, max_hours, image)
    where = find_workspace(workspace)
    sent = jobs.submit(job, machines, where, _say, agree=lambda: yes or _ask())
    _say(f"Submitted. To fetch the result: {where.command('download', sent.name)}")
    _print(jobs.follow(where, sent.name, _say) if follow else sent, as_json)


for action, summary in (
    (
        plan,
        say(
            "Prepara el YAML y los archivos, sin iniciar sesión.",
            "Write a job's YAML and staged files, without signing in.",
        ),
    ),
    (
        submit,
        say(
            "Muestra las máquinas, pregunta, envía el trabajo y lo sigue.",
            "Show the machines, ask, then submit a job and stream its log.",
        ),
    ),
):
    group = typer.Typer(help=summary, no_args_is_help=True)
    add_tasks(group, action, without={"out", "resume", "overwrite"})
    app.add_typer(group, name=action.__name__)


@app.command()
@about("Muestra el estado de un trabajo.", "Show the state of a job.")
def status(
    name: Name,
    workspace: Where = None,
    follow: Annotated[
        bool,
        typer.Option(
            "--follow",
            help=say("Muestra el registro hasta el final.", "Stream the log to the end."),
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    from compmath.scale.azure import jobs
    from compmath.scale.azure.workspace import find_workspace

    where = find_workspace(workspace)
    _print(jobs.follow(where, name, _say) if follow else jobs.status(where, name), as_json)


@app.command()
@about("Detiene un trabajo.", "Stop a job.")
def cancel(name: Name, workspace: Where = None, as_json: AsJson = False) -> None:
    from compmath.scale.azure import jobs
    from compmath.scale.azure.workspace import find_workspace

    _print(jobs.cancel(find_workspace(workspace), name), as_json)


@app.command()
@about("Descarga el resultado de un trabajo y sus registros.", "Fetch a job's result and its logs.")
def download(
    name: Name,
    workspace: Where = None,
    out: Annotated[
        Path | None,
        typer.Option(
            help=say(
                "Una carpeta nueva. Por defecto, runs/TRABAJO.", "A new folder. Default: runs/JOB."
            )
        ),
    ] = None,
) -> None:
    from compmath.scale.azure import jobs
    from compmath.scale.azure.workspace import find_workspace

    typer.echo(jobs.download(find_workspace(workspace), name, out, _say))
