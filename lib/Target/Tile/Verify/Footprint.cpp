//===- Footprint.cpp - The bytes that an access touches -------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Verify/Footprint.h"
#include "TileInstrInfo.h"
#include "tile/Target/Machine.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/PseudoSourceValue.h"

using namespace llvm;
using namespace llvm::Tile;

Sample ScalarSampler::draw() {
  return {static_cast<uint32_t>(Random()), static_cast<uint32_t>(Random())};
}

Sample ScalarSampler::read(const MachineOperand &Operand, unsigned Depth) {
  if (Operand.isImm())
    return {static_cast<uint32_t>(Operand.getImm()),
            static_cast<uint32_t>(Operand.getImm())};
  if (Operand.isFI())
    return FrameObjects.try_emplace(Operand.getIndex(), draw()).first->second;
  if (!Operand.isReg())
    return draw();

  Register Reg = Operand.getReg();
  if (auto Known = Values.find(Reg); Known != Values.end())
    return Known->second;
  // In SSA form, values from before the code can be related too.
  constexpr unsigned MaxDepth = 64;
  const MachineRegisterInfo &MRI = Operand.getParent()->getMF()->getRegInfo();
  const MachineInstr *Def = Reg.isVirtual() ? MRI.getVRegDef(Reg) : nullptr;
  Sample Value = Def && Depth < MaxDepth ? evaluate(*Def, Depth + 1) : draw();
  write(Reg, Value);
  return Value;
}

Sample ScalarSampler::evaluate(const MachineInstr &MI, unsigned Depth) {
  auto Apply = [&](auto Function) -> Sample {
    if (getGuard(MI).getReg())
      return draw();
    Sample A = read(MI.getOperand(1), Depth), B = read(MI.getOperand(2), Depth);
    return {Function(A[0], B[0]), Function(A[1], B[1])};
  };
  switch (MI.getOpcode()) {
  case SADD:
    return Apply(std::plus());
  case SSUB:
    return Apply(std::minus());
  case SMUL:
    return Apply(std::multiplies());
  case SAND:
    return Apply(std::bit_and());
  case SXOR:
    return Apply(std::bit_xor());
  case SSHL:
    if (MI.getOperand(2).isImm())
      return Apply([](uint32_t A, uint32_t B) { return B < 32 ? A << B : 0; });
    return draw();
  default:
    return draw();
  }
}

Footprint::Footprint(const MachineInstr &MI, ScalarSampler &Scalars)
    : IsVector(findOperand(MI, OPERAND_ROW_OFFSET)) {
  findObjects(MI);
  unsigned Base = findOperand(MI, OPERAND_BASE).value_or(0);
  Address = Scalars.read(MI.getOperand(Base));
  for (uint32_t &Value : Address)
    Value += MI.getOperand(Base + 1).getImm();
  if (!IsVector) {
    Starts.push_back(0);
    return;
  }

  const MachineOperand &Rows = MI.getOperand(Base + 2);
  const MachineOperand &Enabled = MI.getOperand(Base + 3);
  bool IsPattern = !findOperand(MI, OPERAND_STRIDE);
  for (unsigned Sublane : seq(Rows.isImm() ? tile::NumSublanes : 0))
    if (!Enabled.isImm() || (Enabled.getImm() & 1 << Sublane))
      Starts.push_back(tile::RowBytes * (IsPattern
                                             ? Rows.getImm() >> 4 * Sublane & 15
                                             : Rows.getImm() * Sublane));
}

void Footprint::findObjects(const MachineInstr &MI) {
  if (!MI.hasOneMemOperand())
    return;
  const MachineMemOperand &Access = *MI.memoperands().front();
  if (const PseudoSourceValue *Slot = Access.getPseudoValue()) {
    IsSpill = !Slot->mayAlias(&MI.getMF()->getFrameInfo());
    if (IsSpill)
      Objects.push_back(Slot);
  } else if (Access.getValue()) {
    SmallVector<const Value *, 2> Found;
    getUnderlyingObjects(Access.getValue(), Found, /*LI=*/nullptr,
                         /*MaxLookup=*/0);
    if (all_of(Found, isIdentifiedObject))
      append_range(Objects, Found);
  }
}

bool Footprint::mayOverlap(const Footprint &Other) const {
  if (IsVector != Other.IsVector || IsSpill != Other.IsSpill)
    return false;
  if (!Objects.empty() && !Other.Objects.empty() &&
      none_of(Objects, [&](const void *Object) {
        return is_contained(Other.Objects, Object);
      }))
    return false;

  if (Starts.empty() || Other.Starts.empty())
    return true;
  uint32_t Distance = Other.Address[0] - Address[0];
  auto Known = maskTrailingOnes<uint32_t>(
      countr_zero(Distance - (Other.Address[1] - Address[1])));
  uint32_t Size = IsVector ? tile::RowBytes : 4;
  for (uint32_t Mine : Starts)
    for (uint32_t Theirs : Other.Starts)
      if (uint32_t Gap = Distance + Theirs - Mine;
          (Gap & Known) < Size || (-Gap & Known) < Size)
        return true;
  return false;
}
