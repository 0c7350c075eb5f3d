"""Finds and runs the command-line tools.

They run as child processes, so Tile's LLVM never meets the one inside jaxlib.
"""

import functools
import os
import pathlib
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence

from tile_tpu._errors import TileError

_BUNDLED = pathlib.Path(__file__).parent / "bin"
# The exit status with which the dynamic loader reports a missing library.
_LOADER_FAILED = 127
_INTERRUPTED = (128 + signal.SIGINT, -signal.SIGINT)


@functools.cache
def find(name: str) -> pathlib.Path:
    """The tool in this package or, in a checkout, on the PATH."""
    path = shutil.which(name, path=_BUNDLED) or shutil.which(name)
    if not path:
        raise TileError(f"{name} is not built, or not on the PATH")
    return pathlib.Path(path).resolve()


def _explain_loader_failure(name: str) -> str:
    return (
        f"{name} needs LLVM and MLIR 22. Install them with:\n"
        "  sudo apt-get install libllvm22 libmlir-22"
    )


def run(
    name: str,
    *arguments: str,
    folder: pathlib.Path | None = None,
    explain: Callable[[str], TileError] = TileError.from_messages,
    shared_files: Sequence[int] = (),
) -> str:
    """Returns what the tool printed, or raises what `explain` makes of its errors."""
    done = subprocess.run(
        [find(name), *arguments],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        pass_fds=shared_files,
        check=False,
    )
    if done.returncode == 0:
        return done.stdout
    # What a kernel printed before it failed is often the best clue.
    sys.stdout.write(done.stdout)
    if done.returncode == 1:
        raise explain(done.stderr)
    if done.returncode in _INTERRUPTED:
        raise KeyboardInterrupt
    if done.returncode == _LOADER_FAILED:
        raise TileError(done.stderr + _explain_loader_failure(name))
    raise TileError(f"{name} ended with status {done.returncode}:\n{done.stderr}")


def main() -> None:
    """The command that pip installs under each tool's name."""
    name = os.path.basename(sys.argv[0])
    try:
        run(name, "--version")
    except TileError as error:
        sys.exit(str(error))
    os.execv(find(name), [name, *sys.argv[1:]])
