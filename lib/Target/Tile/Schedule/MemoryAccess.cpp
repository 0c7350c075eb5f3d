//===- MemoryAccess.cpp - What a load or store touches --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Schedule/MemoryAccess.h"
#include "TileInstrInfo.h"
#include "tile/Target/Machine.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/CodeGen/PseudoSourceValue.h"

using namespace llvm;
using namespace llvm::Tile;

SmallVector<const Value *, 2>
Tile::findObjects(const MachineMemOperand &Access) {
  constexpr unsigned MaxSteps = 32;
  SmallVector<const Value *, 2> Objects;
  if (const Value *Pointer = Access.getValue())
    getUnderlyingObjects(Pointer, Objects, /*LI=*/nullptr, MaxSteps);
  return Objects;
}

MemoryAccess::MemoryAccess(const MachineInstr &MI, int BaseVersion)
    : MI(&MI), BaseVersion(BaseVersion),
      IsVector(findOperand(MI, OPERAND_ROW_OFFSET).has_value()) {
  unsigned BaseIndex = findOperand(MI, OPERAND_BASE).value_or(0);
  Base = &MI.getOperand(BaseIndex);
  const MachineRegisterInfo &MRI = MI.getMF()->getRegInfo();
  if (Base->isReg() && Base->getReg().isVirtual() && MRI.isSSA())
    LowBits = Congruence::find(Base->getReg(), MRI);
  identifyObjects();
  findExtent(BaseIndex);
}

void MemoryAccess::identifyObjects() {
  if (!MI->hasOneMemOperand())
    return;
  const MachineMemOperand &Access = **MI->memoperands_begin();
  const PseudoSourceValue *Slot = Access.getPseudoValue();
  IsSpill = Slot && !Slot->mayAlias(&MI->getMF()->getFrameInfo());
  if (IsSpill) {
    Objects.push_back(Slot);
    return;
  }
  SmallVector<const Value *, 2> Found = findObjects(Access);
  if (all_of(Found, isIdentifiedObject))
    append_range(Objects, Found);
}

void MemoryAccess::findExtent(unsigned BaseIndex) {
  int64_t Offset = MI->getOperand(BaseIndex + 1).getImm();
  if (!IsVector) {
    Begin = Offset;
    End = Offset + 4;
    HasExtent = true;
    return;
  }

  const MachineOperand &Rows = MI->getOperand(BaseIndex + 2);
  const MachineOperand &Sublanes = MI->getOperand(BaseIndex + 3);
  if (!Rows.isImm())
    return;
  bool IsStrided = findOperand(*MI, OPERAND_STRIDE).has_value();
  for (int64_t Sublane : seq<int64_t>(tile::NumSublanes)) {
    if (Sublanes.isImm() && (Sublanes.getImm() >> Sublane & 1) == 0)
      continue;
    int64_t Row = IsStrided ? Sublane * Rows.getImm()
                            : Rows.getImm() >> (4 * Sublane) & 15;
    int64_t Address = Offset + Row * tile::RowBytes;
    Begin = HasExtent ? std::min(Begin, Address) : Address;
    End = std::max(HasExtent ? End : Address, Address + tile::RowBytes);
    HasExtent = true;
  }
}

bool MemoryAccess::mayShareObject(const MemoryAccess &Other) const {
  auto IsShared = [&](const void *Object) {
    return is_contained(Other.Objects, Object);
  };
  return IsVector == Other.IsVector && IsSpill == Other.IsSpill &&
         (Objects.empty() || Other.Objects.empty() ||
          any_of(Objects, IsShared));
}

MemoryAccess::Overlap MemoryAccess::overlapsAt(const MemoryAccess &Other,
                                               int64_t Distance) const {
  if (!HasExtent || !Other.HasExtent)
    return Maybe;
  // Addresses wrap around.
  int64_t OtherBegin = Begin + SignExtend64<32>(Other.Begin + Distance - Begin);
  int64_t OtherEnd = OtherBegin + Other.End - Other.Begin;
  return Begin < OtherEnd && OtherBegin < End ? Surely : Never;
}

bool MemoryAccess::differsInLowBits(const MemoryAccess &Other) const {
  if (!LowBits.Root || LowBits.Root != Other.LowBits.Root ||
      LowBits.Scale != Other.LowBits.Scale || !HasExtent || !Other.HasExtent)
    return false;
  int64_t Period = int64_t(1) << std::min(LowBits.Bits, Other.LowBits.Bits);
  int64_t Gap = mod(
      Other.Begin + Other.LowBits.Offset - (Begin + LowBits.Offset), Period);
  return Gap >= End - Begin && Gap + Other.End - Other.Begin <= Period;
}

MemoryAccess::Overlap MemoryAccess::overlaps(const MemoryAccess &Other) const {
  if (!mayShareObject(Other))
    return Never;
  if (BaseVersion == Other.BaseVersion && Base->isIdenticalTo(*Other.Base))
    return overlapsAt(Other, 0);
  return differsInLowBits(Other) ? Never : Maybe;
}
