"""Times the configurations of a function, without computing its values."""

import concurrent.futures as futures
import contextlib
import functools
import hashlib
import itertools
import json
import os
import pickle
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import jax
import numpy as np

from tile_tpu import _cache, _chips, _tools
from tile_tpu._chips import Chip
from tile_tpu._errors import CompileError, SimulationError, TileError
from tile_tpu._executable import Executable
from tile_tpu._program import Program
from tile_tpu._report import Report
from tile_tpu._sweep import Config, Sweep, Trial

# Tile runs such a kernel, but a chip would refuse it.
_OVER_THE_LIMIT = re.compile(r"warning: (.*VMEM.*)")


def _list_configs(
    space: Mapping[str, Iterable[Any]] | Iterable[Config],
) -> list[Config]:
    if not isinstance(space, Mapping):
        return [dict(config) for config in space]
    for name, values in space.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise TypeError(f"space[{name!r}] must list values, not be {values!r}")
    return [
        dict(zip(space, values, strict=True))
        for values in itertools.product(*space.values())
    ]


def _time(executable: Executable, arguments: Sequence[Any]) -> bytes:
    """All that a worker does. It needs none of the user's code."""
    try:
        if excess := _OVER_THE_LIMIT.search(executable.messages):
            raise CompileError(excess[1])
        outcome: dict[str, Any] = {
            "report": executable.time(arguments, shows_progress=False).data
        }
    except (CompileError, SimulationError) as error:
        outcome = {"error": str(error), "compiled": isinstance(error, SimulationError)}
    return zlib.compress(json.dumps(outcome).encode())


def _read_outcome(config: Config, saved: bytes) -> Trial:
    outcome = json.loads(zlib.decompress(saved))
    if "report" in outcome:
        return Trial(config, report=Report(outcome["report"]))
    kind = SimulationError if outcome["compiled"] else CompileError
    return Trial(config, error=kind(outcome["error"]))


def _keep(key: str, done: "futures.Future[bytes]") -> None:
    if not done.cancelled() and not done.exception():
        _cache.store(key, done.result())


class _Sweeper:
    def __init__(
        self, executor: futures.Executor, configs: list[Config], shows_progress: bool
    ) -> None:
        self._executor = executor
        self._configs = configs
        self._shows_progress = shows_progress
        self._trials: dict[int, Trial] = {}
        self._running: dict[futures.Future[bytes], tuple[int, str]] = {}

    def run(self, trace: Callable[[Config], Program]) -> list[Trial]:
        try:
            for number, config in enumerate(self._configs):
                self._start(number, config, trace)
                self._collect([future for future in self._running if future.done()])
            self._collect(futures.as_completed(list(self._running)))
        finally:
            for future, (_, key) in self._running.items():
                if not future.cancel() and future.done():
                    _keep(key, future)
            if self._shows_progress:
                print(file=sys.stderr)
        return [trial for _, trial in sorted(self._trials.items())]

    def _start(
        self, number: int, config: Config, trace: Callable[[Config], Program]
    ) -> None:
        try:
            program = trace(config)
        except Exception as error:
            # Kernels refuse block sizes with errors of any kind.
            return self._finish(number, Trial(config, error=error))
        executable, arguments = program._executable, program._flatten_examples()
        values = [
            np.asarray(x) for x in arguments if not isinstance(x, jax.ShapeDtypeStruct)
        ]
        digest = hashlib.sha256(pickle.dumps(values)).hexdigest()
        tools = [_tools.identify(name) for name in ("llc-tile", "tile-sim")]
        key = f"trial {tools} {program.chip} {digest}\n{executable.source}"
        if saved := _cache.find(key):
            return self._finish(number, _read_outcome(config, saved))
        self._running[self._executor.submit(_time, executable, arguments)] = number, key

    def _collect(self, finished: Iterable["futures.Future[bytes]"]) -> None:
        for future in finished:
            number, key = self._running.pop(future)
            _keep(key, future)
            self._finish(number, _read_outcome(self._configs[number], future.result()))

    def _finish(self, number: int, trial: Trial) -> None:
        self._trials[number] = trial
        if self._shows_progress:
            print(
                f"\rtuning: {len(self._trials)} of {len(self._configs)}",
                end="",
                file=sys.stderr,
                flush=True,
            )


def _check(
    program: Program,
    config: Config,
    reference: Callable[..., Any],
    args: Sequence[Any],
    tolerance: float,
) -> None:
    def compare(got: Any, wanted: Any) -> None:
        wanted = np.asarray(wanted)
        if jax.numpy.issubdtype(wanted.dtype, np.inexact):
            wanted = wanted.astype(complex if wanted.dtype.kind == "c" else float)
            scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
            np.testing.assert_allclose(
                np.asarray(got, wanted.dtype),
                wanted,
                rtol=0,
                atol=tolerance * scale,
                strict=True,
            )
        else:
            np.testing.assert_array_equal(got, wanted)

    try:
        jax.tree.map(compare, program(*args), reference(*args))
    except AssertionError as error:
        raise TileError(
            f"the best configuration, {config}, differs from the reference:{error}"
        ) from None


def tune(
    make: Callable[..., Callable[..., Any]],
    space: Mapping[str, Iterable[Any]] | Iterable[Config],
    /,
    *args: Any,
    chip: str | Chip = "v5e",
    executor: futures.Executor | None = None,
    reference: Callable[..., Any] | None = None,
    tolerance: float = 0.02,
    progress: bool | None = None,
) -> Sweep:
    """Times `make(**config)(*args)` for each configuration of `space`.

    With `reference`, the best must agree with `reference(*args)`, to `tolerance` times
    the largest value of each result.
    """
    configs, target = _list_configs(space), _chips.get_chip(chip)
    if not configs:
        raise ValueError("the space has no configuration")
    if reference and any(
        isinstance(x, jax.ShapeDtypeStruct) for x in jax.tree.leaves(args)
    ):
        raise TypeError("a reference needs arrays, not only their shapes")

    def trace(config: Config) -> Program:
        return Program(make(**config), (args, {}), target)

    with contextlib.ExitStack() as stack:
        if not executor:
            # Threads will do, since the tools are processes of their own.
            executor = futures.ThreadPoolExecutor(len(os.sched_getaffinity(0)))
            stack.callback(functools.partial(executor.shutdown, wait=False))
        shows_progress = (
            sys.stderr.isatty() or "ipykernel" in sys.modules
            if progress is None
            else progress
        )
        sweep = Sweep(
            _Sweeper(executor, configs, shows_progress).run(trace), target.name
        )
    if reference:
        _check(trace(sweep.best.config), sweep.best.config, reference, args, tolerance)
    return sweep
