//===- TileBaseInfo.cpp - Instruction properties --------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MCTargetDesc/TileBaseInfo.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace llvm::Tile {
#define GET_InstrTable_IMPL
#include "TileGenTables.inc"
} // namespace llvm::Tile

ArrayRef<Tile::InstrRecord> Tile::getInstrRecords() { return InstrTable; }

unsigned Tile::getImmediateCost(uint32_t Value, unsigned Bits) {
  auto Signed = static_cast<int32_t>(Value);
  if (Signed >= -1 && Signed <= 1)
    return 0;
  bool FitsOne =
      isIntN(Bits, Signed) || isUIntN(Bits, Value) || Value << Bits == 0;
  return FitsOne ? 1 : 2;
}
