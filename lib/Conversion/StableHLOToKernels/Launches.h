//===- Launches.h - From a fusion to its launch -----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_LAUNCHES_H
#define TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_LAUNCHES_H

#include "TensorPlaces.h"
#include "mlir/IR/SymbolTable.h"

namespace tile::stablehlo {

/// Chooses the final blocks of each fusion, once its tensors have places.
class Launcher {
public:
  Launcher(KernelBuilder &B, const FusionPlan &Fusions, TensorPlaces &Places,
           mlir::SymbolTable &Symbols)
      : B(B), Fusions(Fusions), Places(Places), Symbols(Symbols) {}

  void lower(const Fusion &F);
  /// The small arguments that fusions without a grid would each wait for.
  llvm::SetVector<mlir::Value> findEarlyArguments(mlir::Block &Entry) const;

private:
  /// The buffer or the scalar for each tensor that a fusion reads or writes.
  using Homes = llvm::MapVector<mlir::Value, mlir::Value>;

  void lowerInLine(const Tiling &Plan);
  Homes placeInputs(const Fusion &F);
  mlir::Value placeOutput(const Fusion &F, mlir::Value Tensor);
  void overwriteInputs(const Fusion &F, const Tiling &Plan, Homes &Known);
  mlir::func::FuncOp getKernel(const Fusion &F, const Tiling &Plan,
                               const Surroundings &Around,
                               llvm::ArrayRef<unsigned> Kept);
  void launchForScalars(const Tiling &Plan,
                        llvm::MutableArrayRef<mlir::Value> Outputs,
                        llvm::function_ref<void()> Launch);
  void launch(const Fusion &F, const Tiling &Plan, const Surroundings &Around,
              const Homes &Known);
  /// The cycles for which a launch here could fetch during the one before it.
  int64_t findHeadStart() const;

  KernelBuilder &B;
  const FusionPlan &Fusions;
  TensorPlaces &Places;
  mlir::SymbolTable &Symbols;
  Tiler Tilings;
  std::map<Signature, mlir::func::FuncOp> Kernels;
  mlir::Operation *Latest = nullptr;
  double LatestLull = 0;
};

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_LAUNCHES_H
