//===- PrepareKernels.cpp - Refusals and scopes ---------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "VMEMLimit.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tile/Conversion/KernelToLoops/Passes.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Access.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/Indices.h"
#include "tile/Dialect/TPU/Utils/Slice.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tile {
#define GEN_PASS_DEF_PREPAREKERNELSPASS
#include "tile/Conversion/KernelToLoops/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

static LogicalResult refuse(Location Loc, const Twine &What) {
  return emitError(Loc) << What << " outside the model";
}

static LogicalResult checkMemorySpace(MemRefType Type, Location Loc) {
  auto Space = dyn_cast_or_null<tpu::MemorySpaceAttr>(Type.getMemorySpace());
  if (Type.getMemorySpace() && !Space)
    return emitError(Loc, "unknown memory space in ") << Type;
  if (!Space)
    return success();
  if (Space.getOwner() != tpu::CoreType::TensorCore ||
      Space.getValue() == tpu::MemorySpace::SharedVMEM)
    return refuse(Loc, "SparseCore memory is");
  if (Space.getValue() == tpu::MemorySpace::Host)
    return refuse(Loc, "host memory is");
  if (Space.getValue() == tpu::MemorySpace::CMEM)
    return refuse(Loc, "CMEM is");
  return success();
}

/// Checks a memref that an operation defines, or a region takes.
static LogicalResult checkReference(Value Defined) {
  Location Loc = Defined.getLoc();
  if (!isa<BaseMemRefType>(Defined.getType()))
    return success();
  auto Type = dyn_cast<MemRefType>(Defined.getType());
  if (!Type || !Type.getLayout().isIdentity())
    return emitError(Loc, "unsupported layout of a reference: ")
           << Defined.getType();
  if (failed(checkMemorySpace(Type, Loc)))
    return failure();
  bool HoldsSemaphores =
      isa<tpu::SemaphoreType, tpu::DMASemaphoreType>(Type.getElementType());
  if (tpu::getMemorySpace(Type) == tpu::MemorySpace::Semaphore
          ? !HoldsSemaphores
          : !tpu::isStorable(Type.getElementType()))
    return emitError(Loc, "this memory cannot hold ") << formatShape(Type);

  Operation *Op = Defined.getDefiningOp();
  if (isa_and_nonnull<
          tpu::MemRefSliceOp, tpu::MemRefSqueezeOp, tpu::MemRefReshapeOp,
          tpu::MemRefBitcastOp, tpu::MemRefPadOp, tpu::AnnotateOp,
          memref::MemorySpaceCastOp, tpu::ViewOp, tpu::ListedRowsOp>(Op))
    return success();
  if (Op ? !isa<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp,
                tpu::AllocaUnionOp, tpu::SemaphoreAllocOp,
                tpu::BarrierSemaphoreOp>(Op)
         : !isa<func::FuncOp>(Defined.getParentRegion()->getParentOp()))
    return emitError(Loc, "a reference must be an argument, an allocation or a "
                          "tpu view of one");
  if (!Type.hasStaticShape())
    return emitError(Loc, "a buffer needs a static shape, not ")
           << formatShape(Type);
  if (!TiledLayout::isRepresentable(Type.getShape()))
    return emitError(Loc, "the array ") << formatShape(Type) << " is too large";
  return success();
}

static LogicalResult checkOperation(Operation *Op) {
  for (Value Result : Op->getResults())
    if (failed(checkReference(Result)))
      return failure();
  for (Region &Body : Op->getRegions())
    for (Block &Part : Body)
      for (Value Argument : Part.getArguments())
        if (failed(checkReference(Argument)))
          return failure();
  if (auto Core = Op->getAttrOfType<tpu::CoreTypeAttr>(tpu::attr::CoreType);
      Core && Core.getValue() != tpu::CoreType::TensorCore)
    return refuse(Op->getLoc(), "SparseCore kernels are");

  return TypeSwitch<Operation *, LogicalResult>(Op)
      .Case<tpu::EnqueueDMAOp, tpu::SemaphoreSignalOp>([](auto Sender) {
        return Sender.getSubcoreId()
                   ? refuse(Sender.getLoc(), "a SparseCore's subcores are")
                   : success();
      })
      .Default(success());
}

/// Wraps the location of each operation in a name: outer/inner/operation.
static void nameScopes(func::FuncOp Function) {
  SmallVector<StringRef> Open;
  Function.walk<WalkOrder::PreOrder>([&](Operation *Op) {
    if (auto Start = dyn_cast<tpu::TraceStartOp>(Op))
      Open.push_back(Start.getMessage());
    else if (isa<tpu::TraceStopOp>(Op) && !Open.empty())
      Open.pop_back();
    else if (!Open.empty())
      Op->setLoc(NameLoc::get(
          StringAttr::get(Op->getContext(), llvm::join(Open, "/") + "/" +
                                                Op->getName().stripDialect()),
          Op->getLoc()));
  });
}

/// Each group gets a scope of its own, so that only the largest is charged.
/// Groups that are used in turn share memory as any buffers do.
static void splitUnion(tpu::AllocaUnionOp Union) {
  ImplicitLocOpBuilder Builder(Union.getLoc(), Union);
  ValueRange Rest = Union.getBuffers();
  for (int32_t Size : Union.getGroupSizes()) {
    ValueRange Group = Rest.take_front(Size);
    Rest = Rest.drop_front(Size);
    auto Scope = tpu::RegionOp::create(Builder, Group.getTypes());
    OpBuilder::InsertionGuard Guard(Builder);
    Builder.createBlock(&Scope.getRegion());
    tpu::YieldOp::create(Builder,
                         llvm::map_to_vector(Group, [&](Value Buffer) -> Value {
                           return memref::AllocaOp::create(
                               Builder, cast<MemRefType>(Buffer.getType()));
                         }));
    for (auto [Old, New] : llvm::zip(Group, Scope.getResults()))
      Old.replaceAllUsesWith(New);
  }
  Union.erase();
}

/// \p Barriers numbers the collective ids of the program.
static void dissolveScopes(func::FuncOp Function,
                           DenseMap<Attribute, unsigned> &Barriers) {
  IRRewriter Rewriter(Function.getContext());
  auto Allocate = [&](Operation *Op) -> Value {
    auto Type = cast<MemRefType>(Op->getResult(0).getType());
    return createBuffer(Rewriter, Op->getLoc(), Type.getShape(),
                        Type.getElementType(), tpu::MemorySpace::Semaphore);
  };
  Function.walk([&](Operation *Op) {
    Rewriter.setInsertionPoint(Op);
    TypeSwitch<Operation *>(Op)
        .Case<tpu::TraceStartOp, tpu::TraceStopOp, tpu::TraceValueOp,
              tpu::DelayOp, tpu::RequestPStateOp, memref::DeallocOp>(
            [&](auto) { Rewriter.eraseOp(Op); })
        .Case<tpu::DeviceIdOp, tpu::CoreIdOp>([&](auto) {
          ImplicitLocOpBuilder Builder(Op->getLoc(), Op);
          Rewriter.replaceOp(Op, isa<tpu::CoreIdOp>(Op)
                                     ? emitCoreId(Builder)
                                     : emitDeviceId(Builder));
        })
        .Case([&](tpu::AnnotateOp Hint) {
          Rewriter.replaceOp(Op, Hint.getInput());
        })
        .Case([&](tpu::SemaphoreAllocOp) {
          Rewriter.replaceOp(Op, Allocate(Op));
        })
        .Case([&](tpu::BarrierSemaphoreOp Barrier) {
          Attribute Id = Function->getAttr(tpu::attr::CollectiveId);
          Barrier.setNumber(
              Barriers.try_emplace(Id, Barriers.size()).first->second %
              NumUserBarriers);
        })
        .Case([&](tpu::RegionOp Scope) {
          Operation *Yield = Scope.getBody()->getTerminator();
          Rewriter.inlineBlockBefore(Scope.getBody(), Op);
          Rewriter.replaceOp(Op, Yield->getOperands());
          Rewriter.eraseOp(Yield);
        });
  });
}

/// An operand in `any` memory stays in HBM. A cast that claims otherwise is
/// often in a branch that a query rules out, so it fails only if it is reached.
static LogicalResult resolveMemorySpaces(func::FuncOp Function) {
  IRRewriter Rewriter(Function.getContext());
  Function.walk([&](tpu::MemorySpaceIsOp Query) {
    Rewriter.setInsertionPoint(Query);
    Rewriter.replaceOpWithNewOp<arith::ConstantOp>(
        Query,
        Rewriter.getBoolAttr(tpu::getMemorySpace(Query.getSource().getType()) ==
                             Query.getMemorySpace().getValue()));
  });
  WalkResult Result = Function.walk([&](memref::MemorySpaceCastOp Cast) {
    auto Type = cast<MemRefType>(Cast.getType());
    tpu::MemorySpace Actual =
        tpu::getMemorySpace(cast<MemRefType>(Cast.getSource().getType()));
    Value Replacement = Cast.getSource();
    if (Actual != tpu::getMemorySpace(Type)) {
      std::string Message =
          ("the reference is in " + stringifyMemorySpace(Actual) + ", not " +
           stringifyMemorySpace(tpu::getMemorySpace(Type)))
              .str();
      if (!Type.hasStaticShape())
        return WalkResult(Cast.emitError(Message));
      IndexBuilder Builder(Cast);
      Builder.emitCheck(Builder.emitBool(false), Message);
      Replacement = memref::AllocaOp::create(Builder, Type);
    }
    Rewriter.replaceOp(Cast, Replacement);
    return WalkResult::advance();
  });
  return failure(Result.wasInterrupted());
}

/// Spells out what Mosaic's operations mean where MLIR's would differ.
static void applyMosaicMeanings(func::FuncOp Kernel) {
  // JAX writes `x != y` as the ordered comparison, but it holds for NaN.
  Kernel.walk([](arith::CmpFOp Compare) {
    if (Compare.getPredicate() == arith::CmpFPredicate::ONE)
      Compare.setPredicate(arith::CmpFPredicate::UNE);
  });
  // A TPU multiplies a matrix by a vector without rounding them to bf16.
  Kernel.walk([](tpu::MatmulOp Product) {
    VectorType Rhs = Product.getRhs().getType();
    if (Rhs.getRank() == 1 && Rhs.getElementType().isF32() &&
        !Product.getPrecision())
      Product.setPrecision(tpu::ContractPrecision::FP32);
  });
}

/// A whole array and its aliased output are one buffer on a TPU. A kernel over
/// references updates it through the input, and leaves the output unused.
static void joinAliases(tpu::LaunchOp Launch, tpu::Kernel Kernel) {
  auto Outputs = ArrayRef(Kernel.Windows).drop_front(Launch.getInputs().size());
  for (auto [Source, In] : llvm::zip(Launch.getInputs(), Kernel.Windows))
    for (auto [Target, Out] : llvm::zip(Launch.getOutputs(), Outputs)) {
      if (Source != Target || In.getType() != Out.getType() || In.Transform ||
          Out.Transform || !Out.Block.use_empty())
        continue;
      Kernel.setAttr(Out, tpu::attr::KeepsContents,
                     UnitAttr::get(Launch.getContext()));
      if (isWritten(In.Block))
        Value(In.Block).replaceAllUsesWith(Out.Block);
    }
}

namespace {
struct PrepareKernels : tile::impl::PrepareKernelsPassBase<PrepareKernels> {
  void runOnOperation() override {
    WalkResult Checked = getOperation().walk<WalkOrder::PreOrder>(
        [](Operation *Op) -> WalkResult { return checkOperation(Op); });
    if (Checked.wasInterrupted())
      return signalPassFailure();
    DenseMap<Attribute, unsigned> Barriers;
    for (auto Function : getOperation().getOps<func::FuncOp>()) {
      nameScopes(Function);
      Function.walk(splitUnion);
      if (tpu::isUserKernel(Function))
        chargeScopedBuffers(Function);
      if (failed(resolveMemorySpaces(Function)))
        return signalPassFailure();
      dissolveScopes(Function, Barriers);
      if (tpu::isUserKernel(Function))
        applyMosaicMeanings(Function);
    }
    SymbolTableCollection Symbols;
    getOperation().walk([&](tpu::LaunchOp Launch) {
      joinAliases(Launch, tpu::Kernel::get(Launch, Symbols));
    });
  }
};
} // namespace
