# RUN: %python %s
"""A run without values gives the report of a full one."""

import json
import resource

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu

rng = np.random.default_rng(0)


def time(program, *inputs):
    """None leaves an input out."""
    folder = program.path.parent
    command = ["tile-sim", program.path.name, "--timing-only", "--report=timed.json"]
    for number, array in enumerate(inputs):
        if array is not None:
            np.save(folder / f"in{number}.npy", array)
        command += ["-i", "_" if array is None else f"in{number}.npy"]
    harness.run_tool(command, folder)
    return json.loads((folder / "timed.json").read_text())


def test_huge_arguments_take_no_memory():
    """This comes first, since the peak is that of all children so far."""
    x = jax.ShapeDtypeStruct((1 << 13, 1 << 20), np.int8)
    spec = pl.BlockSpec((32, 1024), lambda i: (i, 4 * i))

    def body(x_ref, out_ref):
        out_ref[...] = x_ref[...]

    call = pl.pallas_call(body, x, grid=(256,), in_specs=[spec], out_specs=spec)
    report = time(harness.compile_jax(call, x, mcpu="tpu-v6e"))
    assert report["hbm_bytes_read"] == 256 * 32 * 1024
    assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss < 1 << 20


def test_inputs_that_do_not_matter():
    x = rng.standard_normal((300, 300), np.float32)
    for mcpu in "tpu-v4", "tpu-7x":
        program = harness.compile_jax(lambda x: jax.nn.softmax(x @ x.T), x, mcpu=mcpu)
        assert time(program) == program.report(x)


def test_indices_matter():
    def body(rows_ref, x_ref, out_ref):
        @pl.when(rows_ref[pl.program_id(0)] > 1)
        def _():
            out_ref[...] = jnp.exp(x_ref[...])

    def call(x, rows):
        spec = pltpu.PrefetchScalarGridSpec(
            num_scalar_prefetch=1,
            grid=(4,),
            in_specs=[pl.BlockSpec((64, 128), lambda i, rows: (rows[i], 0))],
            out_specs=pl.BlockSpec((64, 128), lambda i, _: (i, 0)),
        )
        return pl.pallas_call(body, jax.typeof(x), grid_spec=spec)(rows, x)

    x = np.ones((256, 128), np.float32)
    choices = np.array([[0, 0, 0, 0], [3, 1, 2, 0]], np.int32)
    program = harness.compile_jax(call, x, choices[0])
    reports = [time(program, None, rows) for rows in choices]
    assert reports == [program.report(x, rows) for rows in choices]
    assert reports[0]["cycles"] != reports[1]["cycles"]
    harness.assert_error("argument 1 .* needs an input", time, program)


def test_a_product_decides_a_loop():
    def settle(x):
        return lax.while_loop(lambda y: (y @ y).max() > 1, lambda y: y / 2, x)

    x = np.abs(rng.standard_normal((128, 128), np.float32))
    for mcpu in "tpu-v5e", "tpu-7x":
        program = harness.compile_jax(settle, x, mcpu=mcpu)
        assert time(program, x) == program.report(x)
        assert time(program, x * 64)["cycles"] > time(program, x)["cycles"]


def test_results_are_refused():
    x = np.ones(8, np.float32)
    program = harness.compile_jax(jnp.negative, x)
    options = {"results": 1, "flags": ["--timing-only"]}
    harness.assert_error("timing-only", program.run, x, **options)


harness.run_tests(globals())
