//===- Relayout.cpp - Changes what runs along lanes -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A load can put any rows in a register, and can rotate or broadcast lanes. So
// a change of layout needs work of its own only when the lanes must run along
// another dimension. From the cheapest, the ways are: leave it to the operands,
// a shuffle of lanes, the transpose unit, rows scattered into flat scratch for
// a reshape, and one element at a time, which always works.
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "Planner.h"
#include "tile/Cost/Tuning.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

static OptionalDim findLast(const DimSet &Dims) {
  if (Dims.none())
    return std::nullopt;
  return llvm::Log2_64(Dims.to_ullong());
}

/// A dimension along which the loads already have their lanes.
static OptionalDim findFreeLanes(const Expr *Vector) {
  return findLast(Vector->getLanes().Native & ~Vector->getLanes().Blocked);
}

static unsigned findLastLongDim(const Expr *Vector) {
  return *RegisterLayout(Vector->getShape(), std::nullopt).getSublaneDim();
}

/// Whether scratch in \p Layout is mostly padding, and so large that it may not
/// fit.
static bool wastesVMEM(const RegisterLayout &Layout, const Generation &Chip) {
  int64_t Registers = Layout.getNumRegisters();
  return Registers * NumWords > 2 * llvm::product_of(Layout.getShape()) &&
         uint64_t(Registers) * RegisterBytes > Chip.getMemoryBytes(VMEM) / 2;
}

RegisterLayout Planner::chooseLayout(const Expr *Vector) const {
  const LaneSupport &Lanes = Vector->getLanes();
  OptionalDim Dim = findFreeLanes(Vector);
  if (!Dim || !Lanes.Anchored[*Dim])
    Dim = findLast(Lanes.Anchored);
  // Where operands disagree, padding may decide.
  auto CountRegisters = [&](OptionalDim Along) {
    return RegisterLayout(Vector->getShape(), Along).getNumRegisters();
  };
  if (Dim && Lanes.Blocked[*Dim])
    for (unsigned Other : llvm::seq(*Dim))
      if (Lanes.Anchored[Other] &&
          Tuning::MinLayoutGain * CountRegisters(Other) <= CountRegisters(Dim))
        Dim = Other;
  // What is only broadcast is cheap to turn.
  if (!Dim && Lanes.Native.any())
    Dim = findLastLongDim(Vector);
  if (unsigned Last = Vector->getRank() - 1;
      !Dim && Vector->getRank() > 0 &&
      (!Lanes.Blocked[Last] || Lanes.Repeated[Last]))
    Dim = Last;
  return {Vector->getShape(), Dim, Lanes.CanReplicate};
}

const Expr *Planner::relayout(const Expr *Vector,
                              const RegisterLayout &Layout) {
  if (OptionalDim Dim = Layout.getLaneDim())
    return alongLanes(Vector, *Dim);
  return withoutLanes(Vector, Layout.isReplicated());
}

const Expr *Planner::withoutLanes(const Expr *Vector, bool Replicate) {
  if (Vector->getLanes().Native.none())
    return Vector;
  ArrayRef<int64_t> Sizes = Vector->getShape();
  unsigned From = *chooseLayout(Vector).getLaneDim();
  // Each row of lanes takes a whole square, so short rows are turned first.
  if (unsigned Longest = llvm::max_element(Sizes) - Sizes.begin();
      Replicate && Tuning::MinLayoutGain * Sizes[From] <=
                       std::min(Sizes[Longest], RegisterWidth))
    From = Longest;
  return transposeLanes(*this, alongLanes(Vector, From), From,
                        {Sizes, std::nullopt, Replicate});
}

static const Expr *findBlockingMove(const Expr *Vector, unsigned Dim) {
  while (Vector->getAs<ApplyOp>()) {
    const auto *Next = llvm::find_if(Vector->getOperands(), [&](const Expr *E) {
      return E->getLanes().Blocked[Dim];
    });
    if (Next == Vector->getOperands().end())
      return nullptr;
    Vector = *Next;
  }
  return Vector->getAs<RemapOp>() ? Vector : nullptr;
}

const Expr *Planner::alongLanes(const Expr *Vector, unsigned Dim) {
  if (Vector->getShape()[Dim] == 1)
    return withoutLanes(Vector, /*Replicate=*/false);
  if (!Vector->getLanes().Blocked[Dim])
    return Vector;
  if (const Expr *Known = Relayouts.lookup({Vector, Dim}))
    return Known;

  // The work belongs to the line that moved the elements, or else to the user.
  const Expr *Cause = findBlockingMove(Vector, Dim);
  ScopedLocation Scope(B, Cause ? Cause->getLoc() : B.getLoc());
  const Expr *Result = unblockLanes(Vector, Dim);

  return Relayouts[{Vector, Dim}] = Result;
}

const Expr *Planner::unblockLanes(const Expr *Vector, unsigned Dim) {
  if (Vector->getAs<RemapOp>())
    return unblockMove(Vector, Dim);
  if (auto Join = Vector->getAs<JoinOp>())
    return alongLanes(
        materialize(Vector, {Vector->getShape(), Join.getLanes()}), Dim);

  // One transpose of the result is better than one for each operand.
  OptionalDim From = findFreeLanes(Vector);
  const LaneSupport &Lanes = Vector->getLanes();
  bool IsColumn = Vector->getNumElements() == Vector->getShape()[Dim] &&
                  !Lanes.Native[Dim] && !Lanes.Repeated[Dim];
  // Narrow elements go through the unit two at a time.
  bool Widens = Vector->getOperands().size() == 1 && Vector->getBits() == 32 &&
                Vector->getOperand()->getBits() == 16;
  if (!Vector->getAs<ApplyOp>() || IsColumn ||
      (From && Lanes.Anchored[*From] && !Widens))
    return transposeLanes(*this, Vector, From, {Vector->getShape(), Dim});
  if (Vector->getBits() == 16 && Lanes.Anchored.count() == 1 &&
      !Lanes.Anchored[Dim]) {
    From = findLast(Lanes.Anchored);
    if (const Expr *Whole = alongLanes(Vector, *From);
        Whole->getLanes().Blocked[Dim])
      return transposeLanes(*this, Whole, From, {Vector->getShape(), Dim});
  }

  ScopedLocation Scope(B, Vector->getLoc());
  auto Turn = [&](const Expr *Operand) { return alongLanes(Operand, Dim); };
  return reapply(Vector, Vector->getShape(),
                 llvm::map_to_vector(Vector->getOperands(), Turn));
}

/// Whether \p Moved, which repeats each element along \p Dim, takes fewer
/// gathers than pushes to the transpose unit. That takes a whole square for a
/// row of any length.
static bool spreadsShortRows(Planner &P, const Expr *Moved, unsigned Dim) {
  const Expr *Source = Moved->getOperand();
  if (Source->getLanes().Native.none())
    return false;
  ArrayRef<int64_t> Sizes = Source->getShape();
  auto CountSquares = [&](int64_t Length) {
    return Source->getNumElements() / Length *
           llvm::divideCeilSigned(Length, RegisterWidth);
  };
  int64_t Squares =
      std::min(CountSquares(Sizes[*P.chooseLayout(Source).getLaneDim()]),
               CountSquares(*llvm::max_element(Sizes)));
  Shape Once(Moved->getShape());
  Once[Dim] = RegisterWidth;
  return 2 * RegisterLayout(Once, Dim).getNumRegisters() <=
         Squares * RegisterWidth / RegisterHeight;
}

/// Takes as many moves together as one map can say. Returns null unless that
/// scatters lanes or spreads short rows, and a shuffle suits.
static const Expr *shuffleMoves(Planner &P, const Expr *Moved, unsigned Dim) {
  IndexMap Map = Moved->getMap();
  const Expr *Source = Moved->getOperand();
  for (; Source->getAs<RemapOp>(); Source = Source->getOperand()) {
    std::optional<IndexMap> Both = Source->getMap().after(Map);
    if (!Both)
      break;
    Map = std::move(*Both);
  }
  bool Spreads =
      Moved->getMap().getLaneImage(Dim).Kind == LaneImage::Repeated &&
      spreadsShortRows(P, Moved, Dim);
  if (!Spreads && Map.getLaneImage(Dim).Kind != LaneImage::Scattered)
    return nullptr;
  return shuffleLanes(P, Source, Map, Dim);
}

const Expr *Planner::unblockMove(const Expr *Moved, unsigned Dim) {
  const Expr *Source = Moved->getOperand();
  const IndexMap &Map = Moved->getMap();
  LaneImage Image = Map.getLaneImage(Dim);
  // Rows that are broadcast are shuffled before that.
  if (Image.Kind != LaneImage::Run ||
      Moved->getNumElements() < RegisterHeight * Source->getNumElements())
    if (const Expr *Shuffled = shuffleMoves(*this, Moved, Dim))
      return Shuffled;
  RegisterLayout Wanted(Moved->getShape(), Dim);
  OptionalDim From = findFreeLanes(Moved);

  if (Image.Kind == LaneImage::Repeated) {
    // Broadcast across lanes once, not once for each column of registers.
    Source = withoutLanes(Source, /*Replicate=*/true);
    if (!Source->getLanes().CanReplicate)
      Source = materialize(Source, {Source->getShape(), std::nullopt, true});
    return remap(Source, Map);
  }

  if (Image.Kind == LaneImage::Run) {
    bool IsSmaller = Moved->getNumElements() < Source->getNumElements();
    if (IsSmaller && (From || Moved->getLanes().Native.none()))
      return transposeLanes(*this, Moved, From, Wanted);
    Source = alongLanes(Source, Image.Dim);
    if (Source->getLanes().NeedsAlignment[Image.Dim] && !Image.KeepsAlignment)
      Source = materialize(Source, {Source->getShape(), Image.Dim});
    return remap(Source, Map);
  }

  if (From)
    return transposeLanes(*this, Moved, From, Wanted);
  if (Moved->isReshape() &&
      Map.getLaneImage(findLastLongDim(Moved)).Kind == LaneImage::Scattered)
    return alongLanes(reshapeThroughMemory(Moved), Dim);
  // Rows can be scattered freely, so turn the lanes into rows and back.
  for (unsigned Other : llvm::reverse(llvm::seq(Moved->getRank())))
    if (LaneImage Run = Map.getLaneImage(Other); Run.Kind == LaneImage::Run) {
      if (Source->getLanes().Blocked[Run.Dim] &&
          wastesVMEM({Source->getShape(), Run.Dim}, B.getGeneration()))
        continue;
      const Expr *Turned = alongLanes(Source, Run.Dim);
      if (Turned->getLanes().NeedsAlignment[Run.Dim])
        Turned = materialize(Turned, {Source->getShape(), Run.Dim});
      return transposeLanes(*this, remap(Turned, Map), Other, Wanted);
    }
  B.remark("moves one element at a time");
  return transposeLanes(*this, Moved, std::nullopt, Wanted);
}

const Expr *Planner::reshapeThroughMemory(const Expr *Reshaped) {
  B.remark("reshapes through memory, one row at a time");
  ScopedLocation Scope(B, Mark::Relayout);
  const Expr *Source = Reshaped->getOperand();
  int64_t Count = Source->getNumElements();
  // Short rows would waste scratch, so they go from the unit to the line.
  unsigned Last = findLastLongDim(Source);
  ArrayRef<int64_t> Sizes = Source->getShape();
  if (!findFreeLanes(Source) && wastesVMEM({Sizes, Last}, B.getGeneration()))
    Source = alongLanes(Source, llvm::max_element(Sizes) - Sizes.begin());
  if (OptionalDim From = findFreeLanes(Source);
      From && Source->getLanes().Blocked[Last])
    Source = transposeLanes(*this, Source, From, {Source->getShape(), Last});
  View Flat = createScratch({Count, 0}, Source->getElementType());
  store({Flat.Storage, IndexMap::reshape(Source->getShape(), Count),
         Flat.ElementType},
        Source);
  return reshape(read(Flat), Reshaped->getShape());
}

const Expr *Planner::moveByElements(const Expr *Vector) {
  if (Vector->getNumElements() == 1)
    return Vector;
  B.remark("moves one element at a time");
  return transposeLanes(*this, Vector, std::nullopt,
                        {Vector->getShape(), findLastLongDim(Vector)});
}
