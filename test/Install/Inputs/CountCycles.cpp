//===- CountCycles.cpp - A user of the installed libraries ----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Driver/Compile.h"
#include "tile/Sim/Simulator.h"
#include "tile/Target/CodeGen.h"
#include "llvm/IR/LLVMContext.h"

using namespace llvm;

int main(int Argc, char **Argv) {
  ExitOnError Exit;
  tile::initializeCodeGen();
  auto Source = Exit(errorOrToExpected(MemoryBuffer::getFile(Argv[1])));
  tile::CompileOptions Options(Exit(tile::Machine::get("tpu-v6e")));
  LLVMContext Context;
  SmallString<0> Assembly;
  raw_svector_ostream Stream(Assembly);
  if (!tile::compile(*Source, Options, Context, Stream, errs()))
    return 1;

  auto Program = MemoryBuffer::getMemBufferCopy(Assembly, "program.s");
  tile::Simulator Core = Exit(tile::Simulator::load(*Program, {}));
  Exit(Core.setArguments({}));
  uint64_t Cycles = Exit(Core.run()).Cycles;
  outs() << " in " << Cycles << " cycles\n";
}
