"""Turns a sharded module into the program of one device, with XLA's partitioner.

jaxlib offers that only as a part of compiling, so this compiles for the CPU and
takes what XLA dumps on the way.
"""

import functools
import math
import pathlib
import re
import tempfile
import threading
from collections.abc import Sequence
from typing import Any

import jax.extend
import numpy as np
from jax.extend.mlir import ir
from jaxlib import xla_client

from tile_tpu._errors import CompileError

_NAME = "tile_tpu_partitioning"
_lock = threading.Lock()
_LAYOUTS = "result_layout", "result_tilings", "source_layout", "xla_shape"
# Operations that XLA has of its own, and that JAX wrote with CHLO.
_FROM_CHLO = {"mhlo.topk": "chlo.top_k"} | {
    f"mhlo.{name}": f"chlo.{name}"
    for name in (
        "acos",
        "acosh",
        "asin",
        "asinh",
        "atanh",
        "cosh",
        "erf",
        "ragged_dot",
        "sinh",
    )
}


@functools.lru_cache(maxsize=4)
def _get_client(count: int) -> Any:
    return xla_client.make_cpu_client(num_devices=count)


def _skip_code_generation(module: bytes) -> None:
    if _NAME.encode() in module[: 2 * len(_NAME)]:
        raise LookupError("the CPU's code is not needed")


def _read_first_field(message: bytes) -> bytes:
    """Of a protocol buffer."""
    end = next(at for at in range(1, len(message)) if message[at] < 0x80) + 1
    size = sum((byte & 0x7F) << 7 * n for n, byte in enumerate(message[1:end]))
    return message[end : end + size]


def _compile(module: Any, given: Any, folder: str) -> None:
    count = given.num_replicas * given.num_partitions
    options = xla_client.CompileOptions.ParseFromString(given.SerializeAsString())
    devices = np.arange(count).reshape(given.num_replicas, -1)
    options.device_assignment = xla_client.DeviceAssignment.create(devices)
    debug = options.executable_build_options.debug_options
    debug.xla_dump_to, debug.xla_dump_hlo_as_proto = folder, True
    debug.xla_dump_hlo_pass_re = "spmd-partitioning"
    # With it, JAX 0.10.2 loses the order of the devices in a group.
    options.env_option_overrides = [("xla_enable_rgv3_materialization", False)]
    module.operation.attributes["sym_name"] = ir.StringAttr.get(_NAME)
    client = _get_client(count)
    hooks = jax.extend.xla
    with _lock:
        hooks.register_hlo_module_transformation(
            _skip_code_generation, name=_NAME, platforms="cpu"
        )
        try:
            text = module.operation.get_asm(enable_debug_info=True)
            client.compile_and_load(
                text, xla_client.DeviceList(tuple(client.devices())), options
            )
        finally:
            hooks.clear_hlo_module_transformation(_NAME, platforms="cpu")


def partition(module: Any, options: Any) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        failure = None
        try:
            _compile(module, options, folder)
        except jax.errors.JaxRuntimeError as error:
            failure = error
        for dump in pathlib.Path(folder).glob("*after_spmd-partitioning*.pb"):
            hlo = _read_first_field(dump.read_bytes())
            return ir.Module.parse(jax.extend.mlir.hlo_to_stablehlo(hlo))
    raise CompileError(f"XLA cannot partition the program: {failure}")


def _list_groups(groups: str, symbols: Any) -> Any:
    """The devices of groups that are given as axes of a mesh, or as parts of those."""
    named = re.search(r'mesh = @"?([\w.]+)', groups)
    mesh, _, axes = groups.rpartition("axes = ")
    mesh = str(symbols[named[1]].attributes["mesh"]) if named else mesh
    sizes = dict(re.findall(r'"([^"]*)"(?:=|, size = )(\d+)', mesh))
    order = re.search(r"device_ids ?= ?(?:dense<)?\[([\d, ]+)", mesh)
    shape = [int(size) for size in sizes.values()]
    devices = (
        np.array(order[1].split(","), np.int64)
        if order
        else np.arange(math.prod(shape))
    )
    indices = dict(zip(sizes, np.indices(shape).reshape(len(shape), -1), strict=True))
    ranks, count = np.zeros_like(devices), 1
    for name, before, size in re.findall(
        r'name = "([^"]*)"(?:, sub_axis_info = [^\d]*(\d+)[^\d]+(\d+))?', axes
    ):
        whole = int(sizes[name])
        length = int(size or whole)
        step = whole // int(before or 1) // length
        digit = indices[name] // step % length
        indices[name] -= digit * step
        ranks, count = ranks * length + digit, count * length
    return devices[np.lexsort([ranks, *reversed(indices.values())])].reshape(-1, count)


def _translate(op: Any) -> None:
    if op.name == "mhlo.copy":
        replacements = op.operands
    else:
        attributes = {
            name: op.attributes[name] for name in op.attributes if name != "largest"
        }
        for name, value in attributes.items():
            if str(value).startswith("#mhlo."):
                attributes[name] = ir.Attribute.parse(
                    str(value).replace("#mhlo", "#chlo")
                )
        types = [result.type for result in op.results]
        replacements = ir.Operation.create(
            _FROM_CHLO[op.name],
            types,
            list(op.operands),
            attributes,
            loc=op.location,
            ip=ir.InsertionPoint(op),
        ).results
    for old, new in zip(op.results, replacements, strict=True):
        old.replace_all_uses_with(new)
    op.erase()


def prepare(
    module: Any,
    main: Any,
    options: Any,
    places: Sequence[Sequence[int]],
    donated: Sequence[bool],
) -> None:
    """Rewrites what XLA leaves beside StableHLO, and adds what it has dropped."""
    symbols = ir.SymbolTable(module.operation)
    foreign = []

    def visit(op: Any) -> Any:
        if op.name == "mhlo.copy" or op.name in _FROM_CHLO:
            foreign.append(op)
        if "replica_groups" in op.attributes:
            groups = str(op.attributes["replica_groups"])
            if groups.startswith("#"):
                op.attributes["replica_groups"] = ir.DenseElementsAttr.get(
                    _list_groups(groups, symbols)
                )
        for name in _LAYOUTS:
            if name in op.attributes:
                del op.attributes[name]
        return ir.WalkResult.ADVANCE

    module.operation.walk(visit)
    for op in foreign:
        _translate(op)
    known, word = module.operation.attributes, ir.IntegerType.get_signless(32)
    known["mhlo.num_partitions"] = ir.IntegerAttr.get(word, options.num_partitions)
    known["mhlo.num_replicas"] = ir.IntegerAttr.get(word, options.num_replicas)
    table: Any = np.array(places, np.int32)
    known["tile.places"] = ir.DenseElementsAttr.get(table)
    main.attributes["arg_attrs"] = ir.ArrayAttr.get(
        [ir.DictAttr.get({"jax.buffer_donor": ir.BoolAttr.get(x)}) for x in donated]
    )
