"""Checking the editor's text as `compmath check` would, and the work as a zip."""

import io
import sys
import time
import zipfile
from base64 import b64decode, b64encode
from collections.abc import Mapping
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import FrameType
from typing import Any

from compmath.course.selection import select_one
from compmath.errors import InputError
from compmath.files import check_size
from compmath.language import Text, spoken
from compmath.live import course
from compmath.practice.answers import find_versions
from compmath.practice.archives import UnreadableError, forget_zips
from compmath.practice.checking import check_file
from compmath.practice.isolated.attempt import Attempt
from compmath.practice.names import starter_name, with_exercise
from compmath.practice.outcomes import Outcome, read_outcome
from compmath.practice.program import Program
from compmath.practice.report import verdict_lines
from compmath.practice.runner import SECONDS, Runner
from compmath.practice.submissions import Submission
from compmath.render.html.markup import lines_html

MAX_BYTES = 50_000_000
_ZIP = Text("ejercicios.zip", "exercises.zip")
_NOTHING_YET = Text("Aún no has escrito ningún ejercicio.", "You have written no exercise yet.")
_NOTHING_IN = Text(
    "{} no contiene ningún ejercicio de este curso.", "{} holds no exercise of this course."
)


class _TimeIsUp(BaseException):
    pass


class _Watched(Attempt):
    """A browser has no timers, so the clock is read between the learner's lines.

    Code that swallows the exception, or never leaves NumPy, is ended by the page.
    """

    def _set_limits(self) -> None:
        self._restart_clock()
        if not self.tutored:  # the tutor counts its own steps
            sys.settrace(self._watch)

    def _restart_clock(self) -> None:
        self._due = time.monotonic() + self.seconds

    def _watch(self, frame: FrameType, *_: object) -> Any:
        if frame.f_code.co_filename != self.filename:
            return None
        if time.monotonic() > self._due:
            self._fail_the_rest(["timeout", f"{self.seconds:g}", frame.f_lineno])
            raise _TimeIsUp
        return self._watch

    def _send(self, reply: dict[str, Any]) -> None:
        if self.answered == len(self.cases):
            raise _TimeIsUp
        super()._send(reply)


class _Here(Runner):
    """Runs attempts in this process, since a browser has no other."""

    def __init__(self, folder: str) -> None:
        self.sandbox, self.folder = (), folder

    def run(
        self, program: Program, function: str, cases: list[Any], afresh: int = 0, **options: Any
    ) -> list[Outcome]:
        given = program.source, program.filename, function, cases, SECONDS, False
        options |= {"folder": self.folder, "afresh": afresh}
        attempt = _Watched(replies := io.BytesIO(), *given, **options)
        finders, tracer = sys.meta_path[:], sys.gettrace()
        with chdir(self.folder), redirect_stdout(None), redirect_stderr(None), suppress(_TimeIsUp):
            attempt.run()
        sys.settrace(tracer)
        sys.meta_path[:] = finders
        return [read_outcome(line, program.source) for line in replies.getvalue().splitlines()]


def check(number: str, code: str) -> dict[str, Any]:
    course_class = select_one(course(), number)
    with TemporaryDirectory() as folder:
        file = Path(folder, starter_name(course_class))
        file.write_text(code, encoding="utf-8", errors="replace")
        verdict = check_file(course_class, with_exercise(course()), file, _Here(folder))
    where = verdict.pointer or verdict.shown.outcome.failure
    html = lines_html(verdict_lines(course_class, verdict, spoken()))
    return {"passed": verdict.passed, "line": where and where.line, "html": html}


def pack(work: Mapping[str, Mapping[str, str]]) -> dict[str, Any]:
    """A workspace's files. `work` goes by the names of the classes' folders."""
    if not work:
        raise InputError(_NOTHING_YET)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for folder, entry in work.items():
            name = f"{Path(folder).name.replace('-', '_')}.py"
            archive.writestr(name, entry["code"].encode(errors="replace"))
            archive.getinfo(name).comment = entry["state"].encode()
    return {"name": str(_ZIP), "zip": b64encode(packed.getvalue()).decode()}


def unpack(name: str, data: str) -> dict[str, Any]:
    """The answers in a zip, a script or a notebook, found as `grade` finds them."""
    classes, raw = with_exercise(course()), b64decode(data)
    check_size(Path(name), len(raw), MAX_BYTES)
    with TemporaryDirectory() as folder:
        Path(folder, Path(name).name).write_bytes(raw)
        try:
            handed = Submission([Path(folder)])
            scripts = handed.scripts()
        except UnreadableError as error:
            raise InputError(f"{name}: {error.why}") from None
        finally:
            forget_zips()
    found = {c: versions[0].script for c, versions in find_versions(scripts, classes).items()}
    # A file that was exported half written defines nothing yet, and is still the learner's work.
    found |= {c: s for c in classes for s in scripts if Path(s.name).name == starter_name(c)}
    if not found:
        raise InputError(" ".join(map(str, [_NOTHING_IN.format(name), *handed.unread.values()])))
    solved = _solved(raw)
    work = {
        c.folder.name: {
            "code": s.text,
            "state": "passed" if starter_name(c) in solved else "failing",
        }
        for c, s in found.items()
    }
    return {"work": work}


def _solved(raw: bytes) -> set[str]:
    """The files that `pack` noted as right. It only moves progress: `grade` never reads it."""
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(raw)) as archive:
        return {entry.filename for entry in archive.infolist() if entry.comment == b"passed"}
    return set()
