# RUN: %python %s
# These generations have the features of tpu-v2 and tpu-v5e.
# UNSUPPORTED: tpu-v3, tpu-v5p
"""Floating-point operations whose results are exact or correctly rounded."""

import math
from fractions import Fraction

import harness
import ml_dtypes
import numpy as np
from ir_cases import FLOATS, Batch, Value, floats, integers, rng, signed, vector

SHAPES = [("half", 700), ("bfloat", 2048), ("float", 4096), ("double", 60)]
SHAPES += [(element, None) for element in FLOATS]


def wide(value):
    return value.elements.astype(np.float64)


def nearest(exact, element):
    """Rounds a fraction once, which NumPy's conversions do not promise."""
    info = ml_dtypes.finfo(FLOATS[element])
    size = abs(exact)
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent -= size < Fraction(2) ** exponent
    unit = Fraction(2) ** (max(exponent, info.minexp) - info.nmant)
    size = round(size / unit) * unit
    size = math.inf if size > Fraction(float(info.max)) else float(size)
    return -size if exact < 0 else size


def test_arithmetic():
    batch = Batch()
    for element, count in SHAPES:
        a, b = floats(element, count), floats(element, count)
        for name, function in {
            "fadd": np.add,
            "fsub": np.subtract,
            "fmul": np.multiply,
            "fdiv": np.divide,
            "frem": np.fmod,
        }.items():
            expected = Value(a.type, function(wide(a), wide(b)))
            batch.add(f"%r = {name} $T %a, %b", expected, a, b)
        for name, function in {
            "sqrt": np.sqrt,
            "floor": np.floor,
            "ceil": np.ceil,
            "trunc": np.trunc,
            "rint": np.rint,
            "round": lambda x: np.where(
                abs(x) % 1 == 0.5, x + x % 1 * np.sign(x), np.rint(x)
            ),
        }.items():
            expected = Value(a.type, function(wide(a)))
            batch.add(f"%r = call $T @llvm.{name}($T %a)", expected, a)
    batch.check()


def test_comparisons():
    batch = Batch()
    for element, count in SHAPES:
        a, b = floats(element, count), floats(element, count)
        x, y, mask = wide(a), wide(b), vector("i1", count)
        for name, holds in [("olt", x < y), ("uge", ~(x < y)), ("oeq", x == y)]:
            batch.add(f"%r = fcmp {name} $T %a, %b", Value(mask, holds), a, b)
        kinds = np.isnan(x) | (x == np.inf) | (x == 0) & np.signbit(x)
        body = "%r = call $R @llvm.is.fpclass($T %a, i32 547)"
        batch.add(body, Value(mask, kinds), a)
        b = Value(b.type, np.where(y == 0, 1, y))
        for name, function in {
            "minnum": np.fmin,
            "maximum": np.maximum,
            "copysign": np.copysign,
        }.items():
            expected = Value(a.type, function(x, wide(b)))
            batch.add(f"%r = call $T @llvm.{name}($T %a, $T %b)", expected, a, b)
    batch.check()


def test_fma():
    batch = Batch()
    for element, count in [("half", 500), ("float", 3000), ("double", 60)]:
        a, b, c = (floats(element, count) for _ in range(3))
        product = wide(a) * wide(b)
        c = Value(c.type, np.where(rng.random(count) < 0.3, -product, wide(c)))
        c = Value(c.type, np.where(abs(wide(c)) < 1e-37, 0, wide(c)))
        expected = product + wide(c)
        for at, (x, y, z) in enumerate(zip(wide(a), wide(b), wide(c), strict=False)):
            if np.isfinite([x, y]).all() and x and y:
                expected[at] = z
                if np.isfinite(z):
                    exact = Fraction(x) * Fraction(y) + Fraction(z)
                    expected[at] = nearest(exact, element)
        body = "%r = call $T @llvm.fma($T %a, $T %b, $T %c)"
        batch.add(body, Value(a.type, expected), a, b, c)
    batch.check()


def test_exponents():
    batch = Batch()
    for element, count in SHAPES:
        a = floats(element, count)
        powers = rng.integers(-300, 300, count or 1) >> rng.integers(6, size=count or 1)
        n = Value(vector("i32", count), powers)
        body = f"%r = call $T @llvm.ldexp($T %a, {n.type} %b)"
        batch.add(body, Value(a.type, np.ldexp(wide(a), powers)), a, n)
        fraction, exponent = np.frexp(wide(a))
        for field, expected in enumerate(
            [Value(a.type, fraction), Value(n.type, exponent)]
        ):
            body = f"""%p = call {{$T, {n.type}}} @llvm.frexp($T %a)
                       %r = extractvalue {{$T, {n.type}}} %p, {field}"""
            batch.add(body, expected, a)
    batch.check()


def test_float_conversions():
    batch = Batch()
    for source, count in SHAPES:
        a = floats(source, count and 600)
        for target, dtype in FLOATS.items():
            if dtype.itemsize == a.elements.itemsize:
                continue
            name = "fpext" if dtype.itemsize > a.elements.itemsize else "fptrunc"
            numbers = [
                nearest(Fraction(x), target) if np.isfinite(x) and x else x
                for x in wide(a)
            ]
            expected = Value(vector(target, count and 600), numbers)
            batch.add(f"%r = {name} $T %a to $R", expected, a)
    batch.check()


def test_integer_conversions():
    batch = Batch()
    for element, count in SHAPES:
        for bits in [8, 32, 64, 100]:
            n, a = integers(bits, count and 200), floats(element, count and 200)
            for sign, least in [("s", -(1 << bits - 1)), ("u", 0)]:
                exact = [signed(x, bits) if least else x for x in n.elements]
                expected = Value(a.type, [nearest(Fraction(x), element) for x in exact])
                batch.add(f"%r = {sign}itofp $T %a to $R", expected, n)
                most = least + (1 << bits) - 1
                whole = [
                    int(max(least, min(x, most))) if x == x else 0
                    for x in wide(a).tolist()
                ]
                body = f"%r = call $R @llvm.fpto{sign}i.sat($T %a)"
                batch.add(body, Value(n.type, whole), a)
    batch.check()


def test_narrow_formats():
    batch = Batch()
    for name in [
        *["f16", "bf16", "f8E5M2", "f8E4M3", "f8E4M3FN", "f8E5M2FNUZ", "f8E4M3FNUZ"],
        *["f8E4M3B11FNUZ", "f8E3M4", "f8E8M0FNU", "f6E2M3FN", "f6E3M2FN", "f4E2M1FN"],
    ]:
        dtype = {"f16": FLOATS["half"], "bf16": FLOATS["bfloat"]}.get(name)
        dtype = dtype or np.dtype(f"float{name[1]}_{name[2:].lower()}")
        words = rng.integers(0, 1 << 32, 1024)
        codes = words % (1 << ml_dtypes.finfo(dtype).bits)
        numbers = codes.astype(f"u{dtype.itemsize}").view(dtype).astype(np.float32)
        widened = Value("<1024 x float>", numbers)
        body = f"%r = call $R @llvm.tile.widen.{name}($T %a)"
        batch.add(body, widened, Value("<1024 x i32>", words))

        # A format's own values, scaled a little, meet every kind of tie.
        scaled = numbers * rng.choice([1, 1.0625, 1.125, 1.25, 1.5], 1024)
        x = np.where(abs(scaled) > 1e-37, scaled, floats("float", 1024).elements)
        x = Value(widened.type, np.where(np.isnan(x), 1, x))
        body = f"""%n = call <1024 x i32> @llvm.tile.narrow.{name}($T %a)
                   %r = call $T @llvm.tile.widen.{name}(<1024 x i32> %n)"""
        batch.add(body, Value(x.type, x.elements.astype(dtype).astype(np.float32)), x)
    batch.check()


def test_reductions():
    batch = Batch()
    for element, count in [("float", 3000), ("float", 5), ("half", 40), ("double", 9)]:
        a = floats(element, count, ordinary=True)
        for name, function in [("fmax", np.max), ("fminimum", np.min)]:
            body = f"%r = call $R @llvm.vector.reduce.{name}($T %a)"
            batch.add(body, Value(element, function(a.elements)), a)
        body = "%r = call {} $R @llvm.vector.reduce.fadd($R -0.0, $T %a)"
        batch.add(body.format(""), Value(element, np.cumsum(a.elements)[-1]), a)
        whole = Value(a.type, np.rint(a.elements))
        batch.add(body.format("reassoc"), Value(element, wide(whole).sum()), whole)
    batch.check()


harness.run_tests(globals())
