import io
import json
import math
import re
import subprocess
import sys
from xml.etree.ElementTree import fromstring

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from compmath.course.workers import parallel_map
from compmath.lab import figures as f
from compmath.render.pictures import picture
from compmath.render.vega import spec
from compmath.render.vega.shapes import level_curves
from compmath.render.vega.words import number, pretty
from tests.render.test_terminal import every_kind

SVG = "{http://www.w3.org/2000/svg}"
CURVE = f.Plot("t", "x", "y", [f.Line("a", [0, 1], [0, 2])], y_span=(0, 1))


def words(figures, **options):
    root = fromstring(picture(figures, "svg", **options))
    return ["".join(text.itertext()) for text in root.iter(f"{SVG}text")]


def pixels(figure, **options):
    return np.asarray(Image.open(io.BytesIO(picture([figure], "png", **options))).convert("RGB"))


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize(
    "values",
    [
        [0.0],
        [math.nan, math.inf],
        [-1e308, 1e-320, 1e308],
        [1e-320, 1e305],
        [-1, 0, 1],
        [1e9, 1e9 + 1],
    ],
)
def test_odd_numbers_are_drawn(values, log):
    figures = every_kind(values, "label", log)
    figures.append(f.Plot("label", "", "", [], surface=f.Surface([values] * 2, (0, 1), (0, 1))))
    for figure in figures:
        json.dumps(spec(figure), allow_nan=False)
    svg = picture(figures, "svg").decode()
    assert not re.search("NaN|Infinity|undefined", svg)
    assert svg.count(">label<") >= 15


@settings(max_examples=60, deadline=None)
@given(st.lists(st.floats(), min_size=1, max_size=20), st.text(max_size=12), st.booleans())
def test_any_numbers_give_plain_json(values, label, log):
    for figure in every_kind(values, label, log):
        described = spec(figure, 340)
        assert json.loads(json.dumps(described, allow_nan=False)) == described


def test_a_span_from_high_to_low_turns_the_axis():
    plot = f.Plot("t", "", "", [f.Note("a", 0, 1), f.Note("b", 0, 3)], y_span=(4, 0))
    root = fromstring(picture([plot], "svg"))
    down = {text.text: float(text.get("y")) for text in root.iter(f"{SVG}text")}
    assert down["a"] < down["2"] < down["b"] < down["4"]


def test_empty_figures_keep_their_titles():
    figures = [
        f.Plot("1", "", "", []),
        f.Plot("2", "", "", [f.Line("", [], []), f.Points("", [], [])], log_y=True),
        f.Bars("3", "", [], {}),
        f.Heatmap("4", "", "", []),
        f.Gallery("5", {}),
        f.Graph("6", {}, []),
    ]
    for figure in figures:
        assert figure.title in words([figure])


@pytest.mark.parametrize(
    "label",
    [r"$\nada$", "'+warn(1)+\"", "<script>&amp;", "datum.b", "__proto__", "url(#a)", "1e-05"],
)
def test_labels_stay_text(label):
    for figure in every_kind([1.0], label, log=False):
        assert words([figure]).count(label) >= 2
        for layer in spec(figure)["layer"]:
            assert label not in str((layer["mark"], layer["encoding"]))


def test_control_characters_are_spelled_out_and_newlines_break():
    assert {r"a\x00", r"b\x1b"} <= set(words([f.Plot("a\0\nb\x1b", "", "", [])]))


def test_formats_and_layout():
    assert picture([CURVE], "pdf").startswith(b"%PDF")
    one, three = (fromstring(picture([CURVE] * count, "svg")) for count in (1, 3))
    assert [int(three.get(side)) / int(one.get(side)) for side in ("width", "height")] == [2, 2]


@pytest.mark.parametrize("width", [340, 560])
def test_long_labels_stay_inside_the_picture(width):
    label = "Una etiqueta larguísima, WWW, que no cabe en una sola línea de ninguna manera " * 2
    for figure in every_kind([-123456.0, 2.0, 3e7], label, log=False):
        image = pixels(figure, width=width)
        assert image.shape[1] == 1.5 * width
        assert min(edge.min() for edge in (image[0], image[-1], image[:, 0], image[:, -1])) == 255
        assert min(map(int, re.findall(r'ontSize": (\d+)', json.dumps(spec(figure, width))))) >= 11


def test_regions_are_tinted_on_the_right_side_and_keep_their_holes():
    x, y = np.meshgrid(*[np.linspace(-1, 1, 41)] * 2)
    ring = 0.15 - np.abs(np.hypot(x, y - 0.4) - 0.35)
    plot = f.Plot("t", "x", "y", [], surface=f.Surface(ring, (-1, 1), (-1, 1)))
    image, described = pixels(plot).astype(int), spec(plot)

    def is_orange(y):
        row = described["padding"]["top"] + described["height"] * (1 - y) / 2
        column = described["padding"]["left"] + described["width"] / 2
        red, _, blue = image[round(1.5 * row), round(1.5 * column)]
        return red > blue

    assert [is_orange(y) for y in (0.75, 0.4, 0.05, -0.75)] == [True, False, True, False]


def test_the_level_curve_of_a_cone_is_a_closed_circle():
    (curve,) = level_curves(np.hypot(*np.meshgrid(np.arange(31) - 12, np.arange(21) - 10)), 7.5)
    assert np.hypot(*(curve - (12, 10)).T) == pytest.approx(7.5, abs=0.03)
    assert (curve[0] == curve[-1]).all()


def test_tooltips_carry_the_values():
    tips = [json.dumps(spec(figure)) for figure in every_kind([0.125], "a", log=False)[:4]]
    assert all(re.search(r'"tip": "[^"]*0\.125', described) for described in tips)


def svg_of(figure):
    return picture([figure], "svg")


def test_workers_forked_after_a_drawing_draw_the_same_bytes():
    first = svg_of(CURVE)
    drawn = parallel_map(svg_of, [CURVE] * 2, died=lambda _, why: why, label="", workers=1)
    assert [*drawn, svg_of(CURVE)] == [first] * 3


def test_specifications_need_only_what_a_browser_has():
    code = "import sys, compmath.render.vega; print(*{'rich', 'vl_convert'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_subscripts_and_exponents():
    assert pretty("x_t h_{t−1} √d_k top_k d_model x_y") == "xₜ hₜ₋₁ √dₖ top_k d_model x_y"
    assert [*map(number, ["1e-05", "-1e+08", "2.5e+11"])] == ["10⁻⁵", "−10⁸", "2.5×10¹¹"]
