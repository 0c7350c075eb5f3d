//===- FlowGraph.cpp - The paths through a program ------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FlowGraph.h"
#include "llvm/ADT/DenseMap.h"

using namespace llvm;
using namespace llvm::Tile;
using namespace tile;
using namespace tile::sim;

namespace {
class GraphBuilder {
public:
  explicit GraphBuilder(const Executable &Code)
      : Code(Code), Delay(Code.getGeneration().DelaySlots) {}
  std::optional<std::vector<FlowBlock>> build(uint32_t Entry);

private:
  unsigned getBlockAt(uint32_t Bundle);
  unsigned addDelaySlots(uint32_t Bundle, const Op &Branch, bool IsTaken);
  void fill(uint32_t First);

  const Executable &Code;
  unsigned Delay;
  std::vector<FlowBlock> Blocks;
  DenseMap<uint32_t, unsigned> Numbers;
  SmallVector<uint32_t> Unfilled, ReturnSites;
};
} // namespace

unsigned GraphBuilder::getBlockAt(uint32_t Bundle) {
  auto [Known, IsNew] = Numbers.try_emplace(Bundle, Blocks.size());
  if (IsNew) {
    Blocks.emplace_back();
    Unfilled.push_back(Bundle);
  }
  return Known->second;
}

unsigned GraphBuilder::addDelaySlots(uint32_t Bundle, const Op &Branch,
                                     bool IsTaken) {
  FlowBlock Slots;
  uint32_t End = std::min<size_t>(Bundle + Delay + 1, Code.getNumBundles());
  bool KnowsGuard = true;
  for (uint32_t Next : seq(Bundle + 1, End)) {
    KnowsGuard &= none_of(Code.getBundle(Next - 1), [&](const Op &O) {
      return O.Result == Branch.Guard;
    });
    FlowBlock::Bundle &Steps = Slots.Bundles.emplace_back();
    for (const Op &O : Code.getBundle(Next)) {
      bool IsDecided = KnowsGuard && O.Guard == Branch.Guard;
      if (!IsDecided || (O.Negate == Branch.Negate) == IsTaken)
        Steps.push_back({&O, IsDecided || O.Guard == sim::NoRegister});
    }
  }
  uint32_t Target = IsTaken ? Branch.Numbers[0] : End;
  bool Returns = IsTaken && Branch.Opcode == RET;
  for (uint32_t Next : Returns ? ArrayRef(ReturnSites) : ArrayRef(Target))
    Slots.Successors.push_back(getBlockAt(Next));
  Blocks.push_back(std::move(Slots));
  return Blocks.size() - 1;
}

void GraphBuilder::fill(uint32_t First) {
  FlowBlock Straight;
  for (uint32_t Bundle = First;
       Bundle < Code.getNumBundles() && Straight.Successors.empty(); ++Bundle) {
    FlowBlock::Bundle &Steps = Straight.Bundles.emplace_back();
    for (const Op &O : Code.getBundle(Bundle)) {
      Steps.push_back({&O, O.Guard == sim::NoRegister});
      if (O.Opcode != BR && O.Opcode != CALL && O.Opcode != RET)
        continue;
      Straight.Successors.push_back(addDelaySlots(Bundle, O, true));
      if (O.Guard != sim::NoRegister)
        Straight.Successors.push_back(addDelaySlots(Bundle, O, false));
    }
    if (any_of(Steps, [](FlowBlock::Step Next) {
          return Next.IsCertain && Next.Operation->Opcode == TRAP;
        }))
      break;
  }
  Blocks[Numbers[First]] = std::move(Straight);
}

std::optional<std::vector<FlowBlock>> GraphBuilder::build(uint32_t Entry) {
  for (uint32_t Bundle : seq<uint32_t>(Code.getNumBundles()))
    for (const Op &O : Code.getBundle(Bundle)) {
      if (O.Opcode == BR_IND || O.Opcode == CALL_IND)
        return std::nullopt;
      if (O.Opcode == CALL)
        ReturnSites.push_back(Bundle + Delay + 1);
    }
  getBlockAt(Entry);
  while (!Unfilled.empty())
    fill(Unfilled.pop_back_val());
  return std::move(Blocks);
}

std::optional<std::vector<FlowBlock>>
tile::sim::buildFlowGraph(const Executable &Code, uint32_t Entry) {
  return GraphBuilder(Code).build(Entry);
}
