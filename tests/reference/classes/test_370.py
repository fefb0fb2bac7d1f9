import numpy as np
import pytest
import torch
from scipy import optimize, special
from sklearn.linear_model import LogisticRegression

import compmath
from tests.support import CLASSES, lab

REF, R, BETA = np.array([0.5, 0.2, 0.3]), np.array([-0.5, 1.0, 0.2]), 0.7
GIVEN = {"referencia": 10 * REF, "recompensas": R, "utilidad": [1, 0, 2], "beta": BETA}


def test_the_optimum_is_what_a_constrained_search_finds_and_every_route_ends_there():
    found = optimize.minimize(
        lambda pi: BETA * special.rel_entr(pi, REF).sum() - pi @ R,
        REF,
        bounds=[(1e-9, 1)] * 3,
        constraints={"type": "eq", "fun": lambda pi: pi.sum() - 1},
        tol=1e-13,
    )
    out = compmath.run(370, **GIVEN)
    np.testing.assert_allclose([row.optima for row in out.respuestas], found.x, atol=1e-5)
    assert out.objetivo_maximo == pytest.approx(-found.fun)
    for row in out.metodos[2:]:
        np.testing.assert_allclose(row.politica, found.x, atol=6e-4)


def test_the_learnt_reward_is_a_logistic_regression_on_the_pairs():
    W = CLASSES["370"].load("routes").verdicts(REF, R, 200, False, np.random.RandomState(0))
    x = (np.eye(3)[:, None] - np.eye(3)).reshape(9, 3)
    fit = LogisticRegression(C=np.inf, fit_intercept=False, tol=1e-10)
    fit.fit(np.r_[x, -x], [1] * 9 + [0] * 9, np.tile(W.ravel(), 2))
    out = compmath.run(370, comparaciones=200, **GIVEN)
    np.testing.assert_allclose([row.aprendida for row in out.respuestas], fit.coef_[0], atol=1e-5)


def test_both_gradients_match_pytorch():
    idea, rng = CLASSES["370"].load("idea"), np.random.RandomState(0)
    start, W = rng.randn(3), rng.rand(3, 3)
    theta = torch.tensor(start, requires_grad=True)
    pi, ref = (torch.distributions.Categorical(p) for p in (theta.softmax(0), torch.tensor(REF)))
    J = pi.probs @ torch.tensor(R) - BETA * torch.distributions.kl_divergence(pi, ref)
    r = BETA * (pi.logits - ref.logits)
    L = -(torch.tensor(W) * torch.nn.functional.logsigmoid(r[:, None] - r)).sum()
    dJ, dL = (torch.autograd.grad(y, theta, retain_graph=True)[0] for y in (J, L))
    for baseline in (True, False):
        ours = idea.policy_gradient(start, REF, R, BETA, special.softmax(start), baseline)
        np.testing.assert_allclose(ours, dJ)
    np.testing.assert_allclose(idea.dpo_gradient(start, REF, W, BETA), dL)


def test_a_strict_judge_always_prefers_the_better_answer_and_splits_a_tie():
    ref, r = np.array([0.5, 0.3, 0.2]), np.array([1.0, 0, 1])
    W = lab(370, "routes").verdicts(ref, r, None, True, np.random.RandomState(0))
    np.testing.assert_allclose(W, [[0.25, 0.3, 0.1], [0, 0.09, 0], [0.1, 0.12, 0.04]])
