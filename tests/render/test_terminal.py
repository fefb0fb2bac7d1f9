import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.console import Console

from compmath.lab import Output, Plotted, Record, Shaded
from compmath.lab import figures as f
from compmath.lab.layout import layout_of
from compmath.language import speaking
from compmath.render.charts import Chart
from compmath.render.fields import Fields
from compmath.render.formulas import to_text
from compmath.render.lesson import _TIE, _Lesson, readable


def drawn(renderable, width=80):
    Console(file=(file := io.StringIO()), width=width).print(renderable)
    return file.getvalue().splitlines()


class Row(Record):
    t: int
    h: float


class Results(Output):
    vector: list[float]
    matriz: list[list[float]]
    pesos: Shaded
    filas: list[Row]
    curva: Plotted[list[float]]


def test_long_values_are_elided_and_numbers_line_up():
    values = {
        "vector": [float(i) for i in range(10_000)],
        "matriz": np.full((100, 100), 0.123456).tolist(),
        "pesos": [[1.0, 0.0], [0.5, 0.5]],
        "filas": [{"t": t, "h": h} for t, h in enumerate([0.5, -10.25] * 50)],
        "curva": [777.0],
    }
    lines = drawn(Fields(values, layout_of(Results)))
    screen = "\n".join(lines)
    assert len(lines) < 45
    assert all(
        text in screen for text in ("9999] (10000)", "100 × 100", "██ 1", "▒▒ 0.5", "100 rows")
    )
    assert "curva" not in screen
    rows = lines[lines.index("filas") + 2 :][:4]
    assert len({row.index(".") for row in rows}) == 1


def test_points_land_on_their_ticks():
    lines = drawn(Chart(f.Plot("t", "x", "y", [f.Points("p", [0, 10], [1, 100])], log_y=True)))
    top, bottom = (line for line in lines[:-1] if "●" in line)
    ruler = next(line for line in lines if "┬" in line)
    assert (top.split()[0], top.index("●")) == ("100", ruler.rindex("┬"))
    assert (bottom.split()[0], bottom.index("●")) == ("1", ruler.index("┬"))


def every_kind(values, label, log):
    x = range(len(values))
    series = [f.Line(label, x, values), f.Points(label, values, values), f.HLine(label, values[0])]
    nodes = {"a": f.Node(label, 0, 0), "b": f.Node("b\nc", 1, 0)}
    return [
        f.Plot(label, label, label, series, log_x=log, log_y=log),
        f.Bars(label, label, [label] * len(values), {label: values}, log=log),
        f.Heatmap(label, label, label, [values], columns=[label] * len(values)),
        f.Gallery(label, {label: [values]}),
        f.Graph(label, nodes, [f.Edge("a", "b", label)]),
    ]


@settings(max_examples=60)
@given(st.lists(st.floats(), min_size=1, max_size=90), st.text(max_size=12), st.booleans())
def test_any_numbers_fit_the_terminal(values, label, log):
    for figure in every_kind(values, label, log):
        assert max(map(len, drawn(Chart(figure), 60))) <= 60 + len(label)


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\frac{\partial L}{\partial w_i}", "∂L/∂wᵢ"),
        (r"\frac{a + b}{2c}", "(a + b)/(2c)"),
        (r"\frac{Q K^\top}{\sqrt{d_k}}", "QKᵀ/√dₖ"),
        (r"\frac{1}{N} \sum_{i=1}^{N} x_i^2", "(1/N) ∑ᵢ₌₁ᴺ xᵢ²"),
        (r"-y \ln \hat{y}", "−y ln ŷ"),
        (r"e^{-z/\tau}", "e^(−z/τ)"),
        (r"e^{z_k} S", "e^(zₖ) S"),
        (r"x^{2^N}", "x^(2ᴺ)"),
        (r"\phi(\epsilon)", "φ(ε)"),
        (r"f_1 \cdots f_n", "f₁ ⋯ fₙ"),
        (r"\begin{pmatrix} 1 & -2 \\ 3 & 4 \end{pmatrix}", "(1  −2; 3  4)"),
    ],
)
def test_formulas(latex, text):
    assert to_text(latex).replace("\xa0", " ") == text


def test_a_short_formula_is_not_broken_across_lines():
    lesson = _Lesson(readable("The sum comes to $z = w + b$ here", _TIE))
    assert [line.rstrip() for line in drawn(lesson, 22)] == ["The sum comes to", "z = w + b here"]


@pytest.mark.parametrize("piece", ["1 056 768", "22.5 %", "[0, −4, 2]", "W = 10"])
def test_a_number_in_prose_is_not_broken_across_lines(piece):
    lesson = _Lesson(readable(f"The sum comes to a {piece} here", _TIE))
    assert [line.rstrip() for line in drawn(lesson, 23)] == ["The sum comes to a", f"{piece} here"]


@pytest.mark.parametrize(("lang", "text"), [("es", "(N sobre k)"), ("en", "(N choose k)")])
def test_a_binomial_is_read_in_the_editions_language(lang, text):
    with speaking(lang):
        assert to_text(r"\binom{N}{k}") == text


def test_dollars_in_code_and_prices_are_not_formulas():
    text = "`echo $a $b` costs $5 or $6"
    assert readable(text + " and $x_T$") == text + r" and x\_T"
