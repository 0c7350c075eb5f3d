# RUN: %python %s
"""Layers whose shapes would leave most of a register empty."""

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax_harness import random

BF16 = jnp.bfloat16
NHWC = "NHWC", "HWIO", "NHWC"


def small(shape, dtype=np.float32):
    return (random(shape) // 20).astype(dtype)


def test_group_normalization():
    def normalize(x, scale):
        groups = x.reshape(*x.shape[:3], 24, 8)
        y = jax.nn.standardize(groups, (1, 2, 4)) * scale
        return y.reshape(x.shape), groups.max((0, 1, 2)), (groups * 2).sum((1, 3))

    harness.check_jax(
        normalize, random((2, 9, 10, 192)), small((24, 8)), tolerance=1e-4
    )


def test_rows_of_64():
    def normalize(x, scale):
        wide = x.astype(np.float32)
        return ((wide - wide.max(-1, keepdims=True)) * scale + wide).astype(BF16)

    harness.check_jax(normalize, small((3, 300, 64), BF16), small((64,)))


def test_router():
    def route(x, w):
        best, chosen = lax.top_k(x @ w, 2)
        return best, chosen, jax.nn.one_hot(chosen, 40).sum((0, 1))

    harness.check_jax(route, small((700, 96)), small((96, 40)))


def test_interleaved_rotary_embedding():
    def rotate(x, cos, sin):
        even, odd, cos, sin = x[..., ::2], x[..., 1::2], cos[:, None], sin[:, None]
        pairs = [even * cos - odd * sin, odd * cos + even * sin], [-odd, even]
        return [jnp.stack(pair, -1).reshape(x.shape) for pair in pairs]

    for width, dtype in (128, BF16), (300, np.float32):
        factors = small((2, 20, width // 2), dtype)
        harness.check_jax(rotate, small((20, 4, width), dtype), *factors)


def test_patches():
    for size, patch in (64, (16, 16)), (70, (4, 14)):
        embed = lambda x, w: lax.conv_general_dilated(
            x, w, w.shape[:2], "VALID", dimension_numbers=NHWC
        )
        harness.check_jax(embed, small((2, size, size, 3)), small((*patch, 3, 40)))


def test_small_groups_with_gradients():
    def derive(x, w):
        groups = x.shape[-1] // w.shape[-2]
        convolve = lambda x, w: lax.conv_general_dilated(
            x, w, (1, 1), "SAME", dimension_numbers=NHWC, feature_group_count=groups
        )
        y, back = jax.vjp(convolve, x, w)
        return y, *back(x)

    for size in 1, 3:
        harness.check_jax(derive, small((3, 6, 9, 132)), small((3, 2, size, 132)))


def test_running_sum_of_computed_rows():
    harness.check_jax(lambda x, y: jnp.cumsum(x * y * x * y, 1), *small((2, 8, 8192)))


def test_picks_from_many_rows():
    at = np.int32(random((500, 4)) + 100)
    harness.check_jax(
        lambda x, at: jnp.take_along_axis(x, at, 1), random((500, 200)), at
    )


def test_sequences_that_end_within_a_register():
    def derive(x, w, dy):
        y, back = jax.vjp(jnp.matmul, x, w)
        return y, *back(dy)

    for length in 101, 14:
        shapes = (3, length, 130), (130, 70), (3, length, 70)
        harness.check_jax(derive, *map(small, shapes))


harness.run_tests(globals())
