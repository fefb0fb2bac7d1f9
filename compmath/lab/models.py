"""The base models of a lab's parameters and output, and ready-made bounded parameter types."""

import ast
import linecache
import reprlib
import sys
from functools import cache
from itertools import pairwise
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo, model_validator

from compmath.errors import InputError, LabError
from compmath.lab.encoding import revived
from compmath.lab.layout import layout_of
from compmath.lab.texts import Texts
from compmath.language import Text

_PAST_LIMIT = Text(
    "{} vale {:_.0f}, y el límite es {:_}. Usa tamaños menores.",
    "{} is {:_.0f}, past the limit of {:_}. Use smaller sizes.",
)
_RAGGED = Text(
    "todas las filas deben medir lo mismo, pero las hay de {}",
    "every row needs the same length, but there are rows of {}",
)


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)

    __glosses__: ClassVar[dict[str, Text]] = {}
    __labels__: ClassVar[dict[str, Text]] = {}

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        """Describe each field by its entry in `text.toml`, or else by the string under it.

        pydantic's `use_attribute_docstrings` reads those too, but takes a tenth of a short run.
        """
        file = getattr(sys.modules.get(cls.__module__), "__file__", None)
        if not file or not cls.model_fields:
            return
        texts = Texts(file)
        written = texts.table("glosses", cls.__name__)
        if unknown := written.keys() - cls.model_fields.keys():
            raise LabError(f"{texts.path}: {cls.__name__} has no field {', '.join(unknown)}")
        cls.__glosses__ = cls.__glosses__ | written
        cls.__labels__ = cls.__labels__ | texts.table("values")
        for name, field in cls.model_fields.items():
            if name not in written and (own := _docstrings(file).get((cls.__name__, name))):
                field.description = own
                cls.__glosses__.pop(name, None)
            elif name in cls.__glosses__:
                field.description = cls.__glosses__[name].en


@cache
def _docstrings(file: str) -> dict[tuple[str, str], str]:
    """(class, field) -> the string written under that field."""
    found = {}
    module = ast.parse("".join(linecache.getlines(file)))
    for node in (node for node in module.body if isinstance(node, ast.ClassDef)):
        for pair in pairwise(node.body):
            match pair:
                case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    found[node.name, name] = " ".join(text.split())
    return found


class Params(_Strict):
    """A lab's inputs. Each has a default, a bound and a docstring."""

    model_config = ConfigDict(allow_inf_nan=False, validate_default=True)

    def constraints(self) -> None:
        """Override with the `require` and `limit` rules that tie several parameters together."""

    def model_post_init(self, context: Any, /) -> None:
        self.constraints()


class Record(_Strict):
    """A group of results inside an output. A list of records prints as a table."""

    model_config = ConfigDict(ser_json_inf_nan="strings")

    @model_validator(mode="before")
    @classmethod
    def _plain_values(cls, data: Any, info: ValidationInfo) -> Any:
        if info.mode == "json":
            return revived(data, layout_of(cls))
        if isinstance(data, dict):
            return {k: v.item() if isinstance(v, np.generic) else v for k, v in data.items()}
        return data


class Output(Record):
    """Everything a lab computes, with at least one `Check`."""

    __slots__ = ("_html",)  # `compmath.run` puts here the function that draws it in a notebook

    def _repr_html_(self) -> str | None:
        draw = getattr(self, "_html", None)
        return draw and draw()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """IPython's plain text, which a notebook saves beside the HTML. Long lists are cut."""
        brief = reprlib.Repr()
        brief.maxlist = brief.maxdict = 20
        brief.maxstring = brief.maxother = 2000
        fields = ", ".join(f"{name}={brief.repr(value)}" for name, value in self)
        printer.text(f"{type(self).__name__}({fields})")


def require(condition: object, message: str | Text) -> None:
    """Refuse the input unless `condition` holds. `message` names the cause and the fix."""
    if not condition:
        raise InputError(message)


def limit(what: str | Text, size: float, most: int) -> None:
    """Refuse a product of sizes, such as "capas × ancho²", past `most`."""
    require(size <= most, _PAST_LIMIT.format(what, size, most))


def _rectangular(rows: list[list[float]]) -> list[list[float]]:
    lengths = sorted({len(row) for row in rows})
    require(len(lengths) == 1, _RAGGED.format(lengths))
    return rows


Number = Annotated[float, Field(ge=-1e6, le=1e6)]
Vector = Annotated[list[Number], Field(min_length=1, max_length=1024)]
Matrix = Annotated[list[Vector], Field(min_length=1, max_length=1024), AfterValidator(_rectangular)]
Seed = Annotated[int, Field(ge=0, le=2**31 - 1)]
