# RUN: %python %s

"""A block that is cut for selection and joined again."""

import re

import harness
import numpy as np

V = "<1024 x i32>"
LENGTH, ROWS = 5000, 40

# Every address and the alloca come first, so their users are in other pieces.
lines = [f"%slot = alloca {V}"]
lines += [f"%p{i} = getelementptr {V}, ptr %x, i32 {i}" for i in range(ROWS)]
lines += [f"%v0 = load {V}, ptr %x", f"store {V} %v0, ptr %slot"]
x = np.random.default_rng(0).integers(0, 1000, (ROWS, 8, 128), np.int32)
expected, value = x.copy(), x[0]
for i in range(LENGTH // 4):
    source, target = i * 7 % ROWS, i * 3 % ROWS
    lines += [
        f"%l{i} = load {V}, ptr %p{source}",
        f"%s{i} = add {V} %v{i}, %l{i}",
        f"%v{i + 1} = xor {V} %s{i}, splat (i32 {i})",
        f"store {V} %s{i}, ptr %p{target}",
    ]
    expected[target] = value + expected[source]
    value = expected[target] ^ i
lines += [f"%first = load {V}, ptr %slot", f"store {V} %first, ptr %x", "ret void"]
expected[0] = x[0]

text = "define void @main(ptr %x) {\n" + "\n".join(lines) + "\n}"
program = harness.compile_text(text, ".ll", flags=["-verify-machineinstrs"])
harness.assert_close(program.run(x).outputs[0], expected)
assert not re.search(r"\bbr\b|\bsst\b", program.assembly), "a branch or a spill"
