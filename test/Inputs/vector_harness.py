"""Runs a JAX function as one Pallas kernel, on operands that are whole in VMEM."""

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import pallas as pl

_random = np.random.default_rng(0)


def sample(dtype, *shape, low=None, high=None):
    """Normal floats, or uniform integers over the type's whole range by default."""
    if jnp.issubdtype(dtype, jnp.floating):
        return _random.standard_normal(shape, np.float32).astype(dtype)
    low = jnp.iinfo(dtype).min if low is None else low
    high = jnp.iinfo(dtype).max + 1 if high is None else high
    return _random.integers(low, high, shape).astype(dtype)


def as_kernel(function, reference=None):
    """`reference` gives the results' types if `function` only traces in a kernel."""

    def call(*arrays):
        def body(*refs):
            values = function(*(ref[...] for ref in refs[: len(arrays)]))
            for ref, value in zip(
                refs[len(arrays) :], jax.tree.leaves(values), strict=True
            ):
                ref[...] = value

        shapes = jax.tree.leaves(jax.eval_shape(reference or function, *arrays))
        return pl.pallas_call(body, shapes)(*arrays)

    return call


def check(function, *arrays, reference=None, **options):
    """Compares the kernel with `reference`, or with `function` on the CPU."""
    reference = jax.jit(reference or function)
    kernel = as_kernel(function, reference)
    return harness.check_jax(kernel, *arrays, reference=reference, **options)
