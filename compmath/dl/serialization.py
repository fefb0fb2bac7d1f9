"""Weights on disk, as safetensors: PyTorch reads the same files, and nothing is unpickled.

Version 1 is a flat set of named arrays. Version 2, written only when it is needed, adds the JSON
`compmath_layout` to the metadata: the dicts, lists and plain values that the arrays sit in.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from compmath import dl
from compmath.dl.devices import check_device
from compmath.dl.numpy_bridge import Array
from compmath.dl.tensor import RealTensor, sharing
from compmath.errors import InputError
from compmath.files import replacing
from compmath.language import Text

_VERSION_KEY, _LAYOUT_KEY = "compmath_weights_version", "compmath_layout"
_saved: set[Path] = set()  # by this process


def save(state_dict: Any, path: str | Path, *, overwrite: bool = False) -> None:
    """Write, atomically, a `state_dict()`, a tensor, or dicts and lists of them and numbers."""
    from safetensors import SafetensorError
    from safetensors.numpy import save_file

    path = Path(path)
    again = path.suffix in (".pt", ".pth") and path.resolve() in _saved  # a loop keeps its best
    if path.exists() and not (overwrite or again):
        raise InputError(
            Text(
                f"{path} ya existe. Elige otro nombre, o pasa overwrite=True.",
                f"{path} already exists. Choose another name, or pass overwrite=True.",
            )
        )
    if isinstance(state_dict, Mapping) and all(
        isinstance(name, str) and _kind(value) in ("array", "tensor")
        for name, value in state_dict.items()
    ):
        arrays = {name: np.asarray(value, order="C") for name, value in state_dict.items()}
        metadata = {"format": "pt", _VERSION_KEY: "1"}
    else:
        arrays = {}
        layout = json.dumps(_layout(state_dict, arrays))
        metadata = {"format": "pt", _VERSION_KEY: "2", _LAYOUT_KEY: layout}
    with replacing(path) as scratch:
        try:
            save_file(arrays, scratch, metadata=metadata)
        except SafetensorError as error:
            raise InputError(
                Text(f"No se puede escribir {path}: {error}", f"Cannot write {path}: {error}")
            ) from error
    _saved.add(path.resolve())


def load(path: str | Path, map_location: Any = None, *, weights_only: bool = True) -> Any:
    """Read what `save` wrote, or the named arrays of any safetensors file."""
    check_device(map_location)
    arrays, layout = read(path)
    if layout is None:
        return {name: array.view(Array) for name, array in arrays.items()}
    try:
        return _rebuilt(json.loads(layout), arrays)
    except (LookupError, AttributeError, TypeError, ValueError, RecursionError) as error:
        raise InputError(
            Text(
                f"No se puede leer {path}: su {_LAYOUT_KEY} está dañado.",
                f"Cannot read {path}: its {_LAYOUT_KEY} is damaged.",
            )
        ) from error


def _kind(value: Any) -> str | None:
    if isinstance(value, RealTensor):
        kind = "parameter" if isinstance(value, dl.nn.Parameter) else "tensor"
        return kind + " with gradient" * value.requires_grad
    return "array" if hasattr(value, "shape") and not isinstance(value, str) else None


def _layout(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """`value` as JSON, with its arrays moved into `arrays`. A container is [kind, content]."""
    if kind := _kind(value):
        array = value.array if isinstance(value, RealTensor) else value
        name = next((name for name, seen in arrays.items() if seen is array), str(len(arrays)))
        arrays[name] = np.asarray(array, order="C")
        return [kind, name]
    if isinstance(value, Mapping):
        return ["dict", [[_layout(k, arrays), _layout(v, arrays)] for k, v in value.items()]]
    if isinstance(value, list | tuple):
        return ["list" if isinstance(value, list) else "tuple", [_layout(v, arrays) for v in value]]
    if value is None or isinstance(value, int | float | str):
        return value
    raise InputError(f"A {type(value).__name__} cannot be saved. Save its state_dict() instead.")


def _rebuilt(layout: Any, arrays: dict[str, np.ndarray]) -> Any:
    if not isinstance(layout, list):
        return layout
    kind, content = layout
    if kind == "array":
        return arrays[content].view(Array)
    if kind.startswith(("tensor", "parameter")):
        tensor = sharing(arrays[content])
        tensor = tensor if kind.startswith("tensor") else dl.nn.Parameter(tensor, False)
        return tensor.requires_grad_(kind.endswith("gradient"))
    if kind == "dict":
        return {_hashable(_rebuilt(k, arrays)): _rebuilt(v, arrays) for k, v in content}
    return {"list": list, "tuple": tuple}[kind](_rebuilt(item, arrays) for item in content)


def _hashable(key: Any) -> Any:
    """A key that was one of NumPy's numbers has come back as an array."""
    if isinstance(key, tuple):
        return tuple(map(_hashable, key))
    return key.item() if isinstance(key, Array) else key


def read(path: str | Path) -> tuple[dict[str, np.ndarray], str | None]:
    """The arrays of a safetensors file, and its layout if it has one."""
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, framework="np", backend="pread") as file:
            metadata, names = file.metadata() or {}, file.keys()
            if (version := metadata.get(_VERSION_KEY, "1")) != "1" and (
                version != "2" or _LAYOUT_KEY not in metadata
            ):
                raise InputError(
                    Text(
                        f"{path} tiene pesos de la versión {version}. Actualiza compmath.",
                        f"{path} has weights of version {version}. Upgrade compmath.",
                    )
                )
            short = {name for name in names if file.get_slice(name).get_dtype() == "BF16"}
            widened = _widened(Path(path), short) if short else {}
            arrays = {n: widened[n] if n in short else file.get_tensor(n) for n in names}
            return arrays, metadata.get(_LAYOUT_KEY)
    except (OSError, SafetensorError) as error:
        raise InputError(
            Text(
                f"No se puede leer {path} como archivo safetensors: {error}",
                f"Cannot read {path} as a safetensors file: {error}",
            )
        ) from error


def _widened(path: Path, names: set[str]) -> dict[str, np.ndarray]:
    """NumPy has no bfloat16. It is the first half of a float32, so it loads as one."""
    arrays = {}
    with path.open("rb") as file:  # one array at a time; `safe_open` has checked the offsets
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        data = file.tell()
        for name in sorted(names):
            start, stop = header[name]["data_offsets"]
            file.seek(data + start)
            bits = np.left_shift(np.frombuffer(file.read(stop - start), "<u2"), 16, dtype=np.uint32)
            arrays[name] = bits.view(np.float32).reshape(header[name]["shape"])
    return arrays
