"""Chains of StableHLO operations, as the layers of models have them."""

import numpy as np
from generator import Array
from hlo_arithmetic import draw_factor
from hlo_builder import Builder, Value, array, require


def slice_last(b: Builder, x: Value, first: int, size: int) -> Value:
    shape = [*x.shape[:-1], size]
    starts = [0] * (x.rank - 1) + [first]
    attributes = (
        f"start_indices = {array(starts)}, strides = {array([1] * x.rank)}, "
        f"limit_indices = {array([*x.shape[:-1], first + size])}"
    )
    return b.op("slice", [x], lambda x: x[..., first : first + size], attributes, shape)


def spread(b: Builder, x: Value, like: Value, dim: int) -> Value:
    """Repeats `x` along dimension `dim` of `like`."""
    kept = [d for d in range(like.rank) if d != dim]
    function = lambda x: np.broadcast_to(np.expand_dims(x, dim), like.shape)
    attribute = f"broadcast_dimensions = {array(kept)}"
    return b.op("broadcast_in_dim", [x], function, attribute, like.shape)


def matmul(b: Builder, x: Value, y: Value) -> Value:
    """All but the last two dimensions are a batch."""
    batch = list(range(x.rank - 2))
    numbers = (
        f"lhs_batching_dimensions = {batch}, rhs_batching_dimensions = {batch}, "
        if batch
        else ""
    )
    numbers += (
        f"lhs_contracting_dimensions = [{x.rank - 1}], "
        f"rhs_contracting_dimensions = [{x.rank - 2}]"
    )
    function = lambda x, y: x.astype(float) @ y.astype(float)
    attribute = f"dot_dimension_numbers = #stablehlo.dot<{numbers}>"
    shape = [*x.shape[:-1], y.shape[-1]]
    return b.op("dot_general", [x, y], function, attribute, shape, "f32")


def project(b: Builder, x: Value, columns: int) -> Value:
    x = b.tame(b.convert(x, "bf16"))
    return matmul(b, x, b.argument([*x.shape[:-2], x.shape[-1], columns], "bf16"))


def subtract_greatest(b: Builder, x: Value, dim: int) -> Value:
    least = b.constant(-np.inf, (), x.element)
    body = b.region([least, least], lambda *two: [b.op("maximum", two, np.maximum)])
    shape = [size for d, size in enumerate(x.shape) if d != dim]
    function = lambda x, _: x.max(dim)
    attribute = f"dimensions = {array([dim])}"
    greatest = b.op("reduce", [x, least], function, attribute, shape, regions=[body])
    return b.op("subtract", [x, spread(b, greatest, x, dim)], np.subtract)


def attention(b: Builder) -> Value:
    scores = project(b, b.any(2), b.choices.pick([128, 5, 300, 1024]))
    b.visible += [scores] * b.choices.chance(0.2)
    weights = subtract_greatest(b, scores, scores.rank - b.choices.pick([1, 1, 2]))
    return project(b, weights, b.choices.pick([128, 32, 200]))


def small_heads(b: Builder) -> Value:
    """Attention on many small matrices, with two batch dimensions."""
    choices = [2, 3, 4], [4, 2, 3, 5], [128, 16, 49, 4], [32, 64, 130]
    x = b.like(tuple(b.choices.pick(sizes) for sizes in choices), "bf16")
    scores = project(b, x, b.choices.pick([128, 49, 200]))
    b.visible += [scores] * b.choices.chance(0.2)
    weights = subtract_greatest(b, scores, b.choices.pick([3, 3, 3, 2, 1]))
    return project(b, weights, b.choices.pick([32, 128]))


def same_layers(b: Builder) -> Value:
    """Their kernels are alike, and share code."""
    x = b.convert(b.any(2), "f32")
    for _ in range(b.choices.integer(2, 4)):
        x = b.op("add", [project(b, x, x.shape[-1]), b.tame(x)], np.add)
        x = b.op("optimization_barrier", [x], lambda x: x)
    return x


def rotate_halves(b: Builder) -> Value:
    x = b.any(2)
    half = b.choices.pick([64, 32, 3])
    x = b.convert(b.like((*x.shape[:-1], 2 * half), "bf16"), "f32")
    low, high = (slice_last(b, x, first, half) for first in (0, half))
    factors = [b.argument([*x.shape[1:-1], half], "f32") for _ in range(2)]
    cos, sin = (spread(b, factor, low, 0) for factor in factors)
    times = lambda x, y: b.op("multiply", [x, y], np.multiply)
    halves = [
        b.op("subtract", [times(low, cos), times(high, sin)], np.subtract),
        b.op("add", [times(high, cos), times(low, sin)], np.add),
    ]
    function = lambda *both: np.concatenate(both, -1)
    return b.op("concatenate", halves, function, f"dimension = {x.rank - 1}", x.shape)


def split_channels(b: Builder) -> Value:
    """As a group normalisation does."""
    rows, groups, size = (b.choices.pick(s) for s in ([9, 64], [32, 5], [8, 3, 64]))
    x = b.like((2, rows, groups * size), "f32")
    split = b.reshape(b.op("add", [x, x], np.add), [2, rows, groups, size])
    result = subtract_greatest(b, split, b.choices.pick([1, 1, 1, 3]))
    return b.reshape(result, x.shape)


def split_heads(b: Builder) -> Value:
    x = b.any(2)
    require(x.rank == 2)
    heads, size = b.choices.pick([2, 3, 8]), b.choices.pick([64, 32, 128, 96])
    x = b.reshape(project(b, x, heads * size), [x.shape[0], heads, size])
    x = b.convert(x, b.choices.pick(["bf16", "f32"]))
    function = lambda x: x.swapaxes(0, 1)
    shape = [heads, x.shape[0], size]
    return b.op("transpose", [x], function, f"permutation = {array([1, 0, 2])}", shape)


def pick_in_rows(b: Builder) -> Value:
    """As `x[arange(n)[:, None], picks]` is written."""
    x = b.any(2)
    require(x.rank == 2)
    axis = b.choices.integer(0, 1)
    shape = [x.shape[1 - axis], b.choices.pick([1, 4, 130, 300]), 1]
    count = lambda: np.indices(shape)[0]
    parts = [b.op("iota", [], count, "iota_dimension = 0", shape, "i32")]
    parts.insert(axis, b.argument(shape, "i32", -2, x.shape[axis] + 1))
    join = lambda *both: np.concatenate(both, -1)
    at = b.op("concatenate", parts, join, "dimension = 2", [*shape[:2], 2])
    attributes = (
        "dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0, 1], "
        f"start_index_map = [0, 1], index_vector_dim = 2>, slice_sizes = {array([1, 1])}"
    )
    last = np.subtract(x.shape, 1)
    function = lambda x, at: x[tuple(np.moveaxis(at.clip(0, last), -1, 0))]
    return b.op("gather", [x, at], function, attributes, shape[:2])


def look_up_narrow_rows(b: Builder) -> Value:
    rows, columns = b.choices.pick([32, 3, 300]), b.choices.pick([8, 2, 5])
    table = b.like((rows, columns), b.any().element)
    at = b.argument([b.choices.pick([9, 40]), 130], "i32", -2, rows + 1)
    attributes = (
        "dimension_numbers = #stablehlo.gather<offset_dims = [2], "
        "collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 2>, "
        f"slice_sizes = {array([1, columns])}"
    )
    function = lambda table, at: table[at.clip(0, rows - 1)]
    return b.op("gather", [table, at], function, attributes, [*at.shape, columns])


def ragged_dot(b: Builder) -> Value:
    def multiply(x: Array, y: Array, sizes: Array) -> Array:
        result = np.zeros(shape)
        for group, end in enumerate(np.cumsum(sizes)):
            own = slice(end - sizes[group], end)
            if sums_rows:
                result[group] = x[own].astype(float).T @ y[own].astype(float)
            else:
                result[own] = x[own].astype(float) @ y[group].astype(float)
        return result

    x, total = draw_factor(b, 2)
    require(x.rank == 2)
    rows, depth = x.shape
    groups, columns = b.choices.pick([3, 1, 8]), b.choices.pick([130, 8, 256])
    sums_rows = b.choices.chance(0.4)
    sizes = b.argument([groups], "i32", 0, rows // groups)
    y = b.argument(
        [rows, columns] if sums_rows else [groups, depth, columns], x.element
    )
    shape = [groups, depth, columns] if sums_rows else [rows, columns]
    inner = int(not sums_rows)
    attribute = (
        "ragged_dot_dimension_numbers = #chlo.ragged_dot<"
        f"lhs_contracting_dimensions = [{inner}], rhs_contracting_dimensions = [{inner}], "
        f"lhs_ragged_dimensions = [0]{'' if sums_rows else ', rhs_group_dimensions = [0]'}>"
    )
    return b.op("chlo.ragged_dot", [x, y, sizes], multiply, attribute, shape, total)


OPERATIONS = [
    attention,
    small_heads,
    same_layers,
    rotate_halves,
    split_channels,
    split_heads,
    pick_in_rows,
    look_up_narrow_rows,
    ragged_dot,
]
