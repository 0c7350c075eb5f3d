//===- Visits.cpp - The steps of a ragged product -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Visits.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tile/Dialect/StableHLO/Ops.h"
#include "tile/Dialect/TPU/TPU.h"

using namespace mlir;
using arith::CmpIPredicate;

namespace tile::stablehlo {

/// The list has a column for each visit, and these rows.
enum Field : uint8_t {
  BlockField,
  GroupField,
  BeginField,
  SizeField,
  NumFields
};

static bool sumsRows(const Tiling &Plan) {
  return !Plan.Loops[Plan.getRootRank()].IsGroups;
}

static const Loop &getRows(const Tiling &Plan) {
  return Plan.Loops[Plan.getRootRank() - !sumsRows(Plan)];
}

static const Loop &getGroups(const Tiling &Plan) {
  return Plan.Loops[Plan.getRootRank() - sumsRows(Plan)];
}

static Value getI32(KernelBuilder &B, int64_t Number) {
  return emitSplat(B, B.getI32Type(), Number);
}

static SmallVector<Value> locate(KernelBuilder &B, Value List, Field Which,
                                 Value Number) {
  return emitIndices(
      B, List,
      {getI32(B, Which),
       tpu::AssumeRangeOp::create(B, Number, 0, getShape(List)[1] - 1)});
}

MemRefType getVisitListType(const Tiling &Plan) {
  return tpu::getMemRefType(
      {NumFields, Plan.getMaxVisits()},
      IntegerType::get(Plan.Roots.front().Op->getContext(), 32),
      tpu::MemorySpace::SMEM);
}

/// The blocks that a group visits, from the first to one past the last. Earlier
/// groups have visited those before \p Next.
static std::pair<Value, Value> emitBlocks(KernelBuilder &B, const Tiling &Plan,
                                          const Visit &Own, Value Next) {
  const Loop &Rows = getRows(Plan);
  auto Select = [&](Value X, int64_t Equal, Value Then, Value Else) -> Value {
    return arith::SelectOp::create(
        B, arith::CmpIOp::create(B, CmpIPredicate::eq, X, getI32(B, Equal)),
        Then, Else);
  };
  Value Height = getI32(B, Rows.Block);
  Value First = arith::DivUIOp::create(B, Own.Begin, Height);
  Value End = arith::CeilDivUIOp::create(
      B, arith::AddIOp::create(B, Own.Begin, Own.Size), Height);
  if (sumsRows(Plan)) {
    // An empty group needs a visit for its zeros. It stays in the block at
    // hand.
    Value Last = emitClampedIndex(
        B, arith::SubIOp::create(B, Next, getI32(B, 1)), Rows.getTrips() - 1);
    return {
        Select(Own.Size, 0, Last, First),
        Select(Own.Size, 0, arith::AddIOp::create(B, Last, getI32(B, 1)), End)};
  }
  // The last group also visits the rows that are in none.
  return {Select(Own.Size, 0, Next, First),
          Select(Own.Group, getGroups(Plan).Extent - 1,
                 getI32(B, Rows.getTrips()), Select(Own.Size, 0, Next, End))};
}

Value emitVisitList(KernelBuilder &B, const Tiling &Plan, Value Sizes,
                    Value List) {
  Value Zero = getI32(B, 0), One = getI32(B, 1);
  Value Near = emitCopyToSMEM(B, Sizes);
  // The loop carries the visits, the rows and the blocks so far.
  auto Groups = scf::ForOp::create(B, Zero, getI32(B, getGroups(Plan).Extent),
                                   One, ValueRange{Zero, Zero, Zero});
  B.setInsertionPointToStart(Groups.getBody());
  Visit Own{nullptr, Groups.getInductionVar(), Groups.getRegionIterArg(1),
            nullptr, nullptr};
  Value Given =
      memref::LoadOp::create(B, Near, emitIndices(B, Near, Own.Group));
  Own.Size = arith::MinSIOp::create(
      B, arith::MaxSIOp::create(B, Given, Zero),
      arith::SubIOp::create(B, getI32(B, getRows(Plan).Extent), Own.Begin));
  auto [First, End] = emitBlocks(B, Plan, Own, Groups.getRegionIterArg(2));

  auto Blocks =
      scf::ForOp::create(B, First, End, One, Value(Groups.getRegionIterArg(0)));
  B.setInsertionPointToStart(Blocks.getBody());
  Value Number = Blocks.getRegionIterArg(0);
  for (auto [Which, Entry] : {std::pair(BlockField, Blocks.getInductionVar()),
                              {GroupField, Own.Group},
                              {BeginField, Own.Begin},
                              {SizeField, Own.Size}})
    memref::StoreOp::create(B, Entry, List, locate(B, List, Which, Number));
  scf::YieldOp::create(B, Value(arith::AddIOp::create(B, Number, One)));

  B.setInsertionPointAfter(Blocks);
  scf::YieldOp::create(B, {Blocks.getResult(0),
                           arith::AddIOp::create(B, Own.Begin, Own.Size), End});
  B.setInsertionPointAfter(Groups);
  return tpu::AssumeRangeOp::create(B, Groups.getResult(0), 1,
                                    Plan.getMaxVisits());
}

Visit emitVisit(KernelBuilder &B, const Tiling &Plan, Value List,
                Value Number) {
  auto Load = [&](Field Which, Value Of) -> Value {
    return memref::LoadOp::create(B, List, locate(B, List, Which, Of));
  };
  auto LoadCounter = [&](Field Which, const Loop &L) -> Value {
    return tpu::AssumeRangeOp::create(B, Load(Which, Number), 0,
                                      L.getTrips() - 1);
  };
  Value Before =
      emitClampedIndex(B, arith::SubIOp::create(B, Number, getI32(B, 1)),
                       Plan.getMaxVisits() - 1);
  Field Kept = sumsRows(Plan) ? GroupField : BlockField;
  Value IsNew = arith::CmpIOp::create(B, CmpIPredicate::ne, Load(Kept, Number),
                                      Load(Kept, Before));
  return {LoadCounter(BlockField, getRows(Plan)),
          LoadCounter(GroupField, getGroups(Plan)), Load(BeginField, Number),
          Load(SizeField, Number),
          arith::OrIOp::create(
              B, IsNew,
              arith::CmpIOp::create(B, CmpIPredicate::eq, Number, Before))};
}

} // namespace tile::stablehlo
