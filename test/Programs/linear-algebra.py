# RUN: %python %s
"""Transforms, factorisations and generators, against NumPy or their definitions."""

import itertools

import harness
import jax
import jax.extend.random
import jax.numpy as jnp
import numpy as np
import scipy.linalg
from jax import lax

RNG = np.random.default_rng(0)
KINDS = np.float32, np.complex64


def run(function, *inputs):
    like = jax.tree.leaves(jax.eval_shape(function, *inputs))
    return harness.compile_jax(function, *inputs).run(*inputs, results=like).outputs


def draw(kind, *shape):
    numbers = RNG.normal(size=shape) + 1j * RNG.normal(size=shape)
    return (numbers if kind == np.complex64 else numbers.real).astype(kind)


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


def assert_near(got, want, tolerance=2e-5):
    assert got.shape == want.shape
    assert np.abs(got - want).max() <= tolerance * np.abs(want).max()


def test_fourier():
    """The lengths are short, composite, prime, and too long a prime for a matrix."""

    def transform(x, z, m=jnp.fft):
        flat = z.ravel()
        real = m.rfftn(x), m.irfftn(z, (5, 301)), m.irfft(z, 8)
        return *real, m.ifft2(z), m.fft(flat[:1031]), m.fft(flat[:131])

    x, z = draw(np.float32, 3, 4, 1000), draw(np.complex64, 2, 5, 151)
    for got, want in zip(run(transform, x, z), transform(x, z, np.fft), strict=True):
        assert_near(got, want)


def test_cholesky():
    for kind in KINDS:
        root = draw(kind, 3, 20, 30)
        a = root @ adjoint(root)
        a[2, 7, 7] = -1
        [got] = run(jnp.linalg.cholesky, a)
        assert_near(got[:2], np.linalg.cholesky(a[:2]))
        assert np.isnan(got[2, -1]).all()


def test_triangular_solves():
    options = list(itertools.product([False, True], repeat=4))

    def solve(a, b):
        names = "left_side", "lower", "transpose_a", "unit_diagonal"
        return [
            lax.linalg.triangular_solve(
                a,
                b if o[0] else b.mT,
                conjugate_a=o[1],
                **dict(zip(names, o, strict=True)),
            )
            for o in options
        ]

    a = draw(np.complex64, 2, 9, 9) / 4 + np.eye(9, dtype=np.float32)
    b = draw(np.complex64, 2, 9, 130)
    for got, want in zip(run(solve, a, b), solve(a, b), strict=True):
        assert_near(got, np.asarray(want))


def test_lu_and_qr():
    for kind, shape in zip(KINDS, [(2, 33, 20), (2, 7, 12)], strict=True):
        a = draw(kind, *shape)
        lu, pivots, order, q, r = run(lambda a: (lax.linalg.lu(a), jnp.linalg.qr(a)), a)
        for got, want in zip((lu, pivots, order), lax.linalg.lu(a), strict=True):
            assert_near(got, np.asarray(want))
        for got, want in zip(
            (q[1], r[1]), scipy.linalg.qr(a[1], mode="economic"), strict=True
        ):
            assert_near(got, want)


def test_eigenpairs_and_singular_values():
    for kind, size in zip(KINDS, [33, 10], strict=True):
        a = draw(kind, 2, size, size)
        a += adjoint(a)
        values, vectors = run(jnp.linalg.eigh, a)
        assert_near(values, np.linalg.eigvalsh(a))
        assert_near(vectors * values[:, None] @ adjoint(vectors), a)
    a = draw(np.float32, 12, 7)
    u, s, v = run(lambda a: jnp.linalg.svd(a, full_matrices=False), a)
    assert_near(s, np.linalg.svd(a)[1])
    assert_near(u * s @ v, a)


def test_approximate_top_k_is_exact():
    x = draw(np.float32, 900, 3)
    values, at = run(lambda x: lax.approx_min_k(x, 5, 0, recall_target=0.5), x)
    np.testing.assert_array_equal(at, np.argsort(x, 0)[:5])
    np.testing.assert_array_equal(values, np.sort(x, 0)[:5])


def test_generators():
    def generate(state, low):
        after, first = lax.rng_bit_generator(state, (30, 100))
        second = lax.rng_bit_generator(after, (50,))[1]
        return first, second, lax.rng_uniform(low, low + 2, (3000,))

    state = np.array([1, 2, 2**32 - 5, 4], np.uint32)
    first, second, uniform = run(generate, state, np.float32(3))
    counters = (4 << 32) + 2**32 - 5 + np.arange(3050)
    halves = np.array([counters % 2**32, counters >> 32], np.uint32)
    bits = np.bitwise_xor(*jax.extend.random.threefry_2x32(state[:2], halves))
    np.testing.assert_array_equal(np.r_[first.ravel(), second], bits)
    assert 3 <= uniform.min() < 3.01 and 4.99 < uniform.max() < 5
    assert abs(uniform.mean() - 4) < 0.05


def test_each_trip_draws_other_numbers():
    def draw(low):
        inner = lambda _: lax.rng_uniform(low, low + 1, (200,))
        return lax.map(lambda _: lax.map(inner, np.arange(3)), np.arange(4))

    rows = np.reshape(run(draw, np.float32(0)), (12, 200))
    assert abs(np.corrcoef(rows) - np.eye(12)).max() < 0.3


harness.run_tests(globals())
