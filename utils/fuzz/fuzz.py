#!/usr/bin/env python3
"""Checks llc-tile and tile-sim on random programs. See docs/testing.md."""

import argparse
import collections
import concurrent.futures
import dataclasses
import importlib
import itertools
import multiprocessing
import os
import pathlib
import shlex
import sys
import tempfile

from checks import Checker, Failure, Target, choose_targets
from generator import Case, Choices, Discard
from reduction import reduce

ROOT = pathlib.Path(__file__).resolve().parents[2]
# The module of each generator.
GENERATORS = {
    "ir": "ir_programs",
    "ir-native": "ir_native",
    "ir-optimized": "ir_optimized",
    "grids": "pallas_grids",
    "references": "pallas_references",
    "stablehlo": "hlo_programs",
    "kernel": "kernel_programs",
    "stress": "stress",
}

# How many programs passed, failed, or were discarded for each reason.
Tally = collections.Counter[str]


@dataclasses.dataclass
class Campaign:
    name: str
    checker: Checker
    failures: pathlib.Path
    reduction_attempts: int

    @property
    def batch(self) -> int:
        return int(importlib.import_module(GENERATORS[self.name]).BATCH)

    def targets(self, case: Case, seed: int) -> list[Target]:
        number = seed // self.batch
        targets = choose_targets(number)
        return targets if case.expected is not None else [targets[number % 3]]

    def attempt(
        self, programs: list[Choices], keep: pathlib.Path | None = None
    ) -> Failure | Discard | None:
        try:
            case = importlib.import_module(GENERATORS[self.name]).generate(*programs)
            targets = self.targets(case, programs[0].seed)
            with tempfile.TemporaryDirectory() as scratch:
                self.checker.check(case, targets, keep or pathlib.Path(scratch))
        except (Failure, Discard) as problem:
            return problem
        return None

    def run(self, seeds: list[int]) -> Tally:
        """Checks the seeds of one batch together, and bisects if that goes wrong."""
        programs = [Choices(seed) for seed in seeds]
        problem = self.attempt(programs)
        if problem is None:
            return Tally(passed=len(seeds))
        if len(seeds) > 1:
            half = len(seeds) // 2
            tally = self.run(seeds[:half]) + self.run(seeds[half:])
            if isinstance(problem, Discard) or tally["passed"] < len(seeds):
                return tally
        if isinstance(problem, Discard):
            return Tally({f"discarded ({problem})": 1})
        self.report(programs, problem)
        return Tally(failed=len(seeds))

    def report(self, programs: list[Choices], failure: Failure) -> None:
        def still_fails(choices: Choices) -> bool:
            problem = self.attempt([choices])
            return isinstance(problem, Failure) and problem.kind == failure.kind

        first, last = programs[0].seed, programs[-1].seed
        if first == last:
            programs = [reduce(programs[0], still_fails, self.reduction_attempts)]
        folder = self.failures / f"{self.name}-{first}"
        self.attempt([Choices(p.seed, p.made) for p in programs], folder)
        seeds = f"--seed {first}" + f" --count {last - first + 1}" * (last > first)
        print(f"FAIL {self.name} {seeds}: {failure}\n  kept in {folder}", flush=True)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("generators", nargs="+", choices=["all", *GENERATORS])
    add("--seed", type=int, default=0, help="the first seed")
    add("--count", type=int, default=1, help="programs for each generator")
    add("--jobs", type=int, default=1)
    add("--bin", type=os.path.abspath, default=ROOT / "build/bin", help="the tools")
    add("--llc-flags", type=shlex.split, default=[])
    add("--timeout", type=float, default=300, help="seconds for one run of a tool")
    add("--failures", default=ROOT / "build/fuzz", help="where failures are kept")
    add("--reduce", action="store_true", help="shrink each failure")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    os.environ.update(JAX_PLATFORMS="cpu", TPU_SKIP_MDS_QUERY="1")
    checker = Checker(pathlib.Path(options.bin), options.llc_flags, options.timeout)
    seeds = range(options.seed, options.seed + options.count)
    failed = False
    for name in GENERATORS if "all" in options.generators else options.generators:
        attempts = 500 if options.reduce else 0
        campaign = Campaign(name, checker, pathlib.Path(options.failures), attempts)
        size = campaign.batch
        groups = itertools.groupby(seeds, size.__rfloordiv__)
        batches = [list(group) for _, group in groups]
        if options.jobs == 1:
            tally = sum(map(campaign.run, batches), Tally())
        else:
            # JAX's threads do not survive a fork.
            context = multiprocessing.get_context("spawn")
            with concurrent.futures.ProcessPoolExecutor(options.jobs, context) as pool:
                tally = sum(pool.map(campaign.run, batches), Tally())
        counts = {"passed": 0, "failed": 0, **tally}
        print(f"{name}:", ", ".join(f"{n} {what}" for what, n in counts.items()))
        failed |= tally["failed"] > 0 or tally["passed"] == 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
