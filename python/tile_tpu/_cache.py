"""Keeps compiled programs and timed trials on disk, for all of a user's processes.

An entry starts with a digest of its key and its contents. One that is damaged, or
that another process is still writing, is so made again.
"""

import contextlib
import hashlib
import os
import pathlib
from collections.abc import Callable

MAX_BYTES = 256 * 2**20


def _folder() -> pathlib.Path:
    if chosen := os.environ.get("TILE_CACHE_DIR"):
        return pathlib.Path(chosen)
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return pathlib.Path(caches, "tile_tpu")


def _prune(folder: pathlib.Path) -> None:
    """Removes the entries that were used longest ago."""
    entries = [(path.stat(), path) for path in folder.glob("*.tile")]
    total = 0
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
        total += status.st_size
        if total > MAX_BYTES:
            path.unlink(missing_ok=True)


def _digest(path: pathlib.Path, contents: bytes) -> bytes:
    digest = hashlib.sha256(path.name.encode())
    digest.update(contents)
    return digest.digest()


def _read(path: pathlib.Path) -> bytes | None:
    with contextlib.suppress(OSError), path.open("rb") as file:
        digest, contents = file.read(hashlib.sha256().digest_size), file.read()
        if digest == _digest(path, contents):
            return contents
    return None


def _write(path: pathlib.Path, contents: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("wb") as file:
            file.writelines([_digest(path, contents), contents])
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    _prune(path.parent)


def _locate(key: str) -> pathlib.Path:
    return _folder() / f"{hashlib.sha256(key.encode()).hexdigest()}.tile"


def find(key: str) -> bytes | None:
    if (contents := _read(_locate(key))) is not None:
        with contextlib.suppress(OSError):
            os.utime(_locate(key))
    return contents


def store(key: str, contents: bytes) -> None:
    """A cache that cannot be used only costs time."""
    with contextlib.suppress(OSError):
        _write(_locate(key), contents)


def get(key: str, make: Callable[[], bytes]) -> bytes:
    if (contents := find(key)) is None:
        store(key, contents := make())
    return contents
