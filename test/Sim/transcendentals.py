# RUN: %python %s
"""The transcendental unit against NumPy's double precision."""

import harness
import numpy as np
from assembly import BF16, flush, rng, run_on_every_host

np.seterr(all="ignore")
FUNCTIONS = {
    "rcp": np.reciprocal,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "exp2": np.exp2,
    "log2": np.log2,
    "tanh": np.tanh,
}


def evaluate(name, x):
    body = f""".entry main(vmem)
        .rept {x.nbytes // 4096}
        vld v0, [s0]; eup.{name} v0; eup.pop v0; vst v0, [s0]; sadd s0, s0, 4096
        .endr"""
    return run_on_every_host(body, x)[0]


def check(name, x, integer):
    actual = evaluate(name, x)
    function = FUNCTIONS[name.split(".")[0]]
    expected = flush(function(flush(x).astype(np.float64)).astype(x.dtype))
    distance = np.abs(actual.view(integer).astype(np.int64) - expected.view(integer))
    worst = distance.argmax()
    assert distance[worst] <= 1, f"{name}({x[worst]}) = {actual[worst]}"


def test_f32_is_within_one_ulp():
    x = np.concatenate(
        [
            rng.integers(0, 2**32, 2**16, np.uint32).view(np.float32),
            rng.uniform(-130, 130, 2**15).astype(np.float32),
            rng.uniform(-2, 2, 2**15).astype(np.float32),
            1 + np.arange(-512, 512, dtype=np.float32) * 2**-23,
        ]
    )
    x[:6] = [0.0, -0.0, np.inf, -np.inf, 128, -126]
    for name in FUNCTIONS:
        check(f"{name}.f32", x, np.int32)


def test_every_bf16():
    for name in ["exp2", "log2", "tanh"]:
        check(f"{name}.bf16", np.arange(2**16, dtype=np.uint16).view(BF16), np.int16)


def test_powers_of_two_are_exact():
    exponents = np.resize(np.arange(-126, 128, dtype=np.float32), 1024)
    powers = np.exp2(exponents.astype(float)).astype(np.float32)
    harness.assert_close(evaluate("exp2.f32", exponents), powers)
    harness.assert_close(evaluate("log2.f32", powers), exponents)


harness.run_tests(globals())
