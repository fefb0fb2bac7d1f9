"""Preparing pictures the way a published image model saw them in training."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from compmath.dl.models.hub import damaged, locate, read_json, require
from compmath.dl.tensor import ShapeError
from compmath.errors import InputError
from compmath.language import Text

if TYPE_CHECKING:
    from PIL.Image import Image

FILENAME = "preprocessor_config.json"

# What transformers takes for a setting that the file leaves out, by the kind of processor.
_VIT = {"size": 224, "resample": 2, "image_mean": 0.5, "image_std": 0.5}
_RESNET = {"size": 384, "resample": 3, "image_mean": 0.5, "image_std": 0.5, "crop_pct": 0.875}
_BIT = {
    "size": 224,
    "resample": 3,
    "do_center_crop": True,
    "crop_size": 224,
    "image_mean": (0.48145466, 0.4578275, 0.40821073),
    "image_std": (0.26862954, 0.26130258, 0.27577711),
}


@dataclass(frozen=True)
class ImageProcessor:
    """Resize, crop the centre and standardise. The defaults are ImageNet's."""

    size: int = 224
    crop_pct: float = 0.875
    mean: tuple[float, ...] = (0.485, 0.456, 0.406)
    std: tuple[float, ...] = (0.229, 0.224, 0.225)
    resample: int = 3  # Pillow's bicubic filter
    short_side: int | None = None  # what the short side is scaled to, in place of size / crop_pct
    squeeze: bool = False  # the whole picture is resized to the square, as for a ViT

    def __call__(self, images: Iterable[Image]) -> np.ndarray:
        """Pillow images of any sizes → float32 (N, 3, size, size)."""
        return self.normalize(np.array([self.crop(image) for image in images], np.uint8))

    def crop(self, image: Image) -> np.ndarray:
        """Scale the short side to size / crop_pct and keep the centre: uint8 (3, size, size)."""
        image, size = image.convert("RGB"), self.size
        if self.squeeze:
            return np.asarray(image.resize((size, size), self.resample)).transpose(2, 0, 1)
        if max(image.size) > 16 * min(image.size):  # enlarging all of a thin strip costs gigabytes
            image = _centre(image, *(min(side, 2 * min(image.size)) for side in image.size))
        short = self.short_side or int(size / self.crop_pct)
        width, height = (int(short * side / min(image.size)) for side in image.size)
        if size >= 384 and not self.short_side:  # transformers then squeezes the whole picture in
            width = height = size
        resized = image.resize((width, height), self.resample)
        return np.asarray(_centre(resized, size, size)).transpose(2, 0, 1)

    def normalize(self, pixels: np.ndarray) -> np.ndarray:
        """(pixels / 255 − mean) / std per channel, from uint8 (N, 3, H, W) to float32."""
        if pixels.dtype != np.uint8 or pixels.ndim != 4 or pixels.shape[1] != 3:
            raise ShapeError(f"Pixels are uint8 (N, 3, H, W), not {pixels.dtype} {pixels.shape}.")
        mean, std = np.array([self.mean, self.std], np.float32)[..., None, None]
        return (pixels / np.float32(255) - mean) / std


def _centre(image: Image, width: int, height: int) -> Image:
    left, top = (image.width - width) // 2, (image.height - height) // 2
    return image.crop((left, top, left + width, top + height))


def load_image_processor(name_or_folder: str | Path) -> ImageProcessor:
    """The preparation that a ResNet or a ViT was published with, as transformers reads it."""
    given = read_json(name_or_folder, FILENAME)
    kind = given.get("image_processor_type") or given.get("feature_extractor_type")
    with suppress(InputError):  # the oldest files do not say, and go by their model
        kind = kind or read_json(name_or_folder, "config.json").get("model_type")
    kind = str(kind or "resnet").lower()
    is_resnet = kind.startswith(("resnet", "convnext", "regnet"))
    defaults = _VIT if kind.startswith("vit") else _RESNET if is_resnet else _BIT
    settings = defaults | {key: value for key, value in given.items() if value is not None}
    require(settings, do_resize=True)
    try:
        mean, std = _statistics(settings)
        plain = ImageProcessor(mean=mean, std=std, resample=int(settings["resample"]))
        size, crops = settings["size"], bool(settings.get("do_center_crop"))
        if defaults is _VIT or (isinstance(size, dict) and size.get("height")):
            require({"do_center_crop": crops}, do_center_crop=False)
            return replace(plain, size=_side(size, "height", "width"), squeeze=True)
        short = _side(size, "shortest_edge")
        crop = _side(settings["crop_size"], "height", "width") if crops else short
        if defaults is _RESNET:  # which crops to `size` itself
            require({"crop_size": crop}, crop_size=short)
            return replace(plain, size=short, crop_pct=float(settings["crop_pct"]))
        require({"do_center_crop": crops}, do_center_crop=True)
        return replace(plain, size=crop, short_side=short)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, ArithmeticError) as error:
        raise damaged(locate(name_or_folder, FILENAME), repr(error)) from error


def _statistics(settings: dict[str, Any]) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """The mean and std of each channel. Another factor than 1 / 255 is folded into both."""
    scales, standardises = settings.get("do_rescale", True), settings.get("do_normalize", True)
    factor = 255 * (settings.get("rescale_factor", 1 / 255) if scales else 1)
    given = (settings["image_mean"], settings["image_std"]) if standardises else (0, 1)
    mean, std = (tuple(v / factor for v in np.broadcast_to(x, 3).tolist()) for x in given)
    if not min(std) > 0:
        raise ValueError(f"image_std = {std}")
    return mean, std


def _side(size: Any, *keys: str) -> int:
    """One number, given alone or under each of `keys`."""
    sides = {int(size[key]) for key in keys} if isinstance(size, dict) else {int(size)}
    if len(sides) > 1:
        raise InputError(
            Text(
                f"Este modelo recorta a {size}, y solo se admiten cuadrados.",
                f"This model crops to {size}, and only squares are supported.",
            )
        )
    if not 1 <= (side := sides.pop()) <= 4096:
        raise ValueError(f"size = {size}")
    return side
