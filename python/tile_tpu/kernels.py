"""Operations that JAX does not lower inside a Pallas TPU kernel.

They take values, not references, of at least two dimensions. They are plain Pallas, and
need nothing else of Tile.
"""

import jax.numpy as jnp
from jax import Array, lax
from jax.experimental.pallas import tpu as pltpu

_LANES = 128


def _positions(x: Array, axis: int) -> Array:
    return lax.broadcasted_iota(jnp.int32, x.shape, axis)


def _roll(x: Array, distance: int, axis: int) -> Array:
    rolled: Array = pltpu.roll(x, distance % x.shape[axis], axis)
    return rolled


def _widen(x: Array) -> Array:
    if jnp.issubdtype(x.dtype, jnp.floating):
        return x.astype(jnp.float32)
    return x if x.dtype == jnp.uint32 else x.astype(jnp.int32)


def _to_bits(x: Array) -> Array:
    return lax.bitcast_convert_type(_widen(x), jnp.int32)


def _from_bits(bits: Array, like: Array) -> Array:
    return lax.bitcast_convert_type(bits, _widen(like).dtype).astype(like.dtype)


def _reorder(bits: Array, like: Array) -> Array:
    """Turns bits into integers that rise as the numbers do, and back."""
    if like.dtype == jnp.uint32:
        return bits ^ jnp.iinfo(jnp.int32).min
    if jnp.issubdtype(like.dtype, jnp.floating):
        return jnp.where(bits < 0, bits ^ jnp.iinfo(jnp.int32).max, bits)
    return bits


def cumsum(x: Array, axis: int = -1) -> Array:
    """Running totals, which are kept in 32 bits until they are complete."""
    axis %= x.ndim
    total, at = _widen(x), _positions(x, axis)
    for level in range((x.shape[axis] - 1).bit_length()):
        total += jnp.where(at >= 1 << level, _roll(total, 1 << level, axis), 0)
    return total.astype(x.dtype)


def sort(x: Array, axis: int = -1) -> tuple[Array, Array]:
    """The rising elements and the places that they came from, as a stable sort gives them.

    Floats are in IEEE 754's total order. The method is Batcher's merge exchange.
    """
    axis %= x.ndim
    length, at = x.shape[axis], _positions(x, axis)
    keys, origins = _reorder(_to_bits(x), x), at
    bits = [1 << level for level in reversed(range((length - 1).bit_length()))]
    for bit in bits:
        for distance, match in [(bit, 0), *((q - bit, bit) for q in bits if q > bit)]:
            is_lower = (at & bit == match) & (at < length - distance)
            is_upper = ((at - distance) & bit == match) & (at >= distance)
            other_key, other_origin = (
                jnp.where(is_lower, _roll(y, -distance, axis), _roll(y, distance, axis))
                for y in (keys, origins)
            )
            is_before = (other_key < keys) | (other_key == keys) & (
                other_origin < origins
            )
            swaps = (is_lower & is_before) | (is_upper & ~is_before)
            keys = jnp.where(swaps, other_key, keys)
            origins = jnp.where(swaps, other_origin, origins)
    return _from_bits(_reorder(keys, x), x), origins


def top_k(x: Array, k: int) -> tuple[Array, Array]:
    """As `lax.top_k`. It takes two reductions for each of the `k` results."""
    last, least = x.ndim - 1, jnp.iinfo(jnp.int32).min
    if not 0 < k <= x.shape[last]:
        raise ValueError(f"cannot take {k} of {x.shape[last]} elements")
    keys, at = _reorder(_to_bits(x), x), _positions(x, last)
    best = places = jnp.zeros((*x.shape[:last], k), jnp.int32)
    for rank in range(k):
        most = keys.max(last, keepdims=True)
        place = jnp.where(keys == most, at, x.shape[last]).min(last, keepdims=True)
        is_new = _positions(best, last) == rank
        best, places = jnp.where(is_new, most, best), jnp.where(is_new, place, places)
        is_taken = at == place
        keys, at = (
            jnp.where(is_taken, least, keys),
            jnp.where(is_taken, x.shape[last], at),
        )
    return _from_bits(_reorder(best, x), x), places


def take(table: Array, indices: Array) -> Array:
    """`table[0, indices]` for a table of one row and a matrix of indices, which are clamped.

    Both must have a multiple of 128 columns.
    """
    if table.shape[0] != 1 or table.shape[1] % _LANES or indices.shape[1] % _LANES:
        raise ValueError(
            f"cannot look up {indices.shape} indices in a table of {table.shape}"
        )
    parts = jnp.split(_to_bits(table), table.shape[1] // _LANES, 1)
    columns = []
    for at in jnp.split(
        jnp.clip(indices, 0, table.size - 1), indices.shape[1] // _LANES, 1
    ):
        found = jnp.zeros_like(at)
        for number, part in enumerate(parts):
            near = jnp.take_along_axis(jnp.broadcast_to(part, at.shape), at % _LANES, 1)
            found = jnp.where(at >= number * _LANES, near, found)
        columns.append(found)
    return _from_bits(jnp.concatenate(columns, 1), table)


def take_rows(table: Array, indices: Array) -> Array:
    """`table[indices[:, 0]]` for a column of indices, which are clamped.

    The matrix unit picks one byte of the elements at a time, so every bit is kept.
    """
    rows = lax.broadcasted_iota(jnp.int32, (len(indices), len(table)), 1)
    picks = (rows == jnp.clip(indices, 0, len(table) - 1)).astype(jnp.float32)
    bits, found = _to_bits(table), jnp.zeros((len(indices), table.shape[1]), jnp.int32)
    for shift in range(16 * (table.dtype == jnp.bfloat16), 32, 8):
        byte = (bits >> shift & 255).astype(jnp.float32)
        found |= jnp.dot(picks, byte).astype(jnp.int32) << shift
    return _from_bits(found, table)
