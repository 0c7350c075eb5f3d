//===- TileDisassembler.cpp - Objects as assembly text --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Disassembler/TileObjectReader.h"
#include "MCTargetDesc/TileMCEnvironment.h"
#include "MCTargetDesc/TileOperands.h"
#include "tile/Support/LocatedError.h"
#include "tile/Target/Assembler.h"
#include "llvm/MC/MCExpr.h"

using namespace llvm;

static void emitTables(const TileProgram &Program, TileTargetStreamer &Out) {
  Out.emitMachine(Program.Machine);
  Out.emitSlice(Program.Info.Slice);
  for (const tile::BufferInfo &Buffer : Program.Info.Buffers)
    Out.emitBuffer(Buffer);
  for (auto [Buffer, Bytes] : Program.Contents) {
    Out.emitContents(Buffer);
    Out.emitData(Bytes);
  }
  for (const tile::SourceLocation &Location : Program.Info.Locations)
    Out.appendLocation(Location);
}

static void emitCode(TileProgram &Program, TileTargetStreamer &Out) {
  MCContext &Context = Out.getContext();
  std::multimap<uint32_t, const tile::FunctionInfo *> Functions;
  DenseMap<uint32_t, MCSymbol *> Labels;
  for (auto [Function, Start] :
       zip(Program.Info.Functions, Program.FunctionStarts)) {
    Functions.emplace(Start, &Function);
    Labels[Start] = Context.getOrCreateSymbol(Function.Name);
  }
  for (TileOperation &Op : Program.Operations)
    for (auto [Operand, Info] :
         zip(Op.Inst, Tile::getOperandInfos(Op.Inst.getOpcode()))) {
      if (Info.OperandType == Tile::OPERAND_TEXT)
        Operand.setImm(Out.getText(Program.Info.Texts[Operand.getImm()]));
      if (Info.OperandType != Tile::OPERAND_LABEL)
        continue;
      MCSymbol *&Label = Labels[*Program.findBundle(Operand.getImm())];
      if (!Label)
        Label = Context.createNamedTempSymbol("");
      Operand = MCOperand::createExpr(MCSymbolRefExpr::create(Label, Context));
    }

  for (uint32_t Index : seq_inclusive<uint32_t>(0, Program.Bundles.size())) {
    for (auto [Start, Function] : make_range(Functions.equal_range(Index)))
      Out.emitFunction(Context.getOrCreateSymbol(Function->Name),
                       Function->Parameters);
    if (MCSymbol *Label = Labels.lookup(Index); Label && !Label->isDefined())
      Out.getStreamer().emitLabel(Label);
    if (Index != Program.Bundles.size())
      Out.emitBundle(Program.getOperations(Program.Bundles[Index]));
  }
}

Error tile::disassemble(MemoryBufferRef Object, ProgramForm Form,
                        raw_pwrite_stream &OS) {
  Expected<TileProgram> Program = readTileObject(Object);
  if (!Program)
    return makeLocatedError(Object.getBufferIdentifier(), Program.takeError());
  TileMCEnvironment Environment(Program->Machine);
  std::unique_ptr<MCStreamer> Streamer = Environment.createStreamer(Form, OS);
  Streamer->switchSection(
      Environment.getContext().getObjectFileInfo()->getTextSection());
  TileTargetStreamer &Out = TileTargetStreamer::get(*Streamer);
  emitTables(*Program, Out);
  emitCode(*Program, Out);
  Streamer->finish();
  return Error::success();
}
