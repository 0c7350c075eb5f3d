//===- SinkFills.cpp - Fold conditional fills into their readers ----------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Kernels that accumulate over a grid start with
//
//   if (first) acc[...] = 0
//   acc[...] = acc[...] + dot(x, y)
//
// The matrix units are idle during the fill. Reading `select(first, 0, acc)`
// instead costs only slots that a product leaves free.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "tile/Conversion/VectorToNests/Passes.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/Remarks.h"
#include "tile/Layout/Window.h"

namespace tile {
#define GEN_PASS_DEF_SINKFILLSPASS
#include "tile/Conversion/VectorToNests/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::nest;

/// Bounds the operations that a fill passes, to keep compile time linear.
constexpr unsigned MaxDistance = 512;

static bool isUniform(Value Vector) {
  Operation *Op = Vector.getDefiningOp();
  if (DenseElementsAttr Elements; matchPattern(Vector, m_Constant(&Elements)))
    return Elements.isSplat();
  if (!isa_and_present<vector::BroadcastOp, vector::ShapeCastOp>(Op))
    return false;
  Value Source = Op->getOperand(0);
  return !isa<VectorType>(Source.getType()) || isUniform(Source);
}

static bool areEqual(Value First, Value Second) {
  Operation *Left = First.getDefiningOp(), *Right = Second.getDefiningOp();
  return First == Second ||
         (Left && Right && Left->getNumResults() == 1 && isPure(Left) &&
          OperationEquivalence::isEquivalentTo(
              Left, Right, OperationEquivalence::exactValueMatch, nullptr,
              OperationEquivalence::IgnoreLocations));
}

/// Whether \p Access moves just the elements that \p Fill stores.
template <typename AccessOp>
static bool covers(AccessOp Access, Type Moved, tpu::VectorStoreOp Fill) {
  return !Access.getMask() && Moved == Fill->getOperand(0).getType() &&
         Access.getStrides() == Fill.getStrides() &&
         areEqual(Access.getBase(), Fill.getBase()) &&
         llvm::equal(Access.getIndices(), Fill.getIndices(), areEqual);
}

/// Whether \p Outer may read or write the buffer \p Root.
static bool touches(Operation *Outer, Value Root) {
  auto Visit = [&](Operation *Op) {
    bool Names = llvm::any_of(Op->getOperands(), [&](Value Operand) {
      return isa<MemRefType>(Operand.getType()) &&
             getRootBuffer(Operand) == Root;
    });
    // A DMA has only pointers by now.
    bool MayCopy =
        isa<LLVM::CallOp>(Op) &&
        llvm::is_contained(Op->getOperandTypes(),
                           LLVM::LLVMPointerType::get(Op->getContext()));
    return MayCopy || (Names && !isPure(Op)) ? WalkResult::interrupt()
                                             : WalkResult::advance();
  };
  return Outer->walk(Visit).wasInterrupted();
}

namespace {
/// Where the effect of one fill goes.
class FillSinker {
public:
  explicit FillSinker(tpu::VectorStoreOp Fill)
      : Fill(Fill), Guard(cast<scf::IfOp>(Fill->getParentOp())),
        Root(getRootBuffer(Fill.getBase())) {}

  void sink();

private:
  bool findReaders(Block::iterator First, Block &Ops, bool MayBranch);
  bool findReadersInArms(scf::IfOp Branch);
  Value cloneOutOfGuard(OpBuilder &B, Value Original);

  tpu::VectorStoreOp Fill;
  scf::IfOp Guard;
  Value Root;
  SmallVector<tpu::VectorLoadOp> Readers;
  /// Arms of a branch that must still do the fill.
  SmallVector<Region *> OtherArms;
};
} // namespace

/// Succeeds if the filled elements are only loaded whole, in a block with a
/// product, until they are overwritten.
bool FillSinker::findReaders(Block::iterator First, Block &Ops,
                             bool MayBranch) {
  SmallVector<tpu::VectorLoadOp> Loads;
  unsigned Distance = 0;
  for (Operation &Op : llvm::make_range(First, Ops.end())) {
    if (++Distance > MaxDistance)
      return false;
    if (!touches(&Op, Root))
      continue;
    if (auto Branch = dyn_cast<scf::IfOp>(Op))
      return MayBranch && Loads.empty() && findReadersInArms(Branch);
    if (auto Load = dyn_cast<tpu::VectorLoadOp>(Op);
        Load && covers(Load, Load.getType(), Fill)) {
      Loads.push_back(Load);
      continue;
    }
    auto Store = dyn_cast<tpu::VectorStoreOp>(Op);
    if (!Store || !covers(Store, Store->getOperand(0).getType(), Fill) ||
        Ops.getOps<tpu::MatmulOp>().empty())
      return false;
    llvm::append_range(Readers, Loads);
    return true;
  }
  return false;
}

bool FillSinker::findReadersInArms(scf::IfOp Branch) {
  for (Region &Arm : Branch->getRegions())
    if (Arm.empty() || !findReaders(Arm.front().begin(), Arm.front(), false))
      OtherArms.push_back(&Arm);
  return OtherArms.size() < Branch->getNumRegions();
}

Value FillSinker::cloneOutOfGuard(OpBuilder &B, Value Original) {
  auto Result = dyn_cast<OpResult>(Original);
  if (!Result || !Guard->isProperAncestor(Result.getOwner()))
    return Original;
  IRMapping Operands;
  for (Value Operand : Result.getOwner()->getOperands())
    Operands.map(Operand, cloneOutOfGuard(B, Operand));
  return B.clone(*Result.getOwner(), Operands)
      ->getResult(Result.getResultNumber());
}

void FillSinker::sink() {
  if (!findReaders(std::next(Guard->getIterator()), *Guard->getBlock(), true)) {
    emitMissed(Fill.getLoc())
        << "a conditional fill keeps its own loop: what follows does not load "
           "and store just these elements around a product";
    return;
  }
  OpBuilder B(Guard);
  IRMapping Operands;
  for (Value Operand : Fill->getOperands())
    Operands.map(Operand, cloneOutOfGuard(B, Operand));

  for (tpu::VectorLoadOp Load : Readers) {
    B.setInsertionPointAfter(Load);
    auto Select =
        arith::SelectOp::create(B, Fill.getLoc(), Guard.getCondition(),
                                Operands.lookup(Fill->getOperand(0)), Load);
    Load.getResult().replaceAllUsesExcept(Select, Select);
  }
  for (Region *Arm : OtherArms) {
    scf::IfOp::ensureTerminator(*Arm, B, Fill.getLoc());
    B.setInsertionPointToStart(&Arm->front());
    auto Copy = scf::IfOp::create(B, Guard.getLoc(), Guard.getCondition());
    Copy.getThenBodyBuilder().clone(*Fill, Operands);
  }
  Fill.erase();
}

/// The stores of a branch that does nothing but fill distinct buffers.
static SmallVector<tpu::VectorStoreOp> findFills(scf::IfOp Guard) {
  if (Guard.elseBlock() && !Guard.elseBlock()->without_terminator().empty())
    return {};
  SmallVector<tpu::VectorStoreOp> Fills;
  llvm::SmallDenseSet<Value> Roots;
  for (Operation &Op : Guard.thenBlock()->without_terminator()) {
    if ((isPure(&Op) && Op.getNumRegions() == 0) ||
        (isa<tpu::WatchOp>(Op) && Op.use_empty()))
      continue;
    auto Store = dyn_cast<tpu::VectorStoreOp>(Op);
    if (!Store || Store.getMask() || !isUniform(Store->getOperand(0)) ||
        !Roots.insert(getRootBuffer(Store.getBase())).second)
      return {};
    Fills.push_back(Store);
  }
  return Fills;
}

namespace {
struct SinkFills : tile::impl::SinkFillsPassBase<SinkFills> {
  void runOnOperation() override {
    SmallVector<tpu::VectorStoreOp> Fills;
    getOperation().walk(
        [&](scf::IfOp Guard) { llvm::append_range(Fills, findFills(Guard)); });
    for (tpu::VectorStoreOp Fill : Fills)
      FillSinker(Fill).sink();
  }
};
} // namespace
