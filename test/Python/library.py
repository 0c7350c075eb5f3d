# RUN: env PYTHONPATH=%root/python:%root/test/Inputs %python %s
"""tile_tpu.kernels, against NumPy."""

import harness
import jax.numpy as jnp
import numpy as np
from jax_harness import check_kernel, random
from tile_tpu import kernels


def check(function, inputs, expected):
    def body(*refs):
        results = function(*(ref[...] for ref in refs[: len(inputs)]))
        for ref, result in zip(refs[len(inputs) :], results, strict=True):
            ref[...] = result

    check_kernel(body, inputs, expected)


def test_cumsum():
    x = random((24, 200))
    function = lambda x: [kernels.cumsum(x), kernels.cumsum(x, 0)]
    check(function, [x], [x.cumsum(1), x.cumsum(0)])


def test_sort():
    for x, axis in (
        (random((8, 128), jnp.bfloat16), 1),
        (random((21, 128), np.uint32), 0),
    ):
        order = np.argsort(x.astype(float), axis, kind="stable").astype(np.int32)
        expected = [np.take_along_axis(x, order, axis), order]
        check(lambda x, axis=axis: kernels.sort(x, axis), [x], expected)


def test_top_k():
    x = random((16, 300), np.int32)
    x[0] = np.iinfo(np.int32).min
    order = np.argsort(-x.astype(float), kind="stable")[:, :5].astype(np.int32)
    check(lambda x: kernels.top_k(x, 5), [x], [np.take_along_axis(x, order, 1), order])


def test_lookups():
    table, at = random((1, 384)) / 7, random((8, 256), np.int32) * 3 + 150
    table[0, 150] = np.nan
    check(lambda *x: [kernels.take(*x)], [table, at], [table[0, at.clip(0, 383)]])
    table, at = table.reshape(3, 128), at[:, :1] % 5 - 1
    check(lambda *x: [kernels.take_rows(*x)], [table, at], [table[at[:, 0].clip(0, 2)]])


harness.run_tests(globals())
