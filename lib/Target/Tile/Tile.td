//===- Tile.td - The Tile target ---------------------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

include "TileFeatures.td"
include "TileRegisterInfo.td"
include "TileCallingConv.td"
include "TileSchedule.td"
include "TileInstrFormats.td"
include "TileInstrScalar.td"
include "TileInstrVector.td"
include "TileInstrMemory.td"
include "TileInstrUnits.td"
include "TileInstrPseudo.td"
include "TilePatterns.td"
include "TileOperations.td"
include "TileProcessors.td"

defm : RemapAllTargetPseudoPointerOperands<SR>;

def TileInstrInfo : InstrInfo;

def Tile : Target {
  let InstructionSet = TileInstrInfo;
}
