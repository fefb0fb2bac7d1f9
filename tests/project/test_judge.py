"""Blame across stages, code that misbehaves, and right code that is not the reference's."""
# ruff: noqa: E501

import pytest

from compmath.practice.runner import Runner
from compmath.project.judge import Judge
from compmath.project.observing import reference_files
from compmath.project.report import verdict_json, verdict_lines
from compmath.project.stage import STAGES, stage_named
from tests.project.library import edited

NO_SCALE = ("attention", "attend", " / q.shape[-1] ** 0.5", "")
EPSILON = ("layers", "LayerNorm.__call__", "1e-5", "1e-3")


def verdict(library, stage, runner):
    return Judge(library, runner).verdict(stage_named(stage))


def text(found):
    return "\n".join(line.text for line in verdict_lines(found, "en"))


@pytest.mark.parametrize(
    ("change", "mistake"),
    [
        (NO_SCALE, "no-scale"),
        (EPSILON, None),
        (("tensor", "unbroadcast", "g.sum(", "g.mean("), "averaged"),
        (("scalar", "topological_order", "return order", "return order[::-1]"), "order-reversed"),
        (("tensor", "Tensor.__sub__", "-as_tensor", "as_tensor"), None),  # which was given
        # Its own stage has no case of this size, so only the swaps can find it.
        (("ops", "tanh", "g * (1 - y**2)", "g * (1 - y**2) * (y.ndim < 3)"), None),
    ],
)
def test_a_late_stage_blames_the_earlier_function(change, mistake, runner):
    found = verdict(edited(change), "gpt", runner)
    assert (found.state, found.place.stage.name, found.place.function) == ("failing", *change[:2])
    assert (found.mistake and found.mistake.id) == mistake
    assert f"comes from stage {found.place.stage.number}" in text(found)


def test_of_two_earlier_faults_the_first_is_blamed(runner):
    assert verdict(edited(NO_SCALE, EPSILON), "block", runner).place.function == EPSILON[1]


def test_a_stage_s_own_mistake_is_named_over_an_earlier_fault(runner):
    library = edited(NO_SCALE, ("block", "Block.__call__", "self.norm2", "self.norm1"))
    found = verdict(library, "block", runner)
    assert (found.place.stage.name, found.mistake.id) == ("block", "norm1-twice")


def test_a_fault_in_another_function_of_the_same_file_is_found(runner):
    found = verdict(
        edited(("scalar", "Value.__rsub__", "-self + other", "self - other")), "1", runner
    )
    assert (found.check.of, found.place.function) == ("Value.backward", "Value.__rsub__")


@pytest.mark.parametrize(
    ("old", "new", "remark"),
    [("g / x.data", "g * x.data", "it is the gradient"), ("return ", "", "return missing")],
)
def test_a_mistake_with_no_name_gets_its_symptom(old, new, remark, runner):
    assert remark in text(verdict(edited(("ops", "log", old, new)), "ops", runner))


def test_blame_keeps_what_the_learner_added_to_an_earlier_file(runner):
    library = edited(
        EPSILON,
        ("gpt", "GPT.unembed", "swapaxes(self.tokens.weight, 0, 1)", "self.tokens.weight.T"),
    )
    library["ops"] += "\nTensor.T = property(lambda self: swapaxes(self, 0, 1))\n"
    assert verdict(library, "gpt", runner).place.function == EPSILON[1]


def test_an_exception_points_at_the_caller_when_the_callee_is_sound(runner):
    library = edited(("attention", "attend", "swapaxes(k, -1, -2)", "k"))
    found = verdict(library, "attention", runner)
    assert (found.place.stage.name, found.place.function) == ("attention", "attend")
    assert found.place.code.startswith("scores = q @ k") and "ValueError" in text(found)
    library = edited(("attention", "SelfAttention.project", "i * dim :", "i :"))
    assert verdict(library, "attention", runner).place.function == "SelfAttention.project"


@pytest.mark.parametrize(
    ("new", "cause", "has_line"),
    [
        ("exit()", "exit", True),
        ("1 +", "exception", True),
        ("__import__('os')._exit(0)", "crash", False),
        ("__import__('torch')", "forbidden-import", True),
        ("__import__('compmath.project.reference.ops')", "forbidden-import", True),
        ("input()", "exception", True),
        ("None", "exception", False),
        ("[0 for _ in iter(int, 1) if False]", "timeout", True),
    ],
)
def test_code_that_misbehaves_gets_a_verdict(new, cause, has_line):
    library = edited(("losses", "mse", "((predictions - targets) ** 2).mean()", new))
    with Runner(seconds=0.5, fenced=True) as runner:
        found = verdict(library, "losses", runner)
    facts = verdict_json(found, "en")
    assert (facts["passed"], facts["diagnosis"]["id"]) == (False, cause)
    assert (new in found.place.code) == has_line


ENDLESS = ("tensor", "unbroadcast", "g = g.sum(axis=0)", "as_tensor(g)")


def test_an_endless_loop_is_placed_at_once_and_costs_its_time_only_once(monkeypatch):
    monkeypatch.setattr("compmath.project.judge.BRIEF_SECONDS", 0.5)
    with Runner(seconds=0.8, fenced=True) as runner:
        verdicts = Judge(edited(ENDLESS), runner).all([STAGES[1], STAGES[3], STAGES[6]])
    assert [v.loop for v in verdicts] == [(STAGES[1], "unbroadcast")] * 2 + [None]  # not as_tensor
    assert [v.got.detail for v in verdicts] == ["0.8", "0.5", ""]


def test_a_slow_stage_after_an_endless_loop_has_all_its_time(monkeypatch):
    monkeypatch.setattr("compmath.project.judge.BRIEF_SECONDS", 0.02)
    library = edited(ENDLESS)
    library["tokenizer"] += "import time\ntime.sleep(0.01)\n"
    with Runner(seconds=0.4, fenced=True) as runner:
        assert Judge(library, runner).all([STAGES[1], STAGES[6]])[1].passed


def test_what_is_missing_is_named(runner):
    library = reference_files()
    library["layers"] = library["layers"].replace("def gelu", "def jelly")
    assert "definition of gelu is missing" in text(verdict(library, "layers", runner))
    assert verdict(library, "block", runner).place[:2] == (stage_named("layers"), "gelu")
    del library["ops"]
    assert "ops.py is missing" in text(verdict(library, "ops", runner))
    assert verdict(library, "losses", runner).place.stage.name == "ops"


def test_a_failure_shows_what_was_tried_expected_and_printed(runner):
    library = edited(
        ("scalar", "Value.__mul__", "return", "print('\\x1b[2Jhere'); a, b = b, b; return")
    )
    shown = text(verdict(library, "scalar", runner))
    assert "y = a * b * 5" in shown and "expected: -30" in shown and "got:      25" in shown
    assert "here" in shown


def test_another_right_library_passes(runner):
    """With other draws, other orders, another mask and a helper file."""
    library = edited(
        ("tensor", "Tensor.__add__", "a.grad += ", "a.grad = a.grad + "),
        ("ops", "relu", "np.maximum(x.data, 0)", "helper.positive(x.data)"),
        ("layers", "Linear.__init__", "rng.normal(size=(n_in, n_out))", "rng.uniform(-1, 1, (n_in, n_out)) * 3**0.5"),
        ("losses", "softmax", "amax(logits, -1)", "logits.data.max(-1, keepdims=True)"),
        ("training", "batches", "rng.permutation(len(x))", "rng.random(len(x)).argsort()"),
        ("tokenizer", "count_pairs", "Counter(", "(lambda pairs: dict(Counter(pairs)))("),
        ("attention", "attend", "-1e9", "-np.inf"),
        ("block", "Block.__init__", "self.norm1 =", "self.dim = dim; rng.random(); self.norm1 ="),
        ("gpt", "windows", "rng.integers(0, len(ids) - context, size)", "(rng.random(size) * (len(ids) - context)).astype(int)"),
        ("sampling", "sample", "rng.choice(len(logits), p=distribution(logits, **options))", "np.argmax(np.log(distribution(logits, **options)) + rng.gumbel(size=len(logits)))"),
    )  # fmt: skip
    library["layers"] = library["layers"].replace("for p in found}", "for p in found[::-1]}")
    library["ops"] += "\nimport helper\n"
    library["helper"] = "def positive(x):\n    return x * (x > 0)\n"
    verdicts = Judge(library, runner, seeds=(0, 3)).all()
    assert [text(v) for v in verdicts if not v.passed] == []
    assert len(verdicts) == len(STAGES)
