"""Lowers JAX functions for a TPU, with none attached."""

from collections.abc import Callable, Sequence
from typing import Any

import jax


def lower(
    function: Callable[..., Any],
    arguments: Sequence[Any],
    device_kind: str = "TPU v5 lite",
    donated: Sequence[int] = (),
) -> jax.stages.Lowered:
    """The program is for one core, and takes every argument, used or not."""
    device = jax.sharding.AbstractDevice(device_kind, 1, platform="tpu")
    mesh = jax.sharding.AbstractMesh((), (), abstract_device=device)
    with jax.sharding.use_abstract_mesh(mesh):
        jitted = jax.jit(function, keep_unused=True, donate_argnums=donated)
        traced: jax.stages.Traced = jitted.trace(*arguments)
        lowered: jax.stages.Lowered = traced.lower(lowering_platforms=("tpu",))
    return lowered
