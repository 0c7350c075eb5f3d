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
    "add": [25700, 26800, 22300, 23700, 18800, 14400, 10200],
    "softmax": [17700, 18400, 16000, 16500, 13600, 12500, 13400],
    "rms_norm": [9200, 9500, 11100, 8900, 10400, 9900, 9800],
    "transpose": [17700, 18400, 16200, 16400, 13500, 10400, 10800],
    "matmul": [76200, 42900, 27200, 28800, 23700, 17200, 14000],
    "matmul_int8": [73800, 40600, 41100, 20100, 19900, 15700, 16000],
    "flash_attention": [25100, 19800, 11300, 9000, 8900, 8900, 9100],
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
