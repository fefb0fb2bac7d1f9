"""The graph of recorded ops, and the walk back through it: the chain rule, on plain arrays.

One clock dates both the ops and the writes into arrays. That orders the walk, and tells when a
value that a derivative needs has been overwritten since.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Sequence
from heapq import heappop, heappush
from itertools import count
from typing import Any, NamedTuple, TypeAlias

import numpy as np

Backward: TypeAlias = Callable[[np.ndarray], Sequence[Any]]
Source: TypeAlias = Any  # where a gradient goes: a Node, a leaf tensor, or None for nowhere

_clock = count(1)
# When each block of memory was last written, by the id of the array that owns it. An array that
# inherits the id of a dead one is newer than that date, so old entries do no harm.
_written: dict[int, int] = {}
_last_write = 0
_DETACHED = (
    "An op gave no gradient for an input that needs one. If that input was detached in place "
    "after it was used, write x = x.detach() instead of x.detach_()."
)


class Node:
    """One recorded op: where its inputs came from, its derivative, and the values that it reads."""

    __slots__ = ("backward", "hooks", "inputs", "name", "saved", "time")

    def __init__(self, inputs: Sequence[Source], backward: Backward, saved: Sequence[Any]) -> None:
        self.inputs, self.saved, self.time = inputs, saved, next(_clock)
        self.backward: Backward = backward
        self.name: str = getattr(backward, "__qualname__", "op")  # it outlives `backward`
        self.hooks: list[Callable[[np.ndarray], np.ndarray]] | None = None

    def reads(self, array: np.ndarray) -> bool:
        return any(value is array for value in self.saved)

    def __repr__(self) -> str:
        op = self.name.partition(".")[0]
        return f"<{op.title().replace('_', '')}Backward>"


class Write(Node):
    """An assignment into a tensor. Its derivative edits the gradient in place, and passes it on."""

    __slots__ = ()


class Patch(NamedTuple):
    """A gradient of `shape` that is zero except at `key`. With it, n slices cost n and not n²."""

    shape: tuple[int, ...]
    key: Any
    values: np.ndarray
    repeats: bool = False  # whether `key` may name an element twice

    def add_to(self, total: np.ndarray) -> None:
        if self.repeats:
            np.add.at(total, self.key, self.values)
        else:
            total[self.key] += self.values


def owner(array: np.ndarray) -> int:
    """The same number for all the views of one block of memory."""
    while isinstance(array.base, np.ndarray):
        array = array.base
    return id(array)


def now() -> int:
    return next(_clock)


def written_since(array: np.ndarray, time: int) -> bool:
    return _last_write > time and _written.get(owner(array), 0) > time


def mark_written(*arrays: np.ndarray) -> None:
    """Note that these arrays, and so all their views, have just changed."""
    global _last_write
    _last_write = next(_clock)
    for array in arrays:
        _written[id(array) if array.base is None else owner(array)] = _last_write


def backpropagate(
    roots: Iterable[tuple[Source, np.ndarray]],
    retain_graph: bool,
    wanted: Container[Source] | None = None,
    since: int = 0,
) -> dict[Source, np.ndarray]:
    """The gradient of every leaf, or of the `wanted` sources, given those of the `roots`.

    An op is always newer than its inputs, so going from newest to oldest reaches each one after
    all its uses. What the ops saved is freed on the way, unless `retain_graph` is set. An op
    older than `since` counts as a leaf.
    """
    totals: dict[Source, Any] = {}
    private: set[Source] = set()  # whose total nothing else holds, so it can be edited in place
    queue: list[tuple[int, Node]] = []
    found: dict[Source, np.ndarray] = {}
    arrivals: Iterable[tuple[Source, Any]] = list(roots)
    useful = None if wanted is None else _leading_to(wanted, [root for root, _ in arrivals])
    while True:
        for source, gradient in arrivals:
            if source is None:
                continue
            if gradient is None:
                if isinstance(source, Node):  # a leaf may have been frozen since
                    raise RuntimeError(_DETACHED)
                continue
            total = totals.get(source)
            if total is None and isinstance(source, Node) and source.time > since:
                heappush(queue, (-source.time, source))
            if type(gradient) is Patch:
                if total is None:
                    total = np.zeros(gradient.shape, gradient.values.dtype)
                elif source not in private:
                    total = np.array(total)
                gradient.add_to(total)
                private.add(source)
            elif total is None:
                total = gradient
            else:
                total = np.asarray(total + gradient)
                private.add(source)
            totals[source] = total
        if not queue:
            return totals | found
        _, node = heappop(queue)
        grad = totals.pop(node)
        if node.hooks:
            for hook in node.hooks:
                grad = hook(grad)
            private.discard(node)
        if wanted is not None and useful is not None:
            if node in wanted:
                found[node] = np.array(grad)
            if useful.isdisjoint(node.inputs):
                arrivals = ()
                continue
        if _last_write > node.time:
            _check_unchanged(node)
        if type(node) is Write:
            grad = grad if node in private else np.array(grad)
            private.add(node.inputs[0])
        arrivals = zip(node.inputs, node.backward(grad), strict=True)
        if node.saved and not retain_graph:
            node.backward, node.saved = _freed, ()


def sources_below(roots: list[Source], since: int = 0) -> set[Source]:
    """The `roots` and all that they came from, as far as the leaves or an op older than `since`."""
    below: set[Source] = set()
    while roots:
        source = roots.pop()
        if source is not None and source not in below:
            below.add(source)
            roots.extend(source.inputs if isinstance(source, Node) and source.time > since else ())
    return below


def _leading_to(wanted: Container[Source], roots: list[Source]) -> set[Source]:
    """The wanted sources below `roots`, and every op on a path to one."""
    below = sources_below(roots)
    useful = {source for source in below if source in wanted}
    for node in sorted((s for s in below if isinstance(s, Node)), key=lambda node: node.time):
        if not useful.isdisjoint(node.inputs):
            useful.add(node)
    return useful


def _check_unchanged(node: Node) -> None:
    for value in node.saved:
        array = getattr(value, "array", value)
        if isinstance(array, np.ndarray) and written_since(array, node.time):
            raise RuntimeError(
                f"{node} needs a tensor of shape {array.shape} that was modified by an inplace "
                "operation after the forward pass, so the gradient would be wrong. Call backward() "
                "before optimizer.step(), write x = x + y instead of x += y, or change x.clone()."
            )


def _freed(grad: np.ndarray) -> Sequence[np.ndarray]:
    raise RuntimeError(
        "backward() has already freed this graph, and cannot go through it a second time. Run the "
        "forward pass again, carry a state over as h.detach(), or pass retain_graph=True."
    )
