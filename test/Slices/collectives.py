# RUN: rm -rf %t && env PYTHONPATH=%root/python TILE_CACHE_DIR=%t %python -m pytest \
# RUN:   -q -p tile_tpu.pytest_plugin -p no:cacheprovider --tpu-device=v5e:8x4 %s
"""Each algorithm for collectives gives NumPy's answer, in about the time it should."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import tile_tpu
from jax import lax
from jax.sharding import Mesh, NamedSharding
from jax.sharding import PartitionSpec as P
from numpy.testing import assert_array_equal


def data(*shape):
    return np.random.default_rng(shape).integers(-3, 4, shape).astype(np.float32)


def spread(function, count):
    """Each of the first devices gets a slab of rows, and gives one."""
    mesh = Mesh(jax.devices()[:count], "x")
    return jax.jit(
        jax.shard_map(
            function, mesh=mesh, in_specs=P("x"), out_specs=P("x"), check_vma=False
        )
    )


@pytest.mark.parametrize(
    "count, shape",
    [
        (3, (5, 7)),
        (4, (64, 256)),
        (4, (2048, 512)),
        (6, (1001, 257)),
        (32, (1, 3)),
        (32, (256, 128)),
    ],
)
def test_psum(count, shape):
    x = data(count, *shape)
    got = spread(lambda a: lax.psum(a, "x"), count)(x.reshape(-1, shape[1]))
    assert_array_equal(got.reshape(x.shape), [x.sum(0)] * count)


@pytest.mark.parametrize("count, rows", [(2, 8), (5, 512), (24, 3)])
def test_gather_then_scatter(count, rows):
    def function(a):
        whole = lax.all_gather(a, "x", axis=1, tiled=True) * (lax.axis_index("x") + 1)
        return lax.psum_scatter(whole[:, ::-1], "x", scatter_dimension=1, tiled=True)

    x = data(count, rows, 256)
    got = spread(function, count)(x.reshape(-1, 256)).reshape(x.shape)
    assert_array_equal(got, x[::-1, :, ::-1] * sum(range(count + 1)))


def test_wide_types():
    with jax.enable_x64():
        x = (data(4, 9) + 1j).astype(np.complex128) * (1 + 2.0**-40)
        got = spread(lambda a: lax.all_gather(a, "x", tiled=True)[::-1], 4)(x)
        assert_array_equal(got, np.tile(x[::-1], (4, 1)))


def test_ragged_rows():
    def function(rows):
        me = lax.axis_index("x")
        sizes = jnp.array([[0, 3], [2, 1]])
        starts, places = jnp.array([0, 2]), jnp.array([[0, 0], [1, 4]])
        return lax.ragged_all_to_all(
            rows,
            -jnp.ones((5, 3)),
            starts,
            sizes[me],
            places[me],
            sizes.T[me],
            axis_name="x",
        )

    x = data(10, 3)
    wanted = -np.ones((10, 3))
    wanted[1:3], wanted[5:8], wanted[9] = x[5:7], x[2:5], x[7]
    assert_array_equal(spread(function, 2)(x), wanted)


def test_shardings_alone_and_callbacks():
    mesh = Mesh(np.reshape(jax.devices()[7::-1], (2, 4)), ("x", "y"))
    x = data(16, 64)
    given = jax.device_put(x, NamedSharding(mesh, P("y", "x")))
    got = jax.jit(lambda a: lax.top_k(a @ a.T, 3)[0], donate_argnums=0)(given)
    assert_array_equal(got, -np.sort(-x @ x.T)[:, :3])
    seen = []
    spread(lambda a: (jax.debug.callback(seen.append, a[0]), a)[1], 3)(np.arange(3))
    jax.effects_barrier()
    assert sorted(seen) == [0, 1, 2]


def test_a_copy_overlaps_work_that_does_not_need_it():
    def measure(function):
        with tile_tpu.profile() as run:
            spread(function, 2).lower(x).compile()(x)
        return run.reports[-1].cycles

    x = jax.device_put(
        data(1024, 1024), NamedSharding(Mesh(jax.devices()[:2], "x"), P("x"))
    )
    send = lambda a: lax.ppermute(a, "x", [(0, 1), (1, 0)])
    work = lambda a: lax.fori_loop(0, 8, lambda _, b: jnp.sin(b), a)
    both = measure(lambda a: send(a) + work(a))
    assert both < 0.8 * (measure(send) + measure(work))


def test_the_published_all_gather():
    """Along the 4 of a v5e 8x4, it was measured at 680 us."""
    mesh = Mesh(np.reshape(jax.devices(), (4, 8)), ("y", "x"))
    x = jax.ShapeDtypeStruct(
        (2048, 8192), jnp.bfloat16, sharding=NamedSharding(mesh, P("y"))
    )
    program = (
        jax.jit(lambda a: a, out_shardings=NamedSharding(mesh, P())).lower(x).compile()
    )
    assert program.cost_analysis()["seconds"] == pytest.approx(680e-6, rel=0.2)
