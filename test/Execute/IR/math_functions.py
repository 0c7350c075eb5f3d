# RUN: %python %s
# These generations have the features of tpu-v2 and tpu-v5e.
# UNSUPPORTED: tpu-v3, tpu-v5p
"""Functions of f32 against NumPy's doubles, to the accuracy that the docs state."""

import math

import harness
import numpy as np
from ir_cases import Batch, Value, floats, rng

TOLERANCE = 1e-6
COUNT = 4096
UNARY = {
    "exp": np.exp,
    "exp2": np.exp2,
    "exp10": lambda x: 10**x,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "tile.rsqrt": lambda x: 1 / np.sqrt(x),
    "tile.cbrt": np.cbrt,
    "tile.expm1": np.expm1,
    "tile.log1p": np.log1p,
    "tile.logistic": lambda x: 1 / (1 + np.exp(-x)),
    "tile.erf": np.vectorize(math.erf),
    "tile.erfc": np.vectorize(math.erfc),
    "tile.asinh": np.arcsinh,
    "tile.acosh": np.arccosh,
    "tile.atanh": np.arctanh,
}


def add(batch, body, function, *inputs, tolerance=TOLERANCE):
    exact = function(*(x.elements.astype(np.float64) for x in inputs))
    batch.add(body, Value(inputs[0].type, exact), *inputs, tolerance=tolerance)


def test_unary():
    batch = Batch()
    for name, function in UNARY.items():
        body = f"%r = call $T @llvm.{name}($T %a)"
        add(batch, body, function, floats("float", 1024))
        add(batch, body, function, Value("<1024 x float>", np.linspace(-90, 90, 1024)))
        body = body.replace("(", ".scalar(") if "tile" in name else body
        add(batch, body, function, floats("float", None, ordinary=True))
    batch.check()


def test_binary():
    batch = Batch()
    a, b = floats("float", COUNT), floats("float", COUNT)
    for name, function in [("pow", np.power), ("atan2", np.arctan2)]:
        add(batch, f"%r = call $T @llvm.{name}($T %a, $T %b)", function, a, b)
    # Results at the ends of the range need the most accurate logarithm.
    base = Value(a.type, 2 ** rng.normal(size=COUNT))
    power = Value(a.type, rng.uniform(-125, 127, COUNT) / np.log2(base.elements))
    add(batch, "%r = call $T @llvm.pow($T %a, $T %b)", np.power, base, power)
    for n in [0, 5, -9]:
        body = "%r = call $T @llvm.powi($T %a, i32 %b)"
        expected = Value(a.type, base.elements.astype(np.float64) ** n)
        batch.add(body, expected, base, Value("i32", [n]), tolerance=TOLERANCE)
    batch.check()


def test_doubles():
    batch = Batch()
    edges = [0, -0.0, 1, -1, np.inf, -np.inf, np.nan, 1e-310, 1e300, 709.7, np.pi]
    spread = rng.normal(size=37) * 2.0 ** rng.integers(-8, 8, 37)
    x = Value("<48 x double>", [*edges, *spread])
    for name, function in UNARY.items():
        if "tile" not in name:
            add(
                batch,
                f"%r = call $T @llvm.{name}($T %a)",
                function,
                x,
                tolerance=2**-50,
            )
    pairs = np.meshgrid(*[[0, -0.0, -1, -3, 0.7, 640.5, np.inf, -np.inf, np.nan]] * 2)
    a, b = (Value("<81 x double>", numbers.ravel()) for numbers in pairs)
    for name, function in [("pow", np.power), ("atan2", np.arctan2)]:
        body = f"%r = call $T @llvm.{name}($T %a, $T %b)"
        add(batch, body, function, a, b, tolerance=2**-50)
    batch.check()


def test_quick_division_and_square_root():
    batch = Batch()
    a, b = floats("float", COUNT), floats("float", COUNT)
    divide, root = "%r = fdiv afn $T %a, %b", "%r = call afn $T @llvm.sqrt($T %a)"
    add(batch, divide, np.divide, a, b, tolerance=2**-22)
    add(batch, root, np.sqrt, a, tolerance=2**-22)
    body = "%r = fdiv afn $T splat (float 1.0), %a"
    add(batch, body, np.reciprocal, a, tolerance=2**-22)

    whole = rng.integers(1, 4096, COUNT)
    divisor = Value(a.type, rng.integers(-4095, 4096, COUNT) | 1)
    add(
        batch,
        divide,
        np.divide,
        Value(a.type, whole * divisor.elements),
        divisor,
        tolerance=0,
    )
    add(batch, root, np.sqrt, Value(a.type, whole**2), tolerance=0)
    for n in [3, 10, 41, 127]:
        body = f"%r = fdiv afn $T %a, splat (float {n}.0)"
        batch.add(body, Value(a.type, whole), Value(a.type, whole * n))
    batch.check()


def test_library_calls():
    batch = Batch("declare float @erff(float) declare double @fmod(double, double)")
    x = floats("float", None, ordinary=True)
    add(batch, "%r = call float @erff(float %a)", UNARY["tile.erf"], x)
    a, b = Value("double", 1e20), Value("double", 7.5)
    add(batch, "%r = call $T @fmod($T %a, $T %b)", np.fmod, a, b, tolerance=0)
    batch.check()


harness.run_tests(globals())
