//===- GridToLoops.cpp - From a launch to a pipelined loop ----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The grid becomes one loop that carries the grid indices, so that it needs no
// division. Each step starts the copies that a later one needs, waits for its
// own, runs the kernel, and starts to write back the blocks that it leaves.
//
// The loop also carries the amount that each semaphore is owed, which is 0 if
// nothing was started, so that waiting needs no branch.
//
// Neighbouring launches overlap: the second fetches what the first does not
// write before that ends, and waits for its results only if it uses them.
//
//===----------------------------------------------------------------------===//

#include "Buffering.h"
#include "SemaphoreOperands.h"
#include "WindowBuffer.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "tile/Conversion/Common/Buffer.h"
#include "tile/Conversion/KernelToLoops/Passes.h"

namespace tile {
#define GEN_PASS_DEF_GRIDTOLOOPSPASS
#include "tile/Conversion/KernelToLoops/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using Direction = WindowBuffer::Direction;
using GridPoint = SmallVector<Value>;

namespace {

/// An operand of a kernel, and the state of its copies.
struct Operand : Buffering {
  tpu::Window Seen;
  Value Array;
  /// Absent if the kernel uses the array in place.
  std::optional<WindowBuffer> Buffer;
  /// What the kernel is given in the current step.
  Value Block;
  /// One for each slot of an operand that moves.
  Value Semaphores;
  Value Slot;
  /// The slot that was last fetched into.
  Value NewestSlot;
  /// With a lookahead, what this step and each later one must wait for; it is 0
  /// for a step that keeps its block. Otherwise, what this slot and the other
  /// one are owed.
  SmallVector<Value, 3> Owed;
  bool HasStarted = false;
};

/// The end of an expanded launch, which the next one may overlap.
struct Tail {
  /// HBM has time to spare from here on. Null if nothing may overlap.
  Operation *Lull = nullptr;
  /// For its write-backs. The last is its last operation.
  SmallVector<Operation *> Waits;
  /// The buffers that it may write between the lull and the waits.
  SmallVector<Value> Written;
  /// The VMEM that it holds until then.
  int64_t Bytes = 0;
};

class LaunchExpander {
public:
  LaunchExpander(tpu::LaunchOp Launch, const tpu::Kernel &Kernel, bool Frugal)
      : Launch(Launch), Kernel(Kernel), Plan(Launch, Kernel, Frugal),
        Builder(Launch), Passed(Builder, Launch) {
    Builder.setLoc(this->Kernel.Function.getLoc());
  }

  Tail expand(Tail Before);

private:
  bool isOverlappable() const;
  bool approach(const Tail &Before);
  void takeOver(const Tail &Before);

  void emitBounds();
  void allocateOperand(unsigned Position);
  void allocate();
  void startFirstFetches(function_ref<bool(const Operand &)> IsChosen);
  void emitPrologue();
  void emitLoop();
  void emitStep(AffineExpr Step);
  void fetchAhead(Operand &Of, AffineExpr Step, unsigned Distance);
  void leaveStep(Operand &Of, AffineExpr Step);
  void emitKernel();
  void emitEpilogue();

  GridPoint getSuccessor(const GridPoint &Point);
  Value exists(AffineExpr Step);
  Value differs(Operand &Of, ValueRange Index, ValueRange Other);
  SmallVector<Value> getBlockIndex(Operand &Of, const GridPoint &Point);
  SmallVector<Value> inlineFunction(func::FuncOp Function,
                                    ValueRange Arguments);
  Value startCopy(Operand &Of, Direction Way, ValueRange Index, Value Slot,
                  Value Condition);
  Value getSemaphore(Operand &Of, Value Slot);
  Operation *wait(Operand &Of, Value Slot, Value Amount);
  Operation *waitForFixedCopies();
  Value getNextSlot(Operand &Of, Value Slot);
  Value advanceSlot(Operand &Of, Value Slot, Value Owed);
  Value select(Value Condition, Value Then, Value Else) {
    return Builder.createOrFold<arith::SelectOp>(Condition, Then, Else);
  }

  tpu::LaunchOp Launch;
  tpu::Kernel Kernel;
  LaunchPlan Plan;
  IndexBuilder Builder;
  SemaphoreOperands Passed;
  Value Zero, True;
  SmallVector<Value> Bounds;
  AffineExpr NumSteps;
  /// The current step and those that are being fetched.
  SmallVector<GridPoint, 3> Points;
  SmallVector<Operand, 0> Operands;
  SmallVector<Value> Scratch;
  /// Serves all the operands that do not move.
  Value SharedSemaphore, SharedOwed;
  Tail End;
};

} // namespace

void LaunchExpander::emitBounds() {
  Zero = SharedOwed = Builder.emit(0);
  True = Builder.emitBool(true);
  NumSteps = Builder.getExpr(1);
  auto Dynamic = Launch.getGrid().begin();
  for (int64_t Bound : Kernel.Grid) {
    Bounds.push_back(ShapedType::isDynamic(Bound) ? *Dynamic++
                                                  : Builder.emit(Bound));
    NumSteps =
        Builder.multiply(NumSteps, Builder.max(Builder.getExpr(Bounds.back()),
                                               Builder.getExpr(0)));
  }
  Points = {GridPoint(Bounds.size(), Zero)};
}

void LaunchExpander::allocateOperand(unsigned Position) {
  Operand &Of = Operands.emplace_back();
  static_cast<Buffering &>(Of) = Plan.Operands[Position];
  Of.Seen = Kernel.Windows[Position];
  Of.Array = Launch.getArrays()[Position];
  MemRefType Block = Of.Seen.getType();
  if (Of.NumSlots == 0) {
    Of.Block = tpu::getMemorySpace(Block) == tpu::MemorySpace::Semaphore
                   ? Passed.get(Of.Array, Block)
                   : viewLikeBlock(Builder, Of.Array, Block);
    return;
  }

  Of.Buffer.emplace(
      Builder, Of.Seen, Of.Array, Of.NumSlots,
      Of.Writes
          ? "output " + std::to_string(Position - Launch.getInputs().size())
          : "input " + std::to_string(Position));
  Of.Slot = Of.NewestSlot = Zero;
  Of.Block = Of.Buffer->getSlot(Zero);
  if (!Of.Moves)
    return;
  Of.Owed.assign(Of.Writes ? Of.NumSlots : 1, Zero);
  Of.Semaphores = createBuffer(Builder, Builder.getLoc(), Of.NumSlots,
                               Builder.getType<tpu::DMASemaphoreType>(),
                               tpu::MemorySpace::Semaphore);
}

void LaunchExpander::allocate() {
  SharedSemaphore = createBuffer(Builder, Builder.getLoc(), {},
                                 Builder.getType<tpu::DMASemaphoreType>(),
                                 tpu::MemorySpace::Semaphore);
  for (unsigned Position = 0; Position != Kernel.Windows.size(); ++Position)
    allocateOperand(Position);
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
                                                 const GridPoint &Point) {
  if (!Of.Seen.Transform)
    return {};
  SmallVector<Value> Arguments = Point;
  for (Operand &Scalars :
       MutableArrayRef(Operands).take_front(Kernel.NumPrefetched))
    Arguments.push_back(Scalars.Block);
  llvm::append_range(Arguments, Launch.getScalars());
  return inlineFunction(Of.Seen.Transform, Arguments);
}

/// Counts on in row-major order, and wraps to the first step after the last.
GridPoint LaunchExpander::getSuccessor(const GridPoint &Point) {
  GridPoint Next = Point;
  Value Carry = True;
  for (int Dim = Point.size() - 1; Dim >= 0; --Dim) {
    if (Kernel.Grid[Dim] == 1)
      continue;
    Value Raised = arith::AddIOp::create(
        Builder, Point[Dim],
        Builder.createOrFold<arith::ExtUIOp>(Builder.getI32Type(), Carry));
    Carry = arith::CmpIOp::create(Builder, arith::CmpIPredicate::eq, Raised,
                                  Bounds[Dim]);
    int64_t Last = Builder.getFacts(Builder.getExpr(Bounds[Dim])).Max - 1;
    Next[Dim] = tpu::AssumeRangeOp::create(Builder, select(Carry, Zero, Raised),
                                           0, std::max<int64_t>(Last, 0));
  }
  return Next;
}

Value LaunchExpander::exists(AffineExpr Step) {
  return Builder.emitIsNonNegative(NumSteps - 1 - Step);
}

/// Takes the block indices of two neighbouring steps.
Value LaunchExpander::differs(Operand &Of, ValueRange Index, ValueRange Other) {
  Value Differs = Builder.emitBool(Of.AlwaysMoves);
  for (auto [First, Second] : llvm::zip(Index, Other))
    Differs = Builder.createOrFold<arith::OrIOp>(
        Builder.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ne, First,
                                            Second),
        Differs);
  return Differs;
}

Value LaunchExpander::getSemaphore(Operand &Of, Value Slot) {
  return Of.Moves
             ? selectSemaphore(Builder, Of.Semaphores, Builder.getExpr(Slot))
             : SharedSemaphore;
}

Value LaunchExpander::getNextSlot(Operand &Of, Value Slot) {
  if (Of.NumSlots <= 2)
    return Builder.emit(Of.NumSlots - 1 - Builder.getExpr(Slot));
  Value IsLast = Builder.createOrFold<arith::CmpIOp>(
      arith::CmpIPredicate::eq, Slot, Builder.emit(Of.NumSlots - 1));
  return tpu::AssumeRangeOp::create(
      Builder, select(IsLast, Zero, Builder.emit(Builder.getExpr(Slot) + 1)), 0,
      Of.NumSlots - 1);
}

/// The slot of the step after one in \p Slot, if that waits for \p Owed.
Value LaunchExpander::advanceSlot(Operand &Of, Value Slot, Value Owed) {
  Value IsNew = Of.AlwaysMoves ? True
                               : Builder.createOrFold<arith::CmpIOp>(
                                     arith::CmpIPredicate::ne, Owed, Zero);
  return select(IsNew, getNextSlot(Of, Slot), Slot);
}

Value LaunchExpander::startCopy(Operand &Of, Direction Way, ValueRange Index,
                                Value Slot, Value Condition) {
  Value Owed =
      Of.Buffer->startCopy(Way, Index, Slot, getSemaphore(Of, Slot), Condition);
  if (!Of.Moves)
    SharedOwed = Builder.createOrFold<arith::AddIOp>(Owed, SharedOwed);
  return Owed;
}

Operation *LaunchExpander::wait(Operand &Of, Value Slot, Value Amount) {
  return tpu::SemaphoreWaitOp::create(Builder, getSemaphore(Of, Slot), Amount);
}

Operation *LaunchExpander::waitForFixedCopies() {
  return tpu::SemaphoreWaitOp::create(Builder, SharedSemaphore,
                                      std::exchange(SharedOwed, Zero));
}

/// Fetches the block of the step \p Distance after \p Step, if that is new.
void LaunchExpander::fetchAhead(Operand &Of, AffineExpr Step,
                                unsigned Distance) {
  while (Points.size() <= Distance)
    Points.push_back(getSuccessor(Points.back()));
  SmallVector<Value> Index = getBlockIndex(Of, Points[Distance]);
  Value IsNew = differs(Of, getBlockIndex(Of, Points[Distance - 1]), Index);
  Value Newest = Distance == 1 ? Of.Slot : Of.NewestSlot;
  Of.Owed.push_back(startCopy(Of, Direction::In, Index, getNextSlot(Of, Newest),
                              Builder.emitAnd(exists(Step + Distance), IsNew)));
  Of.NewestSlot = advanceSlot(Of, Newest, Of.Owed.back());
}

void LaunchExpander::startFirstFetches(
    function_ref<bool(const Operand &)> IsChosen) {
  for (Operand &Of : Operands) {
    if (!Of.Reads || Of.HasStarted || !IsChosen(Of))
      continue;
    Of.HasStarted = true;
    Value Owed =
        startCopy(Of, Direction::In, getBlockIndex(Of, Points[0]), Zero, True);
    if (Of.Moves)
      Of.Owed[0] = Owed;
  }
}

void LaunchExpander::emitPrologue() {
  Passed.emitEntry();
  startFirstFetches([&](const Operand &Of) {
    return &Of < Operands.begin() + Kernel.NumPrefetched ||
           (Of.Moves && !readsScalars(Kernel, Of.Seen));
  });
  if (llvm::any_of(Operands, [&](const Operand &Of) {
        return Of.Reads && readsScalars(Kernel, Of.Seen);
      }))
    waitForFixedCopies();
  startFirstFetches([](const Operand &) { return true; });
  for (Operand &Of : Operands)
    for (unsigned Distance = 1; Distance < Of.getLookahead(); ++Distance)
      fetchAhead(Of, Builder.getExpr(0), Distance);
  End.Lull = waitForFixedCopies();
}

void LaunchExpander::emitKernel() {
  SmallVector<Value> Arguments = Points[0];
  for (Operand &Of : Operands)
    Arguments.push_back(Of.Block);
  Arguments.append(Scratch);
  llvm::append_range(Arguments, Launch.getScalars());
  inlineFunction(Kernel.Function, Arguments);
}

/// Writes back the block that the step leaves, and turns to the next step's.
void LaunchExpander::leaveStep(Operand &Of, AffineExpr Step) {
  if (Of.getLookahead() != 0) {
    Of.Owed.erase(Of.Owed.begin());
    Of.Slot = advanceSlot(Of, Of.Slot, Of.Owed[0]);
    return;
  }
  SmallVector<Value> Index = getBlockIndex(Of, Points[0]);
  SmallVector<Value> NextIndex = getBlockIndex(Of, Points[1]);
  Value HasNext = exists(Step + 1), Differs = differs(Of, Index, NextIndex);
  Value Leaves = Builder.createOrFold<arith::OrIOp>(
      arith::XOrIOp::create(Builder, HasNext, True), Differs);
  Value Owed =
      Of.Writes ? startCopy(Of, Direction::Out, Index, Of.Slot, Leaves) : Zero;
  if (Of.NumSlots == 2) {
    Of.Slot = select(Leaves, getNextSlot(Of, Of.Slot), Of.Slot);
    Of.Owed = {select(Leaves, Of.Owed[1], Zero),
               select(Leaves, Owed, Of.Owed[1])};
  } else if (Of.Reads) {
    wait(Of, Zero, Owed);
    Of.Owed[0] = startCopy(Of, Direction::In, NextIndex, Zero,
                           Builder.emitAnd(HasNext, Differs));
  } else {
    Of.Owed[0] = Owed;
  }
}

void LaunchExpander::emitStep(AffineExpr Step) {
  Points.push_back(getSuccessor(Points.back()));
  auto Moving = llvm::make_filter_range(
      Operands, [](const Operand &Of) { return Of.Moves; });
  // What is needed sooner goes first.
  for (unsigned Distance = 1; Distance != Points.size(); ++Distance)
    for (Operand &Of : Moving)
      if (Of.getLookahead() == Distance)
        fetchAhead(Of, Step, Distance);
  for (Operand &Of : Moving) {
    wait(Of, Of.Slot, Of.Owed[0]);
    Of.Block = Of.Buffer->getSlot(Of.Slot);
  }
  emitKernel();
  for (Operand &Of : Moving)
    leaveStep(Of, Step);
  Points.erase(Points.begin());
}

void LaunchExpander::emitLoop() {
  // Visits each carried value, with the greatest that it takes if that helps.
  auto ForEachCarried =
      [&](function_ref<void(Value &, std::optional<int64_t>)> Visit) {
        for (GridPoint &Point : Points)
          for (auto [Index, Bound, Static] :
               llvm::zip(Point, Bounds, Kernel.Grid))
            if (Static != 1)
              Visit(Index, Builder.getFacts(Builder.getExpr(Bound)).Max - 1);
        for (Operand &Of : Operands) {
          for (Value &Owed : Of.Owed)
            Visit(Owed, std::nullopt);
          if (Of.NumSlots > 1)
            Visit(Of.Slot, Of.NumSlots - 1);
          if (Of.getLookahead() > 1)
            Visit(Of.NewestSlot, Of.NumSlots - 1);
        }
      };
  auto GetState = [&] {
    SmallVector<Value> State;
    ForEachCarried([&](Value Carried, auto) { State.push_back(Carried); });
    return State;
  };
  auto SetState = [&](ValueRange State) {
    ForEachCarried([&](Value &Carried, std::optional<int64_t> Greatest) {
      Carried = State.front();
      State = State.drop_front();
      if (Greatest)
        Carried = tpu::AssumeRangeOp::create(Builder, Carried, 0,
                                             std::max<int64_t>(*Greatest, 0));
    });
  };

  auto Loop = scf::ForOp::create(Builder, Zero, Builder.emit(NumSteps),
                                 Builder.emit(1), GetState());
  Builder.setInsertionPointToStart(Loop.getBody());
  SetState(Loop.getRegionIterArgs());
  emitStep(Builder.getExpr(Loop.getInductionVar()));
  scf::YieldOp::create(Builder, GetState());
  Builder.setInsertionPointAfter(Loop);
  SetState(Loop.getResults());
}

void LaunchExpander::emitEpilogue() {
  Passed.emitExit();
  GridPoint First(Bounds.size(), Zero);
  for (Operand &Of : Operands)
    if (Of.Writes && !Of.Moves)
      startCopy(Of, Direction::Out, getBlockIndex(Of, First), Zero, True);
  for (Operand &Of : Operands)
    if (Of.Writes && Of.Moves)
      for (Value Owed : Of.Owed) {
        End.Waits.push_back(wait(Of, Of.Slot, Owed));
        Of.Slot = getNextSlot(Of, Of.Slot);
      }
  End.Waits.push_back(waitForFixedCopies());
}

/// A kernel's own VMEM limit counts only the buffers that live within it.
bool LaunchExpander::isOverlappable() const {
  return !Kernel.Function->hasAttr(tpu::attr::VMEMLimit) &&
         llvm::all_of(Kernel.Grid, [](int64_t Bound) { return Bound > 0; });
}

/// Clears the way for fetching in the lull of the launch before, if possible.
bool LaunchExpander::approach(const Tail &Before) {
  if (!Before.Lull || Before.Lull->getBlock() != Launch->getBlock() ||
      !isOverlappable() ||
      Before.Bytes + Plan.Bytes > getGenerousBytes(Builder.getContext()))
    return false;
  SmallVector<Operation *> Between;
  for (Operation *Op = Before.Waits.back()->getNextNode(); Op != Launch;
       Op = Op->getNextNode()) {
    if (!isPure(Op) && !isa<memref::AllocOp, memref::AllocaOp>(Op))
      return false;
    Between.push_back(Op);
  }
  for (Operation *Op : Between)
    Op->moveBefore(Before.Lull);
  return true;
}

/// Puts off the waits of the launch before, unless this one needs them.
void LaunchExpander::takeOver(const Tail &Before) {
  // Semaphore memory is small.
  constexpr size_t MaxWaits = 16;
  if (Before.Waits.size() > MaxWaits ||
      llvm::any_of(Launch.getArrays(), [&](Value Array) {
        return llvm::is_contained(Before.Written, getRootBuffer(Array));
      }))
    return;
  for (Operation *Wait : Before.Waits)
    Wait->moveBefore(End.Waits.back());
  End.Waits.insert(End.Waits.end() - 1, Before.Waits.begin(),
                   Before.Waits.end());
  End.Written.append(Before.Written);
  End.Bytes += Before.Bytes;
}

Tail LaunchExpander::expand(Tail Before) {
  bool Overlaps = approach(Before);
  if (Overlaps)
    Builder.setInsertionPoint(Before.Lull);
  emitBounds();
  auto Limit =
      Kernel.Function->getAttrOfType<IntegerAttr>(tpu::attr::VMEMLimit);
  if (Limit)
    tpu::VMEMLimitOp::create(Builder, Limit);
  Builder.emitIf(exists(Builder.getExpr(0)), [&] {
    allocate();
    if (Overlaps) {
      startFirstFetches([&](const Operand &Of) {
        return !readsScalars(Kernel, Of.Seen) &&
               !llvm::is_contained(Before.Written, getRootBuffer(Of.Array));
      });
      Builder.setInsertionPoint(Launch);
    }
    emitPrologue();
    bool IsLoop =
        llvm::any_of(Kernel.Grid, [](int64_t Bound) { return Bound != 1; });
    if (IsLoop)
      emitLoop();
    else
      emitKernel();
    emitEpilogue();
    if (IsLoop)
      End.Lull = End.Waits.front();
  });
  if (Limit)
    tpu::VMEMLimitOp::create(Builder, IntegerAttr());
  if (!isOverlappable())
    return {};
  End.Written = Plan.Written;
  End.Bytes = Plan.Bytes;
  if (Overlaps)
    takeOver(Before);
  return End;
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

static FailureOr<tpu::Kernel> getKernel(tpu::LaunchOp Launch,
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
  int64_t Steps = 1;
  for (int64_t Bound : Kernel->Grid)
    if (ShapedType::isStatic(Bound) && (Steps *= Bound) > INT32_MAX)
      return Launch.emitError("the kernel's grid has more than ")
             << INT32_MAX << " steps";
  return Kernel;
}

namespace {

struct GridToLoops : tile::impl::GridToLoopsPassBase<GridToLoops> {
  using Base::Base;

  LogicalResult expandLaunches(func::FuncOp Main) {
    SymbolTableCollection Symbols;
    Tail Last;
    WalkResult Result = Main.walk([&](Operation *Op) -> WalkResult {
      if (isa<func::CallOp>(Op))
        return Op->emitOpError("must be inlined before launches are expanded");
      auto Launch = dyn_cast<tpu::LaunchOp>(Op);
      if (!Launch)
        return success();
      FailureOr<tpu::Kernel> Kernel = getKernel(Launch, Symbols);
      if (failed(Kernel))
        return failure();
      Last = LaunchExpander(Launch, *Kernel, Frugal)
                 .expand(Frugal ? Tail() : std::move(Last));
      Launch.erase();
      return success();
    });
    return failure(Result.wasInterrupted());
  }

  void runOnOperation() override {
    ModuleOp Module = getOperation();
    auto Main = Module.lookupSymbol<func::FuncOp>("main");
    if (!Main || !Main.getBody().hasOneBlock()) {
      emitError(Module.getLoc(), "the program needs a @main of one block");
      return signalPassFailure();
    }
    if (failed(expandLaunches(Main)))
      return signalPassFailure();
    for (auto Function :
         llvm::make_early_inc_range(Module.getOps<func::FuncOp>()))
      if (Function != Main)
        Function.erase();
  }
};

} // namespace
