"""From a table to a matrix, with every statistic taken from the training rows alone."""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from compmath import leaks
from compmath.data.features import (
    NOT_USED,
    Feature,
    codes_of,
    labels_of,
    mean_and_scale,
    numbers_of,
    spelled,
)
from compmath.data.readers.columns import Column, ColumnReader
from compmath.data.readers.rows import Rows
from compmath.data.readers.table import Table, typed
from compmath.errors import InputError
from compmath.language import Text, noted, text_of
from compmath.written import labels
from compmath.written.cells import Kind
from compmath.written.dates import Order
from compmath.written.numbers import Mark

Task = Literal["classification", "regression"]

FORMAT_VERSION = 2
MAX_CLASSES = 1_000
MAX_MATRIX_CELLS = 500_000_000
_MAX_NUMERIC_CLASSES = 20
_UNSEEN = Text(
    "La columna '{}' tiene {} valor(es) sin categoría en el entrenamiento, como '{}' (línea {}).",
    "Column '{}' has {:,} value(s) with no category from training, such as '{}' (line {}).",
)
_TASKS = {
    "classification": Text("clasificación", "classification"),
    "regression": Text("regresión", "regression"),
}


@dataclass(frozen=True)
class Preprocessor:
    inputs: tuple[Feature, ...]
    target: str
    task: Task
    classes: tuple[str, ...] = ()
    target_mean: float = 0.0
    target_scale: float = 1.0
    notes: tuple[str, ...] = ()
    """What fitting decided, to show to the user."""
    given_names: tuple[str, ...] = ()

    @classmethod
    def fit(
        cls,
        train: Table,
        target: str,
        task: Task | None = None,
        whole: Table | None = None,
        keep: Collection[str] = (),
    ) -> "Preprocessor":
        """Learn from the training rows.

        Without `task`, text or up to 20 repeated whole numbers are classes. `whole`, the table
        before splitting, supplies the task, the class names and which columns are identifiers.
        Those are no inputs, unless they are in `keep`.
        """
        target = train.find(target)
        labelled = train if whole is None else whole
        column = _target_column(labelled, target)
        notes: list[str] = []
        if task is None:
            task = _infer_task(column)
            if column.kind != "text":
                note = Text(
                    "El objetivo '{}' es numérico; la tarea se toma como {}.",
                    "The target '{}' is numeric; the task is taken as {}.",
                )
                notes.append(noted(note.format(target, _TASKS[task])))
        columns = {name: c for name, c in train.columns.items() if name != target}
        if doubtful := {name: labelled[name] for name in columns if name not in keep}:
            dates = [name for name in doubtful if columns[name].kind == "date"]
            for name, why in leaks.identifiers(doubtful, column.values, dates).items():
                notes.append(noted(NOT_USED.format(name, why)))
                del columns[name]
        fitted = [Feature.fit(name, c, notes) for name, c in columns.items()]
        inputs = tuple(feature for feature in fitted if feature)
        if not inputs:
            add = Text("Añade al menos una.", "Add at least one.")
            raise nothing_to_learn_from(train.source, target, list(map(text_of, notes)) or [add])
        classes = _classes(column, target) if task == "classification" else ()
        mean, scale = (0.0, 1.0) if classes else mean_and_scale(target, numbers_of(train, target))
        return cls(inputs, target, task, classes, mean, scale, tuple(notes), train.given_names)

    @property
    def feature_names(self) -> list[str]:
        return [name for feature in self.inputs for name in feature.outputs]

    def read(
        self,
        path: Path | str,
        decimal: Mark | None = None,
        date_order: Order | None = None,
        columns: Sequence[str] = (),
    ) -> Table:
        """The input columns of a new file, each read as it was in training."""
        names, given = [feature.name for feature in self.inputs], columns or self.given_names
        known = {labels.key(category) for f in self.inputs for category in f.categories}
        layouts = [given, [name for name in given if name != self.target]]
        rows = Rows(Path(path), layouts, names, lambda _, cell: labels.key(cell) in known)
        kinds: dict[str, Kind] = {feature.name: feature.kind for feature in self.inputs}
        formats = {feature.name: feature.format for feature in self.inputs}
        return typed(ColumnReader(rows, decimal, date_order), names, kinds, formats)

    def features(self, table: Table, dtype: type[np.floating] = np.float64) -> np.ndarray:
        """The matrix (rows, len(feature_names)). Columns are found by name, in any order."""
        width = len(self.feature_names)
        if len(table) * width > MAX_MATRIX_CELLS:
            raise InputError(
                Text(
                    f"{len(table)} filas × {width} columnas codificadas supera el límite de "
                    f"{MAX_MATRIX_CELLS} valores. Usa menos filas o menos columnas de texto.",
                    f"{len(table):,} rows × {width:,} encoded columns is past the limit of "
                    f"{MAX_MATRIX_CELLS:,} values. Use fewer rows or fewer text columns.",
                )
            )
        x = np.zeros((len(table), width), dtype)
        start = 0
        for feature in self.inputs:
            feature.write(table, x[:, start : start + len(feature.outputs)])
            start += len(feature.outputs)
        return x

    def unseen(self, table: Table) -> list[str]:
        """One note for each text column with values that `features` turns into all zeros."""
        notes = []
        for f in self.inputs:
            if f.kind == "text" and (rows := np.flatnonzero(f.codes(table) < 0)).size:
                cell, line = table[f.name][rows[0]], table.lines[rows[0]]
                notes.append(noted(_UNSEEN.format(f.name, rows.size, cell, line)))
        return notes

    def targets(self, table: Table) -> np.ndarray:
        """Class numbers (int64), or standardised values (float64); shape (rows,)."""
        column = _target_column(table, self.target)
        if self.task == "regression":
            return (numbers_of(table, self.target) - self.target_mean) / self.target_scale
        codes = codes_of(names := labels_of(column), self.classes)
        if (codes < 0).any():
            row = int(np.argmax(codes < 0))
            raise InputError(
                Text(
                    f"{table.source}, línea {table.lines[row]}: la clase '{names[row]}' no está "
                    "en ninguna fila de entrenamiento. Corrígela, o añade más filas de esa clase.",
                    f"{table.source}, line {table.lines[row]}: the class '{names[row]}' is in no "
                    "training row. Correct it, or add more rows of that class.",
                )
            )
        return codes

    def decode(self, y: np.ndarray) -> np.ndarray:
        """The inverse of `targets`: class names, or values in the target's own units."""
        if self.task == "regression":
            return np.asarray(y, np.float64) * self.target_scale + self.target_mean
        return np.array(self.classes, dtype=object)[y]

    def to_json(self) -> str:
        return json.dumps({"version": FORMAT_VERSION, **asdict(self)}, ensure_ascii=False, indent=1)

    @classmethod
    def from_json(cls, text: str) -> "Preprocessor":
        from pydantic import TypeAdapter

        try:
            stored = json.loads(text)
            version = stored["version"]
            if version in (1, FORMAT_VERSION):
                return TypeAdapter(cls).validate_python(stored)
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                Text(
                    "El preprocesamiento guardado está dañado. Vuelve a entrenar.",
                    "The stored preprocessing is damaged. Train again.",
                )
            ) from error
        raise InputError(
            Text(
                f"El preprocesamiento guardado tiene el formato {version}, y este compmath lee "
                f"hasta el {FORMAT_VERSION}. Usa el compmath que lo escribió, o vuelve a entrenar.",
                f"The stored preprocessing has format {version}, and this compmath reads up to "
                f"{FORMAT_VERSION}. Use the compmath that wrote it, or train again.",
            )
        )


def nothing_to_learn_from(source: str, target: str, reasons: Sequence[Text]) -> InputError:
    lack = Text(
        "{} no tiene ninguna columna con la que predecir '{}'. {}",
        "{} has no column to predict '{}' from. {}",
    )
    return InputError(lack.format(source, target, " ".join(map(str, reasons))))


def _infer_task(column: Column) -> Task:
    if column.kind == "text":
        return "classification"
    distinct = np.unique(column.values)
    repeated = len(distinct) <= min(_MAX_NUMERIC_CLASSES, max(2, len(column.values) // 2))
    return "classification" if repeated and (distinct % 1 == 0).all() else "regression"


def _classes(column: Column, target: str) -> tuple[str, ...]:
    distinct = np.array(sorted(set(spelled(column).tolist())), dtype=column.values.dtype)
    if not 2 <= len(distinct) <= MAX_CLASSES:
        raise InputError(
            Text(
                f"El objetivo '{target}' tiene {len(distinct)} valor(es) distinto(s); para "
                f"clasificar hacen falta de 2 a {MAX_CLASSES}. Elige otra columna.",
                f"The target '{target}' has {len(distinct):,} different value(s); classification "
                f"needs 2 to {MAX_CLASSES:,}. Choose another column.",
            )
        )
    return tuple(labels_of(Column(column.kind, distinct)))


def _target_column(table: Table, target: str) -> Column:
    column = table.column(target)
    missing = spelled(column) == "" if column.kind == "text" else np.isnan(column.values)
    if missing.any():
        raise InputError(
            Text(
                f"{table.source}, línea {table.lines[missing].min()}: falta el objetivo "
                f"'{target}' ({missing.sum()} fila(s) en total). Rellénalo o borra esas filas.",
                f"{table.source}, line {table.lines[missing].min()}: the target '{target}' is "
                f"missing ({missing.sum():,} row(s) in all). Fill it in or delete those rows.",
            )
        )
    return column
