"""Lets the CPU back end lower Pallas kernels as a TPU's would, and hands each
resulting Mosaic call to Python."""

import contextvars
import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np
from jax._src import core, effects, source_info_util, tpu_custom_call
from jax._src.frozen_dict import FrozenDict
from jax._src.interpreters import mlir, partial_eval, pxla
from jax._src.lax import lax
from jax._src.pallas import core as pallas_core
from jax._src.pallas import mpmd, pallas_call

from tile_tpu import _errors


@dataclasses.dataclass(frozen=True)
class KernelCall:
    """Operands and results go by their positions."""

    name: str
    place: tuple[str, int]
    """The file and the line of the kernel."""
    function: Callable[..., Any]
    """A traceable function that is the one Mosaic call."""
    operands: Sequence[jax.ShapeDtypeStruct]
    results: Sequence[jax.ShapeDtypeStruct]
    aliases: dict[int, int]
    """The operand that each of these results overwrites."""
    unused_results: Sequence[int]
    semaphore_operands: Sequence[int]
    semaphore_results: Sequence[int]


# Returns the function of NumPy arrays that runs a call.
Build = Callable[[KernelCall], Callable[..., Any]]
# Takes a function that runs a computation to its end, and returns its result.
Supervise = Callable[[Callable[[], Any]], Any]

# The key, in a kernel's metadata, of the results that nothing uses.
_UNUSED = "tile_unused_results"
_POISON = 0x7FFF7FFF

# The context in a CPU module, and the place, of the kernel being lowered for a TPU.
_host: contextvars.ContextVar[Any] = contextvars.ContextVar("host", default=None)


def _get_place(params: dict[str, Any]) -> tuple[str, int]:
    """Where the kernel's function is."""
    body = params.get("jaxpr") or params["jaxprs"][0]
    return body.debug_info.func_filename or "<kernel>", body.debug_info.func_lineno or 0


def _lower_kernel_for_tpu(primitive: Any, is_active: Callable[[], bool]) -> None:
    usual = mlir._lowerings[primitive].rule

    def lower(ctx: Any, *operands: Any, **params: Any) -> Any:
        if is_active() and params.get("interpret"):
            _errors.warn(
                "this kernel has interpret=True, so JAX interprets it and Tile does "
                "not simulate it",
                *_get_place(params),
            )
        if not is_active() or params.get("interpret"):
            return usual(ctx, *operands, **params)
        module = ctx.module_context.replace(platforms=("tpu",))
        tpu_ctx = ctx.replace(module_context=module, platforms=None)
        token = _host.set((ctx, _get_place(params)))
        try:
            results = usual(tpu_ctx, *operands, **params)
        finally:
            _host.reset(token)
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


def _find_semaphores(avals: Sequence[Any]) -> list[int]:
    return [
        position
        for position, aval in enumerate(avals)
        if hasattr(aval, "dtype")
        and jax.numpy.issubdtype(aval.dtype, pallas_core.semaphore_dtype)
    ]


def _lower_mosaic_to_callback(build: Build) -> None:
    usual = tpu_custom_call._tpu_custom_call_lowering
    effects.lowerable_effects.add_type(_RunsKernel)

    def lower(ctx: Any, *operands: Any, **params: Any) -> Any:
        if _host.get() is None:
            return usual(ctx, *operands, **params)
        host, place = _host.get()
        # Memory spaces and sharding mean nothing to a callback.
        inputs, outputs = (
            [core.ShapedArray(a.shape, a.dtype) for a in map(core.physical_aval, avals)]
            for avals in (ctx.avals_in, ctx.avals_out)
        )
        metadata = dict(params["metadata"] or {})
        unused = [int(position) for position in metadata.pop(_UNUSED, "").split()]
        params.update(
            out_avals=outputs,
            has_side_effects=tpu_custom_call.TpuSideEffectType.SIDE_EFFECTING,
            metadata=metadata or None,
        )
        call = KernelCall(
            name=params["kernel_name"] or "kernel",
            place=place,
            function=_as_function(functools.partial(usual, **params), outputs),
            operands=[jax.ShapeDtypeStruct(a.shape, a.dtype) for a in inputs],
            results=[jax.ShapeDtypeStruct(a.shape, a.dtype) for a in outputs],
            aliases={to: source for source, to in params["input_output_aliases"]},
            unused_results=unused,
            # Semaphores have become integers by now, and operands may precede them.
            semaphore_operands=[
                position + len(inputs) - len(host.avals_in)
                for position in _find_semaphores(host.avals_in)
            ],
            semaphore_results=_find_semaphores(host.avals_out),
        )
        callback = build(call)
        ctx = dataclasses.replace(
            ctx, module_context=host.module_context, avals_in=inputs, avals_out=outputs
        )
        results, _, _ = jax.interpreters.mlir.emit_python_callback(
            ctx, callback, None, operands, inputs, outputs, has_side_effect=True
        )
        return results

    # Pallas calls this by name, and not through a primitive.
    tpu_custom_call._tpu_custom_call_lowering = lower


def _note_unused_results(is_active: Callable[[], bool]) -> None:
    """Kernels use outputs as scratch, and a race on one of those is harmless."""
    usual = partial_eval.dce_rules[pallas_call.pallas_call_p]

    def eliminate(used_results: list[bool], *arguments: Any) -> Any:
        used_operands, call = usual(used_results, *arguments)
        if is_active() and call is not None and not all(used_results):
            unused = " ".join(str(n) for n, used in enumerate(used_results) if not used)
            metadata = FrozenDict({**(call.params["metadata"] or {}), _UNUSED: unused})
            call = call.replace(params={**call.params, "metadata": metadata})
        return used_operands, call

    partial_eval.dce_rules[pallas_call.pallas_call_p] = eliminate


def _poison_empty_arrays(is_active: Callable[[], bool]) -> None:
    """The CPU would fill them with zeros, which a kernel could then rely on."""
    usual = mlir._lowerings[lax.empty_p].rule

    def lower(ctx: Any, **params: Any) -> Any:
        (aval,) = ctx.avals_out
        if not is_active() or jax.numpy.issubdtype(aval.dtype, jax.dtypes.extended):
            return usual(ctx, **params)
        is_float = jax.numpy.issubdtype(aval.dtype, np.inexact)
        element = np.array(np.nan if is_float else _POISON).astype(aval.dtype)
        filled = mlir.broadcast_in_dim(
            ctx, mlir.ir_constant(element), aval, broadcast_dimensions=[]
        )
        return [filled]

    mlir.register_lowering(lax.empty_p, lower, platform="cpu")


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
    _note_unused_results(is_active)
    _poison_empty_arrays(is_active)
    _run_to_the_end(supervise, is_active)
