# RUN: %python %s

"""Passes trace what they decide, and say why they give up."""

import re

import harness
import jax.numpy as jnp
import numpy as np

X = np.ones((1024, 1024), np.float32)


def layer(x):
    y = jnp.tanh(x @ x) @ x
    return y - y.max(0, keepdims=True) + y.T


def test_traces():
    messages = harness.compile_jax(layer, X, flags=["-trace-passes=."]).messages
    for pattern in [
        r"stablehlo-to-kernels: stablehlo.\w+ at .* joins the kernel of",
        r"stablehlo-to-kernels: -2 stablehlo.dot_general",
        r"tile-grid-to-loops: .*input 0 has \d slots",
        r"tile-vector-to-nests: .* goes through scratch",
        r"tile-fuse-nests: .* joins the loops of",
        r"tile-pipeline-nests: chunks of \d+ x \d+",
        r"tile-plan-memory: \d+ buffers take .* of VMEM",
        r"tile-bundle: .* instructions take \d+ cycles",
    ]:
        assert re.search(pattern, messages), pattern


def test_missed_remarks_are_apart_from_others():
    def show(option):
        flags = [f"{option}=stablehlo-to-kernels"]
        large = np.ones((4096, 4096), np.float32)
        return harness.compile_jax(layer, large, flags=flags).messages

    assert re.search(
        r"is not (fused into|merged with) .* of .*: \w", show("-pass-remarks-missed")
    )
    assert " is not " not in show("-pass-remarks")


harness.run_tests(globals())
