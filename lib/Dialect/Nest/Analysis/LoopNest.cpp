//===- LoopNest.cpp - What is known of a nest -----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/Nest/Analysis/LoopNest.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Layout/LaneShuffle.h"
#include <algorithm>
#include <numeric>

using namespace mlir;
using namespace tile;
using namespace tile::nest;

static bool areSame(const View *First, const View *Second) {
  return First && Second ? First->isSameAs(*Second) : First == Second;
}

void MemoryUses::add(Value Root, const Usage &Use) {
  SmallVector<Usage, 1> &Known = ByRoot[Root];
  const View *Through =
      Known.size() < Tuning::MaxDistinctViews ? Use.Pointwise : nullptr;
  Usage *Same = llvm::find_if(Known, [&](const Usage &Earlier) {
    return areSame(Earlier.Pointwise, Through);
  });
  if (Same == Known.end())
    Known.push_back({Through, Use.IsWritten});
  else
    Same->IsWritten |= Use.IsWritten;
}

void MemoryUses::addReads(const Expr *Input, bool KeepsOrder) {
  for (const BufferUse &Read : Input->getReads())
    add(Read.Storage->getRoot(),
        {KeepsOrder ? Read.Pointwise : nullptr, /*IsWritten=*/false});
}

void MemoryUses::add(const MemoryUses &Other, bool KeepsOrder) {
  for (const auto &[Root, Uses] : Other.ByRoot)
    for (const Usage &Use : Uses)
      add(Root, {KeepsOrder ? Use.Pointwise : nullptr, Use.IsWritten});
}

void MemoryUses::add(const Statement &Added) {
  const View &Target = Added.getView();
  add(Target.Storage->getRoot(),
      {Added.Update ? nullptr : &Target, /*IsWritten=*/true});
  for (const Expr *Input : {Added.Source, Added.Mask})
    if (Input)
      addReads(Input, /*KeepsOrder=*/true);
}

Dependence MemoryUses::getDependence(const MemoryUses &Later) const {
  Dependence Result = Dependence::None;
  for (const auto &[Root, Uses] : Later.ByRoot) {
    auto Mine = ByRoot.find(Root);
    if (Mine == ByRoot.end())
      continue;
    for (const Usage &First : Mine->second)
      for (const Usage &Second : Uses) {
        if (!First.IsWritten && !Second.IsWritten)
          continue;
        if (!First.Pointwise || !Second.Pointwise)
          return Dependence::Other;
        if (First.Pointwise->isSameAs(*Second.Pointwise))
          Result = Dependence::Pointwise;
        else if (!First.Pointwise->isApartFrom(*Second.Pointwise))
          return Dependence::Other;
      }
  }
  return Result;
}

bool MemoryUses::passesScratchTo(const MemoryUses &Later) const {
  return llvm::any_of(ByRoot, [&](const auto &Entry) {
    return llvm::any_of(Entry.second, std::mem_fn(&Usage::IsWritten)) &&
           isa<ScratchType>(Entry.first.getType()) &&
           Later.ByRoot.contains(Entry.first);
  });
}

/// An extreme needs no more bits than its terms have.
static const Expr *findPackedTerms(const Statement &Next) {
  using Kind = vector::CombiningKind;
  AccumulateOp Update = Next.Update;
  auto Widened = Next.Source->getAs<ApplyOp>();
  if (!Update || !Widened || !Widened.getKeepsValue() ||
      !llvm::is_contained({Kind::MAXIMUMF, Kind::MINIMUMF}, Update.getKind()) ||
      !getMachine(Update.getContext()).has(Feature::ValuBF16))
    return nullptr;
  const Expr *Terms = Next.Source->getOperand();
  return Terms->getElementType().isBF16() && Terms->comesPacked() ? Terms
                                                                  : nullptr;
}

void LoopNest::add(const Statement &Added) {
  Statements.push_back(Added);
  Uses.add(Added);
  const Expr *Terms = Statements.back().PackedTerms = findPackedTerms(Added);
  Packing = std::max(
      Packing, Terms ? 2 : Added.getView().Storage->getLayout().getPacking());
  // One trip to the cross-lane unit moves two rows that are packed.
  if (Added.Source->crossesLanes() &&
      llvm::any_of(Added.Source->getReads(), [](const BufferUse &Use) {
        return Use.Storage->getLayout().getPacking() == 2;
      }))
    Packing = std::max<int64_t>(Packing, 2);
  for (const Expr *Part : {Added.Target, Added.Source, Added.Mask})
    Cost += Part ? Part->getCost() : 0;
}

LoopNest::LoopNest(LoopsOp Op, ExprAnalysis &Analysis)
    : Op(Op), Layout(Op.getLayout()) {
  for (Operation &Next : Op.getStatements().front()) {
    auto Store = dyn_cast<StoreOp>(Next);
    add({Next.getLoc(), Analysis.get(Next.getOperand(1)),
         Analysis.get(Next.getOperand(0)),
         Store ? Analysis.get(Store.getMask()) : nullptr,
         dyn_cast<AccumulateOp>(Next)});
  }
  if (Op.getDriver()) {
    Driver = Statements.front().Source;
    for (const Expr *Operand : Driver->getOperands())
      Uses.addReads(Operand, /*KeepsOrder=*/false);
  }
  if (LoopsOp Feeding = Op.getFeederNest()) {
    Feeder = std::make_unique<LoopNest>(Feeding, Analysis);
    Uses.add(Feeder->Uses, /*KeepsOrder=*/false);
  }
}

LoopNest::LoopNest(AccumulateOp Update, ExprAnalysis &Analysis)
    : Layout(Analysis.get(Update.getTotals())->getView().getLayout()) {
  add({Update.getLoc(), Analysis.get(Update.getTotals()),
       Analysis.get(Update.getIdentity())});
}

void LoopNest::absorb(LoopNest &&Later) {
  for (const Statement &Next : Later.Statements)
    add(Next);
  Block &Mine = Op.getStatements().front();
  Mine.getOperations().splice(Mine.end(),
                              Later.Op.getStatements().front().getOperations());
  Later.Op.erase();
}

void LoopNest::setFeeder(LoopNest &&Earlier) {
  Op->moveBefore(Earlier.Op);
  Block &Inside = Op.getFeeder().emplaceBlock();
  Earlier.Op->moveBefore(&Inside, Inside.end());
  Uses.add(Earlier.Uses, /*KeepsOrder=*/false);
  Feeder = std::make_unique<LoopNest>(std::move(Earlier));
}

bool LoopNest::crossesLanes() const {
  return llvm::any_of(Statements, [&](const Statement &Next) {
    return Next.Source->crossesLanes() ||
           (Layout.isReplicated() && !Next.Source->getLanes().CanReplicate);
  });
}

bool LoopNest::shiftsTargets() const {
  return llvm::any_of(Statements, [](const Statement &Next) {
    return Next.Target->crossesLanes();
  });
}

/// How many of \p Count things to take at a time: near \p Limit, and without a
/// remainder if that costs little.
static int64_t chooseUnrollFactor(int64_t Count, int64_t Limit) {
  for (int64_t Factor = std::min(Count, Limit); 2 * Factor >= Limit; --Factor)
    if (Count % Factor == 0)
      return Factor;
  return std::clamp<int64_t>(Limit, 1, Count);
}

Shape LoopNest::getPeriods() const {
  Shape Periods(Layout.getShape().size(), 1);
  for (const Statement &Next : Statements) {
    if (auto Shuffle = Next.Source->getAs<ShuffleOp>())
      for (auto [Period, Own] :
           llvm::zip_equal(Periods, findShufflePeriods(Next.Source->getMap(),
                                                       Shuffle.getLanes(),
                                                       Shuffle.getFrom())))
        Period = std::lcm(Period, Own);
    if (OptionalDim Lanes = Layout.getLaneDim();
        Lanes && Next.Source->getLanes().Pinned[*Lanes] &&
        Layout.getShape()[*Lanes] <= Tuning::MaxJoinedLanes)
      Periods[*Lanes] = std::lcm(Periods[*Lanes], Layout.getShape()[*Lanes]);
  }
  return Periods;
}

Shape LoopNest::chooseSteps(const Generation &Chip) const {
  ArrayRef<int64_t> Sizes = Layout.getShape();
  int64_t Affordable = std::max<int64_t>(Tuning::MaxBodyCost / Cost, 1);
  if (Layout.getNumRegisters() <=
      std::min(getMaxPromotedRegisters(Chip), Affordable))
    return Shape(Sizes);

  int64_t Registers =
      std::clamp<int64_t>(Tuning::BodyCost / Cost, Tuning::MinBodyRegisters,
                          Tuning::MaxBodyRegisters);
  // A short trip would take many stages to hide the cross-lane unit's latency.
  if (crossesLanes() || shiftsTargets())
    Registers = Tuning::MaxBodyRegisters;
  Shape Unit = Layout.getRegisterShape(RegisterHeight * Packing);
  int64_t UnitRegisters = Packing;
  Shape Periods = getPeriods();
  for (const Statement &Next : Statements)
    for (const Expr *Side : {Next.Source, Next.Target})
      for (auto [Period, Own] : llvm::zip(Periods, Side->getShiftPeriods()))
        Period = std::lcm(Period, Own);
  for (auto [Extent, Period, Size] : llvm::zip_equal(Unit, Periods, Sizes)) {
    int64_t Count = std::min(std::lcm(Extent, Period) / Extent,
                             llvm::divideCeilSigned(Size, Extent));
    Extent *= Count;
    UnitRegisters *= Count;
  }
  Shape Factors(Sizes.size(), 1);
  int64_t Budget =
      std::max<int64_t>(std::min(Registers, Affordable) / UnitRegisters, 1);
  auto Grow = [&](unsigned Dim, int64_t Limit) {
    Factors[Dim] = 1;
    Factors[Dim] = chooseUnrollFactor(
        llvm::divideCeilSigned(Sizes[Dim], Unit[Dim]),
        std::max<int64_t>(Limit / llvm::product_of(Factors), 1));
  };
  Grow(*Layout.getSublaneDim(),
       std::min(Budget, Tuning::PreferredStrips / Packing));
  for (OptionalDim Dim : {Layout.getLaneDim(), Layout.getSublaneDim()})
    if (Dim)
      Grow(*Dim, Budget);
  for (unsigned Dim : llvm::reverse(llvm::seq<unsigned>(Sizes.size())))
    if (Dim != Layout.getLaneDim() && Dim != Layout.getSublaneDim())
      Grow(Dim, Budget);

  for (auto [Step, Factor] : llvm::zip_equal(Unit, Factors))
    Step *= Factor;
  return Unit;
}
