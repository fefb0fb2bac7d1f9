"""The table of commands. Each is imported only when it is used, or listed by --help."""

import errno
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from compmath import __version__
from compmath.cli.help import about, say, translate, translated_usage_errors
from compmath.cli.options import ClassesOption, EditionOption
from compmath.cli.output import print_error
from compmath.cli.startup import resume_garbage_collection
from compmath.errors import CompmathError, nearest
from compmath.language import Text
from compmath.practice.settings import read_settings, workspace_root

# Help panel -> command -> "module:attribute", where the attribute is a function or a Typer app.
PANELS = {
    say("Ejecuta el curso", "Run the course"): {
        "run": "run:run",
        "catalog": "browse:catalog",
        "show": "show:show",
        "schema": "browse:schema",
    },
    say("Escríbelo tú", "Write it yourself"): {
        "init": "workspace:init",
        "check": "check:check",
        "watch": "check:watch",
        "hint": "hint:hint",
        "solution": "hint:solution",
        "reset": "workspace:reset",
        "progress": "workspace:progress",
        "quiz": "quiz:quiz",
        "project": "project:app",
    },
    say("Enseña", "Teach"): {
        "verify": "verify:verify",
        "assign": "assign:assign",
        "grade": "grade:grade",
        "sheet": "sheet:sheet",
        "new": "new:new",
        "refresh": "refresh:refresh",
        "site": "site:site",
    },
    say("Entrena a gran escala", "Train at scale"): {
        "train": "train:app",
        "predict": "predict:app",
        "azure": "azure:app",
    },
}
COMMANDS = {name: (panel, at) for panel, group in PANELS.items() for name, at in group.items()}
FOLLOW_WORKSPACE = ("run", "catalog", "show", "schema", "quiz")  # the learner's others take --dir
LONG_RUNNING = ("watch", "grade", "sheet", "site", "train", "predict", "azure")


class LazyCommands(TyperGroup):
    def make_context(self, *args: Any, **named: Any) -> Any:
        translate(self)
        with translated_usage_errors():
            return super().make_context(*args, **named)

    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            if ctx.resilient_parsing:
                return None
            meant = [f"run {cmd_name}"] if cmd_name.isdigit() else COMMANDS
            unknown = Text("No existe la orden '{}'.", "No such command '{}'.").format(cmd_name)
            ctx.fail(f"{unknown}{nearest(cmd_name, meant, 0 if cmd_name.isdigit() else 0.6)}")
        panel, at = COMMANDS[cmd_name]
        module, attribute = at.split(":")
        target = getattr(import_module(f"compmath.cli.{module}"), attribute)
        holder = typer.Typer(add_completion=False, rich_markup_mode=None)
        if not isinstance(target, typer.Typer):
            holder.command(cmd_name)(target)
        elif len(target.registered_commands) == 1:
            holder.registered_commands = target.registered_commands
        else:
            holder.add_typer(target, name=cmd_name)
        command: Any = typer.main.get_command(holder)
        command = getattr(command, "commands", {}).get(cmd_name, command)
        command.name, command.rich_help_panel = cmd_name, panel
        translate(command)
        return command

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for panel, names in PANELS.items():
            with formatter.section(panel):
                summaries = (self.get_command(ctx, name).get_short_help_str(66) for name in names)
                formatter.write_dl([(f"{n:8}", s) for n, s in zip(names, summaries, strict=True)])

    def invoke(self, ctx: Any) -> Any:
        try:
            with translated_usage_errors():
                return super().invoke(ctx)
        except CompmathError as error:
            print_error(str(error))
            raise typer.Exit(error.exit_code) from None
        except OSError as error:
            if sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename:
                error.errno = errno.EPIPE  # Windows's closed pipe, on which Typer then ends quietly
            raise


app = typer.Typer(
    cls=LazyCommands, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False
)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"compmath {__version__}")
        raise typer.Exit


@app.callback()
@about(
    "Aprende las matemáticas del aprendizaje profundo ejecutándolas. Empieza con: compmath run 313",
    "Learn the mathematics of deep learning by running it. Start with: compmath run 313",
)
def compmath(
    ctx: typer.Context,
    classes: ClassesOption = None,
    lang: EditionOption = None,
    version: Annotated[
        bool,
        typer.Option(
            "--version",
            callback=_print_version,
            is_eager=True,
            help=say("Muestra la versión.", "Print the version."),
        ),
    ] = False,
) -> None:
    if ctx.invoked_subcommand in LONG_RUNNING:
        resume_garbage_collection()
    if ctx.invoked_subcommand in FOLLOW_WORKSPACE:
        settings = read_settings(workspace_root(Path()))
        ctx.default_map = {ctx.invoked_subcommand: {"lang": settings.lang}}
        if not classes and not os.environ.get("COMPMATH_CLASSES"):
            classes = [folder for folder in settings.classes if folder.is_dir()]
    # Given before the command, these reach it the way the environment's would.
    if lang:
        os.environ["COMPMATH_LANG"] = lang
    if classes:
        folders = [os.environ.get("COMPMATH_CLASSES", ""), *map(str, classes)]
        os.environ["COMPMATH_CLASSES"] = os.pathsep.join(folders)
