//===- Limbs.h - Integers of any width in registers of words ----*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_LEGALIZE_LIMBS_H
#define TILE_LIB_TARGET_TILE_LEGALIZE_LIMBS_H

#include "Emitter.h"

namespace tile::legalize {

/// 1024 integers of `Bits` bits, in a register for each 32, lowest first. The
/// bits above `Bits` are arbitrary.
struct Limbs {
  IRValues Words;
  unsigned Bits;

  /// Truncates or extends the integers.
  Limbs resize(unsigned NewBits, bool Signed) const;
  /// Returns the words, with the arbitrary bits made zero or the sign.
  IRValues extended(bool Signed) const;
};

/// Division is supported up to 32 bits.
Limbs computeLimbs(llvm::Instruction::BinaryOps Opcode, const Limbs &A,
                   const Limbs &B);
IRValue compareLimbs(llvm::CmpInst::Predicate Predicate, const Limbs &A,
                     const Limbs &B);

} // namespace tile::legalize

#endif // TILE_LIB_TARGET_TILE_LEGALIZE_LIMBS_H
