//===- TileEncoding.h - The binary form of programs -------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// An operation is a little-endian 64-bit word, followed by a 32-bit literal
/// for each operand whose code is LiteralCode.
///
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEENCODING_H
#define TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEENCODING_H

#include "llvm/ADT/Bitfields.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/MC/MCRegister.h"
#include <cstdint>

namespace llvm::Tile {

using EncodingField = Bitfield::Element<unsigned, 0, 10>;
/// The number of a predicate register, or NoGuard.
using GuardField = Bitfield::Element<unsigned, 10, 4>;
using NegateField = Bitfield::Element<bool, 14, 1>;
using EndOfBundleField = Bitfield::Element<bool, 15, 1>;
/// Each operand has a byte from here on: a code, or a unit or field itself.
constexpr unsigned FirstOperandBit = 16;
constexpr unsigned MaxOperands = 6;
constexpr unsigned NoGuard = 15;

/// The operand codes. A register's is its file's plus its number.
enum OperandCode : uint8_t {
  VectorCode = 0,
  MaskCode = 64,
  ScalarCode = 80,
  PredicateCode = 112,
  LiteralCode = 127,
};

uint8_t getRegisterCode(MCRegister Reg);
/// Returns no register if \p Code names none.
MCRegister getRegisterOfCode(unsigned Code);

/// Set in the flags of the last MCInst of a bundle.
constexpr unsigned EndOfBundleFlag = 1;

/// The code address of the first bundle. Address 0 ends the program.
constexpr uint32_t CodeBase = 0x1000;

/// The ELF header has this private machine number, and the format version as
/// its flags.
constexpr uint16_t ELFMachine = 0x7117;
/// ProgramInfo, as JSON.
constexpr StringLiteral TablesSection = ".tile.tables";
/// A word for each function: its code address.
constexpr StringLiteral FunctionsSection = ".tile.functions";
/// Three words for each operation: its location and its two buffers.
constexpr StringLiteral AnnotationsSection = ".tile.annotations";
/// With the index of a buffer appended: its initial contents.
constexpr StringLiteral ContentsSectionPrefix = ".tile.contents.";

} // namespace llvm::Tile

#endif // TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEENCODING_H
