"""Helpers that tests of several areas share."""

import os
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest
from typer.testing import CliRunner

from compmath.cli.app import app
from compmath.course.catalog import discover

ROOT = Path(__file__).resolve().parents[1]
CLASSES = {course_class.id: course_class for course_class in discover()}

every_class = pytest.mark.parametrize("course_class", CLASSES.values(), ids=list(CLASSES))


def python(*args, env=None, **options):
    """Run a fresh interpreter; its output is decoded as UTF-8 unless `encoding` says otherwise."""
    options = {"encoding": "utf-8", "capture_output": True, "timeout": 600} | options
    env = os.environ | {"PYTHONIOENCODING": "utf-8"} | (env or {})
    return subprocess.run([sys.executable, *map(str, args)], env=env, check=False, **options)


def cli(*args, **options):
    """Run `compmath` as a user would."""
    return python("-m", "compmath", *args, **options)


def called(*args, input=None, cwd="."):
    """As `cli`, in this process: for tests to which a fresh start makes no difference."""
    words = list(map(str, args))
    env = dict.fromkeys(["COMPMATH_LANG", "COMPMATH_CLASSES"])  # the command line sets them
    with chdir(cwd):
        done = CliRunner().invoke(app, words, input=input, env=env, catch_exceptions=False)
    return subprocess.CompletedProcess(words, done.exit_code, done.stdout, done.stderr)


def lab(number, module="lab"):
    """A class's lab.py, or another of its modules."""
    return CLASSES[str(number)].load(module)
