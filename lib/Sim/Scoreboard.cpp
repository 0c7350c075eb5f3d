//===- Scoreboard.cpp - When things are ready -----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Scoreboard.h"
#include "Access.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace tile;
using namespace tile::sim;
using namespace llvm::Tile;

Scoreboard::Scoreboard(const Generation &Gen) {
  Queues[Eup] = {
      {"transcendental unit", Gen.EupQueueDepth, StallCause::EupResult}};
  Queues[Xlu].assign(
      Gen.CrossLaneUnits,
      {"cross-lane unit", Gen.CrossLaneQueueDepth, StallCause::XluResult});
  Queues[Mxu].assign(Gen.MatrixUnits, {"matrix unit", Gen.MatrixQueueDepth,
                                       StallCause::MxuResult});
  for (Queue &Unit : Queues[Mxu])
    Unit.Accumulators.resize(Gen.MatrixAccumulators);
}

/// Visits the state of each row of VMEM that an access names.
static void forEachRow(Core &C, const Access &A, auto Visit) {
  Memory &Vmem = C.Memories[VMEM];
  const Shadow *Through = findShadow(C, A.getFirstAddress());
  int64_t Offset = Through ? Through->Buffer - Through->Origin : 0;
  for (unsigned S = 0; S != NumSublanes; ++S)
    if (uint64_t Address = A.Addresses[S] + Offset;
        A.has(S) && Address < Vmem.size())
      Visit(Vmem.getRow(Address / RowBytes));
}

template <bool IsShuffled> static void awaitStores(Core &C, const Op &O) {
  if (C.Times.AllStoredCycle > C.now())
    forEachRow(C, Access(C, O, 0, IsShuffled), [&](Memory::RowState &Row) {
      C.waitUntil(O, Row.StoredCycle, StallCause::StoreToLoad);
    });
}

/// Source \p First is the base.
template <unsigned First, bool IsShuffled>
static void noteStore(Core &C, const Op &O) {
  uint64_t Stored = C.Times.AllStoredCycle = C.now() + O.Latency;
  forEachRow(C, Access(C, O, First, IsShuffled),
             [=](Memory::RowState &Row) { Row.StoredCycle = Stored; });
}

static Scoreboard::Queue &getQueue(Core &C, const Op &O) {
  return C.Times.Queues[O.UnitKind][O.Unit];
}

static void enqueue(Core &C, const Op &O, uint64_t ReadyCycle) {
  Scoreboard::Queue &Results = getQueue(C, O);
  if (Results.ReadyCycles.size() == Results.Depth)
    C.fail(O, formatv("the result queue of the {0} overflows: it holds {1} "
                      "registers on {2}",
                      Results.Name, Results.Depth, C.Gen.Name));
  Results.ReadyCycles.push_back(ReadyCycle);
}

static void notePush(Core &C, const Op &O) {
  enqueue(C, O, C.now() + O.Latency);
}

static void awaitPop(Core &C, const Op &O) {
  Scoreboard::Queue &Results = getQueue(C, O);
  if (Results.ReadyCycles.empty())
    C.fail(O, formatv("the result queue of the {0} underflows: no result is on "
                      "its way",
                      Results.Name));
  else
    C.waitUntil(O, Results.ReadyCycles.front(), Results.Cause);
}

static void notePop(Core &C, const Op &O) {
  getQueue(C, O).ReadyCycles.pop_front();
}

static void noteRows(Core &C, const Op &O) {
  std::optional<uint64_t> &Began = getQueue(C, O).TransposeCycle;
  Began = Began.value_or(C.now());
}

static void noteLastRows(Core &C, const Op &O) {
  constexpr unsigned LaterPushes = NumLanes / NumSublanes - 1;
  uint64_t Began = std::exchange(getQueue(C, O).TransposeCycle, std::nullopt)
                       .value_or(C.now());
  uint64_t Ready = std::max(Began + O.Latency,
                            C.now() + O.Latency - LaterPushes * O.Interval);
  for (unsigned I = 0; I != C.getScalar(O, 1); ++I)
    enqueue(C, O, Ready + I * O.Interval);
}

static uint64_t &getAccumulator(Core &C, const Op &O, uint32_t Number) {
  return getQueue(C, O).Accumulators[Number % C.Gen.MatrixAccumulators];
}

static void awaitAccumulator(Core &C, const Op &O) {
  C.waitUntil(O, getAccumulator(C, O, C.getScalar(O, 0)),
              StallCause::MxuResult);
}

/// A push has \p Groups groups of eight rows, which come out in turn.
template <unsigned Groups, bool Accumulates>
static void noteProduct(Core &C, const Op &O) {
  for (unsigned I = 0; I != Groups; ++I) {
    uint64_t Ready = C.now() + O.Latency + I * O.Interval / Groups;
    if (Accumulates)
      getAccumulator(C, O, C.getScalar(O, 1) + I) = Ready;
    else
      for (unsigned Lane = 0; Lane != C.Gen.MatrixEdge; Lane += NumLanes)
        enqueue(C, O, Ready);
  }
}

TimingRule sim::getTimingRule(const InstrRecord &Record) {
  switch (Record.Opcode) {
  case VLD:
    return {.Await = awaitStores<false>};
  case VLD_SHUFFLE:
    return {.Await = awaitStores<true>};
  case VST:
    return {.Advance = noteStore<1, false>};
  case VST_MASKED:
    return {.Advance = noteStore<2, false>};
  case VST_SHUFFLE:
    return {.Advance = noteStore<1, true>};
  case XLU_TRANSPOSE:
  case XLU_TRANSPOSE_B16:
  case XLU_TRANSPOSE_B8:
    return {.Advance = noteRows};
  case XLU_TRANSPOSE_END:
  case XLU_TRANSPOSE_B16_END:
  case XLU_TRANSPOSE_B8_END:
    return {.Advance = noteLastRows};
  case EUP_POP:
  case XLU_POP:
  case MXU_POP:
    return {awaitPop, notePop};
  case MXU_READ:
    return {.Await = awaitAccumulator};
#define MATRIX_TYPE(Name, Bits, ...)                                           \
  case MXU_PUSH_##Name:                                                        \
    return {.Advance = noteProduct<32 / (Bits), false>};                       \
  case MXU_ADD_##Name:                                                         \
    return {.Advance = noteProduct<32 / (Bits), true>};
#include "MatrixTypes.def"
  default:
    return {.Advance =
                Record.Unit == Eup || Record.Unit == Xlu ? notePush : nullptr};
  }
}
