"""What shows only after many steps, or with many points."""

import gc
import sys

import numpy as np

from compmath.dl import nn, ops, optim
from compmath.lab import figures as f
from compmath.render.pictures import picture
from compmath.render.vega import spec


def test_memory_stays_flat_over_ten_thousand_steps_with_no_collector():
    model = nn.Sequential(nn.Linear(2, 4), nn.ReLU(), nn.Linear(4, 2))
    optimizer = optim.AdamW(model.parameters())
    x, y = np.eye(2, dtype=np.float32), np.arange(2)

    def blocks_after(steps):
        for _ in range(steps):
            optimizer.zero_grad()
            ops.cross_entropy(model(x), y).backward()
            optimizer.step()
        return sys.getallocatedblocks()

    gc.disable()
    try:
        before = blocks_after(2500)  # Python's own pools of small objects fill up first
        assert blocks_after(10_000) - before < 1000
    finally:
        gc.enable()


def test_a_million_points_keep_their_one_spike():
    y = np.random.default_rng(0).random(1_000_000)
    y[654_321] = 9
    plot = f.Plot("t", "x", "y", [f.Line("", np.arange(len(y)), y)])
    (curve,) = (layer for layer in spec(plot)["layer"] if layer["mark"]["type"] == "line")
    assert (654_321, 9) in [(row["x"], row["y"]) for row in curve["data"]["values"]]
    assert len(picture([plot], "svg")) < 40_000
