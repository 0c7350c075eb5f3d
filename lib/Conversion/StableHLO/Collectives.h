//===- Collectives.h - Algorithms for a group of devices --------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLO_COLLECTIVES_H
#define TILE_LIB_CONVERSION_STABLEHLO_COLLECTIVES_H

#include "TensorBuilder.h"

namespace tile::stablehlo {

/// Each row lists the devices of a group, by rank.
using DeviceGroups = llvm::SmallVector<DimVector>;

/// Builds collectives from exchanges, in the way that is likely to be fastest.
class Collectives {
public:
  Collectives(TensorBuilder &B, DeviceGroups Groups)
      : B(B), Groups(std::move(Groups)),
        Count(std::ssize(this->Groups.front())) {}

  Tensor gather(Tensor X, int64_t Dim);
  Tensor reduceScatter(Tensor X, int64_t Dim, mlir::Region &Body);
  /// Every member gets the same bits.
  Tensor reduce(Tensor X, mlir::Region &Body);
  Tensor allToAll(Tensor X, int64_t Split, int64_t Joined);
  /// The groups are pairs. Who receives nothing gets arbitrary elements.
  Tensor permute(Tensor X);
  /// Takes the operands of ragged_all_to_all.
  Tensor sendRows(Tensors Operands);

private:
  /// Groups of neighbouring ranks, and those across them, if these are large.
  std::optional<std::pair<Collectives, Collectives>> factor() const;
  /// In the bytes that a link would move meanwhile.
  double getDirectTime(double SlabBytes) const;
  double getRingTime(double SlabBytes) const;
  /// Empty unless a ring is possible, and faster.
  DimVector planRing(Dims Slab, mlir::Type Element, bool Reduces) const;

  Tensor exchange(ExchangeKind Kind, Tensors Inputs, Dims Shape, int64_t Dim,
                  Dims Piece = {}, mlir::StringAttr Combiner = {});
  /// Joins the slabs of \p X in order.
  Tensor fold(Tensor X, int64_t Dim, mlir::Region &Body);
  /// Between slabs along \p Dim and slabs along a new first dimension.
  Tensor stack(Tensor X, int64_t Dim, int64_t Slabs) const;
  Tensor unstack(Tensor Stack, Dims Slab, int64_t Dim) const;
  DimVector getSlab(Tensor X, int64_t Dim) const {
    return withSize(X.shape(), Dim, X.shape()[Dim] / Count);
  }

  TensorBuilder &B;
  DeviceGroups Groups;
  int64_t Count;
};

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLO_COLLECTIVES_H
