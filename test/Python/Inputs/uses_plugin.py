import unittest

import jax.numpy as jnp
import kernels
import pytest
from jax.experimental.pallas import tpu as pltpu


def test_fixture(tpu):
    x = jnp.ones((8, 128))
    assert (kernels.add(x, x, block_rows=8) == 2).all()
    assert [report.chip for report in tpu.reports] == [tpu.chip.name]


@pytest.mark.tpu_at_least(5)
def test_number(tpu):
    assert pltpu.get_tpu_info().generation >= 5


@pytest.mark.tpu_at_least("ghostlite")
class Unit(unittest.TestCase):
    def test_code_name(self):
        assert pltpu.get_tpu_info().generation >= 6
