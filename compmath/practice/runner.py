"""Talking to the process that runs learners' code. Nothing that it sends is trusted."""

import json
import math
import os
import signal
import subprocess
import sys
import threading
import time
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory
from typing import IO, TYPE_CHECKING, Any, Self, cast

from compmath.errors import LabError
from compmath.practice.isolated import MAX_REPLY_BYTES
from compmath.practice.outcomes import Failure, Outcome, read_outcome

if TYPE_CHECKING:
    from compmath.practice.program import Program

SECONDS = 5.0
"""The CPU time that one exercise may take, over all its cases."""

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
_START_SECONDS = 60


class StartError(LabError):
    """The process that runs learners' code did not start."""


class Runner:
    """Keeps a process warm, and replaces it whenever an attempt leaves it in doubt.

    `sandbox` is the command that starts it confined; without one it has this user's rights.
    Then `fenced` makes what a sandbox would refuse fail too, so that both give one verdict.
    """

    def __init__(
        self, sandbox: Sequence[str] = (), seconds: float = SECONDS, *, fenced: bool = False
    ) -> None:
        self.sandbox, self.seconds, self.fenced = sandbox, seconds, fenced
        self._folder = None if sandbox else TemporaryDirectory(ignore_cleanup_errors=True)
        self._start()
        self._due, self._expired = math.inf, False
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._watcher.join()
        self._stop()
        if self._folder:
            self._folder.cleanup()

    def run(
        self,
        program: "Program",
        function: str,
        cases: list[Any],
        afresh: int = 0,
        *,
        tutored: bool = False,
    ) -> list[Outcome]:
        """The outcome of calling `function` on each packed case.

        The cases from number `afresh` on have a time limit of their own.
        """
        request = {
            "source": program.source,
            "filename": program.filename,
            "modules": program.modules,
            "data": {path: b64encode(content).decode() for path, content in program.data.items()},
            "function": function,
            "cases": cases,
            "afresh": afresh,
            "tutored": tutored,
            "seconds": self.seconds,
            "confined": bool(self.sandbox),
            "fenced": self.fenced,
            "folder": self._folder.name if self._folder else "/tmp",
        }
        self._await_ready()
        outcomes: list[Outcome] = []
        status = None
        with (
            self._deadline(3 * self.seconds * (2 if afresh else 1) + 2),
            suppress(OSError, ValueError),
        ):
            self._requests.write(f"{json.dumps(request)}\n".encode())
            self._requests.flush()
            while (line := self._read()) != b"\n" and len(outcomes) < len(cases):
                outcomes.append(read_outcome(line, program.source))
            status = int(self._read().removeprefix(b"end ")) if line == b"\n" else None
        if status is None:
            self._stop()
            self._start()
        # RLIMIT_CPU ends a process with SIGKILL (9).
        timed_out = self._expired or status == -9
        lost = Failure("timeout", f"{self.seconds:g}") if timed_out else Failure("crash")
        return outcomes + [Outcome(failure=lost)] * (len(cases) - len(outcomes))

    def consult(self, program: "Program", function: str, brief: dict[str, Any]) -> Any:
        """The tutor's advice, or None. A brief holds the solution, so none enters a sandbox."""
        from compmath.practice.isolated.plain import pack

        if self.sandbox:
            return None
        return self.run(program, function, [pack((brief,))], tutored=True)[0].value

    def _start(self) -> None:
        try:
            self._process = subprocess.Popen(
                self.sandbox or [sys.executable, "-P", "-m", "compmath.practice.isolated"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env={} if self.sandbox else os.environ | ONE_THREAD,
                start_new_session=True,
            )
        except OSError as error:
            raise StartError(str(error)) from error
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)
        self._ready = False

    def _await_ready(self) -> None:
        if self._ready:
            return
        said = b"it stopped without a message"
        with self._deadline(_START_SECONDS):
            while (line := self._read()) not in (b"ready\n", b""):
                said = line
        if not line:
            raise StartError(said.decode(errors="replace").strip())
        self._ready = True

    def _read(self) -> bytes:
        return self._replies.readline(MAX_REPLY_BYTES)

    @contextmanager
    def _deadline(self, seconds: float) -> Iterator[None]:
        self._expired, self._due = False, time.monotonic() + seconds
        try:
            yield
        finally:
            with self._lock:
                self._due = math.inf

    def _watch(self) -> None:
        """One thread serves every deadline, because most attempts last only milliseconds."""
        while not self._closed.wait(0.25):
            with self._lock:
                if time.monotonic() > self._due:
                    self._expired = True
                    self._kill()

    def _kill(self) -> None:
        if sys.platform == "win32":
            self._process.kill()
        elif self._process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def _stop(self) -> None:
        self._kill()
        self._process.wait()
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()
