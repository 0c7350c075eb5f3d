//===- Windows.cpp - Walks the elements of a window -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rules.h"

using namespace mlir;

namespace tile::stablehlo {

/// A window up to this size is unrolled, so that its elements fuse.
constexpr int64_t MaxUnrolledWindow = 9;

Tensor padForWindow(Tensor X, Tensor Fill, const Window &Shape) {
  DimVector Low, High, Interior;
  for (const WindowDim &W : Shape) {
    Low.push_back(W.Low);
    High.push_back(W.High);
    Interior.push_back(W.BaseDilation - 1);
  }
  return X.pad(Fill, Low, High, Interior);
}

WindowElement::WindowElement(const Window &Shape, Dims Places, Tensor Number)
    : Number(Number), Places(Places) {
  Coordinates = delinearize(
      Number,
      llvm::map_to_vector(Shape, [](const WindowDim &W) { return W.Size; }));
  for (auto [W, Count, Coordinate] : llvm::zip(Shape, Places, Coordinates)) {
    Offsets.push_back(Coordinate * W.Dilation);
    Strides.push_back(W.Stride);
    BoxShape.push_back((Count - 1) * W.Stride + 1);
  }
}

Tensor WindowElement::takeBox(Tensor Padded) const {
  return Padded.sliceAt(Offsets, BoxShape);
}

Tensor WindowElement::putBox(Tensor Padded, Tensor Box) const {
  return Padded.updateAt(Offsets, Box);
}

Tensor WindowElement::take(Tensor Padded) const {
  return takeBox(Padded).slice(DimVector(Places.size()), Places, Strides);
}

Tensors
forEachInWindow(const Window &Shape, Dims Places, ArrayRef<Tensor> Inits,
                function_ref<Tensors(const WindowElement &, Tensors)> Body) {
  int64_t Count = 1;
  for (const WindowDim &W : Shape)
    Count *= W.Size;
  return Inits[0].builder().forEach(
      Count, Inits,
      [&](Tensor Number, Tensors State) {
        return Body(WindowElement(Shape, Places, Number), State);
      },
      MaxUnrolledWindow);
}

} // namespace tile::stablehlo
