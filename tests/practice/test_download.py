"""Every student has exactly one row, in whatever layout the work comes."""

import zipfile
from unicodedata import normalize

import pytest

from compmath.errors import InputError
from compmath.practice import archives, submissions
from compmath.practice.marking.download import Download
from compmath.practice.marking.students import Student
from compmath.practice.names import with_exercise
from compmath.practice.submissions import Submission
from tests.practice.answers import RNN, SOFTMAX, hand_in, notebook, zipped
from tests.support import CLASSES

COURSE = with_exercise(list(CLASSES.values()))
S = SOFTMAX
MOODLE = {
    "Ana Ruiz_11_assignsubmission_file/321.py": S,
    "Ana Ruiz_11_assignsubmission_onlinetext/onlinetext.html": "<p>Hola</p>",
    "Íñigo O'Neil_321_assignsubmission_file_/t.zip": zipped({"t/a.py": S}),
}
PAIR = {"ana/a.py": S, "eva/a.py": S}
BOTH = ["Ana Ruiz", "Íñigo O'Neil"]
METADATA = """---
submission_7:
  :submitters:
  - :name: Ana Ruiz
    :sid: '007'
    :email: ana@example.edu
  - :name: "\\u00CD\\u00F1igo O'Neil"
    :sid:
    :email: inigo@example.edu
  :created_at: !ruby/object:ActiveSupport::TimeWithZone 2027-03-14 23:59:00.000000000 Z
"""


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


LAYOUTS = {
    "moodle": (MOODLE, BOTH),
    "moodle, flat": (
        {
            "Ana Ruiz_11_assignsubmission_file_321_softmax.py": S,
            "Ana Ruiz_11_assignsubmission_file_313_rnn.py": RNN,
            "Íñigo O'Neil_321_assignsubmission_file_t.zip": zipped({"a.py": S}),
        },
        BOTH,
    ),
    "moodle's zip in a folder": ({"MAT-Tarea 1-77.zip": zipped(MOODLE), "notas.xlsx": "x"}, BOTH),
    "beside its unzipped copy": ({"d.zip": zipped(MOODLE), **under("d", MOODLE)}, BOTH),
    "zipped again on a Mac": (
        {normalize("NFD", f"d/{name}"): content for name, content in MOODLE.items()}
        | {"__MACOSX/d/._x": "x", "d/.DS_Store": "x"},
        BOTH,
    ),
    "namesakes": (
        {f"Ana Ruiz_{n}_assignsubmission_file/a.py": S for n in (1, 2)},
        ["Ana Ruiz (1)", "Ana Ruiz (2)"],
    ),
    "canvas": (
        {
            "ruizana_321_9001_313_rnn.py": RNN,
            "ruizana_321_9002_softmax-1.py": S,
            "ruizana_321_text.html": "Hola",
            "oneilíñigo_LATE_44_9003_t.zip": zipped({"a.py": S}),
            "paz_eva_45_9004_2027_1_t.ipynb": notebook(S),
        },
        ["oneilíñigo", "paz_eva", "ruizana"],
    ),
    "canvas, anonymous": (
        {"anon_a1B2c_9001_a.py": S, "LATE_anon_Zx9k0_9002_a.py": S},
        ["anon_a1B2c", "anon_Zx9k0"],
    ),
    "only like canvas": (
        {f"{name}_2027_1_t.zip": zipped({"a.py": S}) for name in ("ana", "eva")},
        ["ana_2027_1_t", "eva_2027_1_t"],
    ),
    "gradescope": (
        under("assignment_1_export", {"submission_metadata.yml": METADATA, "submission_7/a.py": S}),
        BOTH,
    ),
    "classroom": (
        {f"t-1-submissions/t-1-{user}/src/a.py": S for user in ("ana-r", "ana-z")},
        ["ana-r", "ana-z"],
    ),
    "clones": (
        {f"repos/t1-{user}/{file}": S for user in ("ana", "eva") for file in ("a.py", ".git/HEAD")},
        ["ana", "eva"],
    ),
    "one folder too high": ({"entregas/ana/a.py": S, "entregas/eva/t/a.py": S}, ["ana", "eva"]),
    "sections": (
        {f"{part}/{part}{name}/a.py": S for part in "AB" for name in ("na", "va", "za")},
        ["Ana", "Ava", "Aza", "Bna", "Bva", "Bza"],
    ),
    "a small section": (
        {f"{path}/a.py": S for path in ("A/ana", "A/eva", "A/luis", "B/olga", "B/paz")},
        ["ana", "eva", "luis", "olga", "paz"],
    ),
    "folders named as sections": (
        {f"Sección {path}/a.py": S for path in ("1/ana", "1/eva", "2/luis")},
        ["ana", "eva", "luis"],
    ),
    "two attempts each": (
        {f"{who}/{word}/a.py": S for who in ("ana", "eva") for word in ("bien", "mal")},
        ["ana", "eva"],
    ),
    "an autograder's one student": (
        {f"student/{word}/a.py": S for word in ("primero", "segundo")},
        ["student"],
    ),
    "a group of one, a folder too high": ({"entregas/ana/a.py": S}, ["ana"]),
    "loose files named after the assignment": (
        {
            "tarea-1 - Eva Paz.ipynb": notebook(S),
            "ana_ejercicio_1.py": S,
            "ana_ejercicio_2.py": RNN,
            "ana_321_sol.py": S,
            "Copia de Tarea 1 Luis de la Cruz.py": S,
            "Sol.py": S,
        },
        ["ana", "Eva Paz", "Luis de la Cruz", "Sol"],
    ),
    "loose files": (
        {
            "ana_321_softmax.py": S,
            "ana_313.py": RNN,
            "Eva Paz.ipynb": notebook(S),
            "19.305.456-K_softmax.py": S,
            "luis/a.py": S,
            "solucion.py": S,
            "corregir.py": "print(1)",
        },
        ["19.305.456-K", "ana", "Eva Paz", "luis"],
    ),
    "one student's versions": (
        {f"ana/{v}/321.py": S for v in ("ejercicios", "ejercicios - copia", "v2", "soluciones")},
        ["ana"],
    ),
    "a student's topics": (
        {"ana/suave/a.py": S, "ana/red/a.py": RNN, "eva/a.py": S},
        ["ana", "eva"],
    ),
    "one student's exercises": ({"ana/softmax/a.py": S, "ana/313_rnn/a.py": RNN}, ["ana"]),
    "one student's files, deeper": ({"ana/tarea/suave.py": S, "ana/tarea/red.py": RNN}, ["ana"]),
    "the only group": ({"Grupo B/ana/a.py": S, "Grupo B/eva/a.py": S}, ["ana", "eva"]),
    "teams": ({f"entregas/Grupo {n}/a.py": S for n in (1, 2)}, ["Grupo 1", "Grupo 2"]),
    "one student's numbering": (
        {f"{who}/ej_{n}_{300 + n}_a.py": S for who in ("ana", "eva") for n in (1, 2)},
        ["ana", "eva"],
    ),
    "one student's attempts": ({f"ana/{word}.py": S for word in ("bien", "mal", "otra")}, ["ana"]),
    "namesakes in two sections": (
        {f"{part}/{name}/a.py": S for part in "AB" for name in ("Ana", f"E{part}", f"L{part}")},
        ["Ana", "Ana (2)", "EA", "EB", "LA", "LB"],
    ),
    "one student's days": (
        {f"ana/{day}/a.py": S for day in ("lunes", "martes", "jueves")} | {"eva/a.py": S},
        ["ana", "eva"],
    ),
    "numbers": ({f"entregas/00{n}/a.py": S for n in (1, 2)}, ["001", "002"]),
    "a plain zip and its copy": (
        {"download.zip": zipped(PAIR), **under("download", PAIR)},
        ["ana", "eva"],
    ),
    "a zip and its folder": ({"Ana/a.py": S, "Ana.zip": zipped({"a.py": S})}, ["Ana"]),
    "names that differ by little": ({"Ana/a.py": S, "ana\xa0/a.py": S}, ["Ana", "ana (2)"]),
}


@pytest.mark.parametrize("source", ["download", "download.zip"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_student_is_found_once_with_their_work(tmp_path, layout, source):
    files, names = LAYOUTS[layout]
    hand_in(tmp_path / source, files)
    students = Download(tmp_path / source, COURSE).students()
    assert [student.name for student in students] == names
    for student in students:
        assert any("def softmax" in script.text for script in Submission(student.work).scripts())


@pytest.mark.parametrize("second", [S, RNN], ids=["the same exercise", "another"])
@pytest.mark.parametrize("folder", ["paz", "paz/tarea"])
def test_the_only_folder_may_be_a_student_or_a_group(tmp_path, folder, second):
    files = under(folder, {"rosa/a.py": S, "mar/a.py": second})

    def found(source, *roster):
        hand_in(tmp_path / source, files)
        students = Download(tmp_path / source, COURSE, listed=[*map(Student, roster)]).students()
        return [student.name for student in students]

    with pytest.raises(InputError, match="paz has no folder beside it, and holds mar, rosa"):
        found("d")
    assert found("d", "Luis Paz") == ["paz"]
    assert found("d", "Rosa Gil", "Mar Sol") == found("paz.zip") == ["mar", "rosa"]


def test_three_who_answer_one_exercise_are_said_to_be_taken_for_a_group(tmp_path):
    hand_in(tmp_path, under("mat1", PAIR | {"luis/a.py": S}))
    assert len((download := Download(tmp_path, COURSE)).students()) == 3
    assert [remark.en[:25] for remark in download.remarks] == ["mat1 is taken for a group"]


def test_a_tiny_group_is_not_merged_when_only_one_answers(tmp_path):
    hand_in(tmp_path, {"entregas/ana/a.py": S, "entregas/eva/foto.png": "x"})
    assert [student.name for student in Download(tmp_path, COURSE).students()] == ["ana", "eva"]


def test_the_roster_tells_a_lone_group_in_which_only_one_answers(tmp_path):
    hand_in(tmp_path, {"mat1/ana/a.py": S, "mat1/eva/informe.pdf": "x"})
    download = Download(tmp_path, COURSE, listed=[Student("Ana Gil"), Student("Eva Sol")])
    assert [student.name for student in download.students()] == ["ana", "eva"]


def test_a_damaged_zip_among_loose_files_is_one_students_trouble(tmp_path):
    hand_in(tmp_path, {"ana.py": S, "eva.zip": "PK"})
    assert [student.name for student in Download(tmp_path, COURSE).students()] == ["ana", "eva"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp850"])
def test_accents_in_a_zip_that_does_not_declare_its_encoding(tmp_path, encoding):
    name = "Ángel Muñoz".encode(encoding)
    packed = zipped({"?" * len(name) + "/a.py": S, "Eva/a.py": S})
    (tmp_path / "d.zip").write_bytes(packed.replace(b"?" * len(name), name))
    assert Download(tmp_path / "d.zip", COURSE).students()[0].name == "Ángel Muñoz"


@pytest.mark.parametrize(
    ("files", "source", "says"),
    [
        ({"d.zip": zipped(MOODLE)[:200]}, "d.zip", "d.zip: the zip is damaged"),
        ({"d/d.zip": zipped(MOODLE)[:200]}, "d", "d.zip: the zip is damaged"),
        ({"d/submission_metadata.yml": "a: [", "d/s/a.py": S}, "d", "metadata.yml is damaged"),
        ({"d/tarea-1.py": S, "d/tarea-1 (1).py": S}, "d", "bear nobody's name"),
        ({"d/notas.xlsx": "x"}, "d", "holds no submissions"),
        ({"d.rar": "x"}, "d.rar", "neither a folder nor a zip"),
        ({}, "d", "no folder or zip"),
    ],
)
def test_a_bad_download_is_named(tmp_path, files, source, says):
    hand_in(tmp_path, files)
    with pytest.raises(InputError, match=says):
        Download(tmp_path / source, COURSE).students()


@pytest.mark.parametrize(
    ("module", "limit", "compression", "why"),
    [
        (archives, "MAX_ZIP_BYTES", zipfile.ZIP_DEFLATED, "over the limit"),
        (submissions, "MAX_FILES", zipfile.ZIP_DEFLATED, "more than 1 files"),
        (submissions, "MAX_ZIPS", zipfile.ZIP_BZIP2, "unusual compression"),
    ],
)
def test_zips_past_a_limit_are_not_read(tmp_path, monkeypatch, module, limit, compression, why):
    hand_in(tmp_path, {"a.zip": zipped({"321.py": S, "313.py": RNN}, compression)})
    monkeypatch.setattr(module, limit, 1)
    work = Submission([tmp_path])
    assert not work.scripts()
    assert why in next(iter(work.unread.values())).en
