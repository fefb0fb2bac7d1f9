"""Which rows of a table are held out: the latest, or else some at random with all their copies."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from compmath import leaks
from compmath.data import Column
from compmath.language import Text, noted

_BIRTH = {"nacimiento", "nac", "birth", "birthdate", "birthday", "born", "dob"}


def divide(
    columns: Mapping[str, Column],
    inputs: Mapping[str, np.ndarray],
    y: np.ndarray,
    by_time: bool,
    share: float,
    seed: int,
    notes: list[str],
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows to train on, rows to hold out, and for each row a number that its copies share.

    `columns` are all but the target: a date or an identifier counts even if it is no input.
    """
    clock = find_clock(columns) if by_time else None
    apart, natural = np.arange(len(y)), _few_patterns([v for n, v in inputs.items() if n != clock])
    alike = apart if natural else _sure_copies(inputs, clock, y)
    if clock and (timed := split_by_time(clock, columns[clock].values, alike, share, notes)):
        return *timed, leaks.copies([columns[clock].values])
    sides = apart if natural else leaks.merged(leaks.copies(inputs.values()), alike)
    for name, column in columns.items():
        if name not in inputs and leaks.names_an_identifier(name, column.values):
            same = leaks.copies([column.values, np.where(column.missing, apart, -1)])
            both = leaks.merged(sides, same)  # coincidences can chain all the rows together
            sides = both if np.bincount(both).max() <= len(y) / 4 else same
    return *leaks.hold_out(sides, _strata(y), share, seed, notes), sides


def find_clock(columns: Mapping[str, Column]) -> str | None:
    """The column that says when each row happened. One that the file is sorted by comes first."""
    clocks = [
        name
        for name, column in columns.items()
        if (column.kind == "date" and not leaks.words(name) & _BIRTH)
        or leaks.is_clock(name, column.values)
        if np.isnan(column.values).mean() < 0.5 and leaks.distinct(column.values) >= 4
    ]
    return max(clocks, key=lambda name: leaks.is_ordered(columns[name].values), default=None)


def split_by_time(
    clock: str, time: np.ndarray, copies: np.ndarray, share: float, notes: list[str]
) -> tuple[np.ndarray, np.ndarray] | None:
    """Hold out the latest rows, less those that copy an earlier one; None if most of them do."""
    if leaks.distinct(time[~np.isnan(time)]) < 4:
        return None
    train, held = leaks.latest(time, share)
    new = held[~np.isin(copies[held], copies[train])]
    if 2 * len(new) < len(held):
        return None
    note = Text(
        "La columna '{}' fecha las filas, así que se reservan las {} más recientes{}. "
        "Si el tiempo no influye, añade --split random.",
        "Column '{}' dates the rows, so the latest {:,} are held out{}. "
        "If time plays no part, add --split random.",
    )
    less = Text(
        ", sin contar {} que repiten otras anteriores", ", less {:,} that repeat earlier ones"
    )
    repeats = len(held) - len(new)
    notes.append(noted(note.format(clock, len(new), less.format(repeats) if repeats else "")))
    return train, new


def _sure_copies(inputs: Mapping[str, np.ndarray], clock: str | None, y: np.ndarray) -> np.ndarray:
    """Rows that differ only in a date or a serial number, and could hardly be so by chance."""

    def is_serial(values: np.ndarray) -> bool:
        return (
            values.dtype != object and not (values % 1).any() and leaks.distinct(values) == len(y)
        )

    columns = [y, *(v for name, v in inputs.items() if name != clock and not is_serial(v))]
    groups = leaks.copies(columns)
    count = int(groups.max() + 1)
    by_chance = count < len(y) and math.prod(map(leaks.distinct, columns)) <= count**2
    return np.arange(len(y)) if by_chance else groups


def _few_patterns(inputs: Sequence[np.ndarray]) -> bool:
    """Whether a few categories allow so few different rows that new ones will repeat them too."""
    groups = leaks.copies(inputs)
    if not inputs or (count := groups.max() + 1) > min(100, len(groups) / 4):
        return False
    sizes = [leaks.distinct(values) for values in inputs]
    levels = (
        v.dtype == object or n <= 5 or (n <= 20 and not (v % 1 > 0).any())
        for v, n in zip(inputs, sizes, strict=True)
    )
    often = len(groups) >= 8 * count or count <= 8
    return all(levels) and often and (count <= 20 or math.prod(sizes) <= 2 * count)


def _strata(y: np.ndarray) -> np.ndarray | None:
    """The classes, if some are so rare that chance could leave them out of either side."""
    if leaks.distinct(y) > (len(y) // 2 if y.dtype == object else min(20, len(y) // 2)):
        return None
    classes = leaks.copies([y])
    counts = np.bincount(classes)
    return classes if counts.min() < max(counts.max() / 3, 10) else None
