//===- Program.h - What the passes agree on ---------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_STABLEHLO_PROGRAM_H
#define TILE_DIALECT_STABLEHLO_PROGRAM_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace tile::stablehlo {

constexpr llvm::StringLiteral EntryName = "main";

/// On an argument or result: its type as the user wrote it.
constexpr llvm::StringLiteral UserTypeAttr = "tile.type";
/// On an argument or result: it holds the run-time shape of the one before.
constexpr llvm::StringLiteral ShapeAttr = "tile.shape";
/// On an argument: the program may overwrite it.
constexpr llvm::StringLiteral DonatedAttr = "jax.buffer_donor";
/// On an argument of the lowered program: it receives a result.
constexpr llvm::StringLiteral ResultAttr = "tile.result";

constexpr llvm::StringLiteral RaggedExchangeCall = "ragged_all_to_all";

/// The custom calls that remain once a program is decomposed.
constexpr llvm::StringLiteral KernelCall = "tpu_custom_call";
/// On such a call: the kernel that has been read from its configuration.
constexpr llvm::StringLiteral KernelAttr = "tile.kernel";
/// Takes a table and a K x N array of coordinates, and gives those N rows. For
/// narrow rows of rank 1 it gives the words that hold them.
constexpr llvm::StringLiteral RowsCall = "tile.rows";
/// Takes words and positions, which differ in shape only in the last dimension,
/// and gives the word of its row at each position.
constexpr llvm::StringLiteral TakeCall = "tile.take";
/// Gives a tensor whose contents will never be read.
constexpr llvm::StringLiteral UnwrittenCall = "tile.unwritten";
/// Moves its one operand or result to or from the host. It has a channel and a
/// user's type.
constexpr llvm::StringLiteral TransferCall = "tile.transfer";
constexpr llvm::StringLiteral AssertionCall = "shape_assertion";
constexpr llvm::StringLiteral AssertionMessageAttr = "error_message";

/// Runs \p Transform on the function where a program starts, unless that
/// already works on buffers.
mlir::LogicalResult transformEntry(
    mlir::ModuleOp Module,
    llvm::function_ref<mlir::LogicalResult(mlir::func::FuncOp)> Transform);

/// Whether \p Op is a custom call of \p Target. It may be null.
bool isCallOf(mlir::Operation *Op, llvm::StringRef Target);

/// Whether \p Function is one block that returns what its type says.
bool isStraightLine(mlir::func::FuncOp Function);

/// Whether \p Op asks for more than the default accuracy.
bool wantsAccuracy(mlir::Operation *Op);

/// \p Shape without its dimensions of size 1.
llvm::SmallVector<int64_t> dropUnits(llvm::ArrayRef<int64_t> Shape);

/// The identity of the operation named \p Combiner, if kernels reduce with it.
mlir::TypedAttr getIdentity(llvm::StringRef Combiner, mlir::Type Element);

/// The most terms that a running floating-point total takes before it drifts.
constexpr int64_t MaxRunningTerms = 256;

} // namespace tile::stablehlo

#endif // TILE_DIALECT_STABLEHLO_PROGRAM_H
