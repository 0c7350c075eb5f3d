# RUN: %python %s
"""Accesses at any alignment. Arrays end where the accesses do, so that touching
one row too many is a fault."""

import harness
import numpy as np
from ir_cases import compile_ir, rng

OFFSETS = [0, 1, 6, 260, 508, 511, 512]


def random_bytes(size):
    return rng.integers(0, 256, size, np.uint8)


def compile_body(parameters, body, definitions=""):
    text = f"{definitions}\ndefine void @main({parameters}) {{\n{body}\nret void\n}}"
    return compile_ir(text)


def check_copy(body, size, alignment, *extra):
    """`body` copies `size` bytes from %from to %to."""
    program = compile_body(
        "ptr %x, ptr %y, i32 %i, i32 %j" + ", i32 %n" * len(extra),
        f"""%from = getelementptr i8, ptr %x, i32 %i
            %to = getelementptr i8, ptr %y, i32 %j
            {body}""",
    )
    ending = -size % 512
    offsets = [n for n in [*OFFSETS, ending] if n % alignment == 0]
    for i, j in zip(offsets, rng.permutation(offsets), strict=False):
        x, y = random_bytes(i + size + 1), random_bytes(j + size + 1)
        x = x[:-1] if size else x
        run = program.run(x, y, np.int32(i), np.int32(j), *extra)
        y[j : j + size] = x[i : i + size]
        harness.assert_close(run.outputs[1], y, name=f"{body} from {i} to {j}")


def test_loads_and_stores():
    for type_, size, alignment in [
        ("i8", 1, 1),
        ("i16", 2, 2),
        ("i32", 4, 1),
        ("i64", 8, 4),
        ("i24", 3, 1),
        ("{i16, i16, float}", 8, 2),
        ("<3 x i16>", 6, 2),
        ("<1024 x float>", 4096, 4),
        ("<5000 x i8>", 5000, 1),
        ("<384 x i32>", 1536, 512),
    ]:
        body = f"""%v = load volatile {type_}, ptr %from, align {alignment}
                   store volatile {type_} %v, ptr %to, align {alignment}"""
        check_copy(body, size, alignment)


def test_memcpy():
    body = (
        "call void @llvm.memcpy(ptr align {0} %to, ptr align {0} %from, i32 {1}, i1 0)"
    )
    check_copy(body.format(4, 9000), 9000, 4)
    for size in [0, 5, 4096, 10001]:
        check_copy(body.format(1, "%n"), size, 1, np.int32(size))


def test_memmove_and_memset():
    program = compile_body(
        "ptr %x, i32 %i, i32 %j, i32 %n",
        """%from = getelementptr i8, ptr %x, i32 %i
           %to = getelementptr i8, ptr %x, i32 %j
           call void @llvm.memmove(ptr %to, ptr %from, i32 %n, i1 0)
           call void @llvm.memset(ptr %from, i8 77, i32 %j, i1 0)""",
    )
    for i, j, size in [(3, 10, 9000), (700, 1, 9000), (0, 5000, 4100)]:
        x = random_bytes(max(i, j) + size)
        run = program.run(x, np.int32(i), np.int32(j), np.int32(size))
        x[j : j + size] = x[i : i + size].copy()
        x[i : i + j] = 77
        harness.assert_close(run.outputs[0], x)


def test_masked_accesses():
    for bits, count in [(8, 3000), (16, 70), (32, 2000), (64, 300)]:
        data, mask = f"<{count} x i{bits}>", f"<{count} x i1>"
        pointer = f"ptr align {bits // 8}"
        program = compile_body(
            "ptr %x, ptr %y, ptr %flags, i32 %start",
            f"""%bytes = load <{count} x i8>, ptr %flags, align 1
                %m = trunc <{count} x i8> %bytes to {mask}
                %from = getelementptr i{bits}, ptr %x, i32 %start
                %to = getelementptr i{bits}, ptr %y, i32 %start
                %v = call {data} @llvm.masked.load({pointer} %from, {mask} %m, {data} poison)
                call void @llvm.masked.store({data} %v, {pointer} %to, {mask} %m)""",
        )
        # The vector sticks out of the arrays at both ends.
        size, before = count // 2, count // 3
        for density in [0, 0.5]:
            x, y = (random_bytes(size * bits // 8).view(f"u{bits // 8}") for _ in "xy")
            inside = rng.random(size) < density
            flags = np.pad(inside, (before, count - size - before)).astype(np.uint8)
            run = program.run(x, y, flags, np.int32(-before))
            harness.assert_close(run.outputs[1], np.where(inside, x, y))


def test_gather_and_scatter():
    program = compile_body(
        "ptr %x, ptr %y, ptr %indices",
        """%i = load <20 x i32>, ptr %indices, align 4
           %m = icmp ult <20 x i32> %i, splat (i32 50)
           %from = getelementptr i16, ptr %x, <20 x i32> %i
           %to = getelementptr {i16, i16}, ptr %y, <20 x i32> %i, i32 1
           %v = call <20 x i16> @llvm.masked.gather(<20 x ptr> align 2 %from, <20 x i1> %m, <20 x i16> poison)
           call void @llvm.masked.scatter(<20 x i16> %v, <20 x ptr> align 2 %to, <20 x i1> %m)""",
    )
    x, y = random_bytes(100).view(np.int16), np.zeros((50, 2), np.int16)
    indices = rng.integers(50, size=20, dtype=np.int32)
    indices[::3] = 1 << 20
    run = program.run(x, y, indices)
    y[indices[indices < 50], 1] = x[indices[indices < 50]]
    harness.assert_close(run.outputs[1], y)


def test_scalar_memory():
    program = compile_body(
        "ptr %x, i32 %i",
        """%local = alloca [8 x i32]
           call void @llvm.memset(ptr %local, i8 1, i32 32, i1 0)
           %slot = getelementptr i32, ptr %local, i32 %i
           %entry = getelementptr i32, ptr @table, i32 %i
           %value = load i32, ptr %entry
           %old = atomicrmw add ptr %slot, i32 %value seq_cst
           %third = getelementptr i32, ptr %local, i32 2
           %sum = load i32, ptr %third
           %v = load <4 x i32>, ptr %x, align 4
           %w = insertelement <4 x i32> %v, i32 %sum, i32 0
           store volatile <4 x i32> %w, ptr addrspace(2) @buffer
           %tail = getelementptr i8, ptr %x, i32 16
           call void @llvm.memcpy(ptr %tail, ptr addrspace(2) @buffer, i32 16, i1 0)""",
        """@table = internal constant [3 x i32] [i32 5, i32 6, i32 7]
           @buffer = internal addrspace(2) global [4 x i32] zeroinitializer, align 16""",
    )
    run = program.run(np.arange(8, dtype=np.int32), np.int32(2))
    expected = np.array([0, 1, 2, 3, 0x01010108, 1, 2, 3], np.int32)
    harness.assert_close(run.outputs[0], expected)


def test_many_small_globals():
    globals_ = "".join(f"@g{n} = internal global i16 {n}\n" for n in range(100))
    body = "%s0 = load i16, ptr %x\n" + "".join(
        f"%v{n} = load volatile i16, ptr @g{n}\n%s{n + 1} = add i16 %s{n}, %v{n}\n"
        for n in range(100)
    )
    program = compile_body("ptr %x", body + "store i16 %s100, ptr %x", globals_)
    harness.assert_close(program.run(np.int16([1])).outputs[0], np.int16([4951]))


def test_large_aggregates():
    record = "{i8, [20000 x i32]}"
    table = ", ".join(f"i32 {n}" for n in range(100))
    program = compile_body(
        "ptr %x, ptr %y",
        f"""%v = load {record}, ptr %x
            store {record} zeroinitializer, ptr %x
            store [100 x i32] [{table}], ptr %x
            store {record} %v, ptr %y
            %last = extractvalue {record} %v, 1, 19999
            %distance = load volatile i32, ptr @distance
            %sum = add i32 %last, %distance
            store i32 %sum, ptr %y""",
        """@a = global i32 0, align 512
           @b = global i32 0, align 512
           @distance = global i32 sub (i32 ptrtoint (ptr @b to i32), i32 ptrtoint (ptr @a to i32))""",
    )
    x = rng.integers(1000, size=20001, dtype=np.int32)
    cleared, copied = program.run(x, np.zeros_like(x)).outputs
    harness.assert_close(cleared, np.pad(np.arange(100, dtype=np.int32), (0, 19901)))
    harness.assert_close(copied[1:], x[1:])
    assert (copied[0] - x[-1]) in (512, 1024), copied[0]


def test_strides_that_share_banks():
    for stride in ["8", "32", "-12", "%stride"]:
        program = compile_body(
            "ptr %x, ptr %y, i32 %stride",
            f"""%from = getelementptr [128 x i32], ptr %x, i32 100
                %to = getelementptr [128 x i32], ptr %y, i32 100
                %v = call <1024 x i32> @llvm.tile.load(ptr %from, i32 {stride}, i32 239)
                call void @llvm.tile.store(<1024 x i32> %v, ptr %to, i32 {stride}, i32 254)""",
        )
        x = rng.integers(1, 1000, (330, 128), np.int32)
        y = np.full_like(x, -1)
        run = program.run(x, y, np.int32(16))
        rows = 100 + np.arange(1, 8) * (16 if stride == "%stride" else int(stride))
        y[rows] = x[rows]
        y[rows[3]] = 0
        harness.assert_close(run.outputs[1], y)


harness.run_tests(globals())
