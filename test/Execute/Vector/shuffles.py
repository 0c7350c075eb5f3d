# RUN: %python %s
# For these operations, v3 is the same as v2, and v5p as v5e.
# UNSUPPORTED: tpu-v3, tpu-v5p
"""Moves that scatter lanes are exact, and none goes element by element."""

import harness
import jax.numpy as jnp
import numpy as np
from vector_harness import as_kernel, check, sample

TYPES = [np.float32, jnp.bfloat16, np.int8]


def copies(x):
    rows = len(x)
    return [
        jnp.tile(x[:, :4], (1, 96)),
        jnp.tile(x[:, :48], (1, 5)),
        jnp.repeat(x[:, :16], 32, 1),
        jnp.repeat(x, 3, 1),
        jnp.stack([x[:, :128], x[:, 128:]], 2).reshape(rows, -1),
        x.reshape(rows, -1, 2)[:, :, 1],
        x.reshape(rows, 4, 64).transpose(1, 0, 2),
    ]


def test_copies_and_strides():
    for dtype, rows in zip(TYPES, [20, 48, 64], strict=True):
        check(copies, sample(dtype, rows, 256))


def test_none_is_slow():
    x = sample(np.float32, 64, 256)
    flags = ["-pass-remarks=.*"]
    built = harness.compile_jax(as_kernel(copies), x, mcpu="tpu-v6e", flags=flags)
    assert "picks lanes" in built.messages
    assert "one element at a time" not in built.messages


def test_short_rows_are_spread_over_lanes():
    def weigh(weights, x):
        return [
            weights[:, 3, 5:16][..., None] * x[:, :11],
            jnp.broadcast_to(weights[0, :3, :20, None], (3, 20, 200)),
        ]

    for dtype in [np.float32, jnp.bfloat16, np.int32]:
        inputs = sample(dtype, 8, 16, 128), sample(dtype, 8, 16, 256)
        check(weigh, *inputs)
    flags = ["-pass-remarks=.*"]
    built = harness.compile_jax(as_kernel(weigh), *inputs, mcpu="tpu-v6e", flags=flags)
    assert "picks lanes" in built.messages
    assert "transpose unit" not in built.messages


def test_joined_registers():
    def joined(x, y):
        both = jnp.concatenate([x, y, x], 1)
        return [both + both[:1], both[:, 100:300], both.T]

    for dtype in TYPES:
        check(joined, sample(dtype, 40, 128), sample(dtype, 40, 128))


def test_transposes_that_overlap():
    """The pops of one square follow the pushes of later ones."""
    for dtype, shape in zip(TYPES, [(650, 900), (1024, 384), (300, 1280)], strict=True):
        check(jnp.transpose, sample(dtype, *shape))


def test_short_rows_are_turned_once():
    def balance(x):
        x = x % 8
        for _ in range(2):
            x = x - x.max(-1, keepdims=True) + x.sum(-2, keepdims=True)
        return x

    check(balance, sample(np.int32, 300, 4, 4))


harness.run_tests(globals())
