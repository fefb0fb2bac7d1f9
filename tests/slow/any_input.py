"""Inputs drawn from a lab's own schema, and what any of them must lead to."""

import io
import math
import warnings

import numpy as np
from hypothesis import strategies as st
from rich.console import Console

from compmath.course.running import Job, load_lab, run_job
from compmath.course.schema import input_schema
from compmath.render.screen import result_screen

NOT_DRAWN = ("modelo",)  # naming a model starts a download


def properties(course_class):
    """name -> (schema, default), for every parameter but those that name a file or a model."""
    found = {}
    for name, schema in input_schema(load_lab(course_class))["properties"].items():
        inner = schema.get("anyOf", [schema])[0]
        if inner.get("format") != "path" and name not in NOT_DRAWN:
            found[name] = (inner, schema.get("default"))
    return found


def ends(schema):
    """The lowest and highest value that a numeric schema allows."""
    whole = schema["type"] == "integer"
    low, high = schema.get("minimum"), schema.get("maximum")
    if low is None:
        low = (
            schema["exclusiveMinimum"] + 1
            if whole
            else math.nextafter(schema["exclusiveMinimum"], math.inf)
        )
    if high is None:
        high = (
            schema["exclusiveMaximum"] - 1
            if whole
            else math.nextafter(schema["exclusiveMaximum"], -math.inf)
        )
    return (int(low), int(high)) if whole else (float(low), float(high))


def values(schema, default, name=""):
    """Any valid value, except that sizes stay near their defaults to keep the runs quick."""
    if "enum" in schema:
        return st.sampled_from(schema["enum"])
    match schema["type"]:
        case "boolean":
            return st.booleans()
        case "string":
            return st.text(max_size=min(schema["maxLength"], 40))
        case "number":
            low, high = ends(schema)
            usual = min(max(low, -3.0), high), max(min(high, 3.0), low)
            return st.floats(*usual) | st.floats(low, high) | st.sampled_from([low, high])
        case "integer":
            low, high = ends(schema)
            usual = int(np.max(default, initial=0)) if default is not None else 0
            return st.integers(low, high if name == "semilla" else min(high, max(low, usual) + 3))
    flat = (
        [x for row in default for x in (row if isinstance(row, list) else [row])]
        if default
        else None
    )
    item = values(schema["items"], flat)
    fewest, most = schema.get("minItems", 0), schema["maxItems"]
    any_length = st.lists(item, min_size=fewest, max_size=min(most, fewest + 4))
    return _shaped_like(schema, default) | any_length if default else any_length


def _shaped_like(schema, default, siblings=None):
    if schema.get("type") != "array":
        return values(schema, siblings)
    return st.tuples(*(_shaped_like(schema["items"], x, default) for x in default)).map(list)


def inputs(course_class):
    """One to four parameters changed at once."""
    drawn = {name: values(*pair, name) for name, pair in properties(course_class).items()}
    names = st.lists(st.sampled_from(list(drawn)), min_size=1, max_size=4, unique=True)
    return names.flatmap(lambda chosen: st.fixed_dictionaries({n: drawn[n] for n in chosen}))


def outcome(course_class, given, lang="es"):
    """Either "ran", or "refused: " and why. A crash, a warning or a false check fails the test."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        result = run_job(Job(course_class, given, draw=True, lang=lang))
        assert result.exit_code != 1, f"{given}: {result.problem}"
        if result.bad_input:
            return f"refused: {result.error}"
        Console(file=io.StringIO(), width=80).print(result_screen(result, lang))
    return "ran"
