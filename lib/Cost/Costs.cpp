//===- Costs.cpp - What work costs on a machine ---------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Cost/Costs.h"
#include "tile/Cost/Timetable.h"
#include "tile/Cost/Tuning.h"
#include "tile/Layout/CopyPlan.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>

using namespace tile;
using llvm::divideCeilSigned;

unsigned Costs::getCrossLane() const {
  return Target.getTiming("xlu.push.rotate").Interval;
}

unsigned Costs::getScalarInVector() const {
  return Target.getTiming("extract").Latency * Chip.ValuSlots;
}

unsigned Costs::getSublaneGather() const {
  return Target.has(Feature::GatherSublanes)
             ? 1
             : NumSublanes * (1 + cost::Selection);
}

unsigned Costs::getLaneGather() const {
  // The emulation tries every rotation, but overlaps them with its selections.
  return Target.has(Feature::GatherLanes)
             ? getCrossLane()
             : NumLanes * (getCrossLane() + cost::Selection) / 4;
}

double Costs::getTransposeCycles(double Registers) const {
  return Registers * Target.getTiming("xlu.transpose").Interval;
}

int64_t Costs::getMatrixLatency() const {
  bool Accumulates = Target.has(Feature::MxuAccumulators);
  return Target.getTiming(Accumulates ? "mxu.add.f32" : "mxu.push.f32")
             .Latency +
         Chip.FarMatrixLatency;
}

double Costs::getProductCycles(int64_t Batch, int64_t Rows, int64_t Columns,
                               int64_t Depth, bool IsRhsTransposed) const {
  double Squares = Batch * divideCeilSigned(Depth, Chip.MatrixEdge) *
                   divideCeilSigned(Columns, Chip.MatrixEdge);
  Timing Push = Target.getTiming("mxu.push.f32");
  // Few rows do not hide the staging of packed weights.
  int64_t Staging =
      Chip.MatrixEdge / NumSublanes / (Target.has(Feature::MxuPacked) ? 2 : 1) *
      Target
          .getTiming(IsRhsTransposed ? "mxu.weights.t.f32" : "mxu.weights.f32")
          .Interval;
  double Each = std::max(double(Rows) / NumSublanes * Push.Interval,
                         Staging * Tuning::StagingSlack);
  return Squares * Each / Chip.MatrixUnits + Push.Latency;
}

CopyCost Costs::getCopy(const CopyPlan &Plan, int64_t UnitBytes,
                        bool WritesHBM) const {
  int64_t Bytes = Plan.getSize() * UnitBytes;
  int64_t Requests = Plan.getNumRequests(Chip.DmaStrideLevels);
  // The start-ups of requests overlap, and a core starts one in a cycle.
  int64_t Transfer = std::ceil(getTransferCycles(Bytes));
  return {Bytes, Requests,
          getCopyStartUp(WritesHBM) + std::max(Transfer, Requests)};
}

int64_t Costs::getCrossLaneLatency() const {
  return Target.getTiming("xlu.push.max.f32").Latency;
}

IssueRates Costs::getIssueRates() const {
  double Spare = Chip.MiscAccessesMemory ? 1 : 0;
  return {double(Chip.ValuSlots),
          Chip.LoadSlots + Spare,
          1 + Spare,
          Chip.LoadSlots + 1 + Spare,
          double(Chip.PopSlots),
          1.0 / Target.getTiming("eup.exp2.f32").Interval,
          double(Chip.CrossLaneUnits) / getCrossLane()};
}

nest::PipelineMachine Costs::getPipelineMachine() const {
  return {Chip.MatrixUnits, getMatrixLatency(),
          Target.has(Feature::MxuAccumulators)
              ? Chip.MatrixAccumulators
              : Chip.MatrixQueueDepth * NumLanes / Chip.MatrixEdge,
          getIssueRates(), Target.has(Feature::MxuAccumulators)};
}
