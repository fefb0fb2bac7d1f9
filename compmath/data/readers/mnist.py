"""Labelled grey images in MNIST's formats: IDX files, gzipped or not, and NPZ."""

import math
import re
from pathlib import Path

import numpy as np

from compmath.data.splits import Split, split_rows
from compmath.errors import InputError, why
from compmath.language import Text

MAX_ARRAY_BYTES = 1_000_000_000
_IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}

Arrays = dict[tuple[str, str], np.ndarray]
"""Arrays by role: ("train" or "test", "images" or "labels")."""


def read_mnist(path: Path | str, seed: int = 0) -> Split:
    """Images (n, 1, height, width), float32 in [0, 1], and integer labels.

    `path` is an NPZ file, a folder of IDX files, or one of those files. When the data has no
    test part, a fifth of it, drawn with `seed`, is held out.
    """
    path = Path(path)
    if not path.exists():
        raise InputError(
            Text(
                f"No se puede leer {path}: no existe ese archivo o carpeta.",
                f"Cannot read {path}: no such file or folder.",
            )
        )
    arrays = _read_npz(path) if path.suffix.lower() == ".npz" else _read_idx_files(path)
    parts = [_pair(path, arrays, part) for part in ("train", "test") if (part, "images") in arrays]
    if not parts:
        raise InputError(
            Text(
                f"{path} no tiene imágenes. Se esperaban archivos IDX, como "
                "train-images-idx3-ubyte y train-labels-idx1-ubyte, o un archivo NPZ con x_train "
                "e y_train.",
                f"{path} has no images. Expected IDX files such as train-images-idx3-ubyte and "
                "train-labels-idx1-ubyte, or an NPZ file with x_train and y_train.",
            )
        )
    brightest = max(float(images.max()) for images, _ in parts)
    scale = np.float32(1 if brightest <= 1 else 16 if brightest <= 16 else 255)
    (x, y), *test = [(np.divide(images, scale, dtype=np.float32), y) for images, y in parts]
    if not test:
        train, held = split_rows(len(x), seed=seed)
        return Split(x[train], y[train], x[held], y[held])
    if x.shape[1:] != test[0][0].shape[1:]:
        raise InputError(
            Text(
                f"En {path}, las imágenes de entrenamiento son de {x.shape[2:]} y las de prueba, "
                f"de {test[0][0].shape[2:]}. Dales un solo tamaño.",
                f"In {path}, training images are {x.shape[2:]} but test images are "
                f"{test[0][0].shape[2:]}. Give them one size.",
            )
        )
    return Split(x, y, *test[0])


def read_idx(path: Path | str) -> np.ndarray:
    """The array in one IDX file."""
    import gzip
    import zlib

    path = Path(path)
    try:
        with path.open("rb") as raw:
            file = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
            magic = file.read(4)
            if len(magic) < 4 or magic[:2] != b"\0\0" or magic[2] not in _IDX_TYPES:
                raise InputError(
                    Text(
                        f"{path} no es un archivo IDX. Da archivos en el formato de MNIST, o un "
                        "NPZ.",
                        f"{path} is not an IDX file. Give MNIST-format files or an NPZ.",
                    )
                )
            dtype = np.dtype(_IDX_TYPES[magic[2]])
            shape = tuple(int.from_bytes(file.read(4)) for _ in range(magic[3]))
            size = math.prod(shape) * dtype.itemsize
            _check_size(path, size)
            body = file.read(size + 1)
    except (OSError, EOFError, zlib.error) as error:
        damaged = Text("está dañado. Vuelve a descargarlo", "it is damaged. Download it again")
        cause = why(error) if getattr(error, "strerror", None) else damaged
        raise InputError(
            Text(f"No se puede leer {path}: {cause}.", f"Cannot read {path}: {cause}.")
        ) from error
    if len(body) != size or not size:
        raise InputError(
            Text(
                f"{path} no contiene los {shape} valores que declara. Vuelve a descargarlo.",
                f"{path} does not hold the {shape} values it declares. Download it again.",
            )
        )
    return np.frombuffer(body, dtype).reshape(shape).astype(dtype.newbyteorder("="))


def is_mnist(path: Path | str) -> bool:
    """Whether `path` is for `read_mnist` rather than a folder of pictures."""
    path = Path(path)
    return not path.is_dir() or bool(_idx_files(path))


def _check_size(path: Path, size: int) -> None:
    if size > MAX_ARRAY_BYTES:
        raise InputError(
            Text(
                f"{path} supera al descomprimirse el límite de {MAX_ARRAY_BYTES / 1000000.0:g} MB.",
                f"{path} unpacks to more than the limit of {MAX_ARRAY_BYTES / 1000000.0:g} MB.",
            )
        )


def _role(name: str) -> tuple[str, str] | None:
    tokens = set(re.findall(r"t10k|[a-z]+", name.lower()))
    if tokens & {"val", "valid", "validation"}:
        return None
    part = "test" if tokens & {"test", "t10k"} else "train"
    if tokens & {"y", "labels", "label", "target", "targets", "etiquetas"}:
        return part, "labels"
    return (part, "images") if tokens & {"x", "images", "image", "data", "imagenes"} else None


def _idx_files(folder: Path) -> list[Path]:
    # Some archives unpack each file into a folder of the same name.
    found = [*folder.glob("[!.]*"), *folder.glob("*ubyte/[!.]*"), *folder.glob("raw/[!.]*")]
    pattern = r"(ubyte|idx\d?)(\.gz)?$"
    return sorted(p for p in found if re.search(pattern, p.name.lower()) and p.is_file())


def _read_idx_files(path: Path) -> Arrays:
    def data_set(file: Path) -> str:
        return re.sub(r"train|test|t10k|images|labels|idx\d?|ubyte|gz|\W|_", "", file.name.lower())

    files = _idx_files(path if path.is_dir() else path.parent)
    if path.is_file():
        read_idx(path)
        files = [path, *(file for file in files if data_set(file) == data_set(path))]
    elif len({data_set(file) for file in files}) > 1:
        raise InputError(
            Text(
                f"{path} contiene varios conjuntos de datos. Indica el archivo de imágenes de uno "
                "de ellos.",
                f"{path} holds several data sets. Name the images file of one of them.",
            )
        )
    arrays: Arrays = {}
    for file in files:
        if (role := _role(file.name)) and role not in arrays:
            arrays[role] = read_idx(file)
    return arrays


def _read_npz(path: Path) -> Arrays:
    import zipfile

    arrays: Arrays = {}
    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
        with np.load(path, allow_pickle=False) as stored:
            unnamed = {"arr_0": "x", "arr_1": "y"} if len(stored.files) == 2 else {}
            for name in stored.files:
                role = _role(unnamed.get(name) or name)
                if role in arrays:
                    raise InputError(
                        Text(
                            f"{path} tiene dos arreglos de '{' '.join(role)}'. Deja uno.",
                            f"{path} has two arrays of {' '.join(role)}. Keep one.",
                        )
                    )
                if role:
                    arrays[role] = np.asarray(stored[name])  # bytes, if not an array
    except InputError:
        raise
    except Exception as error:  # NumPy parses each header as Python, so any error may come
        raise InputError(
            Text(
                f"{path} está dañado o contiene objetos de pickle. Guarda arreglos numéricos con "
                "numpy.savez.",
                f"{path} is damaged or holds pickled objects. Save numeric arrays with "
                "numpy.savez.",
            )
        ) from error
    return arrays


def _pair(path: Path, arrays: Arrays, part: str) -> tuple[np.ndarray, np.ndarray]:
    if (part, "labels") not in arrays:
        raise InputError(
            Text(
                f"{path} tiene las imágenes de '{part}', pero no sus etiquetas. Añádelas junto a "
                "ellas.",
                f"{path} has {part} images but no {part} labels. Add them beside those.",
            )
        )
    x, y = arrays[part, "images"], arrays[part, "labels"]
    if x.ndim == 2 and (side := math.isqrt(x.shape[1])) ** 2 == x.shape[1]:
        x = x.reshape(len(x), side, side)
    elif x.ndim == 4 and 1 in (x.shape[1], x.shape[3]):
        x = x[:, 0] if x.shape[1] == 1 else x[..., 0]
    if x.ndim != 3 or not x.size:
        raise InputError(
            Text(
                f"{path}: las imágenes deben ser grises, (n, alto, ancho), y son {x.shape}.",
                f"{path}: images must be grey, (n, height, width), not {x.shape}.",
            )
        )
    if x.dtype.kind not in "buif" or not 0 <= x.min() <= x.max() <= 255:
        raise InputError(
            Text(
                f"{path}: los píxeles deben ser números de 0 a 255, o de 0 a 1.",
                f"{path}: pixels must be numbers from 0 to 255, or from 0 to 1.",
            )
        )
    if y.dtype.kind not in "buif" or not np.isin(y, np.arange(1000)).all():
        raise InputError(
            Text(
                f"{path}: las etiquetas deben ser números enteros de 0 a 999.",
                f"{path}: labels must be whole numbers from 0 to 999.",
            )
        )
    if y.ndim == 2 and y.shape[1] == 1:
        y = y[:, 0]
    elif y.ndim == 2 and y.size and (y.sum(axis=1) == 1).all():
        y = y.argmax(axis=1)
    if y.shape != (len(x),):
        raise InputError(
            Text(
                f"{path} tiene {len(x)} imágenes de '{part}', pero etiquetas de forma {y.shape}.",
                f"{path} has {len(x)} {part} images but labels of shape {y.shape}.",
            )
        )
    return x[:, None], y.astype(np.int64)
