# RUN: %python %s
"""Results that depend on the order of terms, on their width, or on unused data."""

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax_harness import check, random

rng = np.random.default_rng(0)


def test_reduce_keeps_the_order_of_its_terms():
    last = lambda a, b: jnp.where(b != 0, b, a)
    first = lambda a, b: jnp.where(a != 0, a, b)
    shapes = [(3000,), (5, 300), (37, 9, 130)]
    for shape, axes in zip(
        [*shapes, *shapes[1:]], [(0,), (1,), (0, 2), (0,), (1, 2)], strict=True
    ):
        x = random(shape, np.int32) * (rng.random(shape) < 0.3)
        both = lambda x: [lax.reduce(x, 0, f, axes) for f in (first, last)]  # noqa: B023
        rows = np.moveaxis(x, axes, range(-len(axes), 0))
        rows = rows.reshape(*rows.shape[: -len(axes)], -1)
        pick = lambda r: np.take_along_axis(r, (r != 0).argmax(-1)[..., None], -1)[
            ..., 0
        ]
        check(both, [x], [pick(rows), pick(rows[..., ::-1])])


def test_reduce_composes_affine_maps():
    compose = lambda f, g: (f[0] * g[0], f[1] * g[0] + g[1])
    a, b = random((1000, 7), np.int32) | 1, random((1000, 7), np.int32)
    expected = a[0], b[0]
    for step in zip(a[1:], b[1:], strict=True):
        expected = compose(expected, step)
    check(lambda a, b: lax.reduce((a, b), (1, 0), compose, (0,)), [a, b], expected)


def test_windows_keep_the_order_of_their_terms():
    last = lambda a, b: jnp.where(b != 0, b, a)
    x = random((20, 70), np.int32) * (rng.random((20, 70)) < 0.3)
    for window, strides in ((3, 5), (1, 2)), ((1, 70), (1, 1)), ((7, 9), (7, 9)):
        views = np.lib.stride_tricks.sliding_window_view(x, window)
        terms = views[:: strides[0], :: strides[1], ::-1, ::-1]
        terms = terms.reshape(*terms.shape[:2], -1)
        at = (terms != 0).argmax(-1)[..., None]
        pool = lambda x: lax.reduce_window(x, 0, last, window, strides, "VALID")  # noqa: B023
        check(pool, [x], np.take_along_axis(terms, at, -1)[..., 0])


def test_narrow_sums_are_made_in_f32():
    def sums(x):
        zero = np.zeros((), x.dtype)
        pooled = lax.reduce_window(x, zero, lax.add, (32, 32), (1, 1), "VALID")
        return pooled[0, 0], lax.reduce(x[:32, :32], zero, lax.add, (0, 1))

    for dtype, value in (jnp.bfloat16, 1), (np.float16, 3):
        total = np.array(1024 * value, dtype)
        check(sums, [np.full((33, 40), value, dtype)], [total, total])


def test_unused_rows_of_a_ragged_product_may_hold_anything():
    def derive(x, w, sizes, dy):
        y, back = jax.vjp(lambda x, w: lax.ragged_dot(x, w, sizes), x, w)
        return y, *back(dy)

    x, w, dy = (random(shape) % 5 for shape in [(40, 16), (3, 16, 24), (40, 24)])
    sizes = np.int32([9, 0, 20])
    # JAX may still be reading the arrays unless it is waited for.
    expected = jax.block_until_ready(derive(x, w, sizes, dy))
    x[29:], dy[29:], w[1] = np.nan, np.inf, np.nan
    check(derive, [x, w, sizes, dy], expected, tolerance=1e-9)


def test_unsigned_indices():
    def compute(x, at):
        numbers = lax.GatherDimensionNumbers((), (0,), (0,))
        found = lax.gather(x, at[:, None], numbers, (1,), mode="clip")
        return found, x.at[at].add(1), lax.dynamic_slice(x, (at[1],), (4,))

    for dtype in np.uint8, np.uint16, np.uint32:
        at = np.array([3, 200, np.iinfo(dtype).max], dtype)
        harness.check_jax(compute, random((300,)), at)


def test_total_order():
    def compute(x):
        return jnp.argsort(x), lax.top_k(x, 5)[1]

    values = [1, -0.0, 0, -np.inf, np.nan, 0, -2, -0.0]
    for dtype in np.float32, jnp.bfloat16, np.float16, jnp.float8_e5m2:
        harness.check_jax(compute, np.array(values, dtype))


harness.run_tests(globals())
