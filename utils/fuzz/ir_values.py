"""LLVM's types and elementwise operations, computed with NumPy.

A value is a one-dimensional array, of one element for a scalar. Integers are kept
without sign: in int64 up to 32 bits, and as Python's own above that.
"""

import dataclasses
import operator
from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np
from generator import Array

FLOATS: dict[str, np.dtype[Any]] = {
    "float": np.dtype(np.float32),
    "bfloat": np.dtype(ml_dtypes.bfloat16),
    "half": np.dtype(np.float16),
    "double": np.dtype(np.float64),
}


def round_to_odd(number: int) -> float:
    """Rounding the result to a narrower float gives what rounding `number` would."""
    size = abs(number)
    spare = max(size.bit_length() - 53, 0)
    kept = (size >> spare | (size % (1 << spare) != 0)) << spare
    return float(-kept if number < 0 else kept)


@dataclasses.dataclass(frozen=True)
class Type:
    element: str
    # None for a scalar.
    length: int | None = None

    def __str__(self) -> str:
        return f"<{self.length} x {self.element}>" if self.length else self.element

    @property
    def is_float(self) -> bool:
        return self.element in FLOATS

    @property
    def bits(self) -> int:
        return (
            8 * FLOATS[self.element].itemsize
            if self.is_float
            else int(self.element[1:])
        )

    @property
    def count(self) -> int:
        return self.length or 1

    @property
    def size(self) -> int:
        return (self.bits * self.count + 7) // 8

    def of(self, element: str) -> "Type":
        return Type(element, self.length)

    def wrap(self, numbers: Any) -> Array:
        """Rounds or truncates to this type, and flushes subnormals as Tile does."""
        numbers = np.atleast_1d(numbers)
        if not self.is_float:
            if self.bits > 32 or numbers.dtype == bool:
                numbers = numbers.astype(object if self.bits > 32 else np.int64)
            numbers = numbers & (1 << self.bits) - 1
            return np.asarray(numbers, object if self.bits > 32 else np.int64)
        if numbers.dtype == object and self.bits < 64:
            numbers = np.array([round_to_odd(n) for n in numbers.tolist()])
        numbers = numbers.astype(FLOATS[self.element])
        if self.element in ("float", "bfloat"):
            tiny = np.abs(numbers.astype(np.float32)) < np.finfo(np.float32).tiny
            numbers[tiny] *= 0
        return np.asarray(numbers)

    def signed(self, x: Array) -> Array:
        return np.asarray(x - (x >> self.bits - 1 << self.bits))

    def encode(self, x: Array) -> Array:
        """The bytes of a value in memory."""
        if self.is_float:
            return np.ascontiguousarray(x).view(np.uint8)
        if self.bits in (8, 16, 32, 64):
            return x.astype(f"u{self.bits // 8}").view(np.uint8)
        limbs = [x >> bit & 0xFFFFFFFF for bit in range(0, self.bits, 32)]
        words = np.stack(limbs, 1).astype(np.uint32)
        bits = np.unpackbits(words.view(np.uint8), 1, self.bits, "little")
        return np.packbits(bits, bitorder="little")

    def decode(self, data: Array) -> Array:
        if self.is_float:
            return data.copy().view(FLOATS[self.element])
        if self.bits in (8, 16, 32):
            return data.copy().view(f"u{self.bits // 8}").astype(np.int64)
        bits = np.zeros((self.count, -(-self.bits // 32) * 32), np.uint8)
        stream = np.unpackbits(data, None, self.count * self.bits, "little")
        bits[:, : self.bits] = stream.reshape(self.count, self.bits)
        limbs = np.packbits(bits, 1, "little").view(np.uint32).T
        wide = limbs.astype(object if self.bits > 32 else np.int64)
        return self.wrap(sum(limb << 32 * n for n, limb in enumerate(wide)))

    def draw(self, rng: np.random.Generator) -> Array:
        """Random numbers of every size, and those at the ends of the ranges."""
        if self.is_float:
            numbers = rng.normal(size=self.count) * 2.0 ** rng.integers(
                -6, 9, self.count
            )
            edges = np.array([0, -0.0, 1, -1, 0.5, -2.5, 3, 2**31, np.inf, -np.inf])
        else:
            numbers = self.signed(
                self.decode(rng.integers(0, 256, self.size, np.uint8))
            )
            numbers >>= rng.integers(-self.bits, self.bits, self.count).clip(0)
            top = 1 << self.bits - 1
            edges = np.array([0, 1, -1, top, top - 1], numbers.dtype)
        is_edge = rng.random(self.count) < 0.15
        return self.wrap(np.where(is_edge, rng.choice(edges, self.count), numbers))

    def spell(self, x: Array) -> str:
        """A constant. One element stands for a splat."""
        if self.is_float:
            doubles = x.astype(np.float64).view(np.uint64)
            words = [f"0x{bits:016X}" for bits in doubles.tolist()]
        else:
            words = [str(number) for number in self.signed(x).tolist()]
        if self.length is None:
            return words[0]
        if len(words) == 1:
            return f"splat ({self.element} {words[0]})"
        return "<" + ", ".join(f"{self.element} {word}" for word in words) + ">"


# Computes on operands of a type. The result has yet to be wrapped.
Meaning = Callable[..., Any]


def plain(function: Meaning) -> Meaning:
    return lambda _, *operands: function(*operands)


def signed(function: Meaning) -> Meaning:
    return lambda t, *operands: function(*map(t.signed, operands))


def exact(function: Meaning) -> Meaning:
    """Doubles are wide enough that rounding twice does no harm."""
    return lambda _, *operands: function(*(x.astype(np.float64) for x in operands))


def each(function: Callable[[int, int], int]) -> Meaning:
    """`function` takes the width and a number."""
    return lambda t, x: np.array([function(t.bits, n) for n in x.tolist()], object)


def saturate(t: Type, x: Array, is_signed: bool) -> Any:
    low = -(1 << t.bits - 1) if is_signed else 0
    high = low + (1 << t.bits) - 1
    return x.clip(np.array(low, x.dtype), np.array(high, x.dtype))


def quotient(a: Array, b: Array) -> Any:
    return np.where((a < 0) != (b < 0), -(abs(a) // abs(b)), abs(a) // abs(b))


def extreme(sign: int, ignores_nan: bool) -> Meaning:
    """The maximum for a positive sign. Negative zero is less than zero."""

    def choose(a: Array, b: Array) -> Any:
        wins = (sign * a > sign * b) | (a == b) & (np.signbit(a) == (sign < 0))
        return np.where(wins | np.isnan(b if ignores_nan else a), a, b)

    return exact(choose)


ORDERS = {name: getattr(operator, name) for name in ["lt", "le", "gt", "ge"]}
INTEGER_PREDICATES: dict[str, Meaning] = {
    "eq": plain(operator.eq),
    "ne": plain(operator.ne),
    **{f"u{name}": plain(holds) for name, holds in ORDERS.items()},
    **{f"s{name}": signed(holds) for name, holds in ORDERS.items()},
}
ORDERED: dict[str, Meaning] = {
    "eq": operator.eq,
    "ne": lambda a, b: (a < b) | (a > b),
    **ORDERS,
}


def or_unordered(holds: Meaning) -> Meaning:
    return exact(lambda a, b: holds(a, b) | np.isnan(a) | np.isnan(b))


FLOAT_PREDICATES: dict[str, Meaning] = {
    **{f"o{name}": exact(holds) for name, holds in ORDERED.items()},
    **{f"u{name}": or_unordered(holds) for name, holds in ORDERED.items()},
    "uno": or_unordered(lambda a, b: False),
    "ord": exact(lambda a, b: (a == a) & (b == b)),
}

# A name with an @ is an intrinsic.
INTEGER_BINARY: dict[str, Meaning] = {
    "add": plain(operator.add),
    "sub": plain(operator.sub),
    "mul": plain(operator.mul),
    "and": plain(operator.and_),
    "or": plain(operator.or_),
    "xor": plain(operator.xor),
    "@umin": plain(np.minimum),
    "@umax": plain(np.maximum),
    "@smin": signed(np.minimum),
    "@smax": signed(np.maximum),
    "@uadd.sat": lambda t, a, b: saturate(t, a + b, False),
    "@usub.sat": lambda t, a, b: saturate(t, a - b, False),
    "@sadd.sat": lambda t, a, b: saturate(t, t.signed(a) + t.signed(b), True),
    "@ssub.sat": lambda t, a, b: saturate(t, t.signed(a) - t.signed(b), True),
}
SHIFTS: dict[str, Meaning] = {
    "shl": plain(operator.lshift),
    "lshr": plain(operator.rshift),
    "ashr": lambda t, a, b: t.signed(a) >> b,
    "@ushl.sat": lambda t, a, b: saturate(t, a << b, False),
    "@sshl.sat": lambda t, a, b: saturate(t, t.signed(a) << b, True),
}
DIVISIONS: dict[str, Meaning] = {
    "udiv": plain(operator.floordiv),
    "urem": plain(operator.mod),
    "sdiv": signed(quotient),
    "srem": signed(lambda a, b: a - quotient(a, b) * b),
}
FUNNELS: dict[str, Meaning] = {
    "@fshl": lambda t, a, b, n: a << n % t.bits | b >> t.bits - n % t.bits,
    "@fshr": lambda t, a, b, n: a << t.bits - n % t.bits | b >> n % t.bits,
}
INTEGER_UNARY: dict[str, Meaning] = {
    "freeze": plain(np.copy),
    "@abs": signed(abs),
    "@ctpop": each(lambda _, n: n.bit_count()),
    "@ctlz": each(lambda bits, n: bits - n.bit_length()),
    "@cttz": each(lambda bits, n: (n & -n).bit_length() - 1 if n else bits),
    "@bitreverse": each(lambda bits, n: int(f"{n:0{bits}b}"[::-1], 2)),
}
FLOAT_BINARY: dict[str, Meaning] = {
    "fadd": exact(operator.add),
    "fsub": exact(operator.sub),
    "fmul": exact(operator.mul),
    "fdiv": exact(operator.truediv),
    "@minimum": extreme(-1, ignores_nan=False),
    "@maximum": extreme(1, ignores_nan=False),
    "@minimumnum": extreme(-1, ignores_nan=True),
    "@maximumnum": extreme(1, ignores_nan=True),
}
FLOAT_UNARY: dict[str, Meaning] = {
    "fneg": exact(operator.neg),
    "@fabs": exact(abs),
    "@sqrt": exact(np.sqrt),
    "@floor": exact(np.floor),
    "@ceil": exact(np.ceil),
    "@trunc": exact(np.trunc),
    "@roundeven": exact(np.rint),
}
MEANINGS = {
    **INTEGER_BINARY,
    **SHIFTS,
    **DIVISIONS,
    **FUNNELS,
    **INTEGER_UNARY,
    **FLOAT_BINARY,
    **FLOAT_UNARY,
}
