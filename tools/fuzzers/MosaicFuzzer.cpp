//===- MosaicFuzzer.cpp - Fuzzes the decoding of Mosaic kernels -----------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Import/Mosaic.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"

using namespace mlir;
using namespace tile;

/// The input is a backend_config, or else the bytecode for its body, since
/// mutations of base64 would get nowhere.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  std::string Config = llvm::toStringRef(ArrayRef(Data, Size)).str();
  if (!Config.starts_with('{'))
    Config = R"({"custom_call_config": {"body": ")" +
             llvm::encodeBase64(Config) + R"("}})";

  DialectRegistry Registry;
  Registry.insert<arith::ArithDialect, cf::ControlFlowDialect,
                  func::FuncDialect, math::MathDialect, memref::MemRefDialect,
                  scf::SCFDialect, tpu::TPUDialect, vector::VectorDialect>();
  MLIRContext Context(Registry, MLIRContext::Threading::DISABLED);
  ScopedDiagnosticHandler Ignore(&Context, [](Diagnostic &) {});
  Location Call = UnknownLoc::get(&Context);
  OwningOpRef<ModuleOp> Module = ModuleOp::create(Call);
  SymbolTable Symbols(*Module);
  (void)importMosaicKernel(Config, Call, Symbols);
  return 0;
}
