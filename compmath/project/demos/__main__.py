"""Run one milestone, given as JSON on stdin. Exits 0 if it is reached, and 1 if not."""

import json
import sys
from importlib import import_module

import numpy as np

from compmath.errors import InputError
from compmath.practice.isolated.limits import limit_resources
from compmath.practice.lines import line_of
from compmath.project.demos import say
from compmath.project.harness import Library
from compmath.project.observing import Seen
from compmath.project.report import failure_text
from compmath.streams import prepare_streams


def main() -> bool:
    prepare_streams()
    job = json.load(sys.stdin.buffer)
    demo = import_module(f"compmath.project.demos.{job['name']}")
    library = Library(job["sources"], public=True)
    if job["name"] != "gpt2":  # whose weights alone fill the memory that a check may use
        limit_resources(job["seconds"])
    try:
        with np.errstate(all="ignore"):
            return demo.run(library, **job["arguments"])
    except KeyboardInterrupt:
        return False
    except InputError as error:
        say(f"✗ {error}")
        sys.exit(2)
    except BaseException as error:
        got = Seen((), *library.failure(error))
        say(f"✗ {failure_text(got)}")
        for module, line in got.lines.items():
            say(f"    {module}.py:{line}  {line_of(job['sources'][module], line)}")
        return False


sys.exit(0 if main() else 1)
