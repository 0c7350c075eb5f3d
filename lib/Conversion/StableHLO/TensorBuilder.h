//===- TensorBuilder.h - Builds StableHLO like arithmetic -------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Decompositions read like the formulas that they implement. All shapes here
// are static, and a scalar or a number stands for a tensor of any shape.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLO_TENSORBUILDER_H
#define TILE_LIB_CONVERSION_STABLEHLO_TENSORBUILDER_H

#include "mlir/IR/Builders.h"
#include "tile/Dialect/StableHLO/Ops.h"

namespace tile::stablehlo {

class TensorBuilder;
using Dims = llvm::ArrayRef<int64_t>;
using DimVector = llvm::SmallVector<int64_t>;

/// A value, and the builder for operations on it.
class Tensor {
public:
  Tensor() = default;
  Tensor(TensorBuilder &B, mlir::Value V) : B(&B), V(V) {}

  operator mlir::Value() const { return V; }
  explicit operator bool() const { return bool(V); }
  TensorBuilder &builder() const { return *B; }
  mlir::ShapedType type() const {
    return llvm::cast<mlir::ShapedType>(V.getType());
  }
  Dims shape() const { return getShape(V); }
  int64_t rank() const { return getRank(V); }
  mlir::Type element() const;
  unsigned bits() const { return element().getIntOrFloatBitWidth(); }
  bool isFloat() const { return element().isFloat(); }
  bool isComplex() const { return llvm::isa<mlir::ComplexType>(element()); }
  bool isSigned() const { return element().isSignlessInteger() && bits() > 1; }

  /// A constant of the same type.
  Tensor like(double Number) const;
  Tensor like(const llvm::APInt &Number) const;
  Tensor convert(mlir::Type Element) const;
  Tensor bitcast(mlir::Type Element) const;
  /// The same bits, as an integer.
  Tensor asUnsigned() const;
  Tensor asSigned() const;
  /// These take real numbers too.
  Tensor real() const;
  Tensor imag() const;
  Tensor abs() const;
  Tensor conjugate() const;

  Tensor reshape(Dims Shape) const;
  /// Cuts \p Dim into groups of \p Size, which take the next dimension.
  Tensor split(int64_t Dim, int64_t Size) const;
  Tensor transpose(Dims Permutation) const;
  Tensor broadcast(Dims Shape, Dims Mapping = {}) const;
  Tensor flip(Dims Flipped) const;
  Tensor slice(Dims Starts, Dims Sizes, Dims Strides = {}) const;
  Tensor sliceDim(int64_t Dim, int64_t Start, int64_t Size,
                  int64_t Stride = 1) const;
  Tensor pad(Tensor Fill, Dims Low, Dims High, Dims Interior = {}) const;
  Tensor padDim(int64_t Dim, Tensor Fill, int64_t Low, int64_t High,
                int64_t Interior = 0) const;
  /// These take i32 scalars. One that is null is zero.
  Tensor sliceAt(llvm::ArrayRef<Tensor> Starts, Dims Sizes) const;
  Tensor sliceDimAt(int64_t Dim, Tensor Start, int64_t Size) const;
  Tensor updateAt(llvm::ArrayRef<Tensor> Starts, Tensor Part) const;
  Tensor updateDimAt(int64_t Dim, Tensor Start, Tensor Part) const;
  Tensor elementAt(llvm::ArrayRef<Tensor> Index) const;

private:
  TensorBuilder *B = nullptr;
  mlir::Value V;
};

using Tensors = llvm::SmallVector<Tensor>;

/// A tensor, or a number that takes the type of the other operands.
struct Term {
  /*implicit*/ Term(Tensor Given) : Given(Given) {}
  /*implicit*/ Term(double Number) : Number(Number) {}

  Tensor Given;
  double Number = 0;
};

class TensorBuilder {
public:
  TensorBuilder(mlir::OpBuilder &Builder, mlir::Location Loc)
      : Builder(Builder), Loc(Loc) {}

  Tensor operator()(mlir::Value V) { return {*this, V}; }
  Tensors operator()(mlir::ValueRange Values);

  mlir::Type getInteger(unsigned Bits, bool Signed = true) const;
  mlir::Type getF32() const { return Builder.getF32Type(); }

  Tensor constant(mlir::DenseElementsAttr Elements);
  Tensor splat(Dims Shape, mlir::TypedAttr Element);
  Tensor splat(Dims Shape, mlir::Type Element, double Number);
  Tensor index(int64_t Number) { return splat({}, getInteger(32), Number); }
  /// The i32 position of each element along \p Dim.
  Tensor iota(Dims Shape, int64_t Dim);
  Tensor concatenate(llvm::ArrayRef<Tensor> Inputs, int64_t Dim);
  /// The same value, which rewrites will not see through.
  Tensor barrier(Tensor X);
  /// Reduces with the binary operation \p Combiner, from its identity.
  Tensor reduce(Tensor X, Dims Reduced, llvm::StringRef Combiner);
  /// Stops the program with \p Message unless \p Condition holds.
  void check(Tensor Condition, const llvm::Twine &Message);

  /// Builds an operation with one result.
  Tensor make(llvm::StringRef Name, llvm::ArrayRef<Tensor> Operands, Dims Shape,
              mlir::Type Element,
              llvm::ArrayRef<mlir::NamedAttribute> Attributes = {});

  /// Applies a region that computes on scalars to tensors of one shape.
  Tensors applyRegion(mlir::Region &Body, llvm::ArrayRef<Tensor> Arguments);
  /// Applies a combiner to pairs of elements, converted to its types.
  Tensors combine(mlir::Region &Body, llvm::ArrayRef<Tensor> Left,
                  llvm::ArrayRef<Tensor> Right);

  /// Runs \p Body for each index below \p Count, and carries tensors through.
  /// One trip makes no loop.
  Tensors forEach(int64_t Count, llvm::ArrayRef<Tensor> Inits,
                  llvm::function_ref<Tensors(Tensor, Tensors)> Body);

  /// Runs \p Body for as long as \p Continues holds of the tensors.
  Tensors repeat(llvm::ArrayRef<Tensor> Inits,
                 llvm::function_ref<Tensor(Tensors)> Continues,
                 llvm::function_ref<Tensors(Tensors)> Body);

  mlir::OpBuilder &Builder;
  mlir::Location Loc;
};

/// The elementwise operation \p Name, whose operands and result share a type.
Tensor applyNamed(llvm::StringRef Name, llvm::ArrayRef<Term> Operands);
template <typename OpT, typename... Terms> Tensor apply(Terms... Operands) {
  return applyNamed(OpT::getOperationName(), {Term(Operands)...});
}

Tensor makeComplex(Tensor Real, Tensor Imaginary);
Tensor copySign(Tensor Size, Tensor Sign);
Tensor compare(Direction How, Term X, Term Y);
Tensor select(Tensor Condition, Term OnTrue, Term OnFalse);

inline Tensor operator+(Term X, Term Y) { return apply<AddOp>(X, Y); }
inline Tensor operator-(Term X, Term Y) { return apply<SubOp>(X, Y); }
inline Tensor operator*(Term X, Term Y) { return apply<MulOp>(X, Y); }
inline Tensor operator/(Term X, Term Y) { return apply<DivOp>(X, Y); }
inline Tensor operator%(Term X, Term Y) { return apply<RemOp>(X, Y); }
inline Tensor operator&(Term X, Term Y) { return apply<AndOp>(X, Y); }
inline Tensor operator|(Term X, Term Y) { return apply<OrOp>(X, Y); }
inline Tensor operator^(Term X, Term Y) { return apply<XorOp>(X, Y); }
inline Tensor operator<<(Term X, Term Y) { return apply<ShlOp>(X, Y); }
/// A logical shift, whatever the type.
inline Tensor operator>>(Term X, Term Y) { return apply<LShrOp>(X, Y); }
inline Tensor operator-(Tensor X) { return apply<NegOp>(X); }
inline Tensor operator~(Tensor X) { return apply<NotOp>(X); }
inline Tensor operator<(Term X, Term Y) { return compare(Direction::LT, X, Y); }
inline Tensor operator>(Term X, Term Y) { return compare(Direction::GT, X, Y); }
inline Tensor operator<=(Term X, Term Y) {
  return compare(Direction::LE, X, Y);
}
inline Tensor operator>=(Term X, Term Y) {
  return compare(Direction::GE, X, Y);
}
inline Tensor eq(Term X, Term Y) { return compare(Direction::EQ, X, Y); }
inline Tensor ne(Term X, Term Y) { return compare(Direction::NE, X, Y); }
inline Tensor maximum(Term X, Term Y) { return apply<MaxOp>(X, Y); }
inline Tensor minimum(Term X, Term Y) { return apply<MinOp>(X, Y); }

/// The coordinates of position \p Index in row-major order of \p Shape.
Tensors delinearize(Tensor Index, Dims Shape);

/// \p Shape with \p Size along \p Dim.
DimVector withSize(Dims Shape, int64_t Dim, int64_t Size);

/// The numbers from \p Begin up to \p End.
DimVector getRange(int64_t Begin, int64_t End);

/// The lists one after the other.
DimVector chain(Dims A, Dims B, Dims C = {});

/// The order of \p Rank dimensions in which \p From has moved to \p To.
DimVector moveDim(int64_t Rank, int64_t From, int64_t To);

Tensors mapEach(llvm::ArrayRef<Tensor> List,
                llvm::function_ref<Tensor(Tensor)> Map);

/// The entries of \p List at \p Positions.
DimVector pick(Dims List, Dims Positions);

llvm::SmallVector<mlir::Value> getValues(llvm::ArrayRef<Tensor> List);

/// The one element of a constant whose elements are all the same, or null.
mlir::TypedAttr getSplat(mlir::Value V);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLO_TENSORBUILDER_H
