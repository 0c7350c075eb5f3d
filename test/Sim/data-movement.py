# RUN: %python %s
"""Packing, moves between sublanes and the cross-lane unit against NumPy."""

import harness
import numpy as np
from assembly import BF16, check_registers, flush, random_words, rng, rows, words
from ml_dtypes import float8_e4m3fn, float8_e5m2, int4, uint4

np.seterr(all="ignore")
A, B = random_words(), random_words()


def to_bf16(values):
    return flush(values.astype(np.float32)).astype(BF16)


def test_pack():
    def to_byte_float(dtype):
        return lambda x: flush(x).astype(np.float32).astype(dtype)

    def saturate(x):
        return np.clip(np.nan_to_num(x.astype(np.float32)), -128, 127).astype(np.int8)

    cases = {}
    for name, (wide, convert) in {
        "bf16": (np.float32, to_bf16),
        "b16": (np.uint32, lambda x: x.astype(np.uint16)),
        "b8": (np.uint16, lambda x: x.astype(np.uint8)),
        "b4": (np.uint8, lambda x: (x % 16).astype(uint4)),
        "s8.bf16": (BF16, saturate),
        "e5m2.bf16": (BF16, to_byte_float(float8_e5m2)),
        "e4m3fn.bf16": (BF16, to_byte_float(float8_e4m3fn)),
    }.items():
        both = [convert(rows(register, wide)) for register in (A, B)]
        cases[f"vpack.c.{name} v9, v0, v1"] = np.concatenate(both)
        cases[f"vpack.i.{name} v9, v0, v1"] = np.stack(both, 1).reshape(-1, 128)
    check_registers(cases, A, B)


def test_unpack():
    cases = {}
    for name, (narrow, convert) in {
        "bf16": (BF16, lambda x: x.view(np.uint16).astype(np.uint32) << 16),
        "s16": (np.int16, np.int32),
        "u16": (np.uint16, np.int32),
        "s8": (np.int8, np.int32),
        "u8": (np.uint8, np.int32),
        "s4": (int4, np.int32),
        "u4": (uint4, np.int32),
        "bf16.s8": (np.int8, to_bf16),
        "bf16.s4": (int4, to_bf16),
        "bf16.e5m2": (float8_e5m2, to_bf16),
        "bf16.e4m3fn": (float8_e4m3fn, to_bf16),
    }.items():
        wide = convert(rows(A, narrow))
        parts = wide.nbytes // 4096
        for part in range(parts):
            cases[f"vunpack.c.{name} v9, v0, {part}"] = np.split(wide, parts)[part]
            cases[f"vunpack.i.{name} v9, v0, {part}"] = wide[part::parts]
    check_registers(cases, A)


def gather(dtype, axis):
    values = rows(A, dtype)
    return np.take_along_axis(values, rows(B, dtype) % values.shape[axis], axis)


def test_sublanes():
    cases = {
        "vrot1 v9, v0": np.roll(A, 1, 0),
        "vrot v9, v0, 3": np.roll(A, 3, 0),
        "vrot v9, v0, -10": np.roll(A, -10, 0),
        "vgather v9, v0, v1": gather(np.uint32, 0),
        "vgather.b16 v9, v0, v1": gather(np.uint16, 0),
        "vgather.b8 v9, v0, v1": gather(np.uint8, 0),
        "vcombine.lo v9, v0, v1": np.concatenate([A[:4], B[:4]]),
        "vcombine.hi v9, v0, v1": np.concatenate([A[4:], B[4:]]),
    }
    check_registers(cases, A, B)


def check_pushes(cases, *registers):
    popped = {f"xlu.{code}; xlu.pop v9, u1": result for code, result in cases.items()}
    check_registers(popped, *registers)


def test_lanes():
    skewed = np.stack([np.roll(row, 5 + 33 * s) for s, row in enumerate(A)])
    cases = {
        "rotate u1, v0, 0": A,
        "rotate u1, v0, -131": np.roll(A, -131, 1),
        "rotate.strided u1, v0, 5, 33": skewed,
        "broadcast u1, v0, 130": np.repeat(A[:, 2:3], 128, 1),
        "gather u1, v0, v1": gather(np.uint32, 1),
        "gather.b16 u1, v0, v1": gather(np.uint16, 1),
    }
    check_pushes(cases, A, B)


def test_reductions():
    def spread(column):
        return np.repeat(column[:, None], 128, 1)

    def tree_sum(x):
        return x[:, 0] if x.shape[1] == 1 else tree_sum(np.add(*np.split(x, 2, 1)))

    x = rng.standard_normal((8, 128), np.float32)
    x[1, [7, 90]] = np.nan
    x[2] = np.sign(x[2])
    halves = rng.standard_normal((16, 128)).astype(BF16)
    backwards = x[:, ::-1]
    cases = {
        "add.f32 u1, v0": spread(tree_sum(x)),
        "max.f32 u1, v0": spread(flush(x.max(1))),
        "min.f32 u1, v0": spread(flush(x.min(1))),
        "argmax.f32 u1, v0": spread(np.int32(127 - backwards.argmax(1))),
        "argmin.f32 u1, v0": spread(np.int32(127 - backwards.argmin(1))),
        "add.bf16 u1, v1": spread(tree_sum(halves.astype(np.float32)).astype(BF16)),
        "max.bf16 u1, v1": spread(halves.max(1)),
        "min.bf16 u1, v1": spread(halves.min(1)),
    }
    check_pushes(cases, x, halves)


def test_transposes():
    for suffix, dtype in {"": np.uint32, ".b16": np.uint16, ".b8": np.uint8}.items():
        given = np.concatenate([rows(A, dtype), rows(B, dtype)])
        matrix = np.pad(given, [(0, 128 - len(given)), (0, 0)])
        results = words(matrix.T.copy()).reshape(-1, 8, 128)
        name = f"xlu.transpose{suffix}"
        start = f"{name} u0, v0; {name}.end u0, v1, {len(results)};"
        cases = {
            f"{start if number == 0 else ''} xlu.pop v9, u0 // {number}": result
            for number, result in enumerate(results)
        }
        check_registers(cases, A, B)


harness.run_tests(globals())
