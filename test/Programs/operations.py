# RUN: %python %s
"""StableHLO operations at their edge cases, against XLA's CPU back end."""

import functools

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.scipy import special
from jax_harness import random

jax.config.update("jax_enable_x64", True)


def pairs(values, dtype):
    x = np.array(values).astype(dtype)
    return np.repeat(x, len(x)), np.tile(x, len(x))


def test_integers():
    def compute(x, y):
        shifts = [lax.shift_left, lax.shift_right_logical, lax.shift_right_arithmetic]
        binary = [
            f(x, y) for f in [lax.div, lax.rem, lax.mul, lax.max, lax.lt, *shifts]
        ]
        return *binary, lax.clz(x), lax.population_count(x), x.astype(np.float32)

    for dtype in [np.int8, np.uint16, np.int32, np.int64, np.uint64]:
        top = int(np.iinfo(dtype).max)
        values = [0, 1, 7, 33, top, top // 3, top + 1, 2 * top + 1, 2 * top - 6]
        harness.check_jax(
            compute, *pairs(np.uint64([v % 2**64 for v in values]), dtype)
        )


def test_wide_integers_pass_through():
    harness.check_jax(lambda x: x, np.array([[-1, 2**40]]))


def test_floats():
    def compute(x, y):
        converted = [x.astype(t) for t in (np.int8, np.uint32, np.int64, bool)]
        rounded = [jnp.round(x), lax.round(x), lax.reduce_precision(x, 5, 3)]
        return *converted, *rounded, jnp.isfinite(x), jnp.nextafter(x, y), x < y

    values = [0.5, -1.5, 2.5, 200.7, -3e4, np.inf, -np.inf, np.nan]
    for dtype in [np.float32, jnp.bfloat16, np.float16]:
        harness.check_jax(compute, *pairs(values, dtype))


def test_narrow_types():
    def move(x, at):
        return x.T[::-1], x[at], jnp.concatenate([x, x], 1), x.astype(np.float32).sum(0)

    for dtype in [jnp.int4, jnp.float8_e4m3fn, bool]:
        harness.check_jax(move, random((9, 20), dtype), np.int32([8, 0, 3]))


def test_bitcasts():
    def cast(x):
        pieces = lax.bitcast_convert_type(x, np.uint8)
        return pieces, lax.bitcast_convert_type(pieces[:, :, :2], np.int16)

    harness.check_jax(cast, random((3, 5)))


def test_special_functions():
    def compute(x):
        unary = [special.gammaln, special.digamma, special.i1e, jnp.arcsinh, jnp.cbrt]
        return [f(x) for f in unary], special.erfinv(x / 9), special.zeta(x + 1, x)

    harness.check_jax(
        compute, np.linspace(0.1, 8, 50, dtype=np.float32), tolerance=1e-4
    )


def test_no_elements():
    def compute(x, y):
        return x + 1, x.sum(0), x.T @ x, jnp.concatenate([x, y]), jnp.sort(x)

    harness.check_jax(compute, random((0, 3)), random((2, 3)))


def test_windows():
    def pool(x):
        return lax.reduce_window(x, -np.inf, lax.max, (1, 3, 2), (1, 2, 1), "SAME")

    def compute(x):
        dilated = lax.reduce_window(
            x, 0.0, lax.add, (2, 1, 14), (1, 1, 3), "SAME", None, (1, 1, 2)
        )
        return jax.vjp(pool, x)[1](pool(x)), dilated, lax.cummax(x, 1, reverse=True)

    harness.check_jax(compute, random((2, 9, 30)))


def test_convolutions_and_gradients():
    def compute(x, w, **options):
        convolve = functools.partial(
            lax.conv_general_dilated, window_strides=(2, 1), padding="SAME", **options
        )
        y, backward = jax.vjp(convolve, x, w)
        return y, backward(jnp.sign(y))

    x = random((2, 4, 7, 6))
    for w, options in [
        (random((5, 4, 3, 2)), {"rhs_dilation": (1, 2)}),
        (random((6, 2, 2, 1)), {"feature_group_count": 2}),
        (random((4, 1, 2, 2)), {"feature_group_count": 4}),
    ]:
        harness.check_jax(functools.partial(compute, **options), x, w, tolerance=1e-9)


def test_precision():
    x = np.random.default_rng(0).standard_normal((40, 300), np.float32)
    harness.check_jax(lambda x: jnp.dot(x, x.T, precision="highest"), x, tolerance=1e-5)


def test_product_of_rows():
    """A square operand is broadcast to its own shape, but transposed."""
    x = random((5, 5), np.int32)
    harness.check_jax(lambda x: jnp.einsum("ij,ij->i", x, x), x)


def test_ragged_dot():
    x, w = random((20, 9)), random((3, 9, 5))
    harness.check_jax(lax.ragged_dot, x, w, np.int32([7, 0, 13]), tolerance=1e-9)


def test_indexing():
    def index(x, at):
        windows = jax.vmap(lambda i: lax.dynamic_slice(x, (i, i), (2, 3)))(at)
        taken = jnp.take_along_axis(x, at[None] % 12, 1)
        return windows, taken, x[:, at], x.at[at, at].min(-50), x.at[1:-1, 2:].set(0)

    harness.check_jax(index, random((10, 12)), np.int32([3, 9, 3, 40, -1]))


def test_interleaving():
    def swap(x):
        pairs = x.reshape(5, -1, 2)
        return jnp.stack([-pairs[..., 1], pairs[..., 0]], -1).reshape(x.shape)

    harness.check_jax(swap, random((5, 260), np.int32))


def test_extremes_and_order():
    def compute(x):
        two_keys = lax.sort((x > 0, x), num_keys=2)
        return x.argmax(1), x.argmin(0), two_keys, lax.top_k(x, 4), lax.top_k(x, 299)

    x = random((4, 300))
    x[1, [7, 200]], x[2] = np.nan, -np.inf
    harness.check_jax(compute, x)


def test_custom_reduction():
    def compute(x):
        join = lambda a, b: (a[0] + b[0], jnp.maximum(a[1], b[1]))
        return lax.reduce((x, x), (np.int32(0), np.int32(-999)), join, [0, 2])

    harness.check_jax(compute, random((5, 3, 77), np.int32))


def test_control_flow():
    def compute(x, count):
        swapped = lax.fori_loop(0, count, lambda i, s: (s[1] + i, s[0]), (x, -x))
        chosen = lax.switch(count, [jnp.abs, lambda x: x, jnp.flip], x)
        return swapped, chosen, lax.scan(lambda s, row: (s + row, s), x[0], x)

    x = random((6, 130), np.int64)
    program = harness.compile_jax(compute, x, np.int64(0))
    for count in np.int64([0, 1, 2, 9]):
        answers = jax.tree.leaves(compute(x, count))
        run = program.run(x, count, results=answers)
        for output, answer in zip(run.outputs, answers, strict=True):
            harness.assert_close(output, answer)


harness.run_tests(globals())
