"""What validation holds out, checked with a model that does nothing but memorise."""

import numpy as np
import pytest
from PIL import Image

from compmath import data, holdout, leaks


def examples(tmp_path, columns, seed=0, **options):
    rows = [
        ",".join(columns),
        *(",".join(map(str, row)) for row in zip(*columns.values(), strict=True)),
    ]
    (tmp_path / "t.csv").write_text("\n".join(rows), encoding="utf-8")
    return holdout.read(str(tmp_path / "t.csv"), "y", holdout.Options(**options), 0.25, seed)


def memorised(found):
    """The best held-out accuracy of the nearest neighbour, on all inputs or on any one."""
    encoder = found.fit(found.train, None)
    x, y = encoder.features(found.table), encoder.targets(found.table)
    scores = []
    for part in (x, *x.T[:, :, None]):
        distances = ((part[found.held, None] - part[found.train]) ** 2).sum(axis=-1)
        scores.append(np.mean(y[found.train][distances.argmin(axis=1)] == y[found.held]))
    return max(scores)


NUMBERINGS = {
    "none": lambda n, rng: None,
    "Id": lambda n, rng: np.arange(1, n + 1),
    "": lambda n, rng: np.arange(n),
    "ficha": lambda n, rng: 1000 + 10 * np.arange(n),
    "abonado": lambda n, rng: np.cumsum(rng.randint(1, 4, n)),
    "lote": lambda n, rng: np.cumsum(rng.randint(1, 9000, n)),
    "inverso": lambda n, rng: np.arange(n)[::-1],
    "clave_x": lambda n, rng: np.char.add("P", np.arange(n).astype(str)),
    "fecha": lambda n, rng: np.datetime64("2020-01-01") + np.arange(n),
}


@pytest.mark.parametrize("name", NUMBERINGS)
@pytest.mark.parametrize("repeat", ["once", "after numbering", "before numbering", "file twice"])
@pytest.mark.parametrize("order", ["sorted", "shuffled"])
def test_noise_scores_at_chance_however_it_is_sorted_numbered_or_repeated(
    tmp_path, name, repeat, order
):
    rng, n = np.random.RandomState(len(name)), 400
    table = {
        "a": rng.randn(n).round(4),
        "b": rng.randn(n).round(4),
        "y": np.sort(rng.choice(["p", "q"], n)),
    }

    def take(rows):
        table.update({key: values[rows] for key, values in table.items()})

    if repeat == "before numbering":
        take(np.repeat(np.arange(n), 3))
    if repeat == "file twice":
        take(np.tile(np.arange(n), 2))
    if name != "none":
        table[name] = NUMBERINGS[name](len(table["y"]), rng)
    if order == "shuffled" and name in ("lote", "fecha"):  # else they are true predictors
        table[name] = rng.permutation(table[name])
    if repeat == "after numbering":
        take(np.repeat(np.arange(n), 3))
    if order == "shuffled":
        take(rng.permutation(len(table["y"])))
    assert memorised(examples(tmp_path, table)) < 0.67


def test_measurements_are_not_taken_for_identifiers(tmp_path):
    rng = np.random.RandomState(0)
    for n in (25, 300):
        table = {
            "edad": np.sort(rng.randint(18, 80, n)),
            "precio": rng.randint(50, 900, n) * 1000,
            "numero_habitantes": rng.randint(10**7, size=n),
            "N": rng.randint(40, size=n),
            "tienda_id": rng.randint(5, size=n),
            "factura": rng.randint(10**6, size=n),
            "2019": rng.randint(10**6, size=n),
            "heat_index": rng.randint(10**4, size=n),
            "y": rng.randn(n).round(4),
        }
        assert examples(tmp_path, table).table.names == list(table)
    line = {"x": np.arange(50), "y": np.arange(50) * 2.5}
    assert examples(tmp_path, line).table.names == ["x", "y"]


def test_keep_and_drop(tmp_path):
    table = {
        "Id": np.arange(40),
        "a, b": np.arange(40) % 7,
        "c": np.arange(40) % 3,
        "y": np.arange(40) % 2,
    }
    table = {f'"{name}"': values for name, values in table.items()}
    found = examples(tmp_path, table)
    assert found.table.names == ["a, b", "c", "y"]
    assert "'Id' is not used" in found.table.notes[0]
    assert examples(tmp_path, table, keep=["id,C"]).table.names == ["Id", "c", "y"]
    assert examples(tmp_path, table, drop=["a, b"]).table.names == ["c", "y"]


def test_the_visits_of_one_patient_stay_together(tmp_path):
    rng, patient = np.random.RandomState(0), np.arange(300) % 60
    found = examples(tmp_path, {"patient_id": patient, "a": rng.randn(300), "y": patient % 2})
    assert not set(patient[found.train]) & set(patient[found.held])


def test_a_few_categories_are_all_trained_on(tmp_path):
    a, b = np.random.RandomState(0).randint(2, size=(2, 200))
    found = examples(tmp_path, {"a": a, "b": b, "y": a ^ b})
    assert len(set(zip(a[found.train], b[found.train], strict=True))) == 4


@pytest.mark.parametrize("order", ["rising", "falling", "by shop", "shuffled"])
@pytest.mark.parametrize("options", [{}, {"drop": ["fecha"]}])
def test_dated_rows_are_validated_on_the_latest(tmp_path, order, options):
    rng, day = np.random.RandomState(0), np.arange(200) // 2
    rows = {
        "rising": np.arange(200),
        "falling": np.arange(200)[::-1],
        "by shop": np.argsort(np.arange(200) % 2, kind="stable"),
    }
    day = day[rows.get(order, rng.permutation(200))]
    table = {
        "fecha": np.datetime64("2024-01-01") + day,
        "a": rng.randn(200),
        "y": rng.randn(100).cumsum()[day],
    }
    found = examples(tmp_path, table, **options)
    assert (day[found.train].max(), day[found.held].min(), len(found.held)) == (74, 75, 50)
    cut = found.border(31)
    assert day[found.train[:cut]].min() > day[found.train[cut:]].max()
    assert day[examples(tmp_path, table, by_time=False).held].min() < 30


def test_years_are_time_and_birthdays_are_not(tmp_path):
    rng, n = np.random.RandomState(0), 80
    table = {"a": rng.randn(n), "y": rng.randn(n)}
    assert min(examples(tmp_path, {"Año": 1940 + np.arange(n), **table}).held) == 60
    born = np.datetime64("1990-01-01") + 7 * np.arange(n)
    assert min(examples(tmp_path, {"fecha_nacimiento": born, **table}).held) < 30


@pytest.mark.parametrize("seed", range(5))
def test_a_rare_class_is_on_both_sides(tmp_path, seed):
    y = np.arange(200) < 4
    found = examples(tmp_path, {"a": np.random.RandomState(0).randn(200), "y": y}, seed)
    assert (y[found.train].sum(), y[found.held].sum()) == (3, 1)


@pytest.mark.parametrize("seed", range(30))
def test_a_split_is_a_partition_that_cuts_no_group(seed):
    rng = np.random.RandomState(seed)
    n, share = rng.randint(20, 200), rng.uniform(0.05, 0.9)
    one, other = (leaks.copies([rng.randint(k * n, size=n)]) for k in (1, 5))
    groups = leaks.merged(one, other)
    train, held = leaks.split(groups, share, seed, rng.randint(2, size=n) if seed % 2 else None)
    assert sorted([*train, *held]) == list(range(n)) and len(train) and len(held)
    assert not any(set(by[train]) & set(by[held]) for by in (one, other))
    for ours, plain in zip(
        leaks.split(np.arange(n), share, seed), data.split_rows(n, share, seed), strict=True
    ):
        np.testing.assert_array_equal(ours, plain)


def test_a_picture_resized_or_saved_again_is_a_copy(tmp_path):
    rng, paths = np.random.RandomState(0), []
    for i in range(20):
        picture = Image.fromarray(rng.randint(256, size=(6, 6, 3), dtype=np.uint8)).resize(
            (120, 90)
        )
        for name, copy in {
            "a.png": picture,
            "b.jpg": picture,
            "c.jpg": picture.resize((80, 60)),
        }.items():
            copy.save(path := tmp_path / f"{i}{name}")
            paths.append(path)
    groups = leaks.look_alikes(np.array([data.load_image(path, 16) for path in paths]))
    assert groups.tolist() == np.repeat(np.arange(20), 3).tolist()


@pytest.mark.parametrize("dtype", [np.int32, np.float32, np.int64, np.float64])
def test_copies_are_found_in_columns_of_any_width(dtype):
    """A browser's whole numbers have 32 bits."""
    from compmath.leaks import copies

    assert copies([np.array([5, 7, 5, 9], dtype)]).tolist() == [0, 1, 0, 2]
