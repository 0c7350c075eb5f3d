#!/usr/bin/env python3
"""Writes the reference pages of docs/ from the target's TableGen records."""

import argparse
import json
import pathlib
import re
import subprocess
from collections.abc import Iterable, Sequence
from typing import Any

Record = dict[str, Any]

ROOT = pathlib.Path(__file__).resolve().parent.parent
TARGET = ROOT / "lib/Target/Tile"
HEADER = "<!-- Written by utils/generate_docs.py from lib/Target/Tile/*.td. -->\n\n"

TYPES = {
    "-": "void",
    "v": "V",
    "f": "F",
    "m": "M",
    "i": "i32",
    "b": "i1",
    "r": "float",
    "k": "constant",
    "u": "unit",
    "t": "text",
    "p": "vmem",
    "h": "hbm",
    "s": "smem",
    "q": "semaphore",
}
FIGURES = {
    "Megahertz": "Clock, MHz",
    "HbmGiB": "HBM, GiB",
    "HbmGigabytesPerSecond": "HBM peak for a lone core, GB/s",
    "HbmSustainedPercent": "Sustained share of that, %",
    "CopiesShareHbm": "Copies share HBM (1) or take turns (0)",
    "LaunchNanoseconds": "Launch of a program, ns",
    "VmemMiB": "VMEM, MiB",
    "VmemBanks": "VMEM banks",
    "KernelVmemMiB": "VMEM for a kernel that sets no limit, MiB",
    "SmemKiB": "SMEM, KiB",
    "SemaphoreKiB": "Semaphore memory, KiB",
    "VectorRegisters": "Vector registers",
    "MaskRegisters": "Mask registers",
    "PredicateRegisters": "Predicate registers",
    "Immediates": "Immediates in a bundle",
    "ImmediateBits": "Bits in an immediate",
    "DelaySlots": "Delay slots",
    "MatrixUnits": "Matrix units",
    "MatrixEdge": "Matrix unit's edge",
    "FarMatrixLatency": "Extra latency of matrix units 2 and 3",
    "MatrixQueueDepth": "Matrix result queue, registers",
    "CrossLaneUnits": "Cross-lane units",
    "CrossLaneQueueDepth": "Cross-lane result queue, registers",
    "EupQueueDepth": "Transcendental result queue, registers",
    "DmaGranule": "DMA address granule, bytes",
    "DmaLengthGranule": "DMA length granule, bytes",
    "DmaStrideLevels": "DMA stride levels",
    "DmaReadStartUp": "DMA start-up, cycles",
    "DmaWriteStartUp": "DMA start-up to write HBM, cycles",
}
LINK_FIGURES = {
    "DevicesPerChip": "Devices in a chip",
    "Axes": "Axes",
    "LongestAxis": "Most chips along one",
    "MostChips": "Most chips in all",
    "WrapLength": "An axis is a ring at multiples of",
    "WrapsInCubes": "But only if all are (1)",
    "LinkMegabytesPerSecond": "A link in each direction, MB/s",
    "HopNanoseconds": "A hop, ns",
    "CopyNanoseconds": "Start-up of a copy, ns",
    "SignalNanoseconds": "Start-up of a signal, ns",
    "OnChipMegabytesPerSecond": "The link within a chip, MB/s",
    "OnChipCopyNanoseconds": "Latency of a copy there, ns",
    "OnChipSignalNanoseconds": "Latency of a signal there, ns",
}


class Records:
    def __init__(self, llvm: pathlib.Path) -> None:
        command = [llvm / "bin/llvm-tblgen", "--dump-json", TARGET / "Tile.td"]
        includes = ["-I", llvm / "include", "-I", TARGET]
        self.by_name: dict[str, Record] = json.loads(
            subprocess.check_output([str(word) for word in (*command, *includes)])
        )
        self.generations = self.of_class("Generation", "Order")

    def of_class(self, name: str, order: str = "!name") -> list[Record]:
        records = [self.by_name[found] for found in self.by_name["!instanceof"][name]]
        return sorted(records, key=lambda record: as_number(record[order]))

    def follow(self, reference: Record) -> Record:
        return self.by_name[reference["def"]]

    def of_model(self, name: str, generation: Record) -> list[Record]:
        model = generation["SchedModel"]["def"]
        return [r for r in self.of_class(name) if r["SchedModel"]["def"] == model]

    def requirements(self, record: Record) -> str:
        needs = [f"`{self.follow(f)['Name']}`" for f in record["Requires"]]
        bars = [f"not `{self.follow(f)['Name']}`" for f in record["Excludes"]]
        return ", ".join(needs + bars)


def as_number(value: Any) -> Any:
    """TableGen's bits are lists, lowest first."""
    if isinstance(value, list):
        return sum(bit << position for position, bit in enumerate(value))
    return value


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def prose(text: str) -> str:
    return re.sub(r"([<*\[])", r"\\\1", text)


def instructions_page(records: Records) -> str:
    page = """# Instruction reference

[The instruction set](instruction-set.md) explains bundles, guards, registers and queues.
[The generations](generations.md) have the timing of each class.

## Operands

`SR`, `PR`, `VR` and `MR` are scalar, predicate, vector and mask registers.

"""
    kinds = records.of_class("OperandKind")
    page += table(
        ["Kind", "Holds"], ([f"`{k['!name']}`", k["Description"]] for k in kinds)
    )

    families: dict[str, list[Sequence[object]]] = {}
    for inst in records.of_class("TileInst", "Encoding"):
        operands = inst["OutOperandList"]["args"] + inst["InOperandList"]["args"][:-1]
        syntax = ", ".join(f"{name}:{kind['def']}" for kind, name in operands)
        families.setdefault(inst["Family"], []).append(
            [
                f"`{inst['Mnemonic']} {syntax}".rstrip() + "`",
                prose(inst["Description"]),
                records.requirements(inst),
                inst["SchedRW"][0]["def"].removeprefix("Write"),
                as_number(inst["Encoding"]),
            ]
        )
    for family, rows in families.items():
        header = ["Instruction", "Meaning", "Needs", "Timing", "Encoding"]
        page += f"\n## {family}\n\n{table(header, rows)}"
    return page


def operations_page(records: Records) -> str:
    page = """# The `llvm.tile.*` operations

Declare an operation as a function with its name and type, and call it:

```llvm
declare <1024 x i32> @llvm.tile.xlu.rotate(<1024 x i32>, i32)
```

`llc-tile` adds the attributes. An operation does what [its instruction](instructions.md) does,
with the arguments in the order of the operands and one pointer for a base and an offset.
Where a feature is missing it is emulated, except for the matrix unit and `xlu.push.*`.

`xlu.push.*`, `xlu.transpose*` and `xlu.pop` work a unit's queue directly. The other `xlu.*`
operations return their result and leave the unit to the compiler; the cross-lane queues must be
empty when one runs. All queues must be empty at calls and returns.

| Type | Stands for |
| --- | --- |
| V, F, M | `<1024 x i32>`, `<1024 x float>`, `<1024 x i1>`. Packed data is always V. |
| constant, unit | A constant `i32` |
| vmem, hbm, smem, semaphore | A pointer in address space 0, 1, 2 or 3 |
| text | A pointer to a constant string, which takes no memory if it is in the section `llvm.metadata` |

"""
    rows = []
    for op in records.of_class("OperationBase", "Name"):
        result, arguments = op["Signature"].split(":")
        inst = records.follow(op["Selects"])
        mnemonic = records.follow(inst["Real"])["Mnemonic"] if "Real" in inst else ""
        rows.append(
            [
                f"`{op['Name']}`",
                f"{TYPES[result]} ({', '.join(TYPES[letter] for letter in arguments)})",
                mnemonic and f"`{mnemonic}`",
                records.requirements(op),
                prose(op["Description"]),
            ]
        )
    return page + table(["`llvm.tile.`", "Type", "Instruction", "Needs", "Notes"], rows)


def timings(records: Records, generation: Record) -> dict[str, str]:
    cells = {}
    for price in records.of_model("WriteRes", generation):
        cell = str(price["Latency"])
        uses = zip(price["ProcResources"], price["ReleaseAtCycles"], strict=True)
        for resource, cycles in uses:
            if records.follow(resource)["BufferSize"] == 0:
                cell += f" / {cycles}"
        cells[price["WriteType"]["def"].removeprefix("Write")] = cell
    return dict(sorted(cells.items()))


def generations_page(records: Records) -> str:
    generations = records.generations

    def compare(title: str, columns: list[dict[str, object]]) -> str:
        rows = ([key, *(column[key] for column in columns)] for key in columns[0])
        return table([title, *(f"`{g['Name']}`" for g in generations)], rows)

    figures: list[dict[str, object]] = [
        {"Other names for `-mcpu`": g["Aliases"].replace(",", ", ")}
        | {title: as_number(g[field]) for field, title in FIGURES.items()}
        for g in generations
    ]
    features: list[dict[str, object]] = [
        {
            f"`{f['Name']}`: {f['Desc']}": "yes"
            if f["!name"] in [present["def"] for present in g["Features"]]
            else ""
            for f in records.of_class("TileFeature", "Name")
        }
        for g in generations
    ]
    slots: list[dict[str, object]] = [
        {slot["Description"]: slot["NumUnits"] for slot in records.of_model("Slot", g)}
        for g in generations
    ]
    links: list[dict[str, object]] = [
        {
            title: records.follow(g["Links"])[field]
            for field, title in LINK_FIGURES.items()
        }
        for g in generations
    ]
    return f"""# Generations and features

Figures are for one TensorCore. [The machine model](machine-model.md) gives their sources, and
says which are assumed.

{compare("Figure", figures)}
## Features

`-mattr=+NAME,-NAME` changes them. What a machine lacks is emulated, with a remark
(`-pass-remarks=.`); `-native-only` makes that an error.

{compare("Feature", features)}
## Slots

A bundle may hold at most this many operations of each kind.

{compare("Kind", slots)}
## Links

[Slices](slices.md) explains their use.

{compare("Figure", links)}
## Timing

Latency in cycles, then the issue interval of each unit where there is one.

{compare("Class", [dict(timings(records, g)) for g in generations])}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llvm", type=pathlib.Path, default="/usr/lib/llvm-22")
    parser.add_argument("--output", type=pathlib.Path, default=ROOT / "docs")
    options = parser.parse_args()
    records = Records(options.llvm)
    options.output.mkdir(parents=True, exist_ok=True)
    for name, write in [
        ("generations.md", generations_page),
        ("instructions.md", instructions_page),
        ("operations.md", operations_page),
    ]:
        (options.output / name).write_text(HEADER + write(records))


if __name__ == "__main__":
    main()
