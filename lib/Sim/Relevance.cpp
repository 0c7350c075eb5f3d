//===- Relevance.cpp - The values that decide timing ----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A backward analysis, like that of live variables: an operation is relevant if
// it writes what a relevant one reads, or what decides timing.
//
//===----------------------------------------------------------------------===//

#include "Relevance.h"
#include "Channels.h"
#include "MCTargetDesc/TileMCTargetDesc.h"
#include "llvm/MC/MCInstrInfo.h"

using namespace llvm;
using namespace llvm::Tile;
using namespace tile;
using namespace tile::sim;

namespace {
/// What an operation reads and writes, as numbers of places.
struct Flow {
  /// These decide timing, whatever becomes of the result.
  SmallVector<unsigned, 4> Decisive;
  SmallVector<unsigned, 4> Reads, Writes;
  /// Those of its writes that leave nothing of the old value.
  SmallVector<unsigned, 2> Replaces;

  void replace(unsigned Place) {
    Writes.push_back(Place);
    Replaces.push_back(Place);
  }
  void update(unsigned Place) {
    Reads.push_back(Place);
    Writes.push_back(Place);
  }
};

/// Numbers the places that hold values. Registers come first, by their codes.
class Places {
public:
  enum Kind : uint8_t {
    // What these hold is followed from point to point.
    StagedWeights,
    LatchedWeights,
    RightHalf,
    Accumulators,
    TransposedRows,
    RandomState,
    VmemSlot,
    SmemSlot,
    // These are relevant everywhere if they are anywhere.
    Queue,
    Buffer,
    /// Some part of an address space, and all of it.
    SomeMemory,
    AllMemory,
  };
  static constexpr unsigned Lasting = 1U << 31;

  unsigned get(Kind What, int64_t Number = 0) {
    unsigned &Count = What < Queue ? NumPassing : NumLasting;
    auto [Known, IsNew] = Numbers.try_emplace(
        {What, Number}, What < Queue ? Count : Count | Lasting);
    Count += IsNew;
    return Known->second;
  }

  unsigned NumPassing = sim::NoRegister + 1, NumLasting = 0;

private:
  DenseMap<std::pair<unsigned, int64_t>, unsigned> Numbers;
};

class Analysis {
public:
  Analysis(const Executable &Code, ArrayRef<FlowBlock> Blocks);
  Relevance run();

private:
  SmallVector<unsigned> findSlots(const Op &O, AddressSpace Space,
                                  unsigned Base);
  void addMemory(Flow &F, AddressSpace Space, uint32_t Buffer, bool IsWrite);
  void describeAccess(const Op &O, Flow &F);
  void describeCopy(const Op &O, Flow &F);
  void describeUnit(const Op &O, Flow &F);
  Flow describe(const Op &O);

  bool isWanted(unsigned Place, const BitVector &Live) const {
    return Place & Places::Lasting ? Wanted[Place - Places::Lasting]
                                   : Live[Place];
  }
  void want(unsigned Place, BitVector &Live);
  void stepBack(const FlowBlock::Bundle &Steps, BitVector &Live);

  const Executable &Code;
  ArrayRef<FlowBlock> Blocks;
  Channels Paths;
  Places Names;
  std::vector<Flow> Flows;
  BitVector Wanted;
  Relevance Result;
  bool HasChanged = true;
};
} // namespace

/// The rows or words of a stack that an access is known to reach.
SmallVector<unsigned> Analysis::findSlots(const Op &O, AddressSpace Space,
                                          unsigned Base) {
  std::optional<int32_t> Shift = Paths.getStackShift(O, Space);
  if (!Shift || O.Sources[Base] != Channels::getStackPointer(Space) ||
      O.Sources[Base + 1] != sim::NoRegister)
    return {};
  int64_t Address = *Shift + int64_t(int32_t(O.Numbers[Base + 1]));
  if (Space == SMEM)
    return {Names.get(Places::SmemSlot, Address >> 2)};
  if (O.Sources[Base + 2] != sim::NoRegister ||
      O.Sources[Base + 3] != sim::NoRegister)
    return {};
  bool IsShuffled = O.Opcode == VLD_SHUFFLE || O.Opcode == VST_SHUFFLE;
  uint32_t Step = O.Numbers[Base + 2];
  SmallVector<unsigned> Rows;
  for (int64_t Sublane : seq<int64_t>(NumSublanes)) {
    int64_t Row =
        IsShuffled ? Step >> 4 * Sublane & 15 : Sublane * int32_t(Step);
    if (O.Numbers[Base + 3] >> Sublane & 1)
      Rows.push_back(Names.get(Places::VmemSlot, Address + Row * RowBytes));
  }
  return Rows;
}

void Analysis::addMemory(Flow &F, AddressSpace Space, uint32_t Buffer,
                         bool IsWrite) {
  unsigned Some = Names.get(Places::SomeMemory, Space);
  unsigned All = Names.get(Places::AllMemory, Space);
  if (IsWrite)
    F.Writes.append(
        {All, Buffer == NoIndex ? Some : Names.get(Places::Buffer, Buffer)});
  else
    F.Reads.append(
        {Some, Buffer == NoIndex ? All : Names.get(Places::Buffer, Buffer)});
}

void Analysis::describeAccess(const Op &O, Flow &F) {
  ArrayRef<MCOperandInfo> Operands = getInstrInfo().get(O.Opcode).operands();
  auto Has = [&](unsigned Type) {
    return is_contained(
        map_range(Operands, std::mem_fn(&MCOperandInfo::OperandType)), Type);
  };
  AddressSpace Space = Has(OPERAND_ROW_OFFSET) ? VMEM : SMEM;
  bool IsWrite = O.Result == sim::NoRegister;
  unsigned Base = O.Opcode == VST_MASKED ? 2 : IsWrite;
  append_range(F.Decisive, drop_begin(O.Sources, Base));
  SmallVector<unsigned> Slots = findSlots(O, Space, Base);
  if (Slots.empty())
    return addMemory(F, Space, O.Buffers[0], IsWrite);
  append_range(IsWrite ? F.Writes : F.Reads, Slots);
  if (O.Opcode == VST || O.Opcode == VST_SHUFFLE || O.Opcode == SST)
    append_range(F.Replaces, Slots);
  if (IsWrite)
    F.Writes.push_back(Names.get(Places::AllMemory, Space));
  else
    F.Reads.push_back(Names.get(Places::SomeMemory, Space));
}

void Analysis::describeCopy(const Op &O, Flow &F) {
  StringRef Spaces = lookupInstr(O.Opcode)->Mnemonic;
  if (!Spaces.consume_front("dma."))
    return;
  auto [Target, Source] = Spaces.split('.');
  if (std::optional<AddressSpace> Space = parseSpaceKeyword(Target))
    addMemory(F, *Space, O.Buffers[0], /*IsWrite=*/true);
  if (std::optional<AddressSpace> Space = parseSpaceKeyword(Source))
    addMemory(F, *Space, O.Buffers[1], /*IsWrite=*/false);
}

void Analysis::describeUnit(const Op &O, Flow &F) {
  const InstrRecord &Record = *lookupInstr(O.Opcode);
  auto Own = [&](Places::Kind What) { return Names.get(What, O.Unit); };
  unsigned Results = Channels::countResults(O, Code.getGeneration());
  // A push and its pop both use the queue of values, or neither does.
  if (Results != 0 || (Record.IsPop && O.Opcode != MXU_READ))
    F.update(Names.get(Places::Queue, Paths.getQueueGroup(O)));
  if (Record.Unit == Xlu && !Record.IsPop && Record.Results == 0) {
    F.update(Own(Places::TransposedRows));
    if (Results != 0)
      F.replace(Own(Places::TransposedRows));
  }
  if (Record.Unit != Mxu || O.Opcode == MXU_POP)
    return;
  if (Record.Required.contains(Feature::MxuAccumulators)) {
    F.update(Own(Places::Accumulators));
    F.Decisive.push_back(O.Sources[O.Opcode != MXU_READ]);
  }
  if (O.Opcode == MXU_PREPARE) {
    F.replace(Own(Places::RightHalf));
  } else if (O.Opcode == MXU_LATCH) {
    F.Reads.push_back(Own(Places::StagedWeights));
    F.replace(Own(Places::LatchedWeights));
    F.Replaces.push_back(Own(Places::StagedWeights));
  } else if (O.Opcode != MXU_READ) {
    F.Reads.push_back(Own(Places::RightHalf));
    F.Replaces.push_back(Own(Places::RightHalf));
    if (Record.Results == 0)
      F.update(Own(Places::StagedWeights));
    else
      F.Reads.push_back(Own(Places::LatchedWeights));
  }
}

Flow Analysis::describe(const Op &O) {
  Flow F;
  F.Decisive.push_back(O.Guard);
  append_range(F.Reads, O.Sources);
  if (O.Result != sim::NoRegister)
    F.replace(O.Result);
  const MCInstrDesc &Desc = getInstrInfo().get(O.Opcode);
  if (O.UnitKind != NoUnit) {
    describeUnit(O, F);
  } else if (O.Opcode == VPRNG || O.Opcode == VPRNG_SEED) {
    F.update(Names.get(Places::RandomState));
  } else if (any_of(Desc.operands(), [](const MCOperandInfo &Operand) {
               return Operand.OperandType == OPERAND_BASE;
             })) {
    describeAccess(O, F);
  } else if (O.Result == sim::NoRegister || Desc.hasUnmodeledSideEffects() ||
             Desc.isCall() || O.Result == Channels::getStackPointer(VMEM) ||
             O.Result == Channels::getStackPointer(SMEM)) {
    append_range(F.Decisive, O.Sources);
    describeCopy(O, F);
  }
  if (O.Opcode == HOST_RECEIVE)
    addMemory(F, HBM, NoIndex, /*IsWrite=*/true);
  return F;
}

Analysis::Analysis(const Executable &Code, ArrayRef<FlowBlock> Blocks)
    : Code(Code), Blocks(Blocks), Paths(Code, Blocks),
      Flows(Code.getProgram().Operations.size()) {
  for (const Op &O : Code.getOperations())
    Flows[O.Index] = describe(O);
}

void Analysis::want(unsigned Place, BitVector &Live) {
  HasChanged |= Place & Places::Lasting && !isWanted(Place, Live);
  (Place & Places::Lasting ? Wanted : Live).set(Place & ~Places::Lasting);
}

void Analysis::stepBack(const FlowBlock::Bundle &Steps, BitVector &Live) {
  // A bundle reads its registers before it writes any. A watch may also see
  // what the operations before it write.
  SmallVector<unsigned, 32> Registers;
  for (auto [O, IsCertain] : reverse(Steps)) {
    const Flow &F = Flows[O->Index];
    if (!Result.Operations[O->Index] && any_of(F.Writes, [&](unsigned Place) {
          return isWanted(Place, Live);
        })) {
      Result.Operations.set(O->Index);
      HasChanged = true;
    }
    if (IsCertain)
      for (unsigned Place : F.Replaces)
        Live.reset(Place);
    append_range(Registers, F.Decisive);
    if (O->IsFreeWatch)
      for (unsigned Place : F.Decisive)
        want(Place, Live);
    if (!Result.Operations[O->Index])
      continue;
    for (unsigned Place : F.Reads)
      if (Place <= sim::NoRegister)
        Registers.push_back(Place);
      else
        want(Place, Live);
  }
  for (unsigned Register : Registers)
    Live.set(Register);
}

Relevance Analysis::run() {
  SmallVector<std::array<unsigned, 2>> Holders;
  for (auto [Index, Buffer] : enumerate(Code.getInfo().Buffers))
    Holders.push_back({Names.get(Places::Buffer, Index),
                       Names.get(Places::AllMemory, Buffer.Space)});
  Wanted.resize(Names.NumLasting);
  Result.Operations.resize(Flows.size());
  std::vector<BitVector> AtStart(Blocks.size(), BitVector(Names.NumPassing));
  while (std::exchange(HasChanged, false))
    for (auto [Block, Known] : zip(reverse(Blocks), reverse(AtStart))) {
      BitVector Live(Names.NumPassing);
      for (unsigned Next : Block.Successors)
        Live |= AtStart[Next];
      for (const FlowBlock::Bundle &Steps : reverse(Block.Bundles))
        stepBack(Steps, Live);
      HasChanged |= Live != Known;
      Known = std::move(Live);
    }
  for (auto [Own, All] : Holders)
    Result.Buffers.push_back(isWanted(Own, {}) || isWanted(All, {}));
  return std::move(Result);
}

Relevance sim::findRelevance(const Executable &Code, uint32_t Entry) {
  if (auto Blocks = buildFlowGraph(Code, Entry))
    return Analysis(Code, *Blocks).run();
  return {BitVector(Code.getProgram().Operations.size(), true),
          BitVector(Code.getInfo().Buffers.size(), true)};
}
