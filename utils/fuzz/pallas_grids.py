"""Pallas calls with random grids, blocks and index maps around a simple kernel."""

import dataclasses
import itertools
import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from generator import Array, Case, Choices
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu
from pallas_support import draw_array, draw_type, make_case

BATCH = 1
TABLE_WIDTH = 4


@dataclasses.dataclass(frozen=True)
class Axis:
    """One dimension of the result, which one dimension of the grid walks."""

    size: int
    block: int
    is_squeezed: bool

    @property
    def steps(self) -> int:
        return -(-self.size // self.block)


@dataclasses.dataclass(frozen=True)
class Input:
    array: Array
    # For each axis: "same", "first", "reversed", "table" or "element".
    walks: list[str]
    is_single_buffered: bool


def draw_axis(choices: Choices, rank: int, from_end: int) -> Axis:
    # JAX wants a block to be whole tiles, or the whole dimension.
    unit = 1024 if rank == 1 else {1: 128, 2: 8}.get(from_end, 1)
    block = unit * choices.pick([1, 2, 3, 5] if from_end == 2 else [1, 2])
    if choices.chance(0.25):
        size = choices.integer(1, block + unit)
        return Axis(size, size, False)
    size = block * choices.integer(1, 3)
    size -= choices.integer(0, block - 1) if choices.chance(0.4) else 0
    return Axis(size, block, block == 1 and choices.chance(0.5))


def draw_input(choices: Choices, axes: list[Axis], dtype: Any) -> Input:
    # Padding is undefined, so a partial block must meet the result's partial one.
    walks = [
        choices.pick(["same", "first", "reversed", "table", "element"])
        if axis.size % axis.block == 0 and not axis.is_squeezed
        else "same"
        for axis in axes
    ]
    array = draw_array(choices, [axis.size for axis in axes], dtype)
    return Input(array, walks, choices.chance(0.2))


def find_start(walk: str, axis: Axis, dim: int, step: Any, table: Any) -> Any:
    """The first element of a block. It works on numbers and inside an index map."""
    if walk == "table":
        return table[dim * TABLE_WIDTH + step] * axis.block
    if walk == "element":
        unit = math.gcd(axis.block, 1024)
        return step * (axis.block - unit) if axis.steps > 1 else 0
    return {"same": step, "first": 0, "reversed": axis.steps - 1 - step}[
        walk
    ] * axis.block


def make_spec(axes: list[Axis], order: list[int], source: Input | None) -> pl.BlockSpec:
    walks = source.walks if source else ["same"] * len(axes)
    # JAX wants every dimension to count elements, or none.
    in_elements = "element" in walks

    def index_map(*arguments: Any) -> tuple[Any, ...]:
        starts = [
            find_start(walk, axis, dim, arguments[order.index(dim)], arguments[-1])
            for dim, (walk, axis) in enumerate(zip(walks, axes, strict=True))
        ]
        return tuple(
            start if in_elements else start // axis.block
            for start, axis in zip(starts, axes, strict=True)
        )

    def describe(axis: Axis) -> Any:
        if axis.is_squeezed:
            return None
        overhang = axis.steps * axis.block - axis.size
        return pl.Element(axis.block, (0, overhang)) if in_elements else axis.block

    mode = pl.Buffered(1) if source and source.is_single_buffered else None
    return pl.BlockSpec(tuple(map(describe, axes)), index_map, pipeline_mode=mode)


def compute(axes: list[Axis], inputs: list[Input], table: Array) -> Array:
    total = np.zeros([axis.size for axis in axes], np.int32)
    for steps in itertools.product(*(range(axis.steps) for axis in axes)):

        def block(
            walks: list[str], steps: tuple[int, ...] = steps
        ) -> tuple[slice, ...]:
            starts = map(find_start, walks, axes, itertools.count(), steps, [table] * 4)
            return tuple(
                slice(s, s + a.block) for s, a in zip(starts, axes, strict=True)
            )

        for each in inputs:
            total[block(["same"] * len(axes))] += each.array[block(each.walks)].astype(
                int
            )
    return total


def generate(choices: Choices) -> Case:
    rank = choices.pick([2, 1, 3, 4])
    axes = [draw_axis(choices, rank, rank - dim) for dim in range(rank)]
    order = list(range(rank))
    choices.numpy().shuffle(order)
    inputs = [draw_input(choices, axes, draw_type(choices)) for _ in choices.repeat(3)]
    table = np.array(
        [
            choices.integer(0, axis.steps - 1)
            for axis in axes
            for _ in range(TABLE_WIDTH)
        ],
        np.int32,
    )
    # The innermost dimension of the grid visits each block of the result again.
    visits = choices.pick([1, 2, 3])
    is_dynamic = choices.chance(0.3)
    dtype = choices.pick([np.float32, jnp.bfloat16, np.int8])

    def kernel(_: Any, *refs: Any) -> None:
        *in_refs, out_ref = refs
        widen = lambda ref: ref[...].astype(jnp.float32)
        total = jnp.where(pl.program_id(rank) == 0, 0.0, widen(out_ref))
        out_ref[...] = sum(map(widen, in_refs), total).astype(dtype)

    def call(count: jax.Array, *arrays: jax.Array) -> Any:
        spec = pltpu.PrefetchScalarGridSpec(
            num_scalar_prefetch=1,
            grid=(*(axes[dim].steps for dim in order), count if is_dynamic else visits),
            in_specs=[make_spec(axes, order, each) for each in inputs],
            out_specs=make_spec(axes, order, None),
        )
        result = jax.ShapeDtypeStruct([axis.size for axis in axes], dtype)
        return pl.pallas_call(kernel, result, grid_spec=spec)(*arrays)

    arrays = [np.array(visits, np.int32), table, *(each.array for each in inputs)]
    return make_case(
        call, arrays, [(visits * compute(axes, inputs, table)).astype(dtype)]
    )
