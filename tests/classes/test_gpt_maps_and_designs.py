"""Class 336 on saved models: designs other than GPT-2's, and which attention is drawn."""

import numpy as np
import pytest

import compmath
from compmath import dl
from compmath.dl import models
from compmath.dl.tokenizer import BytePairTokenizer
from compmath.errors import InputError
from tests.support import lab

pytestmark = pytest.mark.usefixtures("english")

TEXT = "abcdefghijklmnopqrst"


def saved(folder, **options):
    tokenizer = BytePairTokenizer.train(TEXT, 0)
    with dl.reproducible(0):
        gpt = models.GPT(tokenizer.vocab_size, 24, 12, 3, 2, **options)
    gpt.save_pretrained(folder, tokenizer)
    return {"modelo": str(folder), "texto": TEXT, "nuevos": 1}


def drawn(**given):
    out = compmath.run(336, **given)
    return out, lab(336).figures(lab(336).Inputs(**given), out)


@pytest.mark.parametrize("options", [{}, {"dim_feedforward": 7}, {"dropout": 0.5}])
def test_the_idea_runs_any_size_of_gpt2(tmp_path, options):
    out = compmath.run(336, **saved(tmp_path, **options))
    assert (out.coincide_con_la_biblioteca, out.distinto_de_gpt2) == (True, None)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("positions", "rotary"),
        ("positions", "sinusoidal"),
        ("norm_first", False),
        ("activation", "gelu"),
        ("layer_norm_eps", 0.1),
    ],
)
def test_another_design_is_named_and_run_by_the_library(tmp_path, name, value):
    out = compmath.run(336, **saved(tmp_path, **{name: value}))
    assert (out.coincide_con_la_biblioteca, out.distinto_de_gpt2) == (None, [f"{name}={value}"])
    assert out.siguiente[0].token == out.continuacion or out.continuacion == "\ufffd"
    assert out.el_futuro_no_influye and out.cuenta_de_parametros


@pytest.mark.parametrize(
    ("name", "value"),
    [("rms_norm", True), ("bias", False), ("num_kv_heads", 1), ("activation", "swiglu")],
)
def test_a_part_of_llamas_is_named_and_not_counted(tmp_path, name, value):
    out = compmath.run(336, **saved(tmp_path, **{name: value}))
    assert (out.cuenta_de_parametros, out.distinto_de_gpt2) == (None, [f"{name}={value}"])


def test_maps_say_how_many_tokens_they_leave_out(tmp_path):
    given = saved(tmp_path)
    out, figures = drawn(**given)
    assert out.tokens_fuera_del_mapa == 4
    assert all("first 16 tokens of 20" in figure.title for figure in figures.values())
    out, figures = drawn(**given, mapa=20)
    assert out.tokens_fuera_del_mapa is None
    assert all(figure.rows == figure.columns == list(TEXT) for figure in figures.values())


def test_a_head_can_be_chosen(tmp_path):
    given = saved(tmp_path)
    out, figures = drawn(**given, cabeza=3)
    np.testing.assert_array_equal(np.nan_to_num(figures["attention"].values), out.atencion[2])
    with pytest.raises(InputError, match="cabeza is 4, but the model has 3"):
        compmath.run(336, **given, cabeza=4)


def test_one_token_has_no_loss(tmp_path):
    assert compmath.run(336, **saved(tmp_path) | {"texto": "a"}).perdida_del_texto is None
