//===- DivideCores.cpp - One program on two cores -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tile/Conversion/KernelToLoops/Passes.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Access.h"
#include "tile/Dialect/TPU/Utils/Remarks.h"
#include "tile/Dialect/TPU/Utils/Slice.h"

namespace tile {
#define GEN_PASS_DEF_DIVIDECORESPASS
#include "tile/Conversion/KernelToLoops/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

static bool isInHBM(Value Operand) {
  auto Type = dyn_cast<MemRefType>(Operand.getType());
  return Type && tpu::getMemorySpace(Type) == tpu::MemorySpace::HBM;
}

/// The first of the parallel dimensions that leave a core least idle.
static std::optional<unsigned> chooseDimension(const tpu::Kernel &Kernel) {
  // A core with no step would leave its peers waiting.
  bool NeedsSteps = communicates(Kernel.Function);
  std::optional<unsigned> Best;
  double LeastShare = 1;
  for (auto [Dim, Bound] : llvm::enumerate(Kernel.Grid)) {
    constexpr double UnknownShare = 0.7;
    double Share =
        ShapedType::isDynamic(Bound) ? (NeedsSteps ? 1 : UnknownShare)
        : Bound > 1 ? double(llvm::divideCeil(Bound, 2)) / double(Bound)
                    : 1;
    if (Kernel.isParallel(Dim) && Share < LeastShare) {
      Best = Dim;
      LeastShare = Share;
    }
  }
  return Best;
}

static bool divide(tpu::LaunchOp Launch, SymbolTableCollection &Symbols) {
  auto Kernel = tpu::Kernel::get(Launch, Symbols);
  std::optional<unsigned> Dim = chooseDimension(Kernel);
  if (!Dim || !llvm::all_of(Launch.getOutputs(), isInHBM)) {
    emitMissed(Launch.getLoc())
        << "this kernel runs on one core: it has no parallel steps to divide";
    return false;
  }
  ImplicitLocOpBuilder Builder(Launch.getLoc(), Launch);
  Launch->setAttr(tpu::attr::DividedDim, Builder.getI64IntegerAttr(*Dim));
  tpu::MeetOp::create(Builder);
  // No output may take the place of an input that the other core still needs.
  for (Value Output : Launch.getOutputs())
    keepAlive(Builder, Output);
  Builder.setInsertionPointAfter(Launch);
  tpu::MeetOp::create(Builder);
  return true;
}

static bool changesSharedState(Operation *Op) {
  return isa<tpu::LaunchOp, tpu::HostTransferOp>(Op) ||
         (!isPure(Op) && llvm::any_of(Op->getOpOperands(), [](OpOperand &Use) {
           return isInHBM(Use.get()) && isWrite(Use);
         }));
}

/// Drops each meeting before which neither core has touched HBM since the last.
static void dropIdleMeetings(Block &Ops, bool HaveMet) {
  for (Operation &Op : llvm::make_early_inc_range(Ops)) {
    if (isa<tpu::MeetOp>(Op)) {
      if (std::exchange(HaveMet, true))
        Op.erase();
      continue;
    }
    HaveMet &=
        !Op.walk([](Operation *Inner) -> WalkResult {
             return failure(changesSharedState(Inner) ||
                            Inner->hasAttr(tpu::attr::FirstCore) ||
                            (!isPure(Inner) &&
                             llvm::any_of(Inner->getOperands(), isInHBM)));
           }).wasInterrupted();
  }
}

namespace {
struct DivideCores : tile::impl::DivideCoresPassBase<DivideCores> {
  void runOnOperation() override {
    auto Main = getOperation().lookupSymbol<func::FuncOp>("main");
    if (!Main || getSliceSize(Main).Cores == 1)
      return;
    SmallVector<Operation *> Writers;
    Main.walk<WalkOrder::PreOrder>([&](Operation *Op) {
      if (changesSharedState(Op))
        Writers.push_back(Op);
      return Op->hasAttr(tpu::attr::FirstCore) ? WalkResult::skip()
                                               : WalkResult::advance();
    });
    SymbolTableCollection Symbols;
    for (Operation *Op : Writers) {
      if (auto Launch = dyn_cast<tpu::LaunchOp>(Op);
          Launch && divide(Launch, Symbols))
        continue;
      ImplicitLocOpBuilder Builder(Op->getLoc(), Op);
      emitOnFirstCore(Builder,
                      [&] { Op->moveBefore(&*Builder.getInsertionPoint()); });
    }
    Main.walk([&](Block *Ops) {
      dropIdleMeetings(*Ops, Ops->getParentOp() == Main);
    });
  }
};
} // namespace
