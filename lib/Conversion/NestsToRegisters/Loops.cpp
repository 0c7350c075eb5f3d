//===- Loops.cpp - The loops of a nest ------------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Loops.h"
#include "Expressions.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

using BoxVisitor = function_ref<void(const Position &, ArrayRef<int64_t>)>;

/// Makes a loop for each of \p Dims, the outermost first.
static void forEachBoxAlong(RegisterBuilder &B, ArrayRef<int64_t> Sizes,
                            ArrayRef<int64_t> Steps, Position &Origin,
                            Shape &Extents, ArrayRef<unsigned> Dims,
                            BoxVisitor Visit) {
  if (Dims.empty())
    return Visit(Origin, Extents);
  unsigned Dim = Dims.front();
  auto Descend = [&](const LinearIndex &Start, int64_t Extent) {
    Origin[Dim] = Start;
    Extents[Dim] = Extent;
    forEachBoxAlong(B, Sizes, Steps, Origin, Extents, Dims.drop_front(), Visit);
  };
  B.loop(Sizes[Dim] / Steps[Dim], [&](const LinearIndex &Step) {
    Descend(Step * Steps[Dim], Steps[Dim]);
  });
  if (int64_t Rest = Sizes[Dim] % Steps[Dim])
    Descend(Sizes[Dim] - Rest, Rest);
}

void nest::forEachBox(RegisterBuilder &B, ArrayRef<int64_t> Sizes,
                      ArrayRef<int64_t> Steps, BoxVisitor Visit,
                      bool LongestInside) {
  Position Origin(Sizes.size());
  Shape Extents(Sizes.size());
  auto Dims = llvm::to_vector(llvm::seq<unsigned>(Sizes.size()));
  if (LongestInside)
    llvm::sort(Dims, [&](unsigned First, unsigned Second) {
      return std::pair(Sizes[First] / Steps[First], First) <
             std::pair(Sizes[Second] / Steps[Second], Second);
    });
  forEachBoxAlong(B, Sizes, Steps, Origin, Extents, Dims, Visit);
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
  // Only the innermost loop is pipelined, and it should fill seldom.
  bool IsPointwise =
      llvm::none_of(Owner.getStatements(),
                    [](const Statement &Next) { return bool(Next.Update); });
  forEachBox(
      B, Layout.getShape(), Steps,
      [&](const Position &Origin, ArrayRef<int64_t> Extents) {
        NestBody(B, CoversRows).run(Owner, Layout, Origin, Extents);
      },
      IsPointwise);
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
  Value Register = get(Update.Source, Part);
  auto [Entry, IsNew] = TotalNumbers.try_emplace(
      {&Update, Update.getView().Map.apply(Part, getIndices())}, Totals.size());
  if (IsNew) {
    Totals.push_back({&Update, Part, Register});
    return;
  }
  Value &Sum = Totals[Entry->second].Register;
  Sum = getBuilder().combine(AccumulateOp(Update.Update).getKind(), Sum,
                             Register);
}

NestBody::~NestBody() {
  for (auto &[Update, Part, Register] : Totals) {
    ScopedLocation Scope(getBuilder(), Update->Loc);
    AccumulateOp Op = Update->Update;
    bool IsFirst =
        CoversRows && Op.getByRows() && Part.Rows.front()[*Part.LaneDim] == 0;
    if (!IsFirst)
      Register = getBuilder().combine(Op.getKind(),
                                      load(Update->getView(), Part), Register);
    store(Update->getView(), Part, Register);
  }
}
