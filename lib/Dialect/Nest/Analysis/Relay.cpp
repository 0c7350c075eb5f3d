//===- Relay.cpp - Chains that share a pipeline ---------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/Nest/Analysis/Relay.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

Relay::Relay(const Chain &First)
    : Legs({&First}), Tasks(First.getTasks(First.getChunkWidth())) {}

static bool hasOneMatrix(const Chain &Work) {
  return Work.coversRows() && Work.getSizes()[BatchDim] == 1 &&
         Work.getSizes()[RowDim] > 1;
}

/// Whether the same events and the same plan of jobs serve both.
static bool areAlike(const Task &First, const Task &Second) {
  auto GetSquares = [](const ProductShape &Product) {
    return std::tie(Product.Depths, Product.Columns, Product.RowsPerPush,
                    Product.CyclesPerPush, Product.Accumulates);
  };
  if (First.Product && Second.Product &&
      GetSquares(*First.Product) != GetSquares(*Second.Product))
    return false;
  return First.Product.has_value() == Second.Product.has_value() &&
         First.Granule == Second.Granule && First.Latency == Second.Latency;
}

llvm::Error Relay::append(const Chain &Next) {
  SmallVector<Task, 0> Own = Next.getTasks(Next.getChunkWidth());
  if (!hasOneMatrix(*Legs.front()) || !hasOneMatrix(Next) ||
      !llvm::equal(Tasks, Own, areAlike))
    return llvm::createStringError("they do not do like work on whole rows");

  SmallVector<Handover, 0> Found;
  for (auto [Leg, Earlier] : llvm::enumerate(Legs))
    for (unsigned Task : llvm::seq<unsigned>(Tasks.size()))
      for (unsigned EarlierTask : llvm::seq<unsigned>(Tasks.size())) {
        int64_t Distance = Earlier->getRowDistance(EarlierTask, Next, Task);
        if (Distance == RowFootprint::AnyDistance)
          return llvm::createStringError("a row depends on other rows");
        if (Distance != RowFootprint::Independent)
          Found.push_back({unsigned(Legs.size()), Task, unsigned(Leg),
                           EarlierTask, Distance});
      }
  llvm::append_range(Handovers, Found);
  for (auto [Shared, Added] : llvm::zip_equal(Tasks, Own))
    for (const Task::Need &Need : Added.Needs)
      if (!llvm::is_contained(Shared.Needs, Need))
        Shared.Needs.push_back(Need);
  Legs.push_back(&Next);
  return llvm::Error::success();
}

SmallVector<int64_t> Relay::findStarts(const Timetable &Table) const {
  SmallVector<int64_t> Least(Tasks.size(), INT64_MAX), Most(Tasks.size(), 0);
  for (const Event &Next : Table.getEvents()) {
    Least[Next.Task] = std::min(Least[Next.Task], Next.Lag);
    Most[Next.Task] = std::max(Most[Next.Task], Next.Lag);
  }
  auto CountChunks = [&](unsigned Leg) {
    return Legs[Leg]->getSizes()[RowDim] / Table.getRows();
  };
  SmallVector<int64_t> Starts = {0};
  const Handover *Next = Handovers.begin();
  for (unsigned Leg : llvm::seq<unsigned>(1, Legs.size())) {
    int64_t Start = Starts.back() + CountChunks(Leg - 1);
    for (; Next != Handovers.end() && Next->Leg == Leg; ++Next) {
      int64_t Chunk =
          std::min(llvm::divideCeilSigned(Next->Distance, Table.getRows()),
                   CountChunks(Next->EarlierLeg) - 1);
      Start =
          std::max(Start, Starts[Next->EarlierLeg] + Chunk +
                              Most[Next->EarlierTask] + 1 - Least[Next->Task]);
    }
    Starts.push_back(Start);
  }
  return Starts;
}
