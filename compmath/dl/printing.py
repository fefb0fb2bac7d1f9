"""A tensor as text, laid out as PyTorch does."""

import sys
from typing import Any

import numpy as np

from compmath.dl.defaults import get_default_dtype

_USUAL = {"precision": 4, "threshold": 1000, "edgeitems": 3, "linewidth": 80}
_PROFILES = {
    "default": _USUAL,
    "short": _USUAL | {"precision": 2, "edgeitems": 2},
    "full": _USUAL | {"threshold": sys.maxsize},
}
_options: dict[str, Any] = dict(_USUAL)


def set_printoptions(
    precision: int | None = None,
    threshold: float | None = None,
    edgeitems: int | None = None,
    linewidth: int | None = None,
    profile: str | None = None,
    sci_mode: bool | None = None,
) -> None:
    """`profile` is "default", "short" or "full". The numbers that are given win over it."""
    given = zip(_USUAL, (precision, threshold, edgeitems, linewidth), strict=True)
    _options.update({} if profile is None else _PROFILES[profile], sci_mode=sci_mode)
    _options.update((name, value) for name, value in given if value is not None)


def _float_format(array: np.ndarray) -> str:
    """One format for all: whole numbers, decimals, or exponents if their sizes are far apart."""
    sizes = np.abs(array[np.isfinite(array) & (array != 0)], dtype=np.float64)
    scientific = _options.get("sci_mode")
    if scientific is None:
        low, high = (sizes.min(), sizes.max()) if sizes.size else (1, 1)
        scientific = high > 1000 * low or high > 1e8 or low < 1e-4
    if not scientific and np.all(sizes == np.floor(sizes)):
        return "#.0f"
    return f".{_options['precision']}{'e' if scientific else 'f'}"


def describe(tensor: Any) -> str:
    array, edge = tensor.array, _options["edgeitems"]
    shown = array
    if array.size > _options["threshold"]:
        ends = [np.r_[:edge, -edge:0] if n > 2 * edge else np.arange(n) for n in array.shape]
        shown = array[np.ix_(*ends)]
    spec = _float_format(shown) if array.dtype.kind == "f" else ""
    width = max((len(format(value, spec)) for value in shown.ravel().tolist()), default=0)
    parts = [
        np.array2string(
            array,
            max_line_width=int(_options["linewidth"]) + 1,
            separator=", ",
            prefix="tensor(",
            formatter={"all": lambda value: format(value, spec).rjust(width)},
            threshold=_options["threshold"],
            edgeitems=edge,
        )
    ]
    if not array.size and array.ndim > 1:
        parts.append(f"size={array.shape}")
    if array.dtype not in (get_default_dtype(), np.int64, np.bool_):
        parts.append(f"dtype={array.dtype}")
    if tensor.requires_grad:
        parts.append("requires_grad=True" if tensor.is_leaf else f"grad_fn={tensor.grad_fn}")
    return f"tensor({', '.join(parts)})"
