//===- SizeRanges.cpp - What arithmetic on sizes can give -----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SizeRanges.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Dialect/StableHLO/Ops.h"
#include "tile/Support/Limits.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tile::stablehlo {

SizeRange getSizeRange(Extent Size) {
  APInt Limit(64, Size.getLimit(), /*isSigned=*/true);
  return Size.isStatic() ? SizeRange(Limit)
                         : SizeRange(APInt::getZero(64), Limit + 1);
}

Extent getExtent(const SizeRange &Range) {
  int64_t Most = std::max<int64_t>(Range.getSignedMax().getSExtValue(), 0);
  if (Most > limits::TensorDimension)
    return Extent::unbounded();
  return Range.isSingleElement() ? Extent(Most) : Extent::bounded(Most);
}

static bool isList(Type Whole) {
  auto Tensor = dyn_cast<RankedTensorType>(Whole);
  return Tensor && Tensor.getElementType().isInteger() &&
         Tensor.hasStaticShape() && Tensor.getNumElements() != 0 &&
         Tensor.getNumElements() <= 2 * limits::TensorRank;
}

static bool isSigned(Value List) {
  Type Element = getElementTypeOrSelf(List);
  return Element.isSignlessInteger() && !Element.isInteger(1);
}

static SizeRange getTypeRange(Value List) {
  auto All =
      SizeRange::getFull(getElementTypeOrSelf(List).getIntOrFloatBitWidth());
  return isSigned(List) ? All.sextOrTrunc(64) : All.zextOrTrunc(64);
}

SizeList SizeRanges::get(Value List) const {
  auto Found = Known.find(List);
  return Found != Known.end()
             ? Found->second
             : SizeList(llvm::product_of(getShape(List)), getTypeRange(List));
}

SizeList SizeRanges::evaluate(Operation *Op) const {
  if (auto Get = dyn_cast<GetDimensionSizeOp>(Op))
    return {getSizeRange(
        getExtents(Get.getOperand().getType())[Get.getDimension()])};
  if (!llvm::all_of(Op->getOperandTypes(), isList))
    return {};
  auto X = llvm::map_to_vector(Op->getOperands(),
                               [&](Value Operand) { return get(Operand); });
  Value Result = Op->getResult(0);
  size_t Count = llvm::product_of(getShape(Result));
  auto Combine = [&](SizeRange (SizeRange::*Rule)(const SizeRange &) const) {
    SizeList Results;
    for (auto [Left, Right] : llvm::zip(X[0], X[1])) {
      // The rules take their operands as signed.
      bool Holds = isSigned(Result) ||
                   (Left.isAllNonNegative() && Right.isAllNonNegative());
      Results.push_back(Holds ? (Left.*Rule)(Right) : SizeRange::getFull(64));
    }
    return Results;
  };
  auto IsSafe = [](const SizeRange &Divisor) {
    return Divisor.isAllPositive();
  };
  return TypeSwitch<Operation *, SizeList>(Op)
      .Case([&](ConstantOp Constant) {
        SizeList Results;
        for (const APInt &Number : Constant.getValue().getValues<APInt>())
          Results.emplace_back(isSigned(Result) ? Number.sext(64)
                                                : Number.zext(64));
        return Results;
      })
      .Case<ConvertOp, ReshapeOp>([&](auto) { return X[0]; })
      .Case([&](BroadcastOp) {
        return X[0].size() == 1 ? SizeList(Count, X[0][0]) : SizeList();
      })
      .Case([&](ConcatenateOp Join) {
        SizeList Results;
        for (const SizeList &Part : X)
          llvm::append_range(Results, Part);
        return Join.getDimension() == 0 ? Results : SizeList();
      })
      .Case([&](SliceOp Slice) {
        return getRank(Result) == 1 && areAllOnes(Slice.getStrides())
                   ? SizeList(ArrayRef(X[0]).slice(Slice.getStartIndices()[0],
                                                   Count))
                   : SizeList();
      })
      .Case([&](SelectOp) {
        for (auto [Either, Other] : llvm::zip(X[1], X[2]))
          Either = Either.unionWith(Other, SizeRange::Signed);
        return X[1];
      })
      .Case([&](ClampOp) {
        for (auto [Index, Next] : llvm::enumerate(X[1]))
          Next = Next.smax(X[0][Index % X[0].size()])
                     .smin(X[2][Index % X[2].size()]);
        return isSigned(Result) ? X[1] : SizeList();
      })
      .Case([&](AddOp) { return Combine(&SizeRange::add); })
      .Case([&](SubOp) { return Combine(&SizeRange::sub); })
      .Case([&](MulOp) { return Combine(&SizeRange::multiply); })
      .Case([&](MaxOp) { return Combine(&SizeRange::smax); })
      .Case([&](MinOp) { return Combine(&SizeRange::smin); })
      .Case([&](DivOp) {
        return all_of(X[1], IsSafe) ? Combine(&SizeRange::sdiv) : SizeList();
      })
      .Case([&](RemOp) {
        return all_of(X[1], IsSafe) ? Combine(&SizeRange::srem) : SizeList();
      })
      .Default(SizeList());
}

void SizeRanges::visit(Operation *Op) {
  if (Op->getNumResults() != 1 || !isList(Op->getResultTypes()[0]))
    return;
  SizeList Ranges = evaluate(Op);
  // What does not fit its type has wrapped around.
  SizeRange All = getTypeRange(Op->getResult(0));
  for (SizeRange &Next : Ranges)
    Next = All.contains(Next) ? Next : All;
  if (!Ranges.empty())
    Known[Op->getResult(0)] = std::move(Ranges);
}

} // namespace tile::stablehlo
