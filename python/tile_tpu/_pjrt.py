"""Connects the PJRT library, which is JAX's device, to the compiler and the simulator."""

import _thread
import ctypes
import dataclasses
import functools
import itertools
import pathlib
import re
import threading
from collections.abc import Callable, Sequence
from ctypes import POINTER, c_char_p, c_double, c_int32, c_int64, c_size_t, c_void_p
from typing import Any

import numpy as np
from jaxlib import xla_client
from jaxlib.mlir.dialects import stablehlo

from tile_tpu import _device, _errors, _server, _tools
from tile_tpu._chips import Placement, Slice
from tile_tpu._errors import CompileError, TileError
from tile_tpu._executable import Executable, compile_source
from tile_tpu._module import Module, Port

# PJRT's codes for errors.
_CANCELLED, _INVALID, _EXHAUSTED, _INTERNAL = 1, 3, 8, 13
_OUT_OF_MEMORY = re.compile(r"out of (HBM|VMEM|SMEM)|it is too large")


# These two mirror tools/tile-pjrt/Plugin.h.
class _Reply(ctypes.Structure):
    _fields_ = (
        ("code", c_int32),
        ("words", c_char_p),
        ("numbers", POINTER(c_int64)),
        ("number_count", c_size_t),
        ("reals", POINTER(c_double)),
        ("real_count", c_size_t),
        ("source", c_char_p),
        ("source_size", c_size_t),
        ("assignment", c_char_p),
        ("assignment_size", c_size_t),
    )


_ADDRESSES = POINTER(c_void_p)
_COMPILE = ctypes.CFUNCTYPE(
    None, c_void_p, c_size_t, c_void_p, c_size_t, POINTER(_Reply)
)
_RUN = ctypes.CFUNCTYPE(
    None, c_int64, _ADDRESSES, _ADDRESSES, c_void_p, POINTER(_Reply)
)
_ANALYZE = ctypes.CFUNCTYPE(None, c_int64, POINTER(_Reply))


class _Host(ctypes.Structure):
    _fields_ = (
        ("device_kind", c_char_p),
        ("hbm_bytes", c_int64),
        ("cores", c_int64),
        ("places", POINTER(c_int64 * 4)),
        ("place_count", c_size_t),
        ("stablehlo_version", c_int64 * 3),
        ("compile", _COMPILE),
        ("run", _RUN),
        ("analyze", _ANALYZE),
    )


# By thread. A thread-local would not outlive a call from one of JAX's own threads.
_latest: dict[int, _Reply] = {}


def _make_reply(
    code: int = 0,
    words: str = "",
    numbers: Sequence[int] = (),
    reals: Sequence[float] = (),
    source: bytes = b"",
    assignment: bytes = b"",
) -> _Reply:
    return _Reply(
        code,
        words.encode(errors="replace"),
        (c_int64 * len(numbers))(*numbers),
        len(numbers),
        (c_double * len(reals))(*reals),
        len(reals),
        source,
        len(source),
        assignment,
        len(assignment),
    )


def _replying(function: Callable[..., _Reply | None]) -> Callable[..., None]:
    """No exception may pass through JAX's C++ code."""

    def call(*arguments: Any) -> None:
        try:
            reply = function(*arguments[:-1])
        except KeyboardInterrupt:
            reply = _make_reply(_CANCELLED, "interrupted")
        except CompileError as error:
            is_full = _OUT_OF_MEMORY.search(str(error))
            reply = _make_reply(_EXHAUSTED if is_full else _INVALID, str(error))
        except BaseException as error:
            reply = _make_reply(_INTERNAL, f"{type(error).__name__}: {error}")
        if reply:
            arguments[-1][0] = _latest[threading.get_ident()] = reply
            if reply.code == _CANCELLED:
                _thread.interrupt_main()

    return call


def _view(address: int, port: Port) -> memoryview:
    return memoryview((ctypes.c_char * port.size).from_address(address)).cast("B")


@dataclasses.dataclass
class _Channels:
    library: ctypes.CDLL
    run: int

    def send(self, device: int, channel: int, data: bytearray) -> None:
        self._move(self.library.tileSend, device, channel, data)

    def receive(self, device: int, channel: int, data: bytearray) -> None:
        self._move(self.library.tileReceive, device, channel, data)

    def _move(self, function: Any, device: int, channel: int, data: bytearray) -> None:
        function.restype = c_char_p
        shared = (ctypes.c_char * len(data)).from_buffer(data)
        failure = function(
            c_void_p(self.run),
            c_int64(device),
            c_int64(channel),
            shared,
            c_int64(len(data)),
        )
        if failure:
            raise TileError(failure.decode(errors="replace"))


def _measure_hbm(buffers: list[dict[str, Any]]) -> list[int]:
    """The bytes of the arguments, the results, those that are both, and the rest."""
    buffers = [buffer for buffer in buffers if buffer["space"] == "hbm"]

    def count(*roles: str) -> int:
        return sum(b.get("size", 0) for b in buffers if all(r in b for r in roles))

    end = max((b.get("address", 0) + b.get("size", 0) for b in buffers), default=0)
    arguments, results, both = (
        count("argument"),
        count("result"),
        count("argument", "result"),
    )
    return [arguments, results, both, max(end - arguments - results + both, 0)]


def _list_devices(assignment: Any) -> tuple[int, ...]:
    """By replica, and then by partition. jaxlib shows them only as text."""
    computations = re.findall(r"Computation\d+\{([\d ,]+)\}", str(assignment))
    replicas = zip(*(re.findall(r"\d+", each) for each in computations), strict=True)
    return tuple(map(int, itertools.chain(*replicas)))


def get_library_path() -> pathlib.Path:
    return _tools.find("tile-sim").parent.parent / "lib" / "libTilePJRT.so"


class Plugin:
    """There is one, which lasts as long as the process."""

    def __init__(self, chosen: Slice) -> None:
        self.slice = chosen
        self._programs: dict[int, tuple[Module, Executable]] = {}
        self._numbers = itertools.count()
        self._library = ctypes.CDLL(str(get_library_path()))
        self._library.tileTakeDropped.restype = c_int64
        empty, _ = compile_source("func.func @main() { return }", chosen.chip, "obj")
        with _server.borrow() as server:
            facts = server.describe(empty, chosen.topology)
        self._places, self._cores = facts["places"], facts["cores"]
        self._host = _Host(
            chosen.chip.device_kind.encode(),
            facts["hbm_bytes"],
            self._cores,
            (c_int64 * 4 * len(self._places))(
                *((c_int64 * 4)(*place) for place in self._places)
            ),
            len(self._places),
            tuple(map(int, stablehlo.get_current_version().split("."))),
            _COMPILE(_replying(self._compile)),
            _RUN(_replying(self._run)),
            _ANALYZE(_replying(self._analyze)),
        )
        self._library.tileConnect(ctypes.byref(self._host))

    def _compile(self, code: int, size: int, choices: int, length: int) -> _Reply:
        for dropped in iter(self._library.tileTakeDropped, -1):
            del self._programs[dropped]
        options = xla_client.CompileOptions.ParseFromString(
            ctypes.string_at(choices, length)
        )
        assignment = options.device_assignment or xla_client.DeviceAssignment.create(
            np.zeros((1, 1), int)
        )
        devices = _list_devices(assignment)
        module = Module(
            ctypes.string_at(code, size), options, [self._places[n] for n in devices]
        )
        placement = Placement(self.slice.topology, devices, self._cores)
        executable = Executable(
            module.text, self.slice.chip, module.name, placement=placement
        )
        _errors.forward_warnings(executable.messages)
        with _server.borrow() as server:
            buffers = server.describe(executable.object)["tables"]["buffers"]
        number = next(self._numbers)
        self._programs[number] = module, executable
        numbers = [
            number,
            options.num_replicas,
            len(executable.object),
            *_measure_hbm(buffers),
        ]
        donated = [n for n, port in enumerate(module.arguments) if port.is_donated]
        for each in devices, [port.size for port in module.arguments], donated:
            numbers += [len(each), *each]
        for port in module.results:
            numbers += [port.element, port.memory, len(port.shape), *port.shape]
        return _make_reply(
            words=module.name,
            numbers=numbers,
            source=module.shown,
            assignment=assignment.serialize(),
        )

    def _run(self, number: int, inputs: Any, outputs: Any, run: int) -> None:
        module, executable = self._programs[number]
        count = len(executable.placement.devices)
        arguments = [
            (port.header, _view(inputs[n], port))
            for n, port in enumerate(module.arguments * count)
        ]
        results = [
            _view(outputs[n], port) for n, port in enumerate(module.results * count)
        ]
        profiles = _device.get_profiles()
        channels = _Channels(self._library, run)
        if report := executable.serve(arguments, results, channels, bool(profiles)):
            for profile in profiles:
                profile.reports.append(report)

    @functools.lru_cache(maxsize=16)  # noqa: B019
    def _analyze(self, number: int) -> _Reply:
        module, executable = self._programs[number]
        data = executable.time([port.described for port in module.arguments]).data
        moved = data["hbm_bytes_read"] + data["hbm_bytes_written"]
        busy = data["seconds"] - data["launch_seconds"]
        least = busy * data["floor_cycles"] / data["cycles"]
        return _make_reply(
            reals=[data["matrix_operations"], moved, least, data["seconds"]]
        )
