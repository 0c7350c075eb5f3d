//===- Verdict.cpp - What binds a run, and what would help ----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Verdict.h"
#include "Wording.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace tile;
using namespace tile::report;

using Cost = Report::Cost;

/// Such as ", most of all at kernel.py:12".
static std::string findWorstLine(const Report &R, auto GetCycles) {
  auto Worst = max_element(R.Lines, [&](const Cost &A, const Cost &B) {
    return GetCycles(A) < GetCycles(B);
  });
  if (Worst == R.Lines.end() || Worst->Line == 0)
    return "";
  return ", most of all at " + formatLine(Worst->File, Worst->Line);
}

void report::judge(Report &R) {
  // Above this, no other change can gain much.
  constexpr double Saturated = 0.75;
  // Below this, a cause of stalls is one of many.
  constexpr double Substantial = 0.2;
  double Cycles = R.Stats.Cycles;
  Resource Busiest = findBusiest(R.Busy);
  StringRef Unit = getTerm(Busiest).Name;
  double Busy = R.Busy[unsigned(Busiest)] / Cycles;
  StallCause Cause = findMainCause(R.Stats.Stalls);
  double Stalled = R.Stats.Stalls[unsigned(Cause)] / Cycles;
  std::string Where = findWorstLine(
      R, [&](const Cost &Line) { return Line.Stalls[unsigned(Cause)]; });

  if (Busy >= Saturated) {
    R.Limit = Unit;
    R.Verdict =
        formatv("Bound by the {0}, in use for {1:P0} of the run", Unit, Busy);
    double Full = R.MatrixFloor / R.Busy[unsigned(Busiest)];
    if (Busiest == Resource::Matrix && Full < Saturated)
      R.Verdict += formatv(" but only {0:P0} full of weights", Full);
  } else if (Stalled >= Substantial && Cause == StallCause::Dma) {
    R.Limit = "DMA latency";
    R.Verdict = formatv(
        "Bound by DMA latency: the core waits for copies for {0:P0} of the "
        "run{1}, yet HBM is busy for only {2:P0}, so the copies are too small "
        "or overlap too little",
        Stalled, Where, R.Busy[unsigned(Resource::Hbm)] / Cycles);
  } else if (Stalled >= Substantial) {
    R.Limit = "stalls";
    R.Verdict = formatv(
        "Bound by stalls: the core waits for {0} for {1:P0} of the run{2}, and "
        "no unit is busier than {3:P0} ({4})",
        getStallName(Cause), Stalled, Where, Busy, Unit);
  } else {
    R.Limit = "issue";
    R.Verdict = formatv(
        "Bound by instruction issue: bundles take {0:P0} of the run{1}, but no "
        "unit is busier than {2:P0} ({3})",
        R.Stats.Bundles / Cycles,
        findWorstLine(
            R,
            [](const Cost &Line) { return Line.Cycles - sum_of(Line.Stalls); }),
        Busy, Unit);
  }
  R.Verdict += '.';
}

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

/// With two slots, a fetch cannot start until the step before has ended, so the
/// core and HBM can take turns to wait for each other.
static void suggestThirdBuffer(Report &R) {
  constexpr double LeastGain = 0.05;
  uint64_t InputBytes = 0, BlockBytes = 0;
  for (const Report::VmemBuffer &Buffer : R.VmemBuffers) {
    StringRef Name = Buffer.Name;
    bool IsDoubled = StringRef(Buffer.Type).starts_with("2x");
    uint64_t Bytes = IsDoubled ? Buffer.Size / 2 : Buffer.Size;
    if (Name.starts_with("input ") && IsDoubled)
      InputBytes += Bytes;
    if (Name.starts_with("input ") || Name.starts_with("output "))
      BlockBytes += Bytes;
  }
  // Nothing hides the first fetch and the last write-back.
  double Waits = R.Stats.Stalls[unsigned(StallCause::Dma)];
  double Ends = double(BlockBytes) / R.Gen->getHbmBytesPerCycle() +
                2 * R.Gen->DmaReadStartUp;
  double Gain =
      std::min(Waits, R.Stats.Cycles - R.Busy[unsigned(Resource::Hbm)]) - Ends;
  if (InputBytes == 0 || Gain < LeastGain * R.Stats.Cycles ||
      R.VmemBytes + InputBytes > R.Gen->getMemoryBytes(VMEM))
    return;
  R.Advice.push_back(formatv(
      "A third buffer for each input could save up to {0:P0} of the run, for "
      "{1} more VMEM: the core waits for copies while HBM has time to spare. "
      "pltpu.emit_pipeline takes pl.Buffered(3).",
      Gain / R.Stats.Cycles, formatSize(InputBytes)));
}

void report::advise(Report &R) {
  blameCompiler(R);
  auto HasOrigin = [&](StringRef Origin) {
    return any_of(R.Info.Locations, [&](const SourceLocation &At) {
      return At.Origin == Origin;
    });
  };
  // Tile chooses the buffers of its own kernels.
  if (HasOrigin(UserOrigin) || !HasOrigin(GeneratedOrigin))
    suggestThirdBuffer(R);
}
