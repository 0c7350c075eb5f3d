//===- Remarks.h - Remarks on what a pass gave up ---------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_TPU_UTILS_REMARKS_H
#define TILE_DIALECT_TPU_UTILS_REMARKS_H

#include "mlir/IR/Diagnostics.h"

namespace tile {

/// Starts a remark that -pass-remarks-missed shows. It says which optimisation
/// was given up, and why.
inline mlir::InFlightDiagnostic emitMissed(mlir::Location Loc) {
  mlir::InFlightDiagnostic Remark = mlir::emitRemark(Loc);
  Remark.getUnderlyingDiagnostic()->getMetadata().emplace_back(
      mlir::UnitAttr::get(Loc.getContext()));
  return Remark;
}

inline bool isMissed(mlir::Diagnostic &Remark) {
  return !Remark.getMetadata().empty();
}

} // namespace tile

#endif // TILE_DIALECT_TPU_UTILS_REMARKS_H
