# RUN: %python %s

"""Nests that share a pipeline without a product give the right answer."""

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import pallas as pl


def center(x):
    for _ in range(2):
        x = x - x.max(-1, keepdims=True) + jnp.roll(x, 1, -1)
    return x


def kernel(x_ref, out_ref):
    out_ref[...] = center(x_ref[...])


def test_rows_that_cross_lanes():
    rng = np.random.default_rng(0)
    flags = ["-mlir-print-ir-after=tile-pipeline-nests"]
    pipelines = 0
    for shape in [(16, 128), (44, 200), (136, 384), (3, 20, 128), (2, 72, 256)]:
        x = rng.integers(-9, 10, shape).astype(np.float32)
        call = pl.pallas_call(kernel, jax.ShapeDtypeStruct(shape, x.dtype))
        program = harness.compile_jax(call, x, flags=flags)
        pipelines += "nest.pipeline" in program.messages
        harness.assert_close(program.run(x, results=1).outputs[0], center(x))
    assert pipelines > 0


harness.run_tests(globals())
