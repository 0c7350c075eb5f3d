import concurrent.futures
import unittest

import jax
import jax.numpy as jnp
import kernels
import pytest
from jax.experimental.pallas import tpu as pltpu

PLATFORM_AT_IMPORT = jax.default_backend()


def test_fixture(tpu):
    x = jnp.ones((8, 128))
    assert (kernels.add(x, x, block_rows=8) == 2).all()
    assert [report.chip for report in tpu.reports] == [tpu.chip.name]


@pytest.mark.tpu_at_least(5)
def test_number(tpu):
    assert pltpu.get_tpu_info().generation >= 5


def add_ones():
    x = jnp.ones((8, 128))
    return kernels.add(x, x, block_rows=8)[0, 0], pltpu.get_tpu_info().generation


@pytest.fixture(scope="session")
def shared():
    return add_ones()


def test_shared_fixture(shared, tpu):
    assert PLATFORM_AT_IMPORT == "tpu"
    assert shared == (2, tpu.chip.generation)
    assert not tpu.reports


def test_thread(tpu):
    with concurrent.futures.ThreadPoolExecutor() as pool:
        assert pool.submit(add_ones).result() == (2, tpu.chip.generation)
    assert len(tpu.reports) == 1


@pytest.mark.tpu_at_least("ghostlite")
class Unit(unittest.TestCase):
    def test_code_name(self):
        assert pltpu.get_tpu_info().generation >= 6


class Prepared(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.shared = add_ones()

    def test_class_is_set_up_on_the_chip(self):
        assert self.shared == add_ones()
