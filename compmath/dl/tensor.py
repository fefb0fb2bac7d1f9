"""The tensor: an array and its place in the graph. The calculus is in `ops`.

An op computes its result on arrays and hands it to `record`, with its inputs and its derivative:

    def exp(input):
        x = as_tensor(input)
        y = np.exp(x.array)

        def backward(grad):  # grad is ∂L/∂y
            return (grad * y,)  # ∂L/∂x, one entry per input

        return record(y, (x,), backward, saved=(y,))

Each entry has its input's shape. It may be None for an input that is None or does not require a
gradient. `backward` must never write into `grad`, which other ops may hold too.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np

from compmath import dl
from compmath.dl.defaults import get_default_dtype
from compmath.dl.graph import Backward, Node, Source, backpropagate, mark_written
from compmath.dl.hooks import Handle
from compmath.dl.memory import hold_the_peak
from compmath.dl.methods import Size, TensorMethods
from compmath.dl.numpy_bridge import Array, numbers
from compmath.dl.recording import is_grad_enabled, no_grad
from compmath.errors import InputError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from compmath.dl.ops.mutation import View

TensorLike: TypeAlias = "Tensor | ArrayLike"


class ShapeError(InputError, RuntimeError):
    """Two shapes that do not fit together. The message names both."""


class _CountingData(type):
    """Makes `isinstance(x.grad, Tensor)` true, as it is in PyTorch."""

    def __instancecheck__(cls, value: Any) -> bool:
        return issubclass(type(value), cls) or (cls is Tensor and isinstance(value, Array))


class Tensor(TensorMethods, metaclass=_CountingData):
    """An array that remembers how it was computed.

    `Tensor(values)` holds floats: of NumPy's type, or of the default one if they were integers.
    After `backward`, `grad` holds the gradient of every leaf, which is a tensor that was created
    with `requires_grad=True`.
    """

    array: np.ndarray  # what ops compute on. Users get `data`, which notices being written to
    _node: Node | None = None  # the op that made it
    _view: View | None = None  # the tensor whose memory it shows
    _tracked = False  # whether it is a leaf that requires a gradient
    _grad: np.ndarray | None = None
    _hooks: list[Callable[[np.ndarray], np.ndarray]] | None = None  # a leaf's
    _keeper: Callable[[np.ndarray], np.ndarray] | None = None  # the hook of `retain_grad`
    _shared = False  # whether anything but the op that made it can see its memory

    def __init__(self, data: Any = (), *more: Any, requires_grad: bool = False) -> None:
        if len(more) == 1 and isinstance(more[0], bool):
            requires_grad, more = more[0], ()
        default = get_default_dtype()
        if isinstance(data, Size) or more or (isinstance(data, int) and not requires_grad):
            array = np.full(data if isinstance(data, Size) else (data, *more), np.nan, default)
        elif isinstance(data, Tensor) and data.dtype.kind == "f" and not requires_grad:
            source = as_tensor(data)
            array, self._node = source.memory(), source.clone()._node
        else:
            with no_grad():
                array = numbers(data)
            if array.dtype.kind != "f":
                array = array.astype(np.float64 if requires_grad else default)
            elif requires_grad or array.dtype != default:  # otherwise PyTorch shares it
                array = array.copy("K")
        self.array, self._tracked, self._shared = array, requires_grad, True

    def source(self) -> Source:
        """Where this tensor's gradient goes: to its op, to itself if it is a leaf, or nowhere."""
        if self._view is not None:
            self._view.follow_base(self)
        return self if self._tracked else self._node

    def memory(self) -> np.ndarray:
        """The array, for a view or an alias to share.

        Convolutions keep the batch last in memory (see `ops.windows`). PyTorch's results are
        contiguous, which decides what `view` and `reshape` do, so ours become so when first shared.
        """
        if not self._shared:
            self._shared, old = True, self.array
            if old.ndim == 4 and old.transpose(1, 2, 3, 0).flags.c_contiguous:
                self.array = np.ascontiguousarray(old)
                if (node := self._node) and node.reads(old):
                    node.saved = (*node.saved, self.array)
        return self.array

    @property
    def data(self) -> Array:
        """The numbers, outside the graph, as a NumPy array that also has a tensor's methods."""
        return self.memory().view(Array)

    @data.setter
    def data(self, values: TensorLike) -> None:
        with no_grad():
            array = as_tensor(values).memory()
        if array.dtype.kind != "f" and self.requires_grad:
            raise InputError(f"Only floats have gradients, not {array.dtype}. Use .float().")
        if array.__array_interface__ != self.array.__array_interface__:  # as after `w.data -= …`
            self.array, self._view, self._shared = array, None, True
        mark_written(array)

    @property
    def grad(self) -> Any:
        """∂L/∂self, like `data`; None before the first backward pass."""
        return None if self._grad is None else self._grad.view(Array)

    @grad.setter
    def grad(self, values: TensorLike | None) -> None:
        if values is not None:
            with no_grad():
                values = as_tensor(values).memory().astype(self.array.dtype, copy=False)
            if values.shape != self.shape:
                raise ShapeError(f"A gradient of shape {values.shape} does not fit {self.shape}.")
        self._grad = values

    @property
    def requires_grad(self) -> bool:
        return self.source() is not None

    @requires_grad.setter
    def requires_grad(self, value: bool) -> None:
        if not self.is_leaf:
            if not value:
                raise RuntimeError("Only a leaf can stop requiring a gradient. Use x = x.detach().")
        elif value and self.array.dtype.kind != "f":
            raise InputError(f"Only floats have gradients, not {self.dtype}. Use .float().")
        elif value:
            self._tracked, self._view = True, None
        else:
            self._tracked = False

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        """Start or stop tracking this leaf."""
        self.requires_grad = requires_grad
        return self

    @property
    def grad_fn(self) -> Node | None:
        self.source()
        return self._node

    @property
    def is_leaf(self) -> bool:
        """True unless an op recorded this tensor as its result."""
        return self.grad_fn is None

    def detach(self) -> Tensor:
        """The same memory, cut off from the graph."""
        return sharing(self.memory())

    def detach_(self) -> Self:
        if self._view is not None:
            raise RuntimeError("A view cannot be detached in place. Write x = x.detach().")
        if self._node is not None:
            self._node, self._keeper = None, None
            self.array = self.memory().view()  # its views keep the old history
        self._tracked = False
        return self

    def backward(
        self,
        gradient: TensorLike | None = None,
        retain_graph: bool | None = None,
        create_graph: bool = False,
        inputs: Any = None,
    ) -> None:
        """Add ∂self/∂leaf to the `grad` of every leaf, weighted by the upstream `gradient`."""
        hold_the_peak()
        if create_graph or inputs is not None:
            dl.autograd.backward(self, gradient, retain_graph, create_graph, inputs=inputs)
            return
        for leaf, total in backpropagate([self._root(gradient)], bool(retain_graph)).items():
            if leaf._tracked:
                leaf._accumulate(leaf._hooked(total) if leaf._hooks else total)

    def forget_grad(self, set_to_none: bool = True) -> None:
        """Drop `grad`, or fill it with zeros."""
        if set_to_none or self._grad is None:
            self._grad = None
        else:
            self.grad.fill(0)

    def _root(self, gradient: TensorLike | None) -> tuple[Source, np.ndarray]:
        """Where a backward pass from this tensor starts, and with which gradient."""
        if (source := self.source()) is None:
            raise RuntimeError(
                "This tensor has no graph: none of its inputs has requires_grad=True, "
                "or it was computed under no_grad()."
            )
        if gradient is None:
            if self.array.size != 1:
                raise ShapeError(
                    f"backward() needs a single number, of shape (), not {self.shape}. "
                    "Reduce it with .sum() or .mean(), or pass an upstream gradient."
                )
            return source, np.array(1, self.array.dtype, ndmin=self.array.ndim)
        with no_grad():
            upstream = np.asarray(gradient, self.array.dtype)
        if upstream.shape != self.shape:
            raise ShapeError(
                f"The upstream gradient has shape {upstream.shape}; the tensor has {self.shape}."
            )
        return source, upstream

    def _hooked(self, gradient: np.ndarray) -> np.ndarray:
        for hook in self._hooks or ():
            gradient = hook(gradient)
        return gradient

    def _accumulate(self, gradient: np.ndarray) -> None:
        if self._grad is None:
            self._grad = np.array(gradient, self.array.dtype, order="C")  # nothing else holds it
        elif self._node is not None:
            self._grad = np.asarray(self._grad + gradient, self.array.dtype)
        else:
            self._grad += gradient
            mark_written(self._grad)

    def register_hook(self, hook: Callable[[Tensor], TensorLike | None]) -> Handle:
        """Call `hook` with this tensor's gradient. What it returns, if anything, replaces it."""
        dtype = self.dtype

        def call(gradient: np.ndarray) -> np.ndarray:
            with no_grad():
                result = hook(given := sharing(np.array(gradient, dtype)))
                result = given.array if result is None else np.asarray(result)
            if result.shape != given.shape:
                raise ShapeError(f"A hook returned shape {result.shape}, not {given.shape}.")
            return result

        hooks = self._hook_list()
        return Handle(hooks, call, at=len(hooks) - (self._keeper in hooks))

    def retain_grad(self) -> Self:
        """Also fill `grad` on this intermediate result."""
        hooks, me = self._hook_list(), weakref.ref(self)

        def keep(gradient: np.ndarray) -> np.ndarray:
            if (tensor := me()) is not None:
                tensor._accumulate(gradient)
            return gradient

        if not self._tracked and self._keeper is None:
            self._keeper = keep
            hooks.append(keep)
        return self

    def _hook_list(self) -> list[Any]:
        if (source := self.source()) is None:
            raise RuntimeError("This tensor gets no gradient. Call .requires_grad_() on it first.")
        if source is self:
            self._hooks = self._hooks or []
            return self._hooks
        source.hooks = source.hooks or []
        return source.hooks

    def _continue_as(self, node: Node) -> None:
        """From now on this tensor is the result of `node`. Earlier uses keep its old history."""
        if self._keeper is not None and self._node is not None and self._node.hooks:
            self._node.hooks.remove(self._keeper)
            node.hooks = [self._keeper]
        self._node = node

    def __getstate__(self) -> dict[str, Any]:
        if not self.is_leaf:
            raise RuntimeError("Only a leaf can be copied whole. Write x.detach().clone().")
        graph = ("_node", "_view", "_hooks", "_keeper")
        return {name: value for name, value in vars(self).items() if name not in graph}

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = object.__new__(type(self))
        vars(twin).update(deepcopy(self.__getstate__(), memo))
        return twin


# For `isinstance`, where `.data` and `.grad` must not count.
if TYPE_CHECKING:
    RealTensor = Tensor
else:
    RealTensor = TensorMethods

_new = object.__new__


def record(
    data: Any,
    inputs: Sequence[Tensor | None],
    backward: Backward,
    saved: Sequence[Any] | None = None,
) -> Tensor:
    """The result of an op: `data`, tied to its `inputs` if any of them requires a gradient.

    `saved` lists the tensors and arrays whose values `backward` reads: by default, the inputs and
    the result. If one is overwritten before the backward pass, that pass raises an error.
    """
    result = _new(Tensor)
    result.array = array = np.asarray(data)
    if is_grad_enabled():
        sources, needed = [], False
        for x in inputs:
            sources.append(source := None if x is None else x.source())
            needed = needed or source is not None
        if needed:
            result._node = Node(sources, backward, (*inputs, array) if saved is None else saved)
    return result


def sharing(array: np.ndarray) -> Tensor:
    """A tensor outside the graph, on this very memory."""
    result = _new(Tensor)
    result.array, result._shared = array, True
    return result


def constant(values: Any, order: Any = None) -> Tensor:
    """The result of an op that has no gradient."""
    result = _new(Tensor)
    result.array = np.asarray(values, order=order)
    return result


def as_tensor(value: TensorLike, like: Tensor | None = None) -> Tensor:
    """`value` as a tensor, with no copy. A number or an array takes the float type of `like`.

    That is why float32 stays float32 when it meets a constant.
    """
    if isinstance(value, RealTensor):
        return value
    if type(value) is Array and value.has_graph:
        return value.tensor
    array = numbers(value)
    if like is not None and like.array.dtype.kind == "f":
        array = array.astype(like.array.dtype, copy=False)
    return sharing(array)
