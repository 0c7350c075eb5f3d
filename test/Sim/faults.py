# RUN: %python %s
"""Each fault stops the run at the line that causes it."""

import harness
import numpy as np
from assembly import assert_fault, program

BUFFERS = """
    .buffer x, vmem, size=8192, type="16x128xf32"
    .buffer y, vmem, size=65536
    .buffer h, hbm, size=8192
    .buffer n, smem, size=512
    .buffer done, semaphores, size=8
"""
READ = "dma.vmem.hbm &x, &h / 32, 128, &done\n"
WRITE = "dma.hbm.vmem &h / 32, &x, 128, &done\n"
WAIT = "\nsem.wait &done, 128"


def fault(pattern, code, **options):
    """The fault is at the last line."""
    assert_fault(pattern, BUFFERS + code + " // here", **options)


def test_bounds():
    outside = "is out of bounds: it reaches bytes 8192 to 8703 of VMEM buffer 'x'"
    fault(rf"the load {outside} \(16x128xf32\)", "vld v0, [&x + 4608] @x")
    fault(f"the store {outside}", "vst v0, [&x], stride=16, sublanes=3 @x")
    fault("bytes -512 to -1 of VMEM buffer 'y'", "vld v0, [&y - 512] @y")
    fault("VMEM has no buffer at address 0", "vld v0, [0]")
    fault("the store is out of bounds", "vst v0, [s30]")
    fault("the load is out of bounds", "sld s0, [&n + 512] @n")
    fault("the store is out of bounds", "sst 0, [s31]")
    fault("the load is out of bounds", "vld v0, [&x] @h")
    fault("semaphore is out of bounds", "sem.signal &done + 8, 1")
    fault("source is out of bounds", "dma.vmem.hbm &y, &h / 32, 272, &done")
    fault("source is out of bounds", "dma.vmem.hbm &y, -16, 16, &done")
    fault("target is out of bounds", "dma.vmem.vmem &x, &y, 272, &done @x @y")
    fault("source is out of bounds", "dma.level 2, 128, -128\n" + READ.strip())
    fault("out of bounds", "dma.level -1, 1 << 30, 1 << 30\n" * 3 + READ.strip())
    assert_fault(
        "of VMEM buffer 'argument 0'",
        ".entry main(vmem, vmem)\nvld v0, [s0 + 512] // here",
        *[np.zeros(1024, np.float32)] * 2,
    )


def test_alignment_and_banks():
    fault("the load is misaligned", "smov s0, &x + 4\nvld v0, [s0]")
    fault("the store is misaligned", "sst.b16 0, [&n + 1]")
    fault("semaphore address 6 is misaligned", "sem.signal &done + 2, 1")
    fault("target address.*512-byte", "dma.vmem.hbm &x + 32, &h / 32, 1, &done")
    fault("length.*512-byte", "dma.vmem.hbm &x, &h / 32, 1, &done", mcpu="tpu-v4")
    fault("source stride", "dma.level 2, 128, 1\n" + READ.strip())
    fault("bank conflict: sublanes 0 and 4", "vld v0, [&y], stride=8")
    fault("bank conflict", "vst v0, [&y], stride=2", mcpu="tpu-v2")
    program(BUFFERS + "vld v0, [&y], stride=8, sublanes=15", "tpu-v6e").run()


def test_dma_shapes():
    fault(
        "at most 1 stride level", "dma.level 2, 0, 0\ndma.level 2, 0, 0", mcpu="tpu-v2"
    )
    fault("overlap in its target", "dma.level 2, 0, 0\n" + READ.strip())


def test_races():
    writes = "races with a DMA in flight that writes VMEM buffer 'x'"
    fault(f"the load {writes}.*note: the DMA started here", READ + "vld v0, [&x]")
    fault(f"the store {writes}", READ + "vst v0, [&x + 3584]")
    fault("the store races with a DMA in flight that reads", WRITE + "vst v0, [&x]")
    fault(f"the DMA's target {writes}", READ + READ.strip())
    fault("that writes HBM buffer 'h'", WRITE + "dma.vmem.hbm &y, &h / 32, 16, &done")
    fault("that writes SMEM", "dma.smem.hbm &n, &h / 32, 1, &done\nsld s0, [&n + 28]")
    # The copy has long ended, but nothing told the program so.
    fault("races", READ + "sdiv s0, s0, 3; " * 99 + "\nvld v0, [&x]")
    second = "dma.vmem.hbm &y, &h / 32, 128, &done"
    fault("races", READ + second + WAIT + "\nvld v0, [&x]\nvld v0, [&y]")


def test_accesses_beside_a_dma_do_not_race():
    for code in [
        WRITE + "vld v0, [&x]" + WAIT,
        READ + "vst v0, [&x + 4096]" + WAIT,
        "dma.level 2, 128, 64\ndma.vmem.hbm &x, &h / 32, 64, &done\n"
        + "vst v0, [&x + 2048], sublanes=15"
        + WAIT,
        "dma.smem.hbm &n, &h / 32, 1, &done; sst 0, [&n + 32]; sem.wait &done, 1",
        "dma.vmem.hbm &x, &h / 32, 1, &done; mrect m0, 0, 8, 8, 128\n"
        + "vst.masked v0, m0, [&x]; sem.wait &done, 1",
    ]:
        assert program(BUFFERS + code, "tpu-v5e").run().stats["dmas"] == 1


def test_synchronisation():
    fault("deadlock.*'done' to reach 129.*at 128", READ + "sem.wait &done, 129")
    fault("deadlock", READ + "sem.wait &done + 4, 128")
    fault("ends with this DMA pending", READ.strip())
    fault("ends with semaphore 'done' pending at 2", "sem.signal &done, 2")


def test_units():
    fault("transcendental unit underflows", "eup.pop v0")
    fault("cross-lane unit underflows", "xlu.add.f32 u0, v0\nxlu.pop v0, u1")
    fault("matrix unit underflows", "mxu.pop v0, u0")
    fault("holds 16 registers", "eup.rcp.f32 v0\n" * 16 + "eup.rcp.f32 v0")
    push = "\nmxu.push.f32 u0, v0"
    fault("matrix unit overflows", push * 17, mcpu="tpu-v4")
    fault("mix integer and float", "mxu.weights.s8 u0, v0; mxu.latch u0" + push)
    fault("stages at most 128 rows", "\nmxu.weights.f32 u0, v0" * 17)
    fault("at most 128 rows", "\nxlu.transpose u0, v0" * 17)
    fault("another width", "xlu.transpose u0, v0\nxlu.transpose.b16 u0, v0")


def test_control():
    fault("it broke", 'trap "it broke"')
    fault("delay slots", ".Ltop: br .Ltop\nbr .Ltop")
    fault("no bundle is at the code address", "smov s0, 4097\nbr.ind s0")
    fault("null pointer", "smov s0, 0\ncall.ind s0")
    fault("stack overflow: the SMEM stack", "ssub s31, s31, 1 << 20")
    fault("stack overflow: the VMEM stack needs 209715200", "ssub s30, s30, 200 << 20")
    forever = ".Ltop: br .Ltop; nop; nop; nop; nop"
    fault("not ended after 1000 cycles", forever, flags=["--max-cycles=1000"])
    harness.assert_error("runs past the last bundle", harness.from_assembly("nop").run)


def test_a_fault_names_the_source():
    code = """vld v0, [0] #0
        .location 0, file="my kernel.py", line=12, column=5"""
    harness.assert_error(
        r"^my kernel.py:12:5: error: .*\nprogram.s:2:1: note: in 'vld v0, \[0\]'",
        program(code).run,
    )


harness.run_tests(globals())
