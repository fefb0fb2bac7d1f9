"""Running a GPT of the library, trained here or published, through the formulas of idea.py."""

from typing import NamedTuple

from compmath import dl
from compmath.dl import models
from compmath.lab import Array
from compmath.tasks import small_transformers as small

from . import idea

GPT2 = {
    "activation": "gelu_tanh",
    "positions": "learned",
    "norm_first": True,
    "layer_norm_eps": 1e-5,
    "rms_norm": False,
    "bias": True,
    "num_kv_heads": None,
}


class Reading(NamedTuple):
    next_logits: Array
    loss: float | None
    is_causal: bool
    matches_library: bool | None
    other_settings: list[str]


def read(gpt: models.GPT, ids: Array) -> Reading:
    """idea.py is GPT-2's design. The states of a model with other settings are the library's."""
    c, half, table = gpt.config, (len(ids) + 1) // 2, gpt.tokens.weight.data
    with dl.evaluating(gpt):
        library = gpt.hidden_states([ids])[0]
        causal = small.same(gpt.hidden_states([ids[:half]])[0], library[:half])
        library_logits = gpt.logits(library[-1])
    others = [f"{k}={getattr(c, k)}" for k, usual in GPT2.items() if getattr(c, k) != usual]
    if others:
        hidden, matches = library.data, None
    else:
        _, stored = gpt.stored(gpt.state_dict())
        w = {name.removeprefix("transformer."): array for name, array in stored.items()}
        hidden = idea.states(ids, w, c.num_layers, c.nhead)
        matches = small.same(dl.Tensor(hidden), library)
    logits = idea.logits(hidden[-1], table)
    matches = matches and small.same(dl.Tensor(logits), library_logits)
    loss = idea.gpt_loss(hidden, table, ids) if len(ids) > 1 else None
    return Reading(logits, loss, causal, matches, others)


def parameters_by_formula(gpt: models.GPT) -> int | None:
    """None if the block has parts of Llama's, which class 361 counts."""
    c = gpt.config
    if c.rms_norm or not c.bias or c.num_kv_heads or c.activation == "swiglu":
        return None
    d, f = c.d_model, c.dim_feedforward
    block = (4 * d * d + 4 * d) + (2 * d * f + f + d) + 4 * d  # attention, feed-forward, two norms
    positions = c.context_length * d if c.positions == "learned" else 0
    return c.vocab_size * d + positions + c.num_layers * block + 2 * d * c.norm_first
