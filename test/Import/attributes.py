# RUN: %python %s
"""Each attribute of StableHLO, read in all three syntaxes and run against XLA."""

import pathlib
import re

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu
from jax_harness import HBM, ints, like, random

ROOT = pathlib.Path(__file__).parents[2]
texts = []


def check(function, *inputs, tolerance=1e-9):
    answers = [np.asarray(a) for a in jax.tree.leaves(jax.jit(function)(*inputs))]
    lowered = jax.jit(function).trace(*inputs).lower(lowering_platforms=("tpu",))
    generic = lowered.compiler_ir().operation.get_asm(print_generic_op_form=True)
    for text, suffix in (
        (lowered.as_text(), ".mlir"),
        (generic, ".mlir"),
        (lowered.as_text("hlo"), ".hlo"),
    ):
        check_text(text, suffix, inputs, answers, tolerance)


def check_text(text, suffix, inputs, answers, tolerance=0):
    texts.append(text)
    run = harness.compile_text(text, suffix).run(*inputs, results=answers)
    for number, (output, answer) in enumerate(zip(run.outputs, answers, strict=True)):
        harness.assert_close(output, answer, tolerance, f"{suffix} result {number}")


def small(*shape):
    return random(shape) % 7


def test_movement():
    def compute(x, at):
        return (
            lax.pad(x, 1.0, [(1, -1, 2), (-2, 3, 0), (0, 0, 1)]),
            x[1:, 1:5:2, ::3].transpose(2, 0, 1),
            lax.rev(x, (0, 2)),
            lax.broadcast_in_dim(x, (3, 2, 5, 7), (0, 2, 3)),
            jnp.concatenate([x, lax.broadcasted_iota(x.dtype, x.shape, 2)], 1),
            lax.dynamic_slice(x, (at, at, 0), (2, 3, 4)),
            lax.reduce_precision(x * 37, 4, 2),
            lax.sort((x % 3, x), dimension=1, is_stable=True),
            lax.top_k(x, 2),
            x.sum((0, 2)),
            x <= 3,
        )

    check(compute, random((3, 5, 7)), np.int32(1))


def test_products():
    def compute(x, y):
        numbers = ((1,), (2,)), ((2,), (0,))
        three_passes = lax.DotAlgorithmPreset.BF16_BF16_F32_X3
        return lax.dot_general(x, y, numbers, "highest"), lax.dot_general(
            x, y, numbers, three_passes
        )

    x, y = small(4, 5, 3) + 2**-10, small(3, 6, 5)
    check(compute, x, y, tolerance=1e-5)


def test_ragged_product():
    def compute(x, w, sizes):
        return lax.ragged_dot(x, w, sizes)

    check(compute, small(9, 4), small(3, 4, 5), ints(2, 0, 7))


def test_convolutions():
    def compute(x, w):
        def convolve(x, w, **options):
            layouts = "NCHW", "HWIO", "HNWC"
            return lax.conv_general_dilated(
                x, w, (2, 1), [(1, 2), (-1, 1)], (1, 2), (2, 1), layouts, **options
            )

        return (
            convolve(x, w, feature_group_count=2),
            convolve(x[:, :2], w, batch_group_count=2),
        )

    check(compute, small(4, 4, 7, 6), small(2, 3, 2, 6))


def test_windows():
    def compute(x):
        padding = [(1, 0), (2, 1)]
        total = lax.reduce_window(
            x, 0.0, lax.add, (2, 3), (1, 2), padding, (2, 1), (1, 2)
        )
        pool = lambda x: lax.reduce_window(x, -np.inf, lax.max, (2, 3), (2, 2), padding)
        return total, jax.grad(lambda x: pool(x).sum())(x)

    check(compute, np.random.default_rng(0).permutation(63).reshape(7, 9).astype("f"))


def test_gathers_and_scatters():
    def compute(x, at):
        promises = {"indices_are_sorted": True, "unique_indices": True}
        one = lambda x, at: (x.at[:, at].get(**promises), x.at[at].mul(3, **promises))
        return jax.vmap(one)(x, at)

    check(compute, random((2, 5, 6)), np.int32([[0, 3], [1, 4]]))


def test_control_flow():
    @jax.tree_util.Partial
    def compute(x, n):
        x = lax.switch(n, [jnp.negative, jnp.square, jnp.abs], x)
        x = lax.composite(lambda x: x + 2, "test.plus_two")(x)
        return lax.while_loop(
            lambda s: s[0] < 3, lambda s: (s[0] + 1, s[1] * 2), (n, x)
        )

    check(compute, random((5,)), np.int32(1))


def wrap(body, result="tensor<1x4x1xf32>"):
    return f"""func.func @main(%x: tensor<1x4x1xf32>) -> {result} {{
      %r = {body}
      return %r : {result}
    }}"""


X = np.float32([1, 2, 4, 8]).reshape(1, 4, 1)
UNARY = ": (tensor<1x4x1xf32>) -> tensor<1x4x1xf32>"


def test_reversed_window():
    for flag, total in ("true", 1 * 8 + 2 * 4 + 4 * 2 + 8), ("false", 1 + 4 + 16 + 64):
        body = f"""\"stablehlo.convolution\"(%x, %x) {{
          dimension_numbers = #stablehlo.conv<[b, 0, f]x[i, 0, o]->[b, 0, f]>,
          window_reversal = array<i1: {flag}>,
          feature_group_count = 1 : i64, batch_group_count = 1 : i64
        }} : (tensor<1x4x1xf32>, tensor<1x4x1xf32>) -> tensor<1x1x1xf32>"""
        text = wrap(body, "tensor<1x1x1xf32>")
        check_text(text, ".mlir", [X], [np.float32([[[total]]])])


def test_accuracy():
    def exponential(fields):
        accuracy = f"result_accuracy = #stablehlo.result_accuracy<{fields}>"
        return wrap(f'"stablehlo.exponential"(%x) {{{accuracy}}} {UNARY}')

    mode = "mode = #stablehlo.result_accuracy_mode<TOLERANCE>"
    text = exponential(f"atol = 0.0, rtol = 1.0e-6, ulps = 2, {mode}")
    check_text(text, ".mlir", [X], [np.exp(X)], 1e-6)
    text = exponential(f"ulps = 1, {mode}")
    harness.assert_error("cannot meet", harness.compile_text, text, ".mlir")


def test_unknown_attribute_is_refused():
    text = wrap(f'"stablehlo.negate"(%x) {{saturate = true}} {UNARY}')
    pattern = "unknown attribute 'saturate'"
    harness.assert_error(pattern, harness.compile_text, text, ".mlir")
    check_text(text.replace("saturate", "mhlo.hint"), ".mlir", [X], [-X])


def test_annotations_and_bounds():
    text = """module {
    sdy.mesh @mesh = <["a"=1]>
    func.func @main(%x: tensor<1x4x1xf32>) -> tensor<f32> {
      "sdy.sharding_group"(%x) {group_id = 0 : i64} : (tensor<1x4x1xf32>) -> ()
      %y = "stablehlo.custom_call"(%x) {call_target_name = "Sharding"} UNARY
      %two = stablehlo.constant dense<2> : tensor<i32>
      %z = stablehlo.set_dimension_size %y, %two, dim = 1
        : (tensor<1x4x1xf32>, tensor<i32>) -> BOUNDED
      %zero = stablehlo.constant dense<0.0> : tensor<f32>
      %r = stablehlo.reduce(%z init: %zero) applies stablehlo.add
        across dimensions = [0, 1, 2] : (BOUNDED, tensor<f32>) -> tensor<f32>
      return %r : tensor<f32>
    }}""".replace("UNARY", UNARY)
    text = text.replace("BOUNDED", "tensor<1x?x1xf32, #stablehlo.bounds<?, 4, ?>>")
    check_text(text, ".mlir", [X], [np.float32(3)])


def test_aliases_of_a_kernel():
    def body(_, __, first, second):
        pltpu.sync_copy(first.at[:8], second.at[8:])

    def call(x, y):
        options = {"in_specs": [HBM] * 2, "out_specs": [HBM] * 2}
        aliases = {"input_output_aliases": {0: 1, 1: 0}}
        return pl.pallas_call(body, [like(x)] * 2, **options, **aliases)(x, y)

    x, y = random((16, 128)), random((16, 128))
    for dialect, suffix in ("stablehlo", ".mlir"), ("hlo", ".hlo"):
        text = harness.lower_jax(call, x, y, dialect=dialect)
        check_text(text, suffix, [x, y], [y, np.concatenate([x[:8], y[:8]])])


def test_algorithms():
    def solve(a, b, state):
        solved = lax.linalg.triangular_solve(a, b, left_side=True, unit_diagonal=True)
        size = lax.rng_bit_generator(state, (3,))[0][2] - state[2]
        below = lax.rng_uniform(a[0, 0], a[0, 0] + 1, ()) < a[0, 0] + 1
        return solved, jnp.fft.rfft(b).real, size, below

    a, b = np.float32([[5, 2], [7, 3]]), np.float32([[1, 2], [3, 4]])
    text = harness.lower_jax(solve, a, b, np.zeros(4, np.uint32))
    generic = ["tile-opt", "--mlir-print-op-generic", harness._write(text, "a.mlir")]
    answers = np.float32([[-5, -6], [3, 4]]), np.float32([[3, -1], [7, -1]])
    inputs = a, b, np.zeros(4, np.uint32)
    text = harness.run_tool(generic).stdout
    check_text(text, ".mlir", inputs, [*answers, np.uint32(3), np.True_])


def test_transfer_needs_a_host():
    body = """\"stablehlo.send\"(%x, %token) {is_host_transfer = true,
      channel_handle = #stablehlo.channel_handle<handle = 7, type = 2>}
      : (tensor<4xf32>, !stablehlo.token) -> !stablehlo.token"""
    text = f"""func.func @main(%x: tensor<4xf32>) {{
      %token = stablehlo.create_token : !stablehlo.token
      %sent = {body}
      return
    }}"""
    texts.append(text)
    run = harness.compile_text(text, ".mlir").run
    harness.assert_error("calls its host", run, X.ravel(), results=0)


def test_collectives():
    groups = "replica_groups = dense<[[1, 0]]> : tensor<1x2xi64>"
    add = """({ ^bb0(%a: tensor<f32>, %b: tensor<f32>):
      %c = stablehlo.add %a, %b : tensor<f32>
      stablehlo.return %c : tensor<f32> })"""
    a, b = np.arange(16, dtype=np.float32).reshape(2, 2, 4)
    for name, region, options, answers in [
        ("all_gather", "", f"{groups}, all_gather_dim = 1, use_global_device_ids", [np.hstack([b, a])] * 2),
        ("reduce_scatter", add, f"{groups}, scatter_dimension = 1", np.hsplit(a + b, 2)[::-1]),
        ("all_to_all", "", f"{groups}, split_dimension = 1, concat_dimension = 0, split_count = 2",
            np.hsplit(np.vstack([b, a]), 2)[::-1]),
        ("collective_permute", "", "source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>", [0 * a, a]),
    ]:  # fmt: skip
        result = "tensor<{}x{}xf32>".format(*answers[0].shape)
        text = f"""module attributes {{mhlo.num_replicas = 2 : i32}} {{
          func.func @main(%x: tensor<2x4xf32>) -> {result} {{
            %y = "stablehlo.{name}"(%x) {region} {{{options}}} : (tensor<2x4xf32>) -> {result}
            return %y : {result}
          }} }}"""
        check_text(text, ".mlir", [a, b], answers)


def test_every_attribute_has_been_run():
    elsewhere = ["Import/hlo-attributes.py", "Import/Mosaic/reader.py"]
    seen = "\n".join([*texts, *((ROOT / "test" / n).read_text() for n in elsewhere)])
    names = set()
    for path in (ROOT / "include/tile/Dialect/StableHLO").glob("*.td"):
        names |= set(
            re.findall(
                r"(?:Attr|Array|Parameter|HLO_Dim|int64_t|bool)\S*:\$(\w+)",
                path.read_text(),
            )
        )
    for path in (ROOT / "lib/Import").glob("HLO*.cpp"):
        calls = r'(?:\.get|\.getFlag|\.has|getList|getInteger|copyList)\("(\w+)"'
        names |= set(re.findall(calls, path.read_text()))
    assert len(names) > 60
    # Those of stablehlo.exchange, which no input may hold.
    names -= {"combiner", "groups", "piece"}
    missing = sorted(n for n in names if not re.search(rf"\b{n}\b", seen))
    assert not missing, " ".join(missing)


harness.run_tests(globals())
