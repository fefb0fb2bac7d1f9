"""Any value as one line of terminal text, chosen from its type alone."""

from typing import Any

from rich.text import Text

from compmath.lab.layout import Layout, entries
from compmath.lab.types import Role
from compmath.render.palette import BOOLEANS
from compmath.streams import literal

KEY = "cyan"


def scalar(value: Any, layout: Layout) -> Text:
    if value is None:
        return Text("—", "dim")
    if layout.role is Role.CHECK:
        return Text("✓", "green") if value else Text("✗", "bold red")
    if isinstance(value, bool):
        return Text(str(BOOLEANS[value]))
    if isinstance(value, float):
        large = abs(value) >= 1e9
        return Text(f"{value:.6g}" if large else repr(value).removesuffix(".0"))
    text = literal(str(value))
    return Text(f'"{text}"' if text != text.strip() or not text else text)


def inline(value: Any, layout: Layout, width: int) -> Text:
    """`value` on one line of about `width` cells; a long list loses its middle."""
    if isinstance(value, dict):
        pairs = (
            Text.assemble((f"{literal(key)} = ", "dim"), inline(item, layout.child(key), width))
            for key, item in entries(value)
            if layout.child(key).role is not Role.PLOTTED
        )
        return Text("   ").join(pairs)
    if not isinstance(value, list):
        text = scalar(value, layout)
        text.truncate(max(width, 20), overflow="ellipsis")
        return text
    ends = value if len(value) <= width else value[: width - 1] + value[-1:]
    items = [inline(item, layout.child(), width - 2) for item in ends]
    tail = Text()
    if sum(item.cell_len + 2 for item in items) > width and len(items) > 2:
        tail, last = Text(f" ({len(value)})", "dim"), items.pop()
        used = last.cell_len + len(tail) + 5
        kept = [item for item in items if (used := used + item.cell_len + 2) <= width]
        items = [*(kept or items[:1]), Text("…", "dim"), last]
    return Text.assemble("[", Text(", ").join(items), "]", tail)


def padded(text: Text, width: int) -> Text:
    return Text.assemble(text, " " * (width - text.cell_len))
