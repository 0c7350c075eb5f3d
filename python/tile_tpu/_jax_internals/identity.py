"""Makes the CPU look like a TPU to code that asks.

JAX itself must still see a CPU, since it runs everything but the kernels there. So
the answer depends on which module asks.
"""

import functools
import sys
import types
from collections.abc import Callable
from typing import Any

import jax
import jax.extend
from jax._src import xla_bridge
from jax._src.lax.control_flow import conditionals
from jaxlib import xla_client

from tile_tpu._chips import Chip

GetChip = Callable[[], Chip | None]

_JAX = "jax._src.", "jaxlib."
# The parts of JAX that ask on behalf of kernels and tests.
_SEE_A_TPU = "jax._src.pallas.", "jax._src.tpu_info", "jax._src.test_util"
_PASS_THE_QUESTION_ON = (
    xla_bridge.default_backend.__code__,
    conditionals.platform_dependent.__code__,
)

_DEVICE: dict[str, Callable[[Chip, Any], Any]] = {
    "platform": lambda chip, device: "tpu",
    "device_kind": lambda chip, device: chip.device_kind,
    "num_cores": lambda chip, device: 1,
    "coords": lambda chip, device: [device.id, 0, 0],
    "core_on_chip": lambda chip, device: 0,
}


def _sees_a_tpu(asker: types.FrameType) -> bool:
    if asker.f_code in _PASS_THE_QUESTION_ON and asker.f_back:
        asker = asker.f_back
    module: str = asker.f_globals.get("__name__", "")
    return module.startswith(_SEE_A_TPU) or not module.startswith(_JAX)


def _disguise(kind: Any, names: list[str], get_chip: GetChip) -> None:
    usual = kind.__getattribute__

    def get_attribute(self: Any, name: str) -> Any:
        if (
            name in names
            and (chip := get_chip())
            and usual(self, "platform") == "cpu"
            and _sees_a_tpu(sys._getframe(1))
        ):
            return _DEVICE[name](chip, self)
        return usual(self, name)

    kind.__getattribute__ = get_attribute


def _find_the_cpu_as_a_tpu(get_chip: GetChip) -> None:
    usual_backend, usual_devices = xla_bridge.get_backend, jax.local_devices

    def translate(name: Any) -> Any:
        return "cpu" if name in (None, "tpu") and get_chip() else name

    @functools.wraps(usual_backend)
    def get_backend(platform: Any = None) -> Any:
        return usual_backend(translate(platform))

    # JAX caches this one by its arguments.
    @functools.wraps(usual_devices)
    def local_devices(process_index: Any = None, backend: Any = None) -> Any:
        return usual_devices(process_index, translate(backend))

    xla_bridge.get_backend = jax.extend.backend.get_backend = get_backend
    jax.local_devices = local_devices


def _take_the_branch_for_a_tpu(get_chip: GetChip) -> None:
    primitive: Any = conditionals.platform_index_p
    usual = primitive.bind

    def bind(*, platforms: Any) -> Any:
        if get_chip() and _sees_a_tpu(sys._getframe(1)):
            for index, names in enumerate(platforms):
                if names is None or "tpu" in names:
                    return index
        return usual(platforms=platforms)

    primitive.bind = bind


def install(get_chip: GetChip) -> None:
    _disguise(xla_client.Device, list(_DEVICE), get_chip)
    _disguise(xla_client.Client, ["platform"], get_chip)
    # What JAX knows of the devices under a mesh.
    abstract = ["platform", "device_kind", "num_cores"]
    _disguise(jax.sharding.AbstractDevice, abstract, get_chip)
    _find_the_cpu_as_a_tpu(get_chip)
    _take_the_branch_for_a_tpu(get_chip)
