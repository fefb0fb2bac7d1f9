"""What holds for the problems of every class, over forty seeds. `-k 313` runs one class's."""

import re
from collections import defaultdict
from functools import cache

import numpy as np
import pytest

from compmath.course.problems import flaws, has_problems, questions, wording
from compmath.lab.problems import Draw
from compmath.lab.texts import Texts
from compmath.language import LANGUAGES
from compmath.practice.marks import is_count, mark
from compmath.practice.quiz import lettered
from tests.support import CLASSES

SEEDS = range(40)
POSING = {number: found for number, found in CLASSES.items() if has_problems(found)}

pytestmark = pytest.mark.parametrize("course_class", POSING.values(), ids=list(POSING))


drawn_once = cache(questions)


def variants(course_class, lang="en"):
    """For each problem, what each seed makes of it."""
    return list(zip(*(drawn_once(course_class, seed, lang) for seed in SEEDS), strict=True))


def every_step(course_class):
    """A name that is the same for every seed, the seed, and the problem's steps up to this one."""
    for number, problem in enumerate(variants(course_class), start=1):
        for seed, question in enumerate(problem):
            for n in range(1, len(question.steps) + 1):
                yield f"problem {number}, step {n}", seed, question.steps[:n]


def typed(value, step):
    spec = ".12g" if is_count(step.answer) else ".3g"
    return " ".join(format(float(number), spec) for number in value.flat)


def test_answers_are_finite_and_the_same_in_both_languages_and_every_place_is_filled(
    course_class, monkeypatch
):
    monkeypatch.setattr("compmath.course.problems.questions", drawn_once)
    assert flaws(course_class, SEEDS) == []


def test_the_numbers_are_fresh(course_class):
    for problem in variants(course_class):
        statements = {(q.statement, *(step.ask for step in q.steps)) for q in problem}
        assert len(statements) >= 10, f"'{problem[0].title}' needs more numbers to draw from"


def test_an_answer_has_at_most_six_numbers(course_class):
    for name, seed, steps in every_step(course_class):
        assert steps[-1].answer.size <= 6, f"{name}, seed {seed}"


def test_three_figures_are_enough(course_class):
    for name, seed, steps in every_step(course_class):
        assert mark(typed(steps[-1].answer, steps[-1]), steps).right, f"{name}, seed {seed}"


def test_a_whole_power_is_raised(course_class):
    for name, seed, steps in every_step(course_class):
        assert not re.search(r"\^\(−?\d+\)", steps[-1].working), f"{name}, seed {seed}"


def test_a_zero_is_not_left_as_rounding_noise(course_class):
    sizes = defaultdict(list)
    for name, _, steps in every_step(course_class):
        sizes[name].append(np.abs(steps[-1].answer.astype(float)).max())
    for name, found in sizes.items():
        tiny = [size for size in found if 0 < size < 1e-14]
        is_small_by_nature = any(1e-14 <= size < 1e-6 for size in found)
        assert not tiny or is_small_by_nature, f"{name} is {tiny[0]}: use np.round(…, 12)"


def test_each_slip_is_wrong_and_named_for_most_seeds(course_class):
    marks = defaultdict(list)
    for name, seed, steps in every_step(course_class):
        for place, (value, why) in enumerate(steps[-1].slips, start=1):
            got = mark(typed(value, steps[-1]), steps)
            marks[f"{name}, slip {place}"].append((got.right, got.why == why, why))
            if not got.right:
                assert got.why in [why for _, why in steps[-1].slips], f"{name}, seed {seed}"
    for name, found in marks.items():
        right, named, (why, *_) = zip(*found, strict=True)
        assert np.mean(right) < 0.5, f"{name} mostly gives the right answer: {why}"
        assert np.mean(named) > 0.5, f"{name} is mostly taken for something else: {why}"


@pytest.mark.parametrize("lang", LANGUAGES)
def test_lines_fit_the_terminal(course_class, lang):
    """Prose is wrapped between words. An indented line is a formula, and is left as it is."""
    drawn = [question for problem in variants(course_class, lang) for question in problem]
    texts = {text for question in drawn for text in wording(question)}
    texts |= {lettered(q, index) for q in drawn for index in range(len(q.steps))}
    for line in {line for text in texts for line in text.split("\n") if len(line) > 80}:
        assert line[0] != " " and max(map(len, line.split(" "))) <= 80, line


def test_no_wording_is_unused(course_class):
    used = set()
    for seed in SEEDS:
        draw = Draw(seed)
        for make in course_class.load("problems").PROBLEMS:
            used |= {(make.__name__, key) for key in ("title", "statement", "lesson")}
            for step in make(draw).steps:
                used |= {(make.__name__, step.name, key) for key in ("ask", "working", *step.slips)}
    source = (course_class.folder / "problems.py").read_text(encoding="utf-8")
    takes_values = hasattr(course_class.load("problems"), "TAKES")
    for name, table in Texts(course_class.folder / "problems.py").entry("problems").items():
        for key, entry in table.items():
            for path in [(key, k) for k in entry] if isinstance(entry, dict) else [(key,)]:
                # Some steps and slips only come with the learner's own values.
                asked_for = takes_values and all(k in f"{source} ask working" for k in path)
                assert (name, *path) in used or asked_for, ".".join((name, *path))


def test_no_question_quotes_an_answer(course_class):
    """A sheet shows every step at once. Call an earlier result by its symbol: h = tanh(z)."""
    for seed in SEEDS[:5]:
        on_paper = questions(course_class, seed, "en", unsolved=True)
        for problem, blanked in zip(variants(course_class), on_paper, strict=True):
            assert blanked.statement == problem[seed].statement
            assert [s.ask for s in blanked.steps] == [s.ask for s in problem[seed].steps]


def test_the_class_to_review_exists(course_class):
    assert {problem[0].lesson for problem in variants(course_class)} <= set(CLASSES)
