"""Tries every parameter at its bounds, at ten times its default and past its limit.

Each run gets 2 GB and 60 s of processor time. Usage: python -m tests.slow.bounds [CLASS ...]
"""

import resource
import sys
import time
from collections import Counter

from compmath.course.catalog import discover
from compmath.course.selection import select
from compmath.course.workers import parallel_map
from tests.slow.any_input import ends, outcome, properties

SECONDS, BYTES = 60, 2 * 1024**3


def _filled(default, value):
    return [_filled(item, value) for item in default] if isinstance(default, list) else value


def extremes(schema, default):
    """(what it is, the value, whether it must be refused)."""
    if "enum" in schema or schema["type"] == "boolean":
        yield from ((str(v), v, False) for v in schema.get("enum", [True, False]) if v != default)
    elif schema["type"] in ("number", "integer"):
        low, high = ends(schema)
        yield from [("lowest", low, False), ("highest", high, False)]
        yield from [("too low", low - 1 - abs(low), True), ("too high", high + 1 + abs(high), True)]
        if default and low < 10 * default < high:
            yield "ten times", 10 * default, False
    elif schema["type"] == "string" or default:
        default, most = default or "a", schema.get("maxItems") or schema["maxLength"]
        repeated = default * (most // len(default) + 2)
        yield from [("longest", repeated[:most], False), ("too long", repeated[: most + 1], True)]
        yield from [("shortest", default[:1], False), ("empty", default[:0], False)]
        yield "ten times", repeated[: min(most, 10 * len(default))], False
        while schema.get("type") == "array":
            schema = schema["items"]
        if schema.get("type") in ("number", "integer") and "enum" not in schema:
            for what, value in zip(("all lowest", "all highest"), ends(schema), strict=True):
                yield what, _filled(default, value), False


def attempt(case):
    course_class, name, _, value, must_refuse = case
    start = time.process_time()
    resource.setrlimit(resource.RLIMIT_DATA, (BYTES, BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (int(start) + SECONDS + 1, resource.RLIM_INFINITY))
    try:
        result = outcome(course_class, {name: value})
    except Exception as error:
        result = f"FAILED: {type(error).__name__}: {str(error)[-200:]}"
    if must_refuse and result == "ran":
        result = "FAILED: accepted"
    return result, time.process_time() - start


def main(names):
    cases = [
        (course_class, name, *extreme)
        for course_class in select(discover(), names)
        for name, (schema, default) in properties(course_class).items()
        for extreme in extremes(schema, default)
    ]
    results = parallel_map(
        attempt, cases, died=lambda _, why: (f"FAILED: {why}", 0), label="bounds"
    )
    counts = Counter()
    for (course_class, name, what, *_), (result, seconds) in zip(cases, results, strict=True):
        counts[result.partition(":")[0]] += 1
        if result.startswith("FAILED") or seconds > 15:
            print(f"{course_class.id} {name} {what}: {result} ({seconds:.0f} s)", flush=True)
    print(", ".join(f"{count} {result}" for result, count in counts.items()))
    return bool(counts["FAILED"])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
