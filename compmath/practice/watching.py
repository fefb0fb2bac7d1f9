"""The save-and-see loop: what `watch` shows after each save or key."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_ISFIFO

from compmath.course.catalog import CourseClass
from compmath.errors import InputError, LabError
from compmath.language import Lang, Text
from compmath.practice.archives import is_clutter
from compmath.practice.documents import may_hold_code
from compmath.practice.guidance import ALL_DONE, hint_lines, progress_lines, statement_lines
from compmath.practice.lines import VERDICT_ROWS, Line, fitted, height
from compmath.practice.report import verdict_lines
from compmath.practice.runner import Runner
from compmath.practice.workspace import Workspace

_KEYS = Text(
    "Guarda {} para comprobarlo.\nh pista · n siguiente · l lista · q salir",
    "Save {} to check it.\nh hint · n next · l list · q quit",
)


def screens(
    workspace: Workspace, current: CourseClass, runner: Runner, lang: Lang
) -> Iterator[list[Line]]:
    """Yield a whole screen at the start, and again whenever it changes."""
    verdict: list[Line] = []
    with_code = {(workspace.root / script.name).parent for script in workspace.scripts()}
    for event in events(*with_code | {workspace.root}):
        extra: list[Line] = []
        workspace.look_again()
        if isinstance(event, set):
            if not any(may_hold_code(name) and not is_clutter(name) for name in event):
                continue
            saved = [c for c, path in workspace.files().items() if path.name in event]
            if len(saved) != 1:  # a helper file, or a notebook with several exercises
                changed = [c for c, state in workspace.recorded().items() if state == "changed"]
                saved = changed or saved
            if not saved:
                continue
            current = current if current in saved else saved[0]
        try:
            if event == "n":
                states = workspace.states()
                if upcoming := workspace.upcoming(current):
                    current = upcoming
                elif set(states.values()) == {"passed"}:
                    extra = [Line(ALL_DONE.of(lang), "good")]
            if event == "h":
                extra = list(hint_lines(current, workspace.take_hint(current), lang))
            elif event == "l":
                extra = _listed(workspace, current, lang)
            else:
                verdict = list(_checked(workspace, current, runner, lang))
        except (InputError, LabError) as error:  # the next save may put it right
            verdict = [Line(str(error), "bad")]
        footer = Line(_KEYS.of(lang).format(workspace.files().get(current, current.id)), "dim")
        below = [Line(), *extra] if extra else []  # a hint takes the failing case's room
        above = fitted(verdict, VERDICT_ROWS + 2 - height([*below, footer]))
        body = extra if event == "l" and extra else [*above, *below]
        yield [*body, Line(), footer]


def _listed(workspace: Workspace, current: CourseClass, lang: Lang) -> list[Line]:
    """As much of the list around `current` as fits the screen, and the total."""
    *rows, gap, total = progress_lines(workspace.states(), lang, every=True)
    if len(rows) > (room := VERDICT_ROWS - 2):
        here = next((i for i, row in enumerate(rows) if f" {current.id} " in row.text), 0)
        start = max(0, min(here - room // 2, len(rows) - room))
        rows = [*rows[start : start + room], Line("  … compmath progress --all", "dim")]
    return [*rows, gap, total]


def _checked(
    workspace: Workspace, course_class: CourseClass, runner: Runner, lang: Lang
) -> Iterator[Line]:
    verdict = workspace.check(course_class, runner)
    yield from verdict_lines(course_class, verdict, lang, VERDICT_ROWS)
    if verdict.state == "todo":
        yield Line()
        yield from statement_lines(course_class, lang)


def events(*folders: Path) -> Iterator[str | set[str]]:
    """Yield "start" once saves are being noticed; then each key, and each set of saved names."""
    from watchfiles import watch

    # Waking every 20 ms lets one thread serve both the files and the keyboard.
    batches = watch(
        *folders,
        watch_filter=None,
        step=20,
        debounce=200,
        rust_timeout=20,
        yield_on_timeout=True,
        poll_delay_ms=100,
        recursive=False,
    )
    with _keyboard() as pressed:
        next(batches)
        yield "start"
        for changes in batches:
            if changes:
                yield {Path(path).name for _, path in changes}
            for key in pressed().lower():
                if key in "q\x04":
                    return
                if key in "hnl":
                    yield key


def _before_escape(typed: bytes) -> str:
    return typed.partition(b"\x1b")[0].decode(errors="ignore")  # Home sends "ESC [ H"


@contextmanager
def _keyboard() -> Iterator[Callable[[], str]]:
    """Give a function that returns the keys pressed so far, without waiting for Enter."""
    if sys.platform == "win32":
        import msvcrt

        def console_keys() -> str:
            typed = b""
            while msvcrt.kbhit():
                typed += msvcrt.getch()
            return re.sub(b"[\0\xe0].", b"", typed).decode(errors="ignore")  # ↑ sends 0xE0, "H"

        def piped_keys() -> str:
            from _winapi import PeekNamedPipe  # `select` takes only sockets here

            with suppress(BrokenPipeError):
                if PeekNamedPipe(msvcrt.get_osfhandle(0))[0]:
                    return _before_escape(os.read(0, 64))
            return ""

        yield piped_keys if S_ISFIFO(os.fstat(0).st_mode) else console_keys
        return
    import select
    import termios
    import tty

    def pressed() -> str:
        return _before_escape(os.read(0, 64)) if select.select([0], [], [], 0)[0] else ""

    before = termios.tcgetattr(0) if os.isatty(0) else None
    try:
        if before:
            tty.setcbreak(0)
        yield pressed
    finally:
        if before:
            termios.tcsetattr(0, termios.TCSADRAIN, before)
