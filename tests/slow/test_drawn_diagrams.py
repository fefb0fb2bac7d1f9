"""The rules of the layout hold on grids drawn at random."""

import random

import pytest

from compmath.course.diagrams import described
from compmath.render.diagrams.layout import lay_out
from tests.render.test_diagrams import obeys_the_rules

TEXTS = ["x_t", "two\nlines", "(+)", "(tanh)", "*", "[A]", "[a long one]", "[a\nb]", "[a\nb\nc]"]


def drawn(seed):
    rng = random.Random(seed)
    columns, rows = rng.randint(2, 5), rng.randint(1, 4)
    grid = [
        [f"k{x}{y}" if rng.random() < 0.6 else "." for x in range(columns)] for y in range(rows)
    ]
    grid[0][0] = "first"
    if rng.random() < 0.4:
        x, y = rng.randrange(columns - 1), rng.randrange(rows)
        for row in grid[y : y + rng.randint(1, 2)]:
            row[x : x + 2] = ["wide", "wide"]
    keys = sorted({key for row in grid for key in row} - {"."})
    chains = {f"{rng.choice(keys)} {rng.choice(['>', '>', '~>'])} {rng.choice(keys)}" for _ in keys}
    table = {
        "title": "drawn",
        "grid": "\n".join(map(" ".join, grid)),
        "boxes": {key: rng.choice(TEXTS) for key in keys},
        "arrows": [[chain, rng.choice(["", "", "W", "a label"])] for chain in sorted(chains)],
        "groups": {"g": {"boxes": [rng.choice(keys)], "label": "group"}} if seed % 3 == 0 else {},
    }
    return described(table, "drawn")


@pytest.mark.parametrize("seed", range(40))
def test_a_drawn_grid_obeys_the_rules(seed):
    diagram = drawn(seed)
    for width in 1000, 1:
        obeys_the_rules(diagram, lay_out(diagram, width))
