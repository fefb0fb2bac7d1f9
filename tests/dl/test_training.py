"""The training loop, its batches, and the examples in the manual."""

import re
from pathlib import Path

import numpy as np
import pytest

from compmath import dl, progress
from compmath.dl import Tensor, optim
from compmath.errors import InputError


def test_each_pass_has_every_row_once_in_a_new_order():
    rows = np.arange(10)
    batches = dl.Batches(rows, -rows, batch_size=4, seed=0)
    passes = [list(batches), list(batches)]
    assert len(batches) == 3 and [len(x) for x, _ in passes[0]] == [4, 4, 2]
    assert all(np.array_equal(x, -y) for x, y in passes[0])
    first, second = (np.concatenate([x for x, _ in one]).tolist() for one in passes)
    assert first != second and sorted(first) == sorted(second) == list(rows)
    in_order = dl.Batches(rows, batch_size=4, shuffle=False, drop_last=True)
    assert [x.tolist() for (x,) in in_order] == [[0, 1, 2, 3], [4, 5, 6, 7]]


@pytest.mark.parametrize(("rows", "drop_last"), [(8, False), (9, False), (9, True)])
def test_a_loader_s_length_is_its_number_of_batches(rows, drop_last):
    loader = dl.utils.data.DataLoader(range(rows), batch_size=4, drop_last=drop_last)
    assert len(loader) == sum(1 for _ in loader)


def test_the_loop_clips_schedules_and_reports():
    w, seen, reports = Tensor(0.0, requires_grad=True), [], []
    optimizer = optim.SGD([w], lr=1)
    with progress.listening(lambda *report: reports.append(report)):
        losses = dl.train(
            lambda slope: slope * w,
            [1.0, 100.0],
            optimizer,
            epochs=2,
            scheduler=optim.lr_scheduler.ExponentialLR(optimizer, 0.5),
            max_norm=4,
            after_step=seen.append,
            label="Fit",
        )
    assert losses == pytest.approx([0, -100, -3, -325])
    assert seen == [1, 2, 3, 4] and reports == [("Fit", done, 4) for done in range(5)]


def test_steps_cycle_through_the_batches_or_draw_from_a_generator():
    w = Tensor(0.0, requires_grad=True)

    def fit(batches, **options):
        return dl.train(lambda a, b: w + a * b, batches, optim.SGD([w], 0), **options).tolist()

    assert fit([(1, 2), (3, 4)]) == [2, 12]
    assert fit([(1, 2), (3, 4)], steps=3) == [2, 12, 2]
    assert fit(((n, n) for n in range(9)), steps=3) == [0, 1, 4]
    for batches, options, message in [
        ([], {}, "no batches"),
        (iter([(1, 1)]), {"steps": 2}, "no batches"),
        (iter([(1, 1)]), {}, "number of steps"),
        ([(1, 1)], {"steps": 1, "epochs": 1}, "not both"),
    ]:
        with pytest.raises(InputError, match=message):
            fit(batches, **options)


@pytest.mark.parametrize(
    ("lr", "steps", "message"), [(1e100, 9, "inf at step 3"), (1e308, 1, "weights")]
)
def test_divergence_stops_with_the_losses_so_far(lr, steps, message):
    w = Tensor(1.0, requires_grad=True)
    with np.errstate(all="raise"), pytest.raises(dl.Diverged, match=message) as caught:
        dl.train(lambda: w * w, [()], optim.SGD([w], lr), steps=steps)
    assert caught.value.losses == pytest.approx([1, 4e200][:steps])


def test_the_manuals_examples_run():
    manual = (Path(__file__).parents[2] / "docs" / "library.md").read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    assert examples
    for example in examples:
        exec(example, {})
