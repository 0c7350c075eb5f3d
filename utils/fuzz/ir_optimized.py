"""The programs of ir_programs.py after `opt`, which brings in its own idioms."""

import subprocess

import ir_programs
from generator import Case, Choices

BATCH = 50
LAYOUT = "e-m:e-p:32:32-p1:64:64-p2:32:32-p3:32:32-i64:64-n32"


def generate(*programs: Choices) -> Case:
    case = ir_programs.generate(*programs)
    # With no target to ask, the loop vectoriser needs to be told a width.
    width = [1, 4, 16][programs[0].seed // BATCH % 3]
    command = [
        "opt-22",
        "-S",
        "-O3",
        f"-data-layout={LAYOUT}",
        f"-force-vector-width={width}",
    ]
    text = subprocess.check_output(
        command, input=case.source(""), stderr=subprocess.DEVNULL, text=True
    )
    case.source = lambda mcpu: text
    return case
