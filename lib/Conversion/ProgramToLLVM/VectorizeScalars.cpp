//===- VectorizeScalars.cpp - Scalar operations that LLVM IR lacks --------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These are rare, so they share the vector lowering instead of having their
// own.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tile/Conversion/ProgramToLLVM/Passes.h"
#include "tile/Dialect/TPU/TPU.h"

namespace tile {
#define GEN_PASS_DEF_VECTORIZESCALARSPASS
#include "tile/Conversion/ProgramToLLVM/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

static bool needsVector(Operation *Op) {
  if (!Op->hasTrait<OpTrait::Elementwise>() || Op->getNumResults() != 1 ||
      !Op->getResult(0).getType().isIntOrFloat() ||
      isa<arith::BitcastOp, arith::SelectOp>(Op))
    return false;
  auto IsSmallFloat = [](Type Ty) {
    return isa<FloatType>(Ty) && Ty.getIntOrFloatBitWidth() < 16;
  };
  return isa<tpu::TPUDialect>(Op->getDialect()) ||
         isa<math::AcoshOp, math::AsinhOp, math::AtanhOp, math::CbrtOp,
             math::ErfOp, math::ErfcOp, math::ExpM1Op, math::Log1pOp>(Op) ||
         llvm::any_of(Op->getOperandTypes(), IsSmallFloat) ||
         IsSmallFloat(Op->getResult(0).getType());
}

static void vectorize(Operation *Op) {
  ImplicitLocOpBuilder Builder(Op->getLoc(), Op);
  auto Widen = [](Value Scalar) {
    return VectorType::get(1, Scalar.getType());
  };
  for (OpOperand &Operand : Op->getOpOperands())
    Operand.set(vector::BroadcastOp::create(Builder, Widen(Operand.get()),
                                            Operand.get()));
  Value Result = Op->getResult(0);
  Result.setType(Widen(Result));
  Builder.setInsertionPointAfter(Op);
  auto Scalar = vector::ExtractOp::create(Builder, Result, 0);
  Result.replaceAllUsesExcept(Scalar, Scalar);
}

namespace {
struct VectorizeScalars
    : tile::impl::VectorizeScalarsPassBase<VectorizeScalars> {
  void runOnOperation() override {
    getOperation().walk([](Operation *Op) {
      if (needsVector(Op))
        vectorize(Op);
    });
  }
};
} // namespace
