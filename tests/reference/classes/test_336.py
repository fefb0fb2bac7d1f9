import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
import torch
import torch.nn.functional as F
import transformers as hf
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

import compmath
from compmath import data
from compmath.errors import InputError
from compmath.tasks.ngrams import NGrams
from tests.support import cli, lab

pytestmark = pytest.mark.usefixtures("english")


def assert_continues_like_transformers(out, name, new_tokens, layer=1):
    model = hf.AutoModelForCausalLM.from_pretrained(name, attn_implementation="eager")
    tokenizer = hf.AutoTokenizer.from_pretrained(name)
    ids = tokenizer(out.texto, return_tensors="pt").input_ids
    with torch.no_grad():
        result = model(ids, labels=ids, output_attentions=True)
        longer = model.generate(ids, max_new_tokens=new_tokens, do_sample=False, pad_token_id=0)
    top = result.logits[0, -1].softmax(0).topk(5)
    assert [c.token for c in out.siguiente] == [tokenizer.decode([i]) for i in top.indices]
    np.testing.assert_allclose([c.probabilidad for c in out.siguiente], top.values, atol=1e-4)
    np.testing.assert_allclose(out.atencion, result.attentions[layer - 1][0], atol=1e-4)
    assert out.continuacion == tokenizer.decode(longer[0, ids.shape[1] :])
    assert out.perdida_del_texto == pytest.approx(result.loss.item(), abs=1e-4)
    assert out.coincide_con_la_biblioteca
    assert out.parametros == model.num_parameters()
    return model, tokenizer


def test_the_trained_model_scores_and_writes_the_same_in_transformers(tmp_path):
    out = compmath.run(336, pasos=40, capas=2, capa=2, nuevos=8, guardar=tmp_path)
    model, tokenizer = assert_continues_like_transformers(out, tmp_path, 8, layer=2)
    text = data.default_corpus(1000)
    ids = tokenizer(text[-(len(text) // 10) :], return_tensors="pt").input_ids[0]
    windows = ids.unfold(0, 33, 32)[::2]  # over 4,096 tokens, so every other window
    with torch.no_grad():
        loss = F.cross_entropy(model(windows[:, :-1]).logits.mT, windows[:, 1:])
    assert out.prueba.perdida_gpt == pytest.approx(loss.item(), abs=1e-4)


def test_the_bigram_is_witten_bell():
    train, window = [0, 1, 0, 1, 2, 0, 0], [0, 1, 1, 3, 0]
    pairs, singles = Counter(pairwise(train)), Counter(train)

    def probability(a, b):
        followers = [count for (first, _), count in pairs.items() if first == a]
        unigram = (singles[b] + 3 / 4) / (7 + 3)
        if not followers:
            return unigram
        return (pairs[a, b] + len(followers) * unigram) / (sum(followers) + len(followers))

    expected = -sum(math.log(probability(*window[t : t + 2])) for t in range(4)) / 4
    loss = lab(336, "training").ngram_loss(NGrams(train, 4, 3), np.array([window]), 2)
    assert loss == pytest.approx(expected)


@pytest.mark.costly
def test_published_gpt2():
    name = "openai-community/gpt2"
    prompt = "The derivative of the sigmoid function is"
    out = compmath.run(336, modelo=name, texto=prompt, nuevos=10, capa=12)
    assert_continues_like_transformers(out, name, 10, layer=12)


@pytest.mark.costly
def test_the_idea_alone_runs_the_published_file():
    name, idea = "openai-community/gpt2", lab(336, "idea")
    w = load_file(hf_hub_download(name, "model.safetensors"))
    text = "A GPT is trained for one thing, guessing the next token. ¿Y en español? 12 + 30 = 42."
    ids = hf.AutoTokenizer.from_pretrained(name)(text, return_tensors="pt").input_ids
    with torch.no_grad():
        theirs = hf.AutoModelForCausalLM.from_pretrained(name)(ids, labels=ids)
    hidden, table = idea.states(ids[0].numpy(), w, layers=12, heads=12), w["wte.weight"]
    np.testing.assert_allclose(idea.logits(hidden, table), theirs.logits[0], atol=1e-3)
    assert idea.gpt_loss(hidden, table, ids[0].numpy()) == pytest.approx(theirs.loss.item(), 1e-5)


@pytest.mark.costly
def test_the_head_that_the_lesson_shows_looks_at_the_previous_token():
    given = {"texto": "The cat sat on the mat", "capa": 5, "cabeza": 12, "nuevos": 1}
    out = compmath.run(336, modelo="openai-community/gpt2", **given)
    assert np.diag(out.atencion[11], -1).min() > 0.95


@pytest.mark.costly
def test_the_output_of_train_gpt_is_a_modelo(tmp_path):
    (tmp_path / "libro.txt").write_text(data.default_corpus(60), encoding="utf-8")
    sizes = ["--layers", 1, "--width", 32, "--heads", 2, "--context", 32, "--vocab-size", 300]
    done = cli("train", "gpt", "libro.txt", "--out", "gpt", "--epochs", 1, *sizes, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    out = compmath.run(336, modelo=str(tmp_path / "gpt"), texto="el gato", nuevos=5)
    assert_continues_like_transformers(out, tmp_path / "gpt", 5)


def test_no_network_exits_2(tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    done = cli("run", 336, "--set", "modelo=openai-community/gpt2", env=offline)
    assert done.returncode == 2
    assert "network connection, or give a local folder" in " ".join(done.stderr.split())


def test_the_work_limit_counts_every_token_of_a_batch():
    with pytest.raises(InputError, match="Lower pasos"):
        compmath.run(336, contexto=256, pasos=500)
