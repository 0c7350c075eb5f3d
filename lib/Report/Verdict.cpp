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

std::string
report::findWorstLine(const Report &R,
                      function_ref<double(const Cost &)> GetCycles) {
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
  } else if (Stalled >= Substantial && Cause == StallCause::Peer) {
    R.Limit = "communication";
    R.Verdict = formatv(
        "Bound by communication: the first core waits for others for {0:P0} of "
        "the run{1}, and the busiest link is in use for {2:P0}",
        Stalled, Where, R.getLinkCycles() / Cycles);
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
