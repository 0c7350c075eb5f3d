# RUN: %python %s
"""Operations whose sizes are operands, on up to 20 rows."""

import harness
import numpy as np
from jax import lax

rng = np.random.default_rng(0)


def build(body, result, arguments=""):
    """%n is the number of rows, as a list, and %c1 to %c6 are lists of one number."""
    numbers = "\n".join(
        f"%c{n} = stablehlo.constant dense<{n}> : !one" for n in range(1, 7)
    )
    text = f"""
!rows = tensor<?x6xf32, #stablehlo.bounds<20, ?>>
!any = tensor<?x?xf32>
!one = tensor<1xi32>
!two = tensor<2xi32>
func.func @main(%x: !rows{arguments}) -> {result} {{
  %size = stablehlo.get_dimension_size %x, dim = 0 : (!rows) -> tensor<i32>
  %n = stablehlo.reshape %size : (tensor<i32>) -> !one
  {numbers}
  {body}
  return %r : {result}
}}"""
    return harness.compile_text(text, ".mlir")


def check(program, reference, *others, sizes=(0, 1, 7, 20)):
    for size in sizes:
        x = rng.integers(1, 99, (size, 6)).astype(np.float32)
        output = program.run(x, *map(np.int32, others), results=1).outputs[0]
        harness.assert_close(output, np.asarray(reference(x, *others)))


def join(name, first, second):
    return f"{name} = stablehlo.concatenate {first}, {second}, dim = 0 : (!one, !one) -> !two\n"


def test_bounds_follow_from_arithmetic_on_sizes():
    shape = "%m = stablehlo.multiply %n, %c3 : !one\n" + join("%s", "%c2", "%m")
    iota = shape + "%r = stablehlo.dynamic_iota %s, dim = 1 : (!two) -> !any"
    check(build(iota, "!any"), lambda x: np.float32([np.arange(3 * len(x))] * 2))
    fill = f"""{shape} %five = stablehlo.constant dense<5.0> : tensor<f32>
      %r = stablehlo.dynamic_broadcast_in_dim %five, %s, dims = [] : (tensor<f32>, !two) -> !any"""
    check(build(fill, "!any"), lambda x: np.full((2, 3 * len(x)), 5, np.float32))


def test_reshape():
    for first, second, shape in ("%m", "%c2", (-1, 2)), ("%c2", "%m", (2, -1)):
        body = f"""%m = stablehlo.multiply %n, %c3 : !one
          {join("%s", first, second)}
          %r = stablehlo.dynamic_reshape %x, %s : (!rows, !two) -> !any"""
        check(build(body, "!any"), lambda x, shape=shape: x.reshape(shape))

    result = "tensor<?x?xf32, #stablehlo.bounds<14, 30>>"
    body = f"%r = stablehlo.dynamic_reshape %x, %s : (!rows, !two) -> {result}"
    program = build(body, result, ", %s: !two")
    for shape in (14, 3), (2, 21):
        check(program, np.reshape, shape, sizes=[7])
    harness.assert_error(
        "as many elements", check, program, np.reshape, (5, 5), sizes=[7]
    )


def test_pad():
    def pad(x, low, high, gaps):
        return lax.pad(x, np.float32(-1), list(zip(low, high, gaps, strict=True)))

    result = "tensor<?x?xf32, #stablehlo.bounds<70, 20>>"
    body = """%fill = stablehlo.constant dense<-1.0> : tensor<f32>
      %r = stablehlo.dynamic_pad %x, %fill, %low, %high, %gaps
        : (!rows, tensor<f32>, !two, !two, !two) -> """
    program = build(body + result, result, ", %low: !two, %high: !two, %gaps: !two")
    check(program, pad, (2, -1), (1, 3), (2, 1))
    check(program, pad, (-3, 0), (40, -2), (0, 0))
    harness.assert_error(
        "beyond its bound", check, program, pad, (99, 0), *[(0, 0)] * 2
    )

    known = join("%low", "%n", "%c1") + join("%high", "%c2", "%n")
    known += "%gaps = stablehlo.constant dense<0> : !two\n"
    check(
        build(known + body + "!any", "!any"),
        lambda x: pad(x, (len(x), 1), (2, len(x)), (0, 0)),
    )


def test_slice():
    body = "%r = stablehlo.real_dynamic_slice %x, %from, %to, %by : (!rows, !two, !two, !two) -> !any"
    program = build(body, "!any", ", %from: !two, %to: !two, %by: !two")
    for ranges in [(1, 0), (7, 6), (2, 1)], [(7, 1), (7, 5), (1, 3)]:
        check(program, lax.slice, *ranges, sizes=(7, 20))
    harness.assert_error("within its operand", check, program, lax.slice, *ranges)

    window = """%by = stablehlo.constant dense<1> : !two
      %sizes = stablehlo.constant dense<[3, 2]> : !two
      %to = stablehlo.add %from, %sizes : !two\n"""
    program = build(window + body, "!any", ", %from: !two")
    check(program, lambda x, _: x[4:7, 3:5], (4, 3), sizes=(7, 20))


def test_gather():
    def gather(x, starts, sizes):
        return np.stack([lax.dynamic_slice(x, (n, 0), sizes) for n in starts])

    result = "tensor<3x?x?xf32>"
    body = f"""%r = "stablehlo.dynamic_gather"(%x, %at, %sizes) {{dimension_numbers =
      #stablehlo.gather<offset_dims = [1, 2], start_index_map = [0], index_vector_dim = 1>}}
      : (!rows, tensor<3xi32>, !two) -> {result}"""
    program = build(body, result, ", %at: tensor<3xi32>, %sizes: !two")
    for sizes in (1, 6), (5, 2):
        check(program, gather, (0, 18, 4), sizes, sizes=(7, 20))


def test_convolution():
    def convolve(x, kernel, padding):
        return lax.conv_general_dilated(
            x[None], np.float32(kernel), [2], padding, [3], [2], ("NWC", "WIO", "NWC")
        )

    result = "tensor<1x?x2xf32, #stablehlo.bounds<?, 32, ?>>"
    batch = "tensor<1x?x6xf32, #stablehlo.bounds<?, 20, ?>>"
    body = f"""%input = stablehlo.reshape %x : (!rows) -> {batch}
      %kernel = stablehlo.convert %k : (tensor<3x6x2xi32>) -> tensor<3x6x2xf32>
      %r = "stablehlo.dynamic_conv"(%input, %kernel, %padding) {{
        window_strides = array<i64: 2>, lhs_dilation = array<i64: 3>, rhs_dilation = array<i64: 2>,
        dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>,
        feature_group_count = 1, batch_group_count = 1}}
        : ({batch}, tensor<3x6x2xf32>, tensor<1x2xi32>) -> {result}"""
    program = build(body, result, ", %k: tensor<3x6x2xi32>, %padding: tensor<1x2xi32>")
    kernel = rng.integers(-3, 4, (3, 6, 2))
    for padding in [(4, 5)], [(-1, 2)]:
        check(program, convolve, kernel, padding, sizes=(1, 7, 20))


def test_refusals():
    iota = "%r = stablehlo.dynamic_iota %s, dim = 0 : (!two) -> "
    harness.assert_error("needs a bound", build, iota + "!any", "!any", ", %s: !two")
    small = "tensor<2x4xf32>"
    harness.assert_error(
        "not compatible", build, join("%s", "%c2", "%c3") + iota + small, small
    )


harness.run_tests(globals())
