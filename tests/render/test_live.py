"""What pages ask of Python, asked here of plain CPython."""

import json
import sys
from base64 import b64decode, b64encode

import pytest

from compmath import live
from compmath.course.problems import questions
from compmath.live import exercises
from tests.support import CLASSES, called

RIGHT = "import numpy as np\ndef softmax(z):\n    e = np.exp(z - z.max(-1, keepdims=True))\n"
RIGHT += "    return e / e.sum(-1, keepdims=True)\n"
SOFTMAX, RNN = (CLASSES[number].folder.name for number in ("321", "313"))


def ask(call, **given):
    request = json.dumps({"call": call, "lang": "en", "with": given})
    return json.loads(live.answer(request, lambda *_: None))


def test_a_run_gives_its_output_and_figures():
    reply = ask("run", number="313", values={"Whh": "0"}, width=330)
    assert "0.646929" in reply["html"]
    assert reply["figures"][0]["layer"]


def test_a_refusal_names_its_control():
    reply = ask("run", number="313", values={"Whh": "1", "bh": "<x>"}, width=330)
    assert reply == {"error": "bh: '<x>' is not a number.", "field": "bh"}


def test_a_sweep_has_a_row_for_each_value_and_refuses_a_bad_range():
    given = {"number": "313", "values": {}, "width": 330}
    assert ask("run", **given, sweep="Whh=0:1:3")["html"].count("<tr>") == 1 + 3
    assert "START:STOP:COUNT" in ask("run", **given, sweep="Whh=0:1")["error"]


def test_problems_come_without_answers_and_are_marked():
    [first, *_] = ask("ask", number="313", seed=5)["problems"]
    assert first["steps"][0].keys() == {"ask", "wanted"}
    at = {"number": "313", "seed": 5, "problem": 0, "step": 0}
    right = questions(CLASSES["313"], 5, "en")[0].steps[0].answer
    assert [ask("mark", **at, text=str(text))["right"] for text in (right, 99)] == [True, False]
    assert ask("mark", **at, text="what?")["again"]


def test_a_verdict_is_that_of_the_command(tmp_path):
    assert ask("check", number="321", code=RIGHT)["passed"]
    (file := tmp_path / "321.py").write_text(wrong := RIGHT.replace("e / e.sum", "e * e.sum"))
    diagnosis = json.loads(called("check", file, "--json").stdout)["diagnosis"]
    reply = ask("check", number="321", code=wrong)
    assert (reply["passed"], reply["line"]) == (False, diagnosis["line"])


@pytest.mark.parametrize("indent", ["", "def softmax(z):\n "], ids=["on loading", "when called"])
def test_an_endless_loop_ends_and_leaves_nothing_behind(monkeypatch, indent):
    monkeypatch.setattr(exercises, "SECONDS", 0.05)
    before = sys.gettrace(), sys.stdout, sys.meta_path[:]
    code = "def spin():\n while True:\n  pass\n" + (indent or "k = spin()\ndef softmax(z):\n k, ")
    reply = ask("check", number="321", code=code + "spin()\n")
    assert not reply["passed"]
    assert "0.05 s" in reply["html"]
    assert (sys.gettrace(), sys.stdout, sys.meta_path) == before


def test_work_comes_back_from_its_zip_and_check_takes_it(tmp_path):
    work = {
        RNN: {"code": "def rnn(  # a medias", "state": "failing"},
        SOFTMAX: {"code": RIGHT, "state": "passed"},
    }
    packed = ask("pack", work=work)
    assert ask("unpack", name=packed["name"], data=packed["zip"]) == {"work": work}
    (file := tmp_path / packed["name"]).write_bytes(b64decode(packed["zip"]))
    done = called("check", file, "--json")
    verdicts = {v["lab"]: v["passed"] for v in map(json.loads, done.stdout.splitlines())}
    assert (done.returncode, verdicts) == (1, {"313": False, "321": True})
    assert called("check", 321, "--file", file).returncode == 0
    assert called("check", 301, "--file", file).returncode == 2


@pytest.mark.parametrize(("name", "data"), [("a.zip", b"PK no"), ("a.py", b"x = 1")])
def test_an_import_with_no_work_is_refused(name, data):
    assert "error" in ask("unpack", name=name, data=b64encode(data).decode())
