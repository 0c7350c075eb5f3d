//===- ExpandAccess.cpp - Memory accesses without an instruction ----------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Expansions.h"
#include "RowAccess.h"

using namespace llvm;

namespace tile::legalize {

static bool isInVMEM(const Value *Pointer) {
  return Pointer->getType()->getPointerAddressSpace() == VMEM;
}

/// Calls \p Visit with the number, address and alignment of each member.
static void forEachMember(IRValue Pointer, Align Alignment, Type *Aggregate,
                          function_ref<void(unsigned, Value *, Align)> Visit) {
  Emitter &E = Pointer.emitter();
  for (unsigned Member = 0; Member < countMembers(Aggregate); ++Member) {
    int64_t Offset = E.getDataLayout().getIndexedOffsetInType(
        Aggregate, {E.getInt32(0), E.getInt32(Member)});
    Visit(Member, E.CreatePtrAdd(Pointer, E.getInt32(Offset)),
          commonAlignment(Alignment, Offset));
  }
}

namespace {

/// A vector whose elements are loaded or stored one at a time.
struct ElementAccess {
  /// What is stored, or what the disabled elements of a load keep.
  IRValue Data;
  bool Stores;
  /// A pointer to the first element, or one to each.
  IRValue Pointer;
  Align Alignment;
  std::optional<IRValue> Mask = std::nullopt;
  /// Whether disabled elements take no room in memory.
  bool Compressed = false;
};

} // namespace

static IRValue addressOf(const ElementAccess &Access, IRValue Index) {
  Emitter &E = Index.emitter();
  if (Access.Pointer.isVector())
    return E(E.CreateExtractElement(Access.Pointer, Index));
  uint64_t Size =
      E.getDataLayout().getTypeStoreSize(Access.Data.type()->getScalarType());
  return E(E.CreatePtrAdd(Access.Pointer, Index * Size));
}

static Value *accessElements(const ElementAccess &Access) {
  Emitter &E = Access.Data.emitter();
  Type *Element = Access.Data.type()->getScalarType();
  Align Alignment = Access.Alignment;
  if (!Access.Pointer.isVector())
    Alignment =
        commonAlignment(Alignment, E.getDataLayout().getTypeStoreSize(Element));

  auto Step = [&](IRValue Index, ArrayRef<IRValue> State) -> IRValues {
    IRValue Enabled = E.scalar(1), Done = State[1];
    if (Access.Mask)
      Enabled = E(E.CreateExtractElement(*Access.Mask, Index)).resize(32);
    auto Move = [&](IRValue, ArrayRef<IRValue> Data) -> IRValues {
      IRValue Address = addressOf(Access, Access.Compressed ? Done : Index);
      if (!Access.Stores)
        return {E(E.CreateInsertElement(
            Data[0], E.CreateAlignedLoad(Element, Address, Alignment), Index))};
      E.CreateAlignedStore(E.CreateExtractElement(Access.Data, Index), Address,
                           Alignment);
      return IRValues(Data);
    };
    return {E.repeat(Enabled, State[0], Move)[0], Done + Enabled};
  };
  return E.repeat(countElements(Access.Data.type()), {Access.Data, E.scalar(0)},
                  Step)[0];
}

static bool hasWholeByteElements(Emitter &E, Type *Vector) {
  return E.getDataLayout().typeSizeEqualsStoreSize(Vector->getScalarType());
}

static Type *getIntegerOfSize(Emitter &E, Type *Ty) {
  return E.getIntNTy(E.getDataLayout().getTypeSizeInBits(Ty));
}

static ByteRange getRange(Emitter &E, Instruction &Access) {
  uint64_t Size = E.getDataLayout().getTypeStoreSize(getLoadStoreType(&Access));
  return ByteRange::get(E(getLoadStorePointerOperand(&Access)),
                        getLoadStoreAlignment(&Access), E.scalar(Size));
}

static Replacement expandLoad(Emitter &E, LoadInst &Load) {
  Type *Ty = Load.getType();
  IRValue Pointer = E(Load.getPointerOperand());
  if (Ty->isAggregateType()) {
    Value *Result = PoisonValue::get(Ty);
    forEachMember(Pointer, Load.getAlign(), Ty,
                  [&](unsigned Member, Value *Address, Align Alignment) {
                    Type *Field = ExtractValueInst::getIndexedType(Ty, Member);
                    Result = E.CreateInsertValue(
                        Result, E.CreateAlignedLoad(Field, Address, Alignment),
                        Member);
                  });
    return Result;
  }
  if (Ty->isVectorTy() == isInVMEM(Pointer))
    return std::nullopt;
  if (!Ty->isVectorTy()) {
    ByteRange Range = getRange(E, Load);
    unsigned Count = divideCeil(*Range.End.known(), RegisterBytes);
    return registersToScalar(loadBytes(Range, Count), Ty);
  }
  if (hasWholeByteElements(E, Ty))
    return accessElements(
        {E(PoisonValue::get(Ty)), false, Pointer, Load.getAlign()});
  return E.CreateBitCast(
      E.CreateAlignedLoad(getIntegerOfSize(E, Ty), Pointer, Load.getAlign()),
      Ty);
}

static Replacement expandStore(Emitter &E, StoreInst &Store) {
  IRValue Data = E(Store.getValueOperand()),
          Pointer = E(Store.getPointerOperand());
  Type *Ty = Data.type();
  if (Ty->isAggregateType())
    forEachMember(Pointer, Store.getAlign(), Ty,
                  [&](unsigned Member, Value *Address, Align Alignment) {
                    E.CreateAlignedStore(E.CreateExtractValue(Data, Member),
                                         Address, Alignment);
                  });
  else if (Ty->isVectorTy() == isInVMEM(Pointer))
    return std::nullopt;
  else if (!Ty->isVectorTy())
    storeBytes(getRange(E, Store), scalarToRegisters(Data));
  else if (hasWholeByteElements(E, Ty))
    accessElements({Data, true, Pointer, Store.getAlign()});
  else
    E.CreateAlignedStore(E.CreateBitCast(Data, getIntegerOfSize(E, Ty)),
                         Pointer, Store.getAlign());
  return nullptr;
}

static Replacement expandMasked(Emitter &E, IntrinsicInst &Call, bool Stores) {
  unsigned PointerNumber = Stores ? 1 : 0;
  ElementAccess Access{E.operand(Call, Stores ? 0 : 2), Stores,
                       E.operand(Call, PointerNumber),
                       Call.getParamAlign(PointerNumber).valueOrOne(),
                       E.operand(Call, PointerNumber + 1)};
  Intrinsic::ID ID = Call.getIntrinsicID();
  Access.Compressed = ID == Intrinsic::masked_expandload ||
                      ID == Intrinsic::masked_compressstore;
  if (!Access.Pointer.isVector() && !Access.Compressed &&
      isInVMEM(Access.Pointer))
    return std::nullopt;
  return accessElements(Access);
}

/// Copies or fills \p Size bytes at \p Offset, all of which are read before any
/// is written.
static void movePiece(Emitter &E, MemIntrinsic &Call, IRValue Offset,
                      IRValue Size, unsigned MaxSize, bool InRows) {
  auto Locate = [&](Value *Pointer, MaybeAlign Alignment) {
    ByteRange Range = ByteRange::get(
        E(Offset.known() == 0 ? Pointer : E.CreatePtrAdd(Pointer, Offset)),
        commonAlignment(Alignment.valueOrOne(), MaxSize), Size);
    Range.WholeWords = E(Call.getLength()).known().value_or(1) % 4 == 0;
    return Range;
  };
  Type *Unit = E.getIntNTy(InRows ? 32 : 8 * MaxSize);
  ByteRange To = Locate(Call.getRawDest(), Call.getDestAlign());
  std::optional<IRValue> Data;
  if (auto *Fill = dyn_cast<MemSetInst>(&Call)) {
    Data = (E(Fill->getValue()).resize(32) * 0x01010101)
               .resize(Unit->getIntegerBitWidth());
    if (InRows)
      Data = E.splat(*Data);
  } else {
    auto &Copy = cast<MemTransferInst>(Call);
    ByteRange From = Locate(Copy.getRawSource(), Copy.getSourceAlign());
    Data = InRows ? loadBytes(From, 1).front()
                  : E(E.CreateAlignedLoad(Unit, From.Pointer, From.Alignment));
  }
  if (InRows)
    storeBytes(To, *Data);
  else
    E.CreateAlignedStore(*Data, To.Pointer, To.Alignment);
}

/// Moves a register at a time within VMEM, and else a word or a byte.
static void expandBulk(Emitter &E, MemIntrinsic &Call) {
  auto *Copy = dyn_cast<MemTransferInst>(&Call);
  Value *To = Call.getRawDest(), *From = Copy ? Copy->getRawSource() : To;
  IRValue Length = E(Call.getLength()).resize(32);
  bool InRows = isInVMEM(To) && isInVMEM(From);
  unsigned Piece = RegisterBytes;
  if (!InRows)
    Piece = Length.known().value_or(1) % 4 == 0 ? 4 : 1;

  IRValue Count = (Length + (Piece - 1)) >> Log2_32(Piece);
  IRValue Backwards = E(E.getFalse());
  if (isa<MemMoveInst>(Call) && To->getType() == From->getType() &&
      Count.known() != 1)
    Backwards = E(E.CreateICmpUGT(To, From));
  E.repeat(Count, {}, [&](IRValue Step, ArrayRef<IRValue>) -> IRValues {
    IRValue Offset = choose(Backwards, Count - 1 - Step, Step)
                     << Log2_32(Piece);
    bool Whole = Length.known().value_or(-1) % Piece == 0;
    movePiece(E, Call, Offset,
              Whole ? E.scalar(Piece) : lesser(Length - Offset, Piece), Piece,
              InRows);
    return {};
  });
}

Replacement expandAccess(Emitter &E, Instruction &I) {
  if (auto *Load = dyn_cast<LoadInst>(&I))
    return expandLoad(E, *Load);
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return expandStore(E, *Store);
  if (auto *Bulk = dyn_cast<MemIntrinsic>(&I)) {
    expandBulk(E, *Bulk);
    return nullptr;
  }
  switch (getIntrinsic(I)) {
  case Intrinsic::masked_load:
  case Intrinsic::masked_gather:
  case Intrinsic::masked_expandload:
    return expandMasked(E, cast<IntrinsicInst>(I), /*Stores=*/false);
  case Intrinsic::masked_store:
  case Intrinsic::masked_scatter:
  case Intrinsic::masked_compressstore:
    return expandMasked(E, cast<IntrinsicInst>(I), /*Stores=*/true);
  default:
    return std::nullopt;
  }
}

} // namespace tile::legalize
