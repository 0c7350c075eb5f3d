# RUN: %python %s
"""Narrow elements that stay packed, in shapes that fill words and in others."""

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.pallas import tpu as pltpu
from vector_harness import as_kernel, check, sample

BF16 = jnp.bfloat16
SMALL_FLOATS = jnp.float8_e4m3fn, jnp.float8_e5m2, jnp.float4_e2m1fn
SHAPES = (64, 256), (37, 130), (3, 5, 200), (300,)


def check_numpy(function, *arrays):
    with np.errstate(all="ignore"):
        expected = function(*arrays)
    harness.check_jax(as_kernel(function), *arrays, reference=lambda *_: expected)


def test_every_code_widens():
    for dtype in (*SMALL_FLOATS, np.int8, jnp.int4):
        count = 2 ** jax.dtypes.itemsize_bits(dtype)
        for rows in 128, 21:
            codes = np.add.outer(np.arange(rows) * 37, np.arange(256)) % count
            x = codes.astype(np.uint8).view(dtype)
            for wide in BF16, np.float32:
                check_numpy(lambda x, wide=wide: [x.astype(wide)], x)


def test_every_bf16_narrows():
    x = np.arange(2**16, dtype=np.uint16).view(BF16).reshape(256, 256)
    # What lies just off a tie must not be rounded onto it first.
    near = np.float32(x[:, :128]).view(np.uint32) + sample(
        np.int32, 256, 128, low=-1, high=2
    )
    for dtype in SMALL_FLOATS[:2]:
        for source in x, x[:37, :200], near.astype(np.uint32).view(np.float32):
            check_numpy(lambda x, dtype=dtype: [x.astype(dtype)], source)
    check(lambda x: x.astype(np.int8), x)


def test_selections():
    def choose(x, y, wide):
        row = jax.lax.broadcasted_iota(jnp.int32, x.shape, 0)
        return [
            jnp.where(x < y, x, y),
            jnp.where((x != y) & (row > 1), y, 3),
            jnp.where((wide > 0) | ~(x >= y), x, y).astype(jnp.float32),
        ]

    for shape in SHAPES:
        for dtype in BF16, np.int16, np.int8:
            x, y = sample(dtype, *shape), sample(dtype, *shape)
            if dtype == BF16:
                x.flat[::7] = np.nan
            check(choose, x, y, sample(np.float32, *shape))


def test_arithmetic_with_wide_users():
    def compute(x, y):
        shared = abs(x * y - x) * 3 + y[..., :1]
        return [shared.astype(np.float32) + 1, shared * shared, shared[1:] + x[:-1]]

    for shape in SHAPES:
        check_numpy(compute, sample(BF16, *shape), sample(BF16, *shape))


def test_exponential_and_logarithm():
    x = np.linspace(-60, 60, 32 * 128).astype(BF16).reshape(32, 128)
    x[0, :3] = -np.inf, np.inf, 0
    for function, source, ulps in (jnp.exp, x, 2 + abs(x)), (jnp.log, abs(x), 3):
        program = harness.compile_jax(as_kernel(function), source)
        result = np.float32(program.run(source, results=[x]).outputs[0])
        exact = np.asarray(function(np.float32(source)))
        harness.assert_close(result[0, :3], exact[0, :3])
        error = np.abs(result[1:] / exact[1:] - 1)[exact[1:] != 0]
        limit = np.broadcast_to(np.float32(ulps), x.shape)[1:][exact[1:] != 0]
        assert (error <= limit * 2**-7).all()


def test_transposes():
    for dtype in BF16, np.int8, jnp.float8_e5m2:
        for shape in (256, 384), (37, 130), (130, 3), (5, 20, 140):
            x = sample(dtype, *shape)
            check_numpy(lambda x: [x.T, x.swapaxes(-1, -2).astype(np.float32)], x)


def test_gathers():
    for dtype, rows in (BF16, 16), (np.int16, 11), (np.int8, 32):
        x = sample(dtype, rows, 100)
        for axis, size in enumerate(x.shape):
            at = sample(
                dtype if dtype != BF16 else np.int16, rows, 100, low=0, high=size
            )
            check(lambda x, at, axis=axis: jnp.take_along_axis(x, at, axis), x, at)


def test_rolls_with_a_stride():
    for shape, stride in (
        ((24, 128), 1),
        ((21, 384), 5),
        ((40, 256), 100),
        ((16, 512), 509),
    ):
        x, amount = sample(np.float32, *shape), np.int32([[130]])
        rolled = [np.roll(row, 130 + n * stride) for n, row in enumerate(x)]
        roll = lambda x, at, s=stride: pltpu.roll(
            x, at[0, 0], 1, stride=s, stride_axis=0
        )
        harness.check_jax(
            as_kernel(roll), x, amount, reference=lambda *_, r=rolled: np.stack(r)
        )


def test_halves_of_registers():
    for dtype in np.float32, BF16:
        x, y = sample(dtype, 3, 4, 200), sample(dtype, 3, 4, 200)
        check(lambda x, y: jnp.concatenate([x, -y], 1) * 2, x, y)


def test_floats_become_bytes():
    x = np.linspace(-130, 130, 40 * 256, dtype=np.float32).reshape(40, 256)
    x[0, :5] = np.nan, np.inf, -1e30, 126.99999, -0.99999
    check(lambda x: x.astype(np.int8), x)


def test_heads_of_half_a_register():
    def split(x):
        heads = x.reshape(len(x), -1, 64)
        return [heads.astype(BF16), heads.swapaxes(0, 1).astype(BF16)]

    for shape in (32, 1024), (21, 384):
        check(split, sample(np.float32, *shape))


def test_rough_reciprocals():
    x = np.arange(0x100, 0x7E00, dtype=np.uint16).view(BF16).reshape(-1, 256)
    y = np.roll(x, 300)[::-1] ** np.array(0.01, BF16)
    check_numpy(lambda x, y: [np.array(1, BF16) / x, y / x], x, y)


harness.run_tests(globals())
