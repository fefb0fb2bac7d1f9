"""Cases on which small autograd engines are known to go wrong."""

import math
import weakref

import numpy as np
import pytest
from scipy import special

from compmath import dl
from compmath.dl import Tensor, formulas, nn, ops

EXTREMES = np.array([-800.0, -40, -1, 0, 1, 40, 800])


@pytest.fixture(autouse=True)
def no_numpy_warnings():
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        yield


def test_a_shared_node_collects_from_all_its_uses():
    x = Tensor(3.0, requires_grad=True)
    u = x**2
    (u**2 + u).backward()
    assert x.grad == 114


def test_a_second_backward_is_refused_or_right():
    x = Tensor(3.0, requires_grad=True)
    y = 2 * (x * x)
    y.backward(retain_graph=True)
    y.backward()
    assert x.grad == 24
    with pytest.raises(RuntimeError, match="retain_graph"):
        y.backward()
    assert x.grad == 24


def test_a_deep_graph_needs_no_recursion():
    x = y = Tensor(1.0, requires_grad=True)
    for _ in range(5000):
        y = y + x
    y.backward()
    assert x.grad == 5001


def test_cross_entropy_does_not_overflow():
    logits = Tensor([[-800.0, 0, 800]], requires_grad=True)
    loss = ops.cross_entropy(logits, [0])
    loss.backward()
    assert loss.item() == 1600
    assert logits.grad.tolist() == [[-1, 0, 1]]


def test_attention_over_nothing_gives_zero():
    q, k, v = (Tensor(x, True) for x in ([[1.0], [2]], [[1.0], [2]], [[10.0], [20]]))
    y = ops.scaled_dot_product_attention(q, k, v, np.array([[True, False], [False, False]]))
    y.sum().backward()
    assert y.tolist() == [[10], [0]]
    assert [x.grad.tolist() for x in (q, k, v)] == [[[0], [0]], [[0], [0]], [[1], [0]]]


def test_relu_has_derivative_zero_at_its_kink():
    x = Tensor([-1.0, 0, 1], requires_grad=True)
    ops.relu(x).sum().backward()
    assert x.grad.tolist() == [0, 0, 1]
    assert dl.gradcheck(ops.relu, x)


@pytest.mark.parametrize("start", [0.0, 1.0])
def test_a_large_recurrent_weight_explodes_only_without_saturation(start):
    h0 = Tensor([[start]], requires_grad=True)
    ops.rnn(np.zeros((50, 1, 1)), h0, [[1.0]], [[1.5]])[1].backward()
    assert h0.grad.item() == pytest.approx(1.5**50) if start == 0 else 1e-22 < h0.grad < 1e-19


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "op",
    [
        *(ops.sigmoid, ops.tanh, ops.softplus, ops.silu, ops.gelu, ops.softmax, ops.log_softmax),
        lambda x: ops.gelu(x * 100, "tanh"),
        lambda x: ops.gelu(x * 100),
        lambda x: ops.binary_cross_entropy(ops.sigmoid(x), np.ones(7)),
        lambda x: ops.binary_cross_entropy_with_logits(x, np.ones(7)),
        lambda x: ops.lstm(x.reshape(7, 1, 1), None, np.ones((4, 1), x.dtype), np.ones((4, 1)))[0],
        lambda x: ops.layer_norm(x * 0, 7),
    ],
)
def test_extreme_inputs_stay_finite_and_keep_their_type(op, dtype):
    x = Tensor(EXTREMES.astype(dtype), requires_grad=True)
    y = op(x)
    y.sum().backward()
    assert y.dtype == x.grad.dtype == dtype
    assert np.isfinite(y.data).all() and np.isfinite(x.grad).all()


@pytest.mark.parametrize(
    ("formula", "reference"),
    [
        (formulas.sigmoid, special.expit),
        (formulas.softplus, lambda x: np.logaddexp(x, 0)),
        (formulas.relu, lambda x: np.where(x > 0, x, 0)),
        (formulas.leaky_relu, lambda x: np.where(x > 0, x, x / 100)),
        (formulas.softmax, lambda x: special.softmax(x, -1)),
        (formulas.log_softmax, lambda x: special.log_softmax(x, -1)),
        (formulas.logsumexp, lambda x: special.logsumexp(x, -1)),
    ],
)
def test_formulas_keep_their_relative_accuracy(formula, reference):
    x = np.stack([EXTREMES, EXTREMES / 400])
    np.testing.assert_allclose(formula(x), reference(x), rtol=1e-12, strict=True)


def test_constants_do_not_promote_float32():
    x = Tensor(np.ones((2, 2), np.float32), requires_grad=True)
    wide = np.ones((2, 2))
    results = [x / np.sqrt(2), wide * x, wide @ x, x + Tensor([1, 2]), x.mean(), x**2]
    results += [ops.cat([wide, x]), nn.Linear(2, 2)(wide), ops.dropout(x), ops.mse_loss(x, wide)]
    assert {y.dtype for y in results} == {np.dtype(np.float32)}


def test_clipping_survives_gradients_whose_squares_overflow():
    x = Tensor(np.zeros(2, np.float32), requires_grad=True)
    x.grad = np.array([3e30, 4e30], np.float32)
    assert math.isclose(nn.utils.clip_grad_norm_(x, 1), 5e30, rel_tol=1e-6)
    assert x.grad == pytest.approx([0.6, 0.8])


def test_backward_frees_the_graph():
    hidden = Tensor(np.ones(3), requires_grad=True).exp()
    alive, loss = weakref.ref(hidden.array), hidden.sin().sum()
    del hidden
    assert alive() is not None
    loss.backward()
    assert alive() is None
