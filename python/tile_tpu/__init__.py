"""Run JAX programs and Pallas TPU kernels on a simulated TPU."""

import importlib
from typing import TYPE_CHECKING, Any

from tile_tpu._chips import Chip, chips, get_chip
from tile_tpu._device import Profile, profile, use
from tile_tpu._errors import CompileError, KernelWarning, SimulationError, TileError
from tile_tpu._report import Comparison, Report
from tile_tpu._sweep import Sweep, Trial

if TYPE_CHECKING:
    from tile_tpu._program import Program, compare, compile
    from tile_tpu._simulate import Run, simulate
    from tile_tpu._tune import tune

__all__ = [
    "Chip",
    "Comparison",
    "CompileError",
    "KernelWarning",
    "Profile",
    "Program",
    "Report",
    "Run",
    "SimulationError",
    "Sweep",
    "TileError",
    "Trial",
    "chips",
    "compare",
    "compile",
    "get_chip",
    "profile",
    "simulate",
    "tune",
    "use",
]

# The command-line tools and the pytest plugin must not pay for importing JAX.
_NEEDS_JAX = {
    "Program": "_program",
    "compare": "_program",
    "compile": "_program",
    "Run": "_simulate",
    "simulate": "_simulate",
    "tune": "_tune",
}


def __getattr__(name: str) -> Any:
    if name not in _NEEDS_JAX:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"tile_tpu.{_NEEDS_JAX[name]}"), name)
