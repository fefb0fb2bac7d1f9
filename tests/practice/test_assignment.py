"""The assignment file, and the arithmetic that it sets."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compmath.errors import InputError
from compmath.practice.marking.assignment import read_assignment
from compmath.practice.marking.moodle_times import timing_of
from compmath.practice.marking.rules import Late, Scale, Timing
from tests.practice.answers import compmath

LEAST = 'title = "Tarea 1"\n[points]\n313 = 2\n321 = 1.5\n'
CHILE = Scale(Fraction(1), Fraction(7), 1, (Fraction(6, 10), Fraction(4)))


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "t.toml").write_bytes(text.encode(encoding))
    return read_assignment(tmp_path / "t.toml", None)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_the_least_file_as_windows_saves_it(tmp_path, encoding):
    assignment = read(tmp_path, LEAST.replace("Tarea", "Práctica").replace("\n", "\r\n"), encoding)
    assert assignment.title == "Práctica 1"
    assert {c.id: points for c, points in assignment.points.items()} == {"313": 2, "321": 1.5}


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (LEAST.replace("1.5", "1,5"), "line 4.*321 = 1,5\n.*with a point"),
        (LEAST.replace("[points]", "[point]"), "Did you mean 'points'"),
        (LEAST.replace("313", "353"), "no class 353.*--classes"),
        (LEAST.replace("313", "352"), "352 has no exercise"),
        (LEAST.replace("2", "-2", 1), "must be a number"),
        (LEAST + "softmax = 1\n", "321 twice"),
        (LEAST + "scale = 10\n", "Move it to the top"),
        ('title = "T"', r"needs a \[points\]"),
        (LEAST + "[scale]\nmin = 1\nmax = 7\npass = 4\n", "both pass and pass_at"),
        (LEAST + "[scale]\nmin = 7\nmax = 1\n", "min < pass < max"),
        (LEAST + "[credit.321]\nno-max-shif = 0.5\n", "Did you mean 'no-max-shift'"),
        (LEAST + "[credit.321]\nno-max-shift = 50\n", "must be a share"),
        (LEAST + "[credit.325]\nno-scale = 0.5\n", "325 is not one of"),
        (LEAST + '[late]\ndue = "14/03/2027"\n', "must be a date"),
        (LEAST + "[overrides]\nAna = 101\n", "not between 0 and 100"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, text, says):
    with pytest.raises(InputError, match=f"t.toml.*{says}"):
        read(tmp_path, text)


def test_the_seed_is_not_handed_out(tmp_path):
    (tmp_path / "t.toml").write_text(f"seed = 2718\n{LEAST}")
    assert "with your seed" in compmath("assign", tmp_path / "t.toml", "--out", tmp_path).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["t.toml"]


@pytest.mark.parametrize(
    ("percent", "mark"),
    [(0, "1.0"), (30, "2.5"), (59, "4.0"), (60, "4.0"), (80, "5.5"), (100, "7.0")],
)
def test_one_to_seven_with_a_pass_at_sixty_per_cent(percent, mark):
    assert str(CHILE.mark(Fraction(percent, 100))) == mark  # 59 % is 3.95 exactly


@given(st.fractions(0, 1), st.fractions(0, 1), st.sampled_from([CHILE, Scale()]))
def test_more_points_never_give_less_and_only_all_give_the_top(a, b, scale):
    assert scale.low <= scale.mark(min(a, b)) <= scale.mark(max(a, b))
    assert (scale.mark(a) == Decimal(int(scale.high))) == (a == 1)


@pytest.mark.parametrize(
    ("timing", "days"),
    [
        (timing_of("Submitted for grading - 3 mins 31 secs late - Released", "-"), 1),
        (timing_of("Enviado para calificar - 2 días 3 horas después", "-"), 3),
        (timing_of("Enviado para calificar - Calificado", "-"), 0),
        (timing_of("Enviado", "martes, 16 de marzo de 2027, 01:12"), 2),
        (timing_of("Submitted", "Sunday, 14 March 2027, 11:59 PM"), 0),
        (timing_of("Submitted", "Monday, 15 March 2027, 12:01 AM"), 1),
        (timing_of("Submitted - Extension granted until: …", "Monday, 15 March 2027, 1:00 PM"), 0),
        (Timing(at=datetime(2027, 3, 15, tzinfo=UTC) + timedelta(hours=30)), 2),
        (Timing(is_late=True), None),
    ],
)
def test_days_late(timing, days):
    late = Late(Fraction(0), Fraction(1, 10), datetime(2027, 3, 14, 23, 59, tzinfo=UTC))
    assert late.days_late(timing) == days
