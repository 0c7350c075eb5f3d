//===- Diagnostics.h - Prints errors and remarks ----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_DRIVER_DIAGNOSTICS_H
#define TILE_LIB_DRIVER_DIAGNOSTICS_H

#include "tile/Conversion/ProgramToLLVM/SpillArea.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/Support/raw_ostream.h"
#include <optional>
#include <string>

namespace tile {

/// Writes each distinct diagnostic once, as "FILE:LINE:COLUMN: error: ...".
class DiagnosticWriter : public llvm::DiagnosticHandler {
public:
  DiagnosticWriter(llvm::StringRef InputName, llvm::raw_ostream &OS)
      : InputName(InputName), OS(OS) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo &Diagnostic) override;

  /// If set, a stack that does not fit in it is an error.
  std::optional<SpillArea> Spills;

private:
  void format(const llvm::DiagnosticInfo &Diagnostic, llvm::raw_ostream &Line);

  std::string InputName;
  llvm::raw_ostream &OS;
  llvm::StringSet<> Written;
  /// A kernel's frame lies on top of that of @main.
  int64_t MainFrame = 0, KernelFrame = 0;
};

} // namespace tile

#endif // TILE_LIB_DRIVER_DIAGNOSTICS_H
