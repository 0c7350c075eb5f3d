//===- Legalize.h - From any IR to IR that Tile selects ---------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Left to itself, SelectionDAG takes a 1024-element vector apart, slowly, and
// then fails. This pass leaves it only what has an instruction:
//
//  - vectors of 1024 i32, float or i1, with no constants but splats;
//  - vector accesses to whole rows of VMEM, and scalar accesses to SMEM;
//  - no arithmetic that would need a library call;
//  - the llvm.tile.* operations that the machine has.
//
// docs/llvm-ir.md describes what it accepts.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_LEGALIZE_LEGALIZE_H
#define TILE_LIB_TARGET_TILE_LEGALIZE_LEGALIZE_H

namespace llvm {
class Module;
} // namespace llvm

namespace tile {
class Machine;
} // namespace tile

namespace tile::legalize {

/// Returns false after an error.
bool legalizeModule(llvm::Module &M, const Machine &Target);

} // namespace tile::legalize

#endif // TILE_LIB_TARGET_TILE_LEGALIZE_LEGALIZE_H
