"""What every figure has: a title above, a drawing area, and captions, a legend and notes below."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from compmath.render.cuts import sentence
from compmath.render.vega.words import (
    FONT,
    LEADING,
    NORMAL,
    SMALL,
    TITLE,
    measure,
    pretty,
    wrapped,
    writable,
)

Spec = dict[str, Any]

PAD = 10
INK, DIM = "#222", "#666"
_BOLD = 1.18  # bold letters are wider, and more so in a browser that has none of `FONT`


class Key(NamedTuple):
    """An entry of the legend: a line if it has a `dash`, a marker if it has a `shape`, or both."""

    label: str
    colour: str
    shape: str = ""
    dash: Sequence[int] | None = None


class Panel:
    """Positions are in pixels from the top left of the drawing area, `width` × `height`.

    A label is always a row of data, which Vega never reads as an expression. All that changes with
    a lab's numbers is data or a parameter, so that a page can redraw without compiling again.
    """

    def __init__(self, title: str, width: int, left: float = PAD, right: float = PAD) -> None:
        self.title, self.outer, self.left = pretty(title), width, math.ceil(left)
        self.width = max(20, width - self.left - math.ceil(right))
        self.height = 0
        self.below = 0.0
        """How much of the space under the drawing area is taken."""
        self.layers: list[Spec] = []
        """Drawn over the boxes and paths, and under the legend and the text."""
        self.hover = layer("point", [])
        """An unseen layer that only carries tooltips."""
        self.params: Spec = {}
        self.notes: list[str] = []
        """What was left out."""
        self._boxes: list[Spec] = []
        self._paths: list[Spec] = []
        self._keys: list[Spec] = []
        self._texts: list[Spec] = []

    def box(self, x: float, y: float, width: float, height: float, fill: str, **look: Any) -> None:
        corners = {"x": x, "y": y, "x2": x + width, "y2": y + height}
        self._boxes.append({k: round(v, 1) for k, v in corners.items()} | {"fill": fill} | look)

    def path(self, outline: str, **look: Any) -> None:
        """An SVG path, with a `fill`, a `stroke` or both."""
        if outline:
            self._paths.append(_outline(outline) | look)

    def text(
        self, x: float, y: float, lines: str | Sequence[str], size: int = SMALL, **look: Any
    ) -> None:
        """Lines centred on y; centred on x too, unless `align` is "left" or "right"."""
        lines = lines.split("\n") if isinstance(lines, str) else lines
        look = {"fontSize": size, "fill": INK, "align": "center", "angle": 0} | look
        turn = math.radians(look["angle"])
        for index, line in enumerate(lines):
            down = (index - (len(lines) - 1) / 2) * size * LEADING + 0.35 * size
            place = {"x": round(x - down * math.sin(turn)), "y": round(y + down * math.cos(turn))}
            self._texts += [place | {"text": line} | look] if line.strip() else []

    def caption(self, label: str) -> None:
        """The name of the horizontal axis."""
        room = min(self.outer - 2 * PAD, 2 * (self.outer - self.left - self.width / 2) - PAD)
        self._write_below(self.width / 2, wrapped(pretty(label), room, NORMAL), NORMAL)

    def side_caption(self, lines: Sequence[str]) -> None:
        """The name of the vertical axis, as `side_lines` wrapped it."""
        x = PAD - self.left + len(lines) * NORMAL * LEADING / 2 - 2
        self.text(x, self.height / 2, lines, NORMAL, angle=-90)

    def legend(self, keys: Sequence[Key]) -> None:
        """Centred rows of entries, as many as it takes."""
        room = self.outer - 2 * PAD
        rows: list[list[tuple[Key, list[str], float]]] = []
        for key in (key for key in keys if key.label):
            lines = wrapped(pretty(key.label), room - 34, NORMAL, most=3)
            taken = (16 if key.dash is None else 30) + measure("\n".join(lines), NORMAL) + 16
            if not rows or sum(entry[2] for entry in rows[-1]) + taken - 16 > room:
                rows.append([])
            rows[-1].append((key, lines, taken))
        self.below += 4 * bool(rows)
        for row in rows:
            tall = max(len(lines) for _, lines, _ in row) * NORMAL * LEADING + 3
            x = round((self.outer - sum(entry[2] for entry in row) + 16) / 2 - self.left)
            y = round(self.height + self.below + tall / 2)
            for key, lines, taken in row:
                wide = 10 if key.dash is None else 24
                if key.dash is not None:
                    stroke = {"stroke": key.colour, "strokeWidth": 1.8, "strokeDash": [*key.dash]}
                    self._keys.append(_outline(f"M{x},{y}h{wide}") | stroke)
                if key.shape:
                    marker = {"shape": key.shape, "size": 64, "fill": key.colour}
                    self._keys.append({"x": x + wide / 2, "y": y} | marker)
                self.text(x + wide + 6, y, lines, NORMAL, align="left")
                x += round(taken)
            self.below += tall

    def spec(self, *, tooltips: bool) -> Spec:
        """The finished figure. Call it once."""
        room, middle = self.outer - 2 * PAD, self.outer / 2 - self.left
        self._write_below(middle, wrapped(sentence(self.notes), room, most=12), SMALL, fill=DIM)
        title = wrapped(self.title, room / _BOLD, TITLE)
        tall = len(title) * TITLE * LEADING
        self.text(middle, -10 - tall / 2, title, TITLE, fontWeight="bold")
        layers = [
            layer("rect", self._boxes),
            layer("point", self._paths),
            *self.layers,
            layer("point", self._keys),
            layer("text", self._texts, baseline="alphabetic"),
            *[self.hover] * tooltips,
        ]
        for place, one in enumerate(layers):
            one["data"]["name"] = "hover" if one is self.hover else f"layer_{place}"
        layers = [one for one in layers if one["data"]["values"]] or layers[:1]
        for one in () if tooltips else layers:
            one["encoding"].pop("tooltip", None)
        return {
            "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
            "description": self.title,
            "width": self.width,
            "height": self.height,
            "autosize": "none",
            "padding": {
                "left": self.left,
                "right": self.outer - self.left - self.width,
                "top": math.ceil(PAD + tall + 10),
                "bottom": math.ceil(self.below + PAD),
            },
            "background": "white",
            "config": {"font": FONT, "aria": False, "view": {"stroke": None}},
            "params": [{"name": name, "value": value} for name, value in self.params.items()],
            "layer": layers,
        }

    def _write_below(self, x: float, lines: Sequence[str], size: int, **look: Any) -> None:
        tall = len(lines) * size * LEADING + 4 * bool(lines)
        self.text(x, self.height + self.below + tall / 2 + 1, lines, size, **look)
        self.below += tall


def layer(mark: str, rows: list[Spec], encoding: Spec | None = None, **look: Any) -> Spec:
    """One mark per row. The fields that `encoding` does not use are properties of the mark."""
    encoding = dict(encoding or {})
    used = {channel.get("field") for channel in encoding.values()}
    for name in dict.fromkeys(name for row in rows for name in row if name not in used):
        if name == "tip":
            encoding["tooltip"] = {"field": "tip", "type": "nominal"}
            rows = [row | {"tip": writable(row.get("tip", ""))} for row in rows]
        else:
            look[name] = {"expr": f"datum.{name}"}
    if mark == "point":
        look = {"filled": False, "fill": None, "stroke": None, "opacity": 1} | look
    return {"data": {"values": rows}, "mark": {"type": mark} | look, "encoding": encoding}


def side_lines(label: str, height: float) -> tuple[list[str], float]:
    """The name of a vertical axis, wrapped, and the left margin that it takes."""
    lines = wrapped(pretty(label), height, NORMAL, most=3)
    return lines, PAD + len(lines) * NORMAL * LEADING + 2 * bool(lines)


def _outline(path: str) -> Spec:
    """A symbol of size 4 is drawn at the scale of its path."""
    return {"x": 0, "y": 0, "size": 4, "shape": path, "strokeWidth": 1}
