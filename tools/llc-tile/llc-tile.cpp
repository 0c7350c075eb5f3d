//===- llc-tile.cpp - The Tile compiler -----------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Driver/Compile.h"
#include "tile/Driver/MLIRFrontEnd.h"
#include "tile/Support/Files.h"
#include "tile/Support/Limits.h"
#include "tile/Support/Parent.h"
#include "tile/Support/Trace.h"
#include "tile/Target/CodeGen.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/LLVMRemarkStreamer.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/ToolOutputFile.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;
using tile::InputKind;

static cl::OptionCategory Category("llc-tile options");

static cl::opt<std::string> InputPath(cl::Positional, cl::desc("<input>"),
                                      cl::init("-"), cl::cat(Category));
static cl::opt<std::string> OutputPath("o", cl::desc("Output file"),
                                       cl::value_desc("file"),
                                       cl::cat(Category));
static cl::opt<InputKind> Kind(
    "x", cl::desc("Kind of input, if not that of its extension"),
    cl::values(clEnumValN(InputKind::LLVM, "ir", "LLVM IR"),
               clEnumValN(InputKind::LLVM, "ll", "LLVM IR"),
               clEnumValN(InputKind::LLVM, "bc", "LLVM bitcode"),
               clEnumValN(InputKind::MIR, "mir", "LLVM machine IR"),
               clEnumValN(InputKind::MLIR, "mlir", "StableHLO or Mosaic"),
               clEnumValN(InputKind::MLIR, "mlirbc", "The same, as bytecode"),
               clEnumValN(InputKind::HLO, "hlo", "HLO text")),
    cl::cat(Category));
static cl::opt<std::string> CPU("mcpu",
                                cl::desc("Generation (-mcpu=help lists them)"),
                                cl::init(tile::DefaultCPU.str()),
                                cl::value_desc("name"), cl::cat(Category));
static cl::list<std::string>
    Features("mattr", cl::CommaSeparated,
             cl::desc("Features to add or remove (-mattr=help lists them)"),
             cl::value_desc("+a,-b"), cl::cat(Category));
static cl::opt<std::string> TripleName("mtriple",
                                       cl::desc("Override the module's triple"),
                                       cl::cat(Category));
static cl::opt<char> Level("O", cl::desc("Optimisation level, -O0 to -O3"),
                           cl::Prefix, cl::init('2'), cl::cat(Category));
static cl::opt<CodeGenFileType> FileType(
    "filetype", cl::desc("Kind of output"),
    cl::init(CodeGenFileType::AssemblyFile),
    cl::values(clEnumValN(CodeGenFileType::AssemblyFile, "asm", "Assembly"),
               clEnumValN(CodeGenFileType::ObjectFile, "obj", "An ELF object"),
               clEnumValN(CodeGenFileType::Null, "null", "Nothing")),
    cl::cat(Category));
static cl::opt<unsigned>
    Cores("cores",
          cl::desc("The cores of a device to use: 2 needs a v4 or v5p"),
          cl::init(1), cl::cat(Category));
static cl::opt<unsigned>
    Devices("devices",
            cl::desc("The devices that run it, if the program does not say"),
            cl::init(1), cl::cat(Category));
static cl::opt<bool>
    NativeOnly("native-only",
               cl::desc("Refuse to emulate a feature that the machine lacks"),
               cl::cat(Category));
static cl::opt<bool>
    EmitLLVM("emit-llvm",
             cl::desc("Write the LLVM IR that the back end would be given"),
             cl::cat(Category));
static cl::opt<std::string>
    Passes("passes", cl::desc("Optimise the LLVM IR first, as opt does"),
           cl::value_desc("pipeline"), cl::cat(Category));
static cl::list<std::string> RunPasses("run-pass", cl::CommaSeparated,
                                       cl::desc("Run only these passes"),
                                       cl::value_desc("name"),
                                       cl::cat(Category));
static cl::opt<std::string>
    TracePasses("trace-passes",
                cl::desc("Print the decisions of the passes that match"),
                cl::value_desc("regex"), cl::cat(Category));
static cl::opt<std::string> RemarksPath("pass-remarks-output",
                                        cl::desc("File for remarks"),
                                        cl::value_desc("file"),
                                        cl::cat(Category));
static cl::opt<std::string>
    RemarksFilter("pass-remarks-filter",
                  cl::desc("Record the remarks of these passes only"),
                  cl::value_desc("regex"), cl::cat(Category));
static cl::opt<std::string> RemarksFormat("pass-remarks-format",
                                          cl::desc("yaml or bitstream"),
                                          cl::init("yaml"), cl::cat(Category));

static const ExitOnError ExitOnFailure("llc-tile: error: ");

static void listMachines() {
  outs() << "Generations for -mcpu:\n";
  for (const tile::Generation &Gen : tile::getGenerations())
    outs() << format("  %-18s also ", Gen.Name)
           << join(split(Gen.Aliases, ','), ", ") << '\n';
  outs() << "\nFeatures for -mattr:\n";
  for (const tile::FeatureInfo &Feature : tile::getFeatures())
    outs() << format("  %-18s %s\n", Feature.Name, Feature.Description);
}

/// Users raise the VMEM of every kernel with a flag for Google's runtime.
static Error applyRuntimeFlags(tile::Machine &Target) {
  constexpr StringLiteral Flag = "--xla_tpu_scoped_vmem_limit_kib=";
  std::string Flags = sys::Process::GetEnv("LIBTPU_INIT_ARGS").value_or("");
  SmallVector<StringRef> Words;
  SplitString(Flags, Words);
  for (StringRef Word : Words) {
    uint32_t KiB;
    if (!Word.consume_front(Flag))
      continue;
    if (!to_integer(Word, KiB, 10))
      return createStringError("in LIBTPU_INIT_ARGS, " + Flag +
                               " needs a number, not '" + Word + "'");
    Target.setKernelVmemBytes(uint64_t(KiB) << 10);
  }
  return Error::success();
}

static Expected<tile::CompileOptions> getOptions() {
  Expected<tile::Machine> Target = tile::Machine::get(CPU, join(Features, ","));
  if (!Target)
    return Target.takeError();
  Target->setNativeOnly(NativeOnly);
  if (Error Failure = applyRuntimeFlags(*Target))
    return Failure;

  if (Error Failure = tile::enableTracing(TracePasses))
    return Failure;

  std::optional<CodeGenOptLevel> ParsedLevel = CodeGenOpt::parseLevel(Level);
  if (!ParsedLevel)
    return createStringError("the optimisation level must be -O0 to -O3");
  if (!TripleName.empty() && Triple(TripleName).getArchName() != "tile")
    return createStringError("unknown triple '" + TripleName + "'; Tile's is " +
                             tile::TargetTriple);

  tile::CompileOptions Options(*Target);
  Options.Slice = {Devices, Cores};
  if (Error Failure = Target->getGeneration().checkSlice(Options.Slice))
    return Failure;
  Options.Kind = Kind.getNumOccurrences() != 0
                     ? Kind
                     : tile::getInputKind(InputPath).value_or(InputKind::LLVM);
  Options.Level = *ParsedLevel;
  Options.FileType = FileType;
  Options.OverrideTriple = !TripleName.empty();
  Options.EmitLLVM = EmitLLVM;
  Options.Passes = Passes;
  Options.RunPasses = RunPasses;
  return Options;
}

/// Without -o, the output is named after the input, as llc's is.
static std::string getOutputPath() {
  if (!OutputPath.empty())
    return OutputPath;
  if (InputPath == "-" || FileType == CodeGenFileType::Null || EmitLLVM)
    return "-";
  SmallString<128> Path(InputPath);
  if (tile::getInputKind(Path))
    sys::path::replace_extension(Path, "");
  Path += FileType == CodeGenFileType::ObjectFile ? ".o" : ".s";
  return Path.str().str();
}

int main(int Argc, char **Argv) {
  InitLLVM Init(Argc, Argv);
  tile::endWithParent();
  // LLVM reports some bad input and bad options so, and would then abort.
  install_fatal_error_handler([](void *, const char *Reason, bool) {
    errs() << InputPath << ": error: " << Reason << '\n';
    sys::Process::Exit(1, /*NoCleanup=*/true);
  });
  tile::initializeCodeGen();
  tile::registerMLIROptions();
  cl::HideUnrelatedOptions(Category);
  cl::ParseCommandLineOptions(
      Argc, Argv,
      "Compiles LLVM IR, Pallas kernels and JAX programs for Tile.\n"
      "llc's options for passes and remarks work too.\n");
  if (CPU == "help" || is_contained(Features, "help")) {
    listMachines();
    return 0;
  }

  tile::CompileOptions Options = ExitOnFailure(getOptions());
  ExitOnError ExitOnFileError;
  std::unique_ptr<MemoryBuffer> Source =
      ExitOnFileError(tile::readProgramFile(InputPath));

  LLVMContext Context;
  LLVMRemarkFileHandle Remarks = ExitOnFailure(setupLLVMOptimizationRemarks(
      Context, RemarksPath, RemarksFilter, RemarksFormat,
      /*RemarksWithHotness=*/false));
  SmallString<0> Program;
  raw_svector_ostream ProgramStream(Program);
  if (!tile::compile(*Source, Options, Context, ProgramStream, errs()))
    return 1;
  if (Program.size() > tile::limits::ProgramBytes)
    ExitOnFailure(createStringError("the output exceeds the " +
                                    Twine(tile::limits::ProgramBytes >> 20) +
                                    " MiB that a program may have" +
                                    (FileType == CodeGenFileType::AssemblyFile
                                         ? "; -filetype=obj is smaller"
                                         : "")));

  tile::OutputFiles Files;
  ExitOnFileError(Files.open(getOutputPath())) << Program;
  ExitOnFileError(Files.commit());
  if (Remarks)
    Remarks->keep();
  return 0;
}
