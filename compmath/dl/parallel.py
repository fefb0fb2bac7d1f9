"""Data parallelism on one machine: each core takes a part of the batch, forward and backward.

NumPy shares only matrix products among the cores, and they are half of a step or less. With a
thread for each part, and one core for each product, all of the work is shared. The gradient of a
weight is the sum of the parts' gradients, as in a cluster.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from contextvars import copy_context
from functools import cache, reduce
from itertools import pairwise
from threading import Lock
from typing import Any

import numpy as np

from compmath.dl.graph import Node, backpropagate, now, sources_below
from compmath.dl.tensor import Tensor, constant

_PART = 2**17  # bytes that a layer gives for a part. With fewer, threads wait for Python's lock
_in_use = Lock()  # BLAS has one setting for the whole process


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(threading_layer="pthreads")


def cores() -> int:
    """As many as a matrix product would use: 1 inside a part, or if BLAS cannot be limited."""
    if sys.platform == "emscripten":
        return 1
    return min((library.num_threads for library in _blas().lib_controllers), default=1)


def cuts(examples: int, size: int) -> list[slice]:
    """The parts of a batch for which a layer gives `size` bytes. There are none if it is small."""
    count = cores() if size >= 2 * _PART else 1
    if examples % count and examples < 4 * count:  # unequal parts would leave a core idle
        count = examples if examples > count else 1
    if not 1 < count <= min(examples, size // _PART):
        return []
    return [slice(*ends) for ends in pairwise(examples * i // count for i in range(count + 1))]


@cache
def _threads(process: int) -> Any:
    """One pool for each process, since a fork inherits no threads. They are kept because each has
    its own heap, and a new one would pay a page fault for every 4 kB of its part."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(4 * (os.cpu_count() or 1))


def _at_once(function: Callable[[Any], Any], parts: Sequence[Any]) -> list[Any]:
    with _in_use, _blas().limit(limits=1):
        pool = _threads(os.getpid())
        others = [pool.submit(copy_context().run, function, part) for part in parts[1:]]
        try:
            return [function(parts[0]), *(other.result() for other in others)]
        finally:
            for other in others:
                other.exception()  # waits, so that no part runs on after another's error


def joined(function: Callable[[Any], Tensor], parts: Sequence[Any]) -> Tensor:
    """`cat([function(part) for part in parts])`, as one op that holds the parts' graphs."""
    start = now()
    results = _at_once(function, parts)
    ends = np.cumsum([len(y) for y in results[:-1]])
    below = sources_below([y.source() for y in results], start)
    inputs = [source for source in below if not isinstance(source, Node) or source.time < start]

    def backward(grad: np.ndarray) -> list[np.ndarray | None]:
        shares = np.split(grad, ends)
        roots = [[(y.source(), share)] for y, share in zip(results, shares, strict=True)]
        totals = _at_once(lambda root: backpropagate(root, True, since=start), roots)
        terms = ([total[source] for total in totals if source in total] for source in inputs)
        return [reduce(np.add, found) if found else None for found in terms]

    y = constant(np.concatenate([y.array for y in results]))
    y._node = Node(inputs, backward, results) if inputs else None
    return y
