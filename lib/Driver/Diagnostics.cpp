//===- Diagnostics.cpp - Prints errors and remarks ------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Diagnostics.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace tile;

void DiagnosticWriter::format(const DiagnosticInfo &Diagnostic,
                              raw_ostream &Line) {
  auto Start = [&](const DiagnosticInfoWithLocationBase *Located,
                   DiagnosticSeverity Severity) -> raw_ostream & {
    bool HasLine = Located && Located->isLocationAvailable() &&
                   Located->getLocation().getLine() != 0;
    return Line << (HasLine ? Located->getLocationStr() : InputName) << ": "
                << LLVMContext::getDiagnosticMessagePrefix(Severity) << ": ";
  };
  DiagnosticSeverity Severity = Diagnostic.getSeverity();
  const auto *Stack = dyn_cast<DiagnosticInfoStackSize>(&Diagnostic);

  if (const auto *Parsing = dyn_cast<DiagnosticInfoSrcMgr>(&Diagnostic)) {
    Parsing->getSMDiag().print(nullptr, Line, /*ShowColors=*/false);
  } else if (const auto *MIR = dyn_cast<DiagnosticInfoMIRParser>(&Diagnostic)) {
    MIR->getDiagnostic().print(nullptr, Line, /*ShowColors=*/false);
  } else if (const auto *Unsupported =
                 dyn_cast<DiagnosticInfoUnsupported>(&Diagnostic)) {
    Start(Unsupported, Severity) << Unsupported->getMessage();
  } else if (const auto *Remark =
                 dyn_cast<DiagnosticInfoOptimizationBase>(&Diagnostic)) {
    if (Remark->isEnabled())
      Start(Remark, Severity) << Remark->getMsg();
  } else if (Stack && Spills) {
    int64_t &Frame =
        Stack->getFunction().getName() == "main" ? MainFrame : KernelFrame;
    Frame = std::max(Frame, static_cast<int64_t>(Stack->getStackSize()));
    if (MainFrame + KernelFrame > Spills->Room &&
        !std::exchange(HasErrors, true))
      Start(nullptr, DS_Error)
          << Spills->describeOverflow(MainFrame + KernelFrame);
  } else {
    DiagnosticPrinterRawOStream Printer(Start(nullptr, Severity));
    Diagnostic.print(Printer);
  }
}

bool DiagnosticWriter::handleDiagnostics(const DiagnosticInfo &Diagnostic) {
  std::string Text;
  raw_string_ostream Line(Text);
  format(Diagnostic, Line);
  if (!Text.empty() && Written.insert(Text).second)
    OS << StringRef(Text).rtrim('\n') << '\n';
  return true;
}
