"""Run one learner's file on the cases, and report what each call gave."""

import io
import json
import os
import sys
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from types import FrameType
from typing import Any, BinaryIO

import numpy as np

from . import MAX_REPLY_BYTES
from .clock import Clock, Stack
from .limits import confine, limit_resources
from .loading import Loader, RefusedError
from .plain import NotPlainError, pack, unpack
from .surroundings import fence, move_in

MAX_PRINTED_BYTES = 2000


class Printed(io.RawIOBase):
    """Keeps the start of what is printed and drops the rest."""

    def __init__(self) -> None:
        self.kept = b""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if (room := MAX_PRINTED_BYTES + 1 - len(self.kept)) > 0:
            self.kept += bytes(data[:room])
        return len(data)

    def text(self) -> str:
        cut = "…" if len(self.kept) > MAX_PRINTED_BYTES else ""
        return self.kept[:MAX_PRINTED_BYTES].decode(errors="replace") + cut


def failure_of(error: BaseException, line: int) -> list[Any]:
    """The kind of failure that `error` is, its detail, and the `line` where that helps."""
    match error:
        case RefusedError():
            return [*error.args, line]
        case NotPlainError():
            return ["not-plain", str(error), 0]
        case NotImplementedError():
            return ["not-written", "", 0]
        case SystemExit():
            return ["exit", "", line]
        case MemoryError():
            return ["memory", "", line]
    return ["exception", f"{type(error).__name__}: {error}"[:500].removesuffix(": "), line]


def called(function: Callable[..., Any], case: Any) -> dict[str, Any]:
    """What a call on a packed case gives, and the places of the arguments that it overwrites."""
    arguments = unpack(case)
    before = list(map(_state, arguments))
    value = pack(function(*arguments))
    return {
        "value": value,
        "overwritten": [i for i, a in enumerate(arguments) if _state(a) != before[i]],
    }


def _state(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if isinstance(value, float):
        return value.hex()  # a NaN is not equal to itself
    if isinstance(value, dict):
        return _state(list(value.items()))
    return list(map(_state, value)) if isinstance(value, list | tuple) else value


@dataclass
class Attempt:
    replies: BinaryIO
    source: str
    filename: str
    function: str
    cases: list[Any]
    seconds: float
    confined: bool
    modules: dict[str, str] = field(default_factory=dict)
    data: dict[str, str] = field(default_factory=dict)
    folder: str = "/tmp"
    fenced: bool = False
    afresh: int = 0
    """The case, if any, from which the time is counted anew."""
    tutored: bool = False
    """The one case is a brief for the tutor, which no sandbox holds."""
    printed: Printed = field(default_factory=Printed)
    answered: int = 0

    def run(self) -> None:
        sys.stdout = sys.stderr = io.TextIOWrapper(
            self.printed,  # pyright: ignore[reportArgumentType]
            encoding="utf-8",
            errors="replace",
            newline="\n",
            write_through=True,
        )
        loader = Loader(self.modules)
        try:
            self._set_limits()
            tutor = import_module("compmath.practice.tutor.advice") if self.tutored else None
            path = move_in(self.folder, self.filename, self.data)
            if self.fenced:
                fence(self.folder)
            function = loader.function(self.source, self.filename, path, self.function)
            if tutor:
                function = partial(tutor.advise, self.source, self.function, loader.scope())
        except BaseException as error:
            return self._fail_the_rest(self._failure(error))
        on_load = self.printed.kept
        for case in self.cases:
            self.printed.kept = on_load
            if self.afresh and self.answered == self.afresh:
                self._restart_clock()
            try:
                reply = called(function, case)
            except BaseException as error:
                reply = {"failure": self._failure(loader.cause_of(error))}
            self._send(reply)

    def _set_limits(self) -> None:
        self._clock = Clock(self.seconds, self._time_is_up)
        limit_resources(self.seconds * (2 if self.afresh else 1))
        if self.confined:
            confine()

    def _restart_clock(self) -> None:
        self._clock.restart()

    def _failure(self, error: BaseException) -> list[Any]:
        line = self._own_line(reversed(list(traceback.walk_tb(error.__traceback__))))
        if isinstance(error, SyntaxError) and error.filename == self.filename:
            return ["exception", f"{type(error).__name__}: {error.msg}", error.lineno or 0]
        return failure_of(error, line)

    def _own_line(self, innermost_first: Iterable[tuple[FrameType, int]]) -> int:
        own = (n for frame, n in innermost_first if frame.f_code.co_filename == self.filename)
        return next(own, 0) or 0

    def _time_is_up(self, stuck: Stack, others: Stack) -> None:
        # Leaves at once: an exception could be swallowed by the learner's own `except`.
        lines: dict[str, int] = {}
        for frame, line in stuck:
            lines.setdefault(frame.f_code.co_filename, line or 0)
        failure = ["timeout", f"{self.seconds:g}", self._own_line([*stuck, *others])]
        self._fail_the_rest(failure, stuck=lines)
        os._exit(0)

    def _fail_the_rest(self, failure: list[Any], **more: Any) -> None:
        while self.answered < len(self.cases):
            self._send({"failure": failure, **more})

    def _send(self, reply: dict[str, Any]) -> None:
        line = json.dumps(reply | {"printed": self.printed.text()})
        if len(line) >= MAX_REPLY_BYTES:
            return self._send({"failure": ["too-large", "", 0]})
        self.answered += 1
        unsent = f"{line}\n".encode()
        while unsent:  # the clock's signal can cut a write short
            unsent = unsent[self.replies.write(unsent) :]
