# RUN: %python %s
"""Faulty kernels get an error that names the cause and the Python line."""

import base64
import contextlib
import re

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu
from jax_harness import (
    HBM,
    SMEM,
    VMEM,
    assert_fault,
    copy_body,
    ints,
    like,
    marked_line,
    random,
)

X = random((16, 128))


def compile_kernel(body, *inputs, **options):
    return harness.compile_jax(pl.pallas_call(body, like(X), **options), *inputs)


def check_fault(cause, body, space, good, bad):
    program = compile_kernel(body, X, ints(0), in_specs=[space, SMEM])
    program.run(X, ints(good), results=1)
    for index in bad:
        assert_fault(cause, body, program, X, ints(index))


def test_load_out_of_bounds():
    def body(x_ref, at_ref, o_ref):
        o_ref[:8] = x_ref[pl.ds(at_ref[0] // 2**30, 8)]
        o_ref[8:] = x_ref[pl.ds(at_ref[0], 8)]  # faulty

    check_fault("load.* out of bounds", body, VMEM, 8, [9, 2**23])


def test_access_leaves_its_slice():
    def body(x_ref, at_ref, o_ref):
        x_ref.at[:8][pl.ds(at_ref[0], 1)] = o_ref[:1]  # faulty

    check_fault("store.* out of bounds", body, VMEM, 7, [8, -1])


def test_dma_out_of_bounds():
    def body(x_ref, at_ref, o_ref):
        pltpu.sync_copy(x_ref.at[pl.ds(at_ref[0], 4)], o_ref.at[:4])  # faulty

    check_fault("DMA out of bounds", body, HBM, 12, [13, -4, 2**31 - 1])


def test_scalar_out_of_bounds():
    def body(x_ref, at_ref, o_ref):
        o_ref[...] = x_ref[...] + at_ref[at_ref[0]]  # faulty

    check_fault("load out of bounds of 1xi32", body, VMEM, 0, [1])


def test_debug_check():
    def body(x_ref, at_ref, o_ref):
        pl.debug_check(at_ref[0] < 5, "too many")  # faulty

    with pl.enable_debug_checks():
        check_fault("too many", body, VMEM, 4, [5])


def test_block_index_out_of_bounds():
    spec = pl.BlockSpec((8, 128), lambda i: (i, 0))
    program = compile_kernel(copy_body, X, grid=(3,), in_specs=[spec], out_specs=spec)
    pattern = "block index of input 0 is out of bounds for 16x128xf32"
    harness.assert_error(pattern, program.run, X, results=1)


def test_copy_to_nobody():
    def body(x_ref, o_ref, sent, received):
        options = {"device_id": 1, "device_id_type": pl.DeviceIdType.LOGICAL}
        copy = pltpu.make_async_remote_copy(x_ref, o_ref, sent, received, **options)
        copy.start()  # faulty
        copy.wait()

    program = compile_kernel(body, X, scratch_shapes=[pltpu.SemaphoreType.DMA] * 2)
    pattern = marked_line(body) + ".*goes to device 1, but the program runs on 1 device"
    harness.assert_error(pattern, program.run, X, results=1)


def test_host_memory():
    harness.assert_error(
        "host memory is outside the model",
        compile_kernel,
        pltpu.sync_copy,
        X,
        in_specs=[pl.BlockSpec(memory_space=pl.HOST)],
    )


def test_vmem_limit_lists_buffers():
    def body(x_ref, o_ref):
        def use(big):
            big[:8, :128] = x_ref[...]
            o_ref[...] = big[:8, :128]

        pl.run_scoped(use, pltpu.VMEM((1001, 300), jnp.float32))  # faulty

    spec = pl.BlockSpec((8, 128), lambda i: (i, 0))
    harness.assert_error(
        "out of VMEM.*vmem_limit_bytes of 1 MiB.*"
        f"1001x300xf32 padded to 1008x384xf32, single-buffered, at .*{marked_line(body)}"
        ".*input 0, 8x128xf32 unpadded, double-buffered.*shrink",
        compile_kernel,
        body,
        X,
        grid=(2,),
        in_specs=[spec],
        out_specs=spec,
        compiler_params=pltpu.CompilerParams(vmem_limit_bytes=1 << 20),
    )


def test_damaged_kernels_do_not_crash():
    def body(x_ref, o_ref):
        o_ref[...] = jax.nn.softmax(x_ref[...])

    text = harness.lower_jax(pl.pallas_call(body, like(X)), X)
    encoded = re.search(r"body\\22: \\22([^\\]*)", text)[1]
    bytecode = base64.b64decode(encoded)

    def compile_bytes(damaged):
        body = base64.b64encode(damaged).decode()
        harness.compile_text(text.replace(encoded, body), ".mlir")

    rng = np.random.default_rng(0)
    for length in rng.integers(len(bytecode), size=5):
        pattern = r"program\.mlir:\d+:\d+: error: malformed MLIR bytecode"
        harness.assert_error(pattern, compile_bytes, bytecode[:length])
    for _ in range(60):
        damaged = bytearray(bytecode)
        damaged[rng.integers(len(damaged))] = rng.integers(256)
        # Some changes leave a valid kernel. A crash is another exception.
        with contextlib.suppress(harness.ToolError):
            compile_bytes(damaged)


harness.run_tests(globals())
