//===- TileInlineAsm.cpp - Select and print inline assembly ---------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The text is issued as its author bundled it. The pipeline is interlocked, so
// the code around it needs to know nothing of its timing.
//
//===----------------------------------------------------------------------===//

#include "TileInlineAsm.h"
#include "AsmParser/TileAsmParser.h"
#include "MCTargetDesc/TileOperands.h"
#include "TileISelLowering.h"
#include "TileSubtarget.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCSymbolELF.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"
#include <set>

using namespace llvm;

static const TargetRegisterClass *getConstraintClass(StringRef Constraint) {
  return StringSwitch<const TargetRegisterClass *>(Constraint)
      .Case("r", &Tile::SRRegClass)
      .Case("b", &Tile::PRRegClass)
      .Case("v", &Tile::VRRegClass)
      .Case("k", &Tile::MRRegClass)
      .Default(nullptr);
}

TargetLowering::ConstraintType
TileTargetLowering::getConstraintType(StringRef Constraint) const {
  return getConstraintClass(Constraint)
             ? C_RegisterClass
             : TargetLowering::getConstraintType(Constraint);
}

std::pair<unsigned, const TargetRegisterClass *>
TileTargetLowering::getRegForInlineAsmConstraint(const TargetRegisterInfo *TRI,
                                                 StringRef Constraint,
                                                 MVT VT) const {
  if (const TargetRegisterClass *Class = getConstraintClass(Constraint))
    return {0, Class};
  return TargetLowering::getRegForInlineAsmConstraint(TRI, Constraint, VT);
}

static void report(const Function &F, const DebugLoc &Place,
                   const Twine &Message) {
  F.getContext().diagnose(
      DiagnosticInfoUnsupported(F, "in inline assembly: " + Message, Place));
}

/// The text of each operand, in the order of the constraints.
static SmallVector<std::string> spellOperands(const MachineInstr &MI) {
  SmallVector<std::string> Operands;
  unsigned Index = InlineAsm::MIOp_FirstOperand;
  while (Index + 1 < MI.getNumOperands() && MI.getOperand(Index).isImm()) {
    InlineAsm::Flag Group(MI.getOperand(Index).getImm());
    const MachineOperand &First = MI.getOperand(Index + 1);
    if (Group.isClobberKind())
      break;
    Operands.push_back(First.isReg() ? Tile::getRegisterName(First.getReg())
                                     : itostr(First.getImm()));
    Index += 1 + Group.getNumOperandRegisters();
  }
  return Operands;
}

/// Replaces $N, ${N}, $$ and ${:uid}. Returns nothing after an error.
static std::optional<std::string> substitute(const MachineInstr &MI,
                                             AsmPrinter &Printer) {
  SmallVector<std::string> Operands = spellOperands(MI);
  StringRef Rest = MI.getOperand(InlineAsm::MIOp_AsmString).getSymbolName();
  std::string Text;
  raw_string_ostream OS(Text);
  while (Rest.contains('$')) {
    OS << Rest.split('$').first;
    Rest = Rest.split('$').second;
    if (Rest.consume_front("$")) {
      OS << '$';
    } else if (Rest.consume_front("{:uid}")) {
      Printer.PrintSpecial(&MI, OS, "uid");
    } else {
      StringRef Reference = Rest;
      bool IsBraced = Rest.consume_front("{");
      size_t Number = 0;
      if (Rest.consumeInteger(10, Number) || Number >= Operands.size() ||
          (IsBraced && !Rest.consume_front("}"))) {
        report(MI.getMF()->getFunction(), MI.getDebugLoc(),
               "'$" + getToken(Reference, " ,;\n").first +
                   "' names no operand");
        return std::nullopt;
      }
      OS << Operands[Number];
    }
  }
  OS << Rest << '\n';
  return Text;
}

void Tile::emitInlineAssembly(const MachineInstr &MI, AsmPrinter &Printer) {
  std::optional<std::string> Text = substitute(MI, Printer);
  if (!Text)
    return;
  MCContext &Context = Printer.OutContext;
  Context.initInlineSourceManager();
  SourceMgr &Sources = *Context.getInlineSourceManager();
  unsigned Buffer = Sources.AddNewSourceBuffer(
      MemoryBuffer::getMemBufferCopy(*Text), SMLoc());
  // The handler outlives the instruction, for what only the end brings to
  // light.
  Context.setDiagnosticHandler(
      [&F = MI.getMF()->getFunction(),
       Place = MI.getDebugLoc()](const SMDiagnostic &Problem, auto &&...) {
        StringRef Line = Problem.getLineContents().trim();
        report(F, Place,
               Problem.getMessage() +
                   (Line.empty() ? "" : ", in '" + Line.str() + "'"));
      });
  std::unique_ptr<MCAsmParser> Parser(createMCAsmParser(
      Sources, Context, *Printer.OutStreamer, *Printer.MAI, Buffer));
  TileAsmParser Syntax(MI.getMF()->getSubtarget<TileSubtarget>().getMachine(),
                       *Parser, Printer.TM.Options.MCOptions);
  Parser->setTargetParser(Syntax);
  Parser->Run(/*NoInitialTextSection=*/true, /*NoFinalize=*/true);
}

void Tile::checkInlineLabels(const Module &M, MCContext &Context) {
  if (!Context.getInlineSourceManager())
    return;
  std::set<StringRef> Missing;
  for (const auto &[Name, Entry] : Context.getSymbols())
    if (const auto *Symbol = static_cast<const MCSymbolELF *>(Entry.Symbol);
        Symbol && Symbol->getType() == ELF::STT_NOTYPE &&
        Symbol->isUndefined() && !Symbol->isVariable())
      Missing.insert(Name);
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (const auto *Call = dyn_cast<CallInst>(&I);
          Call && Call->isInlineAsm())
        for (StringRef Name : Missing)
          // The digits at the end may have come from ${:uid}.
          if (cast<InlineAsm>(Call->getCalledOperand())
                  ->getAsmString()
                  .contains(Name.rtrim("0123456789")))
            report(F, I.getDebugLoc(),
                   "'" + Name + "' is not a function or a label");
}
