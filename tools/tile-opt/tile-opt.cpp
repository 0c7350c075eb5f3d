//===- tile-opt.cpp - Runs Tile's MLIR passes -----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "tile/Driver/Registration.h"

int main(int Argc, char **Argv) {
  mlir::DialectRegistry Registry;
  tile::registerDialects(Registry);
  tile::registerPasses();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(Argc, Argv, "Tile's MLIR pass driver\n", Registry));
}
