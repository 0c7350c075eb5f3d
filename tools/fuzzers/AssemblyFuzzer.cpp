//===- AssemblyFuzzer.cpp - Fuzzes the assembler and the simulator --------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RunProgram.h"
#include "tile/Target/Assembler.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace tile;

/// LLVM's parser leaks a record when an error cuts a .rept short.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int __lsan_is_turned_off() { return 1; }

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  static const Machine Default = cantFail(Machine::get(DefaultCPU));
  MemoryBufferRef Text(toStringRef(ArrayRef(Data, Size)), "input");
  raw_null_ostream Nowhere;
  if (!errorToBool(
          assemble(Text, Default, ProgramForm::Assembly, Nowhere).takeError()))
    runBriefly(Text);
  return 0;
}
