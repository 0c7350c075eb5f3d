"""Random StableHLO operations that compute."""

import itertools
import string
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from generator import Array
from hlo_builder import (
    DTYPES,
    Block,
    Builder,
    Environment,
    Value,
    array,
    padded,
    require,
)
from hlo_movement import draw_order

ARITHMETIC: dict[str, Any] = {
    "add": np.add,
    "maximum": np.maximum,
    "minimum": np.minimum,
    "multiply": np.multiply,
    "subtract": np.subtract,
}
BITWISE: dict[str, Any] = {
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}
COMPARISONS = {"LT": np.less, "EQ": np.equal, "GE": np.greater_equal, "GT": np.greater}


def compare(b: Builder, how: str, x: Value, y: Value) -> Value:
    attribute = f"comparison_direction = #stablehlo<comparison_direction {how}>"
    return b.op("compare", [x, y], COMPARISONS[how], attribute, element="i1")


def binary(b: Builder) -> Value:
    x = b.any()
    options = {**(ARITHMETIC if x.element != "i1" else {})}
    options.update({} if x.is_float else BITWISE)
    name = b.choices.pick(list(options))
    operands = [x, b.like(x.shape, x.element)]
    if name == "multiply":
        operands = [b.tame(operand) for operand in operands]
    return b.op(name, operands, options[name])


def select(b: Builder) -> Value:
    x, how = b.any(), b.choices.pick(list(COMPARISONS))
    condition = compare(b, how, x, b.like(x.shape, x.element))
    operands = [condition, x, b.like(x.shape, x.element)]
    return b.op("select", operands, np.where, element=x.element)


def convert(b: Builder) -> Value:
    return b.convert(b.any(), b.choices.pick(list(DTYPES)))


def draw_combiner(b: Builder, x: Value) -> tuple[Value, Value, Any, Block]:
    """Gives `x` in a type that combines exactly, an identity, a ufunc and a body."""
    name = b.choices.pick(["add", "maximum", "minimum"])
    if x.element == "i1" or (x.is_float and name == "add"):
        x = b.tame(b.convert(x, "f32"))
    least, most = (-np.inf, np.inf)
    if not x.is_float:
        least, most = np.iinfo(DTYPES[x.element]).min, np.iinfo(DTYPES[x.element]).max
    init = b.constant({"maximum": least, "minimum": most}.get(name, 0), (), x.element)
    function = ARITHMETIC[name]
    body = b.region([init, init], lambda *pair: [b.op(name, pair, function)])
    return x, init, function, body


def reduce(b: Builder) -> Value:
    x, init, ufunc, body = draw_combiner(b, b.any(1))
    dims = tuple(dim for dim in range(x.rank) if b.choices.chance(0.5))
    shape = [size for dim, size in enumerate(x.shape) if dim not in dims]
    function = lambda x, _: ufunc.reduce(x, dims)
    attribute = f"dimensions = {array(dims)}"
    return b.op("reduce", [x, init], function, attribute, shape, regions=[body])


def slide(
    x: Array, window: Sequence[int], strides: Sequence[int], shape: Sequence[int]
) -> Iterator[tuple[tuple[int, ...], Array]]:
    """Each element of a window, and what it meets at every place."""
    for at in itertools.product(*map(range, window)):
        places = zip(at, strides, shape, strict=True)
        yield at, x[tuple(slice(i, i + (n - 1) * s + 1, s) for i, s, n in places)]


def reduce_window(b: Builder) -> Value:
    x, init, ufunc, body = draw_combiner(b, b.any(1))
    window, strides, edges = [1] * x.rank, [1] * x.rank, [(0, 0, 0)] * x.rank
    dims = draw_order(b, x.rank)
    if b.choices.chance(0.5):
        dim = dims[0]
        window[dim], edges[dim] = x.shape[dim], (x.shape[dim] - 1, 0, 0)
        shape = list(x.shape)
        function = lambda x, _: ufunc.accumulate(x, dim)
    else:
        for dim in dims[:2]:
            window[dim] = min(b.choices.pick([2, 3, 5]), x.shape[dim])
            strides[dim] = b.choices.integer(1, 3)
            edges[dim] = (*(b.choices.integer(0, window[dim] - 1),) * 2, 0)
        shape = [
            (size + 2 * edges[dim][0] - window[dim]) // strides[dim] + 1
            for dim, size in enumerate(x.shape)
        ]
        function = lambda x, _: ufunc.reduce(
            [part for _, part in slide(padded(x, _, edges), window, strides, shape)]
        )
    attributes = (
        f"window_dimensions = {array(window)}, window_strides = {array(strides)}, "
        f"padding = dense<{[list(edge[:2]) for edge in edges]}> : tensor<{x.rank}x2xi64>"
    )
    return b.op("reduce_window", [x, init], function, attributes, shape, regions=[body])


def draw_factor(b: Builder, min_rank: int) -> tuple[Value, str]:
    """An operand whose products are exact, and the type of their sums."""
    element = b.choices.pick(["f32", "bf16", "i8"])
    x = b.tame(b.convert(b.any(min_rank), element))
    return x, "f32" if x.is_float else "i32"


def dot(b: Builder) -> Value:
    x, total = draw_factor(b, 1)
    dims = draw_order(b, x.rank)
    inner = dims[: b.choices.integer(1, min(2, x.rank))]
    require(81 * np.prod([x.shape[dim] for dim in inner]) < 1 << 24)
    batch = dims[len(inner) :][: b.choices.pick([0, 0, 1, 2])]
    free = [dim for dim in range(x.rank) if dim not in inner + batch]
    sizes = [*x.shape, *b.choices.pick([[130], [], [3], [300], [5, 9]])]
    new = list(range(x.rank, len(sizes)))
    right = batch + inner + new
    right = [right[at] for at in draw_order(b, len(right))]
    new = [dim for dim in right if dim in new]
    y = b.tame(b.like(tuple(sizes[dim] for dim in right), x.element))
    spell = lambda dims: "".join(string.ascii_letters[dim] for dim in dims)
    formula = f"{spell(range(x.rank))},{spell(right)}->{spell(batch + free + new)}"
    function = lambda x, y: np.einsum(
        formula, x.astype(float), y.astype(float), optimize=True
    )
    fields = [
        f"lhs_{kind}_dimensions = {used}, "
        f"rhs_{kind}_dimensions = {[right.index(dim) for dim in used]}"
        for kind, used in [("batching", batch), ("contracting", inner)]
        if used
    ]
    attribute = f"dot_dimension_numbers = #stablehlo.dot<{', '.join(fields)}>"
    shape = [sizes[dim] for dim in batch + free + new]
    return b.op("dot_general", [x, y], function, attribute, shape, total)


def convolution(b: Builder) -> Value:
    def convolve(x: Array, kernel: Array) -> Any:
        x = padded(x.astype(float), 0, [(0, 0, 0), *edges, (0, 0, 0)])
        parts = slide(x, [1, *window, 1], [1, *strides, 1], [*shape[:-1], x.shape[-1]])
        return np.sum([part @ kernel[at[1:-1]].astype(float) for at, part in parts], 0)

    x, total = draw_factor(b, 3)
    spatial = x.shape[1:-1]
    edges = [
        (*(b.choices.integer(0, 1),) * 2, b.choices.pick([0, 0, 1])) for _ in spatial
    ]
    lengths = [
        2 * e[0] + (n - 1) * (e[2] + 1) + 1 for n, e in zip(spatial, edges, strict=True)
    ]
    window = [min(b.choices.pick([3, 1, 2, 5, max(n - 1, 1)]), n) for n in lengths]
    strides = [b.choices.integer(1, 2) for _ in spatial]
    places = [
        (n - w) // s + 1 for n, w, s in zip(lengths, window, strides, strict=True)
    ]
    shape = [x.shape[0], *places, b.choices.pick([4, 1, 130])]
    require(np.prod(window) * np.prod(shape) < 1 << 24 and np.prod(window) < 2000)
    kernel = b.tame(b.like((*window, x.shape[-1], shape[-1]), x.element))
    labels = ", ".join(map(str, range(len(spatial))))
    attributes = (
        f"dimension_numbers = #stablehlo.conv<[b, {labels}, f]x[{labels}, i, o]->[b, {labels}, f]>, "
        f"window_strides = {array(strides)}, lhs_dilation = {array([e[2] + 1 for e in edges])}, "
        f"padding = dense<{[list(e[:2]) for e in edges]}> : tensor<{len(edges)}x2xi64>, "
        "feature_group_count = 1, batch_group_count = 1"
    )
    return b.op("convolution", [x, kernel], convolve, attributes, shape, total)


def sort(b: Builder) -> Value:
    def evaluate(known: Environment) -> list[Array]:
        order = np.argsort(known[x].astype(np.float64), dim, kind="stable")
        return [np.take_along_axis(known[v], order, dim) for v in (x, y)]

    x = b.any(1)
    require(x.size < 50000 and x.element != "i64")
    if b.choices.chance(0.2):  # Large enough to be sorted on whole registers.
        x = b.argument(b.choices.pick([(300, 260), (40, 1024), (70, 1100)]), x.element)
    y, dim = b.like(x.shape, b.choices.pick(list(DTYPES))), draw_order(b, x.rank)[0]
    scalars = [Value("", (), v.element) for v in (x, x, y, y)]
    body = b.region(scalars, lambda left, right, *_: [compare(b, "LT", left, right)])
    results = [b.value(v.shape, v.element) for v in (x, y)]
    attributes = f"dimension = {dim}, is_stable = true"
    b.emit("sort", [x, y], results, evaluate, attributes, [body])
    return b.choices.pick(results)


def top_k(b: Builder) -> Value:
    def evaluate(known: Environment) -> list[Array]:
        order = np.argsort(-known[x].astype(np.float64), kind="stable")[..., :k]
        return [np.take_along_axis(known[x], order, -1), order]

    x = b.tame(b.any(1))
    k = min(b.choices.pick([1, 5, 20, 300]), x.shape[-1])
    require(x.size * k < 1 << 21 and x.element != "i64")
    results = [b.value((*x.shape[:-1], k), element) for element in (x.element, "i32")]
    b.emit("chlo.top_k", [x], results, evaluate, f"k = {k}")
    return b.choices.pick(results)


OPERATIONS = [
    *[binary] * 3,
    select,
    convert,
    *[reduce] * 2,
    *[dot] * 2,
    reduce_window,
    convolution,
    sort,
    top_k,
]
