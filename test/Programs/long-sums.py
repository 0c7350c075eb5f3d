# RUN: %python %s
"""Long f32 sums are accurate, and the same bit for bit in every run."""

import harness
import numpy as np

CASES = [
    ((50000,), [0]),
    ((3000001,), [0]),
    ((10000, 100), [0]),
    ((10000, 2, 2, 2), [0]),
    ((100003, 5), [0]),
    ((4, 9, 90000), [0, 2]),
    ((2, 9, 90000), [2]),
]


def write_sum(shape, axes):
    kept = [size for axis, size in enumerate(shape) if axis not in axes]
    return f"""
plus {{
  a = f32[] parameter(0)
  b = f32[] parameter(1)
  c = f32[] add(a, b)
}}
ENTRY main {{
  x = f32{list(shape)} parameter(0)
  zero = f32[] constant(0)
  total = f32{kept} reduce(x, zero), dimensions={{{str(axes)[1:-1]}}}, to_apply=plus
}}"""


def test_accuracy():
    """Equal terms round the same way each time, so a running total drifts."""
    for shape, axes in CASES:
        x = np.full(shape, 0.1, np.float32)
        exact = x.sum(tuple(axes), np.float64)
        total = harness.compile_text(write_sum(shape, axes), ".hlo").run(x, results=1)
        np.testing.assert_allclose(total.outputs[0], exact, rtol=1e-5)
    drifted = np.cumsum(np.full(50000, 0.1, np.float32))[-1]
    assert abs(drifted / 5000 - 1) > 1e-4


def test_determinism():
    rng = np.random.default_rng(0)
    for shape, axes in CASES[::2]:
        x = rng.random(shape, np.float32)
        totals = [
            harness.compile_text(write_sum(shape, axes), ".hlo", flags=[level])
            .run(x, results=1)
            .outputs[0]
            for level in ["-O2", "-O2", "-O0"]
        ]
        np.testing.assert_allclose(totals[0], x.sum(tuple(axes), np.float64), rtol=1e-5)
        assert len({total.tobytes() for total in totals}) == 1


harness.run_tests(globals())
