"""Adds `--tpu`, `--tpu-device`, the `tpu` fixture and the `tpu_at_least` marker to pytest."""

import contextlib
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import pytest
from _pytest.unittest import TestCaseFunction, UnitTestCase

import tile_tpu
from tile_tpu import Chip

if TYPE_CHECKING:
    from tile_tpu import Run

_CHIPS = pytest.StashKey[list[Chip]]()
_RUN = pytest.StashKey["Run"]()
_SIMULATION = pytest.StashKey[contextlib.ExitStack]()
_DEFAULT_CHIP = "v5e"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("tile_tpu").addoption(
        "--tpu",
        metavar="CHIPS",
        help="run each test on these simulated TPUs: a list such as v4,v5e, or 'all'",
    )
    parser.getgroup("tile_tpu").addoption(
        "--tpu-device",
        metavar="CHIP",
        help="make this simulated TPU JAX's device, so that every operation runs on it",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """A conftest.py may already use JAX."""
    options = early_config.known_args_namespace
    if options.tpu_device and options.tpu:
        raise pytest.UsageError("--tpu and --tpu-device exclude each other")
    if options.tpu_device:
        try:
            tile_tpu.use(options.tpu_device)
        except (ValueError, tile_tpu.TileError) as error:
            raise pytest.UsageError(f"--tpu-device: {error}") from None


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "tpu_at_least(generation): skip the test on a simulated TPU older than "
        "this number, chip or code name",
    )
    config.pluginmanager.register(_Generations())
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


@pytest.hookimpl(wrapper=True)
def pytest_collection(session: pytest.Session) -> Generator[None, Any, Any]:
    """Modules ask for the platform as they are imported, and find the first chip."""
    chips = session.config.stash[_CHIPS]
    with tile_tpu.simulate(chips[0]) if chips else contextlib.nullcontext():
        return (yield)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if chips := metafunc.config.stash[_CHIPS]:
        metafunc.parametrize(
            "_tile_run", chips, ids=[chip.name for chip in chips], indirect=True
        )


class _UnitTest(TestCaseFunction):
    """A unittest method on one chip, which ends its name."""

    def _getinstance(self) -> Any:
        self.originalname = self.name.rpartition("[")[0]
        return self.cls(self.originalname)


def _copy_for(chip: Chip, test: pytest.Item) -> pytest.Item:
    copy = _UnitTest.from_parent(test.parent, name=f"{test.name}[{chip.name}]")
    copy.stash[_CHIPS] = [chip]
    return copy


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, Any, Any]:
    """pytest cannot parametrise unittest's tests, so they are copied for each chip."""
    report = yield
    chips = collector.config.stash[_CHIPS]
    if chips and isinstance(collector, UnitTestCase):
        report.result = [_copy_for(c, test) for c in chips for test in report.result]
    return report


def _get_chosen_chip(item: pytest.Item) -> Chip | None:
    """The one of the chips of `--tpu` that `item` runs on."""
    if hasattr(item, "callspec") and "_tile_run" in item.callspec.params:
        return tile_tpu.get_chip(item.callspec.params["_tile_run"])
    chips = item.stash.get(_CHIPS, item.config.stash[_CHIPS])
    return chips[0] if chips else None


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(
    config: pytest.Config, items: list[pytest.Item]
) -> None:
    ranks: dict[Chip | None, int] = {c: n for n, c in enumerate(config.stash[_CHIPS])}
    items.sort(key=lambda item: ranks.get(_get_chosen_chip(item), 0))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item: pytest.Item, nextitem: pytest.Item | None) -> Any:
    """Each chip gets its own fixtures, whatever their scope."""
    if nextitem is None or _get_chosen_chip(item) == _get_chosen_chip(nextitem):
        return None
    return item.ihook.pytest_runtest_protocol(item=item, nextitem=None)


def _get_least_generation(generation: int | str) -> int:
    if str(generation).isdecimal():
        return int(generation)
    return tile_tpu.get_chip(str(generation)).generation


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None, None, None]:
    stack = item.stash[_SIMULATION] = contextlib.ExitStack()
    chip = _get_chosen_chip(item)
    if chip is None and "tpu" in getattr(item, "fixturenames", ()):
        chip = tile_tpu.get_chip(_DEFAULT_CHIP)
    if chip is not None:
        item.stash[_RUN] = stack.enter_context(tile_tpu.simulate(chip))
        stack.callback(item.stash.__delitem__, _RUN)
    return (yield)


class _Generations:
    """A plugin of its own, since a module has only one hook of a name."""

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if _RUN not in item.stash:
            return
        chip = item.stash[_RUN].chip
        for marker in item.iter_markers("tpu_at_least"):
            least = _get_least_generation(*marker.args, **marker.kwargs)
            if chip.generation < least:
                pytest.skip(f"needs TPU generation {least} or newer, not {chip.name}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item: pytest.Item) -> Generator[None, None, None]:
    with item.stash.get(_SIMULATION, contextlib.ExitStack()):
        return (yield)


@pytest.fixture(autouse=True)
def _tile_run(request: pytest.FixtureRequest) -> "Run | None":
    run: Run | None = request.node.stash.get(_RUN, None)
    if run is not None:
        # These come from fixtures that other tests share.
        run.reports.clear()
    return run


@pytest.fixture
def tpu(_tile_run: "Run") -> "Run":
    """The simulation that the test runs in, with its `chip` and `reports`."""
    return _tile_run
