//===- GridToLoops.cpp - From a launch to a pipelined loop ----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each dimension of the grid becomes a loop, and each operand is copied by the
// innermost loop on which its block depends. A step of that loop waits for its
// blocks, runs the loops inside it, starts the copies that a later step needs,
// and starts to write back the blocks that it leaves.
//
// Neighbouring launches overlap: the second fetches what the first does not
// write before that ends, and waits for its results only if it uses them.
//
//===----------------------------------------------------------------------===//

#include "PeerScope.h"
#include "SemaphoreOperands.h"
#include "Stream.h"
#include "VMEMLimit.h"
#include "Watches.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tile/Conversion/KernelToLoops/Passes.h"
#include "tile/Dialect/TPU/Utils/Access.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/Slice.h"
#include "tile/Dialect/TPU/Utils/SourcePosition.h"
#include <deque>

namespace tile {
#define GEN_PASS_DEF_GRIDTOLOOPSPASS
#include "tile/Conversion/KernelToLoops/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using Direction = WindowBuffer::Direction;

namespace {

struct Operand {
  Buffering Plan;
  tpu::Window Seen;
  Value Array;
  /// Absent if the kernel uses the array in place.
  std::optional<WindowBuffer> Buffer;
  /// Null if its block never changes; the kernel then always gets Block.
  Stream *Flow = nullptr;
  Value Block;
  std::optional<OutputWatch> Visits;
  bool HasStarted = false;
};

/// The end of an expanded launch, which the next one may overlap.
struct Tail {
  /// HBM has time to spare from here on. Null if nothing may overlap.
  Operation *Lull = nullptr;
  /// Or, if set, only in this branch of the loops that begin there.
  scf::IfOp LastStep;
  /// For its write-backs. The last is its last operation.
  SmallVector<Operation *> Waits;
  /// The buffers that it may write between the lull and the waits.
  SmallVector<Value> Written;
  /// The VMEM that it holds until then.
  int64_t Bytes = 0;
  /// As in its LaunchPlan.
  int64_t Room = 0;
};

class LaunchExpander {
public:
  /// \p NumWatched counts the outputs of the program that have a watch.
  LaunchExpander(tpu::LaunchOp Launch, const tpu::Kernel &Kernel, bool Frugal,
                 int64_t &NumWatched)
      : Launch(Launch), Kernel(Kernel), Plan(Launch, Kernel, Frugal),
        Builder(Launch), Passed(Builder, Launch), NumWatched(NumWatched) {
    Builder.setLoc(this->Kernel.Function.getLoc());
  }

  FailureOr<Tail> expand(Tail Before);

private:
  bool isOverlappable() const;
  bool approach(const Tail &Before);
  void fetchEarly(Tail &Before);
  void takeOver(const Tail &Before);

  void allocateOperand(unsigned Position);
  void allocate();
  void startFixedCopy(Operand &Of, Direction Way);
  Operation *waitForFixedCopies();
  void startFirstFetches(function_ref<bool(const Operand &)> IsChosen);
  void watchOutputs();
  void emitPrologue();
  void emitLoops(unsigned Dim, GridPoint Point);
  void emitStep(unsigned Dim, const GridPoint &Point);
  void emitKernel(const GridPoint &Point);
  void emitEpilogue();

  tpu::LaunchOp Launch;
  tpu::Kernel Kernel;
  LaunchPlan Plan;
  IndexBuilder Builder;
  SemaphoreOperands Passed;
  int64_t &NumWatched;
  std::optional<Grid> Steps;
  GridPoint Origin;
  std::deque<Operand> Operands;
  std::deque<Stream> Streams;
  SmallVector<Value> Scratch;
  /// Serves all the operands that do not move.
  Value SharedSemaphore, SharedOwed;
  Tail End;
};

} // namespace

void LaunchExpander::allocateOperand(unsigned Position) {
  Operand &Of = Operands.emplace_back();
  Of.Plan = Plan.Operands[Position];
  Of.Seen = Kernel.Windows[Position];
  Of.Array = Launch.getArrays()[Position];
  MemRefType Block = Of.Seen.getType();
  if (Of.Plan.NumSlots == 0) {
    Of.Block = tpu::getMemorySpace(Block) == tpu::MemorySpace::Semaphore
                   ? Passed.get(Of.Array, Kernel, Of.Seen)
                   : viewLikeBlock(Builder, Of.Array, Block);
    return;
  }

  Of.Buffer.emplace(Builder, Of.Seen, Of.Array, Of.Plan.NumSlots,
                    getOperandName(Launch, Position));
  if (tpu::isUserKernel(Kernel.Function))
    Of.Buffer->usePoison(Of.Plan.Writes && !Of.Plan.Reads &&
                         !isOverwrittenFirst(Of.Seen.Block));
  if (!Of.Plan.Level) {
    Of.Block = Of.Buffer->getSlot(Builder.emit(0));
    return;
  }
  auto Found = llvm::find_if(Streams, [&](const Stream &Flow) {
    return Flow.accepts(Of.Plan, Of.Seen);
  });
  Of.Flow = Found != Streams.end()
                ? &*Found
                : &Streams.emplace_back(Builder, *Steps, Of.Plan, Of.Seen);
  Of.Flow->add(*Of.Buffer);
}

void LaunchExpander::allocate() {
  SharedOwed = Builder.emit(0);
  SharedSemaphore = createBuffer(Builder, Builder.getLoc(), {},
                                 Builder.getType<tpu::DMASemaphoreType>(),
                                 tpu::MemorySpace::Semaphore);
  for (unsigned Position = 0; Position != Kernel.Windows.size(); ++Position)
    allocateOperand(Position);
  for (unsigned Position = 0; Position != Kernel.NumPrefetched; ++Position)
    Steps->Prefetched.push_back(Operands[Position].Block);
  for (auto [Position, Argument] : llvm::enumerate(Kernel.Scratch)) {
    auto Type = cast<MemRefType>(Argument.getType());
    Scratch.push_back(createBuffer(Builder, Builder.getLoc(), Type.getShape(),
                                   Type.getElementType(),
                                   tpu::getMemorySpace(Type)));
    Scratch.back().getDefiningOp()->setAttr(
        tpu::attr::BufferName,
        Builder.getStringAttr("scratch " + Twine(Position)));
    if (tpu::isUserKernel(Kernel.Function))
      markScratch(Scratch.back().getDefiningOp(), Argument, Kernel.Function);
  }
}

void LaunchExpander::startFixedCopy(Operand &Of, Direction Way) {
  Value Amount =
      Of.Buffer->startCopy(Way, Steps->getBlockIndex(Of.Seen, Origin),
                           Builder.emit(0), SharedSemaphore);
  SharedOwed = Builder.createOrFold<arith::AddIOp>(Amount, SharedOwed);
}

Operation *LaunchExpander::waitForFixedCopies() {
  Value Amount = std::exchange(SharedOwed, Builder.emit(0));
  return tpu::SemaphoreWaitOp::create(Builder, SharedSemaphore, Amount);
}

void LaunchExpander::startFirstFetches(
    function_ref<bool(const Operand &)> IsChosen) {
  for (Operand &Of : Operands) {
    if (!Of.Plan.Reads || Of.HasStarted || !IsChosen(Of))
      continue;
    Of.HasStarted = true;
    if (Of.Flow)
      Of.Flow->startFirst(*Of.Buffer, Origin);
    else
      startFixedCopy(Of, Direction::In);
  }
}

void LaunchExpander::watchOutputs() {
  for (size_t Position :
       llvm::seq(Launch.getInputs().size(), Operands.size())) {
    Operand &Of = Operands[Position];
    bool IsAliased = llvm::is_contained(Launch.getInputs(), Of.Array);
    if (tpu::getMemorySpace(Of.Seen.getType()) == tpu::MemorySpace::Semaphore ||
        Kernel.getAttr(Of.Seen, tpu::attr::Unused))
      continue;
    // The kernel may leave part of an array that has held another.
    bool IsCovered = Of.Buffer && !Of.Seen.Transform;
    if (!IsAliased && !IsCovered && !Launch->hasAttr(tpu::attr::DividedDim) &&
        Of.Array == getRootBuffer(Of.Array) &&
        tpu::getMemorySpace(cast<MemRefType>(Of.Array.getType())) ==
            tpu::MemorySpace::HBM)
      watch::poison(Builder, Of.Array);
    if (Of.Buffer && isWritten(Of.Seen.Block))
      Of.Visits.emplace(Builder, Kernel, *Steps, Of.Seen, Of.Plan.Level,
                        IsAliased, NumWatched++,
                        getOperandName(Launch, Position));
  }
}

void LaunchExpander::emitPrologue() {
  Passed.emitEntry();
  startFirstFetches([&](const Operand &Of) {
    return Of.Flow ? !readsScalars(Kernel, Of.Seen)
                   : llvm::is_contained(Steps->Prefetched, Of.Block);
  });
  if (llvm::any_of(Operands, [&](const Operand &Of) {
        return Of.Plan.Reads && readsScalars(Kernel, Of.Seen);
      }))
    waitForFixedCopies();
  startFirstFetches([](const Operand &) { return true; });
  // What is needed sooner goes first.
  for (unsigned Level : llvm::reverse(llvm::seq<unsigned>(Kernel.Grid.size())))
    for (unsigned Distance : {1, 2})
      for (Stream &Flow : Streams)
        if (Flow.getPlan().Level == Level &&
            Flow.getPlan().getLookahead() >= Distance)
          Flow.fetch(Origin, Distance);
  if (tpu::isUserKernel(Kernel.Function))
    watchOutputs();
  End.Lull = waitForFixedCopies();
}

void LaunchExpander::emitKernel(const GridPoint &Point) {
  SmallVector<Value> Buffers;
  for (Operand &Of : Operands)
    Buffers.push_back(Of.Flow ? Of.Buffer->getSlot(Of.Flow->getSlot())
                              : Of.Block);
  Buffers.append(Scratch);
  if (!tpu::isUserKernel(Kernel.Function) && isOverlappable() &&
      !Streams.empty())
    End.LastStep = scf::IfOp::create(Builder, Steps->isLast(Point));
  Steps->call(Kernel.Function, Point, Buffers);
}

void LaunchExpander::emitStep(unsigned Dim, const GridPoint &Point) {
  auto Own = llvm::make_filter_range(
      Streams, [&](const Stream &Flow) { return Flow.getPlan().Level == Dim; });
  for (Stream &Flow : Own)
    Flow.waitForSlot();
  emitLoops(Dim + 1, Point);
  for (Operand &Of : Operands)
    if (Of.Visits && Of.Plan.Level == Dim)
      Of.Visits->visit(Point);
  // Fetches go before write-backs, and those of inner loops first, since HBM
  // serves copies in turn.
  for (unsigned Distance : {1, 2})
    for (Stream &Flow : Own)
      if (Flow.getPlan().getLookahead() == Distance)
        Flow.fetchAhead(Point);
  for (Stream &Flow : Own)
    if (Flow.getPlan().getLookahead() == 0)
      Flow.leave(Point);
}

/// Emits the loops from \p Dim inwards. \p Point has the indices outside them.
void LaunchExpander::emitLoops(unsigned Dim, GridPoint Point) {
  if (Dim == Kernel.Grid.size())
    return emitKernel(Point);
  if (Kernel.Grid[Dim] == 1)
    return emitLoops(Dim + 1, Point);

  auto ForEachCarried = [&](Stream::Visitor Visit) {
    for (Stream &Flow : Streams)
      if (Flow.getPlan().Level >= Dim)
        Flow.forEachCarried(Visit);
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
        Carried = tpu::AssumeRangeOp::create(Builder, Carried, 0, *Greatest);
    });
  };

  Value Zero = Builder.emit(0), One = Builder.emit(1);
  auto Loop =
      scf::ForOp::create(Builder, Zero, Steps->getBound(Dim), One, GetState());
  Builder.setInsertionPointToStart(Loop.getBody());
  SetState(Loop.getRegionIterArgs());
  Point.Indices[Dim] = Loop.getInductionVar();
  emitStep(Dim, Point);
  // A loop that carries nothing is built with its terminator.
  if (Loop.getNumResults() != 0)
    scf::YieldOp::create(Builder, GetState());
  Builder.setInsertionPointAfter(Loop);
  SetState(Loop.getResults());
}

void LaunchExpander::emitEpilogue() {
  Passed.emitExit();
  for (Operand &Of : Operands)
    if (Of.Plan.Writes && !Of.Flow)
      startFixedCopy(Of, Direction::Out);
  for (Stream &Flow : Streams)
    End.Waits.append(Flow.drain());
  End.Waits.push_back(waitForFixedCopies());
  if (!Streams.empty() && !End.LastStep)
    End.Lull = End.Waits.front();
}

bool LaunchExpander::isOverlappable() const {
  return llvm::all_of(Kernel.Grid, [](int64_t Bound) { return Bound > 0; }) &&
         !communicates(Kernel.Function);
}

/// Clears the way for fetching in the lull of the launch before, if possible.
bool LaunchExpander::approach(const Tail &Before) {
  if (!Before.Lull || Before.Lull->getBlock() != Launch->getBlock() ||
      !isOverlappable() ||
      Before.Bytes + Plan.Bytes > std::min(Before.Room, Plan.Room))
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

/// Starts the first fetches that need nothing of the launch before.
void LaunchExpander::fetchEarly(Tail &Before) {
  Operation *Mark = Before.Lull->getPrevNode();
  startFirstFetches([&](const Operand &Of) {
    return !readsScalars(Kernel, Of.Seen) &&
           !Of.Array.getDefiningOp<tpu::ListedRowsOp>() &&
           !llvm::is_contained(Before.Written, getRootBuffer(Of.Array));
  });
  if (!Before.LastStep)
    return;
  for (Operation &Op : llvm::make_early_inc_range(
           llvm::make_range(Mark->getIterator(), Before.Lull->getIterator())))
    if (isa<tpu::EnqueueDMAOp>(Op) && &Op != Mark)
      Op.moveBefore(Before.LastStep.thenYield());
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

FailureOr<Tail> LaunchExpander::expand(Tail Before) {
  bool Overlaps = approach(Before);
  if (Overlaps)
    Builder.setInsertionPoint(Before.Lull);
  Origin = Steps.emplace(Builder, Launch, Kernel).getOrigin();
  if (failed(checkVMEMLimit(Builder, Launch, Kernel, Plan)))
    return failure();
  Builder.emitIf(std::exchange(Origin.Exists, Builder.emitBool(true)), [&] {
    PeerScope Peers(Builder, Launch, Kernel);
    allocate();
    if (Overlaps) {
      fetchEarly(Before);
      Builder.setInsertionPoint(Launch);
    }
    emitPrologue();
    Peers.meet();
    emitLoops(0, Origin);
    emitEpilogue();
    Peers.close();
  });
  if (!isOverlappable())
    return Tail();
  End.Written = Plan.Written;
  End.Bytes = Plan.Bytes;
  End.Room = Plan.Room;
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

static LogicalResult checkInlinable(const tpu::Kernel &Kernel) {
  for (const tpu::Window &Seen : Kernel.Windows)
    if (Seen.Transform &&
        failed(checkInlinable(Seen.Transform, Kernel.Grid.size())))
      return failure();
  return checkInlinable(Kernel.Function, Kernel.Grid.size());
}

namespace {

struct GridToLoops : tile::impl::GridToLoopsPassBase<GridToLoops> {
  using Base::Base;

  LogicalResult expandLaunches(func::FuncOp Main) {
    SymbolTableCollection Symbols;
    Tail Last;
    int64_t NumWatched = 0;
    WalkResult Result = Main.walk([&](Operation *Op) -> WalkResult {
      if (isa<func::CallOp>(Op))
        return Op->emitOpError("must be inlined before launches are expanded");
      auto Launch = dyn_cast<tpu::LaunchOp>(Op);
      if (!Launch)
        return success();
      auto Kernel = tpu::Kernel::get(Launch, Symbols);
      if (failed(checkInlinable(Kernel)))
        return failure();
      Grid::divide(Launch, Kernel);
      FailureOr<Tail> End = LaunchExpander(Launch, Kernel, Frugal, NumWatched)
                                .expand(Frugal ? Tail() : std::move(Last));
      if (failed(End))
        return failure();
      Last = std::move(*End);
      Launch.erase();
      return success();
    });
    return failure(Result.wasInterrupted());
  }

  /// Lets reports tell the kernels apart.
  void tagKernels(func::FuncOp Main) {
    SymbolTable Symbols(getOperation());
    Main.walk([&](tpu::LaunchOp Launch) {
      auto Kernel = Symbols.lookup<func::FuncOp>(Launch.getKernel());
      KernelTag Tag{Kernel.getSymNameAttr(), !tpu::isUserKernel(Kernel)};
      tagKernel(Launch, Tag);
      if (!findKernelTag(Kernel.getLoc()))
        tagKernel(Kernel, Tag);
    });
  }

  void runOnOperation() override {
    ModuleOp Module = getOperation();
    auto Main = Module.lookupSymbol<func::FuncOp>("main");
    if (!Main || !Main.getBody().hasOneBlock()) {
      emitError(Module.getLoc(), "the program needs a @main of one block");
      return signalPassFailure();
    }
    tagKernels(Main);
    if (failed(expandLaunches(Main)))
      return signalPassFailure();
    for (auto Function :
         llvm::make_early_inc_range(Module.getOps<func::FuncOp>()))
      if (Function->hasAttr(tpu::attr::Shared) && Function != Main)
        Function->setDiscardableAttrs(DictionaryAttr::get(&getContext()));
      else if (Function != Main)
        Function.erase();
  }
};

} // namespace
