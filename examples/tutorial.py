"""The three versions of the kernel in docs/tutorial.md. Prints their reports."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import tile_tpu
from jax.experimental import pallas as pl

Ref = Any


def layer(
    x: jax.Array, w: jax.Array, *, rows: int, columns: int, precision: str | None
) -> jax.Array:
    """relu(x @ w), in blocks of the result of `rows` x `columns`."""

    def kernel(x_ref: Ref, w_ref: Ref, out_ref: Ref) -> None:
        product = jnp.dot(
            x_ref[...],
            w_ref[...],
            precision=precision,
            preferred_element_type="float32",
        )
        out_ref[...] = jnp.maximum(product, 0).astype(out_ref.dtype)

    (m, k), n = x.shape, w.shape[1]
    call: Callable[..., jax.Array] = pl.pallas_call(
        kernel,
        jax.ShapeDtypeStruct((m, n), x.dtype),
        grid=(m // rows, n // columns),
        in_specs=[
            pl.BlockSpec((rows, k), lambda i, j: (i, 0)),
            pl.BlockSpec((k, columns), lambda i, j: (0, j)),
        ],
        out_specs=pl.BlockSpec((rows, columns), lambda i, j: (i, j)),
    )
    return call(x, w)


# For each version, the type of its arrays and its settings.
VERSIONS: dict[str, tuple[Any, dict[str, Any]]] = {
    "first": (jnp.float32, {"rows": 128, "columns": 128, "precision": "highest"}),
    "bf16": (jnp.bfloat16, {"rows": 128, "columns": 128, "precision": None}),
    "resident": (jnp.bfloat16, {"rows": 256, "columns": 1024, "precision": None}),
}


def measure(version: str) -> tile_tpu.Report:
    """Runs one version on a simulated v5e, and checks its answer."""
    dtype, settings = VERSIONS[version]
    rng = np.random.default_rng(0)
    x = rng.standard_normal((2048, 1024), np.float32)
    w = rng.standard_normal((1024, 1024), np.float32) / 32
    with tile_tpu.simulate("v5e") as run:
        y = layer(jnp.asarray(x, dtype), jnp.asarray(w, dtype), **settings)
    np.testing.assert_allclose(
        np.asarray(y, np.float32), np.maximum(x @ w, 0), atol=0.05
    )
    return run.reports[0]


if __name__ == "__main__":
    for name in VERSIONS:
        print(f"== {name} ==\n{measure(name)}\n")
