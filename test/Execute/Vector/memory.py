# RUN: %python %s
# For these operations, v3 is the same as v2, and v5p as v5e.
# UNSUPPORTED: tpu-v3, tpu-v5p
"""Loads and stores at any offset, their order, and vectors in control flow."""

import harness
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu
from vector_harness import check, sample


def check_in_place(update, x, offsets=(0,)):
    """`update(array, offsets, ds)` must do to a reference what it does in NumPy."""

    def body(x_ref, offsets_ref, o_ref):
        o_ref[...] = x_ref[...]
        update(o_ref, offsets_ref, pl.ds)

    def reference(x, offsets):
        x = x.copy()
        update(x, offsets, lambda at, size, step=1: slice(at, at + size * step, step))
        return x

    specs = [pl.BlockSpec(), pl.BlockSpec(memory_space=pltpu.SMEM)]
    kernel = pl.pallas_call(body, x, in_specs=specs)
    harness.check_jax(kernel, x, np.array(offsets, np.int32), reference=reference)


def test_unaligned_copies():
    def update(x, at, ds):
        x[3:40, 7:290] = x[30:67, 11:294]
        x[ds(at[0], 19), :] = x[ds(at[1], 19), :]
        x[ds(at[1], 5), ds(at[2], 140)] = x[ds(at[0], 5), ds(at[0], 140)]
        x[64:69, 128:256] = x[0:5, 0:128]

    for dtype in [np.float32, jnp.bfloat16, np.int8, jnp.uint4]:
        check_in_place(update, sample(dtype, 70, 300), (13, 42, 125))


def test_lines():
    def update(x, at, ds):
        x[5:2600] = x[301:2896]
        x[ds(at[0], 1500)] = x[ds(at[1], 1500)]

    for dtype in [np.int32, np.int16, np.int8]:
        check_in_place(update, sample(dtype, 3000), (129, 1477))


def test_strides():
    def update(x, at, ds):
        x[:, ds(1, 10, 3), :] = x[:, ds(at[0], 10, 2), :]
        x[0, ds(0, 5, 8), :] = x[1, 20:25, :]
        x[:, :, ds(1, 60, 2)] = x[:, :, ds(0, 60, 3)]

    for dtype in [np.float32, np.int16]:
        check_in_place(update, sample(dtype, 2, 40, 200), (7,))


def test_loads_happen_before_later_stores():
    def update(x, at, ds):
        top, bottom = x[:128] + 0, x[128:] * 2
        x[:128] = bottom
        x[128:] = top
        x[...] = x[...].T + 0
        x[:128] += top

    check_in_place(update, sample(np.int32, 256, 256))


def test_masked_store():
    def body(x_ref, o_ref):
        o_ref[...] = jnp.zeros_like(o_ref)
        pltpu.store(o_ref.at[3:, 70:], x_ref[...], mask=x_ref[...] > 0)

    harness.check_jax(
        pl.pallas_call(body, np.zeros((23, 270), np.int32)),
        sample(np.int32, 20, 200),
        reference=lambda x: np.pad(np.maximum(x, 0), [(3, 0), (70, 0)]),
    )


def test_loops_carry_vectors():
    def iterate(x, y):
        def step(i, carry):
            a, b, top, mask = carry
            top = jnp.maximum(top, a.max(1, keepdims=True))
            return b.T + i, jnp.where(mask, a, x), top, ~mask

        start = x, y, x[:, :1], x > y
        return lax.fori_loop(0, 5, step, start)[:3]

    for size in [20, 200]:
        check(iterate, sample(np.int32, size, size), sample(np.int32, size, size))


def test_while_and_branches():
    def iterate(x):
        def step(carry):
            value, count = carry
            arms = [lambda v: v >> 3, lambda v: (v >> 5) + 1, lambda v: v >> 1]
            return lax.switch(count % 3, arms, value), count + 1

        value, count = lax.while_loop(lambda c: c[0].max() > 99, step, (x, 0))
        return value + count + x[1, 130]

    for rows in [3, 100]:
        check(iterate, sample(np.int32, rows, 300, low=0))


def test_vector_print():
    def body(x_ref, o_ref):
        pl.debug_print("doubled {}", x_ref[...] * 2)
        o_ref[...] = x_ref[...]

    x = np.array([[1, 2, 3], [40, 50, 60]], np.int32)
    run = harness.check_jax(pl.pallas_call(body, x), x, reference=np.asarray)
    assert all(word in run.printed for word in ["doubled", "4", "120"]), run.printed


def test_parts_of_one_buffer():
    """Stores join one loop only where their parts are the same or apart."""

    def update(x, *_):
        for to, source in (0, 128), (128, 0), (256, 192), (64, 256), (0, 0):
            x[:, to : to + 128] = x[:, source : source + 128] * 2 + 1
        for to, source in (0, 16), (16, 8), (8, 24):
            x[to : to + 16] = x[source : source + 16] - 3

    check_in_place(update, sample(np.int32, 400, 384))


harness.run_tests(globals())
