//===- GridKernel.cpp - The kernel of a fusion ----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GridKernel.h"
#include "KernelBody.h"
#include "Pieces.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "tile/Dialect/StableHLO/Ops.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Slice.h"

using namespace mlir;

namespace tile::stablehlo {

/// The bound of each dimension of the grid, with its loop.
static SmallVector<std::pair<int64_t, size_t>> getGrid(const Tiling &Plan) {
  SmallVector<std::pair<int64_t, size_t>> Grid;
  for (auto [Index, L] : llvm::enumerate(Plan.Loops)) {
    if (Plan.isRagged() && Index == Plan.getRootRank())
      Grid.emplace_back(ShapedType::kDynamic, Index);
    else if (L.getTrips() > 1 &&
             !(Plan.isRagged() && Index + 1 == Plan.getRootRank()))
      Grid.emplace_back(L.getTrips(), Index);
  }
  return Grid;
}

/// Adds a function that takes the grid's indices, and moves \p B into it.
static func::FuncOp beginFunction(KernelBuilder &B, const Twine &Name,
                                  SymbolTable &Symbols, GridStep &Step) {
  auto Function =
      func::FuncOp::create(B.getLoc(), Name.str(), B.getFunctionType({}, {}));
  Function.setPrivate();
  Symbols.insert(Function);
  Block *Body = Function.addEntryBlock();
  B.setInsertionPointToEnd(Body);
  const Tiling &Plan = Step.Plan;
  for (auto [Bound, Index] : getGrid(Plan)) {
    Value &Counter = Step.Counters[Index];
    Counter = Body->addArgument(B.getI32Type(), B.getLoc());
    if (ShapedType::isStatic(Bound))
      Counter = tpu::AssumeRangeOp::create(B, Counter, 0, Bound - 1);
  }
  if (Plan.isRagged()) {
    size_t Inner = Plan.getRootRank();
    Step.Current = emitVisit(
        B, Plan, Body->addArgument(getVisitListType(Plan), B.getLoc()),
        Step.Counters[Inner]);
    for (size_t Index : {Inner - 1, Inner})
      Step.Counters[Index] =
          Plan.Loops[Index].IsGroups ? Step.Current.Group : Step.Current.Block;
  }
  return Function;
}

static void addScalars(func::FuncOp Function, GridStep &Step) {
  for (auto [Input, P] : llvm::zip(Step.Inputs, Step.Plan.Inputs))
    if (P.Spans.empty())
      Input = Function.front().addArgument(getRegisterType(P.Tensor),
                                           P.Tensor.getLoc());
}

static void endFunction(KernelBuilder &B, func::FuncOp Function,
                        ValueRange Results) {
  func::ReturnOp::create(B, Results);
  Function.setFunctionType(B.getFunctionType(
      Function.front().getArgumentTypes(), Results.getTypes()));
}

/// Whether the index map of \p P can count blocks, instead of elements.
static bool isBlocked(const Tiling &Plan, const Port &P) {
  return llvm::all_of(llvm::zip(P.Spans, getShape(P.Tensor)), [&](auto Pair) {
    auto [S, Extent] = Pair;
    auto [First, Last] = Plan.getStarts(S);
    return !S.Shift && S.Base % S.Size == 0 && S.Step % S.Size == 0 &&
           First >= 0 && Last < Extent;
  });
}

/// Where a block starts along \p Dim, counted from \p Before elements ahead of
/// the tensor. One that would miss the tensor stays at its edge.
static Value emitElementIndex(KernelBuilder &B, const GridStep &Step,
                              const Port &P, size_t Dim, int64_t &Before) {
  Span S = P.Spans[Dim];
  int64_t Grain = getGrain(P.Tensor, Dim, S);
  int64_t Least = Grain - S.Size;
  int64_t Greatest = llvm::alignDown(getShape(P.Tensor)[Dim] - 1, Grain);
  auto [First, Last] = Step.Plan.getStarts(S);
  Before = -std::clamp<int64_t>(First, std::min<int64_t>(Least, 0), 0);
  S.Base += Before;
  Value Start = Step.emitStart(B, S, -Grain);
  return First < Least || Last > Greatest
             ? emitClampedIndex(B, Start, Greatest + Before)
             : Start;
}

static DictionaryAttr describeWindow(const Tiling &Plan, const Port &P,
                                     func::FuncOp Kernel,
                                     SymbolTable &Symbols) {
  KernelBuilder B(Kernel.getLoc(), Kernel.getContext());
  if (P.IsInPlace ||
      (getSizes(P.Spans) == getShape(P.Tensor) &&
       llvm::none_of(P.Spans, [](const Span &S) { return S.moves(); }) &&
       !isCallOf(P.Tensor.getDefiningOp(), RowsCall)))
    return B.getDictionaryAttr({});
  GridStep Step(Plan);
  func::FuncOp Map =
      beginFunction(B, Kernel.getName() + "_window", Symbols, Step);
  addScalars(Map, Step);
  NamedAttrList Window;
  Window.set(tpu::attr::TransformIndices, FlatSymbolRefAttr::get(Map));
  SmallVector<Value> Indices;
  if (isBlocked(Plan, P)) {
    for (const Span &S : P.Spans)
      Indices.push_back(
          Step.emitStart(B, {1, S.Loop, S.Step / S.Size, S.Base / S.Size}));
  } else {
    SmallVector<int64_t> None(P.Spans.size()), Before = None;
    for (auto [Dim, Count] : llvm::enumerate(Before))
      Indices.push_back(emitElementIndex(B, Step, P, Dim, Count));
    Window.set(tpu::attr::WindowKind,
               B.getAttr<tpu::ElementWindowAttr>(Before, None));
  }
  endFunction(B, Map, Indices);
  return Window.getDictionary(B.getContext());
}

/// Stores a piece in the buffer that a kernel has for \p P.
static void storePiece(KernelBuilder &B, const GridStep &Step, const Port &P,
                       const Piece &Spans, Value Computed, Value Buffer) {
  SmallVector<Value> Offsets;
  if (P.IsInPlace || P.Spans != Spans)
    for (const Span &S : Spans)
      Offsets.push_back(Step.emitStart(B, S));
  emitStore(B, Computed, Buffer, Offsets);
}

/// Whether the trips of a loop share no total and no part of an output.
static bool isParallel(const Tiling &Plan, size_t Index) {
  return Plan.IsAligned && !Plan.isRagged() &&
         llvm::none_of(
             Plan.Nodes,
             [&](const Node &N) { return (N.Sums | N.Awaits) >> Index & 1; }) &&
         llvm::all_of(Plan.Outputs, [&](const Port &P) {
           return !P.IsInPlace && isBlocked(Plan, P) &&
                  llvm::any_of(P.Spans, [&](const Span &S) {
                    return S.moves() && size_t(S.Loop) == Index;
                  });
         });
}

func::FuncOp buildGridKernel(const Tiling &Plan, ArrayRef<unsigned> Kept,
                             SymbolTable &Symbols) {
  Operation *Root = Plan.Outputs.front().Tensor.getDefiningOp();
  while (isa<ReshapeOp, ConvertOp>(Root) &&
         llvm::any_of(Plan.Nodes, [&](const Node &N) {
           return N.Op && N.Tensor == Root->getOperand(0);
         }))
    Root = Root->getOperand(0).getDefiningOp();
  KernelBuilder B(Root->getLoc(), Root->getContext());
  GridStep Step(Plan);
  func::FuncOp Kernel = beginFunction(
      B, Root->getName().stripDialect() + "_fusion", Symbols, Step);
  auto AddBuffer = [&](Value Tensor, ArrayRef<int64_t> Shape) {
    return Kernel.front().addArgument(
        tpu::getMemRefType(getStoredShape(Shape), getMemoryType(Tensor),
                           tpu::MemorySpace::VMEM),
        Tensor.getLoc());
  };
  SmallVector<Attribute> Windows;
  auto AddWindow = [&](const Port &P) -> Value {
    Windows.push_back(describeWindow(Plan, P, Kernel, Symbols));
    return P.IsInPlace ? AddBuffer(P.Tensor, getShape(P.Tensor))
                       : AddBuffer(P.Tensor, getSizes(P.Spans));
  };

  for (auto [Input, P] : llvm::zip(Step.Inputs, Plan.Inputs))
    if (!P.Spans.empty())
      Input = AddWindow(P);
  auto Outputs = llvm::map_to_vector(Plan.Outputs, AddWindow);
  for (unsigned Index : Kept) {
    Port Copy = Plan.Inputs[Index];
    Copy.IsInPlace = true;
    storePiece(B, Step, Copy, Copy.Spans,
               emitLoad(B, Step.Inputs[Index], getSizes(Copy.Spans)),
               AddWindow(Copy));
  }
  SmallVector<Value> Totals;
  for (const Node &N : Plan.Nodes)
    if (N.Sums)
      Totals.push_back(AddBuffer(N.Tensor, getSizes(N.Spans)));
  addScalars(Kernel, Step);
  emitStep(B, Step, Totals, [&](const Node &N, Value Computed) {
    storePiece(B, Step, Plan.Outputs[*N.Port], N.Spans, Computed,
               Outputs[*N.Port]);
  });
  endFunction(B, Kernel, {});

  Kernel->setAttr(tpu::attr::IterationBounds,
                  B.getDenseI64ArrayAttr(
                      llvm::to_vector(llvm::make_first_range(getGrid(Plan)))));
  if (getSliceSize(Kernel).Cores > 1)
    Kernel->setAttr(
        tpu::attr::DimensionSemantics,
        B.getArrayAttr(
            llvm::map_to_vector(getGrid(Plan), [&](auto Dim) -> Attribute {
              using enum tpu::DimensionSemantics;
              return B.getAttr<tpu::DimensionSemanticsAttr>(
                  isParallel(Plan, Dim.second) ? Parallel : Arbitrary);
            })));
  Kernel->setAttr(tpu::attr::WindowParams, B.getArrayAttr(Windows));
  Kernel->setAttr(tpu::attr::ScratchOperands,
                  B.getI64IntegerAttr(std::ssize(Totals)));
  if (Plan.isRagged())
    Kernel->setAttr(tpu::attr::ScalarPrefetch, B.getI64IntegerAttr(1));
  return Kernel;
}

} // namespace tile::stablehlo
