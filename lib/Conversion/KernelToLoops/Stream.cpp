//===- Stream.cpp - Blocks that change from step to step ------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Stream.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"

using namespace mlir;
using namespace tile;
using Direction = WindowBuffer::Direction;

Stream::Stream(IndexBuilder &Builder, Grid &Steps, const Buffering &Plan,
               const tpu::Window &Seen)
    : Builder(Builder), Steps(Steps), Plan(Plan), Seen(Seen),
      Zero(Builder.emit(0)),
      Semaphores(createBuffer(Builder, Builder.getLoc(), Plan.NumSlots,
                              Builder.getType<tpu::DMASemaphoreType>(),
                              tpu::MemorySpace::Semaphore)),
      Slot(Zero), NewestSlot(Zero),
      Owed(Plan.Writes ? Plan.NumSlots : 1, Zero) {}

bool Stream::accepts(const Buffering &OtherPlan, tpu::Window Other) const {
  return Plan == OtherPlan &&
         OperationEquivalence::isRegionEquivalentTo(
             &Seen.Transform->getRegion(0), &Other.Transform.getBody(),
             OperationEquivalence::IgnoreLocations);
}

void Stream::forEachCarried(Visitor Visit) {
  for (Value &Amount : Owed)
    Visit(Amount, std::nullopt);
  if (Plan.NumSlots > 1)
    Visit(Slot, Plan.NumSlots - 1);
  if (Plan.getLookahead() != 0 && !Plan.AlwaysMoves)
    Visit(NewestSlot, Plan.NumSlots - 1);
}

Value Stream::select(Value Condition, Value Then, Value Else) {
  return Builder.createOrFold<arith::SelectOp>(Condition, Then, Else);
}

Value Stream::getSemaphore(Value Of) {
  return selectSemaphore(Builder, Semaphores, Builder.getExpr(Of));
}

/// Takes the block indices of two neighbouring steps.
Value Stream::differs(ValueRange Index, ValueRange Other) {
  Value Differs = Builder.emitBool(Plan.AlwaysMoves);
  for (auto [First, Second] : llvm::zip(Index, Other))
    Differs = Builder.createOrFold<arith::OrIOp>(
        Builder.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ne, First,
                                            Second),
        Differs);
  return Differs;
}

Value Stream::getNextSlot(Value Of) {
  int64_t Last = Plan.NumSlots - 1;
  if (Last <= 1)
    return Builder.createOrFold<arith::XOrIOp>(Of, Builder.emit(Last));
  Value IsLast = Builder.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::eq,
                                                     Of, Builder.emit(Last));
  return tpu::AssumeRangeOp::create(
      Builder, select(IsLast, Zero, Builder.emit(Builder.getExpr(Of) + 1)), 0,
      Last);
}

/// The slot of the step after one in slot \p Of, if it waits for \p Amount.
Value Stream::advanceSlot(Value Of, Value Amount) {
  if (Plan.AlwaysMoves)
    return getNextSlot(Of);
  Value IsNew = Builder.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ne,
                                                    Amount, Zero);
  return select(IsNew, getNextSlot(Of), Of);
}

/// Returns what the copies will add to the semaphore of slot \p Into.
Value Stream::startCopies(Direction Way, ValueRange Index, Value Into,
                          Value Condition) {
  auto StartAll = [&] {
    Value Amount = Zero;
    for (WindowBuffer *Member : Members)
      Amount = Builder.createOrFold<arith::AddIOp>(
          Member->startCopy(Way, Index, Into, getSemaphore(Into)), Amount);
    return Amount;
  };
  if (matchPattern(Condition, m_One()))
    return StartAll();
  auto Branch = scf::IfOp::create(Builder, Zero.getType(), Condition,
                                  /*withElseRegion=*/true);
  OpBuilder::InsertionGuard Guard(Builder);
  Builder.setInsertionPointToStart(Branch.thenBlock());
  scf::YieldOp::create(Builder, StartAll());
  Builder.setInsertionPointToStart(Branch.elseBlock());
  scf::YieldOp::create(Builder, Zero);
  return Branch.getResult(0);
}

void Stream::fetch(const GridPoint &Point, unsigned Distance) {
  GridPoint Before, Wanted = Point;
  for (unsigned I = 0; I != Distance; ++I)
    Before = std::exchange(Wanted, Steps.getSuccessor(Wanted, *Plan.Level));
  SmallVector<Value> Index = Steps.getBlockIndex(Seen, Wanted);
  Value IsNew = differs(Steps.getBlockIndex(Seen, Before), Index);
  Owed.push_back(startCopies(Direction::In, Index, getNextSlot(NewestSlot),
                             Builder.emitAnd(Wanted.Exists, IsNew)));
  NewestSlot = advanceSlot(NewestSlot, Owed.back());
}

void Stream::startFirst(WindowBuffer &Member, const GridPoint &Origin) {
  Owed[0] = Builder.createOrFold<arith::AddIOp>(
      Member.startCopy(Direction::In, Steps.getBlockIndex(Seen, Origin), Zero,
                       getSemaphore(Zero)),
      Owed[0]);
}

void Stream::fetchAhead(const GridPoint &Point) {
  Owed.erase(Owed.begin());
  Slot = advanceSlot(Slot, Owed[0]);
  if (Plan.AlwaysMoves)
    NewestSlot = Plan.NumSlots == 2 ? Slot : getNextSlot(Slot);
  fetch(Point, Plan.getLookahead() + 1);
}

Operation *Stream::waitForSlot() {
  return tpu::SemaphoreWaitOp::create(Builder, getSemaphore(Slot), Owed[0]);
}

void Stream::leave(const GridPoint &Point) {
  GridPoint Next = Steps.getSuccessor(Point, *Plan.Level);
  SmallVector<Value> Index = Steps.getBlockIndex(Seen, Point);
  SmallVector<Value> NextIndex = Steps.getBlockIndex(Seen, Next);
  Value Differs = differs(Index, NextIndex);
  Value Leaves = Builder.createOrFold<arith::OrIOp>(
      arith::XOrIOp::create(Builder, Next.Exists, Builder.emitBool(true)),
      Differs);
  Owed[0] =
      Plan.Writes ? startCopies(Direction::Out, Index, Slot, Leaves) : Zero;
  if (Plan.NumSlots == 2) {
    Slot = select(Leaves, getNextSlot(Slot), Slot);
    Owed = {select(Leaves, Owed[1], Zero), select(Leaves, Owed[0], Owed[1])};
  } else if (Plan.Reads) {
    waitForSlot();
    Owed[0] = startCopies(Direction::In, NextIndex, Slot,
                          Builder.emitAnd(Next.Exists, Differs));
  }
}

SmallVector<Operation *> Stream::drain() {
  SmallVector<Operation *> Waits;
  for (; Plan.Writes && !Owed.empty(); Owed.erase(Owed.begin())) {
    Waits.push_back(waitForSlot());
    Slot = getNextSlot(Slot);
  }
  return Waits;
}
