//===- StableHLOToKernels.cpp - From tensors to buffers -------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CostModel.h"
#include "Exchanges.h"
#include "InPlace.h"
#include "Launches.h"
#include "Ledgers.h"
#include "Lookups.h"
#include "TensorPlaces.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tile/Conversion/StableHLOToKernels/Passes.h"
#include "tile/Dialect/StableHLO/Ops.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Slice.h"
#include "tile/Dialect/TPU/Utils/SourcePosition.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

namespace tile {
#define GEN_PASS_DEF_STABLEHLOTOKERNELSPASS
#include "tile/Conversion/StableHLOToKernels/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::stablehlo;

namespace {

class ProgramBuilder {
public:
  ProgramBuilder(func::FuncOp Entry, unsigned Thrift)
      : Entry(Entry), Symbols(Entry->getParentOp()),
        B(Entry.getLoc(), Entry.getContext()), Fusions(Entry, Thrift),
        Places(B, Fusions), Launches(B, Fusions, Places, Symbols),
        Exchanges(B, Places, Symbols), Semaphores(Entry) {}

  LogicalResult run();

private:
  /// Lowers \p Body, and leaves each tensor that it returns in its entry of
  /// \p Targets. Gives the returned scalars that have no entry.
  FailureOr<SmallVector<Value>> lowerBody(Block &Body, ArrayRef<Value> Targets);
  /// The two halves of that.
  LogicalResult lowerSteps(Block &Body, ArrayRef<Value> Targets);
  SmallVector<Value> lowerReturn(Block &Body, ArrayRef<Value> Targets);
  LogicalResult lowerStep(Operation *Op);
  void lowerScalar(Operation *Op);
  void lowerConstant(ConstantOp Op);
  LogicalResult lowerSlice(Operation *Op);
  void lowerGather(GatherOp Op);
  void lowerScatter(ScatterOp Op);
  void lowerUpdate(DynamicUpdateSliceOp Op);
  LogicalResult lowerWhile(WhileOp Op);
  LogicalResult lowerCase(CaseOp Op);
  LogicalResult lowerKernelCall(CustomCallOp Op);
  LogicalResult describeUses(CustomCallOp Op, func::FuncOp Function,
                             size_t NumBounds);
  void lowerAssertion(CustomCallOp Op);
  void lowerTransfer(CustomCallOp Op);

  /// Binds the scalars among \p Tensors to \p Scalars, in order.
  void bindScalars(ValueRange Tensors, ValueRange Scalars);

  func::FuncOp Entry;
  SymbolTable Symbols;
  KernelBuilder B;
  FusionPlan Fusions;
  TensorPlaces Places;
  Launcher Launches;
  Exchanger Exchanges;
  Ledgers Semaphores;
  DenseMap<Attribute, memref::GlobalOp> Globals;
  /// Those of the lowered program's arguments.
  SmallVector<DictionaryAttr> Attributes;
  DenseMap<Attribute, Value> Channels;
};

struct StableHLOToKernels
    : tile::impl::StableHLOToKernelsPassBase<StableHLOToKernels> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(transformEntry(getOperation(), [&](func::FuncOp Entry) {
          threadUpdatesThroughCases(Entry);
          dropOverwrittenInits(Entry);
          return ProgramBuilder(Entry, Thrift).run();
        })))
      signalPassFailure();
  }
};

} // namespace

static SmallVector<Type> getScalarTypes(ValueRange Tensors) {
  SmallVector<Type> Types;
  for (Value Tensor : Tensors)
    if (isScalar(Tensor))
      Types.push_back(getRegisterType(Tensor));
  return Types;
}

void ProgramBuilder::bindScalars(ValueRange Tensors, ValueRange Scalars) {
  auto Next = Scalars.begin();
  for (Value Tensor : Tensors)
    if (isScalar(Tensor))
      Places.borrow(Tensor, *Next++);
}

void ProgramBuilder::lowerScalar(Operation *Op) {
  Value Result = Op->getResult(0);
  if (auto Constant = dyn_cast<ConstantOp>(Op))
    return Places.borrow(
        Result, emitSplat(B, getRegisterType(Result),
                          *Constant.getValue().value_begin<Attribute>()));
  auto Operands = llvm::map_to_vector(Op->getOperands(), [&](Value Operand) {
    return Places.getHome(Operand);
  });
  Places.borrow(Result, emitElementwise(B, Op, Operands));
}

void ProgramBuilder::lowerConstant(ConstantOp Op) {
  memref::GlobalOp &Global = Globals[Op.getValue()];
  MemRefType Type = tpu::getMemRefType(getShape(Op), getMemoryType(Op),
                                       tpu::MemorySpace::HBM);
  if (isEmpty(Op))
    return Places.borrow(Op, Places.createInHBM(Op));
  if (!Global) {
    auto Data = cast<DenseElementsAttr>(Op.getValue());
    Data = Data.getElementType().isInteger(1)
               ? Data.mapValues(B.getI8Type(),
                                [](const APInt &Bit) { return Bit.zext(8); })
               : Data.bitcast(Type.getElementType());
    OpBuilder Detached(B.getContext());
    Global = memref::GlobalOp::create(Detached, Op.getLoc(), "constant",
                                      B.getStringAttr("private"), Type, Data,
                                      /*constant=*/true, IntegerAttr());
    Symbols.insert(Global);
  }
  Places.borrow(Op, memref::GetGlobalOp::create(B, Type, Global.getName()));
}

void ProgramBuilder::lowerGather(GatherOp Op) {
  SmallVector<Value> Near = {Op.getStartIndices()};
  if (getBytes(Op.getOperand()) <= getTableBytes(B.getContext()))
    Near.push_back(Op.getOperand());
  Places.stage(Near);
  Value Indices = Places.getInVMEM(Op.getStartIndices());
  Places.produce(Op, [&](Value Buffer) {
    emitGather(B, Places.getNearest(Op.getOperand()), Indices, Buffer);
  });
}

void ProgramBuilder::lowerScatter(ScatterOp Op) {
  Value Table = Op.getInputs().front(), Updates = Op.getUpdates().front();
  Places.stage({Op.getScatterIndices(), Updates});
  Value Indices = Places.getInVMEM(Op.getScatterIndices());
  Updates = Places.getInVMEM(Updates);
  Operation *Combiner = getSoleCombiner(Op.getBody());
  Value Buffer = Places.inherit(Op.getResult(0), Table, Op);
  Places.write(Buffer, [&] {
    emitScatter(B, Buffer, Indices, Updates, [&](Value Old, Value Given) {
      if (!Combiner)
        return Given;
      return convertToMemory(
          B, emitElementwise(B, Combiner,
                             {convertFromMemory(B, Old, Table),
                              convertFromMemory(B, Given, Table)}));
    });
  });
}

LogicalResult ProgramBuilder::lowerSlice(Operation *Op) {
  Value Source = Op->getOperand(0), Result = Op->getResult(0);
  SmallVector<Value> Offsets =
      Places.getOffsets(Op->getOperands().drop_front(), Source, Result);
  if (auto Static = dyn_cast<SliceOp>(Op)) {
    if (!areAllOnes(Static.getStrides()))
      return Op->emitOpError("has no blocks that fit in VMEM");
    for (int64_t Start : Static.getStartIndices())
      Offsets.push_back(emitSplat(B, B.getI32Type(), Start));
  }
  Places.copyOutOf(Places.getHome(Source), Offsets, Places.allocate(Result));
  return success();
}

void ProgramBuilder::lowerUpdate(DynamicUpdateSliceOp Op) {
  Value Buffer = Places.inherit(Op, Op.getOperand(), Op);
  Value Update = isInVMEM(Buffer) && isSmall(Op.getUpdate())
                     ? Places.getInVMEM(Op.getUpdate())
                     : Places.getNearest(Op.getUpdate());
  Places.copyInto(Update, Buffer,
                  Places.getOffsets(Op.getStartIndices(), Op, Op.getUpdate()));
}

LogicalResult ProgramBuilder::lowerWhile(WhileOp Op) {
  // What every trip reads whole is fetched once.
  SetVector<Value> Invariants;
  getUsedValuesDefinedAbove(Op->getRegions(), Invariants);
  Invariants.remove_if([&](Value Tensor) {
    return getBytes(Tensor) > getTableBytes(B.getContext()) / 2 &&
           llvm::all_of(Tensor.getUsers(), [&](Operation *User) {
             return !Op->isProperAncestor(User) ||
                    isa<SliceOp, DynamicSliceOp, GatherOp, CustomCallOp>(User);
           });
  });
  if (!callsKernel(Op))
    Places.stage(Invariants.getArrayRef());
  SmallVector<Value> Scalars, Buffers;
  for (auto [Init, Result] : llvm::zip(Op.getInits(), Op.getResults())) {
    Buffers.push_back(isScalar(Init) ? Value()
                                     : Places.inherit(Result, Init, Op));
    if (isScalar(Init))
      Scalars.push_back(Places.getHome(Init));
  }
  SmallVector<Type> Types = getScalarTypes(Op.getResults());
  auto Loop = scf::WhileOp::create(B, Types, Scalars);
  for (auto [Source, Target] :
       llvm::zip(Op->getRegions(), Loop->getRegions())) {
    OpBuilder::InsertionGuard Guard(B);
    llvm::SaveAndRestore Outside(Places.Now);
    bool IsBody = &Source == &Op.getBody();
    Block *Lowered = B.createBlock(
        &Target, {}, Types, SmallVector<Location>(Types.size(), Op.getLoc()));
    bindScalars(Source.getArguments(), Lowered->getArguments());
    for (auto [Argument, Buffer] : llvm::zip(Source.getArguments(), Buffers))
      if (Buffer)
        IsBody ? Places.occupy(Argument, Buffer)
               : Places.borrow(Argument, Buffer);
    FailureOr<SmallVector<Value>> Next =
        lowerBody(Source.front(), IsBody ? Buffers : SmallVector<Value>(1));
    if (failed(Next))
      return failure();
    if (IsBody)
      scf::YieldOp::create(B, *Next);
    else
      scf::ConditionOp::create(B, Next->front(), Lowered->getArguments());
  }
  bindScalars(Op.getResults(), Loop.getResults());
  return success();
}

LogicalResult ProgramBuilder::lowerCase(CaseOp Op) {
  auto Buffers = llvm::map_to_vector(Op.getResults(), [&](Value Result) {
    if (Value Before = getUpdatedTensor(Result))
      return Places.inherit(Result, Before, Op);
    return isScalar(Result) ? Value() : Places.allocate(Result);
  });
  size_t Last = Op.getNumRegions() - 1;
  auto Switch = scf::IndexSwitchOp::create(
      B, getScalarTypes(Op.getResults()),
      arith::IndexCastOp::create(B, B.getIndexType(),
                                 Places.getHome(Op.getIndex())),
      llvm::to_vector(llvm::seq<int64_t>(Last)), Last);
  for (auto [Index, Branch] : llvm::enumerate(Op.getBranches())) {
    OpBuilder::InsertionGuard Guard(B);
    llvm::SaveAndRestore Outside(Places.Now);
    B.createBlock(Index == Last ? &Switch.getDefaultRegion()
                                : &Switch.getCaseRegions()[Index]);
    for (auto [Result, Buffer] : llvm::zip(Op.getResults(), Buffers)) {
      if (std::optional<unsigned> Position = getThreadedArgument(Result))
        Places.occupy(Branch.getArgument(*Position), Buffer);
      else
        Places.Now.Occupants.erase(Buffer);
    }
    FailureOr<SmallVector<Value>> Scalars = lowerBody(Branch.front(), Buffers);
    if (failed(Scalars))
      return failure();
    scf::YieldOp::create(B, *Scalars);
  }
  bindScalars(Op.getResults(), Switch.getResults());
  return success();
}

/// Tells the kernel's watches what becomes of its operands and results.
LogicalResult ProgramBuilder::describeUses(CustomCallOp Op,
                                           func::FuncOp Function,
                                           size_t NumBounds) {
  SymbolTableCollection Tables;
  FailureOr<tpu::Kernel> Kernel = tpu::Kernel::get(Function, Tables);
  if (failed(Kernel))
    return failure();
  SmallVector<Value> Tensors = Op.getInputs().drop_front(NumBounds);
  llvm::append_range(Tensors, Op.getResults());
  for (auto [Tensor, Seen] : llvm::zip(Tensors, Kernel->Windows)) {
    if (Tensor.use_empty())
      Kernel->setAttr(Seen, tpu::attr::Unused, B.getUnitAttr());
    if (tpu::getMemorySpace(Seen.getType()) == tpu::MemorySpace::Semaphore)
      if (std::optional<NamedAttribute> Ledger = Semaphores.describe(Tensor))
        Kernel->setAttr(Seen, Ledger->getName(), Ledger->getValue());
  }
  return success();
}

LogicalResult ProgramBuilder::lowerKernelCall(CustomCallOp Op) {
  auto Name = Op->getAttrOfType<FlatSymbolRefAttr>(KernelAttr);
  auto Kernel = Name ? Symbols.lookup<func::FuncOp>(Name.getAttr()) : nullptr;
  if (!Kernel)
    return Op.emitError("the kernel has not been imported");
  FailureOr<SmallVector<Value>> Aliases = findAliases(Op);
  if (failed(Aliases))
    return failure();

  // The first operands are the dynamic bounds of the grid.
  auto Bounds =
      Kernel->getAttrOfType<DenseI64ArrayAttr>(tpu::attr::IterationBounds);
  size_t NumBounds =
      Bounds ? llvm::count_if(Bounds.asArrayRef(), ShapedType::isDynamic) : 0;
  SmallVector<Value> Grid, Inputs, Outputs;
  for (Value Bound : Op.getInputs().take_front(NumBounds)) {
    if (!areAllOnes(getShape(Bound)) || !getRegisterType(Bound).isInteger(32))
      return Op.emitError("a kernel's dynamic grid needs one i32 as a bound");
    Grid.push_back(
        isScalar(Bound)
            ? Places.getHome(Bound)
            : emitReshape(B,
                          emitLoad(B, Places.getInVMEM(Bound), getShape(Bound)),
                          {}));
  }
  if (failed(describeUses(Op, Kernel, Grid.size())))
    return failure();
  for (Value Operand : Op.getInputs().drop_front(Grid.size()))
    Inputs.push_back(Places.getInHBM(Operand));
  for (auto [Result, Operand] : llvm::zip(Op.getResults(), *Aliases))
    Outputs.push_back(Operand ? Places.inherit(Result, Operand, Op)
                              : Places.allocate(Result));
  if (ArrayAttr List = Op.getOutputOperandAliasesAttr())
    for (auto Alias : List.getAsRange<AliasAttr>())
      if (size_t Index = Alias.getOperandIndex(); Index >= Grid.size())
        Inputs[Index - Grid.size()] =
            Outputs[Alias.getOutputTupleIndices().empty()
                        ? 0
                        : Alias.getOutputTupleIndices()[0]];
  tpu::LaunchOp::create(B, Kernel.getName(), Grid, Inputs, Outputs,
                        /*scalars=*/ValueRange());
  for (auto [Result, Buffer] : llvm::zip(Op.getResults(), Outputs))
    if (isScalar(Result))
      Places.readScalar(Result, Buffer);
  return success();
}

void ProgramBuilder::lowerAssertion(CustomCallOp Op) {
  auto Message = Op->getAttrOfType<StringAttr>(AssertionMessageAttr);
  cf::AssertOp::create(B, Places.getHome(Op.getOperand(0)),
                       Message ? Message.getValue()
                               : "a shape assertion failed");
}

void ProgramBuilder::lowerTransfer(CustomCallOp Op) {
  bool Sends = Op.getNumOperands() != 0;
  Value Tensor = Sends ? Op.getOperand(0) : Op.getResult(0);
  auto Channel = Op->getAttrOfType<IntegerAttr>(tpu::attr::Channel);
  Value &Buffer = Channels[Channel];
  if (!Buffer) {
    Attributes.push_back(
        B.getDictionaryAttr({{tpu::attr::Channel, Channel},
                             {UserTypeAttr, Op->getAttr(UserTypeAttr)}}));
    Buffer = Entry.getBody().back().addArgument(
        tpu::getMemRefType(getShape(Tensor), getMemoryType(Tensor),
                           tpu::MemorySpace::HBM),
        Op.getLoc());
  }
  if (Sends && !isEmpty(Tensor))
    Places.copy(Places.getHome(Tensor), Buffer);
  tpu::HostTransferOp::create(B, Channel, B.getBoolAttr(Sends));
  if (Sends || Tensor.use_empty())
    return;
  if (isScalar(Tensor))
    Places.readScalar(Tensor, Buffer);
  else if (isEmpty(Tensor))
    Places.borrow(Tensor, Buffer);
  else
    Places.copy(Buffer, Places.allocate(Tensor));
}

LogicalResult ProgramBuilder::lowerStep(Operation *Op) {
  B.setLoc(Op->getLoc());
  if (callsKernel(Op))
    Places.dropStaged();
  if (const Fusion *F = Fusions.lookup(Op)) {
    if (F->getRoot() == Op)
      Launches.lower(*F);
  } else if (isa<PartitionIdOp>(Op)) {
    Places.borrow(Op->getResult(0), emitDeviceId(B));
  } else if (auto Exchange = dyn_cast<ExchangeOp>(Op)) {
    Exchanges.lower(Exchange);
  } else if (auto Await = dyn_cast<AwaitOp>(Op)) {
    Exchanges.lower(Await);
  } else if (isScalarArithmetic(Op)) {
    lowerScalar(Op);
  } else if (auto Constant = dyn_cast<ConstantOp>(Op)) {
    lowerConstant(Constant);
  } else if (auto Update = dyn_cast<DynamicUpdateSliceOp>(Op)) {
    lowerUpdate(Update);
  } else if (isa<SliceOp, DynamicSliceOp>(Op)) {
    return lowerSlice(Op);
  } else if (auto Gather = dyn_cast<GatherOp>(Op)) {
    lowerGather(Gather);
  } else if (auto Scatter = dyn_cast<ScatterOp>(Op)) {
    lowerScatter(Scatter);
  } else if (auto Loop = dyn_cast<WhileOp>(Op)) {
    return lowerWhile(Loop);
  } else if (auto Case = dyn_cast<CaseOp>(Op)) {
    return lowerCase(Case);
  } else if (auto Call = dyn_cast<CustomCallOp>(Op)) {
    if (isCallOf(Op, AssertionCall))
      lowerAssertion(Call);
    else if (isCallOf(Op, TransferCall))
      lowerTransfer(Call);
    else if (!isCallOf(Op, UnwrittenCall))
      return lowerKernelCall(Call);
  } else {
    return Op->emitOpError("has no blocks that fit in VMEM");
  }
  return success();
}

FailureOr<SmallVector<Value>>
ProgramBuilder::lowerBody(Block &Body, ArrayRef<Value> Targets) {
  if (failed(lowerSteps(Body, Targets)))
    return failure();
  return lowerReturn(Body, Targets);
}

LogicalResult ProgramBuilder::lowerSteps(Block &Body, ArrayRef<Value> Targets) {
  ValueRange Returned = Body.getTerminator()->getOperands();
  for (auto [Tensor, Target] : llvm::zip(Returned, Targets))
    if (Target && Tensor.getParentBlock() == &Body)
      Places.prefer(Tensor, Target);
  Places.findLastUses(Body);
  SetVector<Value> Early;
  if (Body.getParentOp() == Entry && !callsKernel(Entry))
    Early = Launches.findEarlyArguments(Body);
  TensorPlaces::Arrival Arriving = Places.startStaging(Early.getArrayRef());
  for (Operation &Op : Body.without_terminator()) {
    // A fusion's operations come before its root.
    if (isa<WhileOp, CaseOp>(Op) ||
        llvm::any_of(Op.getOperands(),
                     [&](Value X) { return Early.contains(X); }))
      Places.await(std::exchange(Arriving, {}));
    if (failed(lowerStep(&Op)))
      return failure();
    Places.release(&Op);
  }
  return success();
}

SmallVector<Value> ProgramBuilder::lowerReturn(Block &Body,
                                               ArrayRef<Value> Targets) {
  ValueRange Returned = Body.getTerminator()->getOperands();
  B.setLoc(Body.getTerminator()->getLoc());
  SmallVector<Value> Sources, Scalars;
  for (auto [Tensor, Target] : llvm::zip(Returned, Targets)) {
    Value Home = Places.getHome(Tensor);
    // The copies below may overwrite another target before it is read.
    if (Home != Target && llvm::is_contained(Targets, Home) &&
        Places.getHome(Returned[llvm::find(Targets, Home) - Targets.begin()]) !=
            Home) {
      Value Saved = isInVMEM(Home) ? Places.createInVMEM(Tensor)
                                   : Places.createInHBM(Tensor);
      Places.copy(std::exchange(Home, Saved), Saved);
    }
    Sources.push_back(Home);
  }
  SmallVector<std::pair<Value, Value>> Copies;
  for (auto [Source, Target] : llvm::zip(Sources, Targets)) {
    if (Target)
      Copies.emplace_back(Source, Target);
    else
      Scalars.push_back(Source);
  }
  Places.copyAll(Copies);
  return Scalars;
}

LogicalResult ProgramBuilder::run() {
  Block &Source = Entry.front();
  Block *Target = B.createBlock(&Entry.getBody(), Entry.getBody().end());
  auto AddBuffer = [&](Value Tensor, NamedAttrList Attrs) {
    auto Space =
        Attrs.get(ShapeAttr) ? tpu::MemorySpace::SMEM : tpu::MemorySpace::HBM;
    Attributes.push_back(Attrs.getDictionary(B.getContext()));
    return Target->addArgument(
        tpu::getMemRefType(getShape(Tensor), getMemoryType(Tensor), Space),
        Tensor.getLoc());
  };
  auto IsDonated = [&](unsigned Position) {
    return Position < Source.getNumArguments() &&
           Entry.getArgAttr(Position, DonatedAttr) &&
           !isScalar(Source.getArgument(Position));
  };
  for (BlockArgument Argument : Source.getArguments()) {
    Value Buffer =
        AddBuffer(Argument, Entry.getArgAttrDict(Argument.getArgNumber()));
    if (isScalar(Argument) && !Argument.use_empty())
      Places.readScalar(Argument, Buffer);
    else if (IsDonated(Argument.getArgNumber()))
      Places.occupy(Argument, Buffer);
    else
      Places.borrow(Argument, Buffer);
  }
  SmallVector<Value> Results;
  for (auto [Index, Result] : llvm::enumerate(Source.back().getOperands())) {
    NamedAttrList Attrs = Entry.getResultAttrDict(Index);
    Attrs.set(ResultAttr, B.getUnitAttr());
    Results.push_back(AddBuffer(Result, Attrs));
  }
  if (failed(lowerSteps(Source, Results)))
    return failure();

  // A result that has come to lie in a donated argument stays there.
  BitVector Unneeded(Target->getNumArguments());
  unsigned Number = 0;
  for (auto [Tensor, Buffer] :
       llvm::zip(Source.back().getOperands(), Results)) {
    unsigned Position = cast<BlockArgument>(Buffer).getArgNumber();
    auto Home = dyn_cast<BlockArgument>(Places.getHome(Tensor));
    auto UserType = Attributes[Position].getAs<TypeAttr>(UserTypeAttr);
    if (Home && Home.getOwner() == Target && IsDonated(Home.getArgNumber()) &&
        Buffer.use_empty() && UserType &&
        cast<ShapedType>(UserType.getValue()).hasStaticShape()) {
      NamedAttrList Attrs = Attributes[Home.getArgNumber()];
      if (Attrs.get(UserTypeAttr) == UserType &&
          !Attrs.get(tpu::attr::DonatedTo)) {
        Attrs.set(tpu::attr::DonatedTo, B.getI64IntegerAttr(Number));
        Attributes[Home.getArgNumber()] = Attrs.getDictionary(B.getContext());
        Unneeded.set(Position);
        Buffer = Home;
      }
    }
    Number += !Attributes[Position].contains(ShapeAttr);
  }
  lowerReturn(Source, Results);
  Exchanges.finish();
  func::ReturnOp::create(B);

  Target->walk([&](Operation *Op) {
    if (!isa<tpu::LaunchOp>(Op) && Op->getNumRegions() == 0)
      tagKernel(Op, {B.getStringAttr(""), /*IsGenerated=*/true});
  });
  Source.dropAllReferences();
  Source.erase();
  Entry.setFunctionType(B.getFunctionType(Target->getArgumentTypes(), {}));
  Entry.setAllArgAttrs(Attributes);
  Entry.removeResAttrsAttr();
  return Entry.eraseArguments(Unneeded);
}
