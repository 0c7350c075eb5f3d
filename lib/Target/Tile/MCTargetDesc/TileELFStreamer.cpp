//===- TileELFStreamer.cpp - Programs as ELF objects ----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MCTargetDesc/TileDebugInfo.h"
#include "MCTargetDesc/TileEncoding.h"
#include "MCTargetDesc/TileTargetStreamer.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCELFObjectWriter.h"
#include "llvm/MC/MCELFStreamer.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCSectionELF.h"

using namespace llvm;

namespace {

class TileELFStreamer : public TileTargetStreamer {
public:
  using TileTargetStreamer::TileTargetStreamer;

  void
  emitFunction(MCSymbol *Symbol,
               std::optional<std::vector<std::string>> Parameters) override;
  void finish() override;

private:
  void emitOperations(ArrayRef<TileOperation> Bundle) override;
  void beginSection(StringRef Name) {
    Streamer.switchSection(
        getContext().getELFSection(Name, ELF::SHT_PROGBITS, 0));
  }

  std::vector<MCSymbol *> Functions;
  std::vector<uint32_t> Annotations;
  TileDebugInfo Lines{Streamer};
};

} // namespace

void TileELFStreamer::emitFunction(
    MCSymbol *Symbol, std::optional<std::vector<std::string>> Parameters) {
  bool IsVisible = Parameters.has_value();
  TileTargetStreamer::emitFunction(Symbol, std::move(Parameters));
  Streamer.emitSymbolAttribute(Symbol, MCSA_ELF_TypeFunction);
  if (IsVisible)
    Streamer.emitSymbolAttribute(Symbol, MCSA_Global);
  Streamer.emitLabel(Symbol);
  Functions.push_back(Symbol);
}

void TileELFStreamer::emitOperations(ArrayRef<TileOperation> Bundle) {
  for (const TileOperation &Op : Bundle) {
    MCInst Inst = Op.Inst;
    Inst.setFlags(&Op == &Bundle.back() ? Tile::EndOfBundleFlag : 0);
    Lines.noteLocation(Op.Location);
    Streamer.emitInstruction(Inst, getMachine()->getSubtargetInfo());
    append_values(Annotations, Op.Location, Op.Buffers[0], Op.Buffers[1]);
  }
}

void TileELFStreamer::finish() {
  static_cast<MCELFStreamer &>(Streamer).getWriter().setELFHeaderEFlags(
      tile::ProgramFormatVersion);
  beginSection(Tile::TablesSection);
  Streamer.emitBytes(tile::toJSON(getInfo()));
  beginSection(Tile::FunctionsSection);
  for (MCSymbol *Function : Functions)
    Streamer.emitSymbolValue(Function, sizeof(uint32_t));
  beginSection(Tile::AnnotationsSection);
  for (uint32_t Word : Annotations)
    Streamer.emitInt32(Word);

  MCContext &Context = getContext();
  Streamer.switchSection(Context.getObjectFileInfo()->getTextSection());
  std::vector<MCSymbol *> Bounds = Functions;
  Streamer.emitLabel(Bounds.emplace_back(Context.createTempSymbol()));
  for (auto [Function, End] : zip(Functions, drop_begin(Bounds)))
    Streamer.emitELFSize(
        Function, MCBinaryExpr::createSub(
                      MCSymbolRefExpr::create(End, Context),
                      MCSymbolRefExpr::create(Function, Context), Context));
  Lines.emit(getInfo(), Bounds);
}

MCTargetStreamer *llvm::createTileELFTargetStreamer(MCStreamer &S) {
  return new TileELFStreamer(S);
}
