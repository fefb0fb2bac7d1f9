"""An instructor's classes from 0.1.0: one that its `new` wrote, and a copy of its class 313."""

import shutil
from pathlib import Path

import pytest

from tests.support import called, cli, python


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    shutil.unpack_archive(Path(__file__).with_name("classes_by_0.1.0.zip"), folder)
    return folder


def test_they_match_their_goldens_and_their_exercises_hold(own):
    assert "2 passed, 0 failed" in cli("verify", 353, 354, "--classes", own).stdout
    assert '"estado_final": 0.856183' in python(own / "354-copia/lab.py").stdout


@pytest.mark.parametrize("lang", ["es", "en"])
def test_their_docstrings_and_labels_serve_both_editions(own, lang):
    screen = called("run", 354, "--classes", own, "--lang", lang).stdout
    assert "Weight of the input." in screen
    assert "entrada x_t" in screen
    assert "0.0625" in called("show", 353, "--classes", own, "--lang", lang).stdout
