"""Random StableHLO operations that move data."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np
from generator import Array
from hlo_builder import Builder, Shape, Value, array, require


def draw_order(b: Builder, count: int) -> list[int]:
    rest = list(range(count))
    return [rest.pop(b.choices.integer(0, len(rest) - 1)) for _ in range(count)]


def draw_part(b: Builder, shape: Shape) -> Shape:
    return tuple(
        b.choices.pick([size, 1, b.choices.integer(1, size), max(size - 1, 1)])
        for size in shape
    )


def iota(b: Builder) -> Value:
    shape = b.any(1).shape
    dim = b.choices.integer(0, len(shape) - 1)
    function = lambda: np.indices(shape)[dim]
    return b.op("iota", [], function, f"iota_dimension = {dim}", shape, "i32")


def broadcast(b: Builder) -> Value:
    x = b.any()
    shape = [b.choices.pick([1, 3, 130]) if size == 1 else size for size in x.shape]
    dim = b.choices.integer(0, x.rank)
    shape.insert(dim, b.choices.pick([1, 2, 9, 200]))
    dims = [d for d in range(len(shape)) if d != dim]
    function = lambda x: np.broadcast_to(np.expand_dims(x, dim), shape)
    attribute = f"broadcast_dimensions = {array(dims)}"
    return b.op("broadcast_in_dim", [x], function, attribute, shape)


def reshape(b: Builder) -> Value:
    x = b.any(1)
    first = b.choices.integer(0, x.rank - 1)
    end = b.choices.integer(first + 1, x.rank)
    size = int(np.prod(x.shape[first:end]))
    factor = b.choices.pick([n for n in range(1, 300) if size % n == 0])
    parts = b.choices.pick([[size], [factor, size // factor], [size // factor, factor]])
    return b.reshape(x, [*x.shape[:first], *parts, *x.shape[end:]])


def transpose(b: Builder) -> Value:
    x = b.any(2)
    order = draw_order(b, x.rank)
    shape = [x.shape[dim] for dim in order]
    function = lambda x: x.transpose(order)
    return b.op("transpose", [x], function, f"permutation = {array(order)}", shape)


def reverse(b: Builder) -> Value:
    x = b.any(1)
    dims = tuple(dim for dim in range(x.rank) if b.choices.chance(0.6))
    return b.op(
        "reverse", [x], lambda x: np.flip(x, dims), f"dimensions = {array(dims)}"
    )


def static_slice(b: Builder) -> Value:
    x = b.any(1)
    ranges = []
    for extent, size in zip(x.shape, draw_part(b, x.shape), strict=True):
        start = b.choices.integer(0, extent - size)
        stride = b.choices.pick([1, 1, 1, 2, 3, 50])
        ranges.append(range(start, start + size, stride))
    attributes = (
        f"start_indices = {array([r.start for r in ranges])}, "
        f"limit_indices = {array([r.stop for r in ranges])}, "
        f"strides = {array([r.step for r in ranges])}"
    )
    function = lambda x: x[np.ix_(*ranges)]
    return b.op("slice", [x], function, attributes, [len(r) for r in ranges])


def pad(b: Builder) -> Value:
    x = b.any(1)
    edge = lambda: b.choices.pick([0, 0, 0, 1, 3, -1, -2, 8, 130, 1000])
    edges = [(edge(), edge(), b.choices.pick([0, 0, 0, 1, 2])) for _ in x.shape]
    return b.pad(x, b.like((), x.element), edges)


def concatenate(b: Builder) -> Value:
    x = b.any(1)
    dim = b.choices.integer(0, x.rank - 1)
    shape, parts = list(x.shape), [x]
    for _ in b.choices.repeat(b.choices.pick([1, 2, 10])):
        shape[dim] = b.choices.pick([x.shape[dim], 1, 7, 128])
        part = b.like(tuple(shape), x.element)
        parts.insert(b.choices.integer(0, len(parts)), part)
    shape[dim] = sum(part.shape[dim] for part in parts)
    function = lambda *parts: np.concatenate(parts, dim)
    return b.op("concatenate", parts, function, f"dimension = {dim}", shape)


def find_box(shape: Shape, part: Shape, starts: Sequence[Array]) -> tuple[slice, ...]:
    clamped = np.clip(starts, 0, np.subtract(shape, part))
    return tuple(slice(at, at + size) for at, size in zip(clamped, part, strict=True))


def dynamic_slice(b: Builder) -> Value:
    x = b.any(1)
    part = draw_part(b, x.shape)
    starts = [b.index(-2, n - m + 2) for n, m in zip(x.shape, part, strict=True)]
    function = lambda x, *starts: x[find_box(x.shape, part, starts)]
    attribute = f"slice_sizes = {array(part)}"
    return b.op("dynamic_slice", [x, *starts], function, attribute, part)


def dynamic_update_slice(b: Builder) -> Value:
    def update(x: Array, part: Array, *starts: Array) -> Array:
        x = x.copy()
        x[find_box(x.shape, part.shape, starts)] = part
        return x

    x = b.any(1)
    part = draw_part(b, x.shape)
    starts = [b.index(-2, n - m + 2) for n, m in zip(x.shape, part, strict=True)]
    return b.op("dynamic_update_slice", [x, b.like(part, x.element), *starts], update)


@dataclasses.dataclass
class Slices:
    """The slices of a gather or a scatter, in its operand `x`."""

    x: Value
    sizes: Shape
    indices: Value
    index_map: list[int]
    collapsed: list[int]
    # Empty, or the dimension that the first one of the indices runs along.
    batching: list[int]
    # Gives the array of all slices from one whose batch dimensions come first.
    order: list[int]

    @staticmethod
    def draw(b: Builder) -> "Slices":
        x = b.any(1)
        dims = draw_order(b, x.rank) if b.choices.chance(0.4) else list(range(x.rank))
        batching = [dims.pop(0)] if x.rank > 1 and b.choices.chance(0.25) else []
        index_map = dims[: b.choices.integer(1, len(dims))]
        sizes = list(draw_part(b, x.shape) if b.choices.chance(0.3) else x.shape)
        for dim in index_map + batching:
            sizes[dim] = 1 if dim in batching else b.choices.pick([1, 1, 1, 2])
            sizes[dim] = min(sizes[dim], x.shape[dim])
        collapsed = [d for d in sorted(index_map) if sizes[d] == 1]
        batch = [x.shape[dim] for dim in batching]
        batch += b.choices.pick([[5], [], [1], [3, 4], [130], [700]])
        require(np.prod(batch) <= 2000)
        reach = max(x.shape[dim] for dim in index_map)
        indices = b.argument([*batch, len(index_map)], "i32", -1, reach)
        order = list(range(len(batch), len(batch) + x.rank - len(collapsed + batching)))
        at = b.choices.pick([0, len(order), len(order) // 2])
        order[at:at] = range(len(batch))
        return Slices(x, tuple(sizes), indices, index_map, collapsed, batching, order)

    @property
    def kept(self) -> list[int]:
        dropped = self.collapsed + self.batching
        return [dim for dim in range(self.x.rank) if dim not in dropped]

    @property
    def shape(self) -> Shape:
        plain = [*self.indices.shape[:-1], *(self.sizes[dim] for dim in self.kept)]
        return tuple(plain[dim] for dim in self.order)

    def describe(self, keys: str) -> str:
        window = [n for n, dim in enumerate(self.order) if dim >= self.indices.rank - 1]
        lists = [window, self.collapsed, self.batching, [0] * len(self.batching)]
        fields = zip(keys.split(), [*lists, self.index_map], strict=True)
        text = "".join(f"{key} = {dims}, " for key, dims in fields if dims)
        return f"{text}index_vector_dim = {self.indices.rank - 1}"

    def locate(self, indices: Array) -> tuple[tuple[Array, ...], Array]:
        """The clamped place of each element, and a flat list of those unclamped."""
        batch = indices.shape[:-1]
        grid = np.indices([*batch, *(self.sizes[dim] for dim in self.kept)])
        places = [np.zeros(grid.shape[1:], int) for _ in self.sizes]
        inside = np.ones(grid.shape[1:], bool)
        for dim in self.batching:
            places[dim] = grid[0]
        for number, dim in enumerate(self.index_map):
            start = indices[(*grid[: len(batch)], number)]
            places[dim] += np.clip(start, 0, self.x.shape[dim] - self.sizes[dim])
            inside = inside & (places[dim] == start)
        for dim, offset in zip(self.kept, grid[len(batch) :], strict=True):
            places[dim] = places[dim] + offset
        return tuple(places), np.ravel(inside)


def gather(b: Builder) -> Value:
    s = Slices.draw(b)
    numbers = s.describe(
        "offset_dims collapsed_slice_dims operand_batching_dims "
        "start_indices_batching_dims start_index_map"
    )
    attributes = (
        f"dimension_numbers = #stablehlo.gather<{numbers}>, "
        f"slice_sizes = {array(s.sizes)}"
    )
    function = lambda x, at: np.transpose(x[s.locate(at)[0]], s.order)
    return b.op("gather", [s.x, s.indices], function, attributes, s.shape)


def scatter(b: Builder) -> Value:
    """Tile applies updates in the order of their indices, so the last one stays."""

    def apply(x: Array, indices: Array, updates: Array) -> Array:
        x = x.copy()
        places, inside = s.locate(indices)
        chosen = tuple(place.ravel()[inside] for place in places)
        updates = updates.transpose(np.argsort(s.order).astype(int)).ravel()[inside]
        if function:
            function.at(x, chosen, updates)
        else:
            x[chosen] = updates
        return x

    s = Slices.draw(b)
    combiners: list[tuple[str, Any]] = [
        ("add", np.add),
        ("", None),
        ("maximum", np.maximum),
    ]
    if s.x.element != "i1":
        combiners.append(("subtract", np.subtract))
    name, function = b.choices.pick(combiners)
    scalar = Value("", (), s.x.element)
    body = b.region(
        [scalar, scalar],
        lambda old, new: [b.op(name, [old, new], function) if function else new],
    )
    numbers = s.describe(
        "update_window_dims inserted_window_dims input_batching_dims "
        "scatter_indices_batching_dims scatter_dims_to_operand_dims"
    )
    operands = [s.x, s.indices, b.like(s.shape, s.x.element)]
    attribute = f"scatter_dimension_numbers = #stablehlo.scatter<{numbers}>"
    return b.op("scatter", operands, apply, attribute, regions=[body])


OPERATIONS = [
    static_slice,
    reshape,
    transpose,
    pad,
    concatenate,
    broadcast,
    reverse,
    iota,
    dynamic_slice,
    dynamic_update_slice,
    gather,
    scatter,
]
