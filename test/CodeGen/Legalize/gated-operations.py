# RUN: env PYTHONPATH=%root/utils:%root/test/Inputs %python %s %llvm_root
"""Each gated llvm.tile.* operation is its instruction on the generations that have
the feature. On the others, no instruction that they lack appears."""

import pathlib
import re
import sys

import harness
from generate_docs import Records

TYPES = {
    "v": "<1024 x i32>",
    "f": "<1024 x float>",
    "p": "ptr",
    "i": "i32",
    "-": "void",
}


def features(record, field="Requires"):
    return {records.follow(feature)["Name"] for feature in record[field]}


def define(operation):
    result, letters = TYPES[operation["Signature"][0]], operation["Signature"][2:]
    types = [TYPES.get(letter, "i32") for letter in letters]
    parameters = [f"{type_} %a{n}" for n, type_ in enumerate(types)]
    arguments = [
        "i32 1" if x == "k" else p for x, p in zip(letters, parameters, strict=True)
    ]
    name, value = operation["Name"], "" if result == "void" else "%r"
    return f"""
        declare {result} @llvm.tile.{name}({", ".join(types)})
        define {result} @use.{name}({", ".join(parameters)}) {{
          {value and "%r ="} call {result} @llvm.tile.{name}({", ".join(arguments)})
          ret {result} {value}
        }}"""


records = Records(pathlib.Path(sys.argv[1]))
instructions = {i["Mnemonic"]: i for i in records.of_class("TileInst", "Encoding")}
operations = [
    operation
    for operation in records.of_class("Operation", "Name")
    if operation["Requires"] and operation["Effects"]["def"] != "ChangesUnit"
]
assert len(operations) > 50
for generation in records.generations:
    present = features(generation, "Features")
    text = harness.compile_text(
        "".join(map(define, operations)), ".ll", generation["Name"]
    ).assembly
    bodies = dict(re.findall(r"\.entry \Wuse\.([\w.]+).*\n((?:.+\n)+)", text))
    for operation in operations:
        words = set(re.findall(r"[a-z][\w.]*", bodies[operation["Name"]]))
        needed = set().union(
            *(features(instructions[w]) for w in words & set(instructions))
        )
        context = generation["Name"], operation["Name"], needed
        assert needed <= present, context
        assert features(operation) <= needed or not features(operation) <= present, (
            context
        )
