import numpy as np
import pytest
import torch

import compmath
from benchmarks.capstone_spelling import Speller
from compmath.errors import InputError
from tests.reference.classes.small_transformers import fit, record_trainings
from tests.support import lab

text_pairs = lab(340, "text_pairs")


def pytorch_name(name):
    name = name.replace("encoder.tokens", "source").replace("decoder.tokens", "target")
    return name.replace("coder.norm", "coder_norm").replace("layers.0.", "")


def test_training_and_exam_match_pytorch(monkeypatch):
    trainings = record_trainings(monkeypatch)
    out = compmath.run(340, numero=2027, pasos=90, tasa=0.01, semilla=2)
    ((start, batches),) = trainings
    pairs = text_pairs.numbers(4, 2)
    tokenizer, examples = text_pairs.tokenize(pairs, by_word=True)
    source, target = map(torch.tensor, examples)
    _, test = text_pairs.split(pairs, 2)
    assert len(test) == 1000 and not np.isin(batches, test).any()
    assert tokenizer.decode(source[347]) == "7 4 3 [PAD]"
    assert tokenizer.decode(target[347]).startswith("[BOS] trescientos cuarenta y siete [EOS]")

    model = Speller(tokenizer.vocab_size).double()
    model.load_state_dict({pytorch_name(name): w for name, w in start.items()})
    losses = fit(model.parameters(), lambda r: model.loss(source[r], target[r]), batches, 0.01)
    np.testing.assert_allclose(out.curva.perdida, np.reshape(losses, (30, 3)).mean(1), rtol=1e-6)
    assert 0.1 < out.prueba.exactitud < 0.95
    assert out.prueba.exactitud == pytest.approx(model.exact_match(source[test], target[test]))
    assert tokenizer.decode(model.write(source[[2027]])[0]).startswith(f"[BOS] {out.salida} [EOS]")
    assert out.parametros == sum(w.numel() for w in model.parameters())


@pytest.mark.usefixtures("english")
def test_the_work_limit_counts_the_tokens_of_both_sides():
    with pytest.raises(InputError, match="Lower pasos"):
        compmath.run(340, pasos=10_000)


def test_each_length_past_four_digits_adds_9000_distinct_numbers():
    lengths = [len(number) for number, _ in set(text_pairs.numbers(6, 0))]
    assert np.bincount(lengths).tolist() == [0, 10, 90, 900, 9000, 9000, 9000]
