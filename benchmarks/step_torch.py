"""The benchmark's networks in PyTorch: eager, with its fused AdamW."""

from collections.abc import Callable
from typing import Any

import torch

from benchmarks.step_cases import Case, stepper


class GPT(torch.nn.Module):
    """`models.GPT` from PyTorch's own layers, with the same state_dict."""

    def __init__(self, vocabulary: int, length: int, width: int, heads: int, layers: int) -> None:
        super().__init__()
        nn = torch.nn
        self.tokens, self.positions = nn.Embedding(vocabulary, width), nn.Embedding(length, width)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                width, heads, 4 * width, 0.0, nn.GELU("tanh"), batch_first=True, norm_first=True
            )
            for _ in range(layers)
        )
        self.norm = nn.LayerNorm(width)
        self.register_buffer("mask", nn.Transformer.generate_square_subsequent_mask(length), False)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        x = self.tokens(ids) + self.positions.weight
        for layer in self.layers:
            x = layer(x, self.mask, is_causal=True)
        return torch.nn.functional.linear(self.norm(x), self.tokens.weight)


def trainer(case: Case, start: dict[str, Any], lr: float) -> Callable[[], float]:
    return stepper(torch, case.build(torch.nn, GPT), case, start, lr, fused=True)
