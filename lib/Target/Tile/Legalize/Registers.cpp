//===- Registers.cpp - Constants and movement of words in registers -------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Registers.h"
#include "tile/Cost/Costs.h"
#include "tile/Layout/ShufflePlan.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace tile::legalize {

namespace {

/// A word of a constant whose value matters.
struct KnownWord {
  int Sublane;
  int Lane;
  uint32_t Value;
};

/// The constant Base + PerSublane * sublane + PerLane * lane.
struct Ramp {
  int32_t Base = 0;
  int32_t PerSublane = 0;
  int32_t PerLane = 0;

  uint32_t at(const KnownWord &Word) const {
    return int64_t(Base) + int64_t(PerSublane) * Word.Sublane +
           int64_t(PerLane) * Word.Lane;
  }
};

} // namespace

static std::vector<KnownWord> listKnown(WordTable Table) {
  std::vector<KnownWord> Known;
  for (unsigned Word = 0; Word < NumWords; ++Word)
    if (std::optional<uint32_t> Value = Table(Word))
      Known.push_back({int(Word / NumLanes), int(Word % NumLanes), *Value});
  return Known;
}

/// Finds a ramp whose slopes need no multiplication.
static std::optional<Ramp> fitRamp(ArrayRef<KnownWord> Known) {
  Ramp Fit;
  if (Known.empty())
    return Fit;
  for (auto [A, B] : zip(Known, Known.drop_front()))
    if (A.Sublane == B.Sublane)
      Fit.PerLane = int32_t(B.Value - A.Value) / (B.Lane - A.Lane);
  const KnownWord &First = Known.front(), &Last = Known.back();
  if (int Rows = Last.Sublane - First.Sublane)
    Fit.PerSublane =
        int32_t(Last.Value - Fit.at(Last) - First.Value + Fit.at(First)) / Rows;
  Fit.Base = int32_t(First.Value - Fit.at(First));

  auto IsShift = [](int64_t Slope) {
    return Slope == 0 || isPowerOf2_64(std::abs(Slope));
  };
  if (IsShift(Fit.PerLane) && IsShift(Fit.PerSublane) &&
      all_of(Known, [&](KnownWord Word) { return Fit.at(Word) == Word.Value; }))
    return Fit;
  return std::nullopt;
}

static IRValue emitRamp(Emitter &E, const Ramp &R) {
  IRValue Sum = E.words(R.Base);
  auto Add = [&](int64_t Slope, function_ref<IRValue()> Numbers) {
    if (Slope == 0)
      return;
    IRValue Term = Numbers() << Log2_64(std::abs(Slope));
    Sum = Slope > 0 ? Sum + Term : Sum - Term;
  };
  if (R.PerSublane == int64_t(R.PerLane) * NumLanes) {
    Add(R.PerLane, [&] { return E.iota(); });
  } else {
    Add(R.PerSublane, [&] { return E.sublaneNumbers(); });
    Add(R.PerLane, [&] { return E.laneNumbers(); });
  }
  return Sum;
}

static IRValue loadConstant(Emitter &E, ArrayRef<KnownWord> Known) {
  std::vector<uint32_t> Words(NumWords);
  for (const KnownWord &Word : Known)
    Words[Word.Sublane * NumLanes + Word.Lane] = Word.Value;
  // Assembly spells the zeros at the end in one line.
  ArrayRef<uint32_t> Start = Words;
  while (!Start.empty() && Start.back() == 0)
    Start.consume_back();
  Constant *Data =
      ConstantStruct::getAnon({ConstantDataArray::get(E.getContext(), Start),
                               Constant::getNullValue(ArrayType::get(
                                   E.getInt32Ty(), NumWords - Start.size()))});

  // Naming a constant after its contents lets equal ones share a global.
  std::string Name =
      "constant." +
      utohexstr(
          xxh3_64bits(ArrayRef(reinterpret_cast<const uint8_t *>(Words.data()),
                               RegisterBytes)),
          true);
  GlobalVariable *Global = E.getModule().getNamedGlobal(Name);
  if (!Global || !Global->isConstant() || !Global->hasInitializer() ||
      Global->getInitializer() != Data) {
    Global = new GlobalVariable(E.getModule(), Data->getType(), true,
                                GlobalValue::PrivateLinkage, Data, Name);
    Global->setAlignment(Align(RowBytes));
  }
  LoadInst *Load = E.CreateAlignedLoad(E.getRegisterType(E.getInt32Ty()),
                                       Global, Align(RowBytes));
  Load->setMetadata(LLVMContext::MD_invariant_load,
                    MDNode::get(E.getContext(), {}));
  return E(Load);
}

IRValue constantWords(Emitter &E, WordTable Table) {
  std::vector<KnownWord> Known = listKnown(Table);
  if (std::optional<Ramp> Fit = fitRamp(Known))
    return emitRamp(E, *Fit);
  return loadConstant(E, Known);
}

/// Emits the mask of the words that are \p Set, if they form a rectangle or a
/// run that starts at word 0.
static std::optional<IRValue> emitRegion(Emitter &E, ArrayRef<KnownWord> Known,
                                         bool Set) {
  int Top = NumSublanes, Bottom = 0, Left = NumLanes, Right = 0, End = 0;
  auto Inside = [&](KnownWord Word) { return (Word.Value != 0) == Set; };
  auto Number = [](KnownWord Word) -> int {
    return Word.Sublane * NumLanes + Word.Lane;
  };
  for (const KnownWord &Word : make_filter_range(Known, Inside)) {
    Top = std::min(Top, Word.Sublane);
    Bottom = std::max(Bottom, Word.Sublane + 1);
    Left = std::min(Left, Word.Lane);
    Right = std::max(Right, Word.Lane + 1);
    End = Number(Word) + 1;
  }
  if (all_of(Known, [&](KnownWord Word) {
        return Inside(Word) || Word.Sublane < Top || Word.Sublane >= Bottom ||
               Word.Lane < Left || Word.Lane >= Right;
      }))
    return E.rectangle(Top, Bottom, Left, Right);
  if (all_of(Known, [&](KnownWord Word) {
        return Inside(Word) || Number(Word) >= End;
      }))
    return E.iota() < End;
  return std::nullopt;
}

IRValue constantMask(Emitter &E, WordTable Table) {
  std::vector<KnownWord> Known = listKnown(Table);
  size_t NumSet = count_if(Known, [](KnownWord Word) { return Word.Value; });
  if (NumSet == 0 || NumSet == Known.size())
    return E.splat(E(E.getInt1(NumSet)));
  if (std::optional<IRValue> Region = emitRegion(E, Known, true))
    return *Region;
  if (std::optional<IRValue> Region = emitRegion(E, Known, false))
    return ~*Region;
  return loadConstant(E, Known) != 0;
}

static shuffle::RegisterShape describeRegister(const Emitter &E) {
  Costs Model(E.getMachine());
  // A gather also needs its indices.
  return {
      .Sublanes = NumSublanes,
      .Lanes = NumLanes,
      .SublaneCosts = {.Rotate = 1,
                       .Broadcast = Model.getSublaneGather(),
                       .Gather = Model.getSublaneGather() + cost::Selection},
      .LaneCosts = {.Rotate = Model.getCrossLane(),
                    .Broadcast = Model.getCrossLane(),
                    .Gather = Model.getLaneGather() + cost::Selection},
      .SelectCost = cost::Selection};
}

static IRValue emitStep(const shuffle::Step &S, ArrayRef<IRValue> Sources,
                        ArrayRef<IRValue> Earlier) {
  Emitter &E = Sources.front().emitter();
  auto Table = [&](unsigned Word) -> std::optional<uint32_t> {
    if (S.Table[Word] == shuffle::DontCare)
      return std::nullopt;
    return S.Table[Word];
  };
  bool Lanes = S.Along == shuffle::Axis::Lane;
  switch (S.Operation) {
  case shuffle::Step::Source:
    return Sources[S.Amount];
  case shuffle::Step::Rotate:
    return Lanes ? E.rotateLanes(Earlier[S.First], S.Amount)
                 : E.rotateSublanes(Earlier[S.First], S.Amount);
  case shuffle::Step::Broadcast:
    return E.call(
        Lanes ? "xlu.broadcast" : "gather.sublanes",
        {Earlier[S.First], Lanes ? E.scalar(S.Amount) : E.words(S.Amount)});
  case shuffle::Step::Gather:
    return E.call(Lanes ? "xlu.gather" : "gather.sublanes",
                  {Earlier[S.First], constantWords(E, Table)});
  case shuffle::Step::Select:
    return choose(constantMask(E, Table), Earlier[S.First], Earlier[S.Second]);
  }
  llvm_unreachable("unknown kind of step");
}

IRValue shuffleWords(ArrayRef<IRValue> Sources, WordTable Table) {
  Emitter &E = Sources.front().emitter();
  std::vector<int> Indices(NumWords, shuffle::DontCare);
  SmallVector<bool> IsSplat = to_vector(map_range(
      Sources, [](IRValue Source) { return Source.known().has_value(); }));
  for (unsigned Word = 0; Word < NumWords; ++Word)
    if (std::optional<uint32_t> Index = Table(Word))
      // A splat has every value in place already.
      Indices[Word] = IsSplat[*Index / NumWords]
                          ? alignDown(*Index, NumWords) + Word
                          : *Index;

  IRValues Values;
  for (const shuffle::Step &S : plan(Indices, describeRegister(E)).Steps)
    Values.push_back(emitStep(S, Sources, Values));
  return Values.empty() ? E.words(0) : Values.back();
}

IRValue extractWord(ArrayRef<IRValue> Sources, IRValue Position) {
  Emitter &E = Position.emitter();
  IRValue Register = Sources.front();
  for (size_t Number = 1; Number < Sources.size(); ++Number)
    Register = choose((Position >> Log2_32(NumWords)) == Number,
                      Sources[Number], Register);
  Register = E.rotateSublanes(Register, -(Position >> Log2_32(NumLanes)));
  return E.call("extract", {E.rotateLanes(Register, -Position)});
}

IRValue extractField(IRValue Words, unsigned Offset, unsigned Width,
                     bool Signed) {
  using namespace PatternMatch;
  Value *Unshifted = nullptr;
  const APInt *Shift = nullptr;
  if (Width < 32 &&
      match(Words.value(), m_LShr(m_Value(Unshifted), m_APInt(Shift))) &&
      Shift->ule(32 - Offset - Width)) {
    Words = Words.emitter()(Unshifted);
    Offset += Shift->getZExtValue();
  }
  if (Signed)
    return sar(Words << (32 - Offset - Width), 32 - Width);
  IRValue Shifted = Words >> Offset;
  return Offset + Width == 32 ? Shifted
                              : Shifted & maskTrailingOnes<uint32_t>(Width);
}

} // namespace tile::legalize
