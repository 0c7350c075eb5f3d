//===- Passes.td - Passes on whole programs ----------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_CONVERSION_STABLEHLO_PASSES_TD
#define TILE_CONVERSION_STABLEHLO_PASSES_TD

include "mlir/Pass/PassBase.td"

class RewritePass<string name> : Pass<"stablehlo-" # name, "::mlir::ModuleOp"> {
  // The tpu dialect knows the machine, and so which operations fit in VMEM.
  let dependentDialects = ["::tile::chlo::ChloDialect",
                           "::tile::tpu::TPUDialect"];
}

def FlattenProgramPass : RewritePass<"flatten"> {
  let summary = "Make one function without calls, tuples or annotations";
  let description = "It also refuses what Tile does not support.";
}

def RefineShapesPass : RewritePass<"refine-shapes"> {
  let summary = "Give each result the most specific type that is known";
}

def PadBoundedShapesPass : RewritePass<"pad-bounded"> {
  let summary = "Replace bounded tensors with padded ones and their sizes";
}

def DecomposePass : RewritePass<"decompose"> {
  let summary = "Rewrite every operation with the few that kernels compute";
}

def LowerQuantizedPass : RewritePass<"lower-quantized"> {
  let summary = "Replace quantised numbers with the integers that hold them";
}

def ExpandCollectivesPass : RewritePass<"expand-collectives"> {
  let summary = "Choose an algorithm for each collective, made of exchanges";
}

def ExpandAlgorithmsPass : RewritePass<"expand-algorithms"> {
  let summary = "Write out transforms, factorisations and generators";
}

def SplitComplexPass : RewritePass<"split-complex"> {
  let summary = "Replace complex numbers with their two parts";
}

def SplitWideNumbersPass : RewritePass<"split-wide"> {
  let summary = "Replace 64-bit numbers with pairs of words";
}

def OrderDimensionsPass : RewritePass<"order-dimensions"> {
  let summary = "Give elementwise work the order of dimensions that is cheapest";
}

def TreeReductionsPass : RewritePass<"tree-reductions"> {
  let summary = "Split long floating-point reductions into levels of short ones";
}

#endif // TILE_CONVERSION_STABLEHLO_PASSES_TD
