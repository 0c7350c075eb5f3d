//===- TileRegisterInfo.td - Tile's registers --------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These are the largest register files. A generation with fewer registers
// lacks the higher numbers.
//
//===----------------------------------------------------------------------===//

class TileReg<string prefix, int number> : Register<prefix # number> {
  let Namespace = "Tile";
  let HWEncoding = number;
}

foreach I = 0...31 in
  def S#I : TileReg<"s", I>;
foreach I = 0...14 in
  def P#I : TileReg<"p", I>;
foreach I = 0...63 in
  def V#I : TileReg<"v", I>;
foreach I = 0...15 in
  def M#I : TileReg<"m", I>;

def SR : RegisterClass<"Tile", [i32, f32], 32, (sequence "S%u", 0, 31)>;

def PR : RegisterClass<"Tile", [i1], 32, (sequence "P%u", 0, 14)> {
  let Size = 32;
}

// VMEM rows are 512 bytes, which is all the alignment that an access needs.
def VR : RegisterClass<"Tile", [v1024i32, v1024f32], 4096,
                       (sequence "V%u", 0, 63)>;

// A mask is spilled as a whole vector register.
def MR : RegisterClass<"Tile", [v1024i1], 4096, (sequence "M%u", 0, 15)> {
  let RegInfos = RegInfoByHwMode<[DefaultMode], [RegInfo<1024, 32768, 4096>]>;
}
