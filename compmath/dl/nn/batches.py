"""When a network's batch is shared among the cores: if it is large, and no one could tell."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from compmath.dl import parallel
from compmath.dl.nn import attention, transformer
from compmath.dl.nn.convolution import Conv2d
from compmath.dl.nn.module import Module
from compmath.dl.recording import is_grad_enabled
from compmath.dl.tensor import RealTensor, Tensor
from compmath.errors import InputError

_WEIGHTS = 32  # bytes for each byte of a part, at most: every part has its own gradients

# These take an example at a time, draw no random numbers and change nothing.
_PLAIN = """
    Sequential ModuleList Identity Linear Conv2d Embedding LearnedPositions SinusoidalPositions
    LayerNorm RMSNorm GroupNorm MaxPool2d AvgPool2d AdaptiveAvgPool2d AdaptiveMaxPool2d
    ReLU ReLU6 LeakyReLU ELU GELU SiLU Sigmoid Tanh Softplus ResNet BasicBlock Bottleneck
""".split()  # noqa: SIM905


def _keeps_examples_apart(layer: Any) -> bool:
    """False for any of the user's code, which may count its calls or mix the examples."""
    if not type(layer).__module__.startswith("compmath.dl.") or "forward" in vars(layer):
        return False
    if layer._hooks is not None and any(layer._hooks):
        return False
    match type(layer).__name__:
        case "Dropout" | "Dropout2d":
            return not (layer.training and layer.p)
        case "GPT" | "Llama":
            return not (layer.training and layer.config.dropout)
        case "MultiheadAttention":
            watched = attention.maps_recorded.get() is not None
            return layer.batch_first and not (watched or (layer.training and layer.dropout))
        case "TransformerEncoderLayer":
            return layer.activation in transformer.ACTIVATIONS.values()
        case "BatchNorm1d" | "BatchNorm2d":
            return not layer.training and layer.running_mean is not None
        case "Flatten":
            return (layer.start_dim, layer.end_dim) == (1, -1)
        case name:
            return name in _PLAIN


def _suits(model: Module, part: int) -> bool:
    learned, layers = 0, [model]
    for layer in layers:
        if not _keeps_examples_apart(layer):
            return False
        for member in vars(layer).values():
            if isinstance(member, Module):
                layers.append(member)
            elif isinstance(member, RealTensor) and member.requires_grad:
                learned += member.array.nbytes
    return not is_grad_enabled() or learned <= _WEIGHTS * part


def image_bytes(first: Conv2d, images: Tensor) -> int:
    """The `size` of a CNN: an eighth of its first layer's output, since later ones are smaller."""
    return images.array.nbytes * first.out_channels // (8 * first.in_channels)


def by_parts(model: Module, forward: Callable[[Any], Tensor], batch: Any, size: int) -> Tensor:
    """`forward(batch)`, for which one of the model's layers gives about `size` bytes."""
    if (cuts := parallel.cuts(len(batch), size)) and _suits(model, size // len(cuts)):
        with suppress(InputError):  # it is raised again below, with the whole batch's shapes
            return parallel.joined(forward, [batch[rows] for rows in cuts])
    return forward(batch)
