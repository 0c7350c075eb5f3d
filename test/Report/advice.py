# RUN: %python %s
"""The floor takes in every unit, and following a report's advice helps."""

import json
import re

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
    (advice,) = report["advice"]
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


def test_a_kernel_at_its_floor_gets_none():
    x = np.ones((4096, 1024), np.float32)
    spec = pl.BlockSpec((256, 1024), lambda i: (i, 0))

    def body(x_ref, out_ref):
        out_ref[...] = x_ref[...] * 2

    call = pl.pallas_call(body, x, grid=(16,), in_specs=[spec], out_specs=spec)
    assert harness.compile_jax(call, x, mcpu="tpu-v5e").report(x)["advice"] == []


harness.run_tests(globals())
