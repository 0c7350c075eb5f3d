# RUN: rm -rf %t && env PYTHONPATH=%root/python:%root/examples TILE_CACHE_DIR=%t \
# RUN:   %python -m pytest -q -p no:cacheprovider %s
"""Inside simulate(), code finds the chosen TPU, and kernels behave as on one."""

import functools

import jax
import jax.numpy as jnp
import kernels
import numpy as np
import pytest
import tile_tpu
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu

X = np.arange(16 * 128, dtype=np.float32).reshape(16, 128)
HBM = pl.BlockSpec(memory_space=pl.ANY)
SEMAPHORE = pl.BlockSpec(memory_space=pltpu.SEMAPHORE)
add = functools.partial(kernels.add, block_rows=8)


def test_devices():
    with tile_tpu.simulate("v6e"):
        assert jax.default_backend() == "tpu"
        for device in *jax.devices(), *jax.local_devices(), *jax.devices("tpu"):
            assert (device.platform, device.device_kind) == ("tpu", "TPU v6 lite")
        assert jax.device_put(X, jax.devices()[0])[1, 0] == 128
    assert jax.default_backend() == jax.devices()[0].platform == "cpu"


def test_platform_dependent():
    function = jax.jit(
        lambda x: jax.lax.platform_dependent(
            x, tpu=lambda x: add(x, x), cpu=jnp.negative
        )
    )
    np.testing.assert_array_equal(function(X), -X)
    with tile_tpu.simulate() as run:
        np.testing.assert_array_equal(function(X), 2 * X)
        # JAX's own choices still suit the CPU that runs them.
        np.testing.assert_allclose(jnp.linalg.cholesky(4 * jnp.eye(3)), 2 * np.eye(3))
    assert len(run.reports) == 1
    np.testing.assert_array_equal(function(X), -X)


def test_under_a_mesh():
    def shard(x):
        return add(x, x) + pltpu.get_tpu_info().generation

    for chip, generation in ("v4", 4), ("7x", 7):
        with tile_tpu.simulate(chip) as run:
            mesh = jax.make_mesh((1,), ("x",), axis_types=(jax.sharding.AxisType.Auto,))
            spec = jax.P("x")
            mapped = jax.shard_map(
                shard, in_specs=spec, out_specs=spec, check_vma=False
            )
            with jax.set_mesh(mesh):
                np.testing.assert_array_equal(jax.jit(mapped)(X), 2 * X + generation)
        assert [report.chip for report in run.reports] == [chip]


def test_interpreted_kernel_draws_a_warning():
    def body(x_ref, o_ref):
        o_ref[...] = x_ref[...]

    with (
        tile_tpu.simulate() as run,
        pytest.warns(tile_tpu.KernelWarning, match="interpret=True") as seen,
    ):
        pl.pallas_call(body, kernels.like(X), interpret=True)(X)
    assert not run.reports and seen[0].filename == __file__


def test_empty_arrays_are_poison():
    function = jax.jit(lambda x: add(x, jax.lax.empty(x.shape, x.dtype)))
    with tile_tpu.simulate():
        assert np.isnan(function(X)).all()
        assert np.isnan(np.float32(jax.lax.empty((3,), jnp.bfloat16))).all()
        assert jax.lax.empty((), jnp.int32) == 0x7FFF7FFF
    assert jax.lax.empty((), jnp.int32) == 0


def test_aliased_array_is_updated_in_place():
    def body(rows_ref, _, o_ref):
        pltpu.sync_copy(rows_ref, o_ref.at[32:48])

    cache = jnp.ones((4096, 128))
    options = {"in_specs": [pl.BlockSpec(), HBM], "out_specs": HBM}
    call = pl.pallas_call(
        body, kernels.like(cache), input_output_aliases={1: 0}, **options
    )
    with tile_tpu.simulate() as run:
        np.testing.assert_array_equal(call(X, cache), cache.at[32:48].set(X))
    assert run.reports[0].data["hbm_bytes_written"] == X.nbytes


@pytest.mark.parametrize("waits", [0, 1, 2])
def test_semaphore_that_is_handed_on(waits):
    def start(x_ref, o_ref, semaphore):
        pltpu.make_async_copy(x_ref, o_ref, semaphore).start()

    def finish(x_ref, o_ref, semaphore, _):
        pltpu.make_async_copy(x_ref, o_ref, semaphore).wait()

    @jax.jit
    def copy(x):
        shapes = kernels.like(x), pltpu.SemaphoreType.DMA(())
        y, semaphore = pl.pallas_call(
            start, shapes, in_specs=[HBM], out_specs=(HBM, SEMAPHORE)
        )(x)
        for _ in range(waits):
            y = pl.pallas_call(
                finish,
                kernels.like(x),
                in_specs=[HBM, HBM, SEMAPHORE],
                out_specs=HBM,
                input_output_aliases={1: 0},
            )(x, y, semaphore)
        return y

    def run():
        with tile_tpu.simulate():
            return copy(X)

    if waits == 1:
        np.testing.assert_array_equal(run(), X)
        return
    with pytest.raises(tile_tpu.SimulationError, match="semaphore") as caught:
        run()
    assert caught.value.filename == __file__


def test_default_vmem_limit(monkeypatch):
    def body(x_ref, o_ref, scratch):
        scratch[:16] = x_ref[...]
        o_ref[...] = scratch[:16]

    def run():
        scratch = pltpu.VMEM((20 * 2048, 128), X.dtype)
        with tile_tpu.simulate("v5e") as run:
            pl.pallas_call(body, kernels.like(X), scratch_shapes=[scratch])(X)
        return run.reports[0]

    with pytest.warns(tile_tpu.KernelWarning, match="16 MiB unless vmem_limit_bytes"):
        assert "vmem_limit_bytes" in str(run())
    monkeypatch.setenv("LIBTPU_INIT_ARGS", "--xla_tpu_scoped_vmem_limit_kib=32768")
    jax.clear_caches()
    assert not run().data["findings"]
