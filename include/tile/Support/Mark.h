//===- Mark.h - Why the compiler added an operation -------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reports count marked operations for each source line. A mark travels in the
// operation's location, so it cannot change the code: in LLVM IR it is the
// discriminator, and Conversion/Common/SourcePosition.h has MLIR's form.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_SUPPORT_MARK_H
#define TILE_SUPPORT_MARK_H

#include "llvm/ADT/StringRef.h"
#include <cstdint>

namespace tile {

enum class Mark : uint8_t {
  None,
  /// It saves or restores a register for the register allocator.
  Spill,
  /// It moves a vector's elements into another layout.
  Relayout,
  /// It stands in for an instruction that the generation lacks.
  Emulated,
  /// It stores or loads a value that the compiler keeps in VMEM between loops.
  Temporary,
};
constexpr unsigned NumMarks = unsigned(Mark::Temporary) + 1;

/// The value of the `mark` field of a program's locations.
constexpr llvm::StringRef getMarkName(Mark M) {
  constexpr llvm::StringLiteral Names[] = {"", "spill", "relayout", "emulated",
                                           "temporary"};
  return Names[unsigned(M)];
}

/// Far above the discriminators that front ends give to blocks.
constexpr unsigned FirstMarkDiscriminator = 0x71170000;

constexpr unsigned getDiscriminator(Mark M) {
  return FirstMarkDiscriminator + unsigned(M);
}

constexpr Mark getMarkOfDiscriminator(unsigned Discriminator) {
  unsigned Index = Discriminator - FirstMarkDiscriminator;
  return Index < NumMarks ? Mark(Index) : Mark::None;
}

} // namespace tile

#endif // TILE_SUPPORT_MARK_H
