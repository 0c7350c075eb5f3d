# RUN: rm -rf %t && env PYTHONPATH=%root/python:%root/examples TILE_CACHE_DIR=%t \
# RUN:   %python -m pytest -q -p no:cacheprovider %s
"""simulate(), compile() and the reports, as a user of the package sees them."""

import functools
import html
import inspect
import json
import os
import subprocess
import sys
import traceback

import jax
import jax.numpy as jnp
import kernels
import numpy as np
import pytest
import tile_tpu
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu

jax.config.update("jax_enable_checks", True)

X = np.arange(16 * 128, dtype=np.float32).reshape(16, 128)
add = functools.partial(kernels.add, block_rows=8)


def elementwise(function, x):
    def kernel(x_ref, o_ref):
        o_ref[...] = function(x_ref[...])

    return pl.pallas_call(kernel, kernels.like(x))(x)


def marked_line(function):
    lines, first = inspect.getsourcelines(function)
    return first + next(i for i, line in enumerate(lines) if "# faulty" in line)


def test_each_call_has_a_report():
    @jax.jit
    def thrice(x):
        return jax.lax.fori_loop(0, 2, lambda _, total: add(total, x), x)

    with tile_tpu.simulate("v5e") as run:
        np.testing.assert_array_equal(add(X, X), 2 * X)
        for _ in range(2):
            np.testing.assert_array_equal(thrice(X), 3 * X)
    assert len(run.reports) == 5
    assert len({report.cycles for report in run.reports}) == 1
    assert all(line["file"] for line in run.reports[0].data["lines"][:1])
    assert run.reports[0].cycles > run.reports[0].floor_cycles > 0


def test_one_jitted_function_on_several_chips():
    function = jax.jit(
        lambda x: elementwise(lambda v: v + pltpu.get_tpu_info().generation, x)
    )
    for chip, generation in ("v4", 4), ("ghostlite", 6), ("v4", 4):
        with tile_tpu.simulate(chip) as run:
            assert pltpu.get_tpu_info().generation == generation
            np.testing.assert_array_equal(function(X), X + generation)
        assert [report.chip for report in run.reports] == [run.chip.name]
    with pytest.raises(ValueError, match="interpret mode"):
        jax.jit(add)(X, X)


def test_grad_and_vmap():
    @jax.custom_vjp
    def square(x):
        return elementwise(jnp.square, x)

    square.defvjp(lambda x: (square(x), x), lambda x, dy: (add(x, x) * dy,))
    batch = np.stack([X, -X])
    with tile_tpu.simulate() as run:
        slopes = jax.vmap(jax.grad(lambda x: square(x).sum()))(batch)
    np.testing.assert_array_equal(slopes, 2 * batch)
    assert len(run.reports) == 2


@pytest.mark.parametrize(
    "dtype",
    [jnp.bfloat16, jnp.int4, jnp.uint4, jnp.float8_e4m3fn, jnp.float8_e5m2, bool],
)
def test_narrow_types(dtype):
    x = np.int32(X % 13 - 6).astype(dtype)
    with tile_tpu.simulate():
        inside = elementwise(lambda v: v, x)
    whole = tile_tpu.compile(jnp.transpose, x)(x)
    for result, expected in (inside, x), (whole, x.T):
        assert result.dtype == x.dtype
        np.testing.assert_array_equal(np.float32(result), np.float32(expected))


def get_mesh():
    if jax.__version_info__ < (0, 11):
        return pltpu.create_tensorcore_mesh("core")
    return pltpu.TensorCoreMesh(axis_name="core")


def test_kernel_over_a_mesh_of_one_core():
    with tile_tpu.simulate() as run:

        @pl.kernel(out_type=kernels.like(X), mesh=get_mesh())
        def copy(x_ref, o_ref):
            pltpu.sync_copy(x_ref, o_ref)

        np.testing.assert_array_equal(copy(X), X)
    assert len(run.reports) == 1


def test_kernels_print(capsys):
    def kernel(x_ref):
        pl.debug_print("seen {}", x_ref[0])

    with tile_tpu.simulate():
        spec = pl.BlockSpec(memory_space=pltpu.SMEM)
        keep = pltpu.CompilerParams(has_side_effects=True)
        pl.pallas_call(kernel, (), in_specs=[spec], compiler_params=keep)(np.int32([7]))
    assert capsys.readouterr().out == "seen 7\n"


def test_fault_points_at_the_line_on_every_call():
    def kernel(at_ref, x_ref, o_ref):
        o_ref[...] = x_ref[pl.ds(at_ref[0], 8)]  # faulty

    specs = [pl.BlockSpec(memory_space=pltpu.SMEM), pl.BlockSpec()]
    call = jax.jit(pl.pallas_call(kernel, kernels.like(X[:8]), in_specs=specs))
    with tile_tpu.simulate():
        for _ in range(2):
            np.testing.assert_array_equal(call(np.int32([8]), X), X[8:])
            with pytest.raises(tile_tpu.SimulationError, match="bounds") as caught:
                call(np.int32([9]), X)
    assert (caught.value.filename, caught.value.lineno) == (
        __file__,
        marked_line(kernel),
    )
    assert "# faulty" in traceback.format_tb(caught.tb)[-1]


def test_compile_error_points_at_the_line():
    def function(x):
        return jax.ffi.ffi_call("elsewhere", jax.typeof(x))(x)  # faulty

    with pytest.raises(tile_tpu.CompileError, match="elsewhere") as caught:
        tile_tpu.compile(function, X)
    assert caught.value.lineno == marked_line(function)


def test_static_and_donated_arguments():
    def function(x, rows, *, mode):
        return x.at[:rows].set(len(mode))

    x = jnp.zeros((4096, 128))
    choices = {"static_argnames": ["rows", "mode"], "donate_argnums": 0}
    program = tile_tpu.compile(function, x, 8, mode="abc", **choices)
    with pytest.raises(TypeError, match="was compiled for"):
        program(x, 9, mode="abc")
    assert program(x, 8, mode="abc").sum() == 3 * 8 * 128
    assert x.is_deleted()
    assert program.report().data["hbm_bytes_written"] == 8 * 128 * 4


def test_kernel_that_does_not_fit():
    call = pl.pallas_call(
        lambda x_ref, o_ref, big_ref: pltpu.sync_copy(x_ref, big_ref.at[:16, :128]),
        kernels.like(X),
        scratch_shapes=[pltpu.VMEM((4096, 2048), jnp.float32)],
    )
    with (
        tile_tpu.simulate("v4"),
        pytest.raises(tile_tpu.CompileError, match="(?s)out of VMEM.*4096x2048xf32"),
    ):
        call(X)


def test_program_takes_pytrees_scalars_and_keys():
    def function(state, key, *, scale):
        total = add(state["x"], state["y"][0]) * scale
        return {"total": total, "key": jax.random.fold_in(key, 1), "none": None}

    state, key = {"x": X, "y": (X + 1,), "unused": X[0]}, jax.random.key(3)
    program = tile_tpu.compile(function, state, key, scale=1.0, chip="v6e")
    assert "tpu-v6e" in program.assembly
    result = program(state, key, scale=0.5)
    np.testing.assert_array_equal(result["total"], X + 0.5)
    assert result["key"] == jax.random.fold_in(key, 1) and result["none"] is None
    with pytest.raises(TypeError, match=r"args\[0\]\['x'\] is float32\[8, 128\]"):
        program({**state, "x": X[:8]}, key, scale=1.0)
    with pytest.raises(TypeError, match="was called with"):
        program(state, key)


def test_closed_over_constants():
    large = jnp.asarray(X)
    function = lambda x: add(x, large) + X
    np.testing.assert_array_equal(tile_tpu.compile(function, X)(X), 3 * X)
    with tile_tpu.simulate() as run:
        np.testing.assert_array_equal(jax.jit(function).lower(X).compile()(X), 3 * X)
    assert len(run.reports) == 1


def test_forms_of_a_report(tmp_path):
    report = tile_tpu.compile(add, kernels.like(X), kernels.like(X)).report()
    assert report.bound in " ".join(str(report).split())
    assert json.loads(report.to_json())["cycles"] == report.cycles
    assert html.escape(report.to_html()) in report._repr_html_()
    report.save(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text() == report.to_html()
    report.save_trace(tmp_path / "trace.json")
    assert json.loads((tmp_path / "trace.json").read_text())["traceEvents"]


def test_compare_generations():
    table = tile_tpu.compare(add, X, X, chips=["v3", "7x"])
    assert [report.chip for report in table.reports] == ["v3", "7x"]
    assert "v3" in str(table) and "7x" in str(table)


def test_names_of_chips():
    for name in "v5p", "tpu-v5p", "viperfish", "TPU v5":
        assert tile_tpu.get_chip(name).name == "v5p"
    with pytest.raises(ValueError, match="did you mean 'v6e'"):
        tile_tpu.get_chip("v6ee")


def test_a_tool_that_cannot_start_says_why(tmp_path):
    # The dynamic loader ends a program this way.
    tool = tmp_path / "llc-tile"
    tool.write_text("#!/bin/sh\necho 'libMLIR.so.22.1: not found' >&2\nexit 127\n")
    tool.chmod(0o755)
    done = subprocess.run(
        [sys.executable, "-c", "import tile_tpu; tile_tpu.chips()"],
        env={**os.environ, "PATH": os.fspath(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert "llc-tile ended with status 127:\nlibMLIR.so.22.1" in done.stderr
