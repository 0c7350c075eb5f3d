//===- Passes.td - Vectors to nests ------------------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_CONVERSION_VECTORTONESTS_PASSES_TD
#define TILE_CONVERSION_VECTORTONESTS_PASSES_TD

include "mlir/Pass/PassBase.td"

def ReuseLoadsPass : Pass<"tile-reuse-loads", "::mlir::ModuleOp"> {
  let summary = "Merge loads of the same elements, so that their users can merge";
}

def MergePiecesPass : Pass<"tile-merge-pieces", "::mlir::ModuleOp"> {
  let summary = "Do like operations on neighbouring pieces as one";
  let description = [{
    It starts from concatenations, and from stores to neighbouring rows.
  }];
}

def CompleteProductsPass : Pass<"tile-complete-products", "::mlir::ModuleOp"> {
  let summary = "Replace the concatenated blocks of a product by the whole";
  let description = [{
    Blocks on one side of a diagonal may hold a constant, and the first rows may
    have shorter sums. Selections keep both.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::vector::VectorDialect"];
}

def FoldSlicesPass : Pass<"tile-fold-slices", "::mlir::ModuleOp"> {
  let summary = "Take each slice of a concatenation from its pieces";
  let description = [{
    A concatenation goes through scratch. Where only slices of it are used, the
    whole then never needs room there.
  }];
}

def SinkFillsPass : Pass<"tile-sink-fills", "::mlir::ModuleOp"> {
  let summary = "Fold conditional fills into the products that add to them";
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def MergeRowsPass : Pass<"tile-merge-rows", "::mlir::ModuleOp"> {
  let summary = "Give the work around a product one batch dimension and one of rows";
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::vector::VectorDialect"];
}

def ExpandMatrixUnitOpsPass
    : Pass<"tile-expand-matrix-unit-ops", "::mlir::ModuleOp"> {
  let summary = "Rewrite the operations that name a matrix unit into others";
  let dependentDialects = ["::mlir::vector::VectorDialect"];
}

def VectorToNestsPass : Pass<"tile-vector-to-nests", "::mlir::ModuleOp"> {
  let summary = "Choose layouts and scratch for operations on n-D vectors";
  let description = [{
    Loads and stores must be `tpu.vector_load` and `tpu.vector_store` on whole
    arrays. Each store, and each value that goes through scratch, gets a nest of
    its own.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::math::MathDialect", "::mlir::scf::SCFDialect",
    "::tile::nest::NestDialect", "::tile::tpu::TPUDialect"
  ];
}

#endif // TILE_CONVERSION_VECTORTONESTS_PASSES_TD
