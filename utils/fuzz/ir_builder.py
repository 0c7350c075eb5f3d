"""Writes a function of LLVM IR along with Python steps that compute the same."""

import contextlib
import dataclasses
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from generator import Array
from ir_values import FLOAT_PREDICATES, INTEGER_PREDICATES, MEANINGS, Type

I1, I32 = Type("i1"), Type("i32")

# The values by name, and the bytes behind each pointer.
State = dict[str, Array]
Step = Callable[[State], None]


@dataclasses.dataclass(frozen=True, eq=False)
class Value:
    type: Type
    name: str
    constant: Array | None = None

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    def get(self, state: State) -> Array:
        return state[self.name] if self.constant is None else self.constant


def constant(type_: Type, numbers: Any) -> Value:
    """One number stands for a splat."""
    array = type_.wrap(np.array(numbers, None if type_.is_float else object))
    return Value(type_, type_.spell(array), np.broadcast_to(array, type_.count))


def run(steps: Sequence[Step], state: State) -> None:
    for step in steps:
        step(state)


class Builder:
    def __init__(self) -> None:
        self.lines = ["start:"]
        self.steps: list[Step] = []
        self.block = "start"
        # The values that dominate the current place, and those yet to be used.
        self.values: list[Value] = []
        self.unused: dict[Value, None] = {}
        self._numbers = itertools.count()

    def name(self, stem: str) -> str:
        return f"{stem}{next(self._numbers)}"

    def write(self, line: str) -> None:
        self.lines.append(f"  {line}")

    def begin(self, block: str) -> None:
        self.block = block
        self.lines.append(f"{block}:")

    def declare(self, type_: Type, stem: str = "%v") -> Value:
        value = Value(type_, self.name(stem))
        self.values.append(value)
        self.unused[value] = None
        return value

    def use(self, *values: Value) -> None:
        for value in values:
            self.unused.pop(value, None)

    @contextlib.contextmanager
    def scope(self) -> Iterator[list[Step]]:
        """Collects the steps of code whose values are not available after it."""
        outer = self.steps, self.values
        self.steps, self.values = [], list(self.values)
        yield self.steps
        self.use(*self.values[len(outer[1]) :])
        self.steps, self.values = outer

    def define(
        self, type_: Type, text: str, compute: Callable[..., Any], *operands: Value
    ) -> Value:
        result = self.declare(type_)
        self.use(*operands)
        self.write(f"{result.name} = {text}")

        def step(state: State) -> None:
            state[result.name] = type_.wrap(compute(*(x.get(state) for x in operands)))

        self.steps.append(step)
        return result

    def apply(self, name: str, first: Value, *others: Value | float) -> Value:
        """An operation of MEANINGS. A number takes the type of `first`."""
        t = first.type
        rest = [x if isinstance(x, Value) else constant(t, x) for x in others]
        if name.startswith("@"):
            flag = ["i1 false"] * (name in ("@abs", "@ctlz", "@cttz"))
            arguments = ", ".join(map(str, [first, *rest, *flag]))
            text = f"call {t} @llvm.{name[1:]}({arguments})"
        else:
            text = ", ".join([f"{name} {first}", *(x.name for x in rest)])
        return self.define(t, text, lambda *x: MEANINGS[name](t, *x), first, *rest)

    def compare(self, predicate: str, a: Value, b: Value) -> Value:
        t = a.type
        holds = (FLOAT_PREDICATES if t.is_float else INTEGER_PREDICATES)[predicate]
        text = f"{'f' if t.is_float else 'i'}cmp {predicate} {a}, {b.name}"
        return self.define(t.of("i1"), text, lambda *x: holds(t, *x), a, b)

    def select(self, condition: Value, a: Value, b: Value) -> Value:
        text = f"select {condition}, {a}, {b}"
        return self.define(a.type, text, np.where, condition, a, b)

    def without_nan(self, x: Value) -> Value:
        """The bits of a NaN are not defined, so they must not be observed."""
        if not x.type.is_float:
            return x
        return self.select(self.compare("uno", x, x), constant(x.type, 77), x)

    def convert(self, x: Value, element: str, is_signed: bool = False) -> Value:
        source, to = x.type, x.type.of(element)
        sign = "s" if is_signed else "u"
        if source == to:
            return x
        if source.is_float and to.is_float:
            # NumPy would round a double twice on its way to bfloat.
            if "float" not in (source.element, element):
                return self.convert(self.convert(x, "float"), element)
            name = "fpext" if to.bits > source.bits else "fptrunc"
            return self.define(to, f"{name} {x} to {to}", np.float64, x)
        if source.is_float:
            return self._saturate(x, to, is_signed)
        if element == "bfloat" and source.bits > 24:
            return self.convert(self.convert(x, "float", is_signed), element)
        name = "trunc" if to.bits < source.bits else "sext" if is_signed else "zext"
        text = f"{f'{sign}itofp' if to.is_float else name} {x} to {to}"
        return self.define(to, text, source.signed if is_signed else np.copy, x)

    def _saturate(self, x: Value, to: Type, is_signed: bool) -> Value:
        low = -(1 << to.bits - 1) if is_signed else 0

        def compute(numbers: Array) -> Array:
            whole = np.nan_to_num(numbers.astype(np.float64)).tolist()
            high = low + (1 << to.bits) - 1
            return np.array([min(max(int(n), low), high) for n in whole], object)

        text = f"call {to} @llvm.fpto{'s' if is_signed else 'u'}i.sat({x})"
        return self.define(to, text, compute, x)

    def shuffle(self, a: Value, b: Value, indices: Array) -> Value:
        mask = constant(Type("i32", len(indices)), indices)
        return self.define(
            Type(a.type.element, len(indices)),
            f"shufflevector {a}, {b}, {mask}",
            lambda x, y: np.concatenate([x, y])[indices],
            a,
            b,
        )

    def splat(self, x: Value, length: int) -> Value:
        t, one = Type(x.type.element, length), self.name("%one")
        self.write(f"{one} = insertelement {t} poison, {x}, i32 0")
        text = f"shufflevector {t} {one}, {t} poison, {t.of('i32')} zeroinitializer"
        return self.define(t, text, lambda v: np.repeat(v, length), x)
