//===- tile-diff.cpp - Compare programs up to renaming --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Diff/Diff.h"
#include "tile/Support/Files.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"

using namespace llvm;
using namespace tile;

static cl::OptionCategory Category("Comparison options");
static cl::opt<std::string> FirstPath(cl::Positional, cl::Required,
                                      cl::desc("<first>"), cl::cat(Category));
static cl::opt<std::string> SecondPath(cl::Positional, cl::Required,
                                       cl::desc("<second>"), cl::cat(Category));
static cl::opt<bool>
    Reference("reference", cl::desc("Let the second program add annotations"),
              cl::cat(Category));

/// The exit statuses of diff.
enum : uint8_t { Same, Different, Trouble };

int main(int Argc, char **Argv) {
  InitLLVM Init(Argc, Argv);
  cl::HideUnrelatedOptions(Category);
  if (!cl::ParseCommandLineOptions(
          Argc, Argv, "Compares two programs up to renaming\n", &errs()))
    return Trouble;
  ExitOnError Check("", Trouble);
  auto First = Check(readProgramFile(FirstPath));
  auto Second = Check(readProgramFile(SecondPath));
  auto Found = Check(diff::compare(*First, *Second, {Reference}));
  if (Found)
    outs() << *Found;
  return Found ? Different : Same;
}
