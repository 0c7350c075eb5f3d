"""Random operations on scalars and vectors."""

import abc
import dataclasses
import functools

import ir_values
import numpy as np
from generator import Array, Choices
from ir_builder import I1, I32, Builder, Value, constant
from ir_values import MEANINGS, Type

# An argument that is always 0, which hides numbers from the compiler.
ZERO = Value(I32, "%zero")


@dataclasses.dataclass
class Theme:
    length: int | None
    elements: list[str]
    # Whether to favour loops over aligned registers.
    streams: bool


class Operations(Builder, abc.ABC):
    def __init__(self, choices: Choices, theme: Theme) -> None:
        super().__init__()
        self.choices = choices
        self.theme = theme

    @abc.abstractmethod
    def load(self, t: Type) -> Value: ...

    def any_type(self) -> Type:
        length = None if self.choices.chance(0.15) else self.theme.length
        return Type(self.choices.pick(self.theme.elements), length)

    def vector_type(self) -> Type:
        return Type(self.choices.pick(self.theme.elements), self.theme.length or 3)

    def opaque(self, number: int) -> Value:
        """An i32 that the compiler may or may not know."""
        if not self.choices.chance(0.6):
            return constant(I32, number)
        return self.apply("add", ZERO, number)

    def operand(self, t: Type, variable: bool = False) -> Value:
        """Prefers recent values, which makes long chains."""
        if not variable and self.choices.chance(0.2):
            rng = self.choices.numpy()
            is_splat = t.count > 300 or not self.choices.chance(0.5)
            if is_splat and not t.is_float and self.choices.chance(0.5):
                return constant(t, self.choices.integer(-3, 17))
            return constant(t, (Type(t.element) if is_splat else t).draw(rng))
        known = [value for value in reversed(self.values) if value.type == t]
        if known and not self.choices.chance(0.2):
            return self.choices.pick(known[: self.choices.pick([1, 3, 99])])
        return self.load(t)

    def condition(self, t: Type) -> Value:
        predicates = ir_values.INTEGER_PREDICATES
        if t.is_float:
            predicates = ir_values.FLOAT_PREDICATES
        predicate = self.choices.pick(list(predicates))
        result = self.compare(predicate, self.operand(t, True), self.operand(t))
        if self.choices.chance(0.3):
            logic = self.choices.pick(["and", "or", "xor"])
            return self.apply(logic, result, self.operand(result.type))
        return result

    def arithmetic(self, a: Value) -> Value:
        t, pick = a.type, self.choices.pick
        if t.is_float:
            if self.choices.chance(0.25):
                return self.apply(pick(list(ir_values.FLOAT_UNARY)), a)
            names = ["fadd", "fmul", *ir_values.FLOAT_BINARY]
            return self.apply(pick(names), a, self.operand(t))
        kind = pick(["binary"] * 5 + ["shift", "shift", "unary", "divide", "funnel"])
        if kind == "unary":
            return self.apply(pick(list(ir_values.INTEGER_UNARY)), a)
        b = self.operand(t)
        if kind == "funnel":
            return self.apply(pick(list(ir_values.FUNNELS)), a, b, self.operand(t))
        if kind == "shift":
            amount = self._bounded(b, 0, t.bits - 1)
            return self.apply(pick(list(ir_values.SHIFTS)), a, amount)
        if kind == "divide" and t.bits > 1:
            divisor = self._bounded(b, 1, (1 << t.bits) - 2)
            return self.apply(pick(list(ir_values.DIVISIONS)), a, divisor)
        return self.apply(pick(list(ir_values.INTEGER_BINARY)), a, b)

    def _bounded(self, x: Value, low: int, high: int) -> Value:
        if x.constant is not None:
            numbers = x.constant if x.name.startswith("<") else x.constant[:1]
            return constant(x.type, np.maximum(numbers % (high + 1), low))
        x = self.apply("and", x, (1 << high.bit_length()) - 1)
        x = self.apply("@umin", x, high) if high & high + 1 else x
        return self.apply("@umax", x, low) if low else x

    def add_arithmetic(self) -> None:
        self.arithmetic(self.operand(self.any_type(), True))

    def add_select(self) -> None:
        t = self.any_type()
        compared = Type(self.choices.pick(self.theme.elements), t.length)
        condition = self.condition(I1 if self.choices.chance(0.2) else compared)
        self.select(condition, self.operand(t), self.operand(t))

    def add_conversion(self) -> None:
        x = self.operand(self.any_type(), True)
        element = self.choices.pick([*self.theme.elements, "i32", "float"])
        self.convert(x, element, self.choices.chance(0.5))

    def add_bitcast(self) -> None:
        x = self.without_nan(self.operand(self.any_type(), True))
        total = x.type.bits * x.type.count
        widths = [n for n in [32, 16, 8, 64, 1, 3, x.type.bits] if total % n == 0]
        options = [Type(f"i{n}", total // n) for n in widths if total // n <= 4096]
        to = self.choices.pick(options + [Type(f"i{total}")] * (total <= 200))
        text = f"bitcast {x} to {to}"
        result = self.define(to, text, lambda v: to.decode(x.type.encode(v)), x)
        # Otherwise storing the result would undo the cast.
        self.apply("add", result, 1)

    def add_overflow_check(self) -> None:
        t = self.any_type()
        t = t.of("i32") if t.is_float else t
        a, b = self.operand(t, True), self.operand(t)
        sign, name = self.choices.pick("us"), self.choices.pick(["add", "sub", "mul"])
        pair, pair_type = self.name("%pair"), f"{{{t}, {t.of('i1')}}}"
        self.write(
            f"{pair} = call {pair_type} @llvm.{sign}{name}.with.overflow({a}, {b})"
        )

        def overflows(*operands: Array) -> Array:
            wide = [
                (t.signed(x) if sign == "s" else x).astype(object) for x in operands
            ]
            exact = MEANINGS[name](t, *wide)
            return np.asarray(ir_values.saturate(t, exact, sign == "s") != exact)

        self.define(t.of("i1"), f"extractvalue {pair_type} {pair}, 1", overflows, a, b)

    def add_shuffle(self) -> None:
        t, choices = self.vector_type(), self.choices
        count = choices.pick(
            [t.count, t.count, t.count // 2 + 1, min(2 * t.count, 2048)]
        )
        i, rng = np.arange(count), choices.numpy()
        start = choices.integer(0, 2 * t.count - 1)
        indices = choices.pick(
            [
                i + start,
                i - i % 128 + (i + start) % 128,
                i + start // 128 * 128,
                0 * i + start,
                start - i,
                i * 2 + start % 2,
                i // 2 + i % 2 * t.count,
                i + rng.integers(2, size=count) * t.count,
                rng.integers(2 * t.count, size=count),
            ][: 3 if self.theme.streams else None]
        )
        self.shuffle(self.operand(t, True), self.operand(t), indices % (2 * t.count))

    def add_element_access(self) -> None:
        t = self.vector_type()
        scalar, kind = Type(t.element), self.choices.integer(0, 2)
        if kind == 2:
            self.splat(self.operand(scalar, True), t.count)
            return
        x, at = self.operand(t), self.opaque(self.choices.integer(0, t.count - 1))
        if kind == 0:
            self.define(scalar, f"extractelement {x}, {at}", lambda v, i: v[i], x, at)
            return
        element = self.operand(scalar)
        self.define(
            t,
            f"insertelement {x}, {element}, {at}",
            lambda v, e, i: np.where(np.arange(t.count) == i, e, v),
            x,
            element,
            at,
        )

    def add_reduction(self) -> None:
        t = self.vector_type()
        names = ["add", "mul", "and", "or", "xor", "@umin", "@umax", "@smin", "@smax"]
        name = self.choices.pick(["@maximum", "@minimum"] if t.is_float else names)
        scalar, x = Type(t.element), self.operand(t, True)
        combine = functools.partial(MEANINGS[name], t)

        def reduce(v: Array) -> Array:
            while (half := len(v) // 2) > 0:
                paired = t.wrap(combine(v[:half], v[half : 2 * half]))
                v = np.concatenate([paired, v[2 * half :]])
            return v

        callee = f"@llvm.vector.reduce.{'f' * t.is_float}{name.lstrip('@')}"
        self.define(scalar, f"call {scalar} {callee}({x})", reduce, x)
