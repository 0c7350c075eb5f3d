//===- Congruence.h - The low bits of an address ----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_SCHEDULE_CONGRUENCE_H
#define TILE_LIB_TARGET_TILE_SCHEDULE_CONGRUENCE_H

#include "llvm/CodeGen/Register.h"

namespace llvm {
class MachineRegisterInfo;

namespace Tile {

/// A scalar equals `Root * Scale + Offset` in its low `Bits`. That tells apart
/// the places of a ring buffer, although their addresses wrap around.
struct Congruence {
  Register Root;
  uint32_t Scale = 1, Offset = 0;
  unsigned Bits = 32;

  /// \p Scalar must be in SSA form.
  static Congruence find(Register Scalar, const MachineRegisterInfo &MRI,
                         unsigned Depth = 0);
  bool wraps() const { return Bits < 32; }
};

} // namespace Tile
} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_SCHEDULE_CONGRUENCE_H
