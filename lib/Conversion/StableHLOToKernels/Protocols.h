//===- Protocols.h - Who sends what to whom ---------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_PROTOCOLS_H
#define TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_PROTOCOLS_H

#include "Exchanges.h"

namespace tile::stablehlo {

/// Emits \p Op up to its last waits, and sets the units that those take.
/// \p Lists are the offsets and sizes of a ragged exchange, in SMEM.
void emitProtocol(KernelBuilder &B, ExchangeOp Op, const Pattern &Shared,
                  mlir::ValueRange Lists, Flight &Started);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_PROTOCOLS_H
