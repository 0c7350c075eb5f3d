//===- TileAsmParser.cpp - Bundles of Tile assembly -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AsmParser/TileAsmParser.h"
#include "MCTargetDesc/TileOperands.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCSubtargetInfo.h"

using namespace llvm;
using namespace llvm::Tile;

TileAsmParser::TileAsmParser(const tile::Machine &Default, MCAsmParser &Parser,
                             const MCTargetOptions &Options)
    : MCTargetAsmParser(Options, Default.getSubtargetInfo(), getInstrInfo()),
      Directives(Parser, Default) {}

bool TileAsmParser::tokenIsStartOfStatement(AsmToken::TokenKind Kind) {
  return is_contained({AsmToken::LCurly, AsmToken::RCurly, AsmToken::LParen},
                      Kind);
}

ParseStatus TileAsmParser::tryParseRegister(MCRegister &Reg, SMLoc &Start,
                                            SMLoc &End) {
  StringRef Name = getTok().getString();
  if (getTok().isNot(AsmToken::Identifier) || !looksLikeRegister(Name))
    return ParseStatus::NoMatch;
  Reg = parseRegisterName(Name);
  if (!Reg)
    return TokError("there is no register " + Name);
  Start = getTok().getLoc();
  End = getTok().getEndLoc();
  Lex();
  return ParseStatus::Success;
}

bool TileAsmParser::parseRegister(MCRegister &Reg, SMLoc &Start, SMLoc &End) {
  ParseStatus Status = tryParseRegister(Reg, Start, End);
  return Status.isFailure() || check(Status.isNoMatch(), "expected a register");
}

/// Adds "&NAME", the address of a buffer.
bool TileAsmParser::parsePrimaryExpr(const MCExpr *&Result, SMLoc &End) {
  if (!parseOptionalToken(AsmToken::Amp))
    return MCTargetAsmParser::parsePrimaryExpr(Result, End);
  End = getTok().getEndLoc();
  uint32_t Index;
  if (Directives.parseBufferName(Index))
    return true;
  Result = MCConstantExpr::create(
      Directives.getStreamer().getInfo().Buffers[Index].Address, getContext());
  return false;
}

ParseStatus TileAsmParser::tryParseFloat(MCInst &Inst, bool IsFloatOperand) {
  bool IsNegative = getTok().is(AsmToken::Minus);
  AsmToken Number = IsNegative ? getLexer().peekTok() : getTok();
  bool IsDecimal = Number.is(AsmToken::Integer) &&
                   !Number.getString().starts_with_insensitive("0x");
  if (Number.isNot(AsmToken::Real) && !(IsFloatOperand && IsDecimal))
    return ParseStatus::NoMatch;
  APFloat Value(APFloat::IEEEsingle());
  if (errorToBool(Value
                      .convertFromString(Number.getString(),
                                         RoundingMode::NearestTiesToEven)
                      .takeError()))
    return TokError("malformed number");
  if (IsNegative) {
    Value.changeSign();
    Lex();
  }
  Lex();
  Inst.addOperand(MCOperand::createImm(Value.bitcastToAPInt().getZExtValue()));
  return ParseStatus::Success;
}

bool TileAsmParser::parseImmediate(MCInst &Inst, const MCOperandInfo &Info) {
  uint8_t Type = Info.OperandType;
  ParseStatus Float = tryParseFloat(Inst, isFloatOperand(Type));
  if (!Float.isNoMatch())
    return Float.isFailure();

  SMLoc Loc = getTok().getLoc(), End;
  const MCExpr *Expr;
  // What follows a base is its offset.
  if (Type == OPERAND_BASE ? parsePrimaryExpr(Expr, End)
                           : getParser().parseExpression(Expr))
    return true;
  int64_t Value;
  if (Expr->evaluateAsAbsolute(Value)) {
    Inst.addOperand(MCOperand::createImm(Value));
    return check(!isInt<32>(Value) && !isUInt<32>(Value), Loc,
                 "the number does not fit in 32 bits") ||
           check(Type == OPERAND_SUBLANES && !isUInt<8>(Value) && Value != -1,
                 Loc, "a sublane mask has 8 bits");
  }
  Inst.addOperand(MCOperand::createExpr(Expr));
  return check(Type != OPERAND_LABEL && Type != OPERAND_SCALAR &&
                   Type != OPERAND_VECTOR,
               Loc, "expected " + describeOperand(Info));
}

bool TileAsmParser::parseOperand(MCInst &Inst, const MCOperandInfo &Info) {
  SMLoc Loc = getTok().getLoc(), End;
  if (Info.OperandType == OPERAND_TEXT) {
    std::string Text;
    if (getParser().parseEscapedString(Text))
      return true;
    Inst.addOperand(
        MCOperand::createImm(Directives.getStreamer().getText(Text)));
    return false;
  }
  if (Info.OperandType == OPERAND_UNIT) {
    StringRef Name = getTok().getString();
    unsigned Unit;
    if (!Name.consume_front("u") || Name.getAsInteger(10, Unit))
      return TokError("expected a unit, such as u0");
    Lex();
    Inst.addOperand(MCOperand::createImm(Unit));
    return false;
  }

  MCRegister Reg;
  ParseStatus Status = tryParseRegister(Reg, Loc, End);
  if (Status.isFailure())
    return true;
  if (Reg ? !acceptsRegister(Info, Reg) : !acceptsImmediate(Info))
    return Error(Loc, "expected " + describeOperand(Info));
  if (!Reg)
    return parseImmediate(Inst, Info);
  Inst.addOperand(MCOperand::createReg(Reg));
  return false;
}

/// Consumes ", KEYWORD=" if it comes next, and returns whether it did.
bool TileAsmParser::parseKeyword(StringRef Keyword) {
  if (getTok().isNot(AsmToken::Comma))
    return false;
  AsmToken Next[2];
  getLexer().peekTokens(Next);
  if (Next[0].getString() != Keyword || Next[1].isNot(AsmToken::Equal))
    return false;
  for (int I = 0; I != 3; ++I)
    Lex();
  return true;
}

bool TileAsmParser::parseOperands(MCInst &Inst) {
  auto ParseOptional = [&](bool IsPresent, const MCOperandInfo &Info,
                           uint32_t Default) {
    if (IsPresent)
      return parseOperand(Inst, Info);
    Inst.addOperand(MCOperand::createImm(Default));
    return false;
  };
  auto ParseNext = [&](const MCOperandInfo &Info) {
    switch (Info.OperandType) {
    case OPERAND_OFFSET:
    case OPERAND_ROW_OFFSET:
      return ParseOptional(getTok().is(AsmToken::Plus) ||
                               getTok().is(AsmToken::Minus),
                           Info, 0) ||
             parseToken(AsmToken::RBrac, "expected ']'");
    case OPERAND_STRIDE:
      return ParseOptional(parseKeyword("stride"), Info, DefaultStride);
    case OPERAND_SUBLANES:
      return ParseOptional(parseKeyword("sublanes"), Info, AllSublanes);
    default:
      return (Inst.size() != 0 &&
              parseToken(AsmToken::Comma,
                         "expected ',' and another operand")) ||
             (Info.OperandType == OPERAND_BASE &&
              parseToken(AsmToken::LBrac, "expected an address in brackets")) ||
             parseOperand(Inst, Info);
    }
  };
  return any_of(getOperandInfos(Inst.getOpcode()), ParseNext);
}

bool TileAsmParser::parseAnnotations(TileOperation &Op) {
  SMLoc Loc = getTok().getLoc();
  if (parseOptionalToken(AsmToken::Hash)) {
    int64_t Index;
    if (getParser().parseIntToken(Index, "expected the number of a location"))
      return true;
    Op.Location = std::min<uint64_t>(Index, tile::NoIndex - 1);
    if (Op.Location >= NumLocationsUsed) {
      NumLocationsUsed = Op.Location + 1;
      LastLocationUse = Loc;
    }
  }
  for (uint32_t &Buffer : Op.Buffers)
    if (parseOptionalToken(AsmToken::At) &&
        !parseOptionalToken(AsmToken::Question) &&
        Directives.parseBufferName(Buffer))
      return true;
  return false;
}

/// The opening parenthesis has been consumed.
bool TileAsmParser::parseGuard(MCRegister &Guard, bool &Negate) {
  Negate = parseOptionalToken(AsmToken::Exclaim);
  SMLoc Start, End;
  return parseRegister(Guard, Start, End) ||
         check(getRegisterClass(Guard) != PRRegClassID, Start,
               "expected a predicate register") ||
         getParser().parseRParen();
}

bool TileAsmParser::parseOperation(StringRef Mnemonic, SMLoc Loc) {
  TileOperation Op;
  Op.Inst.setLoc(Loc);
  MCRegister Guard;
  bool Negate = false;
  if (Mnemonic == "(") {
    if (parseGuard(Guard, Negate))
      return true;
    Loc = getTok().getLoc();
    if (getParser().parseIdentifier(Mnemonic))
      return Error(Loc, "expected an instruction");
  }
  const InstrRecord *Record = lookupInstrByMnemonic(Mnemonic);
  if (!Record || Record->Encoding == 0)
    return Error(Loc, "unknown instruction '" + Mnemonic + "'");
  Op.Inst.setOpcode(Record->Opcode);
  if (parseOperands(Op.Inst) || parseAnnotations(Op))
    return true;
  if (getTok().isNot(AsmToken::EndOfStatement) &&
      getTok().isNot(AsmToken::RCurly))
    return TokError("unexpected text after the operands");
  Op.Inst.addOperand(MCOperand::createReg(Guard));
  Op.Inst.addOperand(MCOperand::createImm(Negate));
  Bundle.push_back(std::move(Op));
  return false;
}

bool TileAsmParser::endBundle() {
  SmallVector<TileOperation> Operations = std::exchange(Bundle, {});
  SMLoc Loc = std::exchange(BundleLoc, SMLoc());
  TileTargetStreamer &Streamer = Directives.getStreamer();
  if (!Checker)
    Checker.emplace(*Streamer.getMachine());
  if (auto Problem = Checker->check(Operations))
    return Error(Operations[Problem->Index].Inst.getLoc(), Problem->Message);
  Streamer.emitBundle(Operations);
  if (Operations.empty())
    OperationLocs.push_back(Loc);
  for (const TileOperation &Op : Operations)
    OperationLocs.push_back(Op.Inst.getLoc());
  return false;
}

bool TileAsmParser::parseInstruction(ParseInstructionInfo &, StringRef Name,
                                     SMLoc Loc, OperandVector &) {
  if (Directives.beginCode(Loc))
    return true;
  if (Name == "{")
    return check(std::exchange(BundleLoc, Loc).isValid(), Loc,
                 "bundles do not nest");
  if (Name == "}")
    return check(!BundleLoc.isValid(), Loc, "no bundle is open") || endBundle();
  if (!parseOperation(Name, Loc))
    return !BundleLoc.isValid() && endBundle();

  // The rest of the line is skipped. Note its brace, to avoid follow-on errors.
  for (; getTok().isNot(AsmToken::EndOfStatement) &&
         getTok().isNot(AsmToken::Eof);
       getLexer().Lex())
    if (getTok().is(AsmToken::RCurly)) {
      Bundle.clear();
      BundleLoc = SMLoc();
    }
  return true;
}

bool TileAsmParser::matchAndEmitInstruction(SMLoc, unsigned &, OperandVector &,
                                            MCStreamer &, uint64_t &, bool) {
  // A statement may also end at a brace.
  parseOptionalToken(AsmToken::EndOfStatement);
  return false;
}

ParseStatus TileAsmParser::parseDirective(AsmToken Directive) {
  if (BundleLoc.isValid())
    return Error(Directive.getLoc(), "a directive cannot be inside a bundle");
  return Directives.parse(Directive);
}

void TileAsmParser::doBeforeLabelEmit(MCSymbol *, SMLoc Loc) {
  if (!check(BundleLoc.isValid(), Loc, "a label cannot be inside a bundle"))
    Directives.beginCode(Loc);
}

void TileAsmParser::onEndOfFile() {
  check(BundleLoc.isValid(), BundleLoc, "the bundle has no closing brace");
  check(NumLocationsUsed > Directives.getStreamer().getInfo().Locations.size(),
        LastLocationUse, "the location is not defined");
}
