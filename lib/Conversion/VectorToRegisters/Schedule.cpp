//===- Schedule.cpp - Loops that write buffers ----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Schedule.h"
#include "MatrixProduct.h"
#include "Pipeline.h"
#include "Planner.h"
#include "RegisterBuilder.h"
#include "tile/Cost/Tuning.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <algorithm>

using namespace mlir;
using namespace tile;
using namespace tile::vreg;

static void
forEachBoxFrom(RegisterBuilder &B, ArrayRef<int64_t> Sizes,
               ArrayRef<int64_t> Steps, Position &Origin, Shape &Extents,
               unsigned Dim,
               function_ref<void(const Position &, ArrayRef<int64_t>)> Visit) {
  if (Dim == Sizes.size())
    return Visit(Origin, Extents);
  auto Descend = [&](const LinearIndex &Start, int64_t Extent) {
    Origin[Dim] = Start;
    Extents[Dim] = Extent;
    forEachBoxFrom(B, Sizes, Steps, Origin, Extents, Dim + 1, Visit);
  };
  B.loop(Sizes[Dim] / Steps[Dim], [&](const LinearIndex &Step) {
    Descend(Step * Steps[Dim], Steps[Dim]);
  });
  if (int64_t Rest = Sizes[Dim] % Steps[Dim])
    Descend(Sizes[Dim] - Rest, Rest);
}

void vreg::forEachBox(
    RegisterBuilder &B, ArrayRef<int64_t> Sizes, ArrayRef<int64_t> Steps,
    function_ref<void(const Position &, ArrayRef<int64_t>)> Visit) {
  Position Origin(Sizes.size());
  Shape Extents(Sizes.size());
  forEachBoxFrom(B, Sizes, Steps, Origin, Extents, 0, Visit);
}

/// How many of \p Count things to take at a time: near \p Limit, and without a
/// remainder if that costs little.
static int64_t chooseUnrollFactor(int64_t Count, int64_t Limit) {
  for (int64_t Factor = std::min(Count, Limit); 2 * Factor >= Limit; --Factor)
    if (Count % Factor == 0)
      return Factor;
  return std::clamp<int64_t>(Limit, 1, Count);
}

/// The box that one iteration of a nest covers.
static Shape chooseSteps(const Nest &Loops, int64_t MaxPromoted) {
  const RegisterLayout &Layout = Loops.getLayout();
  ArrayRef<int64_t> Sizes = Layout.getShape();
  int64_t Affordable =
      std::max<int64_t>(Tuning::MaxBodyCost / Loops.getCost(), 1);
  if (Layout.getNumRegisters() <= std::min(MaxPromoted, Affordable))
    return Shape(Sizes);

  int64_t Registers =
      std::clamp<int64_t>(Tuning::BodyCost / Loops.getCost(),
                          Tuning::MinBodyRegisters, Tuning::MaxBodyRegisters);
  Shape Unit = Layout.getRegisterShape(RegisterHeight * Loops.getPacking());
  Shape Factors(Sizes.size(), 1);
  int64_t Budget = std::max<int64_t>(
      std::min(Registers, Affordable) / Loops.getPacking(), 1);
  auto Grow = [&](unsigned Dim, int64_t Limit) {
    Factors[Dim] = 1;
    Factors[Dim] = chooseUnrollFactor(
        llvm::divideCeilSigned(Sizes[Dim], Unit[Dim]),
        std::max<int64_t>(Limit / llvm::product_of(Factors), 1));
  };
  Grow(*Layout.getSublaneDim(),
       std::min(Budget, Tuning::PreferredStrips / Loops.getPacking()));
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

bool Nest::crossesLanes() const {
  return llvm::any_of(Statements, [&](const Statement &Next) {
    return Next.Source->crossesLanes() ||
           (Layout.isReplicated() && !Next.Source->getLanes().CanReplicate);
  });
}

void Nest::initializeTotals(RegisterBuilder &B, bool CoversRows) const {
  if (Feeder)
    Feeder->initializeTotals(B, /*CoversRows=*/true);
  for (const Statement &Next : Statements)
    if (Next.Initializer && !(CoversRows && Next.TotalsRows))
      Next.Initializer->emit(B);
}

void Nest::emit(RegisterBuilder &B) const {
  ScopedLocation Scope(B, getLoc());
  if (Producer) {
    initializeTotals(B, /*CoversRows=*/false);
    return Producer->Emit(*this);
  }
  Shape Steps = chooseSteps(*this, B.getMaxPromotedRegisters());
  OptionalDim Lanes = Layout.getLaneDim();
  bool CoversRows = Lanes && Steps[*Lanes] >= Layout.getShape()[*Lanes];
  initializeTotals(B, CoversRows);
  forEachBox(B, Layout.getShape(), Steps,
             [&](const Position &Origin, ArrayRef<int64_t> Extents) {
               NestBody(B, CoversRows).run(*this, Layout, Origin, Extents);
             });
}

void NestBody::runOnRows(const Nest &Owner, ArrayRef<int64_t> Sizes,
                         const Position &Origin, int64_t Height, int64_t Width,
                         bool OnlyStart) {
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
  if (!OnlyStart)
    return run(Owner, Layout, Start, Extents);
  for (const Window &Part : Layout.cover(Start, Extents, RegisterHeight))
    for (const Statement &Next : Owner.getStatements())
      if (Next.Source->crossesLanes())
        Next.Source->start(*this, Part);
}

void NestBody::run(const Nest &Owner, const RegisterLayout &Layout,
                   const Position &Origin, ArrayRef<int64_t> Extents) {
  // Finishing one window before starting the next keeps few registers live.
  for (const Window &Tall :
       Layout.cover(Origin, Extents, RegisterHeight * Owner.getPacking()))
    for (const Statement &Next : Owner.getStatements()) {
      ScopedLocation Scope(getBuilder(), Next.Loc);
      int64_t Height =
          RegisterHeight * Next.Target.Storage->getLayout().getPacking();
      for (int64_t Row = 0; Row < Tall.getHeight(); Row += Height)
        if (Next.Combiner)
          accumulate(Next, Tall.takeRows(Row, Height));
        else
          store(Next, Tall.takeRows(Row, Height));
    }
}

void NestBody::store(const Statement &Store, const Window &Part) {
  const View &Target = Store.Target;
  if (!Store.Mask && Target.isPackedAlike(*this, Part)) {
    Value Words = getPacked(Store.Source, Part);
    if (Store.Result)
      define(Store.Result, Part, Words, /*IsPacked=*/true);
    return Target.storePacked(*this, Part, Words);
  }

  // Rows that lie a word's worth apart never share a word.
  int64_t Packing = Target.Storage->getLayout().getPacking();
  for (int64_t First : llvm::seq(std::min(Packing, Part.getHeight()))) {
    Window Rows = Part.takeRows(First, RegisterHeight, Packing);
    Value Register = get(Store.Source, Rows);
    Value Mask = Store.Mask ? get(Store.Mask, Rows) : nullptr;
    if (Store.Result)
      define(Store.Result, Rows, Register);
    Target.store(*this, Rows, Register, Mask);
  }
}

void NestBody::accumulate(const Statement &Update, const Window &Part) {
  Value Register = get(Update.Source, Part);
  auto [Entry, IsNew] = TotalNumbers.try_emplace(
      {&Update, Update.Target.Map.apply(Part, getIndices())}, Totals.size());
  if (IsNew) {
    Totals.push_back({&Update, Part, Register});
    return;
  }
  Value &Sum = Totals[Entry->second].Register;
  Sum = getBuilder().combine(*Update.Combiner, Sum, Register);
}

NestBody::~NestBody() {
  for (auto &[Update, Part, Register] : Totals) {
    ScopedLocation Scope(getBuilder(), Update->Loc);
    bool IsFirst = CoversRows && Update->TotalsRows &&
                   Part.Rows.front()[*Part.LaneDim] == 0;
    if (!IsFirst)
      Register = getBuilder().combine(
          *Update->Combiner, Update->Target.load(*this, Part), Register);
    Update->Target.store(*this, Part, Register);
  }
}

static bool areSame(const View *First, const View *Second) {
  return First && Second && First->isSameAs(*Second);
}

void Nest::noteUse(Value Root, const Usage &Use) {
  auto [Entry, IsNew] = Uses.try_emplace(Root, Use);
  Entry->second.IsWritten |= Use.IsWritten;
  if (!IsNew && !areSame(Entry->second.Pointwise, Use.Pointwise))
    Entry->second.Pointwise = nullptr;
}

void Nest::noteReads(const Expr *Input, bool KeepPointwise) {
  for (const BufferUse &Read : Input->getReads())
    noteUse(Read.Storage->getRoot(),
            {KeepPointwise ? Read.Pointwise : nullptr, /*IsWritten=*/false});
}

Nest::Dependence Nest::getDependence(const Nest &Later) const {
  Dependence Result = Dependence::None;
  for (const auto &[Root, Use] : Later.Uses) {
    auto Mine = Uses.find(Root);
    if (Mine == Uses.end() || !(Use.IsWritten || Mine->second.IsWritten))
      continue;
    if (!areSame(Use.Pointwise, Mine->second.Pointwise))
      return Dependence::Other;
    Result = Dependence::Pointwise;
  }
  return Result;
}

bool Nest::canAbsorb(const Nest &Later) const {
  if (Layout != Later.Layout)
    return false;
  if (!Producer)
    return true;
  // Totals are kept for each sublane, so they need the layout's own rows.
  if (Later.Statements.front().Combiner &&
      Producer->RowDim != Layout.getSublaneDim())
    return false;
  // Scratch that is mostly padding may not even fit.
  if (!getProduct() && Statements.size() == 1 &&
      Layout.getNumRegisters() >
          Tuning::MaxWastedRegisters +
              llvm::product_of(Layout.getShape()) / NumWords * 2)
    return true;
  return Cost + Later.Cost <= Tuning::MaxDrivenCost && !Later.crossesLanes();
}

void Nest::absorb(const Nest &Later) {
  llvm::append_range(Statements, Later.Statements);
  for (const auto &[Root, Use] : Later.Uses)
    noteUse(Root, Use);
  Packing = std::max(Packing, Later.Packing);
  Cost += Later.Cost;
}

Nest Schedule::makeNest(const RegisterLayout &Layout, const Statement &Added) {
  Nest Single(Layout);
  Single.Statements.push_back(Added);
  Single.Packing = Added.Target.Storage->getLayout().getPacking();
  Single.Cost = Added.Target.getCost();
  const View *Target = &Targets.emplace_back(Added.Target);
  Single.noteUse(Target->Storage->getRoot(),
                 {Added.Combiner ? nullptr : Target, /*IsWritten=*/true});
  for (const Expr *Input : {Added.Source, Added.Mask}) {
    if (!Input)
      continue;
    Single.Cost += Input->getCost();
    Single.noteReads(Input, /*KeepPointwise=*/true);
  }
  return Single;
}

auto Schedule::getRecentNests() {
  return llvm::reverse(
      MutableArrayRef(Nests).take_back(Tuning::MaxNestsPassed));
}

void Schedule::addDriven(const RegisterLayout &Layout, const Statement &Added,
                         const Driver &Producer) {
  Nest Driven = makeNest(Layout, Added);
  Driven.Producer = Producer;
  for (const Expr *Operand : Producer.Operands)
    Driven.noteReads(Operand, /*KeepPointwise=*/false);
  if (!Producer.Streamed)
    return Nests.push_back(std::move(Driven));

  // Move up to the nest that computes the streamed operand, if nothing else
  // that is needed comes from there or later.
  Nest Stream(
      RegisterLayout::getRowMajor(dropUnitDims(Producer.Streamed->getShape())));
  Stream.noteReads(Producer.Streamed, /*KeepPointwise=*/true);
  Nest *Source = nullptr;
  for (Nest &Earlier : getRecentNests()) {
    if (Earlier.getDependence(Driven) != Nest::Dependence::None)
      break;
    Nest::Dependence Link = Earlier.getDependence(Stream);
    if (Link == Nest::Dependence::Pointwise && !Earlier.Producer &&
        Earlier.Layout == Stream.Layout &&
        Earlier.Cost <= Tuning::MaxDrivenCost && !Earlier.crossesLanes())
      Source = &Earlier;
    if (Link != Nest::Dependence::None)
      break;
  }
  Driven.noteReads(Producer.Streamed, /*KeepPointwise=*/false);
  if (!Source)
    return Nests.push_back(std::move(Driven));

  for (const auto &[Root, Use] : Source->Uses)
    Driven.noteUse(Root, {nullptr, Use.IsWritten});

  Driven.Feeder = std::make_unique<Nest>(std::move(*Source));
  *Source = std::move(Driven);
}

void Schedule::add(const RegisterLayout &Layout, const Statement &Added) {
  Nest Single = makeNest(Layout, Added);
  // The statement can move up until it meets a nest that it depends on. That
  // nest is the best to join, as it has a value that the statement wants.
  Nest *Host = nullptr;
  for (Nest &Earlier : getRecentNests()) {
    Nest::Dependence Link = Earlier.getDependence(Single);
    if (Link == Nest::Dependence::Other)
      break;
    bool IsWanted =
        Link == Nest::Dependence::Pointwise || (!Host && !Earlier.Producer);
    if (IsWanted && Earlier.canAbsorb(Single))
      Host = &Earlier;
    if (Link == Nest::Dependence::Pointwise)
      break;
  }
  if (Host)
    Host->absorb(Single);
  else
    Nests.push_back(std::move(Single));
}

void Schedule::addUpdate(const RegisterLayout &Layout, Statement Update,
                         const RegisterLayout &TargetLayout,
                         const Statement &Initializer) {
  Update.Initializer =
      std::make_shared<Nest>(makeNest(TargetLayout, Initializer));
  add(Layout, Update);
}

void Schedule::flush(Planner &P) {
  for (ArrayRef<Nest> Rest = Nests; !Rest.empty();)
    if (Rest.front().getProduct())
      Rest = Rest.drop_front(emitPipeline(P, Rest));
    else
      Rest.consume_front().emit(P.getBuilder());
  Nests.clear();
  Targets.clear();
}
