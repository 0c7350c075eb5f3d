# RUN: %python %s
"""The figures of a report, worked by hand, and the formats that show them."""

import collections
import json

import harness
from assembly import program

# On v4 a DMA starts up in 484 cycles, HBM moves 0.81 * 1230 / 1.05 bytes a cycle,
# and a cross-lane reduction takes 79 cycles.
CODE = """
    .buffer x, vmem, size=8192, type="9x100xf32", source="k.py:1:5"
    .buffer y, vmem, address=512, size=4096
    .buffer h, hbm, size=8192
    .buffer done, semaphores, size=4
    dma.vmem.hbm &x, &h / 32, 256, &done #0
    sem.wait &done, 256 #0
    { ssub s30, s30, 4096 #1; smov s0, 3 #1 }
.Lloop:
    { xlu.add.f32 u0, v0 #1; vst v0, [s30] #2 }
    { xlu.pop v0, u0 #3; ssub s0, s0, 1 #1 }
    scmp.gt p0, s0, 0 #1
    (p0) br .Lloop #1
    (!p0) vadd v1, v1, v1 #4
    .location 0, file="k.py", line=1
    .location 1, file="k.py", line=2, scope="outer"
    .location 2, file="k.py", line=2, scope="outer", mark="spill"
    .location 3, file="k.py", line=3, scope="outer/inner", mark="relayout"
    .location 4, file="k.py", line=4, scope="outer2", mark="emulated"
"""
DMA_STALL = 484 + 9 - 1
CYCLES = 3 + DMA_STALL + 3 * (5 + 78) + 2


def build(code=CODE, mcpu="tpu-v4"):
    built = program(code, mcpu)
    (built.path.parent / "k.py").write_bytes(b"\xef\xbb\xbfload()\r\nloop()\r\n\tpop()")
    return built


def test_figures():
    built = build()
    report = built.report()
    assert report["cycles"] == built.run().stats["cycles"] == CYCLES
    assert abs((report["seconds"] - 1.2e-6) * 1050e6 - CYCLES) < 1e-6
    assert abs(report["hbm_floor_cycles"] - 8192 * 1.05 / (0.81 * 1230)) < 1e-9
    assert report["floor_cycles"] == 3 * 8 / 2
    assert report["bound_by"] == "DMA latency" and "k.py:1" in report["bound"]
    assert abs(report["units"]["xlu"] * CYCLES - 3 * 8 / 2) < 1e-9
    assert abs(report["units"]["valu"] * CYCLES - 1 / 2) < 1e-9

    lines = {line["line"]: line for line in report["lines"]}
    assert {number: line["cycles"] for number, line in lines.items()} == {
        1: 2 + DMA_STALL,
        2: 1 + 3 * 3.5,
        3: 3 * 78.5,
        4: 3,
        0: 2,
    }
    assert lines[3]["stalls"]["xlu_result"] == 3 * 78
    assert (lines[2]["spills"], lines[3]["relayouts"]) == (3, 3)
    assert lines[4]["emulated"] == report["emulated"] == 1
    assert [lines[n]["source"] for n in (1, 3, 4)] == ["load()", "    pop()", ""]
    assert [(scope["name"], scope["cycles"]) for scope in report["scopes"]] == [
        ("outer", 11.5 + 235.5),
        ("outer/inner", 235.5),
        ("outer2", 3),
    ]

    vmem = report["vmem"]
    assert [b["padding_bytes"] for b in vmem["buffers"]] == [8192 - 3600, 0]
    assert (vmem["spill_bytes"], vmem["used_bytes"]) == (4096, 8192 + 4096)
    assert vmem["capacity_bytes"] == 16 << 20


def test_the_floor_counts_only_the_weights_that_were_staged():
    stage = "mxu.weights.f32 u0, v0; mxu.weights.f32 u1, v0\n"
    push = "mxu.push.f32 u0, v0; mxu.push.f32 u1, v0\n"
    pop = "mxu.pop v1, u0; mxu.pop v2, u1\n"
    code = stage * 8 + "mxu.latch u0; mxu.latch u1\n" + push * 10
    report = build(code + (push + pop) * 200, "tpu-v3").report()
    assert report["matrix_operations"] == 420 * 2 * 8 * 64 * 128
    assert report["floor_cycles"] == 210 * 8 / 2
    assert report["bound_by"] == "matrix units"
    assert "only 50% full of weights" in report["bound"], report["bound"]


def test_what_binds():
    for code, limit in [
        ("{ vadd v0, v4, v4; vadd v1, v4, v4 }\n" * 50, "vector ALUs"),
        ("xlu.add.f32 u0, v0; xlu.pop v0, u0\n", "stalls"),
        ("sadd s0, s0, 1; vadd v0, v4, v4\n" * 50, "issue"),
    ]:
        assert build(code).report()["bound_by"] == limit


def test_a_saved_report_prints_as_the_run_did():
    built = build()
    folder = built.path.parent
    names = ["r.txt", "r.html", "r.json"]
    flags = [f"--report={name}" for name in names] + ["--trace=t.json", "--report"]
    text = built.run(flags=flags).printed
    assert text.startswith(
        f"program.s on tpu-v4\n{CYCLES} cycles, an estimated 1.91 us"
    )
    assert text == (folder / "r.txt").read_text()
    (folder / "k.py").unlink()
    kinds = ["text", "html", "json", "trace"]
    for name, kind in zip([*names, "t.json"], kinds, strict=True):
        command = ["tile-report", "r.json", f"--format={kind}"]
        assert harness.run_tool(command, folder).stdout == (folder / name).read_text()


def test_comparison():
    paths, cycles = [], []
    for mcpu in harness.DEVICE_KINDS:
        built = build(CODE + "nop\n" * 3, mcpu)
        cycles.append(built.report()["cycles"])
        paths.append(built.path.with_name("report.json"))
    table = harness.run_tool(["tile-report", "--format=comparison", *paths]).stdout
    rows = [row.split() for row in table.splitlines()[3:]]
    assert [row[0] for row in rows] == list(harness.DEVICE_KINDS)
    assert [int(row[2].replace(",", "")) for row in rows] == cycles


def test_a_damaged_report_is_refused():
    built = build()
    report = built.report()
    floors = [json.dumps(report | {"hbm_floor_cycles": bad}) for bad in (-1, "5")]
    report["profile"][1][0] *= 2
    path = built.path.with_name("report.json")
    for text, message in [
        (json.dumps(report), "profile is damaged"),
        *((text, "floors are damaged") for text in floors),
        ("{}", "not a report"),
        ("cycles", "not a JSON report"),
        ("[" * 100000, "may nest at most"),
    ]:
        path.write_text(text)
        pattern = f"report.json: error: .*{message}"
        harness.assert_error(pattern, harness.run_tool, ["tile-report", path])


def trace_of(copies):
    built = build(
        f"""
        .buffer x, vmem, size=8192
        .buffer h, hbm, size=8192
        .buffer done, semaphores, size=4
        smov s0, {copies}
    .Lloop:
        dma.vmem.hbm &x, &h / 32, 256, &done
        {{ sem.wait &done, 256; ssub s0, s0, 1 }}
        scmp.gt p0, s0, 0
        (p0) br .Lloop
        nop"""
    )
    cycles = built.run(flags=["--trace=t.json"]).stats["cycles"]
    return (built.path.parent / "t.json").read_text(), cycles


def test_a_trace_covers_the_run_in_bounded_size():
    for copies in (3, 100_000):
        text, cycles = trace_of(copies)
        assert len(text) < 2 << 20
        events = json.loads(text)["traceEvents"]
        phases = collections.Counter(event["ph"] for event in events)
        assert phases["b"] == phases["e"] == min(copies, 4096)
        assert phases["B"] == phases["E"] > 0
        assert abs(max(event["ts"] for event in events) - cycles / 1050) < 1e-3
        waits = [event for event in events if event["name"] == "% waiting for DMA"]
        waited = sum(
            (end["ts"] - start["ts"]) * start["args"]["value"] / 100
            for start, end in zip(waits, waits[1:], strict=False)
        )
        assert abs(waited * 1050 / (copies * DMA_STALL) - 1) < 0.01


harness.run_tests(globals())
