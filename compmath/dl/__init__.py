"""A small deep-learning library on NumPy, with PyTorch's names. See docs/library.md.

`from compmath import dl as torch` runs a CPU tutorial. Each name is imported on first use, so a
lab pays only for what it touches.
"""

import math
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from compmath.dl.defaults import (
    default_generator,
    get_default_dtype,
    manual_seed,
    reproducible,
    set_default_dtype,
)
from compmath.dl.methods import Size
from compmath.dl.recording import (
    enable_grad,
    inference_mode,
    is_grad_enabled,
    no_grad,
    set_grad_enabled,
)
from compmath.dl.tensor import Tensor

# That import left the module `tensor` under the name of PyTorch's function.
del globals()["tensor"]

if TYPE_CHECKING:
    from compmath.dl import autograd, formulas, models, nn, ops, optim
    from compmath.dl.gradient_check import gradcheck, numerical_gradient
    from compmath.dl.serialization import load, save
    from compmath.dl.training import Batches, Diverged, evaluating, train

_MODULES = (
    "autograd distributions formulas linalg models nn ops optim random sampling tokenizer utils"
)
_CONTENTS = {
    "creation": "tensor as_tensor from_numpy is_tensor zeros ones empty full eye arange linspace "
    "logspace zeros_like ones_like empty_like full_like",
    "random": "Generator rand randn randint randperm rand_like randn_like randint_like normal "
    "bernoulli multinomial",
    "devices": "device cuda backends accelerator set_num_threads",
    "gradient_check": "gradcheck numerical_gradient",
    "linalg": "inverse",
    "printing": "set_printoptions",
    "serialization": "load save",
    "training": "Batches Diverged evaluating train",
}
_HOME = {name: home for home, names in _CONTENTS.items() for name in names.split()}
_TYPED = {"Float": "float32", "Double": "float64", "Long": "int64", "Int": "int32", "Bool": "bool"}
_DTYPES = {
    "half": "float16", "float": "float32", "double": "float64", "short": "int16", "int": "int32",
    "long": "int64", "int8": "int8", "uint8": "uint8", "bool": "bool",
}  # fmt: skip
_VALUES = {
    **{name: np.dtype(dtype) for short, dtype in _DTYPES.items() for name in (short, dtype)},
    **{name: getattr(math, name) for name in ("pi", "e", "inf", "nan")},
    "Size": Size,
    "dtype": np.dtype,
    "finfo": np.finfo,
    "iinfo": np.iinfo,
    "newaxis": None,
}


def _find(name: str) -> Any:
    if name in _MODULES.split():
        return import_module(f"{__name__}.{name}")
    if name in _HOME:
        return getattr(import_module(f"{__name__}.{_HOME[name]}"), name)
    if name in _VALUES:
        return _VALUES[name]
    if name == "__version__":
        return import_module("compmath").__version__
    if name.startswith("_"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name.endswith("Tensor") and name[:-6] in _TYPED:
        return import_module(f"{__name__}.creation").Typed(_TYPED[name[:-6]])
    names = import_module(f"{__name__}.names")
    if name in names.functions():
        return names.spelled(names.functions()[name])
    raise names.unknown(__name__, name, __dir__())


def __getattr__(name: str) -> Any:
    globals()[name] = _find(name)
    return globals()[name]


def __dir__() -> list[str]:
    functions = import_module(f"{__name__}.names").functions()
    typed = (f"{kind}Tensor" for kind in _TYPED)
    return sorted({*globals(), *_MODULES.split(), *_HOME, *_VALUES, *typed, *functions})
