"""An instructor's solution leaves their computer only if they say so."""

import io
import re
import zipfile
from html import unescape

import pytest

from compmath.course.catalog import CourseClass
from compmath.render.site.shipped import course_code
from compmath.render.site.withheld import is_live
from tests.course.own_class import write_class
from tests.reference.site.browser import Host
from tests.reference.site.conftest import GRADED
from tests.support import cli

SECRET = "x = x - eta * a * x"
SOLVED = f"def descend(x, a, eta, steps):\n    for _ in range(steps): {SECRET}\n    return x\n"


def holding(site, words):
    """The files that hold these words, as a page shows them or inside a zip."""
    found = set()
    for file in (f for f in site.rglob("*") if f.is_file() and "runtime-" not in str(f)):
        contents = {file.name: file.read_bytes()}
        if file.suffix in (".zip", ".whl"):
            with zipfile.ZipFile(file) as archive:
                names = (name for name in archive.namelist() if "/353-" in name)
                contents = {name.split("/")[-1]: archive.read(name) for name in names}
        for name, data in contents.items():
            if words in unescape(re.sub("<.*?>", "", data.decode(errors="replace"))):
                found.add(name)
    return found


def test_a_new_class_keeps_its_solution_until_its_author_publishes_it(tmp_path, browsers):
    own, site = ["--classes", tmp_path / "own"], tmp_path / "site"
    cli("new", 353, "Mía", *own)
    lesson = tmp_path / "own/353-mia/README.en.md"
    text = lesson.read_text("utf-8").replace("idea=descend\n", f"idea=descend\n{SOLVED}")
    lesson.write_text(f"{text}\n[code](idea.py), [cases](exercise.py)\n", "utf-8")
    facts = lesson.with_name("class.toml")
    closed = facts.read_text("utf-8")

    facts.write_text(f"{closed}publish_solution = true\n", "utf-8")
    assert cli("site", site, 353, "--edition", "en", *own).stderr == ""
    assert holding(site, SECRET) == {"353.html", "353-idea.py", "idea.py"}

    facts.write_text(closed, "utf-8")
    assert "publish_solution" in cli("site", site, 353, "--edition", "en", *own).stderr
    assert holding(site, SECRET) == holding(site, "x - steps * eta") == set()

    page, host = browsers("chromium"), Host(site)
    page.address = host.address
    page.open("353.html?eta=1")
    assert "0.0625" in page.text(".output")
    assert not page.all(".try, #lab form, #quiz, #source")
    page.write(SOLVED)
    assert "✓" in page.check()
    assert page.errors == []
    host.close()


@pytest.mark.parametrize(
    ("file", "line", "live"),
    [
        ("exercise.py", "", True),
        ("exercise.py", "from . import lab", False),
        ("exercise.py", "def helper():\n    from .lab import run", False),
        ("lab.py", "from .exercise import doble", False),
        ("lab.py", "from . import (\n    lab,\n    exercise,\n)", False),
        ("lab.py", "from compmath.lab.exercise import Exercise", True),
    ],
)
def test_a_lab_runs_only_if_it_shares_no_code_with_the_exercise(tmp_path, file, line, live):
    folder = write_class(tmp_path)
    for name in ("exercise.py", "exercise.py~", "Copy of exercise.py"):
        (folder / name).write_text(GRADED)
    (folder / file).write_text(f"{(folder / file).read_text()}\n{line}\n")
    course_class = CourseClass(folder)
    assert is_live(course_class) == live
    names = zipfile.ZipFile(io.BytesIO(course_code([course_class]))).namelist()
    shipped = {name.split("/")[-1] for name in names if "/901-" in name}
    assert shipped == {"class.toml", "exercise.json", *["lab.py"] * live}
