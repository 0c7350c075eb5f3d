//===- tile-mc.cpp - The Tile assembler and disassembler ------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Support/Files.h"
#include "tile/Support/LocatedError.h"
#include "tile/Target/Assembler.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"

using namespace llvm;
using namespace tile;

static cl::OptionCategory Category("Assembler options");
static cl::opt<std::string> InputPath(cl::Positional, cl::desc("<input>"),
                                      cl::init("-"), cl::cat(Category));
static cl::opt<std::string> OutputPath("o", cl::desc("Output file"),
                                       cl::value_desc("file"), cl::init("-"),
                                       cl::cat(Category));
static cl::opt<std::string>
    CPU("mcpu", cl::desc("The generation, unless the input has a .cpu"),
        cl::value_desc("name"), cl::cat(Category));
static cl::opt<std::string>
    Features("mattr", cl::desc("Features to add or remove, likewise"),
             cl::value_desc("+a,-b"), cl::cat(Category));
static cl::opt<ProgramForm>
    Form("filetype", cl::desc("What the assembler writes"),
         cl::values(clEnumValN(ProgramForm::Assembly, "asm", "Assembly"),
                    clEnumValN(ProgramForm::Object, "obj", "An ELF object")),
         cl::init(ProgramForm::Assembly), cl::cat(Category));
static cl::opt<bool> Disassemble("disassemble",
                                 cl::desc("Turn an object into assembly"),
                                 cl::cat(Category));
static cl::opt<bool>
    ShowEncoding("show-encoding",
                 cl::desc("Add each operation's bytes to assembly"),
                 cl::cat(Category));

static Error run() {
  Expected<Machine> Default = Machine::get(CPU, Features);
  if (!Default)
    return makeLocatedError("tile-mc", Default.takeError());
  auto Input = readProgramFile(InputPath);
  if (!Input)
    return Input.takeError();

  SmallString<0> Output;
  raw_svector_ostream OS(Output);
  ProgramForm Text =
      ShowEncoding ? ProgramForm::AssemblyWithEncodings : ProgramForm::Assembly;
  if (Error Failure =
          Disassemble
              ? disassemble(**Input, Text, OS)
              : assemble(**Input, *Default,
                         Form == ProgramForm::Object ? Form.getValue() : Text,
                         OS)
                    .takeError())
    return Failure;
  OutputFiles Files;
  Expected<raw_ostream &> File = Files.open(OutputPath);
  if (!File)
    return File.takeError();
  *File << Output;
  return Files.commit();
}

int main(int Argc, char **Argv) {
  InitLLVM Init(Argc, Argv);
  cl::HideUnrelatedOptions(Category);
  cl::ParseCommandLineOptions(Argc, Argv, "Tile assembler and disassembler\n");
  ExitOnError()(run());
}
