"""`compmath.check` gives the verdict of the command, on a function in this process."""

import json
import linecache
import os

import pytest

import compmath
from compmath.errors import InputError
from tests.practice import answers
from tests.practice.answers import ENDLESS, SOFTMAX


def function_of(source):
    exec(source, scope := {"__name__": "__main__"})
    return scope["softmax"]


@pytest.mark.parametrize(
    "source",
    [
        SOFTMAX,
        SOFTMAX.replace("axis=-1", "axis=0"),
        "def softmax(z):\n    print(z.shape)\n    return z[9]\n",
        "def softmax(z):\n    raise NotImplementedError\n",
        "def softmax(z):\n    raise SystemExit\n",
        SOFTMAX.replace("(z):\n", "(z):\n    import scipy\n"),
    ],
    ids=["right", "wrong", "raises", "starter", "exits", "idle import"],
)
def test_it_agrees_with_the_command(monkeypatch, tmp_path, source):
    (tmp_path / "a.py").write_text(source)
    command = answers.compmath("check", 321, "--file", tmp_path / "a.py", "--json")
    monkeypatch.setitem(linecache.cache, "<cell>", (0, None, source.splitlines(True), "<cell>"))
    exec(compile(source, "<cell>", "exec"), cell := {})  # as Jupyter runs one
    assert compmath.check(321, cell["softmax"]).as_json() == json.loads(command.stdout)


@pytest.mark.parametrize(
    "source",
    [
        "from scipy.special import softmax",
        "import scipy.special as s\nf = lambda z: s.softmax(z, -1)\nsoftmax = lambda z: f(z)",
        "def softmax(z):\n    from scipy import special\n    return special.softmax(z, -1)",
        "from compmath.dl.formulas import softmax",
    ],
)
def test_what_grading_will_lack_fails_here_too(source):
    assert "You cannot import" in repr(compmath.check(321, function_of(source), lang="en"))


def test_it_displays_itself_with_prints_as_text():
    checked = compmath.check("softmax", lambda z: print("<b>") or z / z.sum(-1, keepdims=True))
    assert (bool(checked), checked.diagnosis["id"]) == (False, "no-exponential")
    assert "&lt;b&gt;" in checked._repr_html_()
    with pytest.raises(InputError, match="the function itself"):
        compmath.check(321, [0.5, 0.5])
    with pytest.raises(InputError, match="class goes first"):
        compmath.check(abs, 321)


@pytest.mark.skipif(os.name == "nt", reason="no timers there: the stop button ends the loop")
def test_an_endless_loop_gets_a_verdict(monkeypatch):
    monkeypatch.setattr("compmath.practice.in_notebook.SECONDS", 0.1)
    assert "Se agotó el tiempo" in repr(compmath.check(321, function_of(ENDLESS)))
