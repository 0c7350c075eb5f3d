"""The only module that uses JAX's private API.

It lets the CPU back end lower Pallas kernels as a TPU's would, and hands each
resulting Mosaic call to Python. Outside `simulate`, JAX behaves as before.
"""

import contextvars
import dataclasses
import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any

import jax
from jax._src import config, core, effects, source_info_util, tpu_custom_call
from jax._src.interpreters import mlir, pxla
from jax._src.pallas import mpmd, pallas_call

# Takes a traceable function that is one Mosaic call, its arguments' shapes and its
# name. Returns the function of NumPy arrays that runs it.
Build = Callable[
    [Callable[..., Any], Sequence[jax.ShapeDtypeStruct], str], Callable[..., Any]
]
# Takes a function that runs a computation to its end, and returns its result.
Supervise = Callable[[Callable[[], Any]], Any]

# The newest that the compiler reads.
_NEWEST_MOSAIC_VERSION = 15

# The CPU module whose kernel is being lowered as if for a TPU.
_host_module: contextvars.ContextVar[Any] = contextvars.ContextVar("host", default=None)


def embedding_constants() -> Any:
    """A context in which large constants do not become arguments of a program."""
    return config.embedded_constants_max_bytes(sys.maxsize)


def _lower_kernel_for_tpu(primitive: Any, is_active: Callable[[], bool]) -> None:
    usual = mlir._lowerings[primitive].rule

    def lower(ctx: Any, *operands: Any, **params: Any) -> Any:
        if not is_active() or params.get("interpret"):
            return usual(ctx, *operands, **params)
        module = ctx.module_context.replace(platforms=("tpu",))
        tpu_ctx = ctx.replace(module_context=module, platforms=None)
        token = _host_module.set(ctx.module_context)
        try:
            results = usual(tpu_ctx, *operands, **params)
        finally:
            _host_module.reset(token)
        ctx.tokens_out = tpu_ctx.tokens_out
        return results

    mlir.register_lowering(primitive, lower, platform="cpu")


class _RunsKernel(effects.Effect):
    """Keeps a kernel that has no results, since it may still print or fail."""


def _as_function(lower: Callable[..., Any], outputs: Any) -> Callable[..., Any]:
    """A traceable function that is lowered by `lower`."""
    primitive = core.Primitive("mosaic_call")
    primitive.multiple_results = True
    described = outputs, {_RunsKernel()}
    primitive.def_effectful_abstract_eval(lambda *_: described)
    mlir.register_lowering(primitive, lower)
    # Reports charge the kernel's block copies to the line that called it.
    origin = source_info_util.current().traceback

    def call(*arrays: Any) -> Any:
        with source_info_util.user_context(origin):
            return primitive.bind(*arrays)

    return call


def _lower_mosaic_to_callback(build: Build) -> None:
    usual = tpu_custom_call._tpu_custom_call_lowering
    effects.lowerable_effects.add_type(_RunsKernel)

    def lower(ctx: Any, *operands: Any, **params: Any) -> Any:
        host = _host_module.get()
        if host is None:
            return usual(ctx, *operands, **params)
        # Memory spaces and sharding mean nothing to a callback.
        inputs, outputs = (
            [core.ShapedArray(a.shape, a.dtype) for a in map(core.physical_aval, avals)]
            for avals in (ctx.avals_in, ctx.avals_out)
        )
        params.update(
            out_avals=outputs,
            has_side_effects=tpu_custom_call.TpuSideEffectType.SIDE_EFFECTING,
        )
        callback = build(
            _as_function(functools.partial(usual, **params), outputs),
            [jax.ShapeDtypeStruct(a.shape, a.dtype) for a in inputs],
            params["kernel_name"] or "kernel",
        )
        ctx = dataclasses.replace(
            ctx, module_context=host, avals_in=inputs, avals_out=outputs
        )
        results, _, _ = jax.interpreters.mlir.emit_python_callback(
            ctx, callback, None, operands, inputs, outputs, has_side_effect=True
        )
        return results

    # Pallas calls this by name, and not through a primitive.
    tpu_custom_call._tpu_custom_call_lowering = lower


def _write_newest_version(is_active: Callable[[], bool]) -> None:
    """With no TPU attached, JAX picks an old version that lacks some features."""
    usual = tpu_custom_call.get_ir_version

    def get_ir_version(ctx: Any) -> int | None:
        return _NEWEST_MOSAIC_VERSION if is_active() else usual(ctx)

    tpu_custom_call.get_ir_version = get_ir_version


def _run_to_the_end(supervise: Supervise, is_active: Callable[[], bool]) -> None:
    usual = pxla.ExecuteReplicated.__call__

    def call(self: Any, *arguments: Any) -> Any:
        if not is_active() or not self.has_host_callbacks:
            return usual(self, *arguments)
        # This keeps later calls off the path that never enters Python.
        self.has_unordered_effects = True

        def run() -> Any:
            results = jax.block_until_ready(usual(self, *arguments))
            jax.effects_barrier()
            return results

        return supervise(run)

    pxla.ExecuteReplicated.__call__ = call  # type: ignore[method-assign]


def install(is_active: Callable[[], bool], build: Build, supervise: Supervise) -> None:
    for primitive in pallas_call.pallas_call_p, mpmd.mpmd_map_p:
        _lower_kernel_for_tpu(primitive, is_active)
    _lower_mosaic_to_callback(build)
    _write_newest_version(is_active)
    _run_to_the_end(supervise, is_active)
