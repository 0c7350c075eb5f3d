//===- Core.h - The simulated TensorCore ------------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_CORE_H
#define TILE_LIB_SIM_CORE_H

#include "AddressMap.h"
#include "Clock.h"
#include "DmaEngine.h"
#include "Executable.h"
#include "Memory.h"
#include "Scoreboard.h"
#include "Units.h"
#include "Vector.h"
#include "Watcher.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"
#include <array>
#include <vector>

namespace tile::sim {

class System;
struct Device;

/// Issues bundles and holds the state that instructions work on.
class Core : public Clock {
public:
  Core(System &Slice, Device &Home, unsigned Number, AddressMap Map);

  /// Such as "device 2" or "device 2, core 1".
  std::string getName() const;
  /// The cores that address this core's memory of that space.
  llvm::ArrayRef<Core *> getSharers(AddressSpace Space) const;
  Knowledge tell() { return Past ? Past->tell() : Knowledge(); }

  /// Sets a scalar register before the run.
  void initialize(llvm::MCRegister Reg, uint32_t Value) {
    Scalars[llvm::Tile::getRegisterCode(Reg)] = Value;
  }
  void start(uint32_t FirstBundle) {
    NextBundle = FirstBundle;
    wakeAt(0);
  }
  /// What it waits for, once nothing more can happen. Null if it has ended.
  const Op *getBlocker() const { return Blocker; }
  std::string describeWait();
  /// After the end of all cores: the faults that show only then.
  llvm::Error finish();
  /// Counts the time until \p Cycle as a wait for other cores.
  void idleUntil(uint64_t Cycle);
  llvm::Error makeError(uint32_t Operation, const llvm::Twine &Message) const;

  /// Stops the bundle at \p O, which is tried again when the core goes on.
  void block(const Op &O) { Blocker = &O; }
  /// What other cores can notice happens in the order of time. This blocks
  /// \p O unless it comes next.
  bool takeTurn(const Op &O);

  /// These give a source as it was before the bundle. A predicate is not zero
  /// if it is true.
  uint32_t getScalar(const Op &O, unsigned Index) const {
    return Scalars[O.Sources[Index]] + O.Numbers[Index];
  }
  TILE_INLINE const Vector &getVector(const Op &O, unsigned Index) {
    if (O.Sources[Index] < NumVectors)
      return *Vectors[O.Sources[Index]];
    Vector &Splat = Splats[Index];
    if (uint32_t Value = getScalar(O, Index); Splat.Words[0] != Value)
      setWords(Splat, [=](unsigned) { return Value; });
    return Splat;
  }

  /// Gives a source as the operations before \p O in its bundle leave it.
  uint32_t getLatestScalar(const Op &O, unsigned Index) const {
    return getLatest(O, O.Sources[Index]) + O.Numbers[Index];
  }

  /// These set the result, which its register gets at the end of the bundle.
  void setScalar(const Op &O, uint32_t Value) {
    Writes[NumWrites++] = {&O, nullptr, Value};
  }
  void setVector(const Op &O, Vector *Value) {
    Writes[NumWrites++] = {&O, Value, 0};
  }
  /// The register keeps its old value, but is ready when a new one would be.
  void skipResult(const Op &O) {
    if (O.Result != NoRegister)
      setScalar(O, 0);
  }
  Vector &defineVector(const Op &O) {
    Vector *Value = Pool.take();
    setVector(O, Value);
    return *Value;
  }

  /// Returns where to put a new result.
  Vector &push(ResultQueue &Queue) { return *Queue.emplace_back(Pool.take()); }
  void pop(const Op &O, ResultQueue &Queue) {
    setVector(O, Queue.front());
    Queue.pop_front();
  }

  /// Goes to \p Bundle after the delay slots.
  void branch(const Op &O, uint32_t Bundle);
  void branchToAddress(const Op &O, uint32_t Address);
  uint32_t getAddressAfterDelaySlots() const;

  System &Slice;
  Device &Home;
  /// In its device.
  unsigned Number;
  const Executable &Code;
  const Generation &Gen;
  const SimulatorOptions &Options;
  AddressMap Map;
  MemorySet Memories;
  Scoreboard Times;
  SemaphoreFile Flags;
  DmaEngine Dma;
  Watcher Watch;
  VectorPool Pool;
  ResultQueue EupResults;
  std::vector<CrossLaneUnit> CrossLaneUnits;
  std::vector<MatrixUnit> MatrixUnits;
  RandomGenerator Random;

private:
  /// Masks included.
  static constexpr unsigned NumVectors = llvm::Tile::ScalarCode;
  static constexpr unsigned NumRegisters = NoRegister + 1;
  /// More than any bundle has slots.
  static constexpr unsigned MaxWrites = 32;
  static constexpr uint32_t Exit = UINT32_MAX;

  struct Write {
    const Op *Writer;
    Vector *VectorValue;
    uint32_t ScalarValue;
  };

  bool isEnabled(const Op &O) const {
    return (Scalars[O.Guard] != 0) != O.Negate;
  }
  uint32_t getLatest(const Op &O, uint8_t Register) const;
  void awaitRegister(const Op &O, uint8_t Register);
  void await(llvm::ArrayRef<Op> Bundle);
  void execute(llvm::ArrayRef<Op> Operations);
  void commit();
  bool poll() const;
  void checkStack(const Op &O, AddressSpace Space, uint32_t Pointer);
  llvm::Error checkFault() const;
  /// Has the calendar call run(), unless it will by then anyway.
  void wakeAt(uint64_t Cycle);
  /// Issues bundles until the program ends or an operation blocks.
  llvm::Error run();

  /// By register code.
  std::array<uint32_t, NumRegisters> Scalars;
  std::array<Vector *, NumVectors> Vectors;
  /// The last scalar that was used as each source of a vector operation.
  std::array<Vector, 3> Splats = {};

  std::array<Write, MaxWrites> Writes;
  unsigned NumWrites = 0;
  uint32_t CurrentBundle = 0, NextBundle = Exit;
  const Op *Blocker = nullptr;
  uint64_t WakeCycle = UINT64_MAX;
  /// The bundles until a branch takes effect, the current one included.
  unsigned BranchCountdown = 0;
  uint32_t BranchTarget = 0;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_CORE_H
