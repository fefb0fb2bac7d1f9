"""Modules that hold other modules, or parameters."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

from compmath.dl.nn.batches import by_parts, image_bytes
from compmath.dl.nn.convolution import Conv2d
from compmath.dl.nn.module import Module, Parameter
from compmath.dl.tensor import RealTensor


class _Container(Module):
    """Its items are its attributes of one kind."""

    _kind: type = Module

    def _items(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if isinstance(value, self._kind)}

    def _put(self, name: str, item: Any) -> None:
        if self._kind is Module:
            self.add_module(name, item)
        else:
            self.register_parameter(name, item if isinstance(item, Parameter) else Parameter(item))

    def __len__(self) -> int:
        return len(self._items())


class ModuleList(_Container):
    """A list whose modules count as part of their owner, under the names 0, 1, 2, …"""

    def __init__(self, modules: Iterable[Any] | None = None) -> None:
        self.extend(() if modules is None else modules)

    def append(self, module: Any) -> Self:
        return self.extend([module])

    def extend(self, modules: Iterable[Any]) -> Self:
        for position, module in enumerate(list(modules), start=len(self)):
            self._put(str(position), module)
        return self

    __iadd__ = extend

    def insert(self, index: int, module: Any) -> Self:
        items = list(self)
        items.insert(index, module)
        return self._renumbered(items)

    def pop(self, index: int) -> Any:
        item = self[index]
        del self[index]
        return item

    def __iter__(self) -> Iterator[Any]:
        kind = self._kind
        return iter([value for value in vars(self).values() if isinstance(value, kind)])

    def __getitem__(self, index: Any) -> Any:
        chosen = list(self._items().items())[index]
        return self._part(dict(chosen)) if isinstance(index, slice) else chosen[1]

    def __setitem__(self, index: int, module: Any) -> None:
        self._put(list(self._items())[index], module)

    def __delitem__(self, index: int | slice) -> None:
        items = list(self)
        del items[index]
        self._renumbered(items)

    def _renumbered(self, items: list[Any]) -> Self:
        for name in self._items():
            delattr(self, name)
        return self.extend(items)

    def _part(self, named: dict[str, Any]) -> ModuleList:
        return (ModuleList if self._kind is Module else ParameterList)(named.values())


class Sequential(ModuleList):
    """Feeds each module's output to the next. Takes modules, or one dict that names them."""

    def __init__(self, *modules: Module | Mapping[str, Module]) -> None:
        if len(modules) == 1 and isinstance(modules[0], Mapping):
            for name, module in modules[0].items():
                self.add_module(name, module)
        else:
            self.extend(modules)

    def forward(self, input: Any) -> Any:
        first = vars(self).get("0")
        if type(first) is Conv2d and isinstance(input, RealTensor) and input.ndim == 4:
            return by_parts(self, self._in_turn, input, image_bytes(first, input))
        return self._in_turn(input)

    def _in_turn(self, input: Any) -> Any:
        for module in self:
            input = module(input)
        return input

    def _part(self, named: dict[str, Any]) -> Sequential:
        return Sequential(named)


class ModuleDict(_Container):
    """Modules under names of your choice."""

    def __init__(self, modules: Any = None) -> None:
        self.update(modules or {})

    def update(self, modules: Any) -> None:
        for name, module in dict(modules).items():
            self[name] = module

    def __getitem__(self, name: str) -> Any:
        return self._items()[name]

    def __setitem__(self, name: str, module: Any) -> None:
        if hasattr(type(self), name):
            raise KeyError(f"{name!r} is the name of a method. Choose another.")
        self._put(name, module)

    def __delitem__(self, name: str) -> None:
        delattr(self, name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._items())

    def keys(self) -> Iterable[str]:
        return self._items().keys()

    def values(self) -> Iterable[Any]:
        return self._items().values()

    def items(self) -> Iterable[tuple[str, Any]]:
        return self._items().items()


class ParameterList(ModuleList):
    """A list whose tensors count as parameters of their owner."""

    _kind = Parameter


class ParameterDict(ModuleDict):
    """Parameters under names of your choice. As in PyTorch, a plain dict is taken in key order."""

    _kind = Parameter

    def update(self, modules: Any) -> None:
        super().update(sorted(modules.items()) if type(modules) is dict else modules)
