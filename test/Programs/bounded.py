# RUN: %python %s
"""A program with bounds is compiled once, and runs at every size up to them."""

import harness
import numpy as np

PRELUDE = """
!rows = tensor<?x6xf32, #stablehlo.bounds<20, ?>>
!any = tensor<?x6xf32>
!s = tensor<f32>
"""
rng = np.random.default_rng(0)


def draw(*shape):
    """All are negative, so padding of zeros would show too."""
    return rng.integers(-9, 0, shape).astype(np.float32)


def build(body, result, arguments=""):
    text = f"""{PRELUDE}
func.func @main(%x: !rows{arguments}) -> {result} {{
  %zero = stablehlo.constant dense<0.0> : !s
  %least = stablehlo.constant dense<0xFF800000> : !s
  %r = {body}
  return %r : {result}
}}"""
    return harness.compile_text(text, ".mlir")


def check(body, result, reference, sizes=(0, 1, 7, 20), arguments="", others=()):
    program = build(body, result, arguments)
    for size in sizes:
        x = draw(size, 6)
        output = program.run(x, *others, results=1).outputs[0]
        harness.assert_close(output, reference(x, *others), 1e-9)


def test_reductions():
    check(
        "stablehlo.reduce(%x init: %least) applies stablehlo.maximum "
        "across dimensions = [0] : (!rows, !s) -> tensor<6xf32>",
        "tensor<6xf32>",
        lambda x: x.max(0, initial=-np.inf),
    )
    check(
        "stablehlo.dot_general %x, %x, contracting_dims = [0] x [0] "
        ": (!rows, !rows) -> tensor<6x6xf32>",
        "tensor<6x6xf32>",
        lambda x: x.T @ x,
    )


def test_movement():
    check(
        "stablehlo.concatenate %x, %x, dim = 0 : (!rows, !rows) -> !any",
        "!any",
        lambda x: np.concatenate([x, x]),
    )
    check("stablehlo.reverse %x, dims = [0] : !rows", "!rows", lambda x: x[::-1])
    check(
        "stablehlo.pad %x, %zero, low = [1, 0], high = [2, 0], interior = [0, 0] "
        ": (!rows, !s) -> !any",
        "!any",
        lambda x: np.pad(x, [(1, 2), (0, 0)]),
    )
    fours = "tensor<?x4xf32, #stablehlo.bounds<30, ?>>"
    check(
        f"stablehlo.reshape %x : (!rows) -> {fours}",
        fours,
        lambda x: x.reshape(-1, 4),
        sizes=(2, 20),
    )


def test_order():
    check(
        """"stablehlo.sort"(%x) <{dimension = 0}> ({ ^bb0(%a: !s, %b: !s):
          %more = stablehlo.compare GT, %a, %b : (!s, !s) -> tensor<i1>
          stablehlo.return %more : tensor<i1> }) : (!rows) -> !rows""",
        "!rows",
        lambda x: -np.sort(-x, 0),
    )


def test_windows():
    check(
        """"stablehlo.reduce_window"(%x, %least) <{window_dimensions = array<i64: 2, 1>,
          window_strides = array<i64: 2, 1>, padding = dense<[[0, 1], [0, 0]]> : tensor<2x2xi64>}>
          ({ ^bb0(%a: !s, %b: !s):
          %c = stablehlo.maximum %a, %b : !s
          stablehlo.return %c : !s }) : (!rows, !s) -> !any""",
        "!any",
        lambda x: np.maximum.reduceat(x, range(0, len(x), 2)),
        sizes=(1, 7, 20),
    )
    check(
        "stablehlo.convolution(%x, %w) dim_numbers = [b, f]x[i, o]->[b, f], window = {} "
        "{batch_group_count = 1, feature_group_count = 1} : (!rows, tensor<6x6xf32>) -> !any",
        "!any",
        np.matmul,
        arguments=", %w: tensor<6x6xf32>",
        others=[draw(6, 6)],
    )


def test_indexing():
    def add_rows(x, at, rows):
        x, inside = x.copy(), at < len(x)
        np.add.at(x, at[inside], rows[inside])
        return x

    at = np.int32([0, 9, 6, 6, 19])
    check(
        """"stablehlo.gather"(%x, %at) <{slice_sizes = array<i64: 1, 6>, dimension_numbers =
          #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0],
          index_vector_dim = 1>}> : (!rows, tensor<5xi32>) -> tensor<5x6xf32>""",
        "tensor<5x6xf32>",
        lambda x, at: x.take(at, 0, mode="clip"),
        sizes=(1, 7, 20),
        arguments=", %at: tensor<5xi32>",
        others=[at],
    )
    indices = "tensor<?xi32, #stablehlo.bounds<20>>"
    check(
        f""""stablehlo.scatter"(%x, %at, %rows) <{{scatter_dimension_numbers =
          #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0],
          scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}}>
          ({{ ^bb0(%a: !s, %b: !s):
          %c = stablehlo.add %a, %b : !s
          stablehlo.return %c : !s }}) : (!rows, {indices}, !rows) -> !rows""",
        "!rows",
        add_rows,
        arguments=f", %at: {indices}, %rows: !rows",
        others=[at, draw(5, 6)],
    )


def test_array_beyond_its_bound():
    program = build("stablehlo.negate %x : !rows", "!rows")
    harness.assert_error(
        r"in0\.npy.*(21.*20|20.*21)", program.run, draw(21, 6), results=1
    )


def test_mismatch_matters_only_where_it_runs():
    program = build(
        """"stablehlo.if"(%go) ({
          %sum = stablehlo.add %x, %y : !rows
          stablehlo.return %sum : !rows
        }, { stablehlo.return %x : !rows }) : (tensor<i1>) -> !rows""",
        "!rows",
        ", %y: !rows, %go: tensor<i1>",
    )
    x, y = draw(3, 6), draw(4, 6)
    harness.assert_close(program.run(x, y, False, results=1).outputs[0], x)
    harness.assert_close(program.run(y, y, True, results=1).outputs[0], y + y)
    message = r"program\.mlir:\d+.*sizes of the operands of 'stablehlo.add'"
    harness.assert_error(message, program.run, x, y, True, results=1)


harness.run_tests(globals())
