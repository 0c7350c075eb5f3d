//===- Planner.cpp - Builds and places expressions ------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Planner.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "tile/Conversion/Common/Buffer.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Support/Check.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace mlir;
using namespace tile;
using namespace tile::vreg;

const Expr *Planner::fill(Value Word, Type Element, ArrayRef<int64_t> Sizes) {
  ElementFunction Fill{[=](RegisterBuilder &B, ArrayRef<Value>) {
                         return B.fromWords(B.splat(Word), Element);
                       },
                       0};
  if (getPacking(Element) > 1)
    Fill.OnPacked = [=](RegisterBuilder &B, ArrayRef<Value>) {
      return B.splatPacked(Word, Element);
    };
  return create<ApplyExpr>(Element, Sizes, ArrayRef<const Expr *>(), Fill);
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

/// Scratch has the dimensions that are spread over registers first, then those
/// along sublanes and lanes. Returns the vector's dimension for each.
static SmallVector<OptionalDim> getScratchDims(const RegisterLayout &Layout) {
  OptionalDim Sublanes = Layout.getSublaneDim(), Lanes = Layout.getLaneDim();
  if (Lanes && Lanes == Sublanes)
    return {Lanes};
  SmallVector<OptionalDim> Dims;
  for (auto [Dim, Size] : llvm::enumerate(Layout.getShape()))
    if (Size > 1 && Dim != Sublanes && Dim != Lanes)
      Dims.push_back(Dim);
  Dims.append({Sublanes, Lanes});
  return Dims;
}

static TiledLayout getScratchLayout(const RegisterLayout &Layout,
                                    int64_t Packing) {
  Shape Sizes;
  for (OptionalDim Dim : getScratchDims(Layout))
    Sizes.push_back(Dim ? Layout.getShape()[*Dim] : 1);
  return TiledLayout(Sizes, TiledLayout::WordBits / Packing,
                     RegisterHeight * Packing);
}

View Planner::createView(Buffer::Kind Kind, Value Array,
                         const RegisterLayout &Layout, Type Element,
                         bool IsPacked) {
  Buffer &Storage = Buffers.emplace_back(
      Kind, Array, Array,
      getScratchLayout(Layout, IsPacked ? getPacking(Element) : 1),
      Layout.isReplicated());
  return {&Storage, IndexMap::select(Layout.getShape(), getScratchDims(Layout)),
          Element};
}

const Expr *Planner::constant(DenseElementsAttr Elements) {
  ArrayRef<int64_t> Sizes = Elements.getType().getShape();
  if (Elements.isSplat())
    return splat(cast<TypedAttr>(Elements.getSplatValue<Attribute>()), Sizes);

  RegisterLayout Layout = RegisterLayout::getRowMajor(Sizes);
  TiledLayout Memory = getScratchLayout(Layout, 1);
  SmallVector<uint32_t, 0> RowMajor,
      Tiled(Memory.getSizeInRows() * RegisterWidth);
  for (Attribute Element : Elements.getValues<Attribute>())
    RowMajor.push_back(constantToWord(cast<TypedAttr>(Element)));
  Memory.tile(
      {reinterpret_cast<uint8_t *>(RowMajor.data()), RowMajor.size_in_bytes()},
      {reinterpret_cast<uint8_t *>(Tiled.data()), Tiled.size_in_bytes()});

  Type Element = Elements.getElementType();
  Value Pointer = B.createTable(Tiled);
  return read(createView(Buffer::Kind::Scratch, Pointer, Layout,
                         B.getHeldType(Element), false));
}

const Expr *Planner::iota(ArrayRef<int64_t> Sizes, unsigned Dim) {
  Shape Steps(Sizes.size(), 0);
  Steps[Dim] = 1;
  return create<IotaExpr>(Sizes, Steps);
}

const Expr *Planner::apply(Type Result, ArrayRef<const Expr *> Operands,
                           ElementFunction Function) {
  return create<ApplyExpr>(Result, Operands.front()->getShape(), Operands,
                           std::move(Function));
}

const Expr *Planner::remap(const Expr *Source, const IndexMap &Map) {
  if (Source->getShape() == Map.getShape() &&
      (Map == IndexMap::identity(Map.getShape())))
    return Source;
  if (auto *Uniform = dyn_cast<ApplyExpr>(Source);
      Uniform && Uniform->getOperands().empty())
    return create<ApplyExpr>(Source->getElementType(), Map.getShape(),
                             Uniform->getOperands(), Uniform->getFunction());
  return create<RemapExpr>(Source, Map);
}

const Expr *Planner::reshape(const Expr *Source, ArrayRef<int64_t> Sizes) {
  if (Source->getShape() == Sizes)
    return Source;
  // Two reshapes are one, which may be cheaper than either.
  if (auto *Earlier = dyn_cast<RemapExpr>(Source);
      Earlier && Earlier->isReshape())
    return reshape(Earlier->getOperand(), Sizes);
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
  if (Source->getCost() > Tuning::MaxRecomputedCost && !FillsLanes)
    Source = materialize(Source);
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
  Buffer *&Storage = References[Array];
  if (!Storage)
    Storage = &Buffers.emplace_back(
        Buffer::Kind::Reference, getRootBuffer(Array), Array, getLayout(Array));
  return {Storage, Map, Element};
}

static int64_t countRows(const RegisterLayout &Layout, Type Element,
                         bool IsPacked) {
  return getScratchLayout(Layout, IsPacked ? getPacking(Element) : 1)
      .getSizeInRows();
}

View Planner::createScratch(const RegisterLayout &Layout, Type Element,
                            bool IsPacked) {
  if (Layout.getNumRegisters() > B.getMaxPromotedRegisters())
    return createScratchInMemory(Layout, Element, IsPacked);
  Value Slot =
      B.createStackSlot(countRows(Layout, Element, IsPacked) / RegisterHeight);
  return createView(Buffer::Kind::Promotable, Slot, Layout, Element, IsPacked);
}

View Planner::createScratchInMemory(const RegisterLayout &Layout, Type Element,
                                    bool IsPacked) {
  Value Root = createBuffer(
      B, B.getLoc(), {countRows(Layout, Element, IsPacked), RegisterWidth},
      B.getI32Type());
  return createView(Buffer::Kind::Scratch, Root, Layout, Element, IsPacked);
}

static View squeezeView(const View &Full) {
  return {Full.Storage, Full.Map.dropUnitDims(), Full.ElementType};
}

void Planner::store(const View &Target, const Expr *Source, const Expr *Mask) {
  if (auto *Read = dyn_cast<ReadExpr>(Source);
      Read && Read->getView().isSameAs(Target))
    return;
  RegisterLayout Layout = Target.getLayout();
  auto Prepare = [&](const Expr *Input) {
    Input = relayout(Input, Layout);
    // An element may be overwritten only by the window that read it.
    bool Overlaps = llvm::any_of(Input->getReads(), [&](const BufferUse &Use) {
      return Use.Storage->getRoot() == Target.Storage->getRoot() &&
             !(Use.Pointwise && Use.Pointwise->isSameAs(Target));
    });
    return squeeze(Overlaps ? materialize(Input, Layout) : Input);
  };
  Pending.add(Layout.dropUnitDims(),
              {B.getLoc(), squeezeView(Target), Prepare(Source),
               Mask ? Prepare(Mask) : nullptr});
}

void Planner::accumulate(const View &Target, const IndexMap &Map,
                         const RegisterLayout &Layout, const Expr *Source,
                         vector::CombiningKind Kind, TypedAttr Identity) {
  View Totals{Target.Storage, Target.Map.afterSelection(Map),
              Target.ElementType};
  Statement Update{B.getLoc(), squeezeView(Totals), squeeze(Source)};
  Update.Combiner = Kind;
  if (OptionalDim Lanes = Layout.getLaneDim()) {
    Shape Narrowed(Layout.getShape());
    Narrowed[*Lanes] = RegisterWidth;
    Update.TotalsRows = Target.Map.getShape() == ArrayRef(Narrowed);
  }
  RegisterLayout TargetLayout = Target.getLayout().dropUnitDims();
  Pending.addUpdate(Layout.dropUnitDims(), Update, TargetLayout,
                    {B.getLoc(), squeezeView(Target),
                     splat(Identity, TargetLayout.getShape())});
}

const Expr *Planner::write(const Expr *Vector, const RegisterLayout &Layout,
                           bool IsPacked, std::optional<Driver> Producer) {
  RegisterLayout Squeezed = Layout.dropUnitDims();
  View Target = createScratch(Squeezed, Vector->getElementType(), IsPacked);
  const Expr *Result = read(Target);
  Statement Write{B.getLoc(), Target, squeeze(Vector), nullptr, Result};
  if (Producer)
    Pending.addDriven(Squeezed, Write, *Producer);
  else
    Pending.add(Squeezed, Write);
  return reshape(Result, Layout.getShape());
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
  return write(Vector, Layout, IsPacked, std::nullopt);
}

const Expr *Planner::produce(const RegisterLayout &Layout, Type Element,
                             Driver Producer, bool IsPacked) {
  auto Undefined = [](Body &, const Window &) -> Value {
    llvm::reportFatalInternalError("a driver did not define a window");
  };
  const Expr *Produced =
      create<CustomExpr>(Element, dropUnitDims(Layout.getShape()),
                         ArrayRef<const Expr *>(), 1, Undefined);
  return write(Produced, Layout, IsPacked, std::move(Producer));
}

void Planner::flush() {
  Pending.flush(*this);
  // What comes next may be in a block that these do not dominate.
  Relayouts.clear();
}

void Planner::finish() {
  for (Buffer &Storage : Buffers)
    Storage.finish();
}
