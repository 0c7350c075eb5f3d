# RUN: env PYTHONPATH=%root/examples:%root/test/Inputs %python %s

"""Each example kernel is right, and keeps to its budget of cycles.

Cycle counts are deterministic. Lower a budget when the compiler gets better.
"""

import harness
import jax
import kernels

SIZES = {
    "add": {"size": 1024},
    "softmax": {"size": 1024},
    "rms_norm": {"size": 1024},
    "transpose": {"size": 1024},
    "matmul": {"size": 1024, "blocks": (256, 512, 512)},
    "matmul_int8": {"size": 1024, "blocks": (256, 512, 512)},
    "flash_attention": {"size": 1024, "heads": 1},
}
# In the order of the generations: v2, v3, v4, v5e, v5p, v6e and 7x.
BUDGETS = {
    "add": [28800, 30000, 17800, 26300, 10400, 15400, 11000],
    "softmax": [20100, 20900, 15500, 18400, 12100, 14500, 13400],
    "rms_norm": [10400, 10800, 9600, 10900, 8900, 10100, 10100],
    "transpose": [19900, 20700, 13800, 18400, 12200, 12500, 11300],
    "matmul": [77200, 43700, 25900, 31900, 23000, 18600, 15700],
    "matmul_int8": [74600, 41200, 33800, 22600, 14800, 13600, 13800],
    "flash_attention": [22500, 19900, 11100, 8800, 8300, 7600, 7700],
}

generation = list(harness.DEVICE_KINDS).index(harness.MCPU)
over = []
for name, make in kernels.EXAMPLES.items():
    example = make(**SIZES[name])
    program = harness.compile_text(example.lower(harness.MCPU), ".mlir")
    result = jax.eval_shape(example.function, *example.inputs)
    run = program.run(*example.inputs, results=[result])
    assert example.is_right(run.outputs[0]), name
    cycles, budget = run.stats["cycles"], BUDGETS[name][generation]
    if cycles > budget:
        over.append(f"{name} takes {cycles} cycles, over its budget of {budget}")
assert not over, over
