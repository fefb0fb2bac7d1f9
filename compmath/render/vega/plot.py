"""A `Plot`: curves, points and references, over a surface."""

from collections.abc import Sequence
from itertools import count, cycle

import numpy as np

from compmath.lab.figures import HLine, Line, Note, Numbers, Plot, Points, Surface, VLine
from compmath.lab.types import Array
from compmath.render import cuts
from compmath.render.axis import Axis, plot_axes
from compmath.render.palette import COLOURS, GREY, styled
from compmath.render.vega.panel import PAD, Key, Panel, Spec, layer, side_lines
from compmath.render.vega.scales import (
    TICK_ROOM,
    domain_of,
    position,
    ticks,
    ticks_across,
    widened,
    widest,
)
from compmath.render.vega.shapes import corners, envelope, level_curves, outline
from compmath.render.vega.words import fitted, measure, pretty

SHAPES = (
    "circle",
    "triangle-up",
    "square",
    "diamond",
    "M0,-1.3L.4,-.4L1.3,-.4L.6,.2L.8,1.1L0,.6L-.8,1.1L-.6,.2L-1.3,-.4L-.4,-.4Z",
    "cross",
    "triangle-down",
    "M0,-.5L.6,-1.1L1.1,-.6L.5,0L1.1,.6L.6,1.1L0,.5L-.6,1.1L-1.1,.6L-.5,0L-1.1,-.6L-.6,-1.1Z",
)
MAX_POINTS = 4000  # of one series, after dropping those that fall on the same pixel
ALL_MARKED = 24  # a longer curve gets a few markers, enough to tell it apart without colour
_GUIDE_DASHES = ([5, 3], [2, 2], [7, 3, 2, 3])


def plot_panel(plot: Plot, width: int) -> Panel:
    drawing = _Drawing(plot, width)
    if plot.surface:
        drawing.surface(plot.surface)
    data = styled(plot)
    looks = {(series.dashed, style) for series, style in data if isinstance(series, Line)}
    alike = len(looks) > len({dashed for dashed, _ in looks})
    keys = [drawing.series(series, style, marked=alike) for series, style in data]
    guides = [series for series in plot.series if isinstance(series, HLine | VLine)]
    keys += map(drawing.guide, guides, cycle(_GUIDE_DASHES))
    drawing.write([series for series in plot.series if isinstance(series, Note)])
    return drawing.finish(keys)


class _Drawing:
    def __init__(self, plot: Plot, width: int) -> None:
        x, y = plot_axes(plot)
        self.x = x if plot.x_span or plot.surface else widened(x, 0.04, 0.04)
        self.y = y if plot.y_span or plot.surface else widened(y, 0.05, 0.05)
        height = round(min(max(0.52 * width, 220), 340))
        side, left = side_lines(plot.y, height)
        y_ticks = ticks(self.y, height // 32)
        left += widest(y_ticks) + 8
        x_ticks = ticks_across(self.x, width - left - 3 * PAD)
        self.panel = panel = Panel(plot.title, width, left, max(PAD, widest(x_ticks) / 2 + 2))
        panel.height, panel.below = height, TICK_ROOM
        panel.side_caption(side)
        panel.caption(plot.x)
        panel.notes += cuts.off_the_plot(plot, self.x, self.y)
        self.plot = plot
        self.place = {
            "x": position(panel, "x", self.x, x_ticks, grid=not plot.surface),
            "y": position(panel, "y", self.y, y_ticks, grid=not plot.surface),
        }
        spans = (plot.x_span, plot.y_span)
        self.backwards = [bool(span and span[0] > span[1]) for span in spans]
        for name, backwards in zip("xy", self.backwards, strict=True):
            self.place[name]["scale"]["reverse"] = backwards
        self.pieces = count()
        self.curves: list[Spec] = []
        self.markers: list[Spec] = []
        self.tips: list[Spec] = []

    def pixels(self, x: Numbers, y: Numbers) -> Array:
        across, up = self.x.fraction(x).clip(-1e3, 1e3), self.y.fraction(y).clip(-1e3, 1e3)
        shares = np.stack([across, 1 - up], axis=1)
        return np.where(self.backwards, 1 - shares, shares) * (self.panel.width, self.panel.height)

    def inside(self, pixels: Array) -> Array:
        return cuts.within(pixels / (self.panel.width, self.panel.height)).min(axis=1)

    def series(self, series: Line | Points, style: int, *, marked: bool) -> Key:
        x, y = np.asarray(series.x, dtype=float), np.asarray(series.y, dtype=float)
        pixels, colour, shape = self.pixels(x, y), COLOURS[style], SHAPES[style]
        seen = np.flatnonzero(self.inside(pixels))
        look, dash = {"fill": colour, "shape": shape, "size": 36}, None
        if isinstance(series, Points):
            _, first = np.unique(pixels[seen].round() @ (1, 1e4), return_index=True)
            spots = seen[np.sort(first)[cuts.spread(len(first), MAX_POINTS)]]
            if len(first) > MAX_POINTS:
                self.panel.notes += cuts.shown(cuts.POINTS, len(spots), len(x))
            look["size"] = 110 if len(x) <= 12 else 30
        else:
            dash = [6, 4] if series.dashed else []
            alone = self._curve(x, y, pixels, {"stroke": colour, "strokeDash": dash})
            if 2 < len(x) <= ALL_MARKED:
                spots = seen
            elif marked and series.label and len(seen) > ALL_MARKED:
                spots = seen[
                    ((np.arange(5) + (0.38 * style + 0.5) % 1) / 5 * len(seen)).astype(int)
                ]
            else:
                spots, shape = seen[:0], shape if len(x) == 1 else ""
            spots = np.union1d(spots, np.intersect1d(alone, seen))
            self.tips += self._rows(series, x, y, seen[cuts.spread(len(seen), 120)])
        self.markers += [row | look for row in self._rows(series, x, y, spots)]
        return Key(series.label, colour, shape, dash)

    def _curve(self, x: Array, y: Array, pixels: Array, look: Spec) -> Array:
        """Join the points, with a gap at any that has no place. Returns those left alone."""
        placed = np.flatnonzero(np.isfinite(pixels).all(axis=1))
        if not len(placed):
            return placed
        piece = np.cumsum(np.diff(placed, prepend=placed[0]) > 1)
        kept = envelope(pixels[placed] + piece[:, None] * (1e7, 0))  # no column spans a gap
        if len(kept) > MAX_POINTS:
            kept = kept[cuts.spread(len(kept), MAX_POINTS)]
            self.panel.notes += cuts.shown(cuts.POINTS, len(kept), len(x))
        pieces = np.split(placed[kept], np.flatnonzero(np.diff(piece[kept])) + 1)
        for part in (part for part in pieces if len(part) > 1):
            part = part[corners(pixels[part])]
            ends = [_near(axis, values[part]) for axis, values in ((self.x, x), (self.y, y))]
            name = {"piece": next(self.pieces), "strokeWidth": 1.8} | look
            self.curves += [{"x": a, "y": b} | name for a, b in zip(*ends, strict=True)]
        return np.array([part[0] for part in pieces if len(part) == 1], dtype=int)

    def _rows(self, series: Line | Points, x: Array, y: Array, which: Array) -> list[Spec]:
        head = f"{series.label}: " if series.label else ""
        return [
            {"x": a, "y": b, "tip": pretty(f"{head}({a:.5g}, {b:.5g})")}
            for a, b in zip(x[which].tolist(), y[which].tolist(), strict=True)
        ]

    def guide(self, guide: HLine | VLine, dash: list[int]) -> Key:
        ((x, y),) = self.pixels([guide[1]], [guide[1]])
        width, height, level = self.panel.width, self.panel.height, isinstance(guide, HLine)
        if cuts.within(y / height if level else x / width):
            line = f"M0,{y:.1f}h{width}" if level else f"M{x:.1f},0v{height}"
            tip = pretty(f"{guide.label}: {guide[1]:.5g}")
            self.panel.path(line, stroke=GREY, strokeWidth=1.4, strokeDash=dash, tip=tip)
        return Key(guide.label, GREY, dash=dash)

    def write(self, notes: Sequence[Note]) -> None:
        """Each word at the first place around its point where it covers no other."""
        taken: list[tuple[float, float, float]] = []
        pixels = self.pixels([note.x for note in notes], [note.y for note in notes])
        seen = np.flatnonzero(self.inside(pixels))
        for note, (x, y) in ((notes[index], pixels[index]) for index in seen.tolist()):
            label = fitted(pretty(note.label), self.panel.width * 0.6)
            wide = measure(label)
            sides = [left for left in (x + 6, x - 6 - wide) if 0 <= left <= self.panel.width - wide]
            for left, row in (
                (left, y + down)
                for down in (-8, 8, -20, 20, -32, 32)
                for left in sides or [(self.panel.width - wide) / 2]
            ):
                clear = (abs(row - r) >= 12 or left > b or left + wide < a for a, b, r in taken)
                if 0 <= row <= self.panel.height - 5 and all(clear):
                    taken.append((left - 2, left + wide + 2, row))
                    self.panel.text(left, row, label, align="left")
                    break
        self.panel.notes += cuts.shown(cuts.LABELS, len(taken), len(seen))

    def surface(self, surface: Surface) -> None:
        values = np.nan_to_num(np.asarray(surface.values, dtype=float)).clip(-1e300, 1e300)
        if values.ndim < 2 or not values.size:
            return
        grids = [
            np.linspace(*surface.x_span, values.shape[1]),
            np.linspace(*surface.y_span, len(values)),
        ]

        def around(values: Array, level: float, border: int = 0) -> str:
            paths = (path - border for path in level_curves(values, level))
            spots = (
                [np.interp(at, range(len(grid)), grid) for at, grid in zip(p.T, grids, strict=True)]
                for p in paths
            )
            size = self.panel.width, self.panel.height
            return outline(np.nan_to_num(self.pixels(*spot)).clip(0, size) for spot in spots)

        if surface.style == "regions":
            for side, colour in ((-values - 1e-12, COLOURS[0]), (values + 1e-12, COLOURS[1])):
                closed = np.pad(side, 1, constant_values=-np.inf)
                self.panel.path(around(closed, 0, border=1), fill=colour, fillOpacity=0.15)
            self.panel.path(around(values, 0), stroke=GREY, strokeWidth=1.4)
        else:
            for level in np.unique(np.quantile(values, np.linspace(0.04, 0.97, 12) ** 2)):
                self.panel.path(around(values, level), stroke="#aaa", tip=f"{level:.4g}")

    def finish(self, keys: Sequence[Key]) -> Panel:
        panel, plot = self.panel, self.plot
        joined = self.place | {"detail": {"field": "piece", "type": "nominal"}}
        clip = bool(plot.x_span or plot.y_span or plot.surface)
        panel.layers += [
            layer("line", self.curves, joined, order=False, clip=clip, strokeJoin="round"),
            layer("point", self.markers, self.place),
        ]
        if not (self.curves or self.markers):  # axes come with a layer
            corner = {"x": domain_of(self.x)[0], "y": domain_of(self.y)[0]}
            panel.layers.append(layer("point", [corner], self.place))
        panel.hover = layer("point", self.tips, self.place, size=160, fill="transparent")
        panel.legend(keys)
        return panel


def _near(axis: Axis, values: Array) -> list[float]:
    """The values, with those far outside the axis brought to where SVG can still draw them."""
    ends = np.array(widened(axis, 1e3, 1e3).ends)
    return values.clip(*(10**ends if axis.log else ends)).tolist()
