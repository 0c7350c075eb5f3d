//===- ModuleSource.cpp - An MLIR program and where its parts stand -------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ModuleSource.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/AsmParser/AsmParserState.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Parser/Parser.h"
#include "tile/Dialect/StableHLO/Ops.h"
#include "tile/Dialect/TPU/Utils/SourcePosition.h"
#include "tile/Import/Mosaic.h"
#include "tile/Import/Readers.h"
#include "tile/Support/LocatedError.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;

namespace tile::diff {

static llvm::SourceMgr open(std::unique_ptr<llvm::MemoryBuffer> Buffer) {
  llvm::SourceMgr Sources;
  Sources.AddNewSourceBuffer(std::move(Buffer), {});
  return Sources;
}

/// Gives each operation its place in the text, whatever location it states.
LogicalResult ModuleSource::parseText(llvm::MemoryBufferRef File,
                                      MLIRContext &Context) {
  // The reader enforces the limits on input, but keeps no record of the text.
  llvm::SourceMgr Sources =
      open(normalizeMLIR(llvm::MemoryBuffer::getMemBuffer(File)));
  if (!readMLIR(Sources, &Context))
    return failure();
  Block Top;
  AsmParserState State;
  if (failed(parseAsmSourceFile(
          Sources, &Top, ParserConfig(&Context, /*verifyAfterParse=*/false),
          &State)))
    return failure();

  auto Spell = [](const AsmParserState::SMDefinition &Definition) {
    return std::string(Definition.loc.Start.getPointer(),
                       Definition.loc.End.getPointer());
  };
  for (const AsmParserState::OperationDefinition &Definition :
       State.getOpDefs()) {
    auto [Line, Column] = Sources.getLineAndColumn(Definition.loc.Start);
    Definition.op->setLoc(
        FileLineColLoc::get(&Context, FileName, Line, Column));
    for (const auto &Group : Definition.resultGroups)
      for (OpResult Result :
           Definition.op->getResults().drop_front(Group.startIndex)) {
        unsigned Member = Result.getResultNumber() - Group.startIndex;
        Names[Result] = Spell(Group.definition) +
                        (Member ? "#" + std::to_string(Member) : "");
      }
  }
  for (const AsmParserState::BlockDefinition &Definition : State.getBlockDefs())
    for (auto [Argument, Text] :
         llvm::zip(Definition.block->getArguments(), Definition.arguments))
      Names[Argument] = Spell(Text);
  Module = detail::constructContainerOpForParserIfNecessary<ModuleOp>(
      &Top, &Context, FileLineColLoc::get(&Context, FileName, 1, 1));
  return success(bool(Module));
}

LogicalResult ModuleSource::decodeKernels() {
  SmallVector<stablehlo::CustomCallOp> Calls;
  Module->walk([&](stablehlo::CustomCallOp Call) {
    if (Call.getCallTargetName() == "tpu_custom_call" &&
        isa_and_present<StringAttr>(Call.getBackendConfigAttr()))
      Calls.push_back(Call);
  });
  SymbolTable Symbols(*Module);
  for (stablehlo::CustomCallOp Call : Calls) {
    FailureOr<func::FuncOp> Kernel = importMosaicKernel(
        cast<StringAttr>(Call.getBackendConfigAttr()), Call.getLoc(), Symbols);
    if (failed(Kernel))
      return failure();
    Builder B(Call);
    Call.setBackendConfigAttr(B.getDictionaryAttr(
        B.getNamedAttr("kernel", SymbolRefAttr::get(*Kernel))));
    Call->removeAttr("kernel_name");
  }
  return success();
}

llvm::Error ModuleSource::read(llvm::MemoryBufferRef File,
                               MLIRContext &Context) {
  FileName = File.getBufferIdentifier();
  std::string Place, Problem;
  ScopedDiagnosticHandler Handler(&Context, [&](Diagnostic &Diag) {
    if (!Problem.empty() || Diag.getSeverity() != DiagnosticSeverity::Error)
      return;
    FileLineColRange Position = SourcePosition(Diag.getLocation()).Outermost;
    Place = Position ? formatPosition(Position) : FileName;
    Problem = Diag.str();
  });

  if (isBytecode(File)) {
    Module = readBytecode(File, FileLineColLoc::get(&Context, FileName, 1, 1));
  } else if (StringRef(FileName).ends_with_insensitive(".hlo")) {
    llvm::SourceMgr Sources = open(llvm::MemoryBuffer::getMemBuffer(File));
    Module = readHLO(Sources, &Context);
  } else if (failed(parseText(File, Context))) {
    Module = nullptr;
  }
  if (!Module || failed(decodeKernels()))
    return makeLocatedError(Place, Problem);
  return llvm::Error::success();
}

std::string ModuleSource::getPlace(Operation *Op) const {
  SourcePosition Position(Op->getLoc());
  bool IsInFile =
      Position.Outermost && Position.Outermost.getFilename() == FileName;
  std::string Place = IsInFile ? formatPosition(Position.Outermost) : FileName;
  if (Position.Innermost && Position.Innermost.getFilename() != FileName)
    Place += ": from " + formatPosition(Position.Innermost);
  return Place;
}

std::string ModuleSource::getName(Value V) const {
  std::string Name = Names.lookup(V);
  if (llvm::raw_string_ostream OS(Name); Name.empty())
    V.printAsOperand(OS, OpPrintingFlags().useLocalScope().assumeVerified());
  return Name;
}

} // namespace tile::diff
