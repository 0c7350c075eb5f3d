# RUN: %python %s
"""Kernels that break a promise to the compiler fault, at their own line."""

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu
from jax_harness import (
    HBM,
    SMEM,
    VMEM,
    assert_fault,
    check_kernel,
    copy_body,
    ints,
    like,
    random,
)

X = random((32, 128))
ROWS = pl.BlockSpec((8, 128), lambda i, *_: (i, 0))
HAS_TWO_CORES = harness.MCPU in ("tpu-v4", "tpu-v5p")


def compile_kernel(body, result, *inputs, **options):
    return harness.compile_jax(pl.pallas_call(body, like(result), **options), *inputs)


def get_warnings(program, *inputs):
    found = program.report(*inputs)["findings"]
    return [each["message"] for each in found if each["severity"] == "warning"]


def test_false_multiple():
    def load(at_ref, x_ref, o_ref):
        at = pl.multiple_of(at_ref[0], 8)  # faulty
        o_ref[...] = x_ref[pl.ds(at, 8)]

    def copy(at_ref, x_ref, o_ref):
        at = pl.multiple_of(at_ref[0], 8)  # faulty
        pltpu.sync_copy(x_ref.at[pl.ds(at, 8)], o_ref)

    def in_loop(at_ref, x_ref, o_ref):
        @pl.loop(0, at_ref[0] + 1, step=at_ref[0])
        def _(row):
            at = pl.multiple_of(row, 8)  # faulty
            o_ref[...] = x_ref[pl.ds(at, 8)]

    for body, space in (load, VMEM), (copy, HBM), (in_loop, VMEM):
        program = compile_kernel(body, X[:8], ints(0), X, in_specs=[SMEM, space])
        harness.assert_close(program.run(ints(16), X, results=1).outputs[0], X[16:24])
        assert_fault("multiple of 8, but the value is 12", body, program, ints(12), X)


def test_false_multiple_that_is_known_when_compiling():
    def body(x_ref, o_ref):
        at = pl.multiple_of(pl.program_id(0) + 3, 8)  # faulty
        o_ref[...] = x_ref[pl.ds(at, 8)]

    program = compile_kernel(body, X[:8], X, grid=(1,))
    assert_fault("multiple of 8", body, program, X)


def test_false_multiple_in_an_index_map():
    def index_map(i, at_ref):
        return pl.multiple_of(at_ref[0], 8), 0  # faulty

    block = pl.BlockSpec((pl.Element(8), pl.Element(128)), index_map)
    spec = pltpu.PrefetchScalarGridSpec(1, (1,), [block], ROWS)
    body = lambda _, x_ref, o_ref: copy_body(x_ref, o_ref)
    program = compile_kernel(body, X[:8], ints(0), X, grid_spec=spec)
    harness.assert_close(program.run(ints(8), X, results=1).outputs[0], X[8:16])
    assert_fault("multiple of 8", index_map, program, ints(4), X)


def test_false_multiple_that_nothing_relies_on_is_a_warning():
    def body(at_ref, x_ref, o_ref):
        at = pl.multiple_of(at_ref[0], 8)
        o_ref[...] = x_ref[:8]

        @pl.when(at_ref[0] >= 0)
        def _():
            o_ref[...] = x_ref[pl.ds(at, 8)]

    program = compile_kernel(body, X[:8], ints(0), X, in_specs=[SMEM, VMEM])
    assert "the value is -1" in get_warnings(program, ints(-1), X)[0]


def test_a_promise_costs_no_cycles():
    def count_cycles(promise):
        def body(at_ref, x_ref, o_ref):
            @pl.loop(0, 4)
            def _(i):
                o_ref[i] = x_ref[promise(at_ref[i])]

        x, at = random((32,)), ints(0, 8, 16, 24)
        options = {"in_specs": [SMEM, SMEM], "out_specs": SMEM}
        return check_kernel(body, [at, x], x[at], **options).stats["cycles"]

    assert count_cycles(lambda at: pl.multiple_of(at, 8)) <= count_cycles(lambda at: at)


def check_masked_store(dtype, rows):
    def body(at_ref, x_ref, o_ref):
        o_ref[...] = jnp.zeros_like(o_ref)
        row = jax.lax.broadcasted_iota(jnp.int32, x_ref.shape, 0)
        window = o_ref.at[1, pl.ds(at_ref[0], len(x))]
        pltpu.store(window, x_ref[...], mask=row < at_ref[1])  # faulty

    x, y = random((8, 128), dtype), np.zeros((3, rows, 128), dtype)
    program = compile_kernel(body, y, ints(0, 0), x, in_specs=[SMEM, VMEM])
    y[1, -3:] = x[:3]
    harness.assert_close(program.run(ints(rows - 3, 3), x, results=[y]).outputs[0], y)
    for at in ints(rows - 3, 4), ints(rows, 1), ints(-1, 8):
        assert_fault("store.* out of bounds", body, program, at, x)


def test_masked_store_past_its_slab():
    check_masked_store(np.float32, 16)
    check_masked_store(np.int32, 13)


def accumulate(x_ref, o_ref):
    @pl.when(pl.program_id(0) == 0)
    def _():
        o_ref[...] = jnp.zeros_like(o_ref)

    o_ref[...] += x_ref[...]


def test_output_that_is_left_and_revisited():
    pattern = r"revisits block \(0, 0\) of output 0"
    blocks = pl.BlockSpec((8, 128), lambda i, j: (2 * i + j, 0))
    inner = pl.BlockSpec((8, 128), lambda i, j: (j, 0))
    options = {"grid": (2, 2), "in_specs": [blocks], "out_specs": inner}
    program = compile_kernel(accumulate, X[:16], X, **options)
    harness.assert_error(
        pattern + r".*promises\.py|promises\.py.*" + pattern, program.run, X, results=1
    )

    # The last step overwrites all that the first wrote.
    program = compile_kernel(copy_body, X[:16], X, **options)
    harness.assert_close(program.run(X, results=1).outputs[0], X[16:])
    assert "revisits" in get_warnings(program, X)[0]


def test_revisit_that_depends_on_data():
    def body(_, x_ref, o_ref):
        o_ref[:1] = x_ref[:1]  # faulty

    chosen = pl.BlockSpec((8, 128), lambda i, order: (order[i], 0))
    spec = pltpu.PrefetchScalarGridSpec(1, (4,), [ROWS], chosen)
    program = compile_kernel(body, X, ints(0, 0, 0, 0), X, grid_spec=spec)
    assert not get_warnings(program, ints(3, 3, 0, 1), X)
    assert_fault(r"revisits block \(3, 0\)", body, program, ints(3, 0, 0, 3), X)


def test_parallel_steps_that_share_an_output():
    def body(x_ref, o_ref):
        o_ref[...] = x_ref[...]  # faulty

    parallel = pltpu.CompilerParams(dimension_semantics=["parallel"])
    for rows, index_map in (8, lambda i: (0, 0)), (16, lambda i: (i // 2, 0)):
        options = {"in_specs": [ROWS], "out_specs": pl.BlockSpec((8, 128), index_map)}
        program = compile_kernel(
            body, X[:rows], X, grid=(4,), compiler_params=parallel, **options
        )
        if HAS_TWO_CORES:
            assert_fault("parallel.*race", body, program, X)
        else:
            assert "would be a race" in get_warnings(program, X)[0]


def test_parallel_steps_with_blocks_of_their_own():
    spec = pl.BlockSpec((8, 128), lambda i, j: (3 - i, 0))
    order = pltpu.CompilerParams(dimension_semantics=["parallel", "arbitrary"])
    options = {"in_specs": [spec], "out_specs": spec, "compiler_params": order}
    program = compile_kernel(copy_body, X, X, grid=(4, 2), **options)
    assert not get_warnings(program, X)


def test_a_discarded_scalar_may_be_out_of_bounds():
    def pick(table, at):
        def body(table_ref, at_ref, o_ref):
            loaded = table_ref[at_ref[0]] + 1
            o_ref[0] = jax.lax.select(at_ref[0] >= 0, loaded, -7)

        result = jax.ShapeDtypeStruct((1,), np.int32)
        call = pl.pallas_call(body, result, in_specs=[SMEM] * 2, out_specs=SMEM)
        return call(table, at)

    table = np.arange(10, 15, dtype=np.int32)
    program = harness.compile_jax(pick, table, table[:1])

    def run(at):
        return program.run(table, np.int32([at]), results=1).outputs[0]

    assert [run(at)[0] for at in (3, -2, -(2**30))] == [14, -7, -7]
    harness.assert_error("load out of bounds of 5xi32", run, 5)


harness.run_tests(globals())
