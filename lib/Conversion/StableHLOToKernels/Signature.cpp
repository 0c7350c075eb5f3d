//===- Signature.cpp - Telling equal fusions apart from others ------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tiling.h"
#include "mlir/IR/Matchers.h"
#include "tile/Dialect/StableHLO/Ops.h"
#include "tile/Dialect/StableHLO/Program.h"

using namespace mlir;

namespace tile::stablehlo {

Signature getSignature(const OperationSet &Ops, const Tiling &Plan,
                       const Surroundings &Around) {
  Signature Key = {Ops.size(), Plan.IsAligned};
  auto AddUnique = [&](auto Uniqued) {
    Key.push_back(uintptr_t(Uniqued.getAsOpaquePointer()));
  };
  DenseMap<Value, size_t> Numbers;
  auto AddTensor = [&](Value Tensor) {
    auto [Entry, IsNew] = Numbers.try_emplace(Tensor, Numbers.size());
    Key.push_back(Entry->second);
    if (!IsNew)
      return;
    Attribute Constant;
    if (isScalar(Tensor))
      matchPattern(Tensor, m_Constant(&Constant));
    AddUnique(Constant);
    AddUnique(Tensor.getType());
    Operation *Definition = Tensor.getDefiningOp();
    bool IsPort = !Ops.contains(Definition) ||
                  llvm::any_of(Tensor.getUsers(), [&](Operation *User) {
                    return !Ops.contains(User);
                  });
    Key.insert(Key.end(), {IsPort, IsPort && Around.IsInVMEM(Tensor),
                           isCallOf(Definition, RowsCall)});
  };
  for (Operation *Op : Ops) {
    AddUnique(Op->getName());
    AddUnique(Op->getPropertiesAsAttribute());
    Key.insert(Key.end(), {wantsAccuracy(Op), Op->getNumOperands()});
    for (Region &Body : Op->getRegions())
      AddUnique(getSoleCombiner(Body)->getName());
    AddTensor(Op->getResult(0));
    llvm::for_each(Op->getOperands(), AddTensor);
  }
  for (const auto *List : {&Plan.Roots, &Plan.Anchors}) {
    Key.push_back(List->size());
    for (const Axes &Each : *List) {
      AddTensor(Each.Op->getResult(0));
      llvm::append_range(Key, Each.Loops);
    }
  }
  llvm::append_range(Key,
                     llvm::map_range(Plan.Loops, std::mem_fn(&Loop::Extent)));
  return Key;
}

} // namespace tile::stablehlo
