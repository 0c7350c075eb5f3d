"""Kernels that copy between random views of references, by DMA or through registers.

A view is modelled by applying its steps to an array of the buffer's element numbers.
"""

import dataclasses
import math
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from generator import Array, Case, Choices, Discard
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu
from pallas_support import draw_array, draw_type, make_case

BATCH = 1
MAX_ROWS = 1000


@dataclasses.dataclass
class View:
    """It grows from the view outwards, so that both sides end with the same shape."""

    buffer_shape: list[int]
    # Each takes a reference, and the reference of the run-time numbers.
    on_reference: list[Callable[[Any, Any], Any]] = dataclasses.field(
        default_factory=list
    )
    # Each takes element numbers, with a last dimension for the parts of a word.
    on_numbers: list[Callable[[Array], Array]] = dataclasses.field(default_factory=list)

    def prepend(
        self,
        shape: list[int],
        on_reference: Callable[[Any, Any], Any],
        on_numbers: Callable[[Array], Array],
    ) -> None:
        self.buffer_shape = shape
        self.on_reference.insert(0, on_reference)
        self.on_numbers.insert(0, on_numbers)

    def apply(self, ref: Any, numbers_ref: Any) -> Any:
        for step in self.on_reference:
            ref = step(ref, numbers_ref)
        return ref

    def element_numbers(self) -> Array:
        numbers: Array = np.arange(math.prod(self.buffer_shape))
        numbers = numbers.reshape(*self.buffer_shape, 1)
        for step in self.on_numbers:
            numbers = step(numbers)
        return numbers


def add_slice(choices: Choices, view: View, run_time: list[int]) -> None:
    sizes: list[int | None] = list(view.buffer_shape)
    if len(sizes) < 4 and choices.chance(0.4):
        sizes.insert(choices.integer(0, len(sizes) - 1), None)
    shape, starts, slots = [], [], []
    for dim, size in enumerate(sizes):
        margins = [[0, 0, 128, 1, 100], [0, 8, 16, 1, 2, 5], [0, 1]]
        options = margins[min(len(sizes) - 1 - dim, 2)]
        starts.append(choices.pick(options))
        shape.append(starts[-1] + (size or 1) + choices.pick(options))
        slots.append(len(run_time) if choices.chance(0.3) else None)
        run_time.append(starts[-1])

    def index(
        given: list[Any], make_slice: Callable[[Any, int], Any]
    ) -> tuple[Any, ...]:
        pairs = zip(given, sizes, strict=True)
        return tuple(
            make_slice(start, size) if size else start for start, size in pairs
        )

    def on_reference(ref: Any, numbers_ref: Any) -> Any:
        pairs = zip(starts, slots, strict=True)
        given = [start if slot is None else numbers_ref[slot] for start, slot in pairs]
        return ref.at[index(given, pl.ds)]

    on_host = index(starts, lambda start, size: slice(start, start + size))
    view.prepend(shape, on_reference, lambda numbers: numbers[on_host])


def add_reshape(choices: Choices, view: View) -> None:
    inner = view.buffer_shape
    lanes = inner[-1] if choices.chance(0.8) else math.gcd(math.prod(inner), 256)
    rows = math.prod(inner) // lanes
    outer = math.gcd(rows, choices.pick([1, 2, 3, 4]))
    view.prepend(
        [outer, rows // outer, lanes][choices.chance(0.5) and outer == 1 :],
        lambda ref, _: ref.reshape(*inner),
        lambda numbers: numbers.reshape(*inner, -1),
    )


def add_bitcast(view: View, packing: int) -> None:
    *outer, rows, lanes = view.buffer_shape
    view.prepend(
        [*outer, rows * packing, lanes],
        lambda ref, _: ref.bitcast(jnp.int32),
        lambda numbers: numbers.reshape(*outer, rows, packing, lanes).swapaxes(-1, -2),
    )


def draw_view(
    choices: Choices, shape: list[int], packing: int, run_time: list[int]
) -> View:
    view = View(shape)
    for may_bitcast in packing > 1, False:
        for _ in choices.repeat(2):
            if len(view.buffer_shape) > 1 and choices.chance(0.3):
                add_reshape(choices, view)
            elif choices.chance(0.7) and math.prod(view.buffer_shape) < 20_000:
                add_slice(choices, view, run_time)
        if not may_bitcast:
            break
        add_bitcast(view, packing)
    return view


def generate(choices: Choices) -> Case:
    dtype = draw_type(choices)
    sizes = [[1, 2, 3], [8, 1, 2, 4, 5, 16, 24, 33], [128, 256, 1, 70, 300]]
    shape = [choices.pick(options) for options in sizes[choices.pick([1, 0, 2]) :]]
    as_words = len(shape) > 1 and choices.chance(0.25)
    packing = 32 // jax.dtypes.itemsize_bits(dtype) if as_words else 1
    run_time = [0]
    source, target = (draw_view(choices, shape, packing, run_time) for _ in range(2))
    if any(math.prod(view.buffer_shape[:-1]) > MAX_ROWS for view in (source, target)):
        raise Discard("too large for VMEM")
    uses_dma = choices.chance(0.6)
    spaces = [
        choices.pick([pl.ANY, pltpu.VMEM]) if uses_dma else pltpu.VMEM for _ in range(2)
    ]

    def kernel(numbers_ref: Any, x_ref: Any, old_ref: Any, y_ref: Any) -> None:
        if spaces[1] is pltpu.VMEM:
            y_ref[...] = old_ref[...]
        from_ref, to_ref = (
            source.apply(x_ref, numbers_ref),
            target.apply(y_ref, numbers_ref),
        )
        if uses_dma:
            pltpu.sync_copy(from_ref, to_ref)
        else:
            to_ref[...] = from_ref[...]

    x, y = (draw_array(choices, view.buffer_shape, dtype) for view in (source, target))
    expected = y.copy()
    expected.reshape(-1)[target.element_numbers()] = x.reshape(-1)[
        source.element_numbers()
    ]
    call = pl.pallas_call(
        kernel,
        jax.ShapeDtypeStruct(y.shape, y.dtype),
        in_specs=[pl.BlockSpec(memory_space=space) for space in (pltpu.SMEM, *spaces)],
        out_specs=pl.BlockSpec(memory_space=spaces[1]),
        input_output_aliases={2: 0},
    )
    return make_case(call, [np.array(run_time, np.int32), x, y], [expected])
