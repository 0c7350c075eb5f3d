//===- Windows.cpp - Walks the elements of a window -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "tile/Cost/Tuning.h"

using namespace mlir;

namespace tile::stablehlo {

Tensor padForWindow(Tensor X, Tensor Fill, const Window &Shape) {
  DimVector Low, High, Interior;
  for (const WindowDim &W : Shape) {
    Low.push_back(W.Low);
    High.push_back(W.High);
    Interior.push_back(W.BaseDilation - 1);
  }
  return X.pad(Fill, Low, High, Interior);
}

WindowElement::WindowElement(const Window &Shape, Dims Places, Tensor Number,
                             Tensors Coordinates)
    : Number(Number), Coordinates(Coordinates), Places(Places) {
  for (auto [W, Count, Coordinate] : llvm::zip(Shape, Places, Coordinates)) {
    Offsets.push_back(W.Dilation == 1 ? Coordinate : Coordinate * W.Dilation);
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
                function_ref<Tensors(const WindowElement &, Tensors)> Body,
                bool Backwards) {
  TensorBuilder &B = Inits[0].builder();
  auto Sizes =
      llvm::map_to_vector(Shape, [](const WindowDim &W) { return W.Size; });
  Dims Inner = Sizes;
  while (llvm::product_of(Inner, 1.0) > Tuning::MaxUnrolledWindow)
    Inner = Inner.drop_front();
  Dims Outer = Dims(Sizes).drop_back(Inner.size());
  int64_t Unrolled = llvm::product_of(Inner);
  return B.forEach(
      llvm::product_of(Outer), Inits, [&](Tensor Trip, Tensors State) {
        if (Backwards)
          Trip = llvm::product_of(Outer) - 1 - Trip;
        Tensors Shared = delinearize(Trip, Outer);
        for (int64_t Step : llvm::seq(Unrolled)) {
          int64_t Index = Backwards ? Unrolled - 1 - Step : Step;
          Tensors Coordinates = Shared;
          Coordinates.append(delinearize(B.index(Index), Inner));
          State = Body({Shape, Places, Trip * Unrolled + Index, Coordinates},
                       State);
        }
        return State;
      });
}

} // namespace tile::stablehlo
