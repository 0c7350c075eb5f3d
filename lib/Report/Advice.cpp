//===- Advice.cpp - What to change ----------------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each piece names a change, and bounds its gain by the next limit.
//
//===----------------------------------------------------------------------===//

#include "Verdict.h"
#include "Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace tile;
using namespace tile::report;

using Cost = Report::Cost;

/// Emulation is left out: the generation is to blame for that.
static double getOverhead(const Cost &Of) {
  return Of.MarkedCycles[unsigned(Mark::Spill)] +
         Of.MarkedCycles[unsigned(Mark::Relayout)] +
         Of.MarkedCycles[unsigned(Mark::Temporary)];
}

static void blameCompiler(Report &R) {
  constexpr double NearFloor = 1.3, Substantial = 0.25, Negligible = 0.02;
  double Cycles = R.Stats.Cycles;
  if (Cycles < NearFloor * R.getFloor() ||
      getOverhead(R.Total) < Substantial * Cycles)
    return;
  SmallVector<std::string> Parts;
  for (auto [Reason, Name] : {std::pair(Mark::Spill, "spills"),
                              {Mark::Relayout, "relayouts"},
                              {Mark::Temporary, "temporaries"}})
    if (double Share = R.Total.MarkedCycles[unsigned(Reason)] / Cycles;
        Share > Negligible)
      Parts.push_back(formatv("{0} {1:P0}", Name, Share));
  R.Advice.push_back(formatv(
      "Tile's own code is slow here, not the kernel's arithmetic: moving "
      "values takes {0:P0} of the run ({1}){2}.",
      getOverhead(R.Total) / Cycles, join(Parts, ", "),
      findWorstLine(R, getOverhead)));
}

/// The cycles that the run would still take if \p Kind needed only \p Cycles.
static double getBoundWith(const Report &R, Resource Kind, double Cycles) {
  BusyCycles Busy = R.Busy;
  Busy[unsigned(Kind)] = Cycles;
  return std::ranges::max(Busy);
}

static void suggest(Report &R, StringRef Cause, double Gain,
                    const Twine &Change, const Twine &Reason) {
  constexpr double LeastGain = 0.05;
  double Share = std::min(Gain / R.Stats.Cycles, 0.99);
  if (Share < LeastGain)
    return;
  R.Gains.emplace_back(Cause, Share);
  R.Advice.push_back(formatv("{0} could save up to {1:P0} of the run{2}.",
                             Change.str(), Share, Reason.str()));
}

static bool isBlock(StringRef Name) {
  return Name.starts_with("input ") || Name.starts_with("output ");
}

/// Nothing hides the first fetch and the last write-back.
static double getEnds(const Report &R) {
  uint64_t Bytes = 0;
  for (const Report::VmemBuffer &Buffer : R.VmemBuffers)
    if (isBlock(Buffer.Name))
      Bytes += StringRef(Buffer.Type).starts_with("2x") ? Buffer.Size / 2
                                                        : Buffer.Size;
  return double(Bytes) / R.Gen->getHbmBytesPerCycle() +
         2 * R.Gen->DmaReadStartUp;
}

static void adviseOnPadding(Report &R) {
  constexpr double Substantial = 0.25;
  double Bytes = 0, Padding = 0;
  const Report::VmemBuffer *Worst = nullptr;
  for (const Report::VmemBuffer &Buffer : R.VmemBuffers) {
    if (!isBlock(Buffer.Name))
      continue;
    Bytes += double(Buffer.Size);
    Padding += double(Buffer.Padding);
    Worst = Worst && Worst->Padding >= Buffer.Padding ? Worst : &Buffer;
  }
  if (Worst && Padding > Substantial * Bytes)
    suggest(R, "padding", Padding / Bytes * std::ranges::max(R.Busy),
            "Arrays whose last dimension is a multiple of 128",
            formatv(": {0:P0} of the blocks is padding, most of all in {1} "
                    "({2}), and is moved and computed too",
                    Padding / Bytes, Worst->Name, Worst->Type));
}

static void adviseOnProducts(Report &R) {
  constexpr double Full = 0.75;
  double Pushes = R.Busy[unsigned(Resource::Matrix)],
         Staging = R.Busy[unsigned(Resource::Weights)];
  unsigned Edge = R.Gen->MatrixEdge;
  if (R.MatrixFloor < Full * Pushes)
    suggest(R, "matrix_blocks", Pushes - std::max(R.MatrixFloor, R.HbmFloor),
            formatv("Blocks that give each product a depth and a width that "
                    "are multiples of {0}",
                    Edge),
            formatv(": the matrix units are only {0:P0} full of weights",
                    R.MatrixFloor / Pushes));
  else if (Pushes < Full * Staging)
    suggest(
        R, "matrix_blocks", Staging - Pushes,
        formatv("Blocks that give each product at least {0} rows", Edge),
        formatv(": loading weights takes {0:F1} times as long as using them",
                Staging / Pushes));
}

/// Returns whether the copies are small.
static bool adviseOnStartUp(Report &R) {
  constexpr uint64_t ManyCopies = 8;
  double Enough = R.Gen->DmaReadStartUp * R.Gen->getHbmBytesPerCycle();
  double Mean = double(R.Stats.HbmBytesRead + R.Stats.HbmBytesWritten) /
                double(R.Stats.Dmas);
  if (R.Stats.Dmas < ManyCopies || Mean > Enough / 2)
    return false;
  double Waits = R.Stats.Stalls[unsigned(StallCause::Dma)];
  suggest(R, "small_copies",
          std::min(Waits, R.Stats.Cycles - R.Busy[unsigned(Resource::Hbm)]) -
              getEnds(R),
          "Blocks of at least " + formatSize(bit_ceil(uint64_t(Enough))),
          formatv(": a copy takes {0} cycles to start, and here moves only {1} "
                  "on average",
                  R.Gen->DmaReadStartUp, formatSize(Mean)));
  return true;
}

static void adviseOnRepeats(Report &R) {
  double Hbm = R.Busy[unsigned(Resource::Hbm)];
  for (auto [Array, Bytes] : zip(R.Info.Buffers, R.ReadBytes)) {
    if (Array.Size == 0 || Bytes < 2 * Array.Size)
      continue;
    double Excess = double(Bytes - Array.Size) / R.Gen->getHbmBytesPerCycle();
    suggest(R, "repeated_fetches",
            std::ranges::max(R.Busy) -
                getBoundWith(R, Resource::Hbm, Hbm - Excess),
            formatv("Fetching {0} ({1}) once", Array.Name, Array.Type),
            formatv(": it is read {0:F0} times. Make its block larger, or let "
                    "the grid's outer dimensions pick it",
                    double(Bytes) / double(Array.Size)));
  }
}

/// With two slots, a fetch cannot start until the step before has ended, so the
/// core and HBM can take turns to wait for each other.
static void adviseOnBuffers(Report &R) {
  uint64_t Bytes = 0;
  for (const Report::VmemBuffer &Buffer : R.VmemBuffers)
    if (StringRef(Buffer.Name).starts_with("input ") &&
        StringRef(Buffer.Type).starts_with("2x"))
      Bytes += Buffer.Size / 2;
  double Waits = R.Stats.Stalls[unsigned(StallCause::Dma)];
  if (Bytes != 0 && R.VmemBytes + Bytes <= R.Gen->getMemoryBytes(VMEM))
    suggest(R, "buffers",
            std::min(Waits, R.Stats.Cycles - R.Busy[unsigned(Resource::Hbm)]) -
                getEnds(R),
            "A third buffer for each input",
            ", for " + formatSize(Bytes) +
                " more VMEM: the core waits for copies while HBM has time to "
                "spare. pltpu.emit_pipeline takes pl.Buffered(3)");
}

static void adviseOnMark(Report &R, Mark Reason, StringRef Cause,
                         const Twine &Change, StringRef Work) {
  auto GetCycles = [&](const Cost &Of) {
    return Of.MarkedCycles[unsigned(Reason)];
  };
  // What is moved often passes through a temporary of its own.
  double Cycles = GetCycles(R.Total);
  if (Reason == Mark::Relayout)
    Cycles += std::min(Cycles, R.Total.MarkedCycles[unsigned(Mark::Temporary)]);
  double Gain =
      std::min(Cycles, R.Stats.Cycles - std::max(R.HbmFloor, R.MatrixFloor));
  suggest(R, Cause, Gain, Change,
          formatv(": {0} takes {1:P0} of it{2}", Work,
                  GetCycles(R.Total) / R.Stats.Cycles,
                  findWorstLine(R, GetCycles)));
}

static void adviseOnPeers(Report &R) {
  auto GetWaits = [](const Cost &Of) {
    return double(Of.Stalls[unsigned(StallCause::Peer)]);
  };
  double Waits = GetWaits(R.Total);
  if (R.Info.Slice.Devices > 1)
    suggest(R, "communication",
            std::min({Waits, R.Stats.Cycles - Waits,
                      R.Stats.Cycles - R.getLinkCycles()}),
            "Computing between the start of each remote copy and its wait",
            formatv(": communication is exposed for {0:P0} of it{1}",
                    Waits / R.Stats.Cycles, findWorstLine(R, GetWaits)));
}

void report::advise(Report &R) {
  blameCompiler(R);
  auto HasOrigin = [&](StringRef Origin) {
    return any_of(R.Info.Locations, [&](const SourceLocation &At) {
      return At.Origin == Origin;
    });
  };
  // Tile chooses the blocks and buffers of its own kernels.
  if (HasOrigin(UserOrigin) || !HasOrigin(GeneratedOrigin)) {
    adviseOnPadding(R);
    adviseOnProducts(R);
    adviseOnRepeats(R);
    if (!adviseOnStartUp(R))
      adviseOnBuffers(R);
  }
  adviseOnMark(
      R, Mark::Relayout, "relayout",
      "Storing the operands in the shape and order in which they are used",
      "moving elements across lanes and sublanes");
  adviseOnMark(R, Mark::Emulated, "emulation",
               "Computing in a type that " + Twine(R.Gen->Name) +
                   " has, such as f32 or i32,",
               "emulation");
  adviseOnPeers(R);
}
