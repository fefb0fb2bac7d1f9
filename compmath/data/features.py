"""One column of a table as numbers: standardised, or one-hot."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from compmath.data.readers.columns import Column, Format
from compmath.data.readers.table import Table
from compmath.data.readers.wording import BAD_CELL, MANY, ONE
from compmath.errors import InputError
from compmath.language import Text, noted
from compmath.written import labels
from compmath.written.cells import Kind

MAX_CATEGORIES = 100

NOT_USED = Text("La columna '{}' no se usa: {}.", "Column '{}' is not used: {}.")
_EMPTY = Text("está vacía en todas las filas de entrenamiento", "it is empty in every training row")
_CAPPED = Text(
    "La columna '{}' tiene {} categorías: se conservan las {} más frecuentes y las demás cuentan "
    "como una.",
    "Column '{}' has {:,} categories: the {} commonest are kept and the rest count as one.",
)
_FILLED = Text(
    "Columna '{}': {} valor(es) ausente(s) toman la mediana.",
    "Column '{}': {:,} missing value(s) take the median.",
)


@dataclass(frozen=True)
class Feature:
    """One input column. A number becomes (x − mean) / scale; text becomes one-hot."""

    name: str
    kind: Kind
    fill: float = 0.0
    """The median, which stands in for a missing number."""
    mean: float = 0.0
    scale: float = 1.0
    flag_missing: bool = False
    categories: tuple[str, ...] = ()
    """Any other value, seen or not, is all zeros."""
    format: Format | None = None
    """None in version 1, which stored no format and told "si" from "Si"."""

    @classmethod
    def fit(cls, name: str, column: Column, notes: list[str]) -> "Feature | None":
        """None for a column with nothing in it."""
        if column.kind == "text":
            counts = Counter(spelled(column).tolist())
            common = [value for value, _ in counts.most_common(MAX_CATEGORIES)]
            if len(counts) > MAX_CATEGORIES:
                notes.append(noted(_CAPPED.format(name, len(counts), MAX_CATEGORIES)))
            return cls(name, "text", categories=tuple(sorted(common)), format=column.format)
        missing = np.isnan(column.values)
        if missing.all():
            notes.append(noted(NOT_USED.format(name, _EMPTY)))
            return None
        if missing.any():
            notes.append(noted(_FILLED.format(name, missing.sum())))
        fill = float(np.median(column.values[~missing]))
        mean, scale = mean_and_scale(name, np.where(missing, fill, column.values))
        return cls(name, column.kind, fill, mean, scale, bool(missing.any()), format=column.format)

    def codes(self, table: Table) -> np.ndarray:
        return codes_of(labels_of(table.column(self.name)), self.categories, exact=not self.format)

    @property
    def outputs(self) -> list[str]:
        if self.kind == "text":
            return [f"{self.name}={category}" for category in self.categories]
        return [self.name, f"{self.name} (missing)"][: 1 + self.flag_missing]

    def write(self, table: Table, x: np.ndarray) -> None:
        """Fill the zeros `x`, which has a column for each of `outputs`."""
        if self.kind == "text":
            codes = self.codes(table)
            known = np.flatnonzero(codes >= 0)
            x[known, codes[known]] = 1
            return
        values = numbers_of(table, self.name, self.kind)
        missing = np.isnan(values)
        x[:, 0] = (np.where(missing, self.fill, values) - self.mean) / self.scale
        if self.flag_missing:
            x[:, 1] = missing


def mean_and_scale(name: str, values: np.ndarray) -> tuple[float, float]:
    if np.abs(values).max() > 1e150:
        raise InputError(
            Text(
                f"La columna '{name}' tiene valores mayores que 1e150. Corrígelos o cambia su "
                "escala.",
                f"Column '{name}' has values past 1e150. Correct or rescale them.",
            )
        )
    # The deviation of a constant column is rounding noise, not always zero.
    return float(values.mean()), float(values.std()) if np.ptp(values) > 1e-150 else 1.0


def numbers_of(table: Table, name: str, kind: Kind | None = None) -> np.ndarray:
    column = table.column(name)
    if column.kind == "text":  # zero-padded whole numbers are codes to the reader
        wrong = [row for row, cell in enumerate(column.values) if cell and not cell.isdecimal()]
        if wrong:
            slip = Text("no es {}. Corrígelo", "is not {}. Correct it").format(
                ONE[kind or "number"]
            )
            line, cell = table.lines[wrong[0]], column.values[wrong[0]][:60]
            raise InputError(BAD_CELL.format(table.source, line, name, cell, slip))
        return np.where(column.values == "", "nan", column.values).astype(np.float64)
    if kind not in (None, column.kind) and not np.isnan(column.values).all():
        must = Text(
            "{}: la columna '{}' debe contener {}, como en el entrenamiento.",
            "{}: column '{}' must hold {}, as in training.",
        )
        raise InputError(must.format(table.source, name, MANY[kind or "number"]))
    return column.values


def spelled(column: Column) -> np.ndarray:
    return labels.respelled(column.values)[0] if column.kind == "text" else column.values


def labels_of(column: Column) -> list[str]:
    if column.kind == "text":
        return column.values.tolist()
    distinct, index = np.unique(column.values, return_inverse=True)
    names = ["" if np.isnan(v) else repr(v + 0.0).removesuffix(".0") for v in distinct.tolist()]
    return np.array(names, dtype=object)[index].tolist()


def codes_of(cells: list[str], known: Sequence[str], exact: bool = False) -> np.ndarray:
    """The position of each cell in `known`, or −1."""
    position = {label: i for i, label in enumerate(known)}
    alike = {} if exact else {labels.key(label): i for label, i in reversed(position.items())}
    code = {cell: position.get(cell, alike.get(labels.key(cell), -1)) for cell in set(cells)}
    return np.fromiter(map(code.__getitem__, cells), np.int64, len(cells))
