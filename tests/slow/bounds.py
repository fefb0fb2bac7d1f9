"""Tries every parameter at its bounds, at ten times its default and past its limit.

Each run gets 2 GB and 180 s of processor time. A bound belongs above real use, so the sizes that
refuse ten times their default are listed. Usage: python -m tests.slow.bounds [CLASS ...]
"""

import resource
import sys
import time
from collections import Counter
from typing import Any, NamedTuple

from compmath.course.catalog import CourseClass, discover
from compmath.course.selection import select
from compmath.course.workers import parallel_map
from tests.slow.any_input import ends, outcome, properties

SECONDS = 180  # the longest runs that the labs accept take two minutes on a 2 GHz core
BYTES = 2 * 1024**3
TENFOLD_SIZE = "tenfold size"


class Case(NamedTuple):
    course_class: CourseClass
    name: str
    what: str
    value: Any
    must_refuse: bool = False


def _filled(default, value):
    return [_filled(item, value) for item in default] if isinstance(default, list) else value


def _of_a_number(schema, default):
    low, high = ends(schema)
    if default and schema["type"] == "integer":
        yield TENFOLD_SIZE, 10 * default
    elif default and low < 10 * default < high:
        yield "ten times", 10 * default
    yield from [("lowest", low), ("highest", high)]
    yield from [("too low", low - 1 - abs(low), True), ("too high", high + 1 + abs(high), True)]


def _of_a_sequence(schema, default):
    most = schema.get("maxItems") or schema["maxLength"]
    repeated = default * (most // len(default) + 10)
    grows = schema.get("minItems") != most
    # Within its bound a longer list is often refused for another's length, which is no limit.
    yield TENFOLD_SIZE if grows and 10 * len(default) > most else "ten times", 10 * default
    yield from [("longest", repeated[:most]), ("too long", repeated[: most + 1], True)]
    yield from [("shortest", default[:1]), ("empty", default[:0])]
    if schema.get("items", {}).get("type") == "integer":
        yield f"{TENFOLD_SIZE} of each", [10 * item for item in default]
    while schema.get("type") == "array":
        schema = schema["items"]
    if schema.get("type") in ("number", "integer") and "enum" not in schema:
        for what, value in zip(("all lowest", "all highest"), ends(schema), strict=True):
            yield what, _filled(default, value)


def extremes(schema, default):
    """(what it is, the value), and True after them if it must be refused."""
    if "enum" in schema or schema["type"] == "boolean":
        yield from ((str(value), value) for value in schema.get("enum", [True, False]))
    elif schema["type"] in ("number", "integer"):
        yield from _of_a_number(schema, default)
    elif schema["type"] == "string" or default:
        yield from _of_a_sequence(schema, default or "a")


def cases_of(course_class):
    """No value is run twice, nor the default, which the golden has run."""
    for name, (schema, default) in properties(course_class).items():
        tried = [default]
        for extreme in extremes(schema, default):
            case = Case(course_class, name, *extreme)
            if case.must_refuse or case.value not in tried:
                tried.append(case.value)
                yield case


def attempt(case):
    start = time.process_time()
    resource.setrlimit(resource.RLIMIT_DATA, (BYTES, BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (int(start) + SECONDS + 1, resource.RLIM_INFINITY))
    try:
        result = outcome(case.course_class, {case.name: case.value}, "en")
    except Exception as error:
        result = f"FAILED: {type(error).__name__}: {str(error)[-200:]}"
    if case.must_refuse and result == "ran":
        result = "FAILED: accepted"
    return result, time.process_time() - start


def main(names):
    cases = [case for chosen in select(discover(), names) for case in cases_of(chosen)]
    results = parallel_map(
        attempt, cases, died=lambda _, why: (f"FAILED: {why}", 0), label="bounds"
    )
    counts, capped = Counter(), []
    for case, (result, seconds) in zip(cases, results, strict=True):
        kind, line = result.partition(":")[0], f"{case.course_class.id} {case.name} {case.what}"
        counts[kind] += 1
        if kind == "FAILED" or seconds > 15:
            print(f"{line}: {result} ({seconds:.0f} s)", flush=True)
        if kind == "refused" and case.what.startswith(TENFOLD_SIZE):
            capped.append(f"  {line}: {result.partition(': ')[2]}")
    print(f"{len(capped)} refuse ten times their default:", *capped, sep="\n")
    print(", ".join(f"{count} {result}" for result, count in counts.items()))
    return bool(counts["FAILED"])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
