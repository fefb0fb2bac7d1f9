"""What can be said of wrong results that match none of an exercise's named mistakes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from compmath.language import Text
from compmath.practice.compare import Pair, Tolerance, pairs, part_name
from compmath.practice.outcomes import Outcome

ALSO_OVERFLOWS = Text(
    "Además, en algún caso obtienes inf o NaN.", "Also, on some case you get inf or NaN."
)


class Diagnosis(NamedTuple):
    id: str
    message: Text


def overflowed(expected: Any, outcome: Outcome) -> bool:
    """Whether the result has inf or NaN in a part where the expected one has none."""
    return any(
        pair.numeric and np.isfinite(pair.expected).all() and not np.isfinite(pair.actual).all()
        for pair in pairs(expected, outcome.value)
    )


def general_pattern(
    results: Sequence[tuple[Any, Any]], tolerance: Tolerance, names: Sequence[Text] = ()
) -> Diagnosis | None:
    """A pattern that accounts for all the (expected, actual) `results`, if there is one."""
    if all(actual is None for _, actual in results):
        return Diagnosis(
            "no-return",
            Text(
                "Tu función devuelve None: ¿falta el return?",
                "Your function returns None: is the return missing?",
            ),
        )
    every = [pair for expected, actual in results for pair in pairs(expected, actual)]
    wrong = [pair for pair in every if not tolerance.holds(pair)]
    # A pattern must also hold where the same part of the result came out right.
    paths = {pair.path for pair in wrong}
    parts = [pair for pair in every if pair.path in paths]
    if not all(pair.numeric for pair in parts):
        return None
    where = [part_name(path, names) for path in sorted(paths) if len(parts) < len(every)]
    es = f"Tu resultado {', '.join(name.es for name in where)}".strip()
    en = f"Your result {', '.join(name.en for name in where)}".strip()
    if all(tolerance.holds(pair._replace(actual=pair.actual.T)) for pair in parts):
        return Diagnosis("transposed", Text(f"{es} está traspuesto.", f"{en} is transposed."))
    if not any(pair.aligned for pair in wrong):
        wanted, given = wrong[0].expected.shape, wrong[0].actual.shape
        es, en = Text("Tu resultado {}", "Your result {}").format(part_name(wrong[0].path, names))
        es, en = es.strip(), en.strip()
        return Diagnosis(
            "wrong-shape",
            Text(
                f"{es} tiene forma {given} donde se espera {wanted}.",
                f"{en} has shape {given} where {wanted} is expected.",
            ),
        )
    if not all(pair.aligned for pair in parts):
        return None
    with np.errstate(all="ignore"):
        return _in_the_values(parts, tolerance, es, en)


def _in_the_values(parts: list[Pair], tolerance: Tolerance, es: str, en: str) -> Diagnosis | None:
    right = np.concatenate([tolerance.close(p.expected, p.actual).ravel() for p in parts])
    expected = np.concatenate([pair.expected.ravel() for pair in parts]).astype(float)
    actual = np.concatenate([pair.actual.ravel() for pair in parts]).astype(float)
    if not np.isfinite(actual[~right]).any():
        return Diagnosis(
            "overflow",
            Text(
                f"{es} tiene inf o NaN: busca un desbordamiento, un 0/0 o un log(0).",
                f"{en} has inf or NaN: look for an overflow, a 0/0 or a log(0).",
            ),
        )
    if any(pair.expected.dtype.kind != "f" for pair in parts):
        tolerance = Tolerance(1e-12, 1e-12)  # a count that is nearly right follows no rule
    telling = np.isfinite(expected) & (np.abs(expected) > 100 * tolerance.atol)
    if len(np.unique(expected[telling])) < 3:  # too few values to tell a rule from chance
        return None
    factor = float(np.median(actual[telling] / expected[telling]))
    offset = float(np.median(actual[telling] - expected[telling]))
    if tolerance.close(expected, -actual).all():
        return Diagnosis(
            "sign-flipped", Text(f"{es} tiene el signo cambiado.", f"{en} has its sign flipped.")
        )
    if factor and tolerance.close(expected, actual / factor).all():
        return Diagnosis(
            "constant-factor",
            Text(
                f"{es} es siempre el esperado multiplicado por {factor:.5g}.",
                f"{en} is always the expected one times {factor:.5g}.",
            ),
        )
    if offset and tolerance.close(expected, actual - offset).all():
        return Diagnosis(
            "constant-offset",
            Text(
                f"{es} se aparta siempre del esperado en {offset:+.5g}.",
                f"{en} is always {offset:+.5g} away from the expected one.",
            ),
        )
    return None
