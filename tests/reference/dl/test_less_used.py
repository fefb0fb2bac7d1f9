"""Functions that drawn programs reach too seldom to hold every term of their formulas."""

import numpy as np
import pytest
import torch
from scipy import stats

from compmath import dl
from compmath.dl import formulas, models
from tests.reference.dl.compare import agree, close

POSITIVE = np.random.RandomState(0).uniform(0.3, 2, (3, 4))
ANY = (3, 4)
OF_ANY = "neg square atan erf sinh cosh tan sin cos expm1 sign"
OF_POSITIVE = "log2 log10 log1p rsqrt reciprocal sqrt"
CASES = [
    *((name, [ANY], {}) for name in OF_ANY.split()),
    *((name, [POSITIVE], {}) for name in OF_POSITIVE.split()),
    ("atan2", [ANY, ANY], {}),
    ("remainder", [ANY, POSITIVE], {}),
    ("lerp", [ANY, ANY, ANY], {}),
    ("addcmul", [ANY, ANY, ANY], {"value": 0.3}),
    ("addcdiv", [ANY, ANY, POSITIVE], {"value": 0.3}),
]
LAYERS = [
    ("logsigmoid", [ANY], {}),
    ("elu", [ANY], {"alpha": 0.7}),
    ("normalize", [ANY], {"p": 3.0}),
    (
        "conv_transpose2d",
        [(2, 3, 4, 5), (3, 2, 3, 4), (2,)],
        {"stride": (2, 3), "padding": (1, 2), "output_padding": (1, 2)},
    ),
]


@pytest.mark.parametrize(("name", "inputs", "options"), CASES + LAYERS)
def test_values_and_gradients(name, inputs, options):
    layer = any(name == case[0] for case in LAYERS)
    ours, theirs = (library.nn.functional if layer else library for library in (dl, torch))
    agree(getattr(ours, name), getattr(theirs, name), *inputs, **options)


@pytest.mark.parametrize("name", ["Adagrad", "Adadelta"])
def test_steps_of_an_optimiser(name):
    def descended(library):
        w = library.tensor(POSITIVE.copy(), requires_grad=True)
        optimizer = getattr(library.optim, name)([w], lr=0.3, eps=0.01, weight_decay=0.2)
        for _ in range(4):
            optimizer.zero_grad()
            (w**3).sum().backward()
            optimizer.step()
        return w

    close(descended(dl), descended(torch))


def test_densities_and_entropies():
    def measured(library):
        x, kinds = library.tensor(POSITIVE), library.distributions
        cases = [
            (kinds.Normal(x - 1, x), x * x),
            (kinds.Normal(x, 0.1), x * x),
            (kinds.Normal(0.1, x), x * x),
            (kinds.Bernoulli(x / 3), (x > 1).double()),
            (kinds.Bernoulli(logits=x), (x > 1).double()),
            (kinds.Categorical(x), library.tensor([0, 3, 1])),
        ]
        return [y for kind, value in cases for y in (kind.log_prob(value), kind.entropy())]

    for ours, theirs in zip(measured(dl), measured(torch), strict=True):
        close(ours, theirs)


@pytest.mark.parametrize(
    ("draw", "law"),
    [
        (lambda n: dl.distributions.Normal(1.0, 3.0).sample((n,)), stats.norm(1, 3)),
        (lambda n: dl.empty(n).uniform_(2, 5), stats.uniform(2, 3)),
        (lambda n: dl.normal(dl.ones(n, requires_grad=True), 3.0).detach(), stats.norm(1, 3)),
    ],
)
def test_draws_away_from_the_standard_parameters(draw, law):
    with dl.reproducible(0):
        assert stats.kstest(np.asarray(draw(4000)), law.cdf).statistic < 0.03


def test_weights_need_not_add_up_to_one():
    with dl.reproducible(0):
        drawn = dl.multinomial(dl.tensor([1.0, 6, 3]), 10_000, replacement=True)
    assert (drawn.bincount() / 10_000).tolist() == pytest.approx([0.1, 0.6, 0.3], abs=0.02)


def test_a_llama_has_a_feed_forward_layer_of_eight_thirds():
    assert models.Llama(10, 4, 24, 2, 1).config.dim_feedforward == 64


def test_the_number_of_windows():
    y = torch.conv1d(torch.ones(1, 1, 23), torch.ones(1, 1, 4), stride=2, padding=3, dilation=3)
    assert formulas.conv_output_size(23, 4, 2, 3, 3) == y.shape[-1]


def test_a_range_from_anywhere_by_any_step():
    for bounds in [(2, 11, 3), (1.5, -2.0, -0.5)]:
        assert dl.arange(*bounds).tolist() == torch.arange(*bounds).tolist()


@pytest.mark.parametrize("mode", ["constant", "reflect", "replicate", "circular"])
def test_padding_one_side_and_cutting_the_other(mode):
    agree(dl.nn.functional.pad, torch.nn.functional.pad, (2, 3, 5), pad=(-1, 2), mode=mode)


def test_a_list_takes_the_widest_float_type_in_it():
    def made(library):
        single, double = (library.tensor(0.1, dtype=t) for t in (library.float32, library.float64))
        items = [1, 0.1, np.int64(1), np.float32(0.1), np.float64(0.1), single, double]
        return [library.tensor([[a, a], [b, a]]) for a in items for b in items]

    for ours, theirs in zip(made(dl), made(torch), strict=True):
        close(ours, theirs)


@pytest.mark.parametrize(
    "options", [{"profile": "full"}, {"profile": "short"}, {"precision": 1, "threshold": None}]
)
def test_print_options(options):
    def printed(library):
        library.set_printoptions(**options)
        try:
            return str(library.arange(1001) / 1001 + 1).split()
        finally:
            library.set_printoptions(profile="default")

    assert printed(dl) == printed(torch)
