"""From `--set` and `--params` to a lab's validated parameters."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import ValidationError

from compmath.errors import InputError, nearest, why
from compmath.files import read_text
from compmath.lab.layout import Layout, join, layout_of
from compmath.lab.models import Params
from compmath.lab.types import Role
from compmath.language import Text, fold

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

P = TypeVar("P", bound=Params)

MAX_PARAMS_BYTES = 50_000_000


def gather(assignments: Sequence[str], file: Path | None) -> dict[str, Any]:
    """The values in a params file, followed by those of each KEY=VALUE, still as typed."""
    typed = _once(split_assignment(assignment) for assignment in assignments)
    from_file = _read_file(file) if file else {}
    replaced = {fold(key) if len(key) > 1 else key for key in typed}  # q and Q may both exist
    kept = {k: v for k, v in from_file.items() if (fold(k) if len(k) > 1 else k) not in replaced}
    return kept | typed


def split_assignment(assignment: str) -> tuple[str, str]:
    key, equals, value = assignment.partition("=")
    if not equals or not key.strip():
        raise InputError(
            Text(
                f"'{assignment}' no es CLAVE=VALOR. Escríbelo como semilla=3.",
                f"'{assignment}' is not KEY=VALUE. Write it like semilla=3.",
            )
        )
    return key.strip(), value


def find_key(key: str, model: type[Params]) -> str | None:
    """The parameter that `key` names, forgiving case and accents where only one can be meant."""
    if key in model.model_fields:
        return key
    matches = [name for name in model.model_fields if fold(name) == fold(key).replace("-", "_")]
    return matches[0] if len(matches) == 1 else None


def require_key(key: str, model: type[Params]) -> str:
    if (name := find_key(key, model)) is None:
        raise unknown_key(key, model.model_fields)
    return name


def unknown_key(key: str, names: Iterable[str]) -> InputError:
    names = list(dict.fromkeys(names))
    listing = (
        Text(
            f" Los parámetros son: {', '.join(names)}.", f" The parameters are: {', '.join(names)}."
        )
        if len(names) <= 25
        else ""
    )
    return InputError(
        Text(
            f"No existe el parámetro '{key}'.{nearest(key, names)}{listing}",
            f"There is no parameter '{key}'.{nearest(key, names)}{listing}",
        )
    )


def validate(model: type[P], given: Mapping[str, Any]) -> P:
    """The parameters, from values that are either typed text or already numbers and lists."""
    named = _once((require_key(key, model), value) for key, value in given.items())
    layout = layout_of(model)
    values = {name: _read_value(name, value, layout.child(name)) for name, value in named.items()}
    try:
        # Strict JSON mode takes text for a path and 1 for 1.0, but never "1" or true for 1.
        return model.model_validate_json(json.dumps(values, default=_plain))
    except ValidationError as error:
        raise InputError(_explain(error.errors()[0])) from None
    except RecursionError:
        raise InputError(
            Text(
                "Un valor tiene demasiados niveles de anidamiento.", "A value is nested too deeply."
            )
        ) from None


def _read_value(name: str, value: Any, layout: Layout) -> Any:
    if layout.role is Role.SINGLE and _nesting(value) < layout.depth:
        value = [value.rstrip("; ") if isinstance(value, str) else value]
    if layout.kind == "list" and isinstance(value, list):
        inner = layout.child()
        if inner.kind == "float" and str not in map(type, value):
            return value
        return [_read_value(name, item, inner) for item in value]
    if layout.kind == "int" and isinstance(value, float) and value.is_integer():
        return int(value)
    if not isinstance(value, str):
        return value
    from compmath.lab.values import parse

    try:
        value.encode()
        return parse(value, layout)
    except UnicodeEncodeError:
        raise InputError(
            Text(
                f"{name}: el valor no es texto Unicode válido.",
                f"{name}: the value is not valid Unicode text.",
            )
        ) from None
    except InputError as error:
        raise InputError(f"{name}: {error}.") from None


def _nesting(value: Any) -> int:
    """How many lists open at the start of `value`, as typed or as Python gives it."""
    if isinstance(value, str):
        return sum(map(value.removesuffix(value.lstrip("[( ")).count, "[("))
    if isinstance(value, list | tuple):
        return 1 + max(map(_nesting, value[:1]), default=0)
    return getattr(value, "ndim", 0)


def _plain(value: Any) -> Any:
    """Arrays, ranges and paths, which Python callers may pass, as JSON values."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if isinstance(value, range) else str(value)


def _explain(error: "ErrorDetails") -> str:
    path = reduce(join, error["loc"], "")
    if error["type"] == "value_error":
        reason = str(error.get("ctx", {})["error"])
    else:
        from compmath.lab.complaints import complaint

        reason = str(complaint(error))
        if not isinstance(error["input"], list | dict):
            reason += str(Text(" (recibió {!r:.60})", " (got {!r:.60})").format(error["input"]))
    return f"{path}: {reason[0].lower()}{reason[1:].rstrip('.')}." if path else reason


def _once(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    values = {}
    for key, value in pairs:
        if key in values:
            raise InputError(
                Text(f"'{key}' aparece dos veces. Deja una.", f"'{key}' is given twice. Keep one.")
            )
        values[key] = value
    return values


def _read_file(path: Path) -> dict[str, Any]:
    import tomllib

    text = read_text(path, MAX_PARAMS_BYTES)
    is_json = path.suffix.lower() == ".json" or text.lstrip().startswith("{")
    try:
        values = json.loads(text, object_pairs_hook=_once) if is_json else tomllib.loads(text)
    except RecursionError:
        raise InputError(
            Text(
                f"{path} tiene demasiados niveles de anidamiento.", f"{path} is nested too deeply."
            )
        ) from None
    except ValueError as error:
        raise InputError(
            Text(
                f"{path} no es {'JSON' if is_json else 'TOML'} válido: {why(error)}. Los textos, "
                'y los números con coma decimal, van entre comillas dobles: "0,9".',
                f"{path} is not valid {'JSON' if is_json else 'TOML'}: {why(error)}. Text, and "
                'numbers with a decimal comma, go in double quotes: "0,9".',
            )
        ) from None
    if not isinstance(values, dict) or not text.strip():
        raise InputError(
            Text(
                f'{path} debe contener nombres y valores, como {{"semilla": 3}}.',
                f'{path} must hold names and values, such as {{"semilla": 3}}.',
            )
        )
    return values
