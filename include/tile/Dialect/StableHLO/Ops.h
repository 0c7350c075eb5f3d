//===- Ops.h - StableHLO operations -----------------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_STABLEHLO_OPS_H
#define TILE_DIALECT_STABLEHLO_OPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "tile/Dialect/StableHLO/Dialect.h"
#include "tile/Dialect/StableHLO/Elements.h"

namespace tile::stablehlo {

mlir::LogicalResult verifyTypeRule(mlir::Operation *Op);
mlir::LogicalResult inferSameType(mlir::Operation *Op,
                                  llvm::SmallVectorImpl<mlir::Type> &Types);
/// Whether \p Op is defined for all the sizes that its operands' types admit.
bool isDefinedForAllSizes(mlir::Operation *Op);

/// Each element of the result depends only on the same one of each operand.
template <typename OpT>
struct Elementwise : mlir::OpTrait::TraitBase<OpT, Elementwise> {};

/// Several devices do it together.
template <typename OpT>
struct Collective : mlir::OpTrait::TraitBase<OpT, Collective> {};

/// The shape of the result follows from the values of operands.
template <typename OpT>
struct SizedByOperands : mlir::OpTrait::TraitBase<OpT, SizedByOperands> {};

/// The operands and the result have compatible types.
template <typename OpT>
struct SameTypeRule : mlir::OpTrait::TraitBase<OpT, SameTypeRule> {
  mlir::LogicalResult inferTypes(llvm::SmallVectorImpl<mlir::Type> &Types) {
    return inferSameType(this->getOperation(), Types);
  }
};

/// A branch or loop may be all that keeps mismatched sizes from an operation.
template <typename OpT>
struct SpeculatableIfSizesAgree
    : mlir::OpTrait::TraitBase<OpT, SpeculatableIfSizesAgree> {
  mlir::Speculation::Speculatability getSpeculatability() {
    return isDefinedForAllSizes(this->getOperation())
               ? mlir::Speculation::Speculatable
               : mlir::Speculation::NotSpeculatable;
  }
};

/// How a window slides along one dimension of a dilated and padded array.
struct WindowDim {
  int64_t Size = 1;
  int64_t Stride = 1;
  int64_t Low = 0;
  int64_t High = 0;
  int64_t BaseDilation = 1;
  int64_t Dilation = 1;

  /// The number of places for the window along \p Length elements.
  int64_t countPlaces(int64_t Length) const;
  bool operator==(const WindowDim &) const = default;
};
using Window = llvm::SmallVector<WindowDim>;

/// The shape of a tensor, a vector or a buffer.
inline llvm::ArrayRef<int64_t> getShape(mlir::Value Shaped) {
  return llvm::cast<mlir::ShapedType>(Shaped.getType()).getShape();
}
inline int64_t getRank(mlir::Value Shaped) { return getShape(Shaped).size(); }
inline bool isScalar(mlir::Value Tensor) { return getShape(Tensor).empty(); }
inline bool isEmpty(mlir::Value Tensor) {
  return llvm::is_contained(getShape(Tensor), 0);
}

inline bool areAllOnes(llvm::ArrayRef<int64_t> List) {
  return llvm::all_of(List, [](int64_t Entry) { return Entry == 1; });
}

/// The dimensions below \p Rank that are in neither list, in order.
llvm::SmallVector<int64_t> getOtherDims(int64_t Rank, llvm::ArrayRef<int64_t> A,
                                        llvm::ArrayRef<int64_t> B = {});

/// The operation that \p Body applies to its two arguments, if it does no more.
mlir::Operation *getSoleCombiner(mlir::Region &Body);

} // namespace tile::stablehlo

#include "tile/Dialect/StableHLO/Interfaces.h.inc"

#define GET_OP_CLASSES
#include "tile/Dialect/StableHLO/AlgorithmOps.h.inc"
#define GET_OP_CLASSES
#include "tile/Dialect/StableHLO/CollectiveOps.h.inc"
#define GET_OP_CLASSES
#include "tile/Dialect/StableHLO/DynamicOps.h.inc"
#define GET_OP_CLASSES
#include "tile/Dialect/StableHLO/ElementwiseOps.h.inc"
#define GET_OP_CLASSES
#include "tile/Dialect/StableHLO/MovementOps.h.inc"
#define GET_OP_CLASSES
#include "tile/Dialect/StableHLO/ProgramOps.h.inc"
#define GET_OP_CLASSES
#include "tile/Dialect/StableHLO/StructuredOps.h.inc"

#endif // TILE_DIALECT_STABLEHLO_OPS_H
