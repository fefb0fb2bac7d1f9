"""What differs on Windows and macOS, as far as any system can show it."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from compmath.errors import quoted
from compmath.practice.watching import _keyboard
from tests.support import ROOT, cli

posix = pytest.mark.skipif(os.name == "nt", reason="needs make or a POSIX shell")


@posix
@pytest.mark.parametrize("name", ["año", "Mis cursos", "l'any (1)", "a&b;$HOME`id`*", "~", ""])
def test_a_posix_shell_reads_a_hint_back(name):
    assert subprocess.check_output(["sh", "-c", f"printf '[%s]' {quoted(name)}"]).decode() == (
        f"[{name}]"
    )


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        (r"C:\Users\José\ejercicios", r"C:\Users\José\ejercicios"),
        (r"D:\Mis cursos\l'any", '"D:\\Mis cursos\\l\'any"'),
        ("I&D,2(a)", '"I&D,2(a)"'),
        ("US$ o'clock", "'US$ o''clock'"),
    ],
)
def test_hints_on_windows(name, typed, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        found = quoted(name)
    assert found == typed


def test_an_arrow_key_takes_no_hint_on_windows(monkeypatch):
    keys = [b"\xe0", b"H", b"n", b"\0", b"Q", b"l"]  # ↑, n, the keypad's Page Down, l
    console = SimpleNamespace(kbhit=lambda: bool(keys), getch=lambda: keys.pop(0))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setitem(sys.modules, "msvcrt", console)
        patch.setattr("compmath.practice.watching.S_ISFIFO", lambda _: False)
        with _keyboard() as pressed:
            found = pressed()
    assert found == "nl"


def test_output_sent_to_a_file_keeps_its_symbols(tmp_path):
    with (tmp_path / "out.txt").open("wb") as file:
        cli("run", 313, env={"PYTHONIOENCODING": "cp1252"}, capture_output=False, stdout=file)
    assert "∂h_T/∂x_t" in (tmp_path / "out.txt").read_text("utf-8")


def test_paths_leave_room_under_the_260_characters_of_windows():
    """A clone's own path may have 90. pip compiles each file under a longer, passing name."""
    compiled = ".venv/Lib/site-packages/compmath/__pycache__/.cpython-311.pyc.1234567890123"
    files = [file for file in ROOT.glob("classes/*/*/*") if file.suffix == ".py"]
    longest = max(len(str(file.relative_to(ROOT).with_suffix(""))) for file in files)
    assert 90 + 1 + len(compiled) + longest < 260


@posix
def test_make_refuses_the_old_python_of_macos_before_it_makes_anything(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.version_info = (3, 9, 6)")
    done = subprocess.run(
        ["make", "run", f"VENV={tmp_path}/venv", f"PYTHON={sys.executable}"],
        cwd=ROOT,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
    )
    assert done.returncode == 2
    assert b"compmath needs Python 3.11 or newer" in done.stderr
    assert not (tmp_path / "venv").exists()


@posix
def test_make_finds_the_programs_of_a_windows_environment(tmp_path):
    command = ["make", "--dry-run", "run", "OS=Windows_NT", f"VENV={tmp_path}"]
    recipe = subprocess.check_output(command, cwd=ROOT, text=True)
    assert f"{tmp_path}/Scripts/compmath run 313" in recipe
    assert f"{tmp_path}/bin" not in recipe
