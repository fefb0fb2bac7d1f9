"""How outputs are written as JSON and read back."""

import json
import math
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # it needs pydantic, and a notebook carries this file where there may be none
    from compmath.lab.layout import Layout

NON_FINITE = ("Infinity", "-Infinity", "NaN")


def rounded(value: Any) -> Any:
    """`value` with floats at 6 decimals, or 6 significant digits where that keeps more."""
    if isinstance(value, float):
        if not math.isfinite(value):
            return json.dumps(value)
        return (round(value, 6) if abs(value) >= 0.1 else float(f"{value:.6g}")) + 0.0  # no -0.0
    if isinstance(value, list):
        return [rounded(item) for item in value]
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    return value if value is None or isinstance(value, int | str) else str(value)


def revived(value: Any, layout: "Layout") -> Any:
    """`value` with the strings that stand for non-finite floats turned back into floats."""
    if layout.kind == "float" and value in NON_FINITE:
        return float(value)
    if layout.kind == "list" and isinstance(value, list):
        return [revived(item, layout.child()) for item in value]
    if layout.kind in ("map", "record") and isinstance(value, dict):
        return {
            key: revived(item, layout.child(key)) if layout.items or key in layout.fields else item
            for key, item in value.items()
        }
    return value


def dumps(value: Any, *, ascii_only: bool = False) -> str:
    """Indented JSON that keeps each vector and table row on one line, so that diffs read well."""
    line = json.JSONEncoder(ensure_ascii=ascii_only, check_circular=False).encode

    def written(value: Any, indent: str) -> str:
        is_dict = isinstance(value, dict)
        items = value.values() if is_dict else value if isinstance(value, list) else ()
        if (indent or not is_dict) and {dict, list}.isdisjoint(map(type, items)):
            return line(value)
        inner = indent + "  "
        lines = [written(item, inner) for item in items]
        if is_dict:
            lines = [f"{line(key)}: {text}" for key, text in zip(value, lines, strict=True)]
        opening, closing = "{}" if is_dict else "[]"
        return f"{opening}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{closing}"

    return written(value, "")
