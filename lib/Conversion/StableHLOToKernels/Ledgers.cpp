//===- Ledgers.cpp - Semaphores that kernels hand on ----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Ledgers.h"
#include "InPlace.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/TPU/Kernel.h"

using namespace mlir;
using namespace tile::stablehlo;

void Ledgers::joinFlows() {
  auto Join = [&](ValueRange First, ValueRange Second) {
    for (auto [A, B] : llvm::zip(First, Second))
      Flows.unionSets(A, B);
  };
  Entry.walk([&](Operation *Op) {
    if (!isa<WhileOp, CaseOp, CustomCallOp>(Op))
      return;
    for (Value Result : Op->getResults())
      if (Value Before = getUpdatedTensor(Result))
        Flows.unionSets(Result, Before);
    for (Region &Body : Op->getRegions()) {
      Join(Body.getArguments(), Op->getOperands().drop_front(isa<CaseOp>(Op)));
      if (isa<CaseOp>(Op) || Body.getRegionNumber() == 1)
        Join(Body.front().back().getOperands(), Op->getResults());
    }
  });
}

static bool onlyPassesOn(Operation *Op) {
  return isa<WhileOp, CaseOp, CustomCallOp>(Op) ||
         (isa<ReturnOp>(Op) && !isa<func::FuncOp>(Op->getParentOp()));
}

std::optional<NamedAttribute> Ledgers::describe(Value Semaphore) {
  if (!std::exchange(IsReady, true))
    joinFlows();
  Flows.insert(Semaphore);
  SmallVector<unsigned> Arguments;
  bool IsClosed = true;
  for (Value Member : Flows.members(Flows.getLeaderValue(Semaphore))) {
    if (Member.getParentBlock() == &Entry.front() && isa<BlockArgument>(Member))
      Arguments.push_back(cast<BlockArgument>(Member).getArgNumber());
    else if (Operation *Op = Member.getDefiningOp())
      IsClosed &= onlyPassesOn(Op);
    IsClosed &= llvm::all_of(Member.getUsers(), onlyPassesOn);
  }

  Builder B(Entry.getContext());
  if (Arguments.size() == 1)
    return NamedAttribute(tpu::attr::GivenAs,
                          B.getI64IntegerAttr(llvm::count_if(
                              llvm::seq(Arguments[0]), [&](unsigned I) {
                                return !Entry.getArgAttr(I, ShapeAttr);
                              })));
  if (!Arguments.empty() || !IsClosed)
    return std::nullopt;
  auto [Number, IsNew] =
      Numbers.try_emplace(Flows.getLeaderValue(Semaphore), Numbers.size());
  return NamedAttribute(tpu::attr::Ledger, B.getI64IntegerAttr(Number->second));
}
