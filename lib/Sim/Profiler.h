//===- Profiler.h - Counts what a run does ----------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_PROFILER_H
#define TILE_LIB_SIM_PROFILER_H

#include "Executable.h"
#include "tile/Sim/Profile.h"
#include "llvm/ADT/SmallVector.h"
#include <map>
#include <vector>

namespace tile::sim {

/// Only watches: a run takes the same cycles without it.
class Profiler {
public:
  explicit Profiler(const Executable &Code);

  void countBundle(uint32_t Bundle) { ++BundleCounts[Bundle]; }
  void countOperation(const Op &O, uint64_t Cycle);
  void countStall(const Op &O, StallCause Cause, uint64_t Begin, uint64_t End);
  /// \p Target and \p Source are the addresses at which it starts.
  void countDma(const Op &O, Profile::Dma Copy, uint64_t Target,
                uint64_t Source);
  /// A push of \p Rows rows against \p Weights staged elements.
  void countProduct(const Op &O, unsigned Rows, unsigned Weights);
  void noteVmemStack(uint64_t Bytes) {
    Result.VmemStackBytes = std::max(Result.VmemStackBytes, Bytes);
  }

  double getMatrixOperations() const { return Result.MatrixOperations; }

  /// Call this once, after the run.
  Profile finish(const Statistics &Stats, std::vector<BufferInfo> Buffers);

private:
  /// An instruction takes a share of a resource for some cycles.
  struct Demand {
    Resource Kind;
    unsigned Cycles;
    double Share;
  };
  struct Counts {
    uint64_t Executed = 0;
    StallCycles Stalls = {};
    double MatrixFloor = 0;
  };
  /// What one operation has moved in one direction.
  struct Traffic {
    uint64_t Bytes = 0, LastAddress = 0;
  };

  const llvm::TileOperation &getOperation(const Op &O) const {
    return Code.getProgram().Operations[O.Index];
  }
  void addDemands(unsigned Opcode);
  void countNecessaryWork();
  /// Tile's own copies need move each argument and each result only once.
  uint64_t countNecessaryBytes() const;
  /// Extends the timeline over \p Cycle, and returns that cycle's interval.
  size_t reach(uint64_t Cycle);
  /// Calls Add(Interval, Cycles) for each interval that the range overlaps.
  void spread(double Begin, double End, auto Add);

  const Executable &Code;
  /// By opcode.
  std::vector<llvm::SmallVector<Demand, 2>> Demands;
  std::vector<uint64_t> BundleCounts;
  std::vector<Counts> OperationCounts;
  /// By the operation's index, and whether it writes HBM.
  std::map<std::pair<uint32_t, bool>, Traffic> HbmTraffic;
  /// An interval has 2 to this power of cycles. A trace counts nanoseconds, so
  /// less would be of no use.
  unsigned IntervalBits = 2;
  Profile Result;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_PROFILER_H
