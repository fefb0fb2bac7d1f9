import csv
import datetime
import io
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compmath.data import read_table, stream_table
from compmath.data.readers import cells
from compmath.errors import InputError

SPANISH = "nombre;ingresos;fecha\nJosé Muñoz;25.400,5;15/01/2024\nIñigo;;03/02/2024\nÓscar;-0,25;30/12/2023\n"  # noqa: E501
DAYS = np.array(["2024-01-15", "2024-02-03", "2023-12-30"], "datetime64[D]").astype(float)


@pytest.fixture
def read(tmp_path):
    def read(text, /, encoding="utf-8", **options):
        path = tmp_path / "datos [1].csv"
        path.write_bytes(text.encode(encoding))
        return read_table(path, **options)

    return read


def assert_is_sample(table):
    assert table.names == ["nombre", "ingresos", "fecha"]
    assert table["nombre"].tolist() == ["José Muñoz", "Iñigo", "Óscar"]
    np.testing.assert_array_equal(table["ingresos"], [25400.5, np.nan, -0.25])
    np.testing.assert_array_equal(table["fecha"], DAYS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_encodings(read, encoding):
    assert_is_sample(read(SPANISH.replace("\n", "\r\n"), encoding))


@pytest.mark.parametrize(
    "text",
    [
        SPANISH.replace(";", "\t"),
        SPANISH.replace(";", " | "),
        SPANISH.replace("\n", ";\n"),
        SPANISH.replace("\n", "\n;;\n\n"),
        SPANISH.replace("José M", "Jose\u0301\u00a0M"),
        "sep=;\n" + SPANISH,
        "Informe anual, 2024\n\n" + SPANISH,
        "Informe;;\nFecha:;hoy;\n" + SPANISH,
        SPANISH.replace("fecha\n", "fecha\n;-;-\n"),
        SPANISH.replace("fecha\n", "fecha\n(texto);€/año;dd/mm/aaaa\n"),
        f"```csv\n{SPANISH}```\n",
        SPANISH + "Total;25.400,25;\nFuente: INE\n",
        SPANISH.replace("15/01/2024", "15-ene-24")
        .replace("03/02/2024", "3 de febrero de 2024")
        .replace("30/12/2023", "30 Dec 2023"),
    ],
)
def test_layouts(read, text):
    assert_is_sample(read(text))


def test_workbook_takes_the_largest_sheet_and_names_error_cells(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Léeme"])
    sheet = book.create_sheet("Datos")
    for row in [
        ["Informe"],
        [],
        ["nombre", "ingresos", "fecha"],
        ["José Muñoz", 25400.5, datetime.date(2024, 1, 15)],
        ["Iñigo", None, datetime.datetime(2024, 2, 3)],
        [],
        ["Óscar", -0.25, datetime.date(2023, 12, 30)],
    ]:
        sheet.append(row)
    book.save(path := tmp_path / "d.xlsx")
    table = read_table(path)
    assert_is_sample(table)
    assert table.lines.tolist() == [4, 5, 7]
    assert "'Datos'" in table.notes[0]
    sheet["B5"] = "#DIV/0!"
    book.save(path)
    with pytest.raises(InputError, match=r"line 5.*#DIV/0!"):
        read_table(path)


@pytest.mark.parametrize(
    ("text", "values", "note"),
    [
        ("a;b\n1,5;2,5\n3,5;4,5\n", [1.5, 3.5], None),
        ("a;peso, kg\n1,5;2,5\n3,5;4,5\n", [1.5, 3.5], None),
        ("a\nsí, bien\nno\nya, ya\n", ["sí, bien", "no", "ya, ya"], None),
        ("a,b\n1,2,,\n3,4,,\n", [1, 3], None),
        ("a,b,c\nx y,1,2\nz w,,\n", ["x y", "z w"], None),
        ("a\n1,5\n2,5\n", [1.5, 2.5], None),
        ("a,b\n1.234,x;y\n2,z;w\n", [1.234, 2], None),
        ('a,b\n"1,234.5",x\n2,y\n', [1234.5, 2], None),
        ("a;b\n1.234;0,5\n7;1\n", [1234, 7], "decimal comma"),
        ("a;b\n1,234;x\n7;y\n", [1.234, 7], "decimal comma"),
        ("a;b\n12,5 %;x\n−50%;y\n", [0.125, -0.5], "fractions"),
        ("a;b\n1 200,50 €;x\n3 €;y\n", [1200.5, 3], "symbol"),
        ("a,b\n1,x\nN/A,y\n", [1, np.nan], "'N/A' (line 3)"),
        ("b,a\nx,1\ny\nz,2\n", [1, np.nan, 2], "line 3 ('y'), end early"),
        ("a,b\n08001,x\n28001,y\n", ["08001", "28001"], "codes"),
        ("a,b\nNA,1\n#ES,2\n", ["NA", "#ES"], None),
        ('a\tb\n"Hola" dijo\t1\n5" de alto\t2\n', ['"Hola" dijo', '5" de alto'], None),
        ("a,b\n" + "1,x\n2,x\n3+,x\n" * 5, ["1", "2", "3+"] * 5, "mixes"),
        ("a,b\nkg,\n1,x\n2,y\n", [1, 2], "line 2 ('kg'): it gives units"),
        ("a,b\n-,z\n1,x\n2,y\n", [np.nan, 1, 2], "'-' (line 2)"),
        ("a,b\n[none],-\nx,y\n", ["[none]", "x"], None),
        ("a,b\n1970-01-02 12:00,x\n1970-01-01,y\n", [1.5, 0], None),
    ],
)
def test_values_and_what_is_said_of_them(read, text, values, note):
    table = read(text)
    np.testing.assert_array_equal(table["a"], values)
    assert note in " ".join(table.notes) if note else not table.notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a;b\n7;x\n1.234;y\n", r"line 3, column 'a': '1.234' may be 1234 .*--decimal comma"),
        ('a,b\n"1,000",x\n', r"line 2.*'1,000' may be 1000"),
        ("a,b\n01/02/2024,x\n", r"line 2.*'01/02/2024'.*--date-order day"),
        ("a,b\n30/02/2024,x\n", r"line 2.*not a valid date"),
        ("a;b\n1,5;x\n2,5;x\n3.5;x\n", r"line 4.*'3.5'.*decimal comma"),
        ('a,b\n1,"x\ny"\n\n2,x\n3,x\n4 kg,x\n', r"line 7.*'4 kg' is not a number"),
        ("a,b\n4 kg,\n1,x\n2,x\n3,x\n", r"line 2.*'4 kg' is not a number"),
        ("a,b\nkg,\n1,x\n2,x\n30/02/2024,x\n", r"line 5.*is not a number"),
        ("a,b\n1e999,x\n", "not a valid number"),
        ("a,b\n5€,x\n6$,x\n", r"line 3.*one unit"),
        ("a,b,c\n1,2,3\n4,5,6\n1,2,3,4\n", r"line 4: 4 cells"),
        ("a,b\nx,1,5\ny,2,5\n", r"line 2: 3 cells"),
        ('a,b\n1,x\n2,"y\n3,z\n4,w\n', r"line 3.*quotation"),
        ('a,b\n1,x\n2,"y', r"line 3.*quotation"),
        ("5.1,3.5,setosa\n4.9,3.0,setosa\n", "not a column name"),
        ("a,a\n1,2\n", "named 'a'"),
        ("a,b\n", "no rows"),
        ("\n\n", "empty"),
    ],
)
def test_refusals_name_the_place(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_slip_far_down_is_found(read):
    rows = "".join(f"{i},x\n" for i in range(30_000))
    with pytest.raises(InputError, match="line 30002"):
        read(f"a,b\n{rows}1O,x\n")


def test_the_first_accent_may_come_late(read):
    table = read("a,b\n" + f"1,{'x' * 999}\n" * 1100 + "2,año\n", "cp1252")
    assert table["b"][-1] == "año"


def test_streaming_gives_the_same_rows_lines_and_notes(read):
    rows = "".join(f'{i};"año\n{i}";\n\n' if i % 3 else f"{i};x;y\n" for i in range(50))
    names = ["B", "a", "c"]
    whole = read(f"Informe\n\na;b;c\nkg;;\n{rows}Total;;9\n", text=names, only=names)
    batches = list(stream_table(whole.source, names, rows=16))
    assert [len(batch) for batch in batches] == [16, 16, 16, 2]
    assert len(whole.notes) == 3
    assert (batches[-1].names, batches[-1].notes) == (whole.names, whole.notes)
    assert np.concatenate([batch.lines for batch in batches]).tolist() == whole.lines.tolist()
    for name in names:
        assert np.concatenate([batch[name] for batch in batches]).tolist() == whole[name].tolist()


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_other_workbook_formats(suffix):
    """SPANISH, saved with xlwt and with odfpy."""
    assert_is_sample(read_table(Path(__file__).with_name(f"sample.{suffix}")))


def test_options(read):
    text = "A;b;c\n1.234;007;01/02/2024\n"
    assert read(text, only=["a"], decimal=",")["a"].tolist() == [1234]
    assert read(text, only=["a"], decimal=".")["a"].tolist() == [1.234]
    assert read(text, text=["a", "c"])["a"].tolist() == ["1.234"]


def test_unknown_column_lists_the_real_ones(read):
    table = read(SPANISH)
    assert table.find("INGRESOS") == "ingresos"
    with pytest.raises(InputError, match=r"mean 'ingresos'.*'nombre', 'ingresos', 'fecha'"):
        table["ingreso"]


def test_column_names_are_only_text(read):
    name = "x'); DROP TABLE cells; --"
    assert read(f",{name}\n0,5\n1,6\n").names == ["column 1", name]


def test_size_limit_and_missing_file(read, monkeypatch, tmp_path):
    for name in ("none.csv", "none.xlsx"):
        with pytest.raises(InputError, match="Cannot read"):
            read_table(tmp_path / name)
    monkeypatch.setattr(cells, "MAX_TABLE_BYTES", 20)
    with pytest.raises(InputError, match="limit"):
        read(SPANISH)


WORDS = st.text('abñ ,;|"\n\t#', max_size=6).map(lambda middle: f"p{middle}q")
NUMBERS = st.floats(allow_nan=False, allow_infinity=False).map(lambda x: f"{x:.16e}")


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(WORDS, NUMBERS), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_reads_back_what_the_csv_module_writes(tmp_path_factory, rows, separator):
    text = io.StringIO()
    mark = "," if separator == ";" else "."
    written = [(word, number.replace(".", mark)) for word, number in rows]
    csv.writer(text, delimiter=separator).writerows([("texto", "x"), *written])
    path = tmp_path_factory.mktemp("table") / "t.csv"
    path.write_bytes(text.getvalue().encode())
    table = read_table(path)
    assert table["texto"].tolist() == [word for word, _ in rows]
    assert table["x"].tolist() == [float(number) for _, number in rows]
