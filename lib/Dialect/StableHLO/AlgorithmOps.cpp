//===- AlgorithmOps.cpp - Transforms, solvers, generators -----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Syntax.h"
#include "TypeRules.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tile::stablehlo;

#define GET_OP_CLASSES
#include "tile/Dialect/StableHLO/AlgorithmOps.cpp.inc"

void StableHLODialect::addAlgorithmOps() {
  addOperations<
#define GET_OP_LIST
#include "tile/Dialect/StableHLO/AlgorithmOps.cpp.inc"
      >();
}

LogicalResult FftOp::inferTypes(TypeList &Types) {
  Extents Shape = getExtents(getOperand());
  Extents Real(getFftLength().begin(), getFftLength().end());
  if (Real.empty() || Real.size() > std::min<size_t>(Shape.size(), 3) ||
      llvm::any_of(getFftLength(), [](int64_t Size) { return Size < 0; }))
    return emitOpError("needs one to three lengths, and as many dimensions");
  Extents Halved = Real;
  if (int64_t Last = getFftLength().back())
    Halved.back() = Last / 2 + 1;
  bool FromReal = getFftType() == FftKind::RFFT;
  bool ToReal = getFftType() == FftKind::IRFFT;
  Type From = getElementTypeOrSelf(getOperand()), Part = getPartType(From);
  if (!Part.isFloat() || FromReal != From.isFloat())
    return emitOpError("cannot transform ") << From;
  if (!getMostSpecific(ArrayRef(Shape).take_back(Real.size()),
                       ToReal ? Halved : Real))
    return emitOpError("needs last dimensions that match its lengths");
  llvm::copy(FromReal ? Halved : Real, Shape.end() - Real.size());
  Types.push_back(getTensorType(Shape, ToReal ? Part : ComplexType::get(Part)));
  return success();
}

static LogicalResult checkSquare(Operation *Op, Value Matrices) {
  Extents Shape = getExtents(Matrices);
  if (Shape.size() < 2 || !getMostSpecific(Shape.back(), Shape.end()[-2]))
    return Op->emitOpError("needs square matrices, not ") << Matrices.getType();
  return success();
}

LogicalResult CholeskyOp::inferTypes(TypeList &Types) {
  Types.push_back(getA().getType());
  return checkSquare(*this, getA());
}

LogicalResult TriangularSolveOp::inferTypes(TypeList &Types) {
  if (failed(checkSquare(*this, getA())) ||
      failed(OpTrait::impl::verifySameOperandsElementType(*this)))
    return failure();
  Extents Square = getExtents(getA()), Sides = getExtents(getB());
  if (Sides.size() == Square.size())
    Square.end()[getLeftSide() ? -1 : -2] = Extent::unbounded();
  if (!getMostSpecific(Square, Sides))
    return emitOpError("cannot solve ")
           << getA().getType() << " for " << getB().getType();
  Types.push_back(getB().getType());
  return success();
}

LogicalResult RngBitGeneratorOp::inferTypes(TypeList &Types) {
  RankedTensorType State = getInitialState().getType();
  constexpr int64_t LeastBits = 128;
  if (State.getRank() != 1 || !State.hasStaticShape() ||
      State.getElementTypeBitWidth() < 32 ||
      State.getDimSize(0) * State.getElementTypeBitWidth() < LeastBits)
    return emitOpError("needs a list of at least 128 bits as its state");
  if (!getOutput().getType().getElementType().isIntOrFloat())
    return emitOpError("gives only integers and floats");
  Types.append({State, getOutput().getType()});
  return success();
}

LogicalResult RngOp::inferTypes(TypeList &Types) {
  if (failed(checkScalarFor(*this, getA(), getResult())) ||
      failed(checkScalarFor(*this, getB(), getResult())))
    return failure();
  Type Element = getType().getElementType();
  if (!Element.isFloat() &&
      (!Element.isInteger() || getRngDistribution() == Distribution::NORMAL))
    return emitOpError("cannot draw ") << Element;
  Types.push_back(getType());
  return success();
}
