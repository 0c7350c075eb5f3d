//===- Core.cpp - The simulated TensorCore --------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Core.h"
#include "System.h"
#include "tile/Support/LocatedError.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace tile;
using namespace tile::sim;

static constexpr uint8_t getScalarCode(MCPhysReg Reg) {
  return Tile::ScalarCode + (Reg - Tile::S0);
}

Core::Core(System &Slice, Device &Home, unsigned Number, AddressMap TheMap)
    : Slice(Slice), Home(Home), Number(Number), Code(Slice.Code),
      Gen(Code.getGeneration()), Options(Slice.Options), Map(std::move(TheMap)),
      Memories(Home.getMemories(Number)), Times(Gen),
      Flags(*this, Map, Memories, Slice.Events,
            std::bind_front(&Core::wakeAt, this)),
      Dma(*this, Slice.Events), Watch(Code, *this, Flags, Memories, Options),
      CrossLaneUnits(Gen.CrossLaneUnits),
      MatrixUnits(Gen.MatrixUnits, {{},
                                    Weights(Gen.MatrixEdge),
                                    Weights(Gen.MatrixEdge),
                                    std::vector<MatrixUnit::Accumulator>(
                                        Gen.MatrixAccumulators)}) {
  if (Options.Profile && Home.Number == 0)
    Observer.emplace(Code);
  Scalars.fill(Poison);
  Scalars[NoRegister] = 0;
  for (auto [Register, Value] : enumerate(Vectors)) {
    Value = Pool.take();
    fill(Value->Words, Register < Tile::MaskCode ? Poison : ~0U);
  }
  initialize(Tile::ReturnAddress, 0);
  initialize(Tile::VmemStackPointer, Map.getStack(VMEM).End);
  initialize(Tile::SmemStackPointer, Map.getStack(SMEM).End);
}

std::string Core::getName() const {
  std::string Name = "device " + std::to_string(Home.Number);
  return Home.Cores.size() == 1 ? Name
                                : Name + ", core " + std::to_string(Number);
}

ArrayRef<Core *> Core::getSharers(AddressSpace Space) const {
  return Space == HBM ? ArrayRef(Home.Cores) : ArrayRef(Home.Cores[Number]);
}

void Core::wakeAt(uint64_t Cycle) {
  if (Cycle >= WakeCycle)
    return;
  WakeCycle = Cycle;
  Slice.Events.add(double(Cycle), [this, Cycle] {
    if (WakeCycle != Cycle)
      return;
    WakeCycle = UINT64_MAX;
    Slice.noteOutcome(run());
  });
}

bool Core::takeTurn(const Op &O) {
  if (Slice.Events.reach(double(now())))
    return true;
  block(O);
  wakeAt(now());
  return false;
}

void Core::branch(const Op &O, uint32_t Bundle) {
  if (BranchCountdown != 0)
    fail(O, "a branch is in the delay slots of another");
  BranchCountdown = Gen.DelaySlots + 1;
  BranchTarget = Bundle;
}

void Core::branchToAddress(const Op &O, uint32_t Address) {
  if (Address == 0)
    branch(O, Exit);
  else if (auto Bundle = Code.getProgram().findBundle(Address))
    branch(O, *Bundle);
  else
    fail(O, formatv("no bundle is at the code address {0:x}", Address));
}

uint32_t Core::getAddressAfterDelaySlots() const {
  const TileProgram &Program = Code.getProgram();
  size_t Next = CurrentBundle + Gen.DelaySlots + 1;
  return Next < Program.Bundles.size() ? Program.Bundles[Next].Address
                                       : Program.EndAddress;
}

void Core::checkStack(const Op &O, AddressSpace Space, uint32_t Pointer) {
  Range Stack = Map.getStack(Space);
  if (!Stack.contains({Pointer, Pointer}))
    fail(O, formatv("stack overflow: the {0} stack needs {1} bytes, but {2} "
                    "are free",
                    getMemoryName(Space), int32_t(Stack.End - Pointer),
                    Stack.End - Stack.Begin));
  else if (Observer && Space == VMEM)
    Observer->noteVmemStack(Stack.End - Pointer);
}

uint32_t Core::getLatest(const Op &O, uint8_t Register) const {
  for (const Write &W : reverse(ArrayRef(Writes.data(), NumWrites)))
    if (W.Writer->Result == Register && W.Writer->Index < O.Index)
      return W.ScalarValue;
  return Scalars[Register];
}

TILE_INLINE void Core::awaitRegister(const Op &O, uint8_t Register) {
  if (LLVM_UNLIKELY(Times.ReadyCycles[Register] > now()))
    waitUntil(O, Times.ReadyCycles[Register],
              Register < NumVectors ? StallCause::VectorOperand
                                    : StallCause::ScalarOperand);
}

TILE_INLINE void Core::commit() {
  for (const Write &W : ArrayRef(Writes.data(), std::exchange(NumWrites, 0))) {
    uint8_t Register = W.Writer->Result;
    Times.ReadyCycles[Register] = now() + W.Writer->Latency;
    if (W.VectorValue) {
      Pool.release(std::exchange(Vectors[Register], W.VectorValue));
      continue;
    }
    Scalars[Register] = W.ScalarValue;
    if (Register == getScalarCode(Tile::VmemStackPointer))
      checkStack(*W.Writer, VMEM, W.ScalarValue);
    else if (Register == getScalarCode(Tile::SmemStackPointer))
      checkStack(*W.Writer, SMEM, W.ScalarValue);
  }
}

TILE_INLINE void Core::await(ArrayRef<Op> Bundle) {
  for (const Op &O : Bundle) {
    if (LLVM_UNLIKELY(O.IsFreeWatch))
      continue;
    awaitRegister(O, O.Guard);
    if (!isEnabled(O))
      continue;
    for (uint8_t Source : O.Sources)
      awaitRegister(O, Source);
    waitUntil(O, Times.PortFreeCycles[O.Port], O.PortStall);
    if (O.Await)
      O.Await(*this, O);
  }
}

TILE_INLINE void Core::execute(ArrayRef<Op> Operations) {
  for (const Op &O : Operations) {
    if (LLVM_UNLIKELY(getFault()))
      return;
    if (LLVM_UNLIKELY(O.IsFreeWatch)) {
      if ((getLatest(O, O.Guard) != 0) != O.Negate)
        O.Execute(*this, O);
      continue;
    }
    if (!isEnabled(O))
      continue;
    if (O.Advance)
      O.Advance(*this, O);
    O.Execute(*this, O);
    if (LLVM_UNLIKELY(Blocker))
      return;
    Times.PortFreeCycles[O.Port] = now() + O.Interval;
    ++Stats.Operations;
    if (Observer)
      Observer->countOperation(O, now());
  }
  commit();
}

Error Core::makeError(uint32_t Operation, const Twine &Message) const {
  std::string Text = Past ? "on " + getName() + ", " : "";
  Text += formatv("{0}\n{1}, at cycle {2}", Message.str(),
                  Code.describe(Operation), now());
  if (const std::optional<Fault> &F = getFault(); F && F->Other)
    Text += "\n" + Code.getPlace(F->Other->Index) + ": note: " + F->Note;
  return makeLocatedError(Code.getPlace(Operation), Text);
}

bool Core::poll() const {
  return !Options.Poll ||
         Options.Poll(
             now(),
             Code.getPlace(
                 Code.getProgram().Bundles[CurrentBundle].FirstOperation));
}

Error Core::checkFault() const {
  if (const std::optional<Fault> &F = getFault())
    return makeError(F->Culprit->Index, F->Message);
  return Error::success();
}

std::string Core::describeWait() {
  return Flags.describeWait(*Blocker, getScalar(*Blocker, 0),
                            getScalar(*Blocker, 1));
}

Error Core::finish() {
  Flags.checkIdle({0, INT64_MAX}, "the program");
  Watch.checkLedgers();
  return checkFault();
}

void Core::idleUntil(uint64_t Cycle) {
  uint32_t Last = CurrentBundle;
  while (Code.getBundle(Last).empty() && Last != 0)
    --Last;
  waitUntil(*Code.getBundle(Last).begin(), Cycle, StallCause::Peer);
}

Error Core::run() {
  // Bundles take between 10 ns and 10 us.
  constexpr uint64_t BundlesPerPoll = 1 << 14;
  auto StopHere = [&](const Twine &Message) {
    return makeError(Code.getProgram().Bundles[CurrentBundle].FirstOperation,
                     Message);
  };
  while (NextBundle != Exit || Blocker) {
    ArrayRef<Op> Operations;
    if (LLVM_UNLIKELY(Blocker)) {
      Operations = {std::exchange(Blocker, nullptr),
                    Code.getBundle(CurrentBundle).end()};
    } else {
      if (LLVM_UNLIKELY(NextBundle >= Code.getNumBundles()))
        return StopHere("execution runs past the last bundle");
      CurrentBundle = NextBundle++;
      Operations = Code.getBundle(CurrentBundle);
      await(Operations);
    }
    execute(Operations);
    if (LLVM_UNLIKELY(getFault() || Blocker))
      return checkFault();
    if (LLVM_UNLIKELY(now() >= Options.MaxCycles))
      return StopHere(formatv("the program has not ended after {0} cycles; "
                              "--max-cycles sets the limit",
                              Options.MaxCycles));
    ++Stats.Cycles;
    if (Observer)
      Observer->countBundle(CurrentBundle);
    if (++Stats.Bundles % BundlesPerPoll == 0 && !poll())
      return StopHere("interrupted");
    if (BranchCountdown != 0 && --BranchCountdown == 0)
      NextBundle = BranchTarget;
  }
  return Error::success();
}
