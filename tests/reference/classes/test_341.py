import numpy as np
import pytest
import torch
from scipy.interpolate import make_interp_spline

import compmath
from tests.support import lab

GRID = np.linspace(0, 1, 4097)


def target(amplitudes, x):
    return sum(a * np.sin(k * np.pi * x) for k, a in enumerate(amplitudes, start=1))


@pytest.mark.parametrize("n", [1, 3, 10, 50])
def test_the_built_network_is_scipys_linear_spline(n):
    amplitudes, knots = [0.3, -1.0, 0.0, 0.7], np.linspace(0, 1, n + 1)
    spline = make_interp_spline(knots, target(amplitudes, knots), k=1)(GRID)
    out = compmath.run(341, amplitudes=amplitudes, ancho=n, anchos=[n], pasos=1)
    network = sum(unit.peso * np.maximum(GRID - unit.codo, 0) for unit in out.neuronas)
    np.testing.assert_allclose(network, spline, atol=1e-12)
    error = abs(spline - target(amplitudes, GRID)).max()
    assert out.error_maximo[0].construida == pytest.approx(error)


def test_the_promised_width_reaches_epsilon_and_is_tight_for_one_sine():
    n = compmath.run(341, amplitudes=[1.0], epsilon=1e-3, pasos=1).neuronas_para_epsilon
    fewer, enough = compmath.run(341, amplitudes=[1.0], anchos=[n - 1, n], pasos=1).error_maximo
    assert enough.construida < 1e-3 < fewer.construida


def test_the_default_training_matches_pytorch():
    n, steps, rng = 64, 1000, np.random.RandomState(0)
    net = torch.nn.Sequential(torch.nn.Linear(1, n), torch.nn.ReLU(), torch.nn.Linear(n, 1))
    for weight, bound in zip(net.parameters(), (1, 1, n**-0.5, n**-0.5), strict=True):
        weight.data = torch.tensor(rng.uniform(-bound, bound, weight.shape))
    x = np.linspace(0, 1, 65)[:, None]
    u, y = torch.tensor(2 * x - 1), torch.tensor(target([1, 0, 0.5], x))
    adam = torch.optim.Adam(net.parameters())
    for step in range(steps):
        adam.param_groups[0]["lr"] = 0.02 * (1 - step / steps)
        adam.zero_grad()
        torch.nn.functional.mse_loss(net(u), y).backward()
        adam.step()
    f = net(torch.tensor(2 * GRID[:, None] - 1)).detach().numpy()[:, 0]

    (trial,) = compmath.run(341, anchos=[n]).error_maximo
    assert trial.entrenada == pytest.approx(abs(f - target([1, 0, 0.5], GRID)).max(), abs=1e-7)
    assert trial.codos == ((net[0].bias / net[0].weight[:, 0]).abs() < 1).sum()


def test_spread_kinks_lie_in_the_middle_of_equal_stretches():
    hidden = lab(341, "training").start(4, 0, spread=True)[0].state_dict()
    kinks = -hidden["bias"] / hidden["weight"][:, 0]
    np.testing.assert_allclose(kinks, [-0.75, -0.25, 0.25, 0.75])
