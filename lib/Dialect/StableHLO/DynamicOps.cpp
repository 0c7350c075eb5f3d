//===- DynamicOps.cpp - Operations whose sizes are operands ---------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TypeRules.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tile::stablehlo;

#define GET_OP_CLASSES
#include "tile/Dialect/StableHLO/DynamicOps.cpp.inc"

void StableHLODialect::addDynamicOps() {
  addOperations<
#define GET_OP_LIST
#include "tile/Dialect/StableHLO/DynamicOps.cpp.inc"
      >();
}

/// Gives the declared type, if the operands from \p First on have \p Shape.
static LogicalResult checkLists(Operation *Op, unsigned First, Dims Shape,
                                TypeList &Types) {
  for (Value List : Op->getOperands().drop_front(First))
    if (getShape(List) != Shape)
      return Op->emitOpError("needs a list of shape [")
             << Shape << "], but has " << List.getType();
  Types.push_back(Op->getResultTypes()[0]);
  return success();
}

static LogicalResult checkElements(Operation *Op) {
  if (getElementTypeOrSelf(Op->getOperand(0)) !=
      getElementTypeOrSelf(Op->getResult(0)))
    return Op->emitOpError("needs a result of its operand's element type");
  return success();
}

/// For an operation with lists that have an entry for each dimension.
static LogicalResult checkByDimension(Operation *Op, unsigned First,
                                      TypeList &Types) {
  int64_t Rank = getRank(Op->getOperand(0));
  return failure(failed(checkElements(Op)) ||
                 failed(checkCount(Op, "dimensions in its result",
                                   getRank(Op->getResult(0)), Rank)) ||
                 failed(checkLists(Op, First, Rank, Types)));
}

LogicalResult DynamicIotaOp::inferTypes(TypeList &Types) {
  int64_t Rank = getType().getRank();
  return failure(
      failed(checkDims(*this, "dimension", getIotaDimension(), Rank)) ||
      failed(checkLists(*this, 0, Rank, Types)));
}

LogicalResult DynamicReshapeOp::inferTypes(TypeList &Types) {
  return failure(failed(checkElements(*this)) ||
                 failed(checkLists(*this, 1, getType().getRank(), Types)));
}

LogicalResult DynamicPadOp::inferTypes(TypeList &Types) {
  return failure(
      failed(checkScalarFor(*this, getPaddingValue(), getOperand())) ||
      failed(checkByDimension(*this, 2, Types)));
}

LogicalResult RealDynamicSliceOp::inferTypes(TypeList &Types) {
  return checkByDimension(*this, 1, Types);
}

LogicalResult DynamicGatherOp::inferTypes(TypeList &Types) {
  GatherDimsAttr N = getDimensionNumbers();
  int64_t Rank = getRank(getOperand());
  size_t Kept =
      getOtherDims(Rank, N.getCollapsedSliceDims(), N.getOperandBatchingDims())
          .size();
  return failure(failed(checkElements(*this)) ||
                 failed(checkDims(*this, "offset dimensions", N.getOffsetDims(),
                                  getType().getRank())) ||
                 failed(checkCount(*this, "offset dimensions",
                                   N.getOffsetDims().size(), Kept)) ||
                 failed(checkLists(*this, 2, Rank, Types)));
}

LogicalResult DynamicConvOp::inferTypes(TypeList &Types) {
  ConvDimsAttr N = getDimensionNumbers();
  int64_t Rank = std::ssize(N.getInput());
  for (int64_t Count :
       {getRank(getLhs()), getRank(getRhs()), getType().getRank(),
        std::ssize(N.getKernel()), std::ssize(N.getOutput())})
    if (failed(checkCount(*this, "dimensions throughout", Count, Rank)))
      return failure();
  for (std::optional<Dims> Steps :
       {getWindowStrides(), getLhsDilation(), getRhsDilation()})
    if (Steps && (std::ssize(*Steps) != Rank - 2 ||
                  llvm::any_of(*Steps, [](int64_t Step) {
                    return Step < 1 || Step >= MaxStep;
                  })))
      return emitOpError("needs a positive stride and dilations for each "
                         "spatial dimension");
  return checkLists(*this, 2, {Rank - 2, 2}, Types);
}
