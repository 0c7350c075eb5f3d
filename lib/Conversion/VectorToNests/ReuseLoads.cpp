//===- ReuseLoads.cpp - Load the same elements once -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/OperationSupport.h"
#include "tile/Conversion/VectorToNests/Passes.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"

namespace tile {
#define GEN_PASS_DEF_REUSELOADSPASS
#include "tile/Conversion/VectorToNests/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

static void
forgetOverwritten(Operation *Outer,
                  DenseMap<Value, SmallVector<Operation *>> &Known) {
  Outer->walk([&](Operation *Op) {
    if (auto Store = dyn_cast<tpu::VectorStoreOp>(Op))
      Known.erase(getRootBuffer(Store.getBase()));
    else if (!isMemoryEffectFree(Op) &&
             !isa<tpu::VectorLoadOp, tpu::WatchOp, tpu::PRNGSeedOp,
                  tpu::PRNGRandomBitsOp, cf::AssertOp, LLVM::LoadOp>(Op))
      Known.clear();
  });
}

static void reuseLoads(Block &Ops) {
  DenseMap<Value, SmallVector<Operation *>> Known;
  for (Operation &Op : llvm::make_early_inc_range(Ops)) {
    auto Load = dyn_cast<tpu::VectorLoadOp>(Op);
    if (!Load) {
      forgetOverwritten(&Op, Known);
      continue;
    }
    SmallVector<Operation *> &Earlier = Known[getRootBuffer(Load.getBase())];
    // A bounded search keeps compile time linear.
    ArrayRef<Operation *> Recent = ArrayRef(Earlier).take_back(32);
    const auto *Same = llvm::find_if(Recent, [&](Operation *Other) {
      return OperationEquivalence::isEquivalentTo(
          Other, Load, OperationEquivalence::exactValueMatch, nullptr,
          OperationEquivalence::IgnoreLocations);
    });
    if (Same == Recent.end()) {
      Earlier.push_back(Load);
      continue;
    }
    Load->replaceAllUsesWith(*Same);
    Load.erase();
  }
}

namespace {
struct ReuseLoads : tile::impl::ReuseLoadsPassBase<ReuseLoads> {
  void runOnOperation() override {
    getOperation().walk([](Block *Ops) { reuseLoads(*Ops); });
  }
};
} // namespace
