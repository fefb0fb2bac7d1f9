"""Annotations that say what an output field means, and so how it is shown and compared."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Annotated, Any, TypeVar

import numpy as np

T = TypeVar("T")

Array = np.ndarray[Any, np.dtype[Any]]


class Role(Enum):
    CHECK = auto()
    TINY = auto()
    PLOTTED = auto()
    SHADED = auto()
    LABEL = auto()
    VERBATIM = auto()
    SINGLE = auto()


@dataclass(frozen=True)
class Below:
    """Marks a rounding residual: `verify` asks only that it stay below `bound`."""

    bound: float


Check = Annotated[bool, Role.CHECK]
"""An identity that holds for every valid input, found by two independent routes."""

Residual = Annotated[float, Below(1e-6)]
"""What is left between two routes. For another bound, use `Annotated[float, Below(bound)]`."""

Tiny = Annotated[float, Role.TINY]
"""A value whose smallness is the point, such as a vanishing gradient: compared relatively."""

Label = Annotated[str, Role.LABEL]
"""A name that the lab chose, such as a row's, or notes from `language.noted`, one to a line.

JSON keeps it; screens show its [values] entry, or the note in their own language."""

Verbatim = Annotated[str, Role.VERBATIM]
"""Text that no edition translates: a sample, a token, a formula, the user's own words."""

Plotted = Annotated[T, Role.PLOTTED]
"""Data that a figure draws: it is in the JSON and the golden, but not printed as numbers."""

Single = Annotated[T, Role.SINGLE]
"""A parameter that is a list of one item, such as a matrix of one row. The item alone will do."""

Shaded = Annotated[list[list[float]], Role.SHADED]
"""A matrix of non-negative weights, such as attention, printed with each cell shaded."""
