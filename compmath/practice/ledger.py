"""The progress file: versioned, replaced atomically, and changed under a lock."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from compmath.errors import InputError, why
from compmath.files import read_bytes, write_text
from compmath.language import Text
from compmath.practice.keeping import read_record, unused

VERSION = 1
STATES = ("todo", "failing", "passed")
_DAMAGED = Text(
    "El archivo de progreso estaba dañado. Queda guardado como {}, y el progreso se reconstruye a "
    "partir de tus archivos.",
    "The progress file was damaged. It is kept as {}, and progress is rebuilt from your files.",
)


@dataclass
class Entry:
    state: str = "todo"
    digest: str = ""
    """Of the learner's file and the exercise when `state` was found. It holds only for those."""
    hints: int = 0


Entries = dict[str, Entry]


class Ledger:
    def __init__(self, folder: Path, tell: Callable[[str], None]) -> None:
        self.path, self.tell = folder / "progress.json", tell

    def read(self) -> Entries:
        if (entries := self._parsed()) is not None:
            return entries
        with self.editing() as entries:
            return entries

    @contextmanager
    def editing(self) -> Iterator[Entries]:
        """The entries, saved when the block ends. No other process changes them meanwhile."""
        from filelock import FileLock

        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.path.with_suffix(".lock"), timeout=30):
                if (entries := self._parsed()) is None:
                    aside = self.path.rename(unused(self.path.with_stem("progress-damaged")))
                    self.tell(str(_DAMAGED.format(aside)))
                    entries = {}
                yield entries
                classes = {number: asdict(entry) for number, entry in sorted(entries.items())}
                write_text(
                    self.path, json.dumps({"version": VERSION, "classes": classes}, indent=1)
                )
        except OSError as error:
            raise InputError(
                Text(
                    f"No se puede guardar {self.path}: {why(error)}.",
                    f"Cannot save {self.path}: {why(error)}.",
                )
            ) from error

    def _parsed(self) -> Entries | None:
        """The entries, or None if the file is damaged."""
        if not self.path.exists():
            return {}
        match read_record(read_bytes(self.path, 10_000_000), self.path, VERSION):
            case {"version": 1, "classes": dict(classes)}:
                entries = {number: _entry(fields) for number, fields in classes.items()}
                valid = {number: entry for number, entry in entries.items() if entry}
                return valid if len(valid) == len(entries) else None
        return None


def _entry(fields: object) -> Entry | None:
    match fields:
        case {"state": str(state), "digest": str(digest), "hints": int(hints)}:
            return Entry(state, digest, hints) if state in STATES and hints >= 0 else None
    return None
