"""A table's rows of data, without its units, repeated headers, totals and closing remarks."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from compmath.data.readers.cells import Block, Cells
from compmath.data.readers.header import read_header
from compmath.data.readers.totals import Totals
from compmath.errors import InputError
from compmath.language import Text, fold, noted
from compmath.written.cells import cell_kind

_REMARK = r"(?i)```|\*.+|(fuente|source|not[ae]s?) ?:.+|(gener|export|elabor|actualiz)\w+ .*\d.*"
_NO_VALUE = r"\(.+\)|\[.+\]|[-–—]+"
_UNIT = r"(?![-+−–(\[€$£ .,]*\d).{1,24}"

_EMPTY = Text(
    "{} está vacío. Necesita una fila con los nombres de las columnas, y después los datos.",
    "{} is empty. It needs a row of column names, then data.",
)
_NO_ROWS = Text(
    "{} no tiene filas bajo los nombres de las columnas. Añade los datos.",
    "{} has no rows under its column names. Add the data.",
)
_LONG_ROW = Text(
    "{}, línea {}: {} celdas, pero la línea {} tiene {}. Pon entre comillas dobles los valores "
    "que contengan {!r}, o quita las celdas que sobran.",
    "{}, line {}: {} cells, but line {} has {}. Put any value that contains {!r} in double "
    "quotes, or remove the extra cells.",
)
_SHORT_ROW = Text(
    "Algunas filas, como la línea {}, acaban antes: faltan sus últimas celdas.",
    "Some rows, as line {}, end early: their last cells are missing.",
)
_LEFT_OUT = Text("Se omite la línea {}: {}.", "Left out line {}: it {}.")
_UNITS = Text("da las unidades", "gives units")
_IS_REMARK = Text("es un comentario", "is a remark")
_REPEATS = Text("repite el encabezado", "repeats the header")
_IS_TOTAL = Text("es un total o un promedio", "is a total or an average")

Data = tuple[np.ndarray, list[str]]


class Rows:
    """A table's column `names`, and `blocks` of its data: lines, and NUL-joined columns.

    A row that has the `wanted` names is the header. Otherwise, each of `given` is a way to name the
    columns of a file without one. In rows to predict, `known(name, cell)` says what is data.
    """

    def __init__(
        self,
        path: Path,
        given: Sequence[Sequence[str]] = (),
        wanted: Sequence[str] = (),
        known: Callable[[str, str], bool] | None = None,
    ) -> None:
        cells = Cells(path, wanted[0] if len(wanted) == 1 else None)
        self.path, self.separator, self.notes = path, cells.separator, cells.notes
        self._known, self._met = known, dict[Text, tuple[str, int]]()
        if (first := next(cells.blocks, None)) is None:
            raise InputError(_EMPTY.format(path))
        first = _joined(first, next(cells.blocks, None))
        top = read_header(path, first, given, set(map(fold, wanted)), self.notes)
        self.header, self.header_line, self.has_values = top.cells, top.line, top.has_values
        self.names, self.unnamed, self.given_names = top.names, top.unnamed, top.given_names
        self._totals = Totals(self.has_values, self._is_known)
        data = Block(first.lines[top.rows :], first.rows[top.rows :])
        self.blocks = self._data(data, cells.blocks)

    def _data(self, block: Block, blocks: Iterator[Block]) -> Iterator[Data]:
        if len(block.rows) > 1 and self._is_units([cell.strip() for cell in block.rows[0]]):
            block = self._without(block, {0: _UNITS})
        # The last two blocks go together, so that the last rows are judged beside those above.
        following = next(blocks, None)
        for later in blocks:
            yield from self._columns(block, last=False)
            block, following = following or later, later
        block = _joined(block, following)
        while len(block.rows) > 1 and self._is_remark(block):
            block = self._without(block, {len(block.rows) - 1: _IS_REMARK})
        if not (end := list(self._columns(block, last=True))):
            raise InputError(_NO_ROWS.format(self.path))
        for template, (first, more) in self._met.items():
            several = Text("{} y {} más", "{} and {:,} more").format(first, more)
            self.notes.append(noted(template.format(several if more else first)))
        yield from end

    def _columns(self, block: Block, last: bool) -> Iterator[Data]:
        width = len(self.names)
        if set(map(len, block.rows)) != {width}:
            for line, row in zip(*block, strict=True):
                if "".join(row[width:]).strip():
                    sizes = len(row), self.header_line, width
                    raise InputError(_LONG_ROW.format(self.path, line, *sizes, self.separator))
                if len(row) < width:
                    self._note(_SHORT_ROW, line, row)
                row[:] = row[:width] + [""] * (width - len(row))
        columns = _transposed(block.rows)
        unwanted = dict.fromkeys(self._headers(block.rows, columns), _REPEATS)
        unwanted |= dict.fromkeys(self._totals.find(block.rows, columns, last), _IS_TOTAL)
        if unwanted:
            block = self._without(block, unwanted)
            columns = _transposed(block.rows)
        if columns:
            yield block.lines, columns

    def _note(self, template: Text, line: int, row: list[str]) -> None:
        """One note for each kind of row, with the first and their number."""
        shown = f"{line} ('{', '.join(filter(None, map(str.strip, row)))[:60]}')"
        first, more = self._met.get(template, (shown, -1))
        self._met[template] = first, more + 1

    def _without(self, block: Block, reasons: dict[int, Text]) -> Block:
        for i, why in sorted(reasons.items()):
            self._note(_LEFT_OUT.format("{}", why), block.lines[i], block.rows[i])
        kept = [i for i in range(len(block.rows)) if i not in reasons]
        return Block(block.lines[kept], [block.rows[i] for i in kept])

    def _is_known(self, j: int, cell: str) -> bool:
        return bool(self._known and self._known(self.names[j], cell))

    def _is_units(self, row: list[str]) -> bool:
        """Such as "", "kg", "(m)", "-" above numbers."""
        filled = [(cell, has) for cell, has in zip(row, self.has_values, strict=False) if cell]
        if self._known and not any(has and cell_kind(cell) for cell, has in filled):
            return False  # a row to predict, with its numbers missing
        fit = (re.fullmatch(_UNIT if has else _NO_VALUE, cell) for cell, has in filled)
        return len(row) > 1 and any(has for _, has in filled) and all(fit)

    def _is_remark(self, block: Block) -> bool:
        """A last row with one cell, which cannot be a value of its column or starts as notes do."""
        filled = [(j, cell.strip()) for j, cell in enumerate(block.rows[-1]) if cell.strip()]
        j, cell = filled[0] if filled else (0, "```")
        if len(filled) > 1 or j >= len(self.names) or len(self.names) == 1:
            return len(filled) == 1 and cell == "```"
        if self._is_known(j, cell):
            return False
        apart = len(block.rows[-1]) == 1 and block.lines[-1] > block.lines[-2] + 1
        prose = re.match(r"\D\S* ", cell) and cell_kind(cell) == "text"
        return bool(re.fullmatch(_REMARK, cell) or (prose and (self.has_values[j] or apart)))

    def _headers(self, rows: list[list[str]], columns: list[str]) -> list[int]:
        """Where the header comes again."""
        if len(columns) < 2 or not any(self.header) or self.header[-1] not in columns[-1]:
            return []
        again = (i for i, row in enumerate(rows) if row[-1].strip() == self.header[-1])
        return [i for i in again if list(map(str.strip, rows[i])) == self.header]


def _joined(one: Block, other: Block | None) -> Block:
    return Block(np.append(one.lines, other.lines), one.rows + other.rows) if other else one


def _transposed(rows: list[list[str]]) -> list[str]:
    cells, width = list(chain.from_iterable(rows)), len(rows[0]) if rows else 0
    columns = ["\0".join(cells[j::width]) for j in range(width)]
    for j, text in enumerate(columns):
        if "\t" in text or (" " in text and any(map(f"\0{text}\0".__contains__, (" \0", "\0 ")))):
            columns[j] = "\0".join([cell.strip(" \t") for cell in text.split("\0")])
    return columns
