# RUN: %python %s
# UNSUPPORTED: tpu-v3, tpu-v5p
"""Work that a kernel tiles by hand, or loads twice, keeps its meaning."""

import harness
import jax.numpy as jnp
import numpy as np
from jax.experimental import pallas as pl
from jax_harness import like, random

ROWS, STEP = 320, 16
WINDOWS = [slice(row, row + STEP) for row in range(0, ROWS, STEP)]


def run(body, *inputs):
    """Runs `body` as a kernel, and on NumPy arrays. Returns the merger's trace."""
    expected = np.empty_like(inputs[0])
    body(*(array.copy() for array in inputs), expected)
    call = pl.pallas_call(body, like(expected))
    built = harness.compile_jax(call, *inputs, flags=["-trace-passes=merge-pieces"])
    harness.assert_close(built.run(*inputs, results=1).outputs[0] + 0, expected + 0)
    return built.messages


def test_stores_of_rows():
    def body(x, scales, out):
        for rows in WINDOWS:
            piece = x[rows, :]
            out[rows, :] = piece * scales[rows, :][:, 1:2] - piece.max(1, keepdims=True)

    assert "one operation" in run(body, random((ROWS, 256)), random((ROWS, 4)))


def test_concatenated_products():
    def body(x, w, out):
        weights = w[...]
        out[...] = jnp.concatenate([x[rows, :] @ weights + 1 for rows in WINDOWS])

    assert "one operation" in run(body, random((ROWS, 128)), random((128, 128)))


def test_pieces_that_feed_each_other():
    def body(x, out):
        out[...] = x[...]
        for earlier, rows in zip(WINDOWS, WINDOWS[1:], strict=False):
            out[rows, :] = out[earlier, :] + x[rows, :]

    assert "one operation" not in run(body, random((ROWS, 128)))


def test_a_store_between_pieces():
    def body(x, out):
        for rows in WINDOWS:
            out[rows, :] = x[rows, :] * 2
            x[ROWS - STEP :, :] = x[ROWS - STEP :, :] + 1

    run(body, random((ROWS, 128)))


def test_slices_that_share_out_a_value():
    def body(x, y, out):
        product = x[...] * y[...] + x[...]
        x[...] = y[...]
        total = product[:, :128] + product[:, 128:]
        out[:, :128] = total
        out[:, 128:] = total - x[:, :128]

    run(body, random((ROWS, 256)), random((ROWS, 256)))


harness.run_tests(globals())
