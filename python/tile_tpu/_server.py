"""Runs programs on simulators that stay alive, so that a small one starts quickly."""

import atexit
import contextlib
import fcntl
import io
import json
import os
import struct
import subprocess
import sys
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

from tile_tpu import _errors, _tools
from tile_tpu._chips import Placement
from tile_tpu._errors import SimulationError, TileError

_LENGTH = struct.Struct("<Q")
_PIPE_BYTES = 2**20

Bytes = bytes | bytearray | memoryview


class Channels(Protocol):
    """The host's side of a program's transfers."""

    def send(self, device: int, channel: int, data: bytearray) -> None: ...

    def receive(self, device: int, channel: int, data: bytearray) -> None: ...


class Server:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [_tools.find("tile-sim"), "--serve", f"--max-cycles={2**62}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # It ends with its input, and Ctrl-C reaches it only through `close`.
            start_new_session=True,
        )
        assert self._process.stdin and isinstance(
            self._process.stdout, io.BufferedReader
        )
        self._requests, self._replies = self._process.stdin, self._process.stdout
        for pipe in self._requests, self._replies:
            with contextlib.suppress(PermissionError):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def close(self) -> None:
        self._process.kill()
        with contextlib.suppress(BrokenPipeError), self._process:
            pass

    def describe(self, program: bytes, topology: str = "") -> dict[str, Any]:
        """The program's `tables`, and the `places`, `cores` and `hbm_bytes` of devices."""
        self._write(json.dumps({"topology": topology}).encode())
        self._write(program)
        reply = self._read_reply()
        return {**reply, "tables": json.loads(reply["program"])}

    def run(
        self,
        program: bytes,
        placement: Placement,
        arguments: Sequence[tuple[bytes, Bytes]],
        results: Sequence[memoryview],
        channels: Channels,
        title: str | None,
    ) -> dict[str, Any] | None:
        """Each argument is a .npy header and its elements. A title asks for a report."""
        request = {
            "arguments": len(arguments),
            "results": len(results),
            "report": title,
            "topology": placement.topology,
            "devices": placement.devices,
        }
        self._write(json.dumps(request).encode())
        self._write(program)
        for header, elements in arguments:
            self._write(header, elements)
        while "bytes" in (reply := self._read_reply()):
            if "send" in reply:
                channels.send(reply["device"], reply["send"], self._read())
            else:
                data = bytearray(reply["bytes"])
                channels.receive(reply["device"], reply["receive"], data)
                self._write(data)
        for result in results:
            self._read_into(result, self._read_length())
        report: dict[str, Any] | None = (
            None if title is None else json.loads(self._read())
        )
        return report

    def _write(self, *parts: Bytes) -> None:
        self._requests.write(_LENGTH.pack(sum(map(len, parts))))
        self._requests.writelines(parts)

    def _read_into(self, target: bytearray | memoryview, count: int) -> None:
        if count != len(target) or self._replies.readinto(target) != count:
            raise TileError("tile-sim ended unexpectedly")

    def _read_length(self) -> int:
        self._read_into(length := bytearray(_LENGTH.size), _LENGTH.size)
        return int(_LENGTH.unpack(length)[0])

    def _read(self) -> bytearray:
        frame = bytearray(self._read_length())
        self._read_into(frame, len(frame))
        return frame

    def _read_reply(self) -> dict[str, Any]:
        self._requests.flush()
        reply: dict[str, Any] = json.loads(self._read())
        sys.stdout.write(reply["printed"])
        if "failed" in reply:
            raise SimulationError.from_messages(reply["messages"])
        _errors.forward_warnings(reply["messages"])
        return reply


_idle: list[Server] = []
os.register_at_fork(after_in_child=_idle.clear)


@atexit.register
def _close_all() -> None:
    while _idle:
        _idle.pop().close()


@contextlib.contextmanager
def borrow() -> Iterator[Server]:
    """Each thread gets a server of its own, and so does a callback that uses JAX."""
    try:
        server = _idle.pop()
    except IndexError:
        server = Server()
    try:
        yield server
    except BaseException:
        server.close()
        raise
    _idle.append(server)
