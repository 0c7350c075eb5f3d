# RUN: %python %s
"""Serialised Mosaic modules, written here with MLIR's own bytecode writer."""

import base64
import json
import subprocess

import harness
import numpy as np

X = np.arange(128, dtype=np.float32)
KERNEL = """
"builtin.module"() ({
  "stable_mosaic.func.func"() ({
  ^bb0(%x: memref<128xf32>, %y: memref<128xf32>):
    %0 = "stable_mosaic.arith.constant"() {value = 0 : index} : () -> index
    %v = "stable_mosaic.vector.load"(%x, %0) : (memref<128xf32>, index) -> vector<128xf32>
    %w = "stable_mosaic.arith.negf"(%v) : (vector<128xf32>) -> vector<128xf32> loc("user.py":7:2)
    "stable_mosaic.vector.store"(%w, %y, %0) : (vector<128xf32>, memref<128xf32>, index) -> ()
    "stable_mosaic.func.return"() : () -> ()
  }) {function_type = (memref<128xf32>, memref<128xf32>) -> (), sym_name = "main",
      scratch_operands = 0} : () -> ()
}) {stable_mosaic.version = 13} : () -> ()
"""


def serialize(text):
    command = ["tile-opt", "--allow-unregistered-dialect", "--emit-bytecode"]
    command.append("--emit-bytecode-version=0")
    return subprocess.run(
        command, input=text.encode(), stdout=subprocess.PIPE, check=True
    ).stdout


def compile_config(config):
    escaped = config.replace("\\", "\\5C").replace('"', "\\22")
    return harness.compile_text(
        f"""func.func public @main(%x: tensor<128xf32>) -> tensor<128xf32> {{
          %y = stablehlo.custom_call @tpu_custom_call(%x) {{backend_config = "{escaped}"}}
              : (tensor<128xf32>) -> tensor<128xf32>
          return %y : tensor<128xf32>
        }}""",
        ".mlir",
    )


def compile_bytecode(bytecode, **settings):
    call = {"body": base64.b64encode(bytecode).decode()}
    return compile_config(json.dumps({"custom_call_config": call, **settings}))


def check_negates(bytecode):
    (result,) = compile_bytecode(bytecode).run(X, results=1).outputs
    harness.assert_close(result, -X)


def test_kernel_may_share_a_name_with_the_program():
    check_negates(serialize(KERNEL))


def test_affine_map_of_newer_mlir():
    """MLIR 22 cannot write that encoding, so it replaces one of the same size."""
    # A type attribute is its code, 6, and the index of the type.
    bytecode = serialize(
        KERNEL.replace("scratch_operands", "map = i7, scratch_operands")
    )
    at = bytecode.index(6 << 1 | 1, bytecode.index(b"affine_map"))
    replace = lambda header: (
        bytecode[:at] + bytes([23 << 1 | 1, header << 1 | 1]) + bytecode[at + 2 :]
    )
    check_negates(replace(3 << 2))
    harness.assert_error(
        "unsupported affine map", compile_bytecode, replace(3 << 2 | 1)
    )


def test_slice_of_an_old_version():
    part = "memref<128xf32, strided<[1], offset: ?>>"
    text = KERNEL.replace("version = 13", "version = 8").replace(
        """%v = "stable_mosaic.vector.load"(%x, %0) : (memref<128xf32>""",
        f"""%at = "stable_mosaic.arith.constant"() {{value = 0 : i32}} : () -> i32
        %part = "stable_mosaic.tpu.memref_slice"(%x, %at)
          {{operandSegmentSizes = array<i32: 1, 1, 0>}} : (memref<128xf32>, i32) -> {part}
        %v = "stable_mosaic.vector.load"(%part, %0) : ({part}""",
    )
    check_negates(serialize(text))


def test_unknown_attribute_is_refused():
    text = KERNEL.replace('arith.negf"(%v)', 'tpu.reciprocal"(%v) {novelty = 1}')
    harness.assert_error(
        'unknown attribute "novelty"', compile_bytecode, serialize(text)
    )


def test_versions_out_of_range():
    for version in 7, 24:
        bytecode = serialize(KERNEL.replace("version = 13", f"version = {version}"))
        pattern = f"program.mlir:2:.*serialisation version {version}; only 8 to 23"
        harness.assert_error(pattern, compile_bytecode, bytecode)


def test_unknown_operation_of_a_sparse_core():
    core = "tpu.core_type = #tpu.core_type<sc_vector_subcore>, scratch_operands"
    text = KERNEL.replace("arith.negf", "tpu.novelty").replace("scratch_operands", core)
    harness.assert_error("SparseCore kernels are", compile_bytecode, serialize(text))


def test_unknown_operation_names_its_line():
    bytecode = serialize(KERNEL.replace("arith.negf", "tpu.novelty"))
    pattern = "unknown operation 'tpu.novelty'.*user.py:7:"
    harness.assert_error(pattern, compile_bytecode, bytecode)


def test_locations_in_a_list_of_their_own():
    kernel = KERNEL.replace(' loc("user.py":7:2)', "").replace("0 : index", "1 : index")
    body = base64.b64encode(serialize(kernel)).decode()
    # The module, the function, its two arguments and the constant precede the load.
    lines = ", ".join(f'loc("user.py":{line}:0)' for line in range(100, 109))
    table = serialize(f"module attributes {{tpu.locs = [{lines}]}} {{}}")
    call = {"body": body, "debug_locations": base64.b64encode(table).decode()}
    program = compile_config(json.dumps({"custom_call_config": call}))
    harness.assert_error("user.py:105:.*load", program.run, X, results=1)


def test_invalid_operation():
    bytecode = serialize(KERNEL.replace("arith.negf", "arith.addf"))
    harness.assert_error(
        "'arith.addf' op expected 2 operands", compile_bytecode, bytecode
    )


def test_settings():
    bytecode = serialize(KERNEL)
    for pattern, settings in [
        ("SparseCore.*outside the model", {"device_type": "DEVICE_TYPE_SPARSECORE"}),
        ("vmem_limit_bytes of 600 bytes", {"scoped_memory_configs": [{"size": 600}]}),
        ("vmem_limit_bytes of 600 bytes", {"scoped_memory_configs": [{"size": "600"}]}),
    ]:
        harness.assert_error(pattern, compile_bytecode, bytecode, **settings)


def test_malformed_configuration():
    for pattern, config in [
        ("malformed configuration", '{"custom_call_config": '),
        ("malformed configuration.*body", '{"custom_call_config": {}}'),
        ("not base64", '{"custom_call_config": {"body": "*"}}'),
        ("malformed MLIR bytecode", '{"custom_call_config": {"body": "AAAA"}}'),
        ("more than|deep", "[" * 100_000),
    ]:
        harness.assert_error(f"program.mlir:2:.*({pattern})", compile_config, config)


harness.run_tests(globals())
