from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pytest
import torch
import torch.nn.functional as F
import transformers as hf

import compmath
from compmath.tasks import masked_words
from compmath.tasks.masked_words import MASK, SEP
from tests.reference.classes.small_transformers import (
    bert_states,
    fit,
    linear,
    norm,
    record_trainings,
)
from tests.support import lab


def heads(w, ids):
    first_separator = (ids == SEP).int().argmax(1, keepdim=True)
    states = bert_states(w, ids, (torch.arange(ids.shape[1]) > first_separator).long())
    x = norm(w, "mlm_norm", linear(w, "mlm_dense", states).relu())
    summary = linear(w, "pooler", states[:, 0]).tanh()
    return x @ w["tokens.weight"].T + w["mlm_bias"], linear(w, "nsp", summary)


def test_pretraining_matches_pytorch(monkeypatch):
    trainings = record_trainings(monkeypatch)
    out = compmath.run(335, texto="El [mask] caza.", segunda="hoy lee.", pasos=12, ancho=16)
    ((w, batches),) = trainings

    def loss(ids, shown, chosen, is_random):
        words, follows = heads(w, shown)
        return F.cross_entropy(words[chosen], ids[chosen]) + F.cross_entropy(follows, is_random)

    losses = fit(w.values(), loss, batches, 0.008)
    np.testing.assert_allclose(np.add(out.curva_mlm.perdida, out.curva_nsp.perdida), losses)
    tokenizer = masked_words.grammar_tokenizer()
    training = lab(335, "training")
    test = training.exam_paper(training.corpus(tokenizer)[1], 400, tokenizer.vocab_size)
    asked = tokenizer.encode("[CLS] el [MASK] caza. [SEP] hoy lee. [SEP]")
    with torch.no_grad():
        words, follows = heads(w, torch.tensor([asked]))
        test_words, test_follows = heads(w, torch.tensor(test.shown))
    expected = words[0, 2].softmax(0).topk(5).values
    np.testing.assert_allclose([c.probabilidad for c in out.candidatos], expected)
    assert out.probabilidad_de_seguir == pytest.approx(follows.softmax(1)[0, 0].item())
    gaps = test.shown == MASK
    expected = F.cross_entropy(test_words[gaps], torch.tensor(test.ids[gaps]))
    assert out.palabras_tapadas[2].perdida == pytest.approx(expected.item())
    assert out.prueba.acierto_nsp == (test_follows.argmax(1).numpy() == test.is_random).mean()


def test_corruption_has_berts_proportions_and_spares_special_tokens():
    ids = np.tile([1, *range(10, 30), 2, 0], (5000, 1))
    shown, chosen = masked_words.corrupt(ids, 0.15, 1000, np.random.RandomState(0))
    assert not chosen[ids < 5].any() and (shown == ids)[~chosen].all()
    assert chosen[ids >= 5].mean() == pytest.approx(0.15, abs=0.005)
    assert (shown == MASK)[chosen].mean() == pytest.approx(0.8, abs=0.01)
    assert (shown == ids)[chosen].mean() == pytest.approx(0.1, abs=0.01)


def test_training_alters_words_as_the_idea_does():
    ids, rng = np.tile([1, *range(10, 30), 2, 0], (50, 1)), np.random.RandomState(0)
    draws = rng.rand(*ids.shape), rng.rand(*ids.shape), rng.randint(5, 1000, ids.shape)
    shown, labels = lab(335, "idea").mask_words(ids, *draws)
    trained_on = masked_words.corrupt(ids, 0.15, 1000, np.random.RandomState(0))
    np.testing.assert_array_equal(trained_on, (shown, labels != -100))


def test_counting_both_neighbours_matches_a_dictionary():
    training, tokenizer = lab(335, "training"), masked_words.grammar_tokenizer()
    (train, held_out), v = training.corpus(tokenizer), tokenizer.vocab_size
    seen, test = training.exam_paper(train, 9600, v), training.exam_paper(held_out, 400, v)
    sides = {-1: defaultdict(Counter), 1: defaultdict(Counter)}
    for (i, t), (shift, counts) in product(np.argwhere(seen.ids >= 5), sides.items()):
        counts[seen.shown[i, t + shift]][seen.ids[i, t]] += 1
    anywhere = Counter(seen.ids[seen.ids >= 5].tolist())
    prior, p = [(anywhere[w] + 1) / (anywhere.total() + v) for w in range(v)], []
    for i, t in np.argwhere(test.shown == MASK):
        left, right = (counts[test.shown[i, t + shift]] for shift, counts in sides.items())
        odds = [(left[w] + 10 * q) * (right[w] + 10 * q) / q for w, q in enumerate(prior)]
        p.append(odds[test.ids[i, t]] / sum(odds))
    assert training.baselines(train, test, v)[2].perdida == pytest.approx(-np.log(p).mean())


def test_ten_times_the_steps_are_not_refused(monkeypatch):
    asked = []

    def pretrain(bert, train, share, steps, rate, rng):
        asked.append(steps)
        return np.ones((2, steps))

    monkeypatch.setattr(lab(335, "training"), "pretrain", pretrain)
    compmath.run(335, pasos=10_000)
    compmath.run(335, pasos=3000, capas=2, ancho=64)
    assert asked == [10_000, 3000]


@pytest.mark.costly
def test_published_bert():
    name, text = "google-bert/bert-base-uncased", "Paris is the [MASK] of France."
    model = hf.BertForPreTraining.from_pretrained(name)
    tokenizer = hf.AutoTokenizer.from_pretrained(name)
    for second in (None, "It lies on the Seine."):
        out = compmath.run(335, modelo=name, texto=text, segunda=second)
        with torch.no_grad():
            result = model(**tokenizer(text, second, return_tensors="pt"))
        top = result.prediction_logits[0, 4].softmax(0).topk(5)
        assert [c.token for c in out.candidatos] == tokenizer.convert_ids_to_tokens(top.indices)
        np.testing.assert_allclose([c.probabilidad for c in out.candidatos], top.values, atol=1e-4)
        assert out.completado.startswith("Paris is the capital of France.")
    follows = result.seq_relationship_logits.softmax(1)[0, 0].item()
    assert out.probabilidad_de_seguir == pytest.approx(follows, abs=1e-4)
