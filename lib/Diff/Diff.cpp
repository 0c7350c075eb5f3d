//===- Diff.cpp - Compare programs up to renaming -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Diff/Diff.h"
#include "Comparisons.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "tile/Support/LocatedError.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace tile::diff {

namespace {
enum class Kind : uint8_t { Unknown, Module, MachineCode };
} // namespace

raw_ostream &operator<<(raw_ostream &OS, const Difference &D) {
  constexpr size_t Longest = 300;
  OS << "the programs differ in " << D.Subject << '\n';
  for (const auto &[Place, Found] : D.Sides)
    OS << Place << ": " << StringRef(Found).take_front(Longest)
       << (Found.size() > Longest ? "...\n" : "\n");
  return OS;
}

static Kind getKind(MemoryBufferRef File) {
  if (mlir::isBytecode(File))
    return Kind::Module;
  if (File.getBuffer().starts_with(ELF::ElfMagic))
    return Kind::MachineCode;
  return StringSwitch<Kind>(sys::path::extension(File.getBufferIdentifier()))
      .CasesLower({".mlir", ".hlo"}, Kind::Module)
      .CaseLower(".s", Kind::MachineCode)
      .Default(Kind::Unknown);
}

Expected<Outcome> compare(MemoryBufferRef First, MemoryBufferRef Second,
                          const Options &Opts) {
  Kind Known = getKind(First), Other = getKind(Second);
  if (Known == Kind::Unknown)
    std::swap(Known, Other);
  if (Known == Kind::Unknown)
    return makeLocatedError(First.getBufferIdentifier(),
                            "one of the files must end in .mlir, .hlo or .s");
  if (Other != Kind::Unknown && Other != Known)
    return makeLocatedError(Second.getBufferIdentifier(),
                            "MLIR cannot be compared with machine code");
  return (Known == Kind::Module ? compareModules
                                : compareMachineCode)({First, Second}, Opts);
}

} // namespace tile::diff
