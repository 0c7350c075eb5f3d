"""Shorthand for tests of Pallas kernels, on top of harness.py."""

import inspect
import os
import re

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu

HBM = pl.BlockSpec(memory_space=pl.ANY)
SMEM = pl.BlockSpec(memory_space=pltpu.SMEM)
VMEM = pl.BlockSpec(memory_space=pltpu.VMEM)

_rng = np.random.default_rng(0)


def random(shape, dtype=np.float32):
    """Small whole numbers, so that every type holds them and sums are exact."""
    limit = 7 if jax.dtypes.itemsize_bits(dtype) == 4 else 100
    return _rng.integers(-limit, limit, shape).astype(dtype)


def ints(*values):
    return np.array(values, np.int32)


def like(array):
    return jax.ShapeDtypeStruct(array.shape, array.dtype)


def check(function, inputs, expected, **options):
    """Runs `function` on the simulator and compares it with one array or several."""
    return harness.check_jax(
        function, *inputs, reference=lambda *_: expected, **options
    )


def check_kernel(body, inputs, expected, **options):
    """As `check`, for one pallas_call of `body` that takes `options`."""
    expected = jax.tree.map(jnp.asarray, expected)
    call = pl.pallas_call(body, jax.tree.map(like, expected), **options)
    return check(call, inputs, expected)


def copy_body(x_ref, o_ref):
    o_ref[...] = x_ref[...]


def marked_line(function):
    """A pattern for the place of the line of `function` that says "# faulty"."""
    lines, first = inspect.getsourcelines(function)
    number = next(i for i, line in enumerate(lines) if "# faulty" in line)
    name = os.path.basename(inspect.getsourcefile(function))
    return f"{re.escape(name)}:{first + number}:"


def assert_fault(cause, body, program, *inputs):
    """The run must stop at the marked line of `body`, and give `cause`."""
    pattern = f"(?=.*{cause})(?=.*{marked_line(body)})"
    harness.assert_error(pattern, program.run, *inputs, results=0)
