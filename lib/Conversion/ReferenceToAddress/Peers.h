//===- Peers.h - Copies and signals to other cores --------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_REFERENCETOADDRESS_PEERS_H
#define TILE_LIB_CONVERSION_REFERENCETOADDRESS_PEERS_H

#include "SemaphoreUnits.h"

namespace tile {

/// Emits the replacement of a copy or a signal for which isRemote holds.
mlir::LogicalResult lowerRemote(mlir::Operation *Op,
                                const SemaphoreUnits &Units);

void lowerMeetingsAndIds(mlir::Operation *Program);

} // namespace tile

#endif // TILE_LIB_CONVERSION_REFERENCETOADDRESS_PEERS_H
