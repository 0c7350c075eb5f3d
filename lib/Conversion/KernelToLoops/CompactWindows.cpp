//===- CompactWindows.cpp - Keep padded operands transposed in VMEM -------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An operand such as 40000x2xf32 is padded to 64 times its size. When VMEM is
// short, it stays in HBM, and the kernel works on a copy whose longest
// dimensions come last. The copy is filled or written back piece by piece.
//
//===----------------------------------------------------------------------===//

#include "Buffering.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tile/Conversion/KernelToLoops/Passes.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Access.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Target/Machine.h"
#include "llvm/ADT/Sequence.h"

namespace tile {
#define GEN_PASS_DEF_COMPACTWINDOWSPASS
#include "tile/Conversion/KernelToLoops/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

static int64_t getPaddedBytes(MemRefType Type) {
  return getLayout(Type).getSizeInRows() * RowBytes;
}

/// Whether \p Op loads or stores a box with as many dimensions as its base.
static bool isPlainAccess(Operation *Op) {
  std::optional<ReferenceAccess> Access = ReferenceAccess::get(Op);
  auto Vector = Access ? dyn_cast<VectorType>(Access->ValueType) : nullptr;
  return Vector && Vector.getRank() == std::ssize(Access->Indices) &&
         !Access->Mask && !Access->Accumulates &&
         llvm::count(Access->Strides, 1) == Vector.getRank();
}

namespace {
class CompactWindow {
public:
  explicit CompactWindow(BlockArgument Block)
      : B(Block.getLoc(), Block.getContext()), Block(Block),
        Original(cast<MemRefType>(Block.getType())),
        Order(llvm::to_vector(llvm::seq(Original.getRank()))) {
    llvm::sort(Order, [&](int64_t First, int64_t Second) {
      return std::pair(Original.getDimSize(First), First) <
             std::pair(Original.getDimSize(Second), Second);
    });
  }

  bool isWorthwhile() const;
  /// \p Reads and \p Writes say in which directions the array is copied.
  void apply(bool Reads, bool Writes);

private:
  Value load(Value Array, ValueRange Indices, ArrayRef<int64_t> Shape);
  void store(Value Vector, Value Array, ValueRange Indices);
  Value transpose(Value Vector, ArrayRef<int64_t> Permutation);
  /// These take indices and vectors in the operand's own order.
  Value loadCompact(ValueRange Indices, ArrayRef<int64_t> Shape,
                    bool MayOverhang = false);
  void storeCompact(Value Vector, ValueRange Indices);
  void copyPiece(Value Start, int64_t Length, bool IsOutput);
  void copy(bool IsOutput);

  ImplicitLocOpBuilder B;
  BlockArgument Block;
  MemRefType Original;
  SmallVector<int64_t> Order;
  Value Compact;
};
} // namespace

bool CompactWindow::isWorthwhile() const {
  if (tpu::getMemorySpace(Original) != tpu::MemorySpace::VMEM ||
      !llvm::all_of(Block.getUsers(), isPlainAccess))
    return false;
  int64_t Bytes = getPaddedBytes(Original);
  auto Permuted = Original.clone(applyPermutation(Original.getShape(), Order));
  return Bytes > 2 * Tuning::CompactPieceBytes &&
         Bytes >=
             Tuning::MinCompaction * getPaddedBytes(cast<MemRefType>(Permuted));
}

Value CompactWindow::load(Value Array, ValueRange Indices,
                          ArrayRef<int64_t> Shape) {
  return tpu::VectorLoadOp::create(
      B, VectorType::get(Shape, Original.getElementType()), Array, Indices,
      ArrayRef<int32_t>(), Value());
}

void CompactWindow::store(Value Vector, Value Array, ValueRange Indices) {
  tpu::VectorStoreOp::create(B, Vector, Array, Indices, ArrayRef<int32_t>(),
                             Value());
}

Value CompactWindow::transpose(Value Vector, ArrayRef<int64_t> Permutation) {
  auto Type = cast<VectorType>(Vector.getType());
  return tpu::TransposeOp::create(
      B,
      VectorType::get(applyPermutation(Type.getShape(), Permutation),
                      Type.getElementType()),
      Vector, Permutation);
}

Value CompactWindow::loadCompact(ValueRange Indices, ArrayRef<int64_t> Shape,
                                 bool MayOverhang) {
  Value Loaded =
      load(Compact, applyPermutation(SmallVector<Value>(Indices), Order),
           applyPermutation(Shape, Order));
  if (MayOverhang)
    Loaded.getDefiningOp()->setAttr(tpu::attr::MayOverhang, B.getUnitAttr());
  return transpose(Loaded, invertPermutationVector(Order));
}

void CompactWindow::storeCompact(Value Vector, ValueRange Indices) {
  store(transpose(Vector, Order), Compact,
        applyPermutation(SmallVector<Value>(Indices), Order));
}

/// Moves \p Length indices of the longest dimension between HBM and the copy.
void CompactWindow::copyPiece(Value Start, int64_t Length, bool IsOutput) {
  SmallVector<int64_t> Shape(Original.getShape());
  Shape[Order.back()] = Length;
  SmallVector<Value> Offsets(Shape.size(),
                             arith::ConstantIntOp::create(B, 0, 32));
  Offsets[Order.back()] = Start;
  SmallVector<Value> Origin(Shape.size(), arith::ConstantIndexOp::create(B, 0));
  SmallVector<Value> Indices = Origin;
  Indices[Order.back()] =
      arith::IndexCastOp::create(B, B.getIndexType(), Start);

  Value Padded = createBuffer(B, B.getLoc(), Shape, Original.getElementType());
  Value Slice = tpu::MemRefSliceOp::create(
      B, cast<MemRefType>(Block.getType()).clone(Shape), Block, Offsets,
      ValueRange());
  if (IsOutput) {
    store(loadCompact(Indices, Shape), Padded, Origin);
    memref::CopyOp::create(B, Padded, Slice);
  } else {
    memref::CopyOp::create(B, Slice, Padded);
    storeCompact(load(Padded, Origin, Shape), Indices);
  }
}

void CompactWindow::copy(bool IsOutput) {
  int64_t Size = Original.getDimSize(Order.back());
  int64_t Step = llvm::bit_floor<uint64_t>(std::max<int64_t>(
      Size * Tuning::CompactPieceBytes / getPaddedBytes(Original), 1));
  auto GetConstant = [&](int64_t Number) -> Value {
    return arith::ConstantIntOp::create(B, Number, 32);
  };
  Value First = GetConstant(0), End = GetConstant(Size - Size % Step);
  auto Loop = scf::ForOp::create(B, First, End, GetConstant(Step));
  if (Size % Step != 0)
    copyPiece(End, Size % Step, IsOutput);
  B.setInsertionPointToStart(Loop.getBody());
  copyPiece(Loop.getInductionVar(), Step, IsOutput);
}

void CompactWindow::apply(bool Reads, bool Writes) {
  mlir::Block *Body = Block.getOwner();
  B.setInsertionPointToStart(Body);
  Compact =
      createBuffer(B, B.getLoc(), applyPermutation(Original.getShape(), Order),
                   Original.getElementType());
  Compact.getDefiningOp()->setAttr(tpu::attr::Charged, B.getUnitAttr());
  if (!Reads)
    Compact.getDefiningOp()->setAttr(tpu::attr::Poisoned, B.getUnitAttr());
  for (Operation *User : llvm::to_vector(Block.getUsers())) {
    ReferenceAccess Access =
        ReferenceAccess::get(User).value_or(ReferenceAccess());
    B.setInsertionPoint(User);
    B.setLoc(User->getLoc());
    if (Access.Stored)
      storeCompact(Access.Stored, Access.Indices);
    else
      User->getResult(0).replaceAllUsesWith(loadCompact(
          Access.Indices, Access.Sizes, User->hasAttr(tpu::attr::MayOverhang)));
    User->erase();
  }

  Block.setType(tpu::getMemRefType(
      Original.getShape(), Original.getElementType(), tpu::MemorySpace::HBM));
  auto Function = cast<func::FuncOp>(Body->getParentOp());
  Function.setType(B.getFunctionType(Body->getArgumentTypes(), {}));
  B.setLoc(Block.getLoc());
  B.setInsertionPointAfterValue(Compact);
  if (Reads)
    copy(/*IsOutput=*/false);
  B.setInsertionPoint(Body->getTerminator());
  if (Writes)
    copy(/*IsOutput=*/true);
}

namespace {
struct CompactWindows : tile::impl::CompactWindowsPassBase<CompactWindows> {
  void runOnOperation() override {
    SymbolTableCollection Symbols;
    getOperation().walk([&](tpu::LaunchOp Launch) {
      auto Kernel = tpu::Kernel::get(Launch, Symbols);
      if (!Kernel.Grid.empty())
        return;
      for (auto [Number, Seen, Array] :
           llvm::enumerate(Kernel.Windows, Launch.getArrays())) {
        auto Whole = cast<MemRefType>(Array.getType());
        bool IsOutput = Number >= Launch.getInputs().size();
        bool Reads = IsOutput ? keepsContents(Launch, Kernel, Number)
                              : !Seen.Block.use_empty();
        CompactWindow Window(Seen.Block);
        if (Whole.getShape() == Seen.getType().getShape() && !Seen.Padding &&
            tpu::getMemorySpace(Whole) == tpu::MemorySpace::HBM &&
            Window.isWorthwhile())
          Window.apply(Reads, IsOutput);
      }
    });
  }
};
} // namespace
