//===- Passes.td - Passes on loop nests --------------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_NEST_PASSES_TD
#define TILE_DIALECT_NEST_PASSES_TD

include "mlir/Pass/PassBase.td"

def FuseNestsPass : Pass<"tile-fuse-nests", "::mlir::ModuleOp"> {
  let summary = "Let statements share loops, and pass values in registers";
  let description = [{
    A statement moves up past the nests that it does not depend on. It joins one
    of its own layout if it depends on that only element by element.
  }];
  let dependentDialects = ["::tile::tpu::TPUDialect"];
}

def PipelineNestsPass : Pass<"tile-pipeline-nests", "::mlir::ModuleOp"> {
  let summary = "Hide latency by pipelining or unrolling, and price the plans";
  let dependentDialects = ["::tile::tpu::TPUDialect"];
}

#endif // TILE_DIALECT_NEST_PASSES_TD
