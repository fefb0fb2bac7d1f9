"""What keeps a program from going wrong in silence, where no second library is needed to see it."""

import pickle
import sys

import numpy as np
import pytest

from compmath import dl
from compmath.dl import Tensor, nn, ops, optim
from compmath.dl.tensor import record
from compmath.errors import InputError
from tests.support import python


@pytest.mark.parametrize("make", [lambda w: Tensor(w, requires_grad=True), nn.Parameter])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_training_leaves_the_callers_array_alone(make, dtype):
    start = np.ones(3, dtype)
    w = make(start)
    dl.train(lambda _: (w * w).sum(), [None], optim.SGD([w], 0.25))
    assert (start.tolist(), w.tolist()) == ([1] * 3, [0.5] * 3)


@pytest.mark.parametrize(
    "change",
    [
        lambda w: w.data.add_(1),
        lambda w: w.data.__setitem__(0, 5),
        lambda w: np.add(w.data, 1, out=w.data),
        lambda w: np.copyto(w.data, 0),
        lambda w: setattr(w, "data", w.data * 2),
        lambda w: w.detach()[1:].zero_(),
        nn.init.normal_,
    ],
)
def test_a_value_changed_before_its_backward_pass_is_refused(change):
    w, x = dl.ones(2, requires_grad=True), dl.ones(2, requires_grad=True)
    product, total = (w * x).sum(), (w + x).sum()
    change(w)
    total.backward()  # a sum reads no value
    with pytest.raises(RuntimeError, match="modified by an inplace"):
        product.backward()
    assert x.grad.tolist() == [1, 1]


def test_an_op_of_ones_own_is_guarded_too():
    x = dl.ones(1, requires_grad=True)
    y = record(x.data**3, (x,), lambda grad: (grad * 3 * x.data**2,))
    x.data += 1
    with pytest.raises(RuntimeError, match="inplace"):
        y.backward()


def test_a_view_cannot_lose_a_gradient_or_a_hook_in_silence():
    w = dl.zeros(4)
    early = w[:2]
    w.requires_grad_()
    with pytest.raises(RuntimeError, match="Take it again"):
        early.sum()
    hidden = (w + 1)[:2]
    hidden.register_hook(lambda grad: grad * 2)
    hidden += 1
    with pytest.raises(RuntimeError, match="hook"):
        hidden.sum()


def test_data_and_grad_work_as_numpy_arrays():
    w = Tensor([[1.0, 5], [4, 2]], requires_grad=True)
    (w * w).sum().backward()
    assert isinstance(w.data, np.ndarray) and isinstance(w.grad, np.ndarray) and w.data.size == 4
    assert np.std(w.data) == w.data.std(ddof=0) == pytest.approx(2.5**0.5)
    assert (w.data - w.data.max(1)[:, None]).tolist() == [[-4, 0], [0, -2]]
    assert np.array_equal(w.data.min(0) + 1, [2, 3]) and w.data.round(1).transpose().shape == (2, 2)
    assert type(np.concatenate([w.grad, w.data])) is np.ndarray
    assert isinstance(w.grad.sum(), float) and pickle.loads(pickle.dumps(w.grad)).norm(1) == 24
    assert ops.embedding(dl.tensor([1]), w).tolist() == [[4, 2]]


def test_an_array_from_data_can_join_the_graph():
    y = dl.ones(2).data * 3
    y.requires_grad = True
    (y.reshape(1, 2).T * y[0]).sum().backward()
    assert y.grad.tolist() == [9, 3]


def read_rows(x):
    return sum(row.sum() for row in x) + sum(x[i, 0] + x[[int(i)]].sum() for i in dl.arange(len(x)))


def write_rows(x):
    y = dl.zeros_like(x)
    for i in range(1, len(x)):
        y[i] += 0.5 * y[i - 1].clone() + x[i]
    return y.sum()


@pytest.mark.parametrize("loop", [read_rows, write_rows])
def test_a_loop_over_rows_makes_no_whole_gradient_for_each(loop):
    """Counted in arrays, not in seconds."""
    x = dl.ones(300, 2, requires_grad=True)
    loss, whole = loop(x), {}

    def watch(frame, event, result):
        for value in frame.f_locals.values() if event == "return" else ():
            for array in value.values() if type(value) is dict else [value]:
                if type(array) is np.ndarray and array.size >= x.numel():
                    whole[id(array)] = array

    sys.setprofile(watch)
    try:
        loss.backward()
    finally:
        sys.setprofile(None)
    assert 0 < len(whole) < 10 and x.grad[1:].all()


@pytest.mark.parametrize(
    ("lookup", "hint"),
    [
        (lambda: dl.randnn, "'randn'"),
        (lambda: nn.Linaer, "'Linear'"),
        (lambda: nn.functional.cross_entrpy, "'cross_entropy'"),
        (lambda: optim.Adamw, "'AdamW'"),
        (lambda: dl.ones(1).unsqeeze, "'unsqueeze'"),
        (lambda: nn.ReLU().parametres, "'parameters'"),
        (lambda: dl.ones(1).astype, r"x\.to\(dtype\)"),
    ],
)
def test_an_unknown_name_suggests_the_nearest(lookup, hint):
    with pytest.raises(AttributeError, match=hint):
        lookup()


def test_second_derivatives_and_other_devices_are_refused():
    x = dl.ones((), requires_grad=True)
    with pytest.raises(NotImplementedError, match="second derivatives"):
        dl.autograd.grad(x * x, x, create_graph=True)
    with pytest.raises(RuntimeError, match="is_available"):
        x.to("cuda")


def test_random_draws_follow_their_distributions():
    dl.manual_seed(0)
    weights, n = dl.tensor([0.1, 0.0, 0.6, 0.3]), 20_000
    for drawn in (weights.multinomial(n, True), dl.multinomial(weights.expand(n, 4), 2)[:, 0]):
        assert (drawn.bincount() / n).tolist() == pytest.approx(weights.tolist(), abs=0.012)
    moments = {
        (0.5, 1 / 12): dl.rand(n),
        (0, 1): dl.randn_like(dl.zeros(n)),
        (3, 4): dl.normal(3.0, 2.0, (n,)),
        (3, 2 / 3): dl.randint(2, 5, (n,)),
        (0.25, 3 / 16): dl.bernoulli(dl.full((n,), 0.25)),
        (1, 1 / 3): dl.empty(n).uniform_(0, 2),
        (0, 0.774): nn.init.trunc_normal_(dl.empty(n)),
    }
    for (mean, variance), x in moments.items():
        assert (x.mean().item(), x.var().item()) == pytest.approx((mean, variance), 0.03, 0.02)
    q = nn.init.orthogonal_(dl.empty(3, 5))
    assert dl.allclose(q @ q.T, dl.eye(3), atol=1e-6)
    first, again = (dl.randperm(9, generator=dl.Generator().manual_seed(1)) for _ in range(2))
    assert first.equal(again) and first.tolist() != first.sort().values.tolist() == [*range(9)]


def test_a_whole_checkpoint_resumes_the_same_training(tmp_path):
    def start():
        dl.manual_seed(0)
        model = nn.Linear(2, 1)
        optimizer = optim.Adam(model.parameters(), 0.1)
        return model, optimizer, optim.lr_scheduler.CosineAnnealingLR(optimizer, 9)

    def steps(model, optimizer, schedule):
        return dl.train(
            lambda x: model(x).sin().sum(), [np.eye(2)] * 3, optimizer, scheduler=schedule
        )

    parts, fresh, path = start(), start(), tmp_path / "last.pt"
    for epoch in range(2):  # a loop may replace the file that it wrote
        steps(*parts)
        dl.save(
            {"epoch": epoch, "w": parts[0].weight, "parts": [p.state_dict() for p in parts]}, path
        )
    saved = dl.load(path, map_location="cpu")
    for part, state in zip(fresh, saved["parts"], strict=True):
        part.load_state_dict(state)
    assert saved["epoch"] == 1 and isinstance(saved["w"], nn.Parameter) and saved["w"].requires_grad
    assert steps(*fresh).tolist() == steps(*parts).tolist()
    (other := tmp_path / "mine.pt").write_bytes(b"someone's work")
    with pytest.raises(InputError, match="overwrite=True"):
        dl.save({}, other)


def test_whatever_is_saved_loads(tmp_path):
    class Gain(nn.Parameter):
        pass

    labels, path = np.unique(["b", "a"]), tmp_path / "checkpoint"
    counts = {np.int64(3): 1, (np.int64(0), "x"): 2}
    dl.save({"gain": Gain(dl.ones(1)), "counts": counts, "labels": list(labels)}, path)
    saved = dl.load(path)
    assert isinstance(saved.pop("gain"), nn.Parameter)
    assert saved == {"counts": {3: 1, (0, "x"): 2}, "labels": ["a", "b"]}


def test_importing_and_computing_leave_the_process_as_it_was():
    code = """
import ctypes, gc, os, sys, warnings
import numpy as np
def refuse(*args): raise AssertionError("the C library was touched")
ctypes.CDLL = refuse
def state(): return dict(os.environ), np.geterr(), np.get_printoptions(), gc.get_threshold(), [*warnings.filters]
before = state()
from compmath.dl import models, nn, ops, optim, tensor
print(nn.Linear(1, 1)(tensor([1.0])))
assert state() == before"""
    done = python("-c", code)
    assert done.returncode == 0, done.stderr


def test_a_result_keeps_the_name_of_its_op_after_backward():
    y = dl.tensor(1.0, requires_grad=True).tanh()
    y.backward()
    assert "grad_fn=<TanhBackward>" in repr(y)


@pytest.mark.parametrize("kind", [dl.distributions.Bernoulli, dl.distributions.Categorical])
@pytest.mark.parametrize("value", [0.5, 2.0, -1.0])
def test_what_cannot_be_drawn_has_no_log_probability(kind, value):
    with pytest.raises(ValueError, match="from 0 to 1"):
        kind(dl.tensor([0.3, 0.7])).log_prob(dl.tensor(value))
