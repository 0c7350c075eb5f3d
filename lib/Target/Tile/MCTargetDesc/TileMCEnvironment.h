//===- TileMCEnvironment.h - An MCContext for one program -------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEMCENVIRONMENT_H
#define TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEMCENVIRONMENT_H

#include "tile/Target/Assembler.h"
#include "tile/Target/Machine.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/MCTargetOptions.h"
#include <memory>

namespace llvm {

/// Owns what the MC layer needs outside of a TargetMachine.
class TileMCEnvironment {
public:
  explicit TileMCEnvironment(const tile::Machine &Machine,
                             const SourceMgr *Sources = nullptr);

  MCContext &getContext() { return Context; }
  const MCTargetOptions &getOptions() const { return Options; }
  std::unique_ptr<MCStreamer> createStreamer(tile::ProgramForm Form,
                                             raw_pwrite_stream &OS);

private:
  tile::Machine Machine;
  const Target &TheTarget;
  Triple TheTriple;
  MCTargetOptions Options;
  std::unique_ptr<MCRegisterInfo> RegisterInfo;
  std::unique_ptr<MCAsmInfo> AsmInfo;
  MCContext Context;
  MCObjectFileInfo ObjectFileInfo;
};

} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEMCENVIRONMENT_H
