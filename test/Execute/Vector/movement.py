# RUN: %python %s
# For these operations, v3 is the same as v2, and v5p as v5e.
# UNSUPPORTED: tpu-v3, tpu-v5p
"""Reshapes, transposes, slices and the like move each element exactly."""

import random

import harness
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.experimental.pallas import tpu as pltpu
from vector_harness import as_kernel, check, sample

TYPES = [np.float32, jnp.bfloat16, np.int8, jnp.int4]


def movements(x):
    return [
        x.reshape(30, 140),
        x.reshape(7, 600),
        x.reshape(-1),
        x.transpose(2, 0, 1),
        x.transpose(1, 0, 2),
        x[1:, 3:8, 13:139],
        x[2, :, 131:132],
        jnp.concatenate([x, x[:, 1:4]], 1),
        jnp.concatenate([x[..., :9], x], 2),
        jnp.broadcast_to(x[0, 1][:, None], (140, 130)),
    ]


def test_every_width():
    for dtype in TYPES:
        check(movements, sample(dtype, 3, 10, 140))


def test_general_path():
    flags = ["-tile-general-relayout"]
    check(movements, sample(np.int16, 3, 10, 140), flags=flags)


def test_general_reshape_is_reported():
    x = sample(np.float32, 6, 50)
    flags = ["-pass-remarks=.*", "-mattr=-gather-lanes"]
    for shape, is_slow in [((2, 3, 50), False), ((10, 30), True)]:
        kernel = as_kernel(lambda x, shape=shape: x.reshape(shape))
        program = harness.compile_jax(kernel, x, flags=flags)
        assert ("reshapes through memory" in program.messages) == is_slow


def test_aligned_reshapes_and_shifts():
    def shifted(x):
        wide = x.reshape(12, 1024)
        return [wide[:, 5:900], x.reshape(48, 4, 64), x.reshape(96, 128).T]

    check(shifted, sample(np.int32, 48, 256))


def test_lines():
    def lines(x):
        return [x[77:2900], jnp.concatenate([x[:131], x]), x[:600].reshape(600, 1)]

    for dtype in TYPES[:3]:
        check(lines, sample(dtype, 3001))


def test_masks_move():
    def masked(x, y):
        mask = x > 0
        return [
            jnp.where(mask.T, y, 0),
            jnp.where(mask.reshape(150, 20), y, 0),
            jnp.where(mask[3][:, None], y, 0),
        ]

    check(masked, sample(np.float32, 20, 150), sample(np.float32, 150, 20))


def test_repeat():
    def tiled(x):
        return [jnp.tile(x, (2, 3)), jnp.tile(x[:5, :50], (3, 11))]

    check(tiled, sample(jnp.bfloat16, 16, 128))


def test_roll():
    def rolls(roll):
        def run(x, amounts):
            whole = x[:, :16, :256]
            shifts = [3, 130, amounts[0, 0]]
            return [roll(v, n, d) for v in (x, whole) for n in shifts for d in (1, 2)]

        return run

    x, amounts = sample(np.float32, 2, 19, 300), np.array([[201]], np.int32)
    check(rolls(pltpu.roll), x, amounts, reference=rolls(jnp.roll))


def test_strided_roll():
    def skew(x):
        return jnp.stack([jnp.roll(row, 5 + 3 * i) for i, row in enumerate(x)])

    check(
        lambda x: pltpu.roll(x, 5, 1, stride=3, stride_axis=0),
        sample(np.int32, 12, 200),
        reference=skew,
    )


def test_slices_of_a_concatenation():
    def cut(x, y):
        both = jnp.concatenate([jnp.concatenate([x, y]), jnp.concatenate([y, x])], 1)
        return [both[3:30, 100:300], both[:8, :128], both[20:, 399:]]

    check(cut, sample(np.float32, 20, 200), sample(np.float32, 20, 200))

    # The whole would not fit in VMEM as 32-bit scratch.
    def interleave(x):
        parts = [x[:, n * 128 : n * 128 + 128] for n in (0, 4, 1, 5, 2, 6, 3, 7)]
        whole = jnp.concatenate(parts, 1)
        return [whole[n * 512 : n * 512 + 512, n * 96 : n * 96 + 256] for n in range(8)]

    check(interleave, sample(np.int8, 4096, 1024), mcpu="tpu-v4")


def test_gather():
    def gathers(x, columns, rows):
        options = {"mode": "promise_in_bounds"}
        return [
            jnp.take_along_axis(x, columns, 1, **options),
            jnp.take_along_axis(x, rows, 0, **options),
        ]

    for height, width in [(8, 128), (70, 130), (3, 2100)]:
        columns = sample(np.int32, height, 140, low=0, high=width)
        rows = sample(np.int32, 1 if height == 3 else 9, width, low=0, high=height)
        check(gathers, sample(np.float32, height, width), columns, rows)


def test_bitcast_merges_and_splits_rows():
    def casts(x):
        halves = pltpu.bitcast(x, jnp.bfloat16)
        return [pltpu.bitcast(x, jnp.int8), pltpu.bitcast(halves[2:], jnp.int32)]

    def reference(x):
        quarters = [(x >> shift).astype(jnp.int8) for shift in (0, 8, 16, 24)]
        return [jnp.stack(quarters, 1).reshape(-1, 130), x[1:]]

    check(casts, sample(np.int32, 11, 130), reference=reference)


def draw_step(draw, shape):
    axis = draw.randrange(len(shape))
    order = draw.sample(range(len(shape)), len(shape))
    size = int(np.prod(shape))
    rows = draw.choice([n for n in range(1, 65) if size % n == 0])
    window = tuple(slice(draw.randrange(n // 2 + 1), None) for n in shape)
    return draw.choice(
        [
            lambda x: x.reshape(rows, -1),
            lambda x: x.transpose(order),
            lambda x: x[window],
            lambda x: jnp.concatenate([x, x ^ 1], axis),
            lambda x: jnp.stack([x, x], axis),
        ]
    )


def test_random_chains():
    def chain(x):
        draw, results = random.Random(x.size), []
        for _ in range(4):
            x = draw_step(draw, x.shape)(x)
            results.append(x)
        return results[1::2]

    draw = random.Random(0)
    for dtype in [np.int32, np.int16, np.int8] * 2:
        shape = draw.randint(1, 4), draw.randint(1, 64), draw.randint(1, 300)
        check(chain, sample(dtype, *shape))


def test_short_rows_fit_in_vmem():
    """With padding, each of these takes more than 16 MiB."""
    x, y = sample(np.float32, 40000, 2), sample(jnp.bfloat16, 3, 56, 270)
    check(lambda x: x[1:] + x[:-1], x, mcpu="tpu-v2")
    check(lambda y: jnp.repeat(y[..., None], 2, -1).reshape(-1), y, mcpu="tpu-v2")
    stretch = lambda w, times: jnp.stack([w] * times, 2).reshape(len(w), -1)
    w = sample(jnp.bfloat16, 33, 129)
    check(lambda w: stretch(stretch(w, 16), 2), w, mcpu="tpu-v2")
    z = sample(np.int8, 4, 40000)
    harness.check_jax(lambda z: lax.slice(z, (0, 1), z.shape, (1, 2)), z, mcpu="tpu-v2")


harness.run_tests(globals())
