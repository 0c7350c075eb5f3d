//===- Costs.h - What work costs on a machine -------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Every choice that the compiler makes by price asks here. The figures come
// from the processor records. Tuning.h has those that are a matter of
// judgement.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_COST_COSTS_H
#define TILE_COST_COSTS_H

#include "tile/Target/Machine.h"

namespace tile {

class CopyPlan;
struct IssueRates;
namespace nest {
struct PipelineMachine;
} // namespace nest

/// Vector work is counted in instructions of the vector ALU, for one register.
namespace cost {
/// A function that the transcendental unit computes, with its scaling.
constexpr unsigned Transcendental = 4;
/// A conversion between f32 and a float that the machine cannot convert.
constexpr unsigned FloatConversion = 10;
/// A function that the back end expands, such as a sine.
constexpr unsigned Expansion = 32;
/// A mask, and a selection by it.
constexpr unsigned Selection = 2;
} // namespace cost

struct CopyCost {
  int64_t Bytes;
  /// The DMA instructions that the copy takes.
  int64_t Requests;
  /// From the first request to the last byte, with HBM otherwise idle.
  int64_t Cycles;
};

class Costs {
public:
  explicit Costs(const Machine &Target)
      : Target(Target), Chip(Target.getGeneration()) {}

  /// In vector instructions: one for each cycle that a cross-lane operation
  /// holds its unit, since the ALUs can go on meanwhile.
  unsigned getCrossLane() const;
  /// In cycles, from a push to its pop.
  int64_t getCrossLaneLatency() const;
  /// What the ALUs could do while a scalar is fetched from a vector.
  unsigned getScalarInVector() const;
  /// Likewise for a gather within one register, native or emulated.
  unsigned getSublaneGather() const;
  unsigned getLaneGather() const;

  /// The cycles of independent vector instructions.
  double getVectorCycles(double Instructions) const {
    return Instructions / Chip.ValuSlots;
  }
  double getTransposeCycles(double Registers) const;
  /// From a push into the farthest matrix unit to its pop.
  int64_t getMatrixLatency() const;
  IssueRates getIssueRates() const;
  /// The figures that a Timetable needs.
  nest::PipelineMachine getPipelineMachine() const;
  /// The cycles of \p Batch products of bf16, with full units.
  double getProductCycles(int64_t Batch, int64_t Rows, int64_t Columns,
                          int64_t Depth, bool IsRhsTransposed = false) const;

  double getTransferCycles(double Bytes) const {
    return Bytes / Chip.getHbmBytesPerCycle();
  }
  int64_t getCopyStartUp(bool WritesHBM) const {
    return WritesHBM ? Chip.DmaWriteStartUp : Chip.DmaReadStartUp;
  }
  /// Prices \p Plan, which counts units of \p UnitBytes.
  CopyCost getCopy(const CopyPlan &Plan, int64_t UnitBytes,
                   bool WritesHBM) const;

private:
  const Machine &Target;
  const Generation &Chip;
};

} // namespace tile

#endif // TILE_COST_COSTS_H
