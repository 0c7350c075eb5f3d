//===- TensorPlaces.h - Where each tensor lives -----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A scalar lives in a register, a tensor in VMEM while there is room, and any
// other in HBM. Two cores each keep their own copy of what is not in HBM. A
// step is the root of a fusion, or an operation in none.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_TENSORPLACES_H
#define TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_TENSORPLACES_H

#include "Accesses.h"
#include "Fusion.h"
#include "llvm/ADT/DenseSet.h"

namespace tile::stablehlo {

class TensorPlaces {
public:
  /// What is known at one point of the program. A region works on a copy.
  struct State {
    /// The scalar or the buffer that holds each live tensor.
    llvm::DenseMap<mlir::Value, mlir::Value> Homes;
    /// Copies in VMEM of tensors whose home is elsewhere.
    llvm::DenseMap<mlir::Value, mlir::Value> Staged;
    /// The tensor in each buffer that the current region may overwrite.
    llvm::DenseMap<mlir::Value, mlir::Value> Occupants;
    int64_t ResidentBytes = 0;
  };

  /// Copies that are under way, if there is a semaphore.
  struct Arrival {
    mlir::Value Semaphore, Owed;
  };

  TensorPlaces(KernelBuilder &B, const FusionPlan &Fusions)
      : B(B), Fusions(Fusions) {}

  State Now;

  mlir::Value getHome(mlir::Value Tensor) const { return Now.Homes.at(Tensor); }
  /// Records a scalar, or a buffer that must not be overwritten.
  void borrow(mlir::Value Tensor, mlir::Value Home) {
    Now.Homes[Tensor] = Home;
  }
  /// Records a buffer that is free again after the last use of \p Tensor.
  void occupy(mlir::Value Tensor, mlir::Value Buffer);

  /// Takes a scalar from the buffer that a kernel or the host left it in.
  void readScalar(mlir::Value Tensor, mlir::Value Buffer);
  /// Where \p Part starts in \p Whole, once \p Indices are clamped.
  llvm::SmallVector<mlir::Value>
  getOffsets(mlir::ValueRange Indices, mlir::Value Whole, mlir::Value Part);

  /// Asks that \p Tensor be computed straight into \p Buffer, if that is free.
  void prefer(mlir::Value Tensor, mlir::Value Buffer);
  /// Says that only one core may compute all of \p Tensor. If there are two,
  /// it will therefore lie in HBM.
  void share(mlir::Value Tensor);
  /// Runs \p Fill on one core if the cores share \p Buffer, and else on each.
  void write(mlir::Value Buffer, llvm::function_ref<void()> Fill);
  bool hasTwoCores() const;
  /// Gives \p Tensor a buffer.
  mlir::Value allocate(mlir::Value Tensor);
  /// Gives \p Result a buffer that starts with the contents of \p Operand: its
  /// own, if \p Step is the last to need it.
  mlir::Value inherit(mlir::Value Result, mlir::Value Operand,
                      mlir::Operation *Step);
  /// The tensor in HBM that \p Result should best overwrite, if \p Step is the
  /// last to need it.
  mlir::Value findPredecessor(mlir::Value Result, mlir::Operation *Step) const;
  /// Forgets the tensors that no step after \p Step needs.
  void release(mlir::Operation *Step);

  /// A buffer in VMEM that holds \p Tensor.
  mlir::Value getInVMEM(mlir::Value Tensor);
  mlir::Value getInHBM(mlir::Value Tensor);
  /// Its home, or a copy in VMEM if there is one.
  mlir::Value getNearest(mlir::Value Tensor) const {
    return Now.Staged.lookup_or(Tensor, getHome(Tensor));
  }
  /// Copies tensors to VMEM for later steps, while there is room.
  void stage(llvm::ArrayRef<mlir::Value> Tensors);
  /// The two halves of that.
  Arrival startStaging(llvm::ArrayRef<mlir::Value> Tensors);
  void await(Arrival Copies);
  /// A buffer in which \p Step should leave a copy of its input for later
  /// kernels, or null.
  mlir::Value keep(mlir::Value Tensor, mlir::Operation *Step);
  void dropStaged();
  /// Gives \p Tensor a buffer, which \p Fill writes by way of VMEM.
  void produce(mlir::Value Tensor, llvm::function_ref<void(mlir::Value)> Fill);

  mlir::Value createInVMEM(mlir::Value Tensor);
  mlir::Value createInHBM(mlir::Value Tensor);
  /// Copies a buffer, or stores a scalar.
  void copy(mlir::Value From, mlir::Value To);
  /// The same for several, which are independent and go at the same time.
  void copyAll(llvm::ArrayRef<std::pair<mlir::Value, mlir::Value>> Copies);
  /// Copies a whole buffer into the part of another that starts at \p Offsets.
  void copyInto(mlir::Value From, mlir::Value To, mlir::ValueRange Offsets);
  /// Fills a whole buffer from the part of another that starts at \p Offsets.
  void copyOutOf(mlir::Value From, mlir::ValueRange Offsets, mlir::Value To);

  /// Notes which step of \p Body is the last to need each tensor defined there.
  void findLastUses(mlir::Block &Body);

private:
  /// Whether \p Step uses \p Tensor once, and no later step does.
  bool isConsumedBy(mlir::Value Tensor, mlir::Operation *Step) const;
  bool hasRoomFor(mlir::Value Tensor) const;
  Arrival
  startCopies(llvm::ArrayRef<std::pair<mlir::Value, mlir::Value>> Copies);

  KernelBuilder &B;
  const FusionPlan &Fusions;
  llvm::DenseMap<mlir::Value, mlir::Value> Preferred;
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<mlir::Value>> LastUses;
  /// Those that are live while a user's kernel runs, which may need all VMEM.
  llvm::DenseSet<mlir::Value> MeetsKernel;
  llvm::DenseSet<mlir::Value> Shared;
  /// Those that outlive many kernels.
  llvm::DenseSet<mlir::Value> LongLived;
  /// Those that are written over and over before they reach their target.
  llvm::DenseSet<mlir::Value> Reworked;
};

/// Whether \p Op is the call of a user's kernel, or holds one.
bool callsKernel(mlir::Operation *Op);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_TENSORPLACES_H
