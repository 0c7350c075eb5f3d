"""Functions from llvm-stress. Their behaviour is undefined, so they only compile."""

import subprocess

from generator import Case, Choices

BATCH = 10
LLVM_STRESS = "llvm-stress-22"


def generate(*programs: Choices) -> Case:
    text = ""
    for choices in programs:
        command = [LLVM_STRESS, "-size=150", f"-seed={choices.seed}"]
        module = subprocess.check_output(command, text=True)
        text += module[module.index("define ") :]
    return Case(lambda mcpu: text, ".ll")
