"""Compiles a function of flat arrays, and runs it on the simulator."""

import contextlib
import dataclasses
import functools
import json
import linecache
import os
import pathlib
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import jax
import numpy as np

from tile_tpu import _cache, _jax_internals, _tools
from tile_tpu._chips import Chip
from tile_tpu._errors import ASSEMBLY_NAME, SOURCE_NAME, CompileError, SimulationError
from tile_tpu._report import Report

HostArray = np.ndarray[Any, Any]


@contextlib.contextmanager
def targeting(chip: Chip, platform: str) -> Iterator[None]:
    """Makes JAX trace for one core of `chip`, and lower for `platform`."""
    device = jax.sharding.AbstractDevice(chip.device_kind, 1, platform=platform)
    mesh = jax.sharding.AbstractMesh((), (), abstract_device=device)
    with jax.sharding.use_abstract_mesh(mesh):
        yield


@contextlib.contextmanager
def _folder_with(name: str, text: str) -> Iterator[pathlib.Path]:
    with tempfile.TemporaryDirectory(prefix="tile-") as folder:
        pathlib.Path(folder, name).write_text(text, "utf-8")
        yield pathlib.Path(folder)


def _compile(source: str, chip: Chip) -> str:
    def run_compiler() -> str:
        with _folder_with(SOURCE_NAME, source) as folder:
            arguments = f"-mcpu={chip.mcpu}", SOURCE_NAME, "-o", "-"
            explain = functools.partial(CompileError.from_messages, source=source)
            return _tools.run("llc-tile", *arguments, folder=folder, explain=explain)

    compiler = _tools.find("llc-tile")
    status = compiler.stat()
    key = f"{compiler} {status.st_size} {status.st_mtime_ns} {chip.mcpu}\n{source}"
    return _cache.get(key, run_compiler)


def _as_npy_can_hold(array: HostArray) -> HostArray:
    """The types that JAX adds to NumPy's are saved as plain bytes."""
    return array if array.dtype.isbuiltin != 2 else array.view(f"V{array.itemsize}")


def _simulate(options: Sequence[str], folder: pathlib.Path) -> None:
    # The simulator's own standard error is captured for its messages.
    terminal = os.dup(2)
    try:
        printed = _tools.run(
            "tile-sim",
            ASSEMBLY_NAME,
            f"--progress-fd={terminal}",
            *options,
            folder=folder,
            explain=SimulationError.from_messages,
            shared_files=[terminal],
        )
    finally:
        os.close(terminal)
    sys.stdout.write(printed)


@dataclasses.dataclass(frozen=True)
class Executable:
    name: str
    assembly: str
    result_types: Sequence[np.dtype[Any]]

    @classmethod
    def build(
        cls,
        function: Callable[..., Sequence[jax.Array]],
        arguments: Sequence[jax.ShapeDtypeStruct],
        chip: Chip,
        name: str,
    ) -> "Executable":
        with targeting(chip, "tpu"), _jax_internals.embedding_constants():
            traced = jax.jit(function, keep_unused=True).trace(*arguments)
            lowered = traced.lower(lowering_platforms=("tpu",))
        assembly = _compile(lowered.as_text(debug_info=True), chip)
        return cls(name, assembly, [result.dtype for result in lowered.out_info])

    def run(self, arguments: Sequence[Any]) -> tuple[list[HostArray], Report]:
        with _folder_with(ASSEMBLY_NAME, self.assembly) as folder:
            options = ["--report=report.json", f"--report-title={self.name}"]
            for number, array in enumerate(arguments):
                name = f"argument{number}.npy"
                np.save(folder / name, _as_npy_can_hold(np.asarray(array)))
                options += ["-i", name]
            outputs = [f"result{n}.npy" for n in range(len(self.result_types))]
            for name in outputs:
                options += ["-o", name]
            _simulate(options, folder)
            results = [
                np.load(folder / name).view(dtype)
                for name, dtype in zip(outputs, self.result_types, strict=True)
            ]
            data = json.loads((folder / "report.json").read_text("utf-8"))
        # A notebook's cells are not files, but Python remembers them.
        for file, text in data["sources"].items():
            data["sources"][file] = text or "".join(linecache.getlines(file))
        return results, Report(data)
