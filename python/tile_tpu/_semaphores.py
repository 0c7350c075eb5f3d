"""Semaphores that one simulated kernel hands to another.

On a chip they are references, so the arrays that JAX passes between kernels hold
handles, and the counts stay here.
"""

import dataclasses
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from tile_tpu._errors import SimulationError
from tile_tpu._executable import HostArray
from tile_tpu._jax_internals.kernels import KernelCall

_handles = itertools.count(1)


@dataclasses.dataclass
class _Semaphore:
    count: int
    origin: KernelCall


class Semaphores:
    def __init__(self) -> None:
        self._by_handle: dict[int, _Semaphore] = {}

    def get_counts(self, handles: HostArray) -> HostArray:
        found = [self._by_handle.get(int(handle)) for handle in handles.flat]
        counts = [semaphore.count if semaphore else 0 for semaphore in found]
        return np.array(counts, handles.dtype).reshape(handles.shape)

    def apply(
        self, call: KernelCall, operands: Sequence[HostArray], changes: Sequence[Any]
    ) -> None:
        """Takes the "semaphore_changes" of the report of `call`."""
        for each in changes:
            handle = int(operands[each["argument"]].flat[each["index"]])
            semaphore = self._by_handle.setdefault(handle, _Semaphore(0, call))
            semaphore.count += each["change"]

    def create(self, call: KernelCall, counts: HostArray) -> HostArray:
        handles = list(itertools.islice(_handles, counts.size))
        for handle, count in zip(handles, counts.flat, strict=True):
            self._by_handle[handle] = _Semaphore(int(count), call)
        return np.array(handles, counts.dtype).reshape(counts.shape)

    def check_idle(self) -> None:
        for semaphore in self._by_handle.values():
            if semaphore.count != 0:
                raise SimulationError.at(
                    *semaphore.origin.place,
                    "the simulation ends with the semaphore that this kernel hands on "
                    "still pending; no later kernel waits for it",
                )
