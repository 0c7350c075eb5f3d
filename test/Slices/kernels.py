# RUN: rm -rf %t && env PYTHONPATH=%root/python TILE_CACHE_DIR=%t %python -m pytest \
# RUN:   -q -p tile_tpu.pytest_plugin -p no:cacheprovider --tpu-device=v4:2x2x1 %s
"""Kernels on four chips of two cores: their answers, faults and reports."""

import functools
import json

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import tile_tpu
from jax import lax
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu
from jax.sharding import PartitionSpec as P
from numpy.testing import assert_allclose, assert_array_equal

DMA = pltpu.SemaphoreType.DMA


def data(*shape):
    return np.random.default_rng(shape).integers(-3, 4, shape).astype(np.float32)


def run(function, x):
    mesh = jax.make_mesh((4,), "x", axis_types=(jax.sharding.AxisType.Auto,))
    spec = P("x")
    x = jax.device_put(x, jax.NamedSharding(mesh, spec))
    with tile_tpu.profile() as profile:
        y = jax.jit(
            jax.shard_map(
                function, mesh=mesh, in_specs=spec, out_specs=spec, check_vma=False
            )
        )(x)
    return y, profile.reports[-1]


def neighbour(step):
    return {"x": lax.rem(lax.axis_index("x") + 4 + step, 4)}


def call(kernel, *scratch, **options):
    return lambda x: pl.pallas_call(
        kernel,
        jax.ShapeDtypeStruct(x.shape, x.dtype),
        scratch_shapes=scratch,
        **options,
    )(x)


def test_scoped_buffers_exist_before_their_scope():
    """Device 0 is still busy with other scratch when its neighbour's copy comes."""

    def kernel(x_ref, out_ref):
        def dawdle(scratch):
            scratch[...] = x_ref[...]

            @pl.loop(0, jnp.where(lax.axis_index("x") == 0, 500, 0))
            def _(_):
                scratch[...] += 1

            out_ref[...] = scratch[...]

        def swap(inbox, sent, received):
            pltpu.async_remote_copy(x_ref, inbox, sent, received, neighbour(1)).wait()
            out_ref[...] += inbox[...]

        pl.run_scoped(dawdle, pltpu.VMEM(x_ref.shape, x_ref.dtype))
        pl.run_scoped(swap, pltpu.VMEM(x_ref.shape, x_ref.dtype), DMA, DMA)

    x = data(4 * 5, 130)
    wanted = x + np.roll(x, 5, 0)
    wanted[:5] += 500
    assert_array_equal(run(call(kernel), x)[0], wanted)


@pytest.mark.parametrize("delay", [0, 2000])
def test_a_race_is_found_however_far_apart_the_accesses_are(delay):
    def kernel(x_ref, out_ref, inbox, sent, received):
        out_ref[...] = inbox[...]
        out_ref[...] = lax.fori_loop(0, delay, lambda _, y: y * y, out_ref[...])
        pltpu.async_remote_copy(x_ref, inbox, sent, received, neighbour(1)).wait()
        out_ref[...] += inbox[...]

    with pytest.raises(Exception, match=r"(?s)on device \d.*races with.*kernels.py"):
        run(call(kernel, pltpu.VMEM((8, 128), jnp.float32), DMA, DMA), data(32, 128))


def test_a_deadlock_names_each_waiting_line():
    def kernel(x_ref, out_ref, flag):
        @pl.when(lax.axis_index("x") == 2)
        def _():
            pl.semaphore_wait(flag, 1)

        pl.semaphore_wait(flag, 2)
        pl.semaphore_signal(flag, device_id=neighbour(1))

    first = kernel.__code__.co_firstlineno
    with pytest.raises(Exception, match="deadlock") as caught:
        run(call(kernel, pltpu.SemaphoreType.REGULAR), data(32, 128))
    lines = str(caught.value).splitlines()
    assert any(
        f"kernels.py:{first + 3}:" in x and "here: device 2," in x for x in lines
    )
    assert any(f"kernels.py:{first + 5}:" in x and "device 3," in x for x in lines)


def test_a_remote_copy_of_half_a_row_is_refused():
    def kernel(x_ref, out_ref, sent, received):
        pltpu.async_remote_copy(
            x_ref.at[:, :64], out_ref.at[:, 64:], sent, received, neighbour(1)
        ).wait()

    with pytest.raises(Exception, match="whole rows"):
        run(call(kernel, DMA, DMA), data(32, 128))


def test_exposed_communication_and_its_advice(tmp_path):
    def kernel(x_ref, out_ref, inbox, sent, received, *, overlaps):
        copy = pltpu.async_remote_copy(x_ref, inbox, sent, received, neighbour(2))
        if not overlaps:
            copy.wait()
        out_ref[...] = lax.fori_loop(0, 12, lambda _, y: jnp.sin(y), x_ref[...])
        if overlaps:
            copy.wait()
        out_ref[...] += inbox[...]

    x, scratch = data(1024, 256), (pltpu.VMEM((256, 256), jnp.float32), DMA, DMA)
    (slow, before), (fast, after) = (
        run(call(functools.partial(kernel, overlaps=flag), *scratch), x)
        for flag in (False, True)
    )
    assert_array_equal(slow, fast)
    (promised,) = (
        g["share"] for g in before.data["gains"] if g["cause"] == "communication"
    )
    assert promised / 3 < 1 - after.cycles / before.cycles <= promised

    assert len(before.data["cores"]) == 8
    assert (
        sum(link["bytes"] for link in before.data["links"]) % x.nbytes
        == 0
        < len(before.data["links"])
    )
    assert "device 3, core 1" in str(before) and "(0,0,0) to" in before.to_html()
    before.save_trace(tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert {"busy", "waiting for other cores"} <= {event["name"] for event in events}


@pytest.mark.parametrize("kib, cycles", [(16, 13233), (128, 15692), (1024, 32936)])
def test_psum_is_no_slower_than_was_measured_with_xla(kib, cycles):
    x = data(4, kib * 2, 128)
    got, report = run(lambda a: lax.psum(a, "x"), x.reshape(-1, 128))
    assert_array_equal(np.reshape(got, x.shape), [x.sum(0)] * 4)
    assert report.cycles <= cycles


@pytest.mark.parametrize("steps", [1, 2, 5])
def test_two_cores_divide_a_grid(steps):
    def kernel(x_ref, out_ref):
        out_ref[...] = x_ref[...] + pl.program_id(1) * 10 + pl.num_programs(1)

    x, spec = data(8, 128 * steps), pl.BlockSpec((8, 128), lambda _, j: (0, j))
    order = pltpu.CompilerParams(dimension_semantics=("arbitrary", "parallel"))
    wanted = x + np.arange(steps).repeat(128) * 10 + steps
    for bound in steps, jnp.int32(steps):
        function = lambda a, n=bound: call(
            kernel, grid=(1, n), in_specs=[spec], out_specs=spec, compiler_params=order
        )(a)
        assert_array_equal(jax.jit(function)(x), wanted)


def test_an_output_keeps_out_of_an_input_that_is_fetched_once():
    def kernel(x_ref, out_ref):
        out_ref[...] = x_ref[...] + pl.program_id(0)

    repeat = pl.pallas_call(
        kernel,
        jax.ShapeDtypeStruct((32, 128), jnp.float32),
        grid=(4,),
        out_specs=pl.BlockSpec((8, 128), lambda i: (i, 0)),
        compiler_params=pltpu.CompilerParams(dimension_semantics=("parallel",)),
    )
    x = data(8, 128)
    assert_array_equal(
        jax.jit(lambda a: -repeat(-a))(x), np.concatenate([x - n for n in range(4)])
    )


def test_two_cores_may_share_an_output_that_serves_as_scratch():
    def kernel(x_ref, scratch_ref, out_ref):
        scratch_ref[...] = x_ref[...] + 1
        out_ref[...] = 2 * scratch_ref[...]

    x = data(32, 128)
    rows = pl.BlockSpec((8, 128), lambda i: (i, 0))
    double = pl.pallas_call(
        kernel,
        [x[:8], x],
        grid=(4,),
        in_specs=[rows],
        out_specs=[pl.BlockSpec((8, 128), lambda i: (0, 0)), rows],
        compiler_params=pltpu.CompilerParams(dimension_semantics=["parallel"]),
    )
    assert_array_equal(jax.jit(lambda x: double(x)[1])(x), 2 * (x + 1))


def test_two_cores_halve_a_product():
    def function(a, b):
        y = jnp.tanh(a @ b)
        return y.at[jnp.array([3, 700])].add(y.sum()), y.max(0)

    a, b = data(2048, 2048) / 16, data(2048, 1024) / 16
    with tile_tpu.profile() as profile:
        y, most = jax.jit(function)(a, b)
    wanted = np.tanh(a @ b)
    assert_allclose(most, wanted.max(0), atol=1e-5)
    wanted[[3, 700]] += wanted.sum()
    assert_allclose(y, wanted, atol=0.02)
    shapes = [jax.ShapeDtypeStruct((4096, 4096), jnp.bfloat16)] * 2
    alone = tile_tpu.compile(jnp.matmul, *shapes, chip="v4").report().seconds
    together = jax.jit(jnp.matmul).lower(*shapes).compile().cost_analysis()["seconds"]
    assert len(profile.reports[0].data["cores"]) == 2 and together < 0.56 * alone
