# RUN: %python %s
# UNSUPPORTED: tpu-v3, tpu-v5p
"""Products that add up many squares of weights, or pass many rows on."""

import harness
import jax.numpy as jnp
import numpy as np
from jax import lax
from vector_harness import check, sample


def whole(dtype, *shape):
    return sample(np.int32, *shape, low=-3, high=4).astype(dtype)


def dot(x, y):
    # Adding 1 hides the sign of a zero.
    return jnp.dot(x, y, preferred_element_type=jnp.float32) + 1


def test_sums_over_depth():
    for rows, depth, columns in [(160, 1280, 600), (520, 768, 256), (24, 2304, 128)]:
        check(
            dot, whole(jnp.bfloat16, rows, depth), whole(jnp.bfloat16, depth, columns)
        )


def test_sections():
    for depth in 8192, 8500:
        check(dot, whole(jnp.bfloat16, 16, depth), whole(jnp.bfloat16, depth, 130))


def test_transposed_left_operand():
    def gradient(x, y):
        numbers = ((0,), (0,)), ((), ())
        return lax.dot_general(x, y, numbers, preferred_element_type=jnp.float32) + 1

    check(gradient, whole(jnp.bfloat16, 640, 300), whole(jnp.bfloat16, 640, 256))


def test_every_e4m3fn_value():
    """Some generations multiply these as e4m3b11, and scale the sums."""
    values = np.zeros((256, 128), np.uint8)
    values[:, 0] = np.arange(256)
    values = values.view(jnp.float8_e4m3fn)
    powers = np.zeros((128, 128), jnp.float8_e4m3fn)
    powers[0] = 2.0 ** (np.arange(128) % 8)
    check(dot, values, powers)
    check(dot, powers.T.astype(jnp.bfloat16), values.T)


def test_narrow_operands_become_8_bit_floats():
    for narrow in np.int8, jnp.int4:
        check(lambda x: x.astype(jnp.float8_e5m2), sample(narrow, 70, 200))
    for rows in 64, 45:
        codes = sample(np.uint8, rows, 200, high=16).view(jnp.float4_e2m1fn)
        check(lambda x: x.astype(jnp.float8_e4m3fn), codes)


def test_rows_pass_through_a_ring():
    """The scores take more VMEM than a pipeline's scratch may."""

    def attend(q, k):
        scores = lax.dot_general(q, k, (((1,), (1,)), ((), ())), None, jnp.float32)
        weights = jnp.where(scores == scores.max(1, keepdims=True), 1.0, 0.0)
        return dot(weights.astype(k.dtype), k)

    check(attend, whole(jnp.bfloat16, 2088, 128), whole(jnp.bfloat16, 640, 128))


harness.run_tests(globals())
