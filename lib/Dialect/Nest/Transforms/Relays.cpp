//===- Relays.cpp - Overlap one pipeline with the next --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Relays.h"
#include "tile/Cost/Costs.h"
#include "tile/Cost/Rehearsal.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/Nest/Analysis/Relay.h"
#include "tile/Dialect/TPU/Utils/Remarks.h"
#include "tile/Dialect/TPU/Utils/SourcePosition.h"
#include "tile/Support/Trace.h"
#include <cmath>
#include <deque>
#include <numeric>

#define DEBUG_TYPE "tile-pipeline-nests"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

namespace {
struct Choice {
  int64_t Rows = 0, Cycles = INT64_MAX;
  double Weight = HUGE_VAL;
};
} // namespace

static Choice price(const Relay &Team, const Timetable &Table, double Thrift) {
  int64_t Code = 0, Last = 0;
  for (const Chain *Leg : Team.getLegs()) {
    Last = Leg->getSizes()[RowDim];
    if (!Table.isAffordable({Last, 1}))
      return {};
    Code += Table.estimateCode({Last, 1});
  }
  // Empty trips are priced like the others.
  SmallVector<int64_t> Chunks = Team.findStarts(Table);
  Chunks.push_back(Chunks.back() + Last / Table.getRows());
  std::adjacent_difference(Chunks.begin(), Chunks.end(), Chunks.begin());
  int64_t Cycles = std::lround(rehearse(Table, ArrayRef(Chunks).drop_front()));
  TILE_TRACE("a relay in chunks of {0} rows: {1} cycles, {2} instructions",
             Table.getRows(), Cycles, Code);
  return {Table.getRows(), Cycles, weigh(Cycles, Code, Thrift)};
}

/// The best size of chunk that takes fewer cycles than \p Apart.
static Choice chooseChunks(const Relay &Team, const PipelineMachine &Units,
                           double Thrift, int64_t Apart) {
  int64_t Common = 0, Granule = getGranule(Team.getTasks());
  for (const Chain *Leg : Team.getLegs())
    Common = std::gcd(Common, Leg->getSizes()[RowDim]);
  Choice Best;
  for (int64_t Rows = Granule; Rows <= std::min(Common, Tuning::MaxChunkRows);
       Rows += Granule)
    if (Common % Rows == 0)
      if (Choice Next = price(Team, Team.plan(Units, Rows), Thrift);
          Next.Cycles < Apart &&
          Next.Weight < (1 - Tuning::MinGain) * Best.Weight)
        Best = Next;
  return Best;
}

static void link(const Relay &Team, ArrayRef<PlannedPipeline> Legs,
                 const PipelineMachine &Units, double Thrift) {
  int64_t Apart = 0, AllRows = 0;
  for (const PlannedPipeline &Leg : Legs) {
    Apart += int64_t(PipelineOp(Leg.Op).getCycles());
    AllRows += Leg.Work.getSizes()[RowDim];
  }
  // The code of all legs is charged, which much of the thrift stood for.
  Thrift = std::max(Thrift / double(Legs.size()), 1.0);
  Choice Best = chooseChunks(Team, Units, Thrift, Apart);
  if (Best.Rows == 0)
    return;
  TILE_TRACE("{0} pipelines from {1} overlap in chunks of {2} rows: {3} cycles "
             "apart, {4} together",
             Legs.size(), formatLine(Legs.front().Op->getLoc()), Best.Rows,
             Apart, Best.Cycles);
  for (const PlannedPipeline &Leg : Legs) {
    PipelineOp Op = Leg.Op;
    ArrayRef<int64_t> Sizes = Leg.Work.getSizes();
    Attribute Box = SectionAttr::get(Op.getContext(), 0, Sizes[RowDim], 0,
                                     Sizes[ColumnDim], 1, Best.Rows, 1);
    Op.setSectionsAttr(ArrayAttr::get(Op.getContext(), Box));
    Op.setCycles(Best.Cycles * Sizes[RowDim] / AllRows);
    Op.setTakesOver(&Leg != Legs.begin());
    // Earlier legs pass the nests that stood between them.
    if (Op != Legs.back().Op)
      Op->moveBefore(Legs.back().Op);
  }
}

double nest::weighAsRelay(const Chain &Whole, size_t Count,
                          const Machine &Target, double Thrift) {
  std::deque<Chain> Legs;
  std::optional<Relay> Team;
  for (ArrayRef<const LoopNest *> Rest = Whole.getNests();
       Rest.size() >= Count && Rest.front()->getProduct();
       Rest = Rest.drop_front(Count)) {
    Chain &Leg = Legs.emplace_back(*Rest.front(), Target);
    for (const LoopNest *Next : Rest.slice(1, Count - 1))
      llvm::cantFail(Leg.append(*Next));
    if (!Team)
      Team.emplace(Leg);
    else if (llvm::errorToBool(Team->append(Leg)))
      break;
  }
  if (!Team || Team->getLegs().size() < 2)
    return HUGE_VAL;
  auto Share = 1 / double(Team->getLegs().size());
  return Share * chooseChunks(*Team, Costs(Target).getPipelineMachine(),
                              Share * Thrift, INT64_MAX)
                     .Weight;
}

using NestsByOp = DenseMap<Operation *, const LoopNest *>;

static bool canPass(const LoopNest &Later, const Relay &Team) {
  return llvm::all_of(Team.getLegs(), [&](const Chain *Leg) {
    return llvm::all_of(Leg->getNests(), [&](const LoopNest *Earlier) {
      return Earlier->getUses().getDependence(Later.getUses()) ==
             Dependence::None;
    });
  });
}

/// Adds \p Next if it can take over from \p Last.
static llvm::Error extend(Relay &Team, const PlannedPipeline &Last,
                          const PlannedPipeline &Next, const NestsByOp &Nests) {
  if (Team.getLegs().size() == Tuning::MaxRelayLegs)
    return llvm::createStringError("too many have taken over");
  for (Operation *Op = Last.Op->getNextNode(); Op != Next.Op;
       Op = Op->getNextNode())
    if (!Nests.contains(Op) || !canPass(*Nests.at(Op), Team))
      return llvm::createStringError("other work has to come between them");
  return Team.append(Next.Work);
}

void nest::formRelays(ArrayRef<PlannedPipeline> Pipelines,
                      ArrayRef<LoopNest> Nests, const PipelineMachine &Units,
                      double Thrift) {
  NestsByOp ByOp;
  for (const LoopNest &Next : Nests)
    ByOp[Next.getOp()] = &Next;
  while (!Pipelines.empty()) {
    Relay Team(Pipelines.front().Work);
    size_t Count = 1;
    for (; Count < Pipelines.size(); ++Count) {
      const PlannedPipeline &Last = Pipelines[Count - 1];
      if (llvm::Error Obstacle = extend(Team, Last, Pipelines[Count], ByOp)) {
        emitMissed(Pipelines[Count].Op->getLoc())
            << "starts only when the pipeline at "
            << formatLine(Last.Op->getLoc())
            << " has drained: " << llvm::toString(std::move(Obstacle));
        break;
      }
    }
    if (Count > 1)
      link(Team, Pipelines.take_front(Count), Units, Thrift);
    Pipelines = Pipelines.drop_front(Count);
  }
}
