"""Reading users' text and writing files without ever leaving half of one."""

import io
import math
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import filterfalse
from pathlib import Path
from typing import BinaryIO

from compmath.errors import InputError, why
from compmath.language import Text

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_MAX_PIPED_BYTES = 500_000_000
_CANNOT_READ = Text("No se puede leer {}: {}.", "Cannot read {}: {}.")
_NOT_TEXT = Text(
    "{} no es un archivo de texto en UTF-8, UTF-16 ni Windows-1252. Guárdalo como texto UTF-8.",
    "{} is not a text file in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8 text.",
)


def read_bytes(path: Path, max_bytes: int) -> bytes:
    """The contents of a user's file, refused past `max_bytes`."""
    try:
        with path.open("rb") as file:
            raw = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(_CANNOT_READ.format(path, why(error))) from error
    check_size(path, len(raw), max_bytes)
    return raw


def check_size(path: Path, size: int, max_bytes: float) -> None:
    if size > max_bytes:
        raise InputError(
            Text(
                f"{path} supera el límite de {max_bytes / 1000000.0:g} MB.",
                f"{path} is larger than the limit of {max_bytes / 1000000.0:g} MB.",
            )
        )


def read_text(path: Path, max_bytes: int) -> str:
    """A user's text file, with no BOM and "\\n" line ends."""
    return "".join(_decoded(io.BytesIO(read_bytes(path, max_bytes)), path, 1 << 20))


def text_chunks(path: Path, max_bytes: float = math.inf, chars: int = 1 << 20) -> Iterator[str]:
    """What `read_text` gives, in runs of whole lines. Only a pipe is held in memory."""
    piped = None if path.is_file() else read_bytes(path, int(min(max_bytes, _MAX_PIPED_BYTES)))
    try:
        with path.open("rb") if piped is None else io.BytesIO(piped) as file:
            check_size(path, path.stat().st_size, max_bytes)
            yield from _decoded(file, path, chars)
    except OSError as error:
        raise InputError(_CANNOT_READ.format(path, why(error))) from error


def _decoded(file: BinaryIO, path: Path, chars: int) -> Iterator[str]:
    """All bytes become text here. The first stretch that is not ASCII shows the encoding."""
    from charset_normalizer import from_bytes

    blocks = iter(lambda: file.read(1 << 16) + file.readline(), b"")
    sample = next(filterfalse(bytes.isascii, blocks), b"")
    sample += b"\n" * (len(sample) % 2)  # whole UTF-16 units
    # With no chunk to judge as prose, the library does not misread tables full of € or º.
    found = from_bytes(
        sample, steps=1, chunk_size=0, cp_isolation=ENCODINGS, preemptive_behaviour=False
    ).best()
    if found is None:
        raise InputError(_NOT_TEXT.format(path))
    file.seek(0)
    with io.TextIOWrapper(file, found.encoding.replace("utf_8", "utf_8_sig")) as text:
        try:
            while chunk := text.read(chars) + text.readline():
                yield chunk
        except UnicodeError as error:
            raise InputError(_NOT_TEXT.format(path)) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path to write; it becomes `path` only if the block ends well."""
    scratch = path.with_name(f".{path.stem}.{os.getpid()}.tmp{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            Text(
                f"No se puede escribir {path}: {why(error)}.",
                f"Cannot write {path}: {why(error)}.",
            )
        ) from error


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def zipped(files: Mapping[str, str | bytes]) -> bytes:
    """A zip with no dates, so that the same files give the same bytes."""
    import zipfile

    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
