# RUN: %python %s
"""What stays out of HBM, what is compiled once, and what reports say of it."""

import re

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

BF16 = jnp.bfloat16
RNG = np.random.default_rng(0)


def normal(*shape, scale=1.0):
    return (RNG.normal(size=shape) * scale).astype(BF16)


def count_moved(report):
    return report["hbm_bytes_read"] + report["hbm_bytes_written"]


def report_of(function, *inputs):
    return harness.compile_jax(function, *inputs, debug_info=True).report(*inputs)


def layer(x, w):
    return jnp.tanh(jnp.dot(x, w, preferred_element_type=jnp.float32)).astype(BF16)


def test_attention_writes_no_scores():
    def attend(q, k, v):
        scores = jnp.einsum("grqd,gkd->grqk", q, k, preferred_element_type=jnp.float32)
        scores = jnp.where(jnp.tri(1024, dtype=bool), scores, -1e30)
        return jnp.einsum("grqk,gkd->grqd", jax.nn.softmax(scores).astype(BF16), v)

    inputs = normal(2, 2, 1024, 128, scale=0.1), *normal(2, 2, 1024, 128)
    harness.check_jax(attend, *inputs, tolerance=0.1)
    assert report_of(attend, *inputs)["hbm_bytes_written"] == inputs[0].nbytes


def test_scan_has_the_floor_of_its_layers():
    def run(x, stack, unroll):
        return lax.scan(lambda x, w: (layer(x, w), None), x, stack, unroll=unroll)[0]

    inputs = normal(16, 1024), normal(6, 1024, 1024, scale=0.03)
    floors = []
    for unroll in False, True:
        function = lambda x, stack, unroll=unroll: run(x, stack, unroll)
        harness.check_jax(function, *inputs, tolerance=0.03)
        report = report_of(function, *inputs)
        assert count_moved(report) < 1.1 * inputs[1].nbytes
        floors.append(report["hbm_floor_cycles"])
    assert floors[0] == floors[1]


def test_temporaries_are_no_part_of_the_floor():
    x = np.ones((16384, 1024), np.float32)
    reports = [
        harness.compile_jax(function, x).report(x)
        for function in (lambda x: -x + 1, lambda x: lax.optimization_barrier(-x) + 1)
    ]
    assert [count_moved(report) // x.nbytes for report in reports] == [2, 4]
    assert reports[0]["hbm_floor_cycles"] == reports[1]["hbm_floor_cycles"]
    assert reports[0]["peak_hbm_bytes"] == 2 * x.nbytes


def test_like_layers_share_code():
    def run(x, *weights):
        for w in weights:
            x = lax.optimization_barrier(layer(x, w))
        return x

    x, weights = normal(512, 512), list(normal(24, 512, 512, scale=0.05))
    harness.check_jax(run, x, *weights[:6], tolerance=0.05)
    pushes = [
        harness.compile_jax(run, x, *weights[:count]).assembly.count("mxu.latch")
        for count in (6, 24)
    ]
    assert pushes[0] == pushes[1]


def test_table_of_kernels():
    def run(x, stack):
        def loss(stack):
            last = lax.scan(lambda x, w: (layer(x, w), None), x, stack)[0]
            return last.astype(jnp.float32).sum()

        return jax.grad(loss)(stack)

    inputs = normal(512, 512), normal(3, 512, 512, scale=0.05)
    harness.check_jax(run, *inputs, tolerance=0.05)
    program = harness.compile_jax(run, *inputs, debug_info=True)
    report = program.report(*inputs)
    kernels = report["kernels"]
    assert abs(sum(k["cycles"] for k in kernels) - report["cycles"]) < 1
    assert sum(k["hbm_bytes"] for k in kernels) == count_moved(report)
    dearest = kernels[0]
    assert dearest["name"] and 0 < dearest["floor_cycles"] < dearest["cycles"]
    assert layer.__code__.co_firstlineno + 1 in [at["line"] for at in dearest["lines"]]
    assert not any(b["type"].endswith("x128xi32") for b in report["vmem"]["buffers"])

    saved = program.path.with_name("report.json")
    text = harness.run_tool(["tile-report", str(saved)]).stdout
    assert re.search(rf"\n  {dearest['name']} .* fusion.py:\d+", text)


harness.run_tests(globals())
