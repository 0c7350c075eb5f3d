//===- ObjectFuzzer.cpp - Fuzzes the object reader and its users ----------===//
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

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  MemoryBufferRef Object(toStringRef(ArrayRef(Data, Size)), "input");
  raw_null_ostream Nowhere;
  if (!errorToBool(disassemble(Object, ProgramForm::Assembly, Nowhere)))
    runBriefly(Object);
  return 0;
}
