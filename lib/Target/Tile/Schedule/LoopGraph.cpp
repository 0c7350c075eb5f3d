//===- LoopGraph.cpp - Dependences between a loop's trips -----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Schedule/LoopGraph.h"
#include "Schedule/MemoryAccess.h"
#include "Schedule/QueueDependences.h"
#include "TileSubtarget.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include <map>

using namespace llvm;
using namespace llvm::Tile;

Register Tile::getPhiInput(const MachineInstr &Phi, bool FromLastTrip) {
  bool FirstIsFromLastTrip = Phi.getOperand(2).getMBB() == Phi.getParent();
  return Phi.getOperand(FirstIsFromLastTrip == FromLastTrip ? 1 : 3).getReg();
}

namespace {
/// An address as a constant plus multiples of registers.
struct LinearAddress {
  std::map<Register, int64_t> Terms;
  int64_t Constant = 0;
};

class LoopGraphBuilder {
public:
  LoopGraphBuilder(const MachineBasicBlock &Loop, DependenceGraph Nodes);

  void addValueEdges();
  void addMemoryEdges();
  void addQueueEdges(const Occupancy &Queues);
  void addSideEffectEdge();
  LoopGraph take() { return std::move(Graph); }

private:
  void addEdge(const LoopEdge &Edge);
  bool isInLoop(Register Reg) const {
    return MRI.getVRegDef(Reg)->getParent() == &Loop;
  }
  void accumulate(const MachineOperand &Value, int64_t Factor, unsigned Depth,
                  LinearAddress &Sum) const;
  std::optional<int64_t> getStep(const LinearAddress &Address) const;

  const MachineBasicBlock &Loop;
  const MachineRegisterInfo &MRI;
  LoopGraph Graph;
  DenseMap<const MachineInstr *, unsigned> Indices;
};
} // namespace

LoopGraphBuilder::LoopGraphBuilder(const MachineBasicBlock &Loop,
                                   DependenceGraph Nodes)
    : Loop(Loop), MRI(Loop.getParent()->getRegInfo()) {
  Graph.Nodes = std::move(Nodes);
  Graph.Incoming.resize(Graph.Nodes.size());
  Graph.Outgoing.resize(Graph.Nodes.size());
  for (unsigned Index : seq<unsigned>(Graph.Nodes.size())) {
    Indices[Graph.Nodes[Index].MI] = Index;
    for (const Dependence &D : Graph.Nodes[Index].Predecessors)
      addEdge({D.From, Index, D.Latency, 0, false});
  }
}

void LoopGraphBuilder::addEdge(const LoopEdge &Edge) {
  Graph.Outgoing[Edge.From].push_back(Graph.Edges.size());
  Graph.Incoming[Edge.To].push_back(Graph.Edges.size());
  Graph.Edges.push_back(Edge);
}

/// Whether \p Use is an address that moves by whole rows. TileRebaseAccesses
/// lets an access take that from any trip, so no old value need be kept.
static bool isMovingBase(const MachineOperand &Use, const MachineInstr &Def,
                         const MachineRegisterInfo &MRI) {
  if (findOperand(*Use.getParent(), OPERAND_BASE) != Use.getOperandNo() ||
      Def.getOpcode() != SADD || !Def.getOperand(1).isReg() ||
      !Def.getOperand(2).isImm())
    return false;
  const MachineInstr &Phi = *MRI.getVRegDef(Def.getOperand(1).getReg());
  return Phi.isPHI() && Phi.getParent() == Def.getParent() &&
         getPhiInput(Phi, /*FromLastTrip=*/true) ==
             Def.getOperand(0).getReg() &&
         Def.getOperand(2).getImm() % tile::RowBytes == 0;
}

void LoopGraphBuilder::addValueEdges() {
  for (auto [User, N] : enumerate(Graph.Nodes)) {
    for (const MachineOperand &Use : N.MI->all_uses()) {
      if (!Use.getReg())
        continue;
      int Distance = 0;
      const MachineInstr *Def = MRI.getVRegDef(Use.getReg());
      for (; Def->isPHI() && Def->getParent() == &Loop && Distance <= MaxStages;
           ++Distance)
        Def = MRI.getVRegDef(getPhiInput(*Def, /*FromLastTrip=*/true));
      if (auto From = Indices.find(Def); From != Indices.end())
        addEdge({From->second, static_cast<unsigned>(User),
                 getValueLatency(Graph.Nodes[From->second], *N.MI), Distance,
                 !isMovingBase(Use, *Def, MRI)});
    }
  }
}

void LoopGraphBuilder::accumulate(const MachineOperand &Value, int64_t Factor,
                                  unsigned Depth, LinearAddress &Sum) const {
  if (Value.isImm()) {
    Sum.Constant = SignExtend64<32>(Sum.Constant + Factor * Value.getImm());
    return;
  }
  constexpr unsigned MaxDepth = 6;
  const MachineInstr &Def = *MRI.getVRegDef(Value.getReg());
  auto Add = [&](unsigned Operand, int64_t Scale) {
    accumulate(Def.getOperand(Operand), SignExtend64<32>(Factor * Scale),
               Depth + 1, Sum);
  };
  unsigned Opcode = Depth < MaxDepth ? Def.getOpcode() : unsigned(NOP);
  if (Opcode == SADD || Opcode == SSUB) {
    Add(1, 1);
    Add(2, Opcode == SADD ? 1 : -1);
  } else if (Opcode == SMUL && Def.getOperand(2).isImm()) {
    Add(1, Def.getOperand(2).getImm());
  } else if (Opcode == SSHL && Def.getOperand(2).isImm() &&
             isUInt<5>(Def.getOperand(2).getImm())) {
    Add(1, int64_t(1) << Def.getOperand(2).getImm());
  } else {
    Sum.Terms[Value.getReg()] += Factor;
  }
}

/// Returns what each trip adds to \p Address, if that is a constant.
std::optional<int64_t>
LoopGraphBuilder::getStep(const LinearAddress &Address) const {
  int64_t Step = 0;
  for (auto [Reg, Factor] : Address.Terms) {
    if (!isInLoop(Reg))
      continue;
    const MachineInstr &Phi = *MRI.getVRegDef(Reg);
    if (!Phi.isPHI())
      return std::nullopt;
    LinearAddress Next;
    accumulate(use(getPhiInput(Phi, /*FromLastTrip=*/true)), 1, 0, Next);
    if (Next.Terms != std::map<Register, int64_t>{{Reg, 1}})
      return std::nullopt;
    Step = SignExtend64<32>(Step + Factor * Next.Constant);
  }
  return Step;
}

void LoopGraphBuilder::addMemoryEdges() {
  struct LoopAccess {
    unsigned Index;
    MemoryAccess Access;
    LinearAddress Address;
    std::optional<int64_t> Step;
  };
  std::vector<LoopAccess> Accesses;
  for (auto [Index, N] : enumerate(Graph.Nodes)) {
    if (!N.MI->mayLoadOrStore())
      continue;
    LoopAccess &A = Accesses.emplace_back(LoopAccess{
        static_cast<unsigned>(Index), MemoryAccess(*N.MI, 0), {}, {}});
    if (A.Access.getBase().isFI())
      continue;
    accumulate(A.Access.getBase(), 1, 0, A.Address);
    A.Step = getStep(A.Address);
  }

  for (const LoopAccess &First : Accesses) {
    for (const LoopAccess &Later : Accesses) {
      if ((!First.Access.isStore() && !Later.Access.isStore()) ||
          !First.Access.mayShareObject(Later.Access))
        continue;
      bool AreComparable = First.Step && Later.Step &&
                           First.Address.Terms == Later.Address.Terms;
      for (int Distance : seq_inclusive(1, MaxStages)) {
        MemoryAccess::Overlap Overlap = MemoryAccess::Maybe;
        if (AreComparable)
          Overlap = First.Access.overlapsAt(
              Later.Access, Later.Address.Constant - First.Address.Constant +
                                Distance * *First.Step);
        if (Overlap == MemoryAccess::Never)
          continue;
        addEdge({First.Index, Later.Index,
                 getMemoryLatency(Graph.Nodes[First.Index],
                                  Later.Access.isStore(), Overlap),
                 Distance, false});
        break;
      }
    }
  }
}

/// Lays out the explicit pushes and pops of many trips, and takes the edges
/// that reach the last.
void LoopGraphBuilder::addQueueEdges(const Occupancy &Queues) {
  const tile::Generation &Gen =
      Loop.getParent()->getSubtarget<TileSubtarget>().getGeneration();
  SmallVector<std::pair<unsigned, QueueUse>> Uses;
  for (auto [Index, N] : enumerate(Graph.Nodes))
    if (std::optional<QueueUse> Use = QueueUse::get(*N.MI, Gen))
      if (!N.Floats && (Index == 0 || !Graph.Nodes[Index - 1].Floats))
        Uses.emplace_back(Index, *Use);

  DependenceGraph Trips;
  QueueDependences Dependences(Trips, Queues, Gen);
  for (int Trip : seq_inclusive(0, MaxStages)) {
    for (auto [Index, Use] : Uses) {
      Trips.push_back({Graph.Nodes[Index].MI, Graph.Nodes[Index].Needs, {}});
      Dependences.add(Use, /*Floats=*/false);
      if (Trip != MaxStages)
        continue;
      for (const Dependence &D : Trips.back().Predecessors)
        addEdge({Uses[D.From % Uses.size()].first, Index, D.Latency,
                 MaxStages - static_cast<int>(D.From / Uses.size()), false});
    }
  }
}

void LoopGraphBuilder::addSideEffectEdge() {
  SmallVector<unsigned> Ordered;
  for (auto [Index, N] : enumerate(Graph.Nodes))
    if (N.MI->hasUnmodeledSideEffects() &&
        lookupInstr(N.MI->getOpcode())->Unit == NoUnit)
      Ordered.push_back(Index);
  if (!Ordered.empty())
    addEdge({Ordered.back(), Ordered.front(), 0, 1, false});
}

LoopGraph Tile::buildLoopGraph(const MachineBasicBlock &Loop,
                               DependenceGraph Nodes, const Occupancy &Queues) {
  LoopGraphBuilder Builder(Loop, std::move(Nodes));
  Builder.addValueEdges();
  Builder.addMemoryEdges();
  Builder.addQueueEdges(Queues);
  Builder.addSideEffectEdge();
  return Builder.take();
}
