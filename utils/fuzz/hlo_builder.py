"""Builds StableHLO text, with a NumPy function for each operation.

Floats hold whole numbers wherever the order of additions could show, so every
answer is exact.
"""

import dataclasses
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import ml_dtypes
import numpy as np
from generator import Array, Choices

Shape = tuple[int, ...]
DTYPES: dict[str, Any] = {
    "f32": np.float32,
    "i32": np.int32,
    "bf16": ml_dtypes.bfloat16,
    "i8": np.int8,
    "i1": np.bool_,
    "ui32": np.uint32,
    "i16": np.int16,
    "f16": np.float16,
    "ui8": np.uint8,
    "i64": np.int64,
}
SIZES = [1, 2, 3, 5, 8, 9, 16, 17, 31, 64, 100, 127, 128, 129, 256, 300, 777, 1030]
LONG_SIZES = [4099, 40000, 70001]
# With padding. Twice this fills the part of the smallest VMEM that a kernel gets.
MAX_WORDS = 1 << 20


class Unsuitable(Exception):
    """The operation does not fit the operands that were drawn."""


@dataclasses.dataclass(frozen=True)
class Value:
    name: str
    shape: Shape
    element: str

    @property
    def type(self) -> str:
        return tensor(self.shape, self.element)

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_float(self) -> bool:
        return "f" in self.element


Environment = dict[Value, Array]


def tensor(shape: Shape, element: str) -> str:
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


def names(values: Sequence[Value]) -> str:
    return ", ".join(value.name for value in values)


def types(values: Sequence[Value]) -> str:
    return ", ".join(value.type for value in values)


def array(numbers: Sequence[int]) -> str:
    return f"array<i64: {', '.join(map(str, numbers))}>" if numbers else "array<i64>"


def count_words(shape: Shape) -> int:
    if len(shape) < 2:
        return math.prod(shape)
    return math.prod(shape[:-1]) * -(-shape[-1] // 128) * 128


def require(condition: object) -> None:
    if not condition:
        raise Unsuitable


@dataclasses.dataclass
class Block:
    arguments: list[Value]
    lines: list[str] = dataclasses.field(default_factory=list)
    steps: list[Callable[[Environment], None]] = dataclasses.field(default_factory=list)
    results: list[Value] = dataclasses.field(default_factory=list)

    def __str__(self) -> str:
        arguments = ", ".join(f"{a.name}: {a.type}" for a in self.arguments)
        end = f"stablehlo.return {names(self.results)} : {types(self.results)}"
        return "\n".join([f"{{ ^bb0({arguments}):", *self.lines, end, "}"])

    def run(self, known: Environment, *arrays: Array) -> list[Array]:
        known.update(zip(self.arguments, arrays, strict=True))
        for step in self.steps:
            step(known)
        return [known[result] for result in self.results]


class Builder:
    def __init__(self, choices: Choices, scalars: bool) -> None:
        self.choices = choices
        # Whether new values are scalars, where the operation allows.
        self.scalars = scalars
        self.random = choices.numpy()
        self.main = self.block = Block([])
        self.inputs: list[Array] = []
        # What later operations may use.
        self.visible: list[Value] = []
        self._numbers = itertools.count()

    def value(self, shape: Sequence[int], element: str) -> Value:
        require(count_words(tuple(shape)) <= MAX_WORDS)
        return Value(f"%v{next(self._numbers)}", tuple(shape), element)

    def emit(
        self,
        name: str,
        operands: Sequence[Value],
        results: Sequence[Value],
        evaluate: Callable[[Environment], Sequence[Any]],
        attributes: str = "",
        regions: Sequence[object] = (),
    ) -> None:
        def step(known: Environment) -> None:
            with np.errstate(all="ignore"):
                for result, computed in zip(results, evaluate(known), strict=True):
                    known[result] = np.asarray(computed).astype(DTYPES[result.element])
                    assert known[result].shape == result.shape, name

        bodies = f" ({', '.join(map(str, regions))})" if regions else ""
        self.block.steps.append(step)
        self.block.lines.append(
            f'{names(results)} = "{name if "." in name else "stablehlo." + name}"'
            f"({names(operands)}){bodies} {{{attributes}}}"
            f" : ({types(operands)}) -> ({types(results)})"
        )

    def op(
        self,
        name: str,
        operands: Sequence[Value],
        function: Callable[..., Any],
        attributes: str = "",
        shape: Sequence[int] | None = None,
        element: str | None = None,
        regions: Sequence[object] = (),
    ) -> Value:
        """An operation with one result, by default of its first operand's type."""
        result = self.value(
            operands[0].shape if shape is None else shape,
            element or operands[0].element,
        )
        evaluate = lambda known: [function(*(known[x] for x in operands))]
        self.emit(name, operands, [result], evaluate, attributes, regions)
        return result

    def region(
        self, like: Sequence[Value], build: Callable[..., Sequence[Value]]
    ) -> Block:
        """Builds a block that takes arguments with the types of `like`."""
        outer, known = self.block, len(self.visible)
        block = self.block = Block([self.value(x.shape, x.element) for x in like])
        try:
            block.results = list(build(*block.arguments))
        finally:
            self.block = outer
            del self.visible[known:]
        return block

    def draw_shape(self, rank: int | None = None) -> Shape:
        if rank is None:
            rank = 0 if self.scalars else self.choices.pick([2, 1, 3, 2, 4, 0, 2, 3])
        options = SIZES + LONG_SIZES * (rank < 3)
        shape = [self.choices.pick(options) for _ in range(rank)]
        while count_words(tuple(shape)) > MAX_WORDS // 2:
            shape[shape.index(max(shape))] //= 3
        return tuple(shape)

    def argument(
        self, shape: Sequence[int], element: str, low: int = -9, high: int = 9
    ) -> Value:
        value = self.value(shape, element)
        if element == "i1":
            low, high = 0, 1
        elif element == "i64" and high == 9:
            low, high = -(1 << 40), 1 << 40
        numbers = self.random.integers(low, high + 1, value.shape)
        self.main.arguments.append(value)
        self.inputs.append(np.asarray(numbers).astype(DTYPES[element]))
        return value

    def any(self, min_rank: int = 0) -> Value:
        """Mostly a recent value, so that operations form chains."""
        known = [x for x in reversed(self.visible) if x.rank >= min_rank]
        if known and not self.choices.chance(0.1):
            return self.choices.pick(known[:1] * 3 + known[:5])
        shape = self.draw_shape()
        value = self.argument(
            shape if len(shape) >= min_rank else self.draw_shape(min_rank),
            self.choices.pick(["f32", "f32", "i32", *DTYPES]),
        )
        self.visible.append(value)
        return value

    def like(self, shape: Shape, element: str) -> Value:
        known = [x for x in self.visible if x.shape == shape]
        if known and not self.choices.chance(0.3):
            return self.convert(self.choices.pick(known), element)
        return self.argument(shape, element)

    def constant(self, number: float, shape: Shape, element: str) -> Value:
        full = np.full(shape, number, DTYPES[element])
        if "f" in element:
            text = f"0x{full.view(f'u{full.itemsize}').flat[0]:0{2 * full.itemsize}X}"
        else:
            text = str(bool(number)).lower() if element == "i1" else str(number)
        attribute = f"value = dense<{text}> : {tensor(shape, element)}"
        return self.op("constant", [], lambda: full, attribute, shape, element)

    def index(self, low: int, high: int) -> Value:
        """A scalar that is known at compile time, or only at run time."""
        number = self.choices.integer(low, high)
        if self.choices.chance(0.7):
            return self.argument((), "i32", number, number)
        return self.constant(number, (), "i32")

    def tame(self, x: Value) -> Value:
        """Small whole numbers, with no negative zero."""
        if not x.is_float:
            return x
        limits = [self.constant(n, (), x.element) for n in (-9, 9)]
        clamp = lambda low, x, high: np.clip(x.astype(np.float32), low, high)
        x = self.op("clamp", [limits[0], x, limits[1]], clamp, shape=x.shape)
        return self.op("add", [x, self.constant(0, x.shape, x.element)], np.add)

    def convert(self, x: Value, element: str) -> Value:
        if x.element == element:
            return x
        if x.is_float and element[0] == "u":
            x = self.convert(x, "i32")
        elif "f" in element and x.element in ("i32", "ui32", "i64"):
            x = self.convert(x, "i8")
        return self.op("convert", [self.tame(x)], lambda x: x, element=element)

    def reshape(self, x: Value, shape: Sequence[int]) -> Value:
        return self.op("reshape", [x], lambda x: x.reshape(shape), shape=shape)

    def pad(
        self, x: Value, fill: Value, edges: Sequence[tuple[int, int, int]]
    ) -> Value:
        """`edges` has the low, high and interior padding of each dimension."""
        keys = ["edge_padding_low", "edge_padding_high", "interior_padding"]
        attributes = ", ".join(
            f"{key} = {array([edge[number] for edge in edges])}"
            for number, key in enumerate(keys)
        )
        shape = [
            low + size + (size - 1) * gap + high
            for size, (low, high, gap) in zip(x.shape, edges, strict=True)
        ]
        require(min(shape, default=1) > 0)
        function = lambda x, fill: padded(x, fill, edges)
        return self.op("pad", [x, fill], function, attributes, shape)

    def fit(self, x: Value, like: Value) -> Value:
        """Some of the elements of `x`, with the type of `like`."""
        x = self.convert(x, like.element)
        if x.shape == like.shape:
            return x
        if x.rank != like.rank:
            x = self.reshape(x, [x.size])
        shape = like.shape if x.rank == like.rank else [like.size]
        edges = [(0, new - old, 0) for old, new in zip(x.shape, shape, strict=True)]
        x = self.pad(x, self.constant(1, (), x.element), edges)
        return self.reshape(x, like.shape)


def padded(x: Array, fill: Any, edges: Sequence[tuple[int, int, int]]) -> Array:
    for dim, (low, high, gap) in enumerate(edges):
        length = x.shape[dim]
        places = np.arange(length) * (gap + 1) + low
        size = places[-1] + 1 + high
        kept = (places >= 0) & (places < size)
        source = np.moveaxis(x, dim, 0)
        result = np.full((size, *source.shape[1:]), fill, x.dtype)
        result[places[kept]] = source[kept]
        x = np.moveaxis(result, 0, dim)
    return x
