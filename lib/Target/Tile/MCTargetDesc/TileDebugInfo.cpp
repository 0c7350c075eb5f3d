//===- TileDebugInfo.cpp - DWARF for an object ----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MCTargetDesc/TileDebugInfo.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCStreamer.h"

using namespace llvm;
using namespace llvm::dwarf;

constexpr unsigned Version = 4, AddressBytes = 4;

void TileDebugInfo::noteLocation(uint32_t Location) {
  if (Location == (Changes.empty() ? tile::NoIndex : Changes.back().second))
    return;
  Changes.emplace_back(Out.getContext().createTempSymbol(), Location);
  Out.emitLabel(Changes.back().first);
}

/// The streamer writes the table as it finishes.
void TileDebugInfo::addLines(const tile::ProgramInfo &Info) {
  MCContext &Context = Out.getContext();
  Context.setDwarfVersion(Version);
  const tile::SourceLocation Nowhere;
  for (auto [Label, Index] : Changes) {
    const tile::SourceLocation &At =
        Index < Info.Locations.size() ? Info.Locations[Index] : Nowhere;
    StringRef Name = StringRef(At.File).split('\0').first;
    unsigned File =
        cantFail(Context.getDwarfFile("", Name.empty() ? "<unknown>" : Name, 0,
                                      std::nullopt, std::nullopt, 0));
    Context.setCurrentDwarfLoc(File, At.Line, At.Column, DWARF2_FLAG_IS_STMT, 0,
                               0);
    Context.getMCDwarfLineTable(0).getMCLineSections().addLineEntry(
        {Label, Context.getCurrentDwarfLoc()},
        Context.getObjectFileInfo()->getTextSection());
  }
  Context.clearDwarfLocSeen();
}

void TileDebugInfo::emit(const tile::ProgramInfo &Info,
                         ArrayRef<MCSymbol *> Bounds) {
  if (Changes.empty())
    return;
  addLines(Info);
  MCContext &Context = Out.getContext();
  enum : uint8_t { End, Unit, Function };
  Out.switchSection(Context.getObjectFileInfo()->getDwarfAbbrevSection());
  auto Describe = [&](unsigned Code, Tag What, ArrayRef<unsigned> More) {
    SmallVector<unsigned> Words = {Code,         What,           Code == Unit,
                                   DW_AT_name,   DW_FORM_string, DW_AT_low_pc,
                                   DW_FORM_addr, DW_AT_high_pc,  DW_FORM_addr};
    append_range(Words, More);
    Words.append(2, End);
    for (unsigned Word : Words)
      Out.emitULEB128IntValue(Word);
  };
  Describe(Unit, DW_TAG_compile_unit, {DW_AT_stmt_list, DW_FORM_sec_offset});
  Describe(Function, DW_TAG_subprogram, {});
  Out.emitInt8(End);

  Out.switchSection(Context.getObjectFileInfo()->getDwarfInfoSection());
  MCSymbol *UnitEnd = Out.emitDwarfUnitLength("unit", "");
  Out.emitInt16(Version);
  Out.emitInt32(/*the abbreviations' offset=*/0);
  Out.emitInt8(AddressBytes);
  auto EmitEntry = [&](unsigned Code, StringRef Name, MCSymbol *Low,
                       MCSymbol *High) {
    Out.emitInt8(Code);
    Out.emitBytes(Name.split('\0').first);
    Out.emitInt8(End);
    Out.emitSymbolValue(Low, AddressBytes);
    Out.emitSymbolValue(High, AddressBytes);
  };
  EmitEntry(Unit, Info.CPU, Bounds.front(), Bounds.back());
  Out.emitInt32(/*the line table's offset=*/0);
  for (auto [Next, Low, High] :
       zip(Info.Functions, Bounds, Bounds.drop_front()))
    EmitEntry(Function, Next.Name, Low, High);
  Out.emitInt8(End);
  Out.emitLabel(UnitEnd);
}
