"""Fuzzes Tile's readers with libFuzzer, under ASan and UBSan.

    utils/build.sh && cmake --preset sanitize
    build/venv/bin/python utils/fuzz_readers.py [--seconds 600] [READER...]

Corpora grow in build/sanitize/fuzz/READER, and the inputs that fail land beside
them. To see a failure again, pass its file to build/sanitize/bin/tile-READER-fuzzer.
"""

import argparse
import base64
import io
import os
import pathlib
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import Any

os.environ.update(JAX_PLATFORMS="cpu", TPU_SKIP_MDS_QUERY="1")

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu
from tile_tpu import _lowering

ROOT = pathlib.Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "sanitize"
PROGRAMS = sorted((ROOT / "tools" / "fuzzers" / "seeds").glob("*.s"))

ARRAY_FUNCTIONS: list[Callable[[jax.Array], Any]] = [
    lambda x: (jax.nn.softmax(x) @ x.T).astype(jnp.bfloat16),
    lambda x: (jnp.argsort(x), lax.top_k(x, 2), x.argmax(0)),
    lambda x: x.at[jnp.arange(2)].add(1)[jnp.array([3, 1])],
    lambda x: lax.conv(x[None, None], x[None, None, :2, :3], (1, 2), "SAME"),
    lambda x: lax.reduce_window(x, -jnp.inf, lax.max, (2, 2), (2, 2), "VALID"),
    jax.grad(
        lambda x: lax.reduce_window(x, -jnp.inf, lax.max, (2, 2), (1, 1), "SAME").sum()
    ),
    lambda x: jnp.concatenate([jnp.pad(x, 1)[::2, ::-1].ravel(), jnp.tril(x)[0]]),
    lambda x: lax.fori_loop(0, 3, lambda i, y: y.at[i].set(x[i + 1]), x),
    lambda x: lax.cond(x[0, 0] > 0, lax.erf, lambda y: lax.clamp(0.0, y, 1.0), x),
]


def arithmetic_kernel(x_ref: Any, out_ref: Any, scratch: Any, done: Any) -> None:
    with jax.named_scope("scope"):
        x = x_ref[...].astype(jnp.float8_e5m2).astype(jnp.float32)
        product = lax.dot_general(x, x, (((0,), (0,)), ((), ())))
    out_ref[...] = pltpu.roll(x, 1, 1) + product.max(axis=0, keepdims=True)


def copying_kernel(x_ref: Any, out_ref: Any, scratch: Any, done: Any) -> None:
    @pl.loop(0, 2)
    def _(i: Any) -> None:
        pltpu.async_copy(x_ref.at[pl.ds(i, 4)], scratch.at[:4], done).wait()

    @pl.when(pl.program_id(0) == 0)
    def _() -> None:
        pl.debug_print("step {}", pl.program_id(0))
        out_ref[::2] = scratch.bitcast(jnp.int32)[:4].astype(jnp.float32)


def lower(function: Callable[..., Any], dialect: str, debug_info: bool) -> bytes:
    lowered = _lowering.lower(function, [jax.ShapeDtypeStruct((8, 128), jnp.float32)])
    text: str = lowered.as_text(dialect, debug_info=debug_info)
    return text.encode()


def run_tool(name: str, *arguments: str | pathlib.Path) -> bytes:
    return subprocess.check_output([ROOT / "build" / "bin" / name, *arguments])


def array_programs(dialect: str) -> Iterator[bytes]:
    for number, function in enumerate(ARRAY_FUNCTIONS):
        yield lower(function, dialect, debug_info=number == 0)


def mosaic_seeds() -> Iterator[bytes]:
    block = pl.BlockSpec((8, 128), lambda i: (i, 0))
    for kernel in (arithmetic_kernel, copying_kernel):
        call = pl.pallas_call(
            kernel,
            jax.ShapeDtypeStruct((8, 128), jnp.float32),
            grid=(1,),
            in_specs=[block],
            out_specs=block,
            scratch_shapes=[pltpu.VMEM((8, 128), jnp.float32), pltpu.SemaphoreType.DMA],
            compiler_params=pltpu.CompilerParams(vmem_limit_bytes=1 << 20),
        )
        text = lower(call, "stablehlo", debug_info=False)
        (config,) = re.findall(rb'backend_config = "(.*?)"', text)
        yield config.replace(b"\\22", b'"')
        yield base64.b64decode(max(config.split(b"\\22"), key=len))


def npy_seeds() -> Iterator[bytes]:
    for dtype, shape in [("<f4", (2, 3)), (">i8", (2, 1, 2)), ("?", ()), ("V2", (0,))]:
        for version in [(1, 0), (3, 0)]:
            file = io.BytesIO()
            np.lib.format.write_array(file, np.zeros(shape, dtype).T, version)
            yield file.getvalue()


def assembly_seeds() -> Iterator[bytes]:
    for path in [*PROGRAMS, *sorted((ROOT / "test" / "MC").glob("*.s"))]:
        yield re.sub(rb"//.*", b"", path.read_bytes())


def report_seeds() -> Iterator[bytes]:
    saved = BUILD / "fuzz" / "seed.json"
    for path in PROGRAMS:
        run_tool("tile-sim", path, f"--report={saved}")
        yield saved.read_bytes()


SEEDS: dict[str, Callable[[], Iterator[bytes]]] = {
    "npy": npy_seeds,
    "assembly": assembly_seeds,
    "object": lambda: (run_tool("tile-mc", "-filetype=obj", path) for path in PROGRAMS),
    "report": report_seeds,
    "hlo": lambda: array_programs("hlo"),
    "mlir": lambda: array_programs("stablehlo"),
    "mosaic": mosaic_seeds,
}


def fuzz(reader: str, seconds: int) -> bool:
    """Returns whether the reader survived."""
    target = f"tile-{reader}-fuzzer"
    subprocess.run(["cmake", "--build", BUILD, "--target", target], check=True)
    corpus = BUILD / "fuzz" / reader
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[reader]()):
        (corpus / f"seed{number}").write_bytes(seed)
    command = [
        str(BUILD / "bin" / target),
        str(corpus),
        f"-max_total_time={seconds}",
        f"-artifact_prefix={corpus}-",
        "-timeout=30",
        "-print_final_stats=1",
    ]
    return subprocess.run(command, check=False).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("readers", nargs="*", metavar="READER", help=", ".join(SEEDS))
    parser.add_argument("--seconds", type=int, default=600, help="for each reader")
    options = parser.parse_args()
    if unknown := set(options.readers) - set(SEEDS):
        parser.error(f"there is no reader {', '.join(sorted(unknown))}")
    failed = [r for r in options.readers or SEEDS if not fuzz(r, options.seconds)]
    print(f"Failed: {', '.join(failed)}" if failed else "No reader failed.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
