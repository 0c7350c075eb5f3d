# RUN: env PYTHONPATH=%root/utils %python %s %llvm_root
"""A CHECK line in this folder names each instruction, and each feature has a file."""

import pathlib
import re
import sys

from generate_docs import Records

HERE = pathlib.Path(__file__).parent
CHECK = re.compile(r"^ *(?:;|//) (?!RUN|NOTE)[A-Z0-9-]+(?<!-NOT): (.*)", re.MULTILINE)

records = Records(pathlib.Path(sys.argv[1]))
named = {
    word
    for path in [*HERE.rglob("*.ll"), *HERE.rglob("*.mlir")]
    for line in CHECK.findall(path.read_text())
    for word in re.findall(r"[a-z][\w.]*", line)
}
unnamed = {record["Mnemonic"] for record in records.of_class("TileInst")} - named
assert not unnamed, f"no CHECK line names {sorted(unnamed)}"
for feature in records.of_class("TileFeature"):
    assert (HERE / "Features" / f"{feature['Name']}.ll").exists(), feature["Name"]
