"""Diagrams: the rules of the layout on every class's own, and the errors."""

import subprocess
import sys
import tomllib
from collections import defaultdict
from itertools import combinations, pairwise

import pytest
from rich.cells import cell_len

from compmath.course import diagrams
from compmath.course.catalog import discover
from compmath.course.diagrams import described, diagrams_of
from compmath.course.selection import select_one
from compmath.errors import LabError
from compmath.language import LANGUAGES, speaking
from compmath.render.diagrams.layout import lay_out
from compmath.render.diagrams.routing import outline, points_in
from compmath.render.diagrams.terminal import diagram_lines
from compmath.render.scripts import runs, with_scripts
from compmath.render.vega import spec

PAIR = {"title": "t", "grid": "a b", "boxes": {"a": "[A]", "b": "[B]"}, "arrows": ["a > b"]}


def screen(table, width=78):
    return [line.plain for line in diagram_lines(described(table, "here"), width)]


def obeys_the_rules(diagram, layout):
    areas = {key: set(points_in(area)) for key, area in layout.boxes.items()}
    solid = set().union(*areas.values())
    assert len(solid) == sum(map(len, areas.values())), "boxes overlap"
    framed = {point for frame in layout.frames for point in outline(frame)}
    assert solid.isdisjoint(framed)
    on_frames = {frozenset(step) for frame in layout.frames for step in pairwise(outline(frame))}
    users = defaultdict(list)
    for arrow, wire in zip(diagram.arrows, layout.wires, strict=True):
        assert wire[0] in areas[arrow.source] and wire[-1] in areas[arrow.target]
        assert len(wire) > 2 and solid.isdisjoint(wire[1:-1])
        for (x, y), (x2, y2) in pairwise(wire):
            assert abs(x - x2) + abs(y - y2) == 1
            users[frozenset([(x, y), (x2, y2)])].append(arrow)
    assert on_frames.isdisjoint(users)
    for a, b in (pair for arrows in users.values() for pair in combinations(arrows, 2)):
        assert a.dashed == b.dashed and (a.source == b.source or a.target == b.target)
    for arrow, wire in zip(diagram.arrows, layout.wires, strict=True):
        if diagram.has_head(arrow):  # it hides no corner, fork or crossing
            assert {step for step in users if wire[-2] in step} == {
                *map(frozenset, pairwise(wire[-3:]))
            }
            assert wire[-3][0] == wire[-1][0] or wire[-3][1] == wire[-1][1]
    taken = solid.union(*layout.wires)
    for label in layout.labels:
        cells = set(points_in(label.area))
        assert taken.isdisjoint(cells) and (label.side == "frame" or framed.isdisjoint(cells))
        taken |= cells
    labelled = [part for part in (*diagram.arrows, *diagram.groups) if part.label]
    assert len(layout.labels) + len(layout.unplaced) == len(labelled)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_diagrams_of_every_class_fit_the_terminal(lang):
    with speaking(lang):
        found = {(c.id, name): d for c in discover() for name, d in diagrams_of(c).items()}
    assert ("315", "cell") in found
    for name, diagram in found.items():
        layout = lay_out(diagram, 78)
        assert layout.width <= 78 and not layout.unplaced, name
        obeys_the_rules(diagram, layout)


@pytest.mark.parametrize("width", [300, 560])
def test_a_picture_has_every_word_inside_it(width):
    cell = diagrams_of(select_one(discover(), "315"))["cell"]
    made = spec(cell, width)
    rows = [row for layer in made["layer"] for row in layer["data"]["values"] if "text" in row]
    texts = [part.text for part in cell.boxes.values()] + [arrow.label for arrow in cell.arrows]
    wanted = [run.strip() for text in texts for line in text.split("\n") for run, _ in runs(line)]
    drawn_rows = [row for row in rows if row["y"] > 0]  # the title is above
    assert sorted(row["text"] for row in drawn_rows) == sorted(filter(None, wanted))
    assert all(0 <= row["x"] <= made["width"] and row["y"] <= made["height"] for row in drawn_rows)


def test_a_picture_needs_only_numpy():
    code = "import sys, compmath.render.vega; print({'rich', 'latex2mathml'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_documented_example_is_a_diagram():
    example = str(diagrams.__doc__).split("diagram:")[1].split("Any text")[0]
    cell = described(tomllib.loads(example)["cell"], "example")
    obeys_the_rules(cell, lay_out(cell, 78))


def test_a_pair_and_its_gradient_run_side_by_side():
    assert screen(PAIR | {"arrows": [["a > b", "h_t"], ["b ~> a", "δ^2"]]}) == [
        "┌───┐ hₜ  ┌───┐",
        "│   ├────►│   │",
        "│ A │     │ B │",
        "│   │◄╌╌╌╌┤   │",
        "└───┘ δ²  └───┘",
    ]


def test_a_crossing_does_not_look_like_a_junction():
    boxes = {key: key for key in "nwes"}
    table = {"grid": ". n .\nw . e\n. s .", "boxes": boxes, "arrows": ["w > e", "n > s"]}
    assert "─│─" in "\n".join(screen(PAIR | table))


def test_a_diagram_is_squeezed_and_says_when_that_is_not_enough():
    assert len(screen(PAIR)[0]) > len(screen(PAIR, 12)[0])
    assert len(screen(PAIR, 12)) == 3
    lines = screen(PAIR, 7)
    assert max(map(cell_len, lines)) <= 7 and "needs 8 columns" in " ".join(lines)


def test_accents_keep_the_columns_and_control_characters_stay_text():
    lines = screen(PAIR | {"boxes": {"a": "[h\u0303 \x1b[2J]", "b": "[漢字]"}})
    assert len(set(map(cell_len, lines))) == 1 and "\x1b" not in "".join(lines)


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("h_{t-1} x^2 W^{(1)} K^T x_10", "hₜ₋₁ x² W⁽¹⁾ Kᵀ x₁₀"),
        ("W_f W_{hy} d_model top_k", "W_f W_hy d_model top_k"),
    ],
)
def test_scripts_are_written_only_where_unicode_has_them(text, written):
    assert with_scripts(text) == written


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"arrow": []}, "unknown key 'arrow'"),
        ({"title": 3}, "title must be"),
        ({"grid": ["a"]}, "grid must be a string"),
        ({"grid": ""}, "has no box"),
        ({"grid": "a b\na"}, "row 2 has 1 cells"),
        ({"grid": "a b a"}, "must fill a rectangle"),
        ({"grid": "a b c"}, "no text for 'c'"),
        ({"grid": "a"}, "names 'b'"),
        ({"arrows": ["a > c"]}, "names 'c'"),
        ({"arrows": ["a b"]}, 'must be "a > b"'),
        ({"arrows": [[]]}, 'must be "a > b"'),
        ({"arrows": [["a > b", "x", "y", "z"]]}, "label must be"),
        ({"arrows": ["a > b", "a > b"]}, "twice"),
        ({"boxes": {"a": "[1\n2\n3\n4]", "b": "b"}}, "too many lines"),
        ({"groups": {"g": {"boxes": ["z"], "label": ""}}}, "names 'z'"),
        ({"groups": {"g": 3}}, "must be a table"),
        ({"grid": "a .\nb b", "groups": {"g": {"label": ""}}}, "has no boxes"),
    ],
)
def test_a_bad_description_gets_one_clear_line(change, message):
    with pytest.raises(LabError, match=message) as caught:
        described(PAIR | change, "here")
    assert str(caught.value).startswith("here") and "\n" not in str(caught.value)
