//===- TileTargetStreamer.h - Emission of whole programs --------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The compiler, the assembler and the disassembler all write a program through
/// this interface. Labels and the contents of buffers go through MCStreamer.
///
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_MCTARGETDESC_TILETARGETSTREAMER_H
#define TILE_LIB_TARGET_TILE_MCTARGETDESC_TILETARGETSTREAMER_H

#include "tile/Target/Machine.h"
#include "tile/Target/ProgramInfo.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCStreamer.h"
#include <array>
#include <map>
#include <optional>

namespace llvm {

/// One operation of a bundle.
struct TileOperation {
  /// It has the operands of its record, guard included. An immediate, float or
  /// not, is its 32 bits; a code address is an expression; a text is the
  /// immediate that TileTargetStreamer::getText returns.
  MCInst Inst;
  /// From TileTargetStreamer::getLocation.
  uint32_t Location = tile::NoIndex;
  /// From TileTargetStreamer::emitBuffer: what a load or store means, or the
  /// target and the source of a DMA. Stack slots and unknown pointers have
  /// none.
  std::array<uint32_t, 2> Buffers = {tile::NoIndex, tile::NoIndex};
};

/// This base class keeps the tables and writes nothing.
class TileTargetStreamer : public MCTargetStreamer {
public:
  explicit TileTargetStreamer(MCStreamer &S) : MCTargetStreamer(S) {}

  static TileTargetStreamer &get(MCStreamer &S) {
    return static_cast<TileTargetStreamer &>(*S.getTargetStreamer());
  }

  /// Comes before all else.
  virtual void emitMachine(const tile::Machine &Machine);
  virtual void emitSlice(tile::SliceSize Size) { Info.Slice = Size; }
  /// Returns the buffer's index, which counts from 0.
  virtual uint32_t emitBuffer(const tile::BufferInfo &Buffer);
  /// The data that the streamer gets next is the start of \p Buffer. The rest
  /// is zero, whereas a buffer without contents starts poisoned.
  virtual void emitContents(uint32_t Buffer);
  /// As MCStreamer::emitBytes, but assembly spells a large array compactly.
  virtual void emitData(StringRef Bytes) { Streamer.emitBytes(Bytes); }
  /// Returns to the code and defines \p Symbol.
  virtual void emitFunction(MCSymbol *Symbol,
                            std::optional<std::vector<std::string>> Parameters);
  /// An empty bundle becomes a nop.
  void emitBundle(ArrayRef<TileOperation> Bundle);

  /// These return the index of an entry, which they add if it is new.
  uint32_t getLocation(const tile::SourceLocation &Location);
  uint32_t getText(StringRef Text);
  /// Adds an entry even if the table has its like.
  void appendLocation(const tile::SourceLocation &Location);

  /// Null before emitMachine.
  const tile::Machine *getMachine() const {
    return Machine ? &*Machine : nullptr;
  }
  const tile::ProgramInfo &getInfo() const { return Info; }

private:
  virtual void emitOperations(ArrayRef<TileOperation> Bundle) {}

  std::optional<tile::Machine> Machine;
  tile::ProgramInfo Info;
  std::map<tile::SourceLocation, uint32_t> LocationIndices;
  StringMap<uint32_t> TextIndices;
};

MCTargetStreamer *createTileAsmTargetStreamer(MCStreamer &S);
MCTargetStreamer *createTileELFTargetStreamer(MCStreamer &S);

} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_MCTARGETDESC_TILETARGETSTREAMER_H
