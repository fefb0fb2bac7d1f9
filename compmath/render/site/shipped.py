"""What the site carries of compmath itself: a wheel to install, and the code that its pages run."""

from base64 import urlsafe_b64encode
from collections.abc import Iterator, Sequence
from hashlib import sha256
from importlib.metadata import distribution
from pathlib import Path

import compmath
from compmath.course.catalog import BUILT_IN, CourseClass
from compmath.files import zipped
from compmath.practice.starters import handout_files
from compmath.render.site.withheld import hides_solution, is_published

WHEEL = f"compmath-{compmath.__version__}-py3-none-any.whl"
_PACKAGE = Path(compmath.__file__).parent
_NOT_SHIPPED = ("__pycache__", "node_modules", "figures")
_NOT_IN_A_BROWSER = ("cli/", "scale/", "render/site/", "practice/marking/", "classes/")


def wheel() -> bytes:
    """The installed package as a wheel again. It needs no clone and no build tool."""
    files = dict(_package(), **{f"compmath/classes/{n}": data for n, data in _files(BUILT_IN)})
    installed, info = distribution("compmath"), f"compmath-{compmath.__version__}.dist-info"
    for name in ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE"):
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    rows = [
        f"{name},sha256={urlsafe_b64encode(sha256(data).digest()).decode().rstrip('=')},{len(data)}"
        for name, data in files.items()
    ]
    files[f"{info}/RECORD"] = "\n".join([*rows, f"{info}/RECORD,,\n"]).encode()
    return zipped(files)


def course_code(classes: Sequence[CourseClass]) -> bytes:
    """The package with only these classes, an instructor's own among them, as its course."""
    files = {
        name: data
        for name, data in _package()
        if not name.removeprefix("compmath/").startswith(_NOT_IN_A_BROWSER)
    }
    for c in classes:
        cases = handout_files(c) if hides_solution(c) else {}
        files |= {f"compmath/classes/{name}": text.encode() for name, text in cases.items()}
        files |= {
            f"compmath/classes/{c.folder.name}/{name}": data
            for name, data in _files(c.folder)
            if is_published(c, name) and not name.endswith(".md")
        }
    return zipped(files)


def _package() -> Iterator[tuple[str, bytes]]:
    return ((f"compmath/{name}", data) for name, data in _files(_PACKAGE))


def _files(folder: Path) -> Iterator[tuple[str, bytes]]:
    for file in sorted(folder.rglob("*")):
        parts = file.relative_to(folder).parts
        if file.is_file() and not any(p.startswith(".") or p in _NOT_SHIPPED for p in parts):
            yield "/".join(parts), file.read_bytes()
