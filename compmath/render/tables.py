"""Lists of records, and matrices, as aligned columns of terminal text."""

from collections.abc import Iterator, Sequence
from textwrap import wrap
from typing import Any

from rich.console import Console
from rich.text import Text

from compmath import language
from compmath.lab.layout import Layout
from compmath.lab.types import Role
from compmath.render.palette import shade
from compmath.render.values import KEY, inline, padded, scalar

MAX_MATRIX_ROWS = 10
MAX_CELL = 48
ROWS = language.Text("{} filas", "{} rows")


def table(
    rows: Sequence[dict[str, Any]],
    layout: Layout,
    console: Console,
    width: int,
    max_rows: int,
    *,
    keys: bool = False,
) -> Iterator[Text]:
    """Records as aligned columns. Those that do not fit continue below, after the first one.

    A gloss from `text.toml` heads its column, over the dim key. With `keys`, and for a docstring,
    the key is the heading and the gloss is a note.
    """
    fields = {key: f for key, f in layout.fields.items() if f.role is not Role.PLOTTED}
    headed = {k for k, f in fields.items() if isinstance(f.gloss, language.Text) and not keys}
    kept = _elided(len(rows), max_rows)
    cells = {
        key: [None if i is None else inline(rows[i][key], field, MAX_CELL) for i in kept]
        for key, field in fields.items()
    }
    heads = _heads({k: str(f.gloss) if k in headed else k for k, f in fields.items()}, cells)
    columns = [
        _column(heads[key], cells[key], numeric=field.kind in ("float", "int"))
        for key, field in fields.items()
    ]
    bands = [columns[:1]]
    for column in columns[1:]:
        if sum(c[0].cell_len + 2 for c in [*bands[-1], column]) - 2 > width and len(bands[-1]) > 1:
            bands.append(columns[:1])
        bands[-1].append(column)
    for place, band in enumerate(bands):
        yield from [Text()] * bool(place)
        yield from (line for line in _joined(band) if line)
    noted = {key: str(f.gloss) for key, f in fields.items() if f.gloss and key not in headed}
    notes = [f"{key}: {gloss.rstrip('.')}" for key, gloss in noted.items()]
    notes += [str(ROWS.format(len(rows)))] * (None in kept)
    if notes:
        yield from Text(" · ".join(notes), "dim").wrap(console, width)


def _heads(names: dict[str, str], cells: dict[str, list[Text | None]]) -> dict[str, list[Text]]:
    """Each column's name, wrapped to about its width, and under it the key if that differs."""
    heads = {}
    for key, name in names.items():
        room = max(len(key), len(name) // 2, 10, *(cell.cell_len for cell in cells[key] if cell))
        heads[key] = [Text(line, "bold") for line in wrap(name, room, break_long_words=False)]
    height = max(map(len, heads.values()), default=0)
    differ = {k for k, name in names.items() if language.fold(name) != k.lower().replace("_", " ")}
    differ -= {key for key, name in names.items() if key == name}
    return {
        key: [Text()] * (height - len(lines))
        + lines
        + [Text(key if key in differ else "", "dim")] * bool(differ)
        for key, lines in heads.items()
    }


def matrix(rows: list[list[Any]], layout: Layout, width: int) -> Iterator[Text]:
    item, length = layout.child().child(), max(map(len, rows))
    kept = _elided(len(rows), MAX_MATRIX_ROWS)
    if any(len(row) != length for row in rows) or not length:
        for i in kept:
            yield Text("⋮", "dim") if i is None else inline(rows[i], layout.child(), width)
        return
    top = max((v for row in rows for v in row if isinstance(v, float)), default=0)

    def column(j: int | None) -> list[Text]:
        if j is None:
            return [Text("…", "dim") for _ in kept]
        cells = [None if i is None else scalar(rows[i][j], item) for i in kept]
        cells = _column([], cells, numeric=item.kind in ("float", "int"))
        for place, i in enumerate(kept if layout.role is Role.SHADED else ()):
            value = 0.0 if i is None else rows[i][j]
            level = value / top if top > 0 and isinstance(value, float) else 0
            cells[place] = Text.assemble((shade(level) * 2, KEY), " ", cells[place])
        return cells

    for count in range(min(length, width // 3), 0, -1):
        columns = [column(j) for j in _elided(length, max(count, 3))]
        if sum(c[0].cell_len + 2 for c in columns) - 2 <= width or count <= 3:
            yield from _joined(columns)
            if count < length or None in kept:
                yield Text(f"{len(rows)} × {length}", "dim")
            return


def _elided(size: int, most: int) -> Sequence[int | None]:
    """The indices to show, with None where the middle is left out."""
    if size <= most:
        return range(size)
    tail = max(1, most // 4)
    return [*range(max(1, most * 3 // 4 - tail)), None, *range(size - tail, size)]


def _column(heads: list[Text], cells: list[Text | None], *, numeric: bool) -> list[Text]:
    """The head and cells at one width; numbers line up on their decimal points."""
    texts = [Text("⋮", "dim") if cell is None else cell for cell in cells]
    if numeric:
        whole = [len(text.plain.replace("e", ".").partition(".")[0]) for text in texts]
        texts = [Text(" " * (max(whole) - n)) + t for n, t in zip(whole, texts, strict=True)]
    body = max((text.cell_len for text in texts), default=0)
    width = max([body, *(head.cell_len for head in heads)])
    lead = Text(" " * (width - body) * numeric)
    heads = [Text(" " * (width - head.cell_len) * numeric) + head for head in heads]
    return [padded(text, width) for text in [*heads, *(lead + text for text in texts)]]


def _joined(columns: Sequence[list[Text]]) -> Iterator[Text]:
    for cells in zip(*columns, strict=True):
        line = Text("  ").join(cells)
        line.rstrip()
        yield line
