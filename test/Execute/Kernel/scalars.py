# RUN: %python %s
"""An operation means the same on a scalar, on a vector and on a constant."""

import inspect
import itertools

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.experimental import pallas as pl
from jax_harness import (
    SMEM,
    VMEM,
    check_kernel,
)

INTEGERS = [0, 1, -1, 7, 31, 32, 33, 255, -(2**31), 2**31 - 1]
FLOATS = [
    0,
    -0.0,
    2.5,
    -1.5,
    -0.5,
    300,
    2**31,
    -(2**31),
    3e9,
    5e9,
    -1e20,
    np.inf,
    -np.inf,
    np.nan,
]


def check_three_ways(function, values, dtype):
    """Compares with XLA on the CPU."""
    count = len(inspect.signature(function).parameters)
    values = np.array(values, float if dtype == np.float32 else int).astype(dtype)
    cases = list(itertools.product(values, repeat=count))
    operands = np.array(cases, dtype).T
    expected = np.asarray(jax.jit(function)(*operands))

    def body(scalars_ref, vectors_ref, by_scalar, by_vector, folded):
        @pl.loop(0, len(cases))
        def _(n):
            by_scalar[n] = function(*(scalars_ref[i, n] for i in range(count)))

        by_vector[...] = function(*(vectors_ref[i] for i in range(count)))
        for n, case in enumerate(cases):
            # JAX would fold bare constants itself.
            folded[n] = function(*(jnp.where(True, c, c) for c in case))

    check_kernel(
        body,
        [operands, operands],
        [expected] * 3,
        in_specs=[SMEM, VMEM],
        out_specs=[SMEM, VMEM, SMEM],
    )


def test_shifts():
    for shift in lax.shift_left, lax.shift_right_logical, lax.shift_right_arithmetic:
        check_three_ways(shift, INTEGERS, np.int32)


def test_division():
    for dtype in np.int32, np.uint32:
        check_three_ways(lax.div, INTEGERS, dtype)
        check_three_ways(lax.rem, INTEGERS, dtype)


def test_float_to_integer():
    for dtype in np.int32, np.uint32, np.int16, np.int8:
        convert = lambda a: lax.convert_element_type(a, dtype).astype(jnp.int32)  # noqa: B023
        check_three_ways(convert, FLOATS, np.float32)


def test_edges_of_integers():
    for function in lax.abs, lax.neg, lax.clz:
        check_three_ways(function, INTEGERS, np.int32)
    check_three_ways(lambda a, b: a * b + (a + b > a), INTEGERS, np.int32)


def test_edges_of_floats():
    check_three_ways(lax.max, [1, -2, np.inf, np.nan], np.float32)
    check_three_ways(lambda a, b: (a != b).astype(int), [0, -0.0, np.nan], np.float32)
    for function in lax.sign, lambda a: jnp.round(a), lax.abs:
        check_three_ways(function, FLOATS, np.float32)


harness.run_tests(globals())
