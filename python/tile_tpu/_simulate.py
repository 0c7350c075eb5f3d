"""Runs the Pallas kernels inside ordinary JAX code on the simulator."""

import contextlib
import dataclasses
import threading
from collections.abc import Callable, Iterator
from typing import Any

import jax
import numpy as np

from tile_tpu import _chips
from tile_tpu._chips import Chip
from tile_tpu._executable import Executable, HostArray, warn_of_findings
from tile_tpu._jax_internals import identity, kernels
from tile_tpu._jax_internals.kernels import KernelCall
from tile_tpu._report import Report
from tile_tpu._semaphores import Semaphores


@dataclasses.dataclass
class Run:
    chip: Chip
    reports: list[Report] = dataclasses.field(default_factory=list)
    """One for each call of a kernel, in the order in which they ran."""


@dataclasses.dataclass
class _Blocks:
    """The `simulate` blocks that a thread is in, outermost first."""

    runs: list[Run] = dataclasses.field(default_factory=list)
    semaphores: Semaphores = dataclasses.field(default_factory=Semaphores)
    has_failed: bool = False


@dataclasses.dataclass
class _Computation:
    """What the kernels of one JAX computation leave for its caller."""

    semaphores: Semaphores = dataclasses.field(default_factory=Semaphores)
    reports: list[Report] = dataclasses.field(default_factory=list)
    failure: BaseException | None = None


# JAX keys its caches on this, so a jitted function is lowered again for each chip.
_chip = jax.make_user_context(default_value=None)
# By thread. One that is in no block of its own is in those of the main thread.
_open: dict[threading.Thread, _Blocks] = {}
# Kernels may run on threads of XLA's, which cannot tell who called them, so one
# computation runs at a time.
_turn = threading.RLock()
_computations: list[_Computation] = []


def _build(call: KernelCall) -> Callable[..., list[HostArray]]:
    used = [
        position
        for position in range(len(call.results))
        if position not in call.unused_results or position in call.semaphore_results
    ]

    def keep_used(*operands: jax.Array) -> list[jax.Array]:
        results = call.function(*operands)
        return [results[position] for position in used]

    donated = [call.aliases[position] for position in used if position in call.aliases]
    executable = Executable.of_function(
        keep_used, call.operands, _chip.value, call.name, donated
    )

    def run(*arrays: HostArray) -> list[HostArray]:
        computation = _computations[-1] if _computations else _Computation()
        semaphores = computation.semaphores
        operands = [np.asarray(array) for array in arrays]
        arguments = [
            semaphores.get_counts(array) if n in call.semaphore_operands else array
            for n, array in enumerate(operands)
        ]
        try:
            computed, report = executable.run(arguments)
        except BaseException as failure:
            computation.failure = computation.failure or failure
            raise
        computation.reports.append(report)
        semaphores.apply(call, operands, report.data.get("semaphore_changes", []))

        results = [np.zeros(result.shape, result.dtype) for result in call.results]
        for position, array in zip(used, computed, strict=True):
            if position not in call.semaphore_results:
                results[position] = array
            elif position in call.aliases:
                results[position] = operands[call.aliases[position]]
            else:
                results[position] = semaphores.create(call, array)
        return results

    return run


def _supervise(compute: Callable[[], Any]) -> Any:
    own = _open.get(threading.current_thread())
    blocks = own or _open.get(threading.main_thread()) or _Blocks()
    computation = _Computation(blocks.semaphores)
    with _turn:
        _computations.append(computation)
        try:
            results = compute()
        except Exception:
            # XLA has reduced a kernel's exception to text.
            if computation.failure is None:
                raise
        finally:
            _computations.pop()
            for run in blocks.runs:
                run.reports += computation.reports
    if computation.failure is not None:
        blocks.has_failed = True
        raise computation.failure
    for report in computation.reports:
        warn_of_findings(report)
    return results


kernels.install(lambda: _chip.value is not None, _build, _supervise)
identity.install(lambda: _chip.value)


@contextlib.contextmanager
def _in_all_threads(chip: Chip) -> Iterator[None]:
    before = _chip.get_global()
    _chip.set_global(chip)
    try:
        yield
    finally:
        _chip.set_global(before)


@contextlib.contextmanager
def simulate(chip: str | Chip = "v5e") -> Iterator[Run]:
    """Runs each Pallas TPU kernel that the block calls on a simulated `chip`.

    The JAX code around the kernels runs on the CPU, which passes for that chip.
    """
    run = Run(_chips.get_chip(chip))
    thread = threading.current_thread()
    blocks = _open.setdefault(thread, _Blocks())
    blocks.runs.append(run)
    try:
        with contextlib.ExitStack() as stack:
            stack.enter_context(_chip(run.chip))
            stack.enter_context(jax.default_device("cpu"))
            if thread is threading.main_thread():
                stack.enter_context(_in_all_threads(run.chip))
            yield run
    finally:
        blocks.runs.pop()
        if not blocks.runs:
            del _open[thread]
    # A fault leaves the waits after it undone.
    if not blocks.runs and not blocks.has_failed:
        blocks.semaphores.check_idle()
