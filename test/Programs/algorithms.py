# RUN: %python %s
"""Operations with several algorithms, at sizes that choose each of them."""

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax_harness import ints, random

BF16 = jnp.bfloat16


def test_top_k():
    """Ties go to the lower index, also when the best all lie in one lane."""
    x = random((3, 5000))
    x[1, ::128] = 500
    x[2] = 1
    for k in 1, 5, 30, 200:
        harness.check_jax(lambda x, k=k: lax.top_k(x, k), x)


def test_top_k_of_least_keys():
    """The least integer also pads a row, and marks a lane that has run out."""
    x = random((9, 1100), np.int32)
    x[0], x[1, 20:], x[2, :-7] = [np.iinfo(np.int32).min] * 3
    x[3] = np.arange(1100) % 128 == 5
    harness.check_jax(lambda x: lax.top_k(x, 40), x)
    for row in x, x.astype(BF16), x[4]:
        harness.check_jax(lambda x: lax.top_k(x, 40)[0], row)


def test_running_totals():
    def scan(long, tall, deep):
        window = lax.reduce_window(long, 0, lax.add, (1, 37), (1, 1), "SAME")
        scans = lax.cumsum(long, 1), lax.cummax(tall, 0, reverse=True)
        return *scans, lax.cumsum(deep, 0), lax.cumsum(tall, 1), window

    shapes = (5, 9001), (700, 130), (21, 16, 128)
    harness.check_jax(scan, *(random(shape, np.int32) for shape in shapes))


def test_ragged_products():
    """Only the rows of each group meet its weights."""

    def forward(x, w, sizes):
        return lax.ragged_dot(x, w, sizes, preferred_element_type=jnp.float32)

    def both(x, w, sizes):
        y, back = jax.vjp(lambda x, w: forward(x, w, sizes), x, w)
        return y, *back(jnp.clip(y, -2, 2))

    x, w = random((1100, 256)), random((16, 256, 128))
    sizes = ints(300, 0, 1, 211, *[0] * 10, 500, 7)
    harness.check_jax(both, x, w, sizes)
    report = harness.compile_jax(forward, x, w, sizes).report(x, w, sizes)
    assert report["matrix_operations"] < 4 * 2 * 1100 * 256 * 128


def test_convolutions():
    def convolve(x, w, stride, dilation, groups):
        return lax.conv_general_dilated(
            x,
            w,
            (stride, stride),
            [(2, 1), (1, 1)],
            (dilation, dilation),
            dimension_numbers=("NHWC", "HWIO", "NHWC"),
            feature_group_count=groups,
            preferred_element_type=jnp.float32,
        )

    for features, *options in (
        (3, 2, 1, 1),
        (2, 3, 1, 1),
        (128, 1, 1, 1),
        (20, 1, 2, 1),
        (8, 1, 1, 8),
    ):
        x = random((2, 19, 35, features), BF16)
        w = random((3, 3, features // options[-1], 24), BF16)
        harness.check_jax(lambda x, w, o=options: convolve(x, w, *o), x, w)


def test_rows():
    def look_up(table, rows, logits, labels):
        picked = jnp.take_along_axis(logits + 1, labels[:, None], 1)
        return table[rows], table.at[rows].add(table[: len(rows)]), picked

    rng = np.random.default_rng(0)
    rows, labels = rng.integers(-5, 3010, 300, np.int32), ints(*range(0, 6000, 150))
    for dtype in np.int8, np.float32:
        table = random((3000, 384), dtype)
        harness.check_jax(look_up, table, rows, random((40, 6000)), labels)


def test_many_picks():
    """Each register of a row gives its share of the picks."""
    rng = np.random.default_rng(0)
    for shape, axis, count, dtype in (
        ((300, 700), 1, 260, np.float32),
        ((9, 5000), 1, 7, BF16),
        ((150, 130), 0, 40, np.int8),
        ((3, 20, 1, 33), 1, 20, np.bool_),
    ):
        picks = (*shape[:axis], count, *shape[axis + 1 :])
        at = rng.integers(-3, shape[axis] + 3, picks, np.int32)
        take = lambda x, at, axis=axis: jnp.take_along_axis(x, at, axis, mode="clip")
        harness.check_jax(take, random(shape, dtype), at)
    for size, picks in (16, (70, 200)), (300, (1100,)), (5, (40, 3, 2)):
        codes = rng.integers(0, size, picks, np.int32)
        harness.check_jax(lambda table, at: table[at] * 2, random(size), codes)
        harness.check_jax(lambda table, at: table[at], random((size, 6), BF16), codes)


def test_rows_that_count_themselves():
    def index(x, at, y):
        rows = jnp.arange(len(x))[:, None]
        own = x.at[rows, at]
        others = x[rows[:20], at[:20]], x[rows[::-1], at], x[at % 40, rows]
        return own.get(), own.add(y), own.min(y), x[rows[:, 0], at[:, 0]], others

    at = np.random.default_rng(0).integers(-200, 220, (40, 5), np.int32)
    harness.check_jax(index, random((40, 200)), at, random(at.shape))


def test_repeated_rows():
    """Short rows are updated together, also if they are one row or outside."""

    def update(table, rows, updates):
        at = table.at[rows]
        return at.add(updates, mode="drop"), at.max(updates, mode="drop")

    rng = np.random.default_rng(0)
    for count, shape, dtype in (
        (96, (5, 128), np.float32),
        (70, (3, 2, 130), np.int16),
        (64, (7, 200), np.int8),
        (40, (6,), np.int32),
    ):
        rows = rng.integers(0, shape[0] + 2, count, np.int32)
        updates = random((count, *shape[1:]), dtype)
        harness.check_jax(update, random(shape, dtype), rows, updates)


def test_scaled_extremes():
    def find(x):
        bounded = lax.reduce(x * 0.25, np.array(20, x.dtype), lax.max, [1])
        return (x * 3).max(1), (x * 0.3).min(0), (x * -2).max(1), bounded

    for dtype in np.float32, BF16:
        x = random((20, 6), dtype)
        x[3, 4] = np.nan
        harness.check_jax(find, x)
        softmax = lambda x: jax.nn.softmax(x * 0.3).astype(BF16)
        steps = (np.arange(96).reshape(16, 6) * 3e20).astype(dtype)
        last = np.broadcast_to(np.arange(6) == 5, steps.shape).astype(BF16)
        harness.check_jax(softmax, steps, reference=lambda _, y=last: y)


def test_halves_of_lanes():
    def rotate(x, cos, sin):
        low, high = jnp.split(x.astype(jnp.float32), 2, -1)
        cos, sin = cos[:, None], sin[:, None]
        return jnp.concatenate([low * cos - high * sin, high * cos + low * sin], -1)

    def to_heads(x, w):
        y = jnp.einsum("td,dhk->htk", x, w, preferred_element_type=jnp.float32)
        return y.astype(BF16)

    for half in 64, 20:
        factors = random((300, half)), random((300, half))
        harness.check_jax(rotate, random((300, 6, 2 * half), BF16), *factors)
    harness.check_jax(to_heads, random((300, 200), BF16), random((200, 6, 64), BF16))


def test_tiny_products():
    """The vector ALUs round their operands as the matrix units would."""

    def mix(x, y, precision=None):
        return jnp.einsum("bij,bjn->bin", x, y, precision=precision)

    x, y = random((6, 4, 4)) + 0.25, random((6, 4, 700))
    harness.check_jax(lambda x, y: mix(x, y, "highest"), x, y)
    rounded = lambda x, y: mix(x.astype(BF16).astype(np.float32), y)
    harness.check_jax(mix, x, y, reference=rounded)


def test_huge_totals():
    """Only the total of a softmax is known to have a reciprocal."""

    def share(x, numbers=jnp):
        powers = numbers.exp(x - x.max(0, keepdims=True).T)
        return (powers / powers.sum(1, keepdims=True)).astype(BF16)

    x = np.zeros((8, 8), np.float32)
    x[1] = 86
    x[:, 1] = 0
    reference = lambda x: share(x.astype(np.float64), np)
    harness.check_jax(share, x, reference=reference, tolerance=0.01)


def test_attention_in_chunks():
    """Short rows of scores become columns, in both products."""

    def attend(q, keys, values):
        def step(state, chunk):
            top, total, sums = state
            scores = jnp.einsum("qhd,khd->hqk", q, chunk[0])
            new_top = jnp.maximum(top, scores.max(-1))
            powers, fade = jnp.exp(scores - new_top[..., None]), jnp.exp(top - new_top)
            terms = jnp.einsum("hqk,khd->hqd", powers, chunk[1])
            total = total * fade + powers.sum(-1)
            return (new_top, total, sums * fade[..., None] + terms), None

        none = jnp.zeros(q.shape[1::-1])
        start = none - 1e9, none, jnp.zeros((*none.shape, values.shape[-1]))
        _, total, sums = lax.scan(step, start, (keys, values))[0]
        return sums / total[..., None]

    for rows, chunk, depth in (128, 128, 128), (120, 100, 32):
        shapes = (rows, 2, 16), (3, chunk, 2, 16), (3, chunk, 2, depth)
        inputs = [random(shape) / 64 for shape in shapes]
        harness.check_jax(attend, *inputs, tolerance=0.02)
        flags = ["-trace-passes=order-dimensions"]
        trace = harness.compile_jax(attend, *inputs, flags=flags).messages
        assert "2 products" in trace, trace


harness.run_tests(globals())
