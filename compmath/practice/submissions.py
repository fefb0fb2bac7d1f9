"""The files that one person has written: a learner's folder, or what a student handed in."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

from compmath.language import Text
from compmath.practice.archives import (
    MAX_DEPTH,
    File,
    Node,
    UnreadableError,
    children,
    is_clutter,
    is_folder,
    is_zip,
)
from compmath.practice.documents import cells_of, is_python, may_hold_code
from compmath.practice.script import Script

MAX_ZIPS = 20
MAX_FILES = 20_000
MAX_CODE_BYTES = 20_000_000
OTHER_ARCHIVES = re.compile(r"\.(rar|7z|tar|gz|tgz|bz2|xz|zipx)$", re.IGNORECASE)


class Submission:
    """Files by their path, each read only when it is needed.

    Links are not followed in what was handed in: one could point at another student's work.
    """

    def __init__(self, roots: Sequence[Node], *, handed_in: bool = True) -> None:
        self._roots, self._handed_in = roots, handed_in
        self.unread: dict[str, Text] = {}
        """What could not be looked into so far, and why."""
        self.checkpoints: dict[str, Node] = {}
        """Jupyter's folders of earlier saves met so far. They are no part of the work."""
        self._scripts: dict[str, Script | None] = {}
        self._code_bytes = self._zips = 0

    @classmethod
    def of_learner(cls, folder: Path) -> Self:
        return cls([folder], handed_in=False)

    @cached_property
    def files(self) -> dict[str, File]:
        found: dict[str, File] = {}
        for name, file in self.walk():  # two roots may have one name in common
            found[f"({len(found)})/{name}" if name in found else name] = file
        return found

    def walk(self, depth: int = MAX_DEPTH) -> Iterator[tuple[str, File]]:
        """The files under at most `depth` folders, the shallowest first."""
        folders, count = [("", root) for root in self._roots], 0
        for folder, node in folders:
            try:
                if folder.count("/") > depth:
                    raise UnreadableError(Text("está a demasiada profundidad", "lies too deep"))
                entries = children(node)
            except UnreadableError as error:
                if self._handed_in:
                    self.unread[folder.rstrip("/") or "."] = error.why
                continue
            for name, child in entries.items():
                if name == ".ipynb_checkpoints":
                    self.checkpoints[folder + name] = child
                if is_clutter(name):
                    continue
                if (count := count + 1) > MAX_FILES:
                    self.unread["…"] = Text(
                        f"hay más de {MAX_FILES} archivos", f"there are more than {MAX_FILES} files"
                    )
                    return
                if why := self._refusal(name, child):
                    self.unread[folder + name] = why
                elif is_folder(child) or (self._handed_in and is_zip(name, child)):
                    folders.append((f"{folder}{name}/", child))
                else:
                    yield folder + name, child  # pyright: ignore[reportReturnType]

    def scripts(self, files: dict[str, File] | None = None) -> list[Script]:
        """Those of `files` (by default, of all) that can be read as code."""
        files = self.files if files is None else files
        names = sorted(filter(may_hold_code, files), key=is_python, reverse=True)
        found = (self.script(name, files[name]) for name in names)
        return [script for script in found if script]

    def script(self, name: str, file: File) -> Script | None:
        if name not in self._scripts:
            self._scripts[name] = None
            try:
                if self._code_bytes > MAX_CODE_BYTES:
                    raise UnreadableError(Text("hay demasiado código", "there is too much code"))
                script = self._scripts[name] = Script(name, cells_of(name, file))
                self._code_bytes += len(script.text)
            except UnreadableError as error:
                self.unread[name] = error.why
        return self._scripts[name]

    def _refusal(self, name: str, node: Node) -> Text | None:
        if not self._handed_in:
            return None
        if isinstance(node, Path) and node.is_symlink():
            return Text("es un enlace", "is a link")
        if OTHER_ARCHIVES.search(name) and not is_folder(node):
            return Text("solo se abren los zip", "only zips are opened")
        if is_zip(name, node):
            self._zips += 1
            if self._zips > MAX_ZIPS:
                return Text(f"hay más de {MAX_ZIPS} zips", f"there are more than {MAX_ZIPS} zips")
        return None
