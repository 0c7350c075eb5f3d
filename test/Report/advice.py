# RUN: %python %s
"""The floor takes in every unit, and following a report's advice helps."""

import json
import pathlib
import re
import tempfile

import harness
import jax
import jax.numpy as jnp
import numpy as np
from assembly import program
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu


def test_the_floor_counts_only_necessary_work():
    # v4 has two cross-lane units, which take a register every 8 cycles.
    code = (
        ".buffer x, vmem, size=4096\n"
        + "xlu.add.f32 u0, v0 #0\nxlu.pop v1, u0 #0\nvst v0, [&x] #0\n" * 3
        + "xlu.rotate u0, v0, 1 #1\nxlu.pop v1, u0 #1\nvst v0, [&x] #2\n" * 5
        + '.location 0, file="k.py", line=1\n'
        + '.location 1, file="k.py", line=2, mark="relayout"\n'
        + '.location 2, file="k.py", line=2, mark="temporary"\n'
    )
    built = program(code, "tpu-v4")
    report = built.report()
    assert report["unit_floor_cycles"] == {"xlu": 12, "store": 3, "valu": 0, "eup": 0}
    assert report["floor_cycles"] == 12
    advice = report["advice"][0]
    assert re.match("Tile's own code is slow.*relayouts.*k.py:2", advice), advice

    saved = built.path.with_name("report.json")
    again = harness.run_tool(["tile-report", saved, "--format=json"]).stdout
    assert json.loads(again) == report
    text = harness.run_tool(["tile-report", saved]).stdout
    assert "that the cross-lane units set" in text and advice in text


def test_a_third_buffer():
    """Every fourth step has much to do, during which HBM can get ahead."""
    x = np.ones((48 * 256, 512), np.float32)

    def step(x_ref, out_ref):
        rounds = jnp.where(pl.program_id(0) % 4 == 0, 24, 0)
        grow = lambda _, y: y + x_ref[...]
        out_ref[...] = jax.lax.fori_loop(0, rounds, grow, x_ref[...])[:8]

    def specs(**options):
        return {
            "grid": (48,),
            "in_specs": [pl.BlockSpec((256, 512), lambda i: (i, 0), **options)],
            "out_specs": pl.BlockSpec((8, 512), lambda i: (i, 0)),
        }

    def report_of(body, **options):
        call = pl.pallas_call(body, x[: 48 * 8], **options)
        return harness.compile_jax(call, x, mcpu="tpu-v5e").report(x)

    def deeper(x_ref, out_ref):
        pltpu.emit_pipeline(step, **specs(pipeline_mode=pl.Buffered(3)))(x_ref, out_ref)

    before = report_of(step, **specs())
    (advice,) = (text for text in before["advice"] if "third buffer" in text)
    anywhere = pl.BlockSpec(memory_space=pl.ANY)
    after = report_of(deeper, in_specs=[anywhere], out_specs=anywhere)
    gain = 100 * (1 - after["cycles"] / before["cycles"])
    assert 5 < gain <= int(re.search(r"up to (\d+)%", advice)[1]), (gain, advice)


def measure(body, result, *arrays, mcpu="tpu-v5e", **options):
    call = pl.pallas_call(body, result, **options)
    return harness.compile_jax(call, *arrays, mcpu=mcpu).report(*arrays)


def assert_helps(cause, before, after):
    """The gain is a good part of the most that was promised."""
    promised = [gain["share"] for gain in before["gains"] if gain["cause"] == cause]
    gain = 1 - after["cycles"] / before["cycles"]
    assert promised and promised[0] / 2 < gain < promised[0] + 0.1, (
        gain,
        before["advice"],
    )
    assert cause not in [gain["cause"] for gain in after["gains"]], after["advice"]


def elementwise(function, shape, rows, dtype=np.float32, **options):
    def body(x_ref, out_ref):
        out_ref[...] = function(x_ref[...])

    x, spec = np.ones(shape, dtype), pl.BlockSpec((rows, shape[1]), lambda i: (i, 0))
    return measure(
        body, x, x, grid=(shape[0] // rows,), in_specs=[spec], out_specs=spec, **options
    )


def test_padding():
    before = elementwise(jnp.negative, (32768, 32), 2048)
    assert_helps("padding", before, elementwise(jnp.negative, (8192, 128), 2048))


def test_small_copies():
    before = elementwise(jnp.negative, (8192, 256), 8)
    assert_helps("small_copies", before, elementwise(jnp.negative, (8192, 256), 1024))


def test_emulation():
    def measure_in(dtype):
        def grow(x):
            return jax.lax.fori_loop(
                0, 20, lambda _, y: y * y + y, x.astype(dtype)
            ).astype(x.dtype)

        return elementwise(grow, (2048, 256), 256, mcpu="tpu-v4")

    assert_helps("emulation", measure_in(jnp.bfloat16), measure_in(jnp.float32))


def test_a_relayout():
    def measure_with(turn):
        def grow(x):
            return jax.lax.fori_loop(0, 10, lambda _, y: turn(y) + 1, x)

        return elementwise(grow, (2048, 256), 256)

    before = measure_with(
        lambda y: y.reshape(256, 8, 32).swapaxes(0, 1).reshape(256, 256)
    )
    assert_helps("relayout", before, measure_with(lambda y: y))


def product(rows, columns, size=2048, **options):
    def body(x_ref, w_ref, out_ref):
        out_ref[...] = jnp.dot(
            x_ref[...], w_ref[...], preferred_element_type="float32"
        ).astype(out_ref.dtype)

    x, w = np.ones((2048, size), jnp.bfloat16), np.ones((size, size), jnp.bfloat16)
    blocks = [
        pl.BlockSpec((rows, size), lambda i, j: (i, 0)),
        pl.BlockSpec((size, columns), lambda i, j: (0, j)),
    ]
    out = pl.BlockSpec((rows, columns), lambda i, j: (i, j))
    return measure(
        body,
        x,
        x,
        w,
        grid=(2048 // rows, size // columns),
        in_specs=blocks,
        out_specs=out,
        **options,
    )


def test_repeated_fetches():
    assert_helps("repeated_fetches", product(128, 512), product(1024, 512))


def test_blocks_too_small_for_the_matrix_unit():
    before, after = (product(2048, columns, mcpu="tpu-7x") for columns in (128, 256))
    assert_helps("matrix_blocks", before, after)


def test_two_reports_line_by_line():
    def save(name, line, count):
        source = scratch / name / "k.py"
        source.parent.mkdir()
        source.write_text("\n" * line + "kept()\nchanged()\n")
        places = "".join(
            f'.location {n}, file="{source}", line={line + n + 1}\n' for n in (0, 1)
        )
        built = program(
            "sadd s0, s1, s2 #0\n" * 9 + "sadd s0, s1, s2 #1\n" * count + places,
            "tpu-v4",
        )
        built.report()
        return built.path.with_name("report.json").rename(
            scratch / name / "report.json"
        )

    with tempfile.TemporaryDirectory() as folder:
        scratch = pathlib.Path(folder)
        reports = save("old", 0, 50), save("new", 3, 20)
        text = harness.run_tool(["tile-report", *reports, "--format=difference"]).stdout
    assert re.search(
        r"k.py:5 +50 +20 +-30 +changed.*k.py:4 +9 +9 +\+0 +kept", text, re.S
    ), text


def test_a_kernel_at_its_floor_gets_none():
    x = np.ones((4096, 1024), np.float32)
    spec = pl.BlockSpec((256, 1024), lambda i: (i, 0))

    def body(x_ref, out_ref):
        out_ref[...] = x_ref[...] * 2

    call = pl.pallas_call(body, x, grid=(16,), in_specs=[spec], out_specs=spec)
    assert harness.compile_jax(call, x, mcpu="tpu-v5e").report(x)["advice"] == []


harness.run_tests(globals())
