from itertools import islice

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

import compmath
from compmath.dl.formulas import softmax
from compmath.errors import InputError
from compmath.holdout import Options
from compmath.tasks.table_tasks import load_source
from tests.support import lab

idea, grown = lab(347, "idea"), lab(347, "trees")


def theirs(classes, rounds, depth, bins=64):
    kind = HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor
    return kind(
        learning_rate=0.2,
        max_iter=rounds,
        max_depth=depth,
        max_leaf_nodes=None,
        min_samples_leaf=5,
        l2_regularization=1,
        max_bins=bins,
        early_stopping=False,
    )


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_trees_predict_what_scikit_learns_do(classes):
    """With fewer values than bins, both try the same thresholds."""
    rng = np.random.RandomState(0)
    x = rng.randint(30, size=(1500, 4)) / 10
    y = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] / 3 + rng.randn(1500) / 2
    if classes:
        y = np.digitize(y, np.quantile(y, np.arange(1, classes) / (classes + 0.5)))
    scores = np.tile(idea.starting_scores(y, classes), (1500, 1))
    for trees in islice(idea.boost(grown.Grower(x, depth=3).grow, y, classes, 0.2), 12):
        for k, tree in trees.items():
            scores[:, k] += grown.predict(tree, x)
    model = theirs(classes, 12, 3).fit(x, y)
    expected = model.predict_proba(x) if classes else model.predict(x)
    np.testing.assert_allclose(softmax(scores) if classes else scores[:, 0], expected, atol=1e-5)


def test_a_users_regression_is_scored_in_its_own_units(tmp_path):
    rng = np.random.RandomState(1)
    rooms, age = rng.randint(1, 7, 500), rng.randint(20, size=500)
    price = 90 * rooms - 5 * age + 20 * rng.randn(500) + 300
    rows = [f"{r};{a};{p:.2f}".replace(".", ",") for r, a, p in zip(rooms, age, price, strict=True)]
    (path := tmp_path / "pisos.csv").write_text("\n".join(["cuartos;edad;precio", *rows]))
    out = compmath.run(347, datos=path, objetivo="precio", arboles=8, profundidad=2, pasos=1)

    source, x, y = load_source(path, "precio", Options(), 0, 0), np.c_[rooms, age], price.round(2)
    train, test = source.pool[source.examples.border(len(source.pool) // 5) :], source.held
    model = theirs(0, out.por_tamano[-1].arboles, 2).fit(x[train], y[train])
    assert out.error_boosting == pytest.approx(
        np.mean((model.predict(x[test]) - y[test]) ** 2) ** 0.5
    )
    assert out.error_base == pytest.approx(np.mean((y[train].mean() - y[test]) ** 2) ** 0.5)


def test_the_loans_are_as_hard_for_scikit_learn():
    """Here the two place their bins differently, so only the error is close."""
    out = compmath.run(347, filas=[3200], pasos=1)
    d = load_source(None, None, Options(), 6400, 0).prepare(3200, None)
    model = theirs(2, out.por_tamano[0].arboles, 4).fit(*d.train)
    assert out.error_boosting == pytest.approx(1 - model.score(*d.test), abs=0.015)


def test_rotated_columns_are_numbered_from_one():
    out = compmath.run(347, filas=[100], arboles=5, pasos=1, rotar=True)
    d = load_source(None, None, Options(), 6400, 0).prepare(100, None).rotated(0)
    _, _, splits = lab(347, "experiment").boosted(d, 5, 4, 0.2)
    gains = np.bincount([s.column for s in splits], [s.gain for s in splits])
    assert next(iter(out.importancia)) == f"mezcla {gains.argmax() + 1}"


@pytest.mark.usefixtures("english")
def test_many_deep_trees_are_refused_even_on_few_rows():
    with pytest.raises(InputError, match="The work"):
        compmath.run(347, filas=[100], arboles=800, profundidad=8)


def test_a_large_table_holds_out_a_capped_number_of_distinct_rows():
    source = load_source(None, None, Options(), 30_000, 0)
    assert len(set(source.held)) == 5_000
    assert set(source.held) <= set(source.examples.held)
