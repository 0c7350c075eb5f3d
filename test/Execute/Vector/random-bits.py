# RUN: %python %s
# UNSUPPORTED: tpu-v3, tpu-v5p
"""Large draws of random bits repeat for a seed, and look independent."""

import harness
import jax
import numpy as np
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu

SHAPE = 256, 512


def body(seed_ref, first_ref, second_ref):
    pltpu.prng_seed(seed_ref[0])
    first_ref[...] = pltpu.prng_random_bits(SHAPE)
    second_ref[...] = pltpu.prng_random_bits(SHAPE)


call = pl.pallas_call(
    body,
    [jax.ShapeDtypeStruct(SHAPE, np.int32)] * 2,
    in_specs=[pl.BlockSpec(memory_space=pltpu.SMEM)],
)
program = harness.compile_jax(call, np.zeros(1, np.int32))
(a, b), (again, _), (other, _) = (
    program.run(np.array([seed], np.int32), results=2).outputs for seed in (7, 7, 8)
)
harness.assert_close(again, a)

neighbours = [a ^ np.roll(a, 1, axis) for axis in (0, 1)]
for words in a, b, a ^ b, a ^ other, *neighbours:
    ones = np.unpackbits(words.view(np.uint8).reshape(-1, 4), axis=1).mean(0)
    assert np.abs(ones - 0.5).max() < 5 * 0.5 / np.sqrt(words.size), ones
