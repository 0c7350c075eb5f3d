# RUN: %python %s
"""Memory is poison wherever a program has no right to its contents."""

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu
from jax_harness import (
    SMEM,
    VMEM,
    assert_fault,
    check,
    check_kernel,
    copy_body,
    ints,
    like,
    random,
)

X = random((32, 128))
ROWS = pl.BlockSpec((8, 128), lambda i: (i, 0))
POISON = 0x7FFF7FFF
UNCHECKED = pltpu.CompilerParams(disable_bounds_checks=True)


def poison(shape, dtype=np.float32):
    return np.full(shape, POISON if dtype == np.int32 else np.nan, dtype)


def test_padding_of_a_partial_block():
    for dtype, shape in (np.float32, (35, 128)), (jnp.bfloat16, (37, 200)):
        x, padded = random(shape, dtype), poison((48, 256), dtype)
        padded[: shape[0], : shape[1]] = x
        padded = padded[:, : -shape[1] // 128 * -128]
        spec = pl.BlockSpec((16, 128), lambda i, j: (i, j))
        grid = (3, padded.shape[1] // 128)
        check_kernel(copy_body, [x], padded, grid=grid, in_specs=[spec], out_specs=spec)


def test_slot_of_an_earlier_output_block():
    def body(x_ref, o_ref):
        @pl.when(pl.program_id(0) < 3)
        def _():
            o_ref[...] = x_ref[...]

    expected = np.concatenate([X[:24], poison((8, 128))])
    check_kernel(body, [X], expected, grid=(4,), in_specs=[ROWS], out_specs=ROWS)


def test_scoped_buffer_of_an_earlier_step():
    def body(x_ref, o_ref):
        def use(scratch):
            o_ref[...] = scratch[...]
            scratch[...] = x_ref[...]

        pl.run_scoped(use, pltpu.VMEM((8, 128), X.dtype))

    check_kernel(body, [X], poison(X.shape), grid=(4,), in_specs=[ROWS], out_specs=ROWS)


def test_scratch_of_an_earlier_call():
    def body(x_ref, o_ref, vectors, scalars):
        o_ref[...] = vectors[...] + scalars[0]
        vectors[...], scalars[0] = x_ref[...], 5

    x = random((8, 128), np.int32)
    scratch = [pltpu.VMEM(x.shape, x.dtype), pltpu.SMEM((1,), x.dtype)]
    call = pl.pallas_call(body, like(x), scratch_shapes=scratch)
    repeat = lambda x: jax.lax.fori_loop(0, 3, lambda _, x: call(x), x)
    check(repeat, [x], 2 * poison(x.shape, x.dtype))


def test_output_that_no_step_visits():
    call = pl.pallas_call(
        copy_body, like(X), grid=(3,), in_specs=[ROWS], out_specs=ROWS
    )
    whole = pl.pallas_call(copy_body, like(X))
    expected = np.concatenate([X[:24], poison((8, 128))])
    check(lambda x: whole(call(whole(whole(whole(x))))), [X], expected)


def test_empty_array():
    def function(x):
        empty = jax.lax.empty(x.shape, x.dtype)
        return x + empty, empty.at[:8].set(x[:8])

    partial = np.concatenate([X[:8], poison((24, 128))])
    check(function, [X], (poison(X.shape), partial))


def test_aliased_output_at_any_size():
    def body(x_ref, o_ref):
        o_ref[:8] = x_ref[:8] + 1

    for rows in 16, 20000:
        x, expected = random((rows, 2)), poison((rows, 2))
        expected[:8] = x[:8] + 1
        call = pl.pallas_call(body, like(x), input_output_aliases={0: 0})
        check(call, [x], expected, mcpu="tpu-v4")


def test_unchecked_load_past_the_end():
    def body(at_ref, x_ref, o_ref):
        o_ref[...] = x_ref[0, pl.ds(at_ref[0], 16)]

    for dtype, rows in (
        (np.float32, 24),
        (np.float32, 21),
        (jnp.bfloat16, 32),
        (jnp.bfloat16, 35),
    ):
        x = random((2, rows, 128), dtype)
        padded = np.concatenate([x[0], poison((100, 128), dtype)])
        call = pl.pallas_call(
            body, like(x[0, :16]), in_specs=[SMEM, VMEM], compiler_params=UNCHECKED
        )
        program = harness.compile_jax(call, ints(0), x)
        for at in 0, rows - 16, rows - 5, 16, rows, 80:
            (result,) = program.run(ints(at), x, results=[x]).outputs
            harness.assert_close(result, padded[at : at + 16], name=f"at {at}")
            findings = program.report(ints(at), x)["findings"]
            assert len(findings) == (at + 16 > rows)


def test_unchecked_scalar_load_past_the_end():
    def body(at_ref, x_ref, o_ref):
        o_ref[0] = x_ref[at_ref[0]]

    x = ints(4, 5, 6)
    options = {"in_specs": [SMEM, SMEM], "out_specs": SMEM}
    for at, expected in (2, 6), (3, POISON), (-1, POISON), (10**6, POISON):
        inputs = [ints(at), x]
        check_kernel(body, inputs, ints(expected), compiler_params=UNCHECKED, **options)


def test_unchecked_stores_and_copies_still_fault():
    def store(at_ref, x_ref, o_ref):
        o_ref[pl.ds(at_ref[0], 8)] = x_ref[:8]  # faulty

    def copy(at_ref, x_ref, o_ref):
        pltpu.sync_copy(x_ref.at[pl.ds(at_ref[0], 8)], o_ref.at[:8])  # faulty

    for body in store, copy:
        options = {"in_specs": [SMEM, VMEM], "compiler_params": UNCHECKED}
        program = harness.compile_jax(
            pl.pallas_call(body, like(X), **options), ints(0), X
        )
        assert_fault("out of bounds", body, program, ints(28), X)


harness.run_tests(globals())
