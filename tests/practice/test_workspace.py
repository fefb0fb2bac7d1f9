"""The learner's loop, through the command line."""

import json
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from threading import Timer

import pytest

from compmath.course.catalog import discover
from compmath.practice.ledger import Entry, Ledger
from compmath.practice.names import starter_name, with_exercise
from compmath.practice.workspace import Workspace
from tests.practice.answers import (
    ATTENTION,
    ENDLESS,
    EXITS,
    NAIVE_SOFTMAX,
    RNN,
    SOFTMAX,
    compmath,
    hand_in,
    notebook,
)

FEW = [c for c in discover() if c.id in ("313", "321", "325")]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    Workspace(tmp_path, FEW, print).add_missing(FEW, "es")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def softmax(folder):
    return folder / "321_softmax.py"


def states():
    report = json.loads(compmath("progress", "--json").stdout)
    return [exercise["state"] for exercise in report["exercises"]]


def test_init_writes_every_starter_and_later_only_the_missing(tmp_path):
    assert compmath("init", tmp_path).exit_code == 0
    names = {starter_name(c) for c in with_exercise(discover())}
    assert {path.name for path in tmp_path.glob("*.py")} == names
    (tmp_path / "321_softmax.py").write_text("mine")
    (tmp_path / "313_rnn_y_recurrencia.py").unlink()
    assert compmath("init", tmp_path, "--lang", "en").exit_code == 0
    assert (tmp_path / "321_softmax.py").read_text() == "mine"
    assert "Walk the sequence" in (tmp_path / "313_rnn_y_recurrencia.py").read_text("utf-8")


def test_from_the_starter_to_a_pass(softmax):
    untouched = compmath("check", 321)
    assert untouched.exit_code == 1
    assert "Aún no está escrita" in untouched.stdout
    softmax.write_text(NAIVE_SOFTMAX)
    wrong = compmath("check")
    assert wrong.exit_code == 1
    assert "se desbordan" in wrong.stdout
    assert "z = [1000, 1001, 999]" in wrong.stdout
    assert ["Pista 2/3" in compmath("hint").stdout for _ in range(2)] == [False, True]
    assert states() == ["todo", "failing", "todo"]
    softmax.write_text(SOFTMAX)
    right = compmath("check")
    assert right.exit_code == 0
    assert "compmath check 325" in right.stdout
    assert "Solved: 1 of 3" in compmath("progress", "--lang", "en").stdout
    softmax.write_text(EXITS)
    assert states() == ["todo", "failing", "todo"]


def test_a_notebook_is_checked_like_a_file_and_its_lines_are_counted_by_cell(tmp_path):
    assert compmath("init", tmp_path, 321, "--notebook").exit_code == 0
    assert [path.name for path in tmp_path.glob("[!.]*")] == ["321_softmax.ipynb"]
    assert "Aún no está escrita" in compmath("check", "--dir", tmp_path).stdout
    (tmp_path / "321_softmax.ipynb").write_text(notebook("!ls\n", "def softmax(z):\n    z / y"))
    assert "celda 3, línea 2: z / y" in compmath("check", "--dir", tmp_path).stdout


def test_progress_follows_a_helper_file(folder, softmax):
    softmax.write_text("import mio\ndef softmax(z):\n    return mio.suave(z)\n")
    for source, state in [(SOFTMAX, "passed"), (NAIVE_SOFTMAX, "failing")]:
        (folder / "mio.py").write_text(source.replace("softmax", "suave"))
        assert states() == ["todo", state, "todo"]


def test_json_keeps_its_contract_whatever_is_printed(tmp_path):
    (file := tmp_path / "mine.py").write_text("print('∂L/∂w')\n" + NAIVE_SOFTMAX, "utf-8")
    result = compmath("check", 321, "--file", file, "--json", "--lang", "en")
    report = json.loads(result.stdout, parse_constant=pytest.fail)
    assert list(report) == ["lab", "passed", "score", "cases", "diagnosis"]
    assert (result.exit_code, report["lab"], report["passed"]) == (1, "321", False)
    assert report["score"] == 0.75
    assert report["diagnosis"]["id"] == "no-max-shift"
    assert "overflow" in report["diagnosis"]["message"]
    assert report["cases"][0]["printed"] == "∂L/∂w\n"
    assert list(tmp_path.iterdir()) == [file]


def test_an_exception_shows_the_learners_line_and_prints_cannot_command_the_terminal(softmax):
    softmax.write_text("def softmax(z):\n    print('\\x1b[2J[bold]')\n    return z / total\n")
    shown = compmath("check", 321).stdout
    assert "NameError" in shown
    assert "línea 3: return z / total" in shown
    assert "\\x1b[2J[bold]" in shown
    assert "Traceback" not in shown
    assert "attempt.py" not in shown


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_files_as_windows_saves_them(softmax, encoding):
    source = f"# Solución de Iñaki\nprint('año')\n{SOFTMAX}".replace("\n", "\r\n")
    softmax.write_bytes(source.encode(encoding))
    result = compmath("check", softmax.name)
    assert result.exit_code == 0
    assert "año" in result.stdout


def test_the_solution_needs_a_pass_or_a_yes(softmax):
    assert compmath("solution", 321).exit_code == 2
    assert "def softmax" not in compmath("solution", 321, typed="n\n").stdout
    softmax.write_text(compmath("solution", 321, typed="sí\n").stdout)
    assert "def softmax" in compmath("solution", 321).stdout


def test_reset_keeps_every_backup(folder, softmax):
    starter = softmax.read_bytes()
    for version in (SOFTMAX, NAIVE_SOFTMAX):
        softmax.write_text(version)
        assert compmath("reset", 321).exit_code == 0
    backups = sorted(folder.glob(".compmath/backups/*"))
    assert [path.read_text() for path in backups] == [SOFTMAX, NAIVE_SOFTMAX]
    assert softmax.read_bytes() == starter
    assert states() == ["todo"] * 3


@pytest.mark.parametrize("damage", ['{"version": 1, "cla', '{"version": 1, "classes": {"321": 5}}'])
def test_damaged_progress_is_kept_aside_and_rebuilt(folder, softmax, damage):
    softmax.write_text(SOFTMAX)
    (folder / ".compmath/progress.json").write_text(damage)
    result = compmath("progress")
    assert "Resueltos: 1 de 3" in result.stdout
    assert "damaged" in result.stderr
    assert (folder / ".compmath/progress-damaged.1.json").read_text() == damage


def test_newer_progress_is_left_alone(folder):
    (file := folder / ".compmath/progress.json").write_text('{"version": 2}')
    assert compmath("progress").exit_code == 2
    assert file.read_text() == '{"version": 2}'


def count_up(folder):
    for _ in range(25):
        with Ledger(folder, print).editing() as entries:
            entries.setdefault("321", Entry()).hints += 1


def test_two_processes_lose_no_update(tmp_path):
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(count_up, [tmp_path] * 2))
    assert Ledger(tmp_path, print).read()["321"].hints == 50


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check"], "compmath init DIR"),
        (["check", 999], "no class 999"),
        (["check", 321, "--file", "absent.py"], "Cannot read absent.py"),
        (["check", "absent.py"], "Cannot read absent.py"),
        (["check", "--file", "mine.py"], "Say which exercise"),
        (["progress", "--dir", "absent"], "no folder absent"),
    ],
)
def test_bad_usage(tmp_path, monkeypatch, arguments, message):
    (tmp_path / "mine.py").write_text("x = 1")
    monkeypatch.chdir(tmp_path)
    result = compmath(*arguments)
    assert result.exit_code == 2
    assert message in result.stderr


def test_check_outlives_an_endless_loop(softmax, monkeypatch):
    monkeypatch.setattr("compmath.practice.runner.Runner.__init__.__defaults__", ((), 0.2))
    softmax.write_text(ENDLESS)
    result = compmath("check", 321)
    assert result.exit_code == 1
    assert "Se agotó el tiempo" in result.stdout


@pytest.mark.parametrize("number", [297, 321, 372])
def test_watch_lists_on_one_screen_what_is_around_the_exercise(tmp_path, monkeypatch, number):
    monkeypatch.setattr("compmath.practice.watching.events", lambda *_: iter("l"))
    compmath("init", tmp_path / "all")
    shown = compmath("watch", number, "--dir", tmp_path / "all").stdout.strip()
    assert f"○ {number} " in shown and len(shown.splitlines()) < 24


def test_watch_follows_saves_and_keys(folder, softmax, request):
    hand_in(folder, {"semana/mio.py": "x = 1"})
    command = [sys.executable, "-m", "compmath", "watch", "--lang", "en"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, env=os.environ | {"PYTHONUTF8": "1"}, **pipes) as watch:
        (deadline := Timer(120, watch.kill)).start()
        request.addfinalizer(deadline.cancel)

        def sees(text):
            return any(text in line for line in watch.stdout)

        def press(key):
            watch.stdin.write(key)
            watch.stdin.flush()

        assert sees("✗ 313")
        softmax.write_text(NAIVE_SOFTMAX)
        assert sees("they overflow")
        press("h")
        assert sees("Hint 1/3")
        (draft := folder / ".draft").write_text(RNN)  # as editors save: write, then rename
        draft.replace(folder / "313_rnn_y_recurrencia.py")
        assert sees("✓ 313")
        press("n")
        assert sees("✗ 321")
        press("l")
        assert sees("Solved: 1 of 3")
        (folder / "semana/mio.py").write_text(ATTENTION)
        assert sees("✓ 325")
        press("q")
        assert watch.wait() == 0
