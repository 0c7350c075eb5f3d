# RUN: %python %s
"""Copies and barriers on a v4 2x2x1 take the cycles that were measured on one.

docs/machine-model.md has the source. A copy counts until its sender knows that it
has arrived. The same programs check tile-sim's options for slices.
"""

import json
import pathlib
import tempfile

import harness
import numpy as np

HEAD = """.cpu "tpu-v4"
.slice 4, 2
.buffer data, vmem, address=4096, size=5242880
.buffer sent, semaphores, address=4, size=4
.buffer received, semaphores, address=8, size=4
.entry main
device.id s0
core.id s1
sem.barrier s2, 0
sadd s3, s0, s0
sadd s3, s3, s1
"""
scratch = tempfile.TemporaryDirectory()
folder = pathlib.Path(scratch.name)


def run(code, *options, head=HEAD):
    (folder / "p.s").write_text(head + code + "ret\nnop\n")
    harness.run_tool(["tile-sim", folder / "p.s", f"--stats-json={folder}/s", *options])
    return json.loads((folder / "s").read_text())["cycles"]


def on(device, core, *lines):
    return f"scmp.eq p0, s3, {2 * device + core}\n" + "".join(
        f"(p0) {line}\n" for line in lines
    )


def send(kib, device, core, slot=1):
    target = 4096 + slot * 2**20
    return (
        f"dma.remote 4, {device}, {core}",
        f"dma.vmem.vmem {target}, 4096, {kib * 32}, 8",
    )


def one_way(kib, device, core):
    there = on(
        0, 0, *send(kib, device, core), f"sem.wait 4, {kib * 32}", "sem.wait s2, 1"
    )
    return there + on(
        device, core, f"sem.wait 8, {kib * 32}", "sem.signal.remote s2, 1, 0, 0"
    )


def assert_near(cycles, measured):
    assert abs(cycles / measured - 1) < 0.1, (cycles, measured)


def test_copies():
    for kib in 4, 64, 1024:
        assert_near(run(one_way(kib, 0, 1)), 415 + 1.014 * kib)
        assert_near(run(one_way(kib, 1, 0)), 1941 + 24.77 * kib)
        assert_near(run(one_way(kib, 3, 0)), 2909 + 24.77 * kib)
        sent, received = (f"sem.wait {n}, {kib * 32}" for n in (4, 8))
        back = on(0, 0, *send(kib, 1, 0), sent, received) + on(
            1, 0, received, *send(kib, 0, 0), sent
        )
        assert_near(run(back), 2639 + 49.54 * kib)
        reply = "sem.signal.remote s2, 1, 0, {}", "sem.wait s2, 1"
        both = [
            on(
                0,
                n,
                *send(kib, 0, 1 - n),
                received,
                reply[0].format(1 - n),
                sent,
                reply[1],
            )
            for n in (0, 1)
        ]
        assert_near(run("".join(both)), 414 + 1.998 * kib)


def to_all(order, lines):
    code = "scmp.eq p0, s1, 0\n"
    for slot, mask in enumerate(order):
        code += f"sxor s4, s0, {mask}\n" + "".join(
            f"(p0) {line}\n" for line in lines(slot + 1)
        )
    return code


def test_a_barrier():
    signals = to_all([1, 2, 3], lambda _: ["sem.signal.remote s2, 1, s4, 0"])
    assert_near(run(signals + "(p0) sem.wait s2, 3\n"), 1299)


def test_a_copy_holds_its_first_link():
    waits = f"(p0) sem.wait 4, {3 * 2**15}\n(p0) sem.wait 8, {3 * 2**15}\n"
    for order, measured in ([1, 3, 2], 77994), ([1, 2, 3], 55030):
        assert_near(
            run(to_all(order, lambda slot: send(1024, "s4", 0, slot)) + waits), measured
        )


def test_places_and_rings():
    def measure(*options):
        return run(one_way(4, 1, 0), *options)

    near = measure()
    assert measure("--topology=4x4x4", "--devices=0,3,1,2") == near
    assert measure("--topology=4x4x2", "--devices=0,3,1,2") > near + 1800


def test_each_device_has_its_arguments_and_results():
    head = '.cpu "tpu-v2"\n.slice 2, 1\n.entry main(smem)\n'
    code = "device.id s1\nsld s2, [s0]\nsadd s2, s2, s1\nsst s2, [s0]\n"
    paths = [folder / f"{name}.npy" for name in "abcd"]
    for path, value in zip(paths, (10, 20), strict=False):
        np.save(path, np.int32([value]))
    outputs = "-o", paths[2], "-o", paths[3]
    run(code, "-i", paths[0], "-i", paths[1], *outputs, head=head)
    assert [np.load(path)[0] for path in paths[2:]] == [10, 21]
    run(code, "-i", paths[0], *outputs, head=head)
    assert [np.load(path)[0] for path in paths[2:]] == [10, 11]


harness.run_tests(globals())
