# RUN: %python %s
"""Scalars of every type in SMEM, printing, and the forms that a kernel comes in."""

import contextlib
import io
from unittest import mock

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu
from jax_harness import HBM, SMEM, check_kernel, ints, like, random


def test_narrow_scalars():
    def body(x_ref, o_ref):
        @pl.loop(0, 9)
        def _(i):
            for j in [0, 1]:
                wide = x_ref[i, j].astype(jnp.float32)
                o_ref[8 - i, j] = (wide * 0.5).astype(o_ref.dtype)

    for dtype in [jnp.bfloat16, np.int16, np.int8, jnp.int4, jnp.float8_e4m3fn]:
        x = random((9, 2), dtype)
        expected = (x[::-1].astype(np.float32) * 0.5).astype(dtype)
        check_kernel(body, [x], expected, in_specs=[SMEM], out_specs=SMEM)


def test_scalar_arithmetic():
    def compute(x, n):
        whole = [n // 3, n % 3, -n // 4, -n % 4, lax.clz(n), jnp.abs(n), n >> 1]
        real = [jnp.exp(x), jnp.log1p(x), jnp.sqrt(x), lax.rsqrt(x), x / 3, x**x]
        real += [jnp.tanh(x), jnp.floor(x), jax.nn.sigmoid(x), jnp.maximum(x, 2)]
        return real + [number.astype(jnp.float32) for number in whole]

    def body(x_ref, n_ref, o_ref):
        for i, number in enumerate(compute(x_ref[0], n_ref[0])):
            o_ref[i] = number

    reference = lambda x, n: jnp.stack(compute(jnp.asarray(x[0]), jnp.asarray(n[0])))
    inputs = np.float32([1.7]), ints(11)
    call = pl.pallas_call(
        body, like(reference(*inputs)), in_specs=[SMEM, SMEM], out_specs=SMEM
    )
    harness.check_jax(call, *inputs, reference=reference, tolerance=1e-6)


def test_carried_index_is_not_the_counter():
    def body(x_ref, o_ref):
        def step(i, row):
            o_ref[pl.ds(i, 1)] = x_ref[pl.ds(row % 5, 1)] + (row >= 3)
            return row + 3

        lax.fori_loop(0, 3, step, 1)

    x = random((8, 128))
    check_kernel(body, [x], x[[1, 4, 2]] + np.float32([[0], [1], [1]]))


def test_product_that_wraps_around_loses_its_factors():
    def body(n_ref, o_ref):
        o_ref[0] = lax.rem(lax.max(n_ref[0] * 3, 0), 3)

    check_kernel(
        body, [ints(2**31 - 1)], ints((2**31 - 3) % 3), in_specs=[SMEM], out_specs=SMEM
    )


def test_matrix_times_vector_keeps_f32_precision():
    def body(x_ref, v_ref, o_ref):
        o_ref[...] = jnp.dot(x_ref[...], v_ref[...])

    x, v = random((8, 8)) * 16 + 1, random(8) * 4 + 1
    check_kernel(body, [x, v], x @ v)


def test_debug_print():
    def body(n_ref, x_ref, o_ref):
        pl.debug_print("step {} of {}: é$", n_ref[0], n_ref[1])
        pl.debug_print("plain", n_ref[0], x_ref[0, 1])
        pl.debug_print("block {}", x_ref[...])
        o_ref[...] = x_ref[...]

    x = np.float32([[1.5, -2.25], [0.5, 4.5]])
    run = check_kernel(body, [ints(-3, 8), x], x, in_specs=[SMEM, pl.BlockSpec()])
    assert run.printed == (
        "step -3 of 8: é$\nplain -3 -2.25\nblock [[1.5, -2.25],\n[0.5, 4.5]]\n"
    ), run.printed


def scale_and_shift(x_ref, y_ref, o_ref, y_block):
    pltpu.sync_copy(y_ref.at[pl.ds(8 * pl.program_id(0), 8)], y_block)
    with jax.named_scope("product"):
        x = x_ref[...].astype(jnp.float8_e4m3fn).astype(jnp.float32)
        product = jnp.dot(x, jnp.ones((128, 128)))
    o_ref[...] = jnp.where(~(product < 0), product, 0) + y_block[...]


def make_call(**options):
    x, y = random((24, 128)) % 8 - 3, random((24, 128))
    spec = pl.BlockSpec((8, 128), lambda i: (i, 0))
    call = pl.pallas_call(
        scale_and_shift,
        like(x),
        grid=(3,),
        in_specs=[spec, HBM],
        out_specs=spec,
        scratch_shapes=[pltpu.VMEM((8, 128), jnp.float32)],
        **options,
    )
    return call, [x, y], np.maximum(x.sum(1, keepdims=True), 0) + y


def test_serialisation_versions():
    for version in range(11, 16):
        call, inputs, expected = make_call()
        jax.clear_caches()
        with mock.patch("jax._src.tpu_custom_call.get_ir_version") as get_version:
            get_version.return_value = version
            harness.check_jax(call, *inputs, reference=lambda *_, y=expected: y)


def test_bare_module_as_debug_prints_it():
    call, inputs, expected = make_call(debug=True)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        harness.lower_jax(call, *inputs)
    text = printed.getvalue()
    program = harness.compile_text(text[text.index("\nmodule ") :], ".mlir")
    harness.assert_close(program.run(*inputs, results=1).outputs[0], expected)


def test_core_map():
    def call(x):
        x_ref, o_ref = jax.new_ref(x), jax.new_ref(jnp.zeros_like(x))

        @pl.core_map(pltpu.create_tensorcore_mesh("core", num_cores=1))
        def _():
            pltpu.sync_copy(x_ref.at[8:], o_ref.at[pl.ds(lax.axis_index("core"), 8)])

        return o_ref[...]

    x = random((16, 128))
    harness.check_jax(call, x, reference=lambda x: np.pad(x[8:], [(0, 8), (0, 0)]))


def test_references_in_vmem_and_smem_outlive_a_kernel():
    def call(x):
        run = pl.core_map(pltpu.create_tensorcore_mesh("core", num_cores=1))
        x_ref = jax.new_ref(x)
        block = pl.empty_ref_like(pltpu.VMEM(x.shape, x.dtype))
        number = pl.empty_ref_like(pltpu.SMEM((1,), x.dtype))

        @run
        def _():
            pltpu.sync_copy(x_ref, block)
            number[0] = 3.0

        @run
        def _():
            block[:8] += number[0]

        return block[...]

    x = random((16, 128))
    harness.check_jax(call, x, reference=lambda x: np.concatenate([x[:8] + 3, x[8:]]))


harness.run_tests(globals())
