# RUN: rm -rf %t && env PYTHONPATH=%root/python TILE_CACHE_DIR=%t %python -m pytest \
# RUN:   -q -p tile_tpu.pytest_plugin -p no:cacheprovider --tpu-device=%mcpu %s
"""Tile as JAX's device."""

import concurrent.futures
import os
import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import tile_tpu
from jax import lax
from jax.experimental import io_callback
from jax.experimental import pallas as pl
from numpy.testing import assert_array_equal

X = np.arange(24 * 130, dtype=np.float32).reshape(24, 130)


def run_python(code, chip):
    environment = os.environ | {"TILE_TPU": chip}
    command = [sys.executable, "-c", f"import jax\n{code}"]
    done = subprocess.run(command, env=environment, text=True, capture_output=True)
    return done.stdout + done.stderr


def test_the_switch():
    code = "print(jax.default_backend(), jax.devices()[0].device_kind)"
    assert "tpu TPU v4" in run_python(code, "v4")
    assert "cpu cpu" in run_python(code, "")
    assert "did you mean" in run_python(code, "v6ee")
    late = run_python("jax.devices(); import tile_tpu; tile_tpu.use('v4')", "")
    assert "must come before" in late


def test_arrays_come_back_as_they_went():
    for kind in bool, jnp.int4, np.uint16, jnp.bfloat16, np.complex64:
        x = (X % 7).astype(kind)[::-2, 3:].T
        assert_array_equal(jax.device_put(x), x)
        assert_array_equal(jnp.flip(jax.device_put(x), 0), x[::-1])
    assert jnp.zeros((0, 3)).sum() == 0


def test_every_operation_is_simulated():
    x = jax.device_put(X)
    with tile_tpu.profile() as run:
        assert (x + 1).max() == X.max() + 1
    assert len(run.reports) >= 2
    assert run.reports[0].data["hbm_bytes_read"] >= X.nbytes


def test_memories():
    [device] = jax.devices()
    used = lambda: device.memory_stats()["bytes_in_use"]
    before, x = used(), jax.device_put(X)
    assert used() == before + X.nbytes
    host = jax.device_put(x, x.sharding.with_memory_kind("pinned_host"))
    y = jax.jit(jnp.negative, donate_argnums=0)(x)
    assert x.is_deleted() and used() == before + X.nbytes
    assert_array_equal(jax.device_put(y, jax.devices("cpu")[0]), -np.asarray(host))
    with pytest.raises(jax.errors.JaxRuntimeError, match="RESOURCE_EXHAUSTED"):
        jnp.ones((2**18, 2**17))


def test_callbacks_run_in_order_inside_loops():
    seen = []

    def note(step, z):
        seen.append(int(step))
        return np.asarray(jnp.conj(z))

    def step(number, z):
        return io_callback(note, jax.typeof(z), number, z, ordered=True) * 2

    z = (X + 1j).astype(np.complex64)
    assert_array_equal(jax.jit(lambda z: lax.fori_loop(0, 3, step, z))(z), z.conj() * 8)
    assert seen == [0, 1, 2]


def test_errors_leave_the_device_working():
    def refuse(x):
        raise KeyError("no such thing")

    with pytest.raises(jax.errors.JaxRuntimeError, match="no such thing"):
        jax.pure_callback(refuse, jax.typeof(X), X)

    def body(x_ref, out_ref):
        out_ref[...] = x_ref[pl.ds(pl.program_id(0) * 24, 8)]

    call = pl.pallas_call(body, jax.typeof(X[:8]), grid=(2,))
    line = body.__code__.co_firstlineno + 1
    with pytest.raises(jax.errors.JaxRuntimeError, match=f"device.py:{line}: .*bounds"):
        call(X)
    assert_array_equal(jnp.asarray(X) * 2, X * 2)


def test_analyses():
    x = jax.ShapeDtypeStruct((256, 256), jnp.bfloat16)
    compiled = jax.jit(lambda x, y: x @ y, donate_argnums=0).lower(x, x).compile()
    assert compiled.cost_analysis()["flops"] == 2 * 256**3
    assert compiled.cost_analysis()["bytes accessed"] == 3 * 2 * 256**2
    assert compiled.memory_analysis().output_size_in_bytes == 2 * 256**2


def test_threads():
    x = jax.device_put(X)
    with concurrent.futures.ThreadPoolExecutor(3) as pool:
        assert_array_equal(
            list(pool.map(lambda n: x * n, range(9))), [X * n for n in range(9)]
        )
