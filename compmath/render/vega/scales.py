"""An `Axis` as a scale and an axis of Vega-Lite."""

from dataclasses import replace

import numpy as np

from compmath.render.axis import Axis, tick_labels
from compmath.render.vega.panel import INK, Panel, Spec
from compmath.render.vega.words import SMALL, measure, number

Ticks = dict[float, str]
TICK_ROOM = 20  # under a horizontal axis


def widened(axis: Axis, before: float, after: float) -> Axis:
    """With those fractions of its length added at the two ends."""
    length, limit = axis.high - axis.low, 307.0 if axis.log else 1e307
    low = max(axis.low - before * length, min(axis.low, -limit))
    return replace(axis, low=low, high=min(axis.high + after * length, max(axis.high, limit)))


def ticks(axis: Axis, most: int) -> Ticks:
    values = axis.round_values(most)
    if axis.log and axis.high - axis.low < 0.7:  # nearly linear
        values = Axis(False, 10**axis.low, 10**axis.high).round_values(most)
    labels = tick_labels(values)
    if axis.log and axis.high - axis.low >= 1 and any("e" in label for label in labels):
        labels = [f"{value:.0e}" for value in values]
    return dict(zip(values, map(number, labels), strict=True))


def ticks_across(axis: Axis, length: float) -> Ticks:
    """As many as fit side by side."""
    for most in range(max(2, int(length / 50)), 1, -1):
        found = ticks(axis, most)
        gaps = np.diff(axis.fraction(list(found))) * length
        if (gaps >= widest(found) + 10).all():
            return found
    return dict(list(ticks(axis, 2).items())[::2])


def widest(marked: Ticks) -> float:
    return max(map(measure, marked.values()), default=0)


def domain_of(axis: Axis) -> list[float]:
    return [10.0**end if axis.log else end for end in axis.ends]


def position(panel: Panel, field: str, axis: Axis, marked: Ticks, *, grid: bool = True) -> Spec:
    """The encoding of a field along the axis, whose numbers become parameters of the panel."""
    domain = domain_of(axis)
    kind = "log" if axis.log else "linear"
    values = np.clip(list(marked), domain[0], domain[1]).tolist()  # or rounding drops an end tick
    labels = list(marked.values())
    panel.params |= {f"{field}_domain": domain, f"{field}_ticks": values, f"{field}_labels": labels}
    return {
        "field": field,
        "type": "quantitative",
        "scale": {
            "type": kind,
            "domain": {"expr": f"{field}_domain"},
            "nice": False,
            "zero": False,
        },
        "axis": {
            "title": None,
            "values": {"expr": f"{field}_ticks"},
            "tickCount": 100,
            "labelExpr": f"{field}_labels[indexof({field}_ticks, datum.value)]",
            "labelFontSize": SMALL,
            "labelColor": INK,
            "labelFlush": False,
            "labelOverlap": False,
            "labelLimit": 0,
            "grid": grid,
            "gridColor": "#e8e8e8",
            "tickSize": 4,
        },
    }
