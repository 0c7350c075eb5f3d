//===- Registration.h - Tile's dialects and passes --------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DRIVER_REGISTRATION_H
#define TILE_DRIVER_REGISTRATION_H

namespace mlir {
class DialectRegistry;
class OpPassManager;
} // namespace mlir

namespace tile {

/// Adds every dialect that Tile reads or produces.
void registerDialects(mlir::DialectRegistry &Registry);

/// Makes Tile's MLIR passes known by their command-line names.
void registerPasses();

/// Adds the passes that take a program of kernels, or a lone kernel, to the
/// LLVM dialect. \p Frugal gives up the speed that spare VMEM can buy.
void buildLoweringPipeline(mlir::OpPassManager &Passes, bool Frugal);

} // namespace tile

#endif // TILE_DRIVER_REGISTRATION_H
