# RUN: %python %s
"""Races on copies that Tile stages, and semaphores that pass between kernels."""

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu
from jax_harness import (
    HBM,
    VMEM,
    assert_fault,
    check,
    check_kernel,
    like,
    random,
)

SEMAPHORE = pl.BlockSpec(memory_space=pltpu.SEMAPHORE)
DMA = pltpu.SemaphoreType.DMA
# None of these is made of whole rows of words, so that no one DMA can copy it.
STAGED = [
    (jnp.bfloat16, np.s_[3:4]),
    (np.int8, np.s_[1:6]),
    (np.float32, np.s_[:8, 5:75]),
]


def compile_kernel(body, x, spaces=(HBM, VMEM), **options):
    options |= {"in_specs": spaces[:1], "out_specs": spaces[1]}
    call = pl.pallas_call(body, like(x), scratch_shapes=[DMA], **options)
    return harness.compile_jax(call, x)


def test_target_is_used_before_the_wait():
    for dtype, part in STAGED:

        def reads(x_ref, o_ref, semaphore, part=part):
            copy = pltpu.async_copy(x_ref.at[part], o_ref.at[part], semaphore)
            o_ref[16:] = o_ref[:16]  # faulty
            copy.wait()

        def writes(x_ref, o_ref, semaphore, part=part):
            copy = pltpu.async_copy(x_ref.at[part], o_ref.at[part], semaphore)
            o_ref[...] = jnp.zeros_like(o_ref)  # faulty
            copy.wait()

        x = random((32, 128), dtype)
        for body in reads, writes:
            assert_fault("races with a DMA", body, compile_kernel(body, x), x)


def test_source_is_overwritten_before_the_wait():
    for dtype, part in STAGED:

        def body(x_ref, o_ref, semaphore, part=part):
            copy = pltpu.async_copy(x_ref.at[part], o_ref.at[part], semaphore)
            x_ref[...] = jnp.zeros_like(x_ref)  # faulty
            copy.wait()

        x = random((32, 128), dtype)
        program = compile_kernel(body, x, (VMEM, HBM))
        assert_fault("races with a DMA", body, program, x)


def test_neighbours_in_a_word_do_not_race():
    def body(x_ref, o_ref, semaphore):
        rows = [(x_ref.at[n : n + 1], o_ref.at[n : n + 1]) for n in range(4)]
        copies = [pltpu.async_copy(*row, semaphore) for row in rows]
        for copy in copies:
            copy.wait()

    x = random((4, 128), jnp.bfloat16)
    harness.assert_close(compile_kernel(body, x).run(x, results=[x]).outputs[0], x)


def test_staged_copy_that_is_never_awaited():
    def body(x_ref, o_ref, semaphore):
        pltpu.async_copy(x_ref.at[3:4], o_ref.at[3:4], semaphore)

    x = random((16, 128), jnp.bfloat16)
    harness.assert_error("semaphore|wait", compile_kernel(body, x).run, x, results=1)


def test_semaphore_checks_can_be_turned_off():
    def body(x_ref, o_ref):
        pl.run_scoped(pl.semaphore_signal, pltpu.SemaphoreType.REGULAR)
        o_ref[...] = x_ref[...]

    x = random((8, 128))
    harness.assert_error("semaphore", check_kernel, body, [x], x)
    off = pltpu.CompilerParams(disable_semaphore_checks=True)
    call = pl.pallas_call(body, like(x), compiler_params=off)
    check(lambda x: call(call(x)), [x], x)


def start(x_ref, o_ref, semaphore):
    pltpu.make_async_copy(x_ref, o_ref, semaphore).start()


def finish(x_ref, o_ref, semaphore, _):
    pltpu.make_async_copy(x_ref, o_ref, semaphore).wait()


def test_semaphore_that_is_handed_on():
    def copy(waits, x):
        shapes, specs = (like(x), DMA(())), (HBM, SEMAPHORE)
        y, semaphore = pl.pallas_call(start, shapes, in_specs=[HBM], out_specs=specs)(x)
        wait = pl.pallas_call(
            finish,
            like(x),
            in_specs=[HBM, *specs],
            out_specs=HBM,
            input_output_aliases={1: 0},
        )
        return jax.lax.fori_loop(0, waits, lambda _, y: wait(x, y, semaphore), y)

    x = random((16, 128))
    program = harness.compile_jax(copy, np.int32(0), x)
    harness.assert_close(program.run(np.int32(1), x, results=1).outputs[0], x)
    for waits, cause in (0, "no later kernel waits"), (2, "semaphore"):
        pattern = rf"(?=.*races\.py:\d+)(?=.*{cause})"
        harness.assert_error(pattern, program.run, np.int32(waits), x, results=1)


harness.run_tests(globals())
