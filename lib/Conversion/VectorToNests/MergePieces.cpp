//===- MergePieces.cpp - Undo tiling by hand ------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Kernels often repeat their work, in a Python loop, for each few rows or
// columns. One operation on the whole compiles faster, and makes a longer
// pipeline.
//
//===----------------------------------------------------------------------===//

#include "PieceMerger.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tile/Conversion/VectorToNests/Passes.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/Remarks.h"
#include "tile/Dialect/TPU/Utils/SourcePosition.h"
#include "tile/Support/Trace.h"

#define DEBUG_TYPE "tile-merge-pieces"

namespace tile {
#define GEN_PASS_DEF_MERGEPIECESPASS
#include "tile/Conversion/VectorToNests/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using tpu::VectorStoreOp;

namespace {
/// A concatenation, or stores to neighbouring places.
struct Root {
  SmallVector<Operation *, 1> Ops;
  Value Whole;
};
} // namespace

static VectorType getStoredType(Operation *Store) {
  return cast<VectorType>(Store->getOperand(0).getType());
}

static bool areDisjoint(VectorStoreOp First, VectorStoreOp Second) {
  if (First.getBase() != Second.getBase() || !Second.getStrides().empty())
    return false;
  for (auto [Left, Right, LeftSize, RightSize] : llvm::zip(
           First.getIndices(), Second.getIndices(),
           getStoredType(First).getShape(), getStoredType(Second).getShape())) {
    std::optional<int64_t> A = getConstantIntValue(Left),
                           B = getConstantIntValue(Right);
    if (A && B && (*A + LeftSize <= *B || *B + RightSize <= *A))
      return true;
  }
  return false;
}

/// Whether all of \p Stores can wait for the last.
static bool canDelay(ArrayRef<Operation *> Stores) {
  Value Buffer = getRootBuffer(cast<VectorStoreOp>(Stores.front()).getBase());
  return !isTouchedBetween(
      Stores.front(), Stores.back(), Buffer, /*OrRead=*/true,
      [&](Operation *Op) {
        auto Other = dyn_cast<VectorStoreOp>(Op);
        return Other && llvm::all_of(Stores, [&](Operation *Store) {
                 return Store == Op ||
                        areDisjoint(cast<VectorStoreOp>(Store), Other);
               });
      });
}

/// The runs of stores in which each goes on below the one before.
static SmallVector<SmallVector<Operation *, 1>> findRuns(Block &Ops) {
  constexpr size_t MaxOpenRuns = 32;
  SmallVector<SmallVector<Operation *, 1>> Runs;
  for (VectorStoreOp Store : Ops.getOps<VectorStoreOp>()) {
    VectorType Type = getStoredType(Store);
    if (Store.getMask() || !Store.getStrides().empty() || Type.getRank() < 2)
      continue;
    unsigned Rows = Type.getRank() - 2;
    MutableArrayRef Open = MutableArrayRef(Runs).take_back(MaxOpenRuns);
    auto *Run = llvm::find_if(Open, [&](ArrayRef<Operation *> Earlier) {
      auto Last = cast<VectorStoreOp>(Earlier.back());
      return Last.getBase() == Store.getBase() && getStoredType(Last) == Type &&
             std::ssize(Earlier) * Type.getDimSize(Rows) <
                 Tuning::MaxMergedRows &&
             areNeighbours({Last.getIndices(), Store.getIndices()}, Rows,
                           Type.getDimSize(Rows));
    });
    (Run == Open.end() ? Runs.emplace_back() : *Run).push_back(Store);
  }
  return Runs;
}

/// Whether it costs little to keep \p Op for other users.
static bool isCheap(Operation *Op) {
  return isa<arith::ConstantOp, arith::ExtFOp, tpu::VectorLoadOp,
             vector::ShapeCastOp, vector::BroadcastOp,
             vector::ExtractStridedSliceOp>(Op);
}

/// Whether the costly pieces of \p Roots would all be left without users.
static bool leaveNothing(ArrayRef<Root> Roots, const PieceMerger &Merger) {
  llvm::SetVector<Operation *> Replaced;
  for (const Root &Next : Roots) {
    Replaced.insert_range(Next.Ops);
    Merger.collectReplaced(Next.Whole, Replaced);
  }
  auto IsOutside = [&](Operation *User) {
    return !Replaced.contains(User) && !Merger.hasBuilt(User);
  };
  for (Operation *Op : Replaced)
    if (llvm::any_of(Op->getUsers(), IsOutside) &&
        llvm::none_of(Roots,
                      [&](const Root &R) { return R.Ops.front() == Op; }) &&
        !isCheap(Op))
      return false;
  return true;
}

static void replace(const Root &Merged) {
  Operation *First = Merged.Ops.front();
  TILE_TRACE("{0}: one operation does the work of its pieces",
             formatLine(First->getLoc()));
  if (isa<VectorStoreOp>(First)) {
    Operation *Store = OpBuilder(Merged.Ops.back()).clone(*First);
    Store->setOperand(0, Merged.Whole);
  } else {
    First->getResult(0).replaceAllUsesWith(Merged.Whole);
  }
}

static void mergePieces(Block &Ops) {
  constexpr size_t MinStores = 4;
  PieceMerger Merger;
  SmallVector<Root> Roots;
  for (auto Join : llvm::to_vector(Ops.getOps<tpu::ConcatenateOp>()))
    if (!llvm::all_equal(Join.getSources()))
      if (Value Whole = Merger.merge(SmallVector<Value>(Join.getSources()),
                                     Join.getDimension()))
        Roots.push_back({{Join}, Whole});
  for (ArrayRef<Operation *> Run : findRuns(Ops)) {
    if (Run.size() < MinStores || !canDelay(Run))
      continue;
    auto Stored = llvm::map_to_vector(
        Run, [](Operation *Store) { return Store->getOperand(0); });
    if (Value Whole = Merger.merge(Stored, getStoredType(Run[0]).getRank() - 2))
      Roots.push_back({SmallVector<Operation *, 1>(Run), Whole});
  }
  if (!leaveNothing(Roots, Merger)) {
    emitMissed(Roots.front().Ops.front()->getLoc())
        << "like pieces stay apart: some have other users";
    Roots.clear();
  }
  llvm::for_each(Roots, replace);
  Merger.discardUnused();
  for (const Root &Merged : Roots)
    for (Operation *Op : Merged.Ops)
      Op->erase();
  // Lowering computes a product even if its only users are dead.
  for (Operation &Op : llvm::make_early_inc_range(llvm::reverse(Ops)))
    if (isOpTriviallyDead(&Op))
      Op.erase();
}

namespace {
struct MergePieces : tile::impl::MergePiecesPassBase<MergePieces> {
  void runOnOperation() override {
    getOperation().walk([](Block *Ops) { mergePieces(*Ops); });
  }
};
} // namespace
