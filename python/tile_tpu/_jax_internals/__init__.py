"""The only modules that use JAX's private API.

Outside `simulate`, JAX behaves as before.
"""

import contextlib
import os
import sys
from collections.abc import Iterator

from jax._src import config, mesh, sharding_impls, source_info_util
from jax._src.interpreters import mlir

make_ir_context = mlir.make_ir_context

# JAX locates an operation at the innermost frame that is not a library's.
source_info_util.register_exclusion(os.path.dirname(os.path.dirname(__file__)) + os.sep)


@contextlib.contextmanager
def lowering_alone() -> Iterator[None]:
    """A context without the caller's mesh, in which large constants do not become
    arguments of a program."""
    with (
        config.embedded_constants_max_bytes(sys.maxsize),
        sharding_impls._internal_use_concrete_mesh(mesh.empty_concrete_mesh),
    ):
        yield
