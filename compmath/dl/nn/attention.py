"""Multi-head attention: the one attention layer behind every model."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import pairwise

import numpy as np

from compmath.dl import ops
from compmath.dl.nn import init
from compmath.dl.nn.kv_cache import KVCache
from compmath.dl.nn.linear import Linear
from compmath.dl.nn.module import Module, placed
from compmath.dl.ops.attention import additive, masked_softmax
from compmath.dl.recording import is_grad_enabled
from compmath.dl.tensor import ShapeError, Tensor, TensorLike, as_tensor, constant
from compmath.errors import InputError

maps_recorded: ContextVar[list[np.ndarray] | None] = ContextVar("maps", default=None)


@contextmanager
def recording_attention() -> Iterator[list[np.ndarray]]:
    """Collect the weights (batch, heads, L, S) of every attention call in the block, in order."""
    maps: list[np.ndarray] = []
    token = maps_recorded.set(maps)
    try:
        yield maps
    finally:
        maps_recorded.reset(token)


class MultiheadAttention(Module):
    """Concat(head₁ … head_h) Wₒᵀ, with headᵢ = attention(Q W_qᵢᵀ, K W_kᵢᵀ, V W_vᵢᵀ).

    `in_proj_weight` (3E, E) stacks W_q, W_k and W_v. Inputs are (L, B, E), or (B, L, E) with
    `batch_first`, or (L, E) without a batch. `rotary` turns queries and keys by their positions.
    With `num_kv_heads`, groups of query heads share their keys and values, so W_k and W_v shrink.
    """

    @placed
    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: bool = True,
        *,
        batch_first: bool = False,
        rotary: bool = False,
        rotary_base: float = 10_000,
        num_kv_heads: int | None = None,
    ) -> None:
        if num_heads < 1 or embed_dim % num_heads:
            raise ShapeError(
                f"A width of {embed_dim} does not split into {num_heads} heads. "
                "Choose a number of heads that divides it."
            )
        groups = num_heads if num_kv_heads is None else num_kv_heads
        if groups < 1 or num_heads % groups:
            raise ShapeError(
                f"{num_heads} heads do not split into {groups} groups. "
                "Choose a number of key-value heads that divides them."
            )
        self.embed_dim, self.num_heads, self.head_dim = embed_dim, num_heads, embed_dim // num_heads
        self.dropout, self.batch_first, self.rotary = dropout, batch_first, rotary
        self.num_kv_heads, self.rotary_base = groups, rotary_base
        self._first_head = (0, num_heads, num_heads + groups, num_heads + 2 * groups)  # of Q, K, V
        rows = self._first_head[3] * self.head_dim
        self.in_proj_weight = init.xavier_uniform_(init.parameter(rows, embed_dim))
        self.in_proj_bias = init.parameter(rows) if bias else None
        self.out_proj = Linear(embed_dim, embed_dim, bias)
        if self.out_proj.bias is not None:
            init.zeros_(self.out_proj.bias)

    def forward(
        self,
        query: TensorLike,
        key: TensorLike,
        value: TensorLike,
        key_padding_mask: TensorLike | None = None,
        need_weights: bool = True,
        attn_mask: TensorLike | None = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
        *,
        cache: KVCache | None = None,
    ) -> tuple[Tensor, Tensor | None]:
        """The output, shaped as `query`, and the weights (B, L, S), or (B, heads, L, S) unaveraged.

        As in PyTorch's layer, and unlike its function, True in a mask means "do not look".
        `key_padding_mask` is (B, S); `attn_mask` is (L, S) or (B·heads, L, S). Floats are added to
        the scores. With a `cache`, pass only the new tokens; the masks still cover all S keys.
        """
        x = as_tensor(query, self.in_proj_weight)
        is_self = query is key and key is value
        past = cache.length(self) if cache is not None and is_self else 0
        if cache is not None and past and self.batch_first and x.shape[1:] == (1, self.embed_dim):
            plain = attn_mask is None and key_padding_mask is None and maps_recorded.get() is None
            if plain and not (need_weights or self.training or is_grad_enabled()):
                return self._next_token(x, cache, past), None

        if cache is not None and not is_self and cache.length(self):  # the source was read before
            q, (k, v) = self._turn(self._project(x, 0)[0]), map(as_tensor, cache.stored(self))
        else:
            q, k, v = self._project(x) if is_self else self._project_each(x, key, value)
            q, k = self._turn(q, past), self._turn(k, past)  # each (B, heads, tokens, head_dim)
            if cache is not None:
                k, v = cache.append(self, k, v)

        size = (*q.shape[:3], k.shape[2])
        if is_causal and attn_mask is not None:
            _check_causal(as_tensor(attn_mask), past)
        mask = _merged_mask(attn_mask, key_padding_mask, size, q.dtype)
        if is_causal and past and size[2] > 1:  # query i is token past + i; the last one sees all
            mask = _both(mask, as_tensor(np.tri(*size[2:], k=past, dtype=bool)), q.dtype)
        grouped = self.num_kv_heads < self.num_heads
        weights = ops.attention_weights(q, k, mask, is_causal and not past, enable_gqa=grouped)
        if (maps := maps_recorded.get()) is not None:
            maps.append(weights.array)
        if need_weights and mask is not None and not weights.array.any(-1).all():
            raise InputError(
                "The masks hide every key from some query, so its weights are undefined (NaN in "
                "PyTorch). Leave it a key, or pass need_weights=False to give it zeros."
            )
        weights = ops.dropout(weights, self.dropout, self.training)
        if grouped:  # the heads of a group, one under another, mix the same values
            heads = ops.reshape(ops.reshape(weights, (*v.shape[:2], -1, size[3])) @ v, q.shape)
        else:
            heads = weights @ v  # (B, heads, L, S) → (B, heads, L, head_dim)
        order = (0, 2, 1, 3) if self.batch_first else (2, 0, 1, 3)
        side_by_side = ops.reshape(ops.permute(heads, order), x.shape)
        output = ops.linear(side_by_side, self.out_proj.weight, self.out_proj.bias)

        if x.ndim == 2:
            weights = weights[0]
        if not need_weights:
            return output, None
        return output, weights.mean(-3) if average_attn_weights else weights

    def _next_token(self, x: Tensor, cache: KVCache, past: int) -> Tensor:
        """`forward` for one new token (B, 1, E), as in class 333.

        Plain arrays spare the bookkeeping of a dozen views, which costs a sixth of a decoding step.
        """
        _, keys, values, _ = self._first_head
        heads = ops.linear(x, self.in_proj_weight, self.in_proj_bias).array
        heads = heads.reshape(len(heads), -1, 1, self.head_dim)
        turned = self._turn(constant(heads[:, :values]), past).array
        k, v = cache.append(self, constant(turned[:, keys:]), constant(heads[:, values:]))
        q = turned[:, :keys].reshape(len(heads), self.num_kv_heads, -1, self.head_dim)
        scores = (q * self.head_dim**-0.5) @ k.array.mT
        mixed = masked_softmax(scores, None, False) @ v.array
        return ops.linear(
            constant(mixed.reshape(x.shape)), self.out_proj.weight, self.out_proj.bias
        )

    def _project(self, input: TensorLike, only: int | None = None) -> list[Tensor]:
        """Apply W_q, W_k and W_v in one product, or `only` number 0, 1 or 2; split into heads."""
        x = as_tensor(input, self.in_proj_weight)
        if x.ndim not in (2, 3):
            raise ShapeError(f"Attention takes a sequence or a batch of them, not {x.shape}.")
        x = x[None] if x.ndim == 2 else x if self.batch_first else x.transpose(0, 1)
        weight, bias = self.in_proj_weight, self.in_proj_bias
        first = self._first_head
        if only is not None:
            rows = slice(first[only] * self.head_dim, first[only + 1] * self.head_dim)
            weight, bias = weight[rows], None if bias is None else bias[rows]
        y = ops.linear(x, weight, bias)  # (B, T, parts·E)
        if self.num_kv_heads < self.num_heads:
            heads = ops.permute(ops.reshape(y, (*y.shape[:2], -1, self.head_dim)), (0, 2, 1, 3))
            return [heads[:, a:b] for a, b in pairwise(first)] if only is None else [heads]
        parts = ops.reshape(y, (*y.shape[:2], -1, self.num_heads, self.head_dim))
        return list(ops.unbind(ops.permute(parts, (2, 0, 3, 1, 4))))

    def _project_each(self, *inputs: TensorLike) -> list[Tensor]:
        q, k, v = (self._project(x, only)[0] for only, x in enumerate(inputs))
        if k.shape != v.shape or len(k) != len(q):
            raise ShapeError(
                f"Queries, keys and values of shapes {', '.join(str(np.shape(x)) for x in inputs)} "
                "need the same batch size, and as many values as keys."
            )
        return [q, k, v]

    def _turn(self, x: Tensor, past: int = 0) -> Tensor:
        if not self.rotary:
            return x
        return ops.rotary(x, np.arange(past, past + x.shape[2]), self.rotary_base)


def _check_causal(mask: Tensor, past: int) -> None:
    """To PyTorch `is_causal` describes the mask, and it may then apply only one of the two."""
    hidden = mask.array if mask.dtype.kind == "b" else mask.array < -1e4
    future = ~np.tri(*mask.shape[-2:], k=past, dtype=bool)
    if np.any(hidden != future) or np.any(mask.array[~hidden]):
        raise InputError(
            "is_causal=True says that attn_mask is the causal mask, and it is not. "
            "Hide the future in attn_mask too, and leave is_causal out."
        )


def _merged_mask(
    attn_mask: TensorLike | None,
    key_padding_mask: TensorLike | None,
    size: tuple[int, ...],
    dtype: np.dtype,
) -> Tensor | None:
    """Both masks as one that `ops.attention_weights` takes, for scores of shape `size`."""
    if attn_mask is None and key_padding_mask is None:
        return None
    batch, heads, length, keys = size
    pairs = {(length, keys): (length, keys), (batch * heads, length, keys): size}
    paddings = {(batch, keys): (batch, 1, 1, keys)} | ({(keys,): (keys,)} if batch == 1 else {})
    return _both(
        _allowed("attn_mask", attn_mask, pairs),
        _allowed("key_padding_mask", key_padding_mask, paddings),
        dtype,
    )


def _allowed(name: str, value: TensorLike | None, shapes: dict) -> Tensor | None:
    """A mask with True turned to mean "may look", reshaped as `shapes` says for its shape."""
    if value is None:
        return None
    mask = as_tensor(value)
    if mask.dtype.kind not in "bf":
        raise InputError(f"{name} holds booleans (True hides a key) or floats, not {mask.dtype}.")
    if mask.shape not in shapes:
        raise ShapeError(f"{name} has shape {mask.shape}, not {' or '.join(map(str, shapes))}.")
    return (~mask if mask.dtype.kind == "b" else mask).reshape(shapes[mask.shape])


def _both(a: Tensor | None, b: Tensor | None, dtype: np.dtype) -> Tensor | None:
    if a is None or b is None:
        return b if a is None else a
    if a.dtype.kind == b.dtype.kind == "b":
        return a & b
    a, b = (m if m.dtype.kind == "f" else as_tensor(additive(m.array, dtype)) for m in (a, b))
    return a + b
