"""GPT (Radford et al., 2019): a stack of causal blocks that predicts the next token."""

from __future__ import annotations

from typing import Unpack

import numpy as np

from compmath.dl import nn, ops, sampling
from compmath.dl.models.base import Model
from compmath.dl.models.published import Settings, Weights, as_gpt2
from compmath.dl.models.stack import Options, Stack, configure, initialize, padding, token_ids
from compmath.dl.nn.batches import by_parts
from compmath.dl.tensor import ShapeError, Tensor, TensorLike
from compmath.dl.training import evaluating
from compmath.errors import InputError
from compmath.language import Text


class GPT(Stack, Model):
    """By default GPT-2's design: learned positions, pre-norm, the tanh GELU and a tied head."""

    def __init__(
        self,
        vocab_size: int,
        context_length: int,
        d_model: int,
        nhead: int,
        num_layers: int,
        **options: Unpack[Options],
    ) -> None:
        config = configure(vocab_size, context_length, d_model, nhead, num_layers, **options)
        super().__init__(config)
        initialize(self, d_model, num_layers)

    def forward(
        self,
        ids: TensorLike,
        attention_mask: TensorLike | None = None,
        position_ids: TensorLike | None = None,
        cache: nn.KVCache | None = None,
    ) -> Tensor:
        """Ids (B, T) → logits (B, T, V). Position t scores the token that follows it."""
        if attention_mask is not None or position_ids is not None or cache is not None:
            return self.logits(self.hidden_states(ids, attention_mask, position_ids, cache))
        ids = token_ids(ids)
        size = ids.size * self.tokens.weight.array[0].nbytes
        return by_parts(self, lambda part: self.logits(self.hidden_states(part)), ids, size)

    def hidden_states(
        self,
        ids: TensorLike,
        attention_mask: TensorLike | None = None,
        position_ids: TensorLike | None = None,
        cache: nn.KVCache | None = None,
    ) -> Tensor:
        """(B, T) → (B, T, d). With a `cache`, `ids` are the new tokens and the mask covers all."""
        x = self.embed(ids, position_ids, past=cache.length() if cache else 0)
        return self.run(x, None, padding(attention_mask), is_causal=True, cache=cache)

    def logits(self, hidden: Tensor) -> Tensor:
        """(…, d) → (…, V): the dot product with every token's own vector."""
        return ops.linear(hidden, self.tokens.weight)

    def stored(self, weights: Weights) -> tuple[Settings, Weights]:
        """A GPT of GPT-2's design is written as transformers would write it."""
        c = self.config
        as_llama = c.rms_norm or not c.bias or c.num_kv_heads or c.activation == "swiglu"
        is_gpt2 = type(self) is GPT and c.positions == "learned" and c.norm_first and not as_llama
        return as_gpt2(c, weights) if is_gpt2 else super().stored(weights)

    def attention_maps(
        self, ids: TensorLike, attention_mask: TensorLike | None = None
    ) -> np.ndarray:
        """(layers, B, heads, T, T): how much each token (row) looks at each other (column)."""
        with evaluating(self), nn.recording_attention() as maps:
            self.hidden_states(ids, attention_mask)
        return np.stack(maps)

    def generate(
        self,
        ids: TensorLike,
        max_new_tokens: int,
        temperature: float = 0.0,
        top_k: int | None = None,
        top_p: float = 1.0,
        *,
        eos_token_id: int | None = None,
        attention_mask: TensorLike | None = None,
        rng: np.random.RandomState | None = None,
        use_cache: bool = True,
        slide: bool = False,
    ) -> np.ndarray:
        """Continue each row of `ids` (B, T), giving (B, T + new). See `sampling.generate`.

        Prompts of different lengths are padded on the left. With `slide`, the text may outgrow the
        context, and the model then reads only its last `context_length` tokens.
        """
        prompt, context = token_ids(ids), self.config.context_length
        if not slide:
            self.check_length(prompt.shape[1])
            if prompt.shape[1] + max_new_tokens > context:
                raise InputError(
                    Text(
                        f"Un texto de {prompt.shape[1]} tokens más {max_new_tokens} nuevos supera "
                        f"la longitud de contexto de este modelo, {context}. Pide como mucho "
                        f"{context - prompt.shape[1]} tokens nuevos, o usa un texto más corto.",
                        f"A text of {prompt.shape[1]} tokens plus {max_new_tokens} new ones is "
                        f"past this model's context length, {context}. Ask for at most "
                        f"{context - prompt.shape[1]} new tokens, or use a shorter text.",
                    )
                )
        real = None if attention_mask is None else np.asarray(attention_mask) != 0
        if real is not None and (real.shape != prompt.shape or not real[:, -1].all()):
            raise ShapeError(f"attention_mask must be {prompt.shape}, padded on the left only.")
        cache = nn.KVCache()

        def next_logits(sequences: np.ndarray) -> np.ndarray:
            length = sequences.shape[1]
            cached = use_cache and length <= context  # once the window slides, every key changes
            unread = slice(cache.length() if cached else -context, None)
            mask = positions = None
            if real is not None:
                added = ((0, 0), (0, length - prompt.shape[1]))
                mask = np.pad(real, added, constant_values=True)[:, -context:]
                if self.positions is not None:  # padding takes up no positions
                    positions = np.maximum(mask.cumsum(axis=1) - 1, 0)[:, unread]
            hidden = self.hidden_states(
                sequences[:, unread], mask, positions, cache if cached else None
            )
            return self.logits(hidden[:, -1]).array

        with evaluating(self):
            return sampling.generate(
                next_logits, prompt, max_new_tokens, temperature, top_k, top_p, eos_token_id, rng
            )
