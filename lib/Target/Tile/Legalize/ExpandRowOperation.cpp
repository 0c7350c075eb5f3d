//===- ExpandRowOperation.cpp - llvm.tile loads and stores ----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Two rows of one access must not share a bank, so an access that might have
// such rows becomes several, each for some of the sublanes.
//
//===----------------------------------------------------------------------===//

#include "Expansions.h"
#include "tile/Target/Operations.h"

using namespace llvm;

namespace tile::legalize {

namespace {

/// Every operation on rows ends with a pointer, a stride or pattern, and the
/// sublanes that are enabled.
class RowOperation {
public:
  RowOperation(Emitter &E, CallInst &Call)
      : E(E), Info(*getCalledOperation(Call)), Name(Info.Name),
        Data(getOperands(E, Call)), Sublanes(Data.pop_back_val()),
        Rows(Data.pop_back_val()), Pointer(Data.pop_back_val()) {}

  Replacement expand();

private:
  bool isShuffled() const { return Name.ends_with(".shuffled"); }
  IRValue getRow(unsigned Sublane) const;
  /// Whether two of the sublanes in \p Group may need one bank.
  bool mayConflict(unsigned Group) const;
  void emit(StringRef As, IRValue At, IRValue Stride, unsigned Group);
  void splitIntoGroups();
  void splitIntoSublanes();
  void mergeAndStore();

  Emitter &E;
  const OperationInfo &Info;
  StringRef Name;
  IRValues Data;
  IRValue Sublanes, Rows, Pointer;
  IRValue Loaded = E.words(0);
};

} // namespace

IRValue RowOperation::getRow(unsigned Sublane) const {
  return isShuffled() ? Rows >> 4 * Sublane & 15 : Rows * Sublane;
}

bool RowOperation::mayConflict(unsigned Group) const {
  constexpr unsigned PatternRows = 16;
  int64_t Banks = E.getMachine().getGeneration().VmemBanks;
  Group &= Sublanes.known().value_or(-1);
  if (popcount(Group) < 2 || (isShuffled() && Banks >= PatternRows))
    return false;
  if (!Rows.known())
    return true;
  for (unsigned A = 0; A < NumSublanes; ++A)
    for (unsigned B = 0; B < A; ++B) {
      int64_t Distance = *(getRow(A) - getRow(B)).known();
      if ((Group >> A & Group >> B & 1) && Distance && Distance % Banks == 0)
        return true;
    }
  return false;
}

void RowOperation::emit(StringRef As, IRValue At, IRValue Stride,
                        unsigned Group) {
  IRValue Enabled = Sublanes & Group;
  if (Enabled.known() == 0)
    return;
  SmallVector<Value *> Arguments(Data.begin(), Data.end());
  Arguments.append({At, Stride, Enabled});
  // Disabled sublanes load as zero.
  if (IRValue Result = E.call(As, Arguments); Result.isVector())
    Loaded = Loaded | Result;
}

void RowOperation::splitIntoGroups() {
  unsigned Group = 0;
  for (unsigned Sublane = 0; Sublane < NumSublanes; ++Sublane) {
    if (mayConflict(Group | 1 << Sublane))
      emit(Name, Pointer, Rows, std::exchange(Group, 0));
    Group |= 1 << Sublane;
  }
  emit(Name, Pointer, Rows, Group);
}

void RowOperation::splitIntoSublanes() {
  StringRef Plain = Name;
  Plain.consume_back(".shuffled");
  for (unsigned Sublane = 0; Sublane < NumSublanes; ++Sublane) {
    IRValue Offset = (getRow(Sublane) - Sublane) << Log2_32(RowBytes);
    emit(Plain, E(E.CreatePtrAdd(Pointer, Offset)), E.scalar(1), 1 << Sublane);
  }
}

/// Stores parts of words with a mask that has only whole ones.
void RowOperation::mergeAndStore() {
  IRValue Condition = Data[1];
  IRValue Old = E.call("load", {Pointer, Rows, Sublanes});
  IRValue Merged = E.call("select" + Name.substr(Name.rfind('.')),
                          {Condition, Data[0], Old});
  E.call("store.masked", {Merged, Condition != 0, Pointer, Rows, Sublanes});
}

Replacement RowOperation::expand() {
  bool IsMissing = E.getMachine().findMissing(Info.Required).has_value();
  // With a stride of 0, each sublane must merge with what the last has stored.
  if (isShuffled() ? IsMissing
                   : !Rows.known() || (IsMissing && Rows.known() == 0))
    splitIntoSublanes();
  else if (IsMissing)
    mergeAndStore();
  else if (mayConflict(0xff))
    splitIntoGroups();
  else
    return std::nullopt;
  return Loaded;
}

Replacement expandRowOperation(Emitter &E, CallInst &Call) {
  return RowOperation(E, Call).expand();
}

} // namespace tile::legalize
