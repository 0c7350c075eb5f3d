//===- PipelineNests.cpp - Hide latency in loop nests ---------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A product runs in a software pipeline over chunks of its rows. The nests
// after it join that pipeline while each row depends only on the same row of
// what came before, as in attention. The matrix units then stay busy while the
// other units work on earlier chunks.
//
// Nests without a product share a pipeline in the same way, where that hides
// the cross-lane unit's latency. Any other nest is unrolled, so that the
// machine pipeliner finds work to put between a push and its pop.
//
//===----------------------------------------------------------------------===//

#include "Relays.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tile/Cost/Costs.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/Nest/Analysis/Chain.h"
#include "tile/Dialect/Nest/Passes.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/Remarks.h"
#include "tile/Dialect/TPU/Utils/SourcePosition.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Support/Trace.h"
#include "llvm/ADT/BitVector.h"

#define DEBUG_TYPE "tile-pipeline-nests"

namespace tile {
#define GEN_PASS_DEF_PIPELINENESTSPASS
#include "tile/Dialect/Nest/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::nest;

namespace {
class Pipeliner {
public:
  explicit Pipeliner(const Machine &Target)
      : Target(Target), Units(Costs(Target).getPipelineMachine()) {}

  /// Plans the groups in \p Kernel, a top-level operation.
  void planKernel(Operation *Kernel);

private:
  void plan(GroupOp Group);
  void planAlone(const LoopNest &Single) const;
  Chain findChain(ArrayRef<LoopNest> Nests) const;
  void trim(Chain &Work) const;
  int64_t planColumns(const Chain &Work, int64_t Column, int64_t Width,
                      int64_t Steps,
                      SmallVectorImpl<Attribute> &Sections) const;
  PipelineOp createPipeline(const Chain &Work) const;

  const Machine &Target;
  PipelineMachine Units;
  double Thrift = 1;
  ExprAnalysis Analysis;
};
} // namespace

void Pipeliner::planAlone(const LoopNest &Single) const {
  LoopsOp Op = Single.getOp();
  int64_t Registers = Single.getLayout().getNumRegisters();
  int64_t Cycles = estimatePlainCycles(describe(Single, Target, RegisterWidth),
                                       Units, {Registers * RegisterHeight, 1});
  if (const Expr *Driver = Single.getDriver())
    Cycles += std::lround(Costs(Target).getTransposeCycles(
        double(Registers) / double(Driver->getAs<TransposeOp>().getPacking())));
  else if (!Op.getSteps())
    Op.setSteps(Single.chooseSteps(Target.getGeneration()));
  Op.setCycles(Cycles);
  TILE_TRACE("{0} has loops of its own, for about {1} cycles",
             formatLine(Single.getLoc()), Cycles);
}

Chain Pipeliner::findChain(ArrayRef<LoopNest> Nests) const {
  Chain Work(Nests.front(), Target);
  for (const LoopNest &Next : Nests.drop_front()) {
    llvm::Error Obstacle = Work.getNests().size() == Tuning::MaxPipelinedNests
                               ? llvm::createStringError("the pipeline is full")
                               : Work.append(Next);
    if (!Obstacle)
      continue;
    emitMissed(Next.getLoc())
        << "does not overlap the work at " << formatLine(Nests[0].getLoc())
        << ": " << llvm::toString(std::move(Obstacle));
    // An independent nest may prepare weights for a product that can still
    // join.
    if (Next.getProduct() ||
        llvm::any_of(Work.getNests(), [&](const LoopNest *Earlier) {
          return Earlier->getUses().getDependence(Next.getUses()) !=
                 Dependence::None;
        }))
      break;
  }
  return Work;
}

/// For each number of \p Nests, whether the later ones use none of the scratch
/// that those write.
static BitVector findCleanCuts(ArrayRef<const LoopNest *> Nests) {
  BitVector Clean(Nests.size() + 1, true);
  for (auto [Later, Reader] : llvm::enumerate(Nests))
    for (auto [Earlier, Writer] : llvm::enumerate(Nests.take_front(Later)))
      if (Writer->getUses().passesScratchTo(Reader->getUses()))
        Clean.reset(Earlier + 1, Later + 1);
  return Clean;
}

/// Drops the nests at the end that run faster in loops of their own, or that
/// would make too much code.
void Pipeliner::trim(Chain &Work) const {
  Workload Whole{Work.getSizes()[RowDim], Work.getSizes()[BatchDim], Thrift,
                 Work.coversRows()};
  auto WeighAlone = [&](Task Single) {
    Single.Needs.clear();
    if (Single.Product)
      return Timetable::choose(Single, Units, Whole).weigh(Whole);
    return double(estimatePlainCycles(Single, Units, Whole));
  };
  SmallVector<Task, 0> Tasks = Work.getTasks(Work.getChunkWidth());
  BitVector Clean = findCleanCuts(Work.getNests());
  // The share of the cycles that each number of nests saves together.
  SmallVector<double> Shares = {0, 0};
  double Apart = WeighAlone(Tasks.front());
  for (size_t Count : llvm::seq_inclusive<size_t>(2, Tasks.size())) {
    Apart += WeighAlone(Tasks[Count - 1]);
    // The nests that are cut off will make code as well.
    Workload Part = Whole;
    Part.Thrift *= double(Tasks.size()) / double(Count);
    Timetable Together =
        Timetable::choose(ArrayRef(Tasks).take_front(Count), Units, Part);
    double Weight = Together.weigh(Part);
    if (Clean[Count])
      Weight = std::min(Weight, weighAsRelay(Work, Count, Target, Part.Thrift));
    TILE_TRACE("{0} nests up to {1}: {2:F0} cycles apart, {3:F0} together{4}",
               Count, formatLine(Work.getNests()[Count - 1]->getLoc()), Apart,
               Weight,
               Together.isAffordable(Whole) ? "" : ", in too much code");
    if (!Together.isAffordable(Whole))
      break;
    Shares.push_back(1 - Weight / Apart);
  }
  // A cut through values that nests pass on leaves the rest unbalanced.
  for (auto [Count, Share] : llvm::enumerate(Shares))
    if (Clean[Count] && Count > 1)
      Share += Tuning::CleanCutGain;
  double Enough = *llvm::max_element(Shares) - Tuning::GainTolerance;
  size_t Best = Shares.size() - 1;
  while (Shares[Best] < std::max(Enough, 0.0))
    --Best;
  // A later product can as well start a pipeline of its own, with less code.
  for (size_t Count = 2; Count < Best; ++Count)
    if (Clean[Count] && Tasks[Count].Product && Shares[Count] >= Shares[Best])
      Best = Count;
  if (Best < Tasks.size())
    emitMissed(Work.getNests()[Best]->getLoc())
        << "does not overlap the work at "
        << formatLine(Work.getNests().front()->getLoc())
        << ": that would be slower, or make too much code";
  Work.truncate(Best);
}

/// Only a loop's last chunk can be short, so short chunks that come repeatedly
/// get a section of their own. Returns the estimated cycles.
int64_t Pipeliner::planColumns(const Chain &Work, int64_t Column, int64_t Width,
                               int64_t Steps,
                               SmallVectorImpl<Attribute> &Sections) const {
  int64_t Repeats = Work.getSizes()[BatchDim] * Steps, Cycles = 0;
  for (int64_t Row = 0, End = Work.getSizes()[RowDim]; Row < End;) {
    int64_t Rows = End - Row;
    Timetable Table = Timetable::choose(Work.getTasks(Width), Units,
                                        {Rows, Repeats, Thrift, Steps == 1});
    if (Repeats > 1)
      Rows -= Rows % Table.getRows();
    TILE_TRACE(
        "chunks of {0} x {1}: a trip takes {2} cycles, and lags up to {3}",
        Table.getMatrices() * Table.getRows(), Width, Table.getPeriod(),
        Table.getMaxLag());
    Sections.push_back(SectionAttr::get(
        Work.getNests().front()->getLoc().getContext(), Row, Rows, Column,
        Width, Steps, Table.getRows(), Table.getMatrices()));
    Cycles += Table.estimateCycles({Rows, Repeats});
    Row += Rows;
  }
  return Cycles;
}

PipelineOp Pipeliner::createPipeline(const Chain &Work) const {
  const LoopNest &Head = *Work.getNests().front();
  int64_t Columns = Work.getSizes()[ColumnDim];
  int64_t Width = Work.getChunkWidth();
  SmallVector<Attribute> Sections;
  int64_t Cycles = planColumns(Work, 0, Width, Columns / Width, Sections);
  if (int64_t Rest = Columns % Width)
    Cycles += planColumns(Work, Columns - Rest, Rest, 1, Sections);

  OpBuilder B(Work.getNests().back()->getOp());
  auto Pipeline =
      PipelineOp::create(B, Head.getLoc(), B.getArrayAttr(Sections), Cycles);
  Block &Members = Pipeline.getNests().emplaceBlock();
  for (const LoopNest *Member : Work.getNests())
    Member->getOp()->moveBefore(&Members, Members.end());
  return Pipeline;
}

static bool isInPipeline(const LoopNest &Owner) {
  return isa<PipelineOp>(Owner.getOp()->getParentOp());
}

void Pipeliner::plan(GroupOp Group) {
  if (!Group.getNests().getOps<PipelineOp>().empty())
    return;
  std::vector<LoopNest> Nests;
  for (LoopsOp Loops : Group.getNests().getOps<LoopsOp>())
    Nests.emplace_back(Loops, Analysis);
  std::vector<PlannedPipeline> Pipelines;
  for (const LoopNest &Next : Nests) {
    if (isInPipeline(Next))
      continue;
    ArrayRef<LoopNest> Rest = ArrayRef(Nests).drop_front(&Next - Nests.data());
    // Other nests leave each product to start a pipeline of its own.
    if (!Next.getProduct())
      Rest = Rest.take_front(Tuning::MaxPipelinedNests)
                 .take_until([](const LoopNest &Later) {
                   return Later.getDriver() || isInPipeline(Later);
                 });
    std::optional<Chain> Work;
    if (Chain::canStart(Next))
      trim(Work.emplace(findChain(Rest)));
    if (Work && (Next.getProduct() || Work->getNests().size() > 1))
      Pipelines.push_back({*Work, createPipeline(*Work)});
    else
      planAlone(Next);
  }
  formRelays(Pipelines, Nests, Units, Thrift);
}

void Pipeliner::planKernel(Operation *Kernel) {
  double Products = 0;
  Kernel->walk([&](LoopsOp Loops) {
    Products += isa_and_present<ProductOp>(Loops.getDriver());
  });
  Thrift =
      std::clamp(Products / Tuning::ThriftyProducts, 1.0, Tuning::MaxThrift);
  Kernel->walk([&](GroupOp Group) { plan(Group); });
}

namespace {
struct PipelineNests : tile::impl::PipelineNestsPassBase<PipelineNests> {
  void runOnOperation() override {
    Pipeliner Planner(getMachine(&getContext()));
    for (auto Function : getOperation().getOps<FunctionOpInterface>())
      for (Operation &Kernel : Function.getFunctionBody().getOps())
        Planner.planKernel(&Kernel);
  }
};
} // namespace
