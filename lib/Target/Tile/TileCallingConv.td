//===- TileCallingConv.td - Tile's calling convention ------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// s31 points to the SMEM stack and s30 to the VMEM stack; both start at the top
// of their memory and grow down. s29 holds the return address, which is 0 for a
// program's entry. s28 is the VMEM frame pointer where one is needed.
//
// A wider integer or an HBM pointer is passed as words, lowest first. Scalars
// past the registers go to SMEM at s31-4, s31-8 and so on, and vectors to VMEM
// at s30-4096 and so on, where they become part of the callee's frames.
//
//===----------------------------------------------------------------------===//

class Registers<string prefix, int count> {
  list<Register> List = !foreach(I, !range(count), !cast<Register>(prefix # I));
}

def RetCC_Tile : CallingConv<[
  CCIfType<[i1], CCPromoteToType<i32>>,
  CCIfType<[v1024i1], CCPromoteToType<v1024i32>>,
  CCIfType<[i32, f32], CCAssignToReg<Registers<"S", 16>.List>>,
  CCIfType<[v1024i32, v1024f32], CCAssignToReg<Registers<"V", 24>.List>>
]>;

def CC_Tile : CallingConv<[
  CCDelegateTo<RetCC_Tile>,
  CCIfType<[i1], CCPromoteToType<i32>>,
  CCIfType<[v1024i1], CCPromoteToType<v1024i32>>,
  CCCustom<"assignToStack">
]>;

def CSR_Tile : CalleeSavedRegs<(sequence "S%u", 16, 29)>;
def CSR_Entry : CalleeSavedRegs<(add S29)>;
