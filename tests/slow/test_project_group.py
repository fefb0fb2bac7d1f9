"""`grade` on six students' projects."""

import json
import shutil

from compmath.project import STATE
from compmath.project.folder import Project
from compmath.project.observing import reference_files
from compmath.project.stage import STAGES
from tests.project.library import edited, written
from tests.project.test_grading import assignment, graded
from tests.support import called


def test_a_group_gets_the_verdicts_of_check_and_nothing_for_what_was_taken(tmp_path):
    group = tmp_path / "group"
    written(group / "Ana Paz" / "my-gpt")
    written(
        group / "Luis Gil",
        edited(("ops", "pick", "np.add.at(x.grad, index, g)", "x.grad[index] += g")),
    )
    for name in ("Eva Rey", "Leo Mar"):
        Project(written(group / name)).take(STAGES[1])
    (group / "Eva Rey" / STATE).unlink()  # the file itself says so too
    (group / "Leo Mar" / "tensor.py").write_text(reference_files()["tensor"], encoding="utf-8")
    written(group / "Noa Sur", {})
    (written(group / "Ivo Luz") / STATE).write_text("{", encoding="utf-8")
    archive = shutil.make_archive(tmp_path / "download", "zip", tmp_path, "group")
    points = "project-scalar = 1\nproject-tensor = 1\nproject-ops = 1\nproject-layers = 1"
    rows = graded(tmp_path / archive, "--assignment", assignment(tmp_path, points), status=1)

    totals = {name: row["total"] for name, row in rows.items()}
    expected = {"Ana Paz": "100", "Luis Gil": "50", "Eva Rey": "75", "Leo Mar": "75"}
    assert totals == expected | {"Noa Sur": "0", "Ivo Luz": ""}
    checked = json.loads(called("project", "check", "--json", "--dir", group / "Luis Gil").stdout)
    for verdict in checked[:4]:
        assert rows["Luis Gil"][f"project-{verdict['stage']}"] == str(100 * verdict["passed"])
    feedback = (tmp_path / "marks-feedback" / "Luis Gil.txt").read_text(encoding="utf-8")
    assert "repeated index" in feedback and "not graded" not in feedback
    assert (group / "Leo Mar" / "tensor.backup.1.py").exists()
    assert "backup" not in (tmp_path / "marks-feedback" / "Leo Mar.txt").read_text(encoding="utf-8")
    summary = (tmp_path / "marks-summary.txt").read_text(encoding="utf-8")
    assert "2 × taken" in summary and "1 × repeated-index" in summary
