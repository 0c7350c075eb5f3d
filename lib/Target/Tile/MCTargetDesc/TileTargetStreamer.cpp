//===- TileTargetStreamer.cpp - Emission of whole programs ----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MCTargetDesc/TileTargetStreamer.h"
#include "MCTargetDesc/TileEncoding.h"
#include "MCTargetDesc/TileMCTargetDesc.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCInstBuilder.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCSectionELF.h"
#include "llvm/MC/MCSymbol.h"

using namespace llvm;

void TileTargetStreamer::emitMachine(const tile::Machine &NewMachine) {
  Machine = NewMachine;
  Info.CPU = Machine->getGeneration().Name;
  Info.Features = Machine->getFeatureString();
}

uint32_t TileTargetStreamer::emitBuffer(const tile::BufferInfo &Buffer) {
  Info.Buffers.push_back(Buffer);
  return Info.Buffers.size() - 1;
}

void TileTargetStreamer::emitContents(uint32_t Buffer) {
  Streamer.switchSection(getContext().getELFSection(
      Tile::ContentsSectionPrefix + Twine(Buffer), ELF::SHT_PROGBITS, 0));
}

void TileTargetStreamer::emitFunction(
    MCSymbol *Symbol, std::optional<std::vector<std::string>> Parameters) {
  Info.Functions.push_back({Symbol->getName().str(), std::move(Parameters)});
  Streamer.switchSection(getContext().getObjectFileInfo()->getTextSection());
}

void TileTargetStreamer::emitBundle(ArrayRef<TileOperation> Bundle) {
  if (Bundle.empty())
    emitOperations(TileOperation{MCInstBuilder(Tile::NOP).addReg(0).addImm(0)});
  else
    emitOperations(Bundle);
}

uint32_t TileTargetStreamer::getLocation(const tile::SourceLocation &Location) {
  auto [Entry, IsNew] =
      LocationIndices.try_emplace(Location, Info.Locations.size());
  if (IsNew)
    appendLocation(Location);
  return Entry->second;
}

void TileTargetStreamer::appendLocation(const tile::SourceLocation &Location) {
  Info.Locations.push_back(Location);
}

uint32_t TileTargetStreamer::getText(StringRef Text) {
  auto [Entry, IsNew] = TextIndices.try_emplace(Text, Info.Texts.size());
  if (IsNew)
    Info.Texts.push_back(Text.str());
  return Entry->second;
}
