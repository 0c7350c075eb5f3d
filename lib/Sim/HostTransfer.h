//===- HostTransfer.h - Arrays that a run exchanges -------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_HOSTTRANSFER_H
#define TILE_LIB_SIM_HOSTTRANSFER_H

#include "Core.h"

namespace tile::sim {

/// Moves the array in the buffer of \p Channel to or from the host.
llvm::Error moveChannel(Core &C, uint32_t Channel, bool ToHost);

} // namespace tile::sim

#endif // TILE_LIB_SIM_HOSTTRANSFER_H
