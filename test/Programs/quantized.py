# RUN: %python %s
"""Quantised types, against their definition."""

import harness
import numpy as np

RNG = np.random.default_rng(0)
SCALES, POINTS = np.float32([0.5, 0.125, 0.25]), np.array([3, -7, 0])
BY_AXIS = ", ".join(f"{s}:{z}" for s, z in zip(SCALES, POINTS, strict=True))


def tensor(shape, parameters, storage="i8", axis=""):
    return f"tensor<{shape}x!quant.uniform<{storage}:f32{axis}, {parameters}>>"


def compile_main(arguments, result, *lines, **options):
    names = ", ".join(f"%x{n}: {kind}" for n, kind in enumerate(arguments))
    body = "\n".join(lines)
    text = f"func.func @main({names}) -> {result} {{\n{body}\nreturn %y : {result}\n}}"
    return harness.compile_text(text, ".mlir", **options)


def test_product_by_axis():
    left = tensor("16x300", "0.25:100", "u8")
    right = tensor("300x3", f"{{{BY_AXIS}}}", axis=":1")
    result = tensor("16x3", "{0.125, 0.03125, 0.0625}", "i32", ":1")
    line = f"%y = stablehlo.dot_general %x0, %x1, contracting_dims = [1] x [0] : ({left}, {right}) -> {result}"
    x = RNG.integers(0, 256, (16, 300)).astype(np.uint8)
    w = RNG.integers(-128, 128, (300, 3)).astype(np.int8)
    [got] = compile_main([left, right], result, line).run(x, w, results=1).outputs
    harness.assert_close(got, ((x.astype(int) - 100) @ (w - POINTS)).astype(np.int32))
    native = compile_main([left, right], result, line, mcpu="tpu-v5e").assembly
    assert "mxu.push.s8" in native and "mxu.push.bf16" not in native


def test_arithmetic_between_scales():
    first, total = tensor("5x3", f"{{{BY_AXIS}}}", axis=":1"), tensor("5x3", "0.75:-2")
    second, turned = tensor("5x3", "2.0:1"), tensor("3x5", "0.75:-2")
    program = compile_main(
        ["tensor<5x3xf32>"],
        "tensor<3x5xf32>",
        f"%a = stablehlo.uniform_quantize %x0 : (tensor<5x3xf32>) -> {first}",
        f"%b = stablehlo.constant() {{value = dense<11> : tensor<5x3xi8>}} : () -> {second}",
        f"%c = stablehlo.add %a, %b : ({first}, {second}) -> {total}",
        f"%d = stablehlo.transpose %c, dims = [1, 0] : ({total}) -> {turned}",
        f"%y = stablehlo.uniform_dequantize %d : ({turned}) -> tensor<3x5xf32>",
    )
    snap = lambda x, s, z: (np.clip(np.round(x / s + z), -128, 127) - z) * s
    x = RNG.normal(0, 30, (5, 3)).astype(np.float32)
    want = snap(snap(x, SCALES, POINTS) + 20, 0.75, -2).T.astype(np.float32)
    harness.assert_close(program.run(x, results=1).outputs[0], want)


def test_types_that_do_not_fit():
    wide, narrow = tensor("4", "0.5", "i16"), tensor("4", "0.5")
    line = f"%y = stablehlo.add %x0, %x1 : ({wide}, {narrow}) -> {wide}"
    harness.assert_error(
        "compatible operands", compile_main, [wide, narrow], wide, line
    )
    short = tensor("4", f"{{{BY_AXIS}}}", axis=":0")
    line = f"%y = stablehlo.negate %x0 : {short}"
    harness.assert_error("one scale for each index", compile_main, [short], short, line)


harness.run_tests(globals())
