//===- OrderCheck.cpp - Checks a new order against the old ----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Verify/OrderCheck.h"
#include "TileSubtarget.h"
#include "Verify/Footprint.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Target/CGPassBuilderOption.h"
#include <deque>

using namespace llvm;
using namespace llvm::Tile;

bool Tile::shouldCheckOrder() {
  return getCGPassBuilderOption().VerifyMachineCode.value_or(false);
}

static Error brokenBy(const Issue &Earlier, const Issue &Later,
                      StringRef Cause) {
  return createStringError(
      formatv("the schedule of '{0}' breaks a dependence through {1}\n"
              "  from: {2}  to: {3}",
              Later.MI->getMF()->getName(), Cause, *Earlier.MI, *Later.MI));
}

// MachineInstr's own queries would answer for a whole bundle.
static bool stores(const MachineInstr &MI) {
  return MI.mayStore(MachineInstr::IgnoreBundle);
}
static bool usesMemory(const MachineInstr &MI) {
  return MI.mayLoadOrStore(MachineInstr::IgnoreBundle);
}
static bool hasEffects(const MachineInstr &MI) {
  return MI.getDesc().hasUnmodeledSideEffects();
}

/// Whether \p Reader issues late enough to read what \p Writer writes.
static bool sees(const Issue &Reader, const Issue &Writer) {
  return Writer.Bundle < Reader.Bundle ||
         (Writer.Bundle == Reader.Bundle && Writer.Rank < Reader.Rank &&
          isFreeWatch(Reader.MI->getOpcode()));
}

namespace {
/// What the old order has done to a register so far.
struct RegisterState {
  const Issue *Writer = nullptr;
  /// Of the instructions that read the writer's value, the last to issue.
  const Issue *Reader = nullptr;
};

class OrderChecker {
public:
  explicit OrderChecker(ArrayRef<Issue> Issues)
      : Issues(Issues), Gen(Issues.front()
                                .MI->getMF()
                                ->getSubtarget<TileSubtarget>()
                                .getGeneration()) {}

  Error checkRegisters();
  /// Needs the footprints that checkRegisters finds.
  Error checkPairs() const;
  Error checkQueue(unsigned Queue, std::optional<int> Inherited) const;

private:
  void startTrip(ArrayRef<Issue> Phis);
  Error execute(const Issue &I);
  StringRef findConflict(size_t Earlier, size_t Later) const;

  ArrayRef<Issue> Issues;
  const tile::Generation &Gen;
  DenseMap<Register, RegisterState> Registers;
  ScalarSampler Scalars;
  DenseMap<size_t, Footprint> Footprints;
};
} // namespace

void OrderChecker::startTrip(ArrayRef<Issue> Phis) {
  bool IsFirst = Phis.begin() == Issues.begin();
  SmallVector<std::tuple<Register, RegisterState, Sample>> Incoming;
  for (const Issue &Phi : Phis) {
    const MachineInstr &MI = *Phi.MI;
    bool FirstInputLoops = MI.getOperand(2).getMBB() == MI.getParent();
    const MachineOperand &Input =
        MI.getOperand(FirstInputLoops != IsFirst ? 1 : 3);
    Incoming.emplace_back(MI.getOperand(0).getReg(),
                          Registers.lookup(Input.getReg()),
                          Scalars.read(Input));
  }
  for (auto [Reg, State, Value] : Incoming) {
    Registers[Reg] = State;
    Scalars.write(Reg, Value);
  }
}

Error OrderChecker::execute(const Issue &I) {
  const MachineInstr &MI = *I.MI;
  // The rest of a call's or a return's registers matter only after its delay
  // slots, and nothing may cross that point.
  auto Counts = [&](const MachineOperand &Operand) {
    bool IsDeferred = Operand.isImplicit() && (MI.isCall() || MI.isReturn());
    return Operand.getReg() &&
           (!IsDeferred || Operand.getReg() == ReturnAddress);
  };
  for (const MachineOperand &Use : make_filter_range(MI.all_uses(), Counts)) {
    RegisterState &State = Registers[Use.getReg()];
    if (Use.isUndef())
      continue;
    if (State.Writer && !sees(I, *State.Writer))
      return brokenBy(*State.Writer, I, "a register that it reads");
    if (!State.Reader || State.Reader->Bundle < I.Bundle ||
        (State.Reader->Bundle == I.Bundle && isFreeWatch(MI.getOpcode())))
      State.Reader = &I;
  }

  if (findOperand(MI, OPERAND_BASE) && usesMemory(MI))
    Footprints.try_emplace(&I - Issues.begin(), MI, Scalars);
  Sample Result = Scalars.evaluate(MI);
  for (const MachineOperand &Def : make_filter_range(MI.all_defs(), Counts)) {
    RegisterState &State = Registers[Def.getReg()];
    // Each trip of a loop has virtual registers of its own.
    if (Def.getReg().isPhysical()) {
      if (State.Writer && State.Writer != &I &&
          State.Writer->Bundle >= I.Bundle)
        return brokenBy(*State.Writer, I, "a register that both write");
      if (State.Reader && sees(*State.Reader, I))
        return brokenBy(*State.Reader, I, "a register that it overwrites");
    }
    State = {&I, nullptr};
    Scalars.write(Def.getReg(), Result);
  }
  return Error::success();
}

Error OrderChecker::checkRegisters() {
  for (ArrayRef<Issue> Rest = Issues; !Rest.empty();) {
    ArrayRef<Issue> Phis =
        Rest.take_while([](const Issue &I) { return I.MI->isPHI(); });
    if (!Phis.empty())
      startTrip(Phis);
    else if (Error E = execute(Rest.front()))
      return E;
    Rest = Rest.drop_front(std::max<size_t>(Phis.size(), 1));
  }
  return Error::success();
}

static bool mayShareAccumulator(const MachineInstr &A, const MachineInstr &B,
                                const tile::Generation &Gen) {
  SmallVector<unsigned, 4> Mine = getAccumulators(A, Gen);
  SmallVector<unsigned, 4> Theirs = getAccumulators(B, Gen);
  return Mine.empty() || Theirs.empty() ||
         any_of(Mine, [&](unsigned N) { return is_contained(Theirs, N); });
}

/// Returns what forbids the later of two to issue with or before the earlier.
StringRef OrderChecker::findConflict(size_t Earlier, size_t Later) const {
  const MachineInstr &A = *Issues[Earlier].MI, &B = *Issues[Later].MI;
  bool IsSwapped = Issues[Later].Rank < Issues[Earlier].Rank;
  if (A.isPHI() || B.isPHI() || A.isTerminator() || B.isTerminator())
    return {};
  if (A.isCall() || B.isCall() || A.isInlineAsm() || B.isInlineAsm())
    return IsSwapped ? "a call or inline assembly" : "";

  std::optional<QueueUse> UnitA = QueueUse::get(A, Gen);
  std::optional<QueueUse> UnitB = QueueUse::get(B, Gen);
  if (UnitA || UnitB) {
    bool AreOrdered = UnitA && UnitB && UnitA->Queue == UnitB->Queue &&
                      !(Issues[Earlier].Floats && Issues[Later].Floats) &&
                      (UnitA->IsPop == UnitB->IsPop ||
                       (UnitA->UsesAccumulators && UnitB->UsesAccumulators &&
                        mayShareAccumulator(A, B, Gen)));
    return AreOrdered && IsSwapped ? "a unit" : "";
  }
  if (hasEffects(A) && hasEffects(B))
    return IsSwapped ? "side effects" : "";

  auto BytesA = Footprints.find(Earlier), BytesB = Footprints.find(Later);
  auto Fences = [&](const MachineInstr &MI, auto Bytes) {
    return hasEffects(MI) &&
           (usesMemory(MI) || MI.getOpcode() == TargetOpcode::MEMBARRIER) &&
           Bytes != Footprints.end() && !Bytes->second.isSpill();
  };
  if (Fences(A, BytesB) || Fences(B, BytesA))
    return "a DMA, a wait or a fence";
  if (BytesA == Footprints.end() || BytesB == Footprints.end())
    return {};
  // A bundle reads memory before it writes any.
  bool MustFollow =
      stores(A) || (stores(B) && Issues[Later].Bundle < Issues[Earlier].Bundle);
  return MustFollow && BytesA->second.mayOverlap(BytesB->second) ? "memory"
                                                                 : "";
}

Error OrderChecker::checkPairs() const {
  // The latest issue so far bounds how far back an overtaken one can be.
  SmallVector<std::pair<int, int>, 0> Latest;
  for (auto [Later, I] : enumerate(Issues)) {
    for (size_t Earlier : reverse(seq(Later))) {
      if (Latest[Earlier].first < I.Bundle && Latest[Earlier].second < I.Rank)
        break;
      if (Issues[Earlier].Bundle < I.Bundle && Issues[Earlier].Rank < I.Rank)
        continue;
      if (StringRef Cause = findConflict(Earlier, Later); !Cause.empty())
        return brokenBy(Issues[Earlier], I, Cause);
    }
    auto [Bundle, Rank] = Later ? Latest.back() : std::pair(I.Bundle, I.Rank);
    Latest.emplace_back(std::max(Bundle, I.Bundle), std::max(Rank, I.Rank));
  }
  return Error::success();
}

namespace {
/// What a queue sees of some order.
struct QueueRun {
  /// The push whose result each pop takes, or null for an inherited one.
  DenseMap<const Issue *, const Issue *> Sources;
  int Fewest = 0;
  int Most = 0;
  const Issue *Fullest = nullptr;
};
} // namespace

static QueueRun runQueue(ArrayRef<std::pair<const Issue *, QueueUse>> Uses,
                         int Inherited) {
  QueueRun Run;
  std::deque<const Issue *> Results(Inherited);
  int Count = Run.Fewest = Run.Most = Inherited;
  for (auto [I, Use] : Uses) {
    Count += Use.IsPop ? -1 : static_cast<int>(Use.Results);
    Run.Fewest = std::min(Run.Fewest, Count);
    if (Count > Run.Most)
      std::tie(Run.Most, Run.Fullest) = std::pair(Count, I);
    if (!Use.IsPop) {
      Results.insert(Results.end(), Use.Results, I);
    } else if (!Results.empty()) {
      Run.Sources[I] = Results.front();
      Results.pop_front();
    }
  }
  return Run;
}

Error OrderChecker::checkQueue(unsigned Queue,
                               std::optional<int> Inherited) const {
  SmallVector<std::pair<const Issue *, QueueUse>> Uses;
  for (const Issue &I : Issues)
    if (std::optional<QueueUse> Use = QueueUse::get(*I.MI, Gen))
      if (Use->Queue == Queue && !Use->UsesAccumulators)
        Uses.emplace_back(&I, *Use);
  if (Uses.empty())
    return Error::success();

  // A queue of unknown content may be as empty, and as full, as the old order
  // allows. Value forms need theirs to be empty.
  bool IsKnown = Inherited || any_of(make_first_range(Uses),
                                     [](const Issue *I) { return I->Floats; });
  int AtStart = std::max(Inherited.value_or(0), -runQueue(Uses, 0).Fewest);
  QueueRun Old = runQueue(Uses, AtStart);
  int Depth = static_cast<int>(getQueueDepth(Uses.front().second.Kind, Gen));
  sort(Uses, [](const auto &A, const auto &B) {
    return A.first->Rank < B.first->Rank;
  });
  QueueRun New = runQueue(Uses, AtStart);

  if (New.Most > std::max(Old.Most, IsKnown ? Depth : 0))
    return brokenBy(*Uses.front().first, *New.Fullest, "the depth of a queue");
  for (auto [I, Use] : Uses)
    if (const Issue *Push = Old.Sources.lookup(I);
        New.Sources.lookup(I) != Push)
      return brokenBy(Push ? *Push : *New.Sources.lookup(I), *I,
                      "the order of a queue");
  return Error::success();
}

Error Tile::checkOrder(ArrayRef<Issue> Issues, const Occupancy &Queues) {
  if (Issues.empty())
    return Error::success();
  OrderChecker Checker(Issues);
  if (Error E = Checker.checkRegisters())
    return E;
  for (auto [Queue, Inherited] : enumerate(Queues))
    if (Error E = Checker.checkQueue(Queue, Inherited))
      return E;
  return Checker.checkPairs();
}
