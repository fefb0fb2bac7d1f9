"""A record as terminal text: each key, its value and its gloss."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from compmath.lab.layout import Layout
from compmath.lab.types import Role
from compmath.render.tables import matrix, table
from compmath.render.values import KEY, inline, padded
from compmath.streams import literal

ALIGNED = 40  # glosses line up after the keys and values that end before this column
MAX_ROWS = 16
MAX_BLOCKS = 3
MAX_TEXT = 2000


class Fields(NamedTuple):
    """The fields of a record. Those in `marked` stand out."""

    values: dict[str, Any]
    layout: Layout
    marked: frozenset[str] = frozenset()
    brief: bool = False
    """Keep every list to one line."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text("\n").join(self.lines(console, options.max_width))

    def lines(self, console: Console, width: int) -> Iterator[Text]:
        layouts = {key: self.layout.child(key) for key in self.values}
        keys = [key for key in self.values if layouts[key].role is not Role.PLOTTED]
        key_width = 2 + max((cell_len(literal(key)) for key in keys), default=0)
        lines = {k: self._one_line(self.values[k], layouts[k], width - key_width) for k in keys}
        for turn, (is_block, group) in enumerate(groupby(keys, lambda key: lines[key] is None)):
            run = list(group)
            key_width = 2 + max(cell_len(literal(key)) for key in run)
            widths = [line.cell_len for key in run if (line := lines[key]) is not None]
            value_width = max((w for w in widths if key_width + w <= ALIGNED), default=0)
            for place, key in enumerate(run):
                if (is_block and place) or (turn and not place):
                    yield Text()
                head = Text.assemble((literal(key), f"bold {KEY}" if key in self.marked else KEY))
                if (line := lines[key]) is not None:
                    head = padded(padded(head, key_width) + line, key_width + value_width)
                gloss = str(layouts[key].gloss) if self.layout.kind == "record" else ""
                yield from glossed(head, gloss, console, width, hang=min(key_width, 28))
                if is_block:
                    yield from _indented(
                        self._block(self.values[key], layouts[key], console, width - 2)
                    )

    def _one_line(self, value: Any, layout: Layout, room: int) -> Text | None:
        if isinstance(value, dict) or layout.role is Role.SHADED:
            return None
        if isinstance(value, list) and value and not layout.child().is_scalar and not self.brief:
            return None
        text = inline(value, layout, 2 * room)
        return text if text.cell_len <= room and "\\n" not in text.plain else None

    def _block(self, value: Any, layout: Layout, console: Console, width: int) -> Iterator[Text]:
        if isinstance(value, str):
            paragraphs = value[:MAX_TEXT].split("\n")
            text = "\n".join(map(literal, paragraphs)) + "…" * (len(value) > MAX_TEXT)
            yield from Text(text).wrap(console, width)
        elif isinstance(value, dict):
            plain = all(layout.child(k).is_scalar and not layout.child(k).gloss for k in value)
            if plain and (row := inline(value, layout, 10 * width)).cell_len <= width:
                yield row
            else:
                yield from Fields(value, layout).lines(console, width)
        elif layout.is_scalar or layout.child().is_scalar or self.brief:
            lines = 1 if self.brief else 4 if layout.items and layout.child().kind == "text" else 2
            yield from inline(value, layout, lines * width - 10 * (lines - 1)).wrap(console, width)
        elif layout.child().kind == "record":
            yield from table(value, layout.child(), console, width, MAX_ROWS)
        elif layout.child().kind == "list" and layout.child().child().is_scalar:
            yield from matrix(value, layout, width)
        else:
            blocks = {f"[{index}]": item for index, item in enumerate(value[:MAX_BLOCKS])}
            yield from Fields(blocks, Layout("map", items=layout.child())).lines(console, width)
            if len(value) > MAX_BLOCKS:
                yield Text(f"⋮ ({len(value)})", "dim")


def glossed(head: Text, gloss: str, console: Console, width: int, hang: int = 4) -> Iterator[Text]:
    """`head` with its dim gloss to the right, or below when there is too little room."""
    indent = head.cell_len + 2
    if gloss and width - indent < min(len(gloss), 30):
        yield from glossed(head, "", console, width)
        head, indent = Text(), hang
    lines = list(Text(gloss, "dim").wrap(console, max(10, width - indent))) if gloss else [Text()]
    for index, line in enumerate(lines):
        joined = padded(Text() if index else head, indent) + line
        joined.rstrip()
        yield joined


def _indented(lines: Iterator[Text]) -> Iterator[Text]:
    for line in lines:
        line = Text("  ") + line
        line.rstrip()
        yield line
