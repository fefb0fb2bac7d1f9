import math

import numpy as np
import pytest
import torch
from torch.nn import functional

import compmath
from tests.support import lab


def tensor(values, **options):
    return torch.tensor(values, dtype=torch.float64, **options)


def test_losses_and_deltas_match_pytorch():
    z, y, logits = [3.0, -0.2, -40.0, 900.0], [1.0, 0.3, 1.0, 0.0], [-800.0, 0.0, 800.0]
    out = compmath.run(304, z=z, y=y, logits=logits, clase=0)
    for ours, loss, raw, target in [
        (out.binaria, functional.binary_cross_entropy_with_logits, z, tensor(y)),
        (out.categorica, functional.cross_entropy, logits, torch.tensor(0)),
        (out.cuadratica, functional.mse_loss, z, tensor(y)),
    ]:
        leaf = tensor(raw, requires_grad=True)
        value = loss(leaf, target)
        value.backward()
        assert ours.perdida == pytest.approx(value.item(), rel=1e-12)
        np.testing.assert_allclose(ours.delta, leaf.grad, atol=1e-12)
    assert (out.categorica.perdida, out.categorica.delta) == (1600, [-1, 0, 1])


def test_both_descents_match_pytorch():
    out = compmath.run(304, inicio=-3, eta=2, pasos=25)
    losses = functional.binary_cross_entropy, functional.mse_loss
    for ours, loss in zip(out.descenso, losses, strict=True):
        z, seen = tensor(-3.0, requires_grad=True), [-3.0]
        for _ in range(25):
            z = z - 2 * torch.autograd.grad(loss(z.sigmoid(), tensor(1.0)), z)[0]
            seen.append(z.item())
        np.testing.assert_allclose(ours.predicciones, tensor(seen).sigmoid(), rtol=1e-9)
        assert ours.pasos_hasta_acertar == np.argmax(np.array(seen) > 0)


def test_only_the_naive_loss_overflows():
    (row,) = compmath.run(304, extremos=[50]).estabilidad
    assert (row.ingenua, row.desde_logits) == (math.inf, 50)


def test_the_categorical_loss_of_a_batch_is_a_mean():
    z, y = np.random.RandomState(0).randn(5, 3), np.eye(3)[[0, 2, 1, 1, 0]]
    leaf = tensor(z, requires_grad=True)
    (loss := functional.cross_entropy(leaf, tensor(y))).backward()
    value, delta = lab(304, "idea").categorical(z, y)
    assert value == pytest.approx(loss.item())
    np.testing.assert_allclose(delta, leaf.grad, atol=1e-12)
