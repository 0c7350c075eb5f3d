"""Compiles programs, runs them on tile-sim and compares the results.

    program = harness.compile_text(ir, ".ll")
    run = program.run(x, np.int32(3))
    harness.assert_close(run.outputs[0], x * 3)

    harness.check_jax(jnp.tanh, x, tolerance=1e-5)
    harness.check_jax(pallas_function, x, reference=jnp.tanh, tolerance=1e-5)

Programs are compiled for the generation in TILE_MCPU unless `mcpu` names another.
Their files go in a temporary folder, or stay in TILE_KEEP if that names one.
"""

import dataclasses
import json
import os
import pathlib
import re
import subprocess
import sys
import tempfile

import numpy as np

MCPU = os.environ.get("TILE_MCPU", "tpu-v5e")
DEVICE_KINDS = {
    "tpu-v2": "TPU v2",
    "tpu-v3": "TPU v3",
    "tpu-v4": "TPU v4",
    "tpu-v5e": "TPU v5 lite",
    "tpu-v5p": "TPU v5",
    "tpu-v6e": "TPU v6 lite",
    "tpu-7x": "TPU7x",
}

_scratch = tempfile.TemporaryDirectory()


class ToolError(Exception):
    """A tool refused its input with exit status 1. A crash is a RuntimeError."""


def run_tool(command, folder=None):
    done = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, check=False
    )
    if done.returncode == 1:
        raise ToolError(done.stderr)
    if done.returncode != 0:
        raise RuntimeError(f"{command} exited with {done.returncode}:\n{done.stderr}")
    return done


def _write(text, name):
    root = pathlib.Path(os.environ.get("TILE_KEEP", _scratch.name))
    root.mkdir(parents=True, exist_ok=True)
    path = pathlib.Path(tempfile.mkdtemp(dir=root), name)
    path.write_text(text)
    return path


@dataclasses.dataclass
class Run:
    outputs: list
    stats: dict
    printed: str


@dataclasses.dataclass
class Program:
    path: pathlib.Path
    # The compiler's warnings and remarks.
    messages: str = ""

    @property
    def assembly(self):
        return self.path.read_text()

    def run(self, *inputs, results=None, flags=()):
        """Simulates the program.

        `results` is the number of results, or an array or dtype like each of them,
        which restores the types that .npy lacks, such as bfloat16. The default
        suits an LLVM IR function: the final contents of each array argument.
        """
        inputs = [np.asarray(array) for array in inputs]
        if results is None:
            results = [array for array in inputs if array.ndim]
        if isinstance(results, int):
            results = [None] * results
        folder = self.path.parent
        command = ["tile-sim", self.path.name, "--stats-json=stats.json", *flags]
        for number, array in enumerate(inputs):
            np.save(folder / f"in{number}.npy", array)
            command += ["-i", f"in{number}.npy"]
        for number in range(len(results)):
            command += ["-o", f"out{number}.npy"]
        printed = run_tool(command, folder).stdout
        outputs = []
        for number, like in enumerate(results):
            output = np.load(folder / f"out{number}.npy")
            if like is not None and output.dtype.kind == "V":
                output = output.view(like if isinstance(like, type) else like.dtype)
            outputs.append(output)
        return Run(outputs, json.loads((folder / "stats.json").read_text()), printed)

    def report(self, *inputs):
        """Simulates the program, and returns the report that it saves as JSON."""
        self.run(*inputs, results=0, flags=["--report=report.json"])
        return json.loads(self.path.with_name("report.json").read_text())


def from_assembly(text, mcpu=MCPU, features=""):
    return Program(_write(f'.cpu "{mcpu}", "{features}"\n{text}', "program.s"))


def compile_text(text, suffix, mcpu=MCPU, flags=()):
    """Compiles a program; `suffix` is ".ll", ".mlir" or ".hlo"."""
    source = _write(text, f"program{suffix}")
    command = ["llc-tile", f"-mcpu={mcpu}", *flags, source.name, "-o", "program.s"]
    messages = run_tool(command, source.parent).stderr
    return Program(source.with_suffix(".s"), messages)


def lower_jax(
    function, *inputs, mcpu=MCPU, dialect="stablehlo", debug_info=False, donated=()
):
    """The text that JAX produces for a TPU, with none attached."""
    import jax  # Takes seconds, and many tests do without it.
    from tile_tpu._lowering import lower

    shapes = [jax.ShapeDtypeStruct(array.shape, array.dtype) for array in inputs]
    lowered = lower(function, shapes, DEVICE_KINDS[mcpu], donated)
    return lowered.as_text(dialect, debug_info=debug_info)


def compile_jax(function, *inputs, mcpu=MCPU, flags=(), dialect="stablehlo", **options):
    text = lower_jax(function, *inputs, mcpu=mcpu, dialect=dialect, **options)
    return compile_text(text, ".hlo" if dialect == "hlo" else ".mlir", mcpu, flags)


def check_jax(function, *inputs, reference=None, tolerance=0, **options):
    """Runs `function` on the simulator and `reference` on the CPU, and compares.

    `reference` defaults to `function`. The other options are `compile_jax`'s.
    """
    import jax

    answers = jax.tree.leaves((reference or jax.jit(function))(*inputs))
    answers = [np.asarray(answer) for answer in answers]
    run = compile_jax(function, *inputs, **options).run(*inputs, results=answers)
    for number, (output, answer) in enumerate(zip(run.outputs, answers, strict=True)):
        assert_close(output, answer, tolerance, f"result {number}")
    return run


def assert_close(actual, expected, tolerance=0, name="result"):
    """Compares shapes, types and values; NaN matches NaN.

    A float may be off by `tolerance` times the sum of its own and the array's
    median magnitude. With no tolerance, the sign of zero counts too.
    """
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), (
        f"{name} is {actual.dtype}{actual.shape}, not {expected.dtype}{expected.shape}"
    )
    if "float" in expected.dtype.name:
        with np.errstate(invalid="ignore"):
            actual, expected = actual.astype(np.float64), expected.astype(np.float64)
            right = (actual == expected) & (np.signbit(actual) == np.signbit(expected))
            right |= np.isnan(actual) & np.isnan(expected)
            sizes = np.abs(expected[np.isfinite(expected) & (expected != 0)])
            if tolerance:
                typical = np.median(sizes) if sizes.size else 0
                slack = tolerance * (np.abs(expected) + typical)
                right |= np.isfinite(expected) & (np.abs(actual - expected) <= slack)
    else:
        right = actual == expected
    if not np.all(right):
        at = tuple(int(i) for i in np.argwhere(~right)[0])
        raise AssertionError(
            f"{name}: {np.sum(~right)} of {right.size} elements are wrong; "
            f"at {at} got {actual[at]}, expected {expected[at]}"
        )


def assert_error(pattern, function, *arguments, **options):
    """Calls `function`, in which a tool must fail with a message that matches."""
    try:
        function(*arguments, **options)
    except ToolError as error:
        assert re.search(pattern, str(error), re.DOTALL), f"no /{pattern}/ in: {error}"
    else:
        raise AssertionError(f"expected an error that matches /{pattern}/")


def run_tests(namespace):
    """Calls each `test_*` function of `globals()`, or those that TILE_TEST matches."""
    chosen = os.environ.get("TILE_TEST", "")
    for name, test in list(namespace.items()):
        if name.startswith("test_") and re.search(chosen, name):
            print(name, file=sys.stderr, flush=True)
            test()
