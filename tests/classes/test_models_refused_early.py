"""Bad input is refused from the small files of a language model: these folders have no weights."""

import pytest

import compmath
from compmath.dl import models
from compmath.dl.tokenizer import Vocabulary
from compmath.errors import InputError
from tests.support import cli

pytestmark = pytest.mark.usefixtures("english")


@pytest.fixture(autouse=True)
def weightless(tmp_path, monkeypatch):
    for name, words, context in [
        ("abc", "abc", 64),
        ("cba", "cba", 64),
        ("ab", "ab", 64),
        ("short", "abc", 8),
    ]:
        tokenizer = Vocabulary(words)
        models.GPT(tokenizer.vocab_size, context, 8, 2, 1).save_pretrained(
            tmp_path / name, tokenizer
        )
        (tmp_path / name / "model.safetensors").unlink()
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("number", "given", "cause"),
    [
        (365, {"borrador": "ab"}, "another vocabulary: 3 tokens, against 4"),
        (365, {"borrador": "cba"}, "do not name the same tokens"),
        (365, {"borrador": "short"}, "context length of short is 8"),
        (365, {"borrador": "abc", "texto": "a " * 30}, "30 tokens and needs room for 43 more"),
        (365, {"borrador": "abc", "texto": " "}, "has 0 tokens"),
        (365, {"borrador": "abc", "n_borrador": 3}, "n_borrador is not used with modelo"),
        (364, {"texto": "a " * 65}, "context length of abc is 64"),
        (364, {"texto": "a"}, "the least is 2"),
        (364, {"atipico": 9}, "atipico is not used with modelo"),
        (363, {"texto": "a " * 60}, "60 tokens and needs room for 16 more"),
        (363, {"corpus": "missing.txt"}, "missing.txt"),
        (363, {"guardar": "ab"}, "already holds a model"),
        (363, {"tarea": "tema"}, "tarea is not used with modelo"),
        (368, {"texto": " "}, "has 0 tokens"),
        (368, {"beta": 1.0}, "beta is not used with modelo"),
        (369, {"capas": 1}, "capas is for training"),
    ],
)
def test_the_cause_is_named(number, given, cause):
    with pytest.raises(InputError, match=cause):
        compmath.run(number, modelo="abc", **given)


def test_another_architecture_is_named(tmp_path):
    (tmp_path / "ab" / "config.json").write_text('{"model_type": "gpt_neo"}')
    with pytest.raises(InputError, match="unsupported architecture, gpt_neo"):
        compmath.run(365, modelo="abc", borrador="ab")


def test_another_vocabulary_exits_2_in_spanish(tmp_path):
    done = cli("run", 365, "--set=modelo=abc", "--set=borrador=ab", "--lang=es", cwd=tmp_path)
    assert done.returncode == 2
    assert "tiene otro vocabulario" in " ".join(done.stderr.split())
