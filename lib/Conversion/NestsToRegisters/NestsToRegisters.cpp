//===- NestsToRegisters.cpp - Emit the loops of a plan --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Loops.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Iterators.h"
#include "tile/Conversion/NestsToRegisters/Passes.h"
#include "tile/Dialect/TPU/TPU.h"

namespace tile {
#define GEN_PASS_DEF_NESTSTOREGISTERSPASS
#include "tile/Conversion/NestsToRegisters/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::nest;

static LogicalResult emitNest(NestBuilder &B, LoopsOp Op) {
  LoopNest Owner(Op, B.getAnalysis());
  if (Owner.getDriver() && !Owner.getProduct())
    emitTranspose(B, Owner);
  else if (!Owner.getDriver() && Op.getSteps())
    emitLoops(B, Owner, *Op.getSteps());
  else
    return Op.emitOpError("has no steps and is in no pipeline");
  return success();
}

static LogicalResult emitGroup(NestBuilder &B, GroupOp Group) {
  SmallVector<PipelineOp> Legs;
  for (Operation &Next : Group.getNests().front()) {
    if (auto Loops = dyn_cast<LoopsOp>(Next)) {
      if (failed(emitNest(B, Loops)))
        return failure();
      continue;
    }
    Legs.push_back(cast<PipelineOp>(Next));
    auto Following = dyn_cast_if_present<PipelineOp>(Next.getNextNode());
    if (!(Following && Following.getTakesOver()) &&
        failed(emitPipelines(B, std::exchange(Legs, {}))))
      return failure();
  }
  return success();
}

static Value emitScalar(NestBuilder &B, ExtractOp Op) {
  Value Register = Body(B).get(B.getAnalysis().get(Op.getSource()),
                               {{Position()}, std::nullopt, 1});
  return B.extractScalar(Register, Op.getType());
}

/// LLVM would do this too, but casts are a fifth of the code until then.
static void foldIntoLoad(arith::BitcastOp Cast) {
  Value Words = Cast.getIn();
  if (!Words.getDefiningOp<LLVM::LoadOp>() || !Words.hasOneUse())
    return;
  Words.setType(Cast.getType());
  Cast.replaceAllUsesWith(Words);
}

static LogicalResult emitFunction(func::FuncOp Function) {
  SmallVector<Operation *> Work;
  Function.walk([&](Operation *Op) {
    if (isa<GroupOp, ExtractOp>(Op))
      Work.push_back(Op);
  });
  NestBuilder B(Function.front());
  // The analysis knows indices by their values, so those are replaced last.
  SmallVector<std::pair<Value, Value>> Scalars;
  for (Operation *Op : Work) {
    B.setInsertionPoint(Op);
    B.setLoc(Op->getLoc());
    if (auto Extract = dyn_cast<ExtractOp>(Op))
      Scalars.emplace_back(Extract, emitScalar(B, Extract));
    else if (failed(emitGroup(B, cast<GroupOp>(Op))))
      return failure();
  }
  B.finish();
  for (auto [Old, New] : Scalars)
    Old.replaceAllUsesWith(New);
  Function.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *Op) {
    if (auto Cast = dyn_cast<arith::BitcastOp>(Op))
      foldIntoLoad(Cast);
    if (isa_and_present<NestDialect>(Op->getDialect()) ||
        (Op->getNumRegions() == 0 && isOpTriviallyDead(Op)))
      Op->erase();
  });
  return success();
}

namespace {
struct NestsToRegisters
    : tile::impl::NestsToRegistersPassBase<NestsToRegisters> {
  void runOnOperation() override {
    for (func::FuncOp Function : getOperation().getOps<func::FuncOp>())
      if (!Function.isExternal() && failed(emitFunction(Function)))
        return signalPassFailure();
  }
};
} // namespace
