//===- Loops.cpp - The loops of a nest ------------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Loops.h"
#include "Expressions.h"
#include "tile/Cost/Tuning.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

namespace {
/// Emits loops over boxes that cover an array. A box measures the steps, or
/// less at an edge, where it has code of its own.
class BoxLoops {
public:
  using Visitor = function_ref<void(const Position &, ArrayRef<int64_t>)>;

  BoxLoops(RegisterBuilder &B, ArrayRef<int64_t> Sizes, ArrayRef<int64_t> Steps)
      : B(B), Sizes(Sizes), Steps(Steps), Origin(Sizes.size()), Extents(Steps),
        Order(llvm::to_vector(llvm::seq<unsigned>(Sizes.size()))) {}

  /// Only the innermost loop is pipelined, and it should fill seldom. This puts
  /// the longest there, and joins others to it until it has \p Trips.
  void lengthenInnermost(int64_t Trips);
  void emit(Visitor Visit) { emitFrom(0, Visit); }

private:
  int64_t getTrips(unsigned Dim) const { return Sizes[Dim] / Steps[Dim]; }
  void emitFrom(size_t Depth, Visitor Visit);
  void emitJoined(Visitor Visit);

  RegisterBuilder &B;
  ArrayRef<int64_t> Sizes, Steps;
  Position Origin;
  Shape Extents;
  /// The dimensions with loops of their own, from the outside in.
  SmallVector<unsigned> Order;
  /// Those that share the innermost loop, the fastest first.
  SmallVector<unsigned> Joined;
  int64_t JoinedTrips = 1;
};
} // namespace

void BoxLoops::lengthenInnermost(int64_t Trips) {
  llvm::sort(Order, [&](unsigned First, unsigned Second) {
    return std::pair(getTrips(First), First) <
           std::pair(getTrips(Second), Second);
  });
  // Taking a trip's number apart is cheap only by powers of two.
  while (!Order.empty() && JoinedTrips < Trips &&
         llvm::isPowerOf2_64(JoinedTrips) && getTrips(Order.back()) > 1 &&
         Sizes[Order.back()] % Steps[Order.back()] == 0) {
    Joined.push_back(Order.pop_back_val());
    JoinedTrips *= getTrips(Joined.back());
  }
}

void BoxLoops::emitJoined(Visitor Visit) {
  B.loop(JoinedTrips, [&](LinearIndex Trip) {
    for (unsigned Dim : Joined) {
      LinearIndex Step = Trip;
      if (Dim != Joined.back()) {
        Step = B.getIndices().mod(Trip, getTrips(Dim));
        Trip = B.getIndices().floorDiv(Trip, getTrips(Dim));
      }
      Origin[Dim] = Step * Steps[Dim];
    }
    Visit(Origin, Extents);
  });
}

void BoxLoops::emitFrom(size_t Depth, Visitor Visit) {
  if (Depth == Order.size())
    return emitJoined(Visit);
  unsigned Dim = Order[Depth];
  auto Descend = [&](const LinearIndex &Start, int64_t Extent) {
    Origin[Dim] = Start;
    Extents[Dim] = Extent;
    emitFrom(Depth + 1, Visit);
  };
  B.loop(getTrips(Dim), [&](const LinearIndex &Step) {
    Descend(Step * Steps[Dim], Steps[Dim]);
  });
  if (int64_t Rest = Sizes[Dim] % Steps[Dim])
    Descend(Sizes[Dim] - Rest, Rest);
}

void nest::initializeTotals(NestBuilder &B, const LoopNest &Owner,
                            bool CoversRows) {
  if (const LoopNest *Feeder = Owner.getFeeder())
    initializeTotals(B, *Feeder, /*CoversRows=*/true);
  for (const Statement &Next : Owner.getStatements()) {
    AccumulateOp Update = Next.Update;
    if (!Update || (CoversRows && Update.getByRows()))
      continue;
    LoopNest Fill(Update, B.getAnalysis());
    emitLoops(B, Fill, Fill.chooseSteps(B.getGeneration()));
  }
}

void nest::emitLoops(NestBuilder &B, const LoopNest &Owner,
                     ArrayRef<int64_t> Steps) {
  ScopedLocation Scope(B, Owner.getLoc());
  const RegisterLayout &Layout = Owner.getLayout();
  OptionalDim Lanes = Layout.getLaneDim();
  bool CoversRows = Lanes && Steps[*Lanes] >= Layout.getShape()[*Lanes];
  initializeTotals(B, Owner, CoversRows);
  BoxLoops Loops(B, Layout.getShape(), Steps);
  // A joined loop computes its addresses, which would take too many scalar
  // registers while it waits for the cross-lane unit.
  if (llvm::none_of(Owner.getStatements(),
                    [](const Statement &Next) { return bool(Next.Update); }))
    Loops.lengthenInnermost(Owner.crossesLanes() || Owner.shiftsTargets()
                                ? 1
                                : Tuning::MinInnerTrips);
  Loops.emit([&](const Position &Origin, ArrayRef<int64_t> Extents) {
    NestBody(B, CoversRows).run(Owner, Layout, Origin, Extents);
  });
}

void NestBody::runOnRows(const LoopNest &Owner, ArrayRef<int64_t> Sizes,
                         const Position &Origin, int64_t Height,
                         int64_t Width) {
  Position Start;
  Shape Extents;
  for (auto [Index, Extent, Size] :
       llvm::zip_equal(Origin, Shape{1, Height, Width}, Sizes))
    if (Size != 1) {
      Start.push_back(Index);
      Extents.push_back(Extent);
    }
  RegisterLayout Layout = Owner.getLayout().withSublaneDim(
      RegisterLayout(Sizes, RowDim).dropUnitDims().getLaneDim());
  run(Owner, Layout, Start, Extents);
}

void NestBody::run(const LoopNest &Owner, const RegisterLayout &Layout,
                   const Position &Origin, ArrayRef<int64_t> Extents) {
  // Finishing one window before starting the next keeps few registers live.
  for (const Window &Tall :
       Layout.cover(Origin, Extents, RegisterHeight * Owner.getPacking()))
    for (const Statement &Next : Owner.getStatements()) {
      ScopedLocation Scope(getBuilder(), Next.Loc);
      if (Next.PackedTerms && Tall.getHeight() % (2 * RegisterHeight) == 0) {
        for (int64_t Row = 0; Row < Tall.getHeight(); Row += 2 * RegisterHeight)
          accumulate(Next, Tall.takeRows(Row, 2 * RegisterHeight));
        continue;
      }
      int64_t Height =
          RegisterHeight * Next.getView().Storage->getLayout().getPacking();
      for (int64_t Row = 0; Row < Tall.getHeight(); Row += Height)
        if (Next.Update)
          accumulate(Next, Tall.takeRows(Row, Height));
        else
          assign(Next, Tall.takeRows(Row, Height));
    }
}

void NestBody::assign(const Statement &Store, const Window &Part) {
  const View &Target = Store.getView();
  // Users of the same view need not load it.
  bool IsForwarded = !Store.Mask && !Store.Target->getValue().hasOneUse();
  if (!Store.Mask && isPackedAlike(Target, Part)) {
    Value Words = getPacked(Store.Source, Part);
    if (IsForwarded)
      define(Store.Target, Part, Words, /*IsPacked=*/true);
    return storePacked(Target, Part, Words);
  }

  // Rows that lie a word's worth apart never share a word.
  int64_t Packing = Target.Storage->getLayout().getPacking();
  for (int64_t First : llvm::seq(std::min(Packing, Part.getHeight()))) {
    Window Rows = Part.takeRows(First, RegisterHeight, Packing);
    Value Register = get(Store.Source, Rows);
    Value Mask = Store.Mask ? get(Store.Mask, Rows) : nullptr;
    if (IsForwarded)
      define(Store.Target, Rows, Register);
    store(Target, Rows, Register, Mask);
  }
}

void NestBody::accumulate(const Statement &Update, const Window &Part) {
  RegisterBuilder &B = getBuilder();
  bool IsPacked = Part.getHeight() > RegisterHeight;
  Value Register =
      IsPacked ? getPacked(Update.PackedTerms, Part) : get(Update.Source, Part);
  auto [Entry, IsNew] = TotalNumbers.try_emplace(
      {&Update, Update.getView().Map.apply(Part, getIndices())}, Totals.size());
  if (IsNew) {
    Totals.push_back({&Update, Part, Register});
    return;
  }
  Value &Sum = Totals[Entry->second].Register;
  vector::CombiningKind Kind = AccumulateOp(Update.Update).getKind();
  if (!IsPacked)
    Sum = B.combine(Kind, Sum, Register);
  else
    Sum = B.callForWords(Kind == vector::CombiningKind::MAXIMUMF ? "max.bf16"
                                                                 : "min.bf16",
                         {Sum, Register});
}

void NestBody::addToTotals(const Statement &Update, const Window &Part,
                           Value Register) {
  AccumulateOp Op = Update.Update;
  bool IsFirst =
      CoversRows && Op.getByRows() && Part.Rows.front()[*Part.LaneDim] == 0;
  if (!IsFirst)
    Register = getBuilder().combine(Op.getKind(), load(Update.getView(), Part),
                                    Register);
  store(Update.getView(), Part, Register);
}

NestBody::~NestBody() {
  RegisterBuilder &B = getBuilder();
  for (auto &[Update, Part, Register] : Totals) {
    ScopedLocation Scope(B, Update->Loc);
    bool IsPacked = Part.getHeight() > RegisterHeight;
    for (int64_t Row = 0; Row < Part.getHeight(); Row += RegisterHeight)
      addToTotals(
          *Update, Part.takeRows(Row, RegisterHeight),
          IsPacked ? B.unpack(Register, B.getBF16Type(), Row / RegisterHeight)
                   : Register);
  }
}
