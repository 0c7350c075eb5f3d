//===- TileInstPrinter.h - Operations as assembly text ----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEINSTPRINTER_H
#define TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEINSTPRINTER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/MC/MCInstPrinter.h"
#include <string>

namespace llvm {

class TileInstPrinter : public MCInstPrinter {
public:
  using MCInstPrinter::MCInstPrinter;

  std::pair<const char *, uint64_t>
  getMnemonic(const MCInst &Inst) const override;
  void printRegName(raw_ostream &OS, MCRegister Reg) override;
  void printInst(const MCInst *Inst, uint64_t Address, StringRef Annotation,
                 const MCSubtargetInfo &STI, raw_ostream &OS) override;
};

namespace Tile {
/// Prints \p Inst with its guard. \p MAI may be null if it has no expression.
void printInstruction(raw_ostream &OS, const MCInst &Inst,
                      ArrayRef<std::string> Texts, const MCAsmInfo *MAI);
/// Prints a string literal that the assembler reads back as \p Text.
void printQuoted(raw_ostream &OS, StringRef Text);
/// The shortest decimal that reads back as \p Value.
std::string formatFloat(float Value);
} // namespace Tile

} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEINSTPRINTER_H
