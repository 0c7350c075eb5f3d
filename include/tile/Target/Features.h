//===- Features.h - What a generation may lack ------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_TARGET_FEATURES_H
#define TILE_TARGET_FEATURES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <cstdint>
#include <initializer_list>

namespace tile {

namespace feature {
#define GET_Feature_DECL
#include "tile/Target/Features.inc"
} // namespace feature

/// An enumerator for each record of TileFeatures.td, such as Feature::ValuBF16.
using Feature = feature::Feature;

struct FeatureInfo {
  Feature Id;
  const char *Name;
  const char *Description;
};

llvm::ArrayRef<FeatureInfo> getFeatures();

/// Returns the name that -mattr takes.
llvm::StringRef getFeatureName(Feature F);

class FeatureSet {
public:
  constexpr FeatureSet(std::initializer_list<Feature> Features = {}) {
    for (Feature F : Features)
      insert(F);
  }

  constexpr void insert(Feature F) { Bits |= uint64_t(1) << F; }
  constexpr bool contains(Feature F) const { return (Bits >> F & 1) != 0; }
  constexpr bool empty() const { return Bits == 0; }

private:
  uint64_t Bits = 0;
};

} // namespace tile

#endif // TILE_TARGET_FEATURES_H
