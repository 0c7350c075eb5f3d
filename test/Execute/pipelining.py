# RUN: %python %s

"""Loops that are software-pipelined, at trip counts around their stage counts."""

import re

import harness
import numpy as np

V, F = "<1024 x i32>", "<1024 x float>"
TRIPS = [1, 2, 3, 4, 5, 9, 40]


def compile_loop(body, trips, carried="%counted", before="", after=""):
    """`body` sees the addresses of x[i] and y[i] as %xi and %yi, and %sum."""
    text = f"""
declare {V} @llvm.tile.xlu.rotate({V}, i32)
declare {F} @llvm.tile.eup.exp2.f32({F})
declare {F} @llvm.tile.eup.log2.f32({F})
declare void @llvm.tile.xlu.push.rotate(i32, {V}, i32)
declare {V} @llvm.tile.xlu.pop(i32)

define void @main(ptr noalias %x, ptr noalias %y, ptr noalias %last, i32 %n) {{
entry:
  {before}
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi {V} [ splat (i32 7), %entry ], [ {carried}, %loop ]
  %older = phi {V} [ splat (i32 9), %entry ], [ %sum, %loop ]
  %counted = add {V} %sum, splat (i32 1)
  %xi = getelementptr {V}, ptr %x, i32 %i
  %yi = getelementptr {V}, ptr %y, i32 %i
  {body}
  %next = add nuw nsw i32 %i, 1
  %more = icmp ne i32 %next, {trips}
  br i1 %more, label %loop, label %exit
exit:
  %both = sub {V} {carried}, %older
  store {V} %both, ptr %last
  {after}
  ret void
}}"""
    flags = ["-verify-machineinstrs", "-pass-remarks-analysis=tile-loops"]
    return harness.compile_text(text, ".ll", flags=flags)


def check(body, step, **options):
    """`step(x, y, i, sum)` does one trip in NumPy and returns the new sum."""
    rng = np.random.default_rng(0)
    any_length = compile_loop(body, "%n", **options)
    for trips in TRIPS:
        x, y = rng.integers(0, 20, (2, 48, 8, 128), np.int32)
        arrays = [x, y, np.zeros((8, 128), np.int32), np.int32(trips)]
        fixed_length = compile_loop(body, trips, **options)
        runs = [program.run(*arrays) for program in (any_length, fixed_length)]
        sums = [np.int32(9), np.int32(7)]
        for i in range(trips):
            sums.append(step(x, y, i, sums[-1]))
        last = np.broadcast_to(sums[-1] - sums[-3], (8, 128))
        for run in runs:
            for output, answer in zip(run.outputs, [x, y, last], strict=True):
                harness.assert_close(output, answer, name=f"{trips} trips")
    return int(re.search(r"a trip takes (\d+) cycles", fixed_length.messages)[1])


def test_cross_lane_latency_is_hidden():
    def step(x, y, i, total):
        y[i] = np.roll(x[i], i, 1) + x[i]
        return total ^ y[i]

    interval = check(
        f"""%a = load {V}, ptr %xi
  %r = call {V} @llvm.tile.xlu.rotate({V} %a, i32 %i)
  %b = add {V} %r, %a
  store {V} %b, ptr %yi
  %total = xor {V} %sum, %b""",
        step,
        carried="%total",
    )
    assert interval <= 20, interval


def test_chained_transcendentals_share_a_queue():
    def step(x, y, i, total):
        y[i] = x[i] + 1
        return total + 1

    interval = check(
        f"""%a = load {V}, ptr %xi
  %f = sitofp {V} %a to {F}
  %e = call {F} @llvm.tile.eup.exp2.f32({F} %f)
  %l = call {F} @llvm.tile.eup.log2.f32({F} %e)
  %h = fadd {F} %l, splat (float 1.5)
  %b = fptosi {F} %h to {V}
  store {V} %b, ptr %yi""",
        step,
    )
    assert interval <= 12, interval


def test_dependence_through_memory():
    for distance in (1, 3):

        def step(x, y, i, total, distance=distance):
            x[i + distance] = np.roll(x[i], 1, 1) + total
            return total + 1

        check(
            f"""%a = load {V}, ptr %xi
  %r = call {V} @llvm.tile.xlu.rotate({V} %a, i32 1)
  %b = add {V} %r, %sum
  %later = getelementptr {V}, ptr %xi, i32 {distance}
  store {V} %b, ptr %later""",
            step,
        )


def test_result_left_in_a_queue():
    def step(x, y, i, total):
        y[i] = np.roll(x[i - 1], 2, 1) if i else 5
        return total + 1

    check(
        f"""%a = load {V}, ptr %xi
  call void @llvm.tile.xlu.push.rotate(i32 0, {V} %a, i32 2)
  %b = call {V} @llvm.tile.xlu.pop(i32 0)
  store {V} %b, ptr %yi""",
        step,
        before=f"call void @llvm.tile.xlu.push.rotate(i32 0, {V} splat (i32 5), i32 0)",
        after=f"call {V} @llvm.tile.xlu.pop(i32 0)",
    )


harness.run_tests(globals())
