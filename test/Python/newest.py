# RUN: rm -rf %t && env PYTHONPATH=%root/python TILE_CACHE_DIR=%t \
# RUN:   %python -m pytest -q -p no:cacheprovider %s
"""What JAX lowers differently in its newest version."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import tile_tpu
from jax import lax
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu

X = np.linspace(0.5, 3, 1024, dtype=np.float32).reshape(8, 128)
needs_newest = pytest.mark.skipif(jax.__version_info__ < (0, 12), reason="older JAX")


def in_kernel(function, like, *arrays):
    def body(*refs):
        refs[-1][...] = function(*(ref[...] for ref in refs[:-1]))

    with tile_tpu.simulate("v6e"):
        return pl.pallas_call(body, jax.ShapeDtypeStruct(like.shape, like.dtype))(
            *arrays
        )


@pytest.mark.parametrize(
    "function", [jnp.exp2, jnp.log2, lambda x: jax.nn.gelu(x, approximate=False)]
)
def test_functions(function):
    result = tile_tpu.compile(function, X)(X)
    np.testing.assert_allclose(result, function(X), rtol=1e-5, atol=1e-6)


@needs_newest
def test_unstable_top_k():
    values, at = tile_tpu.compile(lambda x: lax.top_k(x, 3, is_stable=False), X)(X)
    np.testing.assert_array_equal(values, X[:, :-4:-1])
    np.testing.assert_array_equal(at, np.tile([127, 126, 125], (8, 1)))


@needs_newest
def test_unsigned_gather_indices():
    x, at = (
        np.float32(np.arange(2000).reshape(8, 250)),
        np.full((8, 250), 240, np.uint8),
    )
    result = in_kernel(lambda x, at: jnp.take_along_axis(x, at, 1), x, x, at)
    np.testing.assert_array_equal(result, np.take_along_axis(x, at, 1))


@needs_newest
def test_nine_passes():
    y = np.tile(X, (16, 1))
    dot = lambda x, y: jnp.dot(x, y, precision=lax.DotAlgorithmPreset.BF16_BF16_F32_X9)
    np.testing.assert_allclose(in_kernel(dot, X, X, y), np.float64(X) @ y, rtol=1e-5)


@needs_newest
def test_stochastic_rounding_to_int4():
    x = np.repeat(np.float32([2.25, -3.5, 100, -100]), 16 * 128).reshape(64, 128)
    bits = np.random.default_rng(0).integers(0, 2**32, x.shape, np.uint32)
    rounds = lambda x, bits: pltpu.stochastic_round(x, bits, target_dtype=jnp.int4)
    result = np.float32(in_kernel(rounds, x.astype(jnp.int4), x, bits)).reshape(4, -1)
    np.testing.assert_allclose(result.mean(1), [2.25, -3.5, 7, -8], atol=0.04)
    assert set(result[0]) == {2, 3}


@needs_newest
def test_kernel_with_an_operand_in_smem():
    def body(at_ref, x_ref, o_ref):
        pltpu.sync_copy(x_ref.at[pl.ds(at_ref[1], 2)], o_ref)

    def call(at, x):
        mesh = pltpu.TensorCoreMesh(axis_name="core", num_cores=1)
        kernel = pl.kernel(body, jax.ShapeDtypeStruct((2, 128), x.dtype), mesh=mesh)
        return kernel(pltpu.with_memory_space_constraint(at, pltpu.SMEM), x)

    at = np.int32([0, 5])
    np.testing.assert_array_equal(tile_tpu.compile(call, at, X)(at, X), X[5:7])


@needs_newest
@pytest.mark.parametrize("version", range(15, 24))
def test_each_mosaic_version(version, monkeypatch):
    monkeypatch.setattr("jax._src.tpu_custom_call._FWD_COMPAT_VERSION", version)
    function = lambda x: pltpu.roll(x, 3, 1) + jnp.argmax(x, 1, keepdims=True)
    np.testing.assert_array_equal(in_kernel(function, X, X), np.roll(X, 3, 1) + 127)
