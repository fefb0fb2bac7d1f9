"""Deciding whether a column of text cells holds numbers, dates or text, without guessing.

A column has two possible readings (decimal point or comma; day or month first) and takes the one
that fits every cell. When both fit and disagree, something else must settle it or the reader stops.
"""

from collections import Counter
from dataclasses import dataclass, field
from itertools import chain, compress

import numpy as np

from compmath.data.readers import wording as says
from compmath.data.readers.rows import Rows
from compmath.errors import InputError
from compmath.language import Text, noted
from compmath.written.cells import UNITS, Kind, Written
from compmath.written.dates import Order
from compmath.written.numbers import OTHER, Mark

_MARK_NAMES = {".": "point", ",": "comma"}
_USUAL_MARK = {",": ".", ";": ",", None: "."}  # by separator; a workbook has none


@dataclass(frozen=True)
class Format:
    """How a column was written, so that new rows are read in the same way."""

    decimal: Mark | None = None
    marks: str = ""
    """Which of "." and "," its numbers had."""
    unit: str = ""
    date_order: Order | None = None


@dataclass(frozen=True)
class Column:
    kind: Kind
    values: np.ndarray
    """Numbers, or dates as days since 1970, are float64 with NaN for a missing cell.
    Text is an array of `str` objects with "" for a missing cell."""
    format: Format = field(default_factory=Format)

    @property
    def missing(self) -> np.ndarray:
        return self.values == "" if self.kind == "text" else np.isnan(self.values)


def text_column(joined: str) -> Column:
    shared, pieces = dict[str, str](), (text.split("\0") for text in Written(joined).pieces())
    cells = (map(shared.setdefault, piece, piece) for piece in pieces)  # equal cells are one string
    return Column("text", np.fromiter(chain.from_iterable(cells), object))


class ColumnReader:
    """Types the columns of one file, and writes what it decides in the file's notes."""

    def __init__(
        self,
        rows: Rows,
        decimal: Mark | None = None,
        order: Order | None = None,
        only_values: bool = False,
    ) -> None:
        """With `only_values`, columns of text are not kept in memory."""
        self.rows = rows
        self.decimal: Mark | None = decimal
        self.order: Order | None = order
        kept = [has or not only_values for has in rows.has_values]
        lines, blocks = zip(*((at, list(compress(b, kept))) for at, b in rows.blocks), strict=True)
        self.lines, self.cells = np.concatenate(lines), dict[str, Written]()
        for name, parts in zip(compress(rows.names, kept), zip(*blocks, strict=True), strict=True):
            joined = "\0".join(parts)
            if name not in rows.unnamed or joined.strip("\0"):
                self.cells[name] = Written(joined)
        for name in filter(self.cells.__contains__, rows.unnamed):
            rows.notes.append(noted(says.UNNAMED.format(name)))

    def read(self, name: str, kind: Kind | None = None, trained: Format | None = None) -> Column:
        """With `trained`, nothing is taken from the other rows or columns."""
        cells, kind = self.cells[name], kind or self._kind(name)
        if kind == "text":
            return text_column(cells.joined)
        slip = says.WRONG_KIND.format(says.ONE[kind])
        self._refuse(name, cells.first(set(cells.shapes) - cells.of(kind) - cells.of(None)), slip)
        column = (self._numbers if kind == "number" else self._dates)(name, trained)
        self._note(name, cells.first(cells.of(None) - {""}), says.HAS_MARKS, says.AS_MISSING)
        return column

    def _kind(self, name: str) -> Kind:
        cells = self.cells[name]
        if not cells.of("date") and not cells.of("text"):
            self._note(name, cells.first(cells.codes), says.HAS_CODES, says.AS_TEXT)
            return "text" if cells.codes else "number"
        if not cells.of("number") and not cells.of("text"):
            return "date"
        if not cells.of("number") and not cells.of("date"):
            return "text"
        # Text is fine, unless it is a column of numbers or dates with a few slips.
        counts = Counter(map(cells.shapes.get, cells.each_shape()))
        kind = "number" if counts["number"] >= counts["date"] else "date"
        filled = counts.total() - counts[None]
        slips, distinct = filled - counts[kind], len(set(cells.joined.split("\0")))
        is_categories = distinct <= 20 and filled >= 5 * distinct and slips > 1
        if not is_categories and (slips <= filled / 5 or slips < min(3, filled / 2)):
            return kind
        if slips <= 0.8 * filled:
            self._note(
                name,
                cells.first(cells.of("text")),
                says.MIXES.format(says.MANY[kind]),
                says.AS_TEXT,
            )
        return "text"

    def _numbers(self, name: str, trained: Format | None) -> Column:
        cells = self.cells[name]
        mark: Mark = "," if cells.misfits["."] else "."
        if all(cells.misfits.values()):
            counts = Counter(cells.each_shape())
            mark = min(cells.misfits, key=lambda m: sum(counts[s] for s in cells.misfits[m]))
            if not trained or cells.ambiguous:
                problem = says.OTHER_MARK.format(says.MARKS[mark])
                self._refuse(name, cells.first(cells.misfits[mark]), problem)
            return self._with_unit(name, cells.numbers(None), Format(), trained)
        settled = mark if any(cells.misfits.values()) else self.decimal
        if cells.ambiguous and (trained or not settled):
            shown, settled = settled, self.decimal or self._settle(name, trained)
            if shown not in (None, settled):
                problem = says.NOT_AS_TRAINED.format(_MARK_NAMES[mark])
                self._refuse(name, cells.first(cells.misfits[settled]), problem)
        marks = "".join(mark for mark in ".," if mark in "".join(cells.of("number")))
        written = Format(settled or (self._proven(OTHER) if self.rows.separator else None), marks)
        return self._with_unit(name, cells.numbers(settled or "."), written, trained)

    def _settle(self, name: str, trained: Format | None) -> Mark:
        """The decimal mark of a column in which 1.234 could be either."""
        cells, usual = self.cells[name], _USUAL_MARK.get(self.rows.separator)
        row = cells.first(cells.ambiguous)
        mark: Mark = "." if any("." in shape for shape in cells.ambiguous) else ","
        if trained and not any(OTHER[mark] in shape for shape in cells.ambiguous):
            if trained.decimal and mark in trained.marks:
                return trained.decimal
            if mark not in (usual, trained.decimal) and (usual or trained.decimal):
                return OTHER[mark]
            if trained.marks and mark == usual == ",":  # saved again, by a Spanish spreadsheet
                return mark
        elif not trained:
            doubt = cells.may_be_thousands() if mark == "." else 0
            proven = self._proven(OTHER) if self.rows.separator else None
            choice = proven or (mark if mark == usual and not doubt else None)
            if choice and not (choice == "." and doubt == 2):
                is_plain = choice == usual == "." and (
                    proven or cells.of("number") - cells.ambiguous
                )
                effect = says.WITH_MARK.format(says.MARKS[choice])
                self._note(name, None if is_plain else row, says.HAS_VALUES, effect)
                return choice
        value = cells.cell(row or 0)
        options = _MARK_NAMES[OTHER[mark]], _MARK_NAMES[mark]
        raise self._error(name, row or 0, says.THOUSANDS.format(value.replace(mark, ""), *options))

    def _with_unit(self, name: str, x: np.ndarray, form: Format, trained: Format | None) -> Column:
        cells = self.cells[name]
        if np.isinf(x).any():
            self._refuse(name, int(np.isinf(x).argmax()), says.BAD_NUMBER)
        numbers = cells.of("number")
        found = next((unit for unit in UNITS if unit in cells.joined), "")
        unit = trained.unit if trained and (trained.unit or found == "%") else found
        others = {s for s in numbers if any(u in s for u in UNITS if u != unit)}
        if unit == "%":  # 10 beside 95.6% would be 1,000 %
            others |= {s for s in numbers if unit not in s and s != "0"}
        rule = says.IN_UNIT.format(unit) if unit else says.NOT_IN_UNIT.format(found)
        problem = (says.TRAINED_UNIT if trained else says.OTHER_UNIT).format(rule)
        self._refuse(name, cells.first(others), problem)
        if found and not trained:
            effect = says.AS_FRACTIONS if unit == "%" else says.WITHOUT_SYMBOL
            self._note(
                name, cells.first({s for s in numbers if unit in s}), says.HAS_VALUES, effect
            )
        return Column(
            "number", x / 100 if unit == "%" else x, Format(form.decimal, form.marks, unit)
        )

    def _dates(self, name: str, trained: Format | None) -> Column:
        cells = self.cells[name]
        day, month = cells.days.values()
        differ = np.flatnonzero(abs(day - month) > 0)
        order: Order | None = cells.proof if cells.proof in ("day", "month") else None
        if len(differ) and (trained or not order):
            order = self.order or (trained.date_order if trained else self._proven(cells.days))
            if not order and not trained and self._proven(OTHER) == ",":
                order = "day"  # as files with decimal commas have
            if not order:
                raise self._error(name, differ[0], says.EITHER_ORDER)
            if not self.order and not trained:
                self._note(
                    name, differ[0], says.HAS_DATES, says.WITH_ORDER.format(says.ORDERS[order])
                )
        days = cells.days[order or "day"]
        if np.isnan(days).any():
            is_date = np.array([cells.shapes[shape] == "date" for shape in cells.each_shape()])
            for row in np.flatnonzero(np.isnan(days) & is_date)[:1]:
                other = "month" if order == "day" else "day"
                hint = says.BAD_ORDER.format(says.ORDERS[order or "day"], other)
                either = np.isnan(cells.days[other][row])
                raise self._error(name, row, says.BAD_DATE if either else hint)
        return Column("date", days, Format(date_order=order or self.order))

    def _proven(self, readings: dict):  # noqa: ANN202
        """The one of two readings that the file's other columns prove, if they agree."""
        proofs = {cells.proof for cells in self.cells.values()} & set(readings)
        return next(key for key in readings if key in proofs) if len(proofs) == 1 else None

    def _note(self, name: str, row: int | None, what: Text, effect: Text) -> None:
        if row is not None:
            cell, line = self.cells[name].cell(row), self.lines[row]
            self.rows.notes.append(noted(says.READING.format(name, what, cell, line, effect)))

    def _refuse(self, name: str, row: int | None, problem: Text) -> None:
        if row is not None:
            raise self._error(name, row, problem)

    def _error(self, name: str, row: int, problem: Text) -> InputError:
        cell, line = self.cells[name].cell(row), self.lines[row]
        return InputError(says.BAD_CELL.format(self.rows.path, line, name, cell, problem))
