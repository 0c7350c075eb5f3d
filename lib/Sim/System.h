//===- System.h - Memories, links and cores ---------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_SYSTEM_H
#define TILE_LIB_SIM_SYSTEM_H

#include "Core.h"
#include "Network.h"
#include <deque>
#include <memory>

namespace tile::sim {

/// The cores that share an HBM.
struct Device {
  MemorySet getMemories(unsigned CoreNumber) {
    return {{&Vmem[CoreNumber], &Hbm, &Smem[CoreNumber]}};
  }

  /// In the program, and in the topology.
  unsigned Number, Position;
  Link HbmLink;
  Memory Hbm = {}, Vmem[2] = {}, Smem[2] = {};
  llvm::SmallVector<Core *, 2> Cores = {};
};

/// Owns the devices that run a program and their links, and steps the cores.
class System {
public:
  /// \p Positions says where in \p Shape each device is.
  System(const Executable &Code, const SimulatorOptions &Options,
         const Topology &Shape, llvm::ArrayRef<unsigned> Positions);

  /// Makes all of a device's memory fresh.
  llvm::Error createMemories(Device &Of, uint64_t HbmBytes);
  /// Adds the next core of a device.
  Core &addCore(Device &Home, AddressMap Map);
  /// Runs until every core has ended, or none can go on. Gives the statistics
  /// of the first core, with the cycles of the last to end and the HBM traffic
  /// of its device.
  llvm::Expected<Statistics> run();
  /// Ends the run if \p Outcome is a failure.
  void noteOutcome(llvm::Error Outcome);
  /// After a run with SimulatorOptions::Profile.
  Profile takeProfile(const Statistics &Stats, std::vector<BufferInfo> Buffers);

  const Executable &Code;
  const SimulatorOptions &Options;
  Calendar Events;
  Network Links;
  std::deque<Device> Devices;

private:
  llvm::Error followAccesses();
  llvm::Error checkForDeadlock();

  std::deque<Core> Cores;
  std::vector<Profile::CoreUse> Uses;
  std::optional<llvm::Error> Failure;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_SYSTEM_H
