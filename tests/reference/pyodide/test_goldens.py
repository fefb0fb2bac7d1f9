"""Every class under Pyodide, in Node: its golden, its page's figures, its problems and exercise."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from compmath.render.site.runtime import runtime_folder
from compmath.render.site.shipped import course_code
from tests.support import CLASSES

SCRIPT = """
import json, sys, time
from compmath.course import golden
from compmath.course.running import Job, run_job
from compmath.live import course, exercises, problems
from compmath.practice.judge import judge_of
from compmath.practice.source import shown_solution
from compmath.render.html.results import result_html
from compmath.render.vega import spec

assert sys.platform == "emscripten"
for c in (c for c in course() if c.id in GIVEN):
    start = time.perf_counter()
    result = run_job(Job(c, draw=True))
    seconds, verdict = time.perf_counter() - start, golden.verify(result)
    faults = [verdict.problem, *map(str, verdict.differences[:5])]
    json.dumps([result_html(result), *map(spec, result.figures.values())], allow_nan=False)
    assert problems.ask(c.id, 1)["problems"]
    if c.exercise_file.is_file():
        checked = exercises.check(c.id, shown_solution(judge_of(c).exercise))
        faults.append(None if checked["passed"] else checked["html"])
    print(json.dumps([c.id, round(seconds, 2), list(filter(None, faults))]))
"""


def under_pyodide(folder, numbers):
    """(class, seconds, faults) for each."""
    runtime = shutil.copytree(runtime_folder(), folder / "runtime")
    for name in ("pyodide", "pyodide.asm"):  # Node knows a module by its extension
        (runtime / f"{name}.js").rename(runtime / f"{name}.mjs")
    (folder / "code.zip").write_bytes(course_code(list(CLASSES.values())))
    (folder / "script.py").write_text(SCRIPT, encoding="utf-8")
    start = Path(__file__).with_name("start.mjs")
    command = ["node", start, runtime, folder / "code.zip", folder / "script.py", *numbers]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=900, check=False)
    assert done.returncode == 0, done.stderr[-3000:]
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("share", range(2))
def test_every_class_works_in_a_browsers_python(share, tmp_path):
    numbers = list(CLASSES)[share::2]
    found = {number: faults for number, _, faults in under_pyodide(tmp_path, numbers)}
    assert found == {number: [] for number in numbers}
