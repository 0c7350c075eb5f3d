"""The operations of a random kernel.

A step is a function of a context and some values. The same function runs in Pallas
and, for the answer, in NumPy. All numbers are small integers, so results are exact
whatever the order of a sum.
"""

import dataclasses
import math
from collections.abc import Callable, Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np
from generator import Array, Choices
from jax import lax
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu

FLOATS = [np.float32, jnp.bfloat16, np.float16, jnp.float8_e4m3fn, jnp.float8_e5m2]
INTEGERS = [np.int32, np.int16, np.int8, jnp.int4]
UNSIGNED = [np.uint32, np.uint16, np.uint8]
TYPES = [np.float32, jnp.bfloat16, *FLOATS, *INTEGERS, *UNSIGNED]
# The edges of sublanes, packed words, lanes and matrix units.
SIZES = [1, 2, 3, 7, 8, 9, 16, 17, 24, 33, 64, 100, 127, 128, 129, 200, 256, 300, 512]


@dataclasses.dataclass
class Context:
    """`xp` is NumPy or JAX's; `zero` is a 0 that the compiler cannot see."""

    xp: Any
    zero: Any

    @property
    def is_kernel(self) -> bool:
        return self.xp is jnp


@dataclasses.dataclass
class Step:
    function: Callable[..., Any]
    # The shapes and types of the operands after the first.
    others: Sequence[tuple[Sequence[int], Any]] = ()


def is_float(dtype: Any) -> bool:
    return bool(jnp.issubdtype(dtype, jnp.floating))


def widen(x: Any) -> Any:
    return x.astype(np.float32 if is_float(x.dtype) else np.int32)


def bound(c: Context, x: Any, dtype: Any) -> Any:
    """Keeps to values that `dtype` holds, and that can be added up exactly."""
    x = widen(x)
    low = 0 if dtype in UNSIGNED else -5
    x = c.xp.minimum(c.xp.maximum(x, x.dtype.type(low)), x.dtype.type(7))
    return x.astype(np.float32 if is_float(dtype) else np.int32).astype(dtype)


def pick_axis(choices: Choices, x: Array) -> int:
    return x.ndim - 1 - choices.integer(0, x.ndim - 1)


def offset(choices: Choices, number: int) -> Callable[[Context], Any]:
    """`number`, known either to the compiler or only at run time."""
    is_hidden = choices.chance(0.5)
    return lambda c: number + c.zero if is_hidden else number


def binary(choices: Choices, x: Array) -> Step:
    names = ["add", "subtract", "multiply", "maximum", "minimum"]
    name = choices.pick(names + ([] if is_float(x.dtype) else ["bitwise_xor"]))
    shape = [1 if choices.chance(0.25) else size for size in x.shape]

    def combine(c: Context, x: Any, y: Any) -> Any:
        if c.is_kernel:
            return getattr(jnp, name)(x, y)
        wide = x.dtype if x.dtype == np.uint32 else widen(x).dtype
        return getattr(np, name)(x.astype(wide), y.astype(wide)).astype(x.dtype)

    return Step(combine, [(shape, x.dtype)])


def select(choices: Choices, x: Array) -> Step:
    axis, other = pick_axis(choices, x), choices.pick(TYPES)
    limit = offset(choices, choices.integer(0, x.shape[axis]))
    shape = [1 if choices.chance(0.25) else size for size in x.shape]

    def choose(c: Context, x: Any, y: Any, z: Any) -> Any:
        if c.is_kernel:
            positions = lax.broadcasted_iota(np.int32, x.shape, axis)
        else:
            positions = np.indices(x.shape)[axis]
        return c.xp.where((positions < limit(c)) ^ (widen(z) > 1), x, y)

    return Step(choose, [(x.shape, x.dtype), (shape, other)])


def convert(choices: Choices, _: Array) -> Step:
    dtype = choices.pick(TYPES)
    return Step(lambda c, x: bound(c, x, dtype))


def reshape(choices: Choices, x: Array) -> Step:
    sizes, left = [], x.size
    for _ in range(choices.integer(0, 3)):
        sizes.append(choices.pick([n for n in range(1, 600) if left % n == 0]))
        left //= sizes[-1]
    return Step(lambda _, x: x.reshape(left, *sizes))


def transpose(choices: Choices, x: Array) -> Step:
    axes = list(range(x.ndim))
    order = [axes.pop(choices.integer(0, len(axes) - 1)) for _ in x.shape]
    return Step(lambda _, x: x.transpose(order))


def take_window(choices: Choices, x: Array) -> Step:
    starts = [choices.integer(0, size // 2) * choices.chance(0.5) for size in x.shape]
    window = tuple(
        slice(start, size - choices.integer(0, (size - start) // 2))
        for start, size in zip(starts, x.shape, strict=True)
    )
    return Step(lambda _, x: x[window])


def concatenate(choices: Choices, x: Array) -> Step:
    axis, shape = pick_axis(choices, x), list(x.shape)
    shape[axis] = choices.pick([shape[axis], *SIZES])
    order = [choices.integer(0, 1) for _ in range(choices.integer(2, 4))]
    return Step(
        lambda c, *pieces: c.xp.concatenate([pieces[n] for n in order], axis),
        [(shape, x.dtype)],
    )


def broadcast(choices: Choices, x: Array) -> Step:
    axis = choices.integer(0, x.ndim)
    shape = (*x.shape[:axis], choices.pick(SIZES), *x.shape[axis:])
    return Step(lambda c, x: c.xp.broadcast_to(c.xp.expand_dims(x, axis), shape))


def spread(choices: Choices, x: Array) -> Step:
    name = choices.pick(["tile", "repeat", "interleave"])
    axis, times = pick_axis(choices, x), choices.pick([2, 2, 3, 4, 16])
    shape = [size * times if n == axis else size for n, size in enumerate(x.shape)]

    def copy(c: Context, x: Any, y: Any) -> Any:
        if name == "tile":
            return c.xp.concatenate([x] * times, axis)
        pieces = [y if name == "interleave" and n % 2 else x for n in range(times)]
        return c.xp.stack(pieces, axis + 1).reshape(shape)

    return Step(copy, [(x.shape, x.dtype)])


def thin_out(choices: Choices, x: Array) -> Step:
    axis = pick_axis(choices, x)
    size = x.shape[axis]
    step = choices.pick([n for n in (1, 2, 3, 4, 8, 32) if size % n == 0])
    shape = (*x.shape[:axis], size // step, step, *x.shape[axis + 1 :])
    index = (slice(None),) * (axis + 1) + (choices.integer(0, step - 1),)
    return Step(lambda _, x: x.reshape(shape)[index])


def work_in_pieces(choices: Choices, x: Array) -> Step:
    """Tiles some work by hand, as a Python loop in a kernel does."""
    axis = pick_axis(choices, x)
    count = choices.pick([n for n in (8, 4, 3, 2, 1) if x.shape[axis] % n == 0])
    size = x.shape[axis] // count
    windows = [
        (slice(None),) * axis + (slice(n * size, (n + 1) * size),) for n in range(count)
    ]
    first = choices.pick([normalize, convert, roll, multiply])
    inner = first(choices, x[windows[0]])
    if choices.chance(0.2):
        windows.reverse()

    def work(c: Context, x: Any, *others: Any) -> Any:
        pieces = [inner.function(c, x[window], *others) for window in windows]
        return c.xp.concatenate(pieces, min(axis, pieces[0].ndim - 1))

    return Step(work, inner.others)


def roll(choices: Choices, x: Array) -> Step:
    axis = pick_axis(choices, x)
    shift = offset(choices, choices.integer(0, 2 * x.shape[axis]))
    return Step(lambda c, x: (pltpu if c.is_kernel else np).roll(x, shift(c), axis))


def gather(choices: Choices, x: Array) -> Step:
    axis = max(pick_axis(choices, x), x.ndim - 2)
    last = x.shape[axis] - 1

    def take(c: Context, x: Any, indices: Any) -> Any:
        indices = c.xp.minimum((indices & 7) * (last // 7 + 1), last)
        return c.xp.take_along_axis(x, indices, axis)

    return Step(take, [(x.shape, np.int32)])


def bitcast(choices: Choices, x: Array) -> Step:
    """Splits each row of words into rows of narrow integers."""
    dtype = choices.pick([np.int16, np.int8])

    def split(c: Context, x: Any) -> Any:
        words = c.xp.atleast_2d(bound(c, x, np.int32)) * 0x01020304
        if c.is_kernel:
            return pltpu.bitcast(words, dtype)
        fields = np.ascontiguousarray(words)[..., None].view(dtype).swapaxes(-1, -2)
        return fields.reshape(*words.shape[:-2], -1, words.shape[-1])

    return Step(split)


def reduce(choices: Choices, x: Array) -> Step:
    name = choices.pick(["max", "sum", "min"])
    axes = tuple({pick_axis(choices, x) for _ in range(choices.integer(1, 2))})
    dtype = choices.pick([np.float32, np.int32])
    keep = len(axes) == x.ndim or choices.chance(0.5)

    def fold(c: Context, x: Any) -> Any:
        return getattr(bound(c, x, dtype), name)(axes, keepdims=keep).astype(dtype)

    return Step(fold)


def find_extreme(choices: Choices, x: Array) -> Step:
    name, axis = choices.pick(["argmax", "argmin"]), pick_axis(choices, x)

    def find(c: Context, x: Any) -> Any:
        found = getattr(bound(c, x, np.float32)[None], name)(axis + 1)
        return found.astype(np.int32)

    return Step(find)


def normalize(choices: Choices, x: Array) -> Step:
    name = choices.pick(["max", "sum"])
    axis = pick_axis(choices, x) if choices.chance(0.3) else -1

    def subtract(c: Context, x: Any) -> Any:
        x = bound(c, x, np.float32)
        return x - getattr(x, name)(axis, keepdims=True) + 3

    return Step(subtract)


def multiply(choices: Choices, x: Array) -> Step:
    dtype = choices.pick([jnp.bfloat16, np.float32, np.int8, *FLOATS, *INTEGERS])
    wide = np.float32 if is_float(dtype) else np.int32
    shape = (1,) * (2 - x.ndim) + x.shape
    batch = "abcd"[: len(shape) - 2]
    shared = batch[:1] if choices.chance(0.7) else ""
    left = "mk" if choices.chance(0.85) else "km"
    right = choices.pick(["kn", "nk"])
    sizes = dict(zip(batch + left, shape, strict=True))
    sizes["n"] = choices.pick([128, 256, 640, 1100, *SIZES])
    numbers = (
        ([len(batch) + left.index("k")], [len(shared) + right.index("k")]),
        (list(range(len(shared))),) * 2,
    )

    def product(c: Context, x: Any, y: Any) -> Any:
        x, y = bound(c, x, dtype).reshape(shape), bound(c, y, dtype)
        if c.is_kernel:
            return lax.dot_general(x, y, numbers, preferred_element_type=wide)
        formula = f"{batch}{left},{shared}{right}->{batch}mn"
        return np.einsum(formula, widen(x), widen(y), optimize=True)

    return Step(product, [([sizes[name] for name in shared + right], dtype)])


def copy_in_memory(choices: Choices, x: Array) -> Step:
    """Copies a window of a buffer onto another, which may overlap it."""
    strides = [choices.pick([1, 1, 1, 2, 3]) for _ in x.shape]
    counts = [
        choices.integer(1, math.ceil(size / stride))
        for size, stride in zip(x.shape, strides, strict=True)
    ]

    def place() -> Callable[[Context], tuple[Any, ...]]:
        starts = [
            offset(choices, choices.integer(0, size - 1 - (count - 1) * stride))
            for size, count, stride in zip(x.shape, counts, strides, strict=True)
        ]
        spans = list(zip(starts, counts, strides, strict=True))
        return lambda c: tuple(
            pl.ds(s(c), n, step) if c.is_kernel else slice(s(c), s(c) + n * step, step)
            for s, n, step in spans
        )

    source, target = place(), place()

    def copy(c: Context, x: Any) -> Any:
        def update(memory: Any) -> Any:
            memory[...] = x
            memory[target(c)] = memory[source(c)]
            return memory[...]

        if c.is_kernel:
            return pl.run_scoped(update, pltpu.VMEM(x.shape, x.dtype))
        return update(np.empty_like(x))

    return Step(copy)


def repeat(choices: Choices, x: Array) -> Step:
    """Carries the value through a loop or a branch."""
    inner = choices.pick([binary, select, roll, normalize, copy_in_memory])(choices, x)
    form = choices.pick(["for", "while", "if"])
    count = choices.pick([1, 0] if form == "if" else [1, 0, 2, 5])
    trips = offset(choices, count)

    def run(c: Context, x: Any, *others: Any) -> Any:
        def once(x: Any) -> Any:
            return bound(c, inner.function(c, x, *others), x.dtype)

        if not c.is_kernel:
            for _ in range(count):
                x = once(x)
            return x
        if form == "if":
            return lax.cond(trips(c) > 0, once, lambda x: x, x)
        if form == "for":
            return lax.fori_loop(0, trips(c), lambda _, x: once(x), x)
        return lax.while_loop(
            lambda s: s[0] < trips(c), lambda s: (s[0] + 1, once(s[1])), (0, x)
        )[1]

    return Step(run, inner.others)


ELEMENTWISE = [binary, select, convert]
MOVEMENT = [reshape, transpose, take_window, concatenate, broadcast, roll]
MOVEMENT += [spread, thin_out, work_in_pieces]
OTHER = [reduce, find_extreme, normalize, multiply, gather, bitcast, copy_in_memory]
# Chains of these share a software pipeline.
BY_ROWS = [*ELEMENTWISE, multiply, multiply, multiply, normalize, normalize, reduce]
