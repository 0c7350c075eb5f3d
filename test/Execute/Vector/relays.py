# RUN: %python %s
# UNSUPPORTED: tpu-v3, tpu-v5p
"""A pipeline that fills while the one before it drains still waits for its rows."""

import harness
import numpy as np
from jax.experimental import pallas as pl
from jax_harness import like

ROWS, EDGE = 1536, 128
FLAGS = ["-trace-passes=pipeline-nests"]
rng = np.random.default_rng(0)


def run(tile, count):
    """Runs the tiles as a kernel, and on NumPy arrays. Returns the plan for v5e."""

    def body(x, w, start, state):
        state[...] = start[...]
        for number in range(count):
            tile(number, x, w[number * EDGE : (number + 1) * EDGE, :], state)

    shapes = [(ROWS, EDGE), (count * EDGE, EDGE), (ROWS, EDGE)]
    inputs = [rng.integers(-2, 3, shape).astype(np.float32) for shape in shapes]
    expected = np.empty_like(inputs[0])
    body(*inputs, expected)
    call = pl.pallas_call(body, like(expected))
    built = harness.compile_jax(call, *inputs)
    harness.assert_close(built.run(*inputs, results=1).outputs[0] + 0, expected + 0)
    # Where latencies are short, a relay saves too little.
    return harness.compile_jax(call, *inputs, mcpu="tpu-v5e", flags=FLAGS).messages


def attend(x, w, state):
    scores = x @ w + state
    return state + (scores - scores.max(-1, keepdims=True)).clip(-3, 0) @ w


def test_rows_that_dwindle():
    def tile(number, x, w, state):
        rows = slice(number * 256, ROWS)
        state[rows, :] = attend(x[rows, :], w, state[rows, :])

    assert "6 pipelines" in run(tile, 6)


def test_the_last_rows_are_needed_first():
    def tile(number, x, w, state):
        rows = slice(ROWS - 512 if number == 3 else 256 * (number % 2), ROWS)
        state[rows, :] = attend(x[rows, :], w, state[rows, :])

    assert "8 pipelines" in run(tile, 8)


def test_weights_that_are_prepared_for_each_tile():
    def tile(number, x, w, state):
        rows = slice(number * 256, ROWS)
        weights = w - w.max(0, keepdims=True)
        state[rows, :] = attend(x[rows, :], weights, state[rows, :])

    assert "5 pipelines" in run(tile, 5)


def test_weights_from_the_tile_before():
    def tile(number, x, _, state):
        rows = slice(number * 256, ROWS - EDGE * (number % 2))
        weights = state[ROWS - 2 * EDGE : ROWS - EDGE, :].clip(-1, 1)
        state[rows, :] = x[rows, :] @ weights

    assert "overlap in chunks" not in run(tile, 3)


harness.run_tests(globals())
