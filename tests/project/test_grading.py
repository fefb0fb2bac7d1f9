"""`grade` and `assign`, when an assignment names the project."""

import csv
import json

import pytest

from compmath.errors import InputError
from compmath.practice.marking.assignment import read_assignment
from compmath.practice.marking.download import Download
from compmath.project.observing import reference_files
from compmath.project.stage import STAGES
from tests.project.library import written
from tests.support import CLASSES, called, cli


def assignment(folder, points):
    path = folder / "work.toml"
    path.write_text(f'title = "T"\nlang = "en"\n[points]\n{points}\n', encoding="utf-8")
    return path


def graded(source, *options, status=0):
    out = source.parent / "marks.csv"
    done = cli("grade", source, "--out", out, "--trust", "--delimiter", ",", "-j", 1, *options)
    assert done.returncode == status, done.stdout + done.stderr
    rows = csv.DictReader(out.read_text(encoding="utf-8-sig").splitlines())
    return {next(iter(row.values())): row for row in rows}


def test_points_name_the_whole_project_or_its_stages(tmp_path):
    def points(text):
        return {c.id: p for c, p in read_assignment(assignment(tmp_path, text), []).points.items()}

    assert points("project = 6\n321 = 2") == {s.id: 0.5 for s in STAGES} | {"321": 2}
    named = points("project-1 = 1\nproject.layers = 2\nproject-gpt = 3")
    assert named == {"project-scalar": 1, "project-layers": 2, "project-gpt": 3}
    for text, why in [("project-99 = 1", "no stage"), ("project = 1\nproject-2 = 1", "twice")]:
        with pytest.raises(InputError, match=why):
            points(text)


def test_with_no_assignment_the_stages_begun_are_graded(tmp_path):
    for name in ("ana", "luis"):
        written(tmp_path / "group" / name, reference_files(STAGES[:2]))
    rows = graded(tmp_path / "group")
    assert list(rows["ana"].items())[1:] == [
        ("project-scalar", "100"),
        ("project-tensor", "100"),
        ("total", "100"),
    ]


def test_one_project_is_one_student(tmp_path):
    students = Download(written(tmp_path / "ana"), [CLASSES["321"]]).students()
    assert [student.name for student in students] == ["ana"]


def test_assign_hands_out_the_project_beside_the_exercises(tmp_path):
    out, rules = tmp_path / "group" / "ana", assignment(tmp_path, "321 = 1\nproject-1 = 3")
    assert called("assign", rules, "--out", out).returncode == 0
    (out / "project" / "scalar.py").write_text(reference_files()["scalar"], encoding="utf-8")
    progress = json.loads(called("progress", "--json", "--dir", out).stdout)
    assert progress["total"] == 1
    assert [stage["passed"] for stage in progress["project"][:2]] == [True, False]
    row = graded(tmp_path / "group", "--assignment", rules)["ana"]
    assert (row["321"], row["project-scalar"], row["total"]) == ("0", "100", "75")
