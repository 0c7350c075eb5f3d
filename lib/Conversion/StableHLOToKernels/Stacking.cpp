//===- Stacking.cpp - Loops that overwrite whole tensors ------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "InPlace.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "llvm/ADT/BitVector.h"

using namespace mlir;

namespace tile::stablehlo {

namespace {
/// Follows the counters of a loop through one trip.
class Trip {
public:
  Trip(WhileOp Loop, ArrayRef<std::optional<int32_t>> Carried) {
    for (Region &Part : Loop->getRegions())
      for (auto [Argument, Number] : llvm::zip(Part.getArguments(), Carried))
        Known[Argument] = Number;
  }

  std::optional<int32_t> get(Value Scalar, unsigned Depth = 0);

private:
  DenseMap<Value, std::optional<int32_t>> Known;
};
} // namespace

static std::optional<int32_t> compute(Operation *Op, ArrayRef<int64_t> X) {
  if (isa<AddOp, SubOp>(Op))
    return isa<AddOp>(Op) ? X[0] + X[1] : X[0] - X[1];
  if (isa<SelectOp>(Op))
    return X[0] ? X[1] : X[2];
  auto Compare = dyn_cast<CompareOp>(Op);
  if (Compare && Compare.getComparisonDirection() == Direction::LT)
    return X[0] < X[1];
  return std::nullopt;
}

std::optional<int32_t> Trip::get(Value Scalar, unsigned Depth) {
  constexpr unsigned MaxDepth = 12;
  if (auto Found = Known.find(Scalar); Found != Known.end())
    return Found->second;
  Operation *Op = Scalar.getDefiningOp();
  if (!Op || !isScalar(Scalar) || Depth == MaxDepth ||
      !(getElementTypeOrSelf(Scalar).isSignlessInteger(32) ||
        isa<CompareOp>(Op)))
    return std::nullopt;
  if (APInt Number; matchPattern(Scalar, m_ConstantInt(&Number)))
    return Number.getSExtValue();
  SmallVector<int64_t> Operands;
  for (Value Operand : Op->getOperands()) {
    std::optional<int32_t> Number = get(Operand, Depth + 1);
    if (!Number)
      return Known[Scalar] = std::nullopt;
    Operands.push_back(*Number);
  }
  return Known[Scalar] = compute(Op, Operands);
}

/// Whether the trips of \p Loop give \p Index each value below \p Count.
static bool takesEachValue(WhileOp Loop, Value Index, int64_t Count) {
  auto Evaluate = [](Trip &Now, ValueRange Scalars) {
    return llvm::map_to_vector(Scalars, [&](Value X) { return Now.get(X); });
  };
  Trip Before(Loop, {});
  auto Carried = Evaluate(Before, Loop.getInits());
  BitVector Taken(Count);
  for (int64_t Number = 0; Number != Count; ++Number) {
    Trip Now(Loop, Carried);
    int64_t Taking = Now.get(Index).value_or(-1);
    if (Now.get(Loop.getCond().front().back().getOperand(0)) != 1 ||
        Taking < 0 || Taking >= Count)
      return false;
    Taken.set(Taking);
    Carried = Evaluate(Now, Loop.getBody().front().back().getOperands());
  }
  return Taken.all();
}

static bool isOverwritten(WhileOp Loop, unsigned Position) {
  constexpr int64_t MaxTrips = 1 << 14;
  Block &Body = Loop.getBody().front();
  Value Stack = Body.getArgument(Position);
  auto Update =
      Body.back().getOperand(Position).getDefiningOp<DynamicUpdateSliceOp>();
  return Update && Update.getOperand() == Stack && Stack.hasOneUse() &&
         Update->hasOneUse() &&
         Loop.getCond().getArgument(Position).use_empty() && !isScalar(Stack) &&
         getShape(Stack)[0] <= MaxTrips &&
         getShape(Update.getUpdate()).drop_front() ==
             getShape(Stack).drop_front() &&
         takesEachValue(Loop, Update.getStartIndices()[0], getShape(Stack)[0]);
}

void dropOverwrittenInits(func::FuncOp Entry) {
  Entry.walk([](WhileOp Loop) {
    for (OpOperand &Init : Loop->getOpOperands()) {
      Operation *Fill = Init.get().getDefiningOp();
      if (!isa_and_present<ConstantOp, BroadcastOp>(Fill) ||
          !isOverwritten(Loop, Init.getOperandNumber()))
        continue;
      OpBuilder B(Loop);
      Init.set(CustomCallOp::create(B, Fill->getLoc(), Init.get().getType(),
                                    ValueRange(), UnwrittenCall,
                                    /*has_side_effect=*/false, Attribute(),
                                    ArrayAttr())
                   .getResult(0));
      if (Fill->use_empty())
        Fill->erase();
    }
  });
}

} // namespace tile::stablehlo
