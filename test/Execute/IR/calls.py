# RUN: %python %s
"""Calls, frames and inline assembly, at each level of optimisation."""

import pathlib

import harness
import numpy as np
from ir_cases import compile_ir


def check(text, inputs, expected):
    """Compares the final contents of the first array."""
    for level in range(4):
        run = compile_ir(text, [f"-O{level}"]).run(*inputs)
        harness.assert_close(run.outputs[0], expected, name=f"-O{level}")


def test_variable_arguments():
    text = """
    define internal i64 @total(i32 %first, ...) {
      %list = alloca ptr
      %copy = alloca ptr
      call void @llvm.va_start(ptr %list)
      %a = va_arg ptr %list, i32
      call void @llvm.va_copy(ptr %copy, ptr %list)
      %b = va_arg ptr %list, i64
      %v = va_arg ptr %list, <3 x i64>
      %d = va_arg ptr %list, double
      %again = va_arg ptr %copy, i64
      call void @llvm.va_end(ptr %list)
      %narrow = add i32 %first, %a
      %wide = zext i32 %narrow to i64
      %c = extractelement <3 x i64> %v, i32 2
      %whole = fptosi double %d to i64
      %s1 = add i64 %wide, %b
      %s2 = add i64 %s1, %again
      %s3 = add i64 %s2, %c
      %s4 = add i64 %s3, %whole
      ret i64 %s4
    }
    define void @main(ptr %x) {
      %r = call i64 (i32, ...) @total(i32 1, i32 20, i64 15000000000,
                                      <3 x i64> <i64 0, i64 0, i64 300>, double 4000.5)
      store i64 %r, ptr %x
      ret void
    }"""
    check(text, [np.zeros(1, np.int64)], np.array([30000004321]))


def test_indirect_control():
    text = """
    @functions = internal constant [2 x ptr] [ptr @double, ptr @other]
    @labels = internal constant [2 x ptr] [ptr blockaddress(@main, %zero), ptr blockaddress(@main, %one)]
    @other = internal alias i32 (i32), ptr @negate
    declare extern_weak void @hook()
    define internal i32 @double(i32 %n) {
      %r = add i32 %n, %n
      ret i32 %r
    }
    define internal i32 @negate(i32 %n) {
      %r = sub i32 0, %n
      ret i32 %r
    }
    define void @main(ptr %x, i32 %i) {
      %linked = icmp ne ptr @hook, null
      br i1 %linked, label %hooked, label %choose
    hooked:
      call void @hook()
      ret void
    choose:
      %slot = getelementptr ptr, ptr @labels, i32 %i
      %label = load ptr, ptr %slot
      indirectbr ptr %label, [label %zero, label %one]
    zero:
      ret void
    one:
      %entry = getelementptr ptr, ptr @functions, i32 %i
      %function = load ptr, ptr %entry
      %r = call i32 %function(i32 7)
      store i32 %r, ptr %x
      ret void
    }"""
    check(text, [np.zeros(1, np.int32), np.int32(1)], np.array([-7], np.int32))


def test_dense_switch():
    cases = " ".join(f"i32 {n}, label %case{n}" for n in range(12))
    blocks = "\n".join(
        f"case{n}: store volatile i32 {n * n}, ptr %x\nbr label %end" for n in range(12)
    )
    text = f"""
    define void @f(ptr %x, i32 %i) {{
      switch i32 %i, label %end [{cases}]
    {blocks}
    end:
      ret void
    }}"""
    for index, expected in [(0, 0), (7, 49), (11, 121), (12, -1)]:
        inputs = [np.full(1, -1, np.int32), np.int32(index)]
        check(text, inputs, np.array([expected], np.int32))


def test_large_frames():
    """Each level of the recursion has a frame past the range of an immediate."""
    text = """
    define internal <1024 x i32> @descend(<1024 x i32> %v, i32 %depth) {
      %near = alloca [300 x <1024 x i32>]
      %far = alloca [300 x <1024 x i32>]
      %some = alloca <1024 x i32>, i32 %depth
      %end = getelementptr <1024 x i32>, ptr %far, i32 299
      %twice = add <1024 x i32> %v, %v
      store volatile <1024 x i32> %v, ptr %near
      store volatile <1024 x i32> %twice, ptr %end
      store volatile <1024 x i32> %v, ptr %some
      %last = icmp eq i32 %depth, 1
      br i1 %last, label %bottom, label %deeper
    bottom:
      ret <1024 x i32> %v
    deeper:
      %less = sub i32 %depth, 1
      %inner = call <1024 x i32> @descend(<1024 x i32> %twice, i32 %less)
      %a = load volatile <1024 x i32>, ptr %near
      %b = load volatile <1024 x i32>, ptr %end
      %c = load volatile <1024 x i32>, ptr %some
      %s1 = add <1024 x i32> %inner, %a
      %s2 = add <1024 x i32> %s1, %b
      %s3 = add <1024 x i32> %s2, %c
      %s4 = add <1024 x i32> %s3, %v
      ret <1024 x i32> %s4
    }
    define void @main(ptr %x) {
      %v = load <1024 x i32>, ptr %x
      %r = call <1024 x i32> @descend(<1024 x i32> %v, i32 3)
      store <1024 x i32> %r, ptr %x
      ret void
    }"""
    x = np.arange(1024, dtype=np.int32)
    check(text, [x], 19 * x)


def test_alignment_past_that_of_the_stacks():
    text = """
    define void @main(ptr %x, i32 %n) {
      %skew = alloca i64, addrspace(2)
      %scalar = alloca i32, align 64, addrspace(2)
      %fixed = alloca i8, align 65536
      %dynamic = alloca i8, i32 %n, align 32768
      store volatile i64 0, ptr addrspace(2) %skew
      store volatile ptr addrspace(2) %scalar, ptr %x
      %second = getelementptr i32, ptr %x, i32 1
      store volatile ptr %fixed, ptr %second
      %third = getelementptr i32, ptr %x, i32 2
      store volatile ptr %dynamic, ptr %third
      ret void
    }"""
    addresses = compile_ir(text).run(np.zeros(3, np.int32), np.int32(5)).outputs[0]
    assert addresses.all() and not np.any(addresses % [64, 65536, 32768]), addresses


def test_spills_with_no_register_to_spare():
    """Masks and predicates spill through a register, of which none is free."""
    kinds = {"v": "<1024 x i32>", "s": "i32"}
    text = "define void @main(ptr %x, i32 %s0) {\n%v0 = load <1024 x i32>, ptr %x\n"
    for i in range(70):
        for k, t in kinds.items():
            text += f"%{k}{i + 1} = add {t} %{k}{i}, %{k}0\n"
    for i in range(20):
        text += f"%vc{i} = icmp slt <1024 x i32> %v{i}, splat (i32 900)\n"
        text += f"%sc{i} = icmp slt i32 %s{i}, 30\n"
    for k, t in kinds.items():
        text += f"%{k}t0 = freeze {t} %{k}70\n"
        for i in range(70):
            text += f"%{k}u{i} = add {t} %{k}t{i}, %{k}{i}\n"
            condition = f"{t.replace('i32', 'i1')} %{k}c{i % 20}"
            text += f"%{k}t{i + 1} = select {condition}, {t} %{k}u{i}, {t} %{k}t{i}\n"
    text += """%r = insertelement <1024 x i32> %vt70, i32 %st70, i32 0
               store <1024 x i32> %r, ptr %x
               ret void }"""

    def total(x, bound):
        return 71 * x + sum((i + 1) * x * ((i % 20 + 1) * x < bound) for i in range(70))

    x = np.arange(1024, dtype=np.int32)
    expected = total(x, 900)
    expected[0] = total(3, 30)
    check(text, [x, np.int32(3)], expected)


def test_inline_assembly():
    text = r"""
    define void @main(ptr %x, i32 %n) {
    start:
      br label %loop
    loop:
      %i = phi i32 [0, %start], [%next, %loop]
      %at = getelementptr <1024 x i32>, ptr %x, i32 %i
      %v = load <1024 x i32>, ptr %at
      %odd = trunc i32 %i to i1
      %swapped = call {i32, i32} asm "{ smov $0, $1; smov $1, $0 }", "=r,=r,0,1"(i32 %i, i32 %n)
      %was.n = extractvalue {i32, i32} %swapped, 0
      %m = call <1024 x i1> asm "vcmp.lt $0, $1, $2", "=k,v,i"(<1024 x i32> %v, i32 2500)
      %w = call <1024 x i32> asm "vadd v0, $1, s3 \0A vsel $0, $2, v0, -1 \0A ($3) vadd $0, $0, $0",
          "=&v,v,k,b,{s3},~{v0}"(<1024 x i32> %v, <1024 x i1> %m, i1 %odd, i32 %was.n)
      %sum = add <1024 x i32> %w, %v
      call void asm sideeffect "br .Lskip${:uid} \0A .rept 4 \0A nop \0A .endr \0A .Lskip${:uid}: \0A vst $0, [$1]",
          "v,r,~{memory}"(<1024 x i32> %sum, ptr %at)
      call void asm sideeffect "", "~{memory}"()
      %next = add i32 %i, 1
      %more = icmp ult i32 %next, %n
      br i1 %more, label %loop, label %done
    done:
      ret void
    }"""
    x = np.arange(3 * 1024, dtype=np.int32).reshape(3, 1024)
    expected = x + np.where(x < 2500, x + 3, -1) * np.int32([[1], [2], [1]])
    check(text, [x, np.int32(3)], expected)


def test_vectorised_loop():
    text = (
        pathlib.Path(__file__).parents[2].joinpath("CodeGen/vectorize.ll").read_text()
    )
    program = harness.compile_text(text, ".ll", flags=["-passes=default<O2>"])
    x = np.arange(65536, dtype=np.float32)
    run = program.run(x, 0 * x, flags=["--entry=scale"])
    harness.assert_close(run.outputs[1], x * 3)
    assert run.stats["cycles"] < len(x)


harness.run_tests(globals())
