# RUN: %python %s
"""The attributes and forms that only optimised HLO has, run against NumPy."""

import harness
import ml_dtypes
import numpy as np

BF16 = ml_dtypes.bfloat16
TYPES = {"f32": np.float32, "bf16": BF16, "s32": np.int32, "u8": np.uint8}
NAMES = {np.dtype(dtype): name for name, dtype in TYPES.items()}
NAMES[np.dtype(bool)] = "pred"
COMPUTATIONS = """
add {
  a = f32[] parameter(0)
  b = f32[] parameter(1)
  ROOT r = f32[] add(a, b)
}
below {
  a = f32[] parameter(0)
  b = f32[] parameter(1)
  i = s32[] bitcast(a)
  j = s32[] bitcast(b)
  ROOT r = pred[] compare(i, j), direction=LT, type=SIGNED
}
twice {
  a = f32[4,6] parameter(0)
  ROOT r = f32[4,6] add(a, a)
}
"""
rng = np.random.default_rng(0)


def draw(*shape, dtype=np.float32):
    return rng.integers(-9, 9, shape).astype(dtype)


def get_shape(array):
    return f"{NAMES[array.dtype]}[{','.join(map(str, array.shape))}]"


def build(body, inputs, result, layout="", header=""):
    """The inputs are x, y and z. The last line of `body` lacks its name and shape."""
    *lines, root = body.split("\n")
    parameters = [
        f"{name} = {get_shape(array)}{layout} parameter({number})"
        for number, (name, array) in enumerate(zip("xyz", inputs, strict=False))
    ]
    entry = "\n".join([*parameters, *lines, f"ROOT r = {result}{root}"])
    text = f"HloModule m{header}\n{COMPUTATIONS}\nENTRY e {{\n{entry}\n}}"
    return harness.compile_text(text, ".hlo")


def check(body, inputs, expected, tolerance=0, **options):
    answers = expected if isinstance(expected, tuple) else [expected]
    result = ", ".join(map(get_shape, answers))
    result = f"({result})" if isinstance(expected, tuple) else result
    outputs = (
        build(body, inputs, result, **options).run(*inputs, results=answers).outputs
    )
    for output, answer in zip(outputs, answers, strict=True):
        harness.assert_close(output, answer, tolerance, body)


X = draw(4, 6)


def test_each_axis_of_a_kernel_is_reversed_alone():
    x, kernel = draw(1, 5, 6, 2), draw(2, 3, 2, 4)
    views = np.lib.stride_tricks.sliding_window_view(x, (2, 3), (1, 2))
    for rows, columns in np.ndindex(2, 2):
        flipped = kernel[:: 1 - 2 * rows, :: 1 - 2 * columns]
        window = f"window={{size=2x3 rhs_reversal={rows}x{columns}}}"
        check(
            f" convolution(x, y), {window}, dim_labels=b01f_01io->b01f",
            [x, kernel],
            np.einsum("bhwikl,klio->bhwo", views, flipped),
            tolerance=1e-9,
        )


def test_bitcast_follows_layouts():
    check("{1,0} bitcast(x)", [X], X.T, layout="{0,1}")
    x = draw(16, 256)
    tiles = x.reshape(2, 8, 2, 128).swapaxes(1, 2)
    check("{3,2,1,0:T(8,128)} bitcast(x)", [x], tiles, layout="{1,0:T(8,128)}")
    check("{0} bitcast(x)", [x], tiles.ravel(), layout="{1,0:T(8,128)}")
    check("{1,0:T(8,128)} bitcast(x)", [tiles.ravel()], x)
    # Rows share words, in pairs.
    pairs = tiles.astype(BF16).reshape(2, 2, 4, 2, 128).swapaxes(3, 4).ravel()
    check("{0} bitcast(x)", [x.astype(BF16)], pairs, layout="{1,0:T(8,128)(2,1)}")
    padded = "{1,0:T(8,128)}"
    check("{2,1,0:T(8,128)} bitcast(x)", [X], X[None], layout=padded)
    check(" bitcast(x)", [X], X.view(np.uint8))
    harness.assert_error(
        "same number of bytes", check, " bitcast(x)", [X], X, layout=padded
    )


def test_parts_that_are_joined_in_memory():
    call = ' custom-call(x, y), custom_call_target="ConcatBitcast"'
    check(call, [X, -X], np.concatenate([X, -X]))
    check("{0,1}" + call, [X, -X], np.concatenate([X, -X], 1), layout="{0,1}")


def test_orders():
    x = np.float32([-0.0, 0, np.nan, -np.nan, 1])
    y = np.float32([0, -0.0, np.inf, -np.inf, 2])
    for order, expected in (
        ("order=TOTAL", [1, 0, 0, 1, 1]),
        ("type=TOTALORDER", [1, 0, 0, 1, 1]),
        ("order=PARTIAL", [0, 0, 0, 0, 1]),
        ("type=FLOAT", [0, 0, 0, 0, 1]),
    ):
        check(
            f" compare(x, y), direction=LT, {order}", [x, y], np.array(expected, bool)
        )
    by_bits = np.sort(X.view(np.int32)).view(np.float32)
    check(" sort(x), dimensions={1}, is_stable=true, to_apply=below", [X], by_bits)


def test_largest_and_smallest():
    for x in X, X.astype(np.int32):
        for largest, sign in ("true", -1), ("false", 1):
            at = np.argsort(sign * x, kind="stable")[:, :3].astype(np.int32)
            expected = np.take_along_axis(x, at, 1), at
            check(f" topk(x), k=3, largest={largest}", [x], expected)


def test_precision_of_products():
    x, y = np.eye(8, dtype="f") * (1 + 2**-9 + 2**-20), np.eye(8, dtype="f")
    dot = " dot(x, y), lhs_contracting_dims={1}, rhs_contracting_dims={0}, "
    for attribute, expected in (
        ("operand_precision={default,default}", y),
        ("operand_precision={highest,highest}", x),
        ("algorithm=dot_bf16_bf16_f32", y),
        ("algorithm=dot_f32_f32_f32", x),
    ):
        check(dot + attribute, [x, y], expected)
    harness.assert_error(
        "at most f32", check, dot + "algorithm=dot_f64_f64_f64", [x, y], x
    )


def test_accuracy():
    x = np.linspace(-80, 80, 1000, dtype=np.float32)
    exact = np.exp(x.astype(float)).astype(np.float32)
    call = " exponential(x), result_accuracy="
    for accuracy in "{mode=highest}", "{tolerance={atol=0,rtol=0,ulps=8}}":
        program = build(call + accuracy, [x], get_shape(x))
        np.testing.assert_array_max_ulp(program.run(x, results=1).outputs[0], exact, 8)
    tight = call + "{tolerance={atol=0,rtol=1e-9,ulps=0}}"
    harness.assert_error("cannot meet its result_accuracy", check, tight, [x], exact)


def test_mixed_precision():
    x = X + np.float32(2**-10)
    check(" add(x, y)", [x, X.astype(BF16)], x + X)
    check(" multiply(x, y)", [x, x], (x * x).astype(BF16))
    check(" fusion(x), kind=kLoop, calls=twice", [X.astype(BF16)], 2 * X)
    reduce = "c = bf16[] constant(0)\n reduce(x, c), dimensions={0}, to_apply=add"
    check(reduce, [np.ones((600, 2), BF16)], np.float32([600, 600]))


def test_asynchronous_pairs():
    for start, finish, expected in (
        (
            "(f32[4,6], f32[4,6], u32[]) copy-start(x), cross_program_prefetch_index=0",
            "copy-done(s)",
            X,
        ),
        (
            "((f32[4,6]), f32[2,6], s32[]) slice-start(x), slice={[1:4:2], [0:6]}",
            "slice-done(s)",
            X[1::2],
        ),
        (
            '((f32[4,6]), f32[4,6]) async-start(x), async_execution_thread="a", calls=twice',
            "async-done(s)",
            2 * X,
        ),
    ):
        check(f"s = {start}\n {finish}", [X], expected)


def test_hints_change_nothing():
    hints = """
        sharding={replicated}, frontend_attributes={a="1"}, origin={{"x"}},
        statistics={visualizing_index=1,stat-1=2}, control-predecessors={x},
        backend_config={"a":[]}, metadata={op_name="f"}, execution_thread="main",
        output_to_operand_aliasing={{}: (0, {})}, is_composite=true"""
    check(f" call(x), to_apply=twice, {' '.join(hints.split())}", [X], 2 * X)
    for target in "AssumeGatherIndicesInBound", "MoveToHost", "Sharding":
        check(
            f' custom-call(x), custom_call_target="{target}", schedule=SCHEDULE_LATEST, '
            "api_version=API_VERSION_ORIGINAL, custom_call_has_side_effect=false, "
            "operand_layout_constraints={f32[4,6]{1,0}}",
            [X],
            X,
        )
    for header in (
        "input_output_alias={ {}: (0, {}, may-alias) }",
        "buffer_donor={ (0, {}) }",
    ):
        check(" reverse(x), dimensions={0}", [X], X[::-1], header=", " + header)


def test_unknown_attributes_are_refused():
    for body in (
        " negate(x), saturate=true",
        " reverse(x), dimensions={0}, window={size=2}",
        " call(x), to_apply=twice, dimensions={0}",
    ):
        harness.assert_error("has no attribute", check, body, [X], X)


harness.run_tests(globals())
