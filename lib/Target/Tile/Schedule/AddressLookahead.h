//===- AddressLookahead.h - Computes addresses a trip early -----*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_SCHEDULE_ADDRESSLOOKAHEAD_H
#define TILE_LIB_TARGET_TILE_SCHEDULE_ADDRESSLOOKAHEAD_H

namespace llvm {
class MachineBasicBlock;

namespace Tile {

/// Makes each trip of \p Loop, one block in SSA form, compute the addresses
/// with which the next trip starts. A long loop that is not pipelined would
/// otherwise leave its units idle for that arithmetic.
void computeAddressesAhead(MachineBasicBlock &Loop);

} // namespace Tile
} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_SCHEDULE_ADDRESSLOOKAHEAD_H
