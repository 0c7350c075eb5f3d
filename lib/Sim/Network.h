//===- Network.h - The links between cores ----------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_NETWORK_H
#define TILE_LIB_SIM_NETWORK_H

#include "tile/Sim/Profile.h"
#include "tile/Sim/Topology.h"
#include <map>

namespace tile::sim {

/// Says when copies and signals arrive. It must hear of them in the order of
/// their starts. Devices go by their numbers in the topology.
class Network {
public:
  Network(const Generation &Gen, const Topology &Shape)
      : Gen(Gen), Shape(Shape) {}

  struct Passage {
    /// The cycles in which the first and the last byte leave.
    double Begin, End;
    /// The cycle in which the last arrives.
    double Arrival;
  };
  /// Copies pass a link one after another, and each holds its earlier links
  /// while it waits for the next.
  Passage sendCopy(unsigned From, unsigned To, double Cycle, uint64_t Bytes);
  /// Signals are too small to wait for links.
  double sendSignal(unsigned From, unsigned To, double Cycle) const;

  std::vector<Profile::LinkUse> takeUses();

private:
  struct Wire {
    double FreeCycle = 0;
    Profile::LinkUse Use;
  };

  void occupy(Wire &Used, double Begin, double Cycles, uint64_t Bytes);

  const Generation &Gen;
  Topology Shape;
  /// By the chips at their ends. A chip's own has that chip at both.
  std::map<std::pair<unsigned, unsigned>, Wire> Wires;
  size_t NumSpans = 0;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_NETWORK_H
