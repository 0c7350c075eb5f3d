# RUN: %python %s
"""Cycle counts, worked by hand from the figures in docs/machine-model.md."""

import harness
import numpy as np
from assembly import program

GENERATIONS = ["v2", "v3", "v4", "v5e", "v5p", "v6e", "7x"]
BUFFERS = """
    .buffer x, vmem, size=2 << 20
    .buffer h, hbm, size=2 << 20
    .buffer n, smem, size=8
    .buffer done, semaphores, size=4
"""


def stats(code, generation):
    return program(BUFFERS + code, f"tpu-{generation}").run().stats


def span(code, generation):
    """The cycles from the issue of the first bundle to that of the last."""
    return stats(code, generation)["cycles"] - stats("nop", generation)["cycles"]


def check(code, cycles):
    """`cycles` has a figure for each generation, or None to leave it out."""
    for generation, expected in zip(GENERATIONS, cycles, strict=True):
        if expected is not None:
            actual = span(code, generation)
            assert actual == expected, f"{code} on {generation}: {actual} cycles"


def test_delay_slots():
    bundles = [stats("", generation)["bundles"] for generation in GENERATIONS]
    assert bundles == [2, 2, 2, 5, 5, 5, 5]


def test_latencies():
    check("vadd.f32 v1, v0, v0; vmov v2, v1", [1, 1, 1, 2, 2, 2, 2])
    check("vmul.f32 v1, v0, v0; vmov v2, v1", [2] * 7)
    check("vmul.f32 v1, v0, v0; vmov v2, v0", [1] * 7)
    check("vld v1, [&x]; vmov v2, v1", [1] * 7)
    check("sld s1, [&n]; smov s2, s1", [4, 4, 4, 6, 6, 6, 6])
    check("sld s1, [&n]; sld s2, [&n]", [1, 1, 4, 1, 1, 1, 1])
    check("sdiv s1, 7, 2; smov s2, s1", [9] * 7)
    check("scmp.eq p0, 0, 1; (p0) smov s1, 0", [1, 1, 1, 2, 2, 2, 2])
    check("vextract s1, v0; smov s2, s1", [42, 42, 42, 49, 49, 49, 49])
    check("vprng v0; vprng v1", [8] * 7)


def test_store_to_load():
    check("vst v0, [&x]; vld v1, [&x + 3584]", [5, 5, 5, 7, 7, 7, 7])
    check("vst v0, [&x]; vld v1, [&x + 4096]", [1] * 7)


def test_transcendental_and_cross_lane_units():
    check("eup.tanh.f32 v0; eup.pop v1", [4, 4, 7, 6, 6, 13, 13])
    check("eup.tanh.f32 v0; eup.rcp.f32 v0", [1, 1, 2, 1, 1, 1, 1])
    check("xlu.rotate u0, v0, 1; xlu.pop v1, u0", [92, 92, 69, 114, 114, 114, 114])
    check("xlu.add.f32 u0, v0; xlu.pop v1, u0", [92, 92, 79, 115, 115, 141, 141])
    check("xlu.add.f32 u0, v0; xlu.add.f32 u0, v0", [8, 8, 8, 8, 8, 4, 4])
    check("xlu.add.f32 u0, v0; xlu.add.f32 u1, v0", [None, None, 1, 1, 1, 1, 1])


def test_transpose():
    """The first result comes after the latency, and 15 more an interval apart.

    On v4 that is 126 + 15 * 8 = 246 cycles, as was measured on silicon.
    """
    code = "xlu.transpose u0, v0\n" * 15 + "xlu.transpose.end u0, v0, 16\n"
    check(code + "xlu.pop v1, u0\n" * 16, [246, 246, 246, 284, 284, 184, 187])


def test_matrix_unit():
    check("mxu.push.f32 u0, v0; mxu.pop v1, u0", [88, 66, 83, 131, 131, 192, None])
    assert span("mxu.push.f32 u2, v0; mxu.pop v1, u2", "v4") == 101
    assert span("mxu.add.f32 u0, v0, 3; mxu.read v1, u0, 3, 0", "7x") == 212
    check("mxu.push.f32 u0, v0; " * 2, [8, 8, 8, 8, 8, 4, None])
    check("mxu.push.bf16 u0, v0; " * 2, [None, None, 16, 16, 16, 8, None])
    check("mxu.push.s8 u0, v0; " * 2, [None, None, None, 16, 16, 8, None])
    check("mxu.weights.f32 u0, v0; " * 2, [8, 8, 8, 8, 8, 4, 4])
    check("mxu.push.f32 u0, v0; mxu.weights.f32 u0, v0", [1] * 6 + [None])
    # 128 rows stream in at one a cycle; the last 8 enter at 120.
    code = "mxu.push.bf16 u0, v0\n" * 8 + "mxu.pop v1, u0\n" * 16
    assert span(code, "v5e") == 120 + 131


def test_dma_start_up_and_bandwidth():
    megahertz = [700, 940, 1050, 1500, 1750, 1750, 2200]
    peaks = [700 / 2, 900 / 2, 1230, 820, 2765, 1640, 7400 / 2]
    gigabytes = np.multiply(peaks, [0.9, 0.9, 0.81, 0.91, 0.88, 0.94, 0.87])
    mebibyte = 2**20 * np.divide(megahertz, gigabytes) / 1000
    start_up = [200, 200, 484, 400, 500, 500, 600]

    def cycles(count):
        return np.ceil(start_up + count * mebibyte)

    read = "dma.vmem.hbm &x, &h / 32, 32768, &done;"
    write = "dma.hbm.vmem &h / 32 + 32768, &x + (1 << 20), 32768, &done;"
    check(read + "sem.wait &done, 32768", cycles(1))
    # The start-ups overlap, and the bandwidth is shared.
    both = cycles(2)
    both[2] = np.ceil(1 + 418 + 2 * mebibyte[2])  # On v4 the write starts up sooner.
    check(read + write + "sem.wait &done, 65536", both)
    assert span(write + "sem.wait &done, 32768", "v4") == 418 + 1106


def test_stalls_are_counted_by_cause():
    code = """
        sld s1, [&n]; vmul.f32 v1, v0, s1; vst v1, [&x]; vld v1, [&x]
        eup.rcp.f32 v1; eup.pop v1
        xlu.rotate u0, v1, 1; xlu.rotate u0, v1, 1; xlu.pop v1, u0
        dma.vmem.hbm &x, &h / 32, 16, &done; sem.wait &done, 16"""
    result = stats(code, "v5e")
    assert {cause: count for cause, count in result["stalls"].items() if count} == {
        "scalar_operand": 5,
        "vector_operand": 1,
        "store_to_load": 6,
        "eup_result": 5,
        "xlu_busy": 7,
        "xlu_result": 105,
        "dma": 401,
    }
    assert result["cycles"] == result["bundles"] + sum(result["stalls"].values())
    assert (result["operations"], result["dmas"]) == (12, 1)
    assert (result["hbm_bytes_read"], result["hbm_bytes_written"]) == (512, 0)


harness.run_tests(globals())
