//===- Passes.td - From a program to the LLVM dialect ------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_CONVERSION_PROGRAMTOLLVM_PASSES_TD
#define TILE_CONVERSION_PROGRAMTOLLVM_PASSES_TD

include "mlir/Pass/PassBase.td"

def VectorizeScalarsPass : Pass<"tile-vectorize-scalars", "::mlir::ModuleOp"> {
  let summary = "Compute on vectors the scalar operations that LLVM IR lacks";
  let dependentDialects = ["::mlir::vector::VectorDialect"];
}

def PlanMemoryPass : Pass<"tile-plan-memory", "::mlir::ModuleOp"> {
  let summary = "Give each buffer an address, and make it an LLVM global";
  let description = [{
    Buffers whose live ranges do not overlap share bytes. It is an error if
    they do not fit the chip.
  }];
  let dependentDialects = ["::tile::tpu::TPUDialect"];
}

def LowerWatchesPass : Pass<"tile-lower-watches", "::mlir::ModuleOp"> {
  let summary = "Write out the rules of watches, and keep the values they need";
  let dependentDialects = ["::tile::tpu::TPUDialect"];
}

def ConvertToLLVMPass : Pass<"tile-convert-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Convert what remains to the LLVM dialect, with line tables";
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect", "::mlir::LLVM::LLVMDialect"
  ];
}

#endif // TILE_CONVERSION_PROGRAMTOLLVM_PASSES_TD
