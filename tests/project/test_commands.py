"""`compmath project`, `watch` and `progress`, as a learner runs them."""

import json
import os
import subprocess
import sys

import pytest

from compmath.project import STATE, sources
from compmath.project.folder import Project, State, taken_in
from compmath.project.observing import reference_files
from compmath.project.stage import STAGES
from tests.project.library import edited, written
from tests.support import called, cli


def project(*args, status=0, **options):
    done = (cli if args[0] == "run" else called)("project", *args, **options)  # its child prints
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_from_the_starters_to_the_first_milestone(tmp_path):
    folder = tmp_path / "mi año"
    assert "GUIA.md" in project("init", folder)
    assert (folder / "GUIA.md").read_text(encoding="utf-8").count("\n## ") == len(STAGES)
    verdicts = json.loads(project("check", "--json", cwd=folder, status=1))
    assert [(v["stage"], v["passed"]) for v in verdicts] == [(s.name, False) for s in STAGES]
    assert "Ahora escribe topological_order" in project("run", cwd=folder, status=1)
    assert "project guide, check or hint" in cli("hint", cwd=folder).stderr
    assert "Pista 1/3" in project("hint", cwd=folder)
    assert "Hint 2/3" in project("hint", 1, "--lang", "en", cwd=folder)

    # As Notepad may save it.
    (folder / "scalar.py").write_bytes(
        sources.reference("scalar").replace("\n", "\r\n").encode("utf-16")
    )
    assert "project run xor" in project("check", "scalar", "--dir", folder)
    assert "acierta 4 de 4" in project("run", "--dir", folder)
    assert "compmath show 302" in project("guide", "--dir", folder)


def test_nothing_of_the_learner_s_is_lost(tmp_path):
    folder, theirs = written(tmp_path / "p", {}), b"# a\xf1o\r\nx = 1\r\n"
    (folder / "scalar.py").write_bytes(theirs)
    (folder / "ops.py").unlink()
    assert "left alone: 11" in project("init", folder)
    assert (folder / "scalar.py").read_bytes() == theirs
    assert "scalar.backup.1.py" in project("take", 1, "--dir", folder)
    Project(folder).take(STAGES[0])
    Project(folder).take(STAGES[1])
    assert [p.read_bytes() for p in folder.glob("*.backup.*")] == [theirs]
    [verdict] = json.loads(project("check", 1, "--json", "--dir", folder))
    assert (verdict["passed"], verdict["taken"]) == (True, True)
    shown = cli("progress", "--dir", folder).stdout
    assert "0 of 12" in shown and shown.count("(taken)") == 2 and len(shown.splitlines()) <= 24


@pytest.mark.parametrize(
    ("args", "state", "why"),
    [
        (["check", "99"], None, "no stage '99'"),
        (["run", "chess"], None, "Milestones: xor"),
        (["run", "xor", "--text", "a.txt"], None, "takes no --text"),
        (["check"], '{"version": 2}', "newer compmath"),
        (["take", "1"], "[", "damaged"),
        (["check"], "", "no project in"),
    ],
)
def test_bad_input_is_one_line(tmp_path, args, state, why):
    folder = written(tmp_path / "p")
    if state is not None:
        (folder / STATE).write_text(state, encoding="utf-8") if state else (folder / STATE).unlink()
    said = project(*args, "--dir", folder, status=2)
    assert why in said and said.count("\n") == 1


def test_a_pass_over_a_broken_stage_says_so_and_offers_no_milestone(tmp_path):
    folder = written(tmp_path / "p", edited(("ops", "log", "g / x.data", "g")))
    said = project("check", 12, "--dir", folder)
    assert "✓ 12" in said and "project check 3" in said and "run gpt2" not in said


def test_a_learner_s_own_note_does_not_mark_a_stage_as_taken():
    library = {
        "ops": "# compmath project take 3, if stuck\n",
        "gpt": "# compmath project take gpt\n",
    }
    assert taken_in(library, State()) == ["gpt"]


def test_helpers_are_read_only_if_imported(tmp_path):
    own = {"scalar": "import math, zeta", "zeta": "from alpha import x", "alpha": "x = 1"}
    folder = written(tmp_path / "p", own | {"math": "", "scratch": ""})
    assert Project(folder).library().keys() - {s.name for s in STAGES} == {"zeta", "alpha"}


def test_a_milestone_that_raises_names_the_learner_s_line(tmp_path):
    change = ("scalar", "Value.backward", "self.grad = 1.0", "self.grad = 1.0; assert not 60 < len(topological_order(self)) < 999")  # fmt: skip # noqa: E501
    said = project("run", "xor", "--dir", written(tmp_path / "p", edited(change)), status=1)
    assert "AssertionError" in said and "scalar.py:" in said and "Traceback" not in said


def test_watch_checks_the_file_that_is_saved(tmp_path):
    folder = written(tmp_path / "p", reference_files(STAGES[:1]))
    command = [sys.executable, "-m", "compmath", "watch", "--dir", folder]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(
        command, env=os.environ | {"PYTHONIOENCODING": "utf-8"}, **pipes
    ) as watch:

        def screen(key=""):
            print(key, end="", file=watch.stdin, flush=True)
            lines = [next(watch.stdout)]
            while "q quit" not in lines[-1]:
                lines.append(next(watch.stdout))
            return "".join(lines)

        try:
            assert "Now write unbroadcast" in screen()
            hinted = screen("h")
            assert "Hint 1/3" in hinted and "Now write unbroadcast" in hinted
            (folder / "new").write_text(sources.reference("tensor"), encoding="utf-8")
            (folder / "new").replace(folder / "tensor.py")
            passed = screen()
            assert "✓ 2" in passed and "Save ops.py" in passed
            assert "Hint 1/3" in screen("h")  # of the next stage
            assert "Now write exp" in screen("n")
            assert "2 of 12" in screen("l")
        finally:
            watch.communicate("q", timeout=30)
    assert watch.returncode == 0
