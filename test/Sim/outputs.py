# RUN: %python %s
"""Outputs appear whole or not at all, and a long run can be watched and stopped."""

import os
import pty
import signal
import subprocess

import harness
import numpy as np
from assembly import program

ENTRY = ".entry main(vmem)\n"
COMMAND = ["tile-sim", "program.s", "-i", "in put.npy", "-o", "out.npy"]


def prepare(code):
    folder = program(ENTRY + code).path.parent
    np.save(folder / "in put.npy", np.arange(1024, dtype=np.int32))
    (folder / "out.npy").write_text("old")
    return folder


def assert_untouched(folder):
    assert sorted(os.listdir(folder)) == ["in put.npy", "out.npy", "program.s"]
    assert (folder / "out.npy").read_text() == "old"


def test_a_failure_leaves_every_file_as_it_was():
    for code, flag, message in [
        ('trap "broken"', "--report=r.html", "broken"),
        ("", "--report=missing/r.html", "missing/r.html: error: No such file"),
        ("", "--trace=.", r"\.: error: Is a directory"),
        ("", "--stats-json=/dev/full", "/dev/full: error: No space left"),
    ]:
        folder = prepare(code)
        harness.assert_error(message, harness.run_tool, [*COMMAND, flag], folder)
        assert_untouched(folder)


def test_an_output_may_be_a_link_or_the_input():
    folder = prepare("vld v0, [s0]; vadd v0, v0, 1; vst v0, [s0]")
    (folder / "out.npy").unlink()
    (folder / "out.npy").symlink_to("in put.npy")
    harness.run_tool(COMMAND, folder)
    assert (folder / "out.npy").is_symlink()
    assert np.load(folder / "in put.npy").tolist() == list(range(1, 1025))


def test_progress_and_interruption():
    folder = prepare(".Ltop: br .Ltop; nop; nop; nop; nop")
    screen, terminal = pty.openpty()
    flags = [f"--progress-fd={terminal}", f"--max-cycles={1 << 40}", "--report=r.json"]
    with subprocess.Popen(
        [*COMMAND, *flags], cwd=folder, pass_fds=[terminal], stderr=subprocess.PIPE
    ) as run:
        os.close(terminal)
        shown = b""
        while b" cycles in " not in shown:
            shown += os.read(screen, 1000)
        run.send_signal(signal.SIGINT)
        errors = run.stderr.read().decode()
    assert run.returncode == 130
    assert errors.startswith("program.s:3:") and "error: interrupted" in errors
    assert os.read(screen, 10000).endswith(b"\r\x1b[K")
    assert_untouched(folder)


harness.run_tests(globals())
