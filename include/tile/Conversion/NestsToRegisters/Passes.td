//===- Passes.td - Nests to registers ----------------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_CONVERSION_NESTSTOREGISTERS_PASSES_TD
#define TILE_CONVERSION_NESTSTOREGISTERS_PASSES_TD

include "mlir/Pass/PassBase.td"

def NestsToRegistersPass : Pass<"tile-nests-to-registers", "::mlir::ModuleOp"> {
  let summary = "Emit the loops and registers of planned nests";
  let description = [{
    Scratch becomes a buffer in VMEM or a stack slot, which LLVM moves to
    registers.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::math::MathDialect", "::mlir::scf::SCFDialect",
    "::tile::nest::NestDialect", "::tile::tpu::TPUDialect"
  ];
}

#endif // TILE_CONVERSION_NESTSTOREGISTERS_PASSES_TD
