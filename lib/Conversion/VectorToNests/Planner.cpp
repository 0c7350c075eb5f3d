//===- Planner.cpp - Builds and places expressions ------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Planner.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/SourcePosition.h"
#include "tile/Support/Trace.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

#define DEBUG_TYPE "tile-vector-to-nests"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

/// The variable is \p Scalar without its known factors of 2, so that later
/// passes see those too.
LinearIndex Planner::getVariable(Value Scalar) {
  if (auto Assumed = Scalar.getDefiningOp<tpu::AssumeRangeOp>())
    return analyzeIndex(Assumed.getValue());
  auto [Known, IsNew] = Variables.try_emplace(Scalar);
  if (IsNew) {
    int64_t Multiple = Walker.getFacts(Walker.getExpr(Scalar)).Multiple;
    int Shift = std::min(llvm::countr_zero<uint64_t>(Multiple), 16);
    OpBuilder::InsertionGuard Guard(B);
    B.setInsertionPointAfterValue(Scalar);
    Value Variable = B.createOrFold<arith::ShRSIOp>(B.scalarToWord(Scalar),
                                                    B.getScalar(Shift));
    Known->second =
        B.getIndices().getVariable(Variable) * (int64_t(1) << Shift);
  }
  return Known->second;
}

LinearIndex Planner::analyzeIndex(OpFoldResult Index) {
  if (std::optional<int64_t> Constant = getConstantIntValue(Index))
    return *Constant;
  return B.getIndices().read(
      Walker.getExpr(cast<Value>(Index)),
      [&](unsigned Symbol) { return getVariable(Walker.getSymbol(Symbol)); });
}

static SmallVector<Value> getValues(ArrayRef<const Expr *> Exprs) {
  return llvm::map_to_vector(Exprs, std::mem_fn(&Expr::getValue));
}

static void buildForm(RegisterBuilder &B, ApplyOp Apply, Region &Form,
                      const ElementFunction::Callback &Build) {
  if (!Build)
    return;
  SmallVector<Type> Types = Apply.getSignature(Form);
  Types.pop_back();
  OpBuilder::InsertionGuard Guard(B);
  B.createBlock(&Form, {}, Types,
                SmallVector<Location>(Types.size(), B.getLoc()));
  YieldOp::create(B, Build(B, SmallVector<Value>(Form.getArguments())));
}

const Expr *Planner::createApply(Type Result, ArrayRef<int64_t> Sizes,
                                 ArrayRef<const Expr *> Operands,
                                 const ElementFunction &Function) {
  auto Apply = ApplyOp::create(B, RankedTensorType::get(Sizes, Result),
                               getValues(Operands), Function.Cost,
                               Function.PrefersPacked, Function.KeepsValue);
  if (!Function.PrefersPacked)
    buildForm(B, Apply, Apply.getStrips(), Function.OnRegisters);
  if (getPacking(Result) > 1 || Result.isInteger(1))
    buildForm(B, Apply, Apply.getPacked(), Function.OnPacked);
  buildForm(B, Apply, Apply.getRepack(), Function.Repack);
  return B.getAnalysis().get(Apply);
}

const Expr *Planner::reapply(const Expr *Applied, ArrayRef<int64_t> Sizes,
                             ArrayRef<const Expr *> Operands) {
  Operation *Copy = B.clone(*Applied->getOperation());
  Copy->setLoc(B.getLoc());
  Copy->setOperands(getValues(Operands));
  Value Result = Copy->getResult(0);
  Result.setType(RankedTensorType::get(Sizes, Applied->getElementType()));
  return B.getAnalysis().get(Result);
}

const Expr *Planner::read(const View &Source) {
  auto [Symbols, Map, Divisors, Moduli] =
      B.getIndices().state(Source.Map, B.getContext());
  return create<ViewOp>(Source.ElementType, Source.Map.getShape(),
                        Source.Storage->getArray(), Symbols, Map, Divisors,
                        Moduli);
}

const Expr *Planner::fill(Value Word, Type Element, ArrayRef<int64_t> Sizes) {
  ElementFunction Fill{[=](RegisterBuilder &B, ArrayRef<Value>) {
                         return B.fromWords(B.splat(Word), Element);
                       },
                       0};
  if (getPacking(Element) > 1)
    Fill.OnPacked = [=](RegisterBuilder &B, ArrayRef<Value>) {
      return B.splatPacked(Word, Element);
    };
  return createApply(Element, Sizes, {}, Fill);
}

const Expr *Planner::splat(Value Scalar, ArrayRef<int64_t> Sizes) {
  if (TypedAttr Constant; matchPattern(Scalar, m_Constant(&Constant)) &&
                          isa<IntegerAttr, FloatAttr>(Constant))
    return splat(Constant, Sizes);
  return fill(B.scalarToWord(Scalar), B.getHeldType(Scalar.getType()), Sizes);
}

const Expr *Planner::splat(TypedAttr Element, ArrayRef<int64_t> Sizes) {
  return fill(B.getScalar(int32_t(constantToWord(Element))),
              B.getHeldType(Element.getType()), Sizes);
}

const Expr *Planner::constant(DenseElementsAttr Elements) {
  ArrayRef<int64_t> Sizes = Elements.getType().getShape();
  if (Elements.isSplat())
    return splat(cast<TypedAttr>(Elements.getSplatValue<Attribute>()), Sizes);
  return read(B.createScratch(Elements));
}

const Expr *Planner::iota(ArrayRef<int64_t> Sizes, unsigned Dim) {
  Shape Steps(Sizes.size(), 0);
  Steps[Dim] = 1;
  return create<IotaOp>(B.getI32Type(), Sizes, Steps);
}

const Expr *Planner::apply(Type Result, ArrayRef<const Expr *> Operands,
                           const ElementFunction &Function) {
  return createApply(Result, Operands.front()->getShape(), Operands, Function);
}

const Expr *Planner::remap(const Expr *Source, const IndexMap &Map) {
  if (Source->getShape() == Map.getShape() &&
      (Map == IndexMap::identity(Map.getShape())))
    return Source;
  if (Source->getAs<ApplyOp>() && Source->getOperands().empty())
    return reapply(Source, Map.getShape(), {});
  // One rotation moves two rows that are packed.
  if (Source->getAs<ApplyOp>() && Source->getBits() == 16 &&
      llvm::product_of(Map.getShape()) == Source->getNumElements())
    if (RegisterLayout Layout = chooseLayout(Source);
        canKeepPacked(Layout, Source->getElementType()) &&
        countLaneShifts(Map, *Layout.getLaneDim()) > 0)
      Source = materialize(relayout(Source, Layout), Layout, /*IsPacked=*/true);
  StatedMap Stated = B.getIndices().state(Map, B.getContext());
  return create<RemapOp>(Source->getElementType(), Map.getShape(),
                         Source->getValue(), Stated.Symbols, Stated.Map,
                         Stated.Divisors, Stated.Moduli);
}

/// \p Whole in a shape of the same rank that has merged some of its rows, as
/// tile-merge-rows does. Loads and stores of that shape can share a loop.
static std::optional<View> mergeRows(const View &Whole,
                                     ArrayRef<int64_t> Sizes) {
  ArrayRef<int64_t> Apart = Whole.Map.getShape();
  if (Whole.Storage->isScratch() || Sizes.size() != Apart.size() ||
      dropUnitDims(Sizes).size() >= dropUnitDims(Apart).size() ||
      Sizes.back() != Apart.back())
    return std::nullopt;
  std::optional<IndexMap> Map =
      Whole.Map.after(IndexMap::reshape(Sizes, Apart));
  if (!Map)
    return std::nullopt;
  return View{Whole.Storage, *Map, Whole.ElementType};
}

const Expr *Planner::reshape(const Expr *Source, ArrayRef<int64_t> Sizes) {
  if (Source->getShape() == Sizes)
    return Source;
  // Two reshapes are one, which may be cheaper than either.
  if (Source->isReshape())
    return reshape(Source->getOperand(), Sizes);
  if (Source->getAs<ViewOp>())
    if (std::optional<View> Merged = mergeRows(Source->getView(), Sizes))
      return read(*Merged);
  return remap(Source, IndexMap::reshape(Sizes, Source->getShape()));
}

const Expr *Planner::squeeze(const Expr *Source) {
  return reshape(Source, dropUnitDims(Source->getShape()));
}

const Expr *Planner::broadcast(const Expr *Source, ArrayRef<int64_t> Sizes) {
  if (Source->getNumElements() == llvm::product_of(Sizes))
    return reshape(Source, Sizes);
  // Each element would be computed once for every register of copies.
  bool FillsLanes =
      Source->getLanes().CanReplicate && Sizes.back() <= RegisterWidth &&
      (Source->getRank() == 0 || Source->getShape().back() == 1) &&
      Source->getNumElements() * Sizes.back() == llvm::product_of(Sizes);
  bool IsColumn = Source->getRank() > 0 && Source->getShape().back() == 1 &&
                  Sizes.back() > 1 && Source->getLanes().Native.none();
  if (Source->getCost() > Tuning::MaxRecomputedCost && !FillsLanes)
    Source = IsColumn ? materialize(Source, {Source->getShape(), std::nullopt,
                                             /*IsReplicated=*/true})
                      : materialize(Source);
  SmallVector<OptionalDim> Dims;
  for (auto [Dim, Size] : llvm::enumerate(Source->getShape()))
    Dims.push_back(Size == 1 ? OptionalDim()
                             : Dim + Sizes.size() - Source->getRank());
  return remap(Source, IndexMap::select(Sizes, Dims));
}

const Expr *Planner::transpose(const Expr *Source, ArrayRef<int64_t> Order) {
  SmallVector<OptionalDim> Dims(Order.size());
  for (auto [ResultDim, SourceDim] : llvm::enumerate(Order))
    Dims[SourceDim] = ResultDim;
  return remap(Source, IndexMap::select(
                           applyPermutation(Source->getShape(), Order), Dims));
}

const Expr *Planner::slice(const Expr *Source, unsigned Dim,
                           const LinearIndex &First, int64_t Count,
                           int64_t Step) {
  Shape Sizes(Source->getShape());
  Sizes[Dim] = Count;
  IndexMap Map = IndexMap::identity(Sizes);
  Map[Dim].Offset = First;
  Map[Dim].Steps[Dim] = Step;
  return remap(Source, Map);
}

View Planner::getReference(Value Array, const IndexMap &Map, Type Element) {
  return {B.getAnalysis().getBuffer(Array), Map, Element};
}

View Planner::createScratch(const RegisterLayout &Layout, Type Element,
                            bool IsPacked) {
  return B.createScratch(Layout, Element, IsPacked,
                         Layout.getNumRegisters() <=
                             B.getMaxPromotedRegisters());
}

OpBuilder Planner::addNest(const RegisterLayout &Layout) {
  if (!Pending) {
    Pending = GroupOp::create(B);
    Pending.getNests().emplaceBlock();
  }
  auto AtEnd = OpBuilder::atBlockEnd(&Pending.getNests().front());
  auto Loops = LoopsOp::create(AtEnd, B.getLoc(), Layout.getShape(),
                               getDimAttr(Layout.getLaneDim()),
                               Layout.isReplicated(), /*steps=*/nullptr,
                               /*cycles=*/nullptr);
  return OpBuilder::atBlockEnd(&Loops.getStatements().emplaceBlock());
}

static View squeezeView(const View &Full) {
  return {Full.Storage, Full.Map.dropUnitDims(), Full.ElementType};
}

void Planner::store(const View &Target, const Expr *Source, const Expr *Mask) {
  if (Source->getAs<ViewOp>() && Source->getView().isSameAs(Target))
    return;
  if (!Mask && Source->isReshape())
    if (std::optional<View> Merged =
            mergeRows(Target, Source->getOperand()->getShape()))
      return store(*Merged, Source->getOperand());
  RegisterLayout Layout = Target.getLayout();
  auto Prepare = [&](const Expr *Input) {
    Input = relayout(Input, Layout);
    // An element may be overwritten only by the window that read it.
    bool Overlaps = llvm::any_of(Input->getReads(), [&](const BufferUse &Use) {
      return Use.Storage->getRoot() == Target.Storage->getRoot() &&
             !(Use.Pointwise && Use.Pointwise->isSameAs(Target));
    });
    return squeeze(Overlaps ? materialize(Input, Layout) : Input)->getValue();
  };
  Value Stored = Prepare(Source), Written = Mask ? Prepare(Mask) : nullptr;
  Value Place = read(squeezeView(Target))->getValue();
  OpBuilder Inside = addNest(Layout.dropUnitDims());
  StoreOp::create(Inside, B.getLoc(), Stored, Place, Written);
}

void Planner::accumulate(const View &Target, const IndexMap &Map,
                         const RegisterLayout &Layout, const Expr *Source,
                         vector::CombiningKind Kind, TypedAttr Identity) {
  bool IsByRows = false;
  if (OptionalDim Lanes = Layout.getLaneDim()) {
    Shape Narrowed(Layout.getShape());
    Narrowed[*Lanes] = RegisterWidth;
    IsByRows = Target.Map.getShape() == ArrayRef(Narrowed);
  }
  const Expr *Terms = squeeze(Source), *Totals = read(squeezeView(Target));
  const Expr *Place = read(squeezeView(
      {Target.Storage, Target.Map.afterSelection(Map), Target.ElementType}));
  const Expr *Initial = splat(Identity, Totals->getShape());
  OpBuilder Inside = addNest(Layout.dropUnitDims());
  AccumulateOp::create(Inside, B.getLoc(), Kind, Terms->getValue(),
                       Place->getValue(), Totals->getValue(),
                       Initial->getValue(), IsByRows);
}

bool Planner::canKeepPacked(const RegisterLayout &Layout, Type Element) const {
  OptionalDim Rows = Layout.getSublaneDim(), Lanes = Layout.getLaneDim();
  return B.canPack(Element) && Lanes && Rows && Rows != Lanes &&
         Layout.getShape()[*Rows] > RegisterHeight;
}

const Expr *Planner::materialize(const Expr *Vector) {
  RegisterLayout Layout = chooseLayout(Vector);
  Vector = relayout(Vector, Layout);
  return materialize(Vector, Layout,
                     Vector->comesPacked() &&
                         canKeepPacked(Layout, Vector->getElementType()));
}

const Expr *Planner::materialize(const Expr *Vector,
                                 const RegisterLayout &Layout, bool IsPacked) {
  RegisterLayout Squeezed = Layout.dropUnitDims();
  TILE_TRACE("{0}: {1:$[x]} goes through scratch in {2} registers, at {3} "
             "instructions each",
             formatLine(Vector->getLoc()),
             llvm::iterator_range(Layout.getShape()), Layout.getNumRegisters(),
             Vector->getCost());
  const Expr *Target =
      read(createScratch(Squeezed, Vector->getElementType(), IsPacked));
  Value Stored = squeeze(Vector)->getValue();
  OpBuilder Inside = addNest(Squeezed);
  StoreOp::create(Inside, B.getLoc(), Stored, Target->getValue(),
                  /*mask=*/nullptr);
  return reshape(Target, Layout.getShape());
}

void Planner::flush() {
  if (GroupOp Group = std::exchange(Pending, nullptr))
    Group->moveBefore(B.getInsertionBlock(), B.getInsertionPoint());
  // What comes next may be in a block that these do not dominate.
  Relayouts.clear();
}
