//===- CheckBounds.cpp - Run-time checks of indices -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The simulator knows where each buffer ends, but not where its rows or slices
// do, and an address that has wrapped around may look right to it. A slice is
// checked where it is used, since kernels form slices that they never use.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "tile/Conversion/KernelToLoops/Passes.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Access.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/Indices.h"
#include "tile/Dialect/TPU/Utils/Remarks.h"
#include "tile/Dialect/TPU/Utils/Watch.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tile {
#define GEN_PASS_DEF_CHECKBOUNDSPASS
#include "tile/Conversion/KernelToLoops/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

namespace {
/// Emits the checks of one operation.
class BoundsChecker {
public:
  explicit BoundsChecker(Operation *Op);

  void checkAccess(const ReferenceAccess &Access);
  void checkSlices(Value MemRef, StringRef What);
  void excuseEmptyWait(OpOperand &Semaphore, Value Awaited);

private:
  Value isInside(const IndexAccess &Range, AffineExpr Size);
  AffineExpr getLimit(tpu::MemRefSliceOp Slice, unsigned Dim, AffineExpr Size);
  void check(Value Condition, Value MemRef, StringRef What);
  Value excuseDiscardedLoad(Value Inside);
  Value isEmpty(Value MemRef);
  Value rewind(Value MemRef, Value Condition);

  Operation *Op;
  IndexBuilder Builder;
  /// Whether it is a load that gives poison where it is out of bounds.
  bool IsUnchecked = false;
  bool IsProved = true;
};
} // namespace

BoundsChecker::BoundsChecker(Operation *Op) : Op(Op), Builder(Op) {
  if (!Op->hasAttr(tpu::attr::MayOverhang))
    return;
  // An access that is staged turns into a copy, which must stay in bounds.
  std::optional<ReferenceAccess> Access = ReferenceAccess::get(Op);
  if (Access &&
      tpu::getMemorySpace(cast<MemRefType>(Access->Base->get().getType())) ==
          (isa<VectorType>(Access->ValueType) ? tpu::MemorySpace::VMEM
                                              : tpu::MemorySpace::SMEM))
    IsUnchecked = !Access->Mask;
  else
    Op->removeAttr(tpu::attr::MayOverhang);
}

void BoundsChecker::check(Value Condition, Value MemRef, StringRef What) {
  if (matchPattern(Condition, m_One()))
    return;
  IsProved = false;
  std::string Message = What.str() + " out of bounds of " +
                        formatShape(cast<ShapedType>(MemRef.getType()));
  if (IsUnchecked)
    watch::emit(Builder, watch::call("note", watch::call("eq", Condition, 0)),
                Message + ", which gives poison under disable_bounds_checks");
  else
    Builder.emitCheck(Condition, Message);
  emitMissed(Op->getLoc()) << "keeps a check: " << What
                           << " is not proved to be in bounds";
}

Value BoundsChecker::isInside(const IndexAccess &Range, AffineExpr Size) {
  Value Inside = Builder.emitIsNonNegative(Range.Size);
  Inside = Builder.emitAnd(Inside, Builder.emitIsNonNegative(Range.Start));
  // The room is found first so that nothing overflows.
  AffineExpr Room = Size - (Range.getEnd() - Range.Start);
  if (!Builder.getConstant(Room))
    Inside = Builder.emitAnd(Inside, Builder.emitIsNonNegative(Room));
  return Builder.emitAnd(Inside, Builder.emitIsNonNegative(Room - Range.Start));
}

/// The arm of a selection through which alone \p Scalar has any effect.
static OpOperand *findSoleChoice(Value Scalar) {
  while (Scalar.hasOneUse()) {
    OpOperand &Use = *Scalar.use_begin();
    Operation *User = Use.getOwner();
    if (User->getBlock() != Scalar.getParentBlock() || !isPure(User) ||
        !User->hasTrait<OpTrait::Elementwise>() || User->getNumResults() != 1)
      break;
    if (isa<arith::SelectOp>(User) && Use.getOperandNumber() != 0)
      return &Use;
    Scalar = User->getResult(0);
  }
  return nullptr;
}

/// Kernels load a scalar first and then select it away, to save a branch. Such
/// a load stays in bounds, and is a fault only where its value is chosen.
/// Returns the condition to check, and moves the builder to where it is known.
Value BoundsChecker::excuseDiscardedLoad(Value Inside) {
  auto Load = dyn_cast<memref::LoadOp>(Op);
  OpOperand *Arm = Load ? findSoleChoice(Load) : nullptr;
  if (!Arm || IsUnchecked || matchPattern(Inside, m_One()))
    return Inside;
  for (OpOperand &Index : Load.getIndicesMutable())
    Index.set(Builder.createOrFold<arith::SelectOp>(
        Inside, Index.get(), arith::ConstantIndexOp::create(Builder, 0)));
  auto Choice = cast<arith::SelectOp>(Arm->getOwner());
  Builder.setInsertionPoint(Choice);
  Value IsDiscarded = arith::XOrIOp::create(
      Builder, Choice.getCondition(),
      Builder.emitBool(Arm == &Choice.getTrueValueMutable()));
  return arith::OrIOp::create(Builder, Inside, IsDiscarded);
}

void BoundsChecker::checkAccess(const ReferenceAccess &Access) {
  Value Base = Access.Base->get();
  SmallVector<AffineExpr> Sizes = getSizes(Builder, Base);
  Value Inside = Builder.emitBool(true);
  bool MayOverhang = Op->hasAttr(tpu::attr::MayOverhang);
  for (auto [Dim, Size] : llvm::enumerate(Sizes)) {
    IndexAccess Range = {Builder.getExpr(Access.Indices[Dim]),
                         Builder.getExpr(1)};
    // A mask may turn off the elements that lie beyond the end.
    if (!Access.Mask || MayOverhang)
      Range = {Range.Start - Access.getReachBelow(Dim),
               Builder.getExpr(Access.Sizes[Dim]),
               std::abs(Access.Strides[Dim])};
    Inside = Builder.emitAnd(Inside, isInside(Range, Size));
  }
  // The simulator looks at the mask of one that sticks out.
  if (Access.Mask && MayOverhang)
    IsProved = matchPattern(Inside, m_One());
  else
    check(excuseDiscardedLoad(Inside), Base, Access.Stored ? "store" : "load");
  if (IsProved)
    Op->removeAttr(tpu::attr::MayOverhang);
}

/// Where \p Slice must end in dimension \p Dim. A DMA of whole tiles may run
/// into the padding, as emit_pipeline does for a partial block.
AffineExpr BoundsChecker::getLimit(tpu::MemRefSliceOp Slice, unsigned Dim,
                                   AffineExpr Size) {
  MemRefType Type = Slice.getInput().getType();
  int64_t FromEnd = Type.getRank() - Dim;
  if (!isa<tpu::EnqueueDMAOp>(Op) || FromEnd > 2 ||
      tpu::getMemorySpace(Type) == tpu::MemorySpace::Semaphore)
    return Size;
  TiledLayout Root = getLayout(getRootBuffer(Slice));
  int64_t Tile = FromEnd == 2 ? Root.getTileRows() : TiledLayout::Lanes;
  int64_t Unit = std::min(Tile, FromEnd == 2 ? TiledLayout::Sublanes : Tile);
  if (Root.getRank() == 1)
    Tile *= Root.getTileRows();
  int64_t Count = Slice.getType().getDimSize(Dim);
  bool IsWholeTiles = ShapedType::isDynamic(Count) || Count % Unit == 0;
  return IsWholeTiles ? Size.ceilDiv(Tile) * Tile : Size;
}

Value BoundsChecker::isEmpty(Value MemRef) {
  Value IsEmpty = Builder.emitBool(false);
  for (AffineExpr Size : getSizes(Builder, MemRef))
    if (Builder.getFacts(Size).Min <= 0)
      IsEmpty = Builder.createOrFold<arith::OrIOp>(
          Builder.createOrFold<arith::CmpIOp>(
              arith::CmpIPredicate::eq, Builder.emit(Size), Builder.emit(0)),
          IsEmpty);
  return IsEmpty;
}

/// A copy of the view \p MemRef. Under \p Condition, those of its slices that
/// may start outside start at 0.
Value BoundsChecker::rewind(Value MemRef, Value Condition) {
  auto View = MemRef.getDefiningOp<ViewLikeOpInterface>();
  if (!View)
    return MemRef;
  IRMapping Operands;
  Operands.map(View.getViewSource(), rewind(View.getViewSource(), Condition));
  if (auto Slice = dyn_cast<tpu::MemRefSliceOp>(*View))
    for (auto [Offset, Size] :
         llvm::zip(Slice.getOffsets(), getSizes(Builder, View.getViewSource())))
      if (!matchPattern(
              isInside({Builder.getExpr(Offset), Builder.getExpr(1)}, Size),
              m_One()))
        Operands.map(Offset, arith::SelectOp::create(Builder, Condition,
                                                     Builder.emit(0), Offset));
  return Builder.clone(*View, Operands)->getResult(0);
}

/// Kernels wait for nothing, in the slot before the first, to save a branch.
void BoundsChecker::excuseEmptyWait(OpOperand &Semaphore, Value Awaited) {
  if (Value IsEmpty = isEmpty(Awaited); !matchPattern(IsEmpty, m_Zero()))
    Semaphore.set(rewind(Semaphore.get(), IsEmpty));
}

void BoundsChecker::checkSlices(Value MemRef, StringRef What) {
  // An empty copy may start anywhere.
  Value IsEmpty = isEmpty(MemRef);
  while (auto View = MemRef.getDefiningOp<ViewLikeOpInterface>()) {
    MemRef = View.getViewSource();
    auto Slice = dyn_cast<tpu::MemRefSliceOp>(*View);
    if (!Slice || Slice->hasAttr(tpu::attr::InBounds))
      continue;
    SmallVector<AffineExpr> Counts = getSizes(Builder, Slice);
    SmallVector<AffineExpr> Sizes = getSizes(Builder, MemRef);
    Value Inside = Builder.emitBool(true);
    for (auto [Dim, Offset] : llvm::enumerate(Slice.getOffsets()))
      Inside = Builder.emitAnd(Inside,
                               isInside({Builder.getExpr(Offset), Counts[Dim]},
                                        getLimit(Slice, Dim, Sizes[Dim])));
    check(Builder.createOrFold<arith::OrIOp>(Inside, IsEmpty), MemRef, What);
  }
}

static void checkOperation(Operation *Op) {
  if (auto Access = ReferenceAccess::get(Op)) {
    BoundsChecker Checker(Op);
    Checker.checkSlices(Access->Base->get(), "slice");
    Checker.checkAccess(*Access);
    return;
  }
  if (isa<ViewLikeOpInterface, tpu::DMASizeOp>(Op))
    return;
  Value Awaited =
      llvm::TypeSwitch<Operation *, Value>(Op)
          .Case([](tpu::WaitDMAOp Wait) { return Wait.getTarget(); })
          .Case([](tpu::WaitDMA2Op Wait) { return Wait.getDst(); })
          .Default(Value());
  for (OpOperand &Operand : Op->getOpOperands()) {
    auto Type = dyn_cast<MemRefType>(Operand.get().getType());
    if (!Type)
      continue;
    BoundsChecker Checker(Op);
    if (tpu::getMemorySpace(Type) == tpu::MemorySpace::Semaphore) {
      if (Awaited)
        Checker.excuseEmptyWait(Operand, Awaited);
      Checker.checkSlices(Operand.get(), "semaphore");
    } else if (!Awaited) {
      // A wait uses only the size of the references that it is given.
      Checker.checkSlices(Operand.get(), "DMA");
    }
  }
}

namespace {
struct CheckBounds : tile::impl::CheckBoundsPassBase<CheckBounds> {
  void runOnOperation() override { getOperation().walk(checkOperation); }
};
} // namespace
