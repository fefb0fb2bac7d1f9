"""The tensor and its graph."""

import subprocess
import sys

import numpy as np
import pytest

from compmath import dl
from compmath.dl import Tensor, no_grad, ops


def test_gradients_add_up_and_share_no_memory():
    a, b, upstream = Tensor([1.0, 2], True), Tensor([3.0, 4], True), np.array([1.0, 10])
    (a + b).backward(upstream)
    b.grad *= 0
    first = a.grad.copy()
    (a * 2).backward(upstream)
    assert (first.tolist(), a.grad.tolist(), upstream.tolist()) == ([1, 10], [3, 30], [1, 10])


def test_only_leaves_and_retained_tensors_keep_a_gradient():
    x, constant = Tensor(3, requires_grad=True), Tensor(5.0)
    kept = (x * 2).retain_grad()
    dropped = kept * kept
    (dropped * constant + kept).backward()
    assert (x.grad, kept.grad, dropped.grad, constant.grad) == (122, 61, None, None)
    assert x.is_leaf and not kept.is_leaf


def test_a_leaf_is_its_own_graph():
    x = Tensor([2.0], requires_grad=True)
    x.backward()
    assert x.grad.tolist() == [1]


def test_no_grad_and_detach_leave_the_graph_out():
    x = Tensor(2.0).requires_grad_()
    with pytest.raises(ZeroDivisionError), no_grad():
        assert not (x * x).requires_grad
        raise ZeroDivisionError
    assert not no_grad()(lambda: x * x)().requires_grad
    (x * x.detach()).backward()
    assert x.grad == 2
    with pytest.raises(RuntimeError, match="no graph"):
        x.detach().backward()


def test_augmented_assignment_changes_a_parameter_only_under_no_grad():
    w = alias = Tensor([2.0], requires_grad=True)
    with no_grad():
        alias += 4
        alias *= 3
        alias -= np.array([2.0])
        alias /= Tensor(2.0)
    assert alias is w and w.item() == 8
    with pytest.raises(RuntimeError, match="no_grad"):
        alias += 1
    assert w.item() == 8


def test_changing_type_carries_the_gradient_back():
    x = Tensor(np.ones(2, np.float32), requires_grad=True)
    (x.to(np.float64) * 3).sum().backward()
    assert x.grad.dtype == np.float32 and x.grad.tolist() == [3, 3]
    assert not x.to(int).requires_grad


def test_a_tensor_reads_like_an_array():
    x = Tensor([[1.0, 3, 2]], requires_grad=True)
    assert (x.shape, x.size(), x.size(1), x.numel(), len(x), x.ndim) == ((1, 3), (1, 3), 3, 3, 1, 2)
    assert x.argmax(1).tolist() == [1] and float(x[0, 1]) == 3 and x[0, 0]
    assert np.asarray(x.detach()) is x.detach().numpy() and np.shares_memory(x.data, x.array)
    comparisons = np.concatenate([x < 2, x <= 2, x > 2, x >= 2, x == 2, x != 2])
    assert comparisons.dot([4, 2, 1]).tolist() == [4, 5, 2, 3, 1, 6]
    assert x[0][dl.tensor([2, 0])].tolist() == [2, 1]
    assert repr(x) == "tensor([[1., 3., 2.]], dtype=float64, requires_grad=True)"


def test_dropout_keeps_the_mean_and_passes_the_gradient_through_the_same_mask():
    x = Tensor(np.ones(20_000), requires_grad=True)
    with dl.reproducible(0):
        y = ops.dropout(x, 0.2)
    y.backward(np.full(x.shape, 2.0))
    assert set(y.data) == {0, 1.25} and y.data.mean() == pytest.approx(1, abs=0.01)
    assert np.array_equal(x.grad, 2 * y.data)
    assert ops.dropout(x, training=False) is x and not ops.dropout(x, 1).data.any()


def test_reproducible_blocks_nest_and_restore():
    outside = dl.manual_seed(5)
    with dl.reproducible(1) as rng:
        with dl.reproducible(2, np.float32):
            assert dl.get_default_dtype() == np.float32
        assert dl.default_generator() is rng and dl.get_default_dtype() == np.float64
        assert rng.rand() == np.random.RandomState(1).rand()
    assert dl.default_generator() is outside and dl.get_default_dtype() == np.float32


@pytest.mark.parametrize("first", ["import compmath.dl.ops.shapes", "import compmath.dl.tensor"])
def test_ops_load_nothing_heavy(first):
    code = f"""{first}
import sys
from compmath.dl import Tensor, formulas, ops
assert (Tensor(1.0) + 1).item() == 2
heavy = {{"compmath.dl.nn", "compmath.dl.models", "scipy", "safetensors", "numpy.random"}}
assert not heavy & set(sys.modules), heavy & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)
