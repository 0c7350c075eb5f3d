# RUN: %python %s
"""Loads, stores, DMA and calls against NumPy."""

import itertools

import harness
import numpy as np
from assembly import RETURN, check_registers, program, random_words, rng, rows, words

A, B, C = random_words(), random_words(), random_words()
MEMORY = np.concatenate([A, B, C])


def test_vector_loads():
    enabled = np.array([1, 0, 1, 0, 0, 0, 0, 0], np.uint32)[:, None]
    cases = {
        "vld v9, [s0 + 1536]": MEMORY[3:11],
        "vld v9, [s0], stride=3": MEMORY[::3],
        "vld v9, [s0 + 512], stride=0": MEMORY[[1] * 8],
        "smov s5, -2; vld v9, [s0 + 20 * 512], stride=s5": MEMORY[20:4:-2],
        "vld v9, [s0 + 21 * 512], sublanes=5": np.roll(MEMORY, 3, 0)[:8] * enabled,
        "vld.shuffle v9, [s0 + 512], 0x0123f09a": MEMORY[[11, 10, 1, 16, 4, 3, 2, 1]],
    }
    check_registers(cases, A, B, C)


def test_vector_stores():
    def after(store):
        return f"vst v1, [s0]; {store}; vld v9, [s0]"

    even = np.arange(8)[:, None] % 2 == 0
    mask = C & random_words() & np.uint32(0x01010101)
    merged = np.where(rows(mask, np.uint8), rows(A, np.uint8), rows(B, np.uint8))
    cases = {
        after("vst v0, [s0], sublanes=0x55"): np.where(even, A, B),
        after("vst v0, [s0], stride=2"): np.where(even, np.repeat(A[:4], 2, 0), B),
        after("vst v0, [s0], stride=0"): np.concatenate([A[7:], B[1:]]),
        after("vst.shuffle v0, [s0], 0x01234567"): A[::-1],
        after("vmask.b8 m0, v2; vst.masked v0, m0, [s0]"): words(merged),
        after("mrect m0, 7, 8, 0, 128; vst.masked v0, m0, [s0 - 7 * 512]"): (
            np.concatenate([A[7:], B[1:]])
        ),
    }
    check_registers(cases, A, B, mask)


def test_scalar_accesses():
    data = np.array([0x8182_F3F4, 0, 0, 0, 0, 0, 0], np.uint32)
    loads = ["sld.s16", "sld.u16", "sld.s8", "sld.u8"]
    body = ".entry main(smem)\n"
    for number, load in enumerate(loads, 1):
        body += f"{load} s1, [s0 + 2]; sst s1, [s0 + {4 * number}]\n"
    body += "sst.b16 0x12345, [s0 + 22]; sst.b8 -2, [s0 + 25]"
    assert program(body, "tpu-v4").run(data).outputs[0][1:].tolist() == [
        *(0xFFFF_8182, 0x8182, 0xFFFF_FF82, 0x82),
        *(0x2345_0000, 0xFE00),
    ]


def test_fresh_memory_is_poisoned_and_contents_end_in_zeros():
    body = """
        .buffer fresh, vmem, size=4096
        .buffer filled, vmem, size=200000
        .contents filled
        .float 1.5
        .entry main(vmem)
        vld v0, [&fresh]; vst v0, [s0]
        vld v0, [&filled], stride=49; vst v0, [s0 + 4096]"""
    fresh, filled = program(body).run(np.ones((2, 1024), np.float32)).outputs[0]
    assert np.isnan(fresh).all() and np.isnan(fresh.view(np.float16)).all()
    assert filled.tolist() == [1.5] + [0] * 1023


def test_dma_between_all_spaces():
    data = rng.integers(0, 99, 1024, np.int32)
    for spaces in itertools.product(["vmem", "hbm", "smem"], repeat=2):
        # An HBM pointer takes two registers, and a DMA counts it in units.
        source = 2 if spaces[0] == "hbm" else 1
        body = f".buffer done, semaphores, size=4\n.entry main({', '.join(spaces)})\n"
        for space, register in zip(spaces, (0, source), strict=True):
            body += f"sshr s{register}, s{register}, {5 * (space == 'hbm')}\n"
        body += f"dma.{'.'.join(spaces)} s0, s{source}, 128, &done; sem.wait &done, 128"
        output = program(body).run(np.zeros_like(data), data).outputs[0]
        harness.assert_close(output, data)


def test_strided_dma_beyond_4_gib():
    data = rng.integers(0, 99, (2, 3, 4, 8), np.int32)
    body = """
        .buffer far, hbm, address=40 << 30, size=768
        .buffer done, semaphores, size=4
        .entry main(vmem)
        dma.hbm.vmem &far / 32, s0, 24, &done; sem.wait &done, 24
        dma.level 4, 6, 1; dma.level 3, 2, -4; dma.level 2, 1, 12
        dma.vmem.hbm s0, &far / 32 + 8, 1, &done; sem.wait &done, 24"""
    output = program(body, "tpu-v5p").run(data).outputs[0]
    harness.assert_close(
        output.reshape(4, 3, 2, 8), data[:, ::-1].transpose(2, 1, 0, 3)
    )


def test_semaphores():
    body = """
        .buffer done, semaphores, size=4
        .entry main(vmem)
        sadd s1, s0, 4096
        dma.vmem.vmem s1, -1, 0, &done
        sem.signal &done, -28
        dma.vmem.vmem s1, s0, 128, &done
        sem.read s2, &done; print.s32 s2
        .Lpoll: sem.read s2, &done; scmp.lt p0, s2, 0; (p0) br .Lpoll
        nop; nop; nop; nop
        print " "; print.u32 s2; sem.wait &done, 100"""
    assert program(body).run(np.zeros(2048, np.int32)).printed == "-28 100"


def test_calls_and_printing():
    body = f"""
        .buffer table, smem, size=4
        .contents table
        .long greet
        .function greet
        print "\\"hi\\"\\n" {RETURN}
        .entry main
        smov s16, s29
        call greet; print.f32 0.1; nop; nop; nop
        sld s1, [&table]
        call.ind s1; print.u32 -1; nop; nop; nop
        smov s1, .Lend
        br.ind s1; nop; nop; nop; smov s29, s16
        trap "skipped"
        .Lend:"""
    assert program(body, "tpu-v5e").run().printed == '0.1"hi"\n4294967295"hi"\n'


harness.run_tests(globals())
