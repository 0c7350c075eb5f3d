//===- Passes.td - Vectors to registers --------------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_CONVERSION_VECTORTOREGISTERS_PASSES_TD
#define TILE_CONVERSION_VECTORTOREGISTERS_PASSES_TD

include "mlir/Pass/PassBase.td"

def FoldSlicesPass : Pass<"tile-fold-slices", "::mlir::ModuleOp"> {
  let summary = "Take each slice of a concatenation from its pieces";
  let description = [{
    A concatenation goes through scratch. Where only slices of it are used, the
    whole then never needs room there.
  }];
}

def VectorToRegistersPass
    : Pass<"tile-vector-to-registers", "::mlir::ModuleOp"> {
  let summary = "Turn operations on n-D vectors into loops over registers";
  let description = [{
    Loads and stores must be `tpu.vector_load` and `tpu.vector_store` on whole
    arrays. Large intermediate values get buffers in VMEM. Small ones get stack
    slots, which LLVM moves to registers.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::math::MathDialect", "::mlir::scf::SCFDialect",
    "::tile::tpu::TPUDialect"
  ];
}

#endif // TILE_CONVERSION_VECTORTOREGISTERS_PASSES_TD
