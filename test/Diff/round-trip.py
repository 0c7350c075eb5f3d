# RUN: %python %s %t
"""A program stays the same through each of its forms, at each stage of lowering."""

import pathlib
import subprocess
import sys

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import pallas as pl

folder = pathlib.Path(sys.argv[1])
folder.mkdir(exist_ok=True)


def run(*command):
    subprocess.run(command, cwd=folder, check=True)


def program(scale):
    def body(x_ref, o_ref):
        o_ref[...] = jnp.exp(x_ref[...]) * scale

    def function(x):
        block = pl.BlockSpec((8, 128), lambda i: (i, 0))
        y = pl.pallas_call(body, x, grid=(4,), in_specs=[block], out_specs=block)(x)
        return jax.lax.fori_loop(0, 3, lambda i, z: z + z[i], y).sum(1)

    return harness.lower_jax(function, np.zeros((32, 128), np.float32))


(folder / "source.mlir").write_text(program(2))
(folder / "changed.mlir").write_text(program(3))
STAGES = [[], ["--stablehlo-pipeline"], ["--stablehlo-pipeline", "--tile-lower"]]
for passes in STAGES:
    run("tile-opt", *passes, "source.mlir", "-o", "stage.mlir")
    for form in [
        "--emit-bytecode",
        "--mlir-print-op-generic",
        "--mlir-print-debuginfo",
    ]:
        run("tile-opt", form, "stage.mlir", "-o", "saved")
        run("tile-diff", "stage.mlir", "saved")

    # The change is inside the serialised kernel.
    run("tile-opt", *passes, "changed.mlir", "-o", "other.mlir")
    command = ["tile-diff", "stage.mlir", "other.mlir"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    is_named = "3.0" in done.stdout or str(np.float32(3).view(np.int32)) in done.stdout
    assert done.returncode == 1 and is_named, done

run("llc-tile", "source.mlir", "-o", "program.s")
run("llc-tile", "source.mlir", "-filetype=obj", "-o", "program.o")
run("tile-mc", "-disassemble", "program.o", "-o", "disassembled.s")
run("tile-diff", "program.s", "program.o")
run("tile-diff", "program.s", "disassembled.s")
