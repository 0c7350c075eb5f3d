//===- IRReader.cpp - Reads LLVM IR for Tile ------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "IRReader.h"
#include "tile/Support/Nesting.h"
#include "tile/Support/Trial.h"
#include "tile/Target/Machine.h"
#include "llvm/AsmParser/AsmParserContext.h"
#include "llvm/AsmParser/LLParser.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

static std::optional<std::string> useTileLayout(StringRef, StringRef) {
  return tile::DataLayoutString.str();
}

static void attachPositions(Module &M, const AsmParserContext &Positions) {
  DIBuilder Builder(M);
  DIFile *File = Builder.createFile(M.getModuleIdentifier(), "");
  Builder.createCompileUnit(DISourceLanguageName(dwarf::DW_LANG_C), File, "",
                            /*isOptimized=*/false, "", 0, "",
                            DICompileUnit::LineTablesOnly);
  DISubroutineType *Type =
      Builder.createSubroutineType(Builder.getOrCreateTypeArray({}));
  for (Function &F : M) {
    std::optional<FileLocRange> Start = Positions.getFunctionLocation(&F);
    if (F.isDeclaration() || !Start)
      continue;
    unsigned Line = Start->Start.Line + 1;
    F.setSubprogram(Builder.createFunction(File, F.getName(), "", File, Line,
                                           Type, Line, DINode::FlagZero,
                                           DISubprogram::SPFlagDefinition));
    for (Instruction &I : instructions(F)) {
      FileLoc At = Positions.getInstructionLocation(&I).value_or(*Start).Start;
      I.setDebugLoc(DILocation::get(M.getContext(), At.Line + 1, At.Col + 1,
                                    F.getSubprogram()));
    }
  }
  Builder.finalize();
  if (!M.getModuleFlag("Debug Info Version"))
    M.addModuleFlag(Module::Warning, "Debug Info Version",
                    DEBUG_METADATA_VERSION);
}

static void reportAt(LLVMContext &Context, StringRef File,
                     tile::TextPosition At, const Twine &Message) {
  SourceMgr NoSources;
  SMDiagnostic Error(NoSources, SMLoc(), File, static_cast<int>(At.Line),
                     static_cast<int>(At.Column - 1), SourceMgr::DK_Error,
                     Message.str(), "", {});
  Context.diagnose(DiagnosticInfoSrcMgr(Error, "", false));
}

static void reportInvalid(const Module &M, const AsmParserContext &Positions,
                          StringRef Problems) {
  auto Broken = find_if(M, [](const Function &F) {
    return !F.isDeclaration() && verifyFunction(F);
  });
  FileLoc At(0, 0);
  if (Broken != M.end())
    At = Positions.getFunctionLocation(&*Broken).value_or(FileLocRange()).Start;
  reportAt(M.getContext(), M.getModuleIdentifier(), {At.Line + 1, At.Col + 1},
           "invalid IR: " + Problems.rtrim());
}

static std::unique_ptr<Module> readText(MemoryBufferRef Source,
                                        LLVMContext &Context) {
  if (auto Excess = tile::findExcessNesting(Source.getBuffer(), ";")) {
    reportAt(Context, Source.getBufferIdentifier(), *Excess,
             tile::describeExcessNesting());
    return nullptr;
  }
  SourceMgr Sources;
  Sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(Source), SMLoc());
  auto M = std::make_unique<Module>(Source.getBufferIdentifier(), Context);
  AsmParserContext Positions;
  SMDiagnostic Error;
  // Upgrading debug information would abort on an invalid module.
  if (LLParser(Source.getBuffer(), Sources, Error, M.get(), /*Index=*/nullptr,
               Context, /*Slots=*/nullptr, &Positions)
          .Run(/*UpgradeDebugInfo=*/false, useTileLayout)) {
    Context.diagnose(DiagnosticInfoSrcMgr(Error, "", false));
    return nullptr;
  }

  std::string Problems;
  raw_string_ostream OS(Problems);
  bool BrokenDebugInfo = false;
  if (verifyModule(*M, &OS, &BrokenDebugInfo)) {
    reportInvalid(*M, Positions, Problems);
    return nullptr;
  }
  if (BrokenDebugInfo || M->debug_compile_units().empty()) {
    StripDebugInfo(*M);
    attachPositions(*M, Positions);
  }
  return M;
}

std::unique_ptr<Module> tile::readIR(MemoryBufferRef Source,
                                     LLVMContext &Context) {
  ArrayRef<uint8_t> Bytes = arrayRefFromStringRef(Source.getBuffer());
  if (Bytes.size() < 4 || !isBitcode(Bytes.begin(), Bytes.end()))
    return readText(Source, Context);

  std::unique_ptr<Module> M;
  auto Read = [&]() -> Error {
    if (Error Failure =
            parseBitcodeFile(Source, Context, ParserCallbacks(useTileLayout))
                .moveInto(M))
      return Failure;
    std::string Problems;
    raw_string_ostream OS(Problems);
    return verifyModule(*M, &OS)
               ? createStringError(StringRef(Problems).rtrim())
               : Error::success();
  };
  Error Failure = tryInChildProcess(Bytes.size(), Read);
  if (Failure || (Failure = Read())) {
    Context.emitError("invalid bitcode: " + toString(std::move(Failure)));
    return nullptr;
  }
  return M;
}
