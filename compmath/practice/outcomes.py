"""What a call of a learner's code gave, or why it gave nothing, in an exercise or a stage."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from compmath.language import Text
from compmath.practice.lines import line_of

FAILURES = {
    "exception": Text("{}", "{}"),
    "not-written": Text(
        "Aún no está escrita: sustituye `raise NotImplementedError` por tu código.",
        "Not written yet: replace `raise NotImplementedError` with your code.",
    ),
    "no-function": Text(
        "El archivo no define la función {}. No le cambies el nombre.",
        "The file does not define the function {}. Do not rename it.",
    ),
    "forbidden-import": Text(
        "No puedes importar '{}': solo NumPy, la biblioteca estándar y tus archivos.",
        "You cannot import '{}': only NumPy, the standard library and your own files.",
    ),
    "outside": Text(
        "Tu código sale de su carpeta ({}): al calificar no hay otros archivos, ni red, ni hilos.",
        "Your code reaches outside its folder ({}): when it is graded there are no other "
        "files, no network and no threads.",
    ),
    "not-plain": Text(
        "Devuelves un valor de tipo {}. Devuelve arreglos, números, listas o tuplas.",
        "You return a value of type {}. Return arrays, numbers, lists or tuples.",
    ),
    "timeout": Text(
        "Se agotó el tiempo ({} s). ¿Hay un bucle que no termina?",
        "Time ran out ({} s). Is there a loop that never ends?",
    ),
    "exit": Text(
        "Tu código termina el programa (exit) en lugar de devolver un resultado.",
        "Your code ends the program (exit) instead of returning a result.",
    ),
    "memory": Text("Se agotó la memoria.", "Memory ran out."),
    "too-large": Text("El resultado es demasiado grande.", "The result is far too large."),
    "crash": Text(
        "El proceso terminó sin dar un resultado.", "The process ended without giving a result."
    ),
}


class Failure(NamedTuple):
    """Why a call gave no result, with the learner's own line where there is one."""

    kind: str
    detail: str = ""
    line: int = 0
    code: str = ""
    cell: int = 0
    """In a notebook, the cell in which `line` is counted."""

    @property
    def message(self) -> Text:
        return FAILURES[self.kind].format(self.detail[:500])


class Outcome(NamedTuple):
    """What one call gave."""

    value: Any = None
    failure: Failure | None = None
    printed: str = ""
    overwritten: tuple[int, ...] = ()
    """The places of the arguments that it changed."""
    stuck: Mapping[str, int] = {}
    """If time ran out, each file's line in the calls that never returned, from the innermost."""


def read_outcome(line: bytes, source: str) -> Outcome:
    """Read one reply. Anything malformed is a ValueError."""
    from compmath.practice.isolated.plain import unpack  # NumPy loads after the runner starts

    try:
        match json.loads(line):
            case {"value": value, "printed": str(printed)} as reply:
                overwritten = tuple(map(int, reply.get("overwritten", ())))
                return Outcome(unpack(value), None, printed, overwritten)
            case {"failure": [str(kind), str(detail), int(n)], "printed": str(printed)} as reply:
                stuck = {file: int(at) for file, at in reply.get("stuck", {}).items()}
                if kind in FAILURES:
                    failure = Failure(kind, detail, n, line_of(source, n))
                    return Outcome(None, failure, printed, stuck=stuck)
    except Exception as error:
        raise ValueError("unreadable reply") from error
    raise ValueError("unknown reply")
