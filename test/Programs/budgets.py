# RUN: %python %s

"""Layers whose shapes have a fast form of their own keep to a budget on v6e.

The other tests here check their values.
"""

import harness
import jax
import jax.numpy as jnp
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


LAYERS = [
    (attend, [(16, 4, 128, 128)] * 3, 13500),
    (normalize_groups, [(2, 1024, 256)], 5500),
    (route, [(2048, 256), (256, 64)], 7700),
    (embed_patches, [(2, 224, 224, 3), (16, 16, 3, 256)], 23800),
    (jnp.matmul, [(8, 197, 512), (512, 512)], 6600),
    (jnp.sort, [(1024, 128)], 32000),
]

over = []
for layer, shapes, budget in LAYERS:
    inputs = [jax.ShapeDtypeStruct(shape, BF16) for shape in shapes]
    program = harness.compile_jax(layer, *inputs, mcpu="tpu-v6e")
    cycles = program.run(results=0, flags=["--timing-only"]).stats["cycles"]
    if cycles > budget:
        over.append(f"{layer.__name__} takes {cycles} cycles, not {budget}")
assert not over, over
