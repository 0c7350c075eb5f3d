# RUN: %python %s
"""Whole JAX programs, as StableHLO, as HLO text and as XLA dumps them."""

import harness
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu
from jax.experimental.pallas.ops.tpu import flash_attention, megablox

rng = np.random.default_rng(0)


def normal(*shape, scale=1):
    return scale * rng.standard_normal(shape, np.float32)


def check_all_forms(function, *inputs, tolerance=0):
    compiled = jax.jit(function).lower(*inputs).compile()
    answers = jax.tree.leaves(compiled(*inputs))
    for program in [
        harness.compile_jax(function, *inputs),
        harness.compile_jax(function, *inputs, dialect="hlo"),
        harness.compile_text(compiled.as_text(), ".hlo"),
    ]:
        outputs = program.run(*inputs, results=answers).outputs
        for output, answer in zip(outputs, answers, strict=True):
            harness.assert_close(output, answer, tolerance)


@jax.default_matmul_precision("highest")
def test_language_model_with_gradient():
    def layer(x, weights):
        q, k, v = (jax.nn.standardize(x) @ w for w in weights)
        scores = jnp.where(np.tri(x.shape[1], dtype=bool), q @ k.mT / 8, -1e9)
        return x + jax.nn.gelu(jax.nn.softmax(scores) @ v), None

    def loss(table, layers, tokens):
        x, _ = lax.scan(layer, table[tokens], layers)
        log_p = jax.nn.log_softmax(x[:, :-1] @ table.T)
        return -jnp.take_along_axis(log_p, tokens[:, 1:, None], -1).mean()

    harness.check_jax(
        jax.value_and_grad(loss, (0, 1)),
        normal(300, 48, scale=0.2),
        normal(2, 3, 48, 48, scale=0.1),
        rng.integers(0, 300, (2, 21), np.int32),
        tolerance=1e-3,
    )


def test_image_model():
    def classify(images, filters, weights):
        x = jnp.tanh(lax.conv(images, filters, (1, 1), "SAME"))
        x = lax.reduce_window(x, -np.inf, lax.max, (1, 1, 2, 2), (1, 1, 2, 2), "VALID")
        return jax.nn.softmax(x.reshape(len(x), -1) @ weights)

    inputs = normal(3, 2, 10, 10), normal(5, 2, 3, 3, scale=0.2), normal(125, 7) / 11
    check_all_forms(classify, *inputs, tolerance=0.03)


def test_statistics():
    def describe(x):
        doubled = lax.while_loop(lambda y: y.max() < 500, lambda y: 2 * y, x)
        return jnp.sort(x), jnp.bincount(x, length=40), doubled[x], jnp.cumsum(x)

    check_all_forms(describe, rng.integers(0, 40, 333, np.int32))


def test_random_numbers():
    def draw(data):
        first, second = jax.random.split(jax.random.wrap_key_data(data))
        return jax.random.uniform(first, (9, 130)), jax.random.permutation(second, 50)

    harness.check_jax(draw, np.uint32([1, 2]))


def test_kernel_among_other_operations():
    def attend(x, attention):
        q = jnp.tanh(x).reshape(1, 128, 2, 128).swapaxes(1, 2)
        return attention(q).sum(1)

    harness.check_jax(
        lambda x: attend(
            x, lambda q: flash_attention.flash_attention(q, q, q, sm_scale=0.01)
        ),
        normal(128, 256),
        reference=lambda x: attend(x, lambda q: jax.nn.softmax(q @ q.mT * 0.01) @ q),
        tolerance=0.03,
    )


def test_kernel_with_computed_grid():
    inputs = normal(256, 128), normal(3, 128, 128), np.int32([100, 0, 156])
    harness.check_jax(megablox.gmm, *inputs, reference=lax.ragged_dot, tolerance=0.03)


def test_kernel_that_fills_vmem():
    """Small arrays that outlive the kernel must leave VMEM to it."""

    def body(x_ref, o_ref, scratch):
        scratch[:8] = x_ref[...]
        o_ref[...] = scratch[:8]

    def compute(x, count):
        kept = lax.optimization_barrier([x + n for n in range(4)])
        scratch = pltpu.VMEM((31 * 1024, 128), np.float32)
        shape = jax.ShapeDtypeStruct((8, 128), np.float32)
        copy = pl.pallas_call(body, shape, grid=(count,), scratch_shapes=[scratch])
        return sum(kept) + copy(kept[0][:8]).sum()

    x = rng.integers(0, 9, (512, 128)).astype(np.float32)
    reference = lambda x, _: 4 * x + 6 + x[:8].sum()
    harness.check_jax(compute, x, np.int32([1]), reference=reference, mcpu="tpu-v4")


def test_shared_divisor():
    """A quotient that is rounded to bf16 takes one reciprocal for each row."""
    x = np.float32([[49, 7, 0, 3e38, np.inf]] * 5)
    y = np.float32([[49], [3e38], [0], [np.inf], [-7]])
    with np.errstate(all="ignore"):
        exact = np.where(abs(x / y) < 1e-37, 0, x / y).astype(jnp.bfloat16)
    divide = lambda x, y: (x / y).astype(jnp.bfloat16)
    harness.check_jax(divide, x, y, reference=lambda *_: exact, tolerance=1e-9)


harness.run_tests(globals())
