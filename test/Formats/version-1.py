# RUN: %python %s
"""Files of format 1, as Tile 0.1.0 wrote them."""

import json
import pathlib
import shutil

import harness
import numpy as np

SAMPLES = pathlib.Path(__file__).parent / "Inputs" / "1"


def load(name):
    folder = harness.from_assembly("").path.parent
    return harness.Program(pathlib.Path(shutil.copy(SAMPLES / name, folder)))


def test_kernel():
    x = np.float32(np.arange(32 * 128).reshape(32, 128) % 11)
    y = x @ np.eye(128, k=1, dtype=np.float32) + np.arange(128)
    for name in "kernel.s", "kernel.o":
        run = load(name).run(x, results=1)
        harness.assert_close(run.outputs[0], np.float32(y - y.max(1, keepdims=True)))
        assert run.printed == "step 0\nstep 1\n"


def test_function():
    x = np.arange(1024, dtype=np.float32)
    for name in "function.s", "function.o":
        harness.assert_close(load(name).run(x, np.float32(3)).outputs[0], x * 3)


def test_object_and_assembly_agree():
    for name in "kernel", "function":
        printed = harness.run_tool(["tile-mc", "-disassemble", SAMPLES / f"{name}.o"])
        again = load(f"{name}.s").path.with_name("again.s")
        again.write_text(printed.stdout)
        harness.run_tool(["tile-diff", again, SAMPLES / f"{name}.s"])


def keep_fields(shown, saved):
    """Leaves out the fields that later versions have added."""
    if isinstance(saved, dict):
        return {key: keep_fields(shown[key], saved[key]) for key in saved}
    if isinstance(saved, list):
        return [keep_fields(*pair) for pair in zip(shown, saved, strict=True)]
    return shown


def test_report_opens_whole():
    show = lambda form: (
        harness.run_tool(
            ["tile-report", SAMPLES / "report.json", f"--format={form}"]
        ).stdout
    )
    saved, shown = (
        json.loads((SAMPLES / "report.json").read_text()),
        json.loads(show("json")),
    )
    del saved["profile"]
    assert keep_fields(shown, saved) == saved
    for form in "text", "html", "trace":
        assert "kernel.py" in show(form)


harness.run_tests(globals())
