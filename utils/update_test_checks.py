#!/usr/bin/env python3
"""Rewrites the CHECK lines of .ll tests from what llc-tile prints now.

It follows each RUN line of the form `llc-tile ... | FileCheck ...`. A function's
checks go under the first prefix whose RUN lines all agree on its output.
"""

import argparse
import dataclasses
import os
import pathlib
import re
import shlex
import subprocess

NOTE = "; NOTE: The checks were written by utils/update_test_checks.py."
RUN_LINE = re.compile(r"^; RUN: (llc-tile [^|]*)\| FileCheck(.*)", re.MULTILINE)
DEFINITION = re.compile(r"define .*@([\w.]+)\(")
# A function in assembly, or in the IR that -stop-after prints.
FUNCTIONS = [
    re.compile(r"^(\.(?:entry|function) ([\w.]+)\(?).*\n((?:.+\n)+)", re.MULTILINE),
    re.compile(r"^ *define .*?(@([\w.]+)\().*\n((?:.*\n)*?) *}$", re.MULTILINE),
]
# Positions and numbering that change whenever a test file is edited.
NOISE = re.compile(r" {2,}[#@].*| #\d+.*|, !dbg !\d+.*| +; preds.*")


@dataclasses.dataclass
class Run:
    prefixes: list[str]
    # For each function, its label and then its lines.
    functions: dict[str, list[str]]


def execute(command: str, checker: str, test: pathlib.Path) -> Run:
    command = command.replace("%s", shlex.quote(str(test)))
    output = subprocess.check_output(command, shell=True, text=True)
    functions = {}
    for pattern in FUNCTIONS:
        for label, name, body in pattern.findall(output):
            lines = [NOISE.sub("", line).rstrip() for line in body.splitlines()]
            functions[name] = [label, *lines]
    prefixes = re.search(r"-check-prefix(?:es)?[= ](\S+)", checker)
    return Run(prefixes[1].split(",") if prefixes else ["CHECK"], functions)


def write_checks(prefix: str, lines: list[str]) -> list[str]:
    checks = [f"; {prefix}-LABEL: {lines[0]}"]
    for line in lines[1:]:
        line = line.replace("[[", "{{\\[\\[}}")
        checks.append(f"; {prefix}-NEXT: {line}" if line else f"; {prefix}-EMPTY:")
    return checks


def checks_for(name: str, runs: list[Run]) -> list[str]:
    checks: list[str] = []
    used: set[str] = set()
    for run in runs:
        if name not in run.functions or used.intersection(run.prefixes):
            continue
        for prefix in run.prefixes:
            sharing = [other for other in runs if prefix in other.prefixes]
            if all(
                other.functions.get(name) == run.functions[name]
                and not used.intersection(other.prefixes)
                for other in sharing
            ):
                used.add(prefix)
                checks += write_checks(prefix, run.functions[name])
                break
        else:
            raise SystemExit(f"@{name} needs another prefix beside {run.prefixes}")
    return checks


def update(test: pathlib.Path) -> None:
    text = test.read_text()
    commands = RUN_LINE.findall(re.sub(r"\\\n; RUN: +", "", text))
    runs = [execute(command, checker, test) for command, checker in commands]
    prefixes = "|".join(prefix for run in runs for prefix in run.prefixes)
    old_check = re.compile(rf"; ({prefixes})(-LABEL|-NEXT|-EMPTY):")

    lines = [NOTE]
    for line in text.splitlines():
        if line == NOTE or old_check.match(line):
            continue
        lines.append(line)
        if definition := DEFINITION.match(line):
            lines += checks_for(definition[1], runs)
    test.write_text("\n".join(lines) + "\n")


def main() -> None:
    root = pathlib.Path(__file__).parent.parent
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", nargs="+", type=pathlib.Path)
    parser.add_argument("--bin", default=root / "build/bin", help="llc-tile's folder")
    options = parser.parse_args()
    os.environ["PATH"] = f"{options.bin}{os.pathsep}{os.environ['PATH']}"
    for test in options.tests:
        update(test)


if __name__ == "__main__":
    main()
