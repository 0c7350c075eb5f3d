# RUN: %python %s
# For these operations, v3 is the same as v2, and v5p as v5e.
# UNSUPPORTED: tpu-v3, tpu-v5p
"""Reductions over any axes. Padding, which holds NaN, must not reach them."""

import itertools

import harness
import jax
import jax.numpy as jnp
import numpy as np
from vector_harness import as_kernel, check, sample


def test_every_set_of_axes():
    axes = [a for n in (1, 2, 3) for a in itertools.combinations(range(3), n)]

    def reduce(x):
        return [f(x, a, keepdims=len(a) > 1) for f in (jnp.sum, jnp.max) for a in axes]

    check(reduce, sample(np.float32, 5, 43, 300), tolerance=1e-5)
    check(reduce, sample(np.int32, 2, 3, 70))


def test_extreme_integers():
    x = sample(np.int32, 20, 700)
    x[0], x[1] = np.iinfo(np.int32).min, np.iinfo(np.int32).max
    x[2] >>= 15
    check(lambda x: [x.min(1), x.max(1), x.sum(1), x.min(0)], x)


def test_lines():
    def reduce(x):
        return [
            f(x[:n], keepdims=True) for f in (jnp.sum, jnp.min) for n in (5, 200, None)
        ]

    check(reduce, sample(np.int32, 9001))


def test_bf16():
    def reduce(x):
        wide = x.astype(np.float32)
        return [x.max(-1), x.min(0), x.max(-2), abs(wide).max(-1), (-wide).min(-2)]

    for shape in (50, 200), (64, 512), (3, 24, 384):
        x = sample(jnp.bfloat16, *shape)
        x.flat[1000] = np.nan
        with np.errstate(invalid="ignore"):
            harness.check_jax(as_kernel(reduce), x, reference=reduce)


def test_blocks_of_lanes():
    def reduce(x):
        blocks = x.reshape(len(x), -1, 128)
        return [blocks.max(2), blocks.sum(1), blocks.sum((0, 2))]

    check(reduce, sample(np.int32, 40, 1152))


def test_transposed_and_broadcast_operands():
    def reduce(x, column):
        wide = jnp.broadcast_to(column, x.shape)
        return [x.T.sum(1), (x + wide).max(0), wide.sum(1), column.sum(0)]

    check(reduce, sample(np.int32, 150, 140), sample(np.int32, 150, 1))


def test_softmax():
    check(jax.nn.softmax, sample(np.float32, 100, 1100), tolerance=1e-5)


def test_arg_extremes_take_the_first_tie_or_nan():
    x = np.round(sample(np.float32, 30, 400))
    x[3, [200, 300]] = np.nan
    x[4] = -np.inf
    check(lambda x: [f(x, d) for f in (jnp.argmax, jnp.argmin) for d in (0, 1)], x)


harness.run_tests(globals())
