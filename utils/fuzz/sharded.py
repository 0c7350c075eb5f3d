#!/usr/bin/env python3
"""Checks random sharded programs on a slice against NumPy. See docs/testing.md.

Values are small whole numbers, so that sums are exact in any order.
"""

import argparse
import math
import random
import sys
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import tile_tpu
from jax import lax
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu
from jax.sharding import Mesh, NamedSharding, PartitionSpec

Array = Any
# What a device does, and what that does to the stacked arrays of a group.
Step = tuple[Callable[[Array], Array], Callable[[Array], Array]]
TYPES = [np.float32, np.float32, np.int32, jnp.bfloat16, np.int8, np.complex64]
MOST_ELEMENTS = 2**20


def shift_by_kernel(x: Array, axis: str, step: int) -> Array:
    def kernel(x_ref: Any, out_ref: Any, sent: Any, received: Any) -> None:
        peer: Any = {axis: lax.rem(lax.axis_index(axis) + step, lax.axis_size(axis))}
        copy = pltpu.make_async_remote_copy(
            x_ref, out_ref, sent, received, device_id=peer
        )
        copy.start()
        copy.wait()

    anywhere = pl.BlockSpec(memory_space=pl.ANY)
    return pl.pallas_call(
        kernel,
        jax.ShapeDtypeStruct(x.shape, x.dtype),
        in_specs=[anywhere],
        out_specs=anywhere,
        scratch_shapes=[pltpu.SemaphoreType.DMA] * 2,
    )(x)


def list_steps(
    rng: random.Random, axis: str, count: int, shape: tuple[int, ...], dtype: Any
) -> dict[str, Step]:
    dim, other = rng.randrange(len(shape)), rng.randrange(len(shape))
    senders = rng.sample(range(count), rng.randint(1, count))
    pairs = list(zip(senders, rng.sample(range(count), len(senders)), strict=True))
    distance, trips = rng.randrange(count), rng.randint(1, 3)
    ring = [(n, (n + 1) % count) for n in range(count)]

    def everywhere(x: Array) -> Array:
        return np.stack([x] * count)

    def permute(x: Array) -> Array:
        moved = np.zeros_like(x)
        for sender, receiver in pairs:
            moved[receiver] = x[sender]
        return moved

    def swap(x: Array) -> Array:
        return np.stack(
            [np.concatenate(part, other) for part in np.split(x, count, dim + 1)]
        )

    steps: dict[str, Step] = {
        "psum": (lambda x: lax.psum(x, axis), lambda x: everywhere(x.sum(0))),
        f"ppermute {pairs}": (lambda x: lax.ppermute(x, axis, pairs), permute),
        f"loop {trips}": (
            lambda x: lax.fori_loop(
                0, trips, lambda _, y: -lax.ppermute(y, axis, ring), x
            ),
            lambda x: np.roll(x, trips, 0) * (-1) ** trips,
        ),
        f"flip {dim}": (lambda x: jnp.flip(x, dim), lambda x: np.flip(x, dim + 1)),
        "transpose": (lambda x: x.T, lambda x: np.stack([each.T for each in x])),
    }
    if dtype != np.complex64:
        steps["pmax"] = lambda x: lax.pmax(x, axis), lambda x: everywhere(x.max(0))
        steps[f"kernel {distance}"] = (
            lambda x: shift_by_kernel(x, axis, distance),
            lambda x: np.roll(x, distance, 0),
        )
    if math.prod(shape) * count <= MOST_ELEMENTS:
        steps[f"all_gather {dim}"] = (
            lambda x: lax.all_gather(x, axis, axis=dim, tiled=True),
            lambda x: everywhere(np.concatenate(x, dim)),
        )
    if shape[dim] % count == 0:
        steps[f"psum_scatter {dim}"] = (
            lambda x: lax.psum_scatter(x, axis, scatter_dimension=dim, tiled=True),
            lambda x: np.stack(np.split(x.sum(0), count, dim)),
        )
        steps[f"all_to_all {dim} {other}"] = (
            lambda x: lax.all_to_all(x, axis, dim, other, tiled=True),
            swap,
        )
    return steps


def make_mesh(rng: random.Random) -> Mesh:
    devices = jax.devices()
    rows = rng.randint(1, len(devices))
    columns = rng.randint(1, len(devices) // rows)
    chosen = (
        rng.sample(devices, rows * columns)
        if rng.random() < 0.5
        else devices[: rows * columns]
    )
    return Mesh(np.reshape(chosen, (rows, columns)), ("x", "y"))


def make_data(rng: random.Random, shape: tuple[int, ...]) -> Array:
    return np.random.default_rng(rng.getrandbits(32)).integers(-2, 3, shape)


def check_collectives(rng: random.Random, log: list[Any]) -> None:
    mesh, dtype = make_mesh(rng), rng.choice(TYPES)
    sizes = [[1, 2, 3, 8], [1, 5, 8, 24, 96, 256, 1024], [1, 7, 128, 130, 512, 768]]
    shape = tuple(map(rng.choice, sizes[rng.randrange(3) :]))
    if math.prod(shape) > MOST_ELEMENTS:
        shape = shape[1:]
    wanted = given = make_data(rng, (*mesh.devices.shape, *shape))
    log += [mesh.device_ids.tolist(), dtype, shape]
    program = []
    for _ in range(rng.randint(1, 4)):
        along = rng.randrange(2)
        groups = np.moveaxis(wanted, along, 1)
        steps = list_steps(rng, "xy"[along], groups.shape[1], wanted.shape[2:], dtype)
        name = rng.choice(list(steps))
        result = np.moveaxis(
            np.stack([steps[name][1](group) for group in groups]), 1, along
        )
        # bf16 and int8 hold no more.
        if np.abs(wanted).max() * groups.shape[1] < 128:
            wanted = result
            program.append(steps[name][0])
            log.append(f"{name} over {'xy'[along]}")

    def on_device(x: Array) -> Array:
        x = x[0, 0]
        for step in program:
            x = step(x)
        return x[None, None]

    spec = PartitionSpec("x", "y")
    mapped = jax.shard_map(
        on_device, mesh=mesh, in_specs=spec, out_specs=spec, check_vma=False
    )
    np.testing.assert_array_equal(
        np.asarray(jax.jit(mapped)(given.astype(dtype)), complex), wanted
    )


def check_shardings(rng: random.Random, log: list[Any]) -> None:
    mesh = make_mesh(rng)
    rows, depth, columns = (mesh.size * rng.choice([1, 3, 16, 64]) for _ in range(3))
    a, b = make_data(rng, (rows, depth)), make_data(rng, (depth, columns))
    specs = [
        (),
        ("x",),
        (None, "y"),
        ("x", "y"),
        ("y", "x"),
        (("x", "y"),),
        (None, ("y", "x")),
    ]
    first, second, last = (
        NamedSharding(mesh, PartitionSpec(*rng.choice(specs))) for _ in range(3)
    )
    endings: dict[str, Callable[[Any, Array], Array]] = {
        "none": lambda _, y: y,
        "transpose": lambda _, y: y.T,
        "centre": lambda _, y: y - y.max(0) - y.max(),
        "roll": lambda lib, y: lib.roll(y, 3, 0)[:, ::-1],
        "sort": lambda lib, y: lib.sort(y, 0),
    }
    name = rng.choice(list(endings))
    log += [
        mesh.device_ids.tolist(),
        a.shape,
        b.shape,
        first.spec,
        second.spec,
        last.spec,
        name,
    ]
    function = jax.jit(
        lambda x, y: endings[name](jnp, x @ y),
        in_shardings=(first, second),
        out_shardings=last,
    )
    a, b = a.astype(np.float32), b.astype(np.float32)
    np.testing.assert_array_equal(function(a, b), endings[name](np, a @ b))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slice", help="such as v5p:2x2x2")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1)
    options = parser.parse_args()
    tile_tpu.use(options.slice)
    failures = 0
    for seed in range(options.seed, options.seed + options.count):
        log: list[Any] = []
        try:
            (check_collectives if seed % 4 else check_shardings)(
                random.Random(seed), log
            )
        except (AssertionError, jax.errors.JaxRuntimeError) as error:
            print(f"FAIL --seed {seed}: {log}\n{str(error)[:500]}", flush=True)
            failures += 1
    print(f"sharded: {options.count - failures} passed, {failures} failed")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
