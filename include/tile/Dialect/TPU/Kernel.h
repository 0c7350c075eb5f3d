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
constexpr llvm::StringLiteral NoBoundsChecks = "tpu.disable_bounds_checks";
constexpr llvm::StringLiteral NoSemaphoreChecks =
    "tpu.disable_semaphore_checks";
constexpr llvm::StringLiteral CollectiveId = "tpu.collective_id";
constexpr llvm::StringLiteral NoDeviceBarrier = "tpu.skip_device_barrier";
constexpr llvm::StringLiteral DimensionSemantics = "dimension_semantics";
constexpr llvm::StringLiteral TransformIndices = "transform_indices";
constexpr llvm::StringLiteral WindowBounds = "window_bounds";
constexpr llvm::StringLiteral WindowKind = "window_kind";
constexpr llvm::StringLiteral PipelineMode = "pipeline_mode";
constexpr llvm::StringLiteral RevisitMode = "revisit_mode";

/// On one of Tile's kernels: that its launches call it, instead of each having
/// a copy.
constexpr llvm::StringLiteral Shared = "tile.shared";
/// On a launch: the dimension of its grid that two cores divide.
constexpr llvm::StringLiteral DividedDim = "tile.divided_dim";
/// On a branch: that only the first core of a device takes it.
constexpr llvm::StringLiteral FirstCore = "tile.first_core";
/// On a launch: the VMEM beyond its needs that it may spend on speed.
constexpr llvm::StringLiteral SpareBytes = "tile.spare_bytes";

/// On an argument of @main: that it is a result, and its type to the user.
constexpr llvm::StringLiteral Result = "tile.result";
constexpr llvm::StringLiteral UserType = "tile.type";
/// On an argument of @main that is neither, but the buffer of this channel.
constexpr llvm::StringLiteral Channel = "tile.channel";
/// On the argument of @main that holds the run-time shape of the one before.
constexpr llvm::StringLiteral Shape = "tile.shape";
/// On an argument of @main: the number of the result that it also holds.
constexpr llvm::StringLiteral DonatedTo = "tile.donated_to";

/// On a kernel's output: that nothing reads the array, or that its block starts
/// with the array's contents.
constexpr llvm::StringLiteral Unused = "tile.unused";
constexpr llvm::StringLiteral KeepsContents = "tile.keeps_contents";
/// On a kernel's semaphore operand: a number that all kernels which hand it on
/// share, or the number of the program's argument that it comes from.
constexpr llvm::StringLiteral Ledger = "tile.ledger";
constexpr llvm::StringLiteral GivenAs = "tile.given_as";

/// On an allocation: what reports call it, and the block of which it holds one
/// copy for each index of its first dimension.
constexpr llvm::StringLiteral BufferName = "tile.name";
constexpr llvm::StringLiteral BufferedBlock = "tile.block";
/// On an allocation: that it counts towards its kernel's VMEM limit.
constexpr llvm::StringLiteral Charged = "tile.charged";
/// On an allocation: that it must start as poison, even if its memory has been
/// used before.
constexpr llvm::StringLiteral Poisoned = "tile.poisoned";
/// On an allocation: that it holds an intermediate value of loop nests.
constexpr llvm::StringLiteral Intermediate = "tile.intermediate";
/// On an allocation of semaphores: that they must end idle, or need not.
constexpr llvm::StringLiteral EndsIdle = "tile.ends_idle";
constexpr llvm::StringLiteral MayEndBusy = "tile.may_end_busy";
/// On an allocation of semaphores: that their counts pass between kernels.
constexpr llvm::StringLiteral HandedOn = "tile.handed_on";
/// On a load or a masked store: that it may stick out of its reference.
constexpr llvm::StringLiteral MayOverhang = "tile.may_overhang";
/// On a DMA: that a user wrote it, and that it must end before the core goes
/// on.
constexpr llvm::StringLiteral UserCopy = "tile.user_copy";
constexpr llvm::StringLiteral AtOnce = "tile.at_once";
/// On a DMA and on its size: that it may leave out the padding of short rows.
constexpr llvm::StringLiteral Narrow = "tile.narrow";
/// On a function of floats: that it must not trade accuracy for speed.
constexpr llvm::StringLiteral Accurate = "tile.accurate";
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

  /// The kernel of \p Launch, which has been verified.
  static Kernel get(LaunchOp Launch, mlir::SymbolTableCollection &Symbols);

  /// Whether the steps along \p Dim are said to be independent.
  bool isParallel(unsigned Dim) const;
  /// An attribute of the block of \p Seen, or null.
  mlir::Attribute getAttr(const Window &Seen, llvm::StringRef Name) const {
    return mlir::func::FuncOp(Function).getArgAttr(Seen.Block.getArgNumber(),
                                                   Name);
  }
  void setAttr(const Window &Seen, llvm::StringRef Name,
               mlir::Attribute Given) {
    Function.setArgAttr(Seen.Block.getArgNumber(), Name, Given);
  }

  mlir::func::FuncOp Function;
  /// May hold ShapedType::kDynamic.
  llvm::SmallVector<int64_t> Grid;
  unsigned NumPrefetched = 0;
  /// The prefetched scalars, the inputs, then the outputs.
  llvm::SmallVector<Window> Windows;
  llvm::SmallVector<mlir::BlockArgument> Scratch;
  llvm::SmallVector<mlir::BlockArgument> Scalars;
};

/// Whether a user wrote \p Function, as opposed to Tile.
inline bool isUserKernel(mlir::func::FuncOp Function) {
  return Function->hasAttr(attr::CoreType);
}
void markUserKernel(mlir::func::FuncOp Function);

/// The first kernel in \p Module, or null.
mlir::func::FuncOp findKernel(mlir::ModuleOp Module);

} // namespace tile::tpu

#endif // TILE_DIALECT_TPU_KERNEL_H
