//===- Exchanges.cpp - Exchanges to remote DMA ----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Exchanges.h"
#include "Protocols.h"
#include "Ring.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/Slice.h"

using namespace mlir;

namespace tile::stablehlo {

Value Exchanger::createTable(KernelBuilder &AtStart,
                             ArrayRef<int32_t> Numbers) {
  MemRefType Type = tpu::getMemRefType(std::ssize(Numbers), B.getI32Type(),
                                       tpu::MemorySpace::SMEM);
  OpBuilder Detached(B.getContext());
  auto Global = memref::GlobalOp::create(
      Detached, B.getLoc(), "devices", B.getStringAttr("private"), Type,
      B.getI32TensorAttr(Numbers), /*constant=*/true, IntegerAttr());
  Symbols.insert(Global);
  return memref::GetGlobalOp::create(AtStart, Type, Global.getName());
}

const Pattern &Exchanger::getPattern(ExchangeOp Op) {
  Pattern &Shared = Patterns[{Op.getGroups(), unsigned(Op.getKind())}];
  if (Shared.Ready)
    return Shared;
  auto AtStart = KernelBuilder::atBlockBegin(
      B.getLoc(), &Op->getParentOfType<func::FuncOp>().back());
  Shared.Ready =
      createBuffer(AtStart, B.getLoc(), {}, B.getType<tpu::SemaphoreType>(),
                   tpu::MemorySpace::Semaphore);
  keepAlive(AtStart, Shared.Ready);

  auto Listed =
      llvm::to_vector_of<int32_t>(Op.getGroups().getValues<int64_t>());
  size_t Count = Op.getGroups().getType().getDimSize(1);
  SmallVector<int32_t> Entries(getSliceSize(Op).Devices, -1), Members, Ranks;
  if (Op.getKind() == ExchangeKind::Permute) {
    Members = Entries;
    for (size_t First = 0; First != Listed.size(); First += 2) {
      Entries[Listed[First]] = Listed[First + 1];
      Members[Listed[First + 1]] = Listed[First];
    }
  } else {
    auto Coordinates =
        Symbols.getOp()->getAttrOfType<DenseIntElementsAttr>(PlacesAttr);
    for (ArrayRef<int32_t> Rest = Listed; !Rest.empty();
         Rest = Rest.drop_front(Count))
      for (int32_t Rank :
           orderAsRing(Rest.take_front(Count),
                       Op.getPiece().empty() ? nullptr : Coordinates)) {
        Entries[Rest[Rank]] = int32_t(Members.size());
        Members.push_back(Rest[Rank]);
        Ranks.push_back(Rank);
      }
  }
  Shared.Entries = createTable(AtStart, Entries);
  Shared.Members = createTable(AtStart, Members);
  if (!Op.getPiece().empty())
    Shared.Ranks = createTable(AtStart, Ranks);
  return Shared;
}

void Exchanger::lower(ExchangeOp Op) {
  const Pattern &Shared = getPattern(Op);
  SmallVector<Value> Lists;
  for (Value List : llvm::drop_begin(Op.getInputs(),
                                     std::min<size_t>(2, Op.getNumOperands())))
    Lists.push_back(emitCopyToSMEM(B, Places.getInVMEM(List)));
  Places.share(Op);
  Value Source = Places.getNearest(Op.getOperand(0));
  Value Target = Lists.empty() ? Places.allocate(Op)
                               : Places.inherit(Op, Op.getOperand(1), Op);
  Flight Started = {Source, Target, createSemaphore(B), createSemaphore(B)};
  emitProtocol(B, Op, Shared, Lists, Started);
  if (Op.getPiece().empty())
    Flights[Op] = Started;
  else
    land(Started);
}

void Exchanger::land(const Flight &Ending) {
  emitOnFirstCore(B, [&] {
    tpu::SemaphoreWaitOp::create(B, Ending.Received, Ending.ReceivedUnits);
    tpu::SemaphoreWaitOp::create(B, Ending.Sent, Ending.SentUnits);
    keepAlive(B, Ending.Source);
    keepAlive(B, Ending.Target);
  });
}

void Exchanger::lower(AwaitOp Op) {
  land(Flights.at(Op.getStarted()));
  Places.inherit(Op, Op.getStarted(), Op);
}

void Exchanger::finish() {
  for (const Pattern &Shared : llvm::make_second_range(Patterns))
    keepAlive(B, Shared.Ready);
}

} // namespace tile::stablehlo
