# RUN: env PYTHONPATH=%root/python %python -m pytest -q -p no:cacheprovider --basetemp=%t %s
"""tile_tpu.tune."""

import concurrent.futures
import functools
import os
import signal
import xml.etree.ElementTree

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import tile_tpu
from jax.experimental import pallas as pl

BIG = jax.ShapeDtypeStruct((16384, 1024), jnp.float32)
SPACE = {"rows": [8, 512, 1024, 4096, 16384, 7]}


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TILE_CACHE_DIR", str(tmp_path / "cache"))


def double(rows, factor=2):
    def kernel(x_ref, out_ref):
        out_ref[...] = x_ref[...] * factor

    def function(x):
        spec = pl.BlockSpec((rows, x.shape[1]), lambda i: (i, 0))
        return pl.pallas_call(
            kernel, x, grid=(len(x) // rows,), in_specs=[spec], out_specs=spec
        )(x)

    return function


class Counting(concurrent.futures.ThreadPoolExecutor):
    """It can also stand for a user who presses Ctrl-C."""

    def __init__(self, limit=None):
        super().__init__(1)
        self.count, self.limit = 0, limit

    def submit(self, *args):
        if self.count == self.limit:
            raise KeyboardInterrupt
        self.count += 1
        future = super().submit(*args)
        future.result()
        return future


def check(sweep):
    assert [trial.config["rows"] for trial in sweep.trials] == SPACE["rows"]
    small, good, other, over_limit, too_large, invalid = sweep.trials
    assert [sweep.best, *sweep.close] in ([good, other], [other, good])
    assert small.report.cycles > 2 * good.report.cycles
    assert "vmem_limit_bytes" in str(over_limit.error) and "out of VMEM" in str(
        too_large.error
    )
    assert invalid.error and not invalid.report


def test_a_sweep_and_how_it_shows(tmp_path, capsys):
    sweep = tile_tpu.tune(double, SPACE, BIG, progress=True)
    check(sweep)
    assert "6 of 6" in capsys.readouterr().err
    direct = tile_tpu.compile(double(**sweep.best.config), BIG).report()
    assert sweep.best.report.cycles == direct.cycles
    rows = str(sweep).splitlines()
    assert rows[1].endswith("best") and rows[2].endswith("close")
    sweep.save(tmp_path / "sweep.html")
    assert (tmp_path / "sweep.html").read_text().count("<circle") == 2 * 3


def test_users_text_stays_text():
    sweep = tile_tpu.tune(
        lambda **_: jnp.sin, [{"<b>": "<script>&"}], np.ones(8, np.float32)
    )
    page = xml.etree.ElementTree.fromstring(f"<p>{sweep._repr_html_()}</p>")
    assert page.find(".//td").text == "<script>&" and page.find(".//script") is None


def test_an_interrupted_sweep_resumes():
    counts = []
    for limit in 2, None, None:
        with Counting(limit) as executor:
            try:
                check(tile_tpu.tune(double, SPACE, BIG, executor=executor))
            except KeyboardInterrupt:
                assert limit
        counts.append(executor.count)
    assert counts == [2, 3, 0]


def test_the_winner_is_checked():
    x = np.arange(64 * 128, dtype=np.float32).reshape(64, 128)
    tune = functools.partial(tile_tpu.tune, double, reference=lambda a: a + a)
    assert tune([{"rows": 8}, {"rows": 64}], x).best.config == {"rows": 64}
    with pytest.raises(tile_tpu.TileError, match="'factor': 3.* differs"):
        tune([{"rows": 8}, {"rows": 64, "factor": 3}], x)
    with pytest.raises(TypeError, match="needs arrays"):
        tune(SPACE, BIG)


def test_bad_spaces():
    with pytest.raises(TypeError, match="must list values"):
        tile_tpu.tune(double, {"rows": 8}, BIG)
    with pytest.raises(ValueError, match="no configuration"):
        tile_tpu.tune(double, {"rows": []}, BIG)
    with pytest.raises(tile_tpu.TileError, match="no configuration runs.*colums"):
        _ = tile_tpu.tune(double, {"colums": [8]}, BIG).best


def test_dask_with_a_lost_worker():
    import distributed

    class Losing(concurrent.futures.Executor):
        def submit(self, *args):
            futures.append(client.get_executor().submit(*args))
            if len(futures) == 4:
                os.kill(min(client.run(os.getpid).values()), signal.SIGKILL)
            return futures[-1]

    futures = []
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.Client(n_workers=2, **options) as client:
        check(tile_tpu.tune(double, SPACE, BIG, executor=Losing()))
    assert len(futures) == 5
