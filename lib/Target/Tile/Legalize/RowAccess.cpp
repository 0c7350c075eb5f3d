//===- RowAccess.cpp - Ranges of bytes in a memory of rows ----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A register of an unaligned range lies in nine rows. The lanes from the
// range's first lane on come from the first eight and the others from the last
// eight, so one rotation of the lanes serves both.
//
//===----------------------------------------------------------------------===//

#include "RowAccess.h"
#include "Registers.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace tile::legalize {

namespace {

/// Where a range lies in its rows.
class RowSpan {
public:
  explicit RowSpan(const ByteRange &Range);

  IRValue load(unsigned Register) const;
  void store(unsigned Register, IRValue Data,
             std::optional<IRValue> Mask) const;

private:
  /// Whether the range may pass a multiple of \p Unit bytes of memory at a
  /// place where it passes none of its own.
  bool mayStraddle(unsigned Unit) const;
  /// Whether the eight rows from \p Row on are certain to be all in the range.
  bool coversRows(unsigned Row) const { return sublanes(Row).known() == 0xff; }
  IRValue address(unsigned Row) const;
  IRValue sublanes(unsigned Row) const;
  IRValue loadRows(unsigned Row) const;
  IRValue bytesInRange(unsigned Register, IRValue FirstLane) const;
  void storeRows(unsigned Row, IRValue Data, IRValue Mask,
                 std::optional<IRValue> Lanes) const;
  void annotate(Instruction *Access) const;

  const ByteRange &Range;
  Emitter &E;
  /// The pointer's distance from the start of its row, and that in lanes.
  IRValue Offset, Lane;
  /// Its distance from the start of its word, in bits.
  IRValue Shift;
  IRValue FirstRow, EndRow;
};

} // namespace

ByteRange ByteRange::get(IRValue Pointer, Align Alignment, IRValue Size) {
  return {Pointer, Alignment, Size.like(0), Size,
          Size.known().value_or(1) % 4 == 0};
}

/// The pointer's remainder by \p Unit, as a constant if that is known.
static IRValue findRemainder(const ByteRange &Range, unsigned Unit) {
  Emitter &E = Range.Pointer.emitter();
  if (Range.Alignment >= Unit)
    return E.scalar(0);
  KnownBits Low =
      computeKnownBits(Range.Pointer, E.getDataLayout()).trunc(Log2_32(Unit));
  if (Low.isConstant())
    return E.scalar(Low.getConstant().getSExtValue() & (Unit - 1));
  return toInteger(Range.Pointer) & (Unit - 1);
}

RowSpan::RowSpan(const ByteRange &Range)
    : Range(Range), E(Range.Pointer.emitter()),
      Offset(findRemainder(Range, RowBytes)), Lane(Offset >> 2),
      Shift(findRemainder(Range, 4) << 3), FirstRow(E.scalar(0)),
      EndRow(E.scalar(1)) {
  unsigned RowBits = Log2_32(RowBytes);
  if (Range.Begin.known() != 0)
    FirstRow = (Offset + Range.Begin) >> RowBits;
  if (!Range.End.known() || Range.End.known() > Range.Alignment.value() ||
      Range.End.known() > RowBytes)
    EndRow = (Offset + Range.End + (RowBytes - 1)) >> RowBits;
  EndRow = choose(Range.Begin < Range.End, EndRow, FirstRow);
}

bool RowSpan::mayStraddle(unsigned Unit) const {
  std::optional<int64_t> Start = (Unit == 4 ? Shift >> 3 : Offset).known();
  if (Start == 0)
    return false;
  std::optional<int64_t> Size = Range.End.known();
  int64_t Room = Start ? Unit - *Start : Range.Alignment.value();
  return !Size || *Size > Room;
}

IRValue RowSpan::address(unsigned Row) const {
  IRValue Pointer = Range.Pointer;
  for (IRValue Step : {-Offset, E.scalar(Row * RowBytes)})
    if (Step.known() != 0)
      Pointer = E(E.CreatePtrAdd(Pointer, Step));
  return Pointer;
}

IRValue RowSpan::sublanes(unsigned Row) const {
  // Any alignment leaves at least this many whole rows in a constant range.
  if (Range.Begin.known() == 0 &&
      Range.End.known() > (Row + NumSublanes - 1) * RowBytes)
    return E.scalar(0xff);
  auto Below = [&](IRValue Bound) {
    return 1 << clamp(Bound - Row, 0, NumSublanes);
  };
  return Below(EndRow) - Below(FirstRow);
}

void RowSpan::annotate(Instruction *Access) const {
  if (!Range.Origin)
    return;
  Access->setAAMetadata(Range.Origin->getAAMetadata());
  if (auto *Load = dyn_cast<LoadInst>(Access))
    Load->setVolatile(Range.Origin->isVolatile());
  else
    cast<StoreInst>(Access)->setVolatile(Range.Origin->isVolatile());
}

IRValue RowSpan::loadRows(unsigned Row) const {
  if (Offset.known() != 0 || !coversRows(Row) ||
      Range.End.known() < (Row + NumSublanes) * RowBytes)
    return E.call("load", {address(Row), E.scalar(1), sublanes(Row)});
  LoadInst *Load = E.CreateAlignedLoad(E.getRegisterType(E.getInt32Ty()),
                                       address(Row), Align(RowBytes));
  annotate(Load);
  return E(Load);
}

IRValue RowSpan::load(unsigned Register) const {
  unsigned Row = Register * NumSublanes;
  IRValue Near = loadRows(Row);
  IRValue Far = mayStraddle(RowBytes) ? loadRows(Row + 1) : Near;
  auto WordsFrom = [&](IRValue First) {
    IRValue Lanes = E.rectangle(0, NumSublanes, First, NumLanes);
    return E.rotateLanes(choose(Lanes, Near, Far), -First);
  };
  IRValue Words = WordsFrom(Lane) >> E.splat(Shift);
  if (!mayStraddle(4))
    return Words;
  return Words | E.call("shl", {WordsFrom(Lane + 1), E.splat(32 - Shift)});
}

/// All ones in the bytes of a register that lie before the end of the range,
/// once its lanes have been rotated to start at \p FirstLane.
IRValue RowSpan::bytesInRange(unsigned Register, IRValue FirstLane) const {
  IRValue Left = Range.End - Register * RegisterBytes;
  if (Left.known() >= RegisterBytes)
    return E.words(-1);
  IRValue Word = E.iota();
  if (FirstLane.known() != 0)
    Word = (Word & -int(NumLanes)) |
           ((Word - E.splat(FirstLane)) & (NumLanes - 1));
  if (Range.WholeWords)
    return (Word < E.splat(sar(Left, 2))).resize(32, true);
  IRValue Bits = greater(E.splat(Left << 3) - (Word << 5), 0);
  return ~E.call("shl", {E.words(-1), Bits});
}

static IRValue wordsToMask(IRValue Words) {
  if (auto *Extend = dyn_cast<SExtInst>(Words.value()))
    return Words.emitter().operand(*Extend, 0);
  return Words != 0;
}

void RowSpan::storeRows(unsigned Row, IRValue Data, IRValue Mask,
                        std::optional<IRValue> Lanes) const {
  IRValue Pointer = address(Row), Stride = E.scalar(1);
  if (!Range.WholeWords || Shift.known() != 0) {
    E.call("store.masked.b8", {Data, Lanes ? choose(*Lanes, Mask, 0) : Mask,
                               Pointer, Stride, sublanes(Row)});
    return;
  }
  IRValue Enabled = Lanes ? wordsToMask(Mask) & *Lanes : wordsToMask(Mask);
  if (Enabled.known() == -1)
    annotate(E.CreateAlignedStore(Data, Pointer, Align(RowBytes)));
  else
    E.call("store.masked", {Data, Enabled, Pointer, Stride, E.scalar(0xff)});
}

void RowSpan::store(unsigned Register, IRValue Data,
                    std::optional<IRValue> Mask) const {
  unsigned Row = Register * NumSublanes;
  if (!Mask && Offset.known() == 0 && !coversRows(Row) &&
      Range.End.known().value_or(1) % RowBytes == 0) {
    E.call("store", {Data, address(Row), E.scalar(1), sublanes(Row)});
    return;
  }

  auto StoreFrom = [&](IRValue First,
                       function_ref<IRValue(IRValue)> ShiftBytes) {
    IRValue Words = ShiftBytes(E.rotateLanes(Data, First));
    IRValue Bytes = bytesInRange(Register, First);
    if (Mask)
      Bytes = Bytes & E.rotateLanes(*Mask, First);
    Bytes = ShiftBytes(Bytes);
    if (First.known() == 0 || !mayStraddle(RowBytes))
      return storeRows(Row, Words, Bytes, std::nullopt);
    storeRows(Row, Words, Bytes, E.rectangle(0, NumSublanes, First, NumLanes));
    storeRows(Row + 1, Words, Bytes, E.rectangle(0, NumSublanes, 0, First));
  };
  StoreFrom(Lane, [&](IRValue X) { return X << E.splat(Shift); });
  if (mayStraddle(4))
    StoreFrom(Lane + 1, [&](IRValue X) {
      return E.call("shr", {X, E.splat(32 - Shift)});
    });
}

IRValues loadBytes(const ByteRange &Range, unsigned Count) {
  RowSpan Place(Range);
  IRValues Registers;
  for (unsigned Register = 0; Register < Count; ++Register)
    Registers.push_back(Place.load(Register));
  return Registers;
}

void storeBytes(const ByteRange &Range, ArrayRef<IRValue> Registers,
                ArrayRef<IRValue> Masks) {
  RowSpan Place(Range);
  for (auto [Number, Data] : enumerate(Registers))
    Place.store(Number, Data,
                Masks.empty() ? std::nullopt : std::optional(Masks[Number]));
}

IRValue toInteger(IRValue X) {
  Emitter &E = X.emitter();
  if (!X.type()->isPtrOrPtrVectorTy())
    return X.bits();
  return E(E.CreatePtrToInt(X, E.getDataLayout().getIntPtrType(X.type())));
}

IRValue fromInteger(IRValue Integer, Type *Element) {
  Emitter &E = Integer.emitter();
  if (Element->isPointerTy())
    return E(
        E.CreateIntToPtr(Integer, Integer.type()->getWithNewType(Element)));
  return Integer.resize(Element->getScalarSizeInBits()).bitcast(Element);
}

// Going by halves keeps the code for a huge integer near linear in its width.
static void splitIntoWords(IRValue Integer, IRValues &Words) {
  if (Integer.width() <= 32)
    return Words.push_back(Integer.resize(32));
  unsigned Low = PowerOf2Ceil(Integer.width()) / 2;
  splitIntoWords(Integer.resize(Low), Words);
  splitIntoWords((Integer >> Low).resize(Integer.width() - Low), Words);
}

static IRValue joinWords(ArrayRef<IRValue> Registers, unsigned First,
                         unsigned Bits) {
  if (Bits <= 32)
    return extractWord(Registers, Registers[0].emitter().scalar(First))
        .resize(Bits);
  unsigned Half = PowerOf2Ceil(Bits) / 2;
  IRValue Low = joinWords(Registers, First, Half).resize(Bits);
  return Low | joinWords(Registers, First + Half / 32, Bits - Half).resize(Bits)
                   << Half;
}

IRValues scalarToRegisters(IRValue Scalar) {
  Emitter &E = Scalar.emitter();
  IRValues Words, Registers;
  splitIntoWords(toInteger(Scalar), Words);
  for (auto [Number, Word] : enumerate(Words)) {
    IRValue Splat = E.splat(Word);
    if (Number % NumWords == 0)
      Registers.push_back(Splat);
    else
      Registers.back() =
          choose(E.iota() == Number % NumWords, Splat, Registers.back());
  }
  return Registers;
}

IRValue registersToScalar(ArrayRef<IRValue> Registers, Type *Ty) {
  const DataLayout &DL = Registers.front().emitter().getDataLayout();
  return fromInteger(joinWords(Registers, 0, DL.getTypeSizeInBits(Ty)), Ty);
}

} // namespace tile::legalize
