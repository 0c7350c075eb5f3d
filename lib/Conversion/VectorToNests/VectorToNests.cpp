//===- VectorToNests.cpp - Plan loops for n-D vectors ---------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Walks a function in order and gives each vector an expression. Loads are
// deferred until their value is used, so before anything overwrites memory, the
// vectors that still depend on it are saved in scratch.
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "Planner.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Iterators.h"
#include "tile/Conversion/VectorToNests/Passes.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "llvm/ADT/BitVector.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include <map>

namespace tile {
#define GEN_PASS_DEF_VECTORTONESTSPASS
#include "tile/Conversion/VectorToNests/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::nest;

/// Bounds the recursion over an expression.
constexpr unsigned MaxExprDepth = 48;

static bool isVector(Value Candidate) {
  return isa<VectorType>(Candidate.getType());
}

static bool involvesVectors(Operation *Op) {
  return llvm::any_of(Op->getOperands(), isVector) ||
         llvm::any_of(Op->getResults(), isVector);
}

namespace {
/// What an operation and those inside it do with vectors and VMEM.
struct VectorEffects {
  llvm::SmallDenseSet<Value> Written;
  bool WritesAnything = false;
  /// Whether the statements before it have to be emitted first.
  bool IsBarrier = false;

  explicit VectorEffects(Operation *Outer);
  bool overwrites(const Buffer &Storage) const {
    return !Storage.isScratch() &&
           (WritesAnything || Written.contains(Storage.getRoot()));
  }
};

class VectorConverter {
public:
  explicit VectorConverter(Block &Entry) : B(Entry), P(B) {}
  LogicalResult convertFunction(func::FuncOp Function);

private:
  struct Binding {
    const Expr *Vector;
    size_t UsesLeft;
  };
  using Slots = SmallVector<View>;

  void bind(Value Original, const Expr *Vector);
  const Expr *peek(Value Original);
  void release(Value Original);
  void save(function_ref<bool(const Buffer &)> IsOverwritten);

  void finishProduct();

  Slots createSlots(ValueRange Values);
  void readSlots(ValueRange Values, const Slots &From);
  void writeSlots(ValueRange Values, const Slots &To);

  LogicalResult convertBlock(Block &Ops, const Slots &Outgoing);
  LogicalResult convertRegions(Operation *Op);
  LogicalResult convertComputation(Operation *Op);
  LogicalResult convert(Operation *Op);
  void eraseOriginals(func::FuncOp Function);

  RegisterBuilder B;
  Planner P;
  /// The vectors with uses to come, in the order of their definitions.
  std::map<size_t, Binding> Live;
  DenseMap<Value, size_t> Numbers;
  const Expr *LatestProduct = nullptr;
  SmallVector<Operation *> Converted, Carriers;
};
} // namespace

static bool accessesScalarMemory(Operation *Op) {
  return isa<LLVM::LoadOp, LLVM::StoreOp>(Op) &&
         cast<LLVM::LLVMPointerType>(Op->getOperands().back().getType())
                 .getAddressSpace() == SMEM;
}

VectorEffects::VectorEffects(Operation *Outer) {
  Outer->walk([&](Operation *Op) {
    IsBarrier |= involvesVectors(Op);
    if (Op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() ||
        accessesScalarMemory(Op) ||
        isa<cf::AssertOp, tpu::PRNGRandomBitsOp, tpu::PRNGSeedOp, tpu::WatchOp>(
            Op)) {
      IsBarrier |= isa<tpu::PRNGSeedOp>(Op) && Op != Outer;
      return;
    }
    auto Interface = dyn_cast<MemoryEffectOpInterface>(Op);
    if (!Interface) {
      IsBarrier = WritesAnything = true;
      return;
    }
    SmallVector<MemoryEffects::EffectInstance> Effects;
    Interface.getEffects(Effects);
    for (const MemoryEffects::EffectInstance &Effect : Effects) {
      Value Memory = Effect.getValue();
      auto Array = Memory ? dyn_cast<MemRefType>(Memory.getType()) : nullptr;
      if (isa<MemoryEffects::Allocate>(Effect.getEffect()) ||
          (Array && tpu::getMemorySpace(Array) != tpu::MemorySpace::VMEM))
        continue;
      IsBarrier = true;
      if (isa<MemoryEffects::Read>(Effect.getEffect()))
        continue;
      if (Array)
        Written.insert(getRootBuffer(Memory));
      else
        WritesAnything = true;
    }
  });
}

/// Whether the users of \p Original are aligned slices that together take no
/// more than it has.
static bool isDealtOut(Value Original) {
  int64_t Left = cast<VectorType>(Original.getType()).getNumElements();
  for (Operation *User : Original.getUsers()) {
    auto Slice = dyn_cast<vector::ExtractStridedSliceOp>(User);
    if (!Slice || Slice->getBlock() != Original.getParentBlock() ||
        Slice.getType().getRank() < 2)
      return false;
    SmallVector<int64_t> Offsets;
    Slice.getOffsets(Offsets);
    Offsets.resize(Slice.getType().getRank());
    if (Offsets.back() % RegisterWidth != 0 ||
        Offsets.end()[-2] % RegisterHeight != 0 ||
        Slice.getType().getShape().back() % RegisterWidth != 0)
      return false;
    Left -= Slice.getType().getNumElements();
  }
  return Left >= 0;
}

/// Whether \p Original would be computed more than once if it were deferred.
static bool isUsedRepeatedly(Value Original) {
  if (!llvm::all_equal(Original.getUsers()))
    return !isDealtOut(Original);
  Operation *User = *Original.user_begin();
  for (; User->getBlock() != Original.getParentBlock();
       User = User->getParentOp())
    if (isa<LoopLikeOpInterface>(User->getParentOp()))
      return true;
  return false;
}

/// Whether the operands of a small vector would wait long in registers.
static bool isUsedLate(Value Original, const Expr *Vector) {
  constexpr unsigned Near = 64;
  if (llvm::none_of(
          Vector->getReads(),
          [](const BufferUse &Use) { return Use.Storage->isPromotable(); }) ||
      Vector->getNumElements() > RegisterHeight * NumWords)
    return false;
  Operation *Next = Original.getDefiningOp();
  for (unsigned Distance = 0; Next && Distance < Near; ++Distance)
    if (Next = Next->getNextNode(); Next == *Original.user_begin())
      return false;
  return Next;
}

void VectorConverter::bind(Value Original, const Expr *Vector) {
  if (Original.use_empty())
    return;

  Vector = turnForUsers(P, Original, Vector);
  if (Vector->getDepth() > MaxExprDepth ||
      (Vector->getCost() > Tuning::MaxRecomputedCost &&
       (isUsedRepeatedly(Original) || isUsedLate(Original, Vector))))
    Vector = P.materialize(Vector);
  size_t Number = Numbers.size();
  Numbers[Original] = Number;
  Live[Number] = {Vector, Original.getNumUses()};
}

/// Null for a scalar or a missing operand.
const Expr *VectorConverter::peek(Value Original) {
  return Original && isVector(Original) ? Live.at(Numbers.at(Original)).Vector
                                        : nullptr;
}

void VectorConverter::release(Value Original) {
  if (!isVector(Original))
    return;
  auto Entry = Live.find(Numbers.at(Original));
  if (--Entry->second.UsesLeft == 0)
    Live.erase(Entry);
}

void VectorConverter::save(function_ref<bool(const Buffer &)> IsOverwritten) {
  for (Binding &Bound : llvm::make_second_range(Live))
    if (llvm::any_of(Bound.Vector->getReads(), [&](const BufferUse &Use) {
          return IsOverwritten(*Use.Storage);
        }))
      Bound.Vector = P.materialize(Bound.Vector);
}

/// Work on a product's result can hide in that product's loop, but not once it
/// is mixed with the results of others.
void VectorConverter::finishProduct() {
  auto IsResult = [&](const BufferUse &Use) {
    return Use.Pointwise && Use.Storage->isScratch() &&
           Use.Storage == LatestProduct->getReads().back().Storage;
  };
  for (Binding &Bound : llvm::make_second_range(Live))
    if (Bound.Vector->getCost() > Tuning::MaxRecomputedCost &&
        Bound.Vector->getReads().size() > 1 &&
        llvm::any_of(Bound.Vector->getReads(), IsResult))
      Bound.Vector = P.materialize(Bound.Vector);
}

VectorConverter::Slots VectorConverter::createSlots(ValueRange Values) {
  Slots Created;
  for (Value Carried : llvm::make_filter_range(Values, isVector)) {
    auto Type = cast<VectorType>(Carried.getType());
    Created.push_back(P.createScratch(
        RegisterLayout::getRowMajor(Type.getShape(), /*IsReplicated=*/true),
        B.getHeldType(Type.getElementType())));
  }
  return Created;
}

void VectorConverter::readSlots(ValueRange Values, const Slots &From) {
  for (auto [Carried, Slot] :
       llvm::zip(llvm::make_filter_range(Values, isVector), From))
    bind(Carried, P.read(Slot));
}

void VectorConverter::writeSlots(ValueRange Values, const Slots &To) {
  for (auto [Carried, Slot] :
       llvm::zip(llvm::make_filter_range(Values, isVector), To)) {
    const Expr *Vector = peek(Carried);
    release(Carried);
    save([&](const Buffer &Read) { return &Read == Slot.Storage; });
    P.store(Slot, Vector);
  }
}

/// Vectors enter and leave regions through scratch. Each that a loop carries
/// has one slot, and a `while` has a second set for those that its condition
/// passes on.
LogicalResult VectorConverter::convertRegions(Operation *Op) {
  bool IsWhile = isa<scf::WhileOp>(Op);
  if (involvesVectors(Op)) {
    if (!isa<scf::ForOp, scf::WhileOp, scf::IfOp, scf::IndexSwitchOp>(Op))
      return Op->emitOpError("cannot carry vectors");
    Carriers.push_back(Op);
  }
  Slots Inputs = createSlots(Op->getOperands());
  Slots Outputs = isa<scf::ForOp>(Op) ? Inputs : createSlots(Op->getResults());
  writeSlots(Op->getOperands(), Inputs);
  VectorEffects Inside(Op);
  if (!Inside.IsBarrier)
    return success();
  save([&](const Buffer &Read) { return Inside.overwrites(Read); });
  P.flush();

  for (Region &Arm : Op->getRegions()) {
    bool IsWhileBody = IsWhile && Arm.getRegionNumber() == 1;
    if (Arm.empty())
      continue;
    if (!Arm.hasOneBlock())
      return Op->emitOpError("has unstructured control flow");
    B.setInsertionPoint(Op);
    readSlots(Arm.getArguments(), IsWhileBody ? Outputs : Inputs);
    if (failed(convertBlock(Arm.front(), IsWhileBody ? Inputs : Outputs)))
      return failure();
  }
  B.setInsertionPoint(Op);
  readSlots(Op->getResults(), Outputs);
  return success();
}

LogicalResult VectorConverter::convertComputation(Operation *Op) {
  SmallVector<const Expr *> Operands = llvm::map_to_vector(
      Op->getOperands(), [&](Value Operand) { return peek(Operand); });
  for (Value Operand : Op->getOperands())
    release(Operand);
  Converted.push_back(Op);

  if (auto Store = dyn_cast<tpu::VectorStoreOp>(Op)) {
    Value Root = getRootBuffer(Store.getBase());
    save([&](const Buffer &Read) { return Read.getRoot() == Root; });
    lowerStore(P, Store, Operands.front(),
               Store.getMask() ? Operands.back() : nullptr);
    return success();
  }

  bool IsProduct = isa<tpu::MatmulOp>(Op);
  if (IsProduct && LatestProduct)
    finishProduct();
  const Expr *Vector =
      Op->getNumResults() == 1 ? lowerOperation(P, Op, Operands) : nullptr;
  if (!Vector)
    return Op->emitOpError("is not supported on ")
           << (Op->getNumOperands() ? Op->getOperand(0).getType()
                                    : Op->getResult(0).getType());
  if (IsProduct)
    LatestProduct = Vector;
  Value Result = Op->getResult(0);
  if (isVector(Result)) {
    bind(Result, Vector);
    return success();
  }
  P.flush();
  Result.replaceAllUsesWith(
      ExtractOp::create(B, Result.getType(), Vector->getValue()));
  return success();
}

static LogicalResult checkResultTypes(Operation *Op) {
  for (Value Result : llvm::make_filter_range(Op->getResults(), isVector)) {
    auto Vector = cast<VectorType>(Result.getType());
    Type Element = Vector.getElementType();
    if (Vector.isScalable() || !Element.isSignlessIntOrIndexOrFloat() ||
        Element.isTF32() || Element.isInteger(0) ||
        (!Element.isIndex() &&
         Element.getIntOrFloatBitWidth() > TiledLayout::WordBits))
      return Op->emitError("a vector of type ")
             << Vector << " is not supported; elements have at most 32 bits";
    if (Vector.getRank() > limits::VectorRank)
      return Op->emitError("a vector has more than ")
             << limits::VectorRank << " dimensions";
    if (!TiledLayout::isRepresentable(Vector.getShape()) ||
        Vector.getNumElements() > INT32_MAX)
      return Op->emitError("a vector of type ") << Vector << " is too large";
  }
  return success();
}

LogicalResult VectorConverter::convert(Operation *Op) {
  B.setInsertionPoint(Op);
  B.setLoc(Op->getLoc());
  if (isa_and_present<NestDialect>(Op->getDialect()))
    return Op->emitOpError("is already planned");
  if (failed(checkResultTypes(Op)))
    return failure();
  if (Op->getNumRegions() > 0)
    return convertRegions(Op);
  if (involvesVectors(Op))
    return convertComputation(Op);

  if (VectorEffects Effects(Op); Effects.IsBarrier) {
    save([&](const Buffer &Read) { return Effects.overwrites(Read); });
    P.flush();
  }
  if (auto Seed = dyn_cast<tpu::PRNGSeedOp>(Op)) {
    seedRandomBits(B, Seed.getSeeds());
    Converted.push_back(Op);
  }
  return success();
}

LogicalResult VectorConverter::convertBlock(Block &Ops, const Slots &Outgoing) {
  for (Operation &Op : Ops.without_terminator())
    if (failed(convert(&Op)) || B.hasFailed())
      return failure();
  Operation *Terminator = Ops.getTerminator();
  B.setInsertionPoint(Terminator);
  B.setLoc(Terminator->getLoc());
  writeSlots(Terminator->getOperands(), Outgoing);
  P.flush();
  return success();
}

static BitVector findVectors(ValueRange Values) {
  BitVector Found;
  for (Value Candidate : Values)
    Found.push_back(isVector(Candidate));
  return Found;
}

/// Replaces \p Op by the same without vectors, which must have no uses.
static void dropCarriedVectors(Operation *Op) {
  OperationState State(Op->getLoc(), Op->getName());
  State.addOperands(Op->getOperands());
  State.addAttributes(Op->getAttrDictionary().getValue());
  SmallVector<Value> Scalars = llvm::filter_to_vector(
      ValueRange(Op->getResults()), std::not_fn(isVector));
  State.addTypes(ValueRange(Scalars).getTypes());
  for (Region &Arm : Op->getRegions()) {
    if (!Arm.empty())
      Arm.front().eraseArguments(findVectors(Arm.getArguments()));
    State.addRegion()->takeBody(Arm);
  }
  Operation *Scalar = OpBuilder(Op).create(State);
  for (auto [Old, New] : llvm::zip_equal(Scalars, Scalar->getResults()))
    Old.replaceAllUsesWith(New);
  Op->erase();
}

void VectorConverter::eraseOriginals(func::FuncOp Function) {
  for (Operation *Op : Carriers) {
    Op->eraseOperands(findVectors(Op->getOperands()));
    for (Region &Arm : Op->getRegions())
      for (Block &Ops : Arm)
        Ops.back().eraseOperands(findVectors(Ops.back().getOperands()));
  }
  for (Operation *Op : llvm::reverse(Converted))
    Op->erase();
  for (Operation *Op : Carriers)
    dropCarriedVectors(Op);

  Function.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *Op) {
    if ((Op->getNumRegions() == 0 || isa<ApplyOp>(Op)) && isOpTriviallyDead(Op))
      Op->erase();
  });
}

LogicalResult VectorConverter::convertFunction(func::FuncOp Function) {
  FunctionType Signature = Function.getFunctionType();
  if (llvm::any_of(llvm::concat<const Type>(Signature.getInputs(),
                                            Signature.getResults()),
                   llvm::IsaPred<VectorType>))
    return Function.emitError("a function cannot take or return vectors");
  if (!Function.getBody().hasOneBlock())
    return Function.emitOpError("has unstructured control flow");
  if (failed(convertBlock(Function.front(), {})))
    return failure();
  eraseOriginals(Function);
  return success();
}

namespace {
struct VectorToNests : tile::impl::VectorToNestsPassBase<VectorToNests> {
  void runOnOperation() override {
    for (func::FuncOp Function : getOperation().getOps<func::FuncOp>())
      if (!Function.isExternal() &&
          failed(VectorConverter(Function.front()).convertFunction(Function)))
        return signalPassFailure();
  }
};
} // namespace
