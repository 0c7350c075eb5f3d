"""What the generators of Pallas calls share."""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from generator import Array, Case, Choices, Discard


def draw_type(choices: Choices) -> Any:
    return choices.pick([jnp.float32, jnp.float32, jnp.bfloat16, jnp.int8, jnp.int4])


def draw_array(choices: Choices, shape: Sequence[int], dtype: Any) -> Array:
    """Small whole numbers, so that every type holds them and sums are exact."""
    return choices.numpy().integers(-7, 8, tuple(shape)).astype(dtype)


def make_case(
    function: Callable[..., Any], inputs: Sequence[Array], expected: Sequence[Array]
) -> Case:
    """These kernels ask nothing about the chip, so one text serves every generation."""
    device = jax.sharding.AbstractDevice("TPU v5 lite", 1, platform="tpu")
    mesh = jax.sharding.AbstractMesh((), (), abstract_device=device)
    try:
        with jax.sharding.use_abstract_mesh(mesh):
            traced = jax.jit(function, keep_unused=True).trace(*inputs)
            text = traced.lower(lowering_platforms=("tpu",)).as_text()
    except (NotImplementedError, ValueError) as refusal:
        raise Discard(f"JAX: {str(refusal)[:60]}") from refusal
    return Case(lambda _: text, ".mlir", inputs, expected)
