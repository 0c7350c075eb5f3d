"""The programs of ir_programs.py, compiled for the host and run there.

The host's back end is slow on long vectors, so these programs have short ones.
"""

import ctypes
import subprocess
import tempfile

import numpy as np
from generator import Array, Case, Choices, Discard
from ir_memory import ROW
from ir_programs import build

BATCH = 50


def run_natively(text: str, data: Array) -> Array:
    spare = np.zeros(data.size + ROW, np.uint8)
    memory = spare[-spare.ctypes.data % ROW :][: data.size]
    memory[:] = data
    with tempfile.NamedTemporaryFile(suffix=".so") as library:
        command = ["clang-22", "-x", "ir", "-", "-shared", "-fPIC", "-lm", "-o"]
        done = subprocess.run(
            [*command, library.name], input=text.encode(), capture_output=True
        )
        if done.returncode != 0:
            raise Discard("the host's compiler fails")
        ctypes.CDLL(library.name).main(ctypes.c_void_p(memory.ctypes.data))
    return memory


def generate(*programs: Choices) -> Case:
    with np.errstate(all="ignore"):
        text, before, after = build(programs, short=True)
    answer = run_natively(text, before)
    # The host keeps subnormals, and its back end has faults of its own.
    if not np.array_equal(answer, after):
        raise Discard("native code and NumPy disagree")
    return Case(lambda mcpu: text, ".ll", [before], [answer])
