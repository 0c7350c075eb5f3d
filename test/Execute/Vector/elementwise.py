# RUN: %python %s
# For these operations, v3 is the same as v2, and v5p as v5e.
# UNSUPPORTED: tpu-v3, tpu-v5p
"""Elementwise operations and conversions, on each element type."""

import harness
import jax
import jax.numpy as jnp
import jax_harness
import numpy as np
from jax import lax
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu
from vector_harness import as_kernel, check, sample

SMALL_FLOATS = [np.float16, jnp.float8_e4m3fn, jnp.float8_e5m2, jnp.float4_e2m1fn]


def test_integers():
    def operations(x, y):
        amount = y & 7
        return [
            x + y,
            x - y,
            x * y,
            lax.div(x, y | 1),
            lax.rem(x, y | 1),
            jnp.maximum(x, y) ^ x,
            jnp.where(x < y, x, ~y),
            x << amount,
            x >> amount,
            lax.shift_right_logical(x, y),
            lax.clz(x),
            lax.population_count(x),
        ]

    for dtype in [np.int32, np.uint32, np.int16, np.uint8, jnp.int4]:
        x, y = sample(dtype, 19, 130), sample(dtype, 19, 130)
        if dtype is jnp.int4:
            check(lambda x, y: [x + y, x * y, jnp.minimum(x, y)], x, y)
        else:
            check(operations, x, y)


def test_narrow_floats():
    def operations(x, y):
        return [x + y, x * y, jnp.maximum(x, y), jnp.where(x < y, x - y, jnp.abs(y))]

    for dtype in [jnp.bfloat16, *SMALL_FLOATS[:3]]:
        check(operations, sample(dtype, 35, 130), sample(dtype, 35, 130))


@np.errstate(invalid="ignore")
def test_negation():
    """Pallas lowers -x to 0 - x, which leaves +0 as it is. StableHLO flips the sign."""
    for dtype in [jnp.bfloat16, *SMALL_FLOATS]:
        bits = jax.dtypes.itemsize_bits(dtype)
        patterns = np.resize(np.arange(2**bits), (512, 128))
        x = patterns.astype(np.uint16 if bits == 16 else np.uint8).view(dtype)
        wide = x.astype(np.float32)
        # Arithmetic flushes the subnormals of f32, and so those of bf16.
        wide[np.abs(wide) < np.finfo(np.float32).tiny] *= 0
        x = wide.astype(dtype)
        jax_harness.check(as_kernel(jnp.negative), [x], (0 - wide).astype(dtype))
        jax_harness.check(jnp.negative, [x], (-wide).astype(dtype))


def test_each_step_rounds():
    x, y = sample(jnp.bfloat16, 16, 128), sample(jnp.bfloat16, 16, 128)
    kernel = as_kernel(lambda x, y: [(x * y + x).astype(jnp.float32), x * y - y])
    harness.check_jax(
        kernel, x, y, reference=lambda x, y: [(x * y + x).astype(np.float32), x * y - y]
    )


def test_float_conversions():
    def convert(x):
        narrow = [x.astype(dtype) for dtype in [jnp.bfloat16, *SMALL_FLOATS]]
        return narrow + [value.astype(jnp.float32) for value in narrow]

    x = sample(np.float32, 21, 140) * 3
    harness.check_jax(as_kernel(convert), x, reference=convert)


def test_floats_saturate_to_integers():
    x = sample(np.float32, 8, 128) * 200
    x[0, :6] = [np.nan, np.inf, -np.inf, 3e9, -3e9, 5e9]
    types = [np.int32, np.uint32, np.int16, np.int8, np.uint8]
    check(lambda x: [x.astype(dtype) for dtype in types], x)


def test_integer_conversions():
    types = [np.int32, np.uint16, np.int8, np.float32]
    for dtype in [np.uint32, np.int16, jnp.uint4]:
        check(lambda x: [x.astype(to) for to in types], sample(dtype, 70, 130))


def test_masks_and_iota():
    def banded(x):
        rows, columns = (lax.broadcasted_iota(jnp.int32, x.shape, d) for d in (1, 2))
        mask = (rows <= columns) ^ (x > 0)
        return [jnp.where(mask, rows, columns), mask, jnp.isfinite(1 / jnp.floor(x))]

    check(banded, sample(np.float32, 2, 45, 260))


def test_pack_and_unpack():
    def round_trip(x, y):
        words = pltpu.pack_elementwise([x, y], packed_dtype=jnp.bfloat16)
        types = {"packed_dtype": jnp.bfloat16, "unpacked_dtype": jnp.float32}
        return [pltpu.unpack_elementwise(words, index=i, **types) for i in (0, 1)]

    def rounded(*arrays):
        return [lax.reduce_precision(array, 8, 7) for array in arrays]

    check(round_trip, *[sample(np.float32, 9, 128) for _ in "xy"], reference=rounded)


def test_quotients_that_round_to_bf16():
    def divide(x, y):
        return (x / y).astype(jnp.bfloat16)

    def run(x, y):
        program = harness.compile_jax(as_kernel(divide), x, y)
        return program.run(x, y, results=[divide(x, y)]).outputs[0]

    # Odd quotients from 257 on are ties.
    whole = np.arange(1024, dtype=np.float32).reshape(8, 128)
    divisors = np.float32([3, 7, 11, 49, 3 * 2.0**-100, 0, np.inf, np.nan])[:, None]
    ends = np.resize(np.float32([0, -3e38, 2.0**127, 1.5, np.inf, np.nan]), (8, 128))
    narrow = [sample(jnp.bfloat16, 64, 128) for _ in "xy"]
    with np.errstate(all="ignore"):
        for x, y in [(whole * divisors, divisors), (ends, ends[:, 1:2]), narrow]:
            exact = np.float32(x) / np.float32(y)
            exact = np.where(np.abs(exact) < 2.0**-126, 0, exact)
            np.testing.assert_array_equal(
                np.float32(run(x, y)), np.float32(exact.astype(jnp.bfloat16))
            )


def test_stochastic_rounding_is_unbiased():
    for dtype, scale in [(jnp.bfloat16, 1), (jnp.float8_e4m3fn, 0.02)]:

        def average(x, bits, dtype=dtype):
            many = jnp.broadcast_to(x, bits.shape)
            rounded = pltpu.stochastic_round(many, bits, target_dtype=dtype)
            return rounded.astype(jnp.float32).mean(0, keepdims=True)

        check(
            average,
            sample(np.float32, 1, 128) * scale,
            sample(np.uint32, 2048, 128),
            reference=lambda x, bits: x,
            tolerance=jnp.finfo(dtype).eps.astype(float) / 16,
        )


def test_random_bits_follow_the_seed():
    def body(seed_ref, first_ref, second_ref):
        pltpu.prng_seed(seed_ref[0, 0], seed_ref[0, 1])
        first_ref[...] = pltpu.prng_random_bits(first_ref.shape)
        second_ref[...] = pltpu.prng_random_bits(second_ref.shape)

    seeds = np.array([[[1, 2]], [[1, 2]], [[2, 1]]], np.int32)
    kernel = pl.pallas_call(body, [np.zeros((200, 200), np.int32)] * 2)
    program = harness.compile_jax(kernel, seeds[0])
    first, again, other = (np.stack(program.run(s, results=2).outputs) for s in seeds)
    harness.assert_close(again, first)
    assert np.mean(first == other) < 0.001
    assert np.unique(first).size > 0.999 * first.size


harness.run_tests(globals())
