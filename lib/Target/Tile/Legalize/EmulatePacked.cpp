//===- EmulatePacked.cpp - Operations on packed elements ------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each emulation takes the words apart into fields, works on whole words, and
// puts the fields together again.
//
//===----------------------------------------------------------------------===//

#include "Expansions.h"
#include "Registers.h"
#include "tile/Target/Operations.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace tile::legalize {

StringRef getPackedOperation(const Instruction &I) {
  if (!I.getType()->isVectorTy() || I.getType()->getScalarSizeInBits() != 16 ||
      I.getType()->getScalarType()->isHalfTy())
    return "";
  switch (I.getOpcode()) {
  case Instruction::Add:
    return "add.i16";
  case Instruction::Sub:
    return "sub.i16";
  case Instruction::FAdd:
    return "add.bf16";
  case Instruction::FSub:
    return "sub.bf16";
  case Instruction::FMul:
    return "mul.bf16";
  default:
    return getIntrinsic(I) == Intrinsic::minimum   ? "min.bf16"
           : getIntrinsic(I) == Intrinsic::maximum ? "max.bf16"
                                                   : "";
  }
}

/// Builds words from the low \p Bits bits of each field's value.
static IRValue joinFields(unsigned Bits,
                          function_ref<IRValue(unsigned)> Field) {
  IRValue Words = extractField(Field(0), 0, Bits, false);
  for (unsigned Number = 1; Number < 32 / Bits; ++Number)
    Words = Words | extractField(Field(Number), 0, Bits, false)
                        << Number * Bits;
  return Words;
}

static IRValue getField(IRValue Words, unsigned Bits, unsigned Number,
                        bool Signed = false) {
  return extractField(Words, Number * Bits, Bits, Signed);
}

static IRValue getFloat(IRValue Words, unsigned Half) {
  Emitter &E = Words.emitter();
  return E.call("unpack.i.bf16", {Words, E.scalar(Half)});
}

static IRValue joinFloats(function_ref<IRValue(unsigned)> Half) {
  IRValue Low = Half(0), High = Half(1);
  return Low.emitter().call("pack.i.bf16", {Low, High});
}

static const fltSemantics &getSmallFormat(StringRef Name) {
  return Name == "e5m2"   ? APFloat::Float8E5M2()
         : Name == "e2m1" ? APFloat::Float4E2M1FN()
                          : APFloat::Float8E4M3FN();
}

static uint32_t getBF16Bits(APFloat Number) {
  bool IsInexact;
  Number.convert(APFloat::BFloat(), APFloat::rmNearestTiesToEven, &IsInexact);
  return Number.bitcastToAPInt().getZExtValue();
}

/// Makes bf16 of the small floats in the halves of \p Codes, whose signs are
/// extended.
static IRValue widenHalves(IRValue Codes, const fltSemantics &Format) {
  constexpr unsigned Fraction = 7, Bias = 127, Halves = 0x10001;
  Emitter &E = Codes.emitter();
  unsigned Bits = APFloat::getSizeInBits(Format);
  // A packed register has a row for each of 16 codes.
  if (Bits == 4 && E.has(Feature::GatherPacked)) {
    IRValue Table = constantWords(E, [&](unsigned Word) {
      auto Entry = [&](unsigned Code) {
        return getBF16Bits(APFloat(Format, APInt(Bits, Code)));
      };
      return Entry(Word / NumLanes * 2) | Entry(Word / NumLanes * 2 + 1) << 16;
    });
    return E.call("gather.sublanes.b16", {Table, Codes});
  }

  auto Both = [&](uint32_t Half) { return E.words(Half * Halves); };
  auto Call = [&](StringRef Name, IRValue A, IRValue B) {
    return E.call(Name + ".bf16", {A, B});
  };
  unsigned Shift = Fraction + 1 - APFloat::semanticsPrecision(Format);
  IRValue Size =
      Codes << Shift & Both(maskTrailingOnes<uint32_t>(Bits - 1) << Shift);
  uint32_t Least = (Bias + APFloat::semanticsMinExponent(Format)) << Fraction;
  // Read as if it were normal, a subnormal x gives (x + least) / 2. Undoing
  // that makes only normal numbers larger.
  IRValue Normal = Size + Both(Least - (1 << Fraction));
  IRValue Result =
      Call("min", Normal, Call("sub", Size + Both(Least), Both(Least)));
  uint32_t Largest = getBF16Bits(APFloat::getLargest(Format));
  if (APFloat::semanticsHasInf(Format)) {
    Result = E.call("select.b16", {Call("cmp.ogt", Normal, Both(Largest)),
                                   Both(0x7f80), Result});
    Largest += 1 << Shift;
  }
  Result = Result | (Codes & Both(0x8000));
  if (!APFloat::semanticsHasNaN(Format))
    return Result;
  return E.call("select.b16",
                {Call("cmp.ogt", Normal, Both(Largest)), Both(0x7fc0), Result});
}

/// Makes bf16 of 16 neighbouring rows, by way of the integer unpacks.
static IRValue unpackToFloats(StringRef Type, unsigned Bits, IRValue X,
                              unsigned Part) {
  Emitter &E = X.emitter();
  auto Strip = [&](unsigned Half) {
    return E.call("unpack.c.s" + Twine(Bits), {X, E.scalar(2 * Part + Half)});
  };
  IRValue Top = Strip(0), Bottom = Strip(1);
  if (Type.starts_with("s"))
    return E.call("pack.c.bf16", {Top.toFloat(), Bottom.toFloat()});
  const fltSemantics &Format = getSmallFormat(Type);
  if (E.has(Feature::ValuBF16))
    return widenHalves(E.call("pack.c.b16", {Top, Bottom}), Format);
  Top = widenFloat(Top, Format);
  return E.call("pack.c.bf16", {Top, widenFloat(Bottom, Format)});
}

/// \p Types is the end of the operation's name, such as "b8" or "e5m2.bf16".
static IRValue emulatePack(StringRef Types, bool Interleaved, IRValue A,
                           IRValue B) {
  auto [To, From] = Types.split('.');
  unsigned Bits = To == "b4" ? 4 : 8, PerSource = 16 / Bits;
  auto Convert = [&](IRValue Words, unsigned Number) {
    if (From.empty())
      return Words >> 2 * Bits * Number;
    IRValue X = getFloat(Words, Number);
    if (To == "s8")
      return choose(isNaN(X), 0, clamp(X, INT8_MIN, INT8_MAX)).toInt();
    return narrowFloat(X, getSmallFormat(To));
  };
  if (Interleaved)
    return joinFields(Bits, [&](unsigned Field) {
      return Convert(Field % 2 ? B : A, Field / 2);
    });

  auto EverySecondSublane = [&](unsigned First) {
    return shuffleWords({A, B}, [&](unsigned Word) {
      return (Word / NumLanes * 2 + First) * NumLanes + Word % NumLanes;
    });
  };
  IRValue Even = EverySecondSublane(0), Odd = EverySecondSublane(1);
  return joinFields(Bits, [&](unsigned Field) {
    return Convert(Field < PerSource ? Even : Odd, Field % PerSource);
  });
}

/// \p Types is the end of the operation's name, such as "u4" or "bf16.s8".
static IRValue emulateUnpack(StringRef Types, bool Interleaved, IRValue X,
                             unsigned Part) {
  Emitter &E = X.emitter();
  bool ToFloats = Types.consume_front("bf16.");
  unsigned Bits = Types.ends_with("4") || Types == "e2m1" ? 4 : 8;
  if (ToFloats && !Interleaved && E.has(Feature::PackInt8))
    return unpackToFloats(Types, Bits, X, Part);
  unsigned WideBits = ToFloats ? 16 : 32, Ratio = WideBits / Bits;
  if (!Interleaved) {
    X = shuffleWords(X, [&](unsigned Word) {
      return (Part * NumSublanes + Word / NumLanes) / Ratio * NumLanes +
             Word % NumLanes;
    });
    X = X >> ((E.sublaneNumbers() & (Ratio - 1)) << Log2_32(32 / Ratio));
  }
  auto Element = [&](unsigned Number) {
    return getField(X, Bits, Interleaved ? Ratio * Number + Part : Number,
                    Types.starts_with("s"));
  };
  if (!ToFloats)
    return Element(0);
  return joinFloats([&](unsigned Half) {
    return Types.starts_with("s")
               ? Element(Half).toFloat()
               : widenFloat(Element(Half), getSmallFormat(Types));
  });
}

static IRValue emulateSelect(unsigned Bits, IRValue Condition, IRValue A,
                             IRValue B) {
  IRValue Result = B;
  for (unsigned Bit = 0; Bit < 32; Bit += Bits) {
    uint32_t Field = maskTrailingOnes<uint32_t>(Bits) << Bit;
    Result = Result ^ choose((Condition & Field) != 0, (A ^ B) & Field, 0);
  }
  return Result;
}

static IRValue emulateSublaneGather(unsigned Bits, IRValue X, IRValue Index) {
  Emitter &E = X.emitter();
  unsigned PerWord = 32 / Bits;
  return joinFields(Bits, [&](unsigned Field) {
    IRValue Row = Index >> Field * Bits;
    return E.call("gather.sublanes", {X, Row >> Log2_32(PerWord)}) >>
           ((Row & (PerWord - 1)) << Log2_32(Bits));
  });
}

static IRValue emulateComparison(StringRef Name, IRValue A, IRValue B) {
  auto Predicate = *find_if(CmpInst::FCmpPredicates(), [&](auto Candidate) {
    return CmpInst::getPredicateName(Candidate) == Name;
  });
  return joinFields(16, [&](unsigned Half) {
    return compare(Predicate, getFloat(A, Half), getFloat(B, Half), Predicate)
        .resize(32, true);
  });
}

static IRValue emulateOnFloats(StringRef Name, ArrayRef<IRValue> Args) {
  Emitter &E = Args[0].emitter();
  return joinFloats([&](unsigned Half) {
    IRValue X = getFloat(Args[0], Half);
    if (Args.size() == 1)
      return E.call(Name + ".f32", {X});
    IRValue Y = getFloat(Args[1], Half);
    if (Name == "min" || Name == "max")
      return Name == "min" ? lesser(X, Y) : greater(X, Y);
    return Name == "add" ? X + Y : Name == "sub" ? X - Y : X * Y;
  });
}

Replacement emulatePackedOperation(Emitter &E, CallInst &Call) {
  StringRef Name = getCalledOperation(Call)->Name;
  IRValues Args = getOperands(E, Call);
  unsigned Bits = Name.ends_with("8") ? 8 : 16;
  if (Name.consume_front("pack."))
    return emulatePack(Name.drop_front(2), Name[0] == 'i', Args[0], Args[1]);
  if (Name.consume_front("unpack."))
    return emulateUnpack(Name.drop_front(2), Name[0] == 'i', Args[0],
                         *Args[1].known());
  if (Name.starts_with("select."))
    return emulateSelect(Bits, Args[0], Args[1], Args[2]);
  if (Name.starts_with("gather.sublanes."))
    return emulateSublaneGather(Bits, Args[0], Args[1]);
  if (Name == "xlu.gather.b16")
    return joinFields(16, [&](unsigned Half) {
      return E.call("xlu.gather", {Args[0], Args[1] >> 16 * Half}) >> 16 * Half;
    });
  if (Name.consume_back(".i16"))
    return joinFields(16, [&](unsigned Half) {
      IRValue X = Args[0] >> 16 * Half, Y = Args[1] >> 16 * Half;
      return Name == "add" ? X + Y : X - Y;
    });
  Name.consume_back(".bf16");
  if (Name.consume_front("cmp."))
    return emulateComparison(Name, Args[0], Args[1]);
  return emulateOnFloats(Name, Args);
}

} // namespace tile::legalize
