# RUN: %python %s
"""Lines, scopes and marks reach the report from Python."""

import contextlib
import re

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import pallas as pl


def report_of(function, *inputs, mcpu="tpu-v4"):
    text = harness.lower_jax(function, *inputs, mcpu=mcpu, debug_info=True)
    built = harness.compile_text(text, ".mlir", mcpu)
    report = built.report(*inputs)
    assert abs(sum(line["cycles"] for line in report["lines"]) - report["cycles"]) < 1
    return report, built


def lines_with(report, field):
    return {line["source"].strip() for line in report["lines"] if line[field]}


def kernel_with(scope):
    def body(x_ref, out_ref):
        with scope("outer"):
            x = x_ref[...] * x_ref[...]
            with scope("inner"):
                y = x.T
        out_ref[...] = y + 1

    return pl.pallas_call(body, jax.ShapeDtypeStruct((128, 128), jnp.int32))


def test_kernel():
    x = np.ones((128, 128), np.int32)
    report, built = report_of(kernel_with(jax.named_scope), x)
    assert [scope["name"] for scope in report["scopes"]] == ["outer", "outer/inner"]
    assert lines_with(report, "emulated") == {"x = x_ref[...] * x_ref[...]"}
    assert lines_with(report, "relayouts") == {"y = x.T"}
    assert (
        report_of(kernel_with(jax.named_scope), x, mcpu="tpu-v5e")[0]["emulated"] == 0
    )

    _, plain = report_of(kernel_with(lambda name: contextlib.nullcontext()), x)
    code = lambda program: re.sub(
        r"(?m) *#\d+|^\s*\.location.*\n", "", program.assembly
    )
    assert code(plain) == code(built)


def test_whole_program():
    @jax.jit
    def square(x):
        with jax.named_scope("callee"):
            return x @ x

    def function(x):
        with jax.named_scope("first"):
            x = jnp.where(x > 0, jnp.tanh(x), x)
        with jax.named_scope("second"):
            return jax.lax.fori_loop(0, 3, lambda i, y: square(y), x)

    report, _ = report_of(function, np.zeros((128, 128), np.float32))
    names = [scope["name"] for scope in report["scopes"]]
    assert names == ["first", "second", "second/callee"], names
    assert "return x @ x" in lines_with(report, "cycles")


def test_spills():
    # All 40 loads precede the stores, and v4 has 32 registers.
    point = "  %p{0} = getelementptr <1024 x i32>, ptr %p, i32 {0}\n".format
    load = "  %v{0} = load <1024 x i32>, ptr %p{0}\n".format
    store = "  store <1024 x i32> %v{0}, ptr %p{0}\n".format
    body = "".join(point(n) + load(n) for n in range(40))
    body += "  fence seq_cst\n" + "".join(store(n) for n in range(40))
    text = f"define void @f(ptr %p) {{\n{body}  ret void\n}}"
    built = harness.compile_text(text, ".ll", "tpu-v4")
    report = built.report(np.zeros((40, 1024), np.int32))
    assert report["spills"] >= 2 * 8 and report["vmem"]["spill_bytes"] >= 8 * 4096


harness.run_tests(globals())
