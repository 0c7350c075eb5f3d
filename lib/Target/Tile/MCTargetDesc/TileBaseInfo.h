//===- TileBaseInfo.h - Instruction properties ------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEBASEINFO_H
#define TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEBASEINFO_H

#include "MCTargetDesc/TileMCTargetDesc.h"
#include "tile/Target/Features.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/MC/MCInstrDesc.h"
#include <cstdint>

namespace llvm::Tile {

/// The operand kinds of TileInstrFormats.td.
enum OperandType : uint8_t {
  OPERAND_SCALAR = MCOI::OPERAND_FIRST_TARGET,
  OPERAND_SCALAR_F32,
  OPERAND_VECTOR,
  OPERAND_VECTOR_F32,
  OPERAND_BASE,
  OPERAND_OFFSET,
  OPERAND_ROW_OFFSET,
  OPERAND_STRIDE,
  OPERAND_SUBLANES,
  OPERAND_UNIT,
  OPERAND_FIELD,
  OPERAND_TEXT,
  OPERAND_LABEL,
};

/// Every instruction ends with its guard: a predicate register (or none) and
/// whether to negate it.
constexpr unsigned NumGuardOperands = 2;

constexpr MCPhysReg FramePointer = S28;
constexpr MCPhysReg ReturnAddress = S29;
constexpr MCPhysReg VmemStackPointer = S30;
constexpr MCPhysReg SmemStackPointer = S31;

inline bool acceptsVectorRegister(uint8_t Type) {
  return Type == OPERAND_VECTOR || Type == OPERAND_VECTOR_F32;
}

/// Whether an operand may be either a scalar register or an immediate.
inline bool acceptsScalarOrImmediate(uint8_t Type) {
  return acceptsVectorRegister(Type) || Type == OPERAND_SCALAR ||
         Type == OPERAND_SCALAR_F32 || Type == OPERAND_BASE ||
         Type == OPERAND_STRIDE || Type == OPERAND_SUBLANES;
}

/// Returns how many of a bundle's shared immediates, each \p Bits wide, hold
/// \p Value. 0, 1 and -1 need none. One holds a value that is its sign or zero
/// extension, or that has it as the highest bits above zeros. Equal values
/// share their immediates. A row offset is counted in rows, and a label or text
/// always takes two.
unsigned getImmediateCost(uint32_t Value, unsigned Bits);

/// Whether only the simulator sees \p Opcode. Such an operation joins a bundle
/// at no cost, and reads the results of those before it there.
inline bool isFreeWatch(unsigned Opcode) {
  return Opcode == WATCH || Opcode == WATCH_SET;
}

#define GET_UnitKindEnum_DECL
#include "TileGenTables.inc"

/// The fields of an instruction's record that MCInstrDesc lacks.
struct InstrRecord {
  unsigned Opcode;
  /// Empty for a pseudo-instruction, whose encoding is 0.
  const char *Mnemonic;
  uint16_t Encoding;
  tile::FeatureSet Required;
  tile::FeatureSet Excluded;
  UnitKindEnum Unit;
  uint8_t Results;
  bool IsPop;
  unsigned Real;
};

#define GET_InstrTable_DECL
#include "TileGenTables.inc"

ArrayRef<InstrRecord> getInstrRecords();

} // namespace llvm::Tile

#endif // TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEBASEINFO_H
