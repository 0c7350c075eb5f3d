# RUN: %python %s
"""Donated arrays are updated where they are, and never too early."""

import harness
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu
from jax_harness import HBM, check, ints, like, random

CACHE, ROWS, AT = random((16384, 128)), random((8, 128)), np.int32(24)


def put(cache, rows, at):
    return lax.dynamic_update_slice(cache, rows, (at, 0))


def put_by_kernel(cache, rows, _):
    def body(_, rows_ref, o_ref):
        pltpu.sync_copy(rows_ref, o_ref.at[24:32])

    options = {"in_specs": [HBM, HBM], "out_specs": HBM, "input_output_aliases": {0: 0}}
    return pl.pallas_call(body, like(cache), **options)(cache, rows)


def check_in_place(function, reference=None, dialect="stablehlo"):
    inputs = [CACHE, ROWS, AT]
    expected = (reference or function)(*map(jnp.asarray, inputs))
    run = check(function, inputs, expected, donated=(0,), dialect=dialect)
    moved = run.stats["hbm_bytes_read"] + run.stats["hbm_bytes_written"]
    assert moved < CACHE.nbytes // 8, moved


def test_slices():
    check_in_place(put)
    check_in_place(put, dialect="hlo")
    check_in_place(lambda cache, rows, at: cache.at[64:72].set(rows))
    check_in_place(lambda cache, rows, at: put(put(cache, rows, at), -rows, at + 4))


def test_scatters():
    where = ints(9, 4000, 17, 3, 500, 77, 1, 2048)
    check_in_place(lambda cache, rows, at: cache.at[where + at].set(rows))
    check_in_place(lambda cache, rows, at: cache.at[where // 8].add(rows))


def test_control_flow():
    def loop(cache, rows, at):
        return lax.fori_loop(0, 5, lambda i, cache: put(cache, rows, at * i), cache)

    def branch(cache, rows, at):
        return lax.cond(at > 0, put, lambda cache, *_: cache, cache, rows, at)

    check_in_place(loop)
    check_in_place(branch)


def test_kernel():
    check_in_place(put_by_kernel, put)


def test_unchanged_array():
    check_in_place(lambda cache, rows, at: (cache, rows + 1))


def test_old_contents_are_read_in_time():
    def late_read(cache, rows, at):
        new = put(cache, rows, at)
        return new, cache[20:40] * new[20:40]

    def two_versions(cache, rows, at):
        return put(cache, rows, at), put(cache, -rows, at + 2), cache

    def from_itself(cache, rows, at):
        return put(cache, cache[:2048], at)

    def transposed(cache, rows, at):
        return cache.reshape(128, -1).T, cache[::-1]

    def in_loop(cache, rows, at):
        step = lambda i, new: put(new, cache[20:28] + i, at - i)
        return lax.fori_loop(0, 3, step, cache)

    for function in late_read, two_versions, from_itself, transposed, in_loop:
        harness.check_jax(function, CACHE, ROWS, AT, donated=(0,))
    swap = lambda a, b: (put(b, a[:8], 0), put(a, b[:8], 0))
    harness.check_jax(swap, CACHE, -CACHE, donated=(0, 1))


harness.run_tests(globals())
