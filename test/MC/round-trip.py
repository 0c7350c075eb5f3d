# RUN: env PYTHONPATH=%root/utils %python %s %llvm_root %t
"""Every instruction round-trips through text and binary on each generation that
has it, and the others refuse it by the name of a feature."""

import itertools
import pathlib
import re
import subprocess
import sys

from generate_docs import Records, as_number

llvm, scratch = map(pathlib.Path, sys.argv[1:])

# The forms of each kind of operand, as the printer writes them.
FORMS = {
    "SR": [", s0", ", s31", ", s17"],
    "PR": [", p13", ", p0"],
    "VR": [", v31", ", v0", ", v6"],
    "MR": [", m7", ", m0"],
    "Src": [", s3", ", -1", ", 4096", ", 0"],
    "FSrc": [", s4", ", -0.0", ", 1.5e-07", ", 0x7fc00000", ", 3.0"],
    "VSrc": [", v1", ", s5", ", 0x80000000", ", -77"],
    "VFSrc": [", v2", ", s6", ", 0.1", ", 0xff800000", ", 1e+30"],
    "Base": [", [s7", ", [1024"],
    "Offset": ["]", " + 3]", " - 70000]"],
    "RowOffset": ["]", " + 512]", " - 1048576]"],
    "Stride": ["", ", stride=s8", ", stride=-3", ", stride=0"],
    "Sublanes": [", sublanes=0x0f", "", ", sublanes=s9"],
    "Unit": [", u0"],
    "Field": [", 1"],
    "Text": [r', "a \"b\"\n\\ \303\251 // ; }"', ', ""'],
    "Label": [", main"],
}
GUARDS = ["", "(p1) ", "(!p12) ", "", ""]


def spell(instruction):
    operands = (
        instruction["OutOperandList"]["args"] + instruction["InOperandList"]["args"]
    )
    kinds = [kind["def"] for kind, _ in operands[:-1]]
    for variant, guard in enumerate(GUARDS):
        text = "".join(
            FORMS[kind][(variant + position) % len(FORMS[kind])]
            for position, kind in enumerate(kinds)
        )
        yield f"  {{ {guard}{instruction['Mnemonic']}{text.removeprefix(',')} }}\n"


def tile_mc(source, *flags):
    scratch.write_bytes(source)
    command = ["tile-mc", scratch, *flags]
    return subprocess.run(command, capture_output=True, check=False)


def check_round_trip(text):
    printed = tile_mc(text)
    assert printed.stdout.replace(b"\n\n.", b"\n.") == text, printed.stderr.decode()
    binary = tile_mc(text, "-filetype=obj").stdout
    assert tile_mc(binary, "-disassemble").stdout == text


def check_refusals(header, obstacles):
    """The assembler reports only the first 20 errors of a run."""
    lines = iter(obstacles)
    while batch := list(itertools.islice(lines, 20)):
        refused = tile_mc((header + "".join(batch)).encode())
        errors = re.findall(r"error: (.*)", refused.stderr.decode())
        assert refused.returncode == 1 and not refused.stdout
        for line, error in zip(batch, errors, strict=True):
            assert any(name in error for name in obstacles[line]), (line, error)


def names(features):
    return {records.follow(feature)["Name"] for feature in features}


def check_machine(generation, added=()):
    """Returns the mnemonics that the machine has."""
    present = names(generation["Features"]) | set(added)
    features = ', "' + ",".join("+" + name for name in added) + '"' if added else ""
    header = f'.format 1\n.cpu "{generation["Name"]}"{features}\n\n.entry main()\n'
    is_narrow = as_number(generation["MatrixEdge"]) == 128
    legal, obstacles = {}, {}
    for instruction in instructions:
        reasons = names(instruction["Requires"]) - present
        reasons |= names(instruction["Excludes"]) & present
        if instruction["Mnemonic"] == "mxu.prepare" and is_narrow:
            reasons = {"wider"}
        if reasons:
            obstacles[next(spell(instruction))] = reasons
        else:
            legal[instruction["Mnemonic"]] = "".join(spell(instruction))
    check_round_trip((header + "".join(legal.values())).encode())
    check_refusals(header, obstacles)
    return set(legal)


records = Records(llvm)
instructions = records.of_class("TileInst", "Encoding")
covered = set().union(*map(check_machine, records.generations))
for feature in ("mxu-accumulators", "mxu-e4m3fn"):
    covered |= check_machine(records.by_name["TpuV6e"], [feature])
assert covered == {instruction["Mnemonic"] for instruction in instructions}
