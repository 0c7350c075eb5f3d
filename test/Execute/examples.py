# RUN: env PYTHONPATH=%root/examples:%root/test/Inputs %python %s
"""The example kernels give their references' answers."""

import harness
import jax
import kernels

SMALL = {
    "add": (256, 64),
    "softmax": (256, 64),
    "rms_norm": (256, 64),
    "transpose": (256, 128),
    "matmul": (256, (128, 128, 256)),
    "matmul_int8": (256, (128, 128, 256)),
    "flash_attention": (256, 128),
}

for name, make in kernels.EXAMPLES.items():
    example = make(*SMALL[name])
    program = harness.compile_text(example.lower(harness.MCPU), ".mlir")
    result = jax.eval_shape(example.function, *example.inputs)
    (output,) = program.run(*example.inputs, results=[result]).outputs
    assert example.is_right(output), name
    assert not example.is_right(output[::-1]), name
