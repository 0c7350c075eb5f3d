"""Reads the module that JAX gives a device to compile."""

import dataclasses
import functools
import io
import math
from collections.abc import Sequence
from typing import Any

import jax
import ml_dtypes
import numpy as np
from jax.extend.mlir import ir
from jaxlib.mlir.dialects import stablehlo

from tile_tpu import _jax_internals, _partition
from tile_tpu._errors import CompileError
from tile_tpu._executable import write_npy_header

# MLIR's and NumPy's names of the element types, in the order of PJRT's codes.
_ELEMENTS = [
    ("", ""),
    ("i1", "bool"),
    *((f"{u}i{bits}", f"{u}int{bits}") for u in ("", "u") for bits in (8, 16, 32, 64)),
    *((f"f{bits}", f"float{bits}") for bits in (16, 32, 64)),
    ("bf16", "bfloat16"),
    ("complex<f32>", "complex64"),
    ("complex<f64>", "complex128"),
    *(
        (f"f8{f}", f"float8_{f.lower()}")
        for f in ("E5M2", "E4M3FN", "E4M3B11FNUZ", "E5M2FNUZ", "E4M3FNUZ")
    ),
    ("i4", "int4"),
    ("ui4", "uint4"),
    ("", ""),
    ("i2", "int2"),
    ("ui2", "uint2"),
    *((f"f8{f}", f"float8_{f.lower()}") for f in ("E4M3", "E3M4", "E8M0FNU")),
    ("f4E2M1FN", "float4_e2m1fn"),
]
_CODES = {name: code for code, (name, _) in enumerate(_ELEMENTS)}
_MEMORIES = {"pinned_host": 1, "unpinned_host": 2}


@dataclasses.dataclass
class Port:
    """An argument or a result."""

    shape: tuple[int, ...]
    element: int
    memory: int
    is_donated: bool

    @functools.cached_property
    def described(self) -> jax.ShapeDtypeStruct:
        name = _ELEMENTS[self.element][1]
        return jax.ShapeDtypeStruct(
            self.shape, np.dtype(getattr(ml_dtypes, name, name))
        )

    @functools.cached_property
    def size(self) -> int:
        return int(math.prod(self.shape) * self.described.dtype.itemsize)

    @functools.cached_property
    def header(self) -> bytes:
        write_npy_header(file := io.BytesIO(), self.described)
        return file.getvalue()


def _read_port(kind: Any, attributes: Any) -> Port:
    shape: tuple[int, ...] = (0,)
    element = "i1"  # Stands for a token.
    if isinstance(kind, ir.RankedTensorType):
        shape, element = tuple(kind.shape), str(kind.element_type)
    if element not in _CODES or min(shape, default=0) < 0:
        raise CompileError(f"an array on the device cannot have the type {kind}")
    memory = (
        attributes["mhlo.memory_kind"].value if "mhlo.memory_kind" in attributes else ""
    )
    is_donated = "tf.aliasing_output" in attributes or "jax.buffer_donor" in attributes
    return Port(shape, _CODES[element], _MEMORIES.get(memory, 0), is_donated)


def _read_ports(function: Any, kinds: Any, name: str) -> list[Port]:
    known = function.attributes
    attributes = known[name] if name in known else [{}] * len(kinds)  # noqa: SIM401
    return list(map(_read_port, kinds, attributes))


def _find_main(module: Any) -> Any:
    return ir.SymbolTable(module.operation)["main"]


class Module:
    """The program of one device. A sharded module is partitioned first."""

    def __init__(
        self, code: bytes, options: Any, places: Sequence[Sequence[int]]
    ) -> None:
        with _jax_internals.make_ir_context() as context, ir.Location.unknown():
            module: Any = stablehlo.deserialize_portable_artifact(context, code)
            known = module.operation.attributes
            self.name: str = (
                known["sym_name"].value if "sym_name" in known else "program"
            )
            whole = main = _find_main(module)
            partitioned = module
            if options.num_partitions > 1:
                partitioned = _partition.partition(module, options)
                main = _find_main(partitioned)
                code = str(partitioned).encode()
            self.shown = code
            """What JAX learns the shardings from."""
            self.arguments = _read_ports(whole, main.type.inputs, "arg_attrs")
            self.results = _read_ports(whole, main.type.results, "res_attrs")
            if options.num_partitions > 1:
                donated = [port.is_donated for port in self.arguments]
                _partition.prepare(partitioned, main, options, places, donated)
            self.text: str = partitioned.operation.get_asm(enable_debug_info=True)
