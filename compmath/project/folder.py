"""A learner's project on disk: their files, and what compmath-project.json remembers."""

import json
import re
import sys
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from compmath.errors import InputError, quoted
from compmath.files import read_bytes, write_text
from compmath.language import Lang, Text
from compmath.practice.archives import File, UnreadableError, text_of
from compmath.practice.keeping import back_up, read_record
from compmath.practice.settings import HIDDEN, workspace_root
from compmath.project import STATE, sources
from compmath.project.guidance import guide_file
from compmath.project.stage import STAGES, Stage

VERSION = 1
TAKEN = "# compmath project take"
"""The first line of a file that was supplied. It tells so even when handed in by itself."""

MAX_SOURCE_BYTES = 200_000
MAX_FILES = 40
_INSTALLED = {"numpy", *sys.stdlib_module_names}


@dataclass
class State:
    lang: Lang = "es"
    taken: list[str] = field(default_factory=list)
    hints: dict[str, int] = field(default_factory=dict)

    def text(self) -> str:
        return json.dumps({"version": VERSION, **asdict(self)}, indent=1) + "\n"

    @classmethod
    def parse(cls, raw: bytes, path: object) -> Self:
        match read_record(raw, path, VERSION):
            case {"version": 1, "lang": "es" | "en" as lang, "taken": [*taken], "hints": {**hints}}:
                counts = {str(k): n for k, n in hints.items() if isinstance(n, int) and n > 0}
                return cls(lang, [s.name for s in STAGES if s.name in taken], counts)
        damaged = Text(
            "{} está dañado. Bórralo y repite compmath project init: tus archivos se conservan.",
            "{} is damaged. Delete it and run compmath project init again: your files are kept.",
        )
        raise InputError(damaged.format(path))


def first_files(lang: Lang) -> dict[str, str]:
    """What a new project holds, by name."""
    starters = {stage.file: sources.starter(stage.name) for stage in STAGES}
    return {STATE: State(lang).text(), **guide_file(lang), **starters}


def read_library(files: Mapping[str, File]) -> dict[str, str]:
    """The stages among one folder's `files`, and the helpers that they import, by module."""
    by_name = {name.lower(): name for name in files}
    queue = [(s.name, by_name[s.file]) for s in STAGES if s.file in by_name]
    library = {}
    for module, name in queue:
        try:
            library[module] = text_of(files[name], MAX_SOURCE_BYTES)
        except UnreadableError as error:
            raise InputError(Text("{}: {}.", "{}: {}.").format(name, error.why)) from None
        imports = re.findall(r"(?m)^[ \t]*(?:import|from) (.*)", library[module])
        words = set(re.findall(r"\w+", " ".join(imports))) - _INSTALLED - dict(queue).keys()
        helpers = [(word, f"{word}.py") for word in sorted(words) if f"{word}.py" in files]
        queue += helpers[: MAX_FILES - len(queue)]
    return library


def taken_in(library: Mapping[str, str], state: State) -> list[str]:
    supplied = [name for name, source in library.items() if f"{TAKEN} {name}" in source.split("\n")]
    return [s.name for s in STAGES if s.name in state.taken or s.name in supplied]


class Project:
    def __init__(self, root: Path) -> None:
        self.root, self._path = root, root / STATE

    @classmethod
    def find(cls, start: Path) -> Self | None:
        """The project at `start` or above it, unless a folder of exercises is nearer."""
        exercises = workspace_root(start).resolve()
        for folder in [start, *start.resolve().parents] if start.is_dir() else []:
            if (folder / STATE).is_file():
                return cls(folder)
            if folder.resolve() == exercises and (folder / HIDDEN).is_dir():
                break
        return None

    @classmethod
    def at(cls, start: Path) -> Self:
        if project := cls.find(start):
            return project
        none = Text(
            "No hay un proyecto en {}. Ve a su carpeta, indícala con --dir, o crea uno con: "
            "compmath project init CARPETA",
            "There is no project in {}. Go to its folder, name it with --dir, or create one with: "
            "compmath project init DIR",
        )
        raise InputError(none.format(quoted(start.resolve())))

    def state(self) -> State:
        if not self._path.exists():
            return State()
        return State.parse(read_bytes(self._path, 100_000), self._path)

    def save(self, state: State) -> None:
        write_text(self._path, state.text())

    def library(self) -> dict[str, str]:
        return read_library({p.name: p for p in self.root.glob("*.py") if p.is_file()})

    def add_missing(self, lang: Lang) -> int:
        """Write the files that are not there. Gives how many of them are stages."""
        missing = {n: text for n, text in first_files(lang).items() if not (self.root / n).exists()}
        for name, text in missing.items():
            write_text(self.root / name, text)
        return sum(stage.file in missing for stage in STAGES)

    def take(self, stage: Stage) -> Path | None:
        """Put the reference in place of their file. Gives its backup, if it had any work."""
        state, path, backup = self.state(), self.root / stage.file, None
        supplied = f"{TAKEN} {stage.name}\n{sources.reference(stage.name)}"
        theirs = read_bytes(path, 100_000_000) if path.exists() else b""
        if theirs not in (b"", supplied.encode(), sources.starter(stage.name).encode()):
            backup = back_up(theirs, path.with_stem(f"{stage.name}.backup"))
        state.taken = [s.name for s in STAGES if s == stage or s.name in state.taken]
        self.save(state)
        write_text(path, supplied)
        return backup

    def next_hint(self, stage: Stage) -> int:
        """How many hints to show now: one more than last time."""
        state = self.state()
        count = min(state.hints.get(stage.name, 0) + 1, len(stage.texts("hints")))
        state.hints[stage.name] = count
        self.save(state)
        return count
