"""What a workspace remembers: its language and the folders of its own classes."""

import json
from pathlib import Path
from typing import NamedTuple

from compmath.errors import InputError, quoted
from compmath.files import read_bytes, write_text
from compmath.language import Lang, Text
from compmath.practice.keeping import read_record

VERSION = 1
HIDDEN = ".compmath"
HANDOUTS = "compmath-classes"
"""The folder of a workspace in which `assign` puts an instructor's own exercises."""


class Settings(NamedTuple):
    lang: Lang = "es"
    classes: tuple[Path, ...] = ()


def is_marked(folder: Path) -> bool:
    return (folder / HIDDEN).is_dir() or (folder / HANDOUTS).is_dir()


def workspace_root(start: Path) -> Path:
    """The nearest folder from `start` upwards that is marked as a workspace, or else `start`."""
    above = [start, *start.resolve().parents]
    return next(filter(is_marked, above), start)


def read_settings(root: Path) -> Settings:
    if not (path := root / HIDDEN / "workspace.json").is_file():
        return Settings()
    match read_record(read_bytes(path, 1_000_000), path, VERSION):
        case {"version": 1, "lang": "es" | "en" as lang, "classes": list(folders)}:
            return Settings(lang, tuple(Path(str(folder)) for folder in folders))
    raise InputError(
        Text(
            f"{path} está dañado. Bórralo y ejecuta: compmath init {quoted(root)}",
            f"{path} is damaged. Delete it, and run: compmath init {quoted(root)}",
        )
    )


def write_settings(root: Path, settings: Settings) -> None:
    folders = list(dict.fromkeys(str(p.expanduser().resolve()) for p in settings.classes))
    stored = {"version": VERSION, "lang": settings.lang, "classes": folders}
    write_text(root / HIDDEN / "workspace.json", json.dumps(stored, indent=1))


def class_folders(root: Path) -> list[Path]:
    """The workspace's folders of classes that still exist."""
    return [folder for folder in [*read_settings(root).classes, root / HANDOUTS] if folder.is_dir()]
