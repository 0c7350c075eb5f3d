"""Compiles and runs a case in several ways, and compares the results."""

import dataclasses
import itertools
import pathlib
import re
import shlex
import subprocess
from collections.abc import Sequence

import numpy as np
from generator import Array, Case

GENERATIONS = ["tpu-v5e", "tpu-v2", "tpu-7x", "tpu-v4", "tpu-v6e", "tpu-v3", "tpu-v5p"]
MEGACORE = ["tpu-v4", "tpu-v5p"]


class Failure(Exception):
    def __init__(self, kind: str, details: str) -> None:
        super().__init__(f"{kind}: {details}")
        # Reduction keeps to failures of one kind.
        self.kind = kind


@dataclasses.dataclass(frozen=True)
class Target:
    mcpu: str
    level: int

    def __str__(self) -> str:
        return f"{self.mcpu}-O{self.level}"


def choose_targets(number: int) -> list[Target]:
    """One generation at -O2 and -O0, and another at -O1 to -O3."""
    count = len(GENERATIONS)
    first = number % count
    second = (first + 1 + number // count % (count - 1)) % count
    return [
        Target(GENERATIONS[first], 2),
        Target(GENERATIONS[first], 0),
        Target(GENERATIONS[second], [2, 3, 2, 1, 2][number % 5]),
    ]


def find_wrong(actual: Array, expected: Array, tolerance: float) -> Array:
    if "float" not in expected.dtype.name:
        return np.asarray(actual != expected)
    with np.errstate(all="ignore"):
        actual, expected = actual.astype(np.float64), expected.astype(np.float64)
        right = (actual == expected) & (np.signbit(actual) == np.signbit(expected))
        right |= np.isnan(actual) & np.isnan(expected)
        if tolerance:
            sizes = np.abs(expected[np.isfinite(expected) & (expected != 0)])
            typical = np.median(sizes) if sizes.size else 0
            slack = tolerance * (np.abs(expected) + typical)
            right |= np.isfinite(expected) & (np.abs(actual - expected) <= slack)
    return np.asarray(~right)


def compare(
    kind: str, results: Sequence[Array], answers: Sequence[Array], tolerance: float
) -> None:
    for number, (got, want) in enumerate(zip(results, answers, strict=True)):
        if (got.dtype, got.shape) != (want.dtype, want.shape):
            shapes = f"{got.dtype}{got.shape}, not {want.dtype}{want.shape}"
            raise Failure(kind, f"result {number} is {shapes}")
        wrong = find_wrong(got, want, tolerance)
        if wrong.any():
            at = tuple(int(i) for i in np.argwhere(wrong)[0])
            raise Failure(
                kind,
                f"{wrong.sum()} of {wrong.size} elements of result {number} differ; "
                f"at {list(at)} is {got[at]}, not {want[at]}",
            )


@dataclasses.dataclass
class Checker:
    tools: pathlib.Path
    flags: Sequence[str]
    timeout: float

    def check(self, case: Case, targets: list[Target], folder: pathlib.Path) -> None:
        """Raises a Failure, or returns. `folder` gets all files and commands."""
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "commands").write_text("")
        for mcpu in {target.mcpu for target in targets}:
            (folder / f"{mcpu}{case.suffix}").write_text(case.source(mcpu))
        for name, arrays in [("in", case.inputs), ("expected", case.expected or ())]:
            for number, array in enumerate(arrays):
                # np.load cannot read what np.save writes for some 8-bit floats.
                is_exotic = array.dtype.name.startswith("float8")
                saved = array.view("V1") if is_exotic else array
                np.save(folder / f"{name}{number}.npy", saved)

        results = {}
        for target in targets:
            self._compile(case, target, folder)
            if case.expected is not None:
                results[target] = self._simulate(case, target, folder)
                kind = f"wrong on {target}"
                compare(kind, results[target], case.expected, case.tolerance)
        for a, b in itertools.combinations(results, 2):
            compare(f"{a} against {b}", results[a], results[b], 2 * case.tolerance)

    def _compile(self, case: Case, target: Target, folder: pathlib.Path) -> None:
        options = [f"-mcpu={target.mcpu}", f"-O{target.level}", "-verify-machineinstrs"]
        if case.suffix != ".ll" and target.mcpu in MEGACORE and target.level != 2:
            options.append("-cores=2")
        files = [f"{target.mcpu}{case.suffix}", "-o", f"{target}.s"]
        self._run("llc-tile", [*options, *self.flags, *files], target, folder)

    def _simulate(
        self, case: Case, target: Target, folder: pathlib.Path
    ) -> list[Array]:
        arguments = [f"{target}.s"]
        for number in range(len(case.inputs)):
            arguments += ["-i", f"in{number}.npy"]
        timing = [*arguments, "--timing-only", "--stats-json=timed.json"]
        answers = {f"out{n}.npy": like for n, like in enumerate(case.expected or ())}
        for name in answers:
            arguments += ["-o", name]
        self._run("tile-sim", [*arguments, "--stats-json=full.json"], target, folder)
        self._run("tile-sim", timing, target, folder)
        if (folder / "full.json").read_text() != (folder / "timed.json").read_text():
            raise Failure(f"mistimed on {target}", "--timing-only counts differently")
        results = []
        for name, like in answers.items():
            result = np.load(folder / name)
            # NumPy saves the types that it lacks, such as bfloat16, as plain bytes.
            results.append(
                result.view(like.dtype) if result.dtype.kind == "V" else result
            )
        return results

    def _run(
        self, tool: str, arguments: list[str], target: Target, folder: pathlib.Path
    ) -> None:
        command = [str(self.tools / tool), *arguments]
        with (folder / "commands").open("a") as log:
            print(shlex.join(command), file=log)
        try:
            done = subprocess.run(
                command, cwd=folder, capture_output=True, timeout=self.timeout
            )
        except subprocess.TimeoutExpired:
            raise Failure(f"{tool} hung on {target}", f"{self.timeout} s") from None
        if done.returncode != 0:
            messages = done.stderr.decode(errors="replace")
            cause = re.search(r".*(error|\*\*\*).*", messages, re.IGNORECASE)
            passes = re.findall("Running pass .*", messages)
            raise Failure(
                f"{tool} exited with {done.returncode} on {target}",
                (cause[0] if cause else passes[-1] if passes else messages)[:300],
            )
