"""A model's types as a plain tree, which drives parsing, printing and golden comparison."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from compmath.lab.texts import translated
from compmath.lab.types import Below, Label, Role, Verbatim
from compmath.language import Text

Kind = Literal["float", "int", "bool", "text", "list", "map", "record"]
SCALARS: dict[Any, Kind] = {float: "float", int: "int", bool: "bool", str: "text", Path: "text"}


@dataclass(frozen=True)
class Layout:
    kind: Kind
    gloss: Text | str = ""
    role: Role | None = None
    bound: float | None = None
    """Set for a rounding residual."""
    optional: bool = False
    choices: tuple[Any, ...] = ()
    fields: dict[str, "Layout"] = field(default_factory=dict)
    """The fields of a record."""
    items: "Layout | None" = None
    """The items of a list, or the values of a map."""
    labels: Mapping[str, Text] = field(default_factory=dict)
    """How to show each `Label` inside a record."""

    def child(self, key: str | int = 0) -> "Layout":
        """The layout of `value[key]`."""
        return self.items or self.fields[str(key)]

    @property
    def is_scalar(self) -> bool:
        return self.kind in SCALARS.values()

    @property
    def depth(self) -> int:
        """How many lists are nested here."""
        return 1 + self.child().depth if self.kind == "list" else 0

    def leaves(self, value: Any, path: str = "") -> Iterator[tuple[str, Any, "Layout"]]:
        """Every scalar inside `value`, with its path and its layout."""
        if self.is_scalar or value is None:
            yield path, value, self
            return
        for key, item in entries(value):
            yield from self.child(key).leaves(item, join(path, key))

    def shown(self, value: Any, labels: Mapping[str, Text] | None = None) -> Any:
        """`value` with each `Label` in the language being spoken."""
        labels = {**self.labels, **(labels or {})}
        if value is None or not self.holds(Role.LABEL):
            return value
        if self.is_scalar:
            return "\n".join(translated(line, labels) for line in str(value).split("\n"))
        if isinstance(value, list):
            return [self.child().shown(item, labels) for item in value]
        return {
            translated(key, labels if self.role is Role.LABEL else {}): self.child(key).shown(
                item, labels
            )
            for key, item in value.items()
        }

    def holds(self, role: Role) -> bool:
        """Whether `role` appears here or anywhere inside."""
        inside = [self.items] if self.items else self.fields.values()
        return self.role is role or any(layout.holds(role) for layout in inside)


def entries(value: Any) -> Iterable[tuple[Any, Any]]:
    """The (key, item) pairs of a dict or the (index, item) pairs of a list."""
    return value.items() if isinstance(value, dict) else enumerate(value)


def join(path: str, key: str | int) -> str:
    """Extend a path such as `estados[2].h`."""
    return f"{path}[{key}]" if isinstance(key, int) else f"{path}.{key}".removeprefix(".")


@cache
def layout_of(model: type[BaseModel]) -> Layout:
    fields, glosses = {}, getattr(model, "__glosses__", {})
    for name, info in model.model_fields.items():
        try:
            layout = _marked(_describe(info.annotation), info.metadata)
        except TypeError as error:
            raise TypeError(f"{model.__name__}.{name}: {error}") from None
        fields[name] = replace(layout, gloss=glosses.get(name) or info.description or "")
    return Layout("record", fields=fields, labels=getattr(model, "__labels__", {}))


def _marked(layout: Layout, marks: Iterable[Any]) -> Layout:
    for mark in marks:
        if isinstance(mark, Role):
            layout = replace(layout, role=mark)
        elif isinstance(mark, Below):
            layout = replace(layout, bound=mark.bound)
    return layout


def _describe(annotation: Any) -> Layout:
    origin, args = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _marked(_describe(args[0]), args[1:])
    if origin in (Union, UnionType) and len(args) == 2 and args[1] is NoneType:
        return replace(_describe(args[0]), optional=True)
    if origin is Literal:
        kind = Label if isinstance(args[0], str) else type(args[0])
        return replace(_describe(kind), choices=args)
    if origin is list:
        return Layout("list", items=_describe(args[0]))
    if origin is dict and args[0] in (str, Label, Verbatim):
        return Layout("map", role=_describe(args[0]).role, items=_describe(args[1]))
    if annotation in SCALARS:
        return Layout(SCALARS[annotation])
    if origin is None and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return layout_of(annotation)
    raise TypeError(
        f"{annotation} is not allowed; use float, int, bool, str, Path, a Literal, a Record, "
        "or list[T], dict[str, T] or T | None of those"
    )
