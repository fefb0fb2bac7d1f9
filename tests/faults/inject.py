"""Runs a lab with one piece of its source, or of the library's, swapped for a wrong one.

Usage: python -m tests.faults.inject CLASS CHECK. Prints the false checks as JSON.
"""

import json
import sys
import tomllib
from importlib.machinery import SourceFileLoader
from pathlib import Path

HERE = Path(__file__).resolve().parent


def read_faults(number):
    """check -> {right, wrong, and optionally: file (default: the class's), set (parameters)}."""
    return tomllib.loads((HERE / f"{number}.toml").read_text(encoding="utf-8"))


def main(number, check):
    from compmath.course.catalog import discover
    from compmath.course.selection import select_one

    course_class, fault = select_one(discover(), number), read_faults(number)[check]
    own = [f for f in course_class.folder.glob("*.py") if f.stem not in ("exercise", "problems")]
    files = [HERE.parents[1] / fault["file"]] if "file" in fault else own
    sources = {file: file.read_text(encoding="utf-8") for file in files}
    if sum(text.count(fault["right"]) for text in sources.values()) != 1:
        sys.exit(f"{fault['right']!r} must appear exactly once in {[f.name for f in files]}")
    target, source = next(pair for pair in sources.items() if fault["right"] in pair[1])
    get_code = SourceFileLoader.get_code

    def get_faulty_code(loader, name):
        if Path(loader.path) != target:
            return get_code(loader, name)
        return compile(source.replace(fault["right"], fault["wrong"]), loader.path, "exec")

    SourceFileLoader.get_code = get_faulty_code
    from compmath.course.running import Job, run_job

    result = run_job(Job(course_class, fault.get("set", {})))
    sys.exit(result.error or print(json.dumps(result.false_checks)))


if __name__ == "__main__":
    main(*sys.argv[1:])
