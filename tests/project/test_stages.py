"""Each stage's starter, checks and named mistakes."""

import ast

import pytest

from compmath.language import LANGUAGES
from compmath.project import guidance, sources
from compmath.project.judge import Judge
from compmath.project.observing import Trial, on_reference, reference_files
from compmath.project.stage import STAGES
from tests.support import CLASSES

every_stage = pytest.mark.parametrize("stage", STAGES, ids=lambda stage: stage.name)


@every_stage
def test_the_reference_passes_and_every_check_shows_something(stage, runner):
    assert Judge(reference_files(), runner, seeds=(0, 7)).verdict(stage).passed
    for check in stage.checks:
        seen = on_reference(stage, Trial(check, 0))
        assert not seen.failure, (check.run, seen.detail)
        assert "'<" not in repr(seen.values) and "nan" not in repr(seen.values)
        assert max(map(len, check.run.split("\n"))) <= 76, check.run


@every_stage
def test_every_function_to_write_has_a_check_and_a_place_in_the_guide(stage):
    assert set(sources.to_write(stage.name)) == {check.of for check in stage.checks}
    assert {str(number) for number in stage.classes} <= CLASSES.keys()
    for lang in LANGUAGES:
        lines = list(guidance.guide_lines(stage, lang))
        guide = "\n".join(line.text for line in lines)
        for path in sources.to_write(stage.name):
            assert any(name in guide for name in path.split(".")), path
        code = [row for line in lines if line.text[:1] == " " for row in line.text.split("\n")]
        assert max(map(len, code)) <= 80
    assert len(stage.texts("hints")) == 3


@every_stage
def test_a_starter_gives_no_answer_away(stage, runner):
    starter = sources.starter(stage.name)
    for path in sources.to_write(stage.name):
        *before, last = sources.functions(starter)[path].body
        assert ast.unparse(last) == "raise NotImplementedError"
        assert [type(node) for node in before] in ([], [ast.Expr])
    verdict = Judge(reference_files() | {stage.name: starter + "\n"}, runner).verdict(stage)
    assert (verdict.state, verdict.place.function) == ("todo", stage.checks[0].of)


@every_stage
def test_functions_can_be_written_in_the_order_of_their_checks(stage):
    library = sources.starter(stage.name)
    for check in stage.checks:
        library = sources.lent(stage.name, check.of, library)
        assert not on_reference(stage, Trial(check, 0, {stage.name: library})).failure, check.run
