"""JAX finds this module as it starts."""


def initialize() -> None:
    from tile_tpu import _device

    _device.register()
