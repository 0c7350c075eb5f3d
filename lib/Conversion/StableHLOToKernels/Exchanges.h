//===- Exchanges.h - Exchanges to remote DMA --------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_EXCHANGES_H
#define TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_EXCHANGES_H

#include "TensorPlaces.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tile/Dialect/StableHLO/Ops.h"

namespace tile::stablehlo {

/// What the exchanges of one kind and one set of groups share.
struct Pattern {
  /// Tables in SMEM. The first gives each device's entry in the others, which
  /// list the groups in the order in which they pass data on.
  mlir::Value Entries, Members, Ranks;
  /// A receiver signals it once its buffers exist. It lasts as long as the
  /// program, so a signal may come at any time.
  mlir::Value Ready;
};

/// An exchange that has started.
struct Flight {
  mlir::Value Source, Target, Sent, Received;
  /// What the semaphores will count.
  mlir::Value SentUnits = {}, ReceivedUnits = {};
};

/// With two cores, the first does all the exchanging, into HBM.
class Exchanger {
public:
  Exchanger(KernelBuilder &B, TensorPlaces &Places, mlir::SymbolTable &Symbols)
      : B(B), Places(Places), Symbols(Symbols) {}

  void lower(ExchangeOp Op);
  void lower(AwaitOp Op);
  /// Call this at the end of the program.
  void finish();

private:
  const Pattern &getPattern(ExchangeOp Op);
  mlir::Value createTable(KernelBuilder &AtStart,
                          llvm::ArrayRef<int32_t> Numbers);
  void land(const Flight &Ending);

  KernelBuilder &B;
  TensorPlaces &Places;
  mlir::SymbolTable &Symbols;
  llvm::MapVector<std::pair<mlir::Attribute, unsigned>, Pattern> Patterns;
  llvm::DenseMap<mlir::Value, Flight> Flights;
};

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_EXCHANGES_H
