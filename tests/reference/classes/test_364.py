import numpy as np
import pytest
import torch
import transformers as hf

import compmath
from tests.support import lab

matrix = lab(364, "matrix")


def fake_quantised(W, bits, group):
    """PyTorch's own rounding, with one channel for each group."""
    w, top = W.reshape(-1, group), 2 ** (bits - 1) - 1
    zero = torch.zeros(len(w), dtype=torch.int32)
    rounded = torch.fake_quantize_per_channel_affine(w, w.abs().amax(1) / top, zero, 0, -top, top)
    return rounded.reshape(W.shape)


@pytest.mark.parametrize("bits", [2, 4, 8])
@pytest.mark.parametrize(("scheme", "size"), [("tensor", 120), ("fila", 24), ("grupo", 8)])
def test_each_scheme_rounds_as_pytorch_does(bits, scheme, size):
    W = np.random.RandomState(bits).randn(5, 24).astype(np.float32)
    theirs = fake_quantised(torch.tensor(W), bits, size)
    np.testing.assert_allclose(matrix.rounded(W, bits, scheme, 8).restored, theirs, atol=1e-6)


def test_a_rows_last_group_may_be_shorter():
    W = torch.tensor(np.random.RandomState(0).randn(3, 10)).float()
    theirs = torch.hstack([fake_quantised(part, 3, part.shape[1]) for part in W.split(4, dim=1)])
    ours = matrix.rounded(W.numpy(), 3, "grupo", 4)
    np.testing.assert_allclose(ours.restored, theirs, atol=1e-6)
    assert ours.groups == 9


@pytest.mark.costly
def test_distilgpt2_has_the_perplexities_that_transformers_gives_and_the_lesson_quotes():
    name = "distilbert/distilgpt2"
    out = compmath.run(364, modelo=name, barrido=[4, 5])
    model = hf.AutoModelForCausalLM.from_pretrained(name)
    ids = torch.tensor([hf.AutoTokenizer.from_pretrained(name).encode(lab(364, "language").SAMPLE)])
    four, five = out.perplejidad
    with torch.no_grad():
        assert out.sin_cuantizar == pytest.approx(model(ids, labels=ids).loss.exp().item(), 1e-3)
        for weight in model.transformer.h.parameters():
            if weight.ndim == 2:  # stored as (in, out)
                weight.copy_(fake_quantised(weight.T, 4, 16).T)
        assert four.grupo == pytest.approx(model(ids, labels=ids).loss.exp().item(), 2e-3)
    quoted = out.mayor_peso, out.sin_cuantizar, four.fila, four.grupo
    assert [round(number) for number in quoted] == [159, 43, 56, 43]
    assert four.tensor > 2000 and five.tensor > 1000 and five.fila < 45
