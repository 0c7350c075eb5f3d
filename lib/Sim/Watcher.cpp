//===- Watcher.cpp - Applies the rules of watches -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Watcher.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace tile;
using namespace tile::sim;

/// Enough for any window in VMEM, and few enough that no sum overflows.
static constexpr int64_t MaxWindowRows = 1 << 20;

/// Faults unless \p Condition holds, as it does for the compiler's rules.
bool Watcher::require(bool Condition) {
  return Condition || Time.fail(*Current, "the rule has invalid arguments");
}

uint32_t Watcher::apply(const Op &O) {
  Current = &O;
  return evaluate(Code.getRule(O).Root);
}

Watcher::Numbers Watcher::evaluateAll(ArrayRef<Term> Terms) {
  Numbers Values;
  for (const Term &T : Terms)
    Values.push_back(evaluate(T));
  return Values;
}

std::optional<Box> Watcher::evaluateBox(const Term &T) {
  Numbers Head = evaluateAll(ArrayRef(T.Arguments).drop_back(3));
  Numbers Shape = evaluateAll(T.Arguments[5].Arguments);
  Numbers Starts = evaluateAll(T.Arguments[6].Arguments);
  Numbers Sizes = evaluateAll(T.Arguments[7].Arguments);
  uint64_t Space = Head[0], Bits = Head[3], TileRows = Head[4];
  if (!require(Space < Semaphores && isUInt<40>(Head[1]) &&
               isPowerOf2_64(Bits) && Bits <= TiledLayout::WordBits &&
               isPowerOf2_64(TileRows) && TileRows >= 32 / Bits &&
               TileRows <= NumSublanes * 32 / Bits && !Shape.empty() &&
               Starts.size() == Shape.size() && Sizes.size() == Shape.size() &&
               TiledLayout::isRepresentable(Shape)))
    return std::nullopt;
  Box Result = {AddressSpace(Space),
                Head[1],
                int32_t(Head[2]),
                TiledLayout(Shape, Bits, TileRows),
                {},
                {}};
  for (auto [Start, Size] : zip(Starts, Sizes)) {
    Result.Begins.push_back(int32_t(Start));
    Result.Ends.push_back(Result.Begins.back() + int32_t(Size));
  }
  if (!require(uint64_t(Result.Layout.getSizeInBytes()) <=
               Code.getGeneration().getMemoryBytes(Result.Space)))
    return std::nullopt;
  return Result;
}

int64_t Watcher::evaluate(const Term &T) {
  ArrayRef<Term> Terms = T.Arguments;
  auto Get = [&](unsigned Index) { return evaluate(Terms[Index]); };
  auto GetList = [&](unsigned I) { return evaluateAll(Terms[I].Arguments); };
  switch (T.What) {
  case Term::Number:
    return T.Value;
  case Term::Cell:
    return Cells[T.Value];
#define FUNCTION(Enumerator, Name, Arguments)
#define ARITHMETIC(Enumerator, Name, Formula)                                  \
  case Term::Enumerator: {                                                     \
    int64_t A = int32_t(Get(0)), B = int32_t(Get(1));                          \
    return int32_t(Formula);                                                   \
  }
#include "RuleFunctions.def"
  case Term::Select:
    return Get(Get(0) ? 1 : 2);
  case Term::List:
  case Term::Box:
    llvm_unreachable("the parser allows these only as arguments");
  case Term::Error:
  case Term::Warning:
  case Term::Note:
    if (Get(0))
      report(T.What, Terms.drop_front());
    return 0;
  case Term::Poison:
    poison(Get(0), Get(1), Get(2));
    return 0;
  case Term::PoisonAround:
    if (std::optional<Box> Kept = evaluateBox(Terms[0]))
      poisonAround(Kept->clip());
    return 0;
  case Term::Overhang: {
    std::optional<Box> Window = evaluateBox(Terms[0]);
    std::optional<Box> Allowed = evaluateBox(Terms[1]);
    return Window && Allowed ? createShadow(*Window, *Allowed) : 0;
  }
  case Term::Forget:
    Outputs.erase(Get(0));
    return 0;
  case Term::Revisits:
    return revisits(Get(0), GetList(1));
  case Term::Shares:
    return shares(Get(0), GetList(1), GetList(2));
  case Term::Hold:
    releaseHolds();
    if (std::optional<Box> Elements = evaluateBox(Terms[2]))
      Holds.push_back(
          {Current, Flags.getTicket(Get(0)), Get(1) != 0, Elements->clip()});
    return 0;
  case Term::Touch:
    releaseHolds();
    if (Holds.empty())
      return 0;
    if (std::optional<Box> Elements = evaluateBox(Terms[1]))
      touch(Get(0), Elements->clip());
    return 0;
  case Term::Settle:
  case Term::Abandon: {
    int64_t Address = uint32_t(Get(0));
    Range Words = {Address, Address + uint32_t(Get(1))};
    if (T.What == Term::Abandon)
      return Flags.abandon(Words);
    Flags.checkIdle(Words, "its scope");
    return 0;
  }
  case Term::Owe:
    return owe(Get(0), Get(1), Get(2));
  case Term::Change:
    Time.Stats.SemaphoreChanges[{Get(0), Get(1)}] += int32_t(Get(2));
    return 0;
  }
  llvm_unreachable("unknown function");
}

void Watcher::report(Term::Kind Severity, ArrayRef<Term> Details) {
  StringRef Pattern = Code.getRule(*Current).Message;
  uint32_t Location = Code.getProgram().Operations[Current->Index].Location;
  auto Describe = [&] {
    std::string Message;
    StringRef Rest = Pattern;
    for (int64_t Detail : evaluateAll(Details)) {
      auto [Before, After] = Rest.split("{}");
      Message += Before.str() + std::to_string(Detail);
      Rest = After;
    }
    return Message + Rest.str();
  };
  if (Severity == Term::Error) {
    Time.fail(*Current, Describe());
    return;
  }
  auto [Entry, IsNew] =
      Reported.try_emplace({Location, Pattern}, Findings.size());
  if (IsNew)
    Findings.push_back({Severity == Term::Warning, Location, Describe()});
  Finding &Found = Findings[Entry->second];
  if (++Found.Count == 1 && Found.IsWarning)
    *Options.Warnings << Code.getPlace(Current->Index)
                      << ": warning: " << Found.Message << '\n';
}

void Watcher::poison(int64_t Space, int64_t Address, int64_t Bytes) {
  if (require(uint64_t(Space) < Memories.size() &&
              Memories[Space].contains(Address, Bytes) &&
              (Address | Bytes) % sizeof(uint32_t) == 0))
    Memories[Space].poison(Address, Bytes);
}

void Watcher::poisonAround(const Box &Kept) {
  if (count(Kept.Begins, 0) == std::ssize(Kept.Begins) &&
      ArrayRef(Kept.Ends) == Kept.Layout.getShape())
    return;
  Memory &Target = Memories[Kept.Space];
  if (!require(Kept.Address % RowBytes == 0 &&
               Target.contains(Kept.Address + Kept.Row * RowBytes,
                               Kept.Layout.getSizeInBytes())))
    return;
  BitRuns Inside = Kept.getFootprint();
  for (int64_t Row : seq(Kept.Row, Kept.Row + Kept.Layout.getSizeInRows())) {
    auto *Word = reinterpret_cast<uint32_t *>(
        Target.getBytes(Kept.Address + Row * RowBytes, RowBytes));
    for (uint32_t Bits : Inside.getMask(Row)) {
      *Word = (*Word & Bits) | (Poison & ~Bits);
      ++Word;
    }
  }
}

/// Returns the rows to add to the window's address.
int64_t Watcher::createShadow(const Box &Window, const Box &Allowed) {
  uint64_t Elements = 1;
  for (auto [Begin, End] : zip(Window.Begins, Window.Ends))
    Elements = SaturatingMultiply<uint64_t>(Elements, End - Begin);
  if (!require(Window.Layout == Allowed.Layout && Window.Space != HBM &&
               Window.Address % RowBytes == 0 && !Window.empty() &&
               Elements <= MaxWindowRows * NumWords))
    return 0;
  Box Inside = Window.intersect(Allowed).clip();
  if (Inside == Window)
    return 0;

  Shadow New = {{},
                0,
                Window.Address,
                Window.getFootprint(),
                Inside.getFootprint(),
                &Code.getRule(*Current)};
  // Code may load the whole tiles around the window.
  int64_t Margin = 2 * NumSublanes * (Window.Layout.getColumnTiles() + 1);
  int64_t First = New.Window.getFirstRow() - Margin;
  int64_t Rows = New.Window.getLastRow() + Margin - First;
  if (!require(Rows <= MaxWindowRows))
    return 0;
  int64_t Begin =
      Shadows.empty() ? Shadow::Start : Shadows.front().Addresses.End;
  if (Begin + Rows * RowBytes > INT32_MAX)
    Begin = Shadow::Start;
  New.Addresses = {Begin, Begin + Rows * RowBytes};
  New.Origin = Begin - First * RowBytes;
  // An access follows its watch closely, but loops are unrolled and pipelined.
  constexpr size_t MaxShadows = 4096;
  if (Shadows.size() == MaxShadows)
    Shadows.pop_back();
  Shadows.push_front(std::move(New));
  return (Shadows.front().Origin - Window.Address) / RowBytes;
}

const Shadow *Watcher::findShadow(int64_t Address) const {
  auto Found = find_if(Shadows, [&](const Shadow &S) {
    return S.Addresses.contains({Address, Address + 1});
  });
  return Found == Shadows.end() ? nullptr : &*Found;
}

bool Watcher::revisits(int64_t Output, Numbers Block) {
  Visits &History = Outputs[Output];
  bool Returns = !History.Seen.insert(Block).second && Block != History.Last;
  History.Last = std::move(Block);
  return Returns;
}

bool Watcher::shares(int64_t Output, Numbers Block, const Numbers &Step) {
  return Outputs[Output]
             .Owners.try_emplace(std::move(Block), Step)
             .first->second != Step;
}

void Watcher::releaseHolds() {
  erase_if(Holds, [&](const Hold &H) { return Flags.isRedeemed(H.Release); });
}

void Watcher::touch(bool IsWrite, const Box &Elements) {
  for (const Hold &H : Holds)
    if ((IsWrite || H.IsWrite) && H.Elements.overlaps(Elements))
      Time.fail(*Current,
                formatv("{0} races with a DMA in flight that {1} {2}; wait for "
                        "that DMA first",
                        Code.getRule(*Current).Message,
                        H.IsWrite ? "writes" : "reads",
                        Code.getRule(*H.Starter).Message),
                H.Starter);
}

int64_t Watcher::owe(int64_t Ledger, int64_t Index, int32_t Count) {
  Balance &Entry = Ledgers[{Ledger, Index}];
  if (Count > 0 || !Entry.LastRise)
    Entry.LastRise = Current;
  return Entry.Count += Count;
}

void Watcher::checkLedgers() {
  for (const Balance &Entry : make_second_range(Ledgers))
    if (Entry.Count != 0)
      Time.fail(*Entry.LastRise, "the program ends with the semaphore that "
                                 "this kernel hands on still pending; no later "
                                 "kernel waits for it");
}
