# RUN: %python %s
"""The less common intrinsics."""

import harness
import numpy as np
from ir_cases import Batch, Value, floats, integers, rng, signed


def mask(count):
    return Value(f"<{count} x i1>", rng.random(count) < 0.4)


def test_fixed_point_and_carryless():
    batch = Batch()
    a, b = integers(16, 40), integers(16, 40)
    # Products and quotients are exact, since LLVM leaves their rounding open.
    b = Value(b.type, [n & -16 for n in b.elements])
    power = Value(b.type, 1 << rng.integers(5, size=40))
    for sign, read, low in [("s", lambda n: signed(n, 16), -32768), ("u", int, 0)]:
        for name, other, function in [
            ("mul", b, lambda x, y: x * y >> 4),
            ("div", power, lambda x, y: (x << 4) // y),
        ]:
            exact = [
                function(read(x), read(y))
                for x, y in zip(a.elements, other.elements, strict=True)
            ]
            for suffix, result in [
                ("", exact),
                (".sat", np.clip(exact, low, low + 65535)),
            ]:
                body = (
                    f"%r = call $T @llvm.{sign}{name}.fix{suffix}($T %a, $T %b, i32 4)"
                )
                batch.add(body, Value(a.type, result), a, other)
    terms = [np.multiply(a.elements, np.array(b.elements) & 1 << n) for n in range(16)]
    product = Value(a.type, np.bitwise_xor.reduce(terms))
    batch.add("%r = call $T @llvm.clmul($T %a, $T %b)", product, a, b)
    batch.check()


def test_rearrangements():
    batch = Batch()
    a, b, c = (integers(16, 6) for _ in range(3))
    both, woven = (
        a.elements + b.elements,
        np.ravel([x.elements for x in (a, b, c)], "F"),
    )
    for side, start in [("left", 2), ("right", 4)]:
        body = f"%r = call $T @llvm.vector.splice.{side}($T %a, $T %b, i32 2)"
        batch.add(body, Value(a.type, both[start:][:6]), a, b)
    body = "%r = call $R @llvm.vector.interleave3($T %a, $T %b, $T %c)"
    batch.add(body, Value("<18 x i16>", woven), a, b, c)
    body = """%parts = call {$R, $R, $R} @llvm.vector.deinterleave3($T %a)
              %r = extractvalue {$R, $R, $R} %parts, 1"""
    batch.add(body, b, Value("<18 x i16>", woven))
    body = "%r = call $T @llvm.vector.partial.reduce.add($T %a, <12 x i16> %b)\n"
    body = body.replace("%r", "%p") + "%r = call i16 @llvm.vector.reduce.add($T %p)"
    batch.add(
        body, Value("i16", [sum(c.elements + both)]), c, Value("<12 x i16>", both)
    )
    batch.check()


def test_searches():
    batch = Batch()
    x, rest = integers(32, 20), integers(32, 20)
    for m in [mask(20), Value("<20 x i1>", [0] * 20)]:
        kept = [n for n, on in zip(x.elements, m.elements, strict=True) if on]
        body = "%r = call i8 @llvm.experimental.cttz.elts($T %a, i1 0)"
        batch.add(body, Value("i8", [[*m.elements, 1].index(1)]), m)
        body = "%r = call i32 @llvm.experimental.vector.extract.last.active($T %a, <20 x i1> %b, i32 9)"
        batch.add(body, Value("i32", [9, *kept][-1:]), x, m)
        body = "%r = call $T @llvm.experimental.vector.compress($T %a, <20 x i1> %b, $T %c)"
        batch.add(body, Value(x.type, kept + rest.elements[len(kept) :]), x, m, rest)
    needles, m = Value("<5 x i32>", x.elements[::4]), mask(20)
    found = Value(m.type, np.isin(x.elements, needles.elements) & m.elements)
    body = "%r = call $R @llvm.experimental.vector.match($T %a, <5 x i32> %b, $R %c)"
    batch.add(body, found, x, needles, m)
    batch.check()


def test_constrained_and_predicated():
    batch = Batch()
    a, b = floats("float", 9, ordinary=True), floats("float", 9, ordinary=True)
    call, strict = (
        "%r = call $R @llvm.experimental.constrained",
        'metadata !"fpexcept.strict")',
    )
    body = f'{call}.fdiv($T %a, $T %b, metadata !"round.dynamic", {strict}'
    batch.add(body, Value(a.type, a.elements / b.elements), a, b)
    batch.add(f"{call}.floor($T %a, {strict}", Value(a.type, np.floor(a.elements)), a)
    batch.add(f"{call}.fptosi($T %a, {strict}", Value("<9 x i32>", a.elements), a)
    body = f'{call}.fcmps($T %a, $T %b, metadata !"olt", {strict}'
    batch.add(body, Value("<9 x i1>", a.elements < b.elements), a, b)

    x, m = integers(32, 9), mask(9)
    body = """%v = call $T @llvm.vp.load(ptr %a.at, <9 x i1> %b, i32 %c)
              %w = call $T @llvm.vp.add($T %v, $T %v, <9 x i1> %b, i32 %c)
              %r = call i32 @llvm.vp.reduce.add(i32 1, $T %w, <9 x i1> %b, i32 %c)"""
    total = 1 + 2 * np.dot(x.elements[:7], m.elements[:7])
    batch.add(body, Value("i32", [total]), x, m, Value("i32", [7]))
    batch.check()


def test_memory_and_hints():
    batch = Batch()
    x = integers(16, 8)
    body = """call void @llvm.experimental.memset.pattern(ptr align 2 %a.at, i16 513, i32 3, i1 0)
              %to = getelementptr i16, ptr %a.at, i32 6
              call void @llvm.memcpy.element.unordered.atomic(ptr align 2 %to, ptr align 2 %a.at, i32 4, i32 2)
              call void @llvm.prefetch(ptr %to, i32 0, i32 0, i32 1)
              %same = call ptr @llvm.launder.invariant.group(ptr %a.at)
              %r = load $T, ptr %same"""
    batch.add(body, Value(x.type, [513] * 3 + x.elements[3:6] + [513] * 2), x)
    batch.check()


harness.run_tests(globals())
