"""Runs the Pallas kernels inside ordinary JAX code on the simulator."""

import contextlib
import dataclasses
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import jax

from tile_tpu import _chips, _jax_internals
from tile_tpu._chips import Chip
from tile_tpu._executable import Executable, HostArray, targeting
from tile_tpu._report import Report


@dataclasses.dataclass
class Run:
    chip: Chip
    reports: list[Report] = dataclasses.field(default_factory=list)
    """One for each call of a kernel, in the order in which they ran."""


@dataclasses.dataclass
class _Computation:
    """What the kernels of one JAX computation leave for its caller."""

    reports: list[Report] = dataclasses.field(default_factory=list)
    failure: BaseException | None = None


# JAX keys its caches on this, so a jitted function is lowered again for each chip.
_chip = jax.make_user_context(default_value=None)
# The `simulate` blocks that each thread is in, outermost first.
_open = threading.local()
# Kernels may run on threads of XLA's, which cannot tell who called them, so one
# computation runs at a time.
_turn = threading.RLock()
_computations: list[_Computation] = []


def _build(
    kernel: Callable[..., Any], arguments: Sequence[jax.ShapeDtypeStruct], name: str
) -> Callable[..., list[HostArray]]:
    executable = Executable.build(kernel, arguments, _chip.value, name)

    def run(*arrays: HostArray) -> list[HostArray]:
        computation = _computations[-1] if _computations else _Computation()
        try:
            results, report = executable.run(arrays)
        except BaseException as failure:
            computation.failure = computation.failure or failure
            raise
        computation.reports.append(report)
        return results

    return run


def _supervise(compute: Callable[[], Any]) -> Any:
    computation = _Computation()
    with _turn:
        _computations.append(computation)
        try:
            return compute()
        except Exception:
            # XLA has reduced a kernel's exception to text.
            if computation.failure is None:
                raise
        finally:
            _computations.pop()
            for run in _open.runs:
                run.reports += computation.reports
    raise computation.failure


_jax_internals.install(lambda: _chip.value is not None, _build, _supervise)


@contextlib.contextmanager
def simulate(chip: str | Chip = "v5e") -> Iterator[Run]:
    """Runs each Pallas TPU kernel that the block calls on a simulated `chip`.

    The JAX code around the kernels runs on the CPU.
    """
    run = Run(_chips.get_chip(chip))
    outer = getattr(_open, "runs", [])
    _open.runs = [*outer, run]
    try:
        with (
            _chip(run.chip),
            targeting(run.chip, "cpu"),
            jax.default_device(jax.devices("cpu")[0]),
        ):
            yield run
    finally:
        _open.runs = outer
