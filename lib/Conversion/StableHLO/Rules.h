//===- Rules.h - The rules of the decomposition -----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLO_RULES_H
#define TILE_LIB_CONVERSION_STABLEHLO_RULES_H

#include "TensorBuilder.h"
#include "mlir/IR/PatternMatch.h"
#include <functional>
#include <vector>

namespace tile::stablehlo {

/// Rules in order of priority. A rule gives the replacements of an operation's
/// results, or nothing, without building anything, if it does not apply.
class RuleSet {
public:
  template <typename OpT> void add(Tensors (*Rule)(TensorBuilder &, OpT)) {
    Rules.push_back([Rule](TensorBuilder &B, mlir::Operation *Op) {
      if constexpr (std::is_pointer_v<OpT>)
        return Rule(B, Op);
      else
        return llvm::isa<OpT>(Op) ? Rule(B, llvm::cast<OpT>(Op)) : Tensors();
    });
  }
  template <typename... RuleTs> void addAll(RuleTs... Each) {
    (add(Each), ...);
  }

  Tensors apply(TensorBuilder &B, mlir::Operation *Op) const;

private:
  std::vector<std::function<Tensors(TensorBuilder &, mlir::Operation *)>> Rules;
};

void addSimplificationRules(RuleSet &Rules);
void addDoubleRules(RuleSet &Rules);
void addDoubleFunctionRules(RuleSet &Rules);
void addElementwiseRules(RuleSet &Rules);
void addUnitRules(RuleSet &Rules);
void addIntegerRules(RuleSet &Rules);
void addSpecialFunctionRules(RuleSet &Rules);
void addMovementRules(RuleSet &Rules);
void addIndexingRules(RuleSet &Rules);
void addProductRules(RuleSet &Rules);
void addRaggedRules(RuleSet &Rules);
void addConvolutionRules(RuleSet &Rules);
void addReductionRules(RuleSet &Rules);
void addSortRules(RuleSet &Rules);

/// Converts narrow floats to f32.
Tensor widen(Tensor X);

/// \p Coefficients starts with the constant term. For f64, they and \p X must
/// be within the range of f32, and the terms must not cancel.
Tensor evaluatePolynomial(Tensor X, llvm::ArrayRef<double> Coefficients);

/// Whether the elements in the first list go before those in the second.
using Comparator =
    llvm::function_ref<Tensor(llvm::ArrayRef<Tensor>, llvm::ArrayRef<Tensor>)>;

/// A stable sort, which gives the original positions after the sorted arrays.
Tensors sortAlong(Tensors X, int64_t Dim, Comparator Less);

/// Integers that are ordered as IEEE 754's total order has the floats \p X.
Tensor getTotalOrderKey(Tensor X);

/// The name of the operation that \p Body is, if kernels reduce with it.
llvm::StringRef getUsualCombiner(mlir::Region &Body, mlir::Type Element);

/// Converts \p List to the element types that \p Op gives.
Tensors promote(TensorBuilder &B, mlir::Operation *Op, mlir::ValueRange List);

/// The rule for a concatenation of alike work on the two halves of the lanes.
Tensors joinHalves(TensorBuilder &B, ConcatenateOp Op);

/// Likewise for even and odd lanes. It gives null if their work is not alike.
Tensor joinInterleaved(Tensor Even, Tensor Odd);

/// The rule for cumulative and other long windows.
Tensors expandLongWindow(TensorBuilder &B, ReduceWindowOp Op);

/// The precision at which \p Op multiplies f32 operands.
Precision getPrecision(DotGeneralOp Op);

/// The clamped starts of a part of shape \p Part, if they are constants.
std::optional<DimVector> getKnownStarts(mlir::ValueRange Indices, Dims Whole,
                                        Dims Part);

/// Converts indices to i32. Those out of every array's range stay so.
Tensor convertIndices(Tensor Indices);

/// Dilates and pads \p X, which has a dimension for each of \p Shape.
Tensor padForWindow(Tensor X, Tensor Fill, const Window &Shape);

/// One element of a window, at all the places that the window takes.
class WindowElement {
public:
  WindowElement(const Window &Shape, Dims Places, Tensor Number,
                Tensors Coordinates);

  /// Where the element is in the window, in row-major order.
  Tensor Number;
  Tensors Coordinates;

  /// The smallest box of the padded array that holds it at every place.
  Tensor takeBox(Tensor Padded) const;
  Tensor putBox(Tensor Padded, Tensor Box) const;
  /// Its value at every place.
  Tensor take(Tensor Padded) const;

private:
  DimVector Places, Strides, BoxShape;
  Tensors Offsets;
};

/// Runs \p Body for each element of a window that has \p Places.
Tensors forEachInWindow(
    const Window &Shape, Dims Places, llvm::ArrayRef<Tensor> Inits,
    llvm::function_ref<Tensors(const WindowElement &, Tensors)> Body,
    bool Backwards = false);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLO_RULES_H
