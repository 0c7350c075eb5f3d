# RUN: %python %s
"""f64 and complex numbers, against NumPy and SciPy."""

import harness
import jax
import jax.numpy as jnp
import numpy as np
import scipy.special
from jax import lax

jax.config.update("jax_enable_x64", True)
RNG = np.random.default_rng(0)
SPECIAL = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    2.5,
    -3.5,
    1e300,
    -1e-290,
    np.inf,
    -np.inf,
    np.nan,
]


def run(function, *inputs):
    like = jax.tree.leaves(jax.eval_shape(function, *inputs))
    return harness.compile_jax(function, *inputs).run(*inputs, results=like).outputs


def draw(spread, count=880):
    return RNG.normal(size=count) * 2.0 ** RNG.integers(-spread, spread + 1, count)


def flush(x):
    return np.where(np.abs(x) < np.finfo(x.dtype).tiny, np.copysign(0, x), x)


def test_arithmetic_is_rounded_properly():
    def compute(x, y, m=jnp):
        rounded = m.floor(x), m.ceil(x), m.round(x), m.fmod(x, y), m.maximum(x, y + 1)
        return x + y, x - y, x * y, x / y, *rounded, x < y, x == y, x != y

    x, y = (np.r_[draw(30), each.ravel()] for each in np.meshgrid(SPECIAL, SPECIAL))
    y[:100] = -x[:100] * (1 + draw(5, 100) * 1e-14)
    with np.errstate(all="ignore"):
        answers = compute(x, y, np)
    for got, want in zip(run(compute, x, y), answers, strict=True):
        want = flush(want) if want.dtype == np.float64 else want
        np.testing.assert_array_equal(got, want)
        known = want == want
        np.testing.assert_array_equal(np.signbit(got)[known], np.signbit(want)[known])


def test_conversions():
    def convert(x, n):
        narrow = [x.astype(kind) for kind in (np.float32, np.float16)]
        whole = (x / 8).astype(np.int64), (abs(x) / 1e8).astype(np.uint32)
        return *narrow, *whole, n.astype(float), n.astype(np.uint64).astype(float)

    x, n = draw(4) * 1e3, RNG.integers(-(1 << 63), 1 << 63, 880) >> np.arange(880) % 60
    x[:100] *= 1e12
    x[100] = 1 + 2.0**-11 + 2.0**-40
    with np.errstate(over="ignore"):
        answers = convert(x, n)
    for got, want in zip(run(convert, x, n), answers, strict=True):
        np.testing.assert_array_equal(got, want)
    [held] = run(lambda x: x.astype(np.int8), np.array([300, -300, np.nan, -1.9]))
    assert held.tolist() == [127, -128, 0, -1]


def check_functions(names, x, tolerance):
    def apply(x, modules):
        find = lambda name: next(getattr(m, name) for m in modules if hasattr(m, name))
        return [find(name)(x) for name in names.split()]

    with np.errstate(all="ignore"):
        answers = apply(x, [np, scipy.special])
    results = run(lambda x: apply(x, [jnp, jax.scipy.special]), x)
    for name, got, want in zip(names.split(), results, answers, strict=True):
        floor = tolerance if name in ("gammaln", "digamma") else 1e-300
        np.testing.assert_allclose(got, want, tolerance, floor, err_msg=name)


def test_functions_of_f64():
    x = np.r_[draw(4, 500), draw(30, 12) % 600, SPECIAL[:7], SPECIAL[8:]]
    check_functions("sqrt cbrt exp expm1 log log1p sin cos arctan tanh", x, 1e-12)
    check_functions("arcsin arccosh sinh erf erfc erfinv gammaln i1e", x[:-3], 1e-10)
    got, want = run(lax.pow, x, x[::-1])[0], np.power(x, x[::-1])
    np.testing.assert_allclose(got, flush(want), 1e-11)


def test_complex_functions():
    z = (draw(3) + 1j * draw(3)).astype(np.complex64)
    z[:4] = -2, 3, 0.5j, -0.25
    names = "abs sqrt exp log sin cos tanh arcsin arccos arccosh arctanh reciprocal"
    check_functions(names, z, 2e-5)
    check_functions("abs exp log", z.astype(np.complex128), 1e-12)


def test_complex_arrays():
    def compute(z, at):
        product = jnp.matmul(z.conj().T, z, precision="highest")
        moved = (
            jnp.pad(z[at], 1, constant_values=1j),
            z.at[at].add(z[:3]),
            jnp.sort(z, 0),
        )
        return (
            product,
            *moved,
            z.cumsum(1),
            z[:3].prod(0),
            z.max(0),
            z.real.astype(z.dtype),
        )

    z = RNG.integers(-9, 9, (40, 9)) + 1j * RNG.integers(-9, 9, (40, 9))
    for kind in np.complex64, np.complex128:
        inputs = z.astype(kind), np.array([5, 39, 5])
        for got, want in zip(
            run(compute, *inputs), compute(*map(jnp.array, inputs)), strict=True
        ):
            np.testing.assert_array_equal(got, want)


harness.run_tests(globals())
