# RUN: %python %s

"""The cost model's estimates stay near the simulator's cycles."""

import re

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import pallas as pl

rng = np.random.default_rng(0)


def normal(*shape, dtype=jnp.float32):
    return rng.standard_normal(shape, np.float32).astype(dtype)


def attend(q, k, v):
    scores = jnp.dot(q, k.T, preferred_element_type=jnp.float32)
    weights = jnp.exp(scores - scores.max(1, keepdims=True))
    return jnp.dot(weights.astype(v.dtype), v, preferred_element_type=jnp.float32)


def multiply(x, y):
    return jnp.dot(x, y, preferred_element_type=jnp.float32)


X = normal(512, 512)
HALVES = normal(512, 512, dtype=jnp.bfloat16)
HEAD = normal(512, 128, dtype=jnp.bfloat16)
WORK = {
    "add": (jnp.add, X, X),
    "polynomial": (lambda x: ((x * 3 + 1) * x + 2) * x - 7, X),
    "exp": (jnp.exp, X),
    "row sums": (lambda x: x.sum(1, keepdims=True), X),
    "column maxima": (lambda x: x.max(0, keepdims=True), X),
    "softmax": (jax.nn.softmax, X),
    "transpose": (jnp.transpose, X),
    "product": (multiply, HALVES, HALVES),
    "thin product": (multiply, HALVES[:16], HALVES),
    "attention": (attend, HEAD, HEAD, HEAD),
}


def check(ratios, factor):
    print({name: round(ratio, 2) for name, ratio in ratios.items()})
    assert all(1 / factor <= ratio <= factor for ratio in ratios.values()), ratios


def test_loop_nests():
    ratios = {}
    for name, (function, *inputs) in WORK.items():

        def kernel(*refs, function=function):
            refs[-1][...] = function(*(ref[...] for ref in refs[:-1]))

        call = pl.pallas_call(kernel, jax.eval_shape(function, *inputs))
        flags = ["-mlir-print-ir-after=tile-pipeline-nests"]
        program = harness.compile_jax(call, *inputs, flags=flags)
        estimate = sum(map(int, re.findall(r" cycles (\d+) ", program.messages)))
        stats = program.run(*inputs, results=0).stats
        ratios[name] = estimate / (stats["cycles"] - stats["stalls"]["dma"])
    check(ratios, 2.5)
    check(
        {name: ratios[name] for name in ("product", "thin product", "attention")}, 1.5
    )


def test_kernels_of_whole_programs():
    large = normal(1024, 1024)
    halves = large.astype(jnp.bfloat16)
    ratios = {}
    for name, (function, *inputs) in {
        "add": (jnp.add, large, large),
        "tanh": (jnp.tanh, large),
        "row sums": (lambda x: x.sum(1), large),
        "softmax": (jax.nn.softmax, large),
        "transpose": (jnp.transpose, large),
        "product": (multiply, halves, halves),
    }.items():
        flags = ["-trace-passes=stablehlo-to-kernels"]
        program = harness.compile_jax(function, *inputs, flags=flags)
        estimate = sum(map(int, re.findall(r"about (\d+) cycles", program.messages)))
        ratios[name] = estimate / program.run(*inputs, results=0).stats["cycles"]
    check(ratios, 1.75)


harness.run_tests(globals())
