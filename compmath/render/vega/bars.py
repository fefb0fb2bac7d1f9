"""`Bars`: one row per label, with a bar per group."""

import math

import numpy as np

from compmath.lab.figures import Bars
from compmath.render import cuts
from compmath.render.axis import Axis
from compmath.render.palette import COLOURS, GREY, bar_label
from compmath.render.vega.panel import PAD, Key, Panel, layer
from compmath.render.vega.scales import (
    TICK_ROOM,
    domain_of,
    position,
    ticks_across,
    widened,
    widest,
)
from compmath.render.vega.words import measure, number, pretty, wrapped

MAX_ROWS = 64


def bars_panel(bars: Bars, width: int) -> Panel:
    names = [pretty(label) for label in bars.labels[:MAX_ROWS]]
    labels = [wrapped(name.replace("\n", r"\n"), 0.36 * width, most=3) for name in names]
    groups = [np.asarray(group, dtype=float)[: len(labels)] for group in bars.groups.values()]
    values = np.concatenate([[], *groups])
    left = PAD + max((measure(line) for lines in labels for line in lines), default=0) + 6

    axis = Axis.fit([values, [] if bars.log else [0]], None, bars.log)
    written = max((measure(_figure(value)) for value in values), default=0) + 8
    negative = not bars.log and bool((values < 0).any())
    spare = written / max(width - left - PAD - written * (1 + negative), 40)
    axis = widened(axis, 0.1 if bars.log else spare * negative, spare * (1.1 if bars.log else 1))
    marked = ticks_across(axis, width - left - 3 * PAD)
    panel = Panel(bars.title, width, max(left, widest(marked) / 2), max(PAD, widest(marked) / 2))

    thick = min(max(200 // max(len(values), 1), 13), 30)
    lines = max(map(len, labels), default=1)
    step = max(thick * len(groups) + max(3, thick // 3) + 3 * (len(groups) > 1), 14 * lines + 2)
    panel.height, panel.below = step * max(len(labels), 1) + 6, TICK_ROOM
    place = position(panel, "x", axis, marked)
    base = domain_of(axis)[0] if bars.log else 0
    start = float(axis.fraction([base])[0]) * panel.width
    rows = [{"x": base, "x2": base, "y": 0, "y2": 0}]  # axes come with a row
    for index, label in enumerate(labels):
        panel.text(-6, 3 + (index + 0.5) * step, label, align="right")
    for turn, (name, group) in enumerate(zip(bars.groups, groups, strict=True)):
        for index, value in enumerate(group.tolist()):
            top = 3 + (index + 0.5) * step + (turn - len(groups) / 2) * thick
            end = float(axis.fraction([value])[0]) * panel.width
            if math.isfinite(end):
                tip = pretty(f"{names[index]}, {name}: {value:.6g}")
                look = {"fill": COLOURS[turn % len(COLOURS)], "tip": tip}
                rows.append({"x": base, "x2": value, "y": top, "y2": top + thick - 1} | look)
            else:
                end = start
            x, align = (end - 4, "right") if end < start else (end + 4, "left")
            panel.text(x, top + thick / 2, "" if math.isnan(value) else _figure(value), align=align)
    panel.layers.append(layer("rect", rows, {"x": place, "x2": {"field": "x2"}}))
    panel.path(f"M{start:.1f},0v{panel.height}", stroke=GREY)
    panel.caption(bars.axis)
    keys = [Key(name, COLOURS[i % len(COLOURS)], "square") for i, name in enumerate(bars.groups)]
    panel.legend(keys if len(keys) > 1 else [])
    panel.notes += cuts.off_the_bars(bars, axis, len(labels))
    return panel


def _figure(value: float) -> str:
    return number(bar_label(value))
