//===- TileSubtarget.cpp - Tile's subtarget -------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TileSubtarget.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

#define DEBUG_TYPE "tile-subtarget"

#define GET_SUBTARGETINFO_TARGET_DESC
#define GET_SUBTARGETINFO_CTOR
#include "TileGenSubtargetInfo.inc"

#define GET_SDNODE_DESC
#include "TileGenSDNodeInfo.inc"

TileSelectionDAGInfo::TileSelectionDAGInfo()
    : SelectionDAGGenTargetInfo(TileGenSDNodeInfo) {}

TileSubtarget::TileSubtarget(const TargetMachine &TM,
                             const tile::Machine &Machine)
    : TileGenSubtargetInfo(TM.getTargetTriple(), TM.getTargetCPU(),
                           TM.getTargetCPU(), TM.getTargetFeatureString()),
      Machine(Machine), InstrInfo(*this, RegisterInfo), Lowering(TM, *this) {
  ParseSubtargetFeatures(getCPU(), getCPU(), getFeatureString());
}
