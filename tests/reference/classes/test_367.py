import numpy as np
import pytest
import torch
from scipy import signal
from transformers.models.mamba2.modeling_mamba2 import segment_sum
from transformers.models.qwen3_next.modeling_qwen3_next import torch_recurrent_gated_delta_rule

import compmath
from tests.support import CLASSES

idea = CLASSES["367"].load("idea")


def drawn():
    rng = np.random.RandomState(0)
    return rng.randn(7, 3), rng.randn(7, 3), rng.randn(7, 2), rng.uniform(0.3, 1, 7)


def test_the_three_forms_match_mamba_2s_mask():
    Q, K, V, a = drawn()
    weights = Q @ K.T * segment_sum(torch.tensor(a).log()).exp().numpy()
    out = compmath.run(367, Q=Q, K=K, V=V, a=a)
    np.testing.assert_allclose(out.pesos, weights)
    for ours in (out.salidas, *(idea.chunked(Q, K, V, a, C) for C in (1, 3, 7, 9))):
        np.testing.assert_allclose(ours, weights @ V)


def test_constant_keys_queries_and_gates_are_a_sampled_differential_equation():
    rate, step, B, C, x = 0.8, 0.5, np.array([1.0, -2]), np.array([3.0, 0.5]), drawn()[2][:, :1]
    system = -rate * np.eye(2), B[:, None], C[None], [[0]]
    theirs = signal.lsim(system, np.r_[x[:, 0], 0], step * np.arange(8), interp=False)[1][1:]
    a = np.exp(-rate * step)
    ours = idea.recurrent(np.tile(C, (7, 1)), np.tile((1 - a) / rate * B, (7, 1)), x, np.full(7, a))
    np.testing.assert_allclose(ours[:, 0], theirs)


def test_the_delta_rule_matches_transformers():
    _, K, V, _ = drawn()
    K /= np.linalg.norm(K, axis=1, keepdims=True)
    k, v = (torch.tensor(X)[None, :, None] for X in (K, V))
    _, state = torch_recurrent_gated_delta_rule(
        k, k, v, torch.zeros(1, 7, 1), torch.full((1, 7, 1), 0.75), output_final_state=True
    )
    np.testing.assert_allclose(idea.delta_rule(K, V, 0.75), state[0, 0], atol=1e-5)


def test_recall_follows_its_closed_forms():
    for row in compmath.run(367, d=24, semilla=3).errores:
        n = row.pares
        assert row.suma == pytest.approx((n - 1) / (n - 1 + 24), abs=0.04)
        assert row.mejor_estado == pytest.approx(max(0, 1 - 24 / n), abs=0.02)
        assert row.ventana == pytest.approx(max(0, 1 - 12 / n), abs=1e-3)


def test_a_gate_makes_the_summed_memory_forget_as_the_recurrence_does():
    _, K, V, _ = drawn()
    state = np.zeros((3, 2))
    for k, v in zip(K, V, strict=True):
        state = 0.7 * state + np.outer(k, v)
    np.testing.assert_allclose(
        CLASSES["367"].load("memories").answers(K, V, 0.7)["suma"], K @ state
    )
