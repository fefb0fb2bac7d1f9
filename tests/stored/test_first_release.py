"""What release 0.1.0 stored gives what it gave then. `write.py` made the archive.

Its classes and goldens are in course/test_older_classes.py, and its jobs in reference/scale.
"""

import json
import shutil
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from compmath import dl
from compmath.dl import models
from tests.practice.answers import compmath
from tests.stored import uses

ARCHIVE = Path(__file__).with_name("0.1.0.zip")


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    shutil.unpack_archive(ARCHIVE, folder := tmp_path_factory.mktemp("stored"))
    return folder


@pytest.fixture(scope="module")
def gave(stored):
    return json.loads((stored / "gave.json").read_bytes())


@pytest.mark.parametrize("name", uses.LAYERS)
def test_the_weights_of_each_layer(stored, gave, name):
    build, inputs = uses.LAYERS[name]
    layer = build().double()
    layer.load_state_dict(dl.load(stored / f"weights/{name}.safetensors"))
    assert_allclose(uses.output(layer, inputs), gave[name], atol=1e-12)


@pytest.mark.parametrize("name", uses.MODELS)
def test_each_kind_of_model(stored, gave, name):
    build, inputs = uses.MODELS[name]
    model = models.from_pretrained(stored / "models" / name)
    assert model.config == build().config
    assert_allclose(uses.output(model, inputs), gave[name], atol=1e-5 if name == "gpt2" else 1e-12)


@pytest.mark.parametrize("name", ["gpt2", "bert", "translator"])
def test_each_kind_of_tokenizer(stored, gave, name):
    assert uses.reading(models.load_tokenizer(stored / "models" / name)) == gave["read"][name]


@pytest.mark.parametrize("name", ["begun", "solved"])
def test_a_workspace_keeps_its_progress(stored, name):
    report = compmath("progress", "--json", "--dir", stored / name)
    assert json.loads(report.stdout) == json.loads((stored / f"{name}.json").read_bytes())
    assert report.stderr == ""


def test_a_workspace_keeps_its_files_hints_and_backups(stored, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(stored / "begun", tmp_path / "begun"))
    before = {path: path.read_bytes() for path in Path().rglob("*.py")}
    assert compmath("init", ".").exit_code == 0
    assert {path: path.read_bytes() for path in before} == before
    assert sorted(path.name[:3] for path in Path().glob("3[1-4]*.py")) == [
        str(number) for number in range(310, 350)
    ]
    assert "Pista 3/3" in compmath("hint", 313).stdout
    assert "Pista 2/3" in compmath("hint", 325).stdout
    assert "Aún no está escrita" in compmath("check", 325).stdout
    assert compmath("reset", 321).exit_code == 0
    backups = [path.read_bytes() for path in sorted(Path(".compmath/backups").iterdir())]
    assert backups == [b"def softmax(z):\n    return z\n", before[Path("321_softmax.py")]]
