//===- Channels.cpp - Values that pass through queues and stacks ----------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Channels.h"

using namespace llvm;
using namespace llvm::Tile;
using namespace tile;
using namespace tile::sim;

uint8_t Channels::getStackPointer(AddressSpace Space) {
  return getRegisterCode(Space == VMEM ? VmemStackPointer : SmemStackPointer);
}

unsigned Channels::countResults(const Op &O, const Generation &Gen) {
  const InstrRecord &Record = *lookupInstr(O.Opcode);
  if (Record.Required.contains(Feature::MxuAccumulators))
    return 0;
  if (Record.Unit == Mxu)
    return Record.Results * Gen.MatrixEdge / NumLanes;
  bool EndsTranspose = is_contained<unsigned>(
      {XLU_TRANSPOSE_END, XLU_TRANSPOSE_B16_END, XLU_TRANSPOSE_B8_END},
      O.Opcode);
  return EndsTranspose ? O.Numbers[1] : Record.Results;
}

void Channels::followQueue(FlowBlock::Step Next, State &Now) {
  const Op &O = *Next.Operation;
  QueueName Name = {O.UnitKind, O.Unit};
  std::deque<FlowBlock::Step> &Queue = Now.Queues[Name];
  Queue.insert(Queue.end(), countResults(O, Gen), Next);
  bool Pops = lookupInstr(O.Opcode)->IsPop && O.Opcode != MXU_READ;
  if ((Pops && Queue.empty()) ||
      (!Next.IsCertain && (Pops || countResults(O, Gen) != 0)))
    Irregular.insert(Name);
  if (!Pops || Queue.empty())
    return;
  Groups.join(O.Index, Queue.front().Operation->Index);
  Queue.pop_front();
}

void Channels::followStacks(const FlowBlock::Bundle &Steps, State &Now) {
  for (auto [Number, Space] : enumerate(std::array{VMEM, SMEM})) {
    uint8_t Pointer = getStackPointer(Space);
    int32_t Before = Now.Shifts[Number];
    for (auto [O, IsCertain] : Steps) {
      if (is_contained(O->Sources, Pointer))
        IsStackRegular[Number] &=
            Shifts[Number].try_emplace(O, Before).first->second == Before;
      if (O->Result != Pointer)
        continue;
      IsStackRegular[Number] &=
          IsCertain && (O->Opcode == SADD || O->Opcode == SSUB) &&
          O->Sources[0] == Pointer && O->Sources[1] == sim::NoRegister;
      Now.Shifts[Number] =
          Before + (O->Opcode == SADD ? O->Numbers[1] : -O->Numbers[1]);
    }
  }
}

void Channels::join(State &Known, State Other) {
  for (auto [IsRegular, Mine, Theirs] :
       zip(IsStackRegular, Known.Shifts, Other.Shifts))
    IsRegular &= Mine == Theirs;
  for (const QueueName &Name : make_first_range(Known.Queues))
    Other.Queues[Name];
  for (const auto &[Name, Queue] : Other.Queues) {
    if (Queue.size() != Known.Queues[Name].size())
      Irregular.insert(Name);
    for (auto [Mine, Theirs] : zip(Known.Queues[Name], Queue))
      Groups.join(Mine.Operation->Index, Theirs.Operation->Index);
  }
}

Channels::Channels(const Executable &Code, ArrayRef<FlowBlock> Blocks)
    : Gen(Code.getGeneration()), Groups(Code.getProgram().Operations.size()) {
  std::vector<std::optional<State>> AtStart(Blocks.size());
  AtStart.front().emplace();
  for (SmallVector<unsigned> Work = {0}; !Work.empty();) {
    const FlowBlock &Block = Blocks[Work.back()];
    State Now = AtStart[Work.pop_back_val()].value_or(State());
    for (const FlowBlock::Bundle &Steps : Block.Bundles) {
      followStacks(Steps, Now);
      for (FlowBlock::Step Next : Steps)
        if (Next.Operation->UnitKind != NoUnit)
          followQueue(Next, Now);
    }
    for (unsigned Next : Block.Successors) {
      if (std::optional<State> &Known = AtStart[Next]) {
        join(*Known, Now);
      } else {
        Known = Now;
        Work.push_back(Next);
      }
    }
  }
  std::map<QueueName, uint32_t> Leaders;
  for (const Op &O : Code.getOperations())
    if (QueueName Name = {O.UnitKind, O.Unit}; Irregular.contains(Name))
      Groups.join(Leaders.try_emplace(Name, O.Index).first->second, O.Index);
  Groups.compress();
}

std::optional<int32_t> Channels::getStackShift(const Op &O,
                                               AddressSpace Space) const {
  auto Found = Shifts[Space == SMEM].find(&O);
  if (!IsStackRegular[Space == SMEM] || Found == Shifts[Space == SMEM].end())
    return std::nullopt;
  return Found->second;
}
