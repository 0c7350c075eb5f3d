"""Finds and runs the command-line tools.

They run as child processes, so Tile's LLVM never meets the one inside jaxlib.
"""

import contextlib
import functools
import os
import pathlib
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from typing import BinaryIO

from tile_tpu._errors import TileError

_BUNDLED = pathlib.Path(__file__).parent / "bin"
_INTERRUPTED = (128 + signal.SIGINT, -signal.SIGINT)


@functools.cache
def find(name: str) -> pathlib.Path:
    """The tool in this package or, in a checkout, on the PATH."""
    path = shutil.which(name, path=_BUNDLED) or shutil.which(name)
    if not path:
        raise TileError(f"{name} is not built, or not on the PATH")
    return pathlib.Path(path).resolve()


def identify(name: str) -> str:
    """Changes with all that could change a tool's output, beside its arguments."""
    status = find(name).stat()
    flags = os.environ.get("LIBTPU_INIT_ARGS")
    return f"{find(name)} {status.st_size} {status.st_mtime_ns} {flags!r}"


class Files(contextlib.ExitStack):
    """Files to share with a tool. They have no names, so none can be left behind."""

    def __init__(self) -> None:
        super().__init__()
        self.descriptors: list[int] = []

    def create(self, contents: bytes = b"") -> BinaryIO:
        # A model may have more arrays than the usual limit allows.
        usual, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if len(self.descriptors) > usual // 2:
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        file = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        file.write(contents)
        self.descriptors.append(file.fileno())
        return file

    def duplicate(self, descriptor: int) -> int:
        self.descriptors.append(os.dup(descriptor))
        self.callback(os.close, self.descriptors[-1])
        return self.descriptors[-1]


def path_of(file: BinaryIO) -> str:
    """The path at which a tool finds one of its `Files`, as written so far."""
    file.flush()
    return f"/dev/fd/{file.fileno()}"


def run(
    name: str,
    *arguments: str,
    given: bytes = b"",
    files: Files | None = None,
    explain: Callable[[str], TileError] = TileError.from_messages,
) -> subprocess.CompletedProcess[bytes]:
    """Runs a tool on the input `given`, or raises what `explain` makes of its errors."""
    done = subprocess.run(
        [find(name), *arguments],
        input=given,
        capture_output=True,
        pass_fds=files.descriptors if files else (),
        env=os.environ | {"TILE_PARENT_PID": str(os.getpid())},
        check=False,
    )
    if done.returncode == 0:
        return done
    # What a kernel printed before it failed is often the best clue.
    sys.stdout.write(done.stdout.decode(errors="replace"))
    messages = done.stderr.decode(errors="replace")
    if done.returncode == 1:
        raise explain(messages)
    if done.returncode in _INTERRUPTED:
        raise KeyboardInterrupt
    raise TileError(f"{name} ended with status {done.returncode}:\n{messages}")


def main() -> None:
    """The command that pip installs under each tool's name."""
    name = os.path.basename(sys.argv[0])
    os.execv(find(name), [name, *sys.argv[1:]])
