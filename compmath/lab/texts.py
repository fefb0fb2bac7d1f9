"""A class's wording, kept apart from its code in `text.toml`.

An entry is a pair, `["español", "English"]`, or one string when it is notation and reads the same
in both. docs/writing-a-class.md lists the tables.
"""

import re
import tomllib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from compmath.errors import LabError
from compmath.language import Text

_PLACE = re.compile(r"(?<![_^])\{(\w+)(?::([^{}]*))?\}")  # h_{t} and e^{x} are notation


class Texts:
    """The wording of a module: `T = Texts(__file__)`, and then `T("title", n=3)`.

    It is in `text.toml` beside the module, or in a TOML file with the module's own name.
    """

    def __init__(self, module_file: str | Path) -> None:
        own = Path(module_file).with_suffix(".toml")
        self.path = own if own.is_file() else own.with_name("text.toml")
        self.tables = read_tables(self.path)

    def __call__(self, key: str, /, **values: object) -> str:
        """An entry of [labels] in the language being spoken, with its `{places}` filled."""
        return filled(str(self.text("labels", key)), values)

    def value(self, label: str) -> str:
        """How a `Label` of the output is shown, for use in a figure."""
        return translated(label, self.table("values"))

    def text(self, *keys: str) -> Text:
        return as_text(self.entry(*keys), f"{self.path}: {'.'.join(keys)}")

    def table(self, *keys: str) -> dict[str, Text]:
        """Every entry of a table, which may be absent."""
        return {key: self.text(*keys, key) for key in self.entry(*keys, default={})}

    def entry(self, *keys: str, default: Any = None) -> Any:
        found: Any = self.tables
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        if found is None and default is None:
            raise LabError(f"{self.path} has no entry {'.'.join(keys)}")
        return default if found is None else found


@cache
def read_tables(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.is_file() else {}
    except (OSError, ValueError) as error:
        raise LabError(f"Cannot read {path}: {error}") from None


def as_text(entry: object, where: str) -> Text:
    match entry:
        case str():
            return Text(entry, entry)
        case [str(es), str(en)]:
            return Text(es, en)
    raise LabError(f'{where} must be ["español", "English"], or one string of notation')


def filled(
    template: str, values: Mapping[str, object], write: Callable[[Any, str], str] = format
) -> str:
    """`template` with each `{name}` or `{name:spec}` written. Other braces stay."""
    return _PLACE.sub(
        lambda m: write(values[m[1]], m[2] or "") if m[1] in values else m[0], template
    )


def translated(label: str, table: Mapping[str, Text]) -> str:
    """`label` in the language being spoken. A key such as "capa {n}" matches any "capa …"."""
    if label in table:
        return str(table[label])
    for key, text in table.items():
        if "{" in key and (found := _pattern(key).fullmatch(label)):
            names = re.findall(r"\{(\w+)\}", key)
            return filled(str(text), dict(zip(names, found.groups(), strict=True)))
    return label


@cache
def _pattern(key: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\\\{\w+\\\}", "(.+?)", re.escape(key)))
