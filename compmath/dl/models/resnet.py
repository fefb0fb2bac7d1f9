"""ResNet (He et al., 2016): convolutional blocks that each learn a correction, y = x + F(x)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from compmath.dl import nn, ops
from compmath.dl.models.base import Model
from compmath.dl.nn import init
from compmath.dl.nn.batches import by_parts, image_bytes
from compmath.dl.tensor import Tensor, TensorLike, as_tensor
from compmath.errors import InputError


def _conv(n_in: int, n_out: int, kernel: int, stride: int = 1) -> nn.Conv2d:
    """Padded to keep the size. It needs no bias: the batch norm after it would cancel one."""
    with init.skipped():
        conv = nn.Conv2d(n_in, n_out, kernel, stride, padding=kernel // 2, bias=False)
    init.kaiming_normal_(conv.weight, mode="fan_out", nonlinearity="relu")
    return conv


def _shortcut(n_in: int, n_out: int, stride: int) -> nn.Module:
    """The identity, or a 1×1 convolution where the block changes the shape."""
    if n_in == n_out and stride == 1:
        return nn.Identity()
    return nn.Sequential(_conv(n_in, n_out, 1, stride), nn.BatchNorm2d(n_out))


class BasicBlock(nn.Module):
    """F is two 3×3 convolutions."""

    def __init__(self, n_in: int, n_out: int, stride: int = 1) -> None:
        self.conv1, self.bn1 = _conv(n_in, n_out, 3, stride), nn.BatchNorm2d(n_out)
        self.conv2, self.bn2 = _conv(n_out, n_out, 3), nn.BatchNorm2d(n_out)
        self.downsample = _shortcut(n_in, n_out, stride)

    def forward(self, x: Tensor) -> Tensor:
        f = ops.relu(self.bn1(self.conv1(x)))
        return ops.relu(self.bn2(self.conv2(f)) + self.downsample(x))


class Bottleneck(nn.Module):
    """F narrows to a quarter of the channels (1×1), convolves there (3×3) and widens back (1×1)."""

    def __init__(self, n_in: int, n_out: int, stride: int = 1) -> None:
        narrow = n_out // 4
        self.conv1, self.bn1 = _conv(n_in, narrow, 1), nn.BatchNorm2d(narrow)
        self.conv2, self.bn2 = _conv(narrow, narrow, 3, stride), nn.BatchNorm2d(narrow)
        self.conv3, self.bn3 = _conv(narrow, n_out, 1), nn.BatchNorm2d(n_out)
        self.downsample = _shortcut(n_in, n_out, stride)

    def forward(self, x: Tensor) -> Tensor:
        f = ops.relu(self.bn1(self.conv1(x)))
        f = ops.relu(self.bn2(self.conv2(f)))
        return ops.relu(self.bn3(self.conv3(f)) + self.downsample(x))


BLOCKS = {"basic": BasicBlock, "bottleneck": Bottleneck}


@dataclass(frozen=True)
class Config:
    block: str
    depths: tuple[int, ...]
    widths: tuple[int, ...]
    num_classes: int
    in_channels: int
    stem_width: int
    small_images: bool
    labels: tuple[str, ...]


class ResNet(Model):
    """A stem, then stages `layer1`, `layer2`, …, then a global average and the head `fc`.

    Stage i has `depths[i]` blocks and `widths[i]` output channels; each after the first halves the
    image. The stem shrinks it by 4, or with `small_images` is one 3×3 convolution that keeps it.
    """

    def __init__(
        self,
        block: Literal["basic", "bottleneck"],
        depths: Sequence[int],
        widths: Sequence[int],
        num_classes: int = 1000,
        *,
        in_channels: int = 3,
        stem_width: int | None = None,
        small_images: bool = False,
        labels: Sequence[str] = (),
    ) -> None:
        if block not in BLOCKS:
            raise InputError(f"block must be 'basic' or 'bottleneck', not {block!r}.")
        if len(depths) != len(widths) or min(depths, default=0) < 1:
            raise InputError("A ResNet needs one width, and at least one block, for each stage.")
        width = stem_width or (widths[0] if block == "basic" else widths[0] // 4)
        stages = tuple(depths), tuple(widths)
        self.config = Config(
            block, *stages, num_classes, in_channels, width, small_images, tuple(labels)
        )
        self.conv1 = _conv(in_channels, width, *((3, 1) if small_images else (7, 2)))
        self.bn1 = nn.BatchNorm2d(width)
        self.maxpool = nn.Identity() if small_images else nn.MaxPool2d(3, 2, padding=1)
        for i, (depth, n_out) in enumerate(zip(depths, widths, strict=True)):
            first = BLOCKS[block](width, n_out, stride=2 if i else 1)
            rest = (BLOCKS[block](n_out, n_out) for _ in range(depth - 1))
            self.add_module(f"layer{i + 1}", nn.Sequential(first, *rest))
            width = n_out
        self.fc = nn.Linear(width, num_classes)

    @property
    def stages(self) -> list[nn.Module]:
        return [getattr(self, f"layer{i + 1}") for i in range(len(self.config.depths))]

    def forward(self, images: TensorLike) -> Tensor:
        """(N, C, H, W) → logits (N, classes)."""
        return self._by_parts(lambda x: self.fc(self.features(x)), images)

    def features(self, images: TensorLike) -> Tensor:
        """(N, C, H, W) → (N, widths[−1]): what a new head is trained on."""
        return self._by_parts(self._features, images)

    def _by_parts(self, forward: Callable[[Tensor], Tensor], images: TensorLike) -> Tensor:
        x = as_tensor(images, self.conv1.weight)
        return by_parts(self, forward, x, image_bytes(self.conv1, x) if x.ndim == 4 else 0)

    def _features(self, x: Tensor) -> Tensor:
        x = self.maxpool(ops.relu(self.bn1(self.conv1(x))))
        for stage in self.stages:
            x = stage(x)
        return x.mean((2, 3))

    def arguments(self) -> dict[str, object]:
        arguments = super().arguments()
        if isinstance(self.fc, nn.Linear) and self.fc.out_features != self.config.num_classes:
            arguments |= {"num_classes": self.fc.out_features, "labels": ()}  # a new head
        return arguments


def resnet18(num_classes: int = 1000) -> ResNet:
    return ResNet("basic", (2, 2, 2, 2), (64, 128, 256, 512), num_classes)


def resnet50(num_classes: int = 1000) -> ResNet:
    return ResNet("bottleneck", (3, 4, 6, 3), (256, 512, 1024, 2048), num_classes)
