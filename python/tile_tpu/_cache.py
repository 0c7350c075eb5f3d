"""Keeps compiled programs on disk, for all of a user's processes."""

import contextlib
import hashlib
import os
import pathlib
import tempfile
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


def get(key: str, make: Callable[[], str]) -> str:
    """The text stored under `key`. A cache that cannot be used only costs time."""
    path = _folder() / f"{hashlib.sha256(key.encode()).hexdigest()}.tile"
    with contextlib.suppress(OSError):
        os.utime(path)
        return path.read_text("utf-8")
    text = make()
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            complete = pathlib.Path(scratch, path.name)
            complete.write_text(text, "utf-8")
            complete.replace(path)
        _prune(path.parent)
    return text
