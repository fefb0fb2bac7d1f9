"""A batch shared among cores must give what the whole batch gives, or be left whole."""

import copy
import multiprocessing
import os
import time

import numpy as np
import pytest

from compmath import dl
from compmath.dl import models, nn, parallel
from compmath.dl.tensor import ShapeError


@pytest.fixture
def shared(monkeypatch):
    """Three cores and no least size. It lists the sizes of the parts of each shared batch."""
    calls, joined = [], parallel.joined

    def noted(function, parts):
        calls.append([len(part) for part in parts])
        return joined(function, parts)

    monkeypatch.setattr(parallel, "cores", lambda: 1 if parallel._in_use.locked() else 3)
    monkeypatch.setattr(parallel, "_PART", 1)
    monkeypatch.setattr(parallel, "joined", noted)
    monkeypatch.setattr(nn.batches, "_WEIGHTS", 10**6)
    return calls


def cnn(*middle):
    layers = nn.Conv2d(2, 4, 3), *middle, nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(36, 5)
    return nn.Sequential(*layers)


def images(count):
    return dl.tensor(np.random.RandomState(0).randn(count, 2, 8, 8), requires_grad=True)


def ids(count):
    return np.random.RandomState(0).randint(0, 11, (count, 6))


def outcome(make, batch, count):
    with dl.reproducible(0):
        model, x = make().double(), batch(count)
        y = model(x * 1 if batch is images else x)  # an input with a history of its own
        loss = (y * dl.randn(*y.shape)).sum()
    loss.backward(retain_graph=True)
    loss.backward()
    grads = [t.grad for t in [x] * (batch is images) + list(model.parameters()) if t.requires_grad]
    return [y.data, *grads, *model.state_dict().values()]


def frozen_cnn():
    model = cnn()
    model[0].requires_grad_(False)
    return model


def resnet():
    return models.ResNet("bottleneck", (1, 1), (8, 16), 3, in_channels=2, small_images=True)


@pytest.mark.parametrize(("count", "parts"), [(6, [2, 2, 2]), (4, [1] * 4), (13, [4, 4, 5])])
@pytest.mark.parametrize(
    ("make", "batch"),
    [
        (cnn, images),
        (frozen_cnn, images),
        (lambda: cnn(nn.BatchNorm2d(4), nn.Dropout(0.5)).eval(), images),
        (lambda: resnet().eval(), images),
        (lambda: models.GPT(11, 6, 8, 2, 2), ids),
        (lambda: models.Llama(11, 6, 8, 2, 1, num_kv_heads=1), ids),
    ],
)
def test_parts_give_the_values_and_gradients_of_the_whole(make, batch, count, parts, request):
    whole = outcome(make, batch, count)
    calls = request.getfixturevalue("shared")
    for ours, expected in zip(outcome(make, batch, count), whole, strict=True):
        np.testing.assert_allclose(ours, expected, rtol=1e-9, atol=1e-12)
    assert calls == [parts]


class Centred(nn.ReLU):
    def forward(self, input):
        return input - input.mean(0)


def changed(model, change):
    change(model)
    return model


@pytest.mark.parametrize(
    ("make", "batch"),
    [
        (lambda: cnn(nn.BatchNorm2d(4)), images),
        (lambda: cnn(nn.BatchNorm2d(4, track_running_stats=False)).eval(), images),
        (lambda: cnn(nn.Dropout(0.5)), images),
        (lambda: cnn(nn.Softmax(0)), images),
        (lambda: cnn(Centred()), images),
        (lambda: nn.Sequential(nn.Conv2d(2, 4, 3), nn.Flatten(0)), images),
        (lambda: changed(cnn(), lambda m: m[1].register_forward_hook(lambda *_: None)), images),
        (lambda: changed(cnn(), lambda m: setattr(m[1], "forward", Centred().forward)), images),
        (lambda: models.GPT(11, 6, 8, 2, 1, dropout=0.1), ids),
        (
            lambda: changed(
                models.GPT(11, 6, 8, 2, 1),
                lambda m: setattr(m.layers[0], "activation", Centred().forward),
            ),
            ids,
        ),
    ],
)
def test_what_could_tell_the_difference_gets_the_whole_batch(make, batch, shared):
    outcome(make, batch, 6)
    assert not shared


def test_recorded_attention_is_that_of_the_whole_batch(shared):
    with nn.recording_attention() as maps:
        models.GPT(11, 6, 8, 2, 1)(ids(6))
    assert [m.shape for m in maps] == [(6, 2, 6, 6)]


def test_parts_keep_no_grad_and_the_guards_of_the_graph(shared):
    model = cnn().double()
    with dl.no_grad():
        assert not model(images(6)).requires_grad
    first, second = model(images(6)).sum(), copy.deepcopy(model)(images(6)).sum()
    with dl.no_grad():
        model[-1].weight.mul_(2)
    with pytest.raises(RuntimeError, match="modified by an inplace"):
        first.backward()
    second.backward()
    with pytest.raises(RuntimeError, match="already freed"):
        second.backward()
    assert len(shared) == 3


def test_an_error_names_the_shape_of_the_whole_batch(shared):
    with pytest.raises(ShapeError, match=r"\(6, 64\)"):
        cnn()(dl.zeros(6, 2, 10, 10))
    assert shared


def test_blas_has_one_thread_in_a_part_and_its_own_number_afterwards():
    with parallel._blas().limit(limits=2):
        before = parallel.cores()
        inside = parallel.joined(lambda _: dl.tensor([parallel.cores()]), [0, 1])
        assert (inside.tolist(), parallel.cores()) == ([1, 1], before)


def doubled():
    return parallel.joined(lambda part: dl.tensor([2 * part]), [1, 2]).tolist()


def test_a_forked_process_shares_a_batch_after_its_parent_did():
    assert doubled() == [2, 4]
    with multiprocessing.get_context("fork" if hasattr(os, "fork") else None).Pool(1) as pool:
        assert pool.apply_async(doubled).get(30) == [2, 4]


def test_every_part_has_ended_when_an_error_arrives():
    ended = []

    def work(speed):
        time.sleep(0.1 / speed)
        ended.append(speed)

    with pytest.raises(ZeroDivisionError):
        parallel.joined(work, [0, 2])
    assert ended == [2]


def test_a_small_batch_is_left_whole(monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: 2)
    assert parallel.cuts(64, 2**18) == [slice(0, 32), slice(32, 64)]
    assert parallel.cuts(64, 2**18 - 1) == parallel.cuts(1, 2**30) == []
