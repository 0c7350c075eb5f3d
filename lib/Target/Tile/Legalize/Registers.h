//===- Registers.h - Constants and shuffles of words ------------*- C++ -*-===//
//-*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_LEGALIZE_REGISTERS_H
#define TILE_LIB_TARGET_TILE_LEGALIZE_REGISTERS_H

#include "Emitter.h"

namespace tile::legalize {

/// Gives the value of each word of a register, or nothing if any will do.
using WordTable = llvm::function_ref<std::optional<uint32_t>(unsigned)>;

/// Computes a constant from the word numbers if it can, and loads it otherwise.
IRValue constantWords(Emitter &E, WordTable Table);
/// The mask that is set where the table is not zero.
IRValue constantMask(Emitter &E, WordTable Table);

/// The register whose word `i` is word `Table(i)` of the concatenated sources.
IRValue shuffleWords(llvm::ArrayRef<IRValue> Sources, WordTable Table);

/// Reads the word at a scalar position of the concatenated sources.
IRValue extractWord(llvm::ArrayRef<IRValue> Sources, IRValue Position);

/// The bits [Offset, Offset + Width) of each word, extended to fill it.
IRValue extractField(IRValue Words, unsigned Offset, unsigned Width,
                     bool Signed);

} // namespace tile::legalize

#endif // TILE_LIB_TARGET_TILE_LEGALIZE_REGISTERS_H
