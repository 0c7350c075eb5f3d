//===- NpyFuzzer.cpp - Fuzzes the reader of .npy files --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Sim/HostArray.h"
#include "tile/Support/Check.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace tile;

static Expected<HostArray> parse(StringRef File) {
  return parseNpy(MemoryBuffer::getMemBuffer(File, "input",
                                             /*RequiresNullTerminator=*/false));
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  Expected<HostArray> Array = parse(toStringRef(ArrayRef(Data, Size)));
  if (errorToBool(Array.takeError()))
    return 0;
  std::string File = getNpyHeader(Array->Type) + toStringRef(Array->Data).str();
  Expected<HostArray> Again = parse(File);
  TILE_CHECK(Again && Again->Type.str() == Array->Type.str() &&
                 Again->Data == Array->Data,
             "a written array does not read back");
  return 0;
}
