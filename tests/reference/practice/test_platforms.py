"""From each platform's download and roster to the files that it imports."""

import csv
import io
import re
import zipfile

import pytest
from openpyxl import Workbook

from tests.practice.answers import (
    NAIVE_SOFTMAX,
    RNN,
    SOFTMAX,
    compmath,
    hand_in,
    notebook,
    rows_of,
    starter_of,
    zipped,
)

BOTH = {"313.py": RNN, "softmax.py": SOFTMAX}
TASK = 'title = "Tarea 1"\n[points]\n313 = 3\n321 = 1\n'
SPANISH = ["Identificador", "Nombre completo", "Dirección de correo", "Estado", "Calificación"]
SPANISH += ["Calificación máxima", "Última modificación (entrega)"]
SPANISH += ["Última modificación (calificación)", "Comentarios de retroalimentación"]
SENT, WHEN = "Enviado para calificar", "lunes, 15 de marzo de 2027, 10:00"
LATE = f"{SENT} - 1 día 2 horas después"
WORKSHEET = [
    SPANISH,
    ["Participante 11", "Ana Núñez", "a@x.es", SENT, "", "7,00", WHEN, "-", ""],
    ["Participante 12", "Ana Núñez", "b@x.es", LATE, "", "7,00", WHEN, "-", "Ojo"],
    ["Participante 305", "=Luis_Paz", "c@x.es", SENT, "", "7,00", WHEN, "-", ""],
    ["Participante 14", "Eva Sol", "d@x.es", "Sin entrega", "", "7,00", "-", "-", ""],
    ["Participante 15", "Rui Roto", "e@x.es", SENT, "", "7,00", WHEN, "-", ""],
]  # fmt: skip
MOODLE = {
    "Ana Núñez_11_assignsubmission_file/t.ipynb": notebook("!pip install x", RNN, SOFTMAX),
    "Ana Núñez_11_assignsubmission_onlinetext/onlinetext.html": "<p>Gracias</p>",
    "Ana Núñez_12_assignsubmission_file/t.zip": zipped(BOTH | {"305_b.py": starter_of(305)}),
    "=Luis Paz_305_assignsubmission_file/a.py": RNN + NAIVE_SOFTMAX,
    "Rui Roto_15_assignsubmission_file/t.ipynb": notebook(RNN, SOFTMAX)[:200],
}
RULES = """
[scale]
min = 1
max = 7
pass = 4
pass_at = "60%"
[credit.321]
no-max-shift = "50%"
[late]
per_day = "10%"
"""


def table(rows, delimiter=","):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue()


def workbook(rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for cell in book.active["B"]:
        cell.data_type = "s"
    book.save(packed := io.BytesIO())
    return packed.getvalue()


def grade(root, download, roster=None, task=None, name="lista.csv"):
    hand_in(root / "d.zip", download)
    hand_in(root, {name: roster or "", "t.toml": task or ""})
    options = ["--roster", root / name] * bool(roster) + ["--assignment", root / "t.toml"] * bool(
        task
    )
    return compmath("grade", root / "d.zip", "--out", root / "n.csv", "--lang", "en", *options)


def totals(root):
    return {name: row[-1] for name, row in list(rows_of(root / "n.csv").items())[1:]}


@pytest.mark.parametrize(
    ("name", "roster"),
    [
        ("hoja.csv", table(WORKSHEET).encode("utf-8-sig")),
        ("excel.csv", table([*WORKSHEET, [""] * 9], ";").encode("cp1252")),
        ("hoja.xlsx", workbook(WORKSHEET)),
    ],
    ids=["moodle's", "spanish excel's", "workbook"],
)
def test_moodle(tmp_path, name, roster):
    result = grade(tmp_path, MOODLE, roster, TASK + RULES, name)
    assert result.exit_code == 1
    assert rows_of(tmp_path / "n.csv") == {
        "student": ["313", "321", "total"],
        "Ana Núñez (11)": ["100", "100", "7.0"],
        "Ana Núñez (12)": ["100", "100", "5.5"],  # two days begun leave 80 %
        "'=Luis_Paz": ["100", "50", "6.1"],  # 87.5 %
        "Eva Sol": ["0", "0", "1.0"],
        "Rui Roto": ["", "", ""],
    }
    assert "Rui Roto: t.ipynb: the notebook is damaged" in result.stdout
    assert "Eva Sol: Handed in nothing" in result.stdout
    filled = rows_of(tmp_path / "n-moodle.csv")
    assert filled.pop("Identificador") == SPANISH[1:]
    assert list(filled) == [row[0] for row in WORKSHEET[1:]]
    assert [row[3] for row in filled.values()] == ["7.0", "5.5", "6.1", "1.0", ""]
    assert {row[6] for row in filled.values()} == {"-"}
    assert filled["Participante 12"][-1] == "Ojo"
    assert filled["Participante 305"][0] == "'=Luis_Paz"
    with zipfile.ZipFile(tmp_path / "n-feedback.zip") as archive:
        # Moodle's importer: five pieces at most, of which the second is the participant.
        pieces = {name.split("_", 4)[1]: name for name in archive.namelist()}
        assert pieces.keys() == {"11", "12", "305", "14"}
        assert {n.split("_", 2)[2] for n in pieces.values()} == {
            "assignsubmission_file_feedback.txt"
        }
        assert "they overflow" in archive.read(pieces["305"]).decode()


def test_marks_take_the_worksheets_maximum_and_overrides_settle_the_rest(tmp_path):
    task = TASK + '[overrides]\n"roto, rui" = 90\n"c@x.es" = { 321 = "20%" }\n'
    assert grade(tmp_path, MOODLE, table(WORKSHEET), task).exit_code == 0
    assert list(totals(tmp_path).values()) == ["80", "100", "100", "0", "90"]
    filled = rows_of(tmp_path / "n-moodle.csv")
    assert [row[3] for row in filled.values()][1:] == ["7", "7", "5.6", "0", "6.3"]


def test_a_download_of_some_students_gives_the_others_no_zero(tmp_path):
    result = grade(tmp_path, dict(list(MOODLE.items())[:1]), table(WORKSHEET), TASK)
    filled = rows_of(tmp_path / "n-moodle.csv")
    assert [row[3] for row in filled.values()][1:] == ["7", "", "", "0", ""]
    assert "Rui Roto: The worksheet says that they handed in" in result.stdout


CANVAS_ROSTER = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Tarea 1 (8),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,20.00,(read only)
"Núñez, Ana",321,007,ana,A,4.00,,80
"Paz, Luis",44,008,luis,A,5.00,,100
"Sol, Eva",45,009,eva,A,,,
"Student, Test",99,,abc,A,,,
"""
CANVAS = {
    "núñezana_321_9001_rnn.py": RNN,
    "núñezana_321_9002_softmax-1.py": SOFTMAX,
    "pazluis_LATE_44_9003_t.zip": zipped(BOTH),
}


def test_canvas(tmp_path):
    assert grade(tmp_path, CANVAS, CANVAS_ROSTER, TASK + "[late]\npenalty = 0.25").exit_code == 0
    assert totals(tmp_path) == {"Núñez, Ana": "100", "Paz, Luis": "75", "Sol, Eva": "0"}
    assert rows_of(tmp_path / "n-canvas.csv") == {
        "Student": ["ID", "SIS User ID", "SIS Login ID", "Section", "Tarea 1 (8)"],
        "Points Possible": ["", "", "", "", "20"],
        "Núñez, Ana": ["321", "007", "ana", "A", "20"],
        "Paz, Luis": ["44", "008", "luis", "A", "15"],
        "Sol, Eva": ["45", "009", "eva", "A", "0"],
    }
    with zipfile.ZipFile(tmp_path / "n-feedback.zip") as archive:
        # Canvas's importer: the first two pieces of digits are the user and one of their files.
        ids = [[p for p in name.split("_") if p.isdigit()][:2] for name in archive.namelist()]
    assert ids == [["321", "9001"], ["44", "9003"]]


def test_canvas_does_not_say_how_late_so_a_daily_penalty_is_left_to_the_instructor(tmp_path):
    task = TASK + "[late]\nper_day = 0.1\n"
    assert grade(tmp_path / "a", CANVAS, task=task).exit_code == 1
    assert totals(tmp_path / "a") == {"núñezana": "100", "pazluis": ""}
    assert grade(tmp_path / "b", CANVAS, task=task + "[late.days]\npazluis = 3").exit_code == 0
    assert totals(tmp_path / "b")["pazluis"] == "70"


def test_gradescope(tmp_path):
    entry = "submission_{}:\n  :created_at: 2027-03-{} 12:00:00.000000000 Z\n  :submitters:\n"
    person = "  - :name: {0}\n    :sid: '{1}'\n    :email: {1}@x.edu\n"
    metadata = entry.format(1, 14) + person.format("Ana Núñez", 1) + person.format("Luis Paz", 2)
    metadata += entry.format(2, 15) + person.format("Eva Sol", 3)
    files = {f"x_export/submission_{n}/{name}": code for n in (1, 2) for name, code in BOTH.items()}
    files["x_export/submission_metadata.yml"] = metadata
    roster = "First Name,Last Name,SID,Email\nAnita,N,1,1@x.edu\nL,P,2,2@x.edu\nE,S,3,\nRui,R,4,\n"
    task = TASK + "[late]\ndue = 2027-03-14T23:59:00-03:00\npenalty = 0.5\n"
    assert grade(tmp_path, files, roster, task).exit_code == 0
    assert totals(tmp_path) == {"Anita N": "100", "E S": "50", "L P": "100", "Rui R": "0"}


def test_github_classroom(tmp_path):
    users = ("anita99", "Luis-P")
    files = {f"t1-submissions/t1-{u}/{name}": code for u in users for name, code in BOTH.items()}
    roster = '"identifier","github_username","github_id","name"\n'
    roster += '"Núñez, Ana","anita99","1",""\n"Paz, Luis","luis-p","2","L"\n"Sol, Eva","","",""\n'
    assert grade(tmp_path, files, roster).exit_code == 0
    assert totals(tmp_path) == {"Núñez, Ana": "100", "Paz, Luis": "100", "Sol, Eva": "0"}


LIST = "Lista del curso;;\nRUT;Apellidos;Nombres\n19.305.456-K;Núñez Soto;Ana María\n"
LIST += "20.111.222-3;Paz Paz;Luis\n21.000.111-2;Sol Mar;Eva\n7.000.000-1;Roto Gil;Rui\n"


def test_a_plain_list_places_folders_by_name_or_number(tmp_path):
    folders = ("19305456-k_tarea", "LUIS_PAZ_PAZ", "eva sol")
    grade(tmp_path, {f"{name}/a.py": SOFTMAX for name in folders}, LIST.encode("cp1252"))
    assert list(totals(tmp_path).values()) == ["100", "100", "100", "0"]


def test_work_that_cannot_be_placed_makes_nobody_a_zero(tmp_path):
    result = grade(tmp_path, {f"{name}/a.py": SOFTMAX for name in ("Luis Paz", "xX_pro")}, LIST)
    assert list(totals(tmp_path).values()) == ["", "", "100", "", "100"]
    assert "may be theirs: xX_pro" in result.stdout
    assert "xX_pro" not in (tmp_path / "n-feedback/Eva Sol Mar.txt").read_text("utf-8")


@pytest.mark.parametrize(
    ("extra", "absent"),
    [
        ({"tarea-1 (1).ipynb": notebook(SOFTMAX)}, ""),
        ({"321_softmax.py": starter_of(321)}, "0"),
        ({"Nueva carpeta/.DS_Store": "x"}, "0"),
    ],
)
def test_only_real_work_with_no_owner_puts_the_absent_in_doubt(tmp_path, extra, absent):
    result = grade(tmp_path, {"Luis Paz/a.py": SOFTMAX, **extra}, LIST)
    assert totals(tmp_path)["Eva Sol Mar"] == absent
    assert result.exit_code == (absent == "")


def test_what_may_hold_a_missing_answer_is_left_to_the_instructor(tmp_path):
    saved, blank = ".ipynb_checkpoints/t-checkpoint.ipynb", notebook(starter_of(321))
    beside = {
        "ana": {"softmax.pdf": "x"},
        "bea": {"informe.pdf": "x"},
        "cai": {"informe.pdf": "x", "t.ipynb": blank},
        "dan": {"313.pdf": "x", "datos.csv": "x", saved: blank},
        "eva": {saved: notebook(SOFTMAX), "t.ipynb": blank},
        "flo": {saved: notebook(NAIVE_SOFTMAX), "t.py": SOFTMAX, "informe.pdf": "x"},
    }
    files = {f"{who}/{n}": c for who in beside for n, c in (beside[who] | {"a.py": RNN}).items()}
    result = grade(tmp_path, files, task=TASK)
    assert list(totals(tmp_path).values()) == ["", "", "75", "75", "", "100"]
    assert "cai: 321: not begun, and informe.pdf" in result.stdout
    assert f"may be in {saved}" in " ".join(result.stdout.split())


def test_a_third_of_the_points_goes_back_as_a_third(tmp_path):
    roster = "Student,ID,SIS User ID,Section,Tarea 1 (8)\nPoints Possible,,,,3\nAna Paz,7,1,A,\n"
    grade(tmp_path, {"pazana_7_9_a.py": SOFTMAX}, roster, TASK.replace("= 3", "= 2"))
    assert totals(tmp_path) == {"Ana Paz": "33"}
    assert rows_of(tmp_path / "n-canvas.csv")["Ana Paz"][-1] == "1"


@pytest.mark.parametrize(
    ("roster", "task", "says"),
    [
        ("a,b\n1,2\n", TASK, "lista.csv has no column of students"),
        (b"\0\1\2\xff" * 9, TASK, "lista.csv"),
        ("Nombre,Correo\nOtra Gente,o@x.es\n", TASK, "None of the submissions.*lista.csv"),
        (table([*WORKSHEET, WORKSHEET[1]]), TASK, "lista.csv lists Ana Núñez .11. twice"),
        (table([row[:7] for row in WORKSHEET]), TASK, "lista.csv lacks the column Last modified"),
        (table(WORKSHEET), TASK + '[overrides]\n"Eva Sal" = 5', "Did you mean 'Eva Sol'"),
        (table(WORKSHEET), TASK + '[overrides]\n"Ana Núñez" = 5', r"could be Ana Núñez \(11\) or"),
        (table(WORKSHEET).replace("7,00", "n/a"), TASK, "the maximum mark is 'n/a'"),
        (table(WORKSHEET), TASK + '[overrides]\n"Eva Sol" = 5\n"d@x.es" = 6', "are one student"),
        (None, TASK + RULES, "nothing tells who was late"),
    ],
    ids=range(10),
)
def test_what_cannot_work_is_refused_before_anything_is_written(tmp_path, roster, task, says):
    result = grade(tmp_path, MOODLE, roster, task)
    assert result.exit_code == 2
    assert re.search(says, result.stderr)
    assert len(list(tmp_path.iterdir())) == 3


def test_a_document_in_place_of_the_project_is_left_to_the_instructor(tmp_path):
    files = {"ana/informe.pdf": "x", "eva/datos.csv": "x"}
    result = grade(tmp_path, files, task='title = "GPT"\n[points]\nproject-scalar = 1\n')
    assert totals(tmp_path) == {"ana": "", "eva": "0"}
    assert "may be in informe.pdf" in result.stdout
