# RUN: %python %s
"""Grids and block specs."""

import harness
import jax.numpy as jnp
import numpy as np
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu
from jax_harness import SMEM, check, check_kernel, copy_body, ints, like, random


def test_partial_blocks():
    for dtype, shape, block in [
        (np.float32, (37, 300), (16, 256)),
        (jnp.bfloat16, (75, 300), (24, 256)),
        (np.int8, (64, 384), (8, 256)),
        (jnp.int4, (70, 256), (8, 128)),
        (np.float32, (3, 21, 200), (2, 8, 200)),
        (np.float32, (1000,), (128,)),
        (jnp.bfloat16, (5000,), (1024,)),
    ]:
        x = random(shape, dtype)
        spec = pl.BlockSpec(block, lambda *index: index)
        grid = tuple(map(pl.cdiv, shape, block))
        check_kernel(copy_body, [x], x, grid=grid, in_specs=[spec], out_specs=spec)


def test_squeezed_and_permuted_blocks():
    x = random((3, 5, 8, 128))
    check_kernel(
        copy_body,
        [x],
        x.swapaxes(0, 1)[::-1],
        grid=(3, 5),
        in_specs=[pl.BlockSpec((None, None, 8, 128), lambda i, j: (i, j, 0, 0))],
        out_specs=pl.BlockSpec((None, None, 8, 128), lambda i, j: (4 - j, i, 0, 0)),
    )


def test_element_blocks_with_padding():
    def body(x_ref, o_ref):
        row = pl.program_id(0) * 8 - 3 + jnp.arange(16)[:, None]
        x = jnp.where((row >= 0) & (row < 32), x_ref[...].astype(jnp.float32), 0)
        o_ref[...] = x[:8] + x[8:]

    for dtype in [np.float32, jnp.bfloat16]:
        x = random((32, 256), dtype)
        padded = np.pad(x.astype(np.float32), [(3, 5), (0, 0)])
        block = (pl.Element(16, (3, 5)), pl.Element(256))
        check_kernel(
            body,
            [x],
            padded[:32] + padded[8:],
            grid=(4,),
            in_specs=[pl.BlockSpec(block, lambda i: (i * 8, 0))],
            out_specs=pl.BlockSpec((8, 256), lambda i: (i, 0)),
        )


def accumulate(x_ref, o_ref):
    @pl.when(pl.program_id(1) == 0)
    def _():
        o_ref[...] = jnp.zeros_like(o_ref)

    o_ref[...] += x_ref[...]


def test_revisited_output_with_either_buffering():
    x = random((40, 384))
    for mode in [pl.Buffered(1), pl.Buffered(2)]:
        check_kernel(
            accumulate,
            [x],
            x.reshape(40, 3, 128).sum(1),
            grid=(5, 3),
            in_specs=[pl.BlockSpec((8, 128), lambda i, j: (i, j), pipeline_mode=mode)],
            out_specs=pl.BlockSpec((8, 128), lambda i, j: (i, 0), pipeline_mode=mode),
        )


def test_output_revisited_after_other_blocks():
    def body(x_ref, o_ref):
        o_ref[...] = x_ref[...] + jnp.where(pl.program_id(0) == 0, 0, o_ref[...])

    x = random((24, 256))
    mode = pl.Buffered(1, revisit=pl.RevisitMode.ANY)
    check_kernel(
        body,
        [x],
        x.reshape(3, 8, 256).sum(0),
        grid=(3, 2),
        in_specs=[pl.BlockSpec((8, 128), lambda i, j: (i, j))],
        out_specs=pl.BlockSpec((8, 128), lambda i, j: (0, j), pipeline_mode=mode),
    )


def test_unchanged_block_is_not_fetched_again():
    def body(x_ref, o_ref):
        o_ref[...] = x_ref[:8]

    def count_cycles(repeats):
        x = random((16 * 1024, 128))
        run = check_kernel(
            body,
            [x],
            np.concatenate([x[i // repeats * 1024 :][:8] for i in range(16)]),
            grid=(16,),
            in_specs=[pl.BlockSpec((1024, 128), lambda i: (i // repeats, 0))],
            out_specs=pl.BlockSpec((8, 128), lambda i: (i, 0)),
        )
        return run.stats["cycles"]

    assert count_cycles(8) < count_cycles(1)


def test_prefetched_scalars_choose_blocks():
    def body(order_ref, x_ref, o_ref):
        o_ref[...] = x_ref[...] + order_ref[pl.program_id(0)].astype(jnp.float32)

    x = random((5, 8, 128))
    for dtype in [np.int32, np.int8]:
        order = np.array([3, 3, 0, 4, 4, 4, 1], dtype)
        pick = lambda i, order: (order[i].astype(jnp.int32), 0, 0)
        spec = pltpu.PrefetchScalarGridSpec(
            num_scalar_prefetch=1,
            grid=(7,),
            in_specs=[pl.BlockSpec((None, 8, 128), pick)],
            out_specs=pl.BlockSpec((None, 8, 128), lambda i, order: (i, 0, 0)),
        )
        check_kernel(body, [order, x], x[order] + order[:, None, None], grid_spec=spec)


def test_dynamic_grid_with_aliased_output():
    def body(x_ref, o_ref):
        o_ref[...] = x_ref[...] + pl.num_programs(0).astype(jnp.float32)

    def call(count, x):
        spec = pl.BlockSpec((8, 128), lambda i, j: (i, j))
        options = {"in_specs": [spec], "out_specs": spec}
        return pl.pallas_call(
            body, like(x), grid=(count, 2), input_output_aliases={0: 0}, **options
        )(x)

    x = random((40, 256))
    program = harness.compile_jax(call, np.int32(0), x)
    for count in [0, 1, 4]:
        expected = x.copy()
        expected[: 8 * count] += count
        harness.assert_close(
            program.run(np.int32(count), x, results=1).outputs[0], expected
        )


def test_aliased_block_is_poison_where_it_is_not_written():
    def body(x_ref, o_ref):
        o_ref[2:3] = x_ref[5:6]

    x = random((24, 128))
    expected = np.full_like(x, np.nan)
    expected[2::8] = x[5::8]
    spec = pl.BlockSpec((8, 128), lambda i: (i, 0))
    options = {"in_specs": [spec], "out_specs": spec, "input_output_aliases": {0: 0}}
    check_kernel(body, [x], expected, grid=(3,), **options)


def test_blocks_in_smem():
    def body(x_ref, scale_ref, o_ref):
        @pl.loop(0, 8)
        def _(row):
            o_ref[row, 0] = x_ref[row, 2] * scale_ref[0]

    x = random((20, 3), np.int32)
    rows = lambda width: pl.BlockSpec(
        (8, width), lambda i: (i, 0), memory_space=pltpu.SMEM
    )
    options = {"in_specs": [rows(3), SMEM], "out_specs": rows(1)}
    check_kernel(body, [x, ints(7)], x[:, 2:] * 7, grid=(3,), **options)


def test_kernels_in_sequence_share_memory():
    def body(x_ref, o_ref, scratch):
        scratch[-8:] = x_ref[...] * 2
        o_ref[...] = scratch[-8:]

    def call(x):
        scratch = [pltpu.VMEM((20_000, 128), x.dtype)]
        for _ in range(16):
            x = pl.pallas_call(body, like(x), scratch_shapes=scratch)(x)
        return x

    x = random((8, 128))
    check(call, [x], x * 2**16)


harness.run_tests(globals())
