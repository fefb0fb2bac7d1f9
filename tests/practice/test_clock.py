"""The time limit where there are no timers, as on Windows. The judges' tests cover the rest."""

from tests.support import python

SCRIPT = """
import os, sys
from compmath.practice.isolated.clock import Clock

def stop(stuck, others):
    print(*(frame.f_code.co_name for frame, _ in stuck), flush=True)
    os._exit(0)

def step():
    return sum(range(1000))

def endless():
    while True:
        step()

sys.platform = "win32"
Clock(0.2, stop)
endless()
"""


def test_a_thread_finds_the_call_that_never_returns():
    assert python("-c", SCRIPT).stdout == "endless <module>\n"
