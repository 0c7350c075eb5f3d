//===- Chain.cpp - Nests that can share a pipeline ------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/Nest/Analysis/Chain.h"
#include "tile/Cost/Costs.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/Nest/Analysis/Efforts.h"
#include "llvm/ADT/SetVector.h"
#include <algorithm>

using namespace mlir;
using namespace tile;
using namespace tile::nest;
using llvm::divideCeilSigned;

void RowFootprint::add(const Buffer *Storage, const AxisList &Axes,
                       ArrayRef<int64_t> Sizes, bool IsWritten) {
  Usage Use{Storage, {}, IsWritten};
  for (auto [Axis, Size] : llvm::zip_equal(Axes, Sizes)) {
    if (Size == 1 || Use.Axes.size() == NumRowDims)
      continue;
    if (!Axis)
      Use.Storage = nullptr;
    Use.Axes.push_back(Axis.value_or(MemoryAxis()));
  }
  Usage &Known = Uses.try_emplace(Storage->getRoot(), Use).first->second;
  Known.IsWritten |= IsWritten;
  if (!Known.hasSameRows(Use))
    Known.Storage = nullptr;
}

void RowFootprint::addReads(const Expr *Input, bool IsByRows) {
  for (const BufferUse &Read : Input->getReads()) {
    add(Read.Storage, Read.Axes, Input->getShape(), /*IsWritten=*/false);
    if (!IsByRows)
      Uses[Read.Storage->getRoot()].Storage = nullptr;
  }
}

void RowFootprint::addStatements(const LoopNest &Owner) {
  for (const Statement &Next : Owner.getStatements()) {
    const View &Target = Next.getView();
    add(Target.Storage, Target.getAxes(), Target.Map.getShape(),
        /*IsWritten=*/true);
    for (const Expr *Input : {Next.Source, Next.Mask})
      if (Input)
        addReads(Input);
  }
}

Dependence RowFootprint::getDependence(const RowFootprint &Other) const {
  Dependence Result = Dependence::None;
  for (const auto &[Root, Use] : Other.Uses) {
    auto Mine = Uses.find(Root);
    if (Mine == Uses.end() || !(Use.IsWritten || Mine->second.IsWritten))
      continue;
    if (!Use.hasSameRows(Mine->second))
      return Dependence::Other;
    Result = Dependence::Pointwise;
  }
  return Result;
}

int64_t RowFootprint::getDistance(const RowFootprint &Later) const {
  int64_t Greatest = Independent;
  for (const auto &[Root, Use] : Later.Uses) {
    auto Found = Uses.find(Root);
    if (Found == Uses.end() || !(Use.IsWritten || Found->second.IsWritten))
      continue;
    const Usage &Mine = Found->second;
    if (!Use.Storage || Use.Storage != Mine.Storage || Use.Axes.size() != 1 ||
        Mine.Axes.size() != 1 || Use.Axes[0].Dim != Mine.Axes[0].Dim)
      return AnyDistance;
    Greatest =
        std::max(Greatest, Use.Axes[0]
                               .Offset.getDistanceFrom(Mine.Axes[0].Offset)
                               .value_or(AnyDistance));
  }
  return Greatest;
}

bool RowFootprint::keepsToRows(const Buffer *Storage) const {
  auto Found = Uses.find(Storage->getRoot());
  return Found == Uses.end() ||
         (Found->second.Storage &&
          ArrayRef(Found->second.Axes) == ArrayRef(MemoryAxis{0, 0}));
}

StringRef nest::getPushPrefix(const Machine &Target) {
  return Target.has(Feature::MxuAccumulators) ? "mxu.add." : "mxu.push.";
}

StringRef nest::getStagePrefix(ProductOp Product) {
  return Product.getTransposedRhs() ? "mxu.weights.t." : "mxu.weights.";
}

int64_t nest::getRowsPerPush(const Expr *Operand) {
  return RegisterHeight * getPacking(Operand->getElementType());
}

int64_t nest::getWidth(const LoopNest &Owner) {
  const RegisterLayout &Layout = Owner.getLayout();
  return Layout.getLaneDim() ? Layout.getShape().back() : 1;
}

static ProductShape getShape(const LoopNest &Consumers, const Machine &Target,
                             int64_t Width) {
  const Expr *Product = Consumers.getDriver();
  auto Op = Product->getAs<ProductOp>();
  const Expr *Lhs = Product->getOperand(0), *Rhs = Product->getOperand(1);
  int64_t Edge = Target.getGeneration().MatrixEdge;
  int64_t Rows = getRowsPerPush(Lhs);
  int64_t Pops = Rows / RegisterHeight * Edge / RegisterWidth;
  int64_t Along = std::min(Edge, Op.getDepth());
  int64_t Across = std::min(Edge, Width);
  if (Op.getTransposedRhs())
    std::swap(Along, Across);
  int64_t WeightPushes = divideCeilSigned(Along, getRowsPerPush(Rhs));
  auto GetInterval = [&](const Twine &Name) -> int64_t {
    return Target.getTiming(Name.str()).Interval;
  };
  // An f32 holds the sum of only so many products of bytes.
  constexpr int64_t MaxExactDepth = 1024;
  bool SumsExactly = Op.getDepth() <= MaxExactDepth ||
                     Lhs->getElementType().isInteger() ||
                     !Product->getElementType().isInteger();
  ProductShape Squares{
      divideCeilSigned(Op.getDepth(), Edge),
      divideCeilSigned(Width, Edge),
      Rows,
      std::max(GetInterval(getPushPrefix(Target) +
                           getMatrixFormat(Lhs->getElementType())),
               Pops * GetInterval("mxu.pop")),
      WeightPushes * GetInterval(getStagePrefix(Op) +
                                 getMatrixFormat(Rhs->getElementType())) +
          GetInterval("mxu.latch"),
      Target.has(Feature::MxuAccumulators) && SumsExactly};

  int64_t Halves = divideCeilSigned(Across, RegisterWidth);
  Squares.ToStage =
      countOperand(Rhs, Op.getTransposedRhs() ? ColumnDim : RowDim, Halves) *
      double(divideCeilSigned(Along, RegisterHeight));
  Squares.ToStage.Pushes = double(WeightPushes * Halves);
  const LoopNest *Feeder = Consumers.getFeeder();
  int64_t Registers = divideCeilSigned(Op.getDepth(), RegisterWidth);
  Squares.Operand = countOperand(Lhs, RowDim, Registers, Feeder);
  if (Feeder)
    Squares.Feeder = countStatements(*Feeder, Registers);
  Squares.PushesPerStrip = double(Registers * RegisterHeight) / double(Rows);
  Squares.PopsPerStrip = Edge / RegisterWidth;
  return Squares;
}

Task nest::describe(const LoopNest &Owner, const Machine &Target,
                    int64_t Width) {
  Task Work{RegisterHeight * Owner.getPacking(),
            countStatements(Owner, divideCeilSigned(Width, RegisterWidth))};
  if (!Owner.getProduct()) {
    if (Owner.crossesLanes())
      Work.Latency = Costs(Target).getCrossLaneLatency();
    return Work;
  }
  const LoopNest *Feeder = Owner.getFeeder();
  Work.Product = getShape(Owner, Target, Width);
  Work.Granule =
      std::max({Work.Granule, Work.Product->RowsPerPush,
                RegisterHeight *
                    std::max<int64_t>(Feeder ? Feeder->getPacking() : 1, 2)});
  return Work;
}

/// The dimensions that number the rows of a nest without a driver, unless its
/// lanes run along another than the last.
static std::optional<ArrayRef<int64_t>> getRowShape(const LoopNest &Owner) {
  ArrayRef<int64_t> Sizes = Owner.getLayout().getShape();
  OptionalDim Lanes = Owner.getLayout().getLaneDim();
  if (Owner.getDriver() || (Lanes && *Lanes + 1 != Sizes.size()))
    return std::nullopt;
  for (auto [Dim, Period] : llvm::enumerate(Owner.getPeriods()))
    if (Dim != Lanes && Period > 1)
      return std::nullopt;
  return Sizes.drop_back(Lanes ? 1 : 0);
}

bool Chain::canStart(const LoopNest &Owner) {
  std::optional<ArrayRef<int64_t>> Rows = getRowShape(Owner);
  return Owner.getProduct() || (Rows && !Rows->empty() && Rows->size() <= 2 &&
                                getWidth(Owner) <= Tuning::MaxPipelinedLanes);
}

static Shape findSizes(const LoopNest &First) {
  if (ProductOp Product = First.getProduct())
    return Product.getSizes();
  ArrayRef<int64_t> Rows = *getRowShape(First);
  return {Rows.size() == 2 ? Rows.front() : 1, Rows.back(), getWidth(First)};
}

static int64_t findChunkWidth(const LoopNest &Owner) {
  ProductOp Product = Owner.getProduct();
  return Product ? int64_t(Product.getWidth()) : getWidth(Owner);
}

int64_t Chain::getChunkWidth() const { return findChunkWidth(*Nests.front()); }

Chain::Chain(const LoopNest &First, const Machine &Target)
    : Target(Target), Sizes(findSizes(First)),
      RowShape(dropUnitDims(getSizes().drop_back())) {
  add(First, findFootprints(First), {});
}

bool Chain::hasSameRows(const LoopNest &Next) const {
  if (!coversRows() || Sizes[RowDim] == 1)
    return false;
  if (ProductOp Product = Next.getProduct())
    return Product.coversRows() &&
           ArrayRef<int64_t>(Product.getSizes()).drop_back() ==
               getSizes().drop_back();
  return getRowShape(Next) == ArrayRef(RowShape);
}

Chain::Footprints Chain::findFootprints(const LoopNest &Next) const {
  Footprints Found{RowFootprint(RowShape.size()),
                   RowFootprint(RowShape.size())};
  Found.Rest.addStatements(Next);
  if (Next.getProduct()) {
    Found.Pushes.addReads(Next.getDriver()->getOperand(0));
    Found.Pushes.addReads(Next.getDriver()->getOperand(1), /*IsByRows=*/false);
  }
  if (const LoopNest *Feeder = Next.getFeeder())
    Found.Pushes.addStatements(*Feeder);
  return Found;
}

void Chain::add(const LoopNest &Next, Footprints Found,
                ArrayRef<Task::Need> Needs) {
  Tasks.push_back(describe(Next, Target, findChunkWidth(Next)));
  llvm::append_range(Tasks.back().Needs, Needs);
  Nests.push_back(&Next);
  Uses.push_back(std::move(Found));
}

llvm::Error Chain::append(const LoopNest &Next) {
  if (!hasSameRows(Next))
    return llvm::createStringError("they do not work on the same whole rows");
  if (!Nests.front()->getProduct() && !canStart(Next))
    return llvm::createStringError("its rows are long enough to hide latency");
  Footprints Mine = findFootprints(Next);
  auto GetDependence = [&](const RowFootprint &Earlier) {
    return std::max(Earlier.getDependence(Mine.Pushes),
                    Earlier.getDependence(Mine.Rest));
  };
  SmallVector<Task::Need> Needs;
  for (auto [Number, Earlier] : llvm::enumerate(Uses)) {
    Dependence OnRest = GetDependence(Earlier.Rest);
    Dependence Link = std::max(OnRest, GetDependence(Earlier.Pushes));
    if (Link == Dependence::Other)
      return llvm::createStringError("a row depends on other rows");
    bool AtPops = Next.getProduct() &&
                  Earlier.Rest.getDependence(Mine.Pushes) == Dependence::None &&
                  Earlier.Pushes.getDependence(Mine.Pushes) == Dependence::None;
    if (Link == Dependence::Pointwise)
      Needs.push_back({unsigned(Number), OnRest == Dependence::None, AtPops});
  }
  add(Next, std::move(Mine), Needs);
  return llvm::Error::success();
}

int64_t Chain::getRowDistance(unsigned Nest, const Chain &Later,
                              unsigned LaterNest) const {
  const Footprints &Mine = Uses[Nest], &Theirs = Later.Uses[LaterNest];
  return std::max({Mine.Pushes.getDistance(Theirs.Pushes),
                   Mine.Pushes.getDistance(Theirs.Rest),
                   Mine.Rest.getDistance(Theirs.Pushes),
                   Mine.Rest.getDistance(Theirs.Rest)});
}

void Chain::truncate(size_t Count) {
  Nests.truncate(Count);
  Uses.truncate(Count);
  Tasks.truncate(Count);
}

SmallVector<const Buffer *> Chain::getPassedRows() const {
  llvm::SetVector<const Buffer *> Passed;
  if (Sizes[BatchDim] != 1 || !coversRows())
    return {};
  for (const LoopNest *Member : Nests)
    for (const LoopNest *Part : {Member, Member->getFeeder()})
      for (const Statement &Next :
           Part ? Part->getStatements() : ArrayRef<Statement>()) {
        const Buffer *Storage = Next.getView().Storage;
        auto KeepsToRows = [&](const Footprints &Own) {
          return Own.Pushes.keepsToRows(Storage) &&
                 Own.Rest.keepsToRows(Storage);
        };
        if (!Next.Update && Storage->isScratch() &&
            Storage->getLayout().getRank() == 2 &&
            llvm::all_of(Uses, KeepsToRows) &&
            isUsedOnlyIn(Storage->getArray(), Member->getOp()->getParentOp()))
          Passed.insert(Storage);
      }
  return SmallVector<const Buffer *>(Passed.getArrayRef());
}

int64_t Chain::countLiveRows(const Buffer *Passed,
                             const Timetable &Table) const {
  int64_t First = Table.getMaxLag(), Last = 0;
  for (const Event &Next : Table.getEvents()) {
    const Footprints &Own = Uses[Next.Task];
    if ((Next.Kind == Event::Push ? Own.Pushes : Own.Rest).uses(Passed)) {
      First = std::min(First, Next.Lag);
      Last = std::max(Last, Next.Lag);
    }
  }
  return (Last - First + 1) * Table.getRows();
}

SmallVector<Task, 0> Chain::getTasks(int64_t Width) const {
  SmallVector<Task, 0> Narrowed = Tasks;
  Narrowed.front() = describe(*Nests.front(), Target, Width);
  return Narrowed;
}
