"""Finding a table's column names: under its title, or among those that the user gave."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress, pairwise
from pathlib import Path
from typing import NamedTuple

from compmath.data.readers.cells import Block
from compmath.errors import InputError
from compmath.language import Text, fold, noted
from compmath.written.cells import cell_kind

MAX_COLUMNS = 2_000

_TITLE = Text(
    "Se omiten {} fila(s) anteriores a la línea {}, por ser un título: '{}'.",
    "Left out {} row(s) above line {} as a title: '{}'.",
)
_REPLACED = Text(
    "La línea {} es un encabezado, y --columns lo sustituye.",
    "Line {} is a header, which --columns replaces.",
)
_TOO_WIDE = Text(
    "{} supera el límite de {} columnas.", "{} has more than the limit of {:,} columns."
)
_MISCOUNTED = Text(
    "{}, línea {} tiene {} celdas, pero --columns da {} nombres.",
    "{}, line {} has {} cells, but --columns gives {} names.",
)
_NO_HEADER = Text(
    "{}, línea {}: '{}' es un valor, no el nombre de una columna. Empieza la tabla con una fila "
    'de {} nombres, o dalos con --columns "NOMBRE,NOMBRE,…".',
    "{}, line {}: '{}' is a value, not a column name. Start the table with a row of {} names, or "
    'give them with --columns "NAME,NAME,…".',
)
_SAME_NAME = Text(
    "{}, línea {}: hay {} columnas que se llaman '{}'. Dale a cada una su nombre.",
    "{}, line {}: {} columns are named '{}'. Give each its own.",
)


class Header(NamedTuple):
    cells: list[str]
    """As the file has them; all "" if it has no header."""
    line: int
    names: list[str]
    unnamed: list[str]
    """The names that were made up, such as "column 3"."""
    given_names: tuple[str, ...]
    has_values: list[bool]
    """For each column, whether it is mostly numbers or dates."""
    rows: int
    """How many rows come before the data."""


def first_after_title(block: Block) -> int:
    """The index of the first row that is not a title or a note above the table."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in block.rows[:200]]
    usual, start = sorted(filled)[len(filled) * 3 // 4], 0
    for i, row in enumerate(block.rows[: min(20, len(filled) - 1)]):
        unnamed_index = not row[0] and bool(row[-1])
        is_label = row[0].rstrip().endswith(":") and filled[i] == 2 < usual
        if filled[i] + unnamed_index >= usual:
            break
        set_off = block.lines[i + 1] > block.lines[i] + 1 and 2 * filled[i] <= usual + 1
        is_full = filled[i + 1] >= usual and not any(map(_is_value, block.rows[i + 1]))
        over_names = is_full and 2 * filled[i] <= usual  # headings of groups of columns
        if set_off or over_names or (i == start and (filled[i] == 1 or is_label)):
            start = i + 1
    return start


def read_header(
    path: Path, first: Block, given: Sequence[Sequence[str]], wanted: set[str], notes: list[str]
) -> Header:
    """The row that has the folded names `wanted`; else, the one of `given` that fits the file."""
    sample = [[" ".join(cell.split()) for cell in row] for row in first.rows[:200]]
    start = first_after_title(first)
    order = [start, *range(min(20, len(sample)))] if wanted else []
    named = next((i for i in order if wanted <= set(map(fold, sample[i]))), None)
    start = start if named is None else named
    cells, line, width = sample[start], first.lines[start], len(sample[start])
    if start:
        notes.append(noted(_TITLE.format(start, line, " ".join(sample[0]).strip()[:60])))
    if width > MAX_COLUMNS:
        raise InputError(_TOO_WIDE.format(path, MAX_COLUMNS))
    below = [[row[j] for row in sample[start + 1 :] if j < len(row)] for j in range(width)]
    kinds = [Counter(map(cell_kind, column[:40])) for column in below]
    has_values = [k["number"] + k["date"] >= max(k["text"], 1) for k in kinds]

    # A word above numbers, or the same row again where two files were joined, is a header.
    above = [c for c, k in zip(cells, kinds, strict=True) if k["number"] > 5 * k["text"]]
    joined = cells in sample[start + 1 :] and not any(map(_is_value, cells))
    is_header = joined or "text" in map(cell_kind, above)

    used = max(j + 1 for row in sample[start:] for j, cell in enumerate(row) if cell)
    fitting = min(given, key=lambda names: (len(names) < used, len(names)), default=())
    chosen = list(fitting) if named is None else []
    if chosen:
        if not used <= len(chosen) <= width:
            raise InputError(_MISCOUNTED.format(path, line, used, len(chosen)))
        if is_header or fold(str(chosen)) == fold(str(cells[: len(chosen)])):
            notes.append(noted(_REPLACED.format(line)))
        else:
            start, cells = start - 1, [""] * width
    elif named is None and not is_header and (value := _value_in(cells, below, has_values)):
        raise InputError(_NO_HEADER.format(path, line, value[:60], used))

    written = (chosen or cells) + [""] * width
    names = [written[j] or f"column {j + 1}" for j in range(width)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(_SAME_NAME.format(path, line, count, name))
    unnamed = [names[j] for j in range(width) if not written[j]]
    return Header(cells, line, names, unnamed, tuple(chosen), has_values, start + 1)


def _is_value(cell: str) -> bool:
    return cell_kind(cell) in ("number", "date")


def _value_in(cells: list[str], columns: list[list[str]], has_values: list[bool]) -> str | None:
    """A cell which shows that the first row is data. Years, or 0, 1, 2…, can be names."""
    below = dict(zip(cells, columns, strict=True))
    values = [name for name in compress(cells, has_values) if _is_value(name)]
    again = [name for name, column in below.items() if name and name in column]
    numbers = [int(name) for name in values if re.fullmatch(r"\d{1,9}", name)]
    under = " ".join("".join(below[name][:1]) for name in values)
    steps = {b - a for a, b in pairwise(numbers)}
    years = all(1900 <= n <= 2100 for n in numbers) and not re.search(r"\b(19|20)\d\d\b", under)
    counted = len(steps) == 1 and min(steps) > 0 and (numbers[4:] or re.search("[.,]", under))
    if len(numbers) == len(values) < len(below) and (counted or (years and len(again) < 2)):
        return None
    return next(iter(values + again), None)
