import numpy as np
import pytest
import torch
from torch.optim import lr_scheduler as lr

import compmath
from compmath import data, dl
from tests.support import lab

PLANS = {
    "constante": lambda sgd, _: lr.ConstantLR(sgd, 1),
    "escalones": lambda sgd, _: lr.StepLR(sgd, 7, 0.2),
    "coseno": lambda sgd, _: lr.CosineAnnealingLR(sgd, 20),
    "reinicios": lambda sgd, _: lr.CosineAnnealingWarmRestarts(sgd, 7),
    "calentamiento": lambda sgd, _: lr.SequentialLR(
        sgd, [lr.LinearLR(sgd, 0.01, 1, 4), lr.CosineAnnealingLR(sgd, 16)], [4]
    ),
    "un ciclo": lambda sgd, cycle: lr.OneCycleLR(sgd, 0.2, 20, cycle_momentum=cycle),
}


def network(nn):
    return nn.Sequential(nn.Flatten(), nn.Linear(64, 32), nn.Tanh(), nn.Linear(32, 10))


@pytest.mark.parametrize("cycle", [False, True])
def test_schedules_and_training_match_pytorch(cycle):
    x, y, _, _ = data.digits()
    with dl.reproducible(0):
        start = {k: torch.from_numpy(w) for k, w in network(dl.nn).state_dict().items()}
    batches = list(dl.Batches(x, y, batch_size=16, seed=0))[:20]
    for row in compmath.run(319, pasos=20, calentamiento=0.2, momento_ciclico=cycle).entrenamiento:
        net = network(torch.nn).double()
        net.load_state_dict(start)
        sgd, rates = torch.optim.SGD(net.parameters(), 0.2, momentum=0.9), []
        plan, loss = PLANS[row.plan](sgd, cycle), torch.nn.CrossEntropyLoss()
        for images, labels in batches:
            rates.append(sgd.param_groups[0]["lr"])
            sgd.zero_grad()
            loss(net(torch.tensor(images)), torch.tensor(labels)).backward()
            sgd.step()
            plan.step()
        np.testing.assert_allclose(row.tasas, rates)
        assert row.perdida == pytest.approx(loss(net(torch.tensor(x)), torch.tensor(y)).item())


def test_descent_diverges_just_past_the_critical_rate():
    out = compmath.run(319, curvaturas=[4], tasas=[0.499, 0.501], pasos=10)
    assert out.tasa_critica == 0.5
    assert [row.diverge for row in out.cuadratica] == [False, True]
    assert [row.perdida for row in out.cuadratica] == pytest.approx([2 * 0.996**50, 2 * 1.004**50])


def test_the_noise_floor_is_the_variance_at_which_descent_settles():
    idea, lam = lab(319, "idea"), np.array(2.0)
    noise = np.random.RandomState(0).normal(0, 3, (50, 20_000))
    ends = idea.descend(np.zeros(20_000), lam, 0.2, noise)
    assert idea.floor(lam, 0.2, 3) == pytest.approx(ends.var(), rel=0.03)
