"""Steps that tile products by hand, as attention kernels do.

They need whole registers, so they start from operands of their own.
"""

from typing import Any

import jax.numpy as jnp
import numpy as np
from generator import Array, Choices
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu
from kernel_steps import Context, Step, bound, offset, widen

LANES = 128


def dot(c: Context, x: Any, y: Any) -> Any:
    if c.is_kernel:
        return jnp.dot(x, y, preferred_element_type=np.float32)
    return widen(x) @ widen(y)


def multiply_triangle(choices: Choices, _: Array) -> Step:
    """Leaves out the blocks of a product that lie beyond a diagonal."""
    height, width = choices.pick([8, 24, 64, 128]), choices.pick([128, 256, 64])
    bands, blocks = choices.integer(1, 4), choices.integer(1, 3)
    edges = [band * height for band in range(bands + 1)]
    edges[-1] += choices.pick([0, 0, 8, 256])
    depth = choices.pick([128, 72, 256])
    slope, shift = choices.pick([1, 1, 2, -1]), choices.integer(-1, 2)
    fill = choices.integer(-5, 5)
    lengths = [choices.integer(1, 2) for _ in range(bands)]
    if choices.chance(0.8):
        lengths.sort()
    is_chained = choices.chance(0.5)
    skips_below = choices.chance(0.3)
    dtype = choices.pick([jnp.bfloat16, np.float32])

    def work(c: Context, _: Any, x: Any, y: Any) -> Any:
        x, y = bound(c, x, dtype), bound(c, y, dtype)

        def cell(band: int, block: int) -> Any:
            rows = slice(edges[band], edges[band + 1])
            if (block > slope * band + shift) != skips_below:
                return c.xp.full((rows.stop - rows.start, width), fill, np.float32)
            columns = slice(block * width, (block + 1) * width)
            step = depth if is_chained else lengths[band] * depth
            spans = [slice(k, k + step) for k in range(0, lengths[band] * depth, step)]
            first, *rest = (dot(c, x[rows, span], y[span, columns]) for span in spans)
            return sum(rest, first)

        return c.xp.concatenate(
            [
                c.xp.concatenate([cell(band, block) for block in range(blocks)], 1)
                for band in range(bands)
            ]
        )

    shapes = [(edges[-1], 2 * depth), (2 * depth, blocks * width)]
    return Step(work, [(shape, dtype) for shape in shapes])


def unroll_tiles(choices: Choices, _: Array) -> Step:
    """Each tile updates some rows of the state that the others left."""
    unit = choices.pick([128, 256, 128, 16])
    total = choices.pick([1024, 2048, 1280])
    tiles = []
    for _tile in range(choices.integer(2, 5)):
        rows = total - unit * choices.pick([0, 1, 2, 3])
        source, target = (
            unit * choices.integer(0, (total - rows) // unit) for _ in "st"
        )
        tiles.append((rows, source, target))
    is_in_place = choices.chance(0.5)
    normalizes, multiplies_again = choices.chance(0.7), choices.chance(0.7)
    weighs_by_state = choices.chance(0.1)
    origin = offset(choices, 0) if choices.chance(0.2) else lambda _: 0

    def work(c: Context, _: Any, x: Any, weights: Any) -> Any:
        def window(start: int, rows: int) -> Any:
            start += origin(c) * unit
            return pl.ds(start, rows) if c.is_kernel else slice(start, start + rows)

        def update(old: Any, new: Any) -> Any:
            old[...] = new[...] = bound(c, x, np.float32)
            for number, (rows, source, target) in enumerate(tiles):
                if is_in_place:
                    new, target = old, source
                own = weights[number * LANES : (number + 1) * LANES]
                own = bound(c, old[:LANES] if weighs_by_state else own, jnp.bfloat16)
                y = dot(c, bound(c, x[:rows], jnp.bfloat16), own)
                y = y + old[window(source, rows)]
                if normalizes:
                    y = y - y.max(-1, keepdims=True)
                if multiplies_again:
                    y = y + dot(c, bound(c, y, jnp.bfloat16), own)
                new[window(target, rows)] = y
                old, new = new, old
            return old[...] + 2 * new[...]

        if c.is_kernel:
            return pl.run_scoped(update, *[pltpu.VMEM(x.shape, x.dtype)] * 2)
        return update(np.empty_like(x), np.empty_like(x))

    shapes = [((total, LANES), np.float32), ((len(tiles) * LANES, LANES), jnp.bfloat16)]
    return Step(work, shapes)


STEPS = [multiply_triangle, unroll_tiles]
