"""Optimisers, schedules and clipping against PyTorch, over 100 steps."""

import numpy as np
import pytest
import torch

from compmath.dl import Tensor, nn, optim
from tests.reference.dl.compare import close

SHAPES = [(3, 4), (), (5,), (2, 1, 2)]


def parameters(shapes=SHAPES):
    values = [np.asarray(np.random.RandomState(0).standard_normal(shape)) for shape in shapes]
    return [Tensor(v.copy(), True) for v in values], [
        torch.tensor(v, requires_grad=True) for v in values
    ]


def descend(params, optimizer, scheduler=None, skip=lambda step, i: False):
    for step in range(100):
        optimizer.zero_grad()
        sum(
            ((p - 0.1 * (step % 7)) ** 2 + p.sin()).sum()
            for i, p in enumerate(params)
            if not skip(step, i)
        ).backward()
        optimizer.step()
        if scheduler:
            scheduler.step()
        yield [p.detach() for p in params], [group["lr"] for group in optimizer.param_groups]


def same_path(ours, theirs):
    for (mine, my_rates), (reference, rates) in zip(ours, theirs, strict=True):
        assert my_rates == pytest.approx(rates, rel=1e-9, abs=1e-15)
        for a, b in zip(mine, reference, strict=True):
            close(a, b)


RULES = [
    ("SGD", {}),
    ("SGD", {"lr": 0.05, "momentum": 0.9, "dampening": 0.3, "weight_decay": 0.1}),
    ("SGD", {"lr": 0.05, "momentum": 0.8, "nesterov": True}),
    ("RMSprop", {}),
    ("RMSprop", {"alpha": 0.8, "eps": 0.01, "weight_decay": 0.1, "momentum": 0.5}),
    ("Adam", {}),
    ("Adam", {"lr": 0.05, "betas": (0.7, 0.9), "eps": 0.01, "weight_decay": 0.1}),
    ("AdamW", {}),
    ("AdamW", {"lr": 0.05, "betas": (0.7, 0.9), "eps": 0.01, "weight_decay": 0.3}),
]


@pytest.mark.parametrize(("name", "options"), RULES)
@pytest.mark.parametrize(
    "skip", [lambda step, i: False, lambda step, i: i and step % (3 + i) == i - 1]
)
def test_rule(name, options, skip):
    sides = zip(parameters(), (optim, torch.optim), strict=True)
    same_path(*(descend(p, getattr(lib, name)(p, **options), skip=skip) for p, lib in sides))


def test_more_weights_than_one_chunk():
    sides = zip(parameters([(200, 170), (7,)]), (optim, torch.optim), strict=True)
    same_path(*(descend(p, lib.AdamW(p)) for p, lib in sides))


@pytest.mark.parametrize("rule", ["SGD", "AdamW"])
@pytest.mark.parametrize(
    "schedule",
    [
        lambda s, o: s.StepLR(o, 30),
        lambda s, o: s.StepLR(o, 7, 0.8),
        lambda s, o: s.MultiStepLR(o, [10, 45]),
        lambda s, o: s.ExponentialLR(o, 0.95),
        lambda s, o: s.ConstantLR(o),
        lambda s, o: s.LinearLR(o),
        lambda s, o: s.LinearLR(o, 0.1, 0.7, 20),
        lambda s, o: s.LambdaLR(o, lambda t: 1 / (1 + t)),
        lambda s, o: s.CosineAnnealingLR(o, 100),
        lambda s, o: s.CosineAnnealingLR(o, 40, 0.001),
        lambda s, o: s.CosineAnnealingWarmRestarts(o, 15),
        lambda s, o: s.CosineAnnealingWarmRestarts(o, 5, 3, 0.001),
        lambda s, o: s.SequentialLR(
            o, [s.LinearLR(o, 0.1, 1, 10), s.CosineAnnealingLR(o, 90)], [10]
        ),
        lambda s, o: s.OneCycleLR(o, 0.1, 100),
        lambda s, o: s.OneCycleLR(
            o, [0.1, 0.02], None, 5, 21, 0.25, "linear", True, 0.7, 0.9, 5, 3
        ),
        lambda s, o: s.OneCycleLR(o, 0.1, 100, cycle_momentum=False),
    ],
)
def test_schedule_over_two_groups(rule, schedule):
    def path(p, lib):
        groups = [{"params": p[:2]}, {"params": p[2:], "lr": 0.01, "weight_decay": 0.2}]
        optimizer = getattr(lib, rule)(groups, lr=0.05)
        return descend(p, optimizer, schedule(lib.lr_scheduler, optimizer))

    same_path(*map(path, parameters(), (optim, torch.optim)))


@pytest.mark.parametrize("limit", [0.5, 100])
@pytest.mark.parametrize("norm_type", [1, 2, np.inf, None])
def test_clipping(limit, norm_type):
    ours, theirs = parameters()
    for params in (ours, theirs):
        sum((p**2).sum() for p in params[1:]).backward()
    if norm_type is None:
        nn.utils.clip_grad_value_(ours, limit)
        torch.nn.utils.clip_grad_value_(theirs, limit)
    else:
        close(
            nn.utils.clip_grad_norm_(ours, limit, norm_type),
            torch.nn.utils.clip_grad_norm_(theirs, limit, norm_type),
        )
    for mine, reference in zip(ours[1:], theirs[1:], strict=True):
        close(mine.grad, reference.grad)


@pytest.mark.parametrize("mode", ["min", "max"])
@pytest.mark.parametrize("threshold_mode", ["rel", "abs"])
def test_a_plateau_lowers_the_rate_when_pytorch_does(mode, threshold_mode):
    trend = np.linspace(0, 2 if mode == "max" else -2, 60)
    scores = 5 + trend + np.random.RandomState(0).uniform(-0.2, 0.2, 60)

    def rates(p, lib):
        optimizer = lib.SGD(p, 1.0)
        plan = lib.lr_scheduler.ReduceLROnPlateau(optimizer, mode, 0.5, 2, 0.05, threshold_mode, 1)
        return [plan.step(score) or optimizer.param_groups[0]["lr"] for score in scores]

    ours, theirs = map(rates, parameters(), (optim, torch.optim))
    assert ours == theirs and ours[-1] < 1
