"""Lets one training step reuse the memory that the last one freed."""

import sys
from functools import cache

import numpy as np

_held: list[np.ndarray] = []


@cache
def reuse_freed_memory() -> None:
    """Free one large array that was never touched.

    glibc gives memory back to the system at once, and getting it again costs a page fault for
    every 4 kB, which can take longer than the arithmetic done on it. But it learns from the
    largest block that a program has freed: it then keeps up to twice that, 62 MB here.
    """
    np.empty(31 * 2**20, np.uint8)


def hold_the_peak() -> None:
    """Call when memory is fullest, so that a step of over 62 MB can reuse it too.

    glibc gives back only what lies beyond the last block in use. This is that block, until the
    next call. It makes a large LSTM's step 1.4 times as fast.
    """
    if sys.platform == "linux":
        _held[:] = [np.empty(2**21, np.uint8)]
