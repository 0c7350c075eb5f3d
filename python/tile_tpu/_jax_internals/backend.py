"""Puts a PJRT library in the place of JAX's TPU back end, which is never called."""

import pathlib
from collections.abc import Callable
from typing import Any

import jax
from jax._src import xla_bridge
from jaxlib import xla_client

_NAME = "tile"
# Above every other back end of JAX's.
_PRIORITY = 1000


def has_started() -> bool:
    return bool(xla_bridge.backends_are_initialized())


def create_client(library: pathlib.Path) -> Any:
    if not xla_client.pjrt_plugin_loaded(_NAME):
        xla_client.load_pjrt_plugin_dynamically(_NAME, str(library))
    return xla_bridge.make_pjrt_c_api_client(_NAME)


def take_the_place_of_the_tpu(create: Callable[[], Any]) -> None:
    chosen = jax.config.values["jax_platforms"]

    def create_and_restore() -> Any:
        # JAX has read the option by now, and tests expect to find it unchanged.
        jax.config.update("jax_platforms", chosen)
        return create()

    xla_bridge.register_backend_factory(
        "tpu", create_and_restore, priority=_PRIORITY, fail_quietly=False
    )
    platforms = dict.fromkeys(filter(None, ["tpu", *(chosen or "").split(","), "cpu"]))
    jax.config.update("jax_platforms", ",".join(platforms))
