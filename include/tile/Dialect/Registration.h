//===- Registration.h - The dialects that Tile reads ------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_REGISTRATION_H
#define TILE_DIALECT_REGISTRATION_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace tile {

/// Adds every dialect that Tile reads or produces.
void registerDialects(mlir::DialectRegistry &Registry);

} // namespace tile

#endif // TILE_DIALECT_REGISTRATION_H
