"""What every class owes, whatever it teaches."""

import io
import re
import tomllib

from rich.cells import cell_len
from rich.console import Console

from compmath.course import golden
from compmath.course.problems import flaws
from compmath.course.running import Job, load_lab, run_job
from compmath.course.schema import input_schema
from compmath.lab.encoding import dumps
from compmath.lab.layout import layout_of
from compmath.lab.types import Role
from compmath.language import LANGUAGES
from compmath.render.screen import result_screen
from tests.support import CLASSES, ROOT, every_class


@every_class
def test_default_run_matches_its_golden_and_can_be_shown(course_class):
    result = run_job(Job(course_class, draw=True))
    verdict = golden.verify(result)
    assert (verdict.problem, verdict.differences) == (None, [])
    load_lab(course_class).output.model_validate_json(dumps(result.output))

    assert result.figures
    for lang in LANGUAGES:
        Console(file=(screen := io.StringIO()), width=80).print(result_screen(result, lang))
        assert max(map(cell_len, screen.getvalue().splitlines())) <= 80


@every_class
def test_its_problems_have_no_flaw_that_verify_looks_for(course_class):
    assert flaws(course_class) == []


def _unbounded(schema):
    schema = schema.get("anyOf", [schema])[0]
    if "enum" in schema or schema.get("format") == "path" or schema.get("type") == "boolean":
        return False
    if schema["type"] == "array":
        return "maxItems" not in schema or _unbounded(schema["items"])
    if schema["type"] == "string":
        return "maxLength" not in schema
    return not all({end, f"exclusive{end.title()}"} & set(schema) for end in ("minimum", "maximum"))


@every_class
def test_keys_are_ascii_and_parameters_bounded(course_class):
    lab = load_lab(course_class)
    for model in (lab.params, lab.output):
        for name in layout_of(model).fields:
            assert name.isascii()
    assert [n for n, schema in input_schema(lab)["properties"].items() if _unbounded(schema)] == []


def _check_names(layout, name=""):
    if layout.role is Role.CHECK:
        return {name}
    inside = {name: layout.items} if layout.items else layout.fields
    return set().union(*(_check_names(child, key) for key, child in inside.items()))


@every_class
def test_has_an_independent_reference_and_a_fault_for_each_check(course_class):
    assert (ROOT / f"tests/reference/classes/test_{course_class.id}.py").exists()
    assert (ROOT / f"tests/slow/conclusions/test_{course_class.id}.py").exists()
    faults = tomllib.loads((ROOT / f"tests/faults/{course_class.id}.toml").read_text("utf-8"))
    assert set(faults) == _check_names(layout_of(load_lab(course_class).output))


@every_class
def test_the_idea_is_short_and_stands_alone(course_class):
    source = (course_class.folder / "idea.py").read_text(encoding="utf-8")
    assert len(source.splitlines()) <= 90
    assert not re.search(r"(?m)^(from|import) (pydantic|compmath\.(lab|tasks|language))", source)
    assert (course_class.folder / "problems.py").exists()


@every_class
def test_prerequisites_come_earlier(course_class):
    assert all(n in CLASSES and n < course_class.id for n in course_class.requires)


def test_the_course_is_whole():
    assert list(CLASSES) == [str(number) for number in (*range(297, 353), *range(361, 373))]
    assert [n for n, c in CLASSES.items() if not (c.folder / "exercise.py").exists()] == ["352"]
