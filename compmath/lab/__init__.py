"""What a `lab.py` imports. docs/writing-a-class.md explains how the pieces fit together."""

from typing import TYPE_CHECKING, Any

from compmath.lab.checks import agree, gap
from compmath.lab.models import (
    Matrix,
    Number,
    Output,
    Params,
    Record,
    Seed,
    Vector,
    limit,
    require,
)
from compmath.lab.texts import Texts
from compmath.lab.types import (
    Array,
    Below,
    Check,
    Label,
    Plotted,
    Residual,
    Shaded,
    Single,
    Tiny,
    Verbatim,
)
from compmath.packages import adopt_script

if TYPE_CHECKING:
    from compmath.lab.script import main

__all__ = [
    "Array",
    "Below",
    "Check",
    "Label",
    "Matrix",
    "Number",
    "Output",
    "Params",
    "Plotted",
    "Record",
    "Residual",
    "Seed",
    "Shaded",
    "Single",
    "Texts",
    "Tiny",
    "Vector",
    "Verbatim",
    "agree",
    "gap",
    "limit",
    "main",
    "require",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """A script asks for `main` before its own modules, each time that `%run` runs it."""
        if name != "main":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from compmath.lab.script import main

        adopt_script()
        return main
