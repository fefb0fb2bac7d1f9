import csv
import tracemalloc

import pytest

from compmath.errors import InputError
from compmath.language import speaking
from compmath.scale.azure.staging import input_files
from compmath.scale.config import TableJob, TextJob
from compmath.scale.spool import LabelledTexts


@pytest.fixture
def job(tmp_path):
    def write(rows):
        with (tmp_path / "t.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("texto", "clase"), *rows])
        return TextJob(data=tmp_path / "t.csv", text="texto", target="clase")

    return write


def test_any_row_reads_back_with_its_class(job):
    rows = [(f'año "{i}",\n😀' * (i % 4), "cab"[i % 3]) for i in range(2500)]
    texts = LabelledTexts(job(rows))
    assert texts.classes == ["a", "b", "c"]
    order = range(2499, -1, -1)
    labels = [texts.classes[texts.labels[row]] for row in order]
    assert list(zip(texts.read(order), labels, strict=True)) == rows[::-1]
    assert texts.notes[0] == "625 text(s) are empty. They are kept."


@pytest.mark.parametrize(
    ("labels", "message"),
    [(["a", "a"], "one value"), (["a", ""], "line 3"), (range(1001), "more than 1,000")],
)
def test_unusable_labels(job, labels, message):
    with pytest.raises(InputError, match=message):
        LabelledTexts(job(("hola", label) for label in labels))


def test_more_text_needs_no_more_memory(job):
    """Python's memory; DuckDB has a fixed limit of its own."""

    def peak(rows):
        settings = job((f"{i} " + "palabra " * 250, "ab"[i % 2]) for i in range(rows))
        tracemalloc.start()
        assert len(LabelledTexts(settings)) == rows
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(4)  # imports
    assert peak(12_000) < 1.3 * peak(3_000)


def test_notes_on_the_data_are_in_the_users_language(tmp_path):
    (path := tmp_path / "t.csv").write_text("x,y\n" + "1.5,a\n2.5,b\nn/d,a\n3.5,b\n" * 5)
    said = []
    with speaking("es"):
        input_files(TableJob(data=path, target="y"), said.append)
    assert "se leen como ausentes" in said[0]
