import ast
from pathlib import Path

import pytest

from compmath.course.catalog import discover
from compmath.course.selection import select
from compmath.errors import InputError
from tests.course.own_class import write_class
from tests.support import CLASSES

COURSE = list(CLASSES.values())


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["313"], ["313"]),
        (["305", "301", "305"], ["305", "301"]),
        (["301-302"], ["301", "302"]),
        (["RNN"], ["313"]),
        (["Perceptrón"], ["301"]),
        (["313-rnn-y-recurrencia/"], ["313"]),
    ],
)
def test_ways_to_name_a_class(names, ids):
    assert [c.id for c in select(COURSE, names)] == ids


@pytest.mark.parametrize(
    ("names", "part", "says"),
    [
        (["999"], None, f"nearest is {COURSE[-1].id}"),
        (["313"], 16, "in part 15"),
        (["sofmax"], None, "Did you mean 'softmax'"),
        (["de"], None, "could be any of"),
        (["305-301"], None, "backwards"),
        ([], 99, "15, 16"),
    ],
)
def test_a_near_miss_is_refused(names, part, says):
    with pytest.raises(InputError, match=says):
        select(COURSE, names, part)


def test_own_classes_come_only_from_named_folders(tmp_path, monkeypatch):
    write_class(tmp_path / "part-18-extra")
    monkeypatch.chdir(tmp_path)
    assert discover() == COURSE
    assert discover([tmp_path])[-1].part == 18
    monkeypatch.setenv("COMPMATH_CLASSES", str(tmp_path))
    assert [c.id for c in discover([Path()])] == [*CLASSES, "901"]


def test_an_own_class_or_part_wins_over_a_built_in_one_with_a_note(tmp_path, capsys):
    own = write_class(tmp_path, 313)
    assert select(discover([tmp_path]), ["313"])[0].folder == own
    assert "Your class 313" in capsys.readouterr().err
    write_class(tmp_path / "part-17-mia")
    assert [c.id for c in select(discover([tmp_path]), [], 17)] == ["901"]
    assert "Your part 17" in capsys.readouterr().err


def test_a_duplicate_or_malformed_folder_is_named(tmp_path):
    folder = write_class(tmp_path, 313)
    with pytest.raises(InputError, match=r"Two classes have the number 313.*313-prueba"):
        discover([tmp_path, write_class(tmp_path / "_more", 313).parent])
    folder = folder.rename(tmp_path / "prueba")
    with pytest.raises(InputError, match="prueba needs a name like"):
        discover([tmp_path])
    (folder.rename(tmp_path / "901-prueba") / "class.toml").write_text('titel = "x"')
    with pytest.raises(InputError, match=r"901-prueba.*Did you mean 'title'"):
        discover([tmp_path])[-1].title()


def test_classes_import_only_lab_dl_and_data():
    allowed = ("lab", "tasks", "holdout", "leaks", "dl", "data")
    allowed += ("errors", "files", "language", "progress")
    for path in (p for c in COURSE for p in c.folder.glob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for package, *inside in ((prefix + a.name).split(".") for a in node.names):
                    assert package not in ("torch", "transformers", "sklearn", "classes"), path
                    assert package != "compmath" or inside[0] in allowed, path
