from itertools import combinations

import numpy as np
import pytest
import torch
from sklearn.datasets import load_digits
from transformers import ResNetConfig, ResNetForImageClassification

import compmath
from tests.support import lab

DIGITS = load_digits()
X = torch.tensor((DIGITS.data[:200] - DIGITS.data[:200].mean(0)) / DIGITS.data[:200].std())
Y = torch.tensor(DIGITS.target[:200])


def draw(rng, n, depth, gain):
    """The stem, the head and the blocks' two matrices, in the order in which the lab draws them."""
    shapes = [((n, 64), 64), ((n,), 64), ((10, n), n), ((10,), n)]
    ends = [rng.uniform(-(fan**-0.5), fan**-0.5, shape) for shape, fan in shapes]
    rng.rand(2 * depth * n * n)  # nn.Linear's own start, which is then replaced
    blocks = rng.normal(0, (gain / n) ** 0.5, (2, depth, n, n))
    return [torch.tensor(w, requires_grad=True) for w in (*ends, *blocks)]


def branch(h, w1, w2):
    return (h.relu() @ w1.T).relu() @ w2.T


@pytest.mark.parametrize(("name", "skip"), [("plana", 0), ("residual", 1)])
def test_gradient_and_training_match_pytorch(name, skip):
    rng = np.random.RandomState(0)
    weights = w, b, head, bias, first, second = draw(rng, 12, 3, 1.5)
    upstream = torch.tensor(rng.randn(200, 12))

    def blocks(h):
        for w1, w2 in zip(first, second, strict=True):
            h = skip * h + branch(h, w1, w2)
        return h

    def loss():
        return torch.nn.functional.cross_entropy(blocks(X @ w.T + b) @ head.T + bias, Y)

    share = torch.func.vjp(blocks, X @ w.T + b)[1](upstream)[0].norm() / upstream.norm()
    sgd = torch.optim.SGD(weights, lr=0.05, momentum=0.8)
    for _ in range(20):
        sgd.zero_grad()
        loss().backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        sgd.step()

    out = compmath.run(345, bloques=[3], ancho=12, ganancia=1.5, pasos=20)
    assert getattr(out.gradiente[0], name) == pytest.approx(share.item(), rel=1e-9)
    assert getattr(out.perdida[0], name) == pytest.approx(loss().item(), rel=1e-8)


def test_paths_match_listing_every_one():
    rng = np.random.RandomState(0)
    w, b, _, _, first, second = draw(rng, 6, 4, 1.0)
    upstream, h, pullbacks = torch.tensor(rng.randn(8, 6)), X[:8] @ w.T + b, []
    for w1, w2 in zip(first, second, strict=True):
        f, pullback = torch.func.vjp(branch, h, w1, w2)
        h, pullbacks = h + f, [pullback, *pullbacks]

    def along(path):
        return path[-1](along(path[:-1]))[0] if path else upstream

    sizes = [sum(map(along, combinations(pullbacks, k))).norm().item() for k in range(5)]
    out = compmath.run(345, bloques=[4], ancho=6, ganancia=1, pasos=1)
    np.testing.assert_allclose(out.caminos, np.divide(sizes, sizes[0]), rtol=1e-9)


def test_parameter_counts_match_transformers():
    configs = {
        "ResNet-18": {
            "layer_type": "basic",
            "depths": [2] * 4,
            "hidden_sizes": [64, 128, 256, 512],
        },
        "ResNet-50": {"depths": [3, 4, 6, 3]},
        "ResNet-101": {"depths": [3, 4, 23, 3]},
        "ResNet-152": {"depths": [3, 8, 36, 3]},
    }
    with torch.device("meta"):
        counts = {
            name: ResNetForImageClassification(ResNetConfig(num_labels=1000, **c)).num_parameters()
            for name, c in configs.items()
        }
    assert compmath.run(345, bloques=[1], pasos=1).parametros == counts


def test_the_paths_of_each_length_add_up_in_squares():
    g, N, idea = 1.5, 5, lab(345, "idea")
    squares = [sum((g / 2) ** (2 * k) for _ in combinations(range(N), k)) for k in range(N + 1)]
    np.testing.assert_allclose(np.square(idea.path_sizes(g, N)), squares)
    assert idea.growth(g, N, True) ** 2 == pytest.approx(sum(squares))
