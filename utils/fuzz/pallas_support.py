"""What the generators of Pallas calls share."""

from collections.abc import Callable, Sequence
from typing import Any

import jax.numpy as jnp
from generator import Array, Case, Choices, Discard
from tile_tpu._lowering import lower


def draw_type(choices: Choices) -> Any:
    return choices.pick([jnp.float32, jnp.float32, jnp.bfloat16, jnp.int8, jnp.int4])


def draw_array(choices: Choices, shape: Sequence[int], dtype: Any) -> Array:
    """Small whole numbers, so that every type holds them and sums are exact."""
    return choices.numpy().integers(-7, 8, tuple(shape)).astype(dtype)


def make_case(
    function: Callable[..., Any], inputs: Sequence[Array], expected: Sequence[Array]
) -> Case:
    """These kernels ask nothing about the chip, so one text serves every generation."""
    try:
        text = lower(function, inputs).as_text()
    except (NotImplementedError, ValueError) as refusal:
        raise Discard(f"JAX: {str(refusal)[:60]}") from refusal
    return Case(lambda _: text, ".mlir", inputs, expected)
