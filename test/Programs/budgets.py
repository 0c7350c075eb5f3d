# RUN: %python %s

"""Layers whose shapes have a fast form of their own keep to a budget on v6e.

The other tests here check their values.
"""

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

BF16 = jnp.bfloat16


def einsum(formula, x, y):
    return jnp.einsum(formula, x, y, preferred_element_type=jnp.float32)


def attend(q, k, v):
    weights = jax.nn.softmax(einsum("bhqd,bhkd->bhqk", q, k)).astype(BF16)
    return einsum("bhqk,bhkd->bhqd", weights, v).astype(BF16)


def normalize_groups(x):
    groups = x.astype(jnp.float32).reshape(*x.shape[:2], 32, 8)
    return jax.nn.standardize(groups, (1, 3)).reshape(x.shape).astype(BF16)


def route(x, w):
    return lax.top_k(jax.nn.softmax(einsum("td,de->te", x, w)), 2)


def embed_patches(x, w):
    layouts = "NHWC", "HWIO", "NHWC"
    return lax.conv_general_dilated(x, w, (16, 16), "VALID", dimension_numbers=layouts)


def choose(x):
    return lax.top_k(x, 40)[0]


def permute(x, order):
    return jnp.take_along_axis(x, order.astype(jnp.int32), 1)


def spread(x, at):
    table = jnp.zeros((len(x), 64), x.dtype)
    return table.at[jnp.arange(len(x))[:, None], at.astype(jnp.int32)].set(x)


def count_rows(rows, x):
    return jnp.zeros((512, 128)).at[rows.astype(jnp.int32)].add(x.astype(jnp.float32))


def quantize(x):
    x = x.astype(jnp.float32)
    scale = abs(x).max(-1, keepdims=True) / 127
    return jnp.round(x / scale).astype(jnp.int8), scale


LAYERS = [
    (choose, [(16, 32768)], 21000),
    (permute, [(512, 512)] * 2, 5500),
    (spread, [(2048, 8)] * 2, 12900),
    (count_rows, [(4096,), (4096, 128)], 32000),
    (quantize, [(1024, 2048)], 13400),
    (attend, [(16, 4, 128, 128)] * 3, 13500),
    (normalize_groups, [(2, 1024, 256)], 5500),
    (route, [(2048, 256), (256, 64)], 7700),
    (embed_patches, [(2, 224, 224, 3), (16, 16, 3, 256)], 23800),
    (jnp.matmul, [(8, 197, 512), (512, 512)], 6600),
    (jnp.sort, [(1024, 128)], 32000),
]

rng = np.random.default_rng(0)
over = []
for layer, shapes, budget in LAYERS:
    inputs = [rng.standard_normal(shape, np.float32).astype(BF16) for shape in shapes]
    program = harness.compile_jax(layer, *inputs, mcpu="tpu-v6e")
    cycles = program.run(*inputs, results=0, flags=["--timing-only"]).stats["cycles"]
    if cycles > budget:
        over.append(f"{layer.__name__} takes {cycles} cycles, not {budget}")
assert not over, over
