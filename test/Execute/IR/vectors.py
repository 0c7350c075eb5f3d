# RUN: %python %s
# These generations have the features of tpu-v2 and tpu-v5e.
# UNSUPPORTED: tpu-v3, tpu-v5p
# The answers are computed within the loops that define them.
# ruff: noqa: B023
"""Vectors of any type in shuffles, casts, constants, phis, calls and aggregates."""

import harness
from ir_cases import Batch, Value, integers, rng, vector

SHAPES = [(1, 50), (8, 4100), (16, 200), (24, 130), (32, 1024), (32, 7), (64, 1030)]


def spell(value):
    return "<" + ", ".join(f"{value.element} {n}" for n in value.elements) + ">"


def test_shuffles():
    batch = Batch()
    for bits, count in SHAPES:
        a, b = integers(bits, count), integers(bits, count)
        both = a.elements + b.elements
        for picks in [
            rng.integers(2 * count, size=rng.integers(1, 300)),
            range(count // 3, count // 3 + count),
            range(1, 2 * count, 2),
            [count - 2] * 140,
        ]:
            mask = Value(vector("i32", len(picks)), picks)
            expected = Value(vector(a.element, len(picks)), [both[i] for i in picks])
            body = f"%r = shufflevector $T %a, $T %b, {mask.type} {spell(mask)}"
            batch.add(body, expected, a, b)
        body = "%r = call $T @llvm.vector.reverse($T %a)"
        batch.add(body, Value(a.type, a.elements[::-1]), a)
    batch.check()


def test_elements():
    batch = Batch()
    for bits, count in SHAPES:
        a, x, at = integers(bits, count), integers(bits, None), rng.integers(count)
        for index in [at, "%b"]:
            body = f"%r = extractelement $T %a, i32 {index}"
            batch.add(body, Value(a.element, [a.elements[at]]), a, Value("i32", [at]))
            changed = a.elements[:at] + x.elements + a.elements[at + 1 :]
            body = f"%r = insertelement $T %a, {x.type} %c, i32 {index}"
            batch.add(body, Value(a.type, changed), a, Value("i32", [at]), x)
    batch.check()


def test_constants():
    batch = Batch()
    for bits, count in SHAPES:
        a = integers(bits, count)
        for numbers in [
            integers(bits, count).elements,
            range(5, 5 - 2 * count, -2),
            [i % 128 for i in range(count)],
            [int(i < count // 2) for i in range(count)],
        ]:
            constant = Value(a.type, numbers)
            expected = [
                x + y for x, y in zip(a.elements, constant.elements, strict=False)
            ]
            batch.add(f"%r = add $T %a, {spell(constant)}", Value(a.type, expected), a)
    batch.check()


def test_bitcasts():
    batch = Batch()
    for source, target in [
        ((8, 4096), (32, 1024)),
        ((64, 600), (16, 2400)),
        ((1, 96), (96, None)),
        ((64, None), (4, 16)),
        ((24, 200), (25, 192)),
    ]:
        a, b = integers(*source), integers(*target)
        # The arithmetic keeps the casts from folding into the loads and stores.
        body = "%n = sub $T zeroinitializer, %a\n%m = bitcast $T %n to $R\n"
        cast = b.decode(Value(a.type, [-n for n in a.elements]).encode())
        expected = Value(
            b.type, [x + y for x, y in zip(cast.elements, b.elements, strict=False)]
        )
        batch.add(body + "%r = add $R %m, %b", expected, a, b)
    batch.check()


def test_phis_and_selects():
    batch = Batch()
    for bits, count in SHAPES:
        a, b, mask = integers(bits, count), integers(bits, count), vector("i1", count)
        body = f"""
            br label %loop
          loop:
            %i = phi i32 [0, %start], [%next, %loop]
            %x = phi $T [%a, %start], [%r, %loop]
            %m = phi {mask} [zeroinitializer, %start], [%less, %loop]
            %less = icmp ult $T %x, %b
            %sum = add $T %x, %b
            %r = select {mask} %m, $T %a, $T %sum
            %next = add i32 %i, 1
            %more = icmp ult i32 %next, %c
            br i1 %more, label %loop, label %done
          done:"""

        def loop(first, step):
            x, less = first, False
            for _ in range(3):
                x, less = first if less else (x + step) % (1 << bits), x < step
            return x

        expected = Value(a.type, map(loop, a.elements, b.elements))
        batch.add(body, expected, a, b, Value("i32", [3]))
    batch.check()


def test_phi_of_part_of_a_word():
    batch = Batch()
    a, b = integers(16, 3), integers(16, 3)
    body = """br i1 %c, label %other, label %done
            other:
              br label %done
            done:
              %r = phi $T [%a, %start], [%b, %other]"""
    batch.add(body, b, a, b, Value("i1", [1]))
    batch.check()


def test_calls_and_aggregates():
    batch = Batch()
    for number, (bits, count) in enumerate([*SHAPES, (32, 30 * 1024)]):
        a, b = integers(bits, count), integers(bits, count)
        pair = f"{{i8, [2 x {a.type}]}}"
        batch.text += f"""
            define {pair} @pair{number}({a.type} %x, {a.type} %y) noinline {{
              %sum = add {a.type} %x, %y
              %first = insertvalue {pair} zeroinitializer, {a.type} %sum, 1, 0
              %both = insertvalue {pair} %first, {a.type} %x, 1, 1
              ret {pair} %both
            }}""".replace("define", "define internal")
        body = f"""%p = call {pair} @pair{number}($T %a, $T %b)
                   %x = extractvalue {pair} %p, 1, 0
                   %y = extractvalue {pair} %p, 1, 1
                   %r = xor $T %x, %y"""
        expected = [(x + y) ^ x for x, y in zip(a.elements, b.elements, strict=False)]
        batch.add(body, Value(a.type, expected), a, b)
    batch.check(["-O0"])


harness.run_tests(globals())
