//===- ExpandedOperations.td - Always expanded -------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//


// Each has a form for vectors, and one for scalars that ends in ".scalar".
multiclass Elementwise<string name, string signature, string description> {
  def : Expanded<name, signature, description>;
  def : Expanded<name # ".scalar",
                 !subst("v", "i", !subst("f", "r", signature)), description>;
}

defm : Elementwise<"rsqrt", "f:f", "1 / sqrt(a).">;
defm : Elementwise<"cbrt", "f:f", "The cube root of a.">;
defm : Elementwise<"expm1", "f:f", "exp(a) - 1, accurate near 0.">;
defm : Elementwise<"log1p", "f:f", "log(1 + a), accurate near 0.">;
defm : Elementwise<"logistic", "f:f", "1 / (1 + exp(-a)).">;
defm : Elementwise<"erf", "f:f", "The error function.">;
defm : Elementwise<"erfc", "f:f", "1 - erf(a), accurate for large a.">;
defm : Elementwise<"asinh", "f:f", "The inverse hyperbolic sine.">;
defm : Elementwise<"acosh", "f:f", "The inverse hyperbolic cosine.">;
defm : Elementwise<"atanh", "f:f", "The inverse hyperbolic tangent.">;

foreach Format = ["f16", "bf16", "f8E5M2", "f8E4M3", "f8E4M3FN", "f8E5M2FNUZ",
                  "f8E4M3FNUZ", "f8E4M3B11FNUZ", "f8E3M4", "f8E8M0FNU",
                  "f6E2M3FN", "f6E3M2FN", "f4E2M1FN"] in {
  defm : Elementwise<"narrow." # Format, "v:f",
                     "The bits of the nearest " # Format # ", zero-extended.">;
  defm : Elementwise<"widen." # Format, "f:v",
                     "The value of the " # Format # " in the low bits of a.">;
}

let ConstantMax = 3 in
def : Expanded<"unpack.c.bf16.e2m1", "v:vk",
               "As unpack.c.bf16.s4, for f4E2M1FN elements.">;
