//===- SplitVector.cpp - A vector of any type, held in registers ----------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SplitVector.h"
#include "Registers.h"
#include "RowAccess.h"
#include "tile/Support/Check.h"
#include "llvm/IR/Constants.h"

using namespace llvm;

namespace tile::legalize {

using Word = std::optional<uint32_t>;

Spread::Spread(const DataLayout &DL, Type *Vector, unsigned Packing)
    : Elements(countElements(Vector)),
      Bits(DL.getTypeSizeInBits(Vector->getScalarType())), Packing(Packing) {}

unsigned Spread::getNaturalPacking(const Type *Vector) {
  unsigned Bits = Vector->getScalarSizeInBits();
  return Bits == 8 || Bits == 16 ? 32 / Bits : 1;
}

unsigned Spread::getSlot(unsigned Element) const {
  unsigned Group = NumWords * Packing;
  return alignDown(Element, Group) + Element % Packing * NumWords +
         Element % Group / Packing;
}

IRValue Spread::getSlot(IRValue Element) const {
  if (Packing == 1)
    return Element;
  int Group = NumWords * Packing;
  return (Element & -Group) | (Element & (Packing - 1)) << Log2_32(NumWords) |
         (Element & (Group - 1)) >> Log2_32(Packing);
}

std::optional<unsigned> Spread::getElement(unsigned Register,
                                           unsigned Word) const {
  unsigned Element = alignDown(Register, Packing) * NumWords + Word * Packing +
                     Register % Packing;
  return Element < Elements ? std::optional(Element) : std::nullopt;
}

Limbs SplitVector::getLimbs(unsigned Register) const {
  if (Layout.Bits == 1)
    return {{Parts[Register].front().resize(32, true)}, 32};
  return {Parts[Register], Layout.Bits};
}

void SplitVector::append(ArrayRef<IRValue> Words) {
  if (Layout.Bits == 1 && Words.front().width() != 1)
    Parts.push_back({(Words.front() & 1) != 0});
  else
    Parts.emplace_back(Words);
}

SplitVector SplitVector::resize(unsigned Bits, bool Signed) const {
  if (Bits == Layout.Bits)
    return *this;
  SplitVector Result{Layout};
  Result.Layout.Bits = Bits;
  for (const IRValues &Part : Parts) {
    Limbs Source = Layout.Bits == 1 ? Limbs{{Part[0].resize(32, Signed)}, 32}
                                    : Limbs{Part, Layout.Bits};
    Result.append(Source.resize(Bits, Signed).Words);
  }
  return Result;
}

std::pair<IRValue, IRValue> SplitVector::findSetRange() const {
  Emitter &E = Parts[0][0].emitter();
  auto FindGreatest = [&](function_ref<IRValue(IRValue)> Key) {
    IRValue Greatest = E.words(0);
    for (unsigned Register = 0; Register < Parts.size(); ++Register) {
      IRValue Element = (E.iota() << Log2_32(Layout.Packing)) +
                        (alignDown(Register, Layout.Packing) * NumWords +
                         Register % Layout.Packing);
      IRValue Set = Parts[Register][0] & (Element < Layout.Elements);
      Greatest = greater(Greatest, choose(Set, Key(Element), 0));
    }
    for (unsigned Distance = 1; Distance < NumSublanes; Distance *= 2)
      Greatest = greater(Greatest, E.rotateSublanes(Greatest, Distance));
    return E.call("extract",
                  {E.call("xlu.max.f32", {Greatest.toFloat()}).toInt()});
  };
  IRValue Remaining =
      FindGreatest([&](IRValue I) { return Layout.Elements - I; });
  return {Layout.Elements - Remaining,
          FindGreatest([](IRValue I) { return I + 1; })};
}

SplitVector SplitVector::getSplat(IRValue Scalar, const Spread &Layout) {
  Emitter &E = Scalar.emitter();
  if (isa<UndefValue>(Scalar.value()))
    Scalar = E(Constant::getNullValue(Scalar.type()));
  IRValues Part;
  if (Layout.Bits == 1 || Scalar.type()->isFloatTy())
    Part = {E.splat(Scalar).bits()};
  else
    for (unsigned Bit = 0; Bit < Layout.Bits; Bit += 32)
      Part.push_back(E.splat((toInteger(Scalar) >> Bit).resize(32)));
  return {Layout, std::vector(Layout.countRegisters(), Part)};
}

SplitVector SplitVector::getConstant(Emitter &E, Constant *Vector,
                                     const Spread &Layout) {
  if (isa<UndefValue>(Vector))
    Vector = Constant::getNullValue(Vector->getType());
  if (Constant *Element = Vector->getSplatValue(/*AllowPoison=*/true))
    return getSplat(E(Element), Layout);

  std::vector<std::optional<APInt>> Numbers(Layout.Elements);
  SmallVector<unsigned> Addresses;
  for (unsigned Index = 0; Index < Layout.Elements; ++Index) {
    Constant *Element = Vector->getAggregateElement(Index);
    if (auto *Int = dyn_cast<ConstantInt>(Element))
      Numbers[Index] = Int->getValue();
    else if (auto *Float = dyn_cast<ConstantFP>(Element))
      Numbers[Index] = Float->getValue().bitcastToAPInt();
    else if (!isa<UndefValue>(Element))
      Addresses.push_back(Index);
  }

  SplitVector Result{Layout};
  for (unsigned Register = 0; Register < Layout.countRegisters(); ++Register) {
    IRValues &Part = Result.Parts.emplace_back();
    for (unsigned Bit = 0; Bit < Layout.Bits; Bit += 32) {
      auto Table = [&](unsigned Position) -> Word {
        std::optional<unsigned> Index = Layout.getElement(Register, Position);
        if (!Index || !Numbers[*Index])
          return std::nullopt;
        return Numbers[*Index]->extractBitsAsZExtValue(
            std::min(32U, Layout.Bits - Bit), Bit);
      };
      Part.push_back(Layout.Bits == 1 ? constantMask(E, Table)
                                      : constantWords(E, Table));
    }
  }
  for (unsigned Index : Addresses)
    Result =
        Result.insert(E.scalar(Index), E(Vector->getAggregateElement(Index)));
  return Result;
}

/// Splits an image whose elements are already at their positions.
static SplitVector unpack(ArrayRef<IRValue> Image, const Spread &Layout) {
  SplitVector Result{Layout, {}, IRValues(Image)};
  for (IRValue Words : Image)
    for (unsigned Bit = 0; Bit < 32; Bit += Layout.Bits)
      Result.Parts.push_back({Words >> Bit});
  return Result;
}

/// Collects from an image the limbs of a register that start at bit \p Bit of
/// their elements. A limb may begin in one word and end in the next.
static IRValue gatherLimbs(ArrayRef<IRValue> Image, const Spread &Layout,
                           unsigned Register, unsigned Bit) {
  Emitter &E = Image.front().emitter();
  unsigned Width = std::min(32U, Layout.Bits - Bit);
  auto ForEach = [&](auto Describe) {
    return [=](unsigned Position) -> Word {
      if (std::optional<unsigned> Index = Layout.getElement(Register, Position))
        return Describe(*Index * Layout.Bits + Bit);
      return std::nullopt;
    };
  };
  auto Shift = ForEach([](unsigned Start) { return Start % 32; });
  auto First = ForEach([](unsigned Start) { return Start / 32; });
  auto Second = ForEach([=](unsigned Start) -> Word {
    return Start % 32 + Width > 32 ? Word(Start / 32 + 1) : std::nullopt;
  });
  IRValue Amount = constantWords(E, Shift);
  IRValue Low = shuffleWords(Image, First) >> Amount;
  IRValue High = shuffleWords(Image, Second);
  return High.known() == 0 ? Low : Low | E.call("shl", {High, 32 - Amount});
}

SplitVector SplitVector::fromImage(ArrayRef<IRValue> Image,
                                   const Spread &Layout) {
  if (Layout.Bits * Layout.Packing == 32)
    return unpack(Image, Layout);
  SplitVector Result{Layout, {}, IRValues(Image)};
  for (unsigned Register = 0; Register < Layout.countRegisters(); ++Register) {
    IRValues Part;
    for (unsigned Bit = 0; Bit < Layout.Bits; Bit += 32)
      Part.push_back(gatherLimbs(Image, Layout, Register, Bit));
    Result.append(Part);
  }
  return Result;
}

/// Joins elements that are already at their positions in the image.
static IRValue pack(ArrayRef<IRValues> Parts) {
  Emitter &E = Parts[0][0].emitter();
  if (Parts.size() == 1)
    return Parts[0][0];
  if (Parts.size() == 2)
    return E.call("pack.i.b16", {Parts[0][0], Parts[1][0]});
  return E.call("pack.i.b8",
                {pack({Parts[0], Parts[2]}), pack({Parts[1], Parts[3]})});
}

namespace {

/// A limb of an element, as it lies in the image.
struct Field {
  unsigned Element;
  unsigned Limb;
  /// Relative to the word in question, so negative if it starts in the last.
  int Start;
  int Width;
};

} // namespace

/// Lists the limbs that have bits in a word of the image.
static SmallVector<Field> listFields(const Spread &Layout, unsigned Word) {
  SmallVector<Field> Fields;
  for (unsigned Bit = 32 * Word; Bit < 32 * (Word + 1);) {
    unsigned Element = Bit / Layout.Bits, Limb = Bit % Layout.Bits / 32;
    if (Element >= Layout.Elements)
      break;
    unsigned Start = Element * Layout.Bits + 32 * Limb;
    unsigned Width = std::min(32U, Layout.Bits - 32 * Limb);
    Fields.push_back({Element, Limb, int(Start - 32 * Word), int(Width)});
    Bit = Start + Width;
  }
  return Fields;
}

/// Builds a register of the image from \p Limbs, the registers of each limb in
/// turn, with a shuffle for each field that a word can have.
static IRValue scatterLimbs(ArrayRef<IRValue> Limbs, const Spread &Layout,
                            unsigned Register) {
  Emitter &E = Limbs.front().emitter();
  std::vector<SmallVector<Field>> Fields;
  size_t MostFields = 0;
  for (unsigned Position = 0; Position < NumWords; ++Position) {
    Fields.push_back(listFields(Layout, Register * NumWords + Position));
    MostFields = std::max(MostFields, Fields.back().size());
  }

  IRValue Result = E.words(0);
  for (size_t Number = 0; Number < MostFields; ++Number) {
    auto ForEach = [&](auto Describe, Word Absent = std::nullopt) {
      return [=, &Fields](unsigned Position) -> Word {
        if (Number < Fields[Position].size())
          return Describe(Fields[Position][Number]);
        return Fields[Position].empty() ? std::nullopt : Absent;
      };
    };
    auto Source = ForEach([&](Field F) {
      return F.Limb * Layout.countRegisters() * NumWords +
             Layout.getSlot(F.Element);
    });
    auto Keep =
        ForEach([](Field F) { return maskTrailingOnes<uint32_t>(F.Width); }, 0);
    auto Down = ForEach([](Field F) { return std::max(-F.Start, 0); }, 0);
    auto Up = ForEach([](Field F) { return std::max(F.Start, 0); }, 0);
    IRValue Piece = shuffleWords(Limbs, Source) & constantWords(E, Keep);
    Piece = Piece >> constantWords(E, Down);
    Result = Result | Piece << constantWords(E, Up);
  }
  return Result;
}

/// Returns the registers of one limb.
static IRValues listLimb(const SplitVector &Vector, unsigned Limb) {
  IRValues Registers;
  for (unsigned Register = 0; Register < Vector.Parts.size(); ++Register)
    Registers.push_back(Vector.getLimbs(Register).Words[Limb]);
  return Registers;
}

/// Builds the image of elements that divide a word. Those of one position are
/// joined, then those of neighbouring lanes, and the full words move once.
static IRValues foldIntoWords(const SplitVector &Vector) {
  const Spread &Layout = Vector.Layout;
  Emitter &E = Vector.Parts[0][0].emitter();
  unsigned PerWord = 32 / Layout.Bits, Lanes = PerWord / Layout.Packing;
  IRValues Folded;
  for (unsigned First = 0; First < Vector.Parts.size();
       First += Layout.Packing) {
    IRValue Words = E.words(0);
    for (unsigned Number = 0; Number < Layout.Packing; ++Number) {
      IRValue Part = Vector.Parts[First + Number][0];
      Part = Layout.Bits == 1 ? Part.resize(32)
                              : extractField(Part, 0, Layout.Bits, false);
      Words = Words | Part << Number * Layout.Bits;
    }
    for (unsigned Distance = 1;
         Distance < Lanes && Distance * Layout.Packing < Layout.Elements;
         Distance *= 2)
      Words = Words | E.rotateLanes(Words, -int(Distance))
                          << Distance * Layout.Packing * Layout.Bits;
    Folded.push_back(Words);
  }

  IRValues Image;
  for (unsigned Register = 0; Register < Layout.countImageRegisters();
       ++Register)
    Image.push_back(shuffleWords(Folded, [&](unsigned Position) {
      unsigned Number = Register * NumWords + Position;
      return Number * PerWord < Layout.Elements ? Word(Number * Lanes)
                                                : std::nullopt;
    }));
  return Image;
}

IRValues SplitVector::getImage() const {
  if (!Image.empty())
    return Image;
  IRValues Result;
  if (Layout.Bits * Layout.Packing == 32) {
    for (unsigned First = 0; First < Parts.size(); First += Layout.Packing)
      Result.push_back(pack(ArrayRef(Parts).slice(First, Layout.Packing)));
    return Result;
  }
  if (32 % (Layout.Bits * Layout.Packing) == 0)
    return foldIntoWords(*this);
  IRValues All;
  for (unsigned Limb = 0; Limb < Layout.countLimbs(); ++Limb)
    All.append(listLimb(*this, Limb));
  for (unsigned Number = 0; Number < Layout.countImageRegisters(); ++Number)
    Result.push_back(scatterLimbs(All, Layout, Number));
  return Result;
}

SplitVector SplitVector::shuffle(ArrayRef<SplitVector> Sources,
                                 ArrayRef<int> Mask, const Spread &Layout) {
  const Spread &From = Sources.front().Layout;
  std::vector<IRValues> SourceLimbs(Layout.countLimbs());
  for (const SplitVector &Source : Sources) {
    TILE_CHECK(Source.Layout.Packing == From.Packing, "packings must agree");
    for (auto [Limb, Registers] : enumerate(SourceLimbs))
      Registers.append(listLimb(Source, Limb));
  }

  SplitVector Result{Layout};
  for (unsigned Register = 0; Register < Layout.countRegisters(); ++Register) {
    auto Table = [&](unsigned Position) -> Word {
      std::optional<unsigned> Index = Layout.getElement(Register, Position);
      if (!Index || Mask[*Index] == PoisonMaskElem)
        return std::nullopt;
      unsigned Source = Mask[*Index] / From.Elements;
      return Source * From.countRegisters() * NumWords +
             From.getSlot(Mask[*Index] % From.Elements);
    };
    IRValues Part;
    for (const IRValues &Registers : SourceLimbs)
      Part.push_back(shuffleWords(Registers, Table));
    Result.append(Part);
  }
  return Result;
}

IRValue SplitVector::extract(IRValue Index, Type *Element) const {
  Emitter &E = Index.emitter();
  IRValue Slot = Layout.getSlot(Index.resize(32));
  IRValue Integer = E(E.getIntN(Layout.Bits, 0));
  for (unsigned Limb = 0; Limb < Layout.countLimbs(); ++Limb)
    Integer =
        Integer | extractWord(listLimb(*this, Limb), Slot).resize(Layout.Bits)
                      << 32 * Limb;
  return fromInteger(Integer, Element);
}

SplitVector SplitVector::insert(IRValue Index, IRValue Scalar) const {
  Emitter &E = Index.emitter();
  IRValues Inserted = getSplat(Scalar, Layout).Parts.front();
  IRValue Slot = Layout.getSlot(Index.resize(32));
  SplitVector Result{Layout, Parts};
  for (auto [Register, Part] : enumerate(Result.Parts)) {
    IRValue Position = Slot - Register * NumWords;
    if (ult(Position, NumWords).known() != 0)
      Part = chooseParts(E.iota() == E.splat(Position), Inserted, Part);
  }
  return Result;
}

IRValues chooseParts(IRValue Condition, ArrayRef<IRValue> IfSet,
                     ArrayRef<IRValue> IfClear) {
  if (IfSet.front().width() == 1) {
    IRValue Mask =
        Condition.isVector() ? Condition : Condition.emitter().splat(Condition);
    if (IfSet.front().known() == -1)
      return {Mask | IfClear.front()};
    return {(Mask & IfSet.front()) | (~Mask & IfClear.front())};
  }
  IRValues Result;
  for (auto [X, Y] : zip_equal(IfSet, IfClear))
    Result.push_back(choose(Condition, X, Y));
  return Result;
}

} // namespace tile::legalize
