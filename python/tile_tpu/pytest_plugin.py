"""Adds `--tpu`, the `tpu` fixture and the `tpu_at_least` marker to pytest."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

import tile_tpu
from tile_tpu import Chip

if TYPE_CHECKING:
    from tile_tpu import Run

_CHIPS = pytest.StashKey[list[Chip]]()
_DEFAULT_CHIP = "v5e"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("tile_tpu").addoption(
        "--tpu",
        metavar="CHIPS",
        help="run each test on these simulated TPUs: a list such as v4,v5e, or 'all'",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "tpu_at_least(generation): skip the test on a simulated TPU older than "
        "this number, chip or code name",
    )
    names = config.getoption("tpu")
    try:
        if names is None:
            chips = []
        elif names == "all":
            chips = list(tile_tpu.chips())
        else:
            chips = [tile_tpu.get_chip(name) for name in names.split(",")]
    except (ValueError, tile_tpu.TileError) as error:
        raise pytest.UsageError(f"--tpu: {error}") from None
    config.stash[_CHIPS] = list(dict.fromkeys(chips))


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if chips := metafunc.config.stash[_CHIPS]:
        metafunc.parametrize(
            "_tile_run", chips, ids=[chip.name for chip in chips], indirect=True
        )


@pytest.hookimpl(wrapper=True)
def pytest_pycollect_makeitem(
    collector: pytest.Collector,
) -> Iterator[None]:
    """pytest cannot parametrise a unittest class, so it is collected for each chip."""
    found = yield
    chips = collector.config.stash[_CHIPS]
    if not chips or not isinstance(found, pytest.Class) or type(found) is pytest.Class:
        return found
    copies = []
    for chip in chips:
        copy = type(found).from_parent(collector, name=f"{found.name}[{chip.name}]")
        copy.obj = found.obj
        copy.own_markers = list(found.own_markers)
        copy.keywords.update({mark.name: mark for mark in copy.own_markers})
        copy.stash[_CHIPS] = [chip]
        copies.append(copy)
    return copies


def _get_chip(request: pytest.FixtureRequest) -> Chip | None:
    if hasattr(request, "param"):
        return tile_tpu.get_chip(request.param)
    group = request.node.getparent(pytest.Class)
    if group is not None and _CHIPS in group.stash:
        return tile_tpu.get_chip(group.stash[_CHIPS][0])
    return tile_tpu.get_chip(_DEFAULT_CHIP) if "tpu" in request.fixturenames else None


def _get_least_generation(generation: int | str) -> int:
    if str(generation).isdecimal():
        return int(generation)
    return tile_tpu.get_chip(str(generation)).generation


@pytest.fixture(autouse=True)
def _tile_run(request: pytest.FixtureRequest) -> Iterator["Run | None"]:
    chip = _get_chip(request)
    if chip is None:
        yield None
        return
    for marker in request.node.iter_markers("tpu_at_least"):
        least = _get_least_generation(*marker.args, **marker.kwargs)
        if chip.generation < least:
            pytest.skip(f"needs TPU generation {least} or newer, not {chip.name}")
    with tile_tpu.simulate(chip) as run:
        yield run


@pytest.fixture
def tpu(_tile_run: "Run") -> "Run":
    """The simulation that the test runs in, with its `chip` and `reports`."""
    return _tile_run
