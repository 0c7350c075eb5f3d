//===- VMEMLimit.cpp - A kernel's allowance of VMEM -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "VMEMLimit.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/BufferList.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Dialect/TPU/Utils/Watch.h"
#include "tile/Target/Machine.h"

using namespace mlir;
using namespace tile;

namespace {
struct Charge {
  void add(const Charge &Other) {
    Bytes += Other.Bytes;
    Buffers.append(Other.Buffers);
  }

  int64_t Bytes = 0;
  SmallVector<Operation *> Buffers;
};
} // namespace

/// What \p Scope allocates, with the dearest of the scopes inside it.
static Charge findPeak(Region &Scope) {
  Charge Own, Inner;
  for (Operation &Op : Scope.getOps()) {
    if (isa<memref::AllocOp, memref::AllocaOp>(Op))
      Own.add({getVMEMBytes(Op.getResult(0)), {&Op}});
    for (Region &Body : Op.getRegions())
      if (Charge Found = findPeak(Body); Found.Bytes > Inner.Bytes)
        Inner = std::move(Found);
  }
  Own.add(Inner);
  return Own;
}

void tile::chargeScopedBuffers(func::FuncOp Kernel) {
  auto Set = UnitAttr::get(Kernel.getContext());
  for (Operation *Buffer : findPeak(Kernel.getBody()).Buffers)
    Buffer->setAttr(tpu::attr::Charged, Set);
}

static BufferList listCharges(tpu::LaunchOp Launch, const tpu::Kernel &Kernel,
                              const LaunchPlan &Plan) {
  BufferList List;
  auto Add = [&](const Twine &Name, Value Block, int64_t Slots, bool IsWindow) {
    if (int64_t Bytes = Slots * getVMEMBytes(Block))
      List.add({Name.str(), Block.getLoc(), cast<MemRefType>(Block.getType()),
                Slots, Bytes, IsWindow});
  };
  for (auto [Position, Seen, Of] :
       llvm::enumerate(Kernel.Windows, Plan.Operands))
    Add(getOperandName(Launch, Position), Seen.Block, std::min(Of.NumSlots, 2u),
        /*IsWindow=*/true);
  for (auto [Position, Scratch] : llvm::enumerate(Kernel.Scratch))
    Add("scratch " + Twine(Position), Scratch, 1, /*IsWindow=*/false);
  Kernel.Function->walk([&](Operation *Op) {
    if (Op->hasAttr(tpu::attr::Charged))
      Add("scoped buffer", Op->getResult(0), 1, /*IsWindow=*/false);
  });
  return List;
}

LogicalResult tile::checkVMEMLimit(IndexBuilder &Builder, tpu::LaunchOp Launch,
                                   const tpu::Kernel &Kernel,
                                   const LaunchPlan &Plan) {
  auto Own = Kernel.Function->getAttrOfType<IntegerAttr>(tpu::attr::VMEMLimit);
  const Machine &Target = getMachine(Builder.getContext());
  int64_t Limit =
      Own ? std::max<int64_t>(Own.getInt(), 0) : Target.getKernelVmemBytes();
  BufferList Charges = listCharges(Launch, Kernel, Plan);
  if (Charges.getBytes() <= Limit)
    return success();
  if (Own)
    return emitError(Charges.getLargest().Loc)
           << "out of VMEM: buffers need " << formatBytes(Charges.getBytes())
           << ", which exceeds the kernel's vmem_limit_bytes of "
           << formatBytes(Limit) << Charges.describe() << Charges.advise();

  // No limit would help a kernel that does not fit; it gets an error later.
  if (!tpu::isUserKernel(Kernel.Function) ||
      uint64_t(Charges.getBytes()) >
          Target.getGeneration().getMemoryBytes(VMEM))
    return success();
  std::string Message = "the kernel's blocks and scratch take " +
                        formatBytes(Charges.getBytes()) + " of VMEM, but " +
                        Target.getGeneration().Name + " allows only " +
                        formatBytes(Limit) + " unless vmem_limit_bytes is set";
  emitWarning(Builder.getLoc(), Message);
  watch::emit(Builder, watch::call("warning", 1), Message);
  return success();
}
