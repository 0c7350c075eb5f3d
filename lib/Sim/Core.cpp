//===- Core.cpp - The simulated TensorCore --------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Core.h"
#include "tile/Support/LocatedError.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace tile;
using namespace tile::sim;

static constexpr uint8_t getScalarCode(MCPhysReg Reg) {
  return Tile::ScalarCode + (Reg - Tile::S0);
}

Core::Core(const Executable &Code, AddressMap TheMap, MemorySet Memories,
           Link &HbmLink, const SimulatorOptions &Options)
    : Code(Code), Gen(Code.getGeneration()), Options(Options),
      Map(std::move(TheMap)), Memories(Memories), Times(Gen),
      Flags(*this, Map, Memories, HbmLink),
      Dma(Gen, *this, Map, Memories, Flags, HbmLink),
      Watch(Code, *this, Flags, Memories, Options),
      CrossLaneUnits(Gen.CrossLaneUnits),
      MatrixUnits(Gen.MatrixUnits, {{},
                                    Weights(Gen.MatrixEdge),
                                    Weights(Gen.MatrixEdge),
                                    std::vector<MatrixUnit::Accumulator>(
                                        Gen.MatrixAccumulators)}) {
  if (Options.Profile)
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

Error Core::makeError(uint32_t Operation, const Twine &Message,
                      const Op *Dma) const {
  std::string Notes =
      formatv("\n{0}, at cycle {1}", Code.describe(Operation), now());
  if (Dma)
    Notes += "\n" + Code.getPlace(Dma->Index) + ": note: the DMA started here";
  return makeLocatedError(Code.getPlace(Operation), Message + Notes);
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
    return makeError(F->Culprit->Index, F->Message, F->Dma);
  return Error::success();
}

Error Core::reportDeadlock() {
  Flags.reportDeadlock(*Blocker, getScalar(*Blocker, 0),
                       getScalar(*Blocker, 1));
  return checkFault();
}

Error Core::runUntil(uint64_t Cycle) {
  // Bundles take between 10 ns and 10 us.
  constexpr uint64_t BundlesPerPoll = 1 << 14;
  auto StopHere = [&](const Twine &Message) {
    return makeError(Code.getProgram().Bundles[CurrentBundle].FirstOperation,
                     Message);
  };
  while (!hasEnded()) {
    if (LLVM_UNLIKELY(now() > Cycle))
      return Error::success();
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
  Flags.checkIdle({0, INT64_MAX}, "the program");
  Watch.checkLedgers();
  return checkFault();
}
