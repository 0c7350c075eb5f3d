//===- Server.h - Many runs in one process ----------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_TOOLS_TILE_SIM_SERVER_H
#define TILE_TOOLS_TILE_SIM_SERVER_H

#include "tile/Sim/Simulator.h"

namespace tile {

/// Answers requests on standard input until it ends. docs/simulator.md has the
/// protocol.
[[noreturn]] void serve(const SimulatorOptions &Defaults);

} // namespace tile

#endif // TILE_TOOLS_TILE_SIM_SERVER_H
