//===- Pipelines.h - The order of the MLIR passes ---------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DRIVER_PIPELINES_H
#define TILE_DRIVER_PIPELINES_H

namespace mlir {
class OpPassManager;
class PassManager;
} // namespace mlir

namespace tile {

/// Takes a module of StableHLO to one function of the operations that kernels
/// compute.
void buildStableHLOPipeline(mlir::OpPassManager &Passes);

/// Makes Tile's MLIR passes known by their command-line names.
void registerPasses();

/// Adds the passes that take a program of kernels, or a lone kernel, to planned
/// loop nests. \p Frugal gives up the speed that spare VMEM can buy.
void buildPlanningPipeline(mlir::OpPassManager &Passes, bool Frugal);

/// Adds the passes that take those nests to the LLVM dialect.
void buildEmissionPipeline(mlir::OpPassManager &Passes);

/// Adds to the trace of each pass how many operations of each kind it removed
/// and added.
void traceChanges(mlir::PassManager &Passes);

} // namespace tile

#endif // TILE_DRIVER_PIPELINES_H
