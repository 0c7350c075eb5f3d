//===- Features.td - The features alone --------------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The public enum comes from this file rather than from the whole target, so
// that a new instruction does not rebuild all its users.
//
//===----------------------------------------------------------------------===//

include "TileFeatures.td"

def NoInstructions : InstrInfo;

def FeaturesOnly : Target {
  let InstructionSet = NoInstructions;
}
