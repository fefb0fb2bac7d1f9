"""The benchmark's networks in JAX, as functions of a state_dict. A whole step is one `jit`."""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import optax
from jax import lax

Weights = dict[str, Any]


def _linear(w: Weights, prefix: str, x: Any, suffix: str = "") -> Any:
    return x @ w[f"{prefix}weight{suffix}"].T + w[f"{prefix}bias{suffix}"]


def feed_forward(w: Weights, x: Any, paddings: Sequence[int] = ()) -> Any:
    """One block of convolution, ReLU and pooling for each padding, then dense layers."""
    layers = sorted({key.split(".")[0] for key in w}, key=int)
    for layer, p in zip(layers, paddings, strict=False):
        x = lax.conv(
            jnp.pad(x, [(0, 0), (0, 0), (p, p), (p, p)]), w[f"{layer}.weight"], (1, 1), "VALID"
        )
        x = jax.nn.relu(x + w[f"{layer}.bias"][:, None, None])
        x = lax.reduce_window(x, -jnp.inf, lax.max, (1, 1, 2, 2), (1, 1, 2, 2), "VALID")
    x = x.reshape(len(x), -1)
    for layer in layers[len(paddings) : -1]:
        x = jax.nn.relu(_linear(w, f"{layer}.", x))
    return _linear(w, f"{layers[-1]}.", x)


def _scanned(w: Weights, x: Any, cell: Callable[..., tuple[Any, ...]], parts: int) -> Any:
    def step(state: tuple[Any, ...], from_x: Any) -> tuple[tuple[Any, ...], None]:
        return cell(from_x, _linear(w, "rnn.", state[0], "_hh_l0"), *state), None

    first = (jnp.zeros((len(x), w["head.weight"].shape[1]), x.dtype),) * parts
    last, _ = lax.scan(step, first, _linear(w, "rnn.", x.swapaxes(0, 1), "_ih_l0"))
    return _linear(w, "head.", last[0])


def lstm(w: Weights, x: Any) -> Any:
    def cell(from_x: Any, from_h: Any, h: Any, c: Any) -> tuple[Any, ...]:
        i, f, g, o = jnp.split(from_x + from_h, 4, axis=1)
        c = jax.nn.sigmoid(f) * c + jax.nn.sigmoid(i) * jnp.tanh(g)
        return jax.nn.sigmoid(o) * jnp.tanh(c), c

    return _scanned(w, x, cell, 2)


def gru(w: Weights, x: Any) -> Any:
    def cell(from_x: Any, from_h: Any, h: Any) -> tuple[Any, ...]:
        a, b = jnp.split(from_x, 3, axis=1), jnp.split(from_h, 3, axis=1)
        r, z = jax.nn.sigmoid(a[0] + b[0]), jax.nn.sigmoid(a[1] + b[1])
        n = jnp.tanh(a[2] + r * b[2])
        return (n + z * (h - n),)

    return _scanned(w, x, cell, 1)


def _layer_norm(w: Weights, prefix: str, x: Any) -> Any:
    return jax.nn.standardize(x, epsilon=1e-5) * w[prefix + "weight"] + w[prefix + "bias"]


def gpt(w: Weights, ids: Any, heads: int, layers: int) -> Any:
    x = w["tokens.weight"][ids] + w["positions.weight"]
    for layer in (f"layers.{i}." for i in range(layers)):
        qkv = _linear(w, layer + "self_attn.in_proj_", _layer_norm(w, layer + "norm1.", x))
        q, k, v = jnp.split(qkv.reshape(*ids.shape, 3 * heads, -1), 3, axis=2)
        mixed = jax.nn.dot_product_attention(q, k, v, is_causal=True).reshape(x.shape)
        x = x + _linear(w, layer + "self_attn.out_proj.", mixed)
        h = _linear(w, layer + "linear1.", _layer_norm(w, layer + "norm2.", x))
        x = x + _linear(w, layer + "linear2.", jax.nn.gelu(h))
    return _layer_norm(w, "norm.", x).reshape(ids.size, -1) @ w["tokens.weight"].T


def trainer(case: Any, start: Weights, lr: float) -> Callable[[], float]:
    """A function that takes one AdamW step and returns the loss before it."""
    jax.config.update("jax_enable_x64", case.dtype == "float64")
    network, adamw = globals()[case.kind], optax.adamw(lr, weight_decay=0.01)

    def loss(w: Weights, x: Any, y: Any) -> Any:
        logits = network(w, x, *case.options)
        return optax.softmax_cross_entropy_with_integer_labels(logits, y).mean()

    def update(state: tuple[Any, Any], x: Any, y: Any) -> tuple[Any, tuple[Any, Any]]:
        w, moments = state
        value, grads = jax.value_and_grad(loss)(w, x, y)
        moves, moments = adamw.update(grads, moments, w)
        return value, (optax.apply_updates(w, moves), moments)

    compiled = jax.jit(update, donate_argnums=0)
    weights, batch = jax.device_put((start, case.batch()), may_alias=False)
    state = weights, jax.jit(adamw.init)(weights)

    def step() -> float:
        nonlocal state
        value, state = compiled(state, *batch)
        return float(value)

    return step
