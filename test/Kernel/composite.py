# RUN: %python %s
"""Operations that only newer releases of JAX emit, in bare Mosaic modules."""

import harness
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax_harness import random

NAMES = {"float32": "f32", "int32": "i32", "uint32": "i32"}


def shape_of(array):
    return "x".join([*map(str, array.shape), NAMES[array.dtype.name]])


def compile_kernel(body, inputs, result):
    """`body` finds the inputs in %v0, %v1, ... and their buffers in %r0, %r1, ...

    It defines %result. {0}, {1}, ... stand for the vector types, the result's last.
    """
    shapes = [shape_of(array) for array in [*inputs, result]]
    lines = ["%c0 = arith.constant 0 : index"]
    for n, (array, shape) in enumerate(zip([*inputs, result], shapes, strict=True)):
        place = f"%r{n}[{', '.join(['%c0'] * array.ndim)}]"
        place += f" : memref<{shape}>, vector<{shape}>"
        if n < len(inputs):
            lines.append(f"%v{n} = vector.load {place}")
        else:
            lines.append(body.format(*(f"vector<{each}>" for each in shapes)))
            lines.append(f"vector.store %result, {place}")
    arguments = ", ".join(f"%r{n}: memref<{shape}>" for n, shape in enumerate(shapes))
    header = f"func.func @kernel({arguments}) attributes {{scratch_operands = 0}} {{"
    return harness.compile_text("\n".join([header, *lines, "return }"]), ".mlir")


def check(body, inputs, expected):
    expected = np.asarray(expected)
    run = compile_kernel(body, inputs, expected).run(*inputs, results=1)
    harness.assert_close(run.outputs[0], expected)


def test_reduce_precision():
    rng = np.random.default_rng(0)
    x = np.float32(
        rng.standard_normal((8, 128)) * 2.0 ** rng.integers(-20, 20, (8, 128))
    )
    x[0, :6] = np.nan, np.inf, -0.0, 65520, 1 + 2**-11, 1 + 3 * 2**-11
    for exponent, mantissa in (5, 10), (8, 0), (2, 23):
        bits = f"exponent_bits = {exponent} : i32, mantissa_bits = {mantissa} : i32"
        body = "%result = tpu.reduce_precision %v0 {{" + bits + "}} : {0} -> {0}"
        check(body, [x], lax.reduce_precision(x, exponent, mantissa))


def test_high_half_of_a_product():
    x, y = np.random.default_rng(0).integers(-(2**31), 2**31, (2, 8, 128), np.int32)
    x[0, :3] = y[0, :3] = -1, -(2**31), 2**31 - 1
    for name, narrow, wide in (
        ("mulsi", np.int32, np.int64),
        ("mului", np.uint32, np.uint64),
    ):
        high = wide(x.view(narrow)) * wide(y.view(narrow)) >> wide(32)
        body = f"%low, %result = arith.{name}_extended %v0, %v1 : {{0}}"
        check(body, [x, y], high.astype(np.int32))


def test_convolution():
    for shapes, order, strides, padding, dilations, groups in [
        ([(2, 9, 10, 6), (3, 2, 6, 5)], "NHWC HWIO NHWC", [1, 1], [1, 1, 0, 1], [[1, 1]] * 2, [1, 1]),
        ([(1, 4, 9, 7), (6, 2, 2, 3)], "NCHW OIHW NHCW", [2, 3], [-1, 2, 3, -2], [[1, 2], [2, 1]], [2, 1]),
        ([(4, 11, 3), (3, 3, 4)], "NWC WIO CWN", [2], [0, 0], [[1], [1]], [1, 2]),
    ]:  # fmt: skip
        x, w = map(random, shapes)
        numbers = lax.conv_dimension_numbers(x.shape, w.shape, tuple(order.split()))
        pairs = list(zip(padding[::2], padding[1::2], strict=True))
        product = lax.conv_general_dilated(
            x, w, strides, pairs, *dilations, numbers, *groups
        )
        lhs, rhs, out = map(list, numbers)
        roles = [*lhs[:2], lhs[2:], rhs[1], rhs[0], rhs[2:], *out[:2], out[2:]]
        arrays = zip(
            ["window_strides", "padding", "lhs_dilation", "rhs_dilation"],
            [strides, padding, *dilations],
            strict=True,
        )
        attributes = [
            f"{name} = array<i64: {str(values)[1:-1]}>" for name, values in arrays
        ]
        attributes += [
            f"dimension_numbers = #tpu.conv_dimension_numbers<{str(roles)[1:-1]}>",
            f"window_reversal = array<i1: true{', false' * (len(strides) - 1)}>",
            f"feature_group_count = {groups[0]}, batch_group_count = {groups[1]}",
        ]
        body = "%result = tpu.conv %v0, %v1, %v2 {{" + ", ".join(attributes)
        start = random(product.shape)
        inputs = [x, np.flip(w, rhs[2]).copy(), start]
        check(body + "}} : {0}, {1}, {2} -> {2}", inputs, start + product)


def test_result_queue():
    edge = 256 if harness.MCPU in ("tpu-v6e", "tpu-7x") else 128
    x, w = random((16, edge)), random((edge, edge))
    start = """
        tpu.matmul_push_rhs %v1 {{mxu_index = 0 : i32}} : {1}
        tpu.matmul_lhs_fifo %v0 {{mxu_index = 0 : i32, load_staged_rhs = 0 : i32}} : {0}
        %twice = arith.addf %v0, %v0 : {0}
        tpu.matmul_lhs_fifo %twice {{mxu_index = 0 : i32}} : {0}
    """
    pop = f"tpu.matmul_pop_fifo {{{{mxu_index = 0 : i32}}}} : vector<%dx{edge}xf32>\n"
    rest = np.concatenate([x[8:], 2 * x]) @ w
    check(f"{start} %first = {pop % 8} %result = {pop % 24}", [x, w], rest)
    program = compile_kernel(
        f"{start} %first = {pop % 16} %result = {pop % 24}", [x, w], rest
    )
    harness.assert_error("result queue is empty", program.run, x, w, results=1)


def test_unsigned_print():
    body = """
        %n = vector.extract %v0[0] : i32 from {0}
        tpu.log "$u0 $s0" {{formatted = true}} : [%n] : i32
        %result = arith.addi %v0, %v0 : {0}
    """
    x = np.int32([-3])
    assert compile_kernel(body, [x], x).run(x, results=1).printed == "4294967293 -3\n"


def test_padded_and_annotated_reference():
    body = """
        %hinted = tpu.annotate %r0 {{no_store = true}} : memref<5x100xf32>
        %padded = tpu.memref_pad %hinted : memref<5x100xf32> -> memref<SHAPExf32>
        %all = vector.load %padded[%c0, %c0] : memref<SHAPExf32>, vector<SHAPExf32>
        %result = vector.extract_strided_slice %all
            {{offsets = [0, 0], sizes = [5, 100], strides = [1, 1]}}
            : vector<SHAPExf32> to {0}
    """
    x = random((5, 100), jnp.float32)
    check(body.replace("SHAPE", "8x128"), [x], x)
    too_far = body.replace("SHAPE", "8x256")
    harness.assert_error("beyond the tiles of 5x100xf32", check, too_far, [x], x)


harness.run_tests(globals())
