# RUN: %python %s
"""Each emulated llvm.tile.* operation gives the bits that its instruction does."""

import harness
import numpy as np
from ir_cases import Batch, Value, floats, rng

V, F = "<1024 x i32>", "<1024 x float>"
FEATURES = [
    *["valu-bf16", "valu-i16", "valu-mul-i32", "compare-bf16", "mask-halves"],
    *["mask-bytes", "pack-int8", "convert-bf16-int", "convert-fp8", "stochastic-round"],
    *["gather-lanes", "gather-sublanes", "gather-packed", "rotate-sublanes"],
    *["rotate-strided", "shuffled-load", "shuffled-store", "combine-halves"],
]
UNARY = ["eup.exp2.bf16", "eup.log2.bf16", "eup.tanh.bf16"]
UNARY += ["xlu.add.bf16", "xlu.max.bf16", "xlu.min.bf16"]
BINARY = [
    *["mulh", "mulhu", "add.i16", "sub.i16", "combine.lo", "combine.hi"],
    *["gather.sublanes", "gather.sublanes.b16", "gather.sublanes.b8"],
    *["xlu.gather", "xlu.gather.b16"],
    *[f"{name}.bf16" for name in ["add", "sub", "mul", "min", "max"]],
    *[f"cmp.{name}.bf16" for name in ["oeq", "olt", "uge", "uno"]],
    *[
        f"pack.{order}.{types}"
        for order in "ci"
        for types in ["b8", "b4", "s8.bf16", "e5m2.bf16", "e4m3fn.bf16"]
    ],
]
PARTS = {"s8": 4, "u8": 4, "s4": 8, "u4": 8, "bf16.s8": 2, "bf16.s4": 4}
PARTS |= {"bf16.e5m2": 2, "bf16.e4m3fn": 2}


def words():
    return Value(V, floats("bfloat", 2048).elements.view(np.uint32))


def sparse_words():
    flags = rng.integers(1, 256, 4096, np.uint8) * (rng.random(4096) < 0.4)
    return Value(V, flags.view(np.uint32))


batch = Batch()


def add(name, arguments, *inputs):
    batch.add(f"%r = call $T @llvm.tile.{name}({arguments})", inputs[0], *inputs)


def add_store(name, arguments):
    body = f"""call void @llvm.tile.{name}($T %a, {arguments})
               %r = load $T, ptr %c.at, align 512"""
    batch.add(body, words(), words(), sparse_words(), words())


for name in UNARY:
    add(name, "$T %a", Value(V, floats("bfloat", 2048, True).elements.view(np.uint32)))
for name in BINARY:
    add(name, "$T %a, $T %b", words(), words())
for types, parts in PARTS.items():
    for order in "ci":
        add(f"unpack.{order}.{types}", f"$T %a, i32 {rng.integers(parts)}", words())
for width in ["b16", "b8"]:
    add(f"select.{width}", "$T %a, $T %b, $T %c", sparse_words(), words(), words())
    for stride in [0, 1]:
        add_store(f"store.masked.{width}", f"$T %b, ptr %c.at, i32 {stride}, i32 123")
for distance in ["5", "%b"]:
    add("rotate.sublanes", f"$T %a, i32 {distance}", words(), Value("i32", [-2]))
add("xlu.rotate.strided", "$T %a, i32 %b, i32 3", words(), Value("i32", [120]))
add("round.stochastic", f"$T %a, {V} %b, i32 16", floats("float", 1024), words())
add("load.shuffled", f"ptr %a.at, i32 {0x70315522}, i32 190", words())
add_store("store.shuffled", f"ptr %c.at, i32 {0x70315522}, i32 191")

native, emulated = (
    batch.run(["-mattr=" + ",".join(sign + name for name in FEATURES), *flags])
    for sign, flags in [("+", ["-native-only"]), ("-", [])]
)
for expected, actual, (*_, body, _) in zip(
    native, emulated, batch.checks, strict=False
):
    arrays = [np.frombuffer(x.encode(), np.uint32) for x in (actual, expected)]
    harness.assert_close(*arrays, name=body)
