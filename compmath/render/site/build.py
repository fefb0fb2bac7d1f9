"""Building the editions, and replacing in the output folder only what an earlier build wrote."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from compmath.course.catalog import CourseClass
from compmath.course.workers import parallel_map
from compmath.errors import CompmathError, InputError, LabError
from compmath.files import replacing, write_text
from compmath.language import LANGUAGES, Lang, Text
from compmath.render.site import shipped
from compmath.render.site.pages import Edition
from compmath.render.site.runs import Run, runs_of
from compmath.render.site.runtime import UnavailableError, maths_font, runtime_folder
from compmath.render.site.withheld import is_live

STATE = ".compmath-site"
"""Marks a folder as ours. It holds the list of files written and the cached runs."""
FORMAT = 1

Files = dict[str, str | bytes]

_STATIC = Path(__file__).with_name("static")
_ONLY_READ = Text(
    "El sitio se puede leer, pero no ejecutará laboratorios ni ejercicios: {}.",
    "The site can be read, but it will run no labs or exercises: {}.",
)
_NOT_LIVE = Text(
    "La clase {} muestra sus resultados, pero no se ejecuta en el sitio: su código resuelve su "
    "ejercicio. Para publicarlo, añade publish_solution = true a su class.toml.",
    "Class {} shows its results but does not run on the site: its code solves its exercise. To "
    "publish it, add publish_solution = true to its class.toml.",
)


class Built(NamedTuple):
    labs_run: int
    warnings: list[str]


def build_site(
    classes: Sequence[CourseClass],
    out: Path,
    workers: int | None = None,
    languages: Sequence[Lang] = LANGUAGES,
) -> Built:
    """Write the first edition in `out`, and the other in a folder named for its language."""
    earlier = _claim(out)
    runs, labs_run = runs_of(classes, out / STATE / "runs", workers)
    files = _copied(_STATIC, "static") | {".nojekyll": "", shipped.WHEEL: shipped.wheel()}
    files |= {"static/math.woff2": maths_font().read_bytes(), "sw.js": files.pop("static/sw.js")}
    runtime, warnings = None, [str(_NOT_LIVE.format(c.id)) for c in classes if not is_live(c)]
    try:
        fetched, code = runtime_folder(), shipped.course_code(classes)
        runtime = {"folder": fetched.name, "code": f"course-{sha256(code).hexdigest()[:16]}.zip"}
        files |= _copied(fetched, fetched.name) | {runtime["code"]: code}
    except UnavailableError as error:
        warnings.append(str(_ONLY_READ.format(error)))
    first, *others = languages
    other = f"{others[0]}/" if others else None
    editions = [Edition(first, classes, "", other, runtime, shipped.WHEEL)]
    editions += [Edition(lang, classes, "../", "../", runtime, shipped.WHEEL) for lang in others]
    jobs = [(edition, runs) for edition in editions]
    label = Text("páginas", "pages")
    written = parallel_map(_write, jobs, died=lambda _, why: why, label=label, workers=workers)
    for edition, pages in zip(editions, written, strict=True):
        if isinstance(pages, str):
            raise LabError(pages)
        files |= {f"{edition.lang}/" * bool(edition.root) + name: pages[name] for name in pages}
    _publish(files, out, earlier)
    return Built(labs_run, warnings)


def _write(job: tuple[Edition, Mapping[CourseClass, Mapping[str, Run]]]) -> Files | str:
    try:
        return job[0].write(job[1])
    except CompmathError as error:
        return str(error)


def _copied(folder: Path, name: str) -> Files:
    found = (file for file in folder.rglob("*") if file.is_file())
    return {f"{name}/{file.relative_to(folder).as_posix()}": file.read_bytes() for file in found}


def _claim(out: Path) -> set[str]:
    """The files that an earlier build wrote. A folder that holds anything else is refused."""
    manifest = out / STATE / "files.json"
    if manifest.exists():
        with suppress(ValueError, KeyError, TypeError):
            return set(json.loads(manifest.read_bytes())["files"])
        return set()
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(
            Text(
                f"{out} ya existe y no es un sitio de compmath. Indica una carpeta nueva o vacía.",
                f"{out} exists and is not a compmath site. Name a new or empty folder.",
            )
        )
    _record(out, set())
    return set()


def _publish(files: Files, out: Path, earlier: set[str]) -> None:
    names = set(files)
    _record(out, names | earlier)
    for name, content in files.items():
        data = content.encode() if isinstance(content, str) else content
        if not (out / name).is_file() or (out / name).read_bytes() != data:
            with replacing(out / name) as scratch:
                scratch.write_bytes(data)
    for name in earlier - names:
        if (out / name).resolve().is_relative_to(out.resolve()):
            (out / name).unlink(missing_ok=True)
    _record(out, names)


def _record(out: Path, names: set[str]) -> None:
    write_text(out / STATE / "files.json", json.dumps({"format": FORMAT, "files": sorted(names)}))
