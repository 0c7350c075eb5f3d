//===- DependenceGraph.cpp - What must wait for what ----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Schedule/DependenceGraph.h"
#include "Schedule/MemoryDependences.h"
#include "Schedule/QueueDependences.h"
#include "TileInstrInfo.h"

using namespace llvm;
using namespace llvm::Tile;

void Node::setUnit(unsigned Unit) {
  Needs.Unit = Unit;
  if (std::optional<unsigned> Operand = findOperand(*MI, OPERAND_UNIT))
    MI->getOperand(*Operand).setImm(Unit);
}

namespace {
struct RegisterHistory {
  int Def = NoNode;
  SmallVector<unsigned, 2> Uses;
};

class GraphBuilder {
public:
  GraphBuilder(const Occupancy &AtStart, const tile::Machine &Machine)
      : Machine(Machine), Queues(Graph, AtStart, Machine.getGeneration()) {}

  void add(MachineInstr &MI, bool Floats);
  DependenceGraph take() { return std::move(Graph); }

private:
  unsigned current() const { return Graph.size() - 1; }
  void dependOn(int From, int Latency) { addDependence(Graph, From, Latency); }

  void addRegisters(const MachineInstr &MI);
  void addAccess(const MachineInstr &MI);

  const tile::Machine &Machine;
  DependenceGraph Graph;
  DenseMap<Register, RegisterHistory> Registers;
  MemoryDependences Buffers{Graph}, SpillSlots{Graph};
  int LastSideEffect = NoNode;
  QueueDependences Queues;
};
} // namespace

void GraphBuilder::addRegisters(const MachineInstr &MI) {
  for (const MachineOperand &Use : MI.all_uses()) {
    // A callee's arguments and a function's results are needed only after the
    // delay slots.
    if (!Use.getReg() || Use.isUndef() ||
        (Use.isImplicit() && Use.getReg() != ReturnAddress))
      continue;
    RegisterHistory &History = Registers[Use.getReg()];
    if (History.Def != NoNode)
      dependOn(History.Def, getValueLatency(Graph[History.Def], MI));
    History.Uses.push_back(current());
  }
  for (const MachineOperand &Def : MI.all_defs()) {
    if (MI.isCall() && Def.getReg() != ReturnAddress)
      continue;
    RegisterHistory &History = Registers[Def.getReg()];
    dependOn(History.Def, 1);
    for (unsigned Use : History.Uses)
      dependOn(static_cast<int>(Use), 0);
    History = {static_cast<int>(current()), {}};
  }
}

void GraphBuilder::addAccess(const MachineInstr &MI) {
  const MachineOperand &Base =
      MI.getOperand(findOperand(MI, OPERAND_BASE).value_or(0));
  MemoryAccess Access(MI, Base.isReg() ? Registers[Base.getReg()].Def : NoNode);
  (Access.isSpill() ? SpillSlots : Buffers).addAccess(std::move(Access));
}

void GraphBuilder::add(MachineInstr &MI, bool Floats) {
  Graph.push_back({&MI, Demand(MI, Machine), {}});
  std::optional<QueueUse> Use = QueueUse::get(MI, Machine.getGeneration());
  bool IsAccess = findOperand(MI, OPERAND_BASE) && MI.mayLoadOrStore();
  // This must see the base register before a load overwrites it.
  if (IsAccess)
    addAccess(MI);
  addRegisters(MI);

  if (Use) {
    Queues.add(*Use, Floats);
  } else if (MI.hasUnmodeledSideEffects() && !MI.isCall()) {
    dependOn(LastSideEffect, 0);
    LastSideEffect = static_cast<int>(current());
    if (MI.mayLoadOrStore() || MI.getOpcode() == TargetOpcode::MEMBARRIER)
      Buffers.addBarrier();
  }
}

DependenceGraph Tile::buildDependenceGraph(
    ArrayRef<MachineInstr *> Instrs, const Occupancy &Queues,
    const SmallPtrSetImpl<const MachineInstr *> &Floating,
    const tile::Machine &Machine) {
  GraphBuilder Builder(Queues, Machine);
  for (MachineInstr *MI : Instrs)
    Builder.add(*MI, Floating.contains(MI));
  return Builder.take();
}
