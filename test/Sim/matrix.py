# RUN: %python %s
"""The matrix unit against a sum in NumPy that runs in the order of k."""

import harness
import ml_dtypes
import numpy as np
from assembly import BF16, bits_of, rng, run_on_every_host, words

TYPES = {
    "f32": np.float32,
    "bf16": BF16,
    "s8": np.int8,
    "u8": np.uint8,
    "s4": ml_dtypes.int4,
    "u4": ml_dtypes.uint4,
    "e5m2": ml_dtypes.float8_e5m2,
    "e4m3b11": ml_dtypes.float8_e4m3b11fnuz,
    "e4m3fn": ml_dtypes.float8_e4m3fn,
}


def random_matrix(name, *shape):
    if name[0] in "su":
        return rng.integers(-128, 128, shape).astype(TYPES[name])
    return rng.standard_normal(shape).astype(TYPES[name])


def product(a, b):
    if "int" in a.dtype.name:
        return a.astype(np.int32) @ b.astype(np.int32)
    a, b = (x.astype(np.float32).astype(BF16).astype(np.float32) for x in (a, b))
    total = np.zeros((len(a), b.shape[1]), np.float32)
    for k in range(len(b)):
        total += a[:, k, None] * b[k]
    return total


class Kernel:
    def __init__(self, mcpu, edge):
        self.mcpu, self.edge = mcpu, edge
        self.lines, self.inputs, self.results = [".entry main(vmem, vmem)"], [], []

    def load(self, register):
        self.lines.append(f"vld v0, [s0 + {4096 * len(self.inputs)}]")
        self.inputs.append(register)

    def feed(self, instruction, matrix):
        height = 8 * 32 // bits_of(matrix.dtype)
        for group in np.split(matrix, len(matrix) // height):
            if group.shape[1] > 128:
                self.load(words(group[:, 128:].copy()))
                self.lines.append("mxu.prepare u1, v0")
            self.load(words(group[:, :128].copy()))
            self.lines.append(f"mxu.{instruction}")

    def expect(self, matrix, fetch):
        """`fetch` is the instruction that gets a register, given its position."""
        for row in range(0, len(matrix), 8):
            for half in range(self.edge // 128):
                self.lines.append(fetch(row // 8, half))
                self.lines.append(f"vst v1, [s1 + {4096 * len(self.results)}]")
                self.results.append(matrix[row : row + 8, 128 * half :][:, :128])

    def check(self):
        expected = np.stack([words(result.copy()) for result in self.results])
        arrays = np.stack(self.inputs), np.zeros_like(expected)
        actual = run_on_every_host("\n".join(self.lines), *arrays, mcpu=self.mcpu)[1]
        harness.assert_close(actual, expected)


def pop(group, half):
    return "mxu.pop v1, u1"


def each_product(kernel):
    """Latches weights of each type, in both ways, and yields rows to multiply."""
    for name, dtype in TYPES.items():
        for transposed in (False, True):
            a = random_matrix(name, 8 * 32 // bits_of(dtype), kernel.edge)
            b = random_matrix(name, kernel.edge, kernel.edge)
            stage = "weights.t" if transposed else "weights"
            kernel.feed(f"{stage}.{name} u1, v0", b.T if transposed else b)
            kernel.lines.append("mxu.latch u1")
            yield name, a, product(a, b)


def test_queues():
    for kernel in (Kernel("tpu-v5e", 128), Kernel("tpu-v6e", 256)):
        for name, a, result in each_product(kernel):
            kernel.feed(f"push.{name} u1, v0", a)
            kernel.expect(result, pop)
        kernel.check()


def test_accumulators_add_wrap_around_and_clear():
    kernel = Kernel("tpu-7x", 256)
    for name, a, result in each_product(kernel):
        for _ in range(2):
            kernel.feed(f"add.{name} u1, v0, 127", a)
        kernel.expect(
            result + result,
            lambda group, half: f"mxu.read v1, u1, {(127 + group) % 128}, {half}",
        )
    kernel.check()


def test_what_is_not_staged_is_zero_and_staging_waits_for_a_latch():
    kernel = Kernel("tpu-v6e", 256)
    a, b = random_matrix("f32", 8, 256), random_matrix("f32", 24, 128)
    for weights in (random_matrix("f32", 256, 256), random_matrix("f32", 256, 256), b):
        kernel.feed("weights.f32 u1, v0", weights)
        kernel.lines.append("mxu.latch u1")
    kernel.feed("weights.f32 u1, v0", random_matrix("f32", 8, 128))
    for left in (a, a[:, :128]):
        kernel.feed("push.f32 u1, v0", left)
        kernel.expect(np.pad(product(a[:, :24], b), [(0, 0), (0, 128)]), pop)
    kernel.check()


harness.run_tests(globals())
