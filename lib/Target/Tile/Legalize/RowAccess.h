//===- RowAccess.h - Ranges of bytes in a memory of rows --------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// VMEM is accessed in rows of 512 bytes. These functions move any range of
// bytes between it and registers, whose words hold the bytes in order. They
// touch only the rows that hold a byte of the range.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_LEGALIZE_ROWACCESS_H
#define TILE_LIB_TARGET_TILE_LEGALIZE_ROWACCESS_H

#include "Emitter.h"

namespace tile::legalize {

struct ByteRange {
  IRValue Pointer;
  llvm::Align Alignment;
  /// The bytes [Begin, End) from the pointer are accessed. Begin is 0, unless
  /// a mask disables what lies before it.
  IRValue Begin;
  IRValue End;
  /// Whether the range, and any mask, covers only whole words.
  bool WholeWords;
  /// The access whose aliasing metadata and volatility apply, if any.
  const llvm::Instruction *Origin = nullptr;

  static ByteRange get(IRValue Pointer, llvm::Align Alignment, IRValue Size);
};

/// Loads \p Count registers. Their bytes outside the range are arbitrary.
IRValues loadBytes(const ByteRange &Range, unsigned Count);

/// Stores the bytes of the range. If there are \p Masks, one for each register,
/// it stores only those whose byte in the mask is all ones.
void storeBytes(const ByteRange &Range, llvm::ArrayRef<IRValue> Registers,
                llvm::ArrayRef<IRValue> Masks = {});

/// Converts between a scalar and the registers that hold its bytes.
IRValues scalarToRegisters(IRValue Scalar);
IRValue registersToScalar(llvm::ArrayRef<IRValue> Registers, llvm::Type *Ty);

/// Converts between a scalar, or each element of a vector, and an integer.
IRValue toInteger(IRValue X);
IRValue fromInteger(IRValue Integer, llvm::Type *Element);

} // namespace tile::legalize

#endif // TILE_LIB_TARGET_TILE_LEGALIZE_ROWACCESS_H
