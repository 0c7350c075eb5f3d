# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: env TILE_CACHE_DIR=%t/cache %python %s %root
# A page that chooses JAX's device needs a process of its own.
# RUN: env TILE_CACHE_DIR=%t/cache %python %s %root --apart

"""The manual's code runs, and its listings show what the tools print.

A page's Python blocks share their names. A block whose first line is a comment
with a file's name is saved as that file. In a `console` block, each command runs,
and the lines after it must come in its output, in order; `...` is any text.
"""

import pathlib
import re
import subprocess
import sys

import jax.numpy as jnp
import numpy as np
import pytest
from jax.experimental.pallas.ops.tpu.flash_attention import flash_attention

ROOT = pathlib.Path(sys.argv[1])
APART = "race-tutorial.md"
HEAD = np.ones((1, 1, 128, 128), np.float32)
# What a page leaves to its reader.
GIVEN = {
    "python.md": {
        "flash_attention": flash_attention,
        "fn": jnp.dot,
        "pytest": pytest,
        "weights": HEAD[0, 0],
        "x": HEAD[0, 0],
        **dict.fromkeys("qkv", HEAD),
    }
}


def run_command(command):
    done = subprocess.run(
        command, shell=True, text=True, capture_output=True, check=False
    )
    assert done.returncode == 0, (command, done.stderr)
    return done.stdout + done.stderr


def check_listing(listing):
    for entry in re.split(r"^\$ ", listing, flags=re.M)[1:]:
        command, *wanted = entry.splitlines()
        output = run_command(command)
        lines = (" ".join(line.split()) for line in output.splitlines())
        for line in wanted:
            pattern = ".*".join(map(re.escape, " ".join(line.split()).split("...")))
            assert any(re.fullmatch(pattern, each) for each in lines), (line, output)


for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
    if (page.name == APART) != ("--apart" in sys.argv):
        continue
    names = dict(GIVEN.get(page.name, {}))
    for kind, code in re.findall(
        r"^```(\w*)\n(.*?)^```", page.read_text(), re.S | re.M
    ):
        print(page.name, kind, flush=True)
        if named := re.match(r"(?:;|//) (\w+\.\w+)\n", code):
            pathlib.Path(named[1]).write_text(code)
        elif kind == "llvm":
            pathlib.Path("example.ll").write_text(code)
            run_command("llc-tile example.ll")
        elif kind == "python":
            exec(code, names)
        elif kind == "console":
            check_listing(code)
