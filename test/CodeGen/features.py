# RUN: env PYTHONPATH=%root/utils:%root/test/Inputs %python %s %llvm_root
"""Each feature changes the code of a kernel, but not its result. Where the source
asks for a feature, remarks, reports and -native-only all say that it is missing."""

import pathlib
import re
import sys

import harness
import jax
import jax.numpy as jnp
import numpy as np
from generate_docs import Records
from jax.experimental.pallas import tpu as pltpu
from vector_harness import as_kernel

F32, BF16, I32 = jnp.float32, jnp.bfloat16, jnp.int32
rng = np.random.default_rng(0)


def draw(dtype, rows=128, low=-3, columns=128):
    return rng.integers(low, 4, (rows, columns)).astype(dtype)


def product(dtype):
    result = I32 if jnp.issubdtype(dtype, jnp.integer) else F32
    dot = lambda x, y: jax.lax.dot(x, y, preferred_element_type=result)
    return dot, draw(dtype), draw(dtype)


def gather(dtype, axis, rows):
    pick = lambda x, at: jnp.take_along_axis(x, at, axis)
    indices = np.int16 if dtype == BF16 else I32
    return pick, draw(dtype, rows), draw(indices, rows, low=0)


def choose(dtype):
    return lambda c, x, y: jnp.where(c > 0, x, y), draw(I32), draw(dtype), draw(dtype)


ASKED_FOR = {
    "compare-bf16": (lambda x, y: jnp.where(x < y, x, -y), draw(BF16), draw(BF16)),
    "convert-bf16-int": (lambda x: x.astype(BF16), draw(jnp.int8)),
    "convert-fp8": (lambda x: x.astype(jnp.float8_e5m2), draw(F32)),
    "gather-lanes": gather(F32, 1, 8),
    "gather-packed": gather(BF16, 1, 16),
    "gather-sublanes": gather(F32, 0, 8),
    "mask-bytes": choose(jnp.int8),
    "mask-halves": choose(BF16),
    "mxu-e4m3b11": product(jnp.float8_e4m3b11fnuz),
    "mxu-e4m3fn": product(jnp.float8_e4m3fn),
    "mxu-e5m2": product(jnp.float8_e5m2),
    "mxu-int4": product(jnp.int4),
    "mxu-int8": product(jnp.int8),
    "rotate-strided": (
        lambda x: pltpu.roll(x, 5, 1, stride=3, stride_axis=0),
        draw(F32),
    ),
    "stochastic-round": (
        lambda x, bits: pltpu.stochastic_round(x, bits, target_dtype=BF16),
        draw(F32),
        draw(np.uint32),
    ),
    "transpose-b16": (jnp.transpose, draw(BF16)),
    "transpose-b8": (jnp.transpose, draw(jnp.int8)),
    "valu-bf16": (jnp.multiply, draw(BF16), draw(BF16)),
    "valu-i16": (jnp.add, draw(jnp.int16), draw(jnp.int16)),
    "valu-mul-i32": (jnp.multiply, draw(I32), draw(I32)),
}
# The compiler chooses these for itself, so doing without them emulates nothing.
CHOSEN = {
    "combine-halves": (
        lambda x, y: jnp.concatenate([x, y]),
        draw(F32, 4),
        draw(F32, 4),
    ),
    "mxu-accumulators": product(BF16),
    "mxu-bf16": product(BF16),
    "pack-int8": (lambda x: x.astype(I32), draw(jnp.int8)),
    "rotate-sublanes": (lambda x: x.sum(0, keepdims=True), draw(F32)),
    "shuffled-load": (lambda x: jnp.repeat(x, 2, 0), draw(F32)),
    "shuffled-store": (lambda x: jnp.concatenate([x[:4], -x]), draw(F32, columns=256)),
}


def check(feature, mcpu):
    function, *inputs = (ASKED_FOR | CHOSEN)[feature]
    text = harness.lower_jax(as_kernel(function), *inputs, mcpu=mcpu)
    build = lambda *flags: harness.compile_text(text, ".mlir", mcpu, flags)
    off = f"-mattr=-{feature}"
    native, without = build("-native-only"), build(off, "-pass-remarks=.")
    code = [re.sub(r"\.cpu.*", "", each.assembly) for each in (native, without)]
    assert code[0] != code[1], f"{feature} changes nothing"
    results = [each.run(*inputs, results=1).outputs[0] for each in (native, without)]
    assert results[0].tobytes() == results[1].tobytes(), feature
    assert native.report(*inputs)["emulated"] == 0, feature
    is_asked_for = feature in ASKED_FOR
    assert (without.report(*inputs)["emulated"] > 0) == is_asked_for, feature
    assert (feature in without.messages) == is_asked_for, feature
    if is_asked_for:
        harness.assert_error(feature, build, off, "-native-only")


records = Records(pathlib.Path(sys.argv[1]))
newest = {
    records.follow(feature)["Name"]: generation["Name"]
    for generation in records.generations
    for feature in generation["Features"]
}
for record in records.of_class("TileFeature", "Name"):
    check(record["Name"], newest[record["Name"]])
