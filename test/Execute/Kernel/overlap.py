# RUN: %python %s
"""Copies that run ahead of the grid, and across kernels."""

import itertools
import re

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu
from jax_harness import HBM, check, copy_body, like, random

# Tile's own kernels would get a third slot for a block of this many rows.
ROWS = 1024
SEMAPHORE = pl.BlockSpec(memory_space=pltpu.SEMAPHORE)


def has_three_slots(program):
    return f'"3x{ROWS}x128xf32"' in program.assembly


def test_random_walks_over_blocks():
    """Blocks repeat, return and end early, in the slots that they ask for."""

    def body(walk_ref, large_ref, row_ref, small_ref, single_ref, o_ref):
        o_ref[...] = large_ref[:8] + row_ref[:8] * 3 + small_ref[...] + single_ref[...]

    def walking(rows, which, **options):
        return pl.BlockSpec(
            (rows, 128), lambda i, j, walk: (walk[which, i * 3 + j], 0), **options
        )

    def call(walk, height, x):
        spec = pltpu.PrefetchScalarGridSpec(
            num_scalar_prefetch=1,
            grid=(height, 3),
            in_specs=[
                walking(ROWS, 0),
                pl.BlockSpec((ROWS, 128), lambda i, j, _: (i, 0)),
                walking(8, 1),
                walking(8, 2, pipeline_mode=pl.Buffered(1)),
            ],
            out_specs=pl.BlockSpec((8, 128), lambda i, j, _: (i * 3 + j, 0)),
        )
        result = jax.ShapeDtypeStruct((96, 128), x.dtype)
        return pl.pallas_call(body, result, grid_spec=spec)(walk, x, x, x, x)

    x = random((3 * ROWS + 24, 128))
    rng = np.random.default_rng(0)
    program = harness.compile_jax(call, np.zeros((3, 12), np.int32), np.int32(0), x)
    assert not has_three_slots(program)
    for height, choices in itertools.product([1, 2, 4], [2, 4]):
        walk = rng.integers(4 - choices, 4, (3, 12), np.int32)
        (result,) = program.run(walk, np.int32(height), x, results=1).outputs
        for step, (large, small, single) in enumerate(walk.T[: 3 * height]):
            starts = large * ROWS, step // 3 * ROWS, small * 8, single * 8
            a, b, c, d = (x[start : start + 8] for start in starts)
            harness.assert_close(result[8 * step : 8 * step + 8], a + b * 3 + c + d)


def test_only_fusions_get_a_third_slot():
    x = random((2048, 2048), np.int32)
    program = harness.compile_jax(jnp.sum, x, mcpu="tpu-v4")
    assert re.search(r'type="3x\d+x\d+xi32"', program.assembly)
    assert program.run(x, results=1).outputs[0] == x.sum()


def add(x, y, steps):
    def body(x_ref, y_ref, o_ref):
        o_ref[...] = x_ref[...] + y_ref[...]

    spec = pl.BlockSpec((len(x) // steps, 128), lambda i: (i, 0))
    call = pl.pallas_call(
        body, like(x), grid=(steps,), in_specs=[spec] * 2, out_specs=spec
    )
    return call(x, y)


def test_random_graphs_of_kernels():
    rng = np.random.default_rng(1)
    for _ in range(3):
        graph = [(*rng.integers(3 + n, size=2), rng.choice([1, 2])) for n in range(8)]

        def run(combine, *values, graph=graph):
            values = list(values)
            for left, right, steps in graph:
                values.append(combine(values[left], values[right], int(steps)))
            return values[3:]

        inputs = [random((16, 128)) for _ in range(3)]
        check(lambda *x: run(add, *x), inputs, run(lambda x, y, _: x + y, *inputs))


def test_independent_kernels_overlap():
    def copies(*arrays):
        return [pl.pallas_call(copy_body, like(x))(x) for x in arrays]

    arrays = [random((8, 128)) for _ in range(4)]
    one = check(copies, arrays[:1], arrays[:1]).stats["cycles"]
    assert check(copies, arrays, arrays).stats["cycles"] < 2 * one


def test_semaphore_passes_between_kernels():
    def start(x_ref, o_ref, semaphores):
        for half in 0, 1:
            rows = pl.ds(8 * half, 8)
            pltpu.async_copy(x_ref.at[rows], o_ref.at[rows], semaphores.at[half])

    def finish(y_ref, semaphores, o_ref):
        for half in 0, 1:
            pltpu.make_async_copy(
                y_ref.at[:8], o_ref.at[:8], semaphores.at[half]
            ).wait()

    def call(x):
        y, semaphores = pl.pallas_call(
            start,
            [like(x), pltpu.SemaphoreType.DMA((2,))],
            in_specs=[HBM],
            out_specs=[HBM, SEMAPHORE],
        )(x)
        return pl.pallas_call(
            finish,
            like(x),
            in_specs=[HBM, SEMAPHORE],
            out_specs=HBM,
            input_output_aliases={0: 0},
        )(y, semaphores)

    x = random((16, 128))
    check(call, [x], x)


harness.run_tests(globals())
