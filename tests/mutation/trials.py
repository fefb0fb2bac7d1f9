"""Running tests on a scratch copy of the project, each time in a forked process."""

import os
import pickle
import resource
import shutil
import signal
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import coverage
import pytest

QUIET = ["-xq", "--tb=no", "--assert=plain", "-p", "no:cacheprovider"]
PASSED = pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED
BYTES = 8 * 1024**3


class Test(NamedTuple):
    seconds: float
    name: str
    suite: str
    reaches: dict[str, set[int]]


class Tracer:
    """A pytest plugin that notes each test's time and lines. Fixtures count for the whole suite."""

    def __init__(self, files):
        self.files, self.seconds = files, {}
        self.cover = coverage.Coverage(data_file=None, config_file=False, include=files)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item):
        self.cover.switch_context(item.nodeid)
        start = time.process_time()
        try:
            return (yield)
        finally:
            self.seconds[item.nodeid] = time.process_time() - start
            self.cover.switch_context("")

    def tests(self, suite):
        data, lines = self.cover.get_data(), defaultdict(lambda: defaultdict(set))
        for file in self.files:
            for line, names in data.contexts_by_lineno(str(Path(file).resolve())).items():
                for name in self.seconds if "" in names else names:
                    lines[name][file].add(line)
        return [Test(s, name, suite, dict(lines[name])) for name, s in self.seconds.items()]


class InOrder(NamedTuple):
    """A pytest plugin that runs only these tests."""

    names: tuple[str, ...]

    def pytest_collection_modifyitems(self, items):
        by_name = {item.nodeid: item for item in items}
        items[:] = [by_name[name] for name in self.names if name in by_name]


def forked(copy, seconds, work):
    """What `work()` returns inside `copy`; None if it dies or uses up its processor time."""
    reading, writing = os.pipe()
    if child := os.fork():
        os.close(writing)
        with os.fdopen(reading, "rb") as pipe:
            answer = pipe.read()
        os.waitpid(child, 0)
        return pickle.loads(answer) if answer else None
    try:
        signal.setitimer(signal.ITIMER_PROF, seconds)
        resource.setrlimit(resource.RLIMIT_DATA, (BYTES, BYTES))
        os.chdir(copy)
        sys.path.insert(0, str(copy))
        sys.dont_write_bytecode = True
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        for name in [name for name in sys.modules if name.partition(".")[0] == "tests"]:
            del sys.modules[name]
        with os.fdopen(writing, "wb") as pipe:
            pickle.dump(work(), pipe)
    finally:
        os._exit(0)


def baseline(job):
    """The tests of a suite as plain tuples, with their lines in `files`; None if one fails."""
    scratch, suite, marks, files = job

    def work():
        tracer = Tracer(files)
        with tracer.cover.collect():
            status = pytest.main([*QUIET, "-m", marks, suite], [tracer])
        return [tuple(test) for test in tracer.tests(suite)] if status in PASSED else None

    return forked(scratch / "original", 900, work)


def survives(job):
    """Whether the mutant passes these tests, in ten times the time that they took without it."""
    scratch, mutant, tests = job
    copy = scratch / str(os.getpid())
    if not copy.exists():
        shutil.copytree(scratch / "original", copy)
    (copy / mutant.file).write_text(mutant.source(), encoding="utf-8")
    arguments = [*QUIET, *dict.fromkeys(test.suite for test in tests)]
    plugin = InOrder(tuple(test.name for test in tests))
    seconds = 20 + 10 * sum(test.seconds for test in tests)
    status = forked(copy, seconds, lambda: int(pytest.main(arguments, [plugin])))
    shutil.copy2(scratch / "original" / mutant.file, copy / mutant.file)
    return status in PASSED
