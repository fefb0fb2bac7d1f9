import json
import math
from typing import Any

import numpy as np
import pytest
from pydantic import ValidationError

from compmath.course.running import result_of
from compmath.lab import Check, Label, Output, Params, Record, Verbatim, agree, gap
from compmath.lab.encoding import dumps, rounded
from compmath.lab.execution import Lab, false_checks
from compmath.language import Text, noted, speaking
from tests.support import CLASSES


class Row(Record):
    valor: float
    bien: Check


class Results(Output):
    filas: list[Row]
    nombre: str
    observado: bool


def test_floats_keep_six_decimals_or_six_digits():
    values = [0.47860977, 0.25**20, 0.01234567, 123456.7891234, -0.0]
    assert json.dumps(rounded(values)) == "[0.47861, 9.09495e-13, 0.0123457, 123456.789123, 0.0]"


def test_non_finite_values_round_trip_and_text_stays_text():
    rows = [Row(valor=value, bien=True) for value in (math.inf, -math.inf, math.nan)]
    out = Results(filas=rows, nombre="NaN", observado=False)
    for text in (dumps(rounded(out.model_dump())), out.model_dump_json()):
        assert [row["valor"] for row in json.loads(text)["filas"]] == [
            "Infinity",
            "-Infinity",
            "NaN",
        ]
        back = Results.model_validate_json(text)
        np.testing.assert_equal([row.valor for row in back.filas], [math.inf, -math.inf, math.nan])
        assert back.nombre == "NaN"


@pytest.mark.parametrize("wrong", [{"valor": "1"}, {"bien": 1}, {"otro": 1}])
def test_outputs_are_strict(wrong):
    with pytest.raises(ValidationError):
        Row(**{"valor": np.float64(1), "bien": np.True_} | wrong)


def test_only_checks_count_as_false():
    rows = [Row(valor=0, bien=True), Row(valor=0, bien=False)]
    assert false_checks(Results(filas=rows, nombre="", observado=False)) == ["filas[1].bien"]


def test_a_lab_needs_a_check_and_full_types():
    class NoCheck(Output):
        x: float

    class Untyped(Output):
        x: dict[str, Any]
        bien: Check

    for model, says in ((NoCheck, "at least one Check"), (Untyped, "Untyped.x")):

        def run(p: Params) -> model: ...

        with pytest.raises(TypeError, match=says):
            Lab.of(run)


def test_agreement():
    assert gap([100, 0], [101, 0]) == pytest.approx(1 / 101)
    assert agree(1e-20, 2e-20)
    assert not agree(1e-20, 2e-20, scale=0)
    assert not agree(math.nan, math.nan)
    with pytest.raises(ValueError, match=r"\(3,\) and \(3, 1\)"):
        agree(np.ones(3), np.ones((3, 1)))


def test_only_labels_show_a_note_in_the_editions_language():
    class Noted(Output):
        avisos: Label
        fila: Label
        texto: Verbatim

    note = noted(Text("Falta {1} en {a} y {a}.", "No {1} in {a} or {a}."))
    out = Noted(avisos=f"{note}\n{note}", fila="otra", texto=note)
    with speaking("es"):
        shown = result_of(CLASSES["313"], Params(), out, draw=False).shown()
    assert shown["avisos"].splitlines() == ["Falta {1} en {a} y {a}."] * 2
    assert (shown["fila"], shown["texto"]) == ("otra", note)
