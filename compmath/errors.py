"""The failures that the command line reports in one line, with no traceback."""

import errno
import re
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache

from compmath.language import Text

_MEANT = Text(" ¿Quisiste decir '{}'?", " Did you mean '{}'?")


_SYSTEM_ERRORS = {
    errno.ENOENT: "no existe ese archivo o carpeta",
    errno.EACCES: "falta el permiso",
    errno.EPERM: "falta el permiso",
    errno.EISDIR: "es una carpeta",
    errno.ENOTDIR: "parte de la ruta no es una carpeta",
    errno.EEXIST: "ya existe un archivo con ese nombre",
    errno.ENOTEMPTY: "la carpeta no está vacía",
    errno.ENOSPC: "no queda espacio en el disco",
    errno.EROFS: "el disco es de solo lectura",
    errno.ENAMETOOLONG: "el nombre es demasiado largo",
    errno.EINVAL: "el nombre no es válido",
}


class CompmathError(Exception):
    """A failure whose message is all that the user needs."""

    exit_code = 1

    def __init__(self, message: object = "") -> None:
        super().__init__(str(message))  # a `Text` takes the language of the moment


class InputError(CompmathError, ValueError):
    """Bad input. The message names the cause and the fix."""

    exit_code = 2


class LabError(CompmathError):
    """A lab that cannot be loaded, or whose check is false."""


def nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A hint such as " Did you mean 'Whh'?", or "" when nothing in `known` is close."""
    close = _closest(name, tuple(known), cutoff)
    return str(_MEANT.format(close[0])) if close else ""


@lru_cache(maxsize=32)  # a `hasattr` in a training loop asks the same at every step
def _closest(name: str, known: tuple[str, ...], cutoff: float) -> list[str]:
    from difflib import get_close_matches

    by_folded = {candidate.casefold(): candidate for candidate in known}
    return [by_folded[key] for key in get_close_matches(name.casefold(), by_folded, 1, cutoff)]


def why(error: BaseException) -> Text:
    """What the system or a parser reported, which it does only in English."""
    english = getattr(error, "strerror", None) or str(error)
    if place := re.search(r"line (\d+),? column (\d+)", english):
        return Text(f"error de sintaxis en la línea {place[1]}, columna {place[2]}", english)
    if english.endswith("(at end of document)"):
        return Text("error de sintaxis al final", english)
    return Text(_SYSTEM_ERRORS.get(getattr(error, "errno", None) or 0, english), english)


def quoted(argument: object) -> str:
    """One argument of a command that the user is told to paste, as their shell needs it."""
    text = str(argument)
    if sys.platform != "win32":
        return text if re.fullmatch(r"[\w./:=+-]+", text) else shlex.quote(text)
    if re.fullmatch(r"[\w./:\\-]+", text):
        return text
    if re.search(r"[$`]", text):  # PowerShell expands these between double quotes
        return "'" + text.replace("'", "''") + "'"
    return f'"{text}"'  # the only quotes that cmd knows


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional feature, to say what to install when they are missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            Text(
                f"Esto necesita el extra '{extra}' (falta {error.name}). En un clon de compmath, "
                f"ejecuta: pip install {quoted(f'.[{extra}]')}",
                f"This needs the '{extra}' extra ({error.name} is missing). In a clone of "
                f"compmath, run: pip install {quoted(f'.[{extra}]')}",
            )
        ) from error
