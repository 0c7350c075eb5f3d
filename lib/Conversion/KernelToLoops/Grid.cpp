//===- Grid.cpp - The steps of one launch ---------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Grid.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/IRMapping.h"
#include "tile/Dialect/TPU/Utils/Slice.h"

using namespace mlir;
using namespace tile;

Grid::Grid(IndexBuilder &Builder, tpu::LaunchOp Launch,
           const tpu::Kernel &Kernel)
    : Builder(Builder), Launch(Launch) {
  auto Dynamic = Launch.getGrid().begin();
  if (auto Given = Kernel.Function->getAttrOfType<DenseI64ArrayAttr>(
          tpu::attr::IterationBounds))
    for (int64_t Bound : Given.asArrayRef())
      WholeBounds.push_back(ShapedType::isDynamic(Bound) ? *Dynamic++
                                                         : Builder.emit(Bound));
  Bounds = WholeBounds;
  auto Divided = Launch->getAttrOfType<IntegerAttr>(tpu::attr::DividedDim);
  if (!Divided)
    return;
  DividedDim = Divided.getInt();
  AffineExpr Whole = Builder.getExpr(Bounds[DividedDim]),
             Core = Builder.getExpr(emitCoreId(Builder));
  Offset = Builder.emit(Builder.multiply(Core, Whole.ceilDiv(2)));
  int64_t Known = Kernel.Grid[DividedDim];
  Bounds[DividedDim] = ShapedType::isStatic(Known)
                           ? Builder.emit(Known)
                           : Builder.emit((Whole + 1 - Core).floorDiv(2));
}

void Grid::divide(tpu::LaunchOp Launch, tpu::Kernel &Kernel) {
  if (auto Divided =
          Launch->getAttrOfType<IntegerAttr>(tpu::attr::DividedDim)) {
    int64_t &Bound = Kernel.Grid[Divided.getInt()];
    Bound = Bound > 0 && Bound % 2 == 0 ? Bound / 2 : ShapedType::kDynamic;
  }
}

GridPoint Grid::getOrigin() {
  GridPoint Origin = {SmallVector<Value>(Bounds.size(), Builder.emit(0)),
                      Builder.emitBool(true)};
  for (Value Bound : Bounds)
    Origin.Exists = Builder.emitAnd(
        Origin.Exists, Builder.emitIsNonNegative(Builder.getExpr(Bound) - 1));
  return Origin;
}

/// The successor in the outer dimensions does not depend on the inner index, so
/// it is computed outside that loop.
GridPoint Grid::getSuccessor(const GridPoint &Point, int Dim) {
  if (Dim < 0)
    return {Point.Indices, Builder.emitBool(false)};
  GridPoint Next = getSuccessor(Point, Dim - 1);
  if (isOneInteger(Bounds[Dim]))
    return Next;
  Value Raised = Builder.emit(Builder.getExpr(Point.Indices[Dim]) + 1);
  Value Stays = Builder.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ne,
                                                    Raised, Bounds[Dim]);
  auto Select = [&](Value Then, Value Else) {
    return Builder.createOrFold<arith::SelectOp>(Stays, Then, Else);
  };
  for (int Outer = 0; Outer != Dim; ++Outer)
    Next.Indices[Outer] = Select(Point.Indices[Outer], Next.Indices[Outer]);
  int64_t Last = Builder.getFacts(Builder.getExpr(Bounds[Dim])).Max - 1;
  Next.Indices[Dim] = tpu::AssumeRangeOp::create(
      Builder, Select(Raised, Builder.emit(0)), 0, std::max<int64_t>(Last, 0));
  Next.Exists = Builder.createOrFold<arith::OrIOp>(
      Builder.emitAnd(Stays, Point.Exists), Next.Exists);
  return Next;
}

Value Grid::isLast(const GridPoint &Point) {
  Value Last = Builder.emitBool(true);
  for (auto [Index, Bound] : llvm::zip(Point.Indices, Bounds))
    Last = Builder.emitAnd(
        Last, Builder.emitIsNonNegative(Builder.getExpr(Index) + 1 -
                                        Builder.getExpr(Bound)));
  return Last;
}

SmallVector<Value> Grid::call(func::FuncOp Function, const GridPoint &Point,
                              ValueRange Buffers) {
  SmallVector<Value> Arguments = Point.Indices;
  if (Offset)
    Arguments[DividedDim] =
        Builder.createOrFold<arith::AddIOp>(Offset, Arguments[DividedDim]);
  llvm::append_range(Arguments, Buffers);
  llvm::append_range(Arguments, Launch.getScalars());
  if (Function->hasAttr(tpu::attr::Shared))
    return func::CallOp::create(Builder, Function, Arguments).getResults();
  IRMapping Mapping;
  Mapping.map(Function.getArguments(), Arguments);
  for (Operation &Op : Function.front().without_terminator())
    Builder.clone(Op, Mapping);
  Function.walk([&](tpu::IterationBoundOp Bound) {
    Mapping.lookup(Bound.getResult())
        .replaceAllUsesWith(WholeBounds[Bound.getDim()]);
    Mapping.map(Bound.getResult(), WholeBounds[Bound.getDim()]);
  });
  return llvm::map_to_vector(
      Function.front().back().getOperands(),
      [&](Value Result) { return Mapping.lookup(Result); });
}

SmallVector<Value> Grid::getBlockIndex(const tpu::Window &Seen,
                                       const GridPoint &Point) {
  return Seen.Transform ? call(Seen.Transform, Point, Prefetched)
                        : SmallVector<Value>();
}
