"""A small Llama in plain JAX, with a training step and a decode step."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

LAYERS, WIDTH, HIDDEN, VOCABULARY = 4, 1024, 2816, 8192
GROUPS, HEADS_PER_GROUP, HEAD = 2, 4, 128
BF16, F32 = jnp.bfloat16, jnp.float32

Weights = dict[str, Any]
Step = tuple[Callable[..., Any], tuple[Any, ...]]


def draw(*shape: int, scale: float = 1) -> Any:
    return np.random.default_rng(shape).normal(0, scale, shape).astype(BF16)


def make_weights() -> Weights:
    shapes = {
        "query": (WIDTH, WIDTH),
        "key_value": (WIDTH, 2 * GROUPS * HEAD),
        "out": (WIDTH, WIDTH),
        "gate": (WIDTH, HIDDEN),
        "up": (WIDTH, HIDDEN),
        "down": (HIDDEN, WIDTH),
    }
    layers = {name: draw(LAYERS, *s, scale=s[0] ** -0.5) for name, s in shapes.items()}
    return {"embedding": draw(VOCABULARY, WIDTH, scale=0.05), "layers": layers}


def einsum(formula: str, x: Array, y: Array) -> Array:
    if jax.default_backend() == "cpu":  # It lacks some products of bf16.
        x, y = x.astype(F32), y.astype(F32)
    return jnp.einsum(formula, x, y, preferred_element_type=F32)


def project(x: Array, w: Array) -> Array:
    return einsum("btd,dn->btn", x, w).astype(BF16)


def normalize(x: Array) -> Array:
    x = x.astype(F32)
    return (x * lax.rsqrt((x * x).mean(-1, keepdims=True) + 1e-6)).astype(BF16)


def rotate(x: Array, positions: Array) -> Array:
    angles = positions[:, None] * 1e4 ** -jnp.linspace(0, 1, HEAD // 2)
    cos, sin = jnp.cos(angles), jnp.sin(angles)
    low, high = jnp.split(x.astype(F32), 2, -1)
    turned = [low * cos - high * sin, high * cos + low * sin]
    return jnp.concatenate(turned, -1).astype(BF16)


def to_heads(x: Array) -> Array:
    return x.reshape(*x.shape[:2], -1, HEAD).swapaxes(1, 2)


def layer(
    x: Array, w: Weights, positions: Array, remember: Callable[[Array], Array]
) -> Array:
    """`remember` takes the new keys and values, and gives all that there are."""
    h = normalize(x)
    queries = rotate(to_heads(project(h, w["query"])), positions)
    keys, values = jnp.split(to_heads(project(h, w["key_value"])), 2, 1)
    keys, values = remember(jnp.stack([rotate(keys, positions), values]))
    queries = queries.reshape(len(x), GROUPS, HEADS_PER_GROUP, -1, HEAD)
    scores = einsum("bgrqd,bgkd->bgrqk", queries, keys) * HEAD**-0.5
    seen = jnp.arange(keys.shape[2]) <= positions[:, None]
    weights = jax.nn.softmax(jnp.where(seen, scores, -1e30)).astype(BF16)
    mixed = einsum("bgrqk,bgkd->bqgrd", weights, values).astype(BF16)
    x += project(mixed.reshape(x.shape), w["out"])
    h = normalize(x)
    return x + project(
        jax.nn.silu(project(h, w["gate"])) * project(h, w["up"]), w["down"]
    )


def predict(weights: Weights, x: Array) -> Array:
    return einsum("btd,vd->btv", normalize(x), weights["embedding"])


def make_training_step() -> Step:
    """The loss and the gradients for 4 sequences of 512 tokens."""

    def find_loss(weights: Weights, tokens: Array) -> Array:
        def run(x: Array, w: Weights) -> tuple[Array, None]:
            return layer(x, w, jnp.arange(x.shape[1]), lambda new: new), None

        x, _ = lax.scan(run, weights["embedding"][tokens[:, :-1]], weights["layers"])
        chances = jax.nn.log_softmax(predict(weights, x))
        return -jnp.take_along_axis(chances, tokens[:, 1:, None], -1).mean()

    tokens = np.random.default_rng(0).integers(0, VOCABULARY, (4, 513), np.int32)
    return jax.value_and_grad(find_loss), (make_weights(), tokens)


def make_decode_step() -> Step:
    """The next logits of 8 sequences, which have caches of 2048 tokens."""

    def decode(weights: Weights, caches: list[Array], tokens: Array, at: Array) -> Any:
        def remember(new: Array) -> Array:
            updated.append(
                lax.dynamic_update_slice_in_dim(caches[len(updated)], new, at, 3)
            )
            return updated[-1]

        updated: list[Array] = []
        x = weights["embedding"][tokens]
        for number in range(LAYERS):
            own = {name: w[number] for name, w in weights["layers"].items()}
            x = layer(x, own, at[None], remember)
        return predict(weights, x), updated

    caches = [draw(2, 8, GROUPS, 2048, HEAD)] * LAYERS
    tokens = np.arange(8, dtype=np.int32)[:, None]
    return decode, (make_weights(), caches, tokens, np.int32(2000))


STEPS = {"training step": make_training_step, "decode step": make_decode_step}


def is_close(result: Any, answer: Any) -> bool:
    """Whether the error is what some layers of rounding to bf16 explain."""
    result, answer = np.asarray(result, np.float32), np.asarray(answer, np.float32)
    return bool(np.linalg.norm(result - answer) <= 0.05 * np.linalg.norm(answer))
