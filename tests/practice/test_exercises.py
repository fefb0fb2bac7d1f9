"""What must hold of every built-in exercise. `-k 313` runs one class."""

import re
from functools import cache

import pytest

from compmath.course.catalog import discover
from compmath.practice.judge import Judge
from compmath.practice.names import signature, with_exercise
from compmath.practice.proof import flaws

SEEDS = range(6)
WITH_EXERCISE = with_exercise(discover())
every_exercise = pytest.mark.parametrize("course_class", WITH_EXERCISE, ids=lambda c: c.id)


@pytest.fixture(params=WITH_EXERCISE, ids=lambda c: c.id)
def judges(request):
    return _judges(request.param)


@cache
def _judges(course_class):
    return [Judge(course_class.load("exercise").EXERCISE, seed) for seed in SEEDS]


@every_exercise
def test_it_is_proved(course_class):
    """tests/slow/test_exercises.py has the other seeds."""
    assert flaws(course_class, SEEDS[:1]) == []


@every_exercise
def test_the_signature_read_from_its_text_is_the_real_one(course_class):
    exercise = course_class.load("exercise").EXERCISE
    assert signature(course_class) == (exercise.name, exercise.parameters)


def test_epsilon_outside_the_root_of_a_layer_norm_is_caught():
    module = next(c for c in WITH_EXERCISE if c.id == "328").load("exercise")
    block = module.built_from(lambda x: (x - x.mean(1)[:, None]) / (x.std(1)[:, None] + 1e-5))
    for seed in SEEDS:
        judge = Judge(module.EXERCISE, seed)
        assert not judge.verdict(judge.call(block)).passed


def test_no_constant_answer_earns_more_than_half(judges):
    for judge in judges[:2]:
        for constant in [0, *judge.expected]:
            assert judge.verdict(judge.call(lambda *_, c=constant: c)).score <= 0.5


def test_no_answer_that_returns_an_argument_passes_or_has_a_name_that_earns_credit(judges):
    judge = judges[0]
    for place in range(len(judge.inputs[0])):
        verdict = judge.verdict(judge.call(lambda *given, at=place: given[at]))
        assert not verdict.passed
        assert verdict.diagnosis not in [(m.id, m.message) for m in judge.exercise.mistakes]


def test_the_cases_are_enough_and_follow_the_seed(judges):
    assert len({len(judge.inputs) for judge in judges}) == 1
    assert len(judges[0].inputs) >= 5
    assert judges[0].packed != judges[1].packed
    assert judges[0].packed == Judge(judges[0].exercise, SEEDS[0]).packed


def test_there_are_three_hints_and_three_mistakes_in_both_languages(judges):
    exercise = judges[0].exercise
    ids = [mistake.id for mistake in exercise.mistakes]
    assert len(exercise.hints) == 3
    assert len(set(ids)) == len(ids) >= 3
    assert all(re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name) for name in ids)
    for text in [exercise.statement, *exercise.hints, *(m.message for m in exercise.mistakes)]:
        assert text.es.strip() and text.en.strip() and text.es != text.en
