//===- Passes.td - StableHLO to kernels --------------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_CONVERSION_STABLEHLOTOKERNELS_PASSES_TD
#define TILE_CONVERSION_STABLEHLOTOKERNELS_PASSES_TD

include "mlir/Pass/PassBase.td"

def StableHLOToKernelsPass : Pass<"stablehlo-to-kernels", "::mlir::ModuleOp"> {
  let summary = "Fuse and tile operations into kernels, and place the tensors";
  let options = [
    Option<"Thrift", "thrift", "unsigned", "0",
           "How often to halve the VMEM that the plan may fill">
  ];
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect", "::mlir::math::MathDialect",
    "::mlir::vector::VectorDialect", "::tile::tpu::TPUDialect"
  ];
}

#endif // TILE_CONVERSION_STABLEHLOTOKERNELS_PASSES_TD
