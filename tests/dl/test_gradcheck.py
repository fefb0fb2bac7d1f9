"""The gradient checker passes right derivatives and catches wrong ones."""

import numpy as np
import pytest

from compmath.dl import Tensor, formulas, gradcheck, numerical_gradient, ops
from compmath.dl.gradient_check import GradcheckError
from compmath.dl.tensor import record
from compmath.errors import InputError


def op(forward, derivative):
    return lambda x: record(forward(x.data), (x,), lambda grad: (grad * derivative(x.data),))


@pytest.mark.parametrize(
    ("forward", "derivative", "right"),
    [
        (np.exp, np.exp, True),
        (np.exp, lambda x: 1.0008 * np.exp(x), True),
        (np.exp, lambda x: 1.002 * np.exp(x), False),
        (np.exp, lambda x: x * np.nan, False),
        (formulas.softmax, np.zeros_like, False),  # an upstream gradient of ones would pass this
        (formulas.relu, lambda x: x > 0, True),
        (formulas.relu, lambda x: x >= 0, True),
        (formulas.relu, lambda x: (x > 0) + 1.1 * (x == 0), False),
        (formulas.relu, lambda x: (x > 0) - 0.1 * (x == 0), False),
    ],
)
def test_verdicts(forward, derivative, right):
    x = Tensor([-1.0, 0, 2], requires_grad=True)
    assert gradcheck(op(forward, derivative), x, raise_exception=False) is right
    assert x.grad is None and x.tolist() == [-1, 0, 2]


def test_a_failure_names_the_input_and_the_element():
    a, b = Tensor(1.0, True), Tensor([[0.0, 1]], True)
    with pytest.raises(GradcheckError, match=r"Input 2, element \(0, 1\)"):
        gradcheck(lambda a, n, b: (a * n, b * b.detach()), (a, 3, b))


def test_an_input_may_be_the_result_of_an_op():
    assert gradcheck(ops.sin, 2 * Tensor([1.0, 3], True))


def test_other_gradients_and_graphs_are_left_alone():
    w = Tensor([1.0, 3], True)
    y = w.exp()
    assert gradcheck(lambda x: x * y, Tensor([0.5, 2], True))
    assert w.grad is None
    y.sum().backward()
    assert np.array_equal(np.asarray(w.grad), np.exp([1, 3]))


def test_a_result_cut_off_from_the_graph_fails():
    assert not gradcheck(Tensor.detach, Tensor([1.0], True), raise_exception=False)


@pytest.mark.parametrize("x", [Tensor([1.0]), Tensor(np.ones(1, np.float32), True)])
def test_nothing_to_check_is_an_error(x):
    with pytest.raises(InputError, match="float64"):
        gradcheck(ops.exp, x)


def test_numerical_gradient_is_central():
    x = np.array([[1, 2], [3, 4]])
    slope = numerical_gradient(lambda w: (w**3).sum(), x, eps=0.5)
    assert np.array_equal(slope, 3 * x**2 + 0.25)  # the exact error of a central difference
    assert numerical_gradient(np.sin, 0.0) == pytest.approx(1)
