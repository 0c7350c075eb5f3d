//===- Passes.td - From references to addresses ------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_CONVERSION_REFERENCETOADDRESS_PASSES_TD
#define TILE_CONVERSION_REFERENCETOADDRESS_PASSES_TD

include "mlir/Pass/PassBase.td"

def WatchStagedCopiesPass
    : Pass<"tile-watch-staged-copies", "::mlir::ModuleOp"> {
  let summary = "Watch for races on users' copies that Tile finishes at once";
  let dependentDialects = ["::tile::tpu::TPUDialect"];
}

def CopyIrregularViewsPass
    : Pass<"tile-copy-irregular-views", "::mlir::ModuleOp"> {
  let summary = "Route through a copy each view that no tiling describes";
  let dependentDialects = [
    "::mlir::vector::VectorDialect", "::tile::tpu::TPUDialect"
  ];
}

def LowerDebugPrintsPass : Pass<"tile-lower-debug-prints", "::mlir::ModuleOp"> {
  let summary = "Lower pl.debug_print to the target's print operations";
  let dependentDialects = ["::tile::tpu::TPUDialect"];
}

def LowerDMAPass : Pass<"tile-lower-dma", "::mlir::ModuleOp"> {
  let summary = "Lower copies and semaphores to the target's operations";
  let dependentDialects = [
    "::mlir::vector::VectorDialect", "::tile::tpu::TPUDialect"
  ];
}

def FoldReferencesPass : Pass<"tile-fold-references", "::mlir::ModuleOp"> {
  let summary = "Make each vector access name a whole array; lower scalar ones";
  let dependentDialects = [
    "::mlir::vector::VectorDialect", "::tile::tpu::TPUDialect"
  ];
}

#endif // TILE_CONVERSION_REFERENCETOADDRESS_PASSES_TD
