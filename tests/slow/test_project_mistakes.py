"""Every named mistake of the project, planted in the reference and judged as a learner's."""

import textwrap

import pytest

from compmath.language import LANGUAGES
from compmath.practice.runner import Runner
from compmath.project.judge import Judge
from compmath.project.observing import reference_files
from compmath.project.report import verdict_lines
from tests.project.library import MISTAKES


@pytest.fixture(scope="module")
def runner():
    with Runner(fenced=True) as started:
        yield started


def rows(lines):
    return [row for line in lines for row in textwrap.wrap(line.text, 80) or [""]]


@pytest.mark.parametrize(("stage", "mistake"), MISTAKES.values(), ids=list(MISTAKES))
def test_a_planted_mistake_is_named_on_one_screen(stage, mistake, runner):
    library = reference_files() | {stage.name: stage.with_mistake(mistake)}
    verdict = Judge(library, runner).verdict(stage)
    assert (verdict.state, verdict.mistake) == ("failing", mistake)
    assert verdict.place.stage == stage
    for lang in LANGUAGES:
        # Room is left for a line of blame, two of prints, the next step and the keys of `watch`.
        assert len(rows(verdict_lines(verdict, lang))) <= 17
