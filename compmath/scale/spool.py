"""A job's training data. Text stays on disk and is read a batch at a time. Imports no torch."""

import hashlib
import tempfile
import weakref
from array import array
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from compmath import data, holdout, leaks
from compmath.data.preprocess import MAX_CLASSES
from compmath.data.readers.columns import ColumnReader
from compmath.data.readers.rows import Rows
from compmath.errors import InputError
from compmath.holdout import sides
from compmath.scale.config import TableJob, TextJob
from compmath.written import labels


def table_examples(job: TableJob) -> holdout.Examples:
    target, share = job.target or data.TABLE_TARGET, job.val_fraction
    if job.version == 1:
        table = data.generated_table() if job.data is None else data.read_table(job.data)
        target, (train, val) = table.find(target), data.split_rows(len(table), share, job.seed)
        for name in set(table.names) - {target}:  # text ids were all that version 1 left out
            cells = table[name][train]
            if cells.dtype == object and len(set(cells)) > max(20, 0.9 * np.sum(cells != "")):
                del table.columns[name]
        return holdout.Examples(table, target, train, val, np.arange(len(table)))
    given = (job.columns, job.decimal, job.date_order, job.keep, job.drop, job.split)
    source = job.data or data.generated_table()
    return holdout.read(source, target, holdout.Options.typed(*given), share, job.seed)


class Spool:
    """Bytes made from `source`, in a temporary file that vanishes with the process."""

    def __init__(self, source: Path, pieces: Iterable[bytes]) -> None:
        hasher, self.size = hashlib.sha256(), 0
        try:
            self.file = tempfile.TemporaryFile()  # noqa: SIM115 (closed by the next line)
            weakref.finalize(self, self.file.close)
            for piece in pieces:
                hasher.update(piece)
                self.size += self.file.write(piece)
            self.file.flush()
        except OSError as error:
            raise InputError(
                f"Cannot store the text of {source}: {error.strerror}. Set TMPDIR to a folder "
                "with room for three times that file."
            ) from error
        self.digest = hasher.digest()

    def read(self, start: int, stop: int) -> bytes:
        self.file.seek(start)
        return self.file.read(stop - start)


class LabelledTexts:
    """A job's two columns. Memory holds a few numbers for each row, and none of its text."""

    def __init__(self, job: TextJob) -> None:
        self.job, self.offsets = job, array("q", [0])
        self._seen: dict[str, int] = {}
        self._codes, self._keys, self._lines = array("q"), array("q"), array("q")
        rows = self._open()
        tables = data.stream_table(rows, [job.text, job.target])
        self.spool = Spool(job.source, map(self._add, tables))
        self.notes, codes = rows.notes, np.asarray(self._codes)
        counts = dict(zip(self._seen, np.bincount(codes).tolist(), strict=True))
        usual = {label: label for label in counts} if job.version == 1 else labels.spellings(counts)
        holdout.note_spellings(job.target, usual, self.notes)
        self.classes = sorted(set(usual.values()) - {""})
        number = {name: i for i, name in enumerate(self.classes)}
        self.labels = np.array([number.get(name, -1) for name in usual.values()])[codes]
        """−1 where the label is missing."""
        unlabelled = np.asarray(self._lines)[self.labels < 0]
        holdout.note_unlabelled(job.source, job.target, unlabelled, len(codes), self.notes)
        if len(self.classes) < 2:
            raise _too_few_or_many(job, "one value")
        if empty := np.count_nonzero(np.diff(self.offsets) == 0):
            self.notes.append(f"{empty:,} text(s) are empty. They are kept.")
        self.train, self.val = self._split(any(rows.has_values))

    def _open(self) -> Rows:
        names = holdout.Options.typed(self.job.columns).columns
        return Rows(self.job.source, [names], [self.job.text, self.job.target])

    def _add(self, table: data.Table) -> bytes:
        """Index a batch of rows, and return its texts for the spool."""
        job = self.job
        if len(table.names) < 2:
            raise InputError("--text and --target name the same column. Name two different ones.")
        texts = [text.encode() for text in table[job.text]]
        for text, label in zip(texts, table[job.target], strict=True):
            self.offsets.append(self.offsets[-1] + len(text))
            self._codes.append(self._seen.setdefault(label, len(self._seen)))
        self._keys.extend(map(leaks.text_key, table[job.text]))
        self._lines.extend(table.lines.tolist())
        if len(self._seen) > MAX_CLASSES:
            raise _too_few_or_many(job, f"more than {MAX_CLASSES:,} different values")
        return b"".join(texts)

    def _split(self, may_have_dates: bool) -> tuple[np.ndarray, np.ndarray]:
        """By time if the rows are dated, or else by class. A text is never on both sides."""
        job, rows, parts = self.job, np.flatnonzero(self.labels >= 0), None
        groups = leaks.copies([rows if job.version == 1 else np.asarray(self._keys)[rows]])
        if may_have_dates and job.split == "auto" and job.version > 1:
            reader = ColumnReader(self._open(), order=job.date_order, only_values=True)
            columns = holdout.unused(reader)
            if clock := sides.find_clock(columns):
                time = columns[clock].values[rows]
                parts = sides.split_by_time(clock, time, groups, job.val_fraction, self.notes)
        y = self.labels[rows]
        train, val = parts or leaks.hold_out(groups, y, job.val_fraction, job.seed, self.notes)
        return np.sort(rows[train]), np.sort(rows[val])

    def __len__(self) -> int:
        return len(self.labels)

    def read(self, rows: Iterable[int]) -> list[str]:
        return [self.spool.read(self.offsets[row], self.offsets[row + 1]).decode() for row in rows]


def _too_few_or_many(job: TextJob, found: str) -> InputError:
    return InputError(
        f"The target '{job.target}' has {found}; classification needs 2 to {MAX_CLASSES:,}. "
        "Choose another column."
    )
