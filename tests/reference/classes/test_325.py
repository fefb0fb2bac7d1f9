import numpy as np
import pytest
import torch
import torch.nn.functional as F

import compmath
from tests.support import lab


@pytest.mark.parametrize("seed", range(6))
def test_attention_matches_pytorch(seed):
    rng = np.random.RandomState(seed)
    n, m, d_k, d_v = rng.randint(1, 7, size=4)
    q, k, v = (torch.tensor(rng.randn(*shape)) for shape in ((n, d_k), (m, d_k), (m, d_v)))
    out = compmath.run(325, Q=q.numpy(), K=k.numpy(), V=v.numpy(), muestras=1)
    weights = F.scaled_dot_product_attention(q, k, torch.eye(m, dtype=torch.float64))
    np.testing.assert_allclose(out.pesos, weights, atol=1e-12)
    np.testing.assert_allclose(out.salida, F.scaled_dot_product_attention(q, k, v), atol=1e-12)


def test_the_variance_of_a_dot_product_is_its_length():
    for trial in compmath.run(325, dimensiones=[4, 64], muestras=10_000).efecto_de_la_escala:
        assert trial.varianza == pytest.approx(trial.d_k, rel=0.04)
        assert trial.varianza_escalada == pytest.approx(1, rel=0.04)


def test_a_mask_hides_what_pytorch_hides():
    q, k, v = np.random.RandomState(0).randn(3, 4, 2)
    theirs = F.scaled_dot_product_attention(*map(torch.tensor, (q, k, v)), is_causal=True)
    ours = lab(325, "idea").attention(q, k, v, np.tri(4, dtype=bool))
    np.testing.assert_allclose(ours, theirs, atol=1e-12)
