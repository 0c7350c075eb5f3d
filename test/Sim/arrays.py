# RUN: %python %s
"""Arguments and results: their layouts, their files and their errors."""

import subprocess

import harness
import ml_dtypes
import numpy as np
from assembly import BF16, RETURN, program, rng, words
from harness import assert_close, assert_error

SIZE = 1 << 16


def copy_program(from_type, to_type, mcpu="tpu-v5e"):
    """Copies the bytes of its argument to its result."""
    return program(
        f"""
        .buffer in, hbm, size={SIZE}, type="{from_type}", argument=0
        .buffer out, hbm, size={SIZE}, type="{to_type}", result=0
        .buffer done, semaphores, size=4
        dma.hbm.hbm &out / 32, &in / 32, {SIZE // 32}, &done
        sem.wait &done, {SIZE // 32}""",
        mcpu,
    )


def test_every_type_and_rank_returns_unchanged():
    for name, dtype in {
        "i1": np.bool_,
        "i4": ml_dtypes.int4,
        "ui4": ml_dtypes.uint4,
        "i8": np.int8,
        "ui16": np.uint16,
        "i64": np.int64,
        "ui64": np.uint64,
        "f4E2M1FN": ml_dtypes.float4_e2m1fn,
        "f8E5M2": ml_dtypes.float8_e5m2,
        "bf16": BF16,
        "f16": np.float16,
        "f32": np.float32,
    }.items():
        for shape in [(), (300,), (2, 9, 130), (0, 3)]:
            x = np.asarray(rng.integers(-3, 4, shape)).astype(dtype)
            spelling = "x".join([*map(str, shape), name])
            run = copy_program(spelling, spelling, harness.MCPU).run(x, results=[x])
            assert_close(run.outputs[0], x, name=spelling)


def test_arguments_are_tiled():
    def memory_rows(x, spelling):
        run = copy_program(spelling, "128x128xui32").run(x, results=1)
        return run.outputs[0]

    x = rng.integers(0, 2**32, (16, 256), np.uint32)
    tiles = x.reshape(2, 8, 2, 128).swapaxes(1, 2).reshape(32, 128)
    assert_close(memory_rows(x, "16x256xui32")[:32], tiles)
    halves = x[:, :128].astype(np.uint16)
    assert_close(memory_rows(halves, "16x128xui16")[:8], words(halves))
    wide = rng.integers(0, 2**64, (8, 128), np.uint64)
    planes = np.concatenate([wide, wide >> 32]).astype(np.uint32)
    assert_close(memory_rows(wide, "8x128xui64")[:16], planes)


def test_bounded_shapes():
    bounded = 'type="?x?xf32", bounds="16x200"'
    built = program(f"""
        .buffer in, hbm, size=16384, {bounded}, argument=0, result=0
        .buffer in_shape, smem, size=8, argument_shape=0
        .buffer out_shape, smem, size=8, result_shape=0
        sld s0, [&in_shape]; ssub s0, s0, 1; sst s0, [&out_shape]
        sld s0, [&in_shape + 4]; sst s0, [&out_shape + 4]""")
    x = rng.standard_normal((17, 200), np.float32)
    assert_close(built.run(x[:9, :130], results=1).outputs[0], x[:8, :130])
    assert_close(built.run(x[:16], results=1).outputs[0], x[:15])
    assert_error("0 at most 16 and .* 200, but the array is 17x200xf32", built.run, x)
    assert_error("gave a result of type", built.run, x[:0])


def test_fortran_order_and_big_endian():
    x = rng.standard_normal((3, 4, 5), np.float32)
    built = copy_program("3x4x5xf32", "3x4x5xf32")
    for saved in [x.astype(">f4"), np.asfortranarray(x), x.astype(">f4", order="F")]:
        assert_close(built.run(saved).outputs[0], x)


def test_wrong_arrays():
    run = copy_program("8x128xf32", "8x128xf32").run
    x = np.zeros((8, 128), np.float32)
    assert_error("^in0.npy: error: .* 8x128xf32, but .* 128x8xf32", run, x.T.copy())
    assert_error("8x128xf32, but the array is 8x128xi32", run, x.view(np.int32))
    assert_error("takes 1 argument, but got 2 inputs", run, x, x)
    assert_error("has 1 result, but got 2 outputs", run, x, results=2)
    assert_error("unsupported element type '<c32'", run, x.astype(np.clongdouble))
    assert_error("too small for its tiles", copy_program("999x999xf32", "f32").run, x)
    assert_error("invalid type", copy_program("8xq32", "f32").run, x)


def test_scalar_parameters():
    types = ["i8", "ui8", "i64", "f32", "bf16", "ui1", *["i32"] * 10]
    prints = "".join(f'print.s32 s{i}; print " "\n' for i in range(8))
    prints += "sld s0, [s31 - 4]; print.s32 s0"
    run = program(f".entry main({', '.join(types)})\n{prints}").run
    arguments = [np.int8(-2), np.int8(-2), -(2**32) + 5, np.float32(1e-45)]
    arguments += [BF16(1), True, *range(10)]
    assert run(*arguments).printed == "-2 254 5 -1 1 16256 1 0 9"
    for number, wrong in [(0, 256), (0, 1.0), (3, 1.0), (3, np.ones(1, np.float32))]:
        changed = [*arguments[:number], wrong, *arguments[number + 1 :]]
        assert_error(f"argument {number} is .*, which cannot take", run, *changed)


def test_pointer_parameters():
    run = program(".entry main(vmem)", "tpu-v2").run
    assert_error("a pointer to VMEM, which cannot take this scalar", run, 1)
    assert_error("does not fit in .* VMEM", run, np.zeros(2**24, np.int8))
    assert_error("has 1 array argument, but got 2", run, np.zeros(3), results=2)


def test_entries():
    run = program(f'.entry a\nprint "a" {RETURN}.entry b\nprint "b"').run
    assert run(flags=["--entry=b"]).printed == "b"
    assert_error("several functions .* --entry among a, b", run)
    assert_error(
        "no externally visible function is named 'c'", run, flags=["--entry=c"]
    )


def test_a_failed_run_changes_no_file():
    built = program(".entry main(vmem, vmem)")
    built.run(np.zeros(3), np.ones(3))
    folder = built.path.parent
    (folder / "out0.npy").write_text("old")
    before = sorted(folder.iterdir())
    command = ["tile-sim", "program.s", "-i", "in0.npy", "-i", "in1.npy"]
    command += ["-o", "out0.npy", "-o", "missing/out1.npy", "--stats-json=new.json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    assert done.returncode == 1 and done.stderr.startswith(b"missing/out1.npy: error")
    assert (folder / "out0.npy").read_text() == "old"
    assert sorted(folder.iterdir()) == before


harness.run_tests(globals())
