# RUN: %python %s
"""Small products in batches, and products with several dimensions of rows."""

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax_harness import check, random

BF16 = jnp.bfloat16


def einsum(formula, x, y):
    wide = jnp.int32 if x.dtype == np.int8 else jnp.float32
    return jnp.einsum(formula, x, y, preferred_element_type=wide)


def test_each_matrix_has_its_own_weights():
    for batch, rows, depth, width, dtype in [
        ((3, 4), 49, 32, 49, BF16),
        ((6,), 128, 300, 130, np.float32),
        ((2, 8), 5, 128, 260, np.int8),
    ]:
        x, y = (
            random((*batch, rows, depth), dtype),
            random((*batch, depth, width), dtype),
        )
        product = x.astype(np.int64) @ y.astype(np.int64)
        expected = product.astype(np.int32 if dtype == np.int8 else np.float32)
        check(lambda x, y: einsum("...mk,...kn->...mn", x, y), [x, y], expected)


def test_attention_on_short_sequences():
    def attend(q, k, v, bias, seen):
        scores = einsum("bgrqd,bgkd->bgrqk", q, k) / 4096 + bias / 50
        weights = jax.nn.softmax(jnp.where(seen[:, None, None, None], scores, -1e9))
        return einsum("bgrqk,bgkd->bgrqd", weights, v)

    for queries, keys in (32, 128), (49, 49):
        q, k, v = random((4, 3, 2, queries, 64)), *random((2, 4, 3, keys, 64))
        bias, seen = random((3, 2, queries, keys)), random((4, keys)) > -60
        harness.check_jax(attend, q, k, v, bias, seen, tolerance=2e-2)


def test_running_softmax():
    def attend(q, keys, values):
        def step(state, block):
            out, most, total = state
            scores = einsum("bhqd,bhkd->bhqk", q, block[0]) / 4096
            new = jnp.maximum(most, scores.max(-1))
            weights, fade = jnp.exp(scores - new[..., None]), jnp.exp(most - new)
            out = out * fade[..., None] + einsum("bhqk,bhkd->bhqd", weights, block[1])
            return (out, new, total * fade + weights.sum(-1)), None

        start = jnp.zeros(q.shape), jnp.full(q.shape[:3], -1e9), jnp.zeros(q.shape[:3])
        (out, _, total), _ = jax.lax.scan(step, start, (keys, values))
        return out / total[..., None]

    inputs = random((4, 3, 128, 32)), *random((2, 3, 4, 3, 128, 32))
    harness.check_jax(attend, *inputs, tolerance=2e-2)


def test_rows_of_several_sequences():
    def project(x, w, scale, residual):
        y = einsum("btd,dn->btn", x, w) * scale[..., None] + residual
        return y, y.max(-1)

    x, w = random((5, 48, 100)) // 10, random((100, 200)) // 10
    harness.check_jax(project, x, w, random((5, 48)), random((5, 48, 200)))


harness.run_tests(globals())
