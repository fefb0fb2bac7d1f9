import numpy as np
import pytest
import torch
import torch.nn.functional as F
import transformers as hf
from torch.nn.utils import parametrize

import compmath
from compmath import data, dl
from compmath.dl import models
from compmath.tasks import language_models as lm
from tests.support import lab

adapters = lab(363, "adapters")


class LowRank(torch.nn.Module):
    """W₀ + s·BA for GPT-2's matrices, which are stored transposed."""

    def __init__(self, A, B, s):
        super().__init__()
        self.A, self.B = (torch.nn.Parameter(torch.tensor(M.data)) for M in (A, B))
        self.s = s

    def forward(self, weight):
        return weight + self.s * (self.B @ self.A).T


def test_training_and_merging_give_the_weights_that_pytorch_gives(tmp_path):
    with dl.reproducible(0) as rng:
        ours, batch = models.GPT(11, 8, 8, 2, 2), rng.randint(11, size=(3, 9))
    ours.save_pretrained(tmp_path)
    theirs = hf.AutoModelForCausalLM.from_pretrained(tmp_path, dtype=torch.float64)
    theirs.requires_grad_(False)
    hooks = adapters.attach(ours, 2, 6.0, seed=0)
    twins = [m for block in theirs.transformer.h for m in (block.mlp.c_fc, block.mlp.c_proj)]
    pairs = list(zip(adapters.feed_forward_layers(ours), twins, strict=True))
    for layer, twin in pairs:
        parametrize.register_parametrization(twin, "weight", LowRank(layer.A, layer.B, 3.0))

    ids = torch.tensor(batch)
    for library, model, loss in [
        (dl, ours, lambda: lm.loss(ours, batch)),
        (torch, theirs, lambda: F.cross_entropy(theirs(ids[:, :-1]).logits.mT, ids[:, 1:])),
    ]:
        optimizer = library.optim.Adam([w for w in model.parameters() if w.requires_grad], lr=0.02)
        for _ in range(5):
            optimizer.zero_grad()
            loss().backward()
            optimizer.step()
    adapters.merge(ours, hooks, 6.0)
    for layer, twin in pairs:
        assert (twin.weight - twin.parametrizations.weight.original).abs().max() > 0.05
        np.testing.assert_allclose(layer.weight.data.T, twin.weight.detach(), atol=1e-7)


@pytest.mark.costly
def test_distilgpt2_learns_a_text_and_the_merged_model_runs_in_transformers(tmp_path):
    name, book, folder = "distilbert/distilgpt2", tmp_path / "book.txt", tmp_path / "tuned"
    book.write_text(data.default_corpus(15), encoding="utf-8")
    out = compmath.run(363, modelo=name, corpus=book, pasos=4, nuevos=2, guardar=folder)
    frozen, tuned = out.ajustes
    assert tuned.entrena == 184320
    assert tuned.nuevo < frozen.nuevo - 0.3
    assert out.gradientes_coinciden and out.fusionar_no_cambia
    ids = torch.tensor([hf.AutoTokenizer.from_pretrained(folder).encode(lab(363, "tuning").OLD)])
    with torch.no_grad():
        loss = hf.AutoModelForCausalLM.from_pretrained(folder)(ids, labels=ids).loss.item()
    assert loss == pytest.approx(tuned.antiguo, abs=1e-4)
    assert loss != pytest.approx(frozen.antiguo, abs=1e-3)
