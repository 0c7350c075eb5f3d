# RUN: %python %s
"""Sorts that are large enough to work on whole registers."""

import harness
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax_harness import check, random


def check_stable(x, axis):
    order = np.argsort(x.astype(np.float64), axis, kind="stable").astype(np.int32)
    positions = lambda x: lax.broadcasted_iota(np.int32, x.shape, axis)
    sort = lambda x: lax.sort_key_val(x, positions(x), axis)
    check(sort, [x], [np.take_along_axis(x, order, axis), order])


def test_many_short_rows():
    check_stable(random((2000, 100), jnp.bfloat16), 1)


def test_rows_that_are_cut_into_runs():
    x = random((50, 1500))
    x[::3, ::7] = np.nan
    check_stable(x, 1)


def test_middle_dimension():
    check_stable(random((3, 512, 70), np.int32), 1)


def test_two_keys():
    first, second = random((2, 256, 256), np.int32) // 8
    order = np.lexsort((second, first))
    expected = [np.take_along_axis(x, order, 1) for x in (first, second)]
    check(lambda *x: lax.sort(x, num_keys=2), [first, second], expected)


harness.run_tests(globals())
