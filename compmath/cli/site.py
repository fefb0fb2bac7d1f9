"""`site`: the course as web pages."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from compmath.cli.help import about, say
from compmath.cli.options import ClassesArgument, ClassesOption, JobsOption, PartOption
from compmath.errors import InputError, needs_extra, why
from compmath.language import LANGUAGES, Lang, Text


@about(
    "Genera el curso como sitio web estático, en los dos idiomas.",
    "Build the course as a static site, in both languages.",
)
def site(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="DIR",
            help=say(
                "Una carpeta nueva o vacía, o un sitio anterior.",
                "A new or empty folder, or an earlier site.",
            ),
        ),
    ],
    names: ClassesArgument = None,
    part: PartOption = None,
    edition: Annotated[
        Lang | None,
        typer.Option(
            case_sensitive=False, help=say("Genera solo esta edición.", "Build only this edition.")
        ),
    ] = None,
    serve: Annotated[
        bool,
        typer.Option(
            "--serve",
            help=say(
                "Sírvelo en este equipo y ábrelo en el navegador.",
                "Serve it on this computer, and open it in the browser.",
            ),
        ),
    ] = False,
    port: Annotated[
        int,
        typer.Option(
            min=0,
            max=65535,
            metavar="N",
            help=say(
                "El puerto de --serve. El navegador guarda el trabajo por puerto.",
                "The port for --serve. The browser keeps work by port.",
            ),
        ),
    ] = 8313,
    jobs: JobsOption = None,
    classes: ClassesOption = None,
) -> None:
    from compmath.course.catalog import discover
    from compmath.course.selection import select
    from compmath.render.console import progress_bars

    with needs_extra("site"):
        import brotli, fontTools, ziamath  # noqa: E401, F401, I001

        from compmath.render.site.build import build_site

    course = sorted(select(discover(classes), names, part), key=lambda c: int(c.id))
    with progress_bars():
        built = build_site(course, folder, jobs, [edition] if edition else LANGUAGES)
    for warning in built.warnings:
        typer.echo(warning, err=True)
    typer.echo(
        Text(
            f"Clases: {len(course)}. Laboratorios ejecutados: {built.labs_run}. Abre "
            f"{folder / 'index.html'}",
            f"{len(course)} classes, {built.labs_run} labs run. Open {folder / 'index.html'}",
        )
    )
    if serve:
        _serve(folder, port)


def _serve(folder: Path, port: int) -> None:
    import webbrowser
    from functools import partial
    from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

    class Handler(SimpleHTTPRequestHandler):
        # Windows's registry may give scripts a type with which browsers refuse to run them.
        extensions_map = dict.fromkeys([".js", ".mjs"], "text/javascript")
        extensions_map |= {".wasm": "application/wasm", ".svg": "image/svg+xml"}

        def log_message(self, format: str, *args: object) -> None:
            pass

    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), partial(Handler, directory=folder))
    except OSError as error:
        raise InputError(
            Text(
                f"No se puede usar el puerto {port}: {why(error)}. Elige otro con --port.",
                f"Cannot use port {port}: {why(error)}. Choose another with --port.",
            )
        ) from error
    address = f"http://127.0.0.1:{server.server_port}/"
    typer.echo(
        Text(f"Sirviendo {address} (Ctrl-C para parar)", f"Serving {address} (Ctrl-C stops)")
    )
    with server, suppress(KeyboardInterrupt):
        webbrowser.open(address)
        server.serve_forever()
