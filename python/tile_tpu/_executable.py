"""Compiles a function of flat arrays, and runs it on the simulator."""

import functools
import json
import linecache
import sys
from collections.abc import Callable, Sequence
from typing import Any, BinaryIO, Self

import jax
import numpy as np

from tile_tpu import _cache, _errors, _jax_internals, _lowering, _server, _tools
from tile_tpu._chips import Chip, Placement
from tile_tpu._errors import CompileError, SimulationError
from tile_tpu._report import Report

HostArray = np.ndarray[Any, Any]
_LONE_CORE = Placement()


def compile_source(
    source: str, chip: Chip, filetype: str, cores: int = 1
) -> tuple[bytes, str]:
    """Returns the program and the compiler's warnings."""
    options = (
        f"-mcpu={chip.mcpu}",
        f"-cores={cores}",
        f"-filetype={filetype}",
        "-x",
        "mlir",
    )

    def run_compiler() -> bytes:
        explain = functools.partial(CompileError.from_messages, source=source)
        done = _tools.run("llc-tile", *options, given=source.encode(), explain=explain)
        return done.stderr.replace(b"\0", b"") + b"\0" + done.stdout

    key = f"{_tools.identify('llc-tile')} {options}"
    messages, _, program = _cache.get(f"{key}\n{source}", run_compiler).partition(b"\0")
    return program, messages.decode(errors="replace")


def _as_npy_can_hold(array: HostArray) -> HostArray:
    """The types that JAX adds to NumPy's are saved as plain bytes."""
    return array if array.dtype.isbuiltin != 2 else array.view(f"V{array.itemsize}")


def write_npy_header(file: BinaryIO, array: jax.ShapeDtypeStruct) -> None:
    dtype = _as_npy_can_hold(np.zeros(0, array.dtype)).dtype
    header = {"descr": dtype.str, "fortran_order": False, "shape": array.shape}
    np.lib.format.write_array_header_1_0(file, header)


def _save(file: BinaryIO, array: Any) -> None:
    if not isinstance(array, jax.ShapeDtypeStruct):
        np.save(file, _as_npy_can_hold(np.asarray(array)))
        return
    write_npy_header(file, array)
    # The zeros are a hole in the file, which takes no room.
    file.truncate(file.tell() + array.size * array.dtype.itemsize)


def _make_report(data: dict[str, Any]) -> Report:
    # A notebook's cells are not files, but Python remembers them.
    for name, text in data["sources"].items():
        data["sources"][name] = text or "".join(linecache.getlines(name))
    return Report(data)


def warn_of_findings(report: Report) -> None:
    for found in report.data["findings"]:
        if found["severity"] == "warning":
            _errors.warn(found["message"], found["file"] or report.name, found["line"])


class Executable:
    """It is compiled when first needed, and can be pickled."""

    def __init__(
        self,
        source: str,
        chip: Chip,
        name: str,
        result_types: Sequence[Any] = (),
        placement: Placement = _LONE_CORE,
    ) -> None:
        self._name = name
        self._chip = chip
        self.source = source
        self.placement = placement
        self._result_types = result_types

    @classmethod
    def of_function(
        cls,
        function: Callable[..., Sequence[jax.Array]],
        arguments: Sequence[jax.ShapeDtypeStruct],
        chip: Chip,
        name: str,
        donated: Sequence[int] = (),
    ) -> Self:
        with _jax_internals.lowering_alone():
            lowered = _lowering.lower(function, arguments, chip.device_kind, donated)
        types = [result.dtype for result in lowered.out_info]
        return cls(lowered.as_text(debug_info=True), chip, name, types)

    @functools.cached_property
    def _compiled(self) -> tuple[bytes, str]:
        return compile_source(self.source, self._chip, "obj", self.placement.cores)

    @property
    def object(self) -> bytes:
        return self._compiled[0]

    @property
    def messages(self) -> str:
        """The compiler's warnings."""
        return self._compiled[1]

    @functools.cached_property
    def assembly(self) -> str:
        return compile_source(self.source, self._chip, "asm", self.placement.cores)[
            0
        ].decode()

    def run(self, arguments: Sequence[Any]) -> tuple[list[HostArray], Report]:
        return self._simulate(arguments, self._result_types, True)

    def time(self, arguments: Sequence[Any], shows_progress: bool = True) -> Report:
        """A timing-only run, in which a shape stands for an array of zeros."""
        return self._simulate(arguments, [], shows_progress, "--timing-only")[1]

    def serve(
        self,
        arguments: Sequence[tuple[bytes, _server.Bytes]],
        results: Sequence[memoryview],
        channels: _server.Channels,
        wants_report: bool,
    ) -> Report | None:
        """Runs on the caller's memory, in a simulator that has started already."""
        title = self._name if wants_report else None
        with _server.borrow() as server:
            data = server.run(
                self.object, self.placement, arguments, results, channels, title
            )
        return _make_report(data) if data else None

    def _simulate(
        self,
        arguments: Sequence[Any],
        result_types: Sequence[Any],
        shows_progress: bool,
        *flags: str,
    ) -> tuple[list[HostArray], Report]:
        with _tools.Files() as files:
            report = files.create()
            options = [
                _tools.path_of(files.create(self.object)),
                f"--report={_tools.path_of(report)}",
                "--report-format=json",
                f"--topology={self.placement.topology}",
                f"--devices={','.join(map(str, self.placement.devices))}",
                f"--report-title={self._name}",
                *flags,
            ]
            if shows_progress:
                # The simulator's own standard error is captured for its messages.
                options.append(f"--progress-fd={files.duplicate(2)}")
            for array in arguments:
                file = files.create()
                _save(file, array)
                options += ["-i", _tools.path_of(file)]
            outputs = [files.create() for _ in result_types]
            for file in outputs:
                options += ["-o", _tools.path_of(file)]
            explain = SimulationError.from_messages
            done = _tools.run("tile-sim", *options, files=files, explain=explain)
            sys.stdout.write(done.stdout.decode(errors="replace"))
            results = [
                np.load(file).view(dtype)
                for file, dtype in zip(outputs, result_types, strict=True)
            ]
            return results, _make_report(json.load(report))
