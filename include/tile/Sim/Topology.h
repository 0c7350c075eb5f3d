//===- Topology.h - The chips of a slice ------------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_SIM_TOPOLOGY_H
#define TILE_SIM_TOPOLOGY_H

#include "tile/Target/Machine.h"
#include <array>

namespace tile {

/// A box of chips. Its devices count along the chip, then x, y and z.
class Topology {
public:
  using Place = std::array<unsigned, 3>;

  /// Reads a name like "2x4" or "2x2x2".
  static llvm::Expected<Topology> parse(const Generation &Gen,
                                        llvm::StringRef Name);
  /// The most compact one with at least \p Devices.
  static Topology getDefault(const Generation &Gen, uint64_t Devices);

  std::string getName() const;
  const Place &getSizes() const { return Sizes; }
  unsigned getNumChips() const { return Sizes[0] * Sizes[1] * Sizes[2]; }
  unsigned getNumDevices() const {
    return getNumChips() * Links->DevicesPerChip;
  }
  unsigned getChip(unsigned Device) const {
    return Device / Links->DevicesPerChip;
  }
  Place getPlace(unsigned Chip) const {
    return {Chip % Sizes[0], Chip / Sizes[0] % Sizes[1],
            Chip / Sizes[0] / Sizes[1]};
  }
  /// The next chip on the way, which leads along x, then y, then z.
  unsigned getNextHop(unsigned From, unsigned To) const;

private:
  explicit Topology(const Generation &Gen) : Links(&Gen.Links) {}
  bool wraps(unsigned Axis) const;

  const Interconnect *Links;
  Place Sizes = {1, 1, 1};
};

} // namespace tile

#endif // TILE_SIM_TOPOLOGY_H
