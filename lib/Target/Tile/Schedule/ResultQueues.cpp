//===- ResultQueues.cpp - How full the result queues are ------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Schedule/ResultQueues.h"
#include "TileSubtarget.h"

using namespace llvm;
using namespace llvm::Tile;

unsigned Tile::getQueueDepth(UnitKindEnum Kind, const tile::Generation &Gen) {
  if (Kind == Eup)
    return Gen.EupQueueDepth;
  return Kind == Xlu ? Gen.CrossLaneQueueDepth : Gen.MatrixQueueDepth;
}

unsigned Tile::getNumUnits(UnitKindEnum Kind, const tile::Generation &Gen) {
  if (Kind == Eup)
    return 1;
  return Kind == Xlu ? Gen.CrossLaneUnits : Gen.MatrixUnits;
}

std::optional<QueueUse> QueueUse::get(const MachineInstr &MI,
                                      const tile::Generation &Gen) {
  const InstrRecord *Record = lookupInstr(MI.getOpcode());
  if (!Record || Record->Unit == NoUnit || MI.isPseudo())
    return std::nullopt;
  unsigned Unit = 0;
  if (std::optional<unsigned> Index = findOperand(MI, OPERAND_UNIT))
    Unit = MI.getOperand(*Index).getImm();

  unsigned Results = Record->Results;
  if (Record->Unit == Mxu)
    Results *= Gen.MatrixEdge / tile::NumLanes;
  else if (std::optional<unsigned> Count = findOperand(MI, OPERAND_FIELD))
    Results = MI.getOperand(*Count).getImm();
  return QueueUse{Record->Unit, getQueueNumber(Record->Unit, Unit), Results,
                  Record->IsPop,
                  Record->Required.contains(tile::Feature::MxuAccumulators)};
}

SmallVector<unsigned, 4> Tile::getAccumulators(const MachineInstr &MI,
                                               const tile::Generation &Gen) {
  const MachineOperand &First =
      MI.getOperand(findOperand(MI, OPERAND_SCALAR).value_or(0));
  SmallVector<unsigned, 4> Numbers;
  if (First.isImm())
    for (unsigned Group :
         seq(std::max<unsigned>(lookupInstr(MI.getOpcode())->Results, 1)))
      Numbers.push_back((uint32_t(First.getImm()) + Group) %
                        Gen.MatrixAccumulators);
  return Numbers;
}

void Occupancy::advance(const MachineInstr &MI, const tile::Generation &Gen) {
  std::optional<QueueUse> Use = QueueUse::get(MI, Gen);
  if (!Use || Use->UsesAccumulators)
    return;
  std::optional<int> &Count = (*this)[Use->Queue];
  if (Count)
    *Count += Use->IsPop ? -1 : static_cast<int>(Use->Results);
  if (Count && *Count < 0)
    Count.reset();
}

SmallVector<Occupancy, 0> Tile::computeOccupancies(const MachineFunction &MF) {
  const tile::Generation &Gen =
      MF.getSubtarget<TileSubtarget>().getGeneration();
  SmallVector<Occupancy, 0> AtStart(MF.getNumBlockIDs());
  BitVector Reached(MF.getNumBlockIDs());
  // The calling convention has the queues empty at calls and returns.
  AtStart[MF.front().getNumber()].fill(0);
  Reached.set(MF.front().getNumber());

  SetVector<const MachineBasicBlock *> Worklist;
  Worklist.insert(&MF.front());
  while (!Worklist.empty()) {
    const MachineBasicBlock &MBB = *Worklist.pop_back_val();
    Occupancy AtEnd = AtStart[MBB.getNumber()];
    for (const MachineInstr &MI : MBB)
      AtEnd.advance(MI, Gen);
    for (const MachineBasicBlock *Next : MBB.successors()) {
      Occupancy &Known = AtStart[Next->getNumber()];
      if (!Reached.test(Next->getNumber())) {
        Reached.set(Next->getNumber());
        Known = AtEnd;
        Worklist.insert(Next);
      }
      for (auto [Count, Incoming] : zip(Known, AtEnd)) {
        if (Count && Count != Incoming) {
          Count.reset();
          Worklist.insert(Next);
        }
      }
    }
  }
  return AtStart;
}
