//===- Expr.cpp - What is known of expressions ----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/Nest/Analysis/Expr.h"
#include "tile/Cost/Costs.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Layout/LaneShuffle.h"
#include "tile/Support/Check.h"
#include "llvm/ADT/TypeSwitch.h"
#include <algorithm>

using namespace mlir;
using namespace tile;
using namespace tile::nest;

static void addUse(SmallVectorImpl<BufferUse> &Uses, const BufferUse &Added) {
  BufferUse *Known = llvm::find_if(Uses, [&](const BufferUse &Use) {
    return Use.Storage == Added.Storage && Use.Pointwise == Added.Pointwise;
  });
  if (Known == Uses.end())
    return Uses.push_back(Added);
  for (auto [Axis, Other] : llvm::zip_equal(Known->Axes, Added.Axes))
    if (Axis != Other)
      Axis.reset();
}

void Expr::inherit(unsigned OwnCost, bool IsPointwise) {
  Cost = OwnCost;
  for (auto [Number, Operand] : llvm::enumerate(Operands)) {
    if (llvm::is_contained(getOperands().take_front(Number), Operand))
      continue;
    Cost = llvm::SaturatingAdd(Cost, Operand->Cost);
    Depth = std::max(Depth, Operand->Depth + 1);
    for (BufferUse Use : Operand->Reads) {
      if (!IsPointwise)
        Use.Pointwise = nullptr;
      addUse(Reads, Use);
    }
    CrossesLanes |= Operand->CrossesLanes;
  }
}

static LaneSupport mapLanes(const LaneSupport &Source, const IndexMap &Map) {
  LaneSupport Lanes;
  Lanes.CanReplicate = Source.CanReplicate;
  for (auto [Dim, Size] : llvm::enumerate(Map.getShape())) {
    if (Size == 1)
      continue;
    LaneImage Image = Map.getLaneImage(Dim);
    Lanes.NeedsAlignment[Dim] = Image.NeedsAlignment;
    switch (Image.Kind) {
    case LaneImage::Repeated:
      Lanes.Repeated.set(Dim);
      Lanes.Blocked[Dim] = !Source.CanReplicate;
      break;
    case LaneImage::Run:
      Lanes.Native[Dim] = Source.Native[Image.Dim];
      Lanes.Anchored[Dim] = Source.Anchored[Image.Dim];
      Lanes.Pinned[Dim] = Source.Pinned[Image.Dim];
      Lanes.Repeated[Dim] = Source.Repeated[Image.Dim];
      Lanes.Blocked[Dim] = Source.Blocked[Image.Dim];
      if (Source.NeedsAlignment[Image.Dim])
        (Image.KeepsAlignment ? Lanes.NeedsAlignment : Lanes.Blocked).set(Dim);
      break;
    case LaneImage::Scattered:
      Lanes.Blocked.set(Dim);
      for (unsigned From : llvm::seq(Map.getSourceRank()))
        if (Map[From].Steps[Dim] != 0 && Source.Native[From])
          Lanes.Native.set(Dim);
      Lanes.Anchored[Dim] = Lanes.Native[Dim];
      break;
    }
  }
  return Lanes;
}

template <typename OpT>
static IndexMap readMap(OpT Op, ExprAnalysis &Analysis) {
  return Analysis.getIndices().read(
      {Op.getSymbols(), Op.getMap(), Op.getDivisorsAttr(), Op.getModuliAttr()},
      Op.getType().getShape());
}

static unsigned getCrossLaneCost(Operation *Op) {
  return Costs(getMachine(Op->getContext())).getCrossLane();
}

void Expr::addShiftPeriods(const IndexMap::Coordinate &Lane) {
  if (Lane.Divisor > 1)
    return;
  for (auto [Period, Step] : llvm::zip_equal(ShiftPeriods, Lane.Steps))
    if (int64_t Own = RegisterWidth / std::gcd(Step, RegisterWidth);
        Own <= Tuning::MaxShiftPeriod)
      Period = std::max(Period, Own);
}

void Expr::analyze(ViewOp Read, ExprAnalysis &Analysis) {
  const View &Source =
      Viewed.emplace(View{Analysis.getBuffer(Read.getSource()),
                          readMap(Read, Analysis), getElementType()});
  Cost = Source.getCost();
  LaneSupport Memory;
  unsigned LaneDim = Source.Map.getSourceRank() - 1;
  Memory.Native.set(LaneDim);
  Memory.Anchored = Memory.Native;
  Memory.Blocked = ~Memory.Native;
  Memory.CanReplicate = Source.Storage->isReplicated();
  Lanes = mapLanes(Memory, Source.Map);
  Reads.push_back({Source.Storage, &Source, Source.getAxes()});
  CrossesLanes = countLaneShifts(Source.Map, LaneDim) > 0;
  addShiftPeriods(Source.Map[LaneDim]);
  ComesPacked = Source.Storage->getLayout().getPacking() > 1;
}

/// Whether \p Map only adds and removes dimensions of size 1.
static bool keepsElementsInPlace(const IndexMap &Map,
                                 ArrayRef<int64_t> Source) {
  Shape Sizes = dropUnitDims(Source);
  return dropUnitDims(Map.getShape()) == Sizes &&
         Map.dropUnitDims() == IndexMap::reshape(Sizes, Source);
}

void Expr::analyze(RemapOp Move, ExprAnalysis &Analysis) {
  const Expr *Operand = getOperand();
  Map = readMap(Move, Analysis);
  inherit(0, keepsElementsInPlace(*Map, Operand->getShape()));
  Lanes = mapLanes(Operand->getLanes(), *Map);
  bool IsBroadcast =
      getNumElements() >= RegisterHeight * Operand->getNumElements();
  if (IsBroadcast)
    Lanes.Anchored.reset();
  for (unsigned Dim : llvm::seq(Operand->getRank())) {
    if (OptionalDim To = Map->getShiftedDim(Dim))
      ShiftPeriods[*To] =
          std::max(ShiftPeriods[*To], Operand->ShiftPeriods[Dim]);
    if (Operand->getLanes().Native[Dim]) {
      Cost += countLaneShifts(*Map, Dim) * getCrossLaneCost(Op);
      addShiftPeriods((*Map)[Dim]);
    }
  }
  CrossesLanes |= Cost > Operand->getCost();
  // Many registers share the packing of what is broadcast.
  ComesPacked = Operand->comesPacked() || (IsBroadcast && getBits() == 16);
  for (BufferUse &Use : Reads)
    Use.Axes = mapAxes(Use.Axes, *Map);
}

bool Expr::isReshape() const {
  return getAs<RemapOp>() &&
         getNumElements() == getOperand()->getNumElements() &&
         Map == IndexMap::reshape(getShape(), getOperand()->getShape());
}

void Expr::analyze(ApplyOp Apply) {
  inherit(Apply.getCost(), /*IsPointwise=*/true);
  ComesPacked = Apply.getPrefersPacked() || !Apply.getRepack().empty() ||
                (!Apply.getPacked().empty() &&
                 llvm::all_of(Operands, std::mem_fn(&Expr::comesPacked)));
  mergeLanes();
}

void Expr::analyze(JoinOp Join) {
  inherit(0, /*IsPointwise=*/false);
  Cost = llvm::divideCeil(Cost, Operands.size());
  ComesPacked = llvm::all_of(Operands, std::mem_fn(&Expr::comesPacked));
  mergeLanes();
  Lanes.NeedsAlignment.set(Join.getLanes());
  Lanes.Pinned.set(Join.getLanes());
  for (BufferUse &Use : Reads)
    Use.Axes[Join.getLanes()].reset();
}

void Expr::mergeLanes() {
  for (const Expr *Operand : Operands) {
    Lanes.Anchored |= Operand->getLanes().Anchored;
    Lanes.Pinned |= Operand->getLanes().Pinned;
    Lanes.Blocked |= Operand->getLanes().Blocked;
    Lanes.Native |= Operand->getLanes().Native;
    Lanes.Repeated |= Operand->getLanes().Repeated;
    Lanes.NeedsAlignment |= Operand->getLanes().NeedsAlignment;
    Lanes.CanReplicate &= Operand->getLanes().CanReplicate;
    for (auto [Period, Own] : llvm::zip(ShiftPeriods, Operand->ShiftPeriods))
      Period = std::max(Period, Own);
  }
}

/// An expression that mixes elements along some dimensions gives any rows with
/// one element in all lanes. Other windows must be those that it was made for,
/// so the planner stores it at once.
void Expr::analyzeMixing(unsigned OwnCost, ArrayRef<OptionalDim> Mixed,
                         bool UsesCrossLaneUnit) {
  inherit(OwnCost, /*IsPointwise=*/false);
  CrossesLanes |= UsesCrossLaneUnit;
  for (auto [Dim, Size] : llvm::enumerate(getShape()))
    Lanes.Blocked[Dim] = Size > 1;
  for (BufferUse &Use : Reads)
    for (OptionalDim Dim : Mixed)
      if (Dim)
        Use.Axes[*Dim].reset();
}

Expr::Expr(Operation *Op, ExprAnalysis &Analysis)
    : Op(Op), ArrayType(cast<RankedTensorType>(getValue().getType())) {
  ShiftPeriods.assign(getRank(), 1);
  for (Value Operand : Op->getOperands())
    if (isa<RankedTensorType>(Operand.getType()))
      Operands.push_back(Analysis.get(Operand));
  // The others are leaves. A unit that drives a nest does its own reading.
  TypeSwitch<Operation *>(Op)
      .Case<ViewOp, RemapOp>([&](auto Mapped) { analyze(Mapped, Analysis); })
      .Case<ApplyOp, JoinOp>([&](auto Typed) { analyze(Typed); })
      .Case([&](ShuffleOp Shuffle) {
        Map = readMap(Shuffle, Analysis);
        int64_t Sources =
            countShuffleSources(*Map, Shuffle.getLanes(), Shuffle.getFrom());
        analyzeMixing(Sources * getCrossLaneCost(Op) +
                          (Sources - 1) * getOperand()->Cost,
                      {}, /*UsesCrossLaneUnit=*/true);
        for (BufferUse &Use : Reads)
          Use.Axes = mapAxes(Use.Axes, *Map);
      })
      .Case([&](FoldOp Fold) {
        OptionalDim Sublanes = Fold.getSublanes(), Lanes = Fold.getLanes();
        analyzeMixing((Lanes ? getCrossLaneCost(Op) : 0) +
                          (Sublanes ? RegisterHeight * getOperand()->Cost : 0),
                      {Sublanes, Lanes}, Lanes.has_value());
      })
      .Case([&](GatherOp Gather) {
        int64_t Registers =
            Gather.isPacked() ? 1
                              : llvm::divideCeilSigned(
                                    getOperand()->getShape()[Gather.getAxis()],
                                    Gather.getSpan());
        analyzeMixing(std::min(Registers, Tuning::GatheredPerStep) *
                          getCrossLaneCost(Op),
                      OptionalDim(Gather.getAxis()),
                      Gather.isAlongLanes() && !Gather.isPacked() &&
                          Registers <= Tuning::GatheredPerStep);
      })
      .Case([&](SkewOp Skew) {
        analyzeMixing(2 * getCrossLaneCost(Op), OptionalDim(Skew.getLanes()),
                      /*UsesCrossLaneUnit=*/true);
      })
      .Case([&](JoinHalvesOp Join) {
        analyzeMixing(1, OptionalDim(Join.getRows()),
                      /*UsesCrossLaneUnit=*/false);
      });
}

const Expr *ExprAnalysis::get(Value Array) {
  if (!Array)
    return nullptr;
  if (auto Known = Exprs.find(Array); Known != Exprs.end())
    return Known->second.get();
  Operation *Op = Array.getDefiningOp();
  TILE_CHECK(Op && isa<NestDialect>(Op->getDialect()),
             "a tensor is not an expression");
  auto Analyzed = std::make_unique<Expr>(Op, *this);
  return (Exprs[Array] = std::move(Analyzed)).get();
}

const Buffer *ExprAnalysis::getBuffer(Value Array) {
  std::unique_ptr<Buffer> &Known = Buffers[Array];
  if (!Known)
    Known = std::make_unique<Buffer>(Array);
  return Known.get();
}
