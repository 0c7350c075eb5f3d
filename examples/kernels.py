"""Example Pallas kernels, each with inputs of any size and a NumPy reference.

    python examples/kernels.py softmax FOLDER [--mcpu tpu-v6e]

writes the program as JAX lowers it (softmax.mlir), its inputs (in0.npy, ...)
and the right answer (expected.npy).
"""

import argparse
import dataclasses
import functools
import pathlib
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu

HostArray = np.ndarray[Any, Any]
Ref = Any

DEVICE_KINDS = {
    "tpu-v2": "TPU v2",
    "tpu-v3": "TPU v3",
    "tpu-v4": "TPU v4",
    "tpu-v5e": "TPU v5 lite",
    "tpu-v5p": "TPU v5",
    "tpu-v6e": "TPU v6 lite",
    "tpu-7x": "TPU7x",
}


def like(array: jax.Array) -> jax.ShapeDtypeStruct:
    return jax.ShapeDtypeStruct(array.shape, array.dtype)


def add(x: jax.Array, y: jax.Array, *, block_rows: int) -> jax.Array:
    def kernel(x_ref: Ref, y_ref: Ref, out_ref: Ref) -> None:
        out_ref[...] = x_ref[...] + y_ref[...]

    rows = pl.BlockSpec((block_rows, x.shape[1]), lambda i: (i, 0))
    call: Callable[..., jax.Array] = pl.pallas_call(
        kernel,
        like(x),
        grid=(pl.cdiv(x.shape[0], block_rows),),
        in_specs=[rows, rows],
        out_specs=rows,
    )
    return call(x, y)


def softmax(x: jax.Array, *, block_rows: int) -> jax.Array:
    def kernel(x_ref: Ref, out_ref: Ref) -> None:
        x = x_ref[...]
        weights = jnp.exp(x - x.max(axis=1, keepdims=True))
        out_ref[...] = weights / weights.sum(axis=1, keepdims=True)

    rows = pl.BlockSpec((block_rows, x.shape[1]), lambda i: (i, 0))
    call: Callable[..., jax.Array] = pl.pallas_call(
        kernel,
        like(x),
        grid=(pl.cdiv(x.shape[0], block_rows),),
        in_specs=[rows],
        out_specs=rows,
    )
    return call(x)


RMS_EPSILON = 1e-6


def rms_norm(x: jax.Array, gain: jax.Array, *, block_rows: int) -> jax.Array:
    def kernel(x_ref: Ref, gain_ref: Ref, out_ref: Ref) -> None:
        x = x_ref[...].astype(jnp.float32)
        scale = jax.lax.rsqrt(jnp.mean(x * x, axis=1, keepdims=True) + RMS_EPSILON)
        out_ref[...] = (x * scale * gain_ref[...]).astype(out_ref.dtype)

    rows = pl.BlockSpec((block_rows, x.shape[1]), lambda i: (i, 0))
    call: Callable[..., jax.Array] = pl.pallas_call(
        kernel,
        like(x),
        grid=(pl.cdiv(x.shape[0], block_rows),),
        in_specs=[rows, pl.BlockSpec(gain.shape, lambda i: (0, 0))],
        out_specs=rows,
    )
    return call(x, gain)


def transpose(x: jax.Array, *, block: int) -> jax.Array:
    def kernel(x_ref: Ref, out_ref: Ref) -> None:
        out_ref[...] = x_ref[...].T

    call: Callable[..., jax.Array] = pl.pallas_call(
        kernel,
        jax.ShapeDtypeStruct(x.shape[::-1], x.dtype),
        grid=(pl.cdiv(x.shape[0], block), pl.cdiv(x.shape[1], block)),
        in_specs=[pl.BlockSpec((block, block), lambda i, j: (i, j))],
        out_specs=pl.BlockSpec((block, block), lambda i, j: (j, i)),
    )
    return call(x)


def matmul(x: jax.Array, y: jax.Array, *, blocks: tuple[int, int, int]) -> jax.Array:
    """x @ y in `blocks` of (m, k, n). Integers give int32, floats their own type."""
    is_integer = jnp.issubdtype(x.dtype, jnp.integer)
    sum_type = jnp.int32 if is_integer else jnp.float32

    def kernel(x_ref: Ref, y_ref: Ref, out_ref: Ref, sum_ref: Ref) -> None:
        @pl.when(pl.program_id(2) == 0)
        def clear() -> None:
            sum_ref[...] = jnp.zeros_like(sum_ref)

        sum_ref[...] += jnp.dot(x_ref[...], y_ref[...], preferred_element_type=sum_type)

        @pl.when(pl.program_id(2) == pl.num_programs(2) - 1)
        def finish() -> None:
            out_ref[...] = sum_ref[...].astype(out_ref.dtype)

    (m, k), n = x.shape, y.shape[1]
    block_m, block_k, block_n = blocks
    call: Callable[..., jax.Array] = pl.pallas_call(
        kernel,
        jax.ShapeDtypeStruct((m, n), sum_type if is_integer else x.dtype),
        grid=(m // block_m, n // block_n, k // block_k),
        in_specs=[
            pl.BlockSpec((block_m, block_k), lambda i, j, step: (i, step)),
            pl.BlockSpec((block_k, block_n), lambda i, j, step: (step, j)),
        ],
        out_specs=pl.BlockSpec((block_m, block_n), lambda i, j, step: (i, j)),
        scratch_shapes=[pltpu.VMEM((block_m, block_n), sum_type)],
    )
    return call(x, y)


def flash_attention(
    q: jax.Array, k: jax.Array, v: jax.Array, *, block_q: int, block_k: int
) -> jax.Array:
    """softmax(q kᵀ / sqrt(depth)) v, for arrays of heads x length x depth."""
    heads, length, depth = q.shape

    def kernel(
        q_ref: Ref,
        k_ref: Ref,
        v_ref: Ref,
        out_ref: Ref,
        peak_ref: Ref,
        total_ref: Ref,
        sum_ref: Ref,
    ) -> None:
        @pl.when(pl.program_id(2) == 0)
        def clear() -> None:
            peak_ref[...] = jnp.full_like(peak_ref, -jnp.inf)
            total_ref[...] = jnp.zeros_like(total_ref)
            sum_ref[...] = jnp.zeros_like(sum_ref)

        scores = depth**-0.5 * jnp.einsum(
            "qd,kd->qk", q_ref[...], k_ref[...], preferred_element_type=jnp.float32
        )
        peak = jnp.maximum(peak_ref[...], scores.max(axis=1, keepdims=True))
        weights = jnp.exp(scores - peak)
        decay = jnp.exp(peak_ref[...] - peak)
        peak_ref[...] = peak
        total_ref[...] = decay * total_ref[...] + weights.sum(axis=1, keepdims=True)
        sum_ref[...] = decay * sum_ref[...] + jnp.dot(
            weights.astype(v_ref.dtype), v_ref[...], preferred_element_type=jnp.float32
        )

        @pl.when(pl.program_id(2) == pl.num_programs(2) - 1)
        def finish() -> None:
            out_ref[...] = (sum_ref[...] / total_ref[...]).astype(out_ref.dtype)

    queries = pl.BlockSpec((None, block_q, depth), lambda h, i, j: (h, i, 0))
    keys = pl.BlockSpec((None, block_k, depth), lambda h, i, j: (h, j, 0))
    call: Callable[..., jax.Array] = pl.pallas_call(
        kernel,
        like(q),
        grid=(heads, length // block_q, k.shape[1] // block_k),
        in_specs=[queries, keys, keys],
        out_specs=queries,
        scratch_shapes=[
            pltpu.VMEM((block_q, width), jnp.float32) for width in (1, 1, depth)
        ],
    )
    return call(q, k, v)


@dataclasses.dataclass(frozen=True)
class Example:
    """A kernel at one size."""

    function: Callable[..., jax.Array]
    inputs: list[HostArray]
    # Takes the inputs as float32, which holds all of them exactly.
    reference: Callable[..., HostArray]
    # Relative to the magnitude of an element plus that of the whole result.
    tolerance: float = 0
    # Multiplications and additions on the matrix unit.
    matrix_operations: int = 0

    def expected(self) -> HostArray:
        return self.reference(*(array.astype(np.float32) for array in self.inputs))

    def is_right(self, result: HostArray) -> bool:
        expected = self.expected()
        slack = self.tolerance * (np.abs(expected) + np.sqrt(np.mean(expected**2)))
        return bool(np.all(np.abs(result.astype(np.float32) - expected) <= slack))

    def load_result(self, path: str | pathlib.Path) -> HostArray:
        """Reads a result; .npy has no name for types such as bfloat16."""
        dtype = jax.eval_shape(self.function, *self.inputs).dtype
        return np.asarray(np.load(path).view(dtype))

    def lower(self, mcpu: str) -> str:
        """The text that llc-tile reads. JAX needs no TPU to produce it."""
        device = jax.sharding.AbstractDevice(DEVICE_KINDS[mcpu], 1, platform="tpu")
        mesh = jax.sharding.AbstractMesh((), (), abstract_device=device)
        shapes = [jax.ShapeDtypeStruct(a.shape, a.dtype) for a in self.inputs]
        with jax.sharding.use_abstract_mesh(mesh):
            traced = jax.jit(self.function).trace(*shapes)
            return str(traced.lower(lowering_platforms=("tpu",)).as_text())


def _normal(dtype: Any, *shapes: tuple[int, ...]) -> list[HostArray]:
    rng = np.random.default_rng(0)
    return [rng.standard_normal(shape, np.float32).astype(dtype) for shape in shapes]


def _softmax_reference(x: HostArray) -> HostArray:
    weights = np.exp(x - x.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def add_example(size: int = 2048, block_rows: int = 64) -> Example:
    inputs = _normal(np.float32, (size, size), (size, size))
    return Example(functools.partial(add, block_rows=block_rows), inputs, np.add)


def softmax_example(size: int = 2048, block_rows: int = 64) -> Example:
    function = functools.partial(softmax, block_rows=block_rows)
    inputs = _normal(np.float32, (size, size))
    return Example(function, inputs, _softmax_reference, tolerance=1e-5)


def rms_norm_example(size: int = 2048, block_rows: int = 64) -> Example:
    return Example(
        functools.partial(rms_norm, block_rows=block_rows),
        _normal(jnp.bfloat16, (size, size)) + _normal(np.float32, (1, size)),
        lambda x, gain: x * gain / np.sqrt((x * x).mean(1)[:, None] + RMS_EPSILON),
        tolerance=1e-2,
    )


def transpose_example(size: int = 2048, block: int = 256) -> Example:
    inputs = _normal(np.float32, (size, size))
    return Example(functools.partial(transpose, block=block), inputs, np.transpose)


def matmul_example(
    size: int = 2048, blocks: tuple[int, int, int] = (512, 1024, 1024)
) -> Example:
    return Example(
        functools.partial(matmul, blocks=blocks),
        _normal(jnp.bfloat16, (size, size), (size, size)),
        np.matmul,
        tolerance=1e-2,
        matrix_operations=2 * size**3,
    )


def matmul_int8_example(
    size: int = 2048, blocks: tuple[int, int, int] = (512, 1024, 1024)
) -> Example:
    rng = np.random.default_rng(0)
    return Example(
        functools.partial(matmul, blocks=blocks),
        list(rng.integers(-16, 16, (2, size, size), np.int8)),
        np.matmul,
        matrix_operations=2 * size**3,
    )


def flash_attention_example(
    size: int = 2048, block: int = 512, heads: int = 2, depth: int = 128
) -> Example:
    return Example(
        functools.partial(flash_attention, block_q=block, block_k=block),
        _normal(jnp.bfloat16, *[(heads, size, depth)] * 3),
        lambda q, k, v: _softmax_reference(q @ k.swapaxes(1, 2) / depth**0.5) @ v,
        tolerance=3e-2,
        matrix_operations=4 * heads * size * size * depth,
    )


# Each takes the size first, which must be a multiple of its blocks.
EXAMPLES: dict[str, Callable[..., Example]] = {
    "add": add_example,
    "softmax": softmax_example,
    "rms_norm": rms_norm_example,
    "transpose": transpose_example,
    "matmul": matmul_example,
    "matmul_int8": matmul_int8_example,
    "flash_attention": flash_attention_example,
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Writes an example kernel's files.")
    parser.add_argument("name", choices=EXAMPLES)
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("--mcpu", choices=DEVICE_KINDS, default="tpu-v5e")
    options = parser.parse_args()

    example = EXAMPLES[options.name]()
    options.folder.mkdir(parents=True, exist_ok=True)
    (options.folder / f"{options.name}.mlir").write_text(example.lower(options.mcpu))
    for number, array in enumerate(example.inputs):
        np.save(options.folder / f"in{number}.npy", array)
    np.save(options.folder / "expected.npy", example.expected())


if __name__ == "__main__":
    main()
