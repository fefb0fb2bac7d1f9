"""The time limit of an attempt, and which calls used it up."""

import signal
import sys
import time
import traceback
from collections.abc import Callable
from types import FrameType

Stack = list[tuple[FrameType, int]]
"""Calls and their lines, from the innermost."""

_WAITING = 3
"""CPU time is fair on a busy machine. Code that only waits gets this many times as long."""


class Clock:
    """Looks at the calls under way halfway through `seconds`, and again at their end.

    Those that it sees both times have not returned, so an endless loop is in the innermost of them.
    `stop` is given those calls, and then all the others. It must not return.
    """

    def __init__(self, seconds: float, stop: Callable[[Stack, Stack], None]) -> None:
        self.half, self.stop = seconds / 2, stop
        self.restart()
        if sys.platform == "win32":  # which has no timers
            import threading

            threading.Thread(target=self._watch, args=[threading.get_ident()], daemon=True).start()

    def restart(self) -> None:
        self._halfway: dict[int, set[FrameType]] = {}
        self._cpu, self._wall = time.process_time(), time.monotonic()
        if sys.platform != "win32":
            signal.signal(signal.SIGPROF, self._look)
            signal.signal(signal.SIGALRM, self._look)
            signal.setitimer(signal.ITIMER_PROF, self.half, self.half)
            signal.setitimer(signal.ITIMER_REAL, _WAITING * self.half, _WAITING * self.half)

    def _look(self, timer: int, frame: FrameType | None) -> None:
        calls = list(traceback.walk_stack(frame))
        if earlier := self._halfway.get(timer):
            self.stop(
                [c for c in calls if c[0] in earlier], [c for c in calls if c[0] not in earlier]
            )
        self._halfway[timer] = {frame for frame, _ in calls}

    def _watch(self, thread: int) -> None:
        while True:
            time.sleep(0.05)
            spent = max(time.process_time() - self._cpu, (time.monotonic() - self._wall) / _WAITING)
            if spent > self.half * (1 + len(self._halfway)):
                self._look(0, sys._current_frames()[thread])
