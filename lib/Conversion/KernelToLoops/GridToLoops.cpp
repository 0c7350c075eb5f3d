//===- GridToLoops.cpp - From a launch to a pipelined loop ----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The grid becomes one loop that carries the grid indices, so that it needs no
// division. Each step starts the copies that the next one needs, waits for its
// own, runs the kernel, and starts to write back the blocks that it leaves.
//
// The loop also carries the amount that each semaphore is owed, which is 0 if
// nothing was started, so that waiting needs no branch.
//
//===----------------------------------------------------------------------===//

#include "WindowBuffer.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "tile/Conversion/Common/Access.h"
#include "tile/Conversion/Common/Buffer.h"
#include "tile/Conversion/KernelToLoops/Passes.h"
#include "llvm/Support/CheckedArithmetic.h"

namespace tile {
#define GEN_PASS_DEF_GRIDTOLOOPSPASS
#include "tile/Conversion/KernelToLoops/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using Direction = WindowBuffer::Direction;

/// Whether the kernel stores to all of \p Block before it does anything else
/// with it.
static bool isOverwrittenFirst(BlockArgument Block) {
  Operation *First = nullptr;
  for (Operation *User : Block.getUsers()) {
    Operation *Top = Block.getOwner()->findAncestorOpInBlock(*User);
    if (!First || Top->isBeforeInBlock(First))
      First = Top;
  }
  std::optional<MemoryAccess> Access =
      First ? MemoryAccess::get(First) : std::nullopt;
  return Access && Access->Stored && !Access->Mask && !Access->Accumulates &&
         Access->Sizes == cast<MemRefType>(Block.getType()).getShape();
}

namespace {
/// An operand of a kernel, and the state of its copies.
struct Operand {
  tpu::Window Seen;
  /// Absent if the kernel uses the array in place.
  std::optional<WindowBuffer> Buffer;
  /// What the kernel is given in the current step.
  Value Block;
  bool Reads = false;
  bool Writes = false;
  /// Whether the block index changes at all, and whether at every step.
  bool Moves = false;
  bool AlwaysMoves = false;
  bool HasTwoSlots = false;
  /// One for each slot of an operand that moves.
  Value Semaphores;

  Value Slot;
  /// What the semaphores of this slot and of the other one are owed.
  Value Owed;
  Value OwedByOther;
};

/// The block indices of an operand in this step and the next.
struct Transition {
  SmallVector<Value> Index;
  SmallVector<Value> NextIndex;
  /// Whether a next step exists and needs another block.
  Value Advances;
  /// Whether this is the last step in a row on this block.
  Value Leaves;
};

class LaunchExpander {
public:
  LaunchExpander(tpu::LaunchOp Launch, const tpu::Kernel &Kernel)
      : Launch(Launch), Kernel(Kernel), Builder(Launch) {}

  LogicalResult expand();

private:
  void planOperand(unsigned Position);
  void allocate();
  void emitPrologue();
  void emitLoop(Value NumSteps);
  void emitStep(Value HasNext);
  void emitKernel();
  void emitEpilogue();

  SmallVector<Value> getNextGridIndices();
  Transition getTransition(Operand &Of, ValueRange Next, Value HasNext);
  SmallVector<Value> getBlockIndex(Operand &Of, ValueRange GridIndices);
  SmallVector<Value> inlineFunction(func::FuncOp Function,
                                    ValueRange Arguments);
  Value startCopy(Operand &Of, Direction Way, ValueRange Index, Value Slot,
                  Value Condition);
  Value startFixedCopies(MutableArrayRef<Operand> Group, Direction Way);
  Value getSemaphore(Operand &Of, Value Slot);
  void wait(Operand &Of, Value Slot, Value Amount);
  Value getOtherSlot(Operand &Of);
  Value select(Value Condition, Value Then, Value Else) {
    return Builder.createOrFold<arith::SelectOp>(Condition, Then, Else);
  }

  tpu::LaunchOp Launch;
  tpu::Kernel Kernel;
  IndexBuilder Builder;
  Value Zero, True;
  SmallVector<Value> Bounds;
  SmallVector<Value> Grid;
  SmallVector<Operand, 0> Operands;
  SmallVector<Value> Scratch;
  /// Serves all the operands that do not move.
  Value SharedSemaphore;
};
} // namespace

void LaunchExpander::planOperand(unsigned Position) {
  Value Array = Launch.getArrays()[Position];
  size_t NumInputs = Launch.getInputs().size();
  Operand &Of = Operands.emplace_back();
  Of.Seen = Kernel.Windows[Position];
  Of.Slot = Of.Owed = Of.OwedByOther = Zero;
  MemRefType Block = Of.Seen.getType();
  if (!Of.Seen.Transform &&
      tpu::getMemorySpace(Block) ==
          tpu::getMemorySpace(cast<MemRefType>(Array.getType()))) {
    Of.Block = viewLikeBlock(Builder, Array, Block);
    return;
  }

  Of.Writes = Position >= NumInputs;
  bool KeepsContents =
      Of.Seen.RevisitedLater || llvm::is_contained(Launch.getInputs(), Array);
  Of.Reads =
      Of.Writes ? KeepsContents && !isOverwrittenFirst(Of.Seen.Block)
                : !Of.Seen.Block.use_empty() || Position < Kernel.NumPrefetched;
  for (auto [Dim, Bound] : llvm::enumerate(Kernel.Grid)) {
    if (Bound == 1 || !Of.Seen.Transform || (!Of.Reads && !Of.Writes))
      continue;
    Value Index = Of.Seen.Transform.getArgument(Dim);
    Of.Moves |= !Index.use_empty();
    // The last dimension that passes here changes at every step.
    Of.AlwaysMoves = ShapedType::isStatic(Bound) &&
                     llvm::is_contained(
                         Of.Seen.Transform.front().back().getOperands(), Index);
  }
  Of.HasTwoSlots = Of.Moves && !Of.Seen.SingleBuffered && Of.Reads != Of.Writes;
  unsigned NumSlots = Of.HasTwoSlots ? 2 : 1;
  Of.Buffer.emplace(Builder, Of.Seen, Array, NumSlots,
                    Of.Writes ? "output " + std::to_string(Position - NumInputs)
                              : "input " + std::to_string(Position));
  Of.Block = Of.Buffer->getSlot(Zero);
  if (Of.Moves)
    Of.Semaphores = createBuffer(Builder, Builder.getLoc(), NumSlots,
                                 Builder.getType<tpu::DMASemaphoreType>(),
                                 tpu::MemorySpace::Semaphore);
}

void LaunchExpander::allocate() {
  SharedSemaphore = createBuffer(Builder, Builder.getLoc(), {},
                                 Builder.getType<tpu::DMASemaphoreType>(),
                                 tpu::MemorySpace::Semaphore);
  for (unsigned Position = 0; Position != Kernel.Windows.size(); ++Position)
    planOperand(Position);
  for (auto [Position, Argument] : llvm::enumerate(Kernel.Scratch)) {
    auto Type = cast<MemRefType>(Argument.getType());
    Scratch.push_back(createBuffer(Builder, Builder.getLoc(), Type.getShape(),
                                   Type.getElementType(),
                                   tpu::getMemorySpace(Type)));
    Scratch.back().getDefiningOp()->setAttr(
        tpu::attr::BufferName,
        Builder.getStringAttr("scratch " + Twine(Position)));
  }
}

SmallVector<Value> LaunchExpander::inlineFunction(func::FuncOp Function,
                                                  ValueRange Arguments) {
  IRMapping Mapping;
  Mapping.map(Function.getArguments(), Arguments);
  for (Operation &Op : Function.front().without_terminator())
    Builder.clone(Op, Mapping);
  Function.walk([&](tpu::IterationBoundOp Bound) {
    Mapping.lookup(Bound.getResult())
        .replaceAllUsesWith(Bounds[Bound.getDim()]);
    Mapping.map(Bound.getResult(), Bounds[Bound.getDim()]);
  });
  return llvm::map_to_vector(
      Function.front().back().getOperands(),
      [&](Value Result) { return Mapping.lookup(Result); });
}

SmallVector<Value> LaunchExpander::getBlockIndex(Operand &Of,
                                                 ValueRange GridIndices) {
  if (!Of.Seen.Transform)
    return {};
  SmallVector<Value> Arguments(GridIndices);
  for (Operand &Scalars :
       MutableArrayRef(Operands).take_front(Kernel.NumPrefetched))
    Arguments.push_back(Scalars.Block);
  llvm::append_range(Arguments, Launch.getScalars());
  return inlineFunction(Of.Seen.Transform, Arguments);
}

Value LaunchExpander::getSemaphore(Operand &Of, Value Slot) {
  if (!Of.Moves)
    return SharedSemaphore;
  Value One = createSlice(Builder, Of.Semaphores,
                          {{Builder.getExpr(Slot), Builder.getExpr(1)}});
  return tpu::MemRefSqueezeOp::create(Builder, SharedSemaphore.getType(), One);
}

Value LaunchExpander::getOtherSlot(Operand &Of) {
  return Of.HasTwoSlots ? Builder.emit(1 - Builder.getExpr(Of.Slot)) : Zero;
}

Value LaunchExpander::startCopy(Operand &Of, Direction Way, ValueRange Index,
                                Value Slot, Value Condition) {
  return Of.Buffer->startCopy(Way, Index, Slot, getSemaphore(Of, Slot),
                              Condition);
}

void LaunchExpander::wait(Operand &Of, Value Slot, Value Amount) {
  tpu::SemaphoreWaitOp::create(Builder, getSemaphore(Of, Slot), Amount);
}

/// Starts the copies of those in \p Group that do not move, and returns what
/// the shared semaphore is owed.
Value LaunchExpander::startFixedCopies(MutableArrayRef<Operand> Group,
                                       Direction Way) {
  Value Owed = Zero;
  for (Operand &Of : Group)
    if (!Of.Moves && (Way == Direction::In ? Of.Reads : Of.Writes))
      Owed = Builder.createOrFold<arith::AddIOp>(
          startCopy(Of, Way, getBlockIndex(Of, Grid), Zero, True), Owed);
  return Owed;
}

void LaunchExpander::emitPrologue() {
  MutableArrayRef<Operand> All = Operands;
  Value Owed =
      startFixedCopies(All.take_front(Kernel.NumPrefetched), Direction::In);
  bool MapsReadScalars = llvm::any_of(Operands, [&](Operand &Of) {
    return Of.Reads && Of.Seen.Transform &&
           !llvm::all_of(
               Of.Seen.Transform.getArguments().drop_front(Grid.size()),
               [](Value Scalars) { return Scalars.use_empty(); });
  });
  if (MapsReadScalars)
    tpu::SemaphoreWaitOp::create(Builder, SharedSemaphore,
                                 std::exchange(Owed, Zero));
  Owed = Builder.createOrFold<arith::AddIOp>(
      startFixedCopies(All.drop_front(Kernel.NumPrefetched), Direction::In),
      Owed);
  for (Operand &Of : Operands)
    if (Of.Moves && Of.Reads)
      Of.Owed =
          startCopy(Of, Direction::In, getBlockIndex(Of, Grid), Zero, True);
  tpu::SemaphoreWaitOp::create(Builder, SharedSemaphore, Owed);
}

/// Counts on in row-major order, and wraps to the first step after the last.
SmallVector<Value> LaunchExpander::getNextGridIndices() {
  SmallVector<Value> Next = Grid;
  Value Carry = True;
  for (int Dim = Grid.size() - 1; Dim >= 0; --Dim) {
    if (Kernel.Grid[Dim] == 1)
      continue;
    Value Raised = arith::AddIOp::create(
        Builder, Grid[Dim],
        Builder.createOrFold<arith::ExtUIOp>(Builder.getI32Type(), Carry));
    Carry = arith::CmpIOp::create(Builder, arith::CmpIPredicate::eq, Raised,
                                  Bounds[Dim]);
    int64_t Last = Builder.getFacts(Builder.getExpr(Bounds[Dim])).Max - 1;
    Next[Dim] = tpu::AssumeRangeOp::create(Builder, select(Carry, Zero, Raised),
                                           0, std::max<int64_t>(Last, 0));
  }
  return Next;
}

Transition LaunchExpander::getTransition(Operand &Of, ValueRange Next,
                                         Value HasNext) {
  Transition Result = {
      getBlockIndex(Of, Grid), getBlockIndex(Of, Next), {}, {}};
  Value Differs = Builder.emitBool(Of.AlwaysMoves);
  for (auto [Now, Then] : llvm::zip(Result.Index, Result.NextIndex))
    Differs = Builder.createOrFold<arith::OrIOp>(
        Builder.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ne, Now,
                                            Then),
        Differs);
  Result.Advances = Builder.emitAnd(HasNext, Differs);
  Result.Leaves = Builder.createOrFold<arith::OrIOp>(
      arith::XOrIOp::create(Builder, HasNext, True), Differs);
  return Result;
}

void LaunchExpander::emitKernel() {
  SmallVector<Value> Arguments = Grid;
  for (Operand &Of : Operands)
    Arguments.push_back(Of.Block);
  Arguments.append(Scratch);
  llvm::append_range(Arguments, Launch.getScalars());
  inlineFunction(Kernel.Function, Arguments);
}

void LaunchExpander::emitStep(Value HasNext) {
  SmallVector<Value> Next = getNextGridIndices();
  auto Moving = llvm::make_filter_range(
      Operands, [](const Operand &Of) { return Of.Moves; });
  for (Operand &Of : Moving) {
    if (!Of.HasTwoSlots || !Of.Reads)
      continue;
    Transition Step = getTransition(Of, Next, HasNext);
    Of.OwedByOther = startCopy(Of, Direction::In, Step.NextIndex,
                               getOtherSlot(Of), Step.Advances);
  }
  for (Operand &Of : Moving) {
    wait(Of, Of.Slot, std::exchange(Of.Owed, Zero));
    Of.Block = Of.Buffer->getSlot(Of.Slot);
  }

  emitKernel();

  for (Operand &Of : Moving) {
    Transition Step = getTransition(Of, Next, HasNext);
    if (Of.Writes)
      Of.Owed = startCopy(Of, Direction::Out, Step.Index, Of.Slot, Step.Leaves);
    if (Of.HasTwoSlots) {
      Value Owed = Of.Owed, OwedByOther = Of.OwedByOther;
      Of.Slot = select(Step.Leaves, getOtherSlot(Of), Of.Slot);
      // Only a step that leaves a block has started a copy.
      Of.Owed = Of.Reads ? OwedByOther : select(Step.Leaves, OwedByOther, Zero);
      Of.OwedByOther = Of.Reads ? Zero : select(Step.Leaves, Owed, OwedByOther);
    } else if (Of.Reads) {
      wait(Of, Zero, Of.Owed);
      Of.Owed =
          startCopy(Of, Direction::In, Step.NextIndex, Zero, Step.Advances);
    }
  }
  Grid = Next;
}

void LaunchExpander::emitLoop(Value NumSteps) {
  // Each carried value, with the greatest value that it takes if that helps.
  SmallVector<std::pair<Value *, std::optional<int64_t>>> State;
  for (auto [Index, Bound, Static] : llvm::zip(Grid, Bounds, Kernel.Grid))
    if (Static != 1)
      State.emplace_back(&Index,
                         Builder.getFacts(Builder.getExpr(Bound)).Max - 1);
  for (Operand &Of : Operands) {
    if (Of.Moves)
      State.emplace_back(&Of.Owed, std::nullopt);
    if (Of.HasTwoSlots)
      State.emplace_back(&Of.Slot, 1);
    if (Of.HasTwoSlots && Of.Writes)
      State.emplace_back(&Of.OwedByOther, std::nullopt);
  }
  auto GetState = [&] {
    return llvm::map_to_vector(State, [](auto Entry) { return *Entry.first; });
  };

  auto Loop =
      scf::ForOp::create(Builder, Zero, NumSteps, Builder.emit(1), GetState());
  Builder.setInsertionPointToStart(Loop.getBody());
  for (auto [Entry, Carried] : llvm::zip(State, Loop.getRegionIterArgs())) {
    *Entry.first = Carried;
    if (Entry.second)
      *Entry.first = tpu::AssumeRangeOp::create(
          Builder, Carried, 0, std::max<int64_t>(*Entry.second, 0));
  }
  emitStep(arith::CmpIOp::create(Builder, arith::CmpIPredicate::ne,
                                 Loop.getInductionVar(),
                                 Builder.emit(Builder.getExpr(NumSteps) - 1)));
  scf::YieldOp::create(Builder, GetState());
  Builder.setInsertionPointAfter(Loop);
  for (auto [Entry, Result] : llvm::zip(State, Loop.getResults()))
    *Entry.first = Result;
}

void LaunchExpander::emitEpilogue() {
  Grid.assign(Bounds.size(), Zero);
  Value Owed = startFixedCopies(Operands, Direction::Out);
  for (Operand &Of : Operands) {
    if (Of.Moves && Of.Writes)
      wait(Of, Of.Slot, Of.Owed);
    if (Of.HasTwoSlots && Of.Writes)
      wait(Of, getOtherSlot(Of), Of.OwedByOther);
  }
  tpu::SemaphoreWaitOp::create(Builder, SharedSemaphore, Owed);
}

LogicalResult LaunchExpander::expand() {
  Builder.setLoc(Kernel.Function.getLoc());
  Zero = Builder.emit(0);
  True = Builder.emitBool(true);
  AffineExpr NumSteps = Builder.getExpr(1);
  int64_t StaticSteps = 1;
  auto Dynamic = Launch.getGrid().begin();
  for (int64_t Bound : Kernel.Grid) {
    if (ShapedType::isStatic(Bound) && (StaticSteps *= Bound) > INT32_MAX)
      return Launch.emitError("the kernel's grid has more than ")
             << INT32_MAX << " steps";
    Bounds.push_back(ShapedType::isDynamic(Bound) ? *Dynamic++
                                                  : Builder.emit(Bound));
    NumSteps =
        Builder.multiply(NumSteps, Builder.max(Builder.getExpr(Bounds.back()),
                                               Builder.getExpr(0)));
  }
  Grid.assign(Bounds.size(), Zero);

  auto Limit =
      Kernel.Function->getAttrOfType<IntegerAttr>(tpu::attr::VMEMLimit);
  if (Limit)
    tpu::VMEMLimitOp::create(Builder, Limit);
  Builder.emitIf(Builder.emitIsNonNegative(NumSteps - 1), [&] {
    allocate();
    emitPrologue();
    if (StaticSteps == 1 && Launch.getGrid().empty())
      emitKernel();
    else
      emitLoop(Builder.emit(NumSteps));
    emitEpilogue();
  });
  if (Limit)
    tpu::VMEMLimitOp::create(Builder, IntegerAttr());
  return success();
}

/// Checks what inlining assumes of a kernel or an index map.
static LogicalResult checkInlinable(func::FuncOp Function, size_t GridRank) {
  WalkResult Result = Function.walk([&](Operation *Op) -> WalkResult {
    if (isa<tpu::LaunchOp, func::CallOp>(Op))
      return Op->emitOpError("cannot be used inside a kernel");
    auto Bound = dyn_cast<tpu::IterationBoundOp>(Op);
    if (Bound && Bound.getDim() >= GridRank)
      return Op->emitOpError("names a dimension that the grid lacks");
    return success();
  });
  return failure(Result.wasInterrupted());
}

static LogicalResult expandLaunch(tpu::LaunchOp Launch,
                                  SymbolTableCollection &Symbols) {
  FailureOr<tpu::Kernel> Kernel =
      tpu::Kernel::get(Symbols.lookupNearestSymbolFrom<func::FuncOp>(
                           Launch, Launch.getKernelAttr()),
                       Symbols);
  if (failed(Kernel) ||
      failed(checkInlinable(Kernel->Function, Kernel->Grid.size())))
    return failure();
  for (const tpu::Window &Seen : Kernel->Windows)
    if (Seen.Transform &&
        failed(checkInlinable(Seen.Transform, Kernel->Grid.size())))
      return failure();
  if (failed(LaunchExpander(Launch, *Kernel).expand()))
    return failure();
  Launch.erase();
  return success();
}

namespace {
struct GridToLoops : tile::impl::GridToLoopsPassBase<GridToLoops> {
  void runOnOperation() override {
    ModuleOp Module = getOperation();
    auto Main = Module.lookupSymbol<func::FuncOp>("main");
    if (!Main || !Main.getBody().hasOneBlock()) {
      emitError(Module.getLoc(), "the program needs a @main of one block");
      return signalPassFailure();
    }
    SymbolTableCollection Symbols;
    WalkResult Result = Main.walk([&](Operation *Op) -> WalkResult {
      if (isa<func::CallOp>(Op))
        return Op->emitOpError("must be inlined before launches are expanded");
      auto Launch = dyn_cast<tpu::LaunchOp>(Op);
      return Launch ? expandLaunch(Launch, Symbols) : success();
    });
    if (Result.wasInterrupted())
      return signalPassFailure();
    for (auto Function :
         llvm::make_early_inc_range(Module.getOps<func::FuncOp>()))
      if (Function != Main)
        Function.erase();
  }
};
} // namespace
