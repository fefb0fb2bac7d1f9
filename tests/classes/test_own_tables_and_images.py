"""Classes 340, 346 and 347 on a learner's own files."""

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import compmath
from compmath.cli.app import app
from compmath.errors import InputError

QUICK = {"arboles": 10, "pasos": 20}

pytestmark = pytest.mark.usefixtures("english")


@pytest.fixture
def table(tmp_path):
    rows = [
        f"{i % 40},5;{'' if i == 3 else i % 7};{'sí' if i % 40 > 17 else 'no'}" for i in range(120)
    ]
    path = tmp_path / "clientes.csv"
    path.write_bytes("\r\n".join(["Clientes;;", ";;", "edad;años;compra", *rows]).encode("cp1252"))
    return path


@pytest.fixture
def folder(tmp_path):
    for name, turn in {"horizontal": np.asarray, "vertical": np.transpose}.items():
        (tmp_path / name).mkdir()
        for i, (mode, suffix) in enumerate([("L", "JPG"), ("RGBA", "png"), ("RGB", "bmp")] * 2):
            page = np.full((32 + i, 32 + i), 255, np.uint8)
            page[12:20] = 0
            Image.fromarray(turn(page)).convert(mode).save(tmp_path / name / f"{i}.{suffix}")
    (tmp_path / "vertical" / "notas.txt").write_text("sin imagen")
    return tmp_path


def test_a_spanish_spreadsheet_is_learned_and_its_notes_shown(table):
    out = compmath.run(347, datos=table, objetivo="COMPRA", filas=[90], **QUICK)
    assert (out.objetivo, out.medida, list(out.importancia)) == (
        "compra",
        "tasa de fallos",
        ["edad"],
    )
    assert out.error_boosting < 0.1 < out.error_base
    assert all(word in str(out.avisos) for word in ("Clientes", "median", "6 of the 120 rows"))


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({}, "objetivo=NAME.*'compra'"),
        ({"objetivo": "compras"}, "Did you mean 'compra'"),
        ({"objetivo": "compra", "filas": [100]}, "at most 96"),
        ({"objetivo": "compra", "tarea": "regresion"}, "is not a number"),
    ],
)
def test_a_table_that_cannot_be_used_says_why(table, params, message):
    with pytest.raises(InputError, match=message):
        compmath.run(347, datos=table, **params)


def test_a_folder_is_learned_and_new_images_classified(folder):
    out = compmath.run(346, datos=folder, nuevas=folder / "vertical", pasos_ajuste=0)
    assert out.confusion == [[2, 0], [0, 2]]
    assert [row.clase for row in out.predicciones] == ["vertical"] * 6
    assert "notas.txt" in str(out.avisos)


def test_a_folders_name_is_never_translated(folder):
    (folder / "horizontal").rename(folder / "cabeza")
    (folder / "vertical").rename(folder / "resto de fotos")
    screen = CliRunner().invoke(app, ["run", "346", "--set", f"datos={folder}", "--lang", "en"])
    assert "[cabeza, resto de fotos]" in screen.output
    assert "remainder de" not in screen.output


def test_the_built_in_classes_are_translated_on_screen():
    quick = ["--set", "pasos_cabeza=1", "--set", "pasos_ajuste=0"]
    screen = CliRunner().invoke(app, ["run", "346", *quick, "--lang", "en"])
    assert "[remainder 0, remainder 1, remainder 2]" in screen.output
    assert "resto" not in screen.output


def test_a_damaged_image_is_named(folder):
    (folder / "vertical" / "rota.jpg").write_bytes(b"\xff\xd8\xff")
    with pytest.raises(InputError, match=r"rota\.jpg"):
        compmath.run(346, datos=folder)


def test_a_published_model_is_not_fetched_without_images():
    with pytest.raises(InputError, match="datos=FOLDER"):
        compmath.run(346, modelo="microsoft/resnet-50")


def written(path, header, rows):
    path.write_text("\n".join([*header, *(",".join(map(str, row)) for row in rows)]), "utf-8")
    return path


def test_sorted_numbered_and_repeated_noise_is_not_learned(tmp_path):
    x = np.random.RandomState(0).randn(300, 4).round(4)
    rows = [[5 * i + k, *x[i], "pq"[i >= 150]] for i in range(300) for k in range(5)]
    path = written(tmp_path / "t.csv", ["Id,a,b,c,d,y"], rows)
    out = compmath.run(
        347, datos=path, objetivo="y", filas=[1200], profundidad=8, arboles=10, pasos=100
    )
    assert min(out.error_boosting, out.error_red) > 0.33
    assert "'Id' is not used" in out.avisos and "--set usar=" in out.avisos


def test_a_rare_class_has_its_own_figures(tmp_path):
    rows = [[i * 37 % 401 / 4, ["no", "sí"][i * 37 % 401 < 20]] for i in range(400)]
    out = compmath.run(347, datos=written(tmp_path / "t.csv", ["x,y"], rows), objetivo="y", **QUICK)
    assert [(row.clase, row.filas) for row in out.por_clase] == [("no", 76), ("sí", 4)]
    assert (out.por_clase[1].sensibilidad_boosting, out.por_clase[1].sensibilidad_red) == (1, 0)


def test_each_refusal_names_the_parameter_that_settles_it(tmp_path):
    rows = [
        [["1.200", "850"][i % 2], f"0{i % 9 + 1}/0{i % 5 + 1}/2024", "ab"[i % 2]] for i in range(60)
    ]
    params = {"datos": written(tmp_path / "t.csv", [], rows), "objetivo": "y", **QUICK}
    for name, value, hint in [
        ("columnas", ["p", "d", "y"], '"NAME'),
        ("decimal", "coma", "coma"),
        ("orden_fecha", "mes", "mes"),
    ]:
        with pytest.raises(InputError, match=f"--set {name}={hint}"):
            compmath.run(347, **params)
        params[name] = value
    assert compmath.run(347, **params).error_boosting == 0


def test_copies_of_an_image_are_not_tested_on(tmp_path):
    rng = np.random.RandomState(0)
    for i in range(60):
        (folder := tmp_path / "ab"[i % 2]).mkdir(exist_ok=True)
        image = Image.fromarray(rng.randint(256, size=(8, 8), dtype=np.uint8))
        for suffix in ("png", "bmp", "gif", "tif"):
            image.save(folder / f"{i}.{suffix}")
    out = compmath.run(346, datos=tmp_path, pasos_cabeza=1, pasos_ajuste=0)
    assert out.acierto_vecino < 0.8


def test_pairs_with_credits_and_a_few_long_ones(tmp_path):
    pairs = [(f"n{i}", f"m{i}" * (1 if i % 20 else 50)) for i in range(60)]
    lines = [f"{a}\t{b}\tCC-BY 2.0 #{a}" for a, b in pairs]
    out = compmath.run(340, pares=written(tmp_path / "spa.txt", lines, []), pasos=2)
    assert out.prueba.pares_de_entrenamiento + out.prueba.pares_de_prueba == 57
    assert "3 pair(s)" in out.avisos and "3 columns" in out.avisos
