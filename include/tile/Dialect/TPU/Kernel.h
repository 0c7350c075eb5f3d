//===- Kernel.h - The attributes that describe a kernel ---------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A kernel is a func.func whose arguments are the grid indices, the prefetched
// scalars, a block of each input and output, the scratch buffers, and any
// scalars that its launch passes.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_TPU_KERNEL_H
#define TILE_DIALECT_TPU_KERNEL_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"
#include "tile/Dialect/TPU/TPU.h"

namespace tile::tpu {

/// The names of a kernel's attributes, and of the keys of a window.
namespace attr {
constexpr llvm::StringLiteral CoreType = "tpu.core_type";
constexpr llvm::StringLiteral IterationBounds = "iteration_bounds";
constexpr llvm::StringLiteral ScalarPrefetch = "scalar_prefetch";
constexpr llvm::StringLiteral ScratchOperands = "scratch_operands";
constexpr llvm::StringLiteral WindowParams = "window_params";
constexpr llvm::StringLiteral VMEMLimit = "tpu.vmem_limit_bytes";
constexpr llvm::StringLiteral TransformIndices = "transform_indices";
constexpr llvm::StringLiteral WindowBounds = "window_bounds";
constexpr llvm::StringLiteral WindowKind = "window_kind";
constexpr llvm::StringLiteral PipelineMode = "pipeline_mode";
constexpr llvm::StringLiteral RevisitMode = "revisit_mode";

/// On an argument of @main: that it is a result, and its type to the user.
constexpr llvm::StringLiteral Result = "tile.result";
constexpr llvm::StringLiteral UserType = "tile.type";
/// On the argument of @main that holds the run-time shape of the one before.
constexpr llvm::StringLiteral Shape = "tile.shape";
/// On an allocation: what reports call it, and the block of which it holds one
/// copy for each index of its first dimension.
constexpr llvm::StringLiteral BufferName = "tile.name";
constexpr llvm::StringLiteral BufferedBlock = "tile.block";
/// On a slice whose bounds need no check.
constexpr llvm::StringLiteral InBounds = "tile.in_bounds";
} // namespace attr

/// How a kernel sees one of its operands.
struct Window {
  mlir::BlockArgument Block;
  /// Maps grid indices and prefetched scalars to the index of the block. Null
  /// if the block is the whole array.
  mlir::func::FuncOp Transform;
  /// Set if Transform counts elements instead of blocks.
  ElementWindowAttr Padding;
  bool SingleBuffered = false;
  /// Whether an output block may be visited again after others.
  bool RevisitedLater = false;

  mlir::MemRefType getType() const {
    return llvm::cast<mlir::MemRefType>(Block.getType());
  }
};

struct Kernel {
  /// Reads and checks the description of \p Function, or reports an error.
  static mlir::FailureOr<Kernel> get(mlir::func::FuncOp Function,
                                     mlir::SymbolTableCollection &Symbols);

  mlir::func::FuncOp Function;
  /// May hold ShapedType::kDynamic.
  llvm::SmallVector<int64_t> Grid;
  unsigned NumPrefetched = 0;
  /// The prefetched scalars, the inputs, then the outputs.
  llvm::SmallVector<Window> Windows;
  llvm::SmallVector<mlir::BlockArgument> Scratch;
  llvm::SmallVector<mlir::BlockArgument> Scalars;
};

/// The first kernel in \p Module, or null.
mlir::func::FuncOp findKernel(mlir::ModuleOp Module);

} // namespace tile::tpu

#endif // TILE_DIALECT_TPU_KERNEL_H
