# RUN: %python %s
"""Explicit DMA and semaphores, and views of references."""

import os

import harness
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu
from jax_harness import HBM, SMEM, VMEM, check_kernel, ints, like, random


def draw_side(rng, sizes):
    """An array shape, and a box of `sizes` in it with some dimensions indexed away."""
    sizes = list(sizes)
    if rng.random() < 0.3:
        sizes.insert(rng.integers(len(sizes) + 1), None)
    shape, starts = [], []
    for dim, size in enumerate(sizes):
        unit = [1, 8, 128][max(dim + 3 - len(sizes), 0)]
        step = unit if rng.random() < 0.7 else 1
        starts.append(int(rng.integers(2 * unit // step + 1)) * step)
        shape.append(starts[-1] + (size or 1) + int(rng.choice([0, 1, unit])))
    return shape, starts, sizes


def check_random_copy(rng):
    dtype = rng.choice([np.float32, np.float32, jnp.bfloat16, np.int8, jnp.int4])
    choices = [[1, 2, 3], [1, 2, 5, 8, 16, 24, 43, 64], [1, 70, 128, 256, 300, 384]]
    sizes = [int(rng.choice(c)) for c in choices[rng.integers(3) :]]
    sides = [draw_side(rng, sizes) for _ in range(2)]
    numbers = []

    def maybe_dynamic(number, odds):
        if number is None or rng.random() > odds:
            return lambda _: number
        numbers.append(number)
        at = len(numbers)
        return lambda ref: ref[at]

    get_sizes = {size: maybe_dynamic(size, 0.15) for size in [*sizes, None]}
    get_starts = [[maybe_dynamic(s, 0.25) for s in starts] for _, starts, _ in sides]

    def index(side, ref, make_slice):
        return tuple(
            make_slice(start(ref), get_sizes[size](ref)) if size else start(ref)
            for start, size in zip(get_starts[side], sides[side][2], strict=True)
        )

    def body(numbers_ref, x_ref, y_ref, o_ref):
        if spaces[1] is VMEM:
            o_ref[...] = y_ref[...]
        source, target = (index(side, numbers_ref, pl.ds) for side in range(2))
        pltpu.sync_copy(x_ref.at[source], o_ref.at[target])

    numbers = ints(0, *numbers)
    x, y = (random(shape, dtype) for shape, _, _ in sides)
    source, target = (
        index(side, numbers, lambda start, size: slice(start, start + size))
        for side in range(2)
    )
    expected = y.copy()
    expected[target] = x[source]
    spaces = [[HBM, VMEM][rng.integers(2)] for _ in range(2)]
    options = {"in_specs": [SMEM, *spaces], "out_specs": spaces[1]}
    try:
        check_kernel(
            body, [numbers, x, y], expected, input_output_aliases={2: 0}, **options
        )
    except Exception as error:
        error.add_note(f"{x.dtype}{x.shape}{source} to {y.shape}{target}; {numbers}")
        raise


def test_random_slices():
    for seed in range(int(os.environ.get("TILE_DRAWS", "40"))):
        check_random_copy(np.random.default_rng(seed))


def test_large_unaligned_copy_takes_several_chunks():
    def body(x_ref, o_ref):
        pltpu.sync_copy(x_ref.at[3:1004, 5:705], o_ref)

    x = random((1010, 710), jnp.bfloat16)
    check_kernel(body, [x], x[3:1004, 5:705], in_specs=[HBM], out_specs=HBM)


def test_unaligned_rows_take_a_request_for_each_sublane():
    def body(at_ref, x_ref, o_ref):
        pltpu.sync_copy(x_ref.at[pl.ds(at_ref[0], 203)], o_ref)

    x = random((300, 256))
    for at in 0, 5, 97:
        options = {"in_specs": [SMEM, HBM]}
        expected = x[at : at + 203]
        run = check_kernel(body, [ints(at), x], expected, **options)
        assert run.stats["dmas"] < 40


def test_one_wait_for_several_copies():
    def body(rows_ref, x_ref, o_ref, done):
        for i in range(5):
            source = x_ref.at[pl.ds(rows_ref[i], 1)]
            pltpu.make_async_copy(source, o_ref.at[i : i + 1], done).start()
        pltpu.make_async_copy(o_ref, o_ref, done).wait()

    rows = ints(9, 2, 2, 30, 4)
    options = {"in_specs": [SMEM, HBM], "scratch_shapes": [pltpu.SemaphoreType.DMA]}
    for dtype in [np.float32, jnp.bfloat16]:
        x = random((31, 200), dtype)
        check_kernel(body, [rows, x], x[rows], **options)


def test_wait_for_nothing_in_the_slot_before_the_first():
    def body(counts_ref, x_ref, o_ref, done):
        def copy(step, slot):
            rows = pl.ds(8 * step, counts_ref[step + 1])
            return pltpu.make_async_copy(x_ref.at[rows], o_ref.at[rows], done.at[slot])

        @pl.loop(0, 3)
        def _(step):
            copy(step - 1, lax.rem(step - 1, 2)).wait()
            copy(step, step % 2).start()

        copy(2, 0).wait()

    x = random((24, 128))
    scratch = [pltpu.SemaphoreType.DMA((2,))]
    call = pl.pallas_call(body, like(x), in_specs=[SMEM, HBM], scratch_shapes=scratch)
    program = harness.compile_jax(call, ints(0, 8, 8, 8), x)
    harness.assert_close(program.run(ints(0, 8, 8, 8), x, results=1).outputs[0], x)
    harness.assert_error(
        "semaphore out of bounds", program.run, ints(8, 8, 8, 8), x, results=0
    )


def test_copies_through_smem():
    def body(x_ref, o_ref, scalars):
        pltpu.sync_copy(x_ref.at[2, 3:13], scalars)
        scalars[4] += 1000
        pltpu.sync_copy(scalars, o_ref)

    x = random((4, 20), np.int32)
    expected = x[2, 3:13] + 1000 * (np.arange(10, dtype=np.int32) == 4)
    scratch = [pltpu.SMEM((10,), jnp.int32)]
    check_kernel(body, [x], expected, in_specs=[HBM], scratch_shapes=scratch)


def test_inner_pipeline_with_partial_blocks():
    def step(x_ref, o_ref):
        o_ref[...] = 1 - x_ref[...]

    def body(x_ref, o_ref):
        spec = pl.BlockSpec((32, 256), lambda i, j: (i, j))
        pltpu.emit_pipeline(step, grid=(3, 2), in_specs=[spec], out_specs=[spec])(
            x_ref, o_ref
        )

    for dtype in [np.float32, jnp.bfloat16]:
        x = random((75, 300), dtype)
        check_kernel(body, [x], 1 - x, in_specs=[HBM], out_specs=HBM)


def test_scoped_semaphores_count():
    def body(o_ref):
        @pl.loop(0, 3)
        def _(i):
            def count(semaphores):
                pl.semaphore_signal(semaphores.at[i % 2, 1], 5 + i)
                pl.semaphore_wait(semaphores.at[i % 2, 1], 2)
                o_ref[i] = pl.semaphore_read(semaphores.at[i % 2, 1])
                pl.semaphore_wait(semaphores.at[i % 2, 1], 3 + i)

            pl.run_scoped(count, pltpu.SemaphoreType.REGULAR((2, 3)))

    check_kernel(body, [], ints(3, 4, 5), out_specs=SMEM)


def test_reshaped_references():
    for dtype, shape, part, new_shape in [
        (np.float32, (4, 6, 5, 200), np.s_[1:3], (3, 4, 5, 200)),
        (np.float32, (3, 4, 16, 256), np.s_[1:2], (2, 32, 256)),
        (jnp.bfloat16, (2, 8, 4, 256), np.s_[1:], (32, 256)),
        (jnp.bfloat16, (6, 4, 128), np.s_[1:5], (2, 8, 128)),
        (np.float32, (4, 8, 256), np.s_[2:3, 3:8], (5, 256)),
        (np.float32, (4, 5, 100), np.s_[1:], (5, 3, 100)),
        (np.float32, (16, 256), np.s_[8:], (16, 128)),
    ]:

        def body(x_ref, o_ref, read_ref, part=part, new_shape=new_shape):
            pltpu.sync_copy(x_ref.at[part].reshape(new_shape), read_ref)
            pltpu.sync_copy(x_ref, o_ref)
            view = o_ref.at[part].reshape(new_shape)
            view[1:2] = 1 - view[0:1]

        x = random(shape, dtype)
        changed = x[part].reshape(new_shape).copy()
        changed[1] = 1 - changed[0]
        expected = x.copy()
        expected[part] = changed.reshape(x[part].shape)
        check_kernel(body, [x], [expected, x[part].reshape(new_shape)], in_specs=[HBM])


def test_bitcast_references():
    for first in [4, 3]:

        def body(x_ref, o_ref, first=first):
            o_ref[...] = x_ref.at[first : first + 20].bitcast(jnp.int32)[1:9]

        x = random((32, 256), np.int16)
        rows = x[first + 2 : first + 18].astype(np.int32)
        check_kernel(body, [x], rows[0::2] & 0xFFFF | rows[1::2] << 16)


harness.run_tests(globals())
