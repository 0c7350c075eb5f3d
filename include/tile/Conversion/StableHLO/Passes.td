//===- Passes.td - Passes on whole programs ----------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_CONVERSION_STABLEHLO_PASSES_TD
#define TILE_CONVERSION_STABLEHLO_PASSES_TD

include "mlir/Pass/PassBase.td"

def FlattenProgramPass : Pass<"stablehlo-flatten", "::mlir::ModuleOp"> {
  let summary = "Make one function without calls, tuples or annotations";
  let description = "It also refuses what Tile does not support.";
}

def PadBoundedShapesPass : Pass<"stablehlo-pad-bounded", "::mlir::ModuleOp"> {
  let summary = "Replace bounded tensors with padded ones and their sizes";
}

def DecomposePass : Pass<"stablehlo-decompose", "::mlir::ModuleOp"> {
  let summary = "Rewrite every operation with the few that kernels compute";
  // It asks which operations fit in the VMEM of that dialect's machine.
  let dependentDialects = ["::tile::tpu::TPUDialect"];
}

def SplitWideIntegersPass : Pass<"stablehlo-split-i64", "::mlir::ModuleOp"> {
  let summary = "Replace 64-bit integers with pairs of words";
}

def TreeReductionsPass : Pass<"stablehlo-tree-reductions", "::mlir::ModuleOp"> {
  let summary = "Split long floating-point sums into levels of short ones";
}

def StableHLOToKernelsPass : Pass<"stablehlo-to-kernels", "::mlir::ModuleOp"> {
  let summary = "Fuse and tile operations into kernels, and place the tensors";
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect", "::mlir::math::MathDialect",
    "::mlir::vector::VectorDialect", "::tile::tpu::TPUDialect"
  ];
}

#endif // TILE_CONVERSION_STABLEHLO_PASSES_TD
