//===- Tuning.h - The compiler's tuning constants ---------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_COST_TUNING_H
#define TILE_COST_TUNING_H

#include <cstddef>
#include <cstdint>

namespace tile {

/// Changing one of these changes speed or compile time, never a result. Costs
/// count vector instructions, as in Costs.h.
struct Tuning {
  // Decomposing and fusing StableHLO.

  /// Rough costs in cycles: a trip of the loop over slices, a row of a lookup,
  /// and an element of a transposition.
  static constexpr double SliceCycles = 1000, RowCycles = 10,
                          TransposeCycles = 0.03;
  /// Each input of a concatenation is a window of its kernel.
  static constexpr size_t MaxConcatenated = 8;
  static constexpr int64_t MaxInterleaved = 8;
  /// The last dimensions of a window are unrolled up to this many elements, so
  /// that those fuse.
  static constexpr int64_t MaxUnrolledWindow = 12;
  /// Fewer rows are moved by the core, which takes less time to start.
  static constexpr int64_t MinListedRows = 64;
  /// The rows of a scatter that are loaded before any of them is stored.
  static constexpr int64_t MaxUpdatedTogether = 4;
  /// Up to this length, comparing every position beats looking one up.
  static constexpr int64_t MaxComparedPositions = 4096;
  /// So many picks from a row repay a gather from each of its registers.
  static constexpr int64_t MinTakenPositions = 4;
  /// A table is picked from by columns while those fill so few rows of lanes.
  static constexpr int64_t MaxTakenColumns = 32;
  /// The steps that are unrolled so that they fuse: of a scan, of a selection,
  /// and of the phases of a dilated convolution.
  static constexpr int64_t MaxUnrolledSteps = 8;
  /// In steps of a bitonic sort: turning its array there and back, and a step
  /// of the merge exchange.
  static constexpr double BitonicTurnSteps = 8, ExchangeSteps = 4;
  /// Fewer steps times registers do not repay a bitonic sort's many kernels.
  static constexpr double MinBitonicWork = 2000;
  /// The taps of a convolution join its features while padding would take more
  /// than this share of the matrix unit.
  static constexpr double MaxMatrixPadding = 0.2;
  /// The share by which rows may grow to fill whole registers.
  static constexpr double MaxRowPadding = 0.34;
  /// Fewer features than this go along rows while their patches are gathered.
  static constexpr int64_t MinLaneFeatures = 16;
  /// The taps of one dimension that may join the features, and the stride at
  /// which they may be taken from lanes.
  static constexpr int64_t MaxFoldedTaps = 32, MaxLaneStride = 3;
  /// Groups with no more inputs than this are convolved by the vector ALUs.
  static constexpr int64_t MaxDepthwiseInputs = 8;
  /// Another order of dimensions must cost at most this share of the first.
  static constexpr double MaxReorderedCost = 0.9;
  /// Eighths of VMEM for one kernel and for the tensors that stay between
  /// kernels. The rest is for spills and for what the estimates miss.
  static constexpr int64_t KernelEighths = 4, ResidentEighths = 3;
  /// The share of VMEM for a table that is read at random.
  static constexpr int64_t TableShare = 32;
  /// The share of the room between kernels for arguments that are fetched at
  /// the start.
  static constexpr int64_t EarlyArgumentShare = 16;
  /// A copy of this size mostly waits for its start-up.
  static constexpr int64_t SmallBytes = 256 << 10;
  /// A tensor that outlives so many kernels gets only half as much room.
  static constexpr size_t LongLife = 12;
  /// Cycles for the bookkeeping of a grid step, and to drain the units after
  /// it.
  static constexpr double StepCycles = 150, ChainedProductCycles = 1000;
  /// A product that waits for its weights takes so many times as long as their
  /// staging.
  static constexpr double StagingSlack = 1.6;
  /// Each new member costs a walk over the others.
  static constexpr size_t MaxFusedOperations = 400;
  /// Further kernels are called, since one huge function is slow to compile.
  static constexpr size_t MaxInlinedKernels = 12;
  /// Each block takes semaphores and scalar registers.
  static constexpr size_t MaxFusedBlocks = 24;
  static constexpr size_t MaxCandidates = 4;
  /// The operations between two kernels that may become one.
  static constexpr size_t MaxMergeDistance = 400;
  /// Slices that start this close together share one piece of their operand.
  static constexpr int64_t MaxHalo = 32;
  /// The cycles in which the core starts the copy of one listed row.
  static constexpr double ListedRowCycles = 4;
  /// Computing many pieces of one value repeats work, exponentially at worst.
  static constexpr size_t MaxComputedPieces = 3;

  // Copies.

  /// The size that a piece aims for, padding included.
  static constexpr int64_t CompactPieceBytes = 1 << 20;
  /// The factor by which an operand must shrink.
  static constexpr int64_t MinCompaction = 4;
  /// A stage should take about this many memory rows at most.
  static constexpr int64_t StageRows = 1024;

  // Loop nests.

  /// The share of spare VMEM that may go to keep temporaries apart.
  static constexpr int64_t SpareShare = 2;
  /// Scratch within a pipeline holds only the rows that are under way if it
  /// would take more than these shares of VMEM, alone or with the rest.
  static constexpr int64_t WholeScratchShare = 32, AllWholeScratchShare = 8;
  /// Stores are merged up to this height, which bounds their temporaries.
  static constexpr int64_t MaxMergedRows = 256;
  /// The factor by which another layout must save registers to be chosen.
  static constexpr int64_t MinLayoutGain = 6;
  /// A dearer expression is kept in scratch rather than computed again.
  static constexpr unsigned MaxRecomputedCost = 3;
  /// The instructions that a loop body aims for. The back end overlaps the work
  /// of one body, so this should be many times the latency of a load and an
  /// add.
  static constexpr int64_t BodyCost = 384;
  /// Beyond this, compile time matters more than hiding latency.
  static constexpr int64_t MaxBodyCost = 2048;
  static constexpr int64_t MinBodyRegisters = 8, MaxBodyRegisters = 32;
  /// The strips that a body takes before it widens, so that it has several
  /// independent row totals.
  static constexpr int64_t PreferredStrips = 4;
  /// A driver repeats its statements for each register of a large step.
  static constexpr unsigned MaxDrivenCost = 48;
  static constexpr int64_t MaxWastedRegisters = 256;
  /// Bounds the search for a nest to join, to keep compile time linear.
  static constexpr size_t MaxNestsPassed = 32;
  /// Likewise for the parts of one buffer that a nest tells apart.
  static constexpr size_t MaxDistinctViews = 32;
  /// The source registers that one iteration of a gather's loop visits.
  static constexpr int64_t GatheredPerStep = 8;
  /// The source registers of one register of a shuffle, and of a trip.
  static constexpr int64_t MaxShuffled = 32, MaxShuffledPerTrip = 512;
  /// Rows that are no longer than this are joined as they are read.
  static constexpr int64_t MaxJoinedLanes = 2048;
  /// A trip takes up to this many heads that share a register's lanes, so that
  /// their shifts are constants.
  static constexpr int64_t MaxShiftPeriod = 4;
  /// Shorter loops spend much of their time on filling the machine's pipeline.
  static constexpr int64_t MinInnerTrips = 64;
  /// The trips by which the pops of a transpose may follow its pushes.
  static constexpr int64_t MaxTransposeLag = 8;

  // Products and their pipelines.

  /// So many rows repay the staging of weights for them alone.
  static constexpr int64_t MinUnmergedRows = 96;
  /// A pipeline holds many copies of an operand's code.
  static constexpr unsigned MaxFusedOperandCost = 24;
  /// A trip holds all the jobs of a chunk. These bound their number: the length
  /// of K, and the 128 x 128 weights of a chunk that has whole rows.
  static constexpr int64_t MaxProductDepth = 4096, MaxWeightBlocks = 16;
  /// Longer rows have enough work to hide latency without a pipeline.
  static constexpr int64_t MaxPipelinedLanes = 8192;
  /// Bounds the search for a timetable.
  static constexpr size_t MaxPipelinedNests = 40;
  /// Each pipeline that takes over is compared with all before it.
  static constexpr size_t MaxRelayLegs = 32;
  /// Bounds on the instructions of a trip and of a whole pipeline.
  static constexpr int64_t MaxTripCost = 10000, MaxPipelineCost = 26000;
  static constexpr int64_t MaxChunkRows = 1024, MaxChunkMatrices = 16;
  /// The cycles that are lost between trips, and between pipelines.
  static constexpr int64_t TripOverhead = 12, PipelineOverhead = 200;
  /// The cycles in which an event gets from its loads to its stores.
  static constexpr int64_t EventGap = 30;
  /// The share of its slots that a busy stretch of code fills.
  static constexpr double FilledSlots = 0.93;
  /// Weights are seldom staged quite as fast as they could be.
  static constexpr double LateStaging = 1.1;
  /// Where vector work sets the pace, a pop waits so many latencies, in case
  /// that work is less than was counted. Further products would all be late.
  static constexpr double LonePopMargin = 1.75, ChainedPopMargin = 1.2;
  /// A pipeline takes on more nests while it saves almost as great a share.
  static constexpr double GainTolerance = 0.03;
  /// What it is taken to save by ending where no scratch is passed on.
  static constexpr double CleanCutGain = 0.08;
  /// Sections of a long product overlap if each has at most so many results.
  static constexpr int64_t MaxSectionRegisters = 128;
  /// Larger chunks make more code. They must save this share of the cycles, and
  /// more for each instruction.
  static constexpr double MinGain = 0.01, MinGainPerInstruction = 2.6e-6;

  /// In a kernel with more products than this, code counts for more.
  static constexpr double ThriftyProducts = 16, MaxThrift = 8;

  // Scheduling.

  /// How many older instructions one may overtake. That is more than full
  /// bundles hold during the latency of a cross-lane unit.
  static constexpr unsigned SchedulingWindow = 2048;
  /// The share of a register file that values from other blocks keep.
  static constexpr int MaxLiveInPercent = 40;
  /// Bounds the instructions that filling and draining a loop add.
  static constexpr unsigned MaxLoopGrowth = 2500;
  /// What a loop whose trip count is not known is taken to run.
  static constexpr unsigned AssumedTrips = 16;
  /// A shorter loop has too few scalar slots to spare.
  static constexpr unsigned MinLookaheadLoop = 128;
  /// How many instructions count as the start of a trip.
  static constexpr unsigned LookaheadReach = 48;
  /// Each address takes a second register.
  static constexpr unsigned MaxLookaheadAddresses = 3;
};

} // namespace tile

#endif // TILE_COST_TUNING_H
