"""Comparing by value, and saying only what the results bear out."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from scipy.special import softmax

from compmath.course.catalog import discover
from compmath.course.selection import select_one
from compmath.practice.compare import Tolerance
from compmath.practice.isolated.plain import pack, unpack
from compmath.practice.judge import judge_of
from compmath.practice.lines import as_text
from compmath.practice.patterns import general_pattern
from compmath.practice.report import verdict_lines
from tests.practice.answers import ATTENTION, RNN, SOFTMAX

same = Tolerance(1e-4, 1e-5).same
COURSE = discover()


def judged(number, function, seed=0):
    judge = judge_of(select_one(COURSE, number), seed)
    return judge.verdict(judge.call(function))


def function_of(source):
    namespace = {}
    exec(source, namespace)
    return list(namespace.values())[-1]


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        (True, np.True_),
        (np.array([0.1, 0.2]), [0.1, 0.2]),
        (np.array([0.1, 0.2]), np.array([0.1, 0.2], np.float32)),
        (np.eye(2), [np.array([1, 0]), (0, 1)]),
        ((np.ones(2), 3.0), [[1, 1], np.array(3)]),
        ([1, 2], np.array([1.0, 2.0])),
        ([np.ones(2), np.ones(2)], np.ones((2, 2))),
        ([], np.array([])),
        ({("a", "b"): 2, "c": None}, {"c": None, ("a", "b"): np.int8(2)}),
        (["a", "b"], np.array(["a", "b"])),
        (np.array([-np.inf, 0.0]), [-np.inf, 0]),
    ],
)
def test_right_values_pass_in_any_representation(expected, actual):
    assert same(expected, unpack(pack(actual)))


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        (np.ones(3), np.ones((3, 1))),
        (np.ones(3), 1.0),
        (1.0, np.ones(1)),
        (np.ones(2), [1.0, np.nan]),
        (np.ones(2), [1.0, None]),
        (np.ones(2), ["1", "1"]),
        (np.ones(2), [[1.0], [1.0, 1.0]]),
        (138_357_544, 138_357_545),
        (1.0, 10**400),
        (0, None),
        (None, 0),
        ("1", 1),
        ((1.0, 2.0), (1.0, 2.0, 3.0)),
        ({"a": 1}, {"a": 1, "b": 2}),
    ],
)
def test_wrong_values_fail(expected, actual):
    assert not same(expected, actual)


plain = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text()
    | hnp.arrays(st.sampled_from([bool, int, float]), hnp.array_shapes(min_dims=0, min_side=0)),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
    max_leaves=5,
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(plain, plain)
def test_plain_data_survives_the_trip_and_any_of_it_can_be_judged(value, other):
    assert same(value, unpack(json.loads(json.dumps(pack(value)))))
    assert same(value, other) in (True, False)
    verdict = judged("305", lambda *_: value)
    assert "✗" in as_text(verdict_lines(select_one(COURSE, "305"), verdict, "es"))


@pytest.mark.parametrize(
    ("number", "source"), [("321", SOFTMAX), ("325", ATTENTION), ("313", RNN)], ids=lambda s: s[:3]
)
def test_independent_answers_pass_in_float32_too(number, source):
    function = function_of(source)

    def single(*arrays):
        return function(*(a if a.dtype == bool else a.astype(np.float32) for a in arrays))

    for seed in range(5):
        assert judged(number, function, seed).passed
        assert judged(number, single, seed).passed


def test_scipy_passes():
    assert judged("321", lambda z: softmax(z, axis=-1)).passed


@pytest.mark.parametrize(
    ("number", "source", "edit", "diagnosis"),
    [
        ("325", ATTENTION, ("math.sqrt(K.shape[1])", "K.shape[1]"), "divided-by-dk"),
        ("325", ATTENTION, ("math.sqrt(K.shape[1])", "1"), "no-scale"),
        ("325", ATTENTION, ("~mask", "mask"), "mask-inverted"),
        ("325", ATTENTION, ("K.shape[1]", "K.shape[0]"), "scaled-by-key-count"),
        ("325", ATTENTION, ("-1e9", "0"), "mask-with-zeros"),
        ("325", ATTENTION, ("axis=1", "axis=0"), "softmax-over-queries"),
        ("325", ATTENTION, (" - s.max(axis=1, keepdims=True)", ""), "no-max-shift"),
        ("321", SOFTMAX, ("axis=-1", "axis=0"), "wrong-axis"),
        ("321", SOFTMAX, (", keepdims=True", ""), "no-keepdims"),
        ("321", SOFTMAX, (", axis=-1, keepdims=True", ""), "whole-array"),
        ("313", RNN, ("w_hh.dot(hs[t])", "hs[t].dot(w_hh)"), "recurrent-weights-transposed"),
        ("313", RNN, ("hs[1:]", "hs"), "initial-state-included"),
        ("313", RNN, ("hs[1:]", "hs[1:].T"), "transposed"),
        ("313", RNN, ("hs[1:]", "-hs[1:]"), "sign-flipped"),
        ("313", RNN, ("hs[1:]", "2 * hs[1:]"), "constant-factor"),
        ("313", RNN, ("hs[1:]", "hs[1:] + 1"), "constant-offset"),
        ("313", RNN, ("hs[1:]", "hs[1:, :, None]"), "wrong-shape"),
        ("313", RNN, ("return ", ""), "no-return"),
        # Wrong in ways that nothing listed accounts for.
        ("313", RNN, ("np.tanh", "np.sin"), None),
        ("313", RNN, ("hs[1:]", "0 * hs[1:]"), None),
        ("313", RNN, ("hs[1:]", "hs[1:] * (2 if len(xs) > 3 else 1)"), None),
        ("313", RNN, ("+ b_h", "+ b_h * (len(xs) > 3)"), None),
        ("313", RNN, ("hs[1:]", "1 // 0"), None),
    ],
    ids=lambda value: "" if "\n" in str(value) else str(value),
)
def test_mistakes_as_learners_write_them(number, source, edit, diagnosis):
    assert edit[0] in source
    verdict = judged(number, function_of(source.replace(*edit)))
    assert not verdict.passed
    assert (verdict.diagnosis and verdict.diagnosis.id) == diagnosis


def test_an_overflow_does_not_hide_another_mistake():
    source = ATTENTION.replace("math.sqrt(K.shape[1])", "1")
    source = source.replace(" - s.max(axis=1, keepdims=True)", "")
    diagnosis = judged("325", function_of(source)).diagnosis
    assert diagnosis.id == "no-scale"
    assert "inf or NaN" in diagnosis.message.en


def test_a_result_that_would_broadcast_fails_and_both_shapes_are_named():
    verdict = judged("321", lambda z: softmax(z, axis=-1)[..., None])
    text = as_text(verdict_lines(select_one(COURSE, "321"), verdict, "en"))
    assert verdict.score == 0
    assert "expected, shape (2,)" in text
    assert "shape (2, 1)" in text


def test_changing_the_arguments_in_place_harms_nothing():
    def in_place(z):
        z[...] = softmax(z, axis=-1)
        return z

    assert judged("321", in_place).passed
    assert judged("321", in_place).cases[0].arguments["z"].tolist() == [0, 1]


def test_counts_that_are_nearly_right_follow_no_pattern():
    counts = [138_357_544, 61_100_840, 25_557_032]
    tolerance = Tolerance(1e-4, 1e-5)
    assert general_pattern([(n, n + i + 1) for i, n in enumerate(counts)], tolerance) is None
    assert general_pattern([(n, n + 1) for n in counts], tolerance).id == "constant-offset"
