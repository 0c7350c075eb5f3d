//===- ExpandConvolution.cpp - Convolutions as products -------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each position in the window multiplies a shifted slice of the input by one
// matrix of the kernel.
//
//===----------------------------------------------------------------------===//

#include "ExpandConvolution.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace tile;

using Shape = SmallVector<int64_t>;

static VectorType getType(Value Vector) {
  return cast<VectorType>(Vector.getType());
}

static VectorType withShape(Value Vector, ArrayRef<int64_t> Sizes) {
  return VectorType::get(Sizes, getType(Vector).getElementType());
}

static Shape getShape(Value Vector) {
  return Shape(getType(Vector).getShape());
}

namespace {

class ConvolutionExpander {
public:
  explicit ConvolutionExpander(tpu::ConvOp Op) : Op(Op), B(Op.getLoc(), Op) {}
  Value expand();

private:
  Value transpose(Value Vector, ArrayRef<int64_t> Order) {
    return B.createOrFold<vector::TransposeOp>(Vector, Order);
  }
  Value reshape(Value Vector, ArrayRef<int64_t> To) {
    return B.createOrFold<vector::ShapeCastOp>(withShape(Vector, To), Vector);
  }
  Value concatenate(ArrayRef<Value> Parts, unsigned Dim);
  Value slice(Value Vector, unsigned Dim, int64_t Start, int64_t Count);
  Value pad(Value Vector, unsigned Dim, int64_t Low, int64_t High);
  Value dilate(Value Vector, unsigned Dim, int64_t Step);
  Value sample(Value Vector, unsigned Dim, int64_t Start, int64_t Count,
               int64_t Step);
  Value convolveGroup(Value Input, Value Kernel, Value Sum);

  tpu::ConvOp Op;
  ImplicitLocOpBuilder B;
};

} // namespace

Value ConvolutionExpander::concatenate(ArrayRef<Value> Parts, unsigned Dim) {
  if (Parts.size() == 1)
    return Parts.front();
  Shape Sizes = getShape(Parts.front());
  for (Value Part : Parts.drop_front())
    Sizes[Dim] += getType(Part).getDimSize(Dim);
  return tpu::ConcatenateOp::create(B, withShape(Parts.front(), Sizes), Parts,
                                    Dim);
}

Value ConvolutionExpander::slice(Value Vector, unsigned Dim, int64_t Start,
                                 int64_t Count) {
  Shape Sizes = getShape(Vector), Starts(Sizes.size(), 0);
  Starts[Dim] = Start;
  Sizes[Dim] = Count;
  return B.createOrFold<vector::ExtractStridedSliceOp>(Vector, Starts, Sizes,
                                                       Shape(Sizes.size(), 1));
}

/// Adds zeros. An amount that is not positive adds none.
Value ConvolutionExpander::pad(Value Vector, unsigned Dim, int64_t Low,
                               int64_t High) {
  SmallVector<Value> Parts;
  auto AddZeros = [&](int64_t Count) {
    Shape Sizes = getShape(Vector);
    Sizes[Dim] = Count;
    if (Count > 0)
      Parts.push_back(arith::ConstantOp::create(
          B, B.getZeroAttr(withShape(Vector, Sizes))));
  };
  AddZeros(Low);
  Parts.push_back(Vector);
  AddZeros(High);
  return concatenate(Parts, Dim);
}

/// Follows each element with \p Step - 1 zeros.
Value ConvolutionExpander::dilate(Value Vector, unsigned Dim, int64_t Step) {
  if (Step == 1)
    return Vector;
  Shape Sizes = getShape(Vector), Split = Sizes;
  Split.insert(Split.begin() + Dim + 1, 1);
  Sizes[Dim] *= Step;
  return reshape(pad(reshape(Vector, Split), Dim + 1, 0, Step - 1), Sizes);
}

/// Takes \p Count elements that lie \p Step apart.
Value ConvolutionExpander::sample(Value Vector, unsigned Dim, int64_t Start,
                                  int64_t Count, int64_t Step) {
  Vector = slice(Vector, Dim, Start, (Count - 1) * Step + 1);
  if (Step == 1)
    return Vector;
  Shape Sizes = getShape(Vector);
  Sizes[Dim] = Count;
  Shape Split = Sizes;
  Split.insert(Split.begin() + Dim + 1, Step);
  Vector = reshape(pad(Vector, Dim, 0, Step - 1), Split);
  return reshape(slice(Vector, Dim + 1, 0, 1), Sizes);
}

Value ConvolutionExpander::convolveGroup(Value Input, Value Kernel, Value Sum) {
  Shape Sizes = getShape(Sum), Window = getShape(Kernel);
  Window.pop_back_n(2);
  int64_t Rows = llvm::product_of(ArrayRef(Sizes).drop_back());
  int64_t Features = getShape(Input).back();
  Sum = reshape(Sum, {Rows, Sizes.back()});
  for (int64_t Number : llvm::seq(llvm::product_of(Window))) {
    Shape Position = delinearize(Number, computeStrides(Window));
    Value Shifted = Input;
    for (auto [Dim, At] : llvm::enumerate(Position)) {
      int64_t Tap = Op.getWindowReversal()[Dim] ? Window[Dim] - 1 - At : At;
      int64_t Cropped = std::max<int64_t>(-Op.getPadding()[2 * Dim], 0);
      Shifted =
          sample(Shifted, Dim + 1, Cropped + Tap * Op.getRhsDilation()[Dim],
                 Sizes[Dim + 1], Op.getWindowStrides()[Dim]);
    }
    auto Product = tpu::MatmulOp::create(
        B, TypeRange(Sum.getType()),
        ValueRange{reshape(Shifted, {Rows, Features}),
                   B.createOrFold<vector::ExtractOp>(Kernel, Position), Sum});
    Product.setPrecisionAttr(Op.getPrecisionAttr());
    Sum = Product;
  }
  return reshape(Sum, Sizes);
}

Value ConvolutionExpander::expand() {
  Value Input = transpose(Op.getLhs(), Op.getInputOrder());
  Value Kernel = transpose(Op.getRhs(), Op.getKernelOrder());
  Value Sum = transpose(Op.getAcc(), Op.getOutputOrder());
  for (auto [Dim, Step] : llvm::enumerate(Op.getLhsDilation()))
    Input = pad(dilate(Input, Dim + 1, Step), Dim + 1, Op.getPadding()[2 * Dim],
                Op.getPadding()[2 * Dim + 1]);

  unsigned Last = getType(Sum).getRank() - 1;
  int64_t NumGroups = Op.getFeatureGroupCount() * Op.getBatchGroupCount();
  SmallVector<Value> Groups;
  for (int64_t Group : llvm::seq(NumGroups)) {
    auto Share = [&](Value Vector, unsigned Dim) {
      int64_t Count = getType(Vector).getDimSize(Dim) / NumGroups;
      return slice(Vector, Dim, Group * Count, Count);
    };
    Groups.push_back(
        convolveGroup(Share(Input, Op.getBatchGroupCount() > 1 ? 0 : Last),
                      Share(Kernel, Last), Share(Sum, Last)));
  }
  return transpose(concatenate(Groups, Last),
                   invertPermutationVector(Op.getOutputOrder()));
}

Value tile::expandConvolution(tpu::ConvOp Op) {
  return ConvolutionExpander(Op).expand();
}
