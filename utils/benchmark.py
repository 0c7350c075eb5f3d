"""Prints the figures of docs/performance.md, as Markdown tables.

build/venv/bin/python utils/benchmark.py [cycles] [models] [compiler] [simulator] [device]
"""

import argparse
import dataclasses
import json
import os
import pathlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence

ROOT = pathlib.Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "examples"))
os.environ.update(JAX_PLATFORMS="cpu", TPU_SKIP_MDS_QUERY="1")

import jax  # noqa: E402
import kernels  # noqa: E402
import llama  # noqa: E402
import numpy as np  # noqa: E402
import tile_tpu  # noqa: E402
from jax.experimental.pallas import tpu as pltpu  # noqa: E402

SIZE = 4096
ATTENTION = {"size": 2048, "block": 1024, "heads": 8}
MODEL_CHIPS = ["v5e", "v6e", "7x"]
REPEATS = 3


@dataclasses.dataclass(frozen=True)
class Usage:
    """What a run of a tool took of the host."""

    seconds: float
    megabytes: float


def measure(*command: str | pathlib.Path) -> Usage:
    """Returns the least CPU time of some runs, and the peak memory."""
    runs = []
    for _ in range(REPEATS):
        # A child of this process would inherit its peak memory.
        timed = ["/usr/bin/time", "-f", "%U %S %M", *map(str, command)]
        done = subprocess.run(timed, check=True, capture_output=True, text=True)
        user, system, kilobytes = map(float, done.stderr.splitlines()[-1].split())
        runs.append(Usage(user + system, kilobytes / 1024))
    return min(runs, key=lambda usage: usage.seconds)


@dataclasses.dataclass(frozen=True)
class Workspace:
    """The files of one example."""

    example: kernels.Example
    folder: pathlib.Path

    def __post_init__(self) -> None:
        for number, array in enumerate(self.example.inputs):
            np.save(self.folder / f"in{number}.npy", array)

    def compile_command(self, mcpu: str) -> list[str]:
        source = self.folder / "kernel.mlir"
        source.write_text(self.example.lower(mcpu))
        return ["llc-tile", f"-mcpu={mcpu}", str(source)]

    def simulate_command(self, mcpu: str) -> list[str]:
        subprocess.run(self.compile_command(mcpu), check=True)
        inputs = [
            f"-i={self.folder}/in{n}.npy" for n in range(len(self.example.inputs))
        ]
        return [
            "tile-sim",
            f"{self.folder}/kernel.s",
            *inputs,
            f"-o={self.folder}/out.npy",
        ]

    def count_cycles(self, mcpu: str) -> tuple[int, float]:
        """Returns the cycles of a run that was right, and their floor."""
        path = self.folder / "report.json"
        subprocess.run([*self.simulate_command(mcpu), f"--report={path}"], check=True)
        result = self.example.load_result(self.folder / "out.npy")
        if not self.example.is_right(result):
            raise SystemExit(f"the result on {mcpu} is wrong")

        # The report's floor is for the work that was done; keep what was needed.
        report = json.loads(path.read_text())
        needed = result.nbytes + sum(array.nbytes for array in self.example.inputs)
        moved = report["hbm_bytes_read"] + report["hbm_bytes_written"]
        useful = self.example.matrix_operations / (report["matrix_operations"] or 1)
        return report["cycles"], max(
            report["hbm_floor_cycles"] * needed / moved,
            report["matrix_floor_cycles"] * useful,
        )


def print_table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print("|", " | ".join(head), "|")
    print("| --- |" + " ---: |" * (len(head) - 1))
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)
    print()


def make_example(name: str) -> kernels.Example:
    sizes = ATTENTION if name == "flash_attention" else {"size": SIZE}
    return kernels.EXAMPLES[name](**sizes)


def benchmark_cycles(folder: pathlib.Path) -> None:
    def make_row(name: str) -> list[str]:
        files = Workspace(make_example(name), folder)
        counts = [files.count_cycles(mcpu) for mcpu in kernels.DEVICE_KINDS]
        return [name, *(f"{n / 1000:,.0f}k ({n / floor:.2f})" for n, floor in counts)]

    generations = [mcpu.removeprefix("tpu-") for mcpu in kernels.DEVICE_KINDS]
    print_table(
        ["Cycles (over the floor)", *generations], map(make_row, kernels.EXAMPLES)
    )


def benchmark_models(_folder: pathlib.Path) -> None:
    def make_row(name: str) -> list[str]:
        step, arguments = llama.STEPS[name]()
        answers = jax.tree.leaves(jax.jit(step)(*arguments))
        cells = [name]
        for chip in MODEL_CHIPS:
            step, _ = llama.STEPS[name]()  # JAX would reuse its trace for the CPU.
            program = tile_tpu.compile(step, *arguments, chip=chip)
            results = jax.tree.leaves(program(*arguments))
            if not all(map(llama.is_close, results, answers)):
                raise SystemExit(f"the {name} on {chip} is wrong")
            report = program.report().data
            matrix = report["matrix_floor_cycles"] / report["cycles"]
            cells.append(
                f"{report['cycles'] / 1000:,.0f}k, {matrix:.0%}, {report['units']['hbm']:.0%}"
            )
        return cells

    print_table(["Cycles, matrix peak, HBM", *MODEL_CHIPS], map(make_row, llama.STEPS))


def make_block(operations: int, lanes: int) -> str:
    """One block of loads, arithmetic and stores, with eight running values."""
    vector = f"<{lanes} x float>"
    lines = ["define void @block(ptr noalias %x, ptr noalias %y) {"]
    for i in range(operations // 6):
        earlier = f"%chosen{i - 8}" if i >= 8 else "zeroinitializer"
        lines += [
            f"%from{i} = getelementptr {vector}, ptr %x, i32 {i}",
            f"%to{i} = getelementptr {vector}, ptr %y, i32 {i}",
            f"%value{i} = load {vector}, ptr %from{i}",
            f"%product{i} = fmul {vector} %value{i}, splat (float {i % 16}.5)",
            f"%sum{i} = fadd {vector} %product{i}, {earlier}",
            f"%grew{i} = fcmp ogt {vector} %sum{i}, %value{i}",
            f"%chosen{i} = select <{lanes} x i1> %grew{i}, {vector} %sum{i}, {vector} %product{i}",
            f"store {vector} %chosen{i}, ptr %to{i}",
        ]
    return "\n".join([*lines, "ret void", "}"])


def benchmark_compiler(folder: pathlib.Path) -> None:
    def compile_block(operations: int, lanes: int, *command: str) -> Usage:
        source = folder / "block.ll"
        source.write_text(make_block(operations, lanes))
        return measure(*command, source)

    usages = {
        name: measure(*Workspace(make_example(name), folder).compile_command("tpu-v5e"))
        for name in kernels.EXAMPLES
    }
    usages["A block of 5,000 operations"] = compile_block(5_000, 1024, "llc-tile")
    usages["A block of 50,000"] = compile_block(50_000, 1024, "llc-tile")
    usages["The same with `llc` for AVX-512"] = compile_block(
        50_000, 16, "llc-22", "-mtriple=x86_64", "-mattr=+avx512f"
    )
    print_table(
        ["Compiling", "CPU seconds", "MB"],
        (
            [name, f"{u.seconds:.2f}", f"{u.megabytes:.0f}"]
            for name, u in usages.items()
        ),
    )


def interpret(example: kernels.Example) -> float:
    """Returns the CPU time of JAX's TPU interpreter, without compilation."""
    with pltpu.force_tpu_interpret_mode():
        function = jax.jit(example.function).lower(*example.inputs).compile()
        start = time.process_time()
        function(*example.inputs).block_until_ready()
        return time.process_time() - start


def benchmark_simulator(folder: pathlib.Path) -> None:
    def simulate(example: kernels.Example) -> float:
        return measure(*Workspace(example, folder).simulate_command("tpu-v5e")).seconds

    large = Workspace(kernels.matmul_example(2 * SIZE), folder)
    full = large.simulate_command("tpu-v5e")
    large_seconds = {
        f"{2 * SIZE}³ bf16 matmul": measure(*full).seconds,
        "The same with `--timing-only`": measure(*full[:2], "--timing-only").seconds,
    }
    small = kernels.matmul_example(1024, (128, 128, 128))
    small = dataclasses.replace(
        small, inputs=[x.astype(np.float32) for x in small.inputs]
    )
    seconds = {
        "1024³ f32 matmul in 128³ blocks": simulate(small),
        "The same under `pltpu.force_tpu_interpret_mode()`": interpret(small),
        f"{SIZE}³ bf16 matmul": simulate(make_example("matmul")),
        **large_seconds,
    }
    print_table(
        ["Simulating", "CPU seconds"], ([n, f"{s:.2f}"] for n, s in seconds.items())
    )


def benchmark_device(_folder: pathlib.Path) -> None:
    code = (
        "import jax, timeit; x = jax.numpy.ones((8, 128)); f = jax.jit(lambda x: x + 1); f(x)\n"
        "print(min(timeit.repeat(lambda: f(x).block_until_ready(), number=1000, repeat=3)))"
    )
    environment = os.environ | {"TILE_TPU": "v6e"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment)
    print_table(
        ["On the device", "ms"],
        [["A call of `x + 1` on one register", f"{float(printed):.2f}"]],
    )


BENCHMARKS = {
    "cycles": benchmark_cycles,
    "models": benchmark_models,
    "compiler": benchmark_compiler,
    "simulator": benchmark_simulator,
    "device": benchmark_device,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Measures Tile on its example kernels."
    )
    parser.add_argument("parts", nargs="*", metavar="|".join(BENCHMARKS))
    parser.add_argument("--bin", default=ROOT / "build/bin", help="the tools' folder")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {unknown.pop()!r}")
    os.environ["PATH"] = f"{options.bin}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        for part in options.parts or BENCHMARKS:
            BENCHMARKS[part](pathlib.Path(folder))


if __name__ == "__main__":
    main()
