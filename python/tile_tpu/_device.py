"""Makes a simulated TPU the device of JAX."""

import contextlib
import dataclasses
import functools
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from tile_tpu._chips import Chip, Slice
from tile_tpu._errors import TileError
from tile_tpu._report import Report

if TYPE_CHECKING:
    from tile_tpu._pjrt import Plugin


@dataclasses.dataclass(eq=False)
class Profile:
    reports: list[Report] = dataclasses.field(default_factory=list)
    """One for each program that ran on the device, in the order of their ends."""


_chosen: str | Chip | None = None
_profiles: list[Profile] = []


def _get_choice() -> str | Chip | None:
    return _chosen or os.environ.get("TILE_TPU") or None


@functools.cache
def _connect() -> "Plugin":
    from tile_tpu._pjrt import Plugin

    return Plugin(Slice.parse(_get_choice() or ""))


def _create_client() -> Any:
    from tile_tpu import _pjrt
    from tile_tpu._jax_internals import backend

    _connect()
    return backend.create_client(_pjrt.get_library_path())


def register() -> None:
    """JAX calls this as it starts. A wrong name is an error only when the device is
    made, since JAX would merely log it here."""
    if _get_choice():
        from tile_tpu._jax_internals import backend

        backend.take_the_place_of_the_tpu(_create_client)


def use(chip: str | Chip) -> None:
    """Gives JAX a chip, or a slice such as "v6e:2x4", as `TILE_TPU` does.

    JAX must not have started.
    """
    from tile_tpu._jax_internals import backend

    global _chosen
    wanted = Slice.parse(chip)
    if not backend.has_started():
        _chosen = chip
        register()
    elif not _get_choice() or _connect().slice != wanted:
        raise TileError("tile_tpu.use() must come before JAX's first array or device")


def get_profiles() -> list[Profile]:
    return list(_profiles)


@contextlib.contextmanager
def profile() -> Iterator[Profile]:
    """Collects a report for each program that any thread runs on the device."""
    if not _get_choice():
        raise TileError(
            "there is no device to profile: set TILE_TPU, or call tile_tpu.use()"
        )
    _profiles.append(run := Profile())
    try:
        yield run
    finally:
        _profiles.remove(run)
