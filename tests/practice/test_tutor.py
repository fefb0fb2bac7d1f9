"""The line to look at: found where it can be, withheld where it cannot, and always on screen."""

import json
import os
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import compmath
from compmath.course.catalog import discover
from compmath.course.selection import select_one
from compmath.lab.exercise import Exercise
from compmath.language import Text
from compmath.practice import starters
from compmath.practice.handout import handout_json, read_handout
from compmath.practice.judge import Judge, judge_of
from compmath.practice.lines import VERDICT_ROWS, as_text, height
from compmath.practice.names import with_exercise
from compmath.practice.program import Program
from compmath.practice.report import verdict_lines
from compmath.practice.runner import Runner
from compmath.practice.tutor.consulting import tutored_function
from compmath.practice.tutor.probing import Overrun, Probe
from tests.practice import answers
from tests.practice.answers import ATTENTION, RNN, SOFTMAX, notebook
from tests.support import python

COURSE = discover()
SINE = RNN.replace("np.tanh", "np.sin")


def checked(tmp_path, number, source, *options, name="answer.py"):
    (file := tmp_path / name).write_text(source, encoding="utf-8")
    return answers.compmath("check", number, "--file", file, "--lang", "en", *options).stdout


def diagnosis(tmp_path, number, source, name="answer.py"):
    return json.loads(checked(tmp_path, number, source, "--json", name=name))["diagnosis"]


def loaded(tmp_path, source, function):
    (file := tmp_path / "cell.py").write_text(source, encoding="utf-8")
    return runpy.run_path(str(file))[function]


def test_the_line_is_quoted_and_the_repair_is_not(tmp_path):
    text = checked(tmp_path, 313, SINE)
    assert "line 6: hs[t + 1] = np.sin(" in text
    assert "tanh" not in text


def test_a_notebook_file_counts_lines_within_the_cell(tmp_path):
    book = notebook("import numpy as np", SINE.partition("\n\n")[2])
    assert "cell 3, line 4: hs" in checked(tmp_path, 313, book, name="a.ipynb")


def test_a_live_function_gets_the_verdict_of_the_command(tmp_path):
    source = SINE.replace("np.sin", "squash") + "\n\ndef squash(z):\n    return np.sin(z)\n"
    found = compmath.check(313, loaded(tmp_path, source, "rnn"), lang="en").diagnosis
    assert found == diagnosis(tmp_path, 313, source)
    assert found["line"] == 11


def test_an_exception_is_explained_with_shapes_and_blamed_on_the_line_that_made_them(tmp_path):
    found = diagnosis(tmp_path, 313, RNN.replace("w_hh.shape[0]", "w_hh.shape[0] + 1"))
    assert (found["id"], found["line"]) == ("exception", 4)
    assert "`w_hh` has shape (1, 1), `hs[t]` has shape (2,)" in found["message"]


def test_right_numbers_in_a_wrong_shape_are_blamed_where_they_were_shaped(tmp_path):
    source = """import numpy as np
def cached_step(q, k, v, keys, values):
    keys = np.append(keys, k)
    values = np.append(values, v)
    s = keys @ q / len(k) ** 0.5
    p = np.exp(s - s.max())
    return p / p.sum() @ values, keys, values
"""
    assert diagnosis(tmp_path, 333, source)["line"] == 3


def test_a_strange_variable_is_blamed_where_it_is_made_and_not_where_it_is_used(tmp_path):
    source = """import numpy as np
def initialise(normal, uniform):
    n_out, n_in = uniform.shape
    unit = (uniform - uniform.min()) / (uniform.max() - uniform.min())
    return normal / np.sqrt(n_in / 2), (2 * unit - 1) * np.sqrt(6 / (n_in + n_out))
"""
    assert diagnosis(tmp_path, 307, source)["line"] == 4


def test_two_mistakes_that_rewrite_the_solution_are_both_named(tmp_path):
    source = """def receptive_fields(kernels, strides):
    growth = [(k - 1) * s for k, s in zip(kernels, strides)]
    return [sum(growth[: i + 1]) for i in range(len(growth))]
"""
    assert diagnosis(tmp_path, 311, source)["id"] == "own-stride+starts-at-zero"


def test_no_line_is_given_when_nothing_follows_the_solution(tmp_path):
    steps = "a = np.sin(z * 1.7)\n    b = np.cos(z / 1.3)\n    c = np.arctan(z + 0.1)"
    source = f"import numpy as np\ndef softmax(z):\n    {steps}\n    return a * b * c\n"
    assert diagnosis(tmp_path, 321, source) is None


def test_two_known_mistakes_are_both_named(tmp_path):
    source = RNN.replace(" + b_h", "").replace("w_hh.dot(hs[t])", "hs[t].dot(w_hh)")
    named = diagnosis(tmp_path, 313, source)["id"].split("+")
    assert sorted(named) == ["no-bias", "recurrent-weights-transposed"]


def test_a_handout_has_no_solution_and_still_gives_the_line(tmp_path):
    whole = judge_of(select_one(COURSE, "313"))
    (file := tmp_path / "exercise.json").write_text(handout_json(whole, Text("", "")), "utf-8")
    judge, function = Judge(read_handout(file)), loaded(tmp_path, SINE, "rnn")
    assert tutored_function(judge, judge.verdict(judge.call(function)), function).pointer.line == 6


def test_code_that_writes_files_is_not_run_with_changes(tmp_path):
    log = tmp_path / "log"
    source = SINE.replace("    return", f"    open({str(log)!r}, 'a').write('x')\n    return")
    verdict = compmath.check(313, loaded(tmp_path, source, "rnn")).verdict
    assert len(log.read_text()) == len(verdict.cases)


def test_no_brief_enters_a_sandbox():
    with Runner() as runner:
        runner.sandbox, runner.run = ["bwrap"], lambda *_, **__: pytest.fail("it was sent")
        assert runner.consult(Program(SINE, "a.py"), "rnn", {"solution": RNN}) is None


@pytest.mark.parametrize(
    ("site", "edit"),
    [
        ("n < 40", "True"),
        ("n + 1", "n * n + 2"),
        ("out + [n]", "out + out + [n]"),
        ("[n]", "[out]"),
    ],
)
def test_an_edit_that_never_ends_or_grows_without_bound_is_stopped(site, edit):
    source = "def f(n, out):\n    while n < 40:\n        n = n + 1\n        out = out + [n]\n"
    source = source.replace("n < 40", "n < 40 or n > 41") + "    return out\n"
    code = Probe(source, "f", {})
    index = next(s.index for s in code.sites if code.text(s.node) == site)
    assert code.run((0, []), {}, 5000).value == list(range(1, 41))
    assert isinstance(code.run((0, []), {index: edit}, 5000).error, Overrun)
    assert isinstance(code.run_instead(source.replace(site, edit), (0, []), 5000).error, Overrun)


def test_an_edit_cannot_make_a_huge_array_by_giving_a_float_as_its_length():
    code = Probe("import numpy as np\ndef f(n):\n    return np.arange(n)\n", "f", {})
    index = next(s.index for s in code.sites if code.text(s.node) == "n")
    assert isinstance(code.run((13,), {index: "np.exp(n)"}).error, Overrun)


def test_a_function_that_overwrites_its_argument_passes_and_is_told(tmp_path):
    source = SOFTMAX.replace("    e = ", "    z -= 1\n    e = ")
    text = checked(tmp_path, 321, source)
    assert text.startswith("✓")
    assert "overwrites z" in text
    assert "overwrites z" in repr(
        compmath.check(321, loaded(tmp_path, source, "softmax"), lang="en")
    )
    assert "overwrites" not in checked(tmp_path, 325, ATTENTION)


def test_parts_are_called_by_the_names_in_the_statement():
    chosen = select_one(COURSE, "305")
    judge = judge_of(chosen)

    def doubled(*given):
        dw1, db1, dw2, db2 = judge.exercise.solution(*given)
        return dw1, db1, 2 * dw2, db2

    text = as_text(verdict_lines(chosen, judge.verdict(judge.call(doubled)), "en"))
    assert "Your result dw2 is" in text
    assert "expected dw2:" in text
    own: Exercise = replace(judge.exercise, parts=[Text(n, n) for n in "abcd"])
    assert own.part_names(4)[2].en == "c"


@pytest.mark.parametrize("chosen", with_exercise(COURSE), ids=lambda c: c.id)
def test_every_known_mistake_is_first_on_a_screen_that_it_fits(chosen):
    judge = judge_of(chosen)
    for outcomes in judge.mistaken:
        verdict = judge.verdict([o._replace(printed="x\n" * 50) for o in outcomes])
        for lang in ("es", "en"):
            lines = list(verdict_lines(chosen, verdict, lang, VERDICT_ROWS))
            assert height(lines) <= VERDICT_ROWS
            assert lines[2].text == verdict.diagnosis.message.of(lang)
            assert any(line.text.startswith(("  actual", "  obtenido")) for line in lines)


@pytest.mark.skipif(os.name == "nt", reason="symbolic links need a privilege there")
def test_a_notebook_that_carries_its_checker_carries_the_tutor(tmp_path):
    for folder in Path(np.__file__).parents[1].glob("numpy*"):
        (tmp_path / folder.name).symlink_to(folder)
    book = json.loads(starters.notebook("", [select_one(COURSE, "313")], "en"))
    set_up = "".join(book["cells"][1]["source"])
    script = f"{SINE}{set_up}\nchecked = compmath.check(313, rnn)\n"
    script += "print(checked, checked.as_json()['lab'], compmath.__file__.startswith(_kit))"
    (tmp_path / "cells.py").write_text(script, encoding="utf-8")
    done = python("-S", tmp_path / "cells.py", cwd=tmp_path, env={"PYTHONPATH": ""})
    assert "line 6: hs[t + 1]" in done.stdout, done.stderr
    assert done.stdout.endswith("313 True\n")
