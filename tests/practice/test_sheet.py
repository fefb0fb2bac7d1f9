import html
import os
import re
import shlex
from collections import Counter
from itertools import chain, islice
from pathlib import Path

import pytest

from compmath.course.catalog import CourseClass, discover
from compmath.errors import InputError
from compmath.practice.name_list import read_names
from compmath.practice.sheets import Page
from compmath.practice.variants import numbers, spread_seeds
from compmath.render.paper.saving import Destination
from tests.practice.own_problems import write_class
from tests.support import CLASSES, called, cli

NAMES = ["García, Ana", "Ismail <script>x</script>", "Ñuño O'Neil"]


def pages(path):
    return path.read_text(encoding="utf-8").split("<table")[1:]


def commands(page):
    found = re.findall(r'"command"><code>compmath (.*?)</code>', page)
    return [shlex.split(html.unescape(command)) for command in found]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sheets")
    (folder / "names.txt").write_text("\n".join(NAMES), encoding="utf-8")
    options = "--roster", "names.txt", "--title", "<i>1º & 2º", "--lang", "en"
    own = "--classes", write_class(folder).parent
    done = cli("sheet", 901, 352, "--out", "a.html", *options, *own, cwd=folder)
    assert (done.returncode, done.stderr) == (0, "")
    return folder


def test_each_student_has_a_named_variant_whose_words_stay_text(made):
    sheets, keys = pages(made / "a.html"), pages(made / "a-key.html")
    for name, sheet, key in zip(NAMES, sheets, keys, strict=True):
        assert f"Name: {html.escape(name)}" in sheet
        assert re.search(r"Variant \d\d-\w\w", sheet)[0] in key
        assert sheet.count('class="box"') == key.count('class="answer"') == 2 + 7
    assert not re.search("<script|<i>|0 < w|http", "".join(sheets + keys))


def test_a_sheet_has_neither_answers_nor_seeds(made):
    for sheet, key in zip(pages(made / "a.html"), pages(made / "a-key.html"), strict=True):
        secrets = re.findall(r"--seed (\d+)", key)
        secrets += re.findall(r"\d+\.\d\d+", " ".join(re.findall(r"→ (.*?)<", key)[:2]))
        assert len(secrets) >= 4
        assert [secret for secret in secrets if secret in sheet] == []
        assert "s = Σ ____" in sheet


@pytest.mark.skipif(os.name == "nt", reason="splits commands as a POSIX shell does")
def test_the_keys_commands_replay_a_variant_and_make_the_same_files(made):
    keys = pages(made / "a-key.html")
    answers = re.findall(r'"answer">→ (.*?)<', keys[1])
    own, closing = commands(keys[1])
    assert cli(*own, input="\n".join(answers[:2])).returncode == 0
    assert cli(*closing, input="\n".join(answers[2:])).returncode == 0

    before = {path: path.read_bytes() for path in made.glob("*.html")}
    for path in before:
        path.write_text("mine")
    refused = cli(*commands(keys[0])[0], cwd=made)
    assert (refused.returncode, (made / "a.html").read_text()) == (2, "mine")
    assert cli(*commands(keys[0])[0], "--overwrite", cwd=made).returncode == 0
    assert {path: path.read_bytes() for path in before} == before


def test_the_numbers_are_fresh_by_default(tmp_path):
    for name in ("a.html", "b.html"):
        assert called("sheet", 352, "--out", tmp_path / name).returncode == 0
    [first], [second] = pages(tmp_path / "a.html"), pages(tmp_path / "b.html")
    assert "Nombre: ____" in first
    assert first.partition("</thead>")[2] != second.partition("</thead>")[2]


def test_no_problem_repeats_while_there_are_others(tmp_path):
    for course_class, students in [(CLASSES["352"], 20), (CourseClass(write_class(tmp_path)), 47)]:
        seeds = [0, *islice(spread_seeds(course_class, 1), students)]
        drawn = [problem for seed in seeds for problem in numbers(course_class, seed)]
        assert len(set(drawn)) == len(drawn)


def test_shared_problems_are_noted(tmp_path):
    own = "--classes", write_class(tmp_path).parent
    done = called("sheet", 901, "--students", 100, "--seed", 1, "--out", tmp_path / "a.html", *own)
    assert (done.returncode, len(pages(tmp_path / "a.html"))) == (0, 100)
    assert "901 Escalar (48)" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--out", "a.docx"], "ends in .html or .pdf"),
        (["--out", "taken.html"], "taken-key.html already exists"),
        (["--out", "a.html", "--students", 2, "--roster", "taken-key.html"], "not both"),
        (["--out", "a.html", "--roster", "none.txt"], "none.txt"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, arguments, message):
    (tmp_path / "taken-key.html").write_text("mine")
    done = called("sheet", 352, *arguments, cwd=tmp_path)
    assert (done.returncode, message in done.stderr) == (2, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("earlier", [[], ["old key"]])
def test_sheets_that_cannot_be_written_leave_the_key_as_it_was(tmp_path, earlier):
    destination, page = Destination(tmp_path / "a.html", overwrite=True), Page("", "", "", [])
    for text in earlier:
        destination.key.write_text(text)
    destination.sheets.mkdir()
    with pytest.raises(InputError):
        destination.save([page], [page], "en")
    assert [path.read_text() for path in filter(Path.is_file, tmp_path.iterdir())] == earlier


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("```\nZoe Paz\n```", ["Zoe Paz"]),
        ("\ufeffIsmail Khan\r\n\r\nRut\r\n", ["Ismail Khan", "Rut"]),
        ('Paz, Zoe\n"Gil, Ana"\nLuis\n', ["Paz, Zoe", "Gil, Ana", "Luis"]),
        ("Grupo B\n\nNombre\nPaz, Zoe\nAna\nAna\n", ["Paz, Zoe", "Ana", "Ana (2)"]),
        ("Nombre;Apellidos;Correo\nZoe;Paz;z@b.es\nAna;Gil;a@b.es\n", ["Zoe Paz", "Ana Gil"]),
    ],
)
def test_names_come_from_a_list_or_a_table_in_order(tmp_path, text, names):
    (tmp_path / "names.csv").write_text(text, encoding="utf-8", newline="")
    assert read_names(tmp_path / "names.csv") == names


@pytest.mark.parametrize("text", ["", "Nombre\n", "x,y\n1,2\n3,4\n"])
def test_a_file_without_names_is_refused(tmp_path, text):
    (tmp_path / "names.csv").write_text(text)
    with pytest.raises(InputError, match=r"no names|no column of students"):
        read_names(tmp_path / "names.csv")


def test_when_versions_run_out_the_least_repeated_is_handed_out(monkeypatch):
    def numbers(course_class, seed):
        return f"a{seed % 4}", f"b{seed % 7}"

    monkeypatch.setattr("compmath.practice.variants.numbers", numbers)
    versions = [numbers(None, seed) for seed in range(28)]
    given = [versions[0]]  # the lesson's
    for seed in islice(spread_seeds(discover()[0], 1), 90):
        sheets, problems = Counter(given), Counter(chain(*given))
        repeats = {v: (sheets[v], problems[v[0]] + problems[v[1]]) for v in versions}
        given.append(numbers(None, seed))
        assert repeats[given[-1]] == min(repeats.values())
