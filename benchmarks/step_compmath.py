"""The benchmark's networks in `compmath.dl`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.step_cases import Case, stepper
from compmath import dl
from compmath.dl.models import GPT


def first_weights(case: Case) -> dict[str, Any]:
    dl.manual_seed(0)
    weights = case.build(dl.nn, GPT).state_dict()
    return {key: np.array(value, case.dtype) for key, value in weights.items()}


def trainer(case: Case, start: dict[str, Any], lr: float) -> Callable[[], float]:
    return stepper(dl, case.build(dl.nn, GPT), case, start, lr)
