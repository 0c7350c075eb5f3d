# RUN: %python %s
"""MIR parses back after every pass, and the rest of the way gives the same code."""

import re

import harness
import jax.numpy as jnp
import numpy as np

PASSES = """finalize-isel tile-isel tile-join-blocks tile-fold-operands tile-schedule
    tile-rebase-accesses virtregrewriter prologepilog if-converter tile-layout-blocks
    tile-bundle"""
x = np.zeros((2048, 256), np.float32)
function = lambda x: jnp.where(x > 0, jnp.exp(x @ x[:256]), x.sum(1, keepdims=True))
whole = harness.compile_jax(function, x)


def run(*words):
    command = ["llc-tile", f"-mcpu={harness.MCPU}", "-verify-machineinstrs", *words]
    return harness.run_tool(command, whole.path.parent).stdout


def get_code(assembly):
    """The mnemonics and bundles. LLVM shares no spill slots when it resumes."""
    return re.findall(r"^ +([{ ] \S+)", assembly, re.MULTILINE)


assert len(get_code(whole.assembly)) > 1000
for name in PASSES.split():
    run("program.mlir", f"-stop-after={name}", "-o", "stopped.mir")
    resumed = run("stopped.mir", f"-start-after={name}", "-o", "-")
    assert get_code(resumed) == get_code(whole.assembly), name
