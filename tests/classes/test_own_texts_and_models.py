"""Classes 335, 336 and 340 on the learner's files: saving, loading, and every refusal."""

import json
import shutil

import pytest

import compmath
from compmath import data
from compmath.errors import InputError
from tests.support import cli, lab, python

text_pairs = lab(340, "text_pairs")
split = text_pairs.split

TINY = {"pasos": 3, "ancho": 8}
FIELDS = {335: "candidatos", 336: "siguiente", 340: "atencion_cruzada"}

pytestmark = pytest.mark.usefixtures("english")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """class -> (its folder, the output of the run that saved it)."""
    folders = {n: tmp_path_factory.mktemp(f"model{n}") for n in FIELDS}
    return {n: (folder, compmath.run(n, guardar=folder, **TINY)) for n, folder in folders.items()}


def refusal(number, *assignments, **options):
    done = cli("run", number, *(f"--set={a}" for a in assignments), **options)
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    assert "Traceback" not in done.stderr
    return " ".join(done.stderr.split())


@pytest.mark.parametrize("number", FIELDS)
def test_a_saved_model_answers_the_same_and_is_never_overwritten(saved, number):
    folder, trained = saved[number]
    before = {path: path.read_bytes() for path in folder.iterdir()}
    loaded = compmath.run(number, modelo=str(folder))
    ours, expected = (getattr(out, FIELDS[number]) for out in (loaded, trained))
    if number == 336:  # GPT-2's files hold the matrices transposed, so sums may round otherwise
        ours = [(c.token, c.probabilidad) for c in ours]
        expected = [(c.token, pytest.approx(c.probabilidad, rel=1e-12, abs=0)) for c in expected]
    assert ours == expected
    assert loaded.prueba is None
    with pytest.raises(InputError, match="already holds a model"):
        compmath.run(number, guardar=folder, semilla=1, **TINY)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize(
    ("number", "model", "given", "cause"),
    [
        (335, 336, {}, "this needs BERT"),
        (340, 335, {}, "this needs EncoderDecoder"),
        (336, 336, {"pasos": 5}, "pasos is for training"),
        (336, 336, {"capa": 2}, "the model has 1"),
        (335, 335, {"texto": "[MASK] " + "gato " * 40}, "context length is 32"),
        (335, 335, {"texto": "Paris [MASK]"}, "does not know 'paris'"),
        (335, 335, {"texto": "el gato"}, r"0 \[MASK\]"),
        (340, 340, {"texto": "123456789"}, "context length is 7"),
        (340, 340, {"texto": "hola"}, "training pairs lack"),
    ],
)
def test_a_wrong_use_of_a_saved_model_names_its_cause(saved, number, model, given, cause):
    with pytest.raises(InputError, match=cause):
        compmath.run(number, modelo=str(saved[model][0]), **given)


def test_a_text_past_the_context_exits_2(saved):
    message = refusal(336, f"modelo={saved[336][0]}", "texto=" + "gato " * 50)
    assert "context length is 32. Use a shorter texto" in message


def test_an_unsupported_architecture_exits_2(saved, tmp_path):
    shutil.copytree(saved[336][0], tmp_path / "other")
    settings = {"model_type": "mamba", "architectures": ["MambaForCausalLM"]}
    (tmp_path / "other/config.json").write_text(json.dumps(settings))
    message = refusal(336, "modelo=other", cwd=tmp_path)
    assert "unsupported architecture, MambaForCausalLM. Choose" in message


def test_a_missing_extra_exits_2():
    code = "import sys, runpy; sys.modules['huggingface_hub'] = None; "
    code += "runpy.run_module('compmath', run_name='__main__')"
    done = python("-c", code, "run", 335, "--set", "modelo=google-bert/bert-base-uncased")
    assert done.returncode == 2 and ".[hub]" in done.stderr.partition("pip install")[2]


@pytest.mark.parametrize(("text", "cause"), [("", "is empty"), ("hola " * 20, "is too short")])
def test_an_unusable_corpus_exits_2(tmp_path, text, cause):
    (tmp_path / "libro.txt").write_text(text)
    message = refusal(336, "corpus=libro.txt", cwd=tmp_path)
    assert cause in message and "1000" in message


def saved_three_ways(folder, text):
    for encoding, newline in [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("cp1252", "\r\n")]:
        path = folder / f"{encoding}.txt"
        path.write_text(text, encoding=encoding, newline=newline)
        yield path


def test_a_corpus_saved_on_windows_trains_like_utf8(tmp_path):
    paths = saved_three_ways(tmp_path, data.default_corpus(20))
    first, *others = (compmath.run(336, corpus=path, **TINY) for path in paths)
    assert others == [first, first]


def test_pairs_saved_on_windows_train_like_utf8(tmp_path):
    text = "".join(f"{word}\t{word[::-1]}\n" for word in data.vocabulary())
    paths = saved_three_ways(tmp_path, text)
    first, *others = (compmath.run(340, pares=path, texto="ratón", **TINY) for path in paths)
    assert others == [first, first]
    assert first.esperado == "nótar"


def test_own_pairs_are_learned(tmp_path):
    path = tmp_path / "horas.csv"
    rows = [f"{h:02}:{m:02};{m:02} y {h:02}\n" for h in range(24) for m in range(60)]
    path.write_text("entrada;salida\n" + "".join(rows))
    out = compmath.run(340, pares=path, texto="17:45", pasos=200)
    assert out.salida == "45 y 17" and out.prueba.exactitud > 0.9


def test_an_input_with_several_outputs_is_not_tested_after_training_on_it():
    pairs = [(str(i % 20), str(i)) for i in range(100)]
    train, test = ({pairs[row][0] for row in rows} for rows in split(pairs, 0))
    assert len(test) == 2 and not train & test
