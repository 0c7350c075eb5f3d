# RUN: %python %s
# The matrix units of v5p are those of v5e.
# UNSUPPORTED: tpu-v5p
"""Matrix products in every form, and the rate at which they run."""

import harness
import jax.numpy as jnp
import jax_harness
import numpy as np
from jax import lax
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu
from vector_harness import as_kernel, check, sample

# The multiply-adds of bf16 in each cycle: units x edge x edge x rows in a cycle.
PEAK = {"tpu-v2": 128**2, "tpu-v3": 2 * 128**2, "tpu-v6e": 4 * 256**2}
PEAK["tpu-7x"] = PEAK["tpu-v6e"]


def small(dtype, *shape):
    """Small integers, whose products are exact in every type."""
    return sample(np.int8, *shape, low=-4, high=5).astype(dtype)


def dot(x, y):
    wide = jnp.float32 if jnp.issubdtype(x.dtype, jnp.floating) else jnp.int32
    return jnp.dot(x, y, preferred_element_type=wide)


def widened_dot(x, y):
    wide = jnp.float32 if jnp.issubdtype(x.dtype, jnp.floating) else jnp.int32
    return x.astype(wide) @ y.astype(wide)


def check_dot(dtype, m, k, n):
    x, y = small(dtype, m, k), small(dtype, k, n)
    check(dot, x, y, reference=widened_dot, tolerance=1e-7)


def test_sizes():
    for sizes in [
        (1, 1, 1),
        (1, 300, 200),
        (130, 7, 1),
        (33, 1300, 70),
        (600, 130, 700),
        (576, 1536, 512),
        (300, 520, 1100),
        (24, 8300, 140),
    ]:
        check_dot(jnp.bfloat16, *sizes)


def test_types():
    for dtype in [np.float32, np.float16, np.int8, jnp.int4, jnp.float8_e5m2]:
        check_dot(dtype, 320, 650, 260)


def test_wide_integers_wrap():
    check(dot, sample(np.int32, 20, 150), sample(np.int32, 150, 30))
    x, y = sample(np.int16, 20, 150), sample(np.int16, 150, 30)
    check(dot, x, y, reference=widened_dot)


def test_dimension_orders():
    def products(x, y):
        specs = ["bik,bjk->bij", "bki,bkj->bij", "ibk,jbk->bij", "bik,jck->bijc"]
        operands = [(x, y), (x, y[:, :, :50]), (x, y), (x, y[:, :2])]
        return [
            jnp.einsum(spec, *pair, preferred_element_type=jnp.float32)
            for spec, pair in zip(specs, operands, strict=True)
        ]

    x, y = small(jnp.bfloat16, 3, 40, 140), small(jnp.bfloat16, 3, 40, 140)
    check(products, x, y, tolerance=1e-7)


def test_highest_precision():
    x, y = sample(np.float32, 40, 200), sample(np.float32, 200, 150)
    check(lambda x, y: jnp.dot(x, y, precision="highest"), x, y, tolerance=3e-6)


def test_consumers_and_chains():
    def layer(x, y, bias):
        hidden = jnp.maximum(dot(x, y) + bias, 0)
        scores = lax.dot_general(jnp.sign(hidden), y, (((1,), (1,)), ((), ())))
        return [hidden.astype(jnp.bfloat16), hidden.max(1), scores.sum(0)]

    operands = [small(np.float32, *s) for s in [(512, 256), (256, 640), (1, 640)]]
    check(layer, *operands, tolerance=1e-7)


def attend(q, k, v):
    scores = jnp.einsum("hqd,hkd->hqk", q, k, preferred_element_type=jnp.float32)
    weights = jnp.exp(scores / 16 - (scores / 16).max(-1, keepdims=True))
    mixed = jnp.einsum("hqk,hkd->hqd", weights, v.astype(jnp.float32))
    return mixed / weights.sum(-1, keepdims=True)


def test_attention_shares_one_pipeline():
    for heads, queries, keys, depth in [(1, 1000, 300, 128), (3, 200, 256, 40)]:
        q = sample(jnp.bfloat16, heads, queries, depth)
        k, v = (sample(jnp.bfloat16, heads, keys, depth) for _ in "kv")
        check(attend, q, k, v, tolerance=2e-2)


def test_rows_that_depend_on_other_rows():
    def mix(x, w):
        first = dot(x, w)
        shifted = jnp.concatenate([first[8:], first[:8]]) - first.max(0, keepdims=True)
        return dot(jnp.sign(shifted) + jnp.sign(first), w)

    check(mix, small(np.float32, 640, 128), small(np.float32, 128, 128), tolerance=1e-7)


def test_single_rows_fill_a_packed_word():
    def twice(x, y, z, dtype=jnp.int4):
        hidden = jnp.einsum("bmk,bkn->bmn", x, y, preferred_element_type=jnp.int32)
        operands = [jnp.clip(a, -5, 7).astype(dtype) for a in (hidden, z)]
        return jnp.einsum("bmk,bkn->bmn", *operands, preferred_element_type=jnp.int32)

    x, y = small(np.int8, 3, 1, 128), small(np.int8, 3, 128, 128)
    z = small(np.int32, 3, 128, 384)
    check(twice, x, y, z, reference=lambda *arrays: twice(*arrays, np.int32))


def test_conditional_fills():
    """The fill takes effect whether or not the product that adds to it runs."""

    def body(flags_ref, x_ref, y_ref, o_ref):
        o_ref[...] = jnp.ones(o_ref.shape)

        @pl.when(flags_ref[0, 0] == 1)
        def _():
            o_ref[...] = jnp.full(o_ref.shape, 5.0)

        @pl.when(flags_ref[0, 1] == 1)
        def _():
            o_ref[...] += dot(x_ref[...], y_ref[...])

    x, y = small(jnp.bfloat16, 160, 128), small(jnp.bfloat16, 128, 128)
    flags = np.array([[[0, 0]], [[0, 1]], [[1, 0]], [[1, 1]]], np.int32)
    kernel = pl.pallas_call(body, np.zeros((160, 128), np.float32))
    program = harness.compile_jax(kernel, flags[0], x, y)
    for flag in flags:
        expected = 1 + 4 * int(flag[0, 0]) + int(flag[0, 1]) * widened_dot(x, y)
        harness.assert_close(program.run(flag, x, y, results=1).outputs[0], expected)


def test_a_copy_sees_a_conditional_fill():
    def body(flag_ref, x_ref, copy_ref, o_ref):
        @pl.when(flag_ref[0, 0] == 1)
        def _():
            o_ref[...] = jnp.ones(o_ref.shape)

        pltpu.sync_copy(o_ref, copy_ref)
        o_ref[...] += dot(x_ref[...], x_ref[...])

    x = small(np.float32, 128, 128)
    inputs = [np.ones((1, 1), np.int32), x]
    jax_harness.check_kernel(body, inputs, [np.ones_like(x), 1 + x @ x])


def test_explicit_units():
    def body(x_ref, y_ref, o_ref):
        pltpu.matmul_push_rhs(y_ref[...], 1, 0, transpose=True)
        pltpu.matmul_acc_lhs(4, x_ref[...], 0, load_staged_rhs=1)
        pltpu.matmul_acc_lhs(4, x_ref[...], 0)
        o_ref[...] = pltpu.matmul_pop(4, o_ref.shape, jnp.float32, 0)

    def with_reference(x_ref, y_ref, o_ref):
        def multiply(sum_ref):
            pltpu.matmul_push_rhs(y_ref[...], 1, 0, transpose=True)
            pltpu.matmul_acc_lhs(sum_ref, x_ref[...], load_staged_rhs=1)
            pltpu.matmul_acc_lhs(sum_ref, x_ref[...])
            o_ref[...] = pltpu.matmul_pop(sum_ref)

        pl.run_scoped(multiply, pltpu.ACC(0)(o_ref.shape, o_ref.dtype))

    # JAX 0.12 names accumulators by a reference, and only on 7x.
    has_references = hasattr(pltpu, "ACC")
    like = np.zeros((32, 256), np.float32)
    call = pl.pallas_call(with_reference if has_references else body, like)
    x, y = small(jnp.bfloat16, 32, 256), small(jnp.bfloat16, 256, 256)
    harness.check_jax(
        call,
        x,
        y,
        reference=lambda x, y: 2 * widened_dot(x, y.T),
        tolerance=1e-7,
        mcpu="tpu-7x" if has_references else harness.MCPU,
    )


def test_emulated_int8_is_reported():
    x = small(np.int8, 32, 128)
    arguments = as_kernel(dot), x, x.T
    flags = ["-mattr=-mxu-int8", "-pass-remarks=.*"]
    assert "mxu-int8" in harness.compile_jax(*arguments, flags=flags).messages
    flags = ["-mattr=-mxu-int8", "-native-only"]
    harness.assert_error("mxu-int8", harness.compile_jax, *arguments, flags=flags)


def test_units_stay_busy():
    """A second product adds little more than its floor to the cycles."""
    m, k, n = 1024, 1024, 512

    def body(times_ref, x_ref, y_ref, o_ref):
        @pl.loop(0, times_ref[0, 0])
        def _(_):
            o_ref[...] = dot(x_ref[...], y_ref[...])

    x, y = small(jnp.bfloat16, m, k), small(jnp.bfloat16, k, n)
    times = np.array([[[1]], [[2]]], np.int32)
    kernel = pl.pallas_call(body, np.zeros((m, n), np.float32))
    program = harness.compile_jax(kernel, times[0], x, y)
    once, twice = (program.run(t, x, y, results=1).stats["cycles"] for t in times)
    floor = m * k * n / PEAK.get(harness.MCPU, 4 * 128**2)
    assert floor <= twice - once <= 1.1 * floor + 400, (twice - once, floor)


def test_weights_that_were_small_floats():
    def multiply(x, w):
        return jnp.dot(x, w.astype(x.dtype), preferred_element_type=jnp.float32)

    for dtype in jnp.float8_e4m3fn, jnp.float8_e5m2:
        codes = np.add.outer(np.arange(256) * 37, np.arange(256)) % 256
        w = codes.astype(np.uint8).view(dtype)
        w[~np.isfinite(np.float32(w))] = 0
        check(multiply, np.eye(256, dtype=jnp.bfloat16)[::3] * 3, w)


harness.run_tests(globals())
