# RUN: %python %s
"""A program gives the same result however an editor saved it."""

import harness
import numpy as np

PROGRAMS = {
    ".hlo": """HloModule größe
plus {
  a = f32[] parameter(0)
  b = f32[] parameter(1)
  ROOT c = f32[] add(a, b) // 合計
}
ENTRY 主 {
  x = f32[2,3] parameter(0)
  zero = f32[] constant(0)
  ROOT total = f32[2] reduce(x, zero), /* rows */ dimensions={1}, to_apply=plus
}
""",
    ".mlir": """func.func @"größe"(%x: tensor<2x3xf32>) -> tensor<2xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32> // 合計
  %total = stablehlo.reduce(%x init: %zero) applies stablehlo.add
      across dimensions = [1] : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  return %total : tensor<2xf32>
}
""",
}


def test_variants():
    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    for suffix, text in PROGRAMS.items():
        for saved in [
            text,
            text.replace("\n", "\r\n"),
            "\ufeff" + text.replace("  ", "\t"),
            f"\n// A title\n\n{text.rstrip()}",
        ]:
            run = harness.compile_text(saved, suffix).run(x, results=1)
            harness.assert_close(run.outputs[0], x.sum(1))


harness.run_tests(globals())
