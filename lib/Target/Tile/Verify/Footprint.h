//===- Footprint.h - The bytes that an access touches -----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Addresses are compared by running the scalar arithmetic on two sets of random
// inputs. The low bits of a distance that are the same in both do not depend on
// the inputs.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_VERIFY_FOOTPRINT_H
#define TILE_LIB_TARGET_TILE_VERIFY_FOOTPRINT_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/CodeGen/Register.h"
#include <array>
#include <random>

namespace llvm {
class MachineInstr;
class MachineOperand;

namespace Tile {

/// A scalar's value in each of the two runs.
using Sample = std::array<uint32_t, 2>;

class ScalarSampler {
public:
  Sample read(const MachineOperand &Operand, unsigned Depth = 0);
  /// Returns the result that \p MI would have now.
  Sample evaluate(const MachineInstr &MI, unsigned Depth = 0);
  void write(Register Reg, Sample Value) { Values[Reg] = Value; }
  Sample draw();

private:
  DenseMap<Register, Sample> Values;
  DenseMap<int, Sample> FrameObjects;
  std::mt19937 Random;
};

class Footprint {
public:
  /// \p MI is a load or store whose operands \p Scalars holds.
  Footprint(const MachineInstr &MI, ScalarSampler &Scalars);

  bool isSpill() const { return IsSpill; }
  bool mayOverlap(const Footprint &Other) const;

private:
  void findObjects(const MachineInstr &MI);

  bool IsVector;
  bool IsSpill = false;
  /// Empty if it could be in any object.
  SmallVector<const void *, 2> Objects;
  Sample Address;
  /// Where each row or word starts, from the address; none if that is unknown.
  SmallVector<uint32_t, 8> Starts;
};

} // namespace Tile
} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_VERIFY_FOOTPRINT_H
