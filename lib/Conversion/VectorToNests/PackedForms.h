//===- PackedForms.h - Elementwise operations on packed words ---*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_VECTORTONESTS_PACKEDFORMS_H
#define TILE_LIB_CONVERSION_VECTORTONESTS_PACKEDFORMS_H

#include "Planner.h"

namespace tile::nest {

struct PackedForm {
  /// Null if the operation has no packed form on this machine.
  ElementFunction::Callback Emit = nullptr;
  /// Whether its results differ from those of widening and rounding, so that
  /// it must be used for every window.
  bool RoundsDifferently = false;
};

/// These report a form that only other generations have as emulated.
PackedForm findPackedForm(RegisterBuilder &B, mlir::Operation *Op,
                          mlir::Type Element);
ElementFunction::Callback getPackedSelect(RegisterBuilder &B,
                                          mlir::Type Element);

} // namespace tile::nest

#endif // TILE_LIB_CONVERSION_VECTORTONESTS_PACKEDFORMS_H
