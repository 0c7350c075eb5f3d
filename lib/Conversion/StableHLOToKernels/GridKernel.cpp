//===- GridKernel.cpp - A fusion as a kernel ------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GridKernel.h"
#include "KernelBody.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "tile/Dialect/TPU/Kernel.h"

using namespace mlir;

namespace tile::stablehlo {

/// Adds a function that takes the grid's indices, and moves \p B into it.
static func::FuncOp beginFunction(KernelBuilder &B, const Tiling &Plan,
                                  const Twine &Name, SymbolTable &Symbols,
                                  SmallVectorImpl<Value> &Counters) {
  auto Function =
      func::FuncOp::create(B.getLoc(), Name.str(), B.getFunctionType({}, {}));
  Function.setPrivate();
  Symbols.insert(Function);
  Block *Body = Function.addEntryBlock();
  B.setInsertionPointToEnd(Body);
  for (const Loop &L : Plan.Loops)
    Counters.push_back(L.getTrips() > 1
                           ? Body->addArgument(B.getI32Type(), B.getLoc())
                           : Value());
  return Function;
}

static void endFunction(KernelBuilder &B, func::FuncOp Function,
                        ValueRange Results) {
  func::ReturnOp::create(B, Results);
  Function.setFunctionType(B.getFunctionType(
      Function.front().getArgumentTypes(), Results.getTypes()));
}

static DictionaryAttr describeWindow(const Tiling &Plan, const Node &N,
                                     func::FuncOp Kernel,
                                     SymbolTable &Symbols) {
  KernelBuilder B(Kernel.getLoc(), Kernel.getContext());
  if (getSizes(N.Spans) == cast<ShapedType>(N.Tensor.getType()).getShape() &&
      llvm::none_of(N.Spans, [](Span S) { return S.moves(); }))
    return B.getDictionaryAttr({});
  SmallVector<Value> Counters, Indices;
  func::FuncOp Map =
      beginFunction(B, Plan, Kernel.getName() + "_window", Symbols, Counters);
  for (const Node &Input : Plan.Nodes)
    if (!Input.Op && Input.Spans.empty())
      Map.front().addArgument(getRegisterType(Input.Tensor), B.getLoc());
  for (Span S : N.Spans) {
    Value First = emitSplat(B, B.getI32Type(), S.Base / S.Size);
    Indices.push_back(
        S.moves() ? B.createOrFold<arith::AddIOp>(Counters[S.Loop], First)
                  : First);
  }
  endFunction(B, Map, Indices);
  return B.getDictionaryAttr(
      {{tpu::attr::TransformIndices, FlatSymbolRefAttr::get(Map)}});
}

func::FuncOp buildGridKernel(const Tiling &Plan, SymbolTable &Symbols) {
  const Node &Result = Plan.Nodes.back();
  KernelBuilder B(Result.Op->getLoc(), Result.Op->getContext());
  SmallVector<Value> Counters;
  func::FuncOp Kernel =
      beginFunction(B, Plan, Result.Op->getName().stripDialect() + "_fusion",
                    Symbols, Counters);
  auto AddBuffer = [&](const Node &N) {
    return Kernel.front().addArgument(
        tpu::getMemRefType(getStoredShape(getSizes(N.Spans)),
                           getMemoryType(N.Tensor), tpu::MemorySpace::VMEM),
        N.Tensor.getLoc());
  };

  SmallVector<Value> Blocks(Plan.Nodes.size());
  SmallVector<Attribute> Windows;
  for (auto [Block, N] : llvm::zip(Blocks, Plan.Nodes)) {
    if (N.Op ? &N != &Result : N.Spans.empty())
      continue;
    Block = AddBuffer(N);
    Windows.push_back(describeWindow(Plan, N, Kernel, Symbols));
  }
  const Node *Total = findRunningTotal(Plan);
  Value Scratch = Total ? AddBuffer(*Total) : Value();
  for (auto [Block, N] : llvm::zip(Blocks, Plan.Nodes))
    if (!N.Op && N.Spans.empty())
      Block = Kernel.front().addArgument(getRegisterType(N.Tensor),
                                         N.Tensor.getLoc());
  emitStep(B, Plan, Counters, Blocks, Scratch,
           [&](Value Piece) { emitStore(B, Piece, Blocks.back()); });
  endFunction(B, Kernel, {});

  SmallVector<int64_t> Grid;
  for (const Loop &L : Plan.Loops)
    if (L.getTrips() > 1)
      Grid.push_back(L.getTrips());
  Kernel->setAttr(tpu::attr::IterationBounds, B.getDenseI64ArrayAttr(Grid));
  Kernel->setAttr(tpu::attr::WindowParams, B.getArrayAttr(Windows));
  Kernel->setAttr(tpu::attr::ScratchOperands, B.getI64IntegerAttr(bool(Total)));
  return Kernel;
}

} // namespace tile::stablehlo
