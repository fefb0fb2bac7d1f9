"""What a workspace and a project both keep: records in versioned JSON, and backups."""

import json
from itertools import count
from pathlib import Path
from typing import Any

from compmath.errors import InputError
from compmath.files import replacing
from compmath.language import Text

_NEWER = Text(
    "{} lo escribió un compmath más reciente. Actualiza compmath.",
    "{} was written by a newer compmath. Upgrade compmath.",
)


def read_record(raw: bytes, path: object, version: int) -> Any:
    """Its contents, or None if it is not JSON. One of a later `version` is refused."""
    try:
        stored = json.loads(raw)
    except (ValueError, RecursionError):
        return None
    match stored:
        case {"version": int(found)} if found > version:
            raise InputError(_NEWER.format(path))
    return stored


def unused(path: Path) -> Path:
    """`path` with the first number that makes it a new name."""
    numbered = (path.with_stem(f"{path.stem}.{n}") for n in count(1))
    return next(candidate for candidate in numbered if not candidate.exists())


def back_up(content: bytes, path: Path) -> Path:
    """Write a new file with a name like `path`, and give its path."""
    with replacing(backup := unused(path)) as scratch:
        scratch.write_bytes(content)
    return backup
