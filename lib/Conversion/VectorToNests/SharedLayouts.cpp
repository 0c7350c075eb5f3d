//===- SharedLayouts.cpp - Layouts that suit all users --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "Planner.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tile/Cost/Tuning.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

/// The elements of \p Matrix that products stream with their last dimension
/// along the lanes.
static int64_t countStreamed(Value Matrix) {
  auto Type = cast<VectorType>(Matrix.getType());
  int64_t Count = 0;
  for (Operation *User : Matrix.getUsers()) {
    auto Product = dyn_cast<tpu::MatmulOp>(User);
    if (isa<vector::ExtractStridedSliceOp>(User))
      Count += countStreamed(User->getResult(0));
    else if (Product && Product.getLhs() == Matrix &&
             Product.getEffectiveDimensionNumbers().getLhsContractingDims() ==
                 ArrayRef<int64_t>(Type.getRank() - 1))
      Count += Type.getNumElements();
  }
  return Count;
}

static bool isReducedAlong(Value Terms, unsigned Dim) {
  return llvm::any_of(Terms.getUsers(), [&](Operation *User) {
    auto Reduction = dyn_cast<vector::MultiDimReductionOp>(User);
    return Reduction && Reduction.getSource() == Terms &&
           llvm::is_contained(Reduction.getReductionDims(), Dim);
  });
}

/// A dimension whose layout takes far fewer registers than \p Layout does.
static OptionalDim findCompactLanes(const RegisterLayout &Layout) {
  OptionalDim Best;
  int64_t Fewest = Layout.getNumRegisters() / Tuning::MinLayoutGain;
  for (auto [Dim, Size] : llvm::enumerate(Layout.getShape()))
    if (int64_t Count =
            RegisterLayout(Layout.getShape(), Dim).getNumRegisters();
        Size >= RegisterWidth && Count <= Fewest)
      std::tie(Best, Fewest) = std::pair(Dim, Count);
  return Best;
}

const Expr *nest::turnForUsers(Planner &P, Value Original, const Expr *Vector) {
  if (Vector->getRank() < 2 || Original.hasOneUse())
    return Vector;
  if (countStreamed(Original) >= Vector->getNumElements())
    return P.alongLanes(Vector, Vector->getRank() - 1);
  RegisterLayout Layout = P.chooseLayout(Vector);
  OptionalDim Lanes = Layout.getLaneDim();
  if (!Lanes)
    return Vector;
  // Turning short rows takes no longer than folding each, and leaves all later
  // work fewer registers.
  bool IsFolded = isReducedAlong(Original, *Lanes);
  if (unsigned Last = Vector->getRank() - 1;
      (IsFolded ? 2 : Tuning::MinLayoutGain) *
          RegisterLayout(Layout.getShape(), Last).getNumRegisters() <=
      Layout.getNumRegisters())
    return P.alongLanes(Vector, Last);
  OptionalDim Compact = IsFolded ? findCompactLanes(Layout) : std::nullopt;
  return Compact ? P.alongLanes(Vector, *Compact) : Vector;
}
