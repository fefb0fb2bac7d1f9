"""From a user's table to examples with an honest split, for `compmath train` and for the labs."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from compmath import leaks
from compmath.data import Column, Preprocessor, Table
from compmath.data.features import NOT_USED
from compmath.data.preprocess import Task, nothing_to_learn_from
from compmath.data.readers.columns import ColumnReader
from compmath.data.readers.rows import Rows
from compmath.data.readers.table import find_column, typed
from compmath.errors import InputError
from compmath.holdout.sides import divide
from compmath.language import Text, noted, text_of
from compmath.written import labels
from compmath.written.dates import Order
from compmath.written.numbers import Mark


@dataclass(frozen=True)
class Options:
    """What a user can settle about a table."""

    columns: Sequence[str] = ()
    decimal: Mark | None = None
    date_order: Order | None = None
    keep: Sequence[str] = ()
    drop: Sequence[str] = ()
    by_time: bool = True

    @classmethod
    def typed(
        cls,
        columns: Sequence[str] | None = None,
        decimal: str | None = None,
        date_order: str | None = None,
        keep: Sequence[str] | None = None,
        drop: Sequence[str] | None = None,
        split: str | None = None,
    ) -> "Options":
        """From the values of the options with these names."""
        names = [name.strip() for part in columns or () for name in part.split(",")]
        marks: dict[str | None, Mark] = {"point": ".", "comma": ","}
        orders: dict[str | None, Order] = {"day": "day", "month": "month"}
        order, by_time = orders.get(date_order), split != "random"
        return cls(names, marks.get(decimal), order, keep or (), drop or (), by_time)


class Examples(NamedTuple):
    table: Table
    """The inputs and the target, of the rows that have a target."""
    target: str
    train: np.ndarray
    """Row numbers, like `held`. Any first part of them can be held out again: see `border`."""
    held: np.ndarray
    sides: np.ndarray
    """Rows with the same number here must stay together."""

    def border(self, count: int) -> int:
        """Where to cut `train`, near `count`, so that nothing is on both sides."""
        borders = np.flatnonzero(np.diff(self.sides[self.train])) + 1
        return int(borders[np.abs(borders - count).argmin()]) if len(borders) else count

    def fit(self, rows: np.ndarray, task: Task | None) -> Preprocessor:
        whole = self.table
        return Preprocessor.fit(whole.take(rows), self.target, task, whole, keep=whole.names)


def read(
    source: Path | str | Table, target: str, options: Options, share: float, seed: int
) -> Examples:
    """Hold out about `share` of the rows of a file or a table."""
    if isinstance(source, Table):
        target, keep, used = _choose(source.names, source.source, target, options)
        table, others = replace(source, columns={name: source.columns[name] for name in used}), {}
    else:
        rows = Rows(Path(source), [options.columns])
        reader = ColumnReader(rows, options.decimal, options.date_order)
        target, keep, used = _choose(list(reader.cells), str(source), target, options)
        table, others = typed(reader, used), unused(reader, used)
    return _examples(table, target, share, seed, keep, others, options.by_time)


def _choose(
    names: list[str], source: str, target: str, options: Options
) -> tuple[str, set[str], list[str]]:
    """The real names of the target, of the columns to keep, and of all that are to be read."""
    target = find_column(target, names, source)
    keep, drop = (_listed(given, names, source) for given in (options.keep, options.drop))
    used = [n for n in names if n == target or (n not in drop and (n in keep or not keep))]
    return target, keep, used


def _listed(given: Sequence[str], names: list[str], source: str) -> set[str]:
    parts = [[name] if name in names else name.split(",") for name in given]
    return {find_column(name.strip(), names, source) for part in parts for name in part if name}


def unused(reader: ColumnReader, used: Collection[str] = ()) -> dict[str, Column]:
    """A date or an identifier that is no input still tells which rows belong together."""
    reader.order, found = reader.order or "day", {}  # either order sorts the first of each month
    for name in reader.cells:
        with suppress(InputError):
            found |= {} if name in used else {name: reader.read(name)}
    return found


def _examples(
    table: Table,
    target: str,
    share: float,
    seed: int,
    keep: Collection[str],
    others: Mapping[str, Column],
    by_time: bool,
) -> Examples:
    """Leave out unlabelled rows and identifiers, and split the rest."""
    notes = list(table.notes)
    columns = {name: _one_spelling(name, c, notes) for name, c in table.columns.items()}
    missing = columns[target].missing
    note_unlabelled(table.source, target, table.lines[missing], len(table), notes)
    table = replace(table, columns={**columns, **others}).take(np.flatnonzero(~missing))
    if len(table) < 2:
        raise InputError(
            Text(
                f"{table.source} tiene una sola fila, así que no se puede reservar ninguna. Añade "
                "más.",
                f"{table.source} has one row, so none can be held out. Add more.",
            )
        )
    y, inputs = table[target], {name: table[name] for name in columns if name != target}
    dates = [name for name in inputs if table.column(name).kind == "date"]
    for name, why in leaks.identifiers(inputs, y, dates).items():
        if name not in keep:
            advice = Text(
                "{} Para usarla, enumera las entradas en --keep.",
                "{} To use it, list the inputs in --keep.",
            )
            notes.append(noted(advice.format(NOT_USED.format(name, why))))
            del inputs[name]
    if not inputs:
        add = Text("Añade una.", "Add one.")
        raise nothing_to_learn_from(table.source, target, list(map(text_of, notes[-3:])) or [add])

    rest = {name: column for name, column in table.columns.items() if name != target}
    train, held, sides = divide(rest, inputs, y, by_time, share, seed, notes)
    kept = {name: table.columns[name] for name in columns if name in inputs or name == target}
    return Examples(replace(table, columns=kept, notes=tuple(notes)), target, train, held, sides)


def note_unlabelled(
    source: object, target: str, lines: Sequence[int] | np.ndarray, rows: int, notes: list[str]
) -> None:
    """A few rows with no target are left out. Many mean a wrong column, or a class named NA."""
    if len(lines) > rows / 4:
        raise InputError(
            Text(
                f"{source}, línea {lines[0]}: falta el objetivo '{target}' (está vacío, o es una "
                f"marca como NA) en {len(lines)} de {rows} filas. Rellénalo o borra esas "
                "filas.",
                f"{source}, line {lines[0]}: the target '{target}' is missing (empty, or a mark "
                f"such as NA) in {len(lines):,} of {rows:,} rows. Fill it in or delete those rows.",
            )
        )
    if len(lines):
        notes.append(
            noted(
                Text(
                    f"Se omiten {len(lines)} fila(s), la primera en la línea {lines[0]}, a las que "
                    f"les falta el objetivo '{target}': está vacío, o es una marca como NA.",
                    f"Left out {len(lines):,} row(s), first on line {lines[0]}, whose target "
                    f"'{target}' is missing: empty, or a mark such as NA.",
                )
            )
        )


def note_spellings(name: str, usual: Mapping[str, str], notes: list[str]) -> None:
    one = Text("'{}' como '{}'", "'{}' as '{}'")
    if changed := [one.format(label, to) for label, to in usual.items() if to not in ("", label)]:
        listed = Text(
            *(", ".join(side[:5]) + ", …" * (len(side) > 5) for side in zip(*changed, strict=True))
        )
        note = Text("Columna '{}': se lee {}.", "Column '{}': read {}.")
        notes.append(noted(note.format(name, listed)))


def _one_spelling(name: str, column: Column, notes: list[str]) -> Column:
    if column.kind != "text":
        return column
    values, usual = labels.respelled(column.values)
    note_spellings(name, usual, notes)
    return replace(column, values=values)
