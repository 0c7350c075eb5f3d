# RUN: %python %s

"""A long loop that is not pipelined computes its addresses a trip early."""

import harness
import numpy as np

V = "<1024 x i32>"
STEPS = 70

chain = "\n".join(
    f"%s{i} = add {V} %v{i}, %v0\n%v{i + 1} = xor {V} %s{i}, splat (i32 {i + 1})"
    for i in range(STEPS)
)
text = f"""
define void @main(ptr noalias %x, ptr noalias %y, i32 %first, i32 %end) {{
entry:
  br label %loop
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %loop ]
  %half = lshr i32 %i, 1
  %from = getelementptr {V}, ptr %x, i32 %half
  %v0 = load {V}, ptr %from
  {chain}
  %to = getelementptr {V}, ptr %y, i32 %i
  store {V} %v{STEPS}, ptr %to
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %end
  br i1 %more, label %loop, label %exit
exit:
  store {V} %v{STEPS}, ptr %from
  ret void
}}"""
flags = ["-verify-machineinstrs", "-tile-pipeliner=0"]
program = harness.compile_text(text, ".ll", flags=flags)
start = program.assembly.split(".Lloop")[1].split("vld")[0]
assert "sshr" not in start and "sshl" not in start, start

for first, end in (3, 4), (0, 2), (1, 8):
    x, y = np.random.default_rng(0).integers(0, 99, (2, 8, 8, 128), np.int32)
    outputs = program.run(x, y, np.int32(first), np.int32(end)).outputs
    for i in range(first, end):
        y[i] = x[i // 2]
        for step in range(STEPS):
            y[i] = (y[i] + x[i // 2]) ^ (step + 1)
    x[i // 2] = y[i]
    for output, answer in zip(outputs, [x, y], strict=True):
        harness.assert_close(output, answer)
