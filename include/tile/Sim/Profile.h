//===- Profile.h - Where a run spent its cycles -----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_SIM_PROFILE_H
#define TILE_SIM_PROFILE_H

#include "tile/Sim/Statistics.h"
#include "tile/Target/ProgramInfo.h"
#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace tile {

/// A part of the core that can be busy: the units of a kind, or bundle slots.
enum class Resource : uint8_t {
  Hbm,
  Matrix,
  Weights,
  CrossLane,
  Transcendental,
  VectorAlu,
  /// These two count only where some vector ALU slots lack the operation.
  VectorAdd,
  VectorMultiply,
  Load,
  Store,
  Push,
  Pop,
  Scalar,
};
constexpr unsigned NumResources = unsigned(Resource::Scalar) + 1;

/// Beside HBM and the matrix units, these set the floor of a run.
constexpr Resource FloorUnits[] = {Resource::VectorAlu, Resource::CrossLane,
                                   Resource::Transcendental, Resource::Store};

/// By resource, the cycles for which all of it would have been busy.
using BusyCycles = std::array<double, NumResources>;

/// Something that a watch found, and that did not stop the run.
struct Finding {
  /// Otherwise it is a note, which only reports show.
  bool IsWarning = false;
  /// In the program's locations, or NoIndex.
  uint32_t Location = NoIndex;
  /// As it was the first time.
  std::string Message;
  uint64_t Count = 0;
};

/// Its size follows the program, however long the run.
struct Profile {
  struct Operation {
    std::string Text;
    /// In Info.Locations, or NoIndex.
    uint32_t Location = NoIndex;
    /// The times that its guard held.
    uint64_t Count = 0;
    /// The cycles for which it held up its bundle.
    StallCycles Stalls = {};
  };

  struct Bundle {
    /// Its position in the code.
    uint32_t Index = 0;
    uint64_t Count = 0;
    /// Nops are left out.
    std::vector<Operation> Operations;
  };

  /// A stretch of IntervalCycles cycles.
  struct Interval {
    BusyCycles Busy = {};
    StallCycles Stalls = {};
    /// The sum, over the DMAs, of their cycles in flight.
    double DmaCycles = 0;
    /// A sample: that of the first operation to run or stall in it.
    uint32_t Location = NoIndex;
  };

  struct Dma {
    uint64_t StartCycle = 0;
    /// After the start-up, and after the copies ahead of it.
    double FirstByteCycle = 0;
    double EndCycle = 0;
    uint64_t Bytes = 0;
    AddressSpace From = HBM;
    AddressSpace To = VMEM;
    uint32_t Location = NoIndex;
  };

  struct Kernel {
    /// The operations outside all kernels have none.
    std::string Name;
    uint64_t HbmBytes = 0;
    /// The cycles that its copies, products and other work take at least.
    BusyCycles Floors = {};
  };

  struct Span {
    double Begin = 0, End = 0;
  };

  struct CoreUse {
    uint32_t Device = 0, Core = 0;
    /// Until its own end.
    Statistics Stats;
    /// Its first waits for other cores.
    std::vector<Span> Waits;
  };

  /// One direction of a link, or the link within a chip.
  struct LinkUse {
    /// The coordinates of the chips.
    std::array<unsigned, 3> From = {}, To = {};
    uint64_t Bytes = 0;
    double BusyCycles = 0;
    std::vector<Span> Spans;
  };

  /// For all cores together, and for all links.
  static constexpr size_t MaxSpans = 16384;
  static constexpr size_t MaxIntervals = 2048;
  static constexpr size_t MaxDmas = 4096;

  /// An empty one for NoIndex.
  const SourceLocation &getLocation(uint32_t Index) const {
    static const SourceLocation Nowhere;
    return Index == NoIndex ? Nowhere : Info.Locations[Index];
  }
  /// The cycles of an interval. The last may be short.
  uint64_t getLength(size_t Interval) const {
    return std::min(IntervalCycles, Stats.Cycles - Interval * IntervalCycles);
  }

  const Generation *Gen = nullptr;
  /// The buffers include a function's array arguments.
  ProgramInfo Info;
  Statistics Stats;
  BusyCycles Busy = {};
  /// Multiplications and additions, over the rows and columns that were staged.
  double MatrixOperations = 0;
  /// The cycles that these take on full matrix units.
  double MatrixFloor = 0;
  /// The part of Busy that operations without a mark take, for the units in
  /// FloorUnits.
  BusyCycles Necessary = {};
  /// These two are kept, since a later release may have other figures.
  double HbmFloor = 0, LaunchSeconds = 0;
  /// The most that the VMEM stack held: spills, and the allocas of LLVM IR.
  uint64_t VmemStackBytes = 0;
  /// Those that issued, in the order of the code.
  std::vector<Bundle> Bundles;
  uint64_t IntervalCycles = 0;
  std::vector<Interval> Timeline;
  /// The first MaxDmas.
  std::vector<Dma> Dmas;
  std::vector<Finding> Findings;
  /// Empty unless the program names its kernels.
  std::vector<Kernel> Kernels;
  /// By buffer, what users' kernels have read of it in HBM.
  std::vector<uint64_t> ReadBytes;
  /// These two are empty for a lone core. Otherwise all above is of the first
  /// core, with the copies of its device, until the last core has ended.
  std::vector<CoreUse> Cores;
  std::vector<LinkUse> Links;
};

/// The size of a buffer's array without its padding, if the type is known.
std::optional<uint64_t> getElementBytes(const BufferInfo &Buffer);

} // namespace tile

#endif // TILE_SIM_PROFILE_H
