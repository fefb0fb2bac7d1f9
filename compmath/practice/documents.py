"""The code inside a file: a notebook's cells, a web page's text, or the file itself."""

import json
import re
import textwrap
from html import unescape

from compmath.language import Text
from compmath.practice.archives import File, UnreadableError, text_of

MAX_SOURCE_BYTES = 1_000_000
MAX_NOTEBOOK_BYTES = 50_000_000
COPY_MARK = re.compile(r"(-\d+| ?\(\d+\))(?=(\.\w+)?$)")
"""What Canvas and browsers add to a file's name."""

Cells = dict[int, str]
"""Code by the number of its cell, from 1. A file that has no cells is cell 0."""

_CODE = re.compile(r"\.(py[w3]?|ipynb)\b[^.]*(\.json)?$|\.(txt|md|html?)$|^[^.]*$", re.IGNORECASE)
_KIT = re.compile(r"\nzipfile\.ZipFile\(.*\.extractall\(_kit\)")  # our own notebooks' checker
_DAMAGED = Text("el cuaderno está dañado", "the notebook is damaged")


def may_hold_code(path: str) -> bool:
    return bool(_CODE.search(path.rpartition("/")[2]))


def is_python(path: str) -> bool:
    """Whether its name says that it is a script or a notebook, as 321.py.txt does."""
    return may_hold_code(path) and bool(re.search(r"\.(py|ipynb)[^/]*$", path.lower()))


def is_page(path: str) -> bool:
    return path.lower().endswith((".html", ".htm"))


def cells_of(path: str, file: File) -> Cells:
    is_notebook = ".ipynb" in path.rpartition("/")[2].lower()
    text = text_of(file, MAX_NOTEBOOK_BYTES if is_notebook else MAX_SOURCE_BYTES)
    if text.lstrip().startswith("{") and (is_notebook or '"cell_type"' in text):
        return {number: _tidy(code) for number, code in _notebook(text).items()}
    if is_notebook and not re.search(r"^def \w+\(", text, re.MULTILINE):  # or a renamed script
        raise UnreadableError(_DAMAGED)
    return {0: _tidy(_page(text) if is_page(path) else text)}


def _notebook(text: str) -> Cells:
    try:
        cells = {
            number: "".join(cell["source"]).replace("\r\n", "\n").replace("\r", "\n")
            for number, cell in enumerate(json.loads(text, strict=False)["cells"], 1)
            if cell["cell_type"] == "code"
        }
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise UnreadableError(_DAMAGED) from error
    cells = {number: _KIT.sub("\n", code) for number, code in cells.items()}
    if sum(map(len, cells.values())) > MAX_SOURCE_BYTES:
        raise UnreadableError(Text("su código pasa de 1 MB", "its code is over the limit of 1 MB"))
    return cells


def _tidy(code: str) -> str:
    """Undo what pasting does: spaces that are not spaces, and a margin to the left of it all."""
    code = code.encode(errors="replace").decode().replace("\xa0", " ")
    return textwrap.dedent(code).lstrip(" ") if code[:1] in " \t\n" else code


def _page(html: str) -> str:
    """Code pasted into a platform's text box."""
    lines = re.sub(r"(?i)<br\b[^<>]*>\n?|</(p|div|pre|li|h\d)>\n?", "\n", html)
    return unescape(re.sub(r"<[/!a-zA-Z][^<>]*>", "", lines))
