//===- Expr.cpp - Vectors computed on demand ------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Expr.h"
#include "Body.h"
#include "RegisterBuilder.h"
#include "tile/Conversion/Common/Target.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include <algorithm>

using namespace mlir;
using namespace tile;
using namespace tile::vreg;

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

Expr::Expr(Kind TheKind, Location Loc, Type ElementType,
           ArrayRef<int64_t> Sizes, ArrayRef<const Expr *> Operands,
           unsigned OwnCost, bool IsPointwise)
    : Cost(OwnCost), TheKind(TheKind), Loc(Loc), ElementType(ElementType),
      Sizes(Sizes), Operands(Operands) {
  for (auto [Number, Operand] : llvm::enumerate(Operands)) {
    if (llvm::is_contained(Operands.take_front(Number), Operand))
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

void Expr::start(Body &Code, const Window &Part) const {
  for (const Expr *Operand : Operands)
    if (Operand->crossesLanes())
      Operand->start(Code, Part);
}

int64_t Expr::getNumElements() const { return llvm::product_of(Sizes); }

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
      break;
    }
  }
  return Lanes;
}

ReadExpr::ReadExpr(Location Loc, const View &Source)
    : ExprOfKind(Loc, Source.ElementType, Source.Map.getShape(),
                 ArrayRef<const Expr *>(), Source.getCost(), true),
      Source(Source) {
  LaneSupport Memory;
  unsigned LaneDim = Source.Map.getSourceRank() - 1;
  Memory.Native.set(LaneDim);
  Memory.Blocked = ~Memory.Native;
  Memory.CanReplicate = Source.Storage->isReplicated();
  Lanes = mapLanes(Memory, Source.Map);
  Reads.push_back({Source.Storage, &this->Source, Source.getAxes()});
  CrossesLanes = countLaneShifts(Source.Map, LaneDim) > 0;
  ComesPacked = Source.Storage->getLayout().getPacking() > 1;
}

Value ReadExpr::emit(Body &Code, const Window &Part) const {
  return Source.load(Code, Part);
}

Value ReadExpr::emitPacked(Body &Code, const Window &Part) const {
  return Source.loadPacked(Code, Part);
}

/// Whether \p Map only adds and removes dimensions of size 1.
static bool keepsElementsInPlace(const IndexMap &Map,
                                 ArrayRef<int64_t> Source) {
  Shape Sizes = dropUnitDims(Source);
  return dropUnitDims(Map.getShape()) == Sizes &&
         Map.dropUnitDims() == IndexMap::reshape(Sizes, Source);
}

RemapExpr::RemapExpr(Location Loc, const Expr *Operand, const IndexMap &Map)
    : ExprOfKind(Loc, Operand->getElementType(), Map.getShape(), Operand, 0,
                 keepsElementsInPlace(Map, Operand->getShape())),
      Map(Map) {
  Lanes = mapLanes(Operand->getLanes(), Map);
  for (unsigned Dim : llvm::seq(Operand->getRank()))
    if (Operand->getLanes().Native[Dim])
      Cost += countLaneShifts(Map, Dim) *
              Costs(getMachine(Loc.getContext())).getCrossLane();
  CrossesLanes |= Cost > Operand->getCost();
  ComesPacked = Operand->comesPacked();
  for (BufferUse &Use : Reads)
    Use.Axes = mapAxes(Use.Axes, Map);
}

bool RemapExpr::isReshape() const {
  ArrayRef<int64_t> Source = getOperand()->getShape();
  return getNumElements() == llvm::product_of(Source) &&
         Map == IndexMap::reshape(getShape(), Source);
}

void RemapExpr::start(Body &Code, const Window &Part) const {
  Expr::start(Code, Map.apply(Part, Code.getIndices()));
}

Value RemapExpr::emit(Body &Code, const Window &Part) const {
  return Code.get(getOperand(), Map.apply(Part, Code.getIndices()));
}

Value RemapExpr::emitPacked(Body &Code, const Window &Part) const {
  return Code.getPacked(getOperand(), Map.apply(Part, Code.getIndices()));
}

Value RemapExpr::emitCondition(Body &Code, const Window &Part,
                               unsigned Bits) const {
  return Code.getCondition(getOperand(), Map.apply(Part, Code.getIndices()),
                           Bits);
}

ApplyExpr::ApplyExpr(Location Loc, Type ElementType, ArrayRef<int64_t> Sizes,
                     ArrayRef<const Expr *> Operands, ElementFunction Function)
    : ExprOfKind(Loc, ElementType, Sizes, Operands, Function.Cost, true),
      Function(std::move(Function)) {
  ComesPacked = this->Function.PrefersPacked || this->Function.Repack ||
                (this->Function.OnPacked &&
                 llvm::all_of(Operands, std::mem_fn(&Expr::comesPacked)));
  for (const Expr *Operand : Operands) {
    Lanes.Blocked |= Operand->getLanes().Blocked;
    Lanes.Native |= Operand->getLanes().Native;
    Lanes.Repeated |= Operand->getLanes().Repeated;
    Lanes.NeedsAlignment |= Operand->getLanes().NeedsAlignment;
    Lanes.CanReplicate &= Operand->getLanes().CanReplicate;
  }
}

Value ApplyExpr::emit(Body &Code, const Window &Part) const {
  if (Function.PrefersPacked)
    return Code.getBuilder().unpack(Code.getPacked(this, Part),
                                    getElementType());
  auto Get = [&](const Expr *Operand) { return Code.get(Operand, Part); };
  return Function.OnRegisters(Code.getBuilder(),
                              llvm::map_to_vector(getOperands(), Get));
}

Value ApplyExpr::applyPacked(Body &Code, const Window &Part,
                             unsigned Bits) const {
  auto Get = [&](const Expr *Operand) {
    return Operand->getBits() == 1 ? Code.getCondition(Operand, Part, Bits)
                                   : Code.getPacked(Operand, Part);
  };
  return Function.OnPacked(Code.getBuilder(),
                           llvm::map_to_vector(getOperands(), Get));
}

Value ApplyExpr::emitPacked(Body &Code, const Window &Part) const {
  if (!Function.Repack)
    return Function.OnPacked ? applyPacked(Code, Part, getBits()) : nullptr;
  const Expr *Source = getOperands().front();
  int64_t Height = RegisterHeight * getPacking(Source->getElementType());
  SmallVector<Value> Registers;
  for (int64_t Row = 0; Row < Part.getHeight(); Row += Height)
    Registers.push_back(Code.getPacked(Source, Part.takeRows(Row, Height)));
  return Function.Repack(Code.getBuilder(), Registers);
}

Value ApplyExpr::emitCondition(Body &Code, const Window &Part,
                               unsigned Bits) const {
  auto Fits = [&](const Expr *Operand) {
    return Operand->getBits() == 1 ||
           (Operand->getBits() == Bits && Operand->comesPacked());
  };
  return Function.OnPacked && llvm::all_of(getOperands(), Fits)
             ? applyPacked(Code, Part, Bits)
             : nullptr;
}

CustomExpr::CustomExpr(Location Loc, Type ElementType, ArrayRef<int64_t> Sizes,
                       ArrayRef<const Expr *> Operands, unsigned Cost,
                       Callback Emit, const DimSet &Kept,
                       bool UsesCrossLaneUnit, Callback EmitPacked)
    : ExprOfKind(Loc, ElementType, Sizes, Operands, Cost, false),
      Emit(std::move(Emit)), EmitPacked(std::move(EmitPacked)) {
  CrossesLanes |= UsesCrossLaneUnit;
  if (!Operands.empty())
    for (auto [Dim, Size] : llvm::enumerate(Sizes))
      Lanes.Blocked[Dim] = Size > 1;
  for (BufferUse &Use : Reads)
    for (auto [Dim, Axis] : llvm::enumerate(Use.Axes))
      if (!Kept[Dim])
        Axis.reset();
}

void CustomExpr::start(Body &Code, const Window &Part) const {
  Code.get(this, Part);
}

IotaExpr::IotaExpr(Location Loc, ArrayRef<int64_t> Sizes,
                   ArrayRef<int64_t> Steps)
    : ExprOfKind(Loc, IntegerType::get(Loc.getContext(), 32), Sizes,
                 ArrayRef<const Expr *>(), 1, true),
      Steps(Steps) {}

Value IotaExpr::emit(Body &Code, const Window &Part) const {
  SmallVector<std::optional<LinearIndex>, RegisterHeight> Starts;
  for (const Position &Row : Part.Rows) {
    LinearIndex &Start = *Starts.emplace_back(0);
    for (auto [Index, Step] : llvm::zip_equal(Row, Steps))
      Start = Start + Index * Step;
  }
  RegisterBuilder &B = Code.getBuilder();
  Value Result = Code.spread(Starts);
  if (!Part.LaneDim || Steps[*Part.LaneDim] == 0)
    return Result;
  return B.addMultiple(Result, B.getLaneNumbers(), Steps[*Part.LaneDim]);
}
