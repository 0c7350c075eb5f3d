//===- TileAsmParser.h - Bundles of Tile assembly ---------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_ASMPARSER_TILEASMPARSER_H
#define TILE_LIB_TARGET_TILE_ASMPARSER_TILEASMPARSER_H

#include "AsmParser/TileDirectiveParser.h"
#include "MCTargetDesc/TileBundleChecker.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/MC/MCInstrDesc.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include <optional>
#include <vector>

namespace llvm {

/// A mnemonic names one instruction, whose record gives the kind of each
/// operand. So operands are parsed by their kind, with no matching afterwards.
class TileAsmParser : public MCTargetAsmParser {
public:
  TileAsmParser(const tile::Machine &Default, MCAsmParser &Parser,
                const MCTargetOptions &Options);

  /// Where each operation that was emitted stands.
  ArrayRef<SMLoc> getOperationLocs() const { return OperationLocs; }

private:
  bool parseRegister(MCRegister &Reg, SMLoc &Start, SMLoc &End) override;
  ParseStatus tryParseRegister(MCRegister &Reg, SMLoc &Start,
                               SMLoc &End) override;
  bool parsePrimaryExpr(const MCExpr *&Result, SMLoc &End) override;
  bool parseInstruction(ParseInstructionInfo &, StringRef Name, SMLoc Loc,
                        OperandVector &) override;
  ParseStatus parseDirective(AsmToken Directive) override;
  bool matchAndEmitInstruction(SMLoc, unsigned &, OperandVector &, MCStreamer &,
                               uint64_t &, bool) override;
  void convertToMapAndConstraints(unsigned, const OperandVector &) override {}
  bool equalIsAsmAssignment() override { return false; }
  bool tokenIsStartOfStatement(AsmToken::TokenKind Kind) override;
  void doBeforeLabelEmit(MCSymbol *Symbol, SMLoc Loc) override;
  void onEndOfFile() override;

  bool parseOperation(StringRef Mnemonic, SMLoc Loc);
  bool parseGuard(MCRegister &Guard, bool &Negate);
  bool parseOperands(MCInst &Inst);
  bool parseOperand(MCInst &Inst, const MCOperandInfo &Info);
  bool parseImmediate(MCInst &Inst, const MCOperandInfo &Info);
  ParseStatus tryParseFloat(MCInst &Inst, bool IsFloatOperand);
  bool parseKeyword(StringRef Keyword);
  bool parseAnnotations(TileOperation &Op);
  bool endBundle();

  TileDirectiveParser Directives;
  std::optional<TileBundleChecker> Checker;
  SmallVector<TileOperation> Bundle;
  /// The opening brace of the bundle, while it is open.
  SMLoc BundleLoc;
  std::vector<SMLoc> OperationLocs;
  /// The table of locations may come after their uses.
  uint64_t NumLocationsUsed = 0;
  SMLoc LastLocationUse;
};

} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_ASMPARSER_TILEASMPARSER_H
