//===- WrapBareKernel.cpp - A program for a lone kernel -------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Buffering.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tile/Conversion/KernelToLoops/Passes.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Access.h"
#include "tile/Dialect/TPU/Utils/Indices.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/CheckedArithmetic.h"

namespace tile {
#define GEN_PASS_DEF_WRAPBAREKERNELPASS
#include "tile/Conversion/KernelToLoops/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

/// The steps of the grid's dimensions on which \p Index depends, if they are
/// static. \p Index is a result of an index map.
static std::optional<int64_t> countSteps(const tpu::Kernel &Kernel,
                                         Value Index) {
  Block *Entry = Index.getParentBlock();
  llvm::SetVector<Value> Sources;
  Sources.insert(Index);
  for (size_t I = 0; I != Sources.size(); ++I)
    if (Operation *Op = Sources[I].getDefiningOp())
      Op->walk(
          [&](Operation *Part) { Sources.insert_range(Part->getOperands()); });
  std::optional<int64_t> Steps = 1;
  for (auto [Argument, Bound] : llvm::zip(Entry->getArguments(), Kernel.Grid))
    if (Steps && Sources.contains(Argument))
      Steps = Bound < 0 ? std::nullopt : llvm::checkedMul(*Steps, Bound);
  return Steps;
}

/// The smallest array that holds every block that the grid visits.
static FailureOr<SmallVector<int64_t>> inferShape(const tpu::Kernel &Kernel,
                                                  tpu::Window Seen) {
  SmallVector<int64_t> Shape(Seen.getType().getShape());
  if (!Seen.Transform)
    return Shape;
  OwningOpRef<func::FuncOp> Map = Seen.Transform.clone();
  auto Builder = OpBuilder::atBlockBegin(&Map->front());
  for (auto [Index, Bound] : llvm::zip(Map->getArguments(), Kernel.Grid)) {
    if (ShapedType::isDynamic(Bound))
      continue;
    auto Known = tpu::AssumeRangeOp::create(Builder, Index.getLoc(), Index, 0,
                                            std::max<int64_t>(Bound - 1, 0));
    Index.replaceAllUsesExcept(Known, Known);
  }
  for (auto [Dim, Index] :
       llvm::enumerate(Map->front().getTerminator()->getOperands())) {
    int64_t Last = getKnownFacts(Index).Max;
    auto IsPlausible = [&] {
      return Last >= 0 && Last < INT32_MAX / std::max<int64_t>(Shape[Dim], 2);
    };
    // The range of a table's type says nothing about the array.
    if (readsScalars(Kernel, Seen) && Last >= INT8_MAX && !Seen.Padding) {
      Last = countSteps(Kernel, Index).value_or(0) - 1;
      if (IsPlausible())
        emitWarning(Seen.Transform.getLoc(),
                    "this index map has no static bound, so its array is "
                    "taken to have one block for each of its ")
            << Last + 1 << " steps";
    }
    if (!IsPlausible())
      return Seen.Transform.emitError("a bare Mosaic module does not say how "
                                      "large the array behind this index map "
                                      "is; compile the StableHLO around it");
    if (Seen.Padding)
      Shape[Dim] +=
          Last - Seen.Padding.getPadLow()[Dim] - Seen.Padding.getPadHigh()[Dim];
    else
      Shape[Dim] *= Last + 1;
    Shape[Dim] = std::max<int64_t>(Shape[Dim], 0);
  }
  return Shape;
}

static LogicalResult wrap(func::FuncOp Function, ModuleOp Module) {
  SymbolTableCollection Symbols;
  FailureOr<tpu::Kernel> Kernel = tpu::Kernel::get(Function, Symbols);
  if (failed(Kernel))
    return failure();
  tpu::markUserKernel(Function);
  auto Builder =
      ImplicitLocOpBuilder::atBlockEnd(Function.getLoc(), Module.getBody());
  size_t NumBounds = llvm::count(Kernel->Grid, ShapedType::kDynamic);
  SmallVector<Type> Types(
      NumBounds,
      tpu::getMemRefType({}, Builder.getI32Type(), tpu::MemorySpace::HBM));
  size_t NumOutputs = 0;
  for (auto [Position, Seen] : llvm::enumerate(Kernel->Windows)) {
    FailureOr<SmallVector<int64_t>> Shape = inferShape(*Kernel, Seen);
    if (failed(Shape))
      return failure();
    Type Element = Seen.getType().getElementType();
    bool HoldsSemaphores = !tpu::isStorable(Element);
    Types.push_back(tpu::getMemRefType(
        *Shape, HoldsSemaphores ? Builder.getI32Type() : Element,
        tpu::MemorySpace::HBM));
    bool CanBeOutput = HoldsSemaphores ? NumOutputs != 0
                                       : Position >= Kernel->NumPrefetched &&
                                             isWritten(Seen.Block);
    NumOutputs = CanBeOutput ? NumOutputs + 1 : 0;
  }

  SymbolTable &Table = Symbols.getSymbolTable(Module);
  if (Operation *Taken = Table.lookup("main");
      Taken && failed(Table.renameToUnique(Taken, {})))
    return Taken->emitError("cannot rename @main");
  auto Main =
      func::FuncOp::create(Builder, "main", Builder.getFunctionType(Types, {}));
  Builder.setInsertionPointToStart(Main.addEntryBlock());
  ValueRange Arguments = Main.getArguments();
  SmallVector<Value> Bounds;
  for (Value Bound : Arguments.take_front(NumBounds))
    Bounds.push_back(memref::LoadOp::create(Builder, Bound));
  for (size_t I = Types.size() - NumOutputs; I != Types.size(); ++I)
    Main.setArgAttr(I, tpu::attr::Result, Builder.getUnitAttr());
  tpu::LaunchOp::create(Builder, Function.getName(), Bounds,
                        Arguments.drop_front(NumBounds).drop_back(NumOutputs),
                        Arguments.take_back(NumOutputs), ValueRange());
  func::ReturnOp::create(Builder);
  return success();
}

namespace {
struct WrapBareKernel : tile::impl::WrapBareKernelPassBase<WrapBareKernel> {
  void runOnOperation() override {
    ModuleOp Module = getOperation();
    func::FuncOp Kernel = tpu::findKernel(Module);
    if (Kernel && SymbolTable::symbolKnownUseEmpty(Kernel, Module) &&
        failed(wrap(Kernel, Module)))
      signalPassFailure();
  }
};
} // namespace
