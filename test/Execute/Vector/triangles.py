# RUN: %python %s
# UNSUPPORTED: tpu-v3, tpu-v5p
"""Products that skip the blocks beyond a diagonal keep their meaning when completed."""

import harness
import jax.numpy as jnp
import numpy as np
from jax.experimental import pallas as pl
from jax_harness import like, random

EDGE = 128


def block(number):
    return slice(number * EDGE, (number + 1) * EDGE)


def run(work, x, y):
    """Runs `work` as a kernel, and on NumPy arrays. Returns the pass's trace."""

    def body(x_ref, y_ref, out_ref):
        out_ref[...] = work(jnp, x_ref[...], y_ref[...])

    with np.errstate(invalid="ignore"):
        expected = work(np, x, y)
    call = pl.pallas_call(body, like(expected))
    built = harness.compile_jax(call, x, y, flags=["-trace-passes=complete-products"])
    harness.assert_close(built.run(x, y, results=1).outputs[0] + 0, expected + 0)
    return built.messages


def skipping(is_skipped):
    def work(xp, x, y):
        def cell(i, j):
            if is_skipped(i, j):
                return xp.full((EDGE, EDGE), -7, np.float32)
            return x[block(i)] @ y[:, block(j)]

        rows = [xp.concatenate([cell(i, j) for j in range(3)], 1) for i in range(3)]
        return xp.concatenate(rows)

    return work


def test_either_side_of_a_diagonal():
    x, y = random((3 * EDGE, EDGE)), random((EDGE, 3 * EDGE))
    assert "9 pieces" in run(skipping(lambda i, j: j > i), x, y)
    assert "9 pieces" in run(skipping(lambda i, j: j + 1 < i), x, y)
    assert "9 pieces" not in run(skipping(lambda i, j: i == j == 1), x, y)


def test_bands_of_unequal_height():
    def work(xp, x, y):
        return xp.concatenate([x[8:40] @ y, x[40:] @ y])

    assert "2 pieces" in run(work, random((296, EDGE)), random((EDGE, 200)))


def test_bands_out_of_order():
    def work(xp, x, y):
        return xp.concatenate([x[40:] @ y, x[:40] @ y])

    assert "pieces" not in run(work, random((296, EDGE)), random((EDGE, EDGE)))


def test_short_sums_miss_what_they_leave_out():
    def work(xp, x, y):
        first = x[block(0), block(0)] @ y[block(0)]
        second = (
            x[block(1), block(0)] @ y[block(0)] + x[block(1), block(1)] @ y[block(1)]
        )
        return xp.concatenate([first, second, x[2 * EDGE :] @ y])

    x, y = random((4 * EDGE, 3 * EDGE)), random((3 * EDGE, EDGE))
    x[5, EDGE + 1] = y[2 * EDGE, 9] = np.nan
    assert "3 pieces" in run(work, x, y)


harness.run_tests(globals())
