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
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"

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

static void report(const MachineInstr &MI, const Twine &Message) {
  const Function &F = MI.getMF()->getFunction();
  F.getContext().diagnose(DiagnosticInfoUnsupported(
      F, "in inline assembly: " + Message, MI.getDebugLoc()));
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
        report(MI, "'$" + getToken(Reference, " ,;\n").first +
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
  SourceMgr Sources;
  Sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(*Text), SMLoc());
  Sources.setDiagHandler(
      [](const SMDiagnostic &Problem, void *Origin) {
        report(*static_cast<const MachineInstr *>(Origin),
               Problem.getMessage() + ", in '" +
                   Problem.getLineContents().trim() + "'");
      },
      const_cast<MachineInstr *>(&MI));
  std::unique_ptr<MCAsmParser> Parser(createMCAsmParser(
      Sources, Printer.OutContext, *Printer.OutStreamer, *Printer.MAI));
  TileAsmParser Syntax(MI.getMF()->getSubtarget<TileSubtarget>().getMachine(),
                       *Parser, Printer.TM.Options.MCOptions);
  Parser->setTargetParser(Syntax);
  Parser->Run(/*NoInitialTextSection=*/true, /*NoFinalize=*/true);
}
