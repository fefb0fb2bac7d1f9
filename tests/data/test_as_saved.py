"""Tables and texts as people save them: the result of a clean file, or the cause and the option."""

import random

import numpy as np
import pytest

from compmath import data, holdout
from compmath.errors import InputError
from compmath.files import read_text

HEADERLESS = "39,norte,1200,sí\n41,sur,900,no\n28,este,1500,sí\n55,oeste,700,no\n"


@pytest.fixture
def write(tmp_path):
    def write(content, name="t.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        HEADERLESS,
        "1,2,3,a\n4,5,6,b\n7,8,9,c\n",
        "norte,2020,sí\nsur,2021,no\n",
        "rojo,grande,sí\nazul,chico,no\nrojo,chico,sí\n",
        "2024-01-01,sol\n2024-01-02,lluvia\n",
    ],
)
def test_a_first_row_of_data_is_never_taken_for_names(write, text):
    with pytest.raises(InputError, match=r"not a column name.*--columns"):
        data.read_table(write(text))
    names = list("abcd")[: text.split("\n")[0].count(",") + 1]
    assert len(data.read_table(write(text), columns=names)) == text.count("\n")


@pytest.mark.parametrize(
    "text", ["pais,2019,2020\nPerú,1,2\n", ",0,1,y\n0,1.5,2.5,a\n", "texto,spam\nhola,spam\n"]
)
def test_names_that_look_like_data(write, text):
    assert len(data.read_table(write(text))) == 1


def test_given_names_replace_a_header_and_must_fit(write):
    table = data.read_table(write("x,z,p,y\n" + HEADERLESS), columns=list("abcd"))
    assert table["a"].tolist() == [39, 41, 28, 55]
    with pytest.raises(InputError, match="4 cells, but --columns gives 3"):
        data.read_table(write(HEADERLESS), columns=list("abc"))


@pytest.mark.parametrize("row", ["{}\ta", "a\t{}", "a\t{}\tb", "{}"])
def test_quotation_marks_in_a_tsv_are_text(write, row):
    texts = ['"Ven', "Hace sol", 'De 24"', "Nieva"]
    lines = [row.replace("a", "z").replace("b", "y").format("t"), *map(row.format, texts)]
    assert data.read_table(write("\n".join(lines), "t.tsv"))["t"].tolist() == texts


def test_a_tsv_from_a_spreadsheet_keeps_its_quoted_line_breaks(write):
    table = data.read_table(write('c\tt\na\t"Ven\n""ya"""\nb\tNieva\n', "t.tsv"))
    assert (table["t"].tolist(), table.lines.tolist()) == (['Ven\n"ya"', "Nieva"], [2, 4])


@pytest.mark.parametrize("other", ["x", "0.5"])
def test_thousands_dots_in_a_comma_separated_file(write, other):
    path = write(f"p,o\n1.200,{other}\n850,{other}\n2.350,{other}\n")
    with pytest.raises(InputError, match=r"line 2.*may be 1200.*--decimal comma"):
        data.read_table(path)
    assert data.read_table(path, decimal=",")["p"].tolist() == [1200, 850, 2350]
    assert data.read_table(path, decimal=".")["p"].tolist() == [1.2, 850, 2.35]


def test_three_fixed_decimals_are_decimals(write):
    assert data.read_table(write("p,o\n1.200,a\n85.000,b\n2.351,c\n"))["p"][0] == 1.2


def test_labels_have_one_spelling_and_na_is_missing(write):
    ys = ["si", "Si", "SI ", "sí", "si", "no", "No", "NA", "no", "n/a"]
    rows = "".join(f"{i * 1.5},{y}\n" for i, y in enumerate(ys))
    examples = holdout.read(write("x,y\n" + rows), "y", holdout.Options(), 0.2, 0)
    assert examples.fit(examples.train, None).classes == ("no", "si")
    assert examples.table.lines.tolist() == [2, 3, 4, 5, 6, 7, 8, 10]


@pytest.mark.parametrize("classes", [["+", "-"], ["Mild", "None"], ["ano", "año"]])
def test_labels_that_are_different_stay_so(write, classes):
    rows = "".join(f"{i / 3},{classes[i % 2]}\n" for i in range(8))
    assert (
        list(data.Preprocessor.fit(data.read_table(write("x,y\n" + rows)), "y").classes) == classes
    )


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        ("n,10,a\nn,20,b\nSubtotal,30,\ns,5,a\nSubtotal,5,\nTOTAL,35,\nPromedio,9,", [10, 20, 5]),
        ("n,10,a\nn,20,b\nTotal n,30,\ns,5,a\ns,7,a\nTotal s,12,", [10, 20, 5, 7]),
        ("n,10,a\nn,20,b\nMedia,15,\nMínimo,10,\nMáximo,20,\n\nFuente: INE", [10, 20]),
        ("Alta,5,x\nMedia,7,y\nBaja,4,x\nMedia,3,", [5, 7, 4, 3]),
        ("Total,5,x\nParcial,7,y\nTotal,9,x", [5, 7, 9]),
        ("Up,5,x\nTotal Recall,7,", [5, 7]),
        ("Ana,5,x\nMaría de la Luz Pérez,,", [5, np.nan]),
    ],
)
def test_summary_rows_go_and_real_rows_stay(write, rows, kept):
    np.testing.assert_array_equal(data.read_table(write("a,v,c\n" + rows))["v"], kept)


@pytest.mark.parametrize("rows", [511, 1023, 1024, 1536, 2049])
def test_rows_at_the_border_of_a_block(write, rows):
    text = "a,v\n" + "".join(f"x,{i}\n" for i in range(rows)) + "Total,1\n\nFuente: INE\n"
    table = data.read_table(write(text))
    assert table["v"].tolist() == (table.lines - 2).tolist() == list(range(rows))


@pytest.mark.parametrize(
    "cell",
    ["2024-03-15 13:05", "15/03/2024 1:05:00 p. m.", "March 15, 2024 1:05 PM", "15-mar-24 13:05"],
)
def test_times(write, cell):
    minutes = np.datetime64("2024-03-15T13:05").astype(float)
    assert data.read_table(write(f"a;b\n{cell};x\n"))["a"][0] * 1440 == pytest.approx(
        minutes, abs=0.01
    )


@pytest.mark.parametrize("seed", range(20))
def test_numbers_read_back_in_either_convention(write, seed):
    rng = random.Random(seed)
    places, swap = rng.choice([1, 2, 4]), str.maketrans(".,", ",." if seed % 2 else ".,")
    values = [round(rng.uniform(-1, 1) * 10 ** rng.randint(0, 9), places) for _ in range(30)]
    form = rng.choice(["{:,.%df}", "{:+.%df}", "{:.%df} €"]) % places
    cells = "".join(f"{form.format(value).translate(swap)};x\n" for value in values)
    assert data.read_table(write("a;b\n" + cells))["a"].tolist() == values


def test_pairs_as_published(write):
    credit = "CC-BY 2.0 (France) Attribution: example.org #"
    pairs = [("Go.", "Ve."), ('"Run", he said.', "«Corre», dijo."), ("12", "doce")]
    notes = []
    path = write("".join(f"{a}\t{b}\t{credit}{len(a)}\n" for a, b in pairs), "spa.txt")
    assert data.read_pairs(path, say=notes.append) == pairs
    assert "3 columns" in notes[0]
    numbered = "".join(f"{i}\t{a}\t{i}9\t{b}\n" for i, (a, b) in enumerate(pairs))
    assert data.read_pairs(write(numbered, "p.tsv")) == pairs
    assert data.read_pairs(path, use=[2, 1]) == [(b, a) for a, b in pairs]


@pytest.mark.parametrize(
    "content", [b"a\x81\n", "piña\n".encode() * 20_000 + b"caf\xe9\n"], ids=len
)
def test_bytes_that_no_one_encoding_reads_are_refused(write, content):
    for read in (data.read_corpus, lambda path: read_text(path, 10**7)):
        with pytest.raises(InputError, match="Save it as UTF-8"):
            read(write(content))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", ["€;289\nnº;851\n", "«PERÚ», “SÍ”\n", "the 3×3 kernel\n", "±,268\n", "\x1a€"]
)
@pytest.mark.parametrize("copies", [1, 20_001])
def test_text_that_looks_unnatural_is_still_read(write, encoding, text, copies):
    assert read_text(write((text * copies).encode(encoding)), 10**7) == text * copies
