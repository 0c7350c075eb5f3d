//===- AlgorithmOps.td - Transforms, solvers, generators ---*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_STABLEHLO_ALGORITHMOPS_TD
#define TILE_DIALECT_STABLEHLO_ALGORITHMOPS_TD

include "tile/Dialect/StableHLO/Base.td"

def HLO_FftOp : HLO_PureOp<"fft"> {
  let summary = "The Fourier transform along the last dimensions";
  let arguments = (ins HLO_FloatTensor:$operand, HLO_FftKindAttr:$fft_type,
    DenseI64ArrayAttr:$fft_length);
  let assemblyFormat = [{
    $operand `,` `type` `=` $fft_type `,` `length` `=` $fft_length
    attr-dict `:` functional-type(operands, results)
  }];
}

def HLO_CholeskyOp : HLO_PureOp<"cholesky"> {
  let arguments = (ins HLO_FloatTensor:$a,
    DefaultValuedOptionalAttr<BoolAttr, "false">:$lower);
  let assemblyFormat = [{
    $a (`,` `lower` `=` $lower^)? attr-dict
    `:` custom<SameType>(type($result), type($a))
  }];
}

def HLO_TriangularSolveOp : HLO_PureOp<"triangular_solve"> {
  let arguments = (ins HLO_FloatTensor:$a, HLO_FloatTensor:$b,
    BoolAttr:$left_side, BoolAttr:$lower, BoolAttr:$unit_diagonal,
    HLO_TranspositionAttr:$transpose_a);
}

def HLO_RngBitGeneratorOp
    : HLO_Op<"rng_bit_generator", HLO_Pure # HLO_OwnRule> {
  let arguments = (ins HLO_IntTensor:$initial_state,
    HLO_GeneratorAttr:$rng_algorithm);
  let results = (outs HLO_Tensor:$output_state, HLO_Tensor:$output);
  let assemblyFormat = [{
    $initial_state `,` `algorithm` `=` $rng_algorithm
    attr-dict `:` functional-type(operands, results)
  }];
}

def HLO_RngOp : HLO_Op<"rng", HLO_OwnRule> {
  let summary = "Random numbers from a hidden state";
  let arguments = (ins HLO_Tensor:$a, HLO_Tensor:$b, HLO_IntTensor:$shape,
    HLO_DistributionAttr:$rng_distribution);
  let results = (outs HLO_Tensor:$result);
  let assemblyFormat = [{
    $a `,` $b `,` $shape `,` `distribution` `=` $rng_distribution
    attr-dict `:` functional-type(operands, results)
  }];
}

#endif // TILE_DIALECT_STABLEHLO_ALGORITHMOPS_TD
