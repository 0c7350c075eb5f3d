//===- TileSubtarget.h - Tile's subtarget -----------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_TILESUBTARGET_H
#define TILE_LIB_TARGET_TILE_TILESUBTARGET_H

#include "TileFrameLowering.h"
#include "TileISelLowering.h"
#include "TileInstrInfo.h"
#include "TileRegisterInfo.h"
#include "tile/Target/Machine.h"
#include "llvm/CodeGen/SelectionDAGTargetInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

#define GET_SUBTARGETINFO_HEADER
#include "TileGenSubtargetInfo.inc"

namespace llvm {

struct TileSelectionDAGInfo : SelectionDAGGenTargetInfo {
  TileSelectionDAGInfo();
};

class TileSubtarget : public TileGenSubtargetInfo {
public:
  TileSubtarget(const TargetMachine &TM, const tile::Machine &Machine);

  const tile::Machine &getMachine() const { return Machine; }
  const tile::Generation &getGeneration() const {
    return Machine.getGeneration();
  }

  const TileInstrInfo *getInstrInfo() const override { return &InstrInfo; }
  const TileRegisterInfo *getRegisterInfo() const override {
    return &RegisterInfo;
  }
  const TileFrameLowering *getFrameLowering() const override {
    return &FrameLowering;
  }
  const TileTargetLowering *getTargetLowering() const override {
    return &Lowering;
  }
  const SelectionDAGTargetInfo *getSelectionDAGInfo() const override {
    return &DAGInfo;
  }

  bool useAA() const override { return true; }

#define GET_SUBTARGETINFO_MACRO(ATTRIBUTE, DEFAULT, GETTER)                    \
  bool GETTER() const { return ATTRIBUTE; }
#include "TileGenSubtargetInfo.inc"

private:
  // NOLINTNEXTLINE(readability-identifier-naming): TableGen defines it.
  void ParseSubtargetFeatures(StringRef CPU, StringRef TuneCPU, StringRef FS);

#define GET_SUBTARGETINFO_MACRO(ATTRIBUTE, DEFAULT, GETTER)                    \
  bool ATTRIBUTE = DEFAULT;
#include "TileGenSubtargetInfo.inc"

  tile::Machine Machine;
  TileRegisterInfo RegisterInfo;
  TileInstrInfo InstrInfo;
  TileFrameLowering FrameLowering;
  TileTargetLowering Lowering;
  TileSelectionDAGInfo DAGInfo;
};

} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_TILESUBTARGET_H
