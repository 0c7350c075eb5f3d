# RUN: %python %s
# These generations have the features of tpu-v2 and tpu-v5e.
# UNSUPPORTED: tpu-v3, tpu-v5p
# The answers are computed within the loops that define them.
# ruff: noqa: B023
"""Integer operations of every width, on scalars and on vectors."""

import functools
import operator

import harness
from ir_cases import Batch, Value, integers, rng, signed, vector

SHAPES = [(1, 70), (7, 33), (8, 300), (16, 2050), (32, 1024), (48, 5), (64, 40)]
SHAPES += [(96, 3), (16, None), (32, None), (64, None), (128, None)]


def divide(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def saturate(number, bits):
    return max(-(1 << bits - 1), min(number, (1 << bits - 1) - 1))


def add(batch, body, function, *inputs, is_signed=False, result=None):
    columns = [
        [signed(n, x.bits) if is_signed else n for n in x.elements] for x in inputs
    ]
    expected = Value(result or inputs[0].type, map(function, *columns))
    batch.add(body, expected, *inputs)


def call(name, count):
    return f"%r = call $R @llvm.{name}({', '.join(f'$T %{x}' for x in 'abc'[:count])})"


def test_arithmetic():
    batch = Batch()
    for bits, count in SHAPES:
        a, b = integers(bits, count), integers(bits, count)
        for name in ["add", "sub", "mul", "xor"]:
            add(batch, f"%r = {name} $T %a, %b", getattr(operator, name), a, b)
        shifts = Value(a.type, [n % bits for n in b.elements])
        add(batch, "%r = shl $T %a, %b", operator.lshift, a, shifts)
        add(batch, "%r = lshr $T %a, %b", operator.rshift, a, shifts)
        if bits > 1:
            add(
                batch, "%r = ashr $T %a, %b", operator.rshift, a, shifts, is_signed=True
            )
        for name, function in [("ult", operator.lt), ("sge", operator.ge)]:
            body = f"%r = icmp {name} $T %a, %b"
            mask = vector("i1", count)
            add(batch, body, function, a, b, is_signed=name[0] == "s", result=mask)
    batch.check()


def test_division():
    batch = Batch()
    for bits, count in SHAPES[1:]:
        a, b = integers(bits, count), integers(bits, count)
        b = Value(b.type, [3 if signed(n, bits) in (0, -1) else n for n in b.elements])
        add(batch, "%r = udiv $T %a, %b", operator.floordiv, a, b)
        add(batch, "%r = urem $T %a, %b", operator.mod, a, b)
        add(batch, "%r = sdiv $T %a, %b", divide, a, b, is_signed=True)
        remainder = lambda x, y: x - y * divide(x, y)  # noqa: E731
        add(batch, "%r = srem $T %a, %b", remainder, a, b, is_signed=True)
    a = integers(32, 1024)
    for number in [7, 64, 1000, -3, 0x7654321]:
        for name, function in [("sdiv", divide), ("mul", operator.mul)]:
            body = f"%r = {name} $T %a, splat (i32 {number})"
            add(batch, body, lambda x: function(x, number), a, is_signed=True)
    batch.check()


def test_bits():
    batch = Batch()
    for bits, count in SHAPES:
        a, b, c = (integers(bits, count) for _ in range(3))
        add(batch, call("ctpop", 1), int.bit_count, a)
        zeros = "%r = call $T @llvm.ct{}z($T %a, i1 false)"
        add(batch, zeros.format("l"), lambda x: bits - x.bit_length(), a)
        add(
            batch,
            zeros.format("t"),
            lambda x: min(bits, ((x & -x) - 1).bit_length()) if x else bits,
            a,
        )
        add(batch, call("bitreverse", 1), lambda x: int(f"{x:0{bits}b}"[::-1], 2), a)
        if bits % 16 == 0:
            swap = lambda x: int.from_bytes(x.to_bytes(bits // 8, "big"), "little")  # noqa: E731
            add(batch, call("bswap", 1), swap, a)
        if bits <= 48:
            add(
                batch,
                call("fshr", 3),
                lambda x, y, n: (x << bits | y) >> n % bits,
                a,
                b,
                c,
            )
        left = lambda x, y, n: (x << bits | y) << n % bits >> bits  # noqa: E731
        add(batch, call("fshl", 3), left, a, b, c)
    batch.check()


def test_saturation_and_overflow():
    batch = Batch()
    for bits, count in SHAPES[1:]:
        a, b = integers(bits, count), integers(bits, count)
        for name, function in {
            "smin": min,
            "umax": max,
            "sadd.sat": lambda x, y: saturate(x + y, bits),
            "ssub.sat": lambda x, y: saturate(x - y, bits),
            "uadd.sat": lambda x, y: min(x + y, (1 << bits) - 1),
            "usub.sat": lambda x, y: max(x - y, 0),
            "scmp": lambda x, y: (x > y) - (x < y),
        }.items():
            add(batch, call(name, 2), function, a, b, is_signed=name[0] == "s")
        for name, function in {
            "smul": lambda x, y: signed(x * y, bits) != x * y,
            "umul": lambda x, y: x * y >> bits != 0,
        }.items():
            body = f"""%p = call {{$T, $R}} @llvm.{name}.with.overflow($T %a, $T %b)
                       %r = extractvalue {{$T, $R}} %p, 1"""
            mask = vector("i1", count)
            add(batch, body, function, a, b, is_signed=name[0] == "s", result=mask)
    batch.check()


def test_resizing():
    batch = Batch()
    for narrow, wide in [(1, 8), (8, 16), (8, 32), (16, 64), (5, 33), (32, 64)]:
        count = int(rng.integers(1, 1500))
        small, large = integers(narrow, count), integers(wide, count)
        add(batch, "%r = zext $T %a to $R", int, small, result=large.type)
        body = "%r = sext $T %a to $R"
        add(batch, body, int, small, is_signed=True, result=large.type)
        add(batch, "%r = trunc $T %a to $R", int, large, result=small.type)
    batch.check()


def test_reductions():
    batch = Batch()
    for bits, count in [(1, 1024), (1, 3), (8, 100), (32, 3000), (64, 17)]:
        a = integers(bits, count)
        for name, function in {
            "add": operator.add,
            "and": operator.and_,
            "or": operator.or_,
            "umin": min,
            "smax": lambda x, y: max(signed(x, bits), signed(y, bits)),
        }.items():
            expected = Value(a.element, [functools.reduce(function, a.elements)])
            batch.add(call(f"vector.reduce.{name}", 1), expected, a)
    batch.check()


def test_huge_widths():
    batch = Batch()
    for bits, count in [(1000, None), (300, 2)]:
        a, b = integers(bits, count), integers(bits, count)
        b = Value(b.type, [n >> bits // 3 | 1 for n in b.elements])
        amount = Value(b.type, [n % bits for n in b.elements])
        add(batch, "%r = mul $T %a, %b", operator.mul, a, b)
        add(batch, "%r = urem $T %a, %b", operator.mod, a, b)
        add(batch, "%r = shl $T %a, %b", operator.lshift, a, amount)
        add(batch, "%r = ashr $T %a, %b", operator.rshift, a, amount, is_signed=True)
    batch.check()


harness.run_tests(globals())
