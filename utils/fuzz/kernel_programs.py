"""Pallas kernels: chains of the steps in kernel_steps.py, with NumPy's answers."""

import math
from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
import kernel_steps as steps
import kernel_tiles
import numpy as np
from generator import Array, Case, Choices, Discard
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu
from tile_tpu import _lowering

BATCH = 1
MOST_STEPS = 7
# Keeps a kernel within the smallest VMEM, padding included.
MOST_PADDED_ELEMENTS = 1 << 18


def fits(shape: Sequence[int]) -> bool:
    *leading, rows, columns = (1, *shape)
    padded = math.prod(leading) * math.ceil(rows / 8) * math.ceil(columns / 128) * 1024
    return len(shape) <= 4 and padded <= MOST_PADDED_ELEMENTS


class Kernel:
    def __init__(self, choices: Choices) -> None:
        self.choices = choices
        self.rng = choices.numpy()
        # NumPy's value of each input and step. A step refers to these by number.
        self.values: list[Array] = []
        self.inputs: list[int] = []
        self.steps: dict[int, tuple[steps.Step, list[int]]] = {}

    def add_input(self, shape: Sequence[int], dtype: Any) -> int:
        low = 0 if dtype in steps.UNSIGNED else -5
        self.inputs.append(len(self.values))
        self.values.append(self.rng.integers(low, 8, shape).astype(dtype))
        return self.inputs[-1]

    def find_operand(self, shape: Sequence[int], dtype: Any) -> int:
        known = [
            number
            for number, value in enumerate(self.values)
            if (value.shape, value.dtype) == (tuple(shape), dtype)
        ]
        if known and self.choices.chance(0.6):
            return self.choices.pick(known)
        return self.add_input(shape, dtype)

    def add_step(self, step: steps.Step, first: int) -> int:
        """Returns the number of the result, or `first` if that would be too large."""
        if not all(fits(shape) for shape, _ in step.others):
            return first
        operands = [first, *(self.find_operand(*other) for other in step.others)]
        with np.errstate(all="ignore"):
            arguments = [self.values[number] for number in operands]
            result = np.asarray(step.function(steps.Context(np, 0), *arguments))
        if not fits(result.shape) or not np.isfinite(steps.widen(result)).all():
            return first
        self.steps[len(self.values)] = step, operands
        self.values.append(result)
        return len(self.values) - 1

    def lower(self, results: list[int]) -> str:
        def body(zero_ref: Any, *refs: Any) -> None:
            context = steps.Context(jnp, zero_ref[0])
            values = {number: refs[i][...] for i, number in enumerate(self.inputs)}
            for number, (step, operands) in self.steps.items():
                values[number] = step.function(context, *map(values.get, operands))
            for ref, number in zip(refs[len(self.inputs) :], results, strict=True):
                ref[...] = without_negative_zeros(values[number])

        spaces = [pltpu.SMEM] + [pltpu.VMEM] * len(self.inputs)
        call = pl.pallas_call(
            body,
            [self.values[number] for number in results],
            in_specs=[pl.BlockSpec(memory_space=space) for space in spaces],
        )
        return str(_lowering.lower(call, self.arguments()).as_text())

    def arguments(self) -> list[Array]:
        return [np.zeros(1, np.int32), *(self.values[n] for n in self.inputs)]


def without_negative_zeros(x: Any) -> Any:
    """Their sign depends on the order of a sum or a maximum."""
    return x + x.dtype.type(0) if steps.is_float(x.dtype) else x


def draw_shape(choices: Choices, by_rows: bool) -> list[int]:
    if not by_rows and choices.chance(0.1):
        return [choices.integer(1, 32768)]
    sizes = [*steps.SIZES, 384, 640, 1000] if by_rows else steps.SIZES
    shape = [choices.pick(sizes[10 * by_rows :]), choices.pick(sizes)]
    while choices.chance(0.3):
        shape.insert(0, choices.integer(1, 4))
    while not fits(shape):
        shape = shape[1:] if len(shape) > 2 else [shape[0] // 2, shape[1]]
    return shape


def generate(choices: Choices) -> Case:
    kernel = Kernel(choices)
    by_rows = choices.chance(0.35)
    menu = [*steps.ELEMENTWISE, *steps.MOVEMENT, *steps.OTHER, steps.repeat]
    latest = kernel.add_input(draw_shape(choices, by_rows), choices.pick(steps.TYPES))
    results = []
    for _ in choices.repeat(MOST_STEPS):
        draw = choices.pick(steps.BY_ROWS if by_rows and choices.chance(0.9) else menu)
        if choices.chance(0.04):
            draw = choices.pick(kernel_tiles.STEPS)
        if choices.chance(0.15):
            results.append(latest)
            latest = choices.integer(0, len(kernel.values) - 1)
        latest = kernel.add_step(draw(choices, kernel.values[latest]), latest)
    results.append(latest)
    try:
        text = kernel.lower(results)
    except Exception as refusal:
        # Pallas has no common class for the programs that it refuses.
        cause = str(refusal).split("Error details: ")[-1]
        raise Discard(f"Pallas: {cause[:60]}") from None
    expected = [without_negative_zeros(kernel.values[number]) for number in results]
    return Case(lambda _: text, ".mlir", kernel.arguments(), expected)
