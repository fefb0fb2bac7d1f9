"""Telling a row of totals or averages from a row of data with a level such as "Media"."""

import re
from collections.abc import Callable, Sequence

from compmath.written.cells import Written, cell_kind

_STEMS = ("total", "promedio", "media", "averag", "mean", "sum", "ximo", "nimo", "desvia")
_TOTAL = r"total(es|s)?|promedios?"
_STATISTIC = rf"{_TOTAL}|media(s|na?)?|average|mean|suma?|m[áa]ximo|m[íi]nimo|desviaci[óo]n.*"
_SUBTOTAL = r"sub-? ?total(es|s)?\b.*|grand? total|(total|promedio) general"
_LABEL = rf"(?i)({_STATISTIC}|{_SUBTOTAL})\b.{{0,40}}|.{{1,40}} total"


class Totals:
    """Finds them block by block. `is_data(column, cell)` vouches for a label that training had."""

    def __init__(self, has_values: list[bool], is_data: Callable[[int, str], bool]) -> None:
        self.has_values, self.is_data = has_values, is_data
        self._verdicts: dict[tuple[int, str], bool] = {}

    def find(self, rows: list[list[str]], columns: list[str], last: bool) -> list[int]:
        """Those among `rows`. Their label is in one of the first `columns`."""
        found: list[int] = []
        for j, column in enumerate(columns[:4]):
            low = column.lower()
            if not (any(map(low.__contains__, "aou")) and any(map(low.__contains__, _STEMS))):
                continue  # a quick way past numbers and plain words
            cells = column.split("\0")
            labels = {c for c in set(cells) if re.fullmatch(_LABEL, c) and not self.is_data(j, c)}
            at = {i for i, cell in enumerate(cells) if cell in labels}
            for label in labels:
                mine = [i for i in at if cells[i] == label]
                if (j, label) not in self._verdicts:  # by majority, since "Media" may be a level
                    votes = [self._is_summary(rows, i, j, at, last and not mine[1:]) for i in mine]
                    self._verdicts[j, label] = 2 * sum(votes) > len(votes)
                if self._verdicts[j, label]:
                    found += mine
        return found

    def _is_summary(self, rows: list[list[str]], i: int, j: int, at: set[int], once: bool) -> bool:
        row = [cell.strip() for cell in rows[i]]
        numbers = [k for k, cell in enumerate(row) if cell_kind(cell) == "number"]
        label = row[j].removesuffix(":").lower()
        if not numbers or self.has_values[j] or re.fullmatch(_SUBTOTAL, label):
            return bool(numbers)
        texts = [cell_kind(c) for k, c in enumerate(row) if k != j and not self.has_values[k]]
        blank = bool(texts) and not any(texts)
        at_end = once and at >= set(range(i, len(rows))) and not any(row[:j])
        if re.fullmatch(_TOTAL, label) and (blank or at_end):
            return True
        if re.fullmatch(_STATISTIC, label) and at_end and (blank or len(rows) - 2 in at):
            return True
        above = [r for r in range(i) if r not in at] if once else []
        group = range(max((r for r in at if r < i), default=-1) + 1, i)
        adding = [any(_adds_up(rows, i, k, part) for part in (above, group)) for k in numbers]
        return not any(texts) and 2 * sum(adding) > len(adding)


def _adds_up(rows: list[list[str]], i: int, k: int, part: Sequence[int]) -> bool:
    """Whether cell k of row i is the sum or the mean of that column in the rows `part`."""
    cells = Written(
        "\0".join(c for r in (i, *part) if cell_kind(c := rows[r][k].strip()) == "number")
    )
    readings = [cells.numbers(mark) for mark, misfits in cells.misfits.items() if not misfits]
    sums = [(x[0], total) for x in readings if len(x) > 2 for total in (x[1:].sum(), x[1:].mean())]
    return any(abs(value - total) <= 0.005 * abs(value) for value, total in sums)
