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
#include "Units.h"
#include "Vector.h"
#include "Watcher.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"
#include <array>
#include <vector>

namespace tile::sim {

/// Issues bundles and holds the state that instructions work on.
class Core : public Clock {
public:
  /// \p Memories are VMEM, HBM and SMEM.
  Core(const Executable &Code, AddressMap Map,
       llvm::MutableArrayRef<Memory> Memories, const SimulatorOptions &Options);

  /// Sets a scalar register before the run.
  void initialize(llvm::MCRegister Reg, uint32_t Value) {
    Scalars[llvm::Tile::getRegisterCode(Reg)] = Value;
  }
  llvm::Error run(uint32_t FirstBundle);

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
  Vector &defineVector(const Op &O) {
    Vector *Value = Pool.take();
    setVector(O, Value);
    return *Value;
  }

  /// Returns where to put a new result, which is ready at \p ReadyCycle.
  Vector &push(const Op &O, ResultQueue &Queue, uint64_t ReadyCycle);
  void awaitPop(const Op &O, const ResultQueue &Queue, StallCause Cause);
  void pop(const Op &O, ResultQueue &Queue);

  /// Goes to \p Bundle after the delay slots.
  void branch(const Op &O, uint32_t Bundle);
  void branchToAddress(const Op &O, uint32_t Address);
  uint32_t getAddressAfterDelaySlots() const;

  const Executable &Code;
  const Generation &Gen;
  const SimulatorOptions &Options;
  AddressMap Map;
  llvm::MutableArrayRef<Memory> Memories;
  DmaEngine Dma;
  Watcher Watch;
  VectorPool Pool;
  ResultQueue EupResults;
  std::vector<CrossLaneUnit> CrossLaneUnits;
  std::vector<MatrixUnit> MatrixUnits;
  RandomGenerator Random;
  /// When a load can see every vector store so far.
  uint64_t AllStoredCycle = 0;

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
  void issue(llvm::ArrayRef<Op> Bundle);
  void commit();
  bool poll() const;
  void checkStack(const Op &O, AddressSpace Space, uint32_t Pointer);
  llvm::Error makeError(uint32_t Operation, const llvm::Twine &Message,
                        const Op *Dma = nullptr) const;

  /// By register code.
  std::array<uint32_t, NumRegisters> Scalars;
  std::array<Vector *, NumVectors> Vectors;
  std::array<uint64_t, NumRegisters> ReadyCycles = {};
  std::array<uint64_t, MaxPorts> PortFreeCycles = {};
  /// The last scalar that was used as each source of a vector operation.
  std::array<Vector, 3> Splats = {};

  std::array<Write, MaxWrites> Writes;
  unsigned NumWrites = 0;
  uint32_t CurrentBundle = 0;
  /// The bundles until a branch takes effect, the current one included.
  unsigned BranchCountdown = 0;
  uint32_t BranchTarget = 0;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_CORE_H
