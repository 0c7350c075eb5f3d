# RUN: %python %s
"""Arrays that take several blocks, with edges that cut tiles.

How they are tiled and copied depends on the generation's VMEM and DMA.
"""

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax_harness import random


def test_movement():
    def move(x, at):
        return [
            jnp.roll(x, (3, -130), (0, 1)),
            x[::-2, 5::3],
            lax.pad(x[:300], np.float32(7), [(1, -2, 1), (130, 3, 0)]),
            lax.dynamic_slice(x, (at, at), (650, 777)) + 1,
            lax.dynamic_update_slice(x, x[:100, :200], (at, at)),
            x.reshape(901, 700).T,
        ]

    harness.check_jax(move, random((700, 901)), np.int32(43))


def test_flat_movement():
    def move(x):
        return x[::-1], x[1::3], x[1:] - x[:-1], lax.pad(x[:9000], x[0], [(3, 4, 2)])

    harness.check_jax(move, random(600_001, np.int32))


def test_lookups_in_hbm():
    """The indices repeat, and some are outside."""

    def look_up(table, rows, flat, places):
        updates = table[: len(rows)]
        return [
            table.at[rows].get(mode="clip"),
            table.at[rows].max(updates),
            flat.at[places].get(mode="fill", fill_value=-1),
            flat.at[places].add(places),
        ]

    table, flat = random((5001, 200), jnp.bfloat16), random(600_001, np.int32)
    rows = np.random.default_rng(0).integers(0, 5100, 700).astype(np.int32)
    harness.check_jax(look_up, table, rows, flat, rows * 119)


def test_products():
    def multiply(x, y, z):
        wide = jnp.matmul(x, y, preferred_element_type=jnp.float32)
        return wide, jnp.einsum("abk,abn->kn", z, z, preferred_element_type=jnp.int32)

    x, y = random((300, 5000), jnp.bfloat16), random((5000, 260), jnp.bfloat16)
    harness.check_jax(multiply, x / 4, y, random((3, 333, 130), np.int8))


def test_attention():
    def attend(q, k, v):
        return jax.nn.dot_product_attention(q, k, v, is_causal=True)

    q, k, v = (random((1, 300, 2, 64)) / 128 for _ in range(3))
    harness.check_jax(attend, q, k, v, tolerance=0.05)


def test_order():
    def order(x):
        return jnp.argsort(x[:3]), x.argmax(1), jnp.cumsum(x, 0), *lax.top_k(x, 3)

    harness.check_jax(order, random((70, 1100), np.int32))


harness.run_tests(globals())
