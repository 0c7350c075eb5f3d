//===- Kernel.cpp - The attributes that describe a kernel -----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/TPU/Kernel.h"

using namespace mlir;
using namespace tile::tpu;

static LogicalResult readWindow(Kernel &Owner, Attribute Description,
                                SymbolTableCollection &Symbols,
                                Window &Result) {
  func::FuncOp Function = Owner.Function;
  auto Keys = dyn_cast<DictionaryAttr>(Description);
  if (!Keys)
    return Function.emitError("a kernel's window must be a dictionary");
  auto Mode = Keys.getAs<PipelineModeAttr>(attr::PipelineMode);
  auto Revisit = Keys.getAs<RevisitModeAttr>(attr::RevisitMode);
  Result.SingleBuffered = Mode && Mode.getValue() == PipelineMode::Synchronous;
  Result.RevisitedLater = Revisit && Revisit.getValue() == RevisitMode::Any;
  Result.Padding = Keys.getAs<ElementWindowAttr>(attr::WindowKind);

  size_t Rank = Result.getType().getRank();
  if (Result.Padding && (Result.Padding.getPadLow().size() != Rank ||
                         Result.Padding.getPadHigh().size() != Rank))
    return Function.emitError("a kernel's window has padding of the wrong "
                              "rank for ")
           << Result.getType();
  Attribute IndexMap = Keys.get(attr::TransformIndices);
  auto Map = dyn_cast_or_null<AffineMapAttr>(IndexMap);
  if (!IndexMap || (Map && llvm::all_of(Map.getValue().getResults(),
                                        [](AffineExpr E) { return E == 0; })))
    return success();
  auto Name = dyn_cast<FlatSymbolRefAttr>(IndexMap);
  if (!Name)
    return Function.emitError("a kernel's index map must be a function, not ")
           << IndexMap;

  Result.Transform =
      Symbols.lookupNearestSymbolFrom<func::FuncOp>(Function, Name);
  if (!Result.Transform || !Result.Transform.getBody().hasOneBlock())
    return Function.emitError("a kernel's index map is missing: ") << Name;
  Type I32 = IntegerType::get(Function.getContext(), 32);
  SmallVector<Type> Parameters(Function.getArgumentTypes().take_front(
      Owner.Grid.size() + Owner.NumPrefetched));
  llvm::append_range(Parameters, ValueRange(Owner.Scalars).getTypes());
  auto Expected = FunctionType::get(Function.getContext(), Parameters,
                                    SmallVector<Type>(Rank, I32));
  if (Result.Transform.getFunctionType() != Expected)
    return Result.Transform.emitError("this index map must have the type ")
           << Expected;
  return success();
}

static uint64_t getCount(func::FuncOp Function, StringRef Name) {
  auto Count = Function->getAttrOfType<IntegerAttr>(Name);
  return Count ? Count.getValue().getLimitedValue(UINT32_MAX) : 0;
}

FailureOr<Kernel> Kernel::get(func::FuncOp Function,
                              SymbolTableCollection &Symbols) {
  if (!Function.getBody().hasOneBlock() || Function.getNumResults() != 0)
    return Function.emitError("a kernel must have one block and no results");
  Kernel Result;
  Result.Function = Function;
  if (auto Grid =
          Function->getAttrOfType<DenseI64ArrayAttr>(attr::IterationBounds))
    Result.Grid.assign(Grid.asArrayRef());
  for (int64_t Bound : Result.Grid)
    if (ShapedType::isStatic(Bound) && !llvm::isUInt<31>(Bound))
      return Function.emitError("a kernel's grid cannot have the size ")
             << Bound;

  Result.NumPrefetched = getCount(Function, attr::ScalarPrefetch);
  uint64_t NumScratch = getCount(Function, attr::ScratchOperands);
  ArrayRef<BlockArgument> Arguments = Function.getArguments();
  while (Arguments.size() > Result.Grid.size() &&
         Arguments.back().getType().isIntOrFloat())
    Result.Scalars.insert(Result.Scalars.begin(), Arguments.consume_back());
  if (Result.Grid.size() + Result.NumPrefetched + NumScratch > Arguments.size())
    return Function.emitError("this kernel has too few arguments for its grid, "
                              "prefetched scalars and scratch buffers");
  for (BlockArgument Argument : Arguments) {
    auto Block = dyn_cast<MemRefType>(Argument.getType());
    if (Argument.getArgNumber() < Result.Grid.size()
            ? !Argument.getType().isSignlessInteger(32)
            : !Block || !Block.hasStaticShape())
      return Function.emitError("kernel argument ")
             << Argument.getArgNumber() << " cannot have the type "
             << Argument.getType();
  }
  Result.Scratch.assign(Arguments.take_back(NumScratch));
  for (BlockArgument Block :
       Arguments.drop_front(Result.Grid.size()).drop_back(NumScratch))
    Result.Windows.emplace_back().Block = Block;

  auto Descriptions = Function->getAttrOfType<ArrayAttr>(attr::WindowParams);
  if (!Descriptions)
    return Result;
  auto Blocked =
      MutableArrayRef(Result.Windows).drop_front(Result.NumPrefetched);
  if (Descriptions.size() != Blocked.size())
    return Function.emitError("this kernel needs one window for each of its ")
           << Blocked.size() << " inputs and outputs";
  for (auto [Description, Seen] : llvm::zip(Descriptions, Blocked))
    if (failed(readWindow(Result, Description, Symbols, Seen)))
      return failure();
  return Result;
}

Kernel Kernel::get(LaunchOp Launch, SymbolTableCollection &Symbols) {
  return *get(Symbols.lookupNearestSymbolFrom<func::FuncOp>(
                  Launch, Launch.getKernelAttr()),
              Symbols);
}

bool Kernel::isParallel(unsigned Dim) const {
  auto List = Function->getAttrOfType<ArrayAttr>(attr::DimensionSemantics);
  auto Kind = List && Dim < List.size()
                  ? dyn_cast<DimensionSemanticsAttr>(List[Dim])
                  : nullptr;
  return Kind && (Kind.getValue() == DimensionSemantics::Parallel ||
                  Kind.getValue() == DimensionSemantics::CoreParallel);
}

void tile::tpu::markUserKernel(func::FuncOp Function) {
  if (!isUserKernel(Function))
    Function->setAttr(attr::CoreType, CoreTypeAttr::get(Function.getContext(),
                                                        CoreType::TensorCore));
}

func::FuncOp tile::tpu::findKernel(ModuleOp Module) {
  for (auto Function : Module.getOps<func::FuncOp>())
    for (StringRef Name :
         {attr::CoreType, attr::IterationBounds, attr::ScratchOperands})
      if (Function->hasAttr(Name))
        return Function;
  return nullptr;
}
