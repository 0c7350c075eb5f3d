//===- FuseNests.cpp - Let statements share loops -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Cost/Tuning.h"
#include "tile/Dialect/Nest/Analysis/LoopNest.h"
#include "tile/Dialect/Nest/Passes.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/Remarks.h"
#include "tile/Dialect/TPU/Utils/SourcePosition.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Support/Trace.h"

#define DEBUG_TYPE "tile-fuse-nests"

namespace tile {
#define GEN_PASS_DEF_FUSENESTSPASS
#include "tile/Dialect/Nest/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::nest;

namespace {
/// Fuses the nests of a group, which it is given in order.
class Fuser {
public:
  void addPlain(LoopNest Added);
  void addDriven(LoopNest Added);

private:
  /// The nests that a new one may pass, latest first.
  auto getRecentNests() {
    return llvm::reverse(
        MutableArrayRef(Nests).take_back(Tuning::MaxNestsPassed));
  }
  LoopNest *findFeeder(const LoopNest &Driven);

  std::vector<LoopNest> Nests;
};
} // namespace

/// The dimension along the rows of the registers that a driver gives.
static OptionalDim getRowDim(const LoopNest &Driven) {
  if (ProductOp Product = Driven.getProduct())
    return RegisterLayout(Product.getSizes(), RowDim)
        .dropUnitDims()
        .getLaneDim();
  return Driven.getDriver()->getAs<TransposeOp>().getFrom();
}

/// What keeps \p Guest out of a driver's loops, or nothing.
static StringRef findBurden(const LoopNest &Guest, unsigned OtherCost) {
  if (Guest.getCost() + OtherCost > Tuning::MaxDrivenCost)
    return "that would make too much code";
  return Guest.crossesLanes() || Guest.shiftsTargets()
             ? "it waits for the cross-lane unit"
             : "";
}

/// What keeps \p Later from joining \p Host, or nothing.
static StringRef findObstacle(const LoopNest &Host, const LoopNest &Later) {
  const RegisterLayout &Layout = Host.getLayout();
  if (Layout != Later.getLayout())
    return "their layouts differ";
  auto Shuffles = [](const LoopNest &Owner) {
    return llvm::any_of(Owner.getStatements(), [](const Statement &Next) {
      return bool(Next.Source->getAs<ShuffleOp>());
    });
  };
  if (Shuffles(Later) &&
      (Host.getDriver() || Host.getPeriods() != Later.getPeriods()))
    return "its pattern of lanes needs other steps";
  if (!Host.getDriver())
    return {};
  if (getRowDim(Host) != Layout.getSublaneDim() &&
      llvm::any_of(Later.getStatements(),
                   [](const Statement &Next) { return bool(Next.Update); }))
    return "totals need the rows of their own layout";
  // Scratch that is mostly padding may not even fit.
  if (!Host.getProduct() && Host.getStatements().size() == 1 &&
      Layout.getNumRegisters() >
          Tuning::MaxWastedRegisters +
              llvm::product_of(Layout.getShape()) / NumWords * 2)
    return {};
  return findBurden(Later, Host.getCost());
}

void Fuser::addPlain(LoopNest Added) {
  // The statement can move up until it meets a nest that it depends on. That
  // nest is the best to join, as it has a value that the statement wants.
  LoopNest *Host = nullptr;
  // Without a loop to share, moving up would only keep its result waiting.
  bool HasLoops = Added.getLayout().getNumRegisters() >
                  getMaxPromotedRegisters(
                      getMachine(Added.getLoc().getContext()).getGeneration());
  for (LoopNest &Earlier : getRecentNests()) {
    Dependence Link = Earlier.getUses().getDependence(Added.getUses());
    StringRef Obstacle = Link == Dependence::Other
                             ? "an element depends on other elements"
                             : findObstacle(Earlier, Added);
    if (Link == Dependence::None) {
      if (!Host && !Earlier.getDriver() && Obstacle.empty() && HasLoops &&
          Earlier.getCost() <= Tuning::BodyCost)
        Host = &Earlier;
      continue;
    }
    if (Obstacle.empty())
      Host = &Earlier;
    else
      emitMissed(Added.getLoc())
          << "does not share the loops of the work at "
          << formatLine(Earlier.getLoc()) << ": " << Obstacle;
    break;
  }
  if (!Host)
    return Nests.push_back(std::move(Added));
  TILE_TRACE("{0} joins the loops of {1}", formatLine(Added.getLoc()),
             formatLine(Host->getLoc()));
  Host->absorb(std::move(Added));
}

/// The nest that computes the left operand of a product, if nothing else that
/// the product needs comes from there or later.
LoopNest *Fuser::findFeeder(const LoopNest &Driven) {
  ProductOp Product = Driven.getProduct();
  if (!Product || !Product.coversRows() || Product.getSizes()[RowDim] == 1 ||
      Product.getDepth() == 1 || Driven.getFeeder())
    return nullptr;
  const Expr *Lhs = Driven.getDriver()->getOperand(0);
  MemoryUses Streamed, Others;
  Streamed.addReads(Lhs, /*KeepsOrder=*/true);
  Others.addReads(Driven.getDriver()->getOperand(1), /*KeepsOrder=*/false);
  for (const Statement &Next : Driven.getStatements())
    Others.add(Next);

  for (LoopNest &Earlier : getRecentNests()) {
    if (Earlier.getUses().getDependence(Others) != Dependence::None)
      break;
    Dependence Link = Earlier.getUses().getDependence(Streamed);
    if (Link == Dependence::None)
      continue;
    bool IsInOrder = Link == Dependence::Pointwise && !Earlier.getDriver() &&
                     Earlier.getLayout() == RegisterLayout::getRowMajor(
                                                dropUnitDims(Lhs->getShape()));
    StringRef Obstacle =
        IsInOrder ? findBurden(Earlier, 0) : "it comes in another order";
    if (Obstacle.empty())
      return &Earlier;
    emitMissed(Driven.getLoc())
        << "does not compute its left operand as it is pushed: " << Obstacle;
    break;
  }
  return nullptr;
}

void Fuser::addDriven(LoopNest Added) {
  LoopNest *Feeder = findFeeder(Added);
  if (!Feeder)
    return Nests.push_back(std::move(Added));
  TILE_TRACE("{0} feeds the product at {1}", formatLine(Feeder->getLoc()),
             formatLine(Added.getLoc()));
  Added.setFeeder(std::move(*Feeder));
  *Feeder = std::move(Added);
}

static void fuse(GroupOp Group, ExprAnalysis &Analysis) {
  Fuser Work;
  for (Operation &Next : llvm::make_early_inc_range(Group.getNests().front())) {
    auto Loops = dyn_cast<LoopsOp>(Next);
    if (!Loops)
      Work = Fuser();
    else if (Loops.getDriver())
      Work.addDriven({Loops, Analysis});
    else
      Work.addPlain({Loops, Analysis});
  }
}

namespace {
struct FuseNests : tile::impl::FuseNestsPassBase<FuseNests> {
  void runOnOperation() override {
    ExprAnalysis Analysis;
    getOperation().walk([&](GroupOp Group) { fuse(Group, Analysis); });
  }
};
} // namespace
